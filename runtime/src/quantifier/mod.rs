//! Quantifiers that say which item broke a check.

mod note;

use std::fmt::Debug;

use note::Quantifier;

/// Whether every item satisfies the predicate, as [`Iterator::all`].
///
/// If the check that it is written in fails, the panic is followed by the first item that did not,
/// and its index. A check that passes prints nothing.
///
/// ```should_panic
/// use contract_prof_runtime::forall;
///
/// let weights = [4, 9, 0, 12];
/// assert!(forall(&weights, |&weight| weight > 0));
/// // note: `forall` at src/main.rs:4 is false for 0, at index 2
/// ```
#[track_caller]
pub fn forall<I>(items: I, mut predicate: impl FnMut(I::Item) -> bool) -> bool
where
    I: IntoIterator<Item: Clone + Debug>,
{
    let quantifier = Quantifier::enter("forall");
    let mut items = items.into_iter().enumerate();
    match items.find(|(_, item)| !predicate(item.clone())) {
        // The outer quantifier may yet be true, and then no `Debug` should have run.
        Some((index, _)) if quantifier.is_nested => quantifier.fails(format!("at index {index}")),
        Some((index, item)) => quantifier.fails(format!("for {item:?}, at index {index}")),
        None => quantifier.holds(),
    }
}

/// Whether some item satisfies the predicate, as [`Iterator::any`].
///
/// If the check that it is written in fails, the panic is followed by how many items were tried.
///
/// ```
/// use contract_prof_runtime::{exists, forall};
///
/// let (wanted, stock) = ([3, 1], [1, 2, 3]);
/// assert!(forall(wanted, |part| exists(stock, |held| held == part)));
/// ```
#[track_caller]
pub fn exists<I: IntoIterator>(items: I, mut predicate: impl FnMut(I::Item) -> bool) -> bool {
    let quantifier = Quantifier::enter("exists");
    let mut tried = 0_u64;
    let found = items.into_iter().any(|item| {
        tried += 1;
        predicate(item)
    });
    match (found, tried) {
        (true, _) => quantifier.holds(),
        (false, 0) => quantifier.fails("because there are no items".to_owned()),
        (false, 1) => quantifier.fails("for the only item".to_owned()),
        (false, _) => quantifier.fails(format!("for all {tried} items")),
    }
}
