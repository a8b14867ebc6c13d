//! The programs that one request can be built into.

use contract_prof_instrument::{Flavour, Harnesses, Skip};

use super::stage::{Approvals, Role};

/// One of the programs that a request can be built into.
#[derive(Clone, Copy, Debug)]
pub enum Variant<'a> {
    /// As plain cargo builds it.
    Checked,
    /// With probes, to run under this command.
    Profiled,
    /// With probes, to run anywhere.
    Probed,
    /// For the prover.
    Marked {
        /// Whether libraries get machine code.
        codegen: bool,
    },
    /// Without the skipped evaluations, in the crates that they were proved for.
    Pruned(&'a [Skip], &'a Approvals),
    /// Without any check.
    Unchecked,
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
            Variant::Marked { .. } => "marked",
            Variant::Pruned(..) => "pruned",
            Variant::Unchecked => "unchecked",
            Variant::Harnessed(_) => "harnessed",
        }
    }

    pub(super) fn flavour_and_role(self) -> Option<(Flavour<'a>, Role)> {
        Some(match self {
            Variant::Checked => return None,
            Variant::Profiled | Variant::Probed => (Flavour::Probed, Role::Probe),
            Variant::Marked { codegen } => (Flavour::Marked, Role::Analyse { codegen }),
            Variant::Pruned(skips, approvals) => {
                (Flavour::Pruned(skips), Role::Prune(approvals.clone()))
            }
            Variant::Unchecked => (Flavour::Unchecked, Role::Substitute),
            Variant::Harnessed(calls) => (Flavour::Harnessed(calls), Role::Harness),
        })
    }

    pub(super) fn skips(self) -> &'a [Skip] {
        match self {
            Variant::Pruned(skips, _) => skips,
            _ => &[],
        }
    }

    pub(super) fn harnesses(self) -> Option<&'a Harnesses> {
        match self {
            Variant::Harnessed(calls) => Some(calls),
            _ => None,
        }
    }

    pub(super) fn loss(self) -> &'static str {
        match self {
            Variant::Profiled | Variant::Probed => "has no probes",
            _ => "keeps its checks",
        }
    }
}
