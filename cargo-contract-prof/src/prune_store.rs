//! Reads and updates the `contract-prof` folder that users commit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use contract_prof_instrument::{CheckId, Inventory};
use contract_prof_prover::Decision;

use crate::build::Builder;
use crate::files::{self, Lock};
use crate::formats::prune::{PruneFile, PrunedBuild, StoredDecision};
use crate::formats::report::{Cost, Report};
use crate::workspace::Workspace;
use crate::workspace::request::Request;
use crate::{ui, view};

const FORMAT: u32 = 1;
const FOLDER: &str = "contract-prof";

/// What one run has learnt about the prune file.
#[derive(Debug, Default)]
pub struct Revision {
    /// They hold for the run's build.
    pub holding: BTreeSet<Decision>,
    /// They were made for the run's build, and have failed or been bettered.
    pub outdated: BTreeSet<Decision>,
    /// They cannot hold for any build.
    pub void: BTreeSet<Decision>,
}

impl PruneFile {
    /// Where it is kept.
    pub fn path(workspace: &Workspace) -> PathBuf {
        workspace.root().join(FOLDER).join("prune.json")
    }

    /// Reads it. A workspace without one has no decisions.
    pub fn read(workspace: &Workspace) -> Result<PruneFile> {
        let path = PruneFile::path(workspace);
        if !path.exists() {
            return Ok(PruneFile {
                format: FORMAT,
                builds: Vec::new(),
            });
        }
        PruneFile::parse(&files::read(&path)?).with_context(|| {
            format!(
                "cannot use {}; restore it, or delete it and profile again",
                path.display()
            )
        })
    }

