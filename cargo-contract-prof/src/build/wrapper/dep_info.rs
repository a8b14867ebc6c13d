//! The `.d` file in which rustc tells cargo what a crate was made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::invocation::Invocation;
use crate::build::record::{Inputs, MacroReads};
use crate::digest::Digest;
use crate::files;

const VARIABLE_PREFIX: &str = "# env-dep:";

/// The text of a dep-info file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DepInfo(String);

impl DepInfo {
    /// Reads one.
    pub fn read(path: &Path) -> Result<DepInfo> {
        files::read(path).map(DepInfo)
    }

    /// Replaces one.
    pub fn write(&self, path: &Path) -> Result<()> {
        files::write(path, &self.0)
    }

    /// The files that were read, as rustc was given them. Cargo looks at the first rule alone.
    pub fn files(&self) -> Vec<PathBuf> {
        let rule = self.0.lines().next().and_then(|rule| rule.split_once(": "));
        let list = rule.map_or("", |(_, list)| list).replace("\\ ", "\0");
        let names = list.split(' ').filter(|name| !name.is_empty());
        names.map(|name| name.replace('\0', " ").into()).collect()
    }

    /// The names of the environment variables that were read.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let entries = self
            .0
            .lines()
            .filter_map(|it| it.strip_prefix(VARIABLE_PREFIX));
        entries.filter_map(|entry| entry.split('=').next())
    }

    /// What the files hold now, and what the variables are for a call.
    pub fn inputs(&self, call: &Invocation) -> Result<Inputs> {
        let read = |file: PathBuf| {
            let content = match file.is_dir() {
                true => Digest::of(&BTreeSet::from_iter(files::entries(&file))),
                false => Digest::of_file(&file)?,
            };
            Ok((std::path::absolute(file)?, content))
        };
        // These name a stage's own outputs, and only tests are given them.
        let is_output =
            |name: &str| name.starts_with("CARGO_BIN_EXE_") || name == "CARGO_TARGET_TMPDIR";
        // A procedural macro may read `OUT_DIR` without telling rustc.
        let names = (self.variables().filter(|name| !is_output(name))).chain(["OUT_DIR"]);
        Ok(Inputs {
            files: self.files().into_iter().map(read).collect::<Result<_>>()?,
            environment: names.map(|it| (it.to_owned(), call.variable(it))).collect(),
            expansion: None,
        })
    }

    /// Adds what rustc does not know to have been read.
    pub fn add_reads(&mut self, reads: &MacroReads, call: &Invocation) {
        self.add_files(reads.files.iter().cloned());
        for name in &reads.variables {
            let escape = |it: String| {
                it.replace('\\', r"\\")
                    .replace('\n', r"\n")
                    .replace('\r', r"\r")
            };
            let value = call.variable(name).map(|it| format!("={}", escape(it)));
            self.0 += &format!("\n{VARIABLE_PREFIX}{name}{}\n", value.unwrap_or_default());
        }
    }

    /// Makes cargo watch more files.
    pub fn add_files(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let escape = |path: PathBuf| format!(" {}", path.to_string_lossy().replace(' ', "\\ "));
        let list: String = paths.into_iter().map(escape).collect();
        self.0
            .insert_str(self.0.find('\n').unwrap_or(self.0.len()), &list);
    }

    /// Keeps cargo from watching a variable that it knows nothing of.
    pub fn remove_variable(&mut self, name: &str) {
        let entry = format!("{VARIABLE_PREFIX}{name}=");
        let lines = self.0.split_inclusive('\n');
        self.0 = lines.filter(|line| !line.starts_with(&entry)).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_with_spaces_survive() {
        let variables = "# env-dep:UNSET\n# env-dep:OURS=1\n# env-dep:SET=a=b\n";
        let mut info = DepInfo(format!("/a b/x.d: src/lib.rs my\\ file.rs\n\n{variables}"));
        info.add_files(["/c d/é.rs".into()]);
        info.remove_variable("OURS");
        assert_eq!(
            info.files(),
            ["src/lib.rs", "my file.rs", "/c d/é.rs"].map(PathBuf::from)
        );
        assert_eq!(info.variables().collect::<Vec<_>>(), ["UNSET", "SET"]);
    }
}
