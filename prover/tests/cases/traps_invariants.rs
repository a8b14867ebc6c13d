// Ways for a broken value to be seen that are easy to overlook.

pub mod written_just_before_panic {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn poison(&mut self, is_bad: bool) {
            if is_bad {
                self.n = 1;
                panic!("poisoned");
            }
        }
    }
}

pub mod reference_to_reference {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn reset(&mut self, show: fn(&&Even)) {
            let odd = Even { n: 1 };
            show(&&odd);
        }
    }
}

pub mod printed {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn show() {
            let odd = &Even { n: std::hint::black_box(1) };
            println!("{odd}");
        }
    }

    impl std::fmt::Display for Even {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            self.half().fmt(f)
        }
    }
}

pub mod promoted {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn one() -> &'static Even {
            &Even { n: 1 }
        }
    }
}

pub mod in_static {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn one() -> &'static Even {
            static ONE: Even = Even { n: 1 };
            &ONE
        }
    }
}

pub mod behind_wrapper {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn reset(&mut self) {
            let view = View(&mut *self);
            view.0.n = 1;
            view.report();
            self.n = 0;
        }
    }

    pub struct View<'a>(&'a mut Even);

    impl View<'_> {
        pub fn report(&self) -> u32 {
            self.0.half()
        }
    }
}

pub mod undone_while_unwinding {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn attempt(&mut self, risks: &[u8]) -> u8 {
            let guard = Poison(&mut self.n);
            let risk = risks[0];
            std::mem::forget(guard);
            risk
        }
    }

    struct Poison<'a>(&'a mut u32);

    impl Drop for Poison<'_> {
        fn drop(&mut self) {
            *self.0 = 1;
        }
    }
}

pub mod dropped_while_unwinding {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn refuse(n: u32) {
            if n > 5 {
                let _odd = Even { n: 1 };
                panic!("refused");
            }
        }
    }

    impl Drop for Even {
        fn drop(&mut self) {
            self.half();
        }
    }
}

pub mod punned {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn zero() -> Even {
            Even { n: 0 }
        }
    }
}

pub union Pun {
    pub even: std::mem::ManuallyDrop<punned::Even>,
    pub n: u32,
}

pub fn pun(n: u32) -> punned::Even {
    std::mem::ManuallyDrop::into_inner(unsafe { Pun { n }.even })
}

pub mod shown_by_its_own_constructor {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn new(n: u32) -> Even {
            let made = Even { n };
            if n % 2 == 1 {
                panic!("{made} is odd");
            }
            made
        }
    }

    impl std::fmt::Display for Even {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(f, "twice {}", self.half())
        }
    }
}

pub mod forged_by_a_method_call {
    #[repr(transparent)]
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn view(n: &u32) -> &Even {
            unsafe { &*std::ptr::from_ref(n).cast::<Even>() }
        }
    }
}

pub mod guard_armed_later {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }

        pub fn attempt(&mut self, bytes: &[u8]) -> u8 {
            let mut guard = Poison(None);
            guard.0 = Some(&mut self.n);
            let first = bytes[0];
            std::mem::forget(guard);
            first
        }
    }

    struct Poison<'a>(Option<&'a mut u32>);

    impl Drop for Poison<'_> {
        fn drop(&mut self) {
            if let Some(n) = &mut self.0 {
                **n = 1;
            }
        }
    }
}

pub mod assigned_while_unwinding {
    pub struct Bag<T> {
        items: Vec<T>,
        count: usize,
    }

    impl<T> Bag<T> {
        pub fn size(&self) -> usize {
            assert!(self.items.len() == self.count); //~ kept
            self.count
        }

        pub fn clear(&mut self) {
            self.items = Vec::new();
            self.count = 0;
        }
    }
}

pub mod made_by_twins {
    pub struct Even {
        n: u32,
    }

    impl Even {
        pub fn half(&self) -> u32 {
            assert!(self.n % 2 == 0); //~ kept
            self.n / 2
        }
    }

    pub fn pick(choice: u8) -> Option<Even> {
        if choice > 5 {
            fn make() -> Even { Even { n: 1 } }
            return Some(make());
        }
        if choice == 1 {
            fn make() -> Even { Even { n: 2 } }
            return Some(make());
        }
        None
    }
}

pub mod owned_by_a_closure {
    pub struct Digit(u32);

    impl Digit {
        pub fn check(&self) {
            assert!(self.0 < 10); //~ kept
        }
    }

    impl Drop for Digit {
        fn drop(&mut self) {
            self.check()
        }
    }

    pub fn reader(n: u32) -> impl Fn() -> u32 {
        let digit = Digit(n);
        move || {
            let whole = &digit;
            whole.0
        }
    }
}
