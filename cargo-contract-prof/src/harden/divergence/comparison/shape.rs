//! What an expression computes, in a form that is the same in two builds of the same code.

use std::collections::HashMap;
use std::hash::Hash;
use std::mem::discriminant;

use contract_prof_prover::mir::{
    Aggregate, BodyId, CastKind, Constant, Local, Name, Operand, Place, Projection, Rvalue, Ty,
};

use super::outline::Outline;
use crate::harden::bodies::{Build, Function, Point, anonymous, hash, sole_values, without_ids};

/// What a digest leaves out, since two builds number it differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mention {
    Variable(Local),
    Closure(BodyId),
    /// A place is read here, and not only where the value is used.
    Read(Point),
}

/// An expression, with its temporaries written out.
#[derive(Default)]
pub struct Shape {
    pub digest: u64,
    pub mentions: Vec<Mention>,
    /// The types whose meaning may depend on declarations. A constant is given as an item's type.
    pub types: Vec<Ty>,
    /// The types whose layout it may tell.
    pub laid_out: Vec<Ty>,
}

/// Makes the shapes of one function.
pub struct Shaper<'s, 'a> {
    pub build: &'s Build<'a>,
    pub function: &'s Function<'a>,
    temporaries: HashMap<Local, (Point, &'a Rvalue)>,
    names: HashMap<Local, &'a Name>,
}

impl Shape {
    pub fn add(&mut self, part: impl Hash) {
        self.digest = hash((self.digest, part));
    }

    pub fn add_type(&mut self, ty: &Ty) {
        self.add(anonymous(ty));
        self.types.push(ty.clone());
    }

    pub fn absorb(&mut self, part: Shape) {
        self.add(part.digest);
        self.mentions.extend(part.mentions);
        self.types.extend(part.types);
        self.laid_out.extend(part.laid_out);
    }
}

impl<'s, 'a> Shaper<'s, 'a> {
    pub fn new(build: &'s Build<'a>, function: &'s Function<'a>) -> Self {
        let body = function.body;
        let mut temporaries = sole_values(body, function.branches.order.iter().copied());
        temporaries.retain(|&local, (_, value)| match value {
            Rvalue::Aggregate(Aggregate::Closure(_), _) => false,
            Rvalue::Aggregate(..) => body.locals[local].adt_path().is_none(),
            _ => true,
        });
        let names = body.names.iter().filter(|it| it.1.projections.is_empty());
        Self {
            build,
            function,
            temporaries,
            names: names.map(|(name, place)| (place.local, name)).collect(),
        }
    }

    /// Whether a local is written out where it is used.
    pub fn is_temporary(&self, local: Local) -> bool {
        self.temporaries.contains_key(&local)
    }

    fn local(&self, shape: &mut Shape, local: Local) {
        let body = self.function.body;
        if let Some(&(point, value)) = self.temporaries.get(&local) {
            let reads = !value.places().is_empty();
            shape.mentions.extend(reads.then_some(Mention::Read(point)));
            return self.value(shape, value);
        }
        let position = (local <= body.parameters).then_some(local);
        shape.add((position, self.names.get(&local)));
        shape.add(anonymous(&body.locals[local]));
        shape.mentions.push(Mention::Variable(local));
    }

    pub fn place(&self, shape: &mut Shape, place: &Place) {
        self.local(shape, place.local);
        let fields = self.function.fields_along(place);
        for ((whole, step), field) in place.steps(self.function.body).zip(fields) {
            shape.add(discriminant(step));
            if matches!(step, Projection::Overlay(..)) && self.function.is_union(&whole) {
                shape.add_type(&whole);
                shape.laid_out.push(whole.clone());
            }
            match (step, field) {
                (_, Some(field)) => shape.add(field),
                (Projection::Field(index, _) | Projection::Overlay(index, _), _) => {
                    shape.add(index)
                }
                (Projection::Index(local), _) => self.local(shape, *local),
                (other, _) => shape.add(other),
            }
        }
        shape.add(anonymous(&self.function.body.place_ty(place)));
    }

    pub fn operand(&self, shape: &mut Shape, operand: &Operand) {
        let (constant, ty) = match operand {
            Operand::Place(place) => return self.place(shape, place),
            Operand::Constant(constant, ty) => (constant, ty),
        };
        shape.add(discriminant(constant));
        shape.add_type(ty);
        match constant {
            Constant::Bits(_) | Constant::Bytes(_) | Constant::Param(_) => shape.add(constant),
            Constant::ZeroSized => {
                let closures = self.build.closures_of(ty).iter();
                shape
                    .mentions
                    .extend(closures.map(|&it| Mention::Closure(it)));
            }
            Constant::Item(item) => shape.add_type(&Ty::FnItem(item.clone())),
            Constant::Nested(body) => self.constant(shape, *body),
            Constant::Static(address) => {
                let declarations = &self.build.declarations;
                let is_foreign =
                    address.body.is_none() && declarations.may_be_foreign(&address.name);
                shape.add(address.name.lines().next());
                shape.add(is_foreign.then(|| declarations.of_foreign(&address.name)));
            }
            Constant::Opaque(text) => shape.add(self.build.opaque_constant(text)),
        }
    }

    /// An unnamed constant is numbered among the others, so it goes by its code.
    fn constant(&self, shape: &mut Shape, body: BodyId) {
        let nested = self.build.functions.get(&body);
        if let Some(nested) = nested.filter(|it| it.id != self.function.id) {
            Outline::of(self.build, nested).add_to(shape);
        }
    }

    pub fn value(&self, shape: &mut Shape, value: &Rvalue) {
        if let Rvalue::Use(operand) = value {
            return self.operand(shape, operand);
        }
        self.operator(shape, value);
        match &value.operands()[..] {
            [] => (value.places().iter()).for_each(|it| self.place(shape, it)),
            operands => operands.iter().for_each(|it| self.operand(shape, it)),
        }
    }

    /// What is done to the operands of a value.
    pub fn operator(&self, shape: &mut Shape, value: &Rvalue) {
        shape.add((discriminant(value), value.operands().len()));
        match value {
            Rvalue::Binary(operator, ..) | Rvalue::Overflowing(operator, ..) => shape.add(operator),
            Rvalue::Cast(CastKind::Other, from, to) => {
                shape.add_type(to);
                (shape.laid_out).extend([self.function.body.operand_ty(from), to.clone()]);
            }
            Rvalue::Cast(_, _, ty) | Rvalue::Repeat(_, ty) => shape.add_type(ty),
            Rvalue::Aggregate(Aggregate::Closure(body), _) => {
                shape.mentions.extend(body.map(Mention::Closure))
            }
            Rvalue::Aggregate(kind, _) => shape.add(kind),
            Rvalue::Discriminant(place, _) => {
                self.discriminants(shape, &self.function.body.place_ty(place))
            }
            // It tells the layout of a type that the reader does not keep.
            Rvalue::Opaque(name, operands) if operands.is_empty() => {
                shape.add(name);
                shape.add(self.build.declarations.layouts_in(self.function.krate()));
            }
            Rvalue::Opaque(name, _) => shape.add(without_ids(name)),
            _ => {}
        }
    }

    fn discriminants(&self, shape: &mut Shape, ty: &Ty) {
        let adt = self.build.program.adt(self.function.krate(), ty);
        let variants = adt.iter().flat_map(|it| &it.variants);
        variants.for_each(|it| shape.add((&it.name, it.discriminant)));
    }
}
