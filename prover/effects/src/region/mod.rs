//! Whether running a part of a body leaves anything behind.

mod extent;

use std::collections::BTreeSet;

use contract_prof_ir::{
    Block, BlockId, Body, BodyId, CrateId, Local, Name, Operand, Place, Projection, Rvalue,
    Substitution, Terminator, Ty,
};

use crate::code::When;
use crate::scan::Scan;
use crate::summary::Search;
use crate::{Cause, Effect, Effects, Instance};
use extent::Extent;

/// The part of a body between two calls that mark it.
pub struct Region {
    /// The body.
    pub body: BodyId,
    /// The block that ends with the first mark, which gives `true`.
    pub begin: BlockId,
    /// The blocks that end with the second.
    pub ends: Vec<BlockId>,
}

/// What a region without effects reads, in itself and in what it calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// Fields, each by its type's path and its own name.
    pub fields: BTreeSet<(Name, Name)>,
    /// The variables of its function, by name.
    pub variables: BTreeSet<Name>,
    /// Whether it reads a cell, an atomic or a static that may change.
    pub reads_shared: bool,
}

/// How the rest of a program may tell that a region has run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leak {
    /// It can be left other than through its end or by a panic.
    Jumps,
    /// It may change or move a variable from outside it, of this name if it has one.
    Changes(Option<Name>),
    /// It may have this effect.
    Effect(Effect, Cause),
}

impl Effects<'_> {
    /// What a region reads, provided that it leaves nothing behind unless it panics. That is shown
    /// for each use of its body where they are known, and else for any types.
    pub fn footprint(&self, region: &Region) -> Result<Footprint, Leak> {
        let (program, id) = (self.program, region.body);
        let unreadable = || Leak::Effect(Effect::UNKNOWN, Cause::Unreadable(id));
        let body = program.body(id).map_err(|_| unreadable())?;
        let extent = region.extent(body, &self.panicking_blocks(id, body))?;
        let as_written = Instance::default();
        let mut footprint = Footprint::default();
        let leak = match self.add_footprint(id, body, &extent, &as_written, &mut footprint) {
            Ok(()) => return Ok(footprint),
            Err(leak) => leak,
        };
        let instances = self.instances(id).filter(|it| !it.is_empty());
        for instance in instances.ok_or(leak)? {
            self.add_footprint(id, body, &extent, &instance, &mut footprint)?;
        }
        Ok(footprint)
    }

    fn add_footprint(
        &self,
        id: BodyId,
        body: &Body,
        extent: &Extent,
        instance: &Instance,
        footprint: &mut Footprint,
    ) -> Result<(), Leak> {
        let (program, krate) = (self.program, instance.seen_from(self.program, id));
        let variables = Variables::new(self, id, body, extent, instance).read()?;
        let blocks = &extent.inside;
        let mut search = Search::default();
        let facts = Scan::new(self, krate).blocks(id, &instance.types, Some(blocks));
        search.open_calls = instance.binary.map(|_| Vec::new());
        search.take(&facts, When::Passing);
        loop {
            search.follow_closures();
            search.run(self, krate);
            let Some((item, when)) = search.open_calls.as_mut().and_then(Vec::pop) else {
                break;
            };
            (self.methods(krate, item.name()).iter()).for_each(|it| search.reach(it, when));
        }
        let callees: BTreeSet<BodyId> = search.passing_bodies().collect();
        let closure = |ty: &Ty| self.closure(instance.binary?, ty);
        let summary = self.with_closures(krate, search.into_summary(), &closure);
        if let Some((effect, cause)) = summary.cause(!Effect::HARMLESS) {
            return Err(Leak::Effect(*effect - Effect::HARMLESS, cause.clone()));
        }
        let mut failure = Search::default();
        let facts = Scan::new(self, krate).blocks(id, &instance.types, Some(&extent.failing));
        failure.take(&facts, When::Panicking);
        failure.run(self, krate);
        if let Some(cause) = summary.ending.or(failure.into_summary().ending) {
            return Err(Leak::Effect(Effect::PROCESS, cause));
        }
        footprint.reads_shared |= summary.passing.contains(Effect::READS_SHARED);
        footprint.variables.extend(variables);
        for &at in blocks {
            self.add_fields(krate, body, &body.blocks[at], footprint);
        }
        for callee in callees.into_iter().filter_map(|it| program.body(it).ok()) {
            (callee.blocks.iter()).for_each(|it| self.add_fields(krate, callee, it, footprint));
        }
        Ok(())
    }

    fn add_fields(&self, krate: CrateId, body: &Body, block: &Block, footprint: &mut Footprint) {
        for place in reads(block) {
            let mut variant = None;
            for (ty, step) in place.steps(body) {
                match step {
                    Projection::Downcast(name) => variant = Some(name),
                    Projection::Field(index, _) | Projection::Overlay(index, _) => {
                        let variant = variant.take();
                        let field = || {
                            let adt = self
                                .program
                                .adt(krate, &ty)
                                .filter(|it| it.krate.is_some())?;
                            let mut variants = adt.variants.iter();
                            let own =
                                variants.find(|it| variant.is_none_or(|name| it.name == *name))?;
                            Some((ty.adt_path()?.clone(), own.fields.get(*index)?.name.clone()))
                        };
                        footprint.fields.extend(field());
                    }
                    _ => {}
                }
            }
        }
    }
}

