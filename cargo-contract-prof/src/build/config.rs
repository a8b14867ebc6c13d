//! What the command tells the rustc wrapper.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Storage;
use super::record::{MacroReads, Record};
use crate::digest::Digest;
use crate::workspace::graph::Purpose;

/// What the wrapper is to do in one stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrapperConfig {
    /// The identity of the executable that wrote this.
    pub tool: Digest,
    /// The `rustc-wrapper` whose place ours has taken.
    pub users_wrapper: Option<PathBuf>,
    /// What the variant needs.
    pub role: Role,
    /// Which gates its code may call, in a hardened build.
    pub gates: Option<Storage>,
    /// Where the build is the debug twin of another, what it takes from that.
    pub twin: Option<Twin>,
    /// The crates that programs are made of, by root file.
    pub crates: BTreeMap<PathBuf, CrateSources>,
    /// What cargo's units are for, by [`Signature`](crate::workspace::graph::Signature).
    pub purposes: BTreeMap<Digest, Purpose>,
}

/// The part of [`WrapperConfig`] that differs between variants.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Role {
    /// Link the probes, which read this variable when they are compiled.
    Probe(String, String),
    /// Dump the crates with these root files, and make no machine code.
    Analyse(BTreeSet<PathBuf>),
    /// Give rewritten sources only to the crates that were analysed.
    Prune(Approvals),
    /// Give rewritten sources to every crate.
    Substitute,
    /// The same, and link what harnesses need.
    Harness,
}

/// What makes a build the debug twin of another, whatever its profile and the user's flags say: every
/// crate has debug assertions, and overflow checks as in the other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Twin {
    /// The root files of the crates that have overflow checks.
    pub overflow_checked: BTreeSet<PathBuf>,
}

/// The source files of one crate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CrateSources {
    /// Those that rustc is to read in another form.
    pub rewritten: BTreeMap<PathBuf, Rewrite>,
    /// Whether the rewriting changes nothing unless debug assertions are on.
    pub needs_debug_assertions: bool,
}

/// The content of a file, before and after.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rewrite {
    /// As it was rewritten from.
    pub original: Digest,
    /// As rustc is to read it.
    pub text: Digest,
}

/// The program that a stage's skips were proved for: each of its units, by [`Unit::key`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Approvals(pub BTreeMap<Digest, Approval>);

/// One unit as the analysis met it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    /// Its [`Record::identity`].
    pub identity: Digest,
    /// The variables that it read, unless the pruned unit must be compiled with its own.
    pub environment: BTreeMap<String, Option<String>>,
    /// What its macros read.
    pub macro_reads: MacroReads,
    /// How far the prover saw it.
    pub sight: Sight,
}

/// How much the prover knew of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sight {
    /// Only that it exists.
    Opaque,
    /// Its code.
    Code,
    /// Its code and all its users, so no skip of the build need hold if it has another.
    CodeAndUsers,
}

/// What tells one call of rustc from the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unit {
    /// The crate's root file.
    pub root: PathBuf,
    /// What cargo's plan knows it by.
    pub signature: Digest,
    /// Of its flags and the identities of all that it links to, if those are known.
    pub key: Option<Digest>,
    /// Whether it is a procedural macro.
    pub is_proc_macro: bool,
    /// Whether its flags turn debug assertions on.
    pub has_debug_assertions: bool,
}

/// All that a configuration asks for one unit. When it changes, the unit is compiled again.
#[derive(Debug, Serialize)]
pub struct Treatment<'a> {
    /// What its code becomes part of.
    pub purpose: Purpose,
    /// The files to replace. With `None`, the macros of other crates must not change it either.
    pub rewritten: Option<BTreeMap<&'a PathBuf, &'a Rewrite>>,
    /// Whether skips, in it or elsewhere, may rest on who its users are.
    pub is_closed: bool,
}

impl WrapperConfig {
    /// What is to be done with a unit.
    pub fn treatment(&self, unit: &Unit) -> Treatment<'_> {
        let sources = self.crates.get(&unit.root).filter(|_| !unit.is_proc_macro);
        let purpose = match (sources, self.purposes.get(&unit.signature)) {
            (None, _) => Purpose::BuildTime,
            (_, known) => known.copied().unwrap_or(Purpose::Both),
        };
        let sight = self.approval(unit).map_or(Sight::Opaque, |it| it.sight);
        let is_eligible = match &self.role {
            _ if purpose == Purpose::BuildTime => false,
            Role::Analyse(dumped) => dumped.contains(&unit.root),
            Role::Prune(_) => sight != Sight::Opaque,
            Role::Probe(..) | Role::Substitute | Role::Harness => true,
        };
        let rewritten = sources.filter(|_| is_eligible).map(|sources| {
            let is_active = unit.has_debug_assertions || !sources.needs_debug_assertions;
            sources.rewritten.iter().filter(|_| is_active).collect()
        });
        Treatment {
            purpose,
            is_closed: sight == Sight::CodeAndUsers,
            rewritten,
        }
    }

    /// A fingerprint of all that decides how a unit is compiled, apart from cargo's own call.
    pub fn instructions(&self, unit: &Unit) -> Digest {
        let mut treatment = self.treatment(unit);
        let variable = match &self.role {
            Role::Probe(_, value) if treatment.rewritten.is_some() => Some(value),
            _ => None,
        };
        if !matches!(self.role, Role::Analyse(_)) {
            treatment.purpose = Purpose::Both;
        }
        let twin = (self.twin.as_ref()).map(|it| it.overflow_checked.contains(&unit.root));
        let out_dir = (self.approval(unit)).and_then(|it| it.environment.get("OUT_DIR")?.as_ref());
        Digest::of(&(
            &self.tool,
            out_dir,
            &self.users_wrapper,
            treatment,
            variable,
            twin,
            self.gates,
        ))
    }

    /// How the analysis met a unit, in a pruned build.
    pub fn approval(&self, unit: &Unit) -> Option<&Approval> {
        match &self.role {
            Role::Prune(approvals) => approvals.0.get(unit.key.as_ref()?),
            _ => None,
        }
    }

    /// Whether a unit was compiled by this configuration's instructions.
    pub fn has_instructed(&self, record: &Record) -> bool {
        record.instructions == self.instructions(&record.unit)
    }

    /// Whether it was, and is the program that was approved under its key.
    pub fn accepts(&self, record: &Record) -> bool {
        let approval = self.approval(&record.unit);
        self.has_instructed(record)
            && approval.is_none_or(|it| Some(&it.identity) == record.identity.as_ref())
    }

    /// Gives up every skip, for a build in which a crate has a user that was not analysed.
    pub fn withdraw_approvals(&mut self) {
        if let Role::Prune(approvals) = &mut self.role {
            approvals.0.clear();
        }
    }
}
