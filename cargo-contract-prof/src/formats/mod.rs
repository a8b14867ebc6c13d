//! The layouts of the files that users keep, or read with other programs. They have types of their
//! own, so that no change to the prover can change them unnoticed.

mod convert;
pub mod decision;
pub mod plan;
pub mod prune;
pub mod report;

/// The `name@version` that the name of a dependency's file starts with.
pub fn dependency_of(file: &str) -> Option<&str> {
    let (folder, _) = file.split_once('/')?;
    let (_, version) = folder.split_once('@')?;
    version
        .starts_with(|it: char| it.is_ascii_digit())
        .then_some(folder)
}
