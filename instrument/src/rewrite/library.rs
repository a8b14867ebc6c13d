//! What each flavour puts round `Contract::new(..)`. The predicates themselves are never edited:
//! the library tells them apart by their types.

use std::collections::{BTreeMap, BTreeSet};

use super::code::{Code, TOKEN, Treatment, literal};
use super::edits::Rank;
use super::{Files, Rewriter, guard};
use crate::dialect::library::WRAP;
use crate::layout::{Callee, Form};
use crate::marks::{PREDICATE, PREDICATE_PARAMETERS};
use crate::{CheckId, CheckKind, Guard, Inventory, Premises, Skip, When};

impl<'a> Rewriter<'a> {
    pub(super) fn predicates(&self, files: &mut Files<'a>) {
        let mut proofs: BTreeMap<CheckId, Vec<String>> = BTreeMap::new();
        let mut functions = BTreeSet::new();
        for skip in &self.plan.skips {
            if let Some(premises) =
                premises(skip).filter(|_| self.inventory.is_predicate(skip.check))
            {
                proofs.entry(skip.check).or_default().push(proof(&premises));
                for &premise in &premises.predicates {
                    proofs.entry(premise).or_default();
                }
                functions.extend(premises.function);
            }
        }
        for (&id, place) in &self.layout.checks {
            let Form::Predicate { call } = &place.form else {
                continue;
            };
            let check = &self.inventory.checks[&id];
            let (file, code) = (
                check.position.file.as_str(),
                self.code(&check.position.file),
            );
            let side = if check.kind == CheckKind::Requires {
                "pre"
            } else {
                "post"
            };
            let prove = |proofs: &str| format!(".__prove_{side}({}, &[{proofs}])", literal(id.0));
            let after = match (self.treatment(id), proofs.get(&id)) {
                (Some(Treatment::Probe), _) => format!(".__probe_{side}({})", probe(code, id)),
                (Some(Treatment::Mark), _) => {
                    let mark = format!(" {}({}, ", code.library(PREDICATE), literal(id.0));
                    files
                        .entry(file)
                        .or_default()
                        .insert(call.start, Rank::Before, mark);
                    ")".to_owned()
                }
                (Some(Treatment::Skip), _) => prove(&proof(&Premises::default())),
                (_, Some(proofs)) => prove(&proofs.join(", ")),
                (_, None) => continue,
            };
            files
                .entry(file)
                .or_default()
                .insert(call.end, Rank::After, after);
        }
        for id in functions {
            let place = &self.layout.sites[&id];
            let edits = files
                .entry(&self.inventory.sites[&id].position.file)
                .or_default();
            edits.redirect(place, "__wrap_known".to_owned(), &literal(id.0));
        }
    }
}

/// A skip as the library takes it, if it can.
fn premises(skip: &Skip) -> Option<Premises> {
    match &skip.when {
        _ if !skip.route.is_empty() => None,
        When::Always => Some(Premises::default()),
        When::InRange(guard) => Some(Premises {
            guard: Some(guard.clone()),
            ..Premises::default()
        }),
        When::Implied(premises) => Some(premises.clone()),
        When::AfterFirst(_) => None,
    }
}

fn probe(code: Code, id: CheckId) -> String {
    let (enter, leave) = code.probe(id);
    let (evaluate, passed) = ("__contract_prof_evaluate", "__contract_prof_passed");
    format!(
        "|{evaluate}| {{ let {TOKEN} = {enter}; let {passed} = {evaluate}(); {leave}; {passed} }}"
    )
}

fn proof(premises: &Premises) -> String {
    let predicates = premises.predicates.iter().map(|id| id.0);
    let ids: Vec<_> = predicates
        .chain(premises.function.map(|id| id.0))
        .map(literal)
        .collect();
    let guard = match &premises.guard {
        Some(guard) => format!(
            "Some({})",
            guard_closure(guard).expect("the skip can be applied")
        ),
        None => "None".to_owned(),
    };
    format!("(&[{}], {}, {guard})", ids.join(", "), premises.movable)
}

fn guard_closure(guard: &Guard) -> Result<String, String> {
    let test = guard::expression(
        guard,
        &PREDICATE_PARAMETERS.map(|name| Some(name.to_owned())),
    )?;
    Ok(format!("|{}| {test}", PREDICATE_PARAMETERS.join(", ")))
}

impl Inventory {
    /// Whether the library can be told of a skip.
    pub(super) fn can_tell_library(&self, skip: &Skip) -> Result<(), String> {
        let is_usable = |id: &CheckId| self.is_predicate(*id) && !self.is_fixed(*id);
        let is_wrap = |id| {
            let place = self.layout.sites.get(&id);
            place.is_some_and(|place| place.name == WRAP && matches!(place.callee, Callee::Method))
        };
        let premises = premises(skip).filter(|_| is_usable(&skip.check));
        let premises = premises.ok_or("its rule does not apply to this kind of check")?;
        if !premises.predicates.iter().all(is_usable) || !premises.function.is_none_or(is_wrap) {
            return Err("what implied it is no longer in the sources".to_owned());
        }
        premises
            .guard
            .iter()
            .try_for_each(|guard| guard_closure(guard).map(drop))
    }

    /// The files in which a skip's premises are given their names.
    pub(super) fn files_of_premises(&self, skip: &Skip) -> Vec<&str> {
        let When::Implied(premises) = &skip.when else {
            return Vec::new();
        };
        let predicates = premises
            .predicates
            .iter()
            .filter_map(|&id| Some(&self.check(id)?.position));
        let function = premises
            .function
            .and_then(|id| Some(&self.site(id)?.position));
        predicates
            .chain(function)
            .map(|position| position.file.as_str())
            .collect()
    }
}
