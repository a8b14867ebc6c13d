//! Finds the checks in Rust sources, and rewrites the sources with every line left in place.
//!
//! [`discover`] reads a workspace into an [`Inventory`], and [`Inventory::rewrite`] turns that into
//! the text of a [`Flavour`]. Rewritten code links to the crates of [`support`].

mod attribute;
mod dialect;
mod discover;
mod id;
mod inventory;
mod layout;
pub mod marks;
mod package;
mod rewrite;
mod skip;
pub mod support;
mod target;
mod tokens;

pub use discover::{
    Expansion, MAX_FILE_BYTES, MAX_NESTING, bare_tokens, discover, discover_dependency,
    discover_with,
};
pub use id::{CheckId, FunctionId, ScopeId, SiteId};
pub use inventory::{CallSite, Check, CheckKind, Inventory, Position, Warning};
pub use package::{Package, PackageName, normalize};
pub use rewrite::{Flavour, Gate, Harnesses};
pub use skip::{Access, Guard, Premises, RangeTest, Skip, When};
pub use target::{Dependency, Target, TargetKind};
