//! Guesses that say of whole ranges what a loop tests and writes.

use super::shapes::{moved, orders, read_at, variations};
use super::vocabulary::Vocabulary;
use crate::term::{Op, Term, Variable};

/// One scalar of each element of a sequence that the loop writes.
struct Written<'a> {
    words: &'a Vocabulary<'a>,
    /// The scalar at index zero.
    first: Term,
}

impl Vocabulary<'_> {
    pub fn about_code(&self) -> Vec<Term> {
        let mut guesses: Vec<Term> = self
            .goals
            .iter()
            .flat_map(|goal| self.with_hole(goal))
            .collect();
        let mut seen = Vec::new();
        for (read, index) in self.reads.iter().filter(|(read, _)| read.is_int()) {
            let first = moved(read, index, &Term::int(0));
            if read_at(read).is_some_and(|(items, _)| !self.is_fixed(items))
                && !seen.contains(&first)
            {
                seen.push(first.clone());
                let written = Written { words: self, first };
                guesses.extend(
                    [
                        written.in_ranges(),
                        written.against_scalars(),
                        written.across_positions(),
                    ]
                    .concat(),
                );
            }
        }
        let flags = self
            .reads
            .iter()
            .map(|(read, _)| read)
            .filter(|read| !read.is_int());
        // A test of what the elements have chosen, such as the lesser one's index, is no test of one.
        let is_choice = |part: &Term| {
            *part.op() == Op::Ite
                && part.is_int()
                && part.args()[0].contains(|it| *it.op() == Op::At)
        };
        guesses.extend(
            self.tests
                .iter()
                .filter(|test| !test.contains(is_choice))
                .chain(flags)
                .flat_map(|test| self.throughout_ranges(test)),
        );
        guesses
    }

    /// That what the loop tests of one element is so of all those in a range.
    fn throughout_ranges(&self, test: &Term) -> Vec<Term> {
        let mut guesses = Vec::new();
        for (read, index) in self
            .reads
            .iter()
            .filter(|(read, _)| test.contains(|part| part == read))
        {
            for variation in variations(test) {
                guesses.extend(self.by_flags(&variation));
                let throughout = |(lo, hi): (Term, Term)| {
                    Term::forall(&lo, &hi, |at| moved(&variation, index, at))
                };
                guesses.extend(self.ranges(read).into_iter().map(throughout));
            }
        }
        guesses
    }

    /// A goal about pairs that holds but for one element, which the loop is carrying to its place:
    /// with its partner's value in its stead, and leaving it out on either side.
    fn with_hole(&self, goal: &Term) -> Vec<Term> {
        let (Op::Forall(_), [_, lo, hi]) = (goal.op(), goal.args()) else {
            return Vec::new();
        };
        // The order of a formula's parts depends on what they are, so the pair is found only once.
        let pair_at = |variable: &Variable| {
            let mut reads = Vec::new();
            goal.body_at(&variable.index).walk(&mut |part| {
                if let (Op::At, [items, at]) = (part.op(), part.args())
                    && part.is_closed()
                    && !self.is_fixed(items)
                {
                    reads.push((
                        items.clone(),
                        Term::lambda(|index| at.assign(variable.symbol, index)),
                    ));
                }
                true
            });
            <[(Term, Term); 2]>::try_from(reads).ok()
        };
        let Some(pair) = Variable::with(pair_at) else {
            return Vec::new();
        };
        let mut guesses = Vec::new();
        for (hole, side) in self
            .positions_in(goal)
            .into_iter()
            .flat_map(|hole| [(hole, 0), (hole, 1)])
        {
            let ((_, place), (items, partner)) = (&pair[side], &pair[1 - side]);
            guesses.push(Term::forall(lo, hi, |index| {
                place.at(index).equals(hole).or(&goal.body_at(index))
            }));
            let own =
                Variable::with(|variable| variable.root_of(&place.at(&variable.index).sub(hole)));
            let Some((own, _)) = own else { continue };
            let filled = [(
                items.clone(),
                items.store(hole, &items.at(&partner.at(&own))),
            )];
            guesses.push(Term::forall(lo, hi, |index| {
                own.within(lo, hi)
                    .implies(&goal.body_at(index).replace(&filled))
            }));
        }
        guesses
    }
}

