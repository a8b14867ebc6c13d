//! What is kept of earlier runs: the latest profile of each build, and the last report.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::build::{Builder, Built};
use crate::digest::Digest;
use crate::formats::report::Report;
use crate::profile::{self, Profile, RawFolder};
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use crate::workspace::{Workspace, root_file};
use crate::{files, parallel, ui};

/// A build with probes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProbedBuild {
    /// What was asked for.
    pub request: Request,
    /// What else cargo was given.
    pub extra: Vec<String>,
    /// Its source files.
    pub files: BTreeSet<String>,
    /// Those that lost their probes, and why.
    pub without_probes: BTreeMap<String, String>,
    /// Those whose crates cargo built without debug assertions.
    #[serde(default)]
    pub without_debug_assertions: BTreeSet<String>,
    /// Its executables.
    pub executables: Vec<PathBuf>,
}

/// A profile, and the build that it came from.
#[derive(Debug, Serialize, Deserialize)]
pub struct Run {
    /// The build.
    pub build: ProbedBuild,
    /// The profile.
    pub profile: Profile,
}

/// The latest report.
#[derive(Debug, Serialize, Deserialize)]
pub struct LastReport {
    /// The identity of the snapshot that it is about.
    pub sources: Digest,
    /// The report.
    pub report: Report,
}

impl ProbedBuild {
    /// Notes what a profile of the build will be read against.
    pub fn of(builder: &Builder, built: &Built, extra: &[String]) -> ProbedBuild {
        ProbedBuild {
            request: builder.request.clone(),
            extra: extra.to_vec(),
            files: built.files(builder),
            without_probes: built.left_alone(builder),
            without_debug_assertions: without_debug_assertions(builder, built),
            executables: built.executables(),
        }
    }

    /// Where the latest `build --probed` is recorded.
    pub fn path(workspace: &Workspace) -> PathBuf {
        workspace.scratch.join("probed-build.json")
    }
}

fn without_debug_assertions(builder: &Builder, built: &Built) -> BTreeSet<String> {
    let mut roots = BTreeMap::<PathBuf, bool>::new();
    for artifact in &built.heard.artifacts {
        *roots.entry(root_file(&artifact.target)).or_default() |= artifact.profile.debug_assertions;
    }
    let crates = builder.sources.inventory.crates();
    let off = crates.filter(|(root, _)| roots.get(root) == Some(&false));
    off.flat_map(|(_, files)| files).map(From::from).collect()
}

impl Run {
    /// Where they are kept.
    pub fn folder(workspace: &Workspace) -> PathBuf {
        workspace.scratch.join("profiles")
    }

    /// Replaces the earlier profile of the same build.
    pub fn store(&self, workspace: &Workspace) -> Result<()> {
        let Request {
            command,
            configuration,
            targets,
            ..
        } = &self.build.request;
        let name = format!(
            "{:.16}.json",
            Digest::of(&(command, configuration, targets))
        );
        write_lines(
            &Run::folder(workspace).join(name),
            &[serde_json::to_vec(self)?],
        )
    }

    /// Says what is about to write to a folder, so that the profile outlives a kill of this command.
    pub fn announce(raw: &RawFolder, build: &ProbedBuild, sources: &Sources) -> Result<()> {
        files::save(&raw.note(), &(&sources.fingerprint, build))
    }

    /// Stores the profiles of these sources that killed commands left.
    pub fn recover(workspace: &Workspace, sources: &Sources) -> Result<()> {
        for raw in RawFolder::abandoned(&workspace.scratch.join("raw"))? {
            let note = files::load::<(Digest, ProbedBuild)>(&raw.note());
            if let Some((_, build)) = note.filter(|it| it.0 == sources.fingerprint) {
                let context = profile::Context::new(sources, &build.executables);
                let profile = Profile::collect(&raw.path, context)?;
                if !profile.checks.is_empty() {
                    ui::note("using the profile of a run that was killed");
                    Run { build, profile }.store(workspace)?;
                }
            }
        }
        Ok(())
    }

    /// Every stored run, newest first.
    pub fn all(workspace: &Workspace) -> Vec<Run> {
        let paths = files::newest_first(&Run::folder(workspace));
        let read = |path: &PathBuf| {
            let text = files::read(path).ok()?;
            // Version 0.1.0 wrote one line, and no checksum.
            serde_json::from_str(checked_lines(&text).unwrap_or(&text)).ok()
        };
        paths.iter().filter_map(read).collect()
    }
}

impl LastReport {
    /// Where it is kept.
    pub fn path(workspace: &Workspace) -> PathBuf {
        workspace.scratch.join("last-report.jsonl")
    }

    /// Replaces it. The checks follow the rest in several lists, so that every core can write one.
    pub fn store(&mut self, workspace: &Workspace) -> Result<()> {
        let checks = std::mem::take(&mut self.report.checks);
        let mut parts = vec![serde_json::to_vec(self)];
        parts.extend(parallel::map_parts(&checks, serde_json::to_vec));
        self.report.checks = checks;
        let parts: Vec<Vec<u8>> = parts.into_iter().collect::<Result<_, _>>()?;
        write_lines(&LastReport::path(workspace), &parts)
    }

    /// The snapshot that it is about, if that is still kept. Warns if the files have moved on.
    pub fn sources(&self, workspace: &Workspace) -> Option<Sources> {
        let sources = Sources::stored(workspace, &self.sources);
        if sources
            .as_ref()
            .is_some_and(|it| !it.inventory.is_current(workspace.root()))
        {
            ui::warn(
                "the sources have changed since this profile was made; its lines are the old ones",
            );
        }
        sources
    }

    /// Reads it.
    pub fn load(workspace: &Workspace) -> Result<LastReport> {
        let read = || {
            let text = files::read(&LastReport::path(workspace)).ok()?;
            let mut lines = checked_lines(&text)?.lines();
            let mut last: LastReport = serde_json::from_str(lines.next()?).ok()?;
            for line in lines {
                last.report
                    .checks
                    .append(&mut serde_json::from_str(line).ok()?);
            }
            Some(last)
        };
        read().context("there is no profile yet; make one with `cargo contract-prof run` or `test`")
    }
}

/// Writes lines of JSON, and their checksum as the last.
fn write_lines(path: &Path, lines: &[Vec<u8>]) -> Result<()> {
    let mut text = lines.join(&b'\n');
    text.extend(format!("\n\"{}\"", Digest::of_bytes(&text)).bytes());
    files::write(path, text)
}

/// Those lines, unless they have been damaged.
fn checked_lines(text: &str) -> Option<&str> {
    let (lines, checksum) = text.rsplit_once('\n')?;
    (checksum.trim_matches('"') == Digest::of_bytes(lines.as_bytes()).as_str()).then_some(lines)
}
