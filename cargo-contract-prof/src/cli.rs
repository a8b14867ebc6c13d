//! Our own flags that several subcommands take.

use std::collections::BTreeSet;
use std::time::Duration;

use clap::Args;

use crate::formats::report::Report;
use crate::workspace::settings::seconds;

/// How much solver time to spend, and on which checks.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Proving")]
pub struct SolverFlags {
    /// Try every check, whatever it cost; a proof is still required
    #[arg(long)]
    pub prune_all: bool,
    /// The number of runs over which a proof must pay for itself [default: 1000]
    #[arg(long, value_name = "RUNS", env = "CONTRACT_PROF_HORIZON")]
    pub horizon: Option<u64>,
    /// The most time to spend on MIR and proofs; 0 only profiles [default: 60]
    #[arg(long, value_name = "SECONDS", env = "CONTRACT_PROF_BUDGET")]
    #[arg(value_parser = parse_seconds, allow_negative_numbers = true)]
    pub budget: Option<Duration>,
}

/// Reads a number of seconds from the command line.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let number = text.strip_suffix('s').unwrap_or(text).parse();
    seconds(number.unwrap_or(f64::NAN))
}

/// Reads a percentage from the command line.
pub fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok();
    percent
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("expected a percentage from 0 to 100")
}

/// Whether checks in tests are shown.
#[derive(Args, Clone, Copy, Debug, Default)]
pub struct TestCodeFlag {
    /// Also show checks in test code, which are never pruned
    #[arg(long, help_heading = None)]
    pub include_tests: bool,
}

impl TestCodeFlag {
    /// The part of a report that is to be shown.
    pub fn filter(self, mut report: Report) -> Report {
        if !self.include_tests {
            report.checks.retain(|check| !check.source.in_test_code);
            let shown: BTreeSet<_> = report.checks.iter().map(|it| it.source.id).collect();
            report.timeline.retain(|span| shown.contains(&span.check));
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_a_finite_number_of_seconds() {
        assert_eq!(parse_seconds("1.5"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_seconds("60s"), Ok(Duration::from_secs(60)));
        for bad in ["-1", "inf", "NaN", "soon", "", "1e300"] {
            assert!(parse_seconds(bad).is_err(), "{bad}");
        }
    }
}
