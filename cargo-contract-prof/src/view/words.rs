//! The wording that all views share.

use std::collections::BTreeMap;

use contract_prof_instrument::{CheckKind, Position, When};
use contract_prof_prover::{Decision, Rule};
use serde::Serialize;

use super::figures::{counted, duration, percent, time};
use crate::formats::prune::Configuration;
use crate::formats::report::{CheckReport, Cost, Finding, ListedCheck, Verdict};

/// Users' text on one line, without characters that would steer a terminal.
pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// A line of source, with its tabs expanded and other control characters replaced.
pub fn printable(line: &str) -> String {
    let line = line.trim_start_matches('\u{feff}').replace('\t', "    ");
    line.replace(char::is_control, "\u{fffd}")
}

/// Text that ends in a full stop, unless it is empty.
pub fn sentence(text: &str) -> String {
    let text = one_line(text);
    let mut letters = text.trim_end_matches('.').chars();
    match letters.next() {
        Some(first) => format!("{}{}.", first.to_uppercase(), letters.as_str()),
        None => String::new(),
    }
}

pub fn place(position: &Position) -> String {
    printable(&position.to_string())
}

/// A check's kind and condition, such as `ensures odd(ret)`.
pub fn title(check: &ListedCheck) -> String {
    format!("{} {}", role(check), one_line(&check.condition))
}

/// A check's kind. An invariant has one place for all its methods, so it names the method.
pub fn role(check: &ListedCheck) -> String {
    let method = one_line(check.function.rsplit("::").next().unwrap_or_default());
    match check.kind {
        CheckKind::InvariantEntry => format!("invariant (before {method})"),
        CheckKind::InvariantExit => format!("invariant (after {method})"),
        other => kind(other).to_owned(),
    }
}

pub fn kind(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Requires => "requires",
        CheckKind::Ensures => "ensures",
        CheckKind::InvariantEntry => "invariant (entry)",
        CheckKind::InvariantExit => "invariant (exit)",
        CheckKind::Assert => "assert",
        CheckKind::Capture => "old",
    }
}

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pruned => "pruned",
        Verdict::Guarded => "guarded",
        Verdict::Needed => "needed",
        Verdict::Effectful => "effectful",
        Verdict::Unknown => "unknown",
        Verdict::NotAmortized => "not-amortized",
        Verdict::Unreached => "unreached",
        Verdict::Inactive => "inactive",
    }
}

pub fn rule(rule: Rule) -> &'static str {
    match rule {
        Rule::Body => "body",
        Rule::Range => "range",
        Rule::Site => "site",
        Rule::Once => "once",
        Rule::Frame => "frame",
        Rule::Loop => "loop",
        Rule::Invariant => "invariant",
        Rule::Wrap => "wrap",
    }
}

/// A verdict with its rule, such as `guarded (range)`.
pub fn outcome(finding: &Finding) -> String {
    match finding.rule {
        Some(by) => format!("{} ({})", verdict(finding.verdict), rule(by)),
        None => verdict(finding.verdict).to_owned(),
    }
}

/// The reason for a verdict, and the arguments that break the check unless it names them.
pub fn grounds(finding: &Finding) -> String {
    let reason = sentence(&finding.reason);
    match finding.counterexample.as_deref().map(one_line) {
        Some(input) if !reason.contains(&input) => format!("{reason} It fails for {input}."),
        _ => reason,
    }
}

/// A paragraph on why a check goes or stays, and the loop invariants that it rests on.
#[derive(Serialize)]
pub struct Explanation {
    pub text: String,
    pub invariants: Vec<String>,
}

/// A check's proofs, after the grounds of its verdict unless they say the same.
pub fn explanations(check: &CheckReport) -> Vec<Explanation> {
    let mut explanations = proofs(&check.decisions);
    let Finding {
        reason,
        counterexample,
        ..
    } = &check.finding;
    let plain = |text| Explanation {
        text,
        invariants: Vec::new(),
    };
    if !explanations
        .iter()
        .any(|proof| proof.text.contains(&sentence(reason)))
    {
        explanations.insert(0, plain(grounds(&check.finding)));
    } else if let Some(input) = counterexample {
        explanations.push(plain(format!(
            "Elsewhere it fails for {}.",
            one_line(input)
        )));
    }
    explanations
}

