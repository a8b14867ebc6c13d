//! The names of dependencies' files, and how users refer to them.

use anyhow::{Result, ensure};

use super::Workspace;
use super::flags::MemberFlags;
use super::selection::version_starts_with;

/// A file's name of the form `name@version/path`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DependencyFile<'a> {
    /// The package.
    pub name: &'a str,
    /// Its version.
    pub version: &'a str,
    /// From the package's folder.
    pub path: &'a str,
}

impl<'a> DependencyFile<'a> {
    /// Its parts, unless it is a file of the workspace.
    pub fn parse(file: &'a str) -> Option<Self> {
        let (package, path) = file.split_once('/')?;
        let (name, version) = package.split_once('@')?;
        let is_version = version.starts_with(|it: char| it.is_ascii_digit());
        is_version.then_some(DependencyFile {
            name,
            version,
            path,
        })
    }

    /// Whether its package is the one meant by `name`, `name@1`, `name@1.2` or `name@1.2.3`.
    pub fn is_in(&self, spec: &str) -> bool {
        let (name, version) = spec.split_once('@').unwrap_or((spec, self.version));
        name.replace('-', "_") == self.name.replace('-', "_")
            && version_starts_with(self.version, version)
    }
}

/// Whether a file is in a dependency that the user names.
pub fn is_in_dependency(file: &str, spec: &str) -> bool {
    DependencyFile::parse(file).is_some_and(|it| it.is_in(spec))
}

impl Workspace {
    /// Splits package specs into those that name members, and the rest.
    pub fn members_and_others(&self, specs: &[String]) -> (Vec<String>, Vec<String>) {
        let is_member = |spec: &String| {
            self.selected(std::slice::from_ref(spec), &MemberFlags::default())
                .is_ok()
        };
        specs.iter().cloned().partition(is_member)
    }

    /// Fails if the lock file shows that a spec names no dependency.
    pub fn require_dependencies(&self, specs: &[String]) -> Result<()> {
        let Some(locked) = self.locked_packages().filter(|_| !specs.is_empty()) else {
            return Ok(());
        };
        for spec in specs {
            let mut all = locked.iter().map(|(name, version)| DependencyFile {
                name,
                version,
                path: "",
            });
            ensure!(
                all.any(|it| it.is_in(spec)),
                "`{spec}` is neither a member of the workspace nor one of its dependencies; `cargo tree` lists those"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependency_is_named_with_as_much_of_its_version_as_the_user_likes() {
        let is_named = |spec| is_in_dependency("big-rope@1.20.3/src/lib.rs", spec);
        assert!(
            ["big-rope", "big_rope", "big-rope@1", "big-rope@1.20.3"]
                .into_iter()
                .all(is_named)
        );
        assert!(
            !["rope", "big-rope@1.2", "big-rope@2", "big-rope@", ""]
                .into_iter()
                .any(is_named)
        );
        assert!(!is_in_dependency("src/a@1/lib.rs", "a"));
    }
}
