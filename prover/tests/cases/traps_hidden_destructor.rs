// The destructor of a `Splice`, behind `impl Sized`, sees a broken value after a panic.

use std::cell::RefCell;
mod digit {
    pub struct Digit(u32);
    impl Digit {
        pub fn new() -> Digit {
            Digit(0)
        }
        pub fn get(&self) {
            assert!(self.0 < 10); //~ kept
        }
        pub fn trial(&mut self, n: u32) {
            self.0 = n + 8;
            if n > 1 {
                panic!("no")
            }
            self.0 = 0
        }
    }
}

use digit::Digit;
struct Peek<'a>(&'a RefCell<Digit>);
impl Iterator for Peek<'_> {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        self.0.borrow().get();
        None
    }
}

trait Edit {
    fn edit<'a>(&'a mut self, d: &'a RefCell<Digit>) -> impl Sized;
}

impl Edit for Vec<u8> {
    fn edit<'a>(&'a mut self, d: &'a RefCell<Digit>) -> impl Sized {
        self.splice(.., Peek(d))
    }
}

fn go<T: Edit>(mut t: T, d: &RefCell<Digit>, n: u32) {
    let _guard = t.edit(d);
    d.borrow_mut().trial(n);
}

fn main() {
    go(
        vec![1u8],
        &RefCell::new(Digit::new()),
        std::env::args().count() as u32,
    )
}
