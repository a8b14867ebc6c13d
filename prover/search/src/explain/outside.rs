//! Looks for an input from outside that reaches a check and breaks it: through a program's entry,
//! or the public API of one of the workspace's libraries.

use std::collections::VecDeque;

use super::blockers::Known;
use super::inputs::scalar_inputs;
use super::refutation::{refute_any_instance, refute_cover};
use crate::Hindrance;
use crate::cover::Cover;
use crate::index::Index;
use crate::mir::{BodyId, BodyKind};
use crate::search::Search;
use crate::term::{Symbol, Term};

/// At most this many chains of calls are followed towards an entry, each at most so long.
const MOST_CHAINS: usize = 12;
const LONGEST_CHAIN: usize = 4;

/// Such an input, in words.
pub fn breaking_input(search: &Search, covers: &[Cover]) -> Option<String> {
    let index = search.index();
    let from = |cover: &Cover| {
        is_entry(index, cover.root).then_some(())?;
        let refutation = match index.program.krate(index.krate(cover.root)).is_library {
            true if reads_only_private_state(index, cover) => return None,
            true => refute_any_instance(search, cover),
            false => refute_cover(search, cover, Known::Outside),
        };
        match refutation {
            Hindrance::Breaks(input) if cover.calls.is_empty() => Some(input),
            Hindrance::Breaks(input) => {
                Some(format!("{input}, by way of {}", search.name(cover.root)))
            }
            _ => None,
        }
    };
    if let Some(input) = covers.iter().find_map(from) {
        return Some(input);
    }
    let longer = |cover: &Cover| {
        let callers = index.callers(cover.root).iter();
        let new = callers
            .filter(|point| cover.calls.len() < LONGEST_CHAIN && !cover.calls.contains(point));
        Vec::from_iter(new.map(|&point| (cover.body, [&[point], cover.calls.as_slice()].concat())))
    };
    // A predicate is called by the runtime library, and not through calls of its root.
    let climbing = covers.iter().filter(|_| !search.coverage.is_predicate());
    let mut pending: VecDeque<_> = climbing.flat_map(longer).collect();
    for _ in 0..MOST_CHAINS {
        let (body, calls) = pending.pop_front()?;
        let is_small = search.is_small_caller(calls[0]);
        if let Some(Ok(outer)) = is_small.then(|| search.coverage.cover(body, &calls, None)) {
            if let Some(input) = from(&outer) {
                return Some(input);
            }
            pending.extend(longer(&outer));
        }
    }
    None
}

/// Whether a check is about nothing but values with private fields, which a caller cannot choose.
fn reads_only_private_state(index: &Index, cover: &Cover) -> bool {
    let (program, krate) = (index.program, index.krate(cover.root));
    let Ok(body) = program.body(cover.root) else {
        return false;
    };
    let is_private = |Symbol(at): Symbol| {
        let parameter = body.locals[1..=body.parameters].get(at as usize);
        let adt = parameter.and_then(|ty| program.public_adt(krate, ty.peeled()));
        let mut fields = (adt.iter().flat_map(|it| &it.variants)).flat_map(|it| &it.fields);
        fields.any(|it| it.visible_in.is_some())
    };
    let formulas = cover.evaluations.iter().map(|it| &it.returns);
    let read = Vec::from_iter(
        scalar_inputs(&cover.trace, formulas)
            .iter()
            .flat_map(Term::symbols),
    );
    !read.is_empty() && read.into_iter().all(is_private)
}

/// Whether code that is not part of the build can call a function.
fn is_entry(index: &Index, id: BodyId) -> bool {
    let (info, krate) = (index.program.info(id), index.program.krate(index.krate(id)));
    matches!(info.kind, BodyKind::Function | BodyKind::Coroutine)
        && match krate.is_library {
            true => krate.is_member && info.visible_in.is_none(),
            false => info.is_entry,
        }
}