impl Written<'_> {
    fn at(&self, index: &Term) -> Term {
        moved(&self.first, &Term::int(0), index)
    }

    /// Each range is in order, or untouched.
    fn in_ranges(&self) -> Vec<Term> {
        let original = |index: &Term| {
            Variable::with(|any| {
                self.words
                    .at_start(&self.at(&any.index))
                    .assign(any.symbol, index)
            })
        };
        let had_contents = original(&Term::int(0)).constant().is_none();
        let mut guesses = Vec::new();
        for (lo, hi) in self.words.ranges(&self.first) {
            let neighbours = |index: &Term| orders(&self.at(index), &self.at(&index.offset(1)));
            guesses.extend((0..4).map(|order| {
                Term::forall(&lo, &hi.offset(-1), |index| {
                    neighbours(index)[order].clone()
                })
            }));
            guesses.extend(
                had_contents.then(|| {
                    Term::forall(&lo, &hi, |index| self.at(index).equals(&original(index)))
                }),
            );
        }
        guesses
    }

    /// How the elements before a position compare with what the loop reads or keeps.
    fn against_scalars(&self) -> Vec<Term> {
        let (words, zero) = (self.words, Term::int(0));
        let is_in_bounds = |index: &Term| {
            let bounds_it = |test: &&Term| {
                test.slack().is_some()
                    && test.may_overlap(index)
                    && !test.contains(|part| *part.op() == Op::At)
            };
            Term::all(words.of.conditions().iter().find(bounds_it))
        };
        let others = words.reads.iter().filter(|(read, index)| {
            read.is_int() && !words.is_fixed(index) && *read != self.at(index)
        });
        let alike = words
            .numbers
            .iter()
            .filter(|number| number.bounds() == self.first.bounds());
        let scalars: Vec<(&Term, Term)> = others
            .map(|(read, index)| (read, is_in_bounds(index)))
            .chain(alike.map(|number| (number, Term::bool(true))))
            .collect();
        let holds_indices = self.first.bounds().hi > u32::MAX.into();
        let mut guesses = Vec::new();
        for position in words.positions_in(&self.first) {
            let last = self.at(&position.offset(-1));
            for (scalar, exists) in &scalars {
                guesses.extend(
                    orders(&last, scalar)
                        .map(|order| exists.and(&zero.lt(position)).implies(&order)),
                );
            }
            for number in words.numbers.iter().filter(|_| holds_indices) {
                guesses.extend([Term::le, Term::lt].map(|is_below| {
                    Term::forall(&zero, position, |index| is_below(&self.at(index), number))
                }));
            }
        }
        guesses
    }

    /// What is on one side of a position is in order with what is on the other.
    fn across_positions(&self) -> Vec<Term> {
        let (words, zero) = (self.words, Term::int(0));
        let mut guesses = Vec::new();
        for position in words.positions_in(&self.first) {
            let (before, here, after) = (
                self.at(&position.offset(-1)),
                self.at(position),
                self.at(&position.offset(1)),
            );
            let has_before = zero.lt(position);
            let has_moved_back = has_before.and(&position.lt(&words.at_start(position)));
            guesses.extend(orders(&before, &after).map(|order| has_moved_back.implies(&order)));
            for (end, order) in words
                .ends_of(&self.first)
                .iter()
                .flat_map(|end| [(end, 0), (end, 1)])
            {
                guesses.push(Term::forall(position, end, |index| {
                    has_before.implies(&orders(&before, &self.at(index))[order])
                }));
                guesses.push(Term::forall(&zero, position, |index| {
                    position
                        .lt(end)
                        .implies(&orders(&self.at(index), &here)[order])
                }));
            }
        }
        guesses
    }
}
