//! Code that only checks, in each of its shapes. Valid in every edition.

mod common;
use common::{seen, Noisy};

macro_rules! require {
    ($condition:expr) => { if !$condition { panic!("required"); } };
}

struct Ledger {
    entries: Vec<u8>,
    #[cfg(debug_assertions)]
    audits: u8,
}

impl Ledger {
    fn is_sound(&self, name: &str) -> bool { seen(name) }

    fn count(&self, name: &'static str) -> (bool, Noisy) { (seen(name), Noisy("counted")) }

    fn validate(&self) {
        let mut sum = 0;
        for entry in &self.entries { sum += entry; }
        assert!(sum == 3 && seen("validate"));
    }

    #[cfg(debug_assertions)]
    fn audit(&self) {
        assert!(seen("audit"));
    }
}

fn tail(ledger: &Ledger) {
    let _local = Noisy("local");
    if !ledger.is_sound("by_hand") { panic!("by hand") }
}

const fn halve(n: u8) -> u8 {
    if n % 2 == 1 { panic!("odd") }
    n / 2
}

fn main() {
    let ledger: Ledger = Ledger { entries: vec![1, halve(4)], #[cfg(debug_assertions)] audits: 0 };
    {
        let (is_fed, counted): (bool, Noisy) = ledger.count("fed");
        debug_assert!(is_fed, "{:?}", counted);
        println!("between");
    }
    for entry in &ledger.entries { assert!(*entry > 0 && seen("looped")); }
    if let Some(last) = ledger.entries.iter().max() { debug_assert_eq!(seen("if_let"), *last == 2); }
    if cfg!(debug_assertions) {
        Some(()).filter(|_| seen("block")).unwrap();
        debug_assert!(seen("in_block"));
    }
    if cfg!(debug_assertions) { println!("development"); }
    #[cfg(debug_assertions)]
    ledger.audit();
    #[cfg(debug_assertions)]
    let is_guarded = seen("guarded");
    #[cfg(debug_assertions)]
    assert!(is_guarded);
    #[cfg(debug_assertions)]
    assert!(ledger.audits == 0 && seen("field"));
    #[cfg(debug_assertions)]
    assert!(seen("attribute"));
    let value: u8 = if cfg!(debug_assertions) { Some(1).filter(|_| ledger.is_sound("value")).unwrap() } else { 1 };
    println!("{}", value);
    ledger.validate();
    require!(seen("first_use"));
    require!(seen("second_use"));
    tail(&ledger);
}
