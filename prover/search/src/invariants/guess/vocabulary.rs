//! The terms that one loop works on, which guesses are made of.

use super::shapes::{is_comparison, moved, read_at};
use crate::exec::Loop;
use crate::term::{Bounds, Key, Linear, Op, Sort, Term, Variable};

/// Each kind of term that guesses are made of is limited to this many.
const MOST_OF_A_KIND: usize = 6;
const MOST_GOALS: usize = 24;
const MOST_SPLITS: usize = 64;

pub struct Vocabulary<'a> {
    pub of: &'a Loop,
    /// The integers that the loop changes.
    pub numbers: Vec<Term>,
    /// The truth values and two-valued tags that it changes, as formulas.
    pub flags: Vec<Term>,
    /// The moving indices at which it works.
    pub positions: Vec<Term>,
    /// The fixed numbers that those start from or are compared with.
    pub limits: Vec<Term>,
    /// The comparisons in its body.
    pub tests: Vec<Term>,
    /// The scalars that it, or a goal, reads from sequences, each with its index.
    pub reads: Vec<(Term, Term)>,
    /// The indices at which it writes.
    pub writes: Vec<Term>,
    /// The goals that speak of its state, and their parts.
    pub goals: Vec<Term>,
    /// Comparisons with its state that are made elsewhere.
    pub outside_tests: Vec<Term>,
}

fn add(list: &mut Vec<Term>, term: Term, most: usize) {
    if list.len() < most && !list.contains(&term) {
        list.push(term);
    }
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
        self.of.can_say(term) && !self.is_fixed(term)
    }

    pub(super) fn is_fixed(&self, term: &Term) -> bool {
        term.predates(self.of.id)
    }

    pub(super) fn at_start(&self, term: &Term) -> Term {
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
}
