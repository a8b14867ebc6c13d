//! Each argument brings about one fault, of which a release build sees only `unlucky`.

use std::hint::black_box;

struct Ledger {
    entries: Vec<u64>,
    total: u64,
}

impl Ledger {
    fn sum(&self) -> u64 {
        self.entries.iter().fold(0, |sum, &it| sum.wrapping_add(it))
    }

    fn post(&mut self, at: usize, amount: u64) {
        assert!(amount != 13, "unlucky");
        self.entries[at] = self.entries[at].wrapping_add(amount);
        self.total = self.total.wrapping_add(amount);
        debug_assert!(self.sum() == self.total);
    }
}

fn open(size: usize) -> Ledger {
    debug_assert!(size.is_power_of_two());
    Ledger {
        entries: vec![0; size],
        total: 0,
    }
}

#[inline(never)]
fn audit(entries: &[u64]) {
    debug_assert!(entries.is_sorted());
}

fn main() {
    let mode = std::env::args().nth(1).unwrap_or_default();
    match mode.as_str() {
        "rare" => audit(black_box(&[2, 1])),
        "flood" => {
            let entries = vec![0; 1 << 20];
            (0..20_000_000).for_each(|_| audit(black_box(&entries)));
        }
        _ => {}
    }
    let mut ledger = open(black_box(if mode == "size" { 1000 } else { 4096 }));
    let mut state = 1u64;
    for round in 0..100_000 {
        for _ in 0..200 {
            state = black_box(state ^ state >> 7).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
        }
        if mode == "drift" && round == 100 {
            *black_box(&mut ledger.total) ^= 1;
        }
        let is_unlucky = mode == "unlucky" && round == 123;
        ledger.post(state as usize % 512, if is_unlucky { 13 } else { state | 16 });
    }
    println!("{}", ledger.total);
}
