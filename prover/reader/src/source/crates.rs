//! Which crate a name stands for.
//!
//! A source names a crate as its `--extern` flag does. rustc prints the name that the crate was
//! compiled under, which two linked crates may share.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Crate, DefId, DefKind, Items, Link};
use super::lookup::{Namespace, Target};
use super::std_names::{canonical_foreign, is_standard};
use crate::{CrateDump, CrateId, ForeignCrate, Linked, Name};

/// One crate, before its source is read. The last of the dumps is the models.
pub fn describe(dumps: &[&CrateDump], krate: CrateId, root: DefId) -> Crate {
    let dump = dumps[krate.0];
    let is_other = |other: CrateId| other != krate && other.0 + 1 < dumps.len();
    let dependencies =
        BTreeSet::from_iter(dump.dependencies.iter().copied().filter(|&it| is_other(it)));
    let foreign = |it| Link::Foreign(foreign_prefix(dumps, it));
    let mut linked: FxHashMap<Name, Vec<Link>> = FxHashMap::default();
    let dumped = dependencies
        .iter()
        .map(|&it| (&dumps[it.0].name, Link::Dump(it)));
    for (name, link) in dumped.chain(dump.foreign_crates.iter().map(|it| (&it.name, foreign(it)))) {
        let namesakes = linked.entry(name.as_str().into()).or_default();
        namesakes.extend(Some(link).filter(|it| !namesakes.contains(it)));
    }
    let externs = dump.externs.iter().filter_map(|(name, linked)| {
        let link = match *linked {
            Linked::Dump(other) => Link::Dump(*dependencies.get(&other)?),
            Linked::Foreign(index) => foreign(dump.foreign_crates.get(index)?),
        };
        Some((name.as_str().into(), link))
    });
    Crate {
        name: dump.name.as_str().into(),
        prefix: match shares_its_name(dumps, krate) {
            true => format!("{}#{}", dump.name, krate.0).into(),
            false => dump.name.as_str().into(),
        },
        root,
        externs: externs.collect(),
        linked,
        dependencies: dependencies.into_iter().collect(),
        shared_names: Vec::new(),
        is_2015: false,
        links_foreign_2015: dump.foreign_crates.iter().any(|it| it.is_2015),
        assembly_words: FxHashSet::default(),
        failure: None,
        by_path: FxHashMap::default(),
    }
}

/// The prefixes of the procedural macros that a crate links to.
pub fn macro_crates(dumps: &[&CrateDump], krate: CrateId) -> impl Iterator<Item = String> {
    let foreign = dumps[krate.0].foreign_crates.iter();
    (foreign.filter(|it| it.is_proc_macro)).map(|it| foreign_prefix(dumps, it))
}

/// The start of a foreign crate's canonical paths: its name, numbered if another has that too.
fn foreign_prefix(dumps: &[&CrateDump], foreign: &ForeignCrate) -> String {
    let all = dumps.iter().flat_map(|dump| &dump.foreign_crates);
    let ids = BTreeSet::from_iter(all.filter(|it| it.name == foreign.name).map(|it| &it.id));
    match ids.len() > 1 || is_standard(&foreign.name) {
        true => format!(
            "{}#f{}",
            foreign.name,
            ids.range::<&String, _>(..&foreign.id).count()
        ),
        false => foreign.name.clone(),
    }
}

/// Whether a crate's paths could be taken for those of another that is seen together with it.
fn shares_its_name(dumps: &[&CrateDump], krate: CrateId) -> bool {
    let name = &dumps[krate.0].name;
    let is_namesake =
        |other: CrateId| other != krate && dumps.get(other.0).is_some_and(|it| it.name == *name);
    let sees_namesake = |viewer: &CrateDump| {
        viewer.foreign_crates.iter().any(|it| it.name == *name)
            || viewer.dependencies.iter().any(|&it| is_namesake(it))
    };
    let mut dependents = dumps.iter().filter(|it| it.dependencies.contains(&krate));
    is_standard(name)
        || is_namesake(CrateId(dumps.len() - 1))
        || sees_namesake(dumps[krate.0])
        || dependents.any(|dependent| sees_namesake(dependent))
}

impl Items {
    fn root_of(&self, link: &Link) -> Target {
        match link {
            Link::Dump(krate) => Target::Def(self.crates[*krate].root),
            Link::Foreign(prefix) => Target::Foreign(prefix.clone()),
        }
    }

    /// Notes the names that a crate's printed paths do not settle, once its source is read.
    pub(super) fn index_shared_names(&mut self, krate: CrateId) {
        let is_item = |name: &str| {
            let path = format!("{}::{name}", self.crates[krate].prefix);
            let mut defs = self.crates[krate]
                .by_path
                .get(path.as_str())
                .into_iter()
                .flatten();
            defs.any(|&id| !matches!(&self[id].kind, DefKind::ExternCrate(flag) if Some(self.extern_crate(krate, flag)) == self.linked_as(krate, name).next()))
        };
        let linked = self.crates[krate].linked.iter();
        let shared = linked.filter(|(name, links)| links.len() > 1 || is_item(name));
        self.crates[krate].shared_names = shared.map(|(name, _)| name.clone()).collect();
    }

    /// The crates that were compiled under a name, among those that a crate links to.
    pub fn linked_as(&self, krate: CrateId, name: &str) -> impl Iterator<Item = Target> {
        let links = self.crates[krate].linked.get(name).into_iter().flatten();
        links.map(|link| self.root_of(link))
    }

    /// What `extern crate name` stands for. Without a flag, rustc searches for the name.
    pub fn extern_crate(&self, krate: CrateId, name: &str) -> Target {
        let this = &self.crates[krate];
        match this.externs.get(name) {
            _ if name == "self" => Target::Def(this.root),
            Some(link) => self.root_of(link),
            None if this.linked.contains_key(name) => Target::Unknown,
            None => Target::Foreign(canonical_foreign(name)),
        }
    }

    /// The crate that a name stands for in every module of a crate, unless something hides it.
    pub(super) fn extern_prelude(&self, krate: CrateId, name: &str) -> Option<Target> {
        let this = &self.crates[krate];
        let declared = self.at(krate, &format!("{}::{name}", this.prefix), Namespace::Type);
        let renamed = declared.into_iter().find_map(|id| match &self[id].kind {
            DefKind::ExternCrate(flag) => Some(&**flag),
            _ => None,
        });
        let is_given = this.externs.contains_key(name) || is_standard(name);
        Some(self.extern_crate(krate, renamed.or(is_given.then_some(name))?))
    }

    /// Whether a macro of the 2015 edition may have written a path in a crate.
    pub(super) fn may_expand_2015(&self, krate: CrateId) -> bool {
        let this = &self.crates[krate];
        this.links_foreign_2015 || self.in_sight(krate).any(|it| self.crates[it].is_2015)
    }
}
