//! All the crates of one build, and the questions that the prover asks about them.

use std::hash::Hash;
use std::sync::OnceLock;

use siphasher::sip128::{Hasher128, SipHasher};

use crate::link::{Entry, Links};
use crate::memo::Memo;
use crate::reads::{self, Read};
use crate::source::{Def, DefId, DefKind, Items};
use crate::text::{KnownTypes, Layout, Signature, read_body, read_signature};
use crate::traits::impls::Impls;
use crate::*;

/// The crates of one build. Threads can share it.
pub struct Program {
    /// What holds for all of it.
    pub facts: BuildFacts,
    /// Its crates.
    pub crates: Vec<CrateDump>,
    models: CrateDump,
    pub(super) items: Items,
    /// Where the parts of each dump are.
    pub(super) layouts: Vec<Layout>,
    pub(super) links: Links,
    pub(super) distrust: Distrust,
    pub(super) known_types: KnownTypes,
    impls: OnceLock<Impls>,
    digests: Vec<OnceLock<u128>>,
    resolved: Memo<(CrateId, ItemRef), Resolution>,
    normalised: Memo<(CrateId, Ty), Ty>,
    adts: Memo<(CrateId, Ty), Option<Adt>>,
    inert: Memo<(CrateId, Ty), bool>,
}

impl Program {
    /// Reads the workspace's crates and the models.
    pub fn read(crates: Vec<CrateDump>, models: CrateDump, facts: BuildFacts) -> Program {
        let dumps: Vec<_> = crates.iter().chain([&models]).collect();
        let items = Items::read(&dumps, facts.pointer_bits);
        let layouts: Vec<_> = dumps.iter().map(|dump| Layout::split(&dump.mir)).collect();
        let links = Links::new(&items, &dumps, &layouts);
        Program {
            digests: vec![OnceLock::new(); dumps.len()],
            facts,
            crates,
            models,
            items,
            layouts,
            links,
            distrust: Distrust::default(),
            known_types: KnownTypes::default(),
            impls: OnceLock::new(),
            resolved: Memo::default(),
            normalised: Memo::default(),
            adts: Memo::default(),
            inert: Memo::default(),
        }
    }

    /// The same program, less what its compiler cannot be trusted with. Ask it nothing before.
    pub fn distrusting(self, distrust: Distrust) -> Program {
        Program { distrust, ..self }
    }

    /// Every body of the models.
    pub fn model_bodies(&self) -> impl Iterator<Item = BodyId> {
        (self.body_ids().count() as u32..self.links.entries.len() as u32).map(BodyId)
    }

    /// The paths of the functions that have a model, in no order.
    pub fn modelled_functions(&self) -> impl Iterator<Item = &Name> {
        let is_function = |&def: &DefId| matches!(self.items[def].kind, DefKind::Function(_));
        let models = self.links.models.iter();
        models.filter_map(move |(path, defs)| {
            (path.contains("::") && defs.iter().any(is_function)).then_some(path)
        })
    }

    /// Every crate but the models.
    pub fn crate_ids(&self) -> impl Iterator<Item = CrateId> + use<> {
        CrateId::first(self.crates.len())
    }

    /// What a crate was read from.
    pub fn krate(&self, krate: CrateId) -> &CrateDump {
        &self.crates[krate]
    }

    /// A digest of all the declarations that answers about a crate's types, traits and callees
    /// rest on: its own, its dependencies' and the models'. Code, comments and lines are not in it.
    pub fn declarations(&self, krate: CrateId) -> u128 {
        let mut hasher = SipHasher::new();
        self.distrust.hash(&mut hasher);
        for each in self.items.in_sight(krate) {
            let digest = self.digests[each].get_or_init(|| self.items.digest(each));
            let dump = self.dump(each);
            (
                digest,
                dump.is_library,
                (dump.has_unseen_users, dump.has_unsafe_users),
                &dump.release,
            )
                .hash(&mut hasher);
        }
        hasher.finish128().as_u128()
    }

    /// Whether a crate has `global_asm!`, which is code without MIR. The functions and statics that
    /// it may name are entries.
    pub fn has_global_assembly(&self, krate: CrateId) -> bool {
        !self.items.crates[krate].assembly_words.is_empty()
    }

    /// Whether some crate that no other uses is made without `std`.
    pub fn is_freestanding(&self) -> bool {
        let is_std =
            |def: &&Def| matches!(&def.kind, DefKind::ExternCrate(flag) if &**flag == "std");
        let hosted = Vec::from_iter(self.items.defs.iter().filter(is_std).map(|it| it.krate));
        let links =
            |top: CrateId, krate| top == krate || self.crates[top].dependencies.contains(&krate);
        let is_used = |krate| {
            self.crates
                .iter()
                .any(|it| it.dependencies.contains(&krate))
        };
        let mut tops = self.crate_ids().filter(|&it| !is_used(it));
        tops.any(|top| !hosted.iter().any(|&it| links(top, it)))
    }

    /// The attributes that may change what a body does, a line for each.
    pub fn attributes(&self, body: BodyId) -> &str {
        reads::note(Read::Everything);
        (self.entry(body).def).map_or("", |def| &self.items[def].attributes)
    }

    /// The same for every item that has any, with its crate and its canonical path. An item of an
    /// `extern` block has the line `extern`, and the attributes of its block.
    pub fn attributed_items(&self) -> impl Iterator<Item = (CrateId, &Name, &str)> {
        reads::note(Read::Everything);
        let attributed = (self.items.defs.iter()).filter(|it| !it.attributes.is_empty());
        attributed.map(|it| (it.krate, &it.path, it.attributes.as_str()))
    }

