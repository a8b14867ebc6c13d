//! Shows the analysis the `cfg` of the real build.
//!
//! A compiler that takes `-Z` flags also sets `target_feature` for unstable features, which a stable
//! one never does. The analysis switches those off, and checks that the two then agree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::invocation::{Invocation, PLAIN};
use super::job::Job;
use super::overlay::Overlay;
use super::rejected::Rejected;
use crate::digest::Digest;
use crate::toolchain::Toolchain;
use crate::{files, process};

/// The configuration that a target and some codegen options give.
#[derive(Debug, Serialize, Deserialize)]
pub struct Configuration {
    /// As `--print cfg` lists it for the analysis.
    pub lines: BTreeSet<String>,
    unstable_features: BTreeSet<String>,
}

impl Configuration {
    /// Of a unit. Most units of a build have the same one, so it is kept.
    pub fn of(job: &Job, toolchain: &Toolchain) -> Result<Configuration> {
        Configuration::find(job, toolchain, files::unseal)
    }

    /// The same, for a unit that proofs rest on. A user's wrapper may add other flags at any time.
    pub fn current(job: &Job, toolchain: &Toolchain) -> Result<Configuration> {
        let kept = |path: &Path| files::unseal(path).filter(|_| !job.call.is_wrapped());
        Configuration::find(job, toolchain, kept)
    }

    fn find(
        job: &Job,
        toolchain: &Toolchain,
        kept: impl Fn(&Path) -> Option<Configuration>,
    ) -> Result<Configuration> {
        let mut query = job.call.target_and_codegen_options();
        query.push(PLAIN, "--print=cfg");
        let words: Vec<String> = query.words().collect();
        let key = Digest::of(&(&job.config.tool, toolchain, &query.launcher, words));
        let path = job.stage.folder.join("cfg").join(key.as_str());
        let configuration = match kept(&path) {
            Some(known) => known,
            None => Configuration::ask(job, toolchain, query)?,
        };
        files::seal(&path, &configuration)?;
        let hides_checks = job.call.has_overflow_checks() && !configuration.has_overflow_checks();
        let why = "rustc does not say whether it checks for overflow".to_owned();
        ensure!(!hides_checks, Rejected::Unfaithful(why));
        Ok(configuration)
    }

    fn ask(job: &Job, toolchain: &Toolchain, query: Invocation) -> Result<Configuration> {
        let overlay = Overlay::new(job, toolchain, &BTreeMap::new())?.for_analysis()?;
        let print = |call: Invocation| -> Result<BTreeSet<String>> {
            let printed = process::output(&mut call.command()?)?;
            Ok(printed.lines().map(From::from).collect())
        };
        let real = features(&print(query.clone())?);
        let mut configuration = Configuration {
            unstable_features: &features(&print(overlay.over(query.clone()))?) - &real,
            lines: BTreeSet::new(),
        };
        configuration.lines = print(overlay.over(configuration.align(query)))?;
        let why = "the analysis would see other target features than the build".to_owned();
        ensure!(
            features(&configuration.lines) == real,
            Rejected::Unfaithful(why)
        );
        Ok(configuration)
    }

    /// The same call, with the features off that only the analysis would see.
    pub fn align(&self, mut call: Invocation) -> Invocation {
        for feature in &self.unstable_features {
            call.push("-C", format!("target-feature=-{feature}"));
        }
        call
    }

    fn has_overflow_checks(&self) -> bool {
        self.lines.contains("overflow_checks")
    }
}

fn features(lines: &BTreeSet<String>) -> BTreeSet<String> {
    let values = lines
        .iter()
        .filter_map(|it| it.strip_prefix("target_feature="));
    values.map(|it| it.trim_matches('"').to_owned()).collect()
}
