//! The states in which a summarised loop is left.

use super::blocks::Edges;
use super::loops::Iteration;
use super::pointer::follows_reference_since;
use super::recurrence::Bound;
use super::state::State;
use super::trace::{Fact, InvariantUse, Loop, LoopVariable};
use super::{Executor, Frame};
use crate::mir::{BlockId, Ty};
use crate::term::{Key, Symbol, Term};

impl Executor<'_> {
    /// The exits of a loop that ends at its bound, or at the first iteration that does not repeat.
    pub(super) fn leave_closed(&mut self, summary: &Loop, bound: &Bound, exits: Edges) -> Edges {
        let (counter, start) = (summary.id, summary.entry.path.len());
        let goes_on = Term::all(
            summary
                .conditions()
                .iter()
                .filter(|condition| !bound.tests.contains(condition)),
        );
        let runs_out = Term::forall(&Term::int(0), &bound.limit, |index| {
            goes_on.assign(counter, index)
        });
        let stop = Term::first(&bound.limit, |index| goes_on.assign(counter, index).not());
        let in_bounds = Term::all(&bound.tests);
        let as_true: Vec<(Term, Term)> = bound
            .tests
            .iter()
            .map(|test| {
                (
                    test.negated().unwrap_or(test).clone(),
                    Term::bool(test.negated().is_none()),
                )
            })
            .collect();
        let mut edges = Vec::new();
        for (target, state) in exits {
            let leaves = state.since(start);
            let is_within = bound
                .tests
                .iter()
                .all(|test| leaves.conjuncts().contains(test));
            let at_bound = if is_within {
                Term::bool(false)
            } else if leaves == in_bounds.not() {
                Term::bool(true)
            } else {
                leaves.clone()
            };
            let early = leaves.replace(&as_true);
            let early = if early == goes_on.not() {
                Term::bool(true)
            } else {
                early
            };
            for (outcome, condition, index) in [
                (runs_out.clone(), at_bound, &bound.limit),
                (runs_out.not(), early, &stop),
            ] {
                let condition = outcome.and(&condition.assign(counter, index));
                if !condition.is_false() {
                    let ordered = [outcome, condition];
                    edges.extend(
                        at_state(&state, start, &ordered, &[(counter, index.clone())])
                            .map(|state| (target, state)),
                    );
                }
            }
        }
        edges
    }

    /// The exits of a loop that needs an invariant. Its symbols go on to stand for the last iteration.
    pub(super) fn leave_open(
        &mut self,
        frame: &Frame,
        summary: Loop,
        terminates: bool,
        iteration: Iteration,
    ) -> Edges {
        let start = summary.entry.path.len();
        let goes_on = Term::all(summary.conditions());
        let is_predicate =
            !frame.calls.is_empty() && matches!(frame.body.locals[0], Ty::Bool | Ty::Int(_));
        let follows_reference = |(_, exit): &(BlockId, State)| {
            let mut terms = exit.memory.values().chain(&exit.path[start..]);
            terms.any(|term| follows_reference_since(term, summary.id))
        };
        let last = if (self.checks.is_any_open() || is_predicate)
            && !iteration.exits.iter().any(follows_reference)
        {
            last_state(&summary)
        } else {
            Vec::new()
        };
        let subjects = match last.is_empty() {
            true => self.trace.facts[iteration.fact].subjects.clone(),
            false => last.iter().map(|(_, value)| value.clone()).collect(),
        };
        if !last.is_empty() {
            let holds = self.trace.facts[iteration.fact].holds.assign_all(&last);
            let invariant = Some(InvariantUse {
                of: summary.id,
                state: last.clone(),
            });
            self.trace.facts.push(Fact {
                subjects: subjects.clone(),
                reached: summary.entry.path.clone(),
                holds,
                invariant,
            });
        }
        // With effects in it, the loop's symbols must go on standing for every iteration.
        if terminates && self.checks.is_any_open() && !iteration.has_effects {
            self.fact(
                &summary.entry.path,
                subjects,
                goes_on.assign_all(&last).not(),
            );
        }
        self.trace.loops.push(summary);
        if last.is_empty() {
            return iteration.exits;
        }
        let moved = |(target, state): (BlockId, State)| {
            let conditions: Vec<Term> = state.path[start..]
                .iter()
                .map(|condition| condition.assign_all(&last))
                .collect();
            Some((target, at_state(&state, start, &conditions, &last)?))
        };
        iteration.exits.into_iter().filter_map(moved).collect()
    }
}

/// A state with values for the loop's symbols, and other conditions since the loop's start.
fn at_state(
    state: &State,
    start: usize,
    conditions: &[Term],
    values: &[(Symbol, Term)],
) -> Option<State> {
    let memory = state
        .memory
        .iter()
        .map(|(cell, value)| (cell.clone(), value.assign_all(values)));
    let moved = State {
        path: state.path[..start].to_vec(),
        check_start: state.check_start,
        memory: memory.collect(),
    };
    conditions.iter().try_fold(moved, State::given)
}

/// The state in which a deterministic loop ends, as a function of the loop's own definition. So
/// the same loop on the same data gives the same terms, with no need to know what it computes.
fn last_state(summary: &Loop) -> Vec<(Symbol, Term)> {
    let goes_on = Term::all(summary.conditions());
    let nexts = summary
        .variables
        .iter()
        .map(|variable| variable.next.clone());
    let step = Term::tuple(nexts.chain([goes_on.clone()]));
    if !step.predates(summary.end) || follows_reference_since(&step, summary.id) {
        return Vec::new();
    }
    // A variable that nothing else reads, such as the order of a set, is left out of the others.
    let is_read = |variable: &&LoopVariable| {
        let mut others = summary
            .variables
            .iter()
            .filter(|other| other.symbol != variable.symbol);
        goes_on.mentions(variable.symbol)
            || others.any(|other| other.next.mentions(variable.symbol))
    };
    let read: Vec<&LoopVariable> = summary.variables.iter().filter(is_read).collect();
    let shared = run_out(&read, &goes_on);
    let last =
        |variable: &LoopVariable| match read.iter().position(|it| it.symbol == variable.symbol) {
            Some(position) => shared.field(&Key::Field(position)),
            None => {
                run_out(&[&read[..], &[variable]].concat(), &goes_on).field(&Key::Field(read.len()))
            }
        };
    summary
        .variables
        .iter()
        .map(|variable| (variable.symbol, last(variable)))
        .collect()
}

/// The values of these variables, which depend on no others, once the condition fails.
fn run_out(variables: &[&LoopVariable], goes_on: &Term) -> Term {
    let nexts = variables.iter().map(|variable| variable.next.clone());
    let step = Term::tuple(nexts.chain([goes_on.clone()]));
    let definition = Term::lambda(|time| {
        let state = variables.iter().enumerate().map(|(position, variable)| {
            let values = Term::apply(format!("state\n{position}"), Vec::new());
            (variable.symbol, values.at(time))
        });
        step.assign_all(&state.collect::<Vec<_>>())
    });
    let initial = Term::tuple(variables.iter().map(|variable| variable.initial.clone()));
    Term::apply("loop", vec![definition, initial])
}
