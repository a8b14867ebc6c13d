//! The `contract-prof` folder that users commit. Its two files are functions of the decisions
//! alone, so the same decisions give the same bytes on any machine.

pub mod committed;
mod revision;
mod vanished;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::files::Lock;
use crate::formats::prune::PruneFile;
use crate::workspace::Workspace;
use crate::{formats, ui, view};
use committed::{CONFLICT, has_conflict, read_text, replace};
pub use revision::Revision;
pub use vanished::why_vanished;

/// The decisions, from the workspace root.
pub const JSON: &str = "contract-prof/prune.json";
/// The same for a reviewer.
pub const MARKDOWN: &str = "contract-prof/prune.md";

impl PruneFile {
    /// Where it is kept.
    pub fn path(workspace: &Workspace) -> PathBuf {
        workspace.root().join(JSON)
    }

    /// Reads it. A workspace without one has no decisions.
    pub fn read(workspace: &Workspace) -> Result<PruneFile> {
        let path = PruneFile::path(workspace);
        let Some(text) = read_text(&path)? else {
            return Ok(PruneFile::default());
        };
        let remedy = match has_conflict(&text) {
            true => {
                "keep the decisions of both sides or of either, and run `cargo contract-prof prune`"
            }
            false => "restore it, or delete it and profile again",
        };
        PruneFile::parse(&text).with_context(|| format!("cannot use {}; {remedy}", path.display()))
    }

    fn parse(text: &str) -> Result<PruneFile> {
        ensure!(!has_conflict(text), CONFLICT);
        let format = formats::version_of(text.as_bytes())?;
        ensure!(
            (1..=Self::FORMAT).contains(&format),
            "it has format {format}, and this cargo-contract-prof reads up to format {}; a newer one may read it",
            Self::FORMAT
        );
        Ok(serde_json::from_str(text)?)
    }

    /// How `prune.md` fails to say what this file does.
    pub fn fault_in_markdown(&self, workspace: &Workspace) -> Result<Option<&'static str>> {
        Ok(match read_text(&workspace.root().join(MARKDOWN))? {
            Some(text) if has_conflict(&text) => Some(CONFLICT),
            // Its timings make it differ from any that we could write.
            _ if self.format == 1 => None,
            None => (!self.builds.is_empty()).then_some("it is missing"),
            Some(text) => (text != view::prune_markdown(self))
                .then_some("it does not say what prune.json says"),
        })
    }

    /// Changes the decisions, drops those of builds that no longer exist, and writes whichever file
    /// then differs. Returns whether one did.
    pub fn update(workspace: &Workspace, change: impl FnOnce(&mut PruneFile)) -> Result<bool> {
        let json = PruneFile::path(workspace);
        let _lock = Lock::exclusive(json.parent().expect("it is in a folder"))?;
        let mut file = PruneFile::read(workspace)?;
        change(&mut file);
        vanished::drop_from(&mut file, workspace);
        file.normalize();
        // If the command is killed between the two, the next one writes the second.
        let mut has_changed = replace(&json, serde_json::to_string_pretty(&file)? + "\n")?;
        has_changed |= replace(
            &workspace.root().join(MARKDOWN),
            view::prune_markdown(&file),
        )?;
        if has_changed {
            let decisions = ui::count(file.decisions().count(), "decision");
            ui::status(
                "Wrote",
                format_args!("{JSON} and prune.md, with {decisions}"),
            );
        }
        Ok(has_changed)
    }

    /// Puts it in the one order that its decisions have.
    pub fn normalize(&mut self) {
        self.format = Self::FORMAT;
        self.builds.retain(|build| !build.decisions.is_empty());
        for build in &mut self.builds {
            (build.decisions).sort_by(|a, b| {
                (&a.file, &a.function, &a.decision).cmp(&(&b.file, &b.function, &b.decision))
            });
            build.decisions.dedup_by(|a, b| a.decision == b.decision);
        }
        (self.builds)
            .sort_by_cached_key(|it| (it.command, it.configuration.clone(), it.targets.is_empty()));
    }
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
    fn a_newer_format_is_named_as_such() {
        let error = PruneFile::parse(r#"{"format": 3, "rules": {}}"#).unwrap_err();
        assert!(error.to_string().contains("format 3"), "{error}");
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
