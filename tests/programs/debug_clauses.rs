//! Each dialect's debug check fails for another number of arguments.

#[contracts::debug_requires(n != 2)]
fn by_contracts(n: usize) {}

#[anodized::spec(#[cfg(debug_assertions)] requires: n != 3)]
fn by_anodized(n: usize) {}

fn by_a_passage(n: usize) {
    #[cfg(debug_assertions)]
    for _ in 0..2 {
        assert!(n != 4);
    }
}

fn main() {
    let n = std::env::args().count();
    by_contracts(n);
    by_anodized(n);
    by_a_passage(n);
}
