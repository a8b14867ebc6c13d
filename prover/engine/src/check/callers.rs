//! `site`, for every caller: a function whose calls are all known runs only as one of them.

use crate::cover::{Cover, Coverage};

/// Covers that together stand for one: one from each call of its root, if no other can exist.
pub fn covers(coverage: &Coverage, cover: &Cover) -> Option<impl Iterator<Item = Option<Cover>>> {
    let index = coverage.index();
    let callers = index.live_callers(cover.root);
    (!callers.is_empty() && index.knows_all_callers(cover.root)).then_some(())?;
    Some(callers.into_iter().map(|point| {
        let calls = [&[point], cover.calls.as_slice()].concat();
        coverage.cover(cover.body, &calls, cover.unroll).ok()
    }))
}
