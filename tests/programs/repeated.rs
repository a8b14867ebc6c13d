use std::hint::black_box;

#[inline(never)]
fn halve(n: u64) -> u64 {
    debug_assert!(n % 2 == 0);
    debug_assert!(n % 4 != 3);
    let half = n / 2;
    debug_assert!(half <= n);
    half
}

fn main() {
    if std::env::args().len() > 1 {
        halve(black_box(2));
        halve(black_box(3));
    }
    let step = 1 + std::env::args().count() as u64;
    let halves = (0..20_000_000).map(|n| halve(black_box(step * n)));
    println!("{}", halves.sum::<u64>());
}
