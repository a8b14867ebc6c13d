//! Writes a program of many small, independent cases from a seed.

mod aliases;
mod claim;
mod collections;
mod expression;
mod function;
#[path = "../harness/inputs.rs"]
mod inputs;
mod integer;
mod jumps;
mod laws;
mod names;
mod oracle;
pub mod published;
mod recursion;
mod repeat;
mod scope;
mod statement;
mod structure;
mod traits;
mod twin;
mod unwinding;
mod widths;
mod wrap;

use function::Function;
use integer::Int;
pub use names::CRATES;
pub use oracle::{Oracle, Sightings};

const PRELUDE: &str = "\
#![allow(warnings, arithmetic_overflow, unconditional_panic)]
use anodized::spec;
use contract_prof_runtime::{Contract, forall};
use contracts::*;
#[derive(PartialEq, PartialOrd)]
struct Holder<T> { held: T }
struct OnDrop<F: FnMut()>(F);
impl<F: FnMut()> Drop for OnDrop<F> { fn drop(&mut self) { (self.0)() } }
";

/// The usual number of cases in one program.
pub const BATCH: u64 = 200;

type Kind = (&'static str, usize, fn(&mut Generator) -> Entry);

/// Each kind of case, with its share of every 50 seeds.
const KINDS: [Kind; 13] = [
    ("straight", 9, Generator::functions_case),
    ("calls", 13, Generator::functions_case),
    ("structure", 5, Generator::structure_case),
    ("wrap", 3, Generator::wrap_case),
    ("traits", 4, Generator::traits_case),
    ("laws", 3, Generator::laws_case),
    ("collections", 3, Generator::collections_case),
    ("recursion", 2, Generator::recursion_case),
    ("aliases", 2, Generator::aliases_case),
    ("unwinding", 2, Generator::unwinding_case),
    ("widths", 1, Generator::widths_case),
    ("names", 2, Generator::names_case),
    ("jumps", 1, Generator::jumps_case),
];

/// Writes one case.
struct Generator {
    random: fastrand::Rng,
    seed: u64,
    /// The items so far.
    source: String,
    names: u32,
    callees: Vec<Function>,
    /// Whether the case is straight-line arithmetic, which is quick to decide.
    is_flat: bool,
}

/// How the harness runs a case.
struct Entry {
    parameters: Vec<Int>,
    item: Option<Int>,
    /// Statements that read `input`.
    body: String,
}

impl Entry {
    /// Statements that have the numbers `a` and `b`, and `v` if it has a type of item.
    fn of_two([a, b]: [Int; 2], item: Option<Int>, statements: &str) -> Entry {
        let numbers = format!("let (a, b) = (input.numbers[0] as {a}, input.numbers[1] as {b});\n");
        Entry {
            parameters: vec![a, b],
            item,
            body: numbers + &declare_items(item) + statements,
        }
    }
}

fn declare_items(item: Option<Int>) -> String {
    item.map_or(String::new(), |it| {
        format!("let mut v = <{it} as harness::Items>::items(input);\n")
    })
}

/// What stands before and after a call in a line that records its result or its panic.
const ATTEMPT: [&str; 2] = [
    "harness::attempt(&mut || { let it = ",
    "; harness::note(&it); });",
];

fn attempt(call: &str) -> String {
    format!("{}{call}{}\n", ATTEMPT[0], ATTEMPT[1])
}

fn kind(seed: u64) -> &'static Kind {
    if published::seeds().contains(&seed) {
        return &("published", 0, Generator::published_case);
    }
    let round = Vec::from_iter(KINDS.iter().flat_map(|it| std::iter::repeat_n(it, it.1)));
    round[seed as usize % round.len()]
}

/// The seeds from `first` on whose cases are of these kinds, or of any if none is named.
pub fn seeds_of(kinds: &[&str], first: u64) -> impl Iterator<Item = u64> {
    for name in kinds {
        assert!(
            KINDS.iter().any(|it| it.0 == *name),
            "`{name}` is no kind of case"
        );
    }
    (first..).filter(|&seed| kinds.is_empty() || kinds.contains(&kind(seed).0))
}

/// The `main.rs` with the cases of these seeds. Case 7 is the module `case7`, and the names of its
/// functions end in `_of_7`.
pub fn program(seeds: &[u64], oracle: Option<Oracle>) -> String {
    let (mut source, mut table) = (PRELUDE.to_owned(), String::new());
    for &seed in seeds {
        let (kind, _, write) = kind(seed);
        let mut generator = Generator {
            random: fastrand::Rng::with_seed(seed),
            seed,
            source: String::new(),
            names: 0,
            callees: Vec::new(),
            is_flat: *kind == "straight",
        };
        let entry = write(&mut generator);
        let (added, body) = oracle.map_or((String::new(), entry.body.clone()), |it| {
            it.rewrite(seed, &entry)
        });
        let (
            items,
            Entry {
                parameters, item, ..
            },
        ) = (generator.source + &added, entry);
        source += &format!(
            "\nmod case{seed} {{\nuse super::*;\n{items}pub fn run(input: &harness::Input) {{\n{body}}}\n}}\n"
        );
        table += &format!("(\"case{seed}\", &{parameters:?}, {item:?}, case{seed}::run),\n");
    }
    source + &format!("\nuse harness::Int;\nfn main() {{\nharness::main(&[\n{table}]);\n}}\n")
}

/// A program as a library, whose code is generated in the crate that calls its `main`.
pub fn inlined(program: &str) -> String {
    let line = |line: &str| match line.trim_start_matches("pub ").strip_prefix("fn ") {
        Some(rest) if rest.starts_with("main()") => format!("#[inline] pub {line}\n"),
        Some(rest) if rest.starts_with("run(") || rest.contains("_of_") => {
            format!("#[inline] {line}\n")
        }
        _ => format!("{line}\n"),
    };
    program.lines().map(line).collect()
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        match prefix {
            "f" => format!("f{}_of_{}", self.names, self.seed),
            _ => format!("{prefix}{}", self.names),
        }
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn weighted<T>(&mut self, mut choices: impl Iterator<Item = (u32, T)> + Clone) -> T {
        let mut rest = self
            .random
            .u32(..choices.clone().map(|(weight, _)| weight).sum::<u32>());
        let chosen =
            choices.find(|(weight, _)| rest.checked_sub(*weight).map(|it| rest = it).is_none());
        chosen.expect("the weights add up to more than the draw").1
    }
}
