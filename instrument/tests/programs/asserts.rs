#!/usr/bin/env run
//! The `assert!` family, in every place that it can stand. Valid in every edition.

mod common;
use common::{seen, Noisy};

macro_rules! local {
    ($name:expr) => { assert!(seen($name), "in {}", "macro") };
}

#[macro_export]
macro_rules! exported {
    () => {{ debug_assert!(seen("debug_exported")); assert_eq!(seen("exported"), true) }};
}

macro_rules! define {
    ($vis:vis fn $name:ident) => {
        #[inline] $vis fn $name() { ::std::assert_ne!(seen("defined"), false); }
    };
}
define!(pub fn defined);

macro_rules! positive { ($n:expr) => { assert!($n > 0) } }
const fn half(n: u32) -> u32 { positive!(n); assert!(n % 2 == 0); n / 2 }
const HALF: u32 = { assert!(u32::MAX > 0); half(4) };

#[track_caller]
fn tracked() { assert!(seen("tracked")) }

fn tail() {
    let _local = Noisy("local");
    assert_ne!(Noisy("left"), Noisy("right"))
}

#[no_implicit_prelude]
mod bare {
    pub fn nothing() {}
}

fn main() {
    assert!(seen("statement"));
    assert!{
        seen("braces"),
        "multi-line {}", 1
    }
    debug_assert!(seen("debug"));
    #[cfg(any())]
    assert!(seen("configured_out"));
    #[cfg(all())]
    assert_eq!(seen("configured_in"), true);
    match HALF { 2 => assert_eq!(seen("arm"), true), _ => {} }
    (0..2).for_each(|_| assert!(seen("closure")));
    let () = assert!(seen("value"));
    local!("local");
    exported!();
    defined();
    tracked();
    tail();
    bare::nothing();
    println!("{} {:?}", half(8), stringify!(assert!(seen("quoted"))));
}
