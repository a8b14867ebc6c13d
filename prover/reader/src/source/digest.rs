//! A digest of what a crate declares, which edits inside functions and comments leave alone.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use siphasher::sip128::{Hasher128, SipHasher};

use super::items::*;
use crate::CrateId;

impl Items {
    /// Of the crate alone. It holds no ids, which move when another crate changes.
    pub fn digest(&self, krate: CrateId) -> u128 {
        let mut out = SipHasher::new();
        let this = &self.crates[krate];
        (
            &this.prefix,
            this.is_2015,
            this.links_foreign_2015,
            &this.failure,
        )
            .hash(&mut out);
        let linked =
            (this.linked.iter()).flat_map(|(name, all)| all.iter().map(move |it| (name, it)));
        for (name, link) in this.externs.iter().chain(linked) {
            match link {
                Link::Dump(other) => (name, &*self.crates[*other].prefix, false).hash(&mut out),
                Link::Foreign(prefix) => {
                    (name, &**prefix, self.macro_crates.contains(prefix)).hash(&mut out)
                }
            }
        }
        for def in self.defs.iter().filter(|it| it.krate == krate) {
            self.hash_def(def, &mut out);
        }
        for scope in self
            .scopes
            .iter()
            .filter(|it| self[it.module].krate == krate)
        {
            self.hash_scope(scope, &mut out);
        }
        out.finish128().as_u128()
    }

    /// The number of a scope among those of its crate.
    fn local_scope(&self, scope: ScopeId) -> usize {
        let root = self.crates[self[self.scopes[scope].module].krate].root;
        scope - self[root].scope
    }

    fn hash_def(&self, def: &Def, out: &mut impl Hasher) {
        let visible_in = self.visible_in(def.visibility);
        (
            &def.path,
            visible_in,
            &def.generics,
            &def.aliases,
            def.has_unsafe,
        )
            .hash(out);
        (self.local_scope(def.scope), discriminant(&def.kind)).hash(out);
        match &def.kind {
            DefKind::Module(_) | DefKind::Variant | DefKind::Trait => {}
            DefKind::ExternCrate(flag) => flag.hash(out),
            DefKind::Impl(header) => header.hash(out),
            DefKind::Function(function) => function.hash(out),
            DefKind::Constant(constant) => constant.hash(out),
            DefKind::Alias(written) => written.hash(out),
            DefKind::Adt(kind, variants) => {
                (kind, variants.as_ref().map(Vec::len)).hash(out);
                for variant in variants.iter().flatten() {
                    (&variant.name, variant.discriminant, variant.fields.len()).hash(out);
                    for (name, ty, visibility) in &variant.fields {
                        (name, ty, self.visible_in(*visibility)).hash(out);
                    }
                }
            }
        }
    }

    fn hash_scope(&self, scope: &Scope, out: &mut impl Hasher) {
        let outer = scope.outer.map(|it| self.local_scope(it));
        (
            &self[scope.module].path,
            outer,
            scope.names.len(),
            scope.globs.len(),
        )
            .hash(out);
        for (name, bindings) in &scope.names {
            for (binding, visibility) in bindings {
                let path = match binding {
                    Binding::Def(_) => None,
                    Binding::Use(path) => Some(path),
                };
                (name, path, self.visible_in(*visibility)).hash(out);
            }
        }
        for glob in &scope.globs {
            (&glob.path, self.visible_in(glob.visibility)).hash(out);
        }
    }
}
