//! What the timings of `compare` show.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::formats::report::Report;
use crate::view::duration;

/// One run of one build.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Its processor time.
    pub time: Duration,
    /// Of its stdout.
    pub output: blake3::Hash,
    /// How it ended.
    pub status: ExitStatus,
}

/// Whether the pruned build did what the checked one did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// In every run.
    Same,
    /// The checked build does not agree with itself.
    Unrepeatable,
    /// It did not.
    Differs,
}

/// The runs of the three builds, each sorted by time.
pub struct Comparison {
    checked: Vec<Sample>,
    pruned: Vec<Sample>,
    unchecked: Vec<Sample>,
    /// The least and the most that the profile says pruning saves, in nanoseconds.
    predicted: Option<(f64, f64)>,
}

impl Comparison {
    /// From the runs of the checked, pruned and unchecked builds, and the profile if there is one.
    pub fn new(mut samples: [Vec<Sample>; 3], report: Option<&Report>) -> Comparison {
        samples
            .iter_mut()
            .for_each(|runs| runs.sort_by_key(|it| it.time));
        let [checked, pruned, unchecked] = samples;
        let predicted = report.map(|report| {
            let costs = || report.checks.iter().map(|it| &it.cost);
            let measured = costs()
                .filter(|it| !it.below_resolution)
                .map(|it| it.saved_ns);
            (
                measured.sum::<u64>() as f64,
                costs().map(|it| it.saved_ns).sum::<u64>() as f64,
            )
        });
        Comparison {
            checked,
            pruned,
            unchecked,
            predicted,
        }
    }

    /// Compares stdout and exit status.
    pub fn agreement(&self) -> Agreement {
        match (
            self.behaves_as_checked(&self.checked),
            self.behaves_as_checked(&self.pruned),
        ) {
            (false, _) => Agreement::Unrepeatable,
            (true, true) => Agreement::Same,
            (true, false) => Agreement::Differs,
        }
    }

    fn behaves_as_checked(&self, runs: &[Sample]) -> bool {
        let model = &self.checked[0];
        runs.iter()
            .all(|it| (it.output, it.status) == (model.output, model.status))
    }

    /// Differences smaller than this are noise.
    fn noise(&self) -> f64 {
        let spreads = [&self.checked, &self.pruned].map(|runs| median(runs) - least(runs));
        spreads
            .into_iter()
            .fold(0.02 * least(&self.checked), f64::max)
    }

    fn saving(&self) -> String {
        let saved = least(&self.checked) - least(&self.pruned);
        let overhead = least(&self.checked) - least(&self.unchecked);
        if saved < -self.noise() {
            format!("The pruned build is slower by {}.", duration(-saved))
        } else if saved <= self.noise() {
            format!(
                "Any saving is lost in the noise of {}.",
                duration(self.noise())
            )
        } else {
            let share = 100.0 * saved / overhead.max(saved);
            format!(
                "Pruning saves {}, which is {share:.0}% of what the checks cost.",
                duration(saved)
            )
        }
    }

    fn prediction(&self) -> String {
        const TOLERANCE: f64 = 0.25;
        let Some((low, high)) = self.predicted else {
            return "There is no prediction to test: the last profile is not of this program."
                .into();
        };
        let saved = least(&self.checked) - least(&self.pruned);
        let outcome = if saved < low * (1.0 - TOLERANCE) - self.noise() {
            "the saving fell short of it"
        } else if saved > high * (1.0 + TOLERANCE) + self.noise() {
            "the saving was greater"
        } else {
            "that came true"
        };
        let range = match low == high {
            true => duration(low),
            false => format!("between {} and {}", duration(low), duration(high)),
        };
        format!("The profile predicted a saving of {range}: {outcome}.")
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bold = anstyle::Style::new().bold();
        writeln!(f, "Processor time over {} runs each:\n", self.checked.len())?;
        writeln!(
            f,
            "{bold}{:<10}{:>11}{:>11}{:>11}{:>13}{bold:#}",
            "build", "least", "median", "most", "of checked"
        )?;
        for (name, runs) in [
            ("checked", &self.checked),
            ("pruned", &self.pruned),
            ("unchecked", &self.unchecked),
        ] {
            let [low, middle, high] = [
                least(runs),
                median(runs),
                nanoseconds(&runs[runs.len() - 1]),
            ]
            .map(duration);
            let ratio = least(runs) / least(&self.checked).max(1.0);
            writeln!(f, "{name:<10}{low:>11}{middle:>11}{high:>11}{ratio:>12.2}x")?;
        }
        writeln!(f, "\n{}\n{}", self.saving(), self.prediction())?;
        let agreement = match self.agreement() {
            Agreement::Same if self.behaves_as_checked(&self.unchecked) => {
                "All three give the same output and exit status."
            }
            Agreement::Same => {
                "Checked and pruned give the same output and exit status. Unchecked does not."
            }
            Agreement::Unrepeatable => {
                "Outputs cannot be compared: the checked build's own changes from run to run."
            }
            Agreement::Differs => {
                "The pruned build's output or exit status DIFFERS from the checked build's.\n\
                 Unless the program prints its own path or its timings, this is a bug: please report it."
            }
        };
        writeln!(f, "{agreement}")?;
        match self.checked[0].status {
            status if status.success() => Ok(()),
            status => writeln!(f, "The program failed ({status})."),
        }
    }
}

fn nanoseconds(sample: &Sample) -> f64 {
    sample.time.as_nanos() as f64
}

fn least(runs: &[Sample]) -> f64 {
    nanoseconds(&runs[0])
}

fn median(runs: &[Sample]) -> f64 {
    nanoseconds(&runs[runs.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(milliseconds: u64, outputs: [&str; 2]) -> Vec<Sample> {
        let sample = |output: &str| Sample {
            time: Duration::from_millis(milliseconds),
            output: blake3::hash(output.as_bytes()),
            status: ExitStatus::default(),
        };
        outputs.map(sample).to_vec()
    }

    #[test]
    fn a_difference_counts_only_if_the_checked_build_repeats_itself() {
        let agreement = |checked, pruned| {
            Comparison::new([runs(9, checked), runs(9, pruned), runs(9, pruned)], None).agreement()
        };
        assert_eq!(agreement(["a", "a"], ["a", "a"]), Agreement::Same);
        assert_eq!(agreement(["a", "a"], ["a", "b"]), Agreement::Differs);
        assert_eq!(agreement(["a", "b"], ["c", "d"]), Agreement::Unrepeatable);
    }

    #[test]
    fn a_prediction_is_held_against_the_measured_saving() {
        let mut comparison = Comparison::new([100, 60, 50].map(|time| runs(time, ["a"; 2])), None);
        assert!(comparison.saving().contains("80%"));
        for (predicted, words) in [
            (42e6, "came true"),
            (90e6, "fell short"),
            (10e6, "was greater"),
        ] {
            comparison.predicted = Some((predicted, predicted));
            assert!(comparison.prediction().contains(words), "{predicted}");
        }
    }
}
