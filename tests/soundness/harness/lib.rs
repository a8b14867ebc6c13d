//! Runs generated cases and records all that they do. It lies outside the generated workspace, so
//! to the prover its functions are unknown code.

mod inputs;

use std::cell::RefCell;
use std::fmt::{Debug, Write};
use std::hash::{DefaultHasher, Hasher};
use std::panic::{self, AssertUnwindSafe};

pub use inputs::{Input, Int};

/// A case's name, parameters, the type of its vector's items, and its entry.
pub type Case = (&'static str, &'static [Int], Option<Int>, fn(&Input));

thread_local! {
    static LOG: RefCell<String> = RefCell::default();
}

/// An effect that shows in the output.
pub fn note(value: &dyn Debug) -> bool {
    LOG.with_borrow_mut(|log| write!(log, " {value:?}").is_ok())
}

/// A write that the prover cannot see.
pub fn set<T>(place: &mut T, value: T) {
    *place = value;
}

/// A write that not even its arguments' types give away.
///
/// # Safety
/// The address is that of an exposed pointer through which a `T` may be written.
pub unsafe fn poke<T>(address: usize, value: T) {
    unsafe { *(address as *mut T) = value }
}

/// Goes on after a panic.
pub fn attempt(work: &mut dyn FnMut()) {
    let _ = panic::catch_unwind(AssertUnwindSafe(work));
}

/// Prints one execution of a call for the oracle. The call writes down its vector before it starts.
pub fn sight(name: &str, input: &Input, call: &mut dyn FnMut(&mut String) -> String) {
    let (mut before, mut outcome) = (String::new(), "panic".to_owned());
    attempt(&mut || outcome = call(&mut before));
    if !before.is_empty() {
        println!("{name}\t{:?}\t{before}\t{outcome}", input.numbers);
    }
}

/// The vector of an input, with items of one type.
pub trait Items: Sized {
    fn items(input: &Input) -> Vec<Self>;
}

macro_rules! items {
    ($($int:ty)*) => {$(
        impl Items for $int {
            fn items(input: &Input) -> Vec<$int> {
                input.items.iter().map(|&item| item as $int).collect()
            }
        }
    )*};
}
items!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 usize isize);

/// Prints a digest of what each case does, or with `SHOW=case` all that one does. An argument
/// `case=number` adds inputs round that number.
pub fn main(cases: &[Case]) {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|it| (it.file(), it.line()));
        let message = panic.payload_as_str().unwrap_or_default();
        note(&format_args!("panic at {place:?}: {message}"));
    }));
    let (shown, arguments) = (std::env::var("SHOW").ok(), Vec::from_iter(std::env::args()));
    for &(name, parameters, item, entry) in cases {
        if shown.as_ref().is_some_and(|shown| shown != name) {
            continue;
        }
        let bounds = (arguments.iter())
            .filter_map(|it| it.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
        let inputs = inputs::inputs(parameters, item, &Vec::from_iter(bounds));
        let mut digest = DefaultHasher::new();
        for input in &inputs {
            attempt(&mut || entry(input));
            let log = LOG.take();
            digest.write(log.as_bytes());
            digest.write_u8(0);
            if shown.is_some() {
                let signed = |values: &[u128]| Vec::from_iter(values.iter().map(|&it| it as i128));
                let numbers = signed(&input.numbers[..parameters.len()]);
                println!("{numbers:?} {:?}: {log:?}", signed(&input.items));
            }
        }
        println!("{name} {} {:x}", inputs.len(), digest.finish());
    }
}
