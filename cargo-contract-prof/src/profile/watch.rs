//! Looks at running programs from outside, thousands of times a second, to see which check each
//! thread is in.
//!
//! A check's share of the looks is its share of the time, however short one evaluation is. The
//! program gets no signal and no thread: a look only reads the file that the probes write.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use contract_prof_runtime::probe::layout::{
    self, Header, MAGIC, MAX_BYTES, Place, Record, Word, Words,
};
use memmap2::{MmapOptions, MmapRaw};

use super::raw;

/// The mean pause between looks at first. It grows with the run, which then has looks enough.
const FIRST_PAUSE: Duration = Duration::from_micros(160);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);
/// Once it grows, the pause is this part of the time so far.
const PAUSES_IN_A_RUN: u32 = 10_000;
/// With many threads or checks, the pause is at least this many times the quickest recent look.
const REST: u32 = 8;
/// The folder is listed at every so many looks.
const LOOKS_FOR_A_LISTING: u64 = 8;

/// The thread that looks.
pub struct Watch {
    stop: mpsc::Sender<()>,
    thread: JoinHandle<HashMap<PathBuf, Seen>>,
}

/// What was seen of the processes of one executable.
#[derive(Debug, Default)]
pub struct Seen {
    /// The evaluations before the first look, by the index of their check.
    pub missed: Vec<u64>,
    pub places: BTreeMap<Place, Looks>,
    /// The time from the first look to the last, over what the looks were taken to stand for.
    /// It is above one if looks came late.
    pub lateness: f64,
}

/// The looks that found a thread in one place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Looks {
    /// Those at a thread that had moved since the look before, and so had been running.
    pub moving: u64,
    /// The time that they stand for.
    pub moving_ns: f64,
    /// The same for a thread that had not: it was waiting, or in one long stretch of code.
    pub still_ns: f64,
}

impl Watch {
    /// Starts to watch the raw profiles that appear in a folder.
    pub fn start(folder: &Path) -> std::io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let folder = folder.to_owned();
        let thread = std::thread::Builder::new().spawn(move || watch(&folder, &stopped))?;
        Ok(Self { stop, thread })
    }

    /// What was seen, by file.
    pub fn finish(self) -> HashMap<PathBuf, Seen> {
        drop(self.stop);
        self.thread.join().expect("watching does not panic")
    }
}

fn watch(folder: &Path, stopped: &mpsc::Receiver<()>) -> HashMap<PathBuf, Seen> {
    let mut files = HashMap::<PathBuf, LiveFile>::new();
    let mut random = fastrand::Rng::with_seed(1);
    let (start, mut pause, mut effort) = (Instant::now(), FIRST_PAUSE, Duration::ZERO);
    for look in 0.. {
        if look % LOOKS_FOR_A_LISTING == 0 {
            for path in raw::files_in(folder).unwrap_or_default() {
                if !files.contains_key(&path) {
                    files.extend(LiveFile::open(&path).map(|file| (path, file)));
                }
            }
        }
        let now = Instant::now();
        files.values_mut().for_each(|file| file.look(now, pause));
        // One look may have been descheduled, so the estimate rises slowly.
        effort = now
            .elapsed()
            .min(effort + effort / 8 + Duration::from_micros(1));
        pause = ((now - start) / PAUSES_IN_A_RUN).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        pause = pause.max(effort * REST);
        // At random, so that no period of the program lines up with the looks.
        if stopped.recv_timeout(pause.mul_f64(0.5 + random.f64())) != Err(RecvTimeoutError::Timeout)
        {
            break;
        }
    }
    let seen = files.into_iter().map(|(path, file)| (path, file.finish()));
    seen.collect()
}

/// A raw profile that programs may be writing.
struct LiveFile {
    map: Mapping,
    /// What the last look saw of each slab, by its address.
    slabs: HashMap<usize, u64>,
    seen: Seen,
    last_look: Instant,
    watched: Duration,
    stood_for: Duration,
}

struct Mapping(MmapRaw);

impl Mapping {
    fn words(&self, length: usize) -> Words<'_> {
        let length = length.min(MAX_BYTES / size_of::<Word>());
        // SAFETY: that much is mapped, and its writers use atomic words too. The file is only
        // ever appended to, and callers ask for no more than it has been seen to hold.
        Words(unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), length) })
    }

    /// The header and all the words, once the probes have begun the file.
    fn contents(&self) -> Option<(&Header, Words<'_>)> {
        let header: &Header = self.words(Header::WORDS).get(0).ok()?;
        let length = || header.length.load(Acquire) as usize;
        (header.magic.load(Acquire) == MAGIC).then(|| (header, self.words(length())))
    }
}

impl LiveFile {
    fn open(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        if file.metadata().ok()?.len() < size_of::<Header>() as u64 {
            return None;
        }
        let map = MmapOptions::new().len(MAX_BYTES).map_raw_read_only(&file);
        let map = Mapping(map.ok()?);
        let (header, words) = map.contents()?;
        let seen = Seen {
            missed: raw::counts(words, header).ok()?,
            ..Seen::default()
        };
        Some(Self {
            map,
            slabs: HashMap::new(),
            seen,
            last_look: Instant::now(),
            watched: Duration::ZERO,
            stood_for: Duration::ZERO,
        })
    }

    fn look(&mut self, now: Instant, pause: Duration) {
        let Some((header, words)) = self.map.contents() else {
            return;
        };
        let elapsed = now.saturating_duration_since(std::mem::replace(&mut self.last_look, now));
        // A look that comes late knows no more than one that is on time.
        let stands_for = elapsed.min(3 * pause);
        let mut is_anything_moving = false;
        let slabs = words.list::<layout::Slab>(header.slabs.load(Acquire));
        for slab in slabs.map_while(Result::ok).map(|node| &node.value) {
            let (Ok(place), Ok(counters)) = (words.place(slab), words.counters(slab)) else {
                continue;
            };
            let counts = counters.running.iter().map(|word| word.load(Relaxed));
            let progress = counts.fold(place.0, u64::wrapping_add);
            let before = self.slabs.insert(std::ptr::from_ref(slab).addr(), progress);
            let looks = self.seen.places.entry(place).or_default();
            if before == Some(progress) {
                looks.still_ns += stands_for.as_nanos() as f64;
            } else {
                looks.moving += 1;
                looks.moving_ns += stands_for.as_nanos() as f64;
                is_anything_moving = true;
            }
        }
        if is_anything_moving {
            self.watched += elapsed;
            self.stood_for += stands_for;
        }
    }

    fn finish(self) -> Seen {
        Seen {
            lateness: self.watched.div_duration_f64(self.stood_for).max(1.0),
            ..self.seen
        }
    }
}
