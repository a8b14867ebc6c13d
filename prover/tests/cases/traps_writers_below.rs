// The type's own crate has no check, and changes the type through a private function.

pub struct Digit(u32);

impl Digit {
    pub fn new() -> Digit {
        Digit(0)
    }

    pub fn value(&self) -> u32 {
        self.0
    }

    fn store(&mut self, n: u32) {
        self.0 = n
    }

    pub fn set(&mut self, n: u32) {
        self.store(n)
    }
}

// The program that uses it:

fn get(digit: &dep::Digit) {
    assert!(digit.value() < 10); //~ kept
}

fn main() {
    let mut digit = dep::Digit::new();
    digit.set(std::env::args().count() as u32);
    std::hint::black_box(get as fn(&_))(&digit);
}
