//! What the timings of `compare` show, in words.

use super::timing::{Difference, Runs, Sample};
use crate::figures::duration;
use crate::formats::report::Report;
use crate::profile::Measure;
use crate::view::layout::{BOLD, styled};

const TOO_CLOSE: &str = "too close to tell";

/// A build's name, and its runs.
pub type Named<'a> = (&'a str, &'a Runs);

/// Whether one build did what another did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// In every run.
    Same,
    /// In its exit status. The output of tests holds their timings, so it is not compared.
    SameStatus,
    /// The other does not agree with itself.
    Unrepeatable,
    /// It did not.
    Differs,
}

impl Agreement {
    pub fn of(runs: &Runs, model: &Runs, has_fixed_output: bool) -> Agreement {
        let behaviour = |it: &Sample| (it.status, has_fixed_output.then_some(it.output));
        let expected = behaviour(&model.samples()[0]);
        let agrees = |runs: &Runs| runs.samples().iter().all(|it| behaviour(it) == expected);
        match (agrees(model), agrees(runs)) {
            (false, _) => Agreement::Unrepeatable,
            (true, true) if has_fixed_output => Agreement::Same,
            (true, true) => Agreement::SameStatus,
            (true, false) => Agreement::Differs,
        }
    }

    pub fn describe(self, name: &str, (model, runs): Named) -> String {
        let sentence = match self {
            Agreement::Same => {
                format!("The {name} and {model} builds give the same output and exit status.")
            }
            Agreement::SameStatus => {
                format!("The {name} and {model} builds give the same exit status.")
            }
            Agreement::Unrepeatable => format!(
                "Outputs cannot be compared: the {model} build's own changes from run to run."
            ),
            Agreement::Differs => format!(
                "The {name} build's output or exit status DIFFERS from the {model} build's."
            ),
        };
        match runs.samples()[0].status {
            status if status.success() => sentence,
            status => format!("{sentence}\nThe program failed ({status})."),
        }
    }
}

/// Each build's times, and their ratio to the first's.
pub fn table(builds: &[Named]) -> String {
    let (base, runs) = builds[0];
    let ratio = format!("of {base}");
    let heading = format!(
        "{:<10}{:>11}{:>11}{:>11}{ratio:>13}",
        "build", "least", "median", "most"
    );
    let row = |(name, own): &Named| {
        let [low, middle, high] = [own.least(), own.median(), own.most()].map(duration);
        let ratio = own.least() / runs.least().max(1.0);
        format!("{name:<10}{low:>11}{middle:>11}{high:>11}{ratio:>12.2}x\n")
    };
    let (rounds, rows) = (
        runs.samples().len(),
        String::from_iter(builds.iter().map(row)),
    );
    format!(
        "Processor time over {rounds} runs each:\n\n{}\n{rows}",
        styled(BOLD, &heading)
    )
}

/// What each kind of check costs. Each rung of the ladder lacks one more kind than the one before.
pub fn breakdown(checked: &Runs, ladder: &[Named], release: Option<&Runs>) -> String {
    let row = |what: &str, cost: Difference| match cost.is_clear() {
        true => format!(
            "{what:<44}{:>11}{:>8.0}%\n",
            signed(cost.ns),
            100.0 * cost.ns / checked.least().max(1.0)
        ),
        false => format!("{what:<44}{TOO_CLOSE:>20}\n"),
    };
    let heading = format!("{:<44}{:>11}{:>9}", "in the checked build", "time", "share");
    let (mut text, mut above) = (styled(BOLD, &heading) + "\n", checked);
    for &(what, runs) in ladder {
        text += &row(what, std::mem::replace(&mut above, runs).over(runs));
    }
    text += &row("all of these", checked.over(above));
    text.extend(release.map(|it| row("of which a release build pays", it.over(above))));
    text
}

pub fn saving(checked: &Runs, pruned: &Runs, unchecked: &Runs) -> String {
    let (saved, overhead) = (checked.over(pruned), checked.over(unchecked));
    match saved.ns {
        _ if !saved.is_clear() => format!(
            "Pruned and checked are {TOO_CLOSE}: the noise is {}.",
            duration(saved.noise_ns)
        ),
        ..0.0 => format!(
            "The pruned build is slower by {}. `compare --take-back` removes the skips that cause that.",
            duration(-saved.ns)
        ),
        ns => format!(
            "Pruning saves {}, which is {:.0}% of what the checks cost.",
            duration(ns),
            100.0 * ns / overhead.ns.max(ns)
        ),
    }
}

/// The saving that a profile predicts, and its margin.
pub fn predicted_saving(report: &Report) -> Difference {
    let costs = || report.checks.iter().map(|it| &it.cost);
    Difference {
        ns: costs().map(|it| it.saved_ns as f64).sum(),
        noise_ns: Measure::margin_of_sum(costs().map(|it| it.saved_margin_ns())) as f64,
    }
}

