//! Where checks, calls and wild code are in a program.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use contract_prof_instrument::{CheckId, Inventory, ScopeId, SiteId, marks};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::contracts::Library;
use crate::describe::last_segment;
use crate::flow::Flow;
use crate::memo::Memo;
use crate::mir::{
    BlockId, Body, BodyId, BodyKind, Call, CrateDump, ItemRef, Operand, Program, Resolution,
};
use crate::wild::{conjures_cell, writes_wildly};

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
struct Summary {
    checks: Vec<CheckId>,
    callers: Vec<CallPoint>,
    /// Whether it is used other than by calling it directly.
    is_value: bool,
    /// Whether it or something that it calls writes through a raw pointer.
    is_wild: bool,
    /// Whether it or something that it calls holds a check.
    reaches_check: bool,
}

pub struct Index<'a> {
    pub program: &'a Program,
    pub inventory: &'a Inventory,
    summaries: FxHashMap<BodyId, Summary>,
    homes: FxHashMap<CheckId, BTreeSet<BodyId>>,
    callees: FxHashMap<CallPoint, BodyId>,
    sites: FxHashMap<CallPoint, SiteId>,
    points: FxHashMap<SiteId, Vec<CallPoint>>,
    unreadable: Vec<BodyId>,
    /// The last segments of the paths that could not be resolved.
    unresolved: FxHashSet<String>,
    /// Crates with wild code that can run without being named at the call.
    hiding_wild_code: FxHashSet<usize>,
    has_pinned_type: OnceLock<bool>,
    library: OnceLock<Library>,
    flows: Memo<BodyId, Result<Arc<Flow>, &'static str>>,
}

