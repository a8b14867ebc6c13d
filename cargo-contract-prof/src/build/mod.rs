//! Builds the workspace through cargo, in any variant, without touching the user's files or cache.

pub mod analysis;
mod built;
pub mod config;
mod loan;
pub mod messages;
mod program;
pub mod record;
mod retreat;
mod session;
pub mod stage;
mod staging;
mod variant;
pub mod wrapper;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::configuration::WRAPPER_VARIABLE;
use crate::workspace::graph::Graph;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
pub use built::Built;
use config::Twin;
pub use loan::Loan;
use messages::{Audience, MessageFormat};
use record::Record;
use session::Session;
use stage::Stage;
pub use variant::{GATES, Storage, Variant};

/// Builds one request from one snapshot. The caller holds the workspace's lock.
#[derive(Clone, Copy, Debug)]
pub struct Builder<'a> {
    /// Where.
    pub workspace: &'a Workspace,
    /// From what.
    pub sources: &'a Sources,
    /// What.
    pub request: &'a Request,
    /// Whether a command of the user's own will build, and so may link to any crate.
    is_lent: bool,
    aside: Option<&'static str>,
    twin: Option<&'a Twin>,
}

/// The sources are not as they were when the command began, so it has to begin again. A build
/// script that writes into `src` does this.
#[derive(Debug, thiserror::Error)]
#[error("the sources changed during the build")]
pub struct SourcesChanged;

/// Cargo failed, and has already said why.
#[derive(Debug, thiserror::Error)]
#[error("the build failed")]
pub struct BuildFailed;

impl<'a> Builder<'a> {
    /// For one request.
    pub fn new(workspace: &'a Workspace, sources: &'a Sources, request: &'a Request) -> Self {
        Builder {
            workspace,
            sources,
            request,
            is_lent: false,
            aside: None,
            twin: None,
        }
    }

    /// The same, with stages of its own, which do not evict the usual ones. The name has only
    /// letters and hyphens.
    pub fn aside(self, name: &'static str) -> Self {
        Builder {
            aside: Some(name),
            ..self
        }
    }

    /// The same, from another snapshot.
    pub fn with(self, sources: &'a Sources) -> Self {
        Builder { sources, ..self }
    }

    /// The same, for another request.
    pub fn asking(self, request: &'a Request) -> Self {
        Builder { request, ..self }
    }

    /// The same, as the debug twin of another build.
    pub fn twinned(self, twin: &'a Twin) -> Self {
        Builder {
            twin: Some(twin),
            ..self
        }
    }

    /// Whether programs that no analysis sees may be built on its libraries.
    fn has_unseen_users(&self) -> bool {
        self.is_lent || self.request.may_run_doctests()
    }

    /// The same, for a [`Loan`].
    pub fn lent(self) -> Self {
        Builder {
            is_lent: true,
            ..self
        }
    }

    /// Builds in the user's sight, and says what had to be left as it is.
    pub fn build(
        &self,
        variant: Variant,
        extra: &[String],
        formats: &[MessageFormat],
    ) -> Result<Built> {
        let built = self.attempt(variant, extra, Audience::User(formats))?;
        ensure!(
            !(built.is_outdated && self.workspace.may_restart),
            SourcesChanged
        );
        ui::print_data(&built.heard.json)?;
        ensure!(built.heard.succeeded, BuildFailed);
        built.losses(variant).iter().for_each(ui::warn);
        Ok(built)
    }

    /// Builds, and leaves it to the caller to see how that went.
    pub fn attempt(&self, variant: Variant, extra: &[String], audience: Audience) -> Result<Built> {
        Session::open(*self, variant)?.build(extra, audience, None)
    }

    /// A cargo command for this request, which finds the variant fresh once it has been built.
    pub fn cargo(&self, variant: Variant, subcommand: &str) -> Command {
        let stage = self.stage(variant);
        let mut cargo = (self.workspace).cargo_for(self.request, subcommand, &stage.target);
        cargo.args(ui::cargo_color_flag());
        // A setting does not reach the user's program, but the variable would outrank it.
        match std::env::var_os(WRAPPER_VARIABLE) {
            Some(_) => cargo.env(WRAPPER_VARIABLE, stage.wrapper()),
            None => cargo.arg(crate::workspace::setting(
                "build.rustc-wrapper",
                &stage.wrapper(),
            )),
        };
        cargo
    }

    /// Keeps Criterion from taking the times of a [`Variant::Profiled`] run for the user's baseline.
    pub fn spare_baselines(&self, cargo: &mut Command) {
        let stage = self.stage(Variant::Profiled);
        cargo.env("CRITERION_HOME", stage.target.join("criterion"));
    }

    /// What cargo will compile.
    fn graph(&self) -> Arc<Graph> {
        self.workspace.graph(self.request)
    }

    /// The variant's stage.
    pub fn stage(&self, variant: Variant) -> Stage {
        let name = Vec::from_iter(self.aside.into_iter().chain([variant.name()])).join("-");
        Stage::new(&self.workspace.scratch, name)
    }

    /// Where a [`Variant::Profiled`] program writes, unless its environment says otherwise.
    pub fn raw_profiles(&self) -> PathBuf {
        self.workspace.scratch.join("raw/default")
    }

    /// The source files of one unit, less the excluded ones.
    pub fn files_of(&self, record: &Record) -> BTreeSet<String> {
        let paths = record.inputs.files.keys();
        let files = paths.filter_map(|path| self.sources.inventory.file_at(path));
        (files.filter(|file| !self.workspace.settings.excludes(file)))
            .map(From::from)
            .collect()
    }
}
