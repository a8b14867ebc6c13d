//! Counts keys that come and go.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

use std::hash::{BuildHasherDefault, Hasher};

#[derive(Default)]
struct Multiply(u64);

impl Hasher for Multiply {
    fn write(&mut self, _: &[u8]) {
        unimplemented!("only integers are hashed")
    }

    fn write_usize(&mut self, key: usize) {
        self.0 = (key as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

fn main() {
    let mut rng = rng::rng();
    let mut counts = hashbrown::HashMap::<usize, u64, BuildHasherDefault<Multiply>>::default();
    for _ in 0..8_000_000 {
        *counts.entry(rng.below(5_000)).or_default() += 1;
        counts.remove(&rng.below(5_000));
    }
    println!("{} {}", counts.len(), counts.values().sum::<u64>());
}
