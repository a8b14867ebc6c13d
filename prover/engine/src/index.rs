//! Where checks and calls are in a program.

use std::collections::BTreeSet;
use std::sync::Arc;

use contract_prof_effects::Effects;
use contract_prof_instrument::{CallSite, CheckId, Inventory, ScopeId, SiteId, marks};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::describe::last_segment;
use crate::flow::Flow;
use crate::memo::Memo;
use crate::mir::reads::{self, Read};
use crate::mir::{
    BlockId, Body, BodyId, BodyKind, Call, CrateId, ItemRef, Operand, Program, Resolution,
};

/// The call that ends one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallPoint {
    pub body: BodyId,
    pub block: BlockId,
}

/// A call that the marked flavour added.
#[derive(Clone, Copy)]
pub enum Mark {
    Begin(CheckId),
    End(CheckId),
    EndCapture(CheckId),
    Scope(ScopeId),
}

impl Mark {
    fn is_item(item: &ItemRef) -> bool {
        item.path.split("::").next() == Some(marks::CRATE)
    }

    /// The name of the mark that a call makes, and its id.
    pub fn parts(call: &Call) -> Option<(&str, u64)> {
        let in_crate = call.callee.item()?.path.strip_prefix(marks::CRATE)?;
        Some((
            in_crate.strip_prefix("::")?,
            u64::try_from(call.arguments.first()?.bits()?).ok()?,
        ))
    }

    pub fn of(call: &Call) -> Option<Mark> {
        let (name, id) = Mark::parts(call)?;
        match name {
            marks::BEGIN => Some(Mark::Begin(CheckId(id))),
            marks::END => Some(Mark::End(CheckId(id))),
            marks::END_CAPTURE => Some(Mark::EndCapture(CheckId(id))),
            marks::SCOPE => Some(Mark::Scope(ScopeId(id))),
            _ => None,
        }
    }
}

#[derive(Default)]
struct Entry {
    checks: Vec<CheckId>,
    callers: Vec<CallPoint>,
    /// Whether it is used other than by calling it directly.
    is_value: bool,
    /// Whether it or something that it calls holds a check.
    reaches_check: bool,
}

pub struct Index<'a> {
    pub program: &'a Program,
    pub inventory: &'a Inventory,
    pub effects: Effects<'a>,
    /// The crates whose calls are listed. Any function of another may have callers that are not.
    scanned: FxHashSet<CrateId>,
    entries: FxHashMap<BodyId, Entry>,
    bodies: FxHashMap<CheckId, BTreeSet<BodyId>>,
    callees: FxHashMap<CallPoint, BodyId>,
    sites: FxHashMap<CallPoint, SiteId>,
    points: FxHashMap<SiteId, Vec<CallPoint>>,
    unreadable: Vec<BodyId>,
    /// The last segments of the paths that could not be resolved.
    unresolved: FxHashSet<String>,

    flows: Memo<BodyId, Result<Arc<Flow>, &'static str>>,
}

