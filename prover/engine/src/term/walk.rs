//! Searching terms, and substituting in them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Linear, Op, Symbol, Term};

impl Term {
    /// Visits each distinct node, parents first, and goes below those for which `enter` is true.
    pub fn walk(&self, enter: &mut impl FnMut(&Term) -> bool) {
        let mut seen = FxHashSet::default();
        let mut stack = vec![self];
        while let Some(term) = stack.pop() {
            if seen.insert(term) && enter(term) {
                stack.extend(term.args().iter().rev());
            }
        }
    }

    /// The first answer that a node gives.
    pub fn find<T>(&self, test: &mut impl FnMut(&Term) -> Option<T>) -> Option<T> {
        let mut found = None;
        self.walk(&mut |term| {
            found = found.take().or_else(|| test(term));
            found.is_none()
        });
        found
    }

    pub fn contains(&self, test: impl Fn(&Term) -> bool) -> bool {
        self.find(&mut |term| test(term).then_some(())).is_some()
    }

    pub fn symbols(&self) -> BTreeSet<Symbol> {
        let mut symbols = BTreeSet::new();
        self.walk(&mut |term| {
            if let Op::Symbol(symbol) = term.op() {
                symbols.insert(*symbol);
            }
            true
        });
        symbols
    }

    fn may_mention(&self, symbol: Symbol) -> bool {
        !self.predates(symbol) && self.0.contents.symbols & (1 << (symbol.0 % 64)) != 0
    }

    /// False only if the two have no symbol in common.
    pub fn may_overlap(&self, other: &Term) -> bool {
        self.0.contents.symbols & other.0.contents.symbols != 0
    }

    pub fn mentions(&self, symbol: Symbol) -> bool {
        if self.0.contents.age == symbol.0 + 1 {
            return true;
        }
        let mut found = false;
        self.walk(&mut |term| {
            found |= term.0.contents.age == symbol.0 + 1;
            !found && term.may_mention(symbol)
        });
        found
    }

    pub fn assign(&self, symbol: Symbol, value: &Term) -> Term {
        self.assign_all(&[(symbol, value.clone())])
    }

    /// Puts values in the place of symbols, all at once.
    pub fn assign_all(&self, values: &[(Symbol, Term)]) -> Term {
        self.rewrite(&mut |term| match term.op() {
            _ if !values.iter().any(|(symbol, _)| term.may_mention(*symbol)) => Some(term.clone()),
            Op::Symbol(own) => values
                .iter()
                .find(|(symbol, _)| symbol == own)
                .map(|(_, value)| value.clone()),
            _ => None,
        })
    }

    /// Puts terms in the place of others of the same sort, all at once.
    pub fn replace(&self, pairs: &[(Term, Term)]) -> Term {
        let may_hold = |term: &Term, old: &Term| {
            old.0.contents.symbols & !term.0.contents.symbols == 0
                && old.0.contents.age <= term.0.contents.age
        };
        self.rewrite(
            &mut |term| match pairs.iter().find(|(old, _)| old == term) {
                Some((_, new)) => Some(new.clone()),
                None => (!pairs.iter().any(|(old, _)| may_hold(term, old))).then(|| term.clone()),
            },
        )
    }

    /// Replaces the outermost nodes for which `change` has an answer, and simplifies the rest.
    pub fn rewrite(&self, change: &mut dyn FnMut(&Term) -> Option<Term>) -> Term {
        Rewriter {
            change,
            done: FxHashMap::default(),
        }
        .term(self)
    }

    /// The same operator on other arguments, simplified. It must not be a binder.
    pub fn with_args(&self, args: Vec<Term>) -> Term {
        if args == self.args() {
            return self.clone();
        }
        match (self.op(), args.as_slice()) {
            (Op::Not, [x]) => x.not(),
            (Op::And, parts) => Term::all(parts),
            (Op::Ite, [condition, then, otherwise]) => condition.ite(then, otherwise),
            (Op::AtMostZero, [x]) => x.at_most_zero(),
            (Op::IsZero, [x]) => x.is_zero(),
            (Op::Linear(constant, coefficients), parts) => {
                let mut sum = Linear {
                    constant: constant.clone(),
                    ..Linear::default()
                };
                parts
                    .iter()
                    .zip(coefficients)
                    .for_each(|(part, coefficient)| sum.add(part, coefficient));
                sum.term()
            }
            (Op::Mul, [a, b]) => a.mul(b),
            (Op::Div, [a, b]) => a.div(b),
            (Op::Mod, [a, b]) => a.modulo(b),
            (op @ (Op::BitAnd | Op::BitOr | Op::BitXor), [a, b]) => a.bitwise(op.clone(), b),
            (Op::Shl, [a, b]) => a.shl(b),
            (Op::Shr, [a, b]) => a.shr(b),
            (Op::Ones, [x]) => x.ones(),
            (Op::Lookup(table), [index]) => index.look_up(table),
            (Op::Record(keys), [base, values @ ..]) => {
                base.with(keys.iter().cloned().zip(values.iter().cloned()))
            }
            (Op::Field(key), [value]) => value.field(key),
            (Op::At, [items, index]) => items.at(index),
            (Op::AsInt(bounds), [value]) => value.as_int(bounds),
            (Op::AsBool, [value]) => value.as_bool(),
            (Op::Scrambled, [value, event]) => value.scrambled(event),
            (op, _) => Term::node(op.clone(), args, self.sort().clone()),
        }
    }
}

struct Rewriter<'a> {
    change: &'a mut dyn FnMut(&Term) -> Option<Term>,
    done: FxHashMap<Term, Term>,
}

impl Rewriter<'_> {
    fn term(&mut self, term: &Term) -> Term {
        if let Some(known) = self.done.get(term) {
            return known.clone();
        }
        let result = (self.change)(term).unwrap_or_else(|| self.rebuild(term));
        self.done.insert(term.clone(), result.clone());
        result
    }

    fn rebuild(&mut self, term: &Term) -> Term {
        let skipped = usize::from(term.op().binds().is_some());
        let args: Vec<Term> = term.args()[skipped..]
            .iter()
            .map(|arg| self.term(arg))
            .collect();
        let mut body = |index: &Term| self.term(&term.body_at(index));
        match (term.op(), args.as_slice()) {
            (Op::Forall(_), [lo, hi]) => Term::forall(lo, hi, body),
            (Op::First(_), [hi]) => Term::first(hi, body),
            (Op::Prefix(_), [hi]) => Term::sum(&Term::int(0), hi, &mut body),
            (Op::Lambda(_), []) => Term::lambda(body),
            _ => term.with_args(args),
        }
    }
}
