//! The *shape* of a step: a hash of the expression that it computes, with temporaries written out
//! and variables and fields by name. It is the same in two builds of the same code.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;

use contract_prof_prover::mir::{
    Aggregate, Call, Constant, ItemRef, Local, Operand, Place, Projection, Rvalue, Ty,
};

use super::storage::{Definition, Field, Function};

pub type Shape = u64;

pub struct Shapes<'f, 'a> {
    function: &'f Function<'a>,
    known: HashMap<Local, Shape>,
}

impl<'f, 'a> Shapes<'f, 'a> {
    pub fn new(function: &'f Function<'a>) -> Self {
        Self {
            function,
            known: HashMap::new(),
        }
    }

    pub fn is_temporary(&self, place: &Place) -> bool {
        !place.projections.contains(&Projection::Deref) && self.name(place.local).is_none()
    }

    fn name(&self, local: Local) -> Option<Shape> {
        let body = self.function.body;
        let named = || {
            body.names
                .iter()
                .find(|it| it.1.local == local)
                .map(|it| hash((&it.0, of_type(&body.locals[local]))))
        };
        (local <= body.parameters)
            .then(|| hash(local))
            .or_else(named)
    }

    fn local(&mut self, local: Local) -> Shape {
        if let Some(&shape) = self.known.get(&local) {
            return shape;
        }
        // It stands in for a temporary that is defined by itself.
        self.known.insert(local, 0);
        let function = self.function;
        let shape = self.name(local).unwrap_or_else(|| {
            let definitions = function.definitions[local].iter().map(|it| match *it {
                Definition::Call(call) => self.call(call),
                Definition::Value(value) => self.value(
                    &Place {
                        local,
                        projections: Vec::new(),
                    },
                    value,
                ),
            });
            hash(BTreeSet::from_iter(definitions))
        });
        self.known.insert(local, shape);
        shape
    }

    pub fn place(&mut self, place: &Place) -> Shape {
        let fields = self.function.fields_along(place);
        let step = |(step, field): (&Projection, Option<Field>)| match (step, field) {
            (_, Some(field)) => hash(field),
            (Projection::Field(index, _) | Projection::Overlay(index, _), _) => hash(index),
            (Projection::Index(local), _) => self.local(*local),
            (other, _) => hash(other),
        };
        let steps = Vec::from_iter(place.projections.iter().zip(fields).map(step));
        hash((self.local(place.local), steps))
    }

    pub fn operand(&mut self, operand: &Operand) -> Shape {
        match operand {
            Operand::Place(place) => self.place(place),
            Operand::Constant(Constant::Bits(bits), ty) => hash((bits, of_type(ty))),
            Operand::Constant(Constant::Bytes(bytes), _) => hash(bytes),
            Operand::Constant(Constant::Item(item), _) => self.item(item),
            Operand::Constant(Constant::Static(it), _) => hash(&it.name),
            Operand::Constant(other, _) => {
                hash((discriminant(other), operand.item().map(|it| self.item(it))))
            }
        }
    }

    fn item(&self, item: &ItemRef) -> Shape {
        let tells_layout = [
            "std::mem::size_of",
            "std::mem::align_of",
            "std::mem::needs_drop",
            "std::alloc::Layout",
        ];
        let tells_layout = tells_layout.iter().any(|it| item.path.starts_with(it));
        let shape = |ty| {
            if tells_layout {
                self.layout(ty)
            } else {
                of_type(ty)
            }
        };
        hash((&item.path, Vec::from_iter(item.generic_args().map(shape))))
    }

    /// Of all the types that a value of this one holds.
    fn layout(&self, ty: &Ty) -> Shape {
        let parts = std::cell::RefCell::new(Vec::new());
        let note = |part: &Ty| {
            parts
                .borrow_mut()
                .push((of_type(part), self.variants(part)));
            false
        };
        self.function
            .program
            .may_hold(self.function.krate, ty, &note);
        hash(parts.into_inner())
    }

    fn variants(&self, ty: &Ty) -> Vec<(Shape, usize)> {
        let variants = self
            .function
            .program
            .adt(self.function.krate, ty)
            .into_iter()
            .flat_map(|it| it.variants);
        variants
            .map(|it| (hash((&it.name, it.discriminant)), it.fields.len()))
            .collect()
    }

    pub fn value(&mut self, to: &Place, value: &Rvalue) -> Shape {
        let operator = match value {
            Rvalue::Binary(operator, ..) | Rvalue::Overflowing(operator, ..) => Some(operator),
            _ => None,
        };
        let variant = match value {
            Rvalue::Aggregate(Aggregate::Variant(name), _) => Some(name),
            _ => None,
        };
        // Fields are compared one by one, and captures in the closure: a debug build may have more.
        let is_closure = matches!(value, Rvalue::Aggregate(Aggregate::Closure(_), _));
        if is_closure || !self.function.initialised(to, value).is_empty() {
            return hash(variant);
        }
        let operands = Vec::from_iter(value.operands().into_iter().map(|it| self.operand(it)));
        let places = Vec::from_iter(value.places().into_iter().map(|it| self.place(it)));
        let types = match value {
            Rvalue::Cast(_, _, ty) | Rvalue::Repeat(_, ty) => of_type(ty),
            Rvalue::Discriminant(place, _) => {
                let variants = self.variants(&self.function.body.place_ty(place));
                hash(Vec::from_iter(variants.into_iter().map(|it| it.0)))
            }
            _ => 0,
        };
        hash((
            discriminant(value),
            operator,
            variant,
            operands,
            places,
            types,
        ))
    }

    pub fn call(&mut self, call: &Call) -> Shape {
        let inputs = [&call.callee].into_iter().chain(&call.arguments);
        hash(Vec::from_iter(inputs.map(|it| self.operand(it))))
    }
}

/// A closure's name tells its place among the others, which debug code may shift.
pub fn of_type(ty: &Ty) -> Shape {
    if ty.has_closure() || ty.is_doubtful() {
        0
    } else {
        hash(ty)
    }
}

pub fn hash(value: impl Hash) -> Shape {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
