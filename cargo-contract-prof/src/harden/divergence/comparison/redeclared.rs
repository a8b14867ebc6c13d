//! How the two builds differ in the types that an unknown one may stand for.

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_prover::mir::{CrateId, Ty, unnumbered};

use crate::harden::bodies::{Build, drop_order, hash};

/// Whether any type that may be met is declared otherwise, in each respect.
#[derive(Clone, Copy)]
pub struct Redeclared {
    pub layout: bool,
    /// Whether it has a destructor, or the order in which its fields are dropped.
    pub dropping: bool,
    pub associated_type: bool,
}

impl Redeclared {
    pub fn between(builds: [&Build; 2]) -> Self {
        let dropping = |build: &Build, krate, ty: &Ty| {
            let program = build.program;
            hash((
                program.may_have_destructor(krate, ty),
                drop_order(program, krate, ty),
            ))
        };
        let layout = |build: &Build, krate, ty: &Ty| build.declarations.own_layout(krate, ty);
        Self {
            layout: disagree(builds.map(|it| of_types(it, layout))),
            dropping: disagree(builds.map(|it| of_types(it, dropping))),
            associated_type: disagree(builds.map(Build::associated_types)),
        }
    }
}

/// Whether a type has a trait such as `Eq` in one build alone. The standard library takes short cuts by those.
pub fn has_other_markers(builds: [&Build; 2]) -> bool {
    let markers = |build: &Build, _, ty: &Ty| hash(BTreeSet::from_iter(build.program.markers(ty)));
    disagree(builds.map(|it| of_types(it, markers)))
}

/// Digests, by a name that both builds give to the same declarations.
type Digests = BTreeMap<u64, Vec<u64>>;

/// What only one build declares is used by its own code alone.
fn disagree([ours, theirs]: [Digests; 2]) -> bool {
    (ours.iter()).any(|(name, own)| theirs.get(name).is_some_and(|other| other != own))
}

fn of_types(build: &Build, digest: impl Fn(&Build, CrateId, &Ty) -> u64) -> Digests {
    let mut digests = Digests::new();
    for krate in build.program.crate_ids() {
        for ty in build.program.declared_types(krate) {
            if let Some(path) = ty.adt_path().filter(|it| build.effects.may_meet(krate, it)) {
                // An impl that only one build has shifts the numbers of those after it.
                let words = Vec::from_iter(path.split("::").map(unnumbered));
                let all = digests.entry(hash((krate, words))).or_default();
                all.push(digest(build, krate, &ty));
            }
        }
    }
    digests
}
