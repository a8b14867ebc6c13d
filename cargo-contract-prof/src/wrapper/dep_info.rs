//! The `.d` file in which rustc tells cargo what a crate was made from.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;

const VARIABLE_PREFIX: &str = "# env-dep:";

/// The text of a dep-info file.
#[derive(Debug)]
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

    /// Makes cargo watch more files.
    pub fn add_files(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let escape = |path: PathBuf| format!(" {}", path.to_string_lossy().replace(' ', "\\ "));
        let list: String = paths.into_iter().map(escape).collect();
        self.0
            .insert_str(self.0.find('\n').unwrap_or(self.0.len()), &list);
    }

    /// Makes cargo watch a variable.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        self.0 += &format!("\n{VARIABLE_PREFIX}{name}={value}\n");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_with_spaces_survive() {
        let mut info = DepInfo("/a b/x.d: src/lib.rs my\\ file.rs\n\n# env-dep:UNSET\n".into());
        info.add_files(["/c d/é.rs".into()]);
        info.add_variable("SET", "a=b");
        assert_eq!(
            info.files(),
            ["src/lib.rs", "my file.rs", "/c d/é.rs"].map(PathBuf::from)
        );
        assert_eq!(info.variables().collect::<Vec<_>>(), ["UNSET", "SET"]);
    }
}