fn reads(block: &Block) -> impl Iterator<Item = &Place> {
    let assigned = block.assignments().flat_map(|(_, value)| value.places());
    assigned.chain(block.terminator.places().1)
}

/// Tells a region's own temporaries from the variables that outlive it.
struct Variables<'v, 'a> {
    effects: &'v Effects<'a>,
    body: &'v Body,
    blocks: &'v BTreeSet<BlockId>,
    krate: CrateId,
    types: &'v Substitution,
    outer: BTreeSet<Local>,
    /// The temporaries that hold a `&mut` from outside.
    aliases: BTreeSet<Local>,
}

impl<'v, 'a> Variables<'v, 'a> {
    fn new(
        effects: &'v Effects<'a>,
        id: BodyId,
        body: &'v Body,
        extent: &'v Extent,
        instance: &'v Instance,
    ) -> Self {
        let mut variables = Variables {
            effects,
            body,
            blocks: &extent.inside,
            krate: instance.seen_from(effects.program, id),
            types: &instance.types,
            outer: (0..=body.parameters).collect(),
            aliases: BTreeSet::new(),
        };
        for block in extent.outside.iter().map(|&at| &body.blocks[at]) {
            variables.note_outer(block);
        }
        variables
    }

    fn ty(&self, place: &Place) -> Ty {
        (self.effects.program).substitute(self.krate, &self.body.place_ty(place), self.types)
    }

    fn is_inert(&self, place: &Place) -> bool {
        (self.effects.program).drop_is_inert(self.krate, &self.ty(place))
    }

    fn name(&self, local: Local) -> Option<Name> {
        let named = self
            .body
            .names
            .iter()
            .find(|(_, place)| place.local == local);
        named.map(|(name, _)| name.clone())
    }

    fn note_outer(&mut self, block: &Block) {
        // The flag that says whether a temporary must be dropped is cleared ahead of time.
        let clears_flag = |(place, value): &(&Place, &Rvalue)| {
            matches!(value, Rvalue::Use(it @ Operand::Constant(_, Ty::Bool)) if it.bits() == Some(0))
                && place.projections.is_empty()
                && self.name(place.local).is_none()
        };
        let assigned = block.assignments().filter(|it| !clears_flag(it));
        let mut places: Vec<_> = (assigned
            .flat_map(|(place, value)| [vec![place], value.places()]))
        .flatten()
        .collect();
        match &block.terminator {
            Terminator::Drop { place, .. } if self.is_inert(place) => {}
            other => {
                let (written, read) = other.places();
                places.extend(read.into_iter().chain(written));
            }
        }
        self.outer
            .extend(places.into_iter().flat_map(Place::locals));
    }

    fn is_outer(&self, place: &Place) -> bool {
        self.outer.contains(&place.local) || self.aliases.contains(&place.local)
    }

    /// The names of the outer variables that the region reads, provided that it only reads them.
    fn read(mut self) -> Result<BTreeSet<Name>, Leak> {
        let (body, blocks) = (self.body, self.blocks);
        let blocks = || blocks.iter().map(|&at| &body.blocks[at]);
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.aliases.len()) != self.aliases.len() {
            blocks().try_for_each(|block| self.block(block))?;
        }
        let outer = blocks().flat_map(reads).flat_map(Place::locals);
        Ok(outer
            .filter(|it| self.outer.contains(it))
            .filter_map(|it| self.name(it))
            .collect())
    }

    fn block(&mut self, block: &Block) -> Result<(), Leak> {
        for (place, value) in block.assignments() {
            self.write(place)?;
            match value {
                Rvalue::Unique(borrowed) if self.is_outer(borrowed) => {
                    return Err(self.change(borrowed));
                }
                Rvalue::Use(Operand::Place(from))
                    if place.projections.is_empty()
                        && self.is_outer(from)
                        && matches!(self.ty(from), Ty::Unique(_)) =>
                {
                    self.aliases.insert(place.local);
                }
                _ => value
                    .operands()
                    .into_iter()
                    .try_for_each(|it| self.take(it))?,
            }
        }
        block
            .terminator
            .operands()
            .iter()
            .try_for_each(|it| self.take(it))?;
        match &block.terminator {
            Terminator::Drop { place, .. } => self.write(place),
            // The second mark gives back whether the check has passed.
            Terminator::Call(call) if !call.callee.item().is_some_and(self.effects.is_mark) => {
                self.write(&call.destination)
            }
            _ => Ok(()),
        }
    }

    fn change(&self, place: &Place) -> Leak {
        Leak::Changes(self.name(place.local))
    }

    fn write(&self, place: &Place) -> Result<(), Leak> {
        let is_own = match place.projections.is_empty() {
            true => !self.outer.contains(&place.local),
            false => !self.is_outer(place),
        };
        (is_own || self.ty(place) == Ty::unit())
            .then_some(())
            .ok_or_else(|| self.change(place))
    }

    /// To take a value from outside must neither move its destructor nor give a way to write.
    fn take(&self, operand: &Operand) -> Result<(), Leak> {
        let Some(place) = operand.place().filter(|it| self.is_outer(it)) else {
            return Ok(());
        };
        let ty = self.ty(place);
        let only_looks = matches!(ty, Ty::Shared(_) | Ty::Raw(..))
            || (self.is_inert(place) && !self.effects.may_hold_unique(self.krate, &ty));
        only_looks.then_some(()).ok_or_else(|| self.change(place))
    }
}
