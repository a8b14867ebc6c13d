//! The shapes of guessed invariants, filled in with the terms that one loop works on.

use super::candidates::Breadth;
use crate::exec::{Loop, follows_reference_since, for_every_value, occurrences};
use crate::term::{Bounds, Key, Op, Sort, Term};

/// Each kind of term that templates are filled with is limited to this many.
const MOST_OF_A_KIND: usize = 6;
const MOST_GOALS: usize = 24;

pub struct Vocabulary<'a> {
    of: &'a Loop,
    /// The integers that the loop changes.
    numbers: Vec<Term>,
    /// The truth values and two-valued tags that it changes, as formulas.
    flags: Vec<Term>,
    /// The moving indices at which it works.
    positions: Vec<Term>,
    /// The fixed numbers that those start from or are compared with.
    limits: Vec<Term>,
    /// The comparisons in its body.
    tests: Vec<Term>,
    /// The scalars that it, or a goal, reads from sequences, each with its index.
    reads: Vec<(Term, Term)>,
    /// The goals that speak of its state, and their parts.
    goals: Vec<Term>,
    /// Comparisons with its state that are made elsewhere.
    outside_tests: Vec<Term>,
}

fn add(list: &mut Vec<Term>, term: Term, most: usize) {
    if list.len() < most && !list.contains(&term) {
        list.push(term);
    }
}

fn is_comparison(term: &Term) -> bool {
    matches!(term.op(), Op::AtMostZero | Op::IsZero)
}

/// The innermost sequence that a scalar is read from, and the index.
fn read_at(scalar: &Term) -> Option<(&Term, &Term)> {
    match (scalar.op(), scalar.args()) {
        (Op::At, [items, index]) => Some((items, index)),
        (Op::AsInt(_) | Op::AsBool | Op::Field(_), [whole]) => read_at(whole),
        _ => None,
    }
}

/// A formula, with what it reads at one index read at another.
fn moved(formula: &Term, from: &Term, to: &Term) -> Term {
    formula.rewrite(&mut |term| match (term.op(), term.args()) {
        (Op::At, [items, index]) if index == from => Some(items.at(to)),
        _ => None,
    })
}

/// Every way that two integers can be ordered.
fn orders(a: &Term, b: &Term) -> [Term; 4] {
    [a.le(b), b.le(a), a.lt(b), b.lt(a)]
}

/// A comparison, its opposite, and each made weaker by one.
fn variations(test: &Term) -> Vec<Term> {
    let x = &test.args()[0];
    let loose = if *test.op() == Op::IsZero {
        [x.at_most_zero(), x.scaled(-1).at_most_zero()]
    } else {
        [x.offset(-1).at_most_zero(), x.scaled(-1).at_most_zero()]
    };
    [test.clone(), test.not()]
        .into_iter()
        .chain(loose)
        .collect()
}

