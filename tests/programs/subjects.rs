//! Functions for `falsify`. A comment `//~ TEXT` is part of what it must print for the one below.

#![deny(unsafe_code)]
#![allow(dead_code)]

use std::collections::BTreeMap;

use contracts::{ensures, invariant, requires};

//~ refuted ensures ret.len() == text.len() by text = "
#[ensures(ret.len() == text.len())]
fn shout(text: &str) -> String {
    text.to_uppercase()
}

//~ by x = f64::NAN
#[ensures(ret >= 0.0)]
fn size(x: f64) -> f64 {
    x.abs()
}

//~ by pair = (Some(0), true), names = &[""]
#[ensures(ret)]
fn mixed(pair: (Option<u8>, bool), names: &[&str]) -> bool {
    pair.0.is_none() || !pair.1 || names.is_empty()
}

//~ by items = &mut vec![0, 0]
#[requires(items.is_sorted())]
#[ensures(items.windows(2).all(|pair| pair[0] < pair[1]))]
fn forgets_dedup<T: Ord>(items: &mut Vec<T>) {
    items.sort();
}

//~ by counts = &std::collections::BTreeMap::from([('a', 0)])
#[ensures(ret == counts.len())]
fn occupied(counts: &BTreeMap<char, u8>) -> usize {
    counts.values().filter(|count| **count > 0).count()
}

//~ by n = u8::MAX for which the condition panics: attempt to add with overflow
#[ensures(ret + 1 > n)]
fn same(n: u8) -> u8 {
    n
}

mod shapes {
    use super::*;

    pub struct Span {
        low: i16,
        high: i16,
    }

    #[invariant(self.low <= self.high)]
    impl Span {
        //~ by self = &mut Span { low: 0, high: 0 }
        fn narrow(&mut self) {
            self.high = self.high.saturating_sub(1);
        }

        //~ proved
        fn widen(&mut self) {
            self.high = self.high.saturating_add(1);
        }
    }

    enum Tree {
        Leaf,
        Node(Box<Tree>, Box<Tree>),
    }

    impl std::ops::Not for Tree {
        type Output = bool;

        //~ by self = Tree::Node(Box::new(Tree::Leaf), Box::new(Tree::Leaf))
        #[ensures(ret)]
        fn not(self) -> bool {
            matches!(self, Tree::Leaf)
        }
    }
}

//~ no value can be made for `span`: `Span` has the private field `low`
#[ensures(ret.len() > 1)]
fn stranger(span: &shapes::Span) -> String {
    std::any::type_name_of_val(span).to_owned()
}

//~ with a call of it added, it does not compile
#[ensures(ret > 1)]
fn width<T: std::error::Error>(error: T) -> usize {
    size_of_val(&error)
}

//~ no type is generated for a parameter that needs `std::convert::AsRef`
#[ensures(ret > 0)]
fn length(text: impl AsRef<str>) -> usize {
    text.as_ref().len()
}

//~ untouched ensures ret.len() > 3 by 2 inputs
#[ensures(ret.len() > 3)]
fn spell(flag: bool) -> String {
    format!("{flag}")
}

//~ did not return within 1s, such as n = 1
//~ ended the process, such as n = 2
//~ passed the preconditions and panicked, such as n = 3 (three)
#[requires(n < 5)]
#[ensures(ret.len() == 1)]
fn unruly(n: u8) -> String {
    match n {
        1 => loop {
            std::thread::park();
        },
        2 => std::process::abort(),
        3 => panic!("three"),
        _ => format!("{n}"),
    }
}

struct Journal(u8);

impl Drop for Journal {
    fn drop(&mut self) {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/journal");
        std::fs::write(path, "written").unwrap();
    }
}

//~ since it calls `std::fs::write`; to allow that, name it: cargo contract-prof falsify logged
#[ensures(ret > 0)]
fn logged(n: u8) -> u8 {
    [n].map(|n| Journal(n).0)[0]
}

static HOOK: fn() -> bool = || std::path::Path::new("journal").exists();

//~ since it calls `Path::exists`
#[ensures(ret)]
fn hooked() -> bool {
    HOOK()
}

//~ getpid`, whose code is not known
#[allow(unsafe_code)]
#[ensures(ret < 0)]
fn foreign() -> i32 {
    unsafe extern "C" {
        safe fn getpid() -> i32;
    }
    getpid()
}

//~ no arguments satisfy the precondition
#[requires(n > 5, n < 3)]
#[ensures(ret == 0)]
fn impossible(n: u32) -> u32 {
    n
}

//~ an empty result would satisfy every postcondition
//~ its quantifier had no item to test
#[ensures(ret.iter().all(|size| *size >= 0))]
pub fn sizes(values: &[i32]) -> Vec<i32> {
    Vec::with_capacity(values.len())
}

//~ a result of `None` would satisfy every postcondition
#[ensures(ret.is_none_or(|half| half <= n))]
fn half(n: u32) -> Option<u32> {
    (n % 2 == 0).then_some(n / 2)
}

//~ proved
#[ensures(ret.is_empty())]
fn nothing() -> Vec<u8> {
    Vec::new()
}
