//! A call through 1,000 wrappings with one contract, against a call through one.

use std::hint::black_box;
use std::time::Instant;

use contract_prof_runtime::{Contract, Function};

/// Rounds are short, so that on a busy machine some still run undisturbed.
const CALLS: u32 = 10_000;
const ROUNDS: usize = 3_000;

fn main() {
    let even_to_odd = Contract::new(|n: &u64| n & 1 == 0, |_, ret: &u64| ret & 1 == 1);
    let identity = Contract::any()
        .on_argument(&even_to_odd)
        .on_result(&even_to_odd)
        .wrap(|function| function);
    let once = even_to_odd.wrap(|n| n + 1);
    let stacks = [
        ("one wrapping", once.clone()),
        (
            "1,000 wrappings",
            (1..1_000).fold(once.clone(), |f, _| even_to_odd.wrap(f)),
        ),
        (
            "1,000 passes through identity",
            (0..1_000).fold(once, |f, _| identity.call(f)),
        ),
    ];

    let mut best = [f64::INFINITY; 3];
    for _ in 0..ROUNDS {
        for ((_, function), best) in stacks.iter().zip(&mut best) {
            *best = best.min(nanoseconds_per_call(function));
        }
    }
    for ((name, _), time) in stacks.iter().zip(best) {
        println!("{name:30} {time:5.1} ns  {:.2}x", time / best[0]);
    }
}

#[inline(never)]
fn nanoseconds_per_call(function: &Function<u64, u64>) -> f64 {
    let start = Instant::now();
    for n in 0..CALLS {
        black_box(black_box(function).call(2 * u64::from(n)));
    }
    start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS)
}
