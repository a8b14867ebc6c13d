//! Functions of every kind, for `callers.rs` to reach through hidden entries.

pub mod common;
use common::{seen, Noisy};
use contracts::*;

mod parse {
    #[contracts::requires(crate::seen("free"))]
    pub fn parse<'a, T: Default, const N: usize, F: Fn(u8) -> u8>(text: &'a str, _: F, _: impl Copy,) -> &'a str {
        static CALLS: std::sync::Mutex<u8> = std::sync::Mutex::new(0);
        *CALLS.lock().unwrap() += 1;
        println!("{}", CALLS.lock().unwrap());
        &text[N..]
    }
}
pub use parse::*;

pub fn middle(text: &str) -> &str {
    parse::<u8, 0, _>(text, |n| n, ()) // middle
}

#[track_caller]
pub unsafe fn drops((_, _b): (Noisy, Noisy), _: Noisy, mut _c: Noisy) {
    assert!(seen("drops"));
}

pub const fn constant(n: u8) -> u8 {
    assert!(n > 0);
    n
}

pub struct Table<T>(pub T);

#[invariant(true)]
impl<T: Copy> Table<T> {
    #[requires(seen("associated"))]
    pub fn new(value: T) -> Self { Self(value) }

    #[requires(seen("method"))]
    pub fn get(&self, _key: &str) -> &T { &self.0 }
}

pub mod traits {
    pub trait Source {
        type Item;
        fn take(self) -> Self::Item;
        fn name(&self) -> u8 { assert!(crate::seen("provided")); 7 }
    }
}

impl traits::Source for Table<u8> {
    type Item = u8;

    #[requires(seen("implementation"))]
    fn take(mut self) -> Self::Item { self.name(); self.0 }
}

#[contract_trait]
pub trait Wrapped {
    #[requires(seen("wrapped"))]
    fn wrapped(&self);
}

#[contract_trait]
impl Wrapped for Table<u8> {
    fn wrapped(&self) {}
}

#[anodized::spec(requires: seen("spec"))]
pub fn specified() {
    middle(""); // from spec
}
