//! Looks for an input from outside that reaches a check and breaks it: through a program's entry,
//! or the public API of one of the workspace's libraries.

use std::collections::VecDeque;

use super::blockers::Known;
use super::counterexample::scalar_inputs;
use super::{refute_any_instance, refute_cover};
use crate::Hindrance;
use crate::cover::{Cover, Instance};
use crate::exec::{Cause, Origin, Trace};
use crate::index::Index;
use crate::mir::{BodyId, BodyKind};
use crate::search::Search;
use crate::term::{Op, Symbol, Term};

/// At most this many chains of calls are followed towards an entry, each at most so long.
const MOST_CHAINS: usize = 12;
const LONGEST_CHAIN: usize = 4;
/// The modules through which a program gets its input.
const SOURCES: [&str; 4] = ["std::env::", "std::fs::", "std::io::", "std::net::"];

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
        let is_small =
            (search.engine()).is_small(index.function(calls[0].body), &Instance::default());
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

/// Whether a value is input from the outside world, or what the standard library has made of that.
pub fn is_from_outside(trace: &Trace, term: &Term) -> bool {
    let (mut pending, mut seen) = (vec![term.clone()], std::collections::BTreeSet::new());
    while let Some(term) = pending.pop() {
        if matches!(term.op(), Op::Apply(name) if !name.starts_with("std::")) {
            continue;
        }
        for symbol in term.symbols().into_iter().filter(|it| seen.insert(*it)) {
            match trace.origin(symbol) {
                Some(Origin::Unknown(Cause::Call { path, .. }, sources))
                    if path.starts_with("std::") =>
                {
                    if SOURCES.iter().any(|module| path.starts_with(module)) {
                        return true;
                    }
                    pending.extend(sources.iter().cloned());
                }
                _ => {}
            }
        }
    }
    false
}
