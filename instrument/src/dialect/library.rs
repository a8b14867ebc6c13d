//! The function contracts of `contract-prof-runtime`: `Contract::new(pre, post).wrap(function)`.

use crate::layout::{Aliases, Layout};

/// The method that puts a function under a contract.
pub const WRAP: &str = "wrap";

const PACKAGE: &str = "contract-prof-runtime";

/// Whether a path, given by its segments, is the library's `Contract::new` in this file.
///
/// It goes by name, so that re-exports work. Where the workspace has a `Contract` of its own, only
/// a path from the library's root counts.
pub fn is_constructor(
    segments: &[String],
    (layout, file): (&Layout, &str),
    aliases: &Aliases,
    is_own_type: impl Fn(&str) -> bool,
) -> bool {
    let [.., ty, function] = segments else {
        return false;
    };
    function == "new"
        && aliases.meanings(ty).contains(&"Contract")
        && layout.targets_of(file).all(|target| {
            let mut dependencies = target.dependencies.iter();
            dependencies.any(|dependency| {
                let is_rooted = segments[0] == dependency.name.replace('-', "_");
                dependency.package == PACKAGE && (is_rooted || !is_own_type(ty))
            })
        })
}