impl<'a> Index<'a> {
    pub fn new(program: &'a Program, inventory: &'a Inventory) -> Index<'a> {
        let mut index = Index {
            program,
            inventory,
            summaries: program
                .bodies()
                .map(|id| (id, Summary::default()))
                .collect(),
            homes: FxHashMap::default(),
            callees: FxHashMap::default(),
            sites: FxHashMap::default(),
            points: FxHashMap::default(),
            unreadable: Vec::new(),
            unresolved: FxHashSet::default(),
            hiding_wild_code: FxHashSet::default(),
            has_pinned_type: OnceLock::new(),
            library: OnceLock::new(),
            flows: Default::default(),
        };
        for id in program.bodies() {
            match program.body(id) {
                Ok(body) => (0..body.blocks.len())
                    .for_each(|block| index.scan(CallPoint { body: id, block }, body)),
                Err(_) => {
                    index.unreadable.push(id);
                    index.summary(id).is_wild = program.text(id).contains("*mut ");
                }
            }
        }
        index.spread(|summary| &mut summary.is_wild);
        index.spread(|summary| &mut summary.reaches_check);
        let is_hidden = |id: &BodyId| index.summaries[id].is_wild && index.runs_unnamed(*id);
        let hiding: Vec<usize> = program
            .bodies()
            .filter(is_hidden)
            .map(|id| index.krate(id))
            .collect();
        index.hiding_wild_code.extend(hiding);
        index
    }

    fn summary(&mut self, id: BodyId) -> &mut Summary {
        self.summaries.entry(id).or_default()
    }

    fn scan(&mut self, point: CallPoint, body: &Body) {
        let block = &body.blocks[point.block];
        self.summary(point.body).is_wild |= writes_wildly(body, block);
        for item in block.operands().filter_map(Operand::item) {
            if let Some(target) = self.resolve(point.body, item) {
                self.summary(target).is_value = true;
            }
        }
        let krate = self.krate(point.body);
        if !self.hiding_wild_code.contains(&krate)
            && conjures_cell(self.program, krate, body, block)
        {
            self.hiding_wild_code.insert(krate);
        }
        let Some(call) = block.call() else {
            return;
        };
        if let Some(mark) = Mark::of(call) {
            if let Mark::Begin(check) = mark {
                self.homes.entry(check).or_default().insert(point.body);
                self.summary(point.body).checks.push(check);
                self.summary(point.body).reaches_check = true;
            }
            return;
        }
        if let Some(callee) = call
            .callee
            .item()
            .and_then(|item| self.resolve(point.body, item))
        {
            self.summary(callee).callers.push(point);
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
            Resolution::Body(id, _) => self.program.info(id).krate.map(|_| id),
            Resolution::Constructor(_) | Resolution::Unknown => {
                if !is_library {
                    self.unresolved.insert(last_segment(&item.path).to_owned());
                }
                None
            }
        }
    }

    /// Passes a flag on from each body to its callers, and from a closure to its maker.
    fn spread(&mut self, flag: fn(&mut Summary) -> &mut bool) {
        let mut pending: Vec<BodyId> = self
            .summaries
            .iter_mut()
            .filter_map(|(id, summary)| flag(summary).then_some(*id))
            .collect();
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
                    .filter(|&user| !std::mem::replace(flag(self.summary(user)), true)),
            );
        }
    }

    pub fn krate(&self, id: BodyId) -> usize {
        self.program.info(id).krate.unwrap_or_default()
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
    pub fn homes(&self, check: CheckId) -> Result<Vec<BodyId>, String> {
        let spellings = [check.to_string(), format!("{}_u64", check.0)];
        match self.unreadable_with(|text| spellings.iter().any(|id| text.contains(id))) {
            Some(why) => Err(why),
            None => Ok(self
                .homes
                .get(&check)
                .into_iter()
                .flatten()
                .copied()
                .collect()),
        }
    }

    /// Why some body whose text passes the test cannot be read.
    pub fn unreadable_with(&self, test: impl Fn(&str) -> bool) -> Option<String> {
        let id = *self
            .unreadable
            .iter()
            .find(|&&id| test(self.program.text(id)))?;
        let (name, why) = (&self.program.info(id).name, self.program.body(id).err()?);
        Some(format!("the MIR of `{name}` cannot be read: {why}"))
    }

    /// The bodies of a crate that hold checks.
    pub fn checked_bodies(&self, krate: usize) -> impl Iterator<Item = BodyId> {
        self.program
            .bodies()
            .filter(move |&id| self.krate(id) == krate && !self.checks_in(id).is_empty())
    }

    pub fn library(&self) -> &Library {
        self.library.get_or_init(|| Library::of(self))
    }

    pub fn checks_in(&self, id: BodyId) -> &[CheckId] {
        self.summaries
            .get(&id)
            .map_or(&[], |summary| &summary.checks)
    }

    pub fn callers(&self, id: BodyId) -> &[CallPoint] {
        self.summaries
            .get(&id)
            .map_or(&[], |summary| &summary.callers)
    }

    /// The workspace's function that a call reaches, whatever the caller's generic arguments are.
    pub fn callee(&self, point: CallPoint) -> Option<BodyId> {
        self.callees.get(&point).copied()
    }

    pub fn site(&self, point: CallPoint) -> Option<SiteId> {
        self.sites.get(&point).copied()
    }

    /// A call in the source, in each crate that compiles it.
    pub fn points(&self, site: SiteId) -> &[CallPoint] {
        self.points.get(&site).map_or(&[], Vec::as_slice)
    }

    fn runs_unnamed(&self, id: BodyId) -> bool {
        let info = self.program.info(id);
        let is_main = last_segment(&info.name) == "main" && info.kind == BodyKind::Function;
        !is_main
            && (info.called_implicitly
                || info.kind != BodyKind::Function
                || self.summaries[&id].is_value)
    }

    /// Why a function may have a caller that cannot be seen. Calls from other crates aside.
    pub fn hidden_caller(&self, id: BodyId) -> Option<String> {
        let info = self.program.info(id);
        let name = last_segment(&info.name);
        if info.called_implicitly || self.runs_unnamed(id) || self.unresolved.contains(name) {
            return Some(format!("`{}` can be called without being named", info.name));
        }
        self.unreadable_with(|text| text.contains(name))
    }

    /// Whether [`Index::callers`] lists every caller that a function can ever have.
    pub fn knows_all_callers(&self, id: BodyId) -> bool {
        let is_exported = self.program.crates[self.krate(id)].is_library
            && self.program.info(id).visible_in.is_none();
        !is_exported && self.hidden_caller(id).is_none()
    }

    pub fn is_wild(&self, id: BodyId) -> bool {
        self.summaries
            .get(&id)
            .is_some_and(|summary| summary.is_wild)
    }

    pub fn reaches_check(&self, id: BodyId) -> bool {
        self.summaries
            .get(&id)
            .is_some_and(|summary| summary.reaches_check)
    }

    /// A crate, and the workspace's crates that it links to.
    pub fn linked(&self, krate: usize) -> impl Iterator<Item = usize> {
        self.program.crates[krate]
            .dependencies
            .iter()
            .copied()
            .chain([krate])
    }

    /// Whether the workspace has a type that may be written to while a `&mut` to it lives.
    pub fn has_pinned_type(&self) -> bool {
        let declares = |dump: &CrateDump| dump.expanded.contains("PhantomPinned");
        *self
            .has_pinned_type
            .get_or_init(|| self.program.crates.iter().any(declares))
    }

    /// Whether an unknown call from this crate may end up in the workspace's own wild code.
    pub fn hides_wild_code(&self, krate: usize) -> bool {
        self.linked(krate)
            .any(|linked| self.hiding_wild_code.contains(&linked))
    }
}

/// Whether a module is another, or lies within it.
pub fn is_inside(module: &str, outer: &str) -> bool {
    module
        .strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}
