//! `wrap`: other predicates of a function value, or the function's own code, imply a predicate.
//!
//! Which contracts meet on one value is known only at run time. So this proves implications between
//! all that could meet, and the library applies those whose premises it finds.

use std::collections::BTreeSet;
use std::sync::Arc;

use contract_prof_instrument::marks::PREDICATE_PARAMETERS;
use contract_prof_instrument::{CheckId, Premises, When};

use super::coverage::Cover;
use super::{PATIENCE, Rules};
use crate::contracts::{Callable, Copies, Part, Role, only_wrappings};
use crate::exec::{Claim, ContractCall, Options, execute_contract};
use crate::mir::{Name, Ty};
use crate::proof::{Proof, Reach};
use crate::{Decision, Outcome, Rule};

/// At most this many predicates, and as many functions, are tried as premises: the nearest.
const MOST_CANDIDATES: usize = 24;
/// Each function or postcondition is tried with at most this many preconditions.
const MOST_HELPERS: usize = 4;
/// A range guard takes many queries, and is looked for under at most this many sets of premises.
const MOST_GUARDS: usize = 8;

impl<'a> Rules<'a> {
    /// Decides a predicate of a function contract.
    pub(super) fn decide_predicate(&self) -> Outcome {
        let covers = match self.own_covers(None) {
            Ok(covers) if covers.is_empty() => return Outcome::Inactive,
            Ok(covers) => covers,
            Err(why) => return Outcome::Unknown(why),
        };
        let always = self
            .establish(&covers, Reach::AllLoops, || !self.is_refuted(&covers))
            .and_then(|proof| {
                self.decision(
                    &[],
                    When::Always,
                    Rule::Body,
                    "it is true of every value".into(),
                    proof,
                )
            });
        if let Some(decision) = always {
            return Outcome::Skippable {
                decisions: vec![decision],
                completely: true,
            };
        }

        let (mut decisions, mut unproved) = (Vec::new(), Vec::new());
        for (alone, helped) in self.candidates() {
            match self.by_premises(&alone) {
                Some(decision) => decisions.push(decision),
                None => {
                    let before = decisions.len();
                    decisions.extend(
                        helped
                            .iter()
                            .filter_map(|premises| self.by_premises(premises)),
                    );
                    if decisions.len() == before {
                        unproved.push([alone].into_iter().chain(helped.into_iter().take(1)));
                    }
                }
            }
        }
        let completely = self.leaves_no_evaluation(&decisions);
        if !completely {
            if self.has_run_out.get() && self.limits.level < PATIENCE {
                return Outcome::OutOfEffort;
            }
            let plain = self.by_range(&covers);
            let guarded = |premises| self.by_premises_in_range(premises, plain.as_ref());
            decisions.extend(
                unproved
                    .into_iter()
                    .take(MOST_GUARDS)
                    .filter_map(|mut sets| sets.find_map(guarded)),
            );
            decisions.extend(plain);
        }
        if decisions.is_empty() {
            self.explain(&covers, crate::Effort::MOST.level())
        } else {
            Outcome::Skippable {
                decisions,
                completely,
            }
        }
    }

    /// Proves a stored implication again.
    pub(super) fn implication_holds(&self, premises: &Premises) -> bool {
        let holds = self.given(premises, |rules, covers| match &premises.guard {
            Some(guard) => rules.guard_holds(covers, guard).then_some(()),
            None => rules.establish(covers, Reach::AllLoops, || true).map(drop),
        });
        holds.is_some() && (!premises.movable || self.are_movable(premises))
    }

