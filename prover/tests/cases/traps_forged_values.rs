// Ways round a type's privacy in which no one function has both a raw write and the type.

mod digits {
    pub struct Digits(Vec<u8>);

    impl Digits {
        pub fn new(digits: Vec<u8>) -> Digits {
            let made = Digits(digits);
            assert!(made.0.first() == Some(&1));
            made
        }

        pub fn first(&self) {
            assert!(self.0.first() == Some(&1)); //~ partly
        }
    }
}

pub fn start(digits: &mut Vec<u8>) -> usize {
    digits.as_mut_ptr() as usize
}

pub fn poke(address: usize) {
    unsafe { *(address as *mut u8) = 2 }
}

macro_rules! small {
    ($name:ident) => {
        pub struct $name(usize);

        impl $name {
            pub fn new(value: usize) -> $name {
                $name(value % 10)
            }
        }
    };
}

pub mod declared {
    small!(Small);

    impl Small {
        pub fn get(&self) {
            assert!(self.0 < 10); //~ partly
        }
    }
}

unsafe extern "C" {
    safe fn make() -> declared::Small;
}

pub fn from_elsewhere() {
    make().get();
}

pub mod called {
    small!(Small);

    impl Small {
        pub fn get(&self) {
            assert!(self.0 < 10); //~ partly
        }
    }
}

pub fn as_another_function(get: fn(&called::Small)) -> fn(&usize) {
    unsafe { std::mem::transmute(get) }
}

pub mod exported {
    #[repr(C)]
    pub struct Small(u8);

    impl Small {
        pub fn new() -> Small {
            Small(1)
        }

        #[unsafe(no_mangle)]
        pub extern "C" fn look_at_small(&self) {
            assert!(self.0 < 10); //~ kept
        }
    }
}