/// One check's decisions. Those that differ only in their call sites are told once.
pub fn proofs<'a>(decisions: impl IntoIterator<Item = &'a Decision>) -> Vec<Explanation> {
    let mut alike: BTreeMap<_, (&Decision, u64)> = BTreeMap::new();
    for decision in decisions {
        let key = (proof(decision, 1), &decision.invariants);
        alike.entry(key).or_insert((decision, 0)).1 += 1;
    }
    let explain = |(decision, routes): (&Decision, u64)| Explanation {
        text: proof(decision, routes),
        invariants: decision.invariants.iter().map(|it| one_line(it)).collect(),
    };
    alike.into_values().map(explain).collect()
}

/// Which evaluations a decision leaves out, and why that is safe.
fn proof(decision: &Decision, routes: u64) -> String {
    let when = match &decision.skip.when {
        _ if decision.skip.is_total() => "Never evaluated".to_owned(),
        When::Always => "Skipped".to_owned(),
        When::InRange(guard) => format!("Skipped while `{guard}`"),
        When::Implied(premises) => match &premises.guard {
            Some(guard) => format!("Skipped on a function value that implies it, while `{guard}`"),
            None => "Skipped on a function value that implies it".to_owned(),
        },
        When::AfterFirst(_) => "Skipped after its first pass in a loop".to_owned(),
    };
    let route = match decision.skip.route.len() {
        0 => String::new(),
        1 => format!(" at {}", counted(routes, "call site")),
        calls => format!(" along {} of {calls} calls", counted(routes, "chain")),
    };
    let (rule, reason) = (rule(decision.rule), sentence(&decision.reason));
    one_line(&format!("{when}{route} (rule `{rule}`). {reason}"))
}

/// What the evaluations cost. Empty if there were none.
pub fn overhead(cost: &Cost, run_ns: u64) -> String {
    if cost.evaluations == 0 {
        return String::new();
    }
    let evaluations = counted(cost.evaluations, "evaluation");
    let total = duration(cost.total_ns as f64);
    if cost.below_resolution {
        return format!("{evaluations} took at most {total}: each is too quick for the clock.");
    }
    let each = duration(cost.total_ns as f64 / cost.evaluations as f64);
    match run_ns {
        0 => format!("{evaluations} took {total}, {each} each."),
        _ => {
            let share = percent(cost.total_ns, run_ns);
            format!("{evaluations} took {total}, {each} each and {share} of the run.")
        }
    }
}

/// What pruning saves, against what the solver spent. Empty if it did neither.
pub fn payoff(cost: &Cost) -> String {
    let mut sentences = Vec::new();
    if cost.saved_ns > 0 {
        let saved = time(cost.saved_ns, cost.below_resolution);
        sentences.push(format!("Pruning saves {saved} a run."));
    }
    if cost.solver_ns > 0 {
        let spent = duration(cost.solver_ns as f64);
        sentences.push(match cost.break_even_calls {
            Some(calls) => {
                let calls = counted(calls, "call");
                format!("The solver took {spent}, which is paid back after {calls}.")
            }
            None => format!("The solver took {spent}."),
        });
    }
    sentences.join(" ")
}

/// The cargo flags that select a build.
pub fn build_flags(build: &Configuration) -> String {
    let mut flags = vec![format!("--profile {}", build.profile)];
    flags.extend(build.packages.iter().map(|name| format!("-p {name}")));
    flags.extend(build.features.iter().map(|name| format!("-F {name}")));
    flags.extend(build.all_features.then(|| "--all-features".to_owned()));
    flags.extend(
        build
            .no_default_features
            .then(|| "--no-default-features".to_owned()),
    );
    flags.extend(build.target.iter().map(|name| format!("--target {name}")));
    flags.join(" ")
}
