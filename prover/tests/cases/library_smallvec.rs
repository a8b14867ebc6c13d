//! dep is smallvec@1.15.0
// It stands in for the real crate, whose code is never entered from outside.

pub struct SmallVec<A> {
    inline: A,
    len: usize,
    spilled: bool,
}

impl<T, const N: usize> SmallVec<[T; N]> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, _: T) {
        let before = self.len();
        self.len = before.saturating_add(1);
        self.spilled |= self.len > N;
        assert!(self.len() >= before); //~ body, its own fields are followed
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn spilled(&self) -> bool {
        self.spilled
    }

    pub fn dedup(&mut self) {
        self.len /= 2;
    }

    pub fn grow(&mut self, to: usize) {
        assert!(to >= self.len);
    }
}

impl<T, const N: usize> std::ops::Deref for SmallVec<[T; N]> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.inline[..self.len]
    }
}

impl<T, const N: usize> std::ops::DerefMut for SmallVec<[T; N]> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.inline[..self.len]
    }
}

// The program that uses it:

use dep::SmallVec;

type Digits = SmallVec<[u8; 4]>;

pub fn pushed(digits: &mut Digits, digit: u8) {
    digits.push(digit);
    assert!(digits[digits.len() - 1] == digit); //~ body
    assert!(digits.len() <= 4); //~ kept
    digits[0] = 7;
    assert!(digits.last() == Some(&digit)); //~ kept
}

pub fn changed_by_what_is_not_modelled(digits: &mut Digits) {
    digits.push(1);
    digits.dedup();
    assert!(digits.len() > 0); //~ kept
}

fn has_spilled(digits: &Digits, depth: u32) -> bool {
    if depth == 0 { digits.spilled() } else { has_spilled(digits, depth - 1) }
}

pub fn equal_items_are_not_all(digits: &mut Digits, depth: u32) {
    let len = digits.len();
    assert!(!has_spilled(digits, depth));
    digits.push(1);
    digits.truncate(len);
    assert!(digits.len() == len); //~ body
    assert!(!has_spilled(digits, depth)); //~ kept
}

pub fn with_a_check_of_its_own(digits: &mut Digits) {
    digits.grow(digits.len()); //~ site
    digits.push(1);
    digits.grow(0); //~ kept
}

pub struct Loud;

impl Drop for Loud {
    fn drop(&mut self) {
        println!("dropped");
    }
}

pub fn with_destructors(all: &mut SmallVec<[Loud; 4]>) {
    all.truncate(0);
    assert!(all.len() == 0); //~ kept
}

pub mod number {
    pub struct Number {
        digits: super::Digits,
    }

    impl Number {
        fn has_no_leading_zero(&self) -> bool {
            self.digits.first() != Some(&0)
        }

        pub fn cut(&mut self, len: usize) {
            self.digits.truncate(len);
            assert!(self.has_no_leading_zero()); //~ invariant
        }

        pub fn append(&mut self, digit: u8) {
            if digit != 0 || self.digits.len() > 0 {
                self.digits.push(digit);
            }
        }
    }
}

pub mod careless {
    pub struct Number {
        digits: super::Digits,
    }

    impl Number {
        pub fn cut(&mut self, len: usize) {
            self.digits.truncate(len);
            assert!(self.digits.first() != Some(&0)); //~ kept
        }

        pub fn append(&mut self, digit: u8) {
            self.digits.push(digit);
        }
    }
}
