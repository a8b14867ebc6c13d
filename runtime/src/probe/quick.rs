//! The path that nearly every evaluation takes: one count and a note of the thread's place, with
//! no call.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::compiler_fence;

use super::layout::{Counters, Place, Word};
use super::{hot_path, rarely, slab};

/// Takes the place of each thread that has no counters.
static NOWHERE: [Word; Counters::PLACE_BEFORE] = [const { Word::new(0) }; Counters::PLACE_BEFORE];
const NO_COUNTERS: *const Word = NOWHERE.as_ptr_range().end;

thread_local! {
    static QUICK: Quick = const { Quick { bytes: Cell::new(0), counters: Cell::new(NO_COUNTERS) } };
}

struct Quick {
    /// How much of the counters this path may use: none while evaluations are trapped.
    bytes: Cell<usize>,
    /// The word for the thread's place always lies before them.
    counters: Cell<*const Word>,
}

/// The word that tells the command where the thread is.
#[derive(Clone, Copy)]
struct Beacon(&'static Word);

impl Beacon {
    #[inline(always)]
    fn before(counters: *const Word) -> Self {
        // SAFETY: it lies in `NOWHERE` or in the file, which is never unmapped.
        Self(unsafe { &*counters.sub(Counters::PLACE_BEFORE) })
    }

    #[inline(always)]
    fn show(self, place: Place) {
        self.0.store(place.0, Relaxed);
    }
}

/// An evaluation for which there is more to do.
pub struct Unfinished {
    /// The counter that holds it, if it was counted.
    pub counted_in: Option<&'static Word>,
    pub outer: Place,
}

/// Counts an evaluation in the counter at `offset` bytes, and moves the thread into its check.
/// Returns where the thread was.
#[inline]
pub fn enter(offset: u32) -> Result<Place, Unfinished> {
    QUICK.with(|quick| {
        // A signal handler may grow the counters between these two, and then both are still good.
        let bytes = quick.bytes.get();
        let counters = quick.counters.get();
        let beacon = Beacon::before(counters);
        let outer = Place(beacon.0.load(Relaxed));
        beacon.show(Place::PROBES);
        let mut counted_in = None;
        if (offset as usize) < bytes {
            // SAFETY: `offer` keeps `bytes` within `counters`, and the file is never unmapped.
            let counter = unsafe { &*hot_path::opaque(counters.byte_add(offset as usize)) };
            if !slab::count(counter) {
                beacon.show(Place::in_check(offset));
                return Ok(outer);
            }
            counted_in = Some(counter);
        }
        rarely();
        Err(Unfinished { counted_in, outer })
    })
}

/// Says where the thread is from now on.
#[inline]
pub fn move_to(place: Place) {
    QUICK.with(|quick| Beacon::before(quick.counters.get()).show(place));
}

/// Whether the thread has a word of its own for its place.
pub fn has_place() -> bool {
    QUICK.with(|quick| quick.counters.get() != NO_COUNTERS)
}

// The fences below are for a signal handler that runs between two stores.

/// Turns every evaluation away from this path.
pub fn withhold() {
    QUICK.with(|quick| quick.bytes.set(0));
    compiler_fence(SeqCst);
}

/// Moves to new counters, which stay withheld.
pub fn adopt(counters: &'static [Word]) {
    withhold();
    QUICK.with(|quick| quick.counters.set(counters.as_ptr()));
    compiler_fence(SeqCst);
    move_to(Place::PROBES);
}

/// Lets this path use the counters, if they are the ones that it has adopted.
pub fn offer(counters: &'static [Word]) {
    QUICK.with(|quick| {
        if quick.counters.get() == counters.as_ptr() {
            quick.bytes.set(size_of_val(counters));
        }
    });
}

/// Lets go of the counters.
pub fn forget() {
    withhold();
    QUICK.with(|quick| quick.counters.set(NO_COUNTERS));
}
