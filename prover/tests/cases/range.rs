//@ -Coverflow-checks=on

use contracts::*;

fn even(x: u64) -> bool {
    x % 2 == 0
}

fn odd(x: u64) -> bool {
    even(x + 1)
}

#[requires(even(n))] //~ needed
#[ensures(odd(ret))] //~ range
pub fn even_plus_one(n: u64) -> u64 {
    n + 1
}

#[ensures(ret >= a)] //~ body
pub fn sum_that_panics(a: u32, b: u32) -> u32 {
    a + b
}

#[ensures(ret >= a)] //~ needed
pub fn no_cheaper_than_its_guard(a: u32, b: u32) -> u32 {
    a.wrapping_add(b)
}

#[ensures(i128::from(ret) == (i128::from(a) + i128::from(b)) / 2)] //~ range
pub fn mean(a: i64, b: i64) -> i64 {
    a.wrapping_add(b) / 2
}

#[ensures(ret % 7 == x % 7)] //~ needed
pub fn wrong_for_small_inputs(x: u64) -> u64 {
    x / 2
}

pub struct Shape {
    pub width: u32,
    pub rows: Vec<u8>,
}

#[ensures(u64::from(ret) / 3 == u64::from(shape.width) && ret % 3 == 0)] //~ range
pub fn tripled(shape: &Shape) -> u32 {
    shape.width.wrapping_mul(3)
}

/// Right for up to eight items only.
#[ensures(v.iter().all(|&x| x <= ret))] //~ range
pub fn largest_of_eight(v: &[u8]) -> u8 {
    let mut best = 0;
    for &x in v.iter().take(8) {
        best = best.max(x);
    }
    best
}
