//! The raw profile: a file of 64-bit words, which the probes write and the command reads.
//!
//! ```text
//! Header ─┬─ checks ── Check ── Stack ── Bar     sampled times
//!         ├─ slabs ─── Slab ─── Counters         exact counts, one slab for each live thread
//!         └─ spans ─── SpanPage                  a reservoir of samples, for the timeline
//! ```
//!
//! Each line is a linked list. A record is filled in before one atomic store links it, and is never
//! freed. So every process of one executable can share a file without a lock, and the file is
//! whole whenever one of them is killed. A link is an offset in words, and zero ends a list.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// The first word of a raw profile.
pub const MAGIC: u64 = u64::from_le_bytes(*b"cprofraw");
/// The version of this layout.
pub const FORMAT: u64 = 1;
/// How the name of a raw profile ends.
pub const EXTENSION: &str = "cprof";
/// The most return addresses kept for one sample.
pub const STACK_DEPTH: usize = 15;
/// The size past which a file stops growing.
pub const MAX_BYTES: usize = 256 << 20;

/// The unit of the file.
pub type Word = AtomicU64;

/// A type that can be laid over any words.
///
/// # Safety
///
/// It is `repr(C)`, and holds nothing but [`Word`]s.
pub unsafe trait Record: Sized {
    /// Its size.
    const WORDS: usize = size_of::<Self>() / size_of::<Word>();
}

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[repr(C)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }
        // SAFETY: the bounds hold each field to the same promise.
        unsafe impl Record for $name where $($type: Record),* {}
    )*};
}

records! {
    /// The start of the file. All zeros is an empty profile.
    Header {
        /// [`MAGIC`], once the identity below is written.
        magic: Word,
        /// [`FORMAT`].
        format: Word,
        /// The file is at least this many words long.
        length: Word,
        /// The words handed out after the header.
        used: Word,
        /// Non-zero if an evaluation or a sample found no room.
        incomplete: Word,
        /// The processor time of the processes.
        cpu_ns: Word,
        /// The first evaluation, from the Unix epoch.
        first_ns: Word,
        /// The last sign of life, from the Unix epoch.
        last_ns: Word,
        /// What timing an empty check comes to.
        clock_ns: Word,
        /// The counter indices handed out.
        indices: Word,
        /// The list of [`Slab`]s.
        slabs: Word,
        /// The slab at which the search for an abandoned one goes on.
        slab_cursor: Word,
        /// The samples offered to the reservoir.
        spans_offered: Word,
        /// The list of [`SpanPage`]s, by their number.
        spans: Word,
        /// The fingerprint of the sources, if the build carries one.
        sources: Bytes<8>,
        /// The linker's build id of the executable.
        build_id: Bytes<8>,
        /// The path of the executable.
        executable: Bytes<128>,
        /// Lists of [`Check`]s by id, as a hash table.
        checks: [Word; 512],
    }
    /// One check. Two threads that race may each make one for the same id.
    Check {
        /// Its place in [`Counters`].
        index: Word,
        /// Evaluations that were counted outside any slab.
        evaluations: Word,
        /// The list of its [`Stack`]s, by a hash of their addresses.
        stacks: Word,
    }
    /// One way in which a check was reached.
    Stack {
        /// Return addresses within the executable, innermost first, and then zeros.
        addresses: [Word; STACK_DEPTH],
        /// The [`Place`] that the thread came from, with [`Stack::IS_PLACE`] set. Release 0.1.0
        /// kept one more address here.
        outer: Word,
        /// The list of its [`Bar`]s, by the longest time that falls in each.
        bars: Word,
    }
    /// The samples of one stack that took about the same time.
    Bar {
        /// Their number.
        samples: Word,
        /// The evaluations that they stand for.
        weight: Word,
        /// The estimated time of those evaluations, as an `i64`: noise can take it below zero.
        total_ns: Word,
    }
    /// The counters of one thread, and later of another.
    Slab {
        /// The thread that writes them.
        owner: Word,
        /// Where they are: a word that holds their number, and then [`Counters`]. The word before
        /// those holds the thread's [`Place`].
        counters: Word,
    }
    /// A part of the reservoir.
    SpanPage {
        /// Those that are unused start at zero.
        spans: [Span; SpanPage::SPANS],
    }
    /// One sample.
    Span {
        /// The check's id.
        check: Word,
        /// The process in the upper half, and the thread in the lower.
        thread: Word,
        /// From the Unix epoch.
        start_ns: Word,
        /// Nested checks included.
        duration_ns: Word,
    }
}

impl Stack {
    /// A bit that no address has.
    pub const IS_PLACE: u64 = 1 << 63;
}

impl SpanPage {
    /// The spans on one page.
    pub const SPANS: usize = 64;
}

/// A record in a list.
#[repr(C)]
pub struct Node<T> {
    /// The rest of the list.
    pub next: Word,
    /// What it is looked up by.
    pub key: Word,
    /// The record.
    pub value: T,
}

/// A string of up to `8 * N` bytes.
#[repr(C)]
pub struct Bytes<const N: usize> {
    length: Word,
    words: [Word; N],
}

