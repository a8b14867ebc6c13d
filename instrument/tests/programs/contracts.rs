//! The attributes of `contracts`, old and new.

mod common;
use common::{seen, Noisy};
use contracts::requires as needs;
use contracts::*;

#[requires(seen("first"), seen("second"), "described")]
#[ensures(seen("third") -> ret == old(seen("old") as u8) + *old(&x))]
#[debug_ensures(seen("debug") && old(x) < 9)]
#[test_requires(seen("test"))]
#[inline]
fn plain(x: u8) -> u8 {
    #![allow(unused)]
    assert!(seen("body"));
    return x + 1;
}

#[ensures(seen("same") && true)] #[needs(seen("renamed"))] #[requires(seen("line"))] fn one_line() {}

#[cfg_attr(any(), requires(seen("configured_out")))]
#[cfg_attr(all(), contract(requires(seen("grouped")), ensures(seen("grouped_post"))))]
fn configured(_noisy: Noisy) {}

struct Counter(u8);

#[invariant(seen("outer"))]
#[invariant(seen("inner"))]
impl Counter {
    #[requires(seen("constructor"))]
    fn new() -> Self { Self(0) }

    /// Documented.
    pub fn get(&self) -> u8 { self.0 }

    #[ensures(self.0 == old(old(self.0) + 1))]
    fn bump(&mut self) { self.0 += 1 }
}

#[contract_trait]
trait Shape {
    #[requires(seen("trait"))]
    #[ensures(ret > 0)]
    fn area(&self) -> u8;

    #[requires(seen("default"))]
    fn twice(&self) -> u8 { assert!(seen("default_body")); 2 * self.area() }
}

#[contract_trait]
impl Shape for Counter {
    #[requires(seen("implementation"))]
    fn area(&self) -> u8 { 3 }
}

macro_rules! define {
    ($($name:ident: $t:ty),*) => {$(
        #[requires(seen("defined") && x > 0)]
        fn $name(x: $t) {}
    )*};
}
define!(small: u8, large: u64);

#[requires(seen("asynchronous"))]
async fn asynchronous() {}

#[requires(n > 0)]
const fn constant(n: u8) -> u8 { n }

#[no_implicit_prelude]
mod old {
    use ::contracts_0_4::{post, pre};
    use ::std::{assert, concat, stringify};

    #[pre(super::seen("pre"))]
    #[post(super::seen("post") ==> ret == old(x) * 2)]
    pub fn double(x: u8) -> u8 { x * 2 }
}

fn main() {
    constant(1);
    use std::future::Future;
    println!("{}", plain(1));
    one_line();
    configured(Noisy("argument"));
    let mut counter = Counter::new();
    counter.bump();
    println!("{} {}", counter.get(), counter.twice());
    (small(1), large(1));
    let _ = std::pin::pin!(asynchronous()).poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
    println!("{} {}", const { constant(1) }, old::double(2));
}
