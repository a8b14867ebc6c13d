//! The `spec` attribute. The tests also run this with the older version's.

mod common;
use anodized::spec;
use common::{seen, Noisy};

#[spec(
    requires: [seen("first"), seen("second") && Vec::<(u8, u8)>::new().is_empty()],
    maintains: seen("kept"),
    captures: [before = seen("capture") as u8 + x, unused = seen("unused")],
    ensures: [|out| seen("third") && out == before, seen("fourth") && before > 0],
)]
fn plain(x: u8, _noisy: Noisy) -> u8 {
    assert!(seen("body"));
    x + 1
}

#[spec(requires: seen("upper"))]
#[spec(requires: seen("lower"), captures: (a, b) = (1, 2), ensures: |_out| [a < b, b > 0])]
fn stacked() {}

struct Counter(u8);

#[spec]
impl Counter {
    #[spec(maintains: seen("method"))]
    fn bump(&mut self) { self.0 += 1 }
    fn without_clauses(&self) {}
}

#[spec]
trait Shape {
    #[spec(requires: seen("trait"), ensures: |area| area > 0)]
    fn area(&self) -> u8;
}

macro_rules! shape {
    ($t:ty) => {
        #[spec]
        impl Shape for $t {
            #[spec(requires: seen("implementation"))]
            fn area(&self) -> u8 { 3 }
        }
    };
}
shape!(Counter);

fn main() {
    println!("{}", plain(1, Noisy("argument")));
    stacked();
    let mut counter = Counter(0);
    counter.bump();
    println!("{}", counter.area());
}