// SAFETY: each is a word, or a `repr(C)` sequence of records.
unsafe impl Record for Word {}
unsafe impl<T: Record, const N: usize> Record for [T; N] {}
unsafe impl<T: Record> Record for Node<T> {}
unsafe impl<const N: usize> Record for Bytes<N> {}

impl<const N: usize> Bytes<N> {
    /// Stores as much of `bytes` as fits.
    pub fn set(&self, bytes: &[u8]) {
        for (word, chunk) in self.words.iter().zip(bytes.chunks(8)) {
            let packed = chunk.iter().rfold(0, |word, &b| word << 8 | u64::from(b));
            word.store(packed, Relaxed);
        }
        self.length.store(bytes.len() as u64, Relaxed);
    }

    /// What is stored.
    pub fn get(&self) -> impl Iterator<Item = u8> {
        let words = self.words.iter().map(|word| word.load(Relaxed));
        let length = self.length.load(Relaxed) as usize;
        words.flat_map(u64::to_le_bytes).take(length)
    }
}

/// The counters of a slab, by the index of their check.
#[derive(Clone, Copy, Default)]
pub struct Counters<'a> {
    /// The evaluations left before the next sample, in [`Self::TICK`]s, plus the low bits of what
    /// the count will be when none is left. So one store both counts and counts down, and
    /// the word is negative once a sample is due.
    pub running: &'a [Word],
    /// The whole count at the last sample.
    pub sampled: &'a [Word],
}

impl Counters<'_> {
    /// What an evaluation takes off its running counter.
    pub const TICK: u64 = 1 << 24;

    /// The thread's [`Place`] lies this many words before the running counters.
    pub const PLACE_BEFORE: usize = 2;

    /// The evaluations of one check.
    pub fn evaluations(&self, index: usize) -> Option<u64> {
        let sampled = self.sampled.get(index)?.load(Relaxed);
        let running = self.running.get(index)?.load(Relaxed);
        let left = running.cast_signed() >> Self::TICK.ilog2();
        let low_bits = running.wrapping_sub(left.cast_unsigned());
        // The nearest count with those bits: in a copy of a live file, either word may be older.
        let least = sampled.saturating_sub(Self::TICK / 2);
        Some(least.saturating_add(low_bits.wrapping_sub(least) % Self::TICK))
    }
}

/// Where a thread is at this moment. The command looks at it while the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Place(pub u64);

impl Place {
    /// In no check.
    pub const OUTSIDE: Self = Self(0);
    /// In the probes' own code.
    pub const PROBES: Self = Self(2);

    /// In the check whose counter lies at `offset` bytes, and in none that it calls.
    #[inline(always)]
    pub const fn in_check(offset: u32) -> Self {
        Self((offset | 1) as u64)
    }

    /// The index of that check.
    pub fn check(self) -> Option<usize> {
        (self.0 & 1 == 1).then_some(self.0 as usize / size_of::<Word>())
    }
}

/// A link leads outside the file, or round in a circle.
#[derive(Clone, Copy, Debug)]
pub struct BrokenLink;

/// The words of a file, read with every link checked.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a [Word]);

impl<'a> Words<'a> {
    /// The record at an offset.
    pub fn get<T: Record>(self, offset: u64) -> Result<&'a T, BrokenLink> {
        let words = self.slice(offset, T::WORDS as u64)?;
        // SAFETY: a `Record` is made of words, and there are enough of them.
        Ok(unsafe { &*words.as_ptr().cast() })
    }

    /// The nodes of a list, from the one at `offset`.
    pub fn list<T: Record + 'a>(
        self,
        mut offset: u64,
    ) -> impl Iterator<Item = Result<&'a Node<T>, BrokenLink>> {
        let mut room = self.0.len() / Node::<T>::WORDS;
        std::iter::from_fn(move || {
            let node = match std::mem::take(&mut offset) {
                0 => return None,
                _ if room == 0 => Err(BrokenLink),
                here => self.get::<Node<T>>(here),
            };
            if let Ok(node) = node {
                room -= 1;
                offset = node.next.load(Acquire);
            }
            Some(node)
        })
    }

    /// The counters of a slab.
    pub fn counters(self, slab: &Slab) -> Result<Counters<'a>, BrokenLink> {
        let offset = slab.counters.load(Acquire);
        if offset == 0 {
            return Ok(Counters::default());
        }
        let length = self.get::<Word>(offset)?.load(Relaxed);
        Ok(Counters {
            running: self.slice(offset + 1, length)?,
            sampled: self.slice(offset + 1 + length, length)?,
        })
    }

    /// Where the thread that owns a slab is.
    pub fn place(self, slab: &Slab) -> Result<Place, BrokenLink> {
        let running = slab.counters.load(Acquire).saturating_add(1);
        let offset = running.checked_sub(Counters::PLACE_BEFORE as u64);
        let word: &Word = self.get(offset.ok_or(BrokenLink)?)?;
        Ok(Place(word.load(Relaxed)))
    }

    /// A run of words.
    pub fn slice(self, offset: u64, length: u64) -> Result<&'a [Word], BrokenLink> {
        let run = || {
            let rest = self.0.get(usize::try_from(offset).ok()?..)?;
            rest.get(..usize::try_from(length).ok()?)
        };
        run().ok_or(BrokenLink)
    }
}
