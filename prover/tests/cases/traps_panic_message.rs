// Nothing runs after this panic, but its message is made from the broken value.

mod even {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn zero() -> Even {
            Even { n: 0 }
        }

        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn add(&mut self, amount: u32) {
            self.n = self.n.wrapping_add(amount);
            if amount % 2 == 1 {
                panic!("{self} is odd");
            }
        }
    }

    impl std::fmt::Display for Even {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(f, "twice {}", self.half())
        }
    }
}

fn main() {
    even::Even::zero().add(std::env::args().count() as u32);
}
