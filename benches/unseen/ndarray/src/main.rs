//! Sums small windows of a picture.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

use ndarray::{s, Array2};

fn main() {
    let (mut rng, mut sum) = (rng::rng(), 0u64);
    let picture = Array2::from_shape_fn((200, 200), |_| rng.below(256) as u64);
    for _ in 0..800_000 {
        let (x, y) = (rng.below(196), rng.below(196));
        sum += picture.slice(s![x..x + 3, y..y + 3]).sum();
    }
    println!("{sum}");
}
