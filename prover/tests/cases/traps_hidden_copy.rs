// A function that is lent a broken value carries a copy out in a `dyn` closure.

pub mod digit {
    #[derive(Clone, Copy)]
    pub struct Digit(u32);

    impl Digit {
        pub fn get(&self) -> u32 {
            assert!(self.0 < 10); //~ kept
            self.0
        }

        pub fn trial(&mut self, n: u32) -> Box<dyn super::Undo> {
            self.0 = n;
            let undo = super::snapshot(self);
            self.0 = 0;
            undo
        }
    }
}

use digit::Digit;

pub trait Undo {
    fn undo(&self, to: &mut Digit);
}

impl<F: Fn(&mut Digit)> Undo for F {
    fn undo(&self, to: &mut Digit) {
        self(to)
    }
}

fn snapshot(digit: &Digit) -> Box<dyn Undo> {
    let copy = *digit;
    Box::new(move |to: &mut Digit| *to = copy)
}
