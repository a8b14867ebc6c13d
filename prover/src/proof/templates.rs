//! The shapes of guessed invariants, filled in with the terms that one loop works on.

use super::candidates::Breadth;
use crate::exec::{Loop, follows_reference_since, for_every_value, occurrences};
use crate::term::{Bounds, Key, Linear, Op, Sort, Term, Variable};

/// Each kind of term that templates are filled with is limited to this many.
const MOST_OF_A_KIND: usize = 6;
const MOST_GOALS: usize = 24;
const MOST_TIDY_NODES: usize = 60;
const MOST_SPLITS: usize = 64;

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
    /// The indices at which it writes.
    writes: Vec<Term>,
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

/// Whether a formula is so large that a tidier guess should be tried first.
fn is_unwieldy(formula: &Term) -> bool {
    let mut nodes = 0;
    formula.walk(&mut |_| {
        nodes += 1;
        true
    });
    nodes > MOST_TIDY_NODES && formula.has_binder()
}

/// Every way that two integers can be ordered.
fn orders(a: &Term, b: &Term) -> [Term; 4] {
    [a.le(b), b.le(a), a.lt(b), b.lt(a)]
}

/// A comparison, its opposite, and each made weaker by one.
fn variations(test: &Term) -> Vec<Term> {
    if !is_comparison(test) {
        return vec![test.clone(), test.not()];
    }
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
            writes: Vec::new(),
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
        // A loop that leaves all indexing to inner loops may as well work from the far end.
        if let ([position], [limit, ..], true) = (
            words.positions.as_slice(),
            words.limits.as_slice(),
            words
                .reads
                .iter()
                .all(|(_, index)| index.constant().is_some()),
        ) {
            words.positions.push(limit.sub(position));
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
                    ends.iter().for_each(|end| self.learn_index(end, false))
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
            self.learn_index(index, true);
        }
        let is_wanted = if index.is_closed() {
            is_code
        } else {
            self.can_say(items) && !items.contains(|part| matches!(part.op(), Op::Apply(_)))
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
        for index in Variable::with(|anywhere| anywhere.singled_out(&items.at(&anywhere.index))) {
            self.learn_index(&index, true);
            self.writes.push(index);
        }
    }

    /// Takes an index, or else what it is made of, as a position or a limit, give or take one.
    fn learn_index(&mut self, index: &Term, is_code: bool) {
        if self.is_fixed(index) {
            return self.learn_limit(index.clone());
        }
        let is_simple = |part: &Term| {
            matches!(part.op(), Op::AsInt(_) | Op::Prefix(_)) && read_at(part).is_none()
        };
        let Linear { constant, parts } = index.linear();
        let moving: Vec<&Term> = parts.keys().filter(|part| !self.is_fixed(part)).collect();
        let is_whole = is_code && moving.len() == 1 && parts.keys().all(is_simple);
        let whole = index.offset(-constant);
        for position in if is_whole { vec![&whole] } else { moving } {
            if self.can_say(position) && (is_whole || is_simple(position)) {
                // The loop's own variables are where its ranges begin and end.
                let variable = self
                    .of
                    .counters
                    .iter()
                    .find(|counter| counter.sub(position).constant().is_some());
                add(
                    &mut self.positions,
                    variable.unwrap_or(position).clone(),
                    MOST_OF_A_KIND - 2,
                );
            }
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
            && base.linear().parts.len() <= 1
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
            moving
                .parts
                .keys()
                .for_each(|part| self.learn_index(part, false));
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
        // What is known of a function's result at one state says nothing of it at the next.
        let applies_function = |goal: &Term| {
            goal.contains(|part| matches!(part.op(), Op::Apply(_)) && !self.is_fixed(part))
        };
        found.retain(|goal| !matches!(goal.op(), Op::Forall(_)) || !applies_function(goal));
        for goal in found
            .iter()
            .flat_map(|goal| self.without_seams(goal))
            .collect::<Vec<_>>()
        {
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

    /// A quantifier over sequences that were joined after the loop, as ones over the loop's own.
    fn without_seams(&self, goal: &Term) -> Vec<Term> {
        let (Op::Forall(_), [_, lo, hi]) = (goal.op(), goal.args()) else {
            return vec![goal.clone()];
        };
        Variable::with(|variable| {
            let (mut pending, mut pieces) = (vec![goal.body_at(&variable.index)], Vec::new());
            let seam = |term: &Term| match (term.op(), term.args()) {
                (Op::Ite, [test, then, _])
                    if then.contains(|part| *part.op() == Op::At)
                        && is_comparison(test)
                        && test.is_closed() =>
                {
                    variable.root_of(&test.args()[0]).map(|_| test.clone())
                }
                _ => None,
            };
            if pending[0].find(&mut { seam }).is_none() {
                return vec![goal.clone()];
            }
            let is_astray = |part: &Term| {
                *part.op() == Op::At
                    && part.is_closed()
                    && part.args()[1].sub(&variable.index).constant().is_none()
            };
            for _ in 0..MOST_SPLITS {
                let Some(body) = pending.pop() else { break };
                match body.find(&mut { seam }) {
                    Some(test) => pending.extend(
                        [true, false]
                            .map(|truth| body.replace(&[(test.clone(), Term::bool(truth))])),
                    ),
                    None if body.contains(is_astray) || !body.mentions(variable.symbol) => {}
                    None => pieces.push(Term::forall(lo, hi, |index| {
                        body.assign(variable.symbol, index)
                    })),
                }
            }
            pieces
        })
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

    /// The positions at which the loop works on the sequences that a term reads.
    fn positions_in(&self, term: &Term) -> Vec<&Term> {
        let is_read =
            |items: &Term| term.contains(|part| *part.op() == Op::At && part.args()[0] == *items);
        let reads = self
            .reads
            .iter()
            .filter_map(|(read, _)| read_at(read))
            .filter(|(items, _)| is_read(items))
            .map(|(_, index)| index);
        let reads_written =
            term.contains(|part| *part.op() == Op::At && !self.is_fixed(&part.args()[0]));
        let indices: Vec<&Term> = reads
            .chain(self.writes.iter().filter(|_| reads_written))
            .collect();
        let is_used = |position: &&Term| {
            position.symbols().into_iter().any(|symbol| {
                symbol >= self.of.id && indices.iter().any(|index| index.mentions(symbol))
            })
        };
        let used: Vec<&Term> = self.positions.iter().filter(is_used).collect();
        if used.is_empty() {
            self.positions.iter().collect()
        } else {
            used
        }
    }

    /// Where the sequences that a term reads may end. One that the loop builds ends at a position.
    fn ends_of(&self, term: &Term) -> Vec<Term> {
        let Some(items) =
            term.find(&mut |part| (*part.op() == Op::At).then(|| self.at_start(&part.args()[0])))
        else {
            return Vec::new();
        };
        let is_own = |limit: &&Term| {
            *limit.uncoerced().op() == Op::Field(Key::Len)
                && limit.uncoerced().args() == items.args()
        };
        match self.limits.iter().find(is_own) {
            Some(length) => vec![length.clone()],
            None if *items.op() == Op::Undefined => Vec::new(),
            None => self.limits.clone(),
        }
    }

    /// The ranges into which the positions cut the sequences that a term reads.
    fn ranges(&self, term: &Term) -> Vec<(Term, Term)> {
        let (mut ranges, positions, ends) =
            (Vec::new(), self.positions_in(term), self.ends_of(term));
        for &position in &positions {
            let (start, after) = (self.at_start(position), position.offset(1));
            ranges.extend([
                (Term::int(0), position.clone()),
                (start.clone(), position.clone()),
            ]);
            ranges.extend(
                start
                    .constant()
                    .is_none()
                    .then(|| (position.clone(), start.offset(1))),
            );
            ranges.extend(ends.iter().flat_map(|limit| {
                [
                    (position.clone(), limit.clone()),
                    (after.clone(), limit.clone()),
                ]
            }));
            ranges.extend(
                positions
                    .iter()
                    .filter(|other| **other != position)
                    .map(|other| (position.clone(), (*other).clone())),
            );
            ranges.push((Term::int(0), after));
        }
        ranges.retain(|(lo, hi)| !(self.is_fixed(lo) && self.is_fixed(hi)));
        ranges.sort();
        ranges.dedup();
        ranges
    }

    /// What the loop tests and writes, said of whole ranges.
    pub fn about_code(&self, breadth: Breadth) -> Vec<Term> {
        if breadth < Breadth::Code {
            return Vec::new();
        }
        let mut guesses = Vec::new();
        guesses.extend(self.goals.iter().flat_map(|goal| self.with_hole(goal)));
        let mut views: Vec<Term> = Vec::new();
        for (read, index) in &self.reads {
            let is_written = read_at(read).is_some_and(|(items, _)| !self.is_fixed(items));
            if is_written && read.is_int() && !views.contains(&moved(read, index, &Term::int(0))) {
                views.push(moved(read, index, &Term::int(0)));
                guesses.extend(self.about_written(&|at| moved(read, index, at)));
            }
        }
        for test in self.tests.iter().chain(
            self.reads
                .iter()
                .map(|(read, _)| read)
                .filter(|read| !read.is_int()),
        ) {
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
                let read = self
                    .reads
                    .iter()
                    .find(|(read, at)| at == index && test.contains(|part| part == read))
                    .map_or(test, |(read, _)| read);
                guesses.extend(
                    self.ranges(read)
                        .iter()
                        .map(|(lo, hi)| Term::forall(lo, hi, |at| moved(&variation, index, at))),
                );
            }
        }
        guesses
    }

    /// A goal that holds but for one element, which the loop is carrying to its place: leaving that
    /// element out, and with a neighbour's value in its stead.
    fn with_hole(&self, goal: &Term) -> Vec<Term> {
        let (Op::Forall(_), [_, lo, hi]) = (goal.op(), goal.args()) else {
            return Vec::new();
        };
        let reads = |index: &Term| {
            let mut reads = Vec::new();
            goal.body_at(index).walk(&mut |part| {
                reads.extend(
                    (*part.op() == Op::At && part.is_closed() && !self.is_fixed(&part.args()[0]))
                        .then(|| (part.args()[0].clone(), part.args()[1].clone())),
                );
                true
            });
            reads
        };
        let mut guesses = Vec::new();
        for hole in self
            .positions_in(goal)
            .into_iter()
            .filter(|_| reads(lo).len() == 2)
        {
            let own = |side: usize| {
                Variable::with(|variable| {
                    variable.root_of(&reads(&variable.index).get(side)?.1.sub(hole))
                })
            };
            for (own, _) in (0..2).filter_map(own) {
                for (items, neighbour) in reads(&own).into_iter().filter(|(_, index)| index != hole)
                {
                    let filled = [(items.clone(), items.store(hole, &items.at(&neighbour)))];
                    guesses.push(Term::forall(lo, hi, |index| {
                        own.within(lo, hi)
                            .implies(&goal.body_at(index).replace(&filled))
                    }));
                }
            }
            for side in 0..2 {
                guesses.push(Term::forall(lo, hi, |index| {
                    reads(index).get(side).map_or(Term::bool(true), |(_, at)| {
                        at.equals(hole).or(&goal.body_at(index))
                    })
                }));
            }
        }
        guesses
    }

    /// Guesses about a sequence that the loop writes: what is untouched, in order, or only moved.
    fn about_written(&self, element: &dyn Fn(&Term) -> Term) -> Vec<Term> {
        let (zero, mut guesses) = (Term::int(0), Vec::new());
        let original = |at: &Term| {
            self.at_start(&element(
                &Term::apply("index", Vec::new()).as_int(&Bounds::wide()),
            ))
            .replace(&[(Term::apply("index", Vec::new()), at.clone())])
        };
        let (has_contents, ends) = (
            original(&zero).constant().is_none(),
            self.ends_of(&element(&zero)),
        );
        let positions = self.positions_in(&element(&zero));
        for (lo, hi) in &self.ranges(&element(&zero)) {
            guesses.extend((0..4).map(|order| {
                Term::forall(lo, &hi.offset(-1), |at| {
                    orders(&element(at), &element(&at.offset(1)))[order].clone()
                })
            }));
            guesses.extend(
                has_contents.then(|| Term::forall(lo, hi, |at| element(at).equals(&original(at)))),
            );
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
            for position in &positions {
                let last = element(&position.offset(-1));
                guesses.extend(
                    orders(&last, other)
                        .map(|order| in_bounds.and(&zero.lt(position)).implies(&order)),
                );
            }
        }
        for (position, number) in positions
            .iter()
            .flat_map(|position| self.numbers.iter().map(move |number| (position, number)))
        {
            if number.bounds().hi > element(&zero).bounds().hi.clone() >> 2
                && element(&zero).bounds().hi > u32::MAX.into()
            {
                guesses.extend([0, 2].map(|order| {
                    Term::forall(&zero, position, |at| {
                        orders(&element(at), number)[order].clone()
                    })
                }));
            }
        }
        for (number, position) in self
            .numbers
            .iter()
            .filter(|number| number.bounds() == element(&zero).bounds())
            .flat_map(|number| positions.iter().map(move |position| (number, position)))
        {
            guesses.extend(
                orders(&element(&position.offset(-1)), number)
                    .map(|order| zero.lt(position).implies(&order)),
            );
        }
        for position in positions {
            let (before, after) = (position.offset(-1), position.offset(1));
            let is_inside = zero
                .lt(position)
                .and(&position.lt(&self.at_start(position)));
            guesses.extend(
                orders(&element(&before), &element(&after)).map(|order| is_inside.implies(&order)),
            );
            for (limit, order) in ends.iter().flat_map(|limit| [(limit, 0), (limit, 1)]) {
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
        guesses
    }
}
