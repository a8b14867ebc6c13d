//! The storage that a place of MIR stands for.

use std::collections::BTreeSet;

use contract_prof_effects::standard::{self, Shape};
use contract_prof_instrument::CheckId;
use contract_prof_prover::Program;
use contract_prof_prover::mir::{
    AdtKind, Aggregate, Block, BlockId, Body, BodyId, Call, Constant, CrateId, ItemRef, Local,
    Name, Operand, Place, Projection, Resolution, Rvalue, Terminator, Ty,
};

use super::branches::reachable;

/// A type's path, and the name of one of its fields.
pub type Field = (Name, Name);

/// Something that can differ between a debug and a release build.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {
    Local(BodyId, Local),
    /// That field of any value.
    Field(Field),
    /// A static or a thread-local.
    Global(Name),
    /// What a body's parameters point to.
    Referents(BodyId),
    /// The same for those whose types are its type parameters, which seldom point to anything.
    Lent(BodyId),
    /// The result of any method or constant of this name, for uses that cannot be resolved.
    Method(Name),
    /// The arguments of any code that is called through a pointer, a trait or a closure.
    IndirectArguments,
    /// Whatever code that is not known may change.
    Unknown,
    /// Some cell or atomic.
    SharedState,
    /// Files, the environment and all else outside the program.
    World,
    /// All that a body does.
    Whole(BodyId),
    /// Whether a body panics.
    Panics(BodyId),
    /// The release build may enter a body where the debug build does not.
    Entered(BodyId),
    /// Whether a block runs.
    Block(BodyId, BlockId),
    /// Which way a block branches.
    Choice(BodyId, BlockId),
    /// What the call that ends a block does and returns.
    Call(BodyId, BlockId),
    /// The same, but for what it returns.
    Effects(BodyId, BlockId),
    /// How often a body runs.
    Runs(BodyId),
    /// Whether a check passes.
    Verdict(CheckId),
}

impl Cell {
    /// The body that it is part of.
    pub fn body(&self) -> Option<BodyId> {
        match *self {
            Cell::Local(body, _)
            | Cell::Referents(body)
            | Cell::Block(body, _)
            | Cell::Choice(body, _)
            | Cell::Call(body, _)
            | Cell::Effects(body, _)
            | Cell::Lent(body)
            | Cell::Whole(body)
            | Cell::Panics(body)
            | Cell::Entered(body)
            | Cell::Runs(body) => Some(body),
            _ => None,
        }
    }

    /// Whether it outlives any one call.
    pub fn is_lasting(&self) -> bool {
        self.body().is_none() || matches!(self, Cell::Runs(_))
    }
}

/// What gives a local its value.
#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Value(&'a Rvalue),
    Call(&'a Call),
}

/// One body of the user's or of a dependency.
pub struct Function<'a> {
    pub program: &'a Program,
    pub id: BodyId,
    pub krate: CrateId,
    pub body: &'a Body,
    /// By local.
    pub definitions: Vec<Vec<Definition<'a>>>,
}

impl<'a> Function<'a> {
    pub fn new(program: &'a Program, id: BodyId) -> Option<Self> {
        let (krate, body) = (program.info(id).krate?, program.body(id).ok()?);
        let mut definitions = vec![Vec::new(); body.locals.len()];
        for block in &body.blocks {
            let values = block
                .assignments()
                .map(|(to, value)| (to, Definition::Value(value)));
            let call = block
                .call()
                .map(|it| (&it.destination, Definition::Call(it)));
            for (place, definition) in values.chain(call) {
                if !place.projections.contains(&Projection::Deref) {
                    definitions[place.local].push(definition);
                }
            }
        }
        Some(Self {
            program,
            id,
            krate,
            body,
            definitions,
        })
    }

    /// The body that an item names, unless it is the standard library's.
    pub fn resolve(&self, item: &ItemRef) -> Option<BodyId> {
        if item.path.starts_with("std::") && item.trait_args.is_none() {
            return None;
        }
        match self.program.resolve(self.krate, item) {
            Resolution::Body(body, _) => self.program.info(body).krate.map(|_| body),
            Resolution::Constructor(_) | Resolution::Unknown => None,
        }
    }

    /// The destructor of the program's own that a block ends by running.
    pub fn destructor(&self, block: &Block) -> Option<BodyId> {
        let Terminator::Drop { place, .. } = &block.terminator else {
            return None;
        };
        let (body, _) = self
            .program
            .drop_impl(self.krate, &self.body.place_ty(place))?;
        self.program.info(body).krate.map(|_| body)
    }