pub fn prediction(saved: Difference, predicted: Option<Difference>) -> String {
    let Some(predicted) = predicted else {
        return "There is no prediction to test: the last profile is not of this program.".into();
    };
    let (error, tolerance) = (saved.ns - predicted.ns, saved.noise_ns + predicted.noise_ns);
    let outcome = match error {
        _ if error < -tolerance => "the saving fell short of it",
        _ if error > tolerance => "the saving was greater",
        _ if saved.is_clear() && saved.ns > 0.0 => "that came true",
        _ => "these runs cannot test it",
    };
    format!(
        "The profile predicted a saving of {}: {outcome}.",
        duration(predicted.ns)
    )
}

/// What hardening costs, beside the limit in percent that the plan was made for.
pub fn overhead(release: &Runs, hardened: &Runs, limit: f64) -> String {
    let cost = hardened.over(release);
    let [percent, noise] = [cost.ns, cost.noise_ns].map(|ns| 100.0 * ns / release.least().max(1.0));
    let finding = match percent {
        _ if !cost.is_clear() => {
            format!("Hardened and release are {TOO_CLOSE}: the noise is {noise:.1}%.")
        }
        ..0.0 => format!("The hardened build is quicker by {:.1}%.", -percent),
        _ => format!("Hardening adds {percent:.1}%, give or take {noise:.1}%."),
    };
    match percent - noise > limit {
        true => format!(
            "{finding}\nThat is over the plan's {limit}%: run `cargo contract-prof harden` on this input, or with a lower `--overhead`."
        ),
        false => format!("{finding} The plan allows {limit}%."),
    }
}

fn signed(ns: f64) -> String {
    format!("{}{}", if ns < 0.0 { "-" } else { "" }, duration(ns.abs()))
}

#[cfg(test)]
mod tests {
    use std::process::ExitStatus;

    use super::*;

    fn printing(milliseconds: u32, outputs: [&str; 2]) -> Runs {
        let sample = |output: &str| Sample {
            ns: f64::from(milliseconds) * 1e6,
            output: blake3::hash(output.as_bytes()),
            status: ExitStatus::default(),
        };
        Runs::new(outputs.map(sample).to_vec())
    }

    fn runs(milliseconds: u32) -> Runs {
        printing(milliseconds, ["a"; 2])
    }

    #[test]
    fn a_difference_counts_only_if_the_checked_build_repeats_itself() {
        let agreement =
            |checked, pruned| Agreement::of(&printing(9, pruned), &printing(9, checked), true);
        assert_eq!(agreement(["a", "a"], ["a", "a"]), Agreement::Same);
        assert_eq!(agreement(["a", "a"], ["a", "b"]), Agreement::Differs);
        assert_eq!(agreement(["a", "b"], ["c", "d"]), Agreement::Unrepeatable);
    }

    #[test]
    fn a_prediction_is_held_against_the_measured_saving() {
        assert!(saving(&runs(100), &runs(60), &runs(50)).contains("80%"));
        for (pruned, ns, words) in [
            (60, 42e6, "came true"),
            (60, 90e6, "fell short"),
            (60, 10e6, "was greater"),
            (99, 1e6, "cannot test"),
        ] {
            let predicted = Difference { ns, noise_ns: 5e6 };
            let text = prediction(runs(100).over(&runs(pruned)), Some(predicted));
            assert!(text.contains(words), "{text}");
        }
    }

    #[test]
    fn one_lucky_run_on_a_busy_machine_is_no_saving() {
        let of = |all: [u32; 3]| Runs::new(all.map(|it| runs(it).samples()[0]).to_vec());
        let (checked, pruned) = (of([354, 396, 539]), of([241, 335, 549]));
        assert!(saving(&checked, &pruned, &runs(200)).contains(TOO_CLOSE));
    }

    #[test]
    fn what_is_within_the_noise_is_not_given_a_figure() {
        assert!(saving(&runs(100), &runs(99), &runs(50)).contains(TOO_CLOSE));
        assert!(overhead(&runs(100), &runs(101), 2.0).contains(TOO_CLOSE));
        assert!(overhead(&runs(100), &runs(110), 2.0).contains("over the plan's 2%"));
        let text = breakdown(
            &runs(100),
            &[("ours", &runs(99)), ("theirs", &runs(59))],
            None,
        );
        let rows = Vec::from_iter(text.lines().skip(1));
        assert!(
            rows[0].ends_with(TOO_CLOSE) && rows[1].ends_with("40%") && rows[2].ends_with("41%"),
            "{text}"
        );
    }
}
