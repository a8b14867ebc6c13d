//! Reads the notation of the two tables.

use super::{Claim, Shape, Traits};
use crate::Effect;

/// One claim of a table.
pub struct Row {
    /// The canonical path of the function or type.
    pub path: String,
    /// What it may do.
    pub claim: Claim,
    /// An expression that calls the function, or makes a value of the type.
    pub example: String,
}

/// The rows of a table.
///
/// # Panics
/// If the table has a word that means nothing.
pub fn rows(table: &'static str) -> impl Iterator<Item = Row> {
    let (mut owner, mut receiver, mut claim) = ("", "", Claim::default());
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(move |line| {
        let mut entries = line;
        if let Some(heading) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            (owner, receiver, entries) = (heading.0, heading.1.trim(), "");
        } else if let Some((words, rest)) = line.split_once(": ").filter(|_| !line.starts_with(' '))
        {
            (claim, entries) = (claim_of(words), rest);
        }
        split(entries).map(move |entry| row(owner, receiver, claim, entry))
    })
}

fn row(owner: &str, receiver: &str, claim: Claim, entry: &str) -> Row {
    let (name, rest) = entry.split_at(entry.find(['(', '{', '<']).unwrap_or(entry.len()));
    Row {
        path: format!("{owner}::{}", name.trim_end_matches(':')),
        claim,
        example: match rest.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
            Some(expression) => expression.to_owned(),
            None => format!("{receiver}{entry}"),
        },
    }
}

/// The entries of a line, each of which ends with the bracket that closes its first.
fn split(line: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let ends_entry = move |letter| {
        depth += i32::from(matches!(letter, '(' | '{')) - i32::from(matches!(letter, ')' | '}'));
        depth == 0 && matches!(letter, ')' | '}')
    };
    line.split_inclusive(ends_entry).map(str::trim)
}

fn claim_of(words: &str) -> Claim {
    let mut claim = Claim::default();
    let (words, exceptions) = words.split_once(" except ").unwrap_or((words, ""));
    for word in words.split(' ') {
        match (effect_of(word), shape_of(word)) {
            (Some(effect), _) => claim.effect |= effect,
            (_, Some(shape)) => claim.shape = shape,
            _ if word == "heap" => claim.has_heap = true,
            _ => claim.traits |= traits_of(word),
        }
        claim.only_panics |= word == "never-returns";
    }
    claim
        .traits
        .set(Traits::CLONE, claim.traits.intersects(Traits::MAY_CLONE));
    claim.exceptions = exceptions.split_whitespace().map(traits_of).collect();
    claim
}

fn traits_of(word: &str) -> Traits {
    Traits::from_name(&word.to_uppercase()).unwrap_or_else(|| panic!("`{word}` is no claim"))
}

fn effect_of(word: &str) -> Option<Effect> {
    let own = match word {
        "total" => return Some(Effect::empty()),
        "pure" | "never-returns" => return Some(Effect::PANICS),
        "reads-raw" => return Some(Effect::PANICS | Effect::READS_RAW),
        "varies" => Effect::empty(),
        _ => Effect::from_name(&word.to_uppercase().replace('-', "_"))?,
    };
    Some(own | Effect::PANICS | Effect::VARIES)
}

fn shape_of(word: &str) -> Option<Shape> {
    Some(match word {
        "owns" => Shape::Owns,
        "wraps" => Shape::Wraps,
        "borrows" => Shape::Borrows,
        "lends" => Shape::Lends,
        "bytes" => Shape::Bytes,
        _ => return None,
    })
}