    /// The fields of a variant of one of the program's own types, or of its only one.
    pub fn fields_of(&self, ty: &Ty, variant: Option<&Name>) -> Option<Vec<Field>> {
        let path = ty.adt_path().filter(|it| !it.starts_with("std::"))?;
        let adt = self
            .program
            .adt(self.krate, ty)
            .filter(|it| it.krate.is_some())?;
        let own = (adt.variants.iter()).find(|it| variant.is_none_or(|name| it.name == *name))?;
        Some(
            own.fields
                .iter()
                .map(|it| (path.clone(), it.name.clone()))
                .collect(),
        )
    }

    /// For each step of a place, the field of the program's own types that it takes.
    pub fn fields_along(&self, place: &Place) -> Vec<Option<Field>> {
        let mut variant = None;
        let field = |(ty, step): (Ty, &Projection)| match step {
            Projection::Downcast(name) => variant.replace(name.clone()).and(None),
            Projection::Field(index, _) | Projection::Overlay(index, _) => self
                .fields_of(&ty, variant.take().as_ref())?
                .into_iter()
                .nth(*index),
            _ => None,
        };
        place.steps(self.body).map(field).collect()
    }

    /// What the value of a place depends on.
    pub fn read(&self, place: &Place) -> Vec<Cell> {
        let fields = self
            .fields_along(place)
            .into_iter()
            .flatten()
            .map(Cell::Field);
        fields
            .chain(place.locals().map(|it| Cell::Local(self.id, it)))
            .collect()
    }

    /// What the value of an operand depends on.
    pub fn take(&self, operand: &Operand) -> Vec<Cell> {
        let body = match operand {
            Operand::Place(place) => return self.read(place),
            Operand::Constant(Constant::Item(item), _) => match self.resolve(item) {
                None if item.trait_args.is_some() => return vec![Cell::Method(item.name().into())],
                body => body,
            },
            Operand::Constant(Constant::Nested(body), _) => Some(*body),
            Operand::Constant(Constant::Static(it), _) => it.body,
            Operand::Constant(..) => None,
        };
        let value = body.map(|body| Cell::Local(body, 0));
        value.into_iter().chain(self.globals(operand)).collect()
    }

    /// What a write to a place changes.
    pub fn written(&self, place: &Place) -> Vec<Cell> {
        let mut cells = self.written_avoiding(place, &mut BTreeSet::new());
        if place.projections.contains(&Projection::Deref) {
            cells.extend(self.all_fields(&self.body.place_ty(place)));
        }
        cells
    }

    /// The fields of a struct of the program's own, all of which a write of the whole changes.
    pub fn all_fields(&self, ty: &Ty) -> impl Iterator<Item = Cell> + use<> {
        let is_struct = || {
            self.program
                .adt(self.krate, ty)
                .is_some_and(|it| it.kind == AdtKind::Struct)
        };
        let fields = self.fields_of(ty, None).filter(|_| is_struct());
        fields.into_iter().flatten().map(Cell::Field)
    }

    /// Whether a value may give a way to write, other than through a cell.
    pub fn can_write_through(&self, ty: &Ty) -> bool {
        let lends = |it: &Ty| match it {
            Ty::Unique(_) | Ty::Raw(_, true) => true,
            Ty::Adt(path, _) if path.starts_with("std::") => {
                standard::ty(path).is_none_or(|it| it.shape == Shape::Lends)
            }
            _ => it.is_abstract(),
        };
        !matches!(ty, Ty::Shared(_)) && self.program.may_hold(self.krate, ty, &lends)
    }

    /// What can be written through some operands.
    pub fn writable(&self, operands: &[Operand]) -> Vec<Cell> {
        let pointers = operands
            .iter()
            .filter(|it| self.can_write_through(&self.body.operand_ty(it)));
        pointers.flat_map(|it| self.pointees(it)).collect()
    }

    /// The value of an operand that is a constant, or a temporary that holds one.
    pub fn bits(&self, operand: &Operand) -> Option<u128> {
        let Some(place) = operand.place() else {
            return operand.bits();
        };
        match self.definitions[place.local][..] {
            [Definition::Value(Rvalue::Use(value))]
                if place.projections.is_empty() && self.is_unnamed(place.local) =>
            {
                value.bits()
            }
            _ => None,
        }
    }

    /// Whether a local is neither a variable, a parameter nor the result.
    pub fn is_unnamed(&self, local: Local) -> bool {
        local > self.body.parameters && self.body.names.iter().all(|it| it.1.local != local)
    }

