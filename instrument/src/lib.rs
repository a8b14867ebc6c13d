//! Finds the checks in Rust sources, and rewrites the sources with every line left in place.

mod api;
mod id;
mod inventory;
pub mod marks;
mod skip;
pub mod support;
mod target;

pub use api::{Flavour, Warning, discover};
pub use id::{CheckId, FunctionId, ScopeId, SiteId};
pub use inventory::{CallSite, Check, CheckKind, Inventory, Position};
pub use skip::{Access, Guard, RangeTest, Skip, When};
pub use target::{Dependency, Target, TargetKind};