    fn parse(text: &str) -> Result<PruneFile> {
        #[derive(serde::Deserialize)]
        struct Header {
            format: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let Header { format } = serde_json::from_str(text)?;
        ensure!(
            format == FORMAT,
            "it has format {format}, and this cargo-contract-prof reads format {FORMAT}; a newer one may read it"
        );
        Ok(serde_json::from_str(text)?)
    }

    /// The decisions for every build.
    pub fn decisions(&self) -> impl Iterator<Item = &StoredDecision> {
        self.builds.iter().flat_map(|build| &build.decisions)
    }

    fn revise(&mut self, revision: &Revision, request: &Request, inventory: &Inventory) {
        let mut new = revision.holding.clone();
        for build in &mut self.builds {
            let is_home = request.is_home_of(build);
            build.decisions.retain(|StoredDecision { decision, .. }| {
                let stays = !(revision.void.contains(decision)
                    || is_home && revision.outdated.contains(decision));
                if stays && is_home {
                    new.remove(decision);
                }
                stays
            });
        }
        if !new.is_empty() {
            let build = self.part_for(request);
            build.targets.extend(request.targets.iter().cloned());
            build
                .decisions
                .extend(new.into_iter().filter_map(|it| describe(it, inventory)));
            build.decisions.sort_by_cached_key(|it| {
                (it.file.clone(), it.function.clone(), it.decision.clone())
            });
        }
        self.builds.retain(|build| !build.decisions.is_empty());
    }

    /// Cargo's default targets cannot be named by flags, so they get a part of their own.
    fn part_for(&mut self, request: &Request) -> &mut PrunedBuild {
        let wanted = (
            request.command,
            &request.configuration,
            request.targets.is_empty(),
        );
        let order =
            |it: &PrunedBuild| (it.command, &it.configuration, it.targets.is_empty()).cmp(&wanted);
        let index = self
            .builds
            .iter()
            .position(|it| order(it).is_eq())
            .unwrap_or_else(|| {
                let index = self.builds.partition_point(|it| order(it).is_lt());
                let part = PrunedBuild {
                    command: request.command,
                    configuration: request.configuration.clone(),
                    targets: BTreeSet::new(),
                    decisions: Vec::new(),
                };
                self.builds.insert(index, part);
                index
            });
        &mut self.builds[index]
    }
}

impl Revision {
    /// Changes the files, if there is anything to change.
    pub fn apply(&self, builder: &Builder, report: &Report) -> Result<()> {
        let workspace = builder.workspace;
        let json = PruneFile::path(workspace);
        let markdown = json.with_extension("md");
        let _lock = Lock::exclusive(&workspace.root().join(FOLDER))?;
        let old = PruneFile::read(workspace)?;
        let mut new = old.clone();
        new.revise(self, builder.request, &builder.sources.inventory);
        let costs = remember_costs(workspace, &new, report)?;
        // In this order, a run that is killed between the two leaves work that the next one redoes.
        if new != old || !markdown.exists() {
            files::write_output(&markdown, view::prune_markdown(&new, &costs))?;
        }
        if new != old || !json.exists() {
            files::write_output(&json, serde_json::to_string_pretty(&new)? + "\n")?;
            let decisions = ui::count(new.decisions().count(), "decision");
            ui::status(
                "Wrote",
                format_args!("{FOLDER}/prune.json and prune.md, with {decisions}"),
            );
        }
        Ok(())
    }
}

/// The figures behind each decision, as last measured on this machine. The prune file has none.
fn remember_costs(
    workspace: &Workspace,
    file: &PruneFile,
    report: &Report,
) -> Result<BTreeMap<CheckId, Cost>> {
    let path = workspace.scratch.join("costs.json");
    let mut costs: BTreeMap<CheckId, Cost> = files::load(&path).unwrap_or_default();
    for check in report.checks.iter().filter(|it| !it.decisions.is_empty()) {
        if check.cost.evaluations > 0 || !costs.contains_key(&check.source.id) {
            costs.insert(
                check.source.id,
                Cost {
                    histogram: Vec::new(),
                    ..check.cost
                },
            );
        }
    }
    let decided: BTreeSet<CheckId> = file.decisions().map(|it| it.decision.skip.check).collect();
    costs.retain(|check, _| decided.contains(check));
    files::save(&path, &costs)?;
    Ok(costs)
}

fn describe(decision: Decision, inventory: &Inventory) -> Option<StoredDecision> {
    let check = inventory.check(decision.skip.check)?;
    Some(StoredDecision {
        file: check.position.file.clone(),
        function: check.function.clone(),
        kind: check.kind,
        condition: check.condition.clone(),
        decision,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const TEXT: &str = r#"{
  "format": 1,
  "builds": [{
    "command": "build",
    "configuration": {"profile": "release", "packages": ["a"], "features": []},
    "targets": ["--bin=a"],
    "decisions": [{
      "file": "src/main.rs", "function": "f", "kind": "ensures", "condition": "ret > 0",
      "check": "00000000000000ff", "rule": "range", "reason": "it holds",
      "when": {"in-range": [{"parameter": 0, "name": "n", "max": "9"}]}
    }]
  }]
}"#;

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let saved = format!("\u{feff}{}\r\n", TEXT.replace('\n', "\r\n"));
        assert_eq!(
            PruneFile::parse(&saved).unwrap(),
            PruneFile::parse(TEXT).unwrap()
        );
    }

    #[test]
    fn a_newer_format_is_named_as_such() {
        let error = PruneFile::parse(r#"{"format": 2, "rules": {}}"#).unwrap_err();
        assert!(error.to_string().contains("format 2"), "{error}");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_truncated_file_is_refused(length in 0..TEXT.len()) {
            prop_assert!(PruneFile::parse(&TEXT[..length]).is_err());
        }

        #[test]
        fn an_altered_file_is_refused_or_can_be_written_back(at in 0..TEXT.len(), with in any::<char>()) {
            if let Ok(file) = PruneFile::parse(&format!("{}{with}{}", &TEXT[..at], &TEXT[at + 1..])) {
                prop_assert_eq!(PruneFile::parse(&serde_json::to_string(&file).unwrap()).unwrap(), file);
            }
        }
    }
}
