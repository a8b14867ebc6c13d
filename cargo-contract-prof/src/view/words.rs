//! The wording that all views share.

use contract_prof_instrument::{CheckKind, Position};

use crate::figures::{counted, duration, estimate, percent};
use crate::formats::decision::Rule;
use crate::formats::prune::{Configuration, PrunedBuild};
use crate::formats::report::{Cost, Finding, ListedCheck, Verdict};

/// What the comments in a readable diff stand for.
pub const DIFF_KEY: &str = "A comment such as `/* pruned */` stands for generated code: the check \
    beside it stays in the file, and is not evaluated in the cases that the comment names. \
    `cargo contract-prof diff --exact` shows that code.";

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

/// A check's macro or kind. An invariant has one place for all its methods, so it names the method.
pub fn role(check: &ListedCheck) -> String {
    let method = one_line(check.function.rsplit("::").next().unwrap_or_default());
    let role = match (check.kind, &check.macro_name) {
        (CheckKind::InvariantEntry, _) => format!("invariant (before {method})"),
        (CheckKind::InvariantExit, _) => format!("invariant (after {method})"),
        (CheckKind::Assert, Some(name)) => one_line(name),
        (other, _) => kind(other).to_owned(),
    };
    match check.is_debug && !role.starts_with("debug") {
        true => format!("debug {role}"),
        false => role,
    }
}

/// A check's package, with the version of a dependency.
pub fn package(check: &ListedCheck) -> String {
    one_line(&match &check.version {
        Some(version) => format!("{}@{version}", check.package),
        None => check.package.clone(),
    })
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
    let total = estimate(cost.total_ns, cost.margin_ns, false);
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
        let saved = estimate(cost.saved_ns, cost.saved_margin_ns(), cost.below_resolution);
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

/// Says that a build left out checks, and how to have them.
pub fn switched_off(checks: u64, command: &str, profile: &str) -> String {
    format!(
        "this build has debug assertions off, which leaves out {}; to profile with them, run \
         `cargo contract-prof {command} --config profile.{profile}.debug-assertions=true`",
        counted(checks, "debug check")
    )
}

/// The cargo command of a build that has decisions.
pub fn cargo_command(build: &PrunedBuild) -> String {
    let flags = build_flags(&build.configuration);
    format!("cargo {} {flags}", build.command.name())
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
