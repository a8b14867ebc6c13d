// A copy of a broken value leaves in a field whose type the reader does not know.

mod digit {
    #[derive(Clone, Copy)]
    pub struct Digit(u32);
    impl Digit {
        pub fn new() -> Digit {
            Digit(0)
        }
        pub fn get(&self) {
            assert!(self.0 < 10); //~ kept
        }
        pub fn trial(&mut self, n: u32) -> super::Held {
            self.0 = n;
            let held = super::snapshot(self);
            self.0 = 0;
            held
        }
    }
}

use digit::Digit;
pub struct Held(std::iter::Once<Digit>);
fn snapshot(digit: &Digit) -> Held {
    Held(std::iter::once(*digit))
}

fn main() {
    let a = std::env::args().count() as u32;
    for digit in Digit::new().trial(a * 5).0 {
        std::hint::black_box(Digit::get as fn(&Digit))(&digit)
    }
}
