//! One call of rustc, from cargo's request to its record.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::process::ExitStatus;

use anyhow::{Result, ensure};

use super::compilation::{Compilation, Until};
use super::dep_info::DepInfo;
use super::dump;
use super::invocation::Invocation;
use super::links::Links;
use super::rejected::Rejected;
use super::reuse::Shelf;
use super::rewritten::Rewritten;
use super::script;
use crate::build::config::{Role, Treatment, Unit, WrapperConfig};
use crate::build::record::{Changes, Fallback, Inputs, MacroReads, Record};
use crate::build::stage::Stage;
use crate::digest::Digest;
use crate::ui;
use crate::workspace::graph::Purpose;

/// The code of the error for a unit that was not analysed, above one whose skips rest on its users.
pub const UNAPPROVED_USER: &str = "contract_prof::unapproved_user";

/// The compilation of one unit.
pub struct Job<'a> {
    /// Where.
    pub stage: &'a Stage,
    /// What the command wants of the stage.
    pub config: &'a WrapperConfig,
    /// What it wants of this unit.
    pub treatment: Treatment<'a>,
    /// Cargo's call.
    pub call: Invocation,
    /// The name of its record.
    pub name: String,
    unit: Unit,
    links: Links,
    expansion: OnceCell<Digest>,
}

/// A compilation whose output cargo is to get, whether or not it has succeeded.
pub struct Outcome {
    /// None if the outputs are there already.
    pub compilation: Option<Compilation>,
    /// How it differs from cargo's own.
    pub changes: Changes,
    /// The outputs that rustc will not announce.
    pub outputs: Vec<PathBuf>,
    /// Files of ours without which the outputs are of no use.
    pub needs: Vec<PathBuf>,
}

impl<'a> Job<'a> {
    /// For a call that compiles a crate into the stage's target folder.
    pub fn new(
        stage: &'a Stage,
        config: &'a WrapperConfig,
        mut call: Invocation,
        root: PathBuf,
    ) -> Self {
        if let Some(twin) = (config.twin.as_ref()).filter(|_| config.crates.contains_key(&root)) {
            let overflow_checks = twin.overflow_checked.contains(&root);
            call.push("-C", "debug-assertions=on");
            call.push("-C", format!("overflow-checks={overflow_checks}"));
        }
        let links = Links::of(&call, stage);
        let unit = Unit {
            signature: call.signature(&root),
            key: links.key(&call, stage),
            is_proc_macro: call.is_of_type("proc-macro"),
            has_debug_assertions: call.has_debug_assertions(),
            root,
        };
        if let Some(approval) = config.approval(&unit) {
            script::use_analysed_run(&mut call, approval, stage);
        }
        Job {
            name: Record::name_for(&call.output("d"), ""),
            treatment: config.treatment(&unit),
            stage,
            config,
            call,
            unit,
            links,
            expansion: OnceCell::new(),
        }
    }

    /// Compiles, and leaves a record.
    pub fn run(&self) -> Result<ExitStatus> {
        Record::discard(self.stage, &self.name)?;
        let outcome = match self.change() {
            Ok(Some(outcome)) => outcome,
            Ok(None) => self.leave(None)?,
            Err(cause) => self.leave(Some(Fallback {
                reason: format!("{cause:#}"),
                is_lasting: cause.downcast_ref().is_some_and(Rejected::is_lasting),
            }))?,
        };
        self.deliver(outcome)
    }

    /// Compiles as the stage wants, unless that is as cargo would.
    fn change(&self) -> Result<Option<Outcome>> {
        let Some(files) = &self.treatment.rewritten else {
            return Ok(None);
        };
        let has_changed_macros = self.links.libraries().any(|it| it.changes.has_support);
        let outcome = match self.config.role {
            Role::Analyse(_) => Rewritten::new(self, files)?.compile(dump::analyse)?,
            _ if files.is_empty() && !has_changed_macros => return Ok(None),
            _ => Rewritten::new(self, files)?.compile(Rewritten::build)?,
        };
        let identity = self.identity(&self.inputs(&outcome.changes)?);
        ensure!(
            !self.is_unapproved(identity.as_ref()),
            "it has changed since the proofs were checked, or what its build script makes has"
        );
        Ok(Some(outcome))
    }

    /// Compiles the user's own sources. If they have errors, these are the ones that cargo shows.
    fn leave(&self, fallback: Option<Fallback>) -> Result<Outcome> {
        // The macros of another stage's copy may have seen something else.
        let shelf = Shelf::of(self).filter(|_| self.macro_reads(&Changes::default()).is_empty());
        let mut outcome = match shelf.and_then(|shelf| shelf.fetch(self)) {
            Some(outputs) => Outcome::of(None, outputs),
            None if self.needs_code() => {
                let mut compilation = Compilation::start(&self.call)?;
                compilation.succeeds(Until::Metadata)?;
                Outcome::of(Some(compilation), Vec::new())
            }
            None => dump::check(self)?,
        };
        outcome.changes.fallback = fallback;
        Ok(outcome)
    }

    /// Whether anything will run the unit's code, or read its metadata from a shared library.
    pub fn needs_code(&self) -> bool {
        !matches!(self.config.role, Role::Analyse(_))
            || self.treatment.purpose == Purpose::BuildTime
            || self.treatment.purpose == Purpose::Both && self.call.is_library()
            || self.call.values("--crate-type").eq(["dylib"])
    }

    /// Whether a procedural macro takes part.
    pub fn has_macros(&self) -> bool {
        self.links.records.values().any(|it| it.unit.is_proc_macro)
    }

