//! The tree that rustc runs in: our copy of each source file, among links to all else.
//!
//! It mirrors absolute paths, so rustc can be given cargo's own relative path, and `file!()` and
//! panic messages name the user's files.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;

/// A shadow of the file system.
#[derive(Clone, Debug)]
pub struct Shadow {
    /// What stands for `/`.
    pub top: PathBuf,
}

impl Shadow {
    /// Where an absolute path is mirrored.
    pub fn path(&self, original: &Path) -> PathBuf {
        self.top
            .join(original.strip_prefix("/").unwrap_or(original))
    }

    /// Gives each folder that leads to a source file a real folder here, and fills it with links.
    /// `sources` maps paths from `root` to their text. It must run before [`Shadow::write`], which
    /// could otherwise follow an old link into the user's own folders.
    pub fn lay_out(&self, root: &Path, sources: &BTreeMap<&str, &str>) -> Result<()> {
        let copies: BTreeSet<PathBuf> = sources.keys().map(|file| absolute(root, file)).collect();
        let parents = copies.iter().flat_map(|file| file.ancestors().skip(1));
        let folders: BTreeSet<&Path> = parents.chain(root.ancestors()).collect();
        let mentioned = names_after_parent_steps(sources.values().copied());
        for &folder in &folders {
            let mirror = self.path(folder);
            if mirror.is_symlink() || mirror.is_file() {
                files::remove(&mirror)?;
            }
            files::create_folder(&mirror)?;
            let is_ours = |name: &OsString| {
                let path = folder.join(name);
                copies.contains(&path) || folders.contains(&*path)
            };
            let mut links = self.neighbours(root, folder, &mentioned);
            links.retain(|name| !is_ours(name));
            for name in names_in(&mirror).into_iter().filter(|name| !is_ours(name)) {
                if !(mirror.join(&name).is_symlink() && links.remove(&name)) {
                    files::remove(&mirror.join(name))?;
                }
            }
            for name in links {
                files::link(&folder.join(&name), &mirror.join(name))?;
            }
        }
        Ok(())
    }

    /// Whether a source file has been written.
    pub fn has(&self, root: &Path, file: &str) -> bool {
        fs::symlink_metadata(self.path(&absolute(root, file))).is_ok_and(|it| it.is_file())
    }

    /// Puts a source file's text in place. An unchanged one keeps its time stamp.
    pub fn write(&self, root: &Path, file: &str, text: &str) -> Result<()> {
        files::write_if_changed(&self.path(&absolute(root, file)), text)
    }

    /// The entries of a folder that sources may reach. Links to the whole machine, to the
    /// repository or back to this tree would trap tools that walk `target`, so those are made only
    /// if a source names them.
    fn neighbours(
        &self,
        root: &Path,
        folder: &Path,
        mentioned: &BTreeSet<&str>,
    ) -> BTreeSet<OsString> {
        let named = mentioned.iter().filter(|name| folder.join(name).exists());
        let mut names: BTreeSet<OsString> = named.map(OsString::from).collect();
        if folder == root || !root.starts_with(folder) {
            let is_safe =
                |name: &OsString| name != ".git" && !self.top.starts_with(folder.join(name));
            names.extend(names_in(folder).into_iter().filter(is_safe));
        }
        names
    }
}

fn absolute(root: &Path, file: &str) -> PathBuf {
    files::normalize(&root.join(file))
}

fn names_in(folder: &Path) -> Vec<OsString> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name()).collect()
}

/// Each `name` of a `../name` in the texts.
fn names_after_parent_steps<'a>(texts: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    texts
        .flat_map(|text| text.split("../").skip(1))
        .filter_map(|rest| rest.split(['/', '"', '\n']).next())
        .filter(|name| !matches!(*name, "" | "." | ".."))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sync(shadow: &Shadow, root: &Path, sources: &[(&str, &str)]) {
        shadow
            .lay_out(root, &sources.iter().copied().collect())
            .unwrap();
        for (file, text) in sources {
            shadow.write(root, file, text).unwrap();
        }
    }

    #[test]
    fn a_folder_that_gains_a_source_stops_being_a_link() {
        let top = tempfile::tempdir().unwrap();
        let root = top.path().join("crate");
        for file in [
            "src/lib.rs",
            "src/later/mod.rs",
            "../named.txt",
            "../other.txt",
        ] {
            files::create_folder(&root).unwrap();
            files::write(&root.join(file), "original").unwrap();
        }
        let shadow = Shadow {
            top: root.join("target/tree"),
        };
        let read = |file| files::read(&shadow.path(&root).join(file)).ok();
        let lib = ("src/lib.rs", r#"include_str!("../../named.txt")"#);

        sync(&shadow, &root, &[lib]);
        assert_eq!(read("src/later/mod.rs").unwrap(), "original");
        assert_eq!(read("../named.txt").unwrap(), "original");
        assert_eq!(read("../other.txt"), None);
        assert!(!shadow.path(&root).join("target").exists());

        sync(&shadow, &root, &[lib, ("src/later/mod.rs", "rewritten")]);
        assert_eq!(read("src/later/mod.rs").unwrap(), "rewritten");
        assert_eq!(
            files::read(&root.join("src/later/mod.rs")).unwrap(),
            "original"
        );

        sync(&shadow, &root, &[lib]);
        assert_eq!(read("src/later/mod.rs").unwrap(), "original");
    }
}
