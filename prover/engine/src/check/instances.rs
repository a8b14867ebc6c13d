//! Generic code whose types are limited to a few runs only at those.

use crate::cover::{Cover, Coverage};

/// Covers that together stand for a generic one.
pub fn covers(coverage: &Coverage, cover: &Cover) -> Option<impl Iterator<Item = Option<Cover>>> {
    let index = coverage.index();
    (cover.instance.0.is_empty() && index.program.is_generic(cover.root)).then_some(())?;
    let instances = index
        .program
        .all_instances(index.krate(cover.root), cover.root)?;
    Some(instances.into_iter().map(|instance| {
        let narrowed = coverage.cover_as(cover.body, &cover.calls, cover.unroll, &instance);
        narrowed.ok()
    }))
}
