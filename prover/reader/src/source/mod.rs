//! The items of each crate, read from its expanded source.

mod collect;
mod crates;
mod digest;
mod exports;
mod headers;
mod items;
mod lookup;
mod read;
mod split;
pub(crate) mod std_names;
mod types;
mod written;

pub(super) use items::*;
pub(super) use lookup::{Namespace, Target};
pub(super) use std_names::{canonical_foreign, is_standard, may_be_standard};
pub(super) use types::{Bound, TraitName};
pub(super) use written::{CALL_RESULT, Parameter};