impl<'a> Vocabulary<'a> {
    pub fn of(each: &'a Loop, goals: &[Term], context: &[Term]) -> Vocabulary<'a> {
        let mut words = Vocabulary {
            of: each,
            numbers: Vec::new(),
            flags: Vec::new(),
            positions: Vec::new(),
            limits: Vec::new(),
            tests: Vec::new(),
            reads: Vec::new(),
            goals: Vec::new(),
            outside_tests: Vec::new(),
        };
        for code in each
            .conditions()
            .iter()
            .chain(each.variables.iter().map(|variable| &variable.next))
        {
            words.learn(code, true);
        }
        for goal in goals {
            words.learn(goal, false);
            words.learn_goal(goal, true);
        }
        for formula in context
            .iter()
            .filter(|formula| !each.conditions().contains(formula))
        {
            words.learn(formula, false);
            words.learn_goal(formula, false);
        }
        for position in words.positions.clone() {
            let start = words.at_start(&position);
            words.learn_limit(start);
        }
        words
    }

    /// Whether a term has one value at the loop's head, and that value can change.
    pub fn can_say(&self, term: &Term) -> bool {
        term.is_closed()
            && term.predates(self.of.end)
            && !self.is_fixed(term)
            && !follows_reference_since(term, self.of.id)
    }

    fn is_fixed(&self, term: &Term) -> bool {
        term.predates(self.of.id)
    }

    fn at_start(&self, term: &Term) -> Term {
        term.assign_all(&self.of.initial_state())
    }

    fn learn(&mut self, source: &Term, is_code: bool) {
        source.walk(&mut |term| {
            match (term.op(), term.args()) {
                (Op::AsInt(_) | Op::AsBool, _) if self.can_say(term) && read_at(term).is_none() => {
                    self.learn_variable(term)
                }
                (Op::AsInt(_) | Op::AsBool, _) if term.predates(self.of.end) => {
                    self.learn_read(term, is_code)
                }
                (Op::AtMostZero | Op::IsZero, [x]) if self.can_say(term) => {
                    add(
                        if is_code {
                            &mut self.tests
                        } else {
                            &mut self.outside_tests
                        },
                        term.clone(),
                        MOST_GOALS,
                    );
                    self.learn_sides(x);
                }
                (Op::Forall(_) | Op::Prefix(_) | Op::First(_), [_, ends @ ..]) => {
                    ends.iter().for_each(|end| self.learn_index(end))
                }
                (Op::Lambda(_), _) if is_code => self.learn_writes(term),
                _ => {}
            }
            true
        });
    }

    fn learn_variable(&mut self, scalar: &Term) {
        match scalar.sort() {
            Sort::Int(bounds) if bounds.count() == 2.into() => {
                add(&mut self.flags, scalar.is_zero(), MOST_OF_A_KIND)
            }
            Sort::Int(_) => add(&mut self.numbers, scalar.clone(), MOST_OF_A_KIND),
            _ => add(&mut self.flags, scalar.clone(), MOST_OF_A_KIND),
        }
    }

    fn learn_read(&mut self, scalar: &Term, is_code: bool) {
        let Some((items, index)) = read_at(scalar) else {
            return;
        };
        if is_code && index.is_closed() {
            self.learn_index(index);
        }
        let is_wanted = if index.is_closed() {
            is_code
        } else {
            items.is_closed() && !self.is_fixed(items)
        };
        // A read under a quantifier stands for one at any index.
        let read = if index.is_closed() {
            (scalar.clone(), index.clone())
        } else {
            (moved(scalar, index, &Term::int(0)), Term::int(0))
        };
        if is_wanted && self.reads.len() < MOST_OF_A_KIND && !self.reads.contains(&read) {
            self.reads.push(read);
        }
    }

    fn learn_writes(&mut self, items: &Term) {
        let mut indices = Vec::new();
        crate::term::Variable::with(|anywhere| {
            items.at(&anywhere.index).walk(&mut |term| {
                if let (Op::IsZero, [x], true) = (term.op(), term.args(), term.is_closed()) {
                    indices.extend(anywhere.root_of(x).map(|(index, _)| index));
                }
                true
            });
        });
        indices.iter().for_each(|index| self.learn_index(index));
    }

    /// Takes an index as a position or a limit, give or take one.
    fn learn_index(&mut self, index: &Term) {
        let is_simple = index.linear().parts.keys().all(|part| {
            matches!(part.op(), Op::AsInt(_) | Op::Prefix(_)) && read_at(part).is_none()
        });
        let is_new = |known: &[Term]| {
            !known
                .iter()
                .any(|other| other.sub(index).constant().is_some())
        };
        if self.can_say(index) && is_simple && is_new(&self.positions) {
            let constant = index.linear().constant;
            add(
                &mut self.positions,
                index.offset(-constant),
                MOST_OF_A_KIND - 2,
            );
        } else if self.is_fixed(index) {
            self.learn_limit(index.clone());
        }
    }

    fn learn_limit(&mut self, limit: Term) {
        let base = limit.offset(-limit.linear().constant);
        let base = if base.constant().is_some() {
            limit
        } else {
            base
        };
        if base.is_closed()
            && base != Term::int(0)
            && !base.contains(|part| matches!(part.op(), Op::At))
        {
            add(&mut self.limits, base, MOST_OF_A_KIND - 2);
        }
    }

    /// A variable that is compared with a length or with another is a position.
    fn learn_sides(&mut self, difference: &Term) {
        let mut fixed = difference.linear();
        let moving = fixed.extract(|part, _| !self.is_fixed(part));
        let is_index = |part: &Term| {
            Bounds::of_width(64, false).contains(part.bounds())
                && part.bounds().hi > u32::MAX.into()
        };
        if moving
            .parts
            .keys()
            .all(|part| is_index(part) && read_at(part).is_none())
        {
            moving.parts.keys().for_each(|part| self.learn_index(part));
            let lengths = fixed.parts.keys().filter(|part| {
                *part.uncoerced().op() == Op::Field(Key::Len) || fixed.parts.len() == 1
            });
            lengths.for_each(|length| self.learn_limit(length.clone()));
        }
    }

    /// Takes the quantifiers in a formula and, if it is a goal itself, its outer parts.
    fn learn_goal(&mut self, formula: &Term, is_goal: bool) {
        let mut found = Vec::new();
        if is_goal {
            let parts = formula.conjuncts().iter();
            let alternatives = parts
                .clone()
                .filter_map(Term::negated)
                .flat_map(Term::conjuncts)
                .map(Term::not);
            found.extend(parts.cloned().chain(alternatives));
        }
        formula.walk(&mut |term| {
            if let Op::Forall(_) = term.op() {
                found.push(term.clone());
            }
            term.has_binder()
        });
        for goal in found {
            if self.can_say(&goal)
                || (is_goal
                    && matches!(goal.op(), Op::Forall(_))
                    && goal.is_closed()
                    && self.is_fixed(&goal))
            {
                add(&mut self.goals, goal, MOST_GOALS);
            }
        }
    }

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
                for position in &self.positions {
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

    /// A guess that holds, or fails, only while a flag has one value.
    fn by_flags(&self, guess: &Term) -> Vec<Term> {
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

    /// The ranges into which the positions cut a sequence.
    fn ranges(&self) -> Vec<(Term, Term)> {
        let mut ranges = Vec::new();
        for position in &self.positions {
            let (start, after) = (self.at_start(position), position.offset(1));
            ranges.extend([
                (Term::int(0), position.clone()),
                (start.clone(), position.clone()),
                (position.clone(), start.offset(1)),
            ]);
            ranges.extend(self.limits.iter().flat_map(|limit| {
                [
                    (position.clone(), limit.clone()),
                    (after.clone(), limit.clone()),
                ]
            }));
            ranges.extend(
                self.positions
                    .iter()
                    .filter(|other| *other != position)
                    .map(|other| (position.clone(), other.clone())),
            );
            ranges.push((Term::int(0), after));
        }
        ranges.sort();
        ranges.dedup();
        ranges
    }

    /// What the loop tests and writes, said of whole ranges.
    pub fn about_code(&self, breadth: Breadth) -> Vec<Term> {
        if breadth < Breadth::Code {
            return Vec::new();
        }
        let (mut guesses, ranges) = (Vec::new(), self.ranges());
        let mut views: Vec<Term> = Vec::new();
        for (read, index) in &self.reads {
            let is_written = read_at(read).is_some_and(|(items, _)| !self.is_fixed(items));
            if is_written && read.is_int() && !views.contains(&moved(read, index, &Term::int(0))) {
                views.push(moved(read, index, &Term::int(0)));
                guesses.extend(self.about_written(&|at| moved(read, index, at), &ranges));
            }
        }
        for test in self.tests.iter().filter(|test| is_comparison(test)) {
            let mut indices: Vec<&Term> = self
                .reads
                .iter()
                .map(|(_, index)| index)
                .filter(|index| moved(test, index, &index.offset(1)) != *test)
                .collect();
            indices.dedup();
            if !indices.is_empty() {
                guesses.extend(
                    variations(test)
                        .iter()
                        .flat_map(|variation| self.by_flags(variation)),
                );
            }
            for (index, variation) in indices.into_iter().flat_map(|index| {
                variations(test)
                    .into_iter()
                    .map(move |variation| (index, variation))
            }) {
                guesses.extend(
                    ranges
                        .iter()
                        .map(|(lo, hi)| Term::forall(lo, hi, |at| moved(&variation, index, at))),
                );
            }
        }
        guesses
    }

    /// Guesses about a sequence that the loop writes: what is untouched, in order, or only moved.
    fn about_written(&self, element: &dyn Fn(&Term) -> Term, ranges: &[(Term, Term)]) -> Vec<Term> {
        let (zero, mut guesses) = (Term::int(0), Vec::new());
        let original = |at: &Term| {
            self.at_start(&element(
                &Term::apply("index", Vec::new()).as_int(&Bounds::wide()),
            ))
            .replace(&[(Term::apply("index", Vec::new()), at.clone())])
        };
        let has_contents = original(&zero).constant().is_none();
        for (lo, hi) in ranges {
            guesses.extend((0..4).map(|order| {
                Term::forall(lo, &hi.offset(-1), |at| {
                    orders(&element(at), &element(&at.offset(1)))[order].clone()
                })
            }));
            guesses.push(Term::forall(lo, hi, |at| element(at).equals(&original(at))));
        }
        let others = self.reads.iter().filter(|(read, index)| {
            read.is_int() && !self.is_fixed(index) && *read != element(index)
        });
        for (other, index) in others {
            let in_bounds = Term::all(
                self.of
                    .conditions()
                    .iter()
                    .filter(|test| {
                        test.slack().is_some()
                            && test.may_overlap(index)
                            && !test.contains(|part| *part.op() == Op::At)
                    })
                    .take(1),
            );
            for position in &self.positions {
                let last = element(&position.offset(-1));
                guesses.extend(
                    orders(&last, other)
                        .map(|order| in_bounds.and(&zero.lt(position)).implies(&order)),
                );
            }
        }
        for position in &self.positions {
            let (before, after) = (position.offset(-1), position.offset(1));
            let is_inside = zero
                .lt(position)
                .and(&position.lt(&self.at_start(position)));
            guesses.extend(
                orders(&element(&before), &element(&after)).map(|order| is_inside.implies(&order)),
            );
            for (limit, order) in self
                .limits
                .iter()
                .filter(|_| has_contents)
                .flat_map(|limit| [(limit, 0), (limit, 1)])
            {
                guesses.push(Term::forall(position, limit, |at| {
                    zero.lt(position)
                        .implies(&orders(&element(&before), &element(at))[order])
                }));
                guesses.push(Term::forall(&zero, position, |at| {
                    position
                        .lt(limit)
                        .implies(&orders(&element(at), &element(position))[order])
                }));
            }
        }
        let counts_something = self
            .goals
            .iter()
            .any(|goal| goal.contains(|part| matches!(part.op(), Op::Prefix(_))));
        if let Some((items, _)) =
            read_at(&element(&zero)).filter(|_| counts_something && has_contents)
        {
            let bounds = element(&zero).bounds().clone();
            let count = |items: &Term, end: &Term, value: &Term| {
                occurrences(items, &zero, end, value, &bounds)
            };
            guesses.extend(self.limits.iter().map(|end| {
                for_every_value(&bounds, |value| {
                    count(items, end, value).equals(&count(&self.at_start(items), end, value))
                })
            }));
        }
        guesses
    }
}
