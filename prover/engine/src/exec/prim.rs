//! The primitives that the models are written in. `models/prim.rs` says what each means.

use contract_prof_effects::{Effect, Summary};

use super::call::{Calling, Returned};
use super::operators::exact;
use super::pointer::{element, field, slice, target, window};
use super::state::State;
use super::typing::scalar_bounds;
use super::unknown::UnknownCall;
use super::{Executor, Origin, Run, Stop, unsupported};
use crate::mir::{BinaryOp, CastKind, ItemRef, Ty};
use crate::term::{Bounds, Key, Op, Term, identity};

pub(super) const MODULE: &str = "contract_prof_models::prim::";

impl<'a> Executor<'a> {
    pub(super) fn prim(
        &mut self,
        calling: &Calling<'_, 'a>,
        mut state: State,
        name: &str,
        item: &ItemRef,
        arguments: &[Term],
    ) -> Run<Returned> {
        let Some((result, types)) = item.signature.split_last() else {
            return unsupported("a damaged model");
        };
        let is_inert = || {
            item.args
                .iter()
                .all(|ty| self.program.drop_is_inert(self.krate, ty))
        };
        let are_integers = arguments.iter().all(Term::is_int);
        let value = match (name, arguments, operator(name)) {
            ("overflowing_add" | "overflowing_sub" | "overflowing_mul", [a, b], Some(op)) => {
                self.overflowing(&state, op, a, b, &types[0])?
            }
            ("exact_add" | "exact_sub" | "exact_mul", [a, b], Some(op)) if are_integers => {
                exact(op, a, b).unwrap_or_else(Term::undefined)
            }
            (_, [a, b], Some(op)) if a.is_scalar() && b.is_scalar() && !name.contains("exact") => {
                self.binary(&state, op, [a, b], [&types[0], &types[1]])
            }
            ("exact", [value], _) if are_integers => value.clone(),
            ("distance", [low, high], _) if are_integers => high.sub(low),
            ("bit_length" | "trailing_zeros" | "count_ones" | "is_power_of_two", [value], _)
                if are_integers =>
            {
                match &types[0] {
                    Ty::Int(int) => count_bits(name, value, int.bits),
                    _ => return unsupported("bits of an unknown type"),
                }
            }
            ("convert", [value], _) => {
                self.cast(&mut state, CastKind::IntToInt, value, &types[0], result)?
            }
            ("fits", [value], _) if are_integers => match item.args.first().and_then(scalar_bounds)
            {
                Some(bounds) => value.lies_in(&bounds),
                None => return unsupported("a conversion to an unknown type"),
            },
            ("overflow_checks", [], _) => match self.program.facts.overflow_checks {
                Some(are_on) => Term::bool(are_on),
                None => self.unknown(super::blocks::OVERFLOW_CHECKS_DIFFER),
            },
            ("can_allocate", [count], _) if are_integers => {
                can_allocate(count, item.args.first(), self.program.facts.pointer_bits)
            }
            ("read" | "view" | "text" | "array" | "retyped" | "at_address", [value], _) => {
                value.clone()
            }
            ("recast", [value], _) => value.with([(Key::Len, self.len(value, &types[0]))]),
            ("len", [sequence], _) => state.refine(self.len(sequence, &types[0])),
            ("set_len", [reference, length], _) => {
                self.store(
                    &mut state,
                    &field(target(reference), Key::Len),
                    length.clone(),
                )?;
                Term::undefined()
            }
            ("overwrite", [reference, source], _) => {
                self.write(
                    &mut state,
                    &window(&target(reference), &Term::int(0), &source.len()),
                    source.clone(),
                )?;
                Term::undefined()
            }
            ("view_mut" | "bytes_mut", [reference], _) => target(reference),
            ("forget", [_], _) => Term::undefined(),
            ("write", [reference, value], _) => {
                self.write(&mut state, &target(reference), value.clone())?;
                Term::undefined()
            }
            ("boxed", [value], _) => Term::record([(Key::Pointee, value.clone())]),
            ("address", [pointer], _) if !pointer.has_handle() => pointer.as_int(&self.addresses()),
            ("stride", [], _) => match item.args.first() {
                Some(Ty::Raw(target, _)) => {
                    size_of(Some(target), self.program.facts.pointer_bits - 1)
                }
                _ => return unsupported("an offset from an unknown kind of pointer"),
            },
            ("pointee", [pointer], _) => pointer.field(&Key::Pointee),
            ("no_slots", [none], _) => Term::sequence(Term::int(0), Term::lambda(|_| none.clone())),
            ("slot", [slots, key], _) => slots.element(&self.slot_of(key, &types[1])),
            ("slot_mut", [reference, key], _) => {
                element(&target(reference), &self.slot_of(key, &types[1]))
            }
            ("listing", [slots, length, order, is_sorted], _) if length.is_int() => {
                let key_ty = item
                    .args
                    .first()
                    .map_or_else(|| unsupported("a damaged model"), Ok)?;
                self.listing(&state, [slots, length, order], key_ty, is_sorted.is_true())
            }
            ("known", [truth], _) => {
                self.known(&state, truth.as_bool());
                Term::undefined()
            }
            ("arbitrary", [_], _) => {
                self.unknown("something that the standard library leaves unspecified")
            }
            ("element", [sequence, index], _) if index.is_int() => sequence.element(index),
            ("element_mut", [reference, index], _) if index.is_int() => {
                element(&target(reference), index)
            }
            ("window", [sequence, start, length], _) if start.is_int() && length.is_int() => {
                slice(sequence, start, length)
            }
            ("window_mut", [reference, start, length], _) if start.is_int() && length.is_int() => {
                window(&target(reference), start, length)
            }
            ("generate", [length, make], _) if length.is_int() => {
                self.generate(calling, &mut state, length, make, item.args.first())?
            }
            ("specified", [key, _, specification], _) => {
                self.specified(calling, &state, key, specification)?
            }
            ("demand_inert", [], _) if is_inert() => Term::undefined(),
            ("keep_from_dropping", [value], _) => {
                if !is_inert() {
                    self.effect(&state, "a destructor that is kept from running", true);
                }
                // The model of a type may do at once what the real one leaves to its destructor.
                self.storable(&mut state, value.clone())?
            }
            ("copies_for_clone", [], _) => {
                Term::apply(identity("a copy for a clone", &item.args), Vec::new()).as_bool()
            }
            ("run_unseen", [], _) => {
                let call = UnknownCall {
                    cause: "code that the standard library may call".into(),
                    arguments,
                    types,
                    summary: &Summary::of(Effect::INDIRECT, self.krate),
                };
                self.unknown_call(&mut state, call)?
            }
            ("unmodelled", [], _) => return Err(Stop::Unmodelled),
            ("sorted", [sequence], _) => return self.sorted(state, sequence, &types[0]),
            _ => return unsupported(format!("the primitive `{name}` at this type")),
        };
        Ok(Some((state, value)))
    }

