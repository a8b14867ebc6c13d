//! Reads whole arguments out of the solver's values for their scalars.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use crate::exec::BEHIND;
use crate::explain::counterexample::at_model_indices;
use crate::smt::Session;
use crate::term::{Bounds, Key, Term};
use crate::{Shape, Value};

/// A model with longer sequences than this is not read.
const LONGEST: u128 = 100_000;

/// The solver's values for a function's inputs.
pub(super) struct Model {
    session: Session,
    /// The scalars that the formulas name, with the model's own indices written in.
    named: FxHashMap<Term, BigInt>,
}

impl Model {
    pub fn new(mut session: Session, inputs: &[Term]) -> Model {
        let named = inputs.iter().filter_map(|input| {
            let place = at_model_indices(input, &mut session).uncoerced().clone();
            Some((place, session.value(input)?))
        });
        Model {
            named: named.collect(),
            session,
        }
    }

    /// A number that the formulas leave open is taken to be zero.
    fn number(&mut self, scalar: Term) -> BigInt {
        let named = self.named.get(scalar.uncoerced()).cloned();
        (named.or_else(|| self.session.value(&scalar))).unwrap_or_default()
    }

    fn bits(&mut self, term: &Term, width: u32, signed: bool) -> Option<u128> {
        let number = self.number(term.as_int(&Bounds::of_width(width.into(), signed)));
        (number & ((BigInt::from(1) << width) - 1_u8)).to_u128()
    }

    fn items(&mut self, term: &Term, shape: &Shape, count: u128) -> Option<Vec<Value>> {
        let indices = (count <= LONGEST).then_some(0..count)?;
        (indices.map(|index| self.value(&term.element(&Term::int(index)), shape))).collect()
    }

    fn sequence(&mut self, term: &Term, item: &Shape) -> Option<Vec<Value>> {
        let length = self.named.get(&term.field(&Key::Len));
        let length = length.map_or(Some(0), BigInt::to_u128)?;
        self.items(term, item, length)
    }

    pub fn value(&mut self, term: &Term, shape: &Shape) -> Option<Value> {
        Some(match shape {
            Shape::Bool => Value::Bits(self.number(term.as_bool()).to_u128()?),
            Shape::Char => {
                let code = self.number(term.as_int(&Bounds::new(0, u32::from(char::MAX))));
                Value::Bits(code.to_u32().and_then(char::from_u32).unwrap_or('a').into())
            }
            Shape::Int(int) => Value::Bits(self.bits(term, int.bits, int.signed)?),
            Shape::Float(width) => Value::Bits(self.bits(term, *width, false)?),
            Shape::Text => {
                let byte = Shape::Int(crate::mir::IntTy {
                    bits: 8,
                    signed: false,
                    pointer_sized: false,
                });
                // Each byte becomes one character of one byte, which keeps the length.
                let ascii = |byte| match byte {
                    Value::Bits(..128) => byte,
                    _ => Value::Bits('a'.into()),
                };
                Value::Parts(self.sequence(term, &byte)?.into_iter().map(ascii).collect())
            }
            Shape::Tuple(parts) => {
                let field = |(index, part)| self.value(&term.field(&Key::Field(index)), part);
                Value::Parts(parts.iter().enumerate().map(field).collect::<Option<_>>()?)
            }
            Shape::Array(item, length) => Value::Parts(self.items(term, item, *length as u128)?),
            Shape::List(item) | Shape::Collection(_, item) => {
                Value::Parts(self.sequence(term, item)?)
            }
            Shape::Boxed(target) => self.value(&term.field(&Key::Pointee), target)?,
            Shape::Borrowed {
                is_unique, target, ..
            } => match is_unique {
                true => self.value(&Term::apply(BEHIND, vec![term.clone()]), target)?,
                false => self.value(term, target)?,
            },
            Shape::Record(cases) => {
                let tag = (self.named.get(&term.field(&Key::Tag))).and_then(BigInt::to_i128);
                let has_tag =
                    |case: &crate::Case| case.variant.as_ref().is_some_and(|it| it.1 == tag);
                let position = cases.iter().position(has_tag).unwrap_or(0);
                let case = &cases[position];
                let fields = case.fields.iter().enumerate().map(|(index, (_, field))| {
                    let key = match &case.variant {
                        Some((name, _)) => Key::Variant(name.as_str().into(), index),
                        None => Key::Field(index),
                    };
                    self.value(&term.field(&key), field)
                });
                Value::Case(position, fields.collect::<Option<_>>()?)
            }
        })
    }
}
