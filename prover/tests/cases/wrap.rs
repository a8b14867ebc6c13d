//! Function contracts. Each scene has types of its own, so that its contracts meet no others.
//@ -Coverflow-checks=on

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use contract_prof_runtime::{Contract, Function};

fn even(n: &u8) -> bool {
    n % 2 == 0
}

pub fn stronger_and_weaker() -> [Contract<u8, u8>; 3] {
    let weak = Contract::new(
        even,                          //~ wrap
        |_, ret: &u8| ret % 2 == 1, //~ wrap
    );
    let strong = Contract::new(
        |n: &u8| n % 4 == 0,        //~ needed
        |_, ret: &u8| ret % 4 == 3, //~ needed
    );
    let unrelated = Contract::new(
        |n: &u8| n % 3 == 1, //~ needed
        |_, _| true,         //~ body
    );
    [weak, strong, unrelated]
}

pub fn implied_by_its_only_function() -> Function<u16, u16> {
    let contract = Contract::new(
        |n: &u16| n % 2 == 0,        //~ needed
        |_, ret: &u16| ret % 2 == 1, //~ proved
    );
    contract.wrap(|n| n + 1)
}

pub fn may_wrap_other_functions() -> (Function<u32, u32>, Contract<u32, u32>) {
    let contract = Contract::new(
        |n: &u32| n % 2 == 0,
        |_, ret: &u32| ret % 2 == 1, //~ partly
    );
    (contract.wrap(|n| n + 1), contract)
}

pub fn function_breaks_it() -> Function<u64, u64> {
    let contract = Contract::new(
        |n: &u64| n % 2 == 0,
        |_, ret: &u64| ret % 2 == 1, //~ kept
    );
    contract.wrap(|n| n + 2)
}

pub fn implied_until_it_overflows() -> [Contract<u64, ()>; 2] {
    let even = Contract::new(|n: &u64| n % 2 == 0, |_, _| true);
    let next_but_one_is_even = Contract::new(
        |n: &u64| (n + 2) % 2 == 0 && (n + 4) % 2 == 0, //~ wrap
        |_, _| true,
    );
    [even, next_but_one_is_even]
}

pub fn captures_differ(a: i8, b: i8) -> [Contract<i8, ()>; 2] {
    let first = Contract::new(
        move |n: &i8| *n == a, //~ kept
        |_, _| true,
    );
    let second = Contract::new(
        move |n: &i8| *n == b, //~ kept
        |_, _| true,
    );
    [first, second]
}

pub fn generic<const N: i16>() -> [Contract<i16, ()>; 2] {
    let first = Contract::new(
        |n: &i16| *n == N, //~ kept
        |_, _| true,
    );
    let second = Contract::new(
        |n: &i16| N == *n, //~ kept
        |_, _| true,
    );
    [first, second]
}

static CALLS: AtomicU32 = AtomicU32::new(0);
static OPEN: AtomicBool = AtomicBool::new(true);

pub fn shared_state() -> [Contract<i32, ()>; 3] {
    let counts = Contract::new(
        |n: &i32| CALLS.fetch_add(1, Relaxed) < u32::MAX || n % 2 == 0, //~ kept
        |_, _| true,
    );
    let first = Contract::new(|n: &i32| OPEN.load(Relaxed) && n % 2 == 0, |_, _| true);
    let second = Contract::new(
        |_: &i32| OPEN.load(Relaxed), //~ kept
        |_, _| true,
    );
    [counts, first, second]
}

pub struct Drifting(u8);

impl Clone for Drifting {
    fn clone(&self) -> Self {
        Drifting(self.0 ^ 1)
    }
}

pub fn function_is_given_a_clone() -> Function<Drifting, u8> {
    let contract = Contract::new(
        |_: &Drifting| true,
        |n: &Drifting, ret: &u8| *ret == n.0, //~ kept
    );
    contract.wrap(|n: Drifting| n.0)
}

pub fn collections() -> Function<Vec<u32>, usize> {
    let positive = Contract::new(
        |v: &Vec<u32>| v.iter().all(|n| *n > 0), //~ wrap
        |v: &Vec<u32>, ret: &usize| *ret == v.len(), //~ proved
    );
    let large = Contract::new(|v: &Vec<u32>| v.iter().all(|n| *n > 9), |_, _| true);
    large.wrap(positive.wrap(|v: Vec<u32>| v.len()))
}
