//! The rules, apart from the files in `tests/cases` as they stand.

mod case;
mod certificates;
mod facts;
mod forged_premises;
mod large;
mod marks;
mod mutants;
mod verdicts;

use marks::{check, meets};

#[test]
fn a_message_is_made_before_a_panic_aborts() {
    check(concat!(
        "//@ -Cpanic=abort\n",
        include_str!("../cases/traps_panic_message.rs")
    ));
}

#[test]
fn examples_in_the_manual() {
    for page in ["rules", "prover"] {
        let path = format!("{}/../docs/{page}.md", env!("CARGO_MANIFEST_DIR"));
        let page = std::fs::read_to_string(path).unwrap();
        let blocks = page
            .split("```rust")
            .skip(1)
            .filter_map(|rest| rest.split("```").next());
        check(&blocks.collect::<String>());
    }
}
