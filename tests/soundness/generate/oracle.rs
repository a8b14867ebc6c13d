//! The oracle: a trace must admit every real execution.
//!
//! A first program prints what each call of a case comes to on each input. A second one makes the
//! same calls, and asserts of a few of those executions that they do not happen. Each such check
//! fails on one input, so a prover that removes it has a trace without that execution. No check
//! needs to be a near miss of the prover's mistake.

use std::collections::BTreeMap;

use super::{ATTEMPT, Entry};

/// How many executions of each call are denied.
const DENIALS: usize = 4;
const PANIC: &str = "panic";

/// What stands in place of a case's own statements.
#[derive(Clone, Copy)]
pub enum Oracle<'a> {
    /// Statements that print every execution.
    Sighting,
    /// Checks that deny some of those.
    Denying(&'a Sightings<'a>),
}

/// For each call, its executions: the numbers and items of the input, and the outcome.
pub struct Sightings<'a>(BTreeMap<&'a str, Vec<[&'a str; 3]>>);

impl<'a> Sightings<'a> {
    pub fn read(printed: &'a str) -> Sightings<'a> {
        let mut calls = BTreeMap::<_, Vec<_>>::new();
        for line in printed.lines() {
            if let [call, numbers, items, outcome] = Vec::from_iter(line.split('\t'))[..] {
                calls
                    .entry(call)
                    .or_default()
                    .push([numbers, items, outcome]);
            }
        }
        Sightings(calls)
    }

    /// Executions with different outcomes, and so with different inputs.
    fn chosen(&self, call: &str, random: &mut fastrand::Rng) -> Vec<[&'a str; 3]> {
        let mut all = self.0.get(call).cloned().unwrap_or_default();
        random.shuffle(&mut all);
        let by_outcome = BTreeMap::from_iter(all.iter().map(|it| (it[2], *it)));
        let mut chosen = random.choose_multiple(by_outcome.into_values(), DENIALS);
        // With few outcomes, each is denied for several inputs.
        all.retain(|it| !chosen.contains(it));
        chosen.extend(all.into_iter().take(DENIALS - chosen.len()));
        chosen
    }
}

impl Oracle<'_> {
    /// The items and the statements that stand for the calls of a case.
    pub(super) fn rewrite(self, seed: u64, entry: &Entry) -> (String, String) {
        let (mut items, mut body, mut setup) = (String::new(), String::new(), String::new());
        let vector = if entry.item.is_some() { "v" } else { "[0; 0]" };
        let mut random = fastrand::Rng::with_seed(seed);
        for (number, line) in entry.body.lines().enumerate() {
            let Some(call) = line
                .strip_prefix(ATTEMPT[0])
                .and_then(|it| it.strip_suffix(ATTEMPT[1]))
            else {
                setup += &format!("{line}\n");
                continue;
            };
            let name = format!("oracle{number}_of_{seed}");
            let Oracle::Denying(sightings) = self else {
                body += &format!(
                    "harness::sight({name:?}, input, &mut |before| {{\n{setup}*before = format!(\"{{:?}}\", {vector});\n\
                    let it = {call};\nformat!(\"{{it:?}};{{:?}}\", {vector})\n}});\n"
                );
                continue;
            };
            let (mut before, mut after) = (String::new(), String::new());
            for (at, [numbers, items, outcome]) in
                sightings.chosen(&name, &mut random).into_iter().enumerate()
            {
                before += &format!(
                    "let is_{at} = matches!(input.numbers, {numbers}) && matches!({vector}[..], {items});\n"
                );
                match outcome.split_once(';') {
                    Some((result, left)) => {
                        let result = pattern(result);
                        after += &format!(
                            "assert!(!(is_{at} && matches!(it, {result}) && matches!({vector}[..], {left})));\n"
                        );
                    }
                    None => {
                        assert_eq!(outcome, PANIC);
                        before += &format!("assert!(!is_{at} || {{ {call}; true }});\n");
                    }
                }
            }
            items += &format!(
                "fn {name}(input: &harness::Input) {{\n{setup}{before}let it = {call};\n{after}}}\n"
            );
            body += &format!("harness::attempt(&mut || ({name} as fn(&_))(input));\n");
        }
        (items, body)
    }
}

/// A value's `Debug` text if that is a pattern too, or else one that matches anything.
fn pattern(printed: &str) -> &str {
    let mut words = printed.split(|it: char| it.is_ascii_digit() || "-(), ".contains(it));
    match words.all(|it| matches!(it, "" | "true" | "false" | "Some" | "None")) {
        true => printed,
        false => "_",
    }
}