    /// The blocks that no constant branch cuts off.
    pub fn live_blocks(&self) -> BTreeSet<BlockId> {
        reachable([0], |at| match &self.body.blocks[at].terminator {
            Terminator::Switch {
                value,
                cases,
                otherwise,
            } if self.bits(value).is_some() => {
                let taken = cases.iter().find(|it| Some(it.0) == self.bits(value));
                vec![taken.map_or(*otherwise, |it| it.1)]
            }
            _ => self.body.blocks[at].successors().collect(),
        })
    }

    /// What a write through an operand may change.
    pub fn pointees(&self, operand: &Operand) -> Vec<Cell> {
        self.pointees_avoiding(operand, &mut BTreeSet::new())
    }

    fn written_avoiding(&self, place: &Place, seen: &mut BTreeSet<Local>) -> Vec<Cell> {
        match place.projections.contains(&Projection::Deref) {
            true => self.behind(place, seen),
            false => {
                let field = self.fields_along(place).into_iter().flatten().last();
                Vec::from_iter(
                    field
                        .map(Cell::Field)
                        .into_iter()
                        .chain([Cell::Local(self.id, place.local)]),
                )
            }
        }
    }

    fn pointees_avoiding(&self, operand: &Operand, seen: &mut BTreeSet<Local>) -> Vec<Cell> {
        let is_number = |ty| matches!(ty, Ty::Bool | Ty::Char | Ty::Int(_) | Ty::Float(_));
        match operand {
            _ if is_number(self.body.operand_ty(operand)) => Vec::new(),
            Operand::Place(place) => self.behind(place, seen),
            Operand::Constant(..) => self.globals(operand),
        }
    }

    /// What lies behind the pointers of a place: its last field, or else what they were taken from.
    fn behind(&self, place: &Place, seen: &mut BTreeSet<Local>) -> Vec<Cell> {
        if let Some(field) = self.fields_along(place).into_iter().flatten().last() {
            return vec![Cell::Field(field)];
        }
        let mut cells = Vec::new();
        if !seen.insert(place.local) {
            return cells;
        }
        // Generic code that hands such a value over cannot look through it afterwards.
        let is_opaque = matches!(self.body.locals[place.local], Ty::Param(_));
        cells.extend((!is_opaque).then_some(Cell::Local(self.id, place.local)));
        if (1..=self.body.parameters).contains(&place.local) {
            cells.push(if is_opaque {
                Cell::Lent(self.id)
            } else {
                Cell::Referents(self.id)
            });
        }
        for definition in &self.definitions[place.local] {
            let operands = match *definition {
                Definition::Value(Rvalue::Shared(to) | Rvalue::Unique(to) | Rvalue::Raw(to)) => {
                    cells.extend(self.written_avoiding(to, seen));
                    // What is borrowed may itself lend, as a closure or an iterator does.
                    if self.can_write_through(&self.body.place_ty(to)) {
                        cells.extend(self.behind(to, seen));
                    }
                    continue;
                }
                Definition::Value(value) => value.operands(),
                Definition::Call(call) => call.arguments.iter().collect(),
            };
            cells.extend(
                operands
                    .into_iter()
                    .flat_map(|it| self.pointees_avoiding(it, seen)),
            );
        }
        cells
    }

    /// The statics that a constant points to. A thread-local is known by its key.
    fn globals(&self, operand: &Operand) -> Vec<Cell> {
        match operand {
            Operand::Constant(Constant::Static(it), _) => vec![Cell::Global(it.name.clone())],
            Operand::Constant(Constant::Item(item), ty) if ty.is_adt("std::thread::LocalKey") => {
                vec![Cell::Global(item.path.clone())]
            }
            Operand::Constant(Constant::Nested(body), _) if *body != self.id => {
                let blocks = self
                    .program
                    .body(*body)
                    .into_iter()
                    .flat_map(|it| &it.blocks);
                let operands = blocks.flat_map(|it| it.operands());
                operands.flat_map(|it| self.globals(it)).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Function<'_> {
    /// The fields that an assignment fills, if it builds a value of one of the program's own types.
    pub fn initialised<'v>(&self, place: &Place, value: &'v Rvalue) -> Vec<(Field, &'v Operand)> {
        let (variant, operands) = match value {
            Rvalue::Aggregate(Aggregate::Product, operands) => (None, operands),
            Rvalue::Aggregate(Aggregate::Variant(name), operands) => (Some(name), operands),
            _ => return Vec::new(),
        };
        let fields = self.fields_of(&self.body.place_ty(place), variant);
        fields.into_iter().flatten().zip(operands).collect()
    }
}
