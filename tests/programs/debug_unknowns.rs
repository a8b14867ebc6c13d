use std::fmt::{self, Display};

trait Shape {}
impl Shape for u8 {}
impl dyn Shape {
    fn is_traced(&self) -> bool {
        cfg!(debug_assertions)
    }
}

struct Label;
impl Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if cfg!(debug_assertions) {
            let _ = out.write_str("debug");
        }
        Ok(())
    }
}

trait Config {
    type Number;
}
impl Config for u8 {
    type Number = Number;
}
struct Number;
impl std::ops::Neg for <u8 as Config>::Number {
    type Output = bool;
    fn neg(self) -> bool {
        cfg!(debug_assertions)
    }
}

fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    let (traced, label, negated) = ((&1u8 as &dyn Shape).is_traced(), Label.to_string(), -Number);
    debug_assert!(traced); //~ off
    debug_assert!(label == "debug"); //~ off
    debug_assert!(negated); //~ off
}
// ---
// The types are too large to be followed.
type Four<T> = (T, T, T, T);
type Large = Option<Four<Four<Four<Four<Four<()>>>>>>;

struct Traced {
    #[cfg(debug_assertions)]
    _origin: u64,
}

fn size<T>() -> usize {
    size_of::<T>()
}

fn call<T>(code: impl Fn() -> bool) -> bool {
    code()
}

fn is_debug() -> bool {
    cfg!(debug_assertions)
}

fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    let (bytes, answer) = (size::<(Traced, Large)>(), call::<Large>(is_debug));
    debug_assert!(bytes > 8); //~ off
    debug_assert!(answer); //~ off
}
// ---
#[cfg(debug_assertions)]
macro_rules! template { () => { "mov {0:e}, 1" } }
#[cfg(not(debug_assertions))]
macro_rules! template { () => { "mov {0:e}, 0" } }

extern "C" fn release_only() {
    debug_assert!(std::hint::black_box(false)); //~ off
}

fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    let number: u32;
    unsafe { std::arch::asm!(template!(), out(reg) number, options(pure, nomem)) };
    debug_assert!(number == 1); //~ off
    if !cfg!(debug_assertions) {
        unsafe { std::arch::asm!("call {}", sym release_only, clobber_abi("C")) };
    }
}
// ---
fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    #[cfg(debug_assertions)]
    {
        extern "C" fn greet() {
            println!("hello");
        }
        #[used]
        #[unsafe(link_section = ".init_array")]
        static AT_START: extern "C" fn() = greet;
        assert!(std::hint::black_box(true)); //~ off
    }
}
// ---
fn main() {
    let is_known = std::hint::black_box(cfg!(debug_assertions));
    let mut hits = 1;
    if !is_known {
        #[cfg(debug_assertions)]
        {
            if hits > 0 { panic!("unknown") } else { unreachable!() }
        }
        hits = 0;
    }
    debug_assert!(hits == 1); //~ off
}
