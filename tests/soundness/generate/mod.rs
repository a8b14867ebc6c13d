//! Writes a program of many small, independent cases from a seed.

mod claim;
mod expression;
mod function;
#[path = "../harness/inputs.rs"]
mod inputs;
mod integer;
mod scope;
mod statement;
mod structure;
mod wrap;

use std::ops::Range;

use function::Function;
use integer::Int;

const PRELUDE: &str = "\
#![allow(warnings, arithmetic_overflow, unconditional_panic)]
use anodized::spec;
use contract_prof_runtime::{Contract, forall};
use contracts::*;
struct Holder<T> { held: T }
";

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

/// The `main.rs` with the cases of these seeds. Case 7 is the module `case7`, and the names of its
/// functions end in `_of_7`.
pub fn program(seeds: Range<u64>) -> String {
    let (mut source, mut table) = (PRELUDE.to_owned(), String::new());
    for seed in seeds {
        let mut generator = Generator {
            random: fastrand::Rng::with_seed(seed),
            seed,
            source: String::new(),
            names: 0,
            callees: Vec::new(),
            is_flat: seed % 2 == 0,
        };
        let Entry {
            parameters,
            item,
            body,
        } = match seed % 25 {
            0 => generator.wrap_case(),
            1 | 9 | 17 => generator.structure_case(),
            _ => generator.functions_case(),
        };
        let items = generator.source;
        source += &format!(
            "\nmod case{seed} {{\nuse super::*;\n{items}pub fn run(input: &harness::Input) {{\n{body}}}\n}}\n"
        );
        table += &format!("(\"case{seed}\", &{parameters:?}, {item:?}, case{seed}::run),\n");
    }
    source + &format!("\nuse harness::Int;\nfn main() {{\nharness::main(&[\n{table}]);\n}}\n")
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
