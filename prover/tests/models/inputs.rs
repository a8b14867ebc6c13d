//! The values that models are tried on.

use std::cmp::Ordering;
use std::fmt::Debug;

use proptest::prelude::{Strategy, any};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::harness::note;
use crate::models::prim::Int;

/// Indices and counts around the lengths of the short lists, and at the limit.
pub const INDICES: [usize; 7] = [0, 1, 2, 3, 4, usize::MAX - 1, usize::MAX];

pub const FLOATS: [f64; 11] = [
    f64::NEG_INFINITY,
    f64::MIN,
    -1.5,
    -0.0,
    0.0,
    f64::MIN_POSITIVE,
    0.1,
    1.5,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

pub const TEXTS: [&str; 7] = ["", "a", "ab", "b", "a é", "€\u{7f}\u{80}", "𝄞z"];

/// The same values on every run.
pub fn seeded<S: Strategy>(count: usize, strategy: S) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count)
        .map(|_| strategy.new_tree(&mut runner).unwrap().current())
        .collect()
}

pub fn pairs<A: Clone, B: Clone>(firsts: &[A], seconds: &[B]) -> Vec<(A, B)> {
    let with = |a: &A| {
        seconds
            .iter()
            .map(|b| (a.clone(), b.clone()))
            .collect::<Vec<_>>()
    };
    firsts.iter().flat_map(with).collect()
}

/// A type's values next to zero, to its limits and to their square roots, and a few others.
pub fn edges<T: Int>() -> Vec<T> {
    let centres = [0, 2, 1 << (T::BITS / 2), 1 << (T::BITS - 1)];
    let near = pairs(&centres, &[u128::MAX, 0, 1])
        .into_iter()
        .map(|(a, b)| b.wrapping_add(a));
    let all = near.chain(seeded(4, any::<u128>()));
    let mut values: Vec<T> = all.map(|bits| T::wrap(bits.into())).collect();
    values.sort();
    values.dedup();
    values
}

/// Every list of up to three of the numbers 0 to 2, and some longer ones, sorted and not.
pub fn lists() -> Vec<Vec<u8>> {
    let digits = |length, code: u8| (0..length).map(|place| code / 3u8.pow(place) % 3).collect();
    let short =
        (0..=3).flat_map(|length| (0..3u8.pow(length)).map(move |code| digits(length, code)));
    let long = seeded(4, proptest::collection::vec(any::<u8>(), 4..80));
    let sorted = long.clone().into_iter().map(|mut list| {
        list.sort();
        list
    });
    short.chain(long).chain(sorted).collect()
}

/// A user's type, all of whose code can be told from the notes. It keeps none of the usual laws.
#[derive(Copy, Debug)]
pub struct Noisy(pub u8);

pub fn noisy(list: &[u8]) -> Vec<Noisy> {
    list.iter().copied().map(Noisy).collect()
}

#[allow(clippy::non_canonical_clone_impl)]
impl Clone for Noisy {
    fn clone(&self) -> Self {
        Noisy(note(self.0).wrapping_add(1))
    }
}

#[allow(clippy::partialeq_ne_impl)]
impl PartialEq for Noisy {
    fn eq(&self, other: &Self) -> bool {
        note(("eq", self, other));
        self.0 == other.0
    }

    fn ne(&self, other: &Self) -> bool {
        note(("ne", self, other));
        self.0 < other.0
    }
}

impl Eq for Noisy {}

#[allow(clippy::non_canonical_partial_ord_impl)]
impl PartialOrd for Noisy {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        note(("partial_cmp", self, other));
        (self.0 != 2).then(|| self.0.cmp(&other.0))
    }
}

impl Ord for Noisy {
    fn cmp(&self, other: &Self) -> Ordering {
        note(("cmp", self, other));
        other.0.cmp(&self.0)
    }
}

impl Default for Noisy {
    fn default() -> Self {
        note(Noisy(7))
    }
}

/// A predicate on anything, which is noted, and panics for some values.
pub fn test<T: Debug>(value: T) -> bool {
    let digest = digest(note(value));
    assert!(!digest.is_multiple_of(23));
    !digest.is_multiple_of(3)
}

/// A small number made from anything, quietly.
pub fn digest<T: Debug>(value: T) -> u8 {
    format!("{value:?}")
        .bytes()
        .fold(0, |sum: u8, byte| sum.wrapping_mul(31).wrapping_add(byte))
}
