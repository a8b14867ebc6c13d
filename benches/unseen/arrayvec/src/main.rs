//! A stack machine with a bounded stack.

#[allow(dead_code)]
#[path = "../../rng.rs"]
mod rng;

fn main() {
    let mut rng = rng::rng();
    let program: Vec<usize> = (0..4096).map(|_| rng.below(4)).collect();
    let mut stack = arrayvec::ArrayVec::<u64, 32>::new();
    let mut sum = 0u64;
    for (at, &step) in program.iter().cycle().take(40_000_000).enumerate() {
        match step {
            0 | 1 => _ = stack.try_push(at as u64),
            2 => sum ^= stack.pop().unwrap_or(1),
            _ => sum = sum.wrapping_add(stack.swap_pop(0).unwrap_or(2)),
        }
    }
    println!("{sum}");
}
