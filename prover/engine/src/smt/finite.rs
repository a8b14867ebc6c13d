//! Takes the arithmetic out of questions about short sequences.
//!
//! Once a length is fixed, an index is mostly a choice between constants. A read at it is then a
//! choice between elements, and a test of it is one of the choice's conditions. Z3 settles such a
//! question hundreds of times sooner.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use crate::term::{Op, Term};

/// No integer is written out as more cases than this.
const MOST_CASES: usize = 160;

/// Each value that an integer can have, with the condition under which it does. Just one holds.
type Cases = Rc<BTreeMap<BigInt, Term>>;

/// An unknown that an index is computed from, with its values if they are few.
pub fn small_size(formulas: &[Term]) -> Option<(Term, Vec<BigInt>)> {
    let is_small = |it: &Term| it.bounds().count() <= MOST_CASES.into();
    let small_part = |index: &Term| {
        index.find(&mut |part| {
            (matches!(part.op(), Op::AsInt(_)) && part.is_closed() && is_small(part))
                .then(|| part.clone())
        })
    };
    let size = Term::all(formulas).find(&mut |term| match (term.op(), term.args()) {
        (Op::At, [_, index]) => small_part(index),
        _ => None,
    })?;
    let values = std::iter::successors(Some(size.bounds().lo.clone()), |it| Some(it + 1));
    let values = values.take_while(|it| *it <= size.bounds().hi).collect();
    Some((size, values))
}

/// The same formula, with no read at or test of a choice between constants.
pub fn by_cases(formula: &Term) -> Term {
    Splitter::default().term(formula)
}

#[derive(Default)]
struct Splitter {
    terms: FxHashMap<Term, Term>,
    cases: FxHashMap<Term, Option<Cases>>,
}

impl Splitter {
    fn term(&mut self, term: &Term) -> Term {
        if term.op().binds().is_some() {
            return term.clone();
        }
        if let Some(known) = self.terms.get(term) {
            return known.clone();
        }
        let args = Vec::from_iter(term.args().iter().map(|it| self.term(it)));
        let cases = match (term.op(), term.args()) {
            (Op::At, [_, number]) | (Op::AtMostZero | Op::IsZero, [number]) => self.cases(number),
            _ => None,
        };
        let result = match (cases, args.split_last()) {
            (Some(cases), Some((_, others))) => {
                let sides = cases.iter().map(|(value, condition)| {
                    let args = [others, &[Term::int(value.clone())]].concat();
                    (condition, term.with_args(args))
                });
                choice(sides.collect())
            }
            _ => term.with_args(args),
        };
        self.terms.insert(term.clone(), result.clone());
        result
    }

    fn cases(&mut self, number: &Term) -> Option<Cases> {
        if let Some(known) = self.cases.get(number) {
            return known.clone();
        }
        let mut found = BTreeMap::<BigInt, Term>::new();
        let cases = self.list(number).map(|all| {
            for (value, condition) in all.into_iter().filter(|(_, it)| !it.is_false()) {
                let known = found.entry(value).or_insert_with(|| Term::bool(false));
                *known = known.or(&condition);
            }
            Rc::new(found)
        });
        let cases = cases.filter(|it| it.len() <= MOST_CASES);
        self.cases.insert(number.clone(), cases.clone());
        cases
    }

    /// The cases of an integer, in which a value may come more than once.
    fn list(&mut self, number: &Term) -> Option<Vec<(BigInt, Term)>> {
        match (number.op(), number.args()) {
            (Op::Int(value), _) => Some(vec![(value.clone(), Term::bool(true))]),
            (Op::Ite, [test, then, otherwise]) => {
                let test = self.term(test);
                let mut all = Vec::new();
                for (side, is_taken) in [(then, test.clone()), (otherwise, test.not())] {
                    let own = self.cases(side)?;
                    all.extend((own.iter()).map(|(value, it)| (value.clone(), it.and(&is_taken))));
                }
                Some(all)
            }
            (Op::Linear(..) | Op::Div | Op::Mod, parts) => {
                let mut all = vec![(Vec::new(), Term::bool(true))];
                for part in parts {
                    let own = self.cases(part)?;
                    (all.len() * own.len() <= MOST_CASES.pow(2)).then_some(())?;
                    let longer = |(args, so_far): &(Vec<Term>, Term)| {
                        Vec::from_iter(own.iter().map(|(value, condition)| {
                            let args = [args.as_slice(), &[Term::int(value.clone())]].concat();
                            (args, so_far.and(condition))
                        }))
                    };
                    all = all.iter().flat_map(longer).collect();
                }
                let value = |(args, it)| Some((number.with_args(args).constant()?.clone(), it));
                all.into_iter().map(value).collect()
            }
            _ => None,
        }
    }
}

/// The side whose condition holds.
fn choice(sides: Vec<(&Term, Term)>) -> Term {
    if sides.iter().all(|(_, it)| it.is_true() || it.is_false()) {
        return Term::any(sides.iter().filter(|it| it.1.is_true()).map(|it| it.0));
    }
    let mut sides = sides.into_iter();
    let last = sides.next().map_or_else(Term::undefined, |(_, it)| it);
    sides.fold(last, |others, (condition, own)| {
        condition.ite(&own, &others)
    })
}
