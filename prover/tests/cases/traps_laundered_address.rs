// An address gets to a raw write as text, so no one body is both unsafe and sees the type.

mod digit {
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Digit(u32);

    impl Digit {
        pub fn new(n: u32) -> Digit {
            Digit(n % 10)
        }

        pub fn get(&self) -> u32 {
            assert!(self.0 < 10); //~ kept
            self.0
        }
    }
}

pub use digit::Digit;

fn poke(at: usize, value: u32) {
    unsafe { *(at as *mut u32) = value }
}

pub fn spoil(digit: &std::cell::Cell<Digit>) {
    poke(usize::from_str_radix(&format!("{digit:p}")[2..], 16).unwrap(), 10);
}