    /// Runs a closure on a copy of the state. Gives its value, and when it returns one.
    fn consult(
        &mut self,
        calling: &Calling<'_, 'a>,
        state: &State,
        closure: &Term,
        argument: Term,
    ) -> Run<(Term, Term)> {
        let effects = self.trace.effects.len();
        let returned = self.plainly(|executor| {
            executor.call_value(
                calling,
                state.clone(),
                closure.clone(),
                vec![argument],
                Effect::INDIRECT,
            )
        });
        match returned? {
            Some((after, value))
                if self.trace.effects.len() == effects && after.memory == state.memory =>
            {
                Ok((value, after.since(state.path.len())))
            }
            _ => unsupported("a closure that is not pure"),
        }
    }

    fn generate(
        &mut self,
        calling: &Calling<'_, 'a>,
        state: &mut State,
        length: &Term,
        make: &Term,
        item: Option<&Ty>,
    ) -> Run<Term> {
        let symbol = self.trace.next_symbol();
        let index = self
            .fresh(Origin::Counter)
            .as_int(&self.program.usize().into());
        let Some(inside) = state.clone().given(&index.lt(length)) else {
            return Ok(Term::sequence(length.clone(), Term::undefined()));
        };
        let (value, returns) = self.consult(calling, &inside, make, index)?;
        if !returns.is_true() {
            return unsupported("a closure that may panic");
        }
        let items = if value.has_handle() || !value.predates(crate::term::Symbol(symbol.0 + 1)) {
            self.escape(state, &value)?;
            self.unknown("a reference or closure that is stored in a collection")
        } else {
            // An item that was read at the type that it keeps is the very item.
            let own = item.and_then(|ty| scalar_bounds(ty.peeled()));
            let value = if value.is_int() && own.as_ref() == Some(value.bounds()) {
                value.uncoerced()
            } else {
                &value
            };
            Term::lambda(|index| value.assign(symbol, index))
        };
        Ok(Term::sequence(length.clone(), items))
    }

