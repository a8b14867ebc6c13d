//! A thread's own counters: finding some, growing them, and counting.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::layout::{self, Counters, Node, Word};
use super::os::ThreadId;
use super::store::Store;

/// The longest gap between two samples.
pub const MAX_GAP: u64 = 1 << 18;

/// Counts an evaluation, and says whether it is due to be sampled.
#[inline]
pub fn count(counter: &Word) -> bool {
    // Only the owner writes, so there is no need for a locked instruction.
    let word = counter.load(Relaxed).wrapping_sub(Counters::TICK);
    counter.store(word, Relaxed);
    word.cast_signed() < 0
}

/// Whether the evaluation that was last counted is due to be sampled.
pub fn is_due(counter: &Word) -> bool {
    counter.load(Relaxed).cast_signed() < 0
}

/// The counters that this thread owns.
pub struct Slab {
    pub store: Store,
    record: &'static layout::Slab,
    pub counters: Counters<'static>,
}

impl Slab {
    /// Takes over the slab of a thread that has ended, or makes one. Nothing is done when a thread
    /// ends, since a killed one could not do it.
    pub fn claim(store: Store, thread: ThreadId) -> Option<Self> {
        let node = abandoned(store, thread).or_else(|| {
            let own = |slab: &layout::Slab| slab.owner.store(thread.0, Relaxed);
            store.push(&store.header.slabs, 0, own)
        })?;
        let counters = store.words().counters(&node.value).ok()?;
        Some(Self {
            store,
            record: &node.value,
            counters,
        })
    }

    /// Makes sure that there is a counter at `index`.
    pub fn reach(&mut self, index: usize) -> Option<()> {
        /// Keeps the counters off any cache line that another thread writes, and holds the place.
        const PADDING: usize = 16;
        if index < self.counters.running.len() {
            return Some(());
        }
        let length = index.checked_add(1)?.checked_next_power_of_two()?.max(64);
        let offset = self.store.allocate(PADDING + 1 + length.checked_mul(2)?)? + PADDING as u64;
        let words = self.store.words();
        words
            .get::<Word>(offset)
            .ok()?
            .store(length as u64, Relaxed);
        let counters = words.counters(&layout::Slab {
            owner: Word::new(0),
            counters: Word::new(offset),
        });
        let (old, new) = (self.counters, counters.ok()?);
        let running = old.running.iter().zip(new.running);
        for (from, to) in running.chain(old.sampled.iter().zip(new.sampled)) {
            to.store(from.load(Relaxed), Relaxed);
        }
        self.record.counters.store(offset, Release);
        self.counters = new;
        Some(())
    }

    /// Starts the countdown to the next sample, which `next_gap` picks from the count. Returns the
    /// number of evaluations since the last one.
    pub fn restart(&self, index: usize, next_gap: impl FnOnce(u64) -> u64) -> Option<u64> {
        let count = self.counters.evaluations(index)?;
        let countdown = next_gap(count).clamp(1, MAX_GAP) - 1;
        let (running, sampled) = (&self.counters.running[index], &self.counters.sampled[index]);
        let due = count.wrapping_add(countdown) % Counters::TICK;
        running.store(countdown * Counters::TICK + due, Relaxed);
        let weight = count.wrapping_sub(sampled.load(Relaxed));
        sampled.store(count, Release);
        Some(weight)
    }
}

/// Tries a few slabs, from where the last search stopped. That keeps the start of a thread cheap,
/// and the number of slabs within a small multiple of the most threads that ever ran at once.
fn abandoned(store: Store, thread: ThreadId) -> Option<&'static Node<layout::Slab>> {
    const TRIES: usize = 8;
    let header = store.header;
    let onwards = store.list::<layout::Slab>(&header.slab_cursor);
    let mut slabs = onwards.chain(store.list(&header.slabs)).take(TRIES);
    slabs.find(|node| {
        header.slab_cursor.store(node.next.load(Acquire), Release);
        let take_over = |owner| thread.has_outlived(ThreadId(owner)).then_some(thread.0);
        let owner = &node.value.owner;
        owner.fetch_update(AcqRel, Acquire, take_over).is_ok()
    })
}
