//! Vectors that are copied from one integer type to another, and claims that hold only of the copy.

use super::{Entry, Generator, attempt};

/// Statements that fill `copy`, a `Vec<$to>`, from `v`. `$fits` tests `x`.
const COPIES: &[&str] = &[
    "for &x in v { if !$fits { return None; } copy.push(x as $to); }",
    "for &x in v { if !$fits { break; } copy.push(x as $to); }",
    "for &x in v { copy.push(<$to>::try_from(x).ok()?); }",
    "for &x in v { copy.push(x as $to); }",
    "for at in 0..v.len() { let x = v[at]; if $fits { copy.push(x as $to) } }",
    "if v.iter().all(|&x| $fits) { for &x in v { copy.push(x as $to) } }",
    "if v.iter().all(|&x| $fits) { copy = v.iter().map(|&x| x as $to).collect() }",
    "copy = vec![0; v.len()]; for at in 0..v.len() { let x = v[at]; if !$fits { break; } copy[at] = x as $to }",
];

/// Statements that read the copy, so that its bounds are part of the proof.
const READS: &[&str] = &[
    "",
    "if copy.len() > 0 && copy[0] == 1 { return None; }",
    "if copy.iter().any(|&x| x == 1) { return None; }",
];

const CLAIMS: &[&str] = &[
    "v.iter().all(|&x| $fits)",
    "v.is_empty() || { let x = v[0]; $fits }",
    "copy.len() == v.len()",
    "copy.len() <= v.len()",
    "copy.is_empty() || copy[0] as $from == v[0]",
    "copy.is_empty() || copy[0] as i128 == v[0] as i128",
    "copy.iter().zip(v).all(|(&x, &y)| x as $from == y)",
];

impl Generator {
    pub fn widths_case(&mut self) -> Entry {
        let (from, mut calls) = (self.int(), String::new());
        for _ in 0..4 {
            let (name, to) = (self.name("f"), self.int());
            let [copying, read, claim] = [COPIES, READS, CLAIMS].map(|it| self.pick(it));
            let condition = self.pick(&["true", "a < b"]);
            let fits = self.pick(&[
                "(x as $to as $from == x)",
                "<$to>::try_from(x).is_ok()",
                "(x >= 0 && x as u128 <= <$to>::MAX as u128)",
            ]);
            let start = "let mut copy: Vec<$to> = Vec::new();";
            let body = match self.chance(60) {
                true => format!(
                    "{start}\nif {condition} {{\n{copying}\n{read}\n}}\nassert!({claim});\nSome(copy.len())"
                ),
                // The copy's bounds hold only where it was made.
                false => format!(
                    "fn copied(v: &[$from]) -> Option<Vec<$to>> {{ {start} {copying} Some(copy) }}
let x = match copied(v) {{ Some(copy) => copy[0] as $from, None => v[0] }};
assert!($fits);
None"
                ),
            };
            let text = format!(
                "fn {name}(a: $from, b: $from, v: &[$from]) -> Option<usize> {{\n{body}\n}}\n"
            );
            self.source += &text
                .replace("$fits", fits)
                .replace("$to", to.name)
                .replace("$from", from.name);
            calls += &attempt(&format!("{name}(a, b, &v)"));
        }
        Entry::of_two([from; 2], Some(from), &calls)
    }
}
