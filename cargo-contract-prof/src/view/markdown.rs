//! `prune.md`: the decisions for a reviewer. Each line depends on one decision alone, and none counts
//! or times anything, so two branches merge here whenever they merge in `prune.json`.

use super::explanation::{untold_invariants, what_is_skipped};
use super::words;
use crate::formats::prune::{Loss, PruneFile, StoredDecision};
use crate::workspace::dependency_file::DependencyFile;

const INTRODUCTION: &str = "\
# Pruned checks

`cargo contract-prof` writes this file from `prune.json`. A pruned build skips a check only where it
is proved to pass, without panic or effect, and it proves each decision again for the sources that it
builds. `cargo contract-prof report` shows what each one saves.";

/// `prune.md`.
pub fn prune_markdown(file: &PruneFile) -> String {
    let mut blocks = vec![INTRODUCTION.to_owned()];
    for build in &file.builds {
        blocks.push(format!("## {}", code(&words::cargo_command(build))));
        for of_file in build.decisions.chunk_by(|a, b| a.file == b.file) {
            blocks.push(format!("### {}", link(&of_file[0].file)));
            let checks = of_file.chunk_by(|a, b| a.decision.check == b.decision.check);
            blocks.push(checks.map(item).collect::<Vec<_>>().join("\n"));
        }
    }
    if !file.losses.is_empty() {
        blocks.push("## Kept, since the program was slower without them".to_owned());
        let line = |it: &Loss| format!("- {}: {}", code(&it.function), code(&it.condition));
        blocks.push(Vec::from_iter(file.losses.iter().map(line)).join("\n"));
    }
    blocks.join("\n\n") + "\n"
}

/// The decisions for one check.
fn item(decisions: &[StoredDecision]) -> String {
    let StoredDecision {
        function,
        kind,
        condition,
        ..
    } = &decisions[0];
    let kind = words::kind(*kind);
    let mut lines = vec![format!("- {}: {kind} {}", code(function), code(condition))];
    for StoredDecision {
        decision,
        calls,
        facts,
        ..
    } in decisions
    {
        let callers = Vec::from_iter(calls.iter().map(|call| format!("`{}`", call.caller)));
        let route = match (&decision.route[..], &callers[..]) {
            ([], _) => String::new(),
            (_, []) => " for some calls".to_owned(),
            _ => format!(" when called from {}", callers.join(" through ")),
        };
        lines.push(format!("  - {}", prose(&what_is_skipped(decision, &route))));
        let invariants = untold_invariants(decision, facts.iter().map(|it| &it.text)).into_iter();
        lines.extend(invariants.map(|invariant| format!("    - Invariant: {}", code(&invariant))));
        lines.extend(facts.iter().map(|fact| {
            let source = fact
                .file
                .as_deref()
                .map(|file| format!(" ({})", link(file)));
            format!(
                "    - {}{}",
                prose(&words::sentence(&fact.text)),
                source.unwrap_or_default()
            )
        }));
    }
    lines.join("\n")
}

/// A file's name, as a link if it is in the workspace.
fn link(file: &str) -> String {
    if DependencyFile::parse(file).is_some() {
        return code(file);
    }
    let encoded = file.bytes().map(|byte| match byte {
        b'/' | b'.' | b'-' | b'_' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    format!("[{}](../{})", code(file), encoded.collect::<String>())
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
