//! The calls out of line, made in the ordinary way.

use super::layout::Word;
use super::nesting::TimingId;
use super::thread;

pub use thread::enter;

#[inline]
pub fn opaque(counter: *const Word) -> *const Word {
    counter
}

#[inline]
pub fn leave(timing: TimingId) {
    thread::leave(timing);
    // As a tail call, that would drop the frame of the check's function from the stack.
    std::hint::black_box(());
}
