//! Moves a chain of springs, in numbers that must stay finite.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

use noisy_float::prelude::*;

fn main() {
    let mut rng = rng::rng();
    let mut places: Vec<R64> = (0..500).map(|_| r64(rng.below(100) as f64)).collect();
    let mut speeds = vec![r64(0.0); places.len()];
    for _ in 0..20_000 {
        for at in 1..places.len() - 1 {
            speeds[at] += (places[at - 1] + places[at + 1] - places[at] * 2.0) * 0.01;
            places[at] += speeds[at];
        }
    }
    println!("{}", places.into_iter().sum::<R64>());
}
