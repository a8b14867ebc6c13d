//! One variant's two folders: the one that cargo builds into, and the one through which the command
//! and the rustc wrapper talk.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::digest::Digest;
use crate::files;

/// The name under which this executable acts as the wrapper.
const WRAPPER: &str = "contract-prof-rustc";

/// A variant's folders.
#[derive(Clone, Debug)]
pub struct Stage {
    /// Locked by the command while it changes the stage, and shared by wrappers while they read it.
    pub folder: PathBuf,
    /// Cargo's target folder.
    pub target: PathBuf,
    /// What the stages of a workspace keep for each other.
    pub common: PathBuf,
}

impl Stage {
    /// The stage of this name in a workspace's scratch folder.
    pub fn new(scratch: &Path, name: impl AsRef<Path>) -> Stage {
        Stage {
            folder: scratch.join("stages").join(&name),
            target: scratch.join(name),
            common: scratch.join("stages/common"),
        }
    }

    /// Removes every stage in a scratch folder.
    pub fn remove_all(scratch: &Path) -> Result<()> {
        for entry in scratch.join("stages").read_dir().into_iter().flatten() {
            let stage = Stage::new(scratch, entry?.file_name());
            files::remove(&stage.target)?;
            files::remove(&stage.folder)?;
        }
        Ok(())
    }

    /// The stage whose wrapper has this path, if it is a wrapper's.
    pub fn of_wrapper(program: &Path) -> Option<Stage> {
        let folder = program.parent().filter(|_| program.ends_with(WRAPPER))?;
        Some(Stage::new(folder.ancestors().nth(2)?, folder.file_name()?))
    }

    /// The link to this executable that cargo calls.
    pub fn wrapper(&self) -> PathBuf {
        self.folder.join(WRAPPER)
    }

    /// The [`WrapperConfig`](super::config::WrapperConfig).
    pub fn config(&self) -> PathBuf {
        self.folder.join("config")
    }

    /// Names a folder outside the stage in which cargo has compiled one of our crates.
    pub fn strays(&self) -> PathBuf {
        self.folder.join("strays")
    }

    /// The folder of rewritten sources.
    pub fn texts(&self) -> PathBuf {
        self.folder.join("texts")
    }

    /// The rewritten source with this content.
    pub fn text(&self, content: &Digest) -> PathBuf {
        self.texts().join(format!("{content}.rs"))
    }

    /// The folder of [`Record`](super::record::Record)s.
    pub fn records(&self) -> PathBuf {
        self.folder.join("units")
    }

    /// The files of a record's MIR and expanded source.
    pub fn dump_files(&self, record: &str) -> [PathBuf; 2] {
        ["mir", "rs"].map(|extension| self.folder.join(format!("dumps/{record}.{extension}")))
    }

    /// Of a file that a build script has made, which may name its own folder.
    pub fn digest_of_generated(&self, path: &Path) -> std::io::Result<Digest> {
        Ok(match String::from_utf8(std::fs::read(path)?) {
            Ok(text) => Digest::of_bytes(self.anonymous(&text).as_bytes()),
            Err(other) => Digest::of_bytes(other.as_bytes()),
        })
    }

    /// A text in which the target folders of all stages read alike, in Rust's literals too.
    pub fn anonymous(&self, text: &str) -> String {
        let without = |text: &str, scratch: &str| {
            let mut parts = text.split(scratch);
            let start = parts.next();
            let less_name =
                parts.map(|it| it.trim_start_matches(|c: char| c.is_alphabetic() || c == '-'));
            Vec::from_iter(start.into_iter().chain(less_name)).join("\0")
        };
        let scratch = self.target.with_file_name("");
        let scratch = scratch.to_string_lossy();
        without(
            &without(text, &scratch),
            &scratch.escape_default().to_string(),
        )
    }
}
