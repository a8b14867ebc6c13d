//! The part of the translation to Z3 that does not depend on how integers are represented.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use z3::ast::{Ast, Bool, Dynamic};
use z3::{FuncDecl, Model, Sort};

use super::{atom, lemmas};
use crate::term::{Bounds, Op, Term};

/// One representation of integers.
pub trait Numbers {
    type Number: Ast + Clone;
    /// Whether bit operations are exact.
    const HAS_BITS: bool;

    /// An arithmetic term from its encoded arguments, unless it is to stay uninterpreted.
    fn operation(&self, term: &Term, args: &[Self::Number]) -> Option<Self::Number>;
    fn choose(
        &self,
        test: &Bool,
        then: &Self::Number,
        otherwise: &Self::Number,
        bounds: &Bounds,
    ) -> Self::Number;
    fn at_most(&self, a: &Self::Number, b: &Self::Number) -> Bool;
    fn is_zero(&self, number: &Self::Number) -> Bool;
    /// The sort of an unknown that has these bounds.
    fn sort(&self, bounds: &Bounds) -> Sort;
    fn unknown(&self, application: &Dynamic) -> Option<Self::Number>;
    /// A number as the argument of an uninterpreted function.
    fn argument(&self, number: &Self::Number) -> Dynamic;
    fn value(&self, model: &Model, number: &Self::Number) -> Option<BigInt>;
}

/// An [`Encoder`] of any kind.
pub trait Encode {
    fn truth(&mut self, term: &Term) -> Bool;
    /// The bounds of the unknowns met so far.
    fn side_conditions(&self) -> &[Bool];
    fn value(&mut self, model: &Model, term: &Term) -> Option<BigInt>;
}

pub struct Encoder<N: Numbers> {
    numbers: N,
    encoded_truths: FxHashMap<Term, Bool>,
    encoded_numbers: FxHashMap<Term, N::Number>,
    side_conditions: Vec<Bool>,
}

impl<N: Numbers> Encoder<N> {
    pub fn new(numbers: N) -> Self {
        Encoder {
            numbers,
            encoded_truths: FxHashMap::default(),
            encoded_numbers: FxHashMap::default(),
            side_conditions: Vec::new(),
        }
    }

    fn number(&mut self, term: &Term) -> N::Number {
        if let Some(known) = self.encoded_numbers.get(term) {
            return known.clone();
        }
        let exact = match (term.op(), term.args()) {
            (Op::Ite, [test, then, otherwise]) => {
                let (test, then, otherwise) =
                    (self.truth(test), self.number(then), self.number(otherwise));
                Some(self.numbers.choose(&test, &then, &otherwise, term.bounds()))
            }
            (Op::Lookup(table), [index]) => Some(self.number(&index.choose_from(table))),
            (Op::Ones, [x]) if N::HAS_BITS => Some(self.number(&x.sum_of_bits())),
            _ if !N::HAS_BITS
                && let Some(value) = lemmas::definition(term) =>
            {
                Some(self.number(&value))
            }
            (Op::AsInt(_) | Op::First(_) | Op::Prefix(_), _) => None,
            (_, args) => {
                let args: Vec<_> = args.iter().map(|arg| self.number(arg)).collect();
                self.numbers.operation(term, &args)
            }
        };
        let number = exact.unwrap_or_else(|| self.unknown_number(term));
        self.encoded_numbers.insert(term.clone(), number.clone());
        number
    }

    fn unknown_number(&mut self, term: &Term) -> N::Number {
        let Bounds { lo, hi } = term.bounds();
        let application = self.uninterpreted(term, &self.numbers.sort(term.bounds()));
        let number = self
            .numbers
            .unknown(&application)
            .expect("it was declared with this sort");
        let (lo, hi) = (
            self.number(&Term::int(lo.clone())),
            self.number(&Term::int(hi.clone())),
        );
        self.side_conditions.extend([
            self.numbers.at_most(&lo, &number),
            self.numbers.at_most(&number, &hi),
        ]);
        number
    }

    fn uninterpreted(&mut self, term: &Term, sort: &Sort) -> Dynamic {
        let (shape, holes) = atom::split(term);
        let encode = |hole: &Term| match hole.is_int() {
            true => {
                let number = self.number(hole);
                self.numbers.argument(&number)
            }
            false => self.truth(hole).into(),
        };
        let args: Vec<Dynamic> = holes.iter().map(encode).collect();
        let domain: Vec<Sort> = args.iter().map(Ast::get_sort).collect();
        let function = FuncDecl::new(
            format!("f{shape:x}"),
            &domain.iter().collect::<Vec<_>>(),
            sort,
        );
        function.apply(&args.iter().map(|arg| arg as &dyn Ast).collect::<Vec<_>>())
    }
}

impl<N: Numbers> Encode for Encoder<N> {
    fn truth(&mut self, term: &Term) -> Bool {
        if let Some(known) = self.encoded_truths.get(term) {
            return known.clone();
        }
        let truth = match (term.op(), term.args()) {
            (Op::Bool(value), _) => Bool::from_bool(*value),
            (Op::Not, [inner]) => self.truth(inner).not(),
            (Op::And, parts) => Bool::and(
                &parts
                    .iter()
                    .map(|part| self.truth(part))
                    .collect::<Vec<_>>(),
            ),
            (Op::Ite, [test, then, otherwise]) => self
                .truth(test)
                .ite(&self.truth(then), &self.truth(otherwise)),
            (Op::AtMostZero, [x]) => {
                let (x, zero) = (self.number(x), self.number(&Term::int(0)));
                self.numbers.at_most(&x, &zero)
            }
            (Op::IsZero, [x]) => {
                let x = self.number(x);
                self.numbers.is_zero(&x)
            }
            _ => self
                .uninterpreted(term, &Sort::bool())
                .as_bool()
                .expect("it was declared with this sort"),
        };
        self.encoded_truths.insert(term.clone(), truth.clone());
        truth
    }

    fn side_conditions(&self) -> &[Bool] {
        &self.side_conditions
    }

    fn value(&mut self, model: &Model, term: &Term) -> Option<BigInt> {
        if term.is_int() {
            let number = self.number(term);
            return self.numbers.value(model, &number);
        }
        model
            .eval(&self.truth(term), true)?
            .as_bool()
            .map(BigInt::from)
    }
}
