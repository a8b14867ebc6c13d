// What destructors see, and call, after a panic.

pub struct Log(u32);

impl Log {
    fn add(&mut self) -> bool {
        self.0 = self.0.wrapping_add(1);
        true
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

pub fn only_a_destructor_reads_the_change() {
    let mut log = Log(0);
    assert!(log.add()); //~ effectful
    panic!();
}

pub fn no_destructor_sees_the_change() {
    let mut count = 0u32;
    assert!({ count = count.wrapping_add(1); true }); //~ proved
    panic!();
}

struct Undo<'a, F: FnMut(u32)>(Option<&'a mut F>);

impl<F: FnMut(u32)> Drop for Undo<'_, F> {
    fn drop(&mut self) {
        if let Some(undo) = self.0.take() {
            undo(1000);
        }
    }
}

pub fn a_guard_calls_a_borrowed_closure(v: &[u32], at: usize) -> u32 {
    let mut give = |n: u32| assert!(n < 100); //~ kept
    give(1);
    let mut guard = Undo(Some(&mut give));
    let found = v[at];
    guard.0 = None;
    found
}

pub fn a_guard_is_in_an_outer_frame(v: &[u32], at: usize) -> u32 {
    let mut give = |n: u32| assert!(n < 101); //~ kept
    give(1);
    let mut guard = Undo(Some(&mut give));
    let found = v.get(at).copied().unwrap();
    guard.0 = None;
    found
}

pub fn no_guard_has_the_closure(v: &[u32], at: usize) -> u32 {
    let give = |n: u32| assert!(n < 102); //~ proved
    let _log = Log(0);
    give(1);
    v[at]
}

pub mod refused {
    pub struct Even(u32, ());

    impl Even {
        pub fn new(n: u32) -> Even {
            let made = Even { 0: n, 1: () };
            if n % 2 == 1 {
                let size = if n > 100 { "large" } else { "small" };
                panic!("{size}");
            }
            made
        }
    }

    impl Drop for Even {
        fn drop(&mut self) {
            assert!(self.0 % 2 == 0); //~ kept
        }
    }
}

pub mod tested_first {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn new(n: u32) -> Even {
            if n % 2 == 1 {
                panic!("odd");
            }
            Even { n }
        }
    }

    impl Drop for Even {
        fn drop(&mut self) {
            assert!(self.n % 2 == 0); //~ invariant
        }
    }
}

pub fn a_check_sends_its_loop_round(times: u32, step: fn()) {
    let mut tries = 0;
    loop {
        step();
        assert!(if tries < times { tries += 1; continue } else { true }); //~ kept
        break;
    }
}

pub mod half_extended {
    pub struct Touchy(u8);

    impl Clone for Touchy {
        fn clone(&self) -> Touchy {
            Touchy(100 / self.0)
        }
    }

    pub struct Counted {
        items: Vec<Touchy>,
        count: usize,
    }

    impl Counted {
        pub fn new() -> Counted {
            Counted { items: Vec::new(), count: 0 }
        }

        pub fn add(&mut self, more: &[Touchy]) {
            self.items.extend_from_slice(more);
            self.count = self.items.len();
        }

        pub fn look(&self) {
            assert!(self.items.len() == self.count); //~ kept
        }
    }
}

pub mod lent_before_a_panic {
    pub struct Digit(u32);

    impl Digit {
        pub fn new() -> Digit {
            Digit(1)
        }

        pub fn check(&self) {
            assert!(self.0 < 10); //~ kept
        }

        pub fn lend<'a>(&'a mut self, out: &mut Option<&'a mut u32>) {
            *out = Some(&mut self.0);
            panic!();
        }
    }
}
