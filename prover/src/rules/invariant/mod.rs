//! `invariant`: every value of a type has a property, since all code that can set its private
//! fields restores it before other code can look.
//!
//! The properties are guessed from the checks in the type's methods. Those that some function
//! fails to keep are dropped until the rest are kept by all.

mod keepers;
mod loopholes;

use std::collections::BTreeSet;

use contract_prof_instrument::{CheckId, CheckKind, When};

use super::Rules;
use super::coverage::Cover;
use crate::exec::{BEHIND, Evaluation, Focus};
use crate::mir::{AdtKind, Body, BodyId, Name, Ty};
use crate::proof::{Obligation, Proof};
use crate::term::{Key, Op, Symbol, Term};
use crate::{Decision, Rule};

/// At most this many checks are tried as the type's invariant.
const MOST_PROPERTIES: usize = 8;
/// What a property is said of.
const SUBJECT: Symbol = Symbol(1 << 29);

fn without_reference(ty: &Ty) -> &Ty {
    match ty {
        Ty::Shared(target) | Ty::Unique(target) => target,
        _ => ty,
    }
}

/// That the properties hold of each parameter of the type.
fn assumed(body: &Body, ty: &Ty, properties: &[Term]) -> Vec<Term> {
    let parameters = body.locals[1..=body.parameters]
        .iter()
        .zip(0..)
        .filter(|(own, _)| without_reference(own) == ty);
    parameters
        .flat_map(|(_, position)| {
            properties
                .iter()
                .map(move |property| property.assign(SUBJECT, &Term::symbol(Symbol(position))))
        })
        .collect()
}

/// The fields of the subject that a property reads, unless it takes the subject whole.
fn fields_read(property: &Term) -> Option<BTreeSet<usize>> {
    let (mut fields, mut is_whole, subject) = (BTreeSet::new(), false, Term::symbol(SUBJECT));
    property.walk(&mut |term| match (term.op(), term.args()) {
        (Op::Field(Key::Field(index)), [whole]) if *whole == subject => {
            fields.insert(*index);
            false
        }
        _ => {
            is_whole |= *term == subject;
            true
        }
    });
    Some(fields).filter(|fields| !is_whole && !fields.is_empty())
}