    /// One cover for each way in which compiled copies of the predicate and its premises can meet.
    pub(super) fn contract_covers(
        &self,
        claim: Claim,
        unroll: Option<usize>,
    ) -> Result<Vec<Cover>, String> {
        let library = self.index.library();
        let checks = [&self.check].into_iter().chain(&self.premises.predicates);
        checks
            .clone()
            .try_for_each(|&check| self.index.homes(check).map(drop))?;
        if !library.predicates.contains_key(&self.check) {
            return Ok(Vec::new());
        }
        let function = self
            .premises
            .function
            .iter()
            .map(|id| library.functions.get(id));
        let places: Option<Vec<_>> = checks
            .map(|id| library.predicates.get(id))
            .chain(function)
            .collect();
        let places = places.ok_or("what implied it is not in this build")?;

        let (mut covers, mut seen) = (Vec::new(), BTreeSet::new());
        for krate in 0..self.index.program.crates.len() {
            let parts = places.iter().map(|copies| self.copy_in(krate, copies));
            let Some(mut given) = parts.collect::<Result<Option<Vec<&Part>>, _>>()? else {
                continue;
            };
            if !seen.insert(given.iter().map(|part| part.call).collect::<Vec<_>>()) {
                continue;
            }
            let predicate = given.remove(0);
            if given
                .iter()
                .any(|part| part.types != predicate.types || part.role > predicate.role)
            {
                return Err("its premises no longer apply to the same values".into());
            }
            given.sort_by_key(|part| part.role);
            let call = ContractCall {
                krate,
                given,
                check: self.check,
                predicate,
                claim,
            };
            let trace = execute_contract(
                self.index,
                &call,
                Options {
                    unroll,
                    ..Options::default()
                },
            )?;
            let evaluations = trace
                .evaluations
                .iter()
                .filter(|each| each.check == self.check)
                .cloned()
                .collect();
            let home = self.index.function(predicate.call.body);
            covers.push(Cover {
                root: home,
                instance: Default::default(),
                home,
                calls: Vec::new(),
                trace: Arc::new(trace),
                evaluations,
            });
        }
        Ok(covers)
    }

    /// The position, name and type of each parameter, if the check is a predicate.
    pub(super) fn predicate_parameters(&self) -> Option<Vec<(usize, Name, Ty)>> {
        let part = self.first_copy(self.check)?;
        let count = if part.role == Role::Pre { 1 } else { 2 };
        let parameter = |at: usize| {
            (
                at,
                PREDICATE_PARAMETERS[at].into(),
                Ty::Shared(part.types[at].clone().into()),
            )
        };
        Some((0..count).map(parameter).collect())
    }

    /// The copy that a crate's programs would run.
    fn copy_in(&self, krate: usize, copies: &'a Copies) -> Result<Option<&'a Part>, String> {
        let is_linked = |part: &&Part| {
            self.index
                .linked(krate)
                .any(|linked| linked == self.index.krate(part.call.body))
        };
        let mut linked = copies.as_ref()?.iter().filter(is_linked);
        match (linked.next(), linked.next()) {
            (copy, None) => Ok(copy),
            _ => Err("it is compiled more than once into one program".into()),
        }
    }

    fn first_copy(&self, check: CheckId) -> Option<&'a Part> {
        self.index.inventory.is_predicate(check).then_some(())?;
        self.index
            .library()
            .predicates
            .get(&check)?
            .as_ref()
            .ok()?
            .first()
    }

    /// Each single premise of the right type, and the same with a precondition to help it.
    fn candidates(&self) -> Vec<(Premises, Vec<Premises>)> {
        let (library, Some(own)) = (self.index.library(), self.first_copy(self.check)) else {
            return Vec::new();
        };
        let mut predicates = nearest(
            own,
            library
                .predicates
                .iter()
                .filter(|(id, _)| **id != self.check),
        );
        predicates.truncate(MOST_CANDIDATES);
        let helped = |alone: Premises, by: &dyn Fn(&Part) -> bool| {
            let helpers = predicates
                .iter()
                .filter(|(_, part)| part.role == Role::Pre && by(part));
            let with = |(id, _): &(CheckId, _)| Premises {
                predicates: [&[*id], alone.predicates.as_slice()].concat(),
                ..alone.clone()
            };
            (
                alone.clone(),
                helpers.take(MOST_HELPERS).map(with).collect(),
            )
        };
        let functions = nearest(own, library.functions.iter())
            .into_iter()
            .take(MOST_CANDIDATES);
        let functions = functions.map(|(id, _)| {
            helped(
                Premises {
                    function: Some(id),
                    ..Premises::default()
                },
                &|_| true,
            )
        });
        let peers = predicates
            .iter()
            .filter(|(_, part)| part.role == own.role)
            .map(|(id, peer)| {
                let is_partner = |pre: &Part| {
                    peer.role == Role::Post && [own.call, peer.call].contains(&pre.call)
                };
                helped(
                    Premises {
                        predicates: vec![*id],
                        ..Premises::default()
                    },
                    &is_partner,
                )
            });
        functions.chain(peers).collect()
    }

    /// Runs the rules on this check under some premises.
    fn given<T>(
        &self,
        premises: &Premises,
        work: impl FnOnce(&Rules, &[Cover]) -> Option<T>,
    ) -> Option<T> {
        let rules = Rules {
            premises: premises.clone(),
            ..Rules::new(self.index, self.traces, self.check, self.limits, self.hints)
        };
        let found = work(&rules, &rules.own_covers(None).ok()?);
        self.has_run_out
            .set(self.has_run_out.get() || rules.has_run_out.get());
        found
    }

