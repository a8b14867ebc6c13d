//! Generic code whose types are limited to a few runs only at those.

use crate::cover::{Cover, Coverage, Instance};

/// A function that a program uses in more ways than this is taken as it is written.
const MOST_USED: usize = 32;

/// Covers that together stand for a generic one: one for each use that the program makes of its
/// root, or else for each impl of a trait that no other crate can implement.
pub fn covers(coverage: &Coverage, cover: &Cover) -> Option<impl Iterator<Item = Option<Cover>>> {
    let (index, root) = (coverage.index(), cover.root);
    (cover.instance == Instance::default() && index.program.is_generic(root)).then_some(())?;
    let is_narrower = |all: &Vec<Instance>| {
        (1..=MOST_USED).contains(&all.len()) && all.iter().all(|it| !it.types.0.is_empty())
    };
    let sealed = || {
        let all = index.program.all_instances(index.krate(root), root)?;
        Some(all.into_iter().map(Instance::from).collect())
    };
    let instances = index
        .effects
        .instances(root)
        .filter(is_narrower)
        .or_else(sealed)?;
    Some(instances.into_iter().map(|instance| {
        let narrowed = coverage.cover_as(cover.body, &cover.calls, cover.unroll, &instance);
        narrowed.ok()
    }))
}
