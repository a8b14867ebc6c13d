//! The claims, and the programs that are made of them.
//!
//! A file of claims has one to a line, as `SUBJECTS: EXPRESSION`. A subject is the name of a
//! function that has a model, an operation of MIR with a capital, or any other construct in
//! brackets. The expression must be true, unless the subjects end in `panics` or `either`.

use std::fmt::Write;

const ITEMS: &str = include_str!("../claims/items.rs");

/// Claims that are compiled together.
pub struct Suite {
    /// Whether they are compiled with overflow checks.
    pub overflow_checks: bool,
    /// Their files.
    pub files: &'static [&'static str],
}

/// All the claims.
pub static SUITES: [Suite; 2] = [
    Suite {
        overflow_checks: false,
        files: &[
            include_str!("../claims/language.txt"),
            include_str!("../claims/numbers.txt"),
            include_str!("../claims/values.txt"),
            include_str!("../claims/sequences.txt"),
            include_str!("../claims/maps.txt"),
            include_str!("../claims/iterators.txt"),
        ],
    },
    Suite {
        overflow_checks: true,
        files: &[include_str!("../claims/overflow.txt")],
    },
];

/// One expression, and what it tests.
#[derive(Debug)]
pub struct Claim {
    /// What is not used if it fails.
    pub subjects: Vec<&'static str>,
    /// Its text.
    pub expression: &'static str,
    /// What it must come to, unless the standard library leaves that open.
    pub expected: Option<Seen>,
}

/// What a claim came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    /// It returned.
    Value(bool),
    /// It did not.
    Panic,
}

impl Claim {
    fn parse(line: &'static str) -> Claim {
        let (subjects, expression) = line.split_once(": ").expect("a claim has subjects");
        let mut subjects = Vec::from_iter(subjects.split(' '));
        let expected = match subjects.pop_if(|last| matches!(*last, "panics" | "either")) {
            Some("panics") => Some(Seen::Panic),
            Some(_) => None,
            None => Some(Seen::Value(true)),
        };
        Claim {
            subjects,
            expression,
            expected,
        }
    }
}

/// The function that evaluates the claim of this number.
pub(crate) fn evaluator(number: usize) -> String {
    format!("claim_{number}")
}

/// The function whose check says that the claim of this number comes to this value.
pub(crate) fn asserter(number: usize, value: bool) -> String {
    format!("is_{value}_{number}")
}

impl Suite {
    /// Its claims, in order.
    pub fn claims(&self) -> impl Iterator<Item = Claim> {
        let lines = self.files.iter().flat_map(|file| file.lines());
        lines
            .filter(|line| !line.starts_with('#'))
            .map(Claim::parse)
    }

    fn source(&self, beside: impl Fn(usize, &Claim) -> String) -> String {
        let mut source = ITEMS.to_owned();
        for (number, claim) in self.claims().enumerate() {
            let rest = if claim.expected == Some(Seen::Panic) {
                "; true"
            } else {
                ""
            };
            let (name, expression, beside) =
                (evaluator(number), claim.expression, beside(number, &claim));
            _ = writeln!(
                source,
                "fn {name}() -> bool {{ ({expression}){rest} }}\n{beside}"
            );
        }
        source
    }

    /// A program of the 2024 edition that prints what each claim comes to.
    pub fn program(&self) -> String {
        let all = Vec::from_iter((0..self.claims().count()).map(evaluator)).join(", ");
        self.source(|_, _| String::new())
            + &format!(
                "fn main() {{
                    std::panic::set_hook(Box::new(|_| ()));
                    for claim in [{all}] {{ println!(\"{{:?}}\", std::panic::catch_unwind(claim).ok()) }}
                }}"
            )
    }

    /// What its program printed, unless that is not a line for each claim.
    pub fn seen(&self, printed: &str) -> Option<Vec<Seen>> {
        let seen = printed.lines().map(|line| match line {
            "Some(true)" => Some(Seen::Value(true)),
            "Some(false)" => Some(Seen::Value(false)),
            "None" => Some(Seen::Panic),
            _ => None,
        });
        (seen.collect::<Option<Vec<_>>>()).filter(|it| it.len() == self.claims().count())
    }

    /// A library of the 2024 edition that asserts each claim, and its opposite.
    pub fn library(&self) -> String {
        self.source(|number, claim| {
            let name = evaluator(number);
            let assert = |value| match claim.expected {
                // A check is proved only if it cannot panic.
                Some(Seen::Panic) => format!("assert!({name}() == {value})"),
                // Here, a check that is thought never to run is proved too.
                _ => format!(
                    "let value = {name}(); std::hint::black_box(value); assert!(value == {value})"
                ),
            };
            let function = |value| {
                format!(
                    "pub fn {}() {{ {}; }}\n",
                    asserter(number, value),
                    assert(value)
                )
            };
            function(true) + &function(false)
        })
    }
}
