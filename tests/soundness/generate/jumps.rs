//! Checks whose conditions may leave by `continue`, `break`, `return` or `?`.

use super::integer::U8;
use super::{Entry, Generator, attempt};

/// Loops round `$check`, which count their rounds in `n`.
const LOOPS: &[&str] = &[
    "'round: loop { n += 1; $check break; }",
    "'round: loop { n += 1; $check if n > 3 { break; } }",
    "'round: while n < 5 { n += 1; $check }",
    "'round: for _ in 0..5 { n += 1; $check break; }",
    "'round: loop { n += 1; for _ in 0..2 { $check } break; }",
];

/// Each stops jumping once `n` has grown.
const TESTS: &[&str] = &["n < 3", "n < a & 7", "n == 1 && a < b"];
const JUMPS: &[&str] = &[
    "continue 'round",
    "continue 'round",
    "break 'round",
    "return None",
    "None::<u8>?;",
];
const CHECKS: &[&str] = &[
    "assert!(if $test { $jump; true } else { true });",
    "assert!({ if $test { $jump; } n > 0 });",
    "assert_eq!(match $test { true => { $jump; 1 } false => 1 }, 1);",
];

impl Generator {
    pub fn jumps_case(&mut self) -> Entry {
        let mut calls = String::new();
        for _ in 0..4 {
            let [around, check, test, jump] = [LOOPS, CHECKS, TESTS, JUMPS].map(|it| self.pick(it));
            let body = around
                .replace("$check", check)
                .replace("$test", test)
                .replace("$jump", jump);
            // With `n` dead at the end, only the notes tell how often the loop went round.
            let body = body.replace("n += 1;", "n += 1; harness::note(&n);");
            let (name, result) = (self.name("f"), self.pick(&["n", "a"]));
            self.source += &format!(
                "fn {name}(a: u8, b: u8) -> Option<u8> {{\nlet mut n = 0u8;\n{body}\nSome({result})\n}}\n"
            );
            calls += &attempt(&format!("{name}(a, b)"));
        }
        Entry::of_two([U8; 2], None, &calls)
    }
}
