//! The library's quantifiers, whose witness must be the same with or without a skip.

use contract_prof_runtime::{exists, forall};
use contracts::requires;

#[requires(forall(v, |n| *n > 9))] //~ needed
pub fn weaker(v: &[u32]) {
    assert!(forall(v, |n| *n > 0)); //~ proved
    assert!(forall(v, |n| *n > 10)); //~ partly
}

#[requires(exists(v, |n| *n == 0))]
pub fn false_in_a_passing_check(v: &[u32]) {
    assert!(exists(v, |n| *n < 1)); //~ proved
    assert!(!v.iter().all(|n| *n > 0)); //~ proved
    assert!(!forall(v, |n| *n > 0)); //~ effectful
}

pub fn unchanging(v: &[u32], w: &[u32], rounds: usize) {
    for _ in 0..rounds {
        assert!(forall(v, |n| *n > 0)); //~ once
        assert!(forall(v, |n| exists(w, |m| m == n))); //~ once
        assert!(forall(w, |n| *n > 0) || rounds > 7); //~ partly
    }
}
