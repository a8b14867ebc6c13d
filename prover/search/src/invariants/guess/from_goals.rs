//! Guesses about integers, and the goals as far as a loop has come.

use super::Breadth;
use super::shapes::{orders, variations};
use super::vocabulary::Vocabulary;
use crate::exec::{for_every_value, occurrences};
use crate::term::{Op, Term};

const MOST_TIDY_NODES: usize = 60;

/// Whether a formula is so large that a tidier guess should be tried first.
fn is_unwieldy(formula: &Term) -> bool {
    let mut nodes = 0;
    formula.walk(&mut |_| {
        nodes += 1;
        true
    });
    nodes > MOST_TIDY_NODES && formula.has_binder()
}

impl Vocabulary<'_> {
    /// Relations between the integers.
    pub fn scalars(&self) -> Vec<Term> {
        let is_scalar =
            |test: &&Term| !test.has_binder() && !test.contains(|part| *part.op() == Op::At);
        let mut guesses: Vec<Term> = self
            .tests
            .iter()
            .chain(&self.outside_tests)
            .filter(is_scalar)
            .flat_map(variations)
            .collect();
        let progress: Vec<Term> = self
            .numbers
            .iter()
            .map(|number| number.sub(&self.at_start(number)))
            .collect();
        let zero = Term::int(0);
        for (i, (x, gone)) in self.numbers.iter().zip(&progress).enumerate() {
            guesses.extend([zero.le(gone), gone.le(&zero)]);
            guesses.extend(
                self.limits
                    .iter()
                    .flat_map(|limit| [x.le(limit), x.lt(limit), limit.le(x)]),
            );
            for (j, y) in self.numbers.iter().enumerate().skip(i + 1) {
                guesses.extend(orders(x, y));
                guesses.extend([
                    gone.le(&progress[j]),
                    progress[j].le(gone),
                    gone.add(&progress[j]).is_zero(),
                ]);
                let others = progress
                    .iter()
                    .enumerate()
                    .filter(|(k, _)| *k != i && *k != j);
                guesses.extend(others.map(|(_, total)| total.equals(&gone.add(&progress[j]))));
            }
        }
        guesses.extend(
            self.flags
                .iter()
                .flat_map(|flag| [flag.clone(), flag.not()]),
        );
        guesses
    }

    /// The goals, as far as the loop has come.
    pub fn wanted(&self, breadth: Breadth) -> Vec<Term> {
        let mut guesses = Vec::new();
        for goal in &self.goals {
            if breadth < Breadth::Code && is_unwieldy(goal) {
                continue;
            }
            guesses.push(goal.clone());
            let is_quantified = goal.has_binder();
            if breadth == Breadth::Scalars && is_quantified {
                continue;
            }
            for position in self
                .positions
                .iter()
                .chain(&self.numbers)
                .take(if is_quantified {
                    self.positions.len()
                } else {
                    usize::MAX
                })
            {
                let limits = self
                    .limits
                    .iter()
                    .filter(|limit| limit.constant().is_none());
                guesses.extend(
                    limits
                        .map(|limit| goal.replace(&[(limit.clone(), position.clone())]))
                        .filter(|guess| guess != goal),
                );
            }
            if let (Op::Forall(_), [_, lo, hi]) = (goal.op(), goal.args()) {
                for position in self.positions_in(goal) {
                    let below = [-1, 0, 1].map(|step| (lo.clone(), position.offset(step)));
                    let above = [0, 1].map(|step| (position.offset(step), hi.clone()));
                    guesses.extend(
                        below
                            .iter()
                            .chain(&above)
                            .map(|(lo, hi)| Term::forall(lo, hi, |index| goal.body_at(index))),
                    );
                }
            }
        }
        guesses.extend(self.permutations());
        let existentials: Vec<Term> = guesses
            .iter()
            .filter(|guess| guess.negated().is_some_and(Term::has_binder))
            .cloned()
            .collect();
        let not_started: Vec<Term> = self
            .positions
            .iter()
            .take(1)
            .map(|position| position.equals(&self.at_start(position)))
            .collect();
        let once_started = existentials
            .iter()
            .flat_map(|guess| not_started.iter().map(|not_started| not_started.or(guess)));
        let conditional: Vec<Term> = guesses
            .iter()
            .flat_map(|guess| self.by_flags(guess))
            .chain(once_started)
            .collect();
        guesses.extend(conditional);
        guesses.retain(|guess| self.can_say(guess));
        guesses
    }

    /// That a written sequence has the elements that it had, or those that were read so far.
    fn permutations(&self) -> Vec<Term> {
        let counts_something = self.goals.iter().any(|goal| {
            matches!(goal.op(), Op::Forall(_))
                && goal.contains(|part| matches!(part.op(), Op::Prefix(_)))
        });
        let elements = self.reads.iter().filter(|(read, _)| {
            counts_something && read.is_int() && *read.uncoerced().op() == Op::At
        });
        let (fixed, written): (Vec<_>, Vec<_>) =
            elements.partition(|(read, _)| self.is_fixed(&read.uncoerced().args()[0]));
        let mut guesses = Vec::new();
        for (read, _) in written {
            let (items, bounds) = (&read.uncoerced().args()[0], read.bounds());
            let count = |items: &Term, end: &Term, value: &Term| {
                occurrences(items, &Term::int(0), end, value, bounds)
            };
            for end in self.ends_of(read) {
                guesses.push(for_every_value(bounds, |value| {
                    count(items, &end, value).equals(&count(&self.at_start(items), &end, value))
                }));
            }
            let taken = |value: &Term| {
                fixed.iter().fold(Term::int(0), |sum, (source, index)| {
                    sum.add(&count(&source.uncoerced().args()[0], index, value))
                })
            };
            guesses.extend(self.writes.iter().map(|end| {
                for_every_value(bounds, |value| {
                    count(items, end, value).equals(&taken(value))
                })
            }));
        }
        guesses
    }

    /// A guess that holds, or fails, only while a flag has one value.
    pub(super) fn by_flags(&self, guess: &Term) -> Vec<Term> {
        self.flags
            .iter()
            .take(2)
            .flat_map(|flag| {
                [
                    flag.or(guess),
                    flag.implies(guess),
                    flag.or(&guess.not()),
                    flag.implies(&guess.not()),
                ]
            })
            .collect()
    }
}
