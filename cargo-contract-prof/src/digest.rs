//! Fingerprints, for cache keys and for telling that something has changed.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// 128 bits of a BLAKE3 hash, in hexadecimal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(String);

impl Digest {
    /// Of some bytes.
    pub fn of_bytes(bytes: &[u8]) -> Digest {
        Digest::of_hash(blake3::hash(bytes))
    }

    /// Of what a file holds.
    pub fn of_file(path: &Path) -> Result<Digest> {
        let mut hasher = blake3::Hasher::new();
        (std::fs::File::open(path).and_then(|file| hasher.update_reader(file).map(drop)))
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Digest::of_hash(hasher.finalize()))
    }

    fn of_hash(hash: blake3::Hash) -> Digest {
        Digest(hash.to_hex()[..32].to_owned())
    }

    /// Of a value's JSON.
    pub fn of(value: &impl Serialize) -> Digest {
        Digest::of_bytes(&serde_json::to_vec(value).expect("keys hold only text and numbers"))
    }

    /// Of this executable, so that nothing cached outlives the code that made it.
    pub fn of_tool() -> &'static Digest {
        static TOOL: LazyLock<Digest> = LazyLock::new(|| {
            let path = std::env::current_exe().expect("a running program has a path");
            Digest::of_file(&path).expect("a running program can be read")
        });
        &TOOL
    }

    /// The hexadecimal digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
