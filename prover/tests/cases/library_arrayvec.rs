//! dep is arrayvec@0.7.6
// It stands in for the real crate, whose code is never entered from outside.

pub struct ArrayVec<T, const N: usize>([T; N]);

impl<T, const N: usize> ArrayVec<T, N> {
    pub fn len(&self) -> usize {
        unimplemented!()
    }

    pub fn is_full(&self) -> bool {
        unimplemented!()
    }

    pub fn push(&mut self, _: T) {
        unimplemented!()
    }

    pub fn clear(&mut self) {
        unimplemented!()
    }
}

impl<T, const N: usize> std::ops::Deref for ArrayVec<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        unimplemented!()
    }
}

// The program that uses it:

use dep::ArrayVec;

pub fn pushed(all: &mut ArrayVec<u8, 4>) {
    all.push(1);
    assert!((1..=4).contains(&all.len())); //~ body
    assert!(!all.is_full()); //~ kept
    all.clear();
    assert!(!all.is_full()); //~ body
}

pub fn a_check_that_may_overfill(make: fn() -> ArrayVec<u8, 4>) {
    fn takes_one_more(mut all: ArrayVec<u8, 4>) -> bool {
        all.push(1);
        true
    }
    let all = make();
    assert!(takes_one_more(all)); //~ kept
}

pub fn written_through_a_pointer(digits: &mut ArrayVec<u8, 4>, pointer: *mut u8) {
    assert!(digits[0] == 1);
    assert!(digits[0] == 1); //~ frame
    unsafe { *pointer = 2 };
    assert!(digits[0] == 1); //~ kept
}