    /// Whether a macro or a wrapper of the user's may make another program of the same call.
    pub fn has_outside_help(&self) -> bool {
        self.has_macros() || self.call.is_wrapped()
    }

    /// What those make of its sources. The analysis asks before it compiles and a pruned build
    /// afterwards, so one that goes by the clock, chance or another program shows as a change.
    pub fn expansion(&self) -> Result<Digest> {
        let known = self.expansion.get().cloned();
        let digest = known.map_or_else(|| dump::expansion(self), Ok)?;
        Ok(self.expansion.get_or_init(|| digest).clone())
    }

    fn deliver(&self, outcome: Outcome) -> Result<ExitStatus> {
        let Outcome {
            mut compilation,
            changes,
            outputs,
            needs,
        } = outcome;
        if let Some(failed) = compilation.take_if(|it| it.has_failed()) {
            return Ok(failed.finish()?.0);
        }
        let is_reusable = !changes.has_support
            && self.needs_code()
            && compilation.is_some()
            && self.macro_reads(&changes).is_empty();
        let mut dep_info = self.dep_info(&changes)?;
        let mut record = self.record(self.inputs(&changes)?, changes, outputs);
        let trusts_users = record.changes.has_support && record.changes.has_closed;
        if trusts_users && self.is_unapproved(record.identity.as_ref()) {
            return Ok(self.refuse());
        }
        // Cargo starts on the dependents once it hears of the metadata, and they read this record.
        record.save(self.stage)?;
        let (status, outputs) = compilation.map_or(Ok(Default::default()), Compilation::finish)?;
        if !status.success() {
            return Ok(status);
        }
        record.outputs.extend(outputs);
        record.save(self.stage)?;
        if let Some(shelf) = Shelf::of(self).filter(|_| is_reusable) {
            shelf.put(self, &record, &dep_info)?;
        }
        dep_info.add_files(
            needs
                .into_iter()
                .chain([self.stage.records().join(&self.name)]),
        );
        if let Role::Probe(variable, _) = &self.config.role {
            dep_info.remove_variable(variable);
        }
        dep_info.write(&self.call.output("d"))?;
        Ok(status)
    }

    fn record(&self, inputs: Inputs, mut changes: Changes, outputs: Vec<PathBuf>) -> Record {
        changes.has_closed = self.treatment.is_closed;
        for below in self.links.libraries() {
            changes.has_support |= below.changes.has_support;
            changes.has_closed |= below.changes.has_closed;
        }
        let links = self.links.records.iter();
        Record {
            name: self.name.clone(),
            unit: self.unit.clone(),
            krate: self.call.describe(),
            links: (links.map(|(name, it)| (name.clone(), it.name.clone()))).collect(),
            instructions: self.config.instructions(&self.unit),
            identity: self.identity(&inputs),
            inputs,
            outputs,
            changes,
        }
    }

    /// Only the analysis watches the macros, and a pruned build takes its word.
    fn macro_reads<'b>(&'b self, changes: &'b Changes) -> &'b MacroReads {
        let approval = self.config.approval(&self.unit);
        approval.map_or(&changes.macro_reads, |it| &it.macro_reads)
    }

    fn dep_info(&self, changes: &Changes) -> Result<DepInfo> {
        let mut dep_info = DepInfo::read(&self.call.output("d"))?;
        dep_info.add_reads(self.macro_reads(changes), &self.call);
        Ok(dep_info)
    }

    fn inputs(&self, changes: &Changes) -> Result<Inputs> {
        let mut inputs = self.dep_info(changes)?.inputs(&self.call)?;
        for (path, content) in &mut inputs.files {
            if path.starts_with(&self.stage.target) && path.is_file() {
                *content = self.stage.digest_of_generated(path)?;
            }
        }
        if self.macro_reads(changes).has_expansion {
            // Without it the unit is not the one that was analysed, which is no error.
            inputs.expansion = self.expansion().ok();
        }
        if let Role::Probe(variable, _) = &self.config.role {
            inputs.environment.remove(variable);
        }
        Ok(inputs)
    }

    fn identity(&self, inputs: &Inputs) -> Option<Digest> {
        let key = self.unit.key.as_ref()?;
        Some(match self.treatment.purpose {
            // Its files cannot be shared between stages, and may hold a time stamp.
            Purpose::BuildTime => inputs.less_generated(self.stage).identity(key, self.stage),
            Purpose::Linked | Purpose::Both => inputs.identity(key, self.stage),
        })
    }

    /// Whether this is a pruned build, and the unit is not the one that was analysed.
    fn is_unapproved(&self, identity: Option<&Digest>) -> bool {
        let approved = self.config.approval(&self.unit).map(|it| &it.identity);
        matches!(self.config.role, Role::Prune(_)) && (approved.is_none() || approved != identity)
    }

    fn refuse(&self) -> ExitStatus {
        let message = format!(
            "`{}` is not built as it was analysed, and a dependency was pruned for it; run again",
            self.call.name()
        );
        let diagnostic = serde_json::json!({
            "rendered": format!("error: {message}\n"),
            "message": message,
            "code": { "code": UNAPPROVED_USER, "explanation": null },
            "level": "error",
            "spans": [],
            "children": [],
        });
        ui::eprint(&format!("{diagnostic}\n"));
        crate::os::failure()
    }
}

impl Outcome {
    /// Of a compilation that changes nothing.
    pub fn of(compilation: Option<Compilation>, outputs: Vec<PathBuf>) -> Outcome {
        Outcome {
            compilation,
            changes: Changes::default(),
            outputs,
            needs: Vec::new(),
        }
    }
}