    /// Every body of the workspace.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        reads::note(Read::Everything);
        self.body_ids()
    }

    /// The same, for an answer that the declarations decide.
    pub(crate) fn body_ids(&self) -> impl Iterator<Item = BodyId> {
        let models = self.items.models();
        let count = self.links.entries.partition_point(|it| it.krate < models);
        (0..count as u32).map(BodyId)
    }

    /// What is known about a body.
    pub fn info(&self, body: BodyId) -> &BodyInfo {
        reads::note(Read::Body(body));
        &self.entry(body).info
    }

    /// A body's code, or why it cannot be read.
    pub fn body(&self, body: BodyId) -> Result<&Body, &str> {
        reads::note(Read::Body(body));
        let code = self.entry(body).code.get_or_init(|| read_body(self, body));
        code.as_ref().map_err(String::as_str)
    }

    /// A body's text in the dump, for a cautious search when it cannot be read.
    pub fn text(&self, body: BodyId) -> &str {
        reads::note(Read::Body(body));
        let entry = self.entry(body);
        &self.dump(entry.krate).mir[entry.range.clone()]
    }

    /// Whether a body may have generic parameters, its own or those of what it is written in.
    pub fn is_generic(&self, body: BodyId) -> bool {
        reads::note(Read::Body(body));
        let root = self.entry(body).root;
        let has_named = self.entry(root).def.is_none_or(|def| {
            let container = self.items.container(def).map(|it| &self.items[it].kind);
            matches!(container, Some(DefKind::Trait)) || !self.items.parameters(def).is_empty()
        });
        has_named
            || self
                .signature(root)
                .is_none_or(|it| !it.impl_arguments.is_empty())
    }

    /// `usize` on the build's target.
    pub fn usize(&self) -> IntTy {
        IntTy {
            bits: self.facts.pointer_bits,
            signed: false,
            pointer_sized: true,
        }
    }

    /// Applies a substitution, and resolves the projections that this settles. `krate`, here and
    /// below, is the crate under analysis: only it, its dependencies and the models are searched.
    pub fn substitute(&self, krate: CrateId, ty: &Ty, substitution: &Substitution) -> Ty {
        let ty = ty.replace(substitution);
        match ty.has_projection() {
            true => {
                (self.normalised).get((krate, ty.clone()), || self.solver(krate).normalise(&ty))
            }
            false => ty,
        }
    }

    /// [`Program::substitute`] on every type of an item.
    pub fn substitute_item(
        &self,
        krate: CrateId,
        item: &ItemRef,
        substitution: &Substitution,
    ) -> ItemRef {
        item.map(|ty| self.substitute(krate, ty, substitution))
    }

    /// The code that a function or constant stands for, whatever its remaining parameters become.
    pub fn resolve(&self, krate: CrateId, item: &ItemRef) -> Resolution {
        let resolve = || {
            self.solver(krate)
                .resolve(item)
                .unwrap_or(Resolution::Unknown)
        };
        self.resolved.get((krate, item.clone()), resolve)
    }

    /// The definition of a type of the workspace or the models, or of a common type of the
    /// standard library whose parts are public, with its arguments filled in.
    pub fn adt(&self, krate: CrateId, ty: &Ty) -> Option<Adt> {
        self.adts
            .get((krate, ty.clone()), || self.solver(krate).adt(ty))
    }

    /// Whether dropping any value of the type does nothing but free memory.
    pub fn drop_is_inert(&self, krate: CrateId, ty: &Ty) -> bool {
        self.inert.get((krate, ty.clone()), || {
            self.solver(krate).drop_is_inert(ty, &mut Vec::new())
        })
    }

    /// Whether a type surely has a size.
    pub fn is_sized(&self, krate: CrateId, ty: &Ty) -> bool {
        self.solver(krate).is_sized(ty)
    }

    /// Whether a type may have a `Drop` of its own, even one that [`Program::drop_impl`] cannot find.
    pub fn may_have_destructor(&self, krate: CrateId, ty: &Ty) -> bool {
        !self.solver(krate).drop_impls(ty).is_empty()
    }

    /// The `Drop::drop` that the workspace gives a type.
    pub fn drop_impl(&self, krate: CrateId, ty: &Ty) -> Option<(BodyId, Substitution)> {
        self.solver(krate).drop_impl(ty)
    }

    pub(super) fn entry(&self, body: BodyId) -> &Entry {
        &self.links.entries[body.0 as usize]
    }

    pub(super) fn dump(&self, krate: CrateId) -> &CrateDump {
        self.crates.get(krate.0).unwrap_or(&self.models)
    }

    pub(super) fn signature(&self, body: BodyId) -> Option<&Signature> {
        let signature = &self.entry(body).signature;
        signature
            .get_or_init(|| read_signature(self, body).ok())
            .as_ref()
    }

    pub(super) fn body_of(&self, def: DefId) -> Option<BodyId> {
        self.links.of_def.get(&def).copied()
    }

    /// The closure, inline constant or promoted constant that a body calls by this name.
    pub(super) fn nested(&self, body: BodyId, name: &str) -> Option<BodyId> {
        let owner = self.entry(body).promoted_from.unwrap_or(body);
        self.links.nested.get(&(owner, name.to_owned())).copied()
    }

    /// The constant that is written after a variant.
    pub(super) fn discriminant(&self, variant: DefId) -> Option<BodyId> {
        self.links.discriminants.get(&variant).copied()
    }

    pub(super) fn impls(&self) -> &Impls {
        self.impls.get_or_init(|| Impls::new(self))
    }
}