    fn specified(
        &mut self,
        calling: &Calling<'_, 'a>,
        state: &State,
        key: &Term,
        specification: &Term,
    ) -> Run<Term> {
        if key.has_handle() {
            return unsupported("a model of a function on references");
        }
        let name = identity(
            &self.program.info(calling.frame.id).name,
            (calling.point, &calling.frame.substitution),
        );
        let (result, first_symbol) = (
            Term::apply(name, vec![key.clone()]),
            self.trace.next_symbol(),
        );
        let (is_met, returns) = self.consult(calling, state, specification, result.clone())?;
        let holds = returns.implies(&is_met.as_bool());
        if holds.predates(first_symbol) {
            self.fact(&state.path, vec![result.clone()], holds);
        }
        Ok(result)
    }

    /// Keeps a truth for the proofs that read any of the scalars in it.
    fn known(&mut self, state: &State, truth: Term) {
        let mut subjects = Vec::new();
        truth.walk(&mut |part| {
            let is_read = matches!(part.op(), Op::AsInt(_) | Op::AsBool);
            subjects.extend(is_read.then(|| part.clone()));
            !is_read
        });
        if !state.entails(&truth) {
            self.fact(&state.path, subjects, truth);
        }
    }
}

fn operator(name: &str) -> Option<BinaryOp> {
    Some(
        match name
            .trim_start_matches("overflowing_")
            .trim_start_matches("exact_")
            .trim_start_matches("float_")
        {
            "add" => BinaryOp::Add,
            "sub" => BinaryOp::Sub,
            "mul" => BinaryOp::Mul,
            "div" => BinaryOp::Div,
            "rem" => BinaryOp::Rem,
            "and" => BinaryOp::BitAnd,
            "or" => BinaryOp::BitOr,
            "xor" => BinaryOp::BitXor,
            "shl" => BinaryOp::Shl,
            "shr" => BinaryOp::Shr,
            "less" => BinaryOp::Lt,
            "at_most" => BinaryOp::Le,
            "equal" => BinaryOp::Eq,
            _ => return None,
        },
    )
}

fn count_bits(name: &str, value: &Term, width: u32) -> Term {
    let power = |bit: u32| Term::int(1).shl(&Term::int(bit));

    let first = |test: &dyn Fn(u32) -> Term| {
        (0..width).rev().fold(Term::int(width), |later, bit| {
            test(bit).ite(&Term::int(bit), &later)
        })
    };
    match name {
        "bit_length" => first(&|bit| value.lt(&power(bit))),
        "trailing_zeros" => first(&|bit| value.bit(bit.into()).is_zero().not()),
        "count_ones" => value.wrapped(&Bounds::of_width(width.into(), false)).ones(),
        _ => Term::any(
            &(0..width)
                .map(|bit| value.equals(&power(bit)))
                .collect::<Vec<_>>(),
        ),
    }
}

/// A type's size in bytes, which is taken to have at most so many bits.
fn size_of(ty: Option<&Ty>, bits: u32) -> Term {
    match ty {
        Some(Ty::Int(int)) => Term::int(int.bits / 8),
        Some(Ty::Bool) => Term::int(1),
        _ => Term::apply(identity("size_of", (ty, bits)), Vec::new())
            .as_int(&Bounds::of_width(bits.into(), false)),
    }
}

/// Whether so many elements stay within `isize::MAX` bytes, past which allocation panics.
fn can_allocate(count: &Term, element: Option<&Ty>, pointer_bits: u32) -> Term {
    let most = Term::int(Bounds::of_width(pointer_bits.into(), true).hi);
    // No type that is put in a vector comes near 2^47 bytes.
    let size = size_of(element, 47);
    match size.op() {
        Op::Int(_) => count.mul(&size).le(&most),
        _ => count
            .le(&most.div(&size.larger(&Term::int(1))))
            .or(&size.is_zero()),
    }
}
