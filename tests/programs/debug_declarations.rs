//! As `debug_state.rs`, for what declarations say, and for functions that give the same in both builds.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

fn limited(n: u32, limit: u32) {
    debug_assert!(n < limit); //~ off
}

fn passes_on(n: u32) -> u32 {
    let limit = if cfg!(debug_assertions) { 100 } else { 10 };
    limited(n, limit);
    n
}

fn counts(items: &[u32]) -> &[u32] {
    let mut steps = 0;
    for _ in items {
        if cfg!(debug_assertions) {
            steps += 1;
        }
    }
    debug_assert!(steps == items.len()); //~ off
    debug_assert!(items.len() == 2); //~ on
    items
}

struct Shifted {
    #[cfg(debug_assertions)]
    _first: u32,
    common: u32,
    #[cfg(not(debug_assertions))]
    _last: u32,
}

fn shifted(a: u32, b: u32) -> Shifted {
    #[cfg(debug_assertions)]
    return Shifted { _first: a, common: b };
    #[cfg(not(debug_assertions))]
    return Shifted { common: a, _last: b };
}

fn by_equivalent_functions() {
    debug_assert!(passes_on(50) == 50); //~ on
    counts(&[1, 2]);
    debug_assert!(shifted(1, 2).common == 2); //~ off
}

#[cfg_attr(debug_assertions, repr(align(64)))]
struct Aligned(#[allow(dead_code)] u8);

#[allow(dead_code)]
struct Padded(#[cfg(debug_assertions)] u64, u64);

fn stride(pointer: *const Padded) -> usize {
    pointer.wrapping_add(1) as usize - pointer as usize
}

#[cfg_attr(debug_assertions, track_caller)]
fn line() -> u32 {
    std::panic::Location::caller().line()
}

struct Sets<'a, const N: u8>(&'a Cell<u8>);

impl<const N: u8> Drop for Sets<'_, N> {
    fn drop(&mut self) {
        self.0.set(N);
    }
}

struct Ordered<'a> {
    #[cfg(debug_assertions)]
    _one: Sets<'a, 1>,
    _two: Sets<'a, 2>,
    #[cfg(not(debug_assertions))]
    _one: Sets<'a, 1>,
}

fn by_attributes_and_fields() {
    debug_assert!(align_of::<Aligned>() == 64); //~ off
    debug_assert!(stride(std::ptr::null()) == 16); //~ off
    let is_here = line() == line!();
    debug_assert!(is_here); //~ off
    let last = Cell::new(0);
    drop(Ordered { _one: Sets(&last), _two: Sets(&last) });
    debug_assert!(last.get() == 2); //~ off
}

#[repr(transparent)]
struct View(u16);

fn through_a_view() {
    let mut original = 0u16;
    let view: &mut View = unsafe { std::mem::transmute(&mut original) };
    if cfg!(debug_assertions) {
        view.0 = 1;
    }
    debug_assert!(original == 1); //~ off
}

static STARTED: AtomicU8 = AtomicU8::new(0);

extern "C" fn start() {
    STARTED.store(1, Relaxed);
}

#[used]
#[cfg_attr(debug_assertions, link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = start;

#[export_name = "by_symbol"]
static EXPORTED: AtomicU8 = AtomicU8::new(0);

extern "C" {
    static by_symbol: AtomicU8;
    #[cfg_attr(debug_assertions, link_name = "toupper")]
    #[cfg_attr(not(debug_assertions), link_name = "tolower")]
    fn convert(letter: i32) -> i32;
}

fn by_symbols() {
    debug_assert!(STARTED.load(Relaxed) == 1); //~ off
    if cfg!(debug_assertions) {
        EXPORTED.store(1, Relaxed);
    }
    debug_assert!(unsafe { by_symbol.load(Relaxed) } == 1); //~ off
    let letter = unsafe { convert(97) };
    black_box(letter);
    debug_assert!(letter == 65); //~ off
}

trait Hidden {}

impl Hidden for Padded {}

fn by_hidden_bytes() {
    let object: &dyn Hidden = &Padded(#[cfg(debug_assertions)] 0, 0);
    debug_assert!(size_of_val(object) == 16); //~ off
    let text = if cfg!(debug_assertions) { c"a" } else { c"b" };
    debug_assert!(text.to_bytes()[0] == b'a'); //~ off
}

macro_rules! checks_more {
    ($n:expr) => {
        if cfg!(debug_assertions) {
            assert!($n < 5);
        }
    };
}

fn main() {
    by_equivalent_functions();
    by_attributes_and_fields();
    through_a_view();
    by_symbols();
    by_hidden_bytes();
    debug_assert!(std::path::Path::new(".").exists()); //~ off
    let count = std::env::args().count();
    black_box(count);
    if cfg!(debug_assertions) {
        debug_assert!(count == 1); //~ on
        checks_more!(count);
    }
}
