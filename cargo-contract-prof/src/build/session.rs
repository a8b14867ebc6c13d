//! One variant's stage, from writing its sources to the account of what cargo made of them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};

use super::built::{Built, Used};
use super::config::{Role, WrapperConfig};
use super::messages::{self, Audience, Heard};
use super::record::Record;
use super::retreat::Retreat;
use super::stage::Stage;
use super::wrapper::UNAPPROVED_USER;
use super::{Builder, Variant, staging};
use crate::digest::Digest;
use crate::files::{self, Lock};
use crate::formats::prune::CargoCommand;
use crate::profile::build::FOLDER_VARIABLE;
use crate::ui;
use crate::workspace::flags::switches;
use crate::workspace::graph::Graph;

/// Rustc's code for a second definition of what only one crate may define, such as a panic handler.
const DUPLICATE_LANG_ITEM: &str = "E0152";

/// A stage whose sources are written.
pub struct Session<'a> {
    /// What is built, and from what.
    pub builder: Builder<'a>,
    /// Into which program.
    pub variant: Variant<'a>,
    /// Where.
    pub stage: Stage,
    config: WrapperConfig,
}

impl<'a> Session<'a> {
    /// Writes the variant's sources.
    pub fn open(builder: Builder<'a>, variant: Variant<'a>) -> Result<Self> {
        Ok(Session {
            config: staging::prepare(&builder, variant)?,
            stage: builder.stage(variant),
            builder,
            variant,
        })
    }

    /// Has cargo build, until every unit that it uses was compiled as the stage now wants.
    pub fn build(
        mut self,
        extra: &[String],
        audience: Audience,
        deadline: Option<Instant>,
    ) -> Result<Built> {
        /// A retreat may take a few. Each other remedy below is needed at most once.
        const MOST_ROUNDS: usize = 12;
        if files::unseal(&self.note("bare")) == Some(self.builder.sources.identity.clone()) {
            go_without_probes(&mut self.config);
        }
        let basis = Digest::of(&(&self.builder.sources.identity, self.variant.digest()));
        let known = files::unseal::<(Digest, Retreat)>(&self.note("retreat"));
        let mut retreat = known.filter(|it| it.0 == basis).unwrap_or_default().1;
        retreat.apply(&mut self.config);
        let mut suspects =
            files::unseal(&self.note("used")).unwrap_or_else(|| self.of_this_profile());
        let mut bypassed = Vec::new();
        for round in 0..MOST_ROUNDS {
            self.publish(&suspects)?;
            let heard = self.call_cargo(extra, audience, deadline)?;
            let is_outdated = heard.has_compiled()
                && !(self.builder.sources.inventory).is_current(self.builder.workspace.root());
            let will_restart = is_outdated && self.builder.workspace.may_restart;
            if !heard.succeeded && !will_restart {
                if heard.has_error(UNAPPROVED_USER) {
                    self.config.withdraw_approvals();
                    suspects = Record::names(&self.stage);
                    continue;
                }
                if heard.has_error(DUPLICATE_LANG_ITEM) && go_without_probes(&mut self.config) {
                    files::seal(&self.note("bare"), &self.builder.sources.identity)?;
                    suspects = Record::names(&self.stage);
                    continue;
                }
                if retreat.widen(&heard, &self.config) {
                    retreat.apply(&mut self.config);
                    suspects = Record::names(&self.stage);
                    continue;
                }
            }
            let config = &self.config;
            let used = Used::by(&self.builder, &self.stage, &heard.artifacts);
            suspects = used.records.keys().cloned().collect();
            bypassed.clone_from(&used.bypassed);
            // Compiling again cannot mend a unit that is another program in every stage.
            let is_right =
                |it: &Record| config.accepts(it) || round > 0 && config.has_instructed(it);
            if heard.succeeded && !bypassed.is_empty() {
                files::remove(&self.stage.target)?;
            } else if !heard.succeeded || is_outdated || used.records.values().all(is_right) {
                self.remember(&used, heard.succeeded)?;
                let mut built = Built::of(heard, used, config, &self.builder);
                built.is_outdated = is_outdated;
                if built.heard.succeeded && !retreat.files.is_empty() {
                    built.add(&retreat, &self.builder);
                    if !retreat.is_guess {
                        files::seal(&self.note("retreat"), &(basis, retreat))?;
                    }
                }
                return Ok(built);
            }
        }
        bail!(
            "cargo does not build through our rustc wrapper ({}); report this as a bug",
            bypassed.join(", ")
        )
    }

