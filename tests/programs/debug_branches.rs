use std::hint::black_box;

fn widened(number: u32) -> usize {
    if cfg!(debug_assertions) { usize::try_from(number).expect("fits") } else { number as usize }
}

fn narrowed(number: u64) -> u8 {
    if cfg!(debug_assertions) { number.try_into().unwrap() } else { number as u8 }
}

/// The release build cuts it short on the way.
fn detoured(number: u32) -> u64 {
    if cfg!(debug_assertions) { u64::try_from(u16::try_from(number).unwrap()).unwrap() } else { number as u8 as u64 }
}

fn saturated(number: u32) -> u8 {
    if cfg!(debug_assertions) { u8::try_from(number).unwrap_or(255) } else { number as u8 }
}

fn extended() -> i32 {
    if cfg!(debug_assertions) { i32::from(255u8) } else { let all_ones = -1i8; all_ones as i32 }
}

/// Only debug code keeps it from the branch that panics.
fn with_else() {
    let (mut is_known, mut hits) = (black_box(false), 0);
    if cfg!(debug_assertions) {
        is_known = true;
    }
    if is_known {
        hits += 1;
    } else if cfg!(debug_assertions) {
        panic!("unknown");
    }
    debug_assert!(hits == 1); //~ off
}

/// The same, where the panic is a check of its own.
fn with_continue() {
    let (mut limit, mut sum) = (black_box(0), 0);
    if cfg!(debug_assertions) {
        limit = 10;
    }
    for number in 0..3 {
        if number >= limit {
            if cfg!(debug_assertions) {
                panic!("too large");
            }
            continue;
        }
        sum += 1;
    }
    debug_assert!(sum == 3); //~ off
}

fn finish() {
    std::process::exit(0)
}

struct Present(Vec<u8>);

impl Present {
    fn remove(&mut self, item: u8) {
        if let Some(at) = self.0.iter().position(|&it| it == item) {
            self.0.remove(at);
        } else if cfg!(debug_assertions) {
            panic!("not there");
        }
    }
}

/// The case that panics in a debug build is taken in the release build alone.
struct Counted(u8);

impl Counted {
    fn count(&mut self, is_expected: bool) {
        if is_expected {
            self.0 += 1;
        } else if cfg!(debug_assertions) {
            panic!("unexpected");
        }
    }
}

fn main() {
    debug_assert!(widened(black_box(300)) == 300); //~ on
    debug_assert!(narrowed(black_box(7)) == 7); //~ on
    debug_assert!(detoured(black_box(300)) == 300); //~ off
    debug_assert!(saturated(black_box(300)) == 255); //~ off
    debug_assert!(extended() == 255); //~ off
    with_else();
    with_continue();

    let mut present = Present(vec![1, 2]);
    present.remove(black_box(1));
    debug_assert!(present.0 == [2]); //~ on

    let mut counted = Counted(0);
    counted.count(cfg!(debug_assertions));
    debug_assert!(counted.0 == 1); //~ off

    let goes_on = black_box(false);
    if goes_on {
        black_box(());
    } else if cfg!(debug_assertions) {
        finish();
        unreachable!();
    }
    debug_assert!(goes_on); //~ off
}
