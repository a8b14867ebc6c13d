// What `thread_local!` expands to is unsafe code, but no wild write.

use std::cell::{Cell, RefCell};

thread_local! {
    static LOG: RefCell<String> = RefCell::default();
    static NAMES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static COUNT: Cell<u32> = const { Cell::new(0) };
}

pub fn note(text: &str) {
    LOG.with_borrow_mut(|log| log.push_str(text));
    NAMES.with_borrow_mut(|names| names.push(text.into()));
    COUNT.set(COUNT.get() + 1);
}

// The program that uses it:

mod sound {
    pub struct Digit(u32);

    impl Digit {
        pub fn new(n: u32) -> Digit {
            Digit(n % 10)
        }

        pub fn get(&self) -> u32 {
            assert!(self.0 < 10); //~ invariant
            self.0
        }
    }
}

mod broken {
    pub struct Digit(u32);

    impl Digit {
        pub fn new(n: u32) -> Digit {
            Digit(n % 11)
        }

        pub fn get(&self) -> u32 {
            assert!(self.0 < 10); //~ kept
            self.0
        }
    }
}

fn main() {
    let n = std::env::args().count() as u32;
    dep::note("start");
    std::hint::black_box(sound::Digit::get as fn(&_) -> _)(&sound::Digit::new(n));
    std::hint::black_box(broken::Digit::get as fn(&_) -> _)(&broken::Digit::new(n));
}
