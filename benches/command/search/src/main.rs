//! A small program on one large dependency.

use regex_automata::meta::Regex;

fn bucket(start: usize) -> usize {
    let bucket = start % 16;
    assert!(bucket < 16);
    bucket
}

fn greeting() -> &'static str {
    "edit 0"
}

fn main() {
    let text = "user_17 logged in from room 204; ".repeat(20_000);
    let mut counts = [0; 16];
    for found in Regex::new(r"\w+_\d+|room \d+").unwrap().find_iter(&text) {
        counts[bucket(found.start())] += 1;
    }
    println!("{} {counts:?}", greeting());
}
