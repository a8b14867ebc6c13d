//! The layouts of the files that users keep, or read with other programs. They have types of their
//! own, so that no change to the prover can change them unnoticed.

mod convert;
pub mod decision;
pub mod plan;
pub mod prune;
pub mod report;

/// The `format` of a JSON file, which can be read whatever layout the rest has.
pub fn version_of(json: &[u8]) -> serde_json::Result<u32> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    serde_json::from_slice(json).map(|Header { format }| format)
}
