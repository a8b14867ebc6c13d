//! Contracts that say less than they seem to. Nothing is skipped for that: it is only reported.

use contract_prof_instrument::{CheckId, CheckKind};

use crate::exec::{Evaluation, Moment, Options, Trace, execute};
use crate::mir::Ty;

use crate::search::Search;
use crate::term::{Key, Term};

/// How the check is vacuous, in a sentence, if that can be proved.
pub fn vacuity(search: &Search) -> Option<String> {
    let inventory = search.index().inventory;
    let check = inventory
        .check(search.coverage.check)
        .filter(|it| inventory.is_clause(it.id))?;
    match check.kind {
        CheckKind::Requires => is_unsatisfiable(search).then(|| {
            "no arguments satisfy the precondition, so the function can never be called".into()
        }),
        CheckKind::Ensures => sufficient_emptiness(search).map(|result| {
            format!("{result} would satisfy every postcondition here, whatever the arguments")
        }),
        _ => None,
    }
}

fn always(search: &Search, trace: &Trace, at: &Moment, goal: Term) -> Option<bool> {
    search.reasoner(trace, &[]).holds_at(at, goal).ok()
}

/// Whether the check is reached, and fails whenever it is.
fn is_unsatisfiable(search: &Search) -> bool {
    let covers = search.coverage.own(None).unwrap_or_default();
    covers.iter().any(|cover| {
        let [only] = &cover.evaluations[..] else {
            return false;
        };
        let always = |goal| always(search, &cover.trace, &only.at, goal);
        always(only.returns.not()) == Some(true) && always(Term::bool(false)) == Some(false)
    })
}

/// The empty result that passes all of the function's postconditions. It is reported once, at
/// the first of those that read the result.
fn sufficient_emptiness(search: &Search) -> Option<&'static str> {
    let root = search.index().function(
        *search
            .index()
            .bodies_with(search.coverage.check)
            .ok()?
            .first()?,
    );
    let (name, size) = emptiness(&search.index().program.body(root).ok()?.locals[0])?;
    let options = Options {
        forgets_result: true,
        ..search.engine().options()
    };
    let trace = execute(search.index(), root, options).ok()?;
    let result = trace.result?;
    let is_postcondition = |id: CheckId| {
        (search.index().inventory.check(id)).is_some_and(|it| it.kind == CheckKind::Ensures)
    };
    let reading: Vec<&Evaluation> = (trace.evaluations.iter())
        .filter(|each| each.calls.is_empty() && is_postcondition(each.check))
        .filter(|each| !each.returns.predates(result))
        .collect();
    (reading.first()?.check == search.coverage.check).then_some(())?;

    let any = Term::symbol(result);
    let empty = any.with([(size.clone(), Term::int(0))]);
    let passes = |each: &&Evaluation| {
        let path = each.at.path.iter().map(|it| it.assign(result, &empty));
        let at = Moment {
            path: path.collect(),
            ..each.at
        };
        always(search, &trace, &at, each.returns.assign(result, &empty)) == Some(true)
    };
    // A contract that asks for an empty result means just what it says.
    let asks_for_it = |each: &&Evaluation| {
        let is_size = |it: &Term| it.is_int() && *it.uncoerced() == any.field(&size);
        let size = each.returns.find(&mut |it| is_size(it).then(|| it.clone()));
        size.is_some_and(|size| {
            let goal = each.returns.implies(&size.is_zero());
            always(search, &trace, &each.at, goal) == Some(true)
        })
    };
    (reading.iter().all(passes) && !reading.iter().any(asks_for_it)).then_some(name)
}

/// What a type's empty value is called, and the part of it that is zero.
fn emptiness(ty: &Ty) -> Option<(&'static str, Key)> {
    let has_length = match ty {
        Ty::Shared(target) => return emptiness(target),
        Ty::Adt(path, _) if &**path == "std::option::Option" => {
            return Some(("a result of `None`", Key::Tag));
        }
        Ty::Adt(path, _) => {
            matches!(&**path, "std::vec::Vec" | "std::string::String")
                || path.starts_with("std::collections::")
        }
        _ => matches!(ty, Ty::Str | Ty::Slice(_)),
    };
    has_length.then_some(("an empty result", Key::Len))
}
