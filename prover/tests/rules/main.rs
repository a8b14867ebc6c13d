//! The rules, apart from the files in `tests/cases` as they stand.

mod case;
mod certificates;
mod facts;
mod forged_premises;
mod large;
mod marks;
mod mutants;
mod oracle;
mod verdicts;

use marks::{check, meets};

#[test]
fn a_message_is_made_before_a_panic_aborts() {
    check(concat!(
        "//@ -Cpanic=abort\n",
        include_str!("../cases/traps_panic_message.rs")
    ));
}

/// Each of these takes away what a whole program's proofs rest on.
#[test]
fn a_broken_value_is_seen() {
    let program = include_str!("../cases/program_invariants.rs").replace("//~ ", "//  ");
    let program = program.replace("//  invariant, on entry", "//~ partly");
    for way in [
        "queue.shuffle();",
        "let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| queue.push(0)));",
        "Peeks(&mut queue).0.push(0);",
        "let shuffle: &dyn Fn(&mut Queue<u32, Natural>) = &Queue::shuffle; shuffle(&mut queue);",
        "queue.extend([1]);",
        "queue.push_and_peek(1);",
        "Queue::new(Moody(0.into())).peek();",
        "*queue.first_mut() = 9;",
    ] {
        check(&program.replace("// More of main.", way));
    }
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