impl Rules<'_> {
    pub(super) fn by_type_invariant(&self, covers: &[Cover]) -> Option<Decision> {
        let (mut proof, mut name) = (Proof::default(), String::new());
        for cover in covers {
            let body = self
                .index
                .program
                .body(cover.root)
                .ok()
                .filter(|body| body.parameters > 0 && self.index.maker(cover.root).is_none())?;
            let ty = without_reference(&body.locals[1]);
            let prove_from = |properties: &[Term]| {
                self.note(
                    self.prover(cover.root, &cover.trace, &assumed(body, ty, properties))
                        .prove(&cover.obligations(), || true),
                )
            };
            let is_about_self = |each: &Evaluation| {
                each.at
                    .path
                    .iter()
                    .chain([&each.returns])
                    .any(|it| it.mentions(Symbol(0)))
            };
            cover.evaluations.iter().any(is_about_self).then_some(())?;
            let mut properties = self.properties(cover.root, ty)?;
            prove_from(&properties)?;
            proof.absorb(self.keep_inductive(cover.root, ty, &mut properties)?);
            proof.absorb(prove_from(&properties)?);
            name = crate::describe::ty(ty);
        }
        self.decision(
            &[],
            When::Always,
            Rule::Invariant,
            format!("every way to make or change a `{name}` keeps what it needs"),
            proof,
        )
    }

    /// The module outside which some fields of a struct cannot be named.
    fn privacy(&self, krate: usize, ty: &Ty, fields: &BTreeSet<usize>) -> Option<Name> {
        let adt = self
            .index
            .program
            .adt(krate, ty)
            .filter(|adt| adt.kind == AdtKind::Struct && adt.krate == Some(krate))?;
        let scopes = fields
            .iter()
            .map(|&index| adt.variants.first()?.fields.get(index)?.visible_in.clone());
        scopes
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .min_by_key(|scope| scope.len())
    }

    /// What the checks in the type's methods say of their `self` alone, this check first.
    fn properties(&self, method: BodyId, ty: &Ty) -> Option<Vec<Term>> {
        let (program, krate) = (self.index.program, self.index.krate(method));
        let Ty::Adt(_, arguments) = ty else {
            return None;
        };
        program.adt(krate, ty).filter(|adt| {
            adt.krate == Some(krate)
                && arguments
                    .iter()
                    .all(|argument| matches!(argument, Ty::Param(_)))
        })?;
        let is_method = |id: &BodyId| {
            program
                .body(*id)
                .is_ok_and(|body| body.parameters > 0 && without_reference(&body.locals[1]) == ty)
        };
        let methods = self.index.checked_bodies(krate).filter(is_method);
        let checks = methods.flat_map(|id| {
            self.index
                .checks_in(id)
                .iter()
                .map(move |&check| (id, check))
        });
        let mut conditions = BTreeSet::new();
        let is_new = |(_, check): &(BodyId, CheckId)| {
            self.index.inventory.check(*check).is_some_and(|check| {
                check.kind != CheckKind::Capture && conditions.insert(&check.condition)
            })
        };
        let sources = [(method, self.check)]
            .into_iter()
            .chain(checks)
            .filter(is_new)
            .take(4 * MOST_PROPERTIES);
        let mut properties: Vec<Term> = Vec::new();
        let conjuncts = |(id, check)| {
            let parts = self
                .isolate(id, check)
                .map(|formula| formula.conjuncts().to_vec());
            parts.into_iter().flatten().map(move |part| (id, part))
        };
        for (source, property) in sources.flat_map(conjuncts) {
            let is_foreign = |part: &Term| match part.op() {
                Op::Symbol(symbol) => *symbol != SUBJECT,
                Op::Apply(name) if &**name == BEHIND => true,
                // An unknown function's name may hold parameters, which mean other types elsewhere.
                Op::Apply(name) => {
                    program.is_generic(source)
                        && !arguments.contains(&Ty::Param(name.clone()))
                        && !["loop", "state"].contains(&crate::describe::function_name(name))
                }
                _ => false,
            };
            let is_private = fields_read(&property)
                .is_some_and(|fields| self.privacy(krate, ty, &fields).is_some());
            if is_private && !property.contains(is_foreign) && !properties.contains(&property) {
                properties.push(property);
            }
        }
        properties.truncate(2 * MOST_PROPERTIES);
        Some(properties).filter(|properties| !properties.is_empty())
    }

    /// A check's formula for an arbitrary `self`.
    fn isolate(&self, method: BodyId, check: CheckId) -> Option<Term> {
        let focus = Focus {
            calls: Vec::new(),
            home: method,
            check,
        };
        let trace = self.traces.isolated(self.index, focus).ok()?;
        let own = trace
            .evaluations
            .last()
            .filter(|each| each.check == check)?;
        Some(own.returns.assign(trace.isolated?, &Term::symbol(SUBJECT)))
    }

    /// Drops the properties that some function does not keep.
    fn keep_inductive(&self, method: BodyId, ty: &Ty, properties: &mut Vec<Term>) -> Option<Proof> {
        let krate = self.index.krate(method);
        let sees_unwinding = self.sees_unwinding(krate);
        // A field that something sets unseen takes only the properties that read it along.
        let mut verdicts = std::collections::BTreeMap::new();
        properties.retain(|property| {
            fields_read(property).is_some_and(|fields| {
                *verdicts
                    .entry(fields.clone())
                    .or_insert_with(|| self.keepers(method, ty, fields).is_some())
            })
        });
        let keepers = self.keepers(
            method,
            ty,
            properties
                .iter()
                .filter_map(fields_read)
                .flatten()
                .collect(),
        )?;
        loop {
            let (before, mut proof) = (properties.len(), Proof::default());
            for keeper in &keepers {
                let assumptions = assumed(self.index.program.body(keeper.id).ok()?, ty, properties);
                let prover = self.prover(keeper.id, &keeper.trace, &assumptions);
                let handovers = || {
                    keeper
                        .trace
                        .handovers
                        .iter()
                        .filter(|handover| sees_unwinding || !handover.by_unwinding)
                };
                properties.retain(|property| {
                    let goals = handovers().map(|handover| Obligation {
                        at: handover.at.clone(),
                        goal: property.assign(SUBJECT, &handover.value),
                    });
                    let open: Vec<Obligation> = goals
                        .filter(|obligation| !assumptions.contains(&obligation.goal))
                        .collect();
                    self.note(prover.prove(&open, || true))
                        .map(|own| proof.absorb(own))
                        .is_some()
                });
            }
            if properties.len() == before {
                return Some(proof);
            }
        }
    }
}
