//! Which of a stack's predicates to evaluate, given what a pruned build has proved of them.

use super::clauses::Clause;
use super::predicate::{Guard, Implication, Predicate};

/// The evaluations that settle a list of clauses.
pub(super) struct Plan<A, R>(Vec<Step<A, R>>);

struct Step<A, R> {
    /// The clause to evaluate.
    clause: usize,
    /// The first clause that is still open. It is less than `clause` where a stronger predicate is
    /// evaluated ahead of its turn.
    turn: usize,
    /// While this holds, the clause is implied.
    unless: Option<Guard<A, R>>,
}

impl<A, R> Plan<A, R> {
    /// `known` names what holds before the first clause, and gains the clauses.
    pub(super) fn new(clauses: &[Clause<A, R>], known: &mut Vec<u64>) -> Self {
        let mut steps: Vec<Step<A, R>> = Vec::new();
        for (turn, Clause { predicate, .. }) in clauses.iter().enumerate() {
            if steps.iter().any(|step| step.clause == turn) {
                continue;
            }
            if implied(predicate, known).is_none()
                && let Some(clause) = stronger(clauses, turn)
            {
                known.extend(clauses[clause].predicate.id());
                steps.push(Step {
                    clause,
                    turn,
                    unless: None,
                });
            }
            match implied(predicate, known) {
                Some(Implication { guard: None, .. }) => {}
                implication => steps.push(Step {
                    clause: turn,
                    turn,
                    unless: implication.and_then(|implication| implication.guard),
                }),
            }
            known.extend(predicate.id());
        }
        Plan(steps)
    }

    /// The clause that would fail first if all were evaluated in order.
    #[inline]
    pub(super) fn first_broken<'a>(
        &self,
        clauses: &'a [Clause<A, R>],
        argument: &A,
        result: &R,
    ) -> Option<&'a Clause<A, R>> {
        let fails = |clause: &Clause<A, R>| !(clause.predicate.test)(argument, result);
        let failed = self.0.iter().find(|step| {
            !step.unless.is_some_and(|guard| guard(argument, result))
                && fails(&clauses[step.clause])
        })?;
        let overtaken = &clauses[failed.turn..failed.clause];
        let earlier = overtaken.iter().find(|clause| fails(clause));
        earlier.or(Some(&clauses[failed.clause]))
    }
}

/// The best implication whose premises are known: one without a guard, if there is any.
fn implied<'a, A, R>(
    predicate: &'a Predicate<A, R>,
    known: &[u64],
) -> Option<&'a Implication<A, R>> {
    predicate
        .implications()
        .filter(|implication| implication.premises.iter().all(|id| known.contains(id)))
        .min_by_key(|implication| implication.guard.is_some())
}

/// The strongest later clause that implies this one and may be evaluated in its place.
fn stronger<A, R>(clauses: &[Clause<A, R>], turn: usize) -> Option<usize> {
    let implies = |strong: usize, weak: usize| {
        let premise = clauses[strong].predicate.id();
        let mut implications = clauses[weak].predicate.implications();
        implications.any(|it| it.movable && it.premises == premise.as_slice())
    };
    (turn + 1..clauses.len())
        .filter(|&later| implies(later, turn) && !implies(turn, later))
        .reduce(|best, next| if implies(next, best) { next } else { best })
}