impl<'a> Index<'a> {
    pub fn new(program: &'a Program, inventory: &'a Inventory) -> Index<'a> {
        let mut index = Index {
            program,
            inventory,
            effects: Effects::new(program, Mark::is_item),
            scanned: FxHashSet::default(),
            entries: program.bodies().map(|id| (id, Entry::default())).collect(),
            bodies: FxHashMap::default(),
            callees: FxHashMap::default(),
            sites: FxHashMap::default(),
            points: FxHashMap::default(),
            unreadable: Vec::new(),
            unresolved: FxHashSet::default(),

            flows: Default::default(),
        };
        // A crate below all checks is looked into only where a call leads there.
        let has_marks = |krate| program.krate(krate).mir.contains(marks::CRATE);
        let marked: FxHashSet<_> = program.crate_ids().filter(|&it| has_marks(it)).collect();
        let is_above = |&krate: &_| index.linked(krate).any(|it| marked.contains(&it));
        index.scanned = program.crate_ids().filter(is_above).collect();
        for id in program.bodies() {
            match index.is_scanned(id).then(|| program.body(id)) {
                Some(Ok(body)) => (0..body.blocks.len())
                    .for_each(|block| index.scan(CallPoint { body: id, block }, body)),
                Some(Err(_)) => index.unreadable.push(id),
                None => {}
            }
        }
        index.spread_checks();
        index
    }

    fn is_scanned(&self, id: BodyId) -> bool {
        self.scanned.contains(&self.krate(id))
    }

    fn entry(&mut self, id: BodyId) -> &mut Entry {
        self.entries.entry(id).or_default()
    }

    fn scan(&mut self, point: CallPoint, body: &Body) {
        let block = &body.blocks[point.block];
        for item in block.operands().filter_map(Operand::item) {
            if let Some(target) = self.resolve(point.body, item) {
                self.entry(target).is_value = true;
            }
        }
        let Some(call) = block.call() else {
            return;
        };
        if let Some(mark) = Mark::of(call) {
            if let Mark::Begin(check) = mark {
                self.bodies.entry(check).or_default().insert(point.body);
                self.entry(point.body).checks.push(check);
                self.entry(point.body).reaches_check = true;
            }
            return;
        }
        if let Some(callee) = call
            .callee
            .item()
            .and_then(|item| self.resolve(point.body, item))
        {
            self.entry(callee).callers.push(point);
            self.callees.insert(point, callee);
        }
        let site = call.callee_end.as_ref().and_then(|end| {
            self.inventory
                .site_ending_at(&end.file, end.line, end.column)
        });
        if let Some(site) = site {
            self.sites.insert(point, site.id);
            self.points.entry(site.id).or_default().push(point);
        }
    }

    /// The workspace's body that an item names.
    fn resolve(&mut self, user: BodyId, item: &ItemRef) -> Option<BodyId> {
        let is_library = item.path.starts_with("std::");
        if is_library && item.trait_args.is_none() {
            return None;
        }
        match self.program.resolve(self.krate(user), item) {
            Resolution::Body(id, _) => (!self.is_model(id)).then_some(id),
            Resolution::Constructor(_) | Resolution::Unknown => {
                if !is_library {
                    self.unresolved.insert(last_segment(&item.path).to_owned());
                }
                None
            }
        }
    }

    /// Passes `reaches_check` on from each body to its callers, and from a closure to its maker.
    fn spread_checks(&mut self) {
        let mut pending: Vec<BodyId> = self.bodies.values().flatten().copied().collect();
        while let Some(id) = pending.pop() {
            let users: Vec<BodyId> = self
                .callers(id)
                .iter()
                .map(|point| point.body)
                .chain(self.maker(id))
                .collect();
            pending.extend(
                users
                    .into_iter()
                    .filter(|&user| !std::mem::replace(&mut self.entry(user).reaches_check, true)),
            );
        }
    }

    pub fn krate(&self, id: BodyId) -> CrateId {
        self.program.info(id).krate.unwrap_or_default()
    }

    /// Whether a body is one of the models, and so of no crate of the program.
    pub fn is_model(&self, id: BodyId) -> bool {
        self.program.info(id).krate.is_none()
    }

    /// The call that is made at a point, if its body can be read.
    pub fn call(&self, point: CallPoint) -> Option<&'a Call> {
        self.program.body(point.body).ok()?.blocks[point.block].call()
    }

    /// The body in which a closure is written.
    pub fn maker(&self, id: BodyId) -> Option<BodyId> {
        match self.program.info(id).kind {
            BodyKind::Closure(maker) => Some(maker),
            _ => None,
        }
    }

    /// A body, and the bodies around it up to its function.
    pub fn nesting(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        std::iter::successors(Some(id), |&id| self.maker(id))
    }

    pub fn function(&self, id: BodyId) -> BodyId {
        self.nesting(id).last().unwrap_or(id)
    }

    pub fn flow(&self, id: BodyId, body: &Body) -> Result<Arc<Flow>, &'static str> {
        self.flows.get(id, || Flow::of(body).map(Arc::new))
    }

    /// The bodies that hold a check, or why one of them cannot be read.
    pub fn bodies_with(&self, check: CheckId) -> Result<Vec<BodyId>, String> {
        let spellings = [check.to_string(), format!("{}_u64", check.0)];
        let unreadable =
            || self.unreadable_with(|text| spellings.iter().any(|id| text.contains(id)));
        match reads::summed_up_as(Read::Check(check.0), unreadable) {
            Some(why) => Err(why),
            None => Ok(self
                .bodies
                .get(&check)
                .into_iter()
                .flatten()
                .copied()
                .collect()),
        }
    }

    /// Why a call may have a copy that is not among its [points](Self::points).
    pub fn hidden_copy(&self, id: SiteId) -> Option<String> {
        let site = self.inventory.site(id)?;
        let file_name = site.position.file.rsplit('/').next().unwrap_or_default();
        let span = format!("{file_name}:{}:", site.position.line);
        let why = || {
            format!(
                "the call at {} is not made alike in each build of its crate",
                site.position
            )
        };
        (self.unreadable_with(|text| text.contains(&span)))
            .or_else(|| self.is_missing_in_a_build(site).then(why))
    }

    /// Under another `cfg` the callee may be a pointer or a constructor, of which MIR names no call.
    fn is_missing_in_a_build(&self, site: &CallSite) -> bool {
        let points = self.points(site.id).iter();
        let calling = BTreeSet::from_iter(points.map(|it| self.krate(it.body)));
        let others = calling
            .iter()
            .flat_map(|&it| &self.program.krate(it).other_builds);
        let others = &others.copied().collect() - &calling;
        let caller = last_segment(&site.function).trim_start_matches("r#");
        let may_be_caller = |id| {
            let info = self.program.info(id);
            info.krate.is_some_and(|it| others.contains(&it)) && info.name.contains(caller)
        };
        !others.is_empty() && self.program.bodies().any(may_be_caller)
    }

    /// Why some body whose text passes the test cannot be read.
    pub fn unreadable_with(&self, test: impl Fn(&str) -> bool) -> Option<String> {
        self.unreadable_among(|id| test(self.program.text(id)))
    }

    /// Why some body cannot be read that can name what is private to a module of a crate, or with
    /// no module what is public. Such a body may do anything with it.
    fn unreadable_within(&self, krate: CrateId, module: Option<&str>) -> Option<String> {
        self.unreadable_among(|id| match module {
            // A body that is tied to no definition has the crate's root for its module.
            Some(module) if self.krate(id) == krate => {
                let own = &self.program.info(id).module;
                is_inside(own, module) || !own.contains("::")
            }
            Some(_) => false,
            None => self.linked(self.krate(id)).any(|it| it == krate),
        })
    }

    fn unreadable_among(&self, test: impl Fn(BodyId) -> bool) -> Option<String> {
        reads::note(Read::Everything);
        let id = *self.unreadable.iter().find(|&&id| test(id))?;
        let (name, why) = (&self.program.info(id).name, self.program.body(id).err()?);
        Some(format!("the MIR of `{name}` cannot be read: {why}"))
    }

    /// The bodies of a crate that hold checks.
    pub fn checked_bodies(&self, krate: CrateId) -> impl Iterator<Item = BodyId> {
        self.program
            .bodies()
            .filter(move |&id| self.krate(id) == krate && !self.checks_in(id).is_empty())
    }

    pub fn checks_in(&self, id: BodyId) -> &[CheckId] {
        reads::note(Read::Body(id));
        self.entries.get(&id).map_or(&[], |entry| &entry.checks)
    }

    pub fn callers(&self, id: BodyId) -> &[CallPoint] {
        reads::note(Read::Callers(id));
        self.entries.get(&id).map_or(&[], |entry| &entry.callers)
    }

    /// Whether a body may ever run. A program seldom uses all of a library.
    pub fn may_run(&self, id: BodyId) -> bool {
        !self.program.krate(self.krate(id)).is_library || self.effects.may_run(id)
    }

    /// The calls of a function that may ever be made.
    pub fn live_callers(&self, id: BodyId) -> Vec<CallPoint> {
        let callers = self.callers(id).iter().copied();
        callers.filter(|point| self.may_run(point.body)).collect()
    }

    /// The workspace's function that a call reaches, whatever the caller's generic arguments are.
    pub fn callee(&self, point: CallPoint) -> Option<BodyId> {
        reads::note(Read::Body(point.body));
        self.callees.get(&point).copied()
    }

    pub fn site(&self, point: CallPoint) -> Option<SiteId> {
        reads::note(Read::Body(point.body));
        self.sites.get(&point).copied()
    }

    /// A call in the source, in each crate that compiles it.
    pub fn points(&self, site: SiteId) -> &[CallPoint] {
        reads::note(Read::Site(site.0));
        self.points.get(&site).map_or(&[], Vec::as_slice)
    }

    /// Why a function may have a caller that cannot be seen. Calls from other crates aside.
    pub fn hidden_caller(&self, id: BodyId) -> Option<String> {
        reads::note(Read::Callers(id));
        let info = self.program.info(id);
        if info.called_implicitly
            || info.is_entry
            || info.kind != BodyKind::Function
            || !self.is_scanned(id)
            || self.entries[&id].is_value
            || self.unresolved.contains(last_segment(&info.name))
        {
            return Some(format!("`{}` can be called without being named", info.name));
        }
        reads::summed_up_as(Read::Callers(id), || {
            self.unreadable_within(self.krate(id), info.visible_in.as_deref())
        })
    }

    /// Whether [`Index::callers`] lists every caller that a function can ever have.
    pub fn knows_all_callers(&self, id: BodyId) -> bool {
        let krate = self.krate(id);
        let is_exported = self.program.krate(krate).is_library
            && self.program.info(id).visible_in.is_none()
            && !self.effects.knows_all_users(krate);
        !is_exported && (self.hidden_caller(id).is_none() || self.is_only_named(id))
    }

    /// Whether each use that a whole program makes of a function is among [`Index::callers`].
    pub fn is_only_named(&self, id: BodyId) -> bool {
        self.is_scanned(id) && self.effects.is_only_named(id)
    }

    pub fn reaches_check(&self, id: BodyId) -> bool {
        reads::note(Read::Body(id));
        self.entries
            .get(&id)
            .is_some_and(|entry| entry.reaches_check)
    }

    /// A crate, and the workspace's crates that it links to.
    pub fn linked(&self, krate: CrateId) -> impl Iterator<Item = CrateId> {
        self.program.crates[krate]
            .dependencies
            .iter()
            .copied()
            .chain([krate])
    }
}

/// Whether a module is another, or lies within it.
pub fn is_inside(module: &str, outer: &str) -> bool {
    module
        .strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}
