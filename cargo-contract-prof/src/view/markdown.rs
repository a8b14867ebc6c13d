//! `prune.md`: the decisions for a reviewer. It is a list with one fact a line, so that a change
//! to one decision is a small diff.

use std::collections::BTreeMap;

use contract_prof_instrument::CheckId;

use super::figures::counted;
use super::words;
use crate::formats::prune::{PruneFile, PrunedBuild, StoredDecision};
use crate::formats::report::Cost;

const INTRODUCTION: &str = "\
# Pruned checks

`cargo contract-prof` writes this file from `prune.json`. A pruned build skips a check only where it
is proved to pass, without panic or effect, and it proves each decision again for the sources that it
builds. Times are from the run that last changed a decision.";

/// `prune.md`. A check has no costs if it was last measured on another machine.
pub fn prune_markdown(file: &PruneFile, costs: &BTreeMap<CheckId, Cost>) -> String {
    let mut blocks = vec![INTRODUCTION.to_owned()];
    for build in &file.builds {
        blocks.extend(section(build, costs));
    }
    if file.builds.is_empty() {
        blocks.push("No check is pruned.".to_owned());
    }
    blocks.join("\n\n") + "\n"
}

fn section(build: &PrunedBuild, costs: &BTreeMap<CheckId, Cost>) -> Vec<String> {
    let mut files: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for stored in &build.decisions {
        let check = (&stored.function, stored.decision.skip.check);
        files
            .entry(&stored.file)
            .or_default()
            .entry(check)
            .or_default()
            .push(stored);
    }
    let checks: usize = files.values().map(BTreeMap::len).sum();
    let command = build.command.name();
    let flags = words::build_flags(&build.configuration);
    let mut blocks = vec![
        format!("## {}", code(&format!("cargo {command} {flags}"))),
        format!(
            "{} skipped, in whole or in part.",
            counted(checks as u64, "check")
        ),
    ];
    for (file, checks) in files {
        blocks.push(format!("### {}", code(file)));
        let items = checks
            .iter()
            .map(|((_, id), decisions)| item(decisions, costs.get(id)));
        blocks.push(items.collect::<Vec<_>>().join("\n"));
    }
    blocks
}

fn item(decisions: &[&StoredDecision], cost: Option<&Cost>) -> String {
    let StoredDecision {
        function,
        kind,
        condition,
        ..
    } = decisions[0];
    let kind = words::kind(*kind);
    let mut lines = vec![format!("- {}: {kind} {}", code(function), code(condition))];
    for proof in words::proofs(decisions.iter().map(|stored| &stored.decision)) {
        lines.push(format!("  - {}", prose(&proof.text)));
        let invariants = proof.invariants.iter();
        lines.extend(invariants.map(|invariant| format!("    - Invariant: {}", code(invariant))));
    }
    let payoff = cost.map(words::payoff).filter(|payoff| !payoff.is_empty());
    lines.extend(payoff.map(|payoff| format!("  - {payoff}")));
    lines.join("\n")
}

/// A code span, fenced with more backticks than the text has in a row.
fn code(text: &str) -> String {
    let text = words::one_line(text);
    match text.split(|letter| letter != '`').map(str::len).max() {
        None | Some(0) => format!("`{text}`"),
        Some(run) => format!("{fence} {text} {fence}", fence = "`".repeat(run + 1)),
    }
}

/// Text in which only backticks have a meaning.
fn prose(text: &str) -> String {
    let pieces: Vec<&str> = text.split('`').collect();
    // Adjacent or unpaired backticks are a user's, and would open a span that we did not mean.
    if pieces.len().is_multiple_of(2) || text.contains("``") {
        return escaped(text);
    }
    let pieces = pieces.iter().enumerate();
    pieces
        .map(|(at, piece)| {
            if at % 2 == 1 {
                code(piece)
            } else {
                escaped(piece)
            }
        })
        .collect()
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if r"\`*_[]<>&|~$@#".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}
