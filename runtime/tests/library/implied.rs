//! What a pruned build tells the library changes how much is evaluated, and nothing else.

use std::cell::RefCell;

use contract_prof_runtime::{Contract, Function};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{outcome, seeded};

thread_local! {
    static EVALUATED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

static IDS: [u64; 6] = [0, 1, 2, 3, 4, 5];

/// Each predicate is a set of numbers below eight, as a bit mask.
fn admits(sets: &[u8], which: usize, n: u8) -> bool {
    EVALUATED.with_borrow_mut(|log| log.push(which));
    sets[which] >> n & 1 == 1
}

type Proof = (&'static [u64], bool, Option<fn(&u8, &()) -> bool>);

/// Every true implication between two sets: outright, or for numbers below four.
fn proofs(sets: &[u8], weak: usize, movable: &[bool]) -> Vec<Proof> {
    let others = (0..sets.len()).filter(|&strong| strong != weak);
    others
        .filter_map(|strong| {
            let guard: Option<fn(&u8, &()) -> bool> = match sets[strong] & !sets[weak] {
                0 => None,
                extra if extra & 0b1111 == 0 => Some(|n, ()| *n < 4),
                _ => return None,
            };
            Some((&IDS[strong..=strong], movable[strong], guard))
        })
        .collect()
}

/// The sets as preconditions, outermost first. They are `pruned` if it says which are movable.
fn stack(sets: &[u8], pruned: Option<&[bool]>) -> Function<u8, u8> {
    (0..sets.len())
        .rev()
        .fold(Function::new(|n| n), |inner, which| {
            let held = sets.to_vec();
            let pre = move |n: &u8| admits(&held, which, *n);
            // A line each, so that messages tell the contracts apart.
            let contract = match which {
                0 => Contract::new(pre, |_, _| true),
                1 => Contract::new(pre, |_, _| true),
                2 => Contract::new(pre, |_, _| true),
                3 => Contract::new(pre, |_, _| true),
                _ => Contract::new(pre, |_, _| true),
            };
            match pruned {
                Some(movable) => contract.__prove_pre(IDS[which], &proofs(sets, which, movable)),
                None => contract,
            }
            .wrap(inner)
        })
}

/// The outcome of a call, and the predicates that it evaluated.
fn call(function: &Function<u8, u8>, n: u8) -> (Result<u8, String>, Vec<usize>) {
    (outcome(|| function.call(n)), EVALUATED.take())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn proofs_change_neither_results_nor_blame(
        sets in vec((any::<u8>(), any::<u8>()).prop_map(|(a, b)| a | b), 1..=5),
        movable in vec(any::<bool>(), 5),
    ) {
        let (checked, pruned) = (stack(&sets, None), stack(&sets, Some(&movable)));
        for n in 0..8 {
            let ((want, all), (got, some)) = (call(&checked, n), call(&pruned, n));
            prop_assert_eq!(got, want);
            prop_assert!(some.iter().all(|which| movable[*which] || all.contains(which)));
        }
    }
}

#[test]
fn only_the_strongest_is_evaluated_until_it_fails() {
    let pruned = stack(&[0b1111, 0b0001, 0b0011], Some(&[true; 3]));
    assert_eq!(call(&pruned, 0).1, [1]);
    assert_eq!(call(&pruned, 7).1, [1, 0]);
}

#[test]
fn a_stronger_predicate_that_may_panic_keeps_its_turn() {
    let pruned = stack(&[0b1111, 0b0001, 0b0011], Some(&[false; 3]));
    assert_eq!(call(&pruned, 0).1, [0, 1]);
}

#[test]
fn a_guarded_implication_holds_only_in_range() {
    let pruned = stack(&[0b0011_0001, 0b0101_0011], Some(&[true; 2]));
    assert_eq!(call(&pruned, 0).1, [0]);
    assert_eq!(call(&pruned, 4).1, [0, 1]);
}

#[test]
fn a_postcondition_is_skipped_only_for_the_function_that_implies_it() {
    let contract = Contract::new(|_| true, |_, ret| admits(&[0b10], 0, *ret))
        .__prove_pre(1, &[])
        .__prove_post(2, &[(&[1, 9], false, None)]);
    assert_eq!(call(&contract.__wrap_known(|_| 1, 9), 0), (Ok(1), vec![]));
    assert_eq!(call(&contract.wrap(|_| 1), 0), (Ok(1), vec![0]));
}
