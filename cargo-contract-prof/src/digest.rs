//! Fingerprints, for cache keys and for telling that something has changed.

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// 128 bits of a BLAKE3 hash, in hexadecimal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(String);

impl Digest {
    /// Of some bytes.
    pub fn of_bytes(bytes: &[u8]) -> Digest {
        Digest(blake3::hash(bytes).to_hex()[..32].to_owned())
    }

    /// Of a value's JSON.
    pub fn of(value: &impl Serialize) -> Digest {
        Digest::of_bytes(&serde_json::to_vec(value).expect("keys hold only text and numbers"))
    }

    /// Of this executable, so that nothing cached outlives the code that made it.
    pub fn of_tool() -> &'static Digest {
        static TOOL: LazyLock<Digest> = LazyLock::new(|| {
            let file = std::env::current_exe().and_then(std::fs::metadata).ok();
            let stamp = file.map(|file| (file.len(), file.modified().ok()));
            Digest::of(&(env!("CARGO_PKG_VERSION"), format!("{stamp:?}")))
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
