//! Calls of published crates, for the oracle. They hold no checks of their own.

use super::integer::{TYPES, U8};
use super::{Entry, Generator, attempt};

const TABLE: &str = include_str!("../published.txt");
/// The seed of the table's first call.
const FIRST: u64 = 1 << 20;

/// Each call with the type of its `a` and `b`.
fn calls() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = TABLE.lines().filter(|it| !it.starts_with(['#', '[']));
    lines.filter_map(|it| it.split_once(": "))
}

pub fn seeds() -> std::ops::Range<u64> {
    FIRST..FIRST + calls().count() as u64
}

/// The lines of a manifest for the crates that a program names.
pub fn dependencies(source: &str) -> String {
    let all = TABLE
        .lines()
        .filter_map(|it| it.strip_prefix('[')?.strip_suffix(']')?.split_once(' '));
    let named = all.filter(|(name, _)| source.contains(&format!("{}::", name.replace('-', "_"))));
    named
        .map(|(name, version)| format!("{name} = \"={version}\"\n"))
        .collect()
}

impl Generator {
    pub fn published_case(&mut self) -> Entry {
        let (name, call) = calls().nth((self.seed - FIRST) as usize).unwrap();
        let (_, int, _) = TYPES.iter().find(|it| it.1.name == name).unwrap();
        Entry::of_two([*int; 2], Some(U8), &attempt(call))
    }
}