    /// Readies the stage for a command that may build anything in it.
    pub fn lend(&mut self) -> Result<()> {
        self.publish(&Record::names(&self.stage))?;
        // If the command needs one of these it will compile it again, and the loss will be its own.
        let fallbacks = self.contents().fallbacks;
        (fallbacks.keys()).try_for_each(|name| Record::discard(&self.stage, name))
    }

    /// All that has been compiled in the stage.
    pub fn contents(&self) -> Built {
        let (names, mut used) = (Record::names(&self.stage), Used::default());
        let records = names.iter().filter_map(|it| Record::load(&self.stage, it));
        used.follow(&self.stage, records.collect());
        Built::of(Heard::default(), used, &self.config, &self.builder)
    }

    /// Tells the wrapper what to do, and has cargo compile those of some units again that were
    /// compiled otherwise, or fell back for a reason that may have passed.
    fn publish(&self, suspects: &BTreeSet<String>) -> Result<()> {
        let config = &self.config;
        let _lock = Lock::exclusive(&self.stage.folder)?;
        let is_sound = |record: Record| {
            config.accepts(&record) && record.changes.fallback.is_none_or(|it| it.is_lasting)
        };
        for name in suspects {
            if !Record::load(&self.stage, name).is_some_and(is_sound) {
                Record::discard(&self.stage, name)?;
            }
        }
        files::seal(&self.stage.config(), config)
    }

    fn call_cargo(
        &self,
        extra: &[String],
        audience: Audience,
        deadline: Option<Instant>,
    ) -> Result<Heard> {
        let command = self.builder.request.command;
        let mut cargo = self.builder.cargo(self.variant, command.name());
        cargo.args(switches([("--no-run", command != CargoCommand::Build)]));
        cargo.args(ui::cargo_verbosity_flag()).args(extra);
        // Build scripts and procedural macros may run probed code.
        let discarded = self.stage.folder.join("build-time-profiles");
        if matches!(self.variant, Variant::Profiled | Variant::Probed) {
            cargo.env(FOLDER_VARIABLE, &discarded);
        }
        let heard = messages::listen(&mut cargo, audience, deadline)?;
        files::remove(&discarded)?;
        Ok(heard)
    }

    /// The units that a request has used are the ones that it is likely to use next time.
    fn remember(&self, used: &Used, is_complete: bool) -> Result<()> {
        let mut units = used.records.values().map(|it| &it.unit);
        if units.any(|it| !self.config.purposes.contains_key(&it.signature)) {
            Graph::forget(self.builder.workspace, self.builder.request)?;
        }
        match is_complete {
            true => files::seal(&self.note("used"), &Vec::from_iter(used.records.keys())),
            false => files::remove(&self.note("used")),
        }
    }

    fn of_this_profile(&self) -> BTreeSet<String> {
        let folder = self.builder.request.profile_folder();
        let is_there = |it: Record| {
            it.outputs
                .iter()
                .any(|it| it.iter().any(|part| part == folder))
        };
        let mut names = Record::names(&self.stage);
        names.retain(|name| Record::load(&self.stage, name).is_none_or(is_there));
        names
    }

    /// A file that says something about this request in this stage.
    fn note(&self, topic: &str) -> PathBuf {
        let request = Digest::of(self.builder.request);
        self.stage
            .folder
            .join(format!("requests/{request}.{topic}"))
    }
}

/// Probes need `std`, which a program with its own panic handler cannot link to. Returns whether
/// there were any.
fn go_without_probes(config: &mut WrapperConfig) -> bool {
    if !matches!(config.role, Role::Probe(..)) {
        return false;
    }
    ui::warn(
        "this program has no probes: they need `std`, and it has a panic handler of its own, which is the error above",
    );
    config.role = Role::Substitute;
    config
        .crates
        .values_mut()
        .for_each(|it| it.rewritten.clear());
    true
}
