//! Why a check goes or stays, in paragraphs.

use std::collections::BTreeMap;

use contract_prof_instrument::{Position, When};
use serde::Serialize;

use super::figures::{counted, exact_count};
use super::words::{grounds, one_line, rule, sentence};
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
    for proved in alike {
        let calls = proved.calls.iter().enumerate().map(|(at, it)| call(at, it));
        let own = proved.facts.iter().map(|fact| Fact {
            text: sentence(&fact.text),
            ..fact.clone()
        });
        let new = Vec::from_iter(calls.chain(own.filter(|it| !facts.contains(it))));
        facts.extend(new);
    }
    Explanation {
        text: what_is_skipped(decision, &route),
        invariants: decision.invariants.iter().map(|it| one_line(it)).collect(),
        facts,
    }
}

fn call(at: usize, position: &Position) -> Fact {
    let text = if at == 0 {
        "It is skipped for this call."
    } else {
        "That leads to this call."
    };
    Fact {
        text: text.to_owned(),
        position: Some(position.clone()),
    }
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
