//! The programs that one request can be built into.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use contract_prof_instrument::support::SupportCrate;
use contract_prof_instrument::{CheckId, Flavour, Gate, Harnesses, Skip};
use contract_prof_runtime::gate_source;
use serde::{Deserialize, Serialize};

use super::Builder;
use super::config::{Approvals, Role};
use crate::digest::Digest;
use crate::profile::build::Destination;

/// What sampled and limited checks call. It is `no_std`.
pub const GATES: SupportCrate = SupportCrate {
    name: "contract_prof_gates",
    crate_type: "rlib",
    files: gate_source::FILES,
};

/// Where the gates keep their countdowns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Storage {
    /// In each thread, if the target allows.
    #[default]
    PerThread,
    /// In plain statics.
    Shared,
}

impl Storage {
    /// The gates that do so.
    pub fn gates(self) -> SupportCrate {
        match self {
            Storage::PerThread => GATES,
            Storage::Shared => SupportCrate {
                files: gate_source::FREESTANDING_FILES,
                ..GATES
            },
        }
    }
}

/// One of the programs that a request can be built into.
#[derive(Clone, Copy, Debug)]
pub enum Variant<'a> {
    /// As plain cargo builds it.
    Checked,
    /// With probes, to run under this command.
    Profiled,
    /// With probes, to run anywhere.
    Probed,
    /// For the prover, with dumps of the crates that have these root files.
    Marked(&'a BTreeSet<PathBuf>),
    /// Without the skipped evaluations, in the crates that they were proved for.
    Pruned(&'a [Skip], &'a Approvals),
    /// With the debug checks that its sources have switched on, in the crates that were surveyed.
    Hardened {
        /// What is proved of those checks.
        skips: &'a [Skip],
        /// For the ones that are not evaluated every time.
        gates: &'a BTreeMap<CheckId, Gate>,
        /// For those gates.
        storage: Storage,
        /// The program that was surveyed.
        approvals: &'a Approvals,
    },
    /// Without any check, but for those in these files.
    Unchecked(&'a BTreeSet<String>),
    /// With these functions open to calls from `falsify`.
    Harnessed(&'a Harnesses),
}

impl<'a> Variant<'a> {
    /// Its name, which is also its stage's.
    pub fn name(self) -> &'static str {
        match self {
            Variant::Checked => "checked",
            Variant::Profiled => "profiled",
            Variant::Probed => "probed",
            Variant::Marked(_) => "marked",
            Variant::Pruned(..) => "pruned",
            Variant::Hardened { .. } => "hardened",
            Variant::Unchecked(_) => "unchecked",
            Variant::Harnessed(_) => "harnessed",
        }
    }

    pub(super) fn flavour_and_role(self, builder: &Builder) -> (Flavour<'a>, Role) {
        let probed = |destination: Destination| {
            let (name, value) = destination.variable();
            (Flavour::Probed, Role::Probe(name.to_owned(), value))
        };
        match self {
            Variant::Checked => (Flavour::Pruned(&[]), Role::Substitute),
            Variant::Profiled => probed(Destination::Here {
                folder: &builder.raw_profiles(),
            }),
            Variant::Probed => probed(Destination::Elsewhere {
                sources: builder.sources.fingerprint.as_str(),
            }),
            Variant::Marked(dumped) => (Flavour::Marked, Role::Analyse(dumped.clone())),
            Variant::Pruned(skips, approvals) => {
                (Flavour::Pruned(skips), Role::Prune(approvals.clone()))
            }
            Variant::Hardened {
                skips,
                gates,
                approvals,
                ..
            } => (
                Flavour::Gated { skips, gates },
                Role::Prune(approvals.clone()),
            ),
            Variant::Unchecked(_) => (Flavour::Unchecked, Role::Substitute),
            Variant::Harnessed(calls) => (Flavour::Harnessed(calls), Role::Harness),
        }
    }

    /// Of what its sources are rewritten by.
    pub(super) fn digest(self) -> Digest {
        match self {
            Variant::Pruned(skips, _) => Digest::of(&skips),
            Variant::Hardened { skips, gates, .. } => Digest::of(&(skips, gates)),
            Variant::Harnessed(calls) => Digest::of(calls),
            Variant::Checked
            | Variant::Profiled
            | Variant::Probed
            | Variant::Marked(_)
            | Variant::Unchecked(_) => Digest::default(),
        }
    }

    pub(super) fn loss(self) -> &'static str {
        match self {
            Variant::Profiled | Variant::Probed => "has no probes",
            Variant::Hardened { .. } => "is not hardened",
            _ => "keeps its checks",
        }
    }
}
