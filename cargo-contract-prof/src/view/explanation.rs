//! Why a check goes or stays, in paragraphs.

use std::collections::BTreeMap;

use contract_prof_instrument::{CallSite, Check, CheckId, Inventory, When};
use contract_prof_prover::Ground;
use serde::Serialize;

use super::words::{grounds, one_line, rule, sentence};
use crate::figures::{counted, exact_count};
use crate::formats::decision::Decision;
use crate::formats::report::{CheckReport, Fact, Hardening, Mode, ProvedDecision};

/// A paragraph, and what the proof that it tells of rests on.
#[derive(Default, Serialize)]
pub struct Explanation {
    pub text: String,
    pub invariants: Vec<String>,
    pub facts: Vec<Fact>,
}

/// A check's proofs, after the grounds of its verdict unless they say the same.
pub fn explanations(check: &CheckReport) -> Vec<Explanation> {
    let plain = |text| Explanation {
        text,
        ..Explanation::default()
    };
    let mut explanations = proofs(&check.decisions);
    let reason = sentence(&check.finding.reason);
    if !explanations
        .iter()
        .any(|proof| proof.text.contains(&reason))
    {
        explanations.insert(0, plain(grounds(&check.finding)));
    } else if let Some(input) = &check.finding.counterexample {
        explanations.push(plain(format!(
            "Elsewhere it fails for {}.",
            one_line(input)
        )));
    }
    explanations.extend(check.hardening.as_ref().map(hardening).map(plain));
    explanations
}

/// Which evaluations a decision leaves out, and why that is safe. `route` says for which calls.
pub fn what_is_skipped(decision: &Decision, route: &str) -> String {
    let skip = decision.skip();
    let when = match &skip.when {
        _ if skip.is_total() => "Never evaluated".to_owned(),
        When::Always => "Skipped".to_owned(),
        When::InRange(guard) => format!("Skipped while `{guard}`"),
        When::Implied(premises) => match &premises.guard {
            Some(guard) => format!("Skipped on a function value that implies it, while `{guard}`"),
            None => "Skipped on a function value that implies it".to_owned(),
        },
        When::AfterFirst(_) => "Skipped after its first pass in a loop".to_owned(),
    };
    let (rule, reason) = (rule(decision.rule), sentence(&decision.reason));
    one_line(&format!("{when}{route} (rule `{rule}`). {reason}"))
}

/// One check's decisions. Those that differ only in their call sites are told once.
fn proofs(decisions: &[ProvedDecision]) -> Vec<Explanation> {
    let mut alike: BTreeMap<_, Vec<&ProvedDecision>> = BTreeMap::new();
    for proved @ ProvedDecision { decision, .. } in decisions {
        let key = (
            what_is_skipped(decision, ""),
            decision.route.len(),
            &decision.invariants,
        );
        alike.entry(key).or_default().push(proved);
    }
    alike.values().map(|it| proof(it)).collect()
}

fn proof(alike: &[&ProvedDecision]) -> Explanation {
    let decision = &alike[0].decision;
    let route = match (decision.route.len(), alike.len() as u64) {
        (0, _) => String::new(),
        (1, routes) => format!(" at {}", counted(routes, "call site")),
        (calls, routes) => format!(" along {} of {calls} calls", counted(routes, "chain")),
    };
    let mut facts = Vec::new();
    for fact in alike.iter().flat_map(|it| &it.facts) {
        let fact = Fact {
            text: sentence(&fact.text),
            ..fact.clone()
        };
        if !facts.contains(&fact) {
            facts.push(fact);
        }
    }
    Explanation {
        text: what_is_skipped(decision, &route),
        invariants: untold_invariants(decision, facts.iter().map(|it| &it.text)),
        facts,
    }
}

/// The invariants of a decision that none of its facts states.
pub fn untold_invariants<'a>(
    decision: &Decision,
    facts: impl Iterator<Item = &'a String> + Clone,
) -> Vec<String> {
    let invariants = decision.invariants.iter().map(|it| one_line(it));
    invariants
        .filter(|it| !facts.clone().any(|fact| fact.contains(&format!("`{it}`"))))
        .collect()
}

/// What a proof rests on, in words and with today's lines.
pub fn facts(inventory: &Inventory, check: CheckId, grounds: &[Ground]) -> Vec<Fact> {
    let line_of = |function: &str| {
        inventory.position_of_function(function, &inventory.check(check)?.position.file)
    };
    let fact = |ground: &Ground| {
        let (text, position) = match ground {
            &Ground::Check(id) => {
                let Check {
                    condition,
                    function,
                    position,
                    ..
                } = inventory.check(id)?;
                (
                    format!("`{condition}` has passed in `{function}`"),
                    Some(position.clone()),
                )
            }
            &Ground::Call(id) => {
                let CallSite {
                    function,
                    callee,
                    position,
                    ..
                } = inventory.site(id)?;
                (
                    format!("it rests on the call of `{callee}` in `{function}`"),
                    Some(position.clone()),
                )
            }
            Ground::Function(function) => (
                format!("it rests on the code of `{function}`"),
                line_of(function),
            ),
            Ground::Invariant { function, formula } => (
                format!("a loop in `{function}` keeps `{formula}` true"),
                line_of(function),
            ),
        };
        let text = one_line(&text);
        Some(Fact { text, position })
    };
    grounds.iter().filter_map(fact).collect()
}

fn hardening(hardening: &Hardening) -> String {
    let mode = match (hardening.mode, hardening.one_in) {
        (Mode::Proved, _) => "it is proved, and never evaluated".to_owned(),
        (Mode::On, _) => "it is on".to_owned(),
        (Mode::Sampled, None) => "it is sampled".to_owned(),
        (Mode::Sampled, Some(gap)) => format!(
            "it is evaluated about once in {} times",
            exact_count(gap.into())
        ),
        (Mode::Off, _) => "it is off".to_owned(),
    };
    let reason = sentence(hardening.mode_reason.as_deref().unwrap_or_default());
    one_line(&format!("In the hardened build {mode}. {reason}"))
}