    fn by_premises(&self, premises: &Premises) -> Option<Decision> {
        let proof = self.given(premises, |rules, covers| {
            // Premises that never hold together imply anything, and save nothing.
            let is_reached = covers
                .iter()
                .any(|cover| rules.is_ever_reached(cover, &Vec::new()));
            is_reached
                .then(|| rules.establish(covers, Reach::AllLoops, || !rules.is_refuted(covers)))?
        })?;
        self.implication(premises.clone(), proof)
    }

    /// A guard that is of use beside the `plain` one, which needs no premises.
    fn by_premises_in_range(
        &self,
        premises: Premises,
        plain: Option<&Decision>,
    ) -> Option<Decision> {
        let when = self
            .given(&premises, |rules, covers| rules.by_range(covers))?
            .skip
            .when;
        let needs_premises = |guard| {
            self.own_covers(None)
                .is_ok_and(|covers| !self.guard_holds(&covers, guard))
        };
        match &when {
            When::InRange(guard) if plain.is_none() || needs_premises(guard) => self.implication(
                Premises {
                    guard: Some(guard.clone()),
                    ..premises
                },
                Proof::default(),
            ),
            _ => None,
        }
    }

    fn implication(&self, premises: Premises, proof: Proof) -> Option<Decision> {
        let function = premises.function.and_then(|id| {
            self.index
                .library()
                .functions
                .get(&id)?
                .as_ref()
                .ok()?
                .first()
        });
        let function = function.map(|part| match &part.callable {
            Callable::Item(item) => format!("the code of `{}`", item.name()),
            Callable::Closure(body) => format!("the code of a closure in {}", self.name(*body)),
        });
        let checks = premises
            .predicates
            .iter()
            .filter_map(|&id| self.index.inventory.check(id));
        let checks = checks.map(|check| format!("`{}` in `{}`", check.condition, check.function));
        let reason = format!(
            "it follows from {}",
            function
                .into_iter()
                .chain(checks)
                .collect::<Vec<_>>()
                .join(", given ")
        );
        let movable = self.are_movable(&premises);
        self.decision(
            &[],
            When::Implied(Premises {
                movable,
                ..premises
            }),
            Rule::Wrap,
            reason,
            proof,
        )
    }

    /// Whether the premise is one predicate that may be evaluated early, or twice.
    fn are_movable(&self, premises: &Premises) -> bool {
        let (&[premise], None) = (premises.predicates.as_slice(), premises.function) else {
            return false;
        };
        let rules = Rules::new(self.index, self.traces, premise, self.limits, &[]);
        let covers = rules.contract_covers(Claim::IsPure, None);
        covers.is_ok_and(|covers| {
            rules
                .establish(&covers, Reach::AllLoops, || false)
                .is_some()
        })
    }

    /// Whether the contract wraps only functions that imply this, its postcondition.
    fn leaves_no_evaluation(&self, decisions: &[Decision]) -> bool {
        let Some(Ok(copies)) = self.index.library().predicates.get(&self.check) else {
            return false;
        };
        let is_own = |id: &CheckId| {
            self.first_copy(*id)
                .is_some_and(|pre| pre.call == copies[0].call)
        };
        let implies = |site| {
            decisions.iter().any(|decision| {
                matches!(&decision.skip.when, When::Implied(premises)
                    if premises.function == Some(site) && premises.predicates.iter().all(is_own))
            })
        };
        let is_settled = |copy: &Part| {
            only_wrappings(self.index, copy.call)
                .is_some_and(|sites| sites.into_iter().all(implies))
        };
        !decisions.is_empty() && copies.iter().all(is_settled)
    }
}

/// The parts that can run before `own` on one function value: first those of its own contract,
/// then those of its own function.
fn nearest<'p, Id: Copy + 'p>(
    own: &Part,
    all: impl Iterator<Item = (&'p Id, &'p Copies)>,
) -> Vec<(Id, &'p Part)> {
    let parts = all.filter_map(|(id, copies)| Some((*id, copies.as_ref().ok()?.first()?)));
    let mut parts: Vec<_> = parts
        .filter(|(_, part)| part.types == own.types && part.role <= own.role)
        .collect();
    parts.sort_by_key(|(_, part)| {
        (
            part.call.body != own.call.body,
            part.call.block.abs_diff(own.call.block),
        )
    });
    parts
}
