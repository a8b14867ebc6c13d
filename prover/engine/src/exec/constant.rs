//! Constant operands.

use rustc_hash::FxHashMap;

use super::codes::Code;
use super::state::State;
use super::typing::scalar_bounds;
use super::{Executor, Frame, Run};
use crate::mir::{BodyId, Constant, ItemRef, Resolution, Static, Substitution, Ty};
use crate::term::{Key, Op, Term, identity};

/// Longer literals are known by their length and digest only.
const LONGEST_SPELLED_OUT: usize = 256;
/// The work allowed for evaluating one constant.
const ALLOWANCE: u64 = 20_000;

/// The values that have been worked out.
#[derive(Default)]
pub(super) struct Constants {
    evaluated: FxHashMap<(BodyId, Substitution), Term>,
    texts: FxHashMap<Vec<u8>, Term>,
}

impl Constants {
    fn text(&mut self, bytes: &[u8]) -> Term {
        let spell = || match bytes.len() {
            ..=LONGEST_SPELLED_OUT => {
                Term::list(&Vec::from_iter(bytes.iter().copied().map(Term::int)))
            }
            length => Term::apply(blake3::hash(bytes).to_string(), Vec::new())
                .with([(Key::Len, Term::int(length))]),
        };
        self.texts.entry(bytes.into()).or_insert_with(spell).clone()
    }
}

impl Executor<'_> {
    pub(super) fn constant(&mut self, frame: &Frame, constant: &Constant, ty: &Ty) -> Run<Term> {
        let value = match (constant, ty) {
            (_, Ty::FnItem(item)) => self.codes.value(Code::Item(item.clone())),
            (_, Ty::Closure(..)) => {
                self.trace.unidentified.insert(frame.id);
                self.unknown("a constant closure")
            }
            (Constant::Bits(bits), _) => self.const_argument(&Ty::Value(*bits), ty),
            (Constant::Bytes(bytes), _) => self.constants.text(bytes),
            (Constant::ZeroSized, Ty::Tuple(_)) => Term::undefined(),
            (Constant::ZeroSized, _) => Term::apply(identity("a value of no size", ty), Vec::new()),
            (Constant::Param(name), _) => {
                self.const_argument(&self.ty(frame, &Ty::Param(name.clone())), ty)
            }
            (Constant::Nested(body), _) => {
                // A constant's value keeps no code, so a closure in it, as in `&|x| ..`, is lost.
                let code = self.program.body(*body);
                if code.map_or(true, |code| code.locals.iter().any(Ty::has_closure)) {
                    self.trace.unidentified.extend(self.index.nesting(frame.id));
                }
                self.evaluate(*body, frame.substitution.clone())?
            }
            (Constant::Item(item), _) => self.named_constant(
                &self
                    .program
                    .substitute_item(self.krate, item, &frame.substitution),
                ty,
            )?,
            (Constant::Static(it), _) if it.is_thread_local => self.unknown("a thread-local"),
            (Constant::Opaque(text) | Constant::Static(Static { name: text, .. }), _) => {
                Term::apply(
                    identity(text, (text, frame.id, &frame.substitution)),
                    Vec::new(),
                )
            }
        };
        // Each use of a constant may have its own copy of what it points to.
        if value.contains(|part| matches!(part.op(), Op::Apply(_)))
            && (self.program).may_hold(self.krate, ty, &Ty::is_pointer)
        {
            return Ok(self.unknown("a constant that holds an address"));
        }
        Ok(self.typed(value, ty))
    }

    /// The value of a const generic argument of this type.
    pub(super) fn const_argument(&mut self, argument: &Ty, ty: &Ty) -> Term {
        let value = match (argument, scalar_bounds(ty)) {
            (Ty::Value(bits), Some(bounds)) => Term::int(*bits).wrapped(&bounds),
            (Ty::Value(bits), None) if *ty == Ty::Bool => Term::bool(*bits != 0),
            (Ty::Param(name), _) => Term::apply(name.clone(), Vec::new()),
            _ => self.unknown("a constant that is not evaluated"),
        };
        self.typed(value, ty)
    }

    fn named_constant(&mut self, item: &ItemRef, ty: &Ty) -> Run<Term> {
        if let Some(value) = limit(item, ty) {
            return Ok(value);
        }
        Ok(match self.program.resolve(self.krate, item) {
            Resolution::Body(body, substitution) => self.evaluate(body, substitution)?,
            // Only these are sure to be one constant each: a local name can be ambiguous.
            _ if item.trait_args.is_some() || item.path.starts_with("std::") => {
                Term::apply(identity(&item.path, item), Vec::new())
            }
            _ => self.unknown(format!("the constant `{}`", item.path)),
        })
    }

    /// A constant's value. It has one, or the program would not have compiled.
    fn evaluate(&mut self, body: BodyId, substitution: Substitution) -> Run<Term> {
        let key = (body, substitution.clone());
        if let Some(value) = self.constants.evaluated.get(&key) {
            return Ok(value.clone());
        }
        let name = identity(&self.program.info(body).name, &key);
        // A static can refer to itself.
        if self
            .stack
            .iter()
            .any(|frame| frame.id == body && frame.substitution == substitution)
        {
            return Ok(Term::apply(name, Vec::new()));
        }
        let (checkpoint, before) = (self.checkpoint(), self.trace.next_symbol());
        let calls = vec![crate::index::CallPoint { body, block: 0 }];
        let evaluated = self.plainly(|executor| {
            executor.attempt(ALLOWANCE, |executor| {
                let frame = executor.frame(body, substitution, calls)?;
                executor.enter(frame, State::default(), Vec::new())
            })
        });
        self.roll_back(checkpoint);
        let value = evaluated?.ok().flatten().map(|(_, value)| value);
        let value = value
            .filter(|value| value.predates(before) && !value.has_handle())
            .unwrap_or_else(|| Term::apply(name, Vec::new()));
        self.constants.evaluated.insert(key, value.clone());
        Ok(value)
    }
}

/// The limits of the number types.
fn limit(item: &ItemRef, ty: &Ty) -> Option<Term> {
    let (module, name) = item.path.strip_prefix("std::")?.rsplit_once("::")?;
    let is_number_module = module == "num"
        || module.ends_with("size")
        || module.trim_end_matches(char::is_numeric).len() == 1;
    let float = |single: f32, double: f64| match ty {
        Ty::Float(32) => Some(Term::int(single.to_bits())),
        Ty::Float(64) => Some(Term::int(double.to_bits())),
        _ => None,
    };
    match (name, ty, &item.self_ty) {
        _ if !is_number_module || item.trait_args.is_some() => None,
        ("MIN", Ty::Int(_), _) => Some(Term::int(scalar_bounds(ty)?.lo)),
        ("MAX", Ty::Int(_), _) => Some(Term::int(scalar_bounds(ty)?.hi)),
        ("BITS", _, Some(Ty::Int(int))) => Some(Term::int(int.bits)),
        ("MIN", ..) => float(f32::MIN, f64::MIN),
        ("MAX", ..) => float(f32::MAX, f64::MAX),
        ("EPSILON", ..) => float(f32::EPSILON, f64::EPSILON),
        ("INFINITY", ..) => float(f32::INFINITY, f64::INFINITY),
        ("NEG_INFINITY", ..) => float(f32::NEG_INFINITY, f64::NEG_INFINITY),
        ("NAN", ..) => float(f32::NAN, f64::NAN),
        _ => None,
    }
}
