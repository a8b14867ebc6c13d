// One type has two spellings: with its default argument, and without.

use std::{marker::PhantomData, ops::ControlFlow};
mod m {
    use super::*;
    pub struct S<T> {
        x: u32,
        p: PhantomData<T>,
    }
    impl<T> S<T> {
        pub fn new() -> Self {
            S {
                x: 0,
                p: PhantomData,
            }
        }
        pub fn set(&mut self, x: u32) {
            self.x = x
        }
    }
    impl S<ControlFlow<u8>> {
        pub fn get(&self) {
            assert!(self.x < 10); //~ kept
        }
    }
}

fn w<C>(s: &mut m::S<ControlFlow<u8, C>>, x: u32) {
    s.set(x)
}

fn main() {
    let mut s = m::S::<ControlFlow<u8>>::new();
    w(&mut s, std::env::args().count() as u32 * 5);
    std::hint::black_box(m::S::get as fn(&_))(&s);
}
