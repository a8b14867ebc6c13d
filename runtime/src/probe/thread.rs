//! One thread's side of the probes: all that the quick path leaves undone.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, compiler_fence};

use super::clock::{self, Mark, Overhead, Picos};
use super::layout::{Place, Word};
use super::nesting::{Nesting, TimingId, Trapped};
use super::os::{self, SavedErrno, ThreadId};
use super::pace::Pace;
use super::recorder::{self, Sample};
use super::slab::{self, Slab};
use super::{Check, Token, inline, process, quick};

/// What the pace is charged for a timing that is not a sample.
const TIMING_NS: u64 = 150;
/// After a failure to get counters, so many evaluations pass before the next try.
const RETRY_AFTER: u32 = 1 << 16;

/// What trapping adds to an evaluation. Negative until the first one is trapped.
static TRAP_COST: AtomicI64 = AtomicI64::new(-1);
/// A check with no condition and no counter, on which the probes measure themselves.
static REHEARSAL: Check = Check::new(0, None);

thread_local! {
    // It has no destructor, so it works for as long as the thread runs any code.
    static STATE: Guarded = const {
        Guarded { busy: AtomicBool::new(false), thread: UnsafeCell::new(Thread::new()) }
    };
}

struct Guarded {
    busy: AtomicBool,
    thread: UnsafeCell<Thread>,
}

// These two are `extern "C"` so that callers need no landing pad for them.

/// Begins an evaluation that the quick path turned away, perhaps after counting it.
#[cold]
#[inline(never)]
pub extern "C" fn enter(check: &'static Check, counted_in: Option<&Word>, outer: Place) -> Token {
    // Threads without counters share one word for their place, and it means nothing.
    let outer = if quick::has_place() {
        outer
    } else {
        Place::OUTSIDE
    };
    if TRAP_COST.load(Relaxed) < 0 {
        measure_trap();
    }
    let mut is_counted = counted_in.is_some();
    let id = with_thread(|thread| {
        thread.came_from = outer;
        thread.enter(check, &mut is_counted)
    })
    .flatten();
    if !is_counted {
        process::count_without_slab(check);
    }
    Token::new(outer, id.unwrap_or(TimingId::UNTIMED))
}

/// Ends a timed evaluation.
#[cold]
#[inline(never)]
pub extern "C" fn leave(id: TimingId) {
    let end_ns = os::monotonic_ns();
    // Any address in this frame tells the probes' frames from the program's.
    let frame = (&raw const end_ns).addr();
    if with_thread(|thread| thread.leave(id, end_ns, frame)).flatten() == Some(Next::Rehearse) {
        (0..Overhead::REHEARSALS).for_each(|_| inline::enter(&REHEARSAL).leave());
    }
}

/// Measures [`TRAP_COST`] on the very path that it is the cost of, if that path is open.
#[cold]
fn measure_trap() {
    if with_thread(|thread| thread.nesting.is_trapping()) == Some(true) {
        TRAP_COST.store(0, Relaxed);
        let cost = clock::quickest_mean(|| inline::enter(&REHEARSAL).leave());
        TRAP_COST.store(cost, Relaxed);
    }
}

/// Lets go of the parent's slab, in the child of a `fork`.
pub fn reset() {
    quick::forget();
    with_thread(|thread| *thread = Thread::new());
}

/// Runs `work`, unless this is a signal handler that has interrupted the probes.
#[inline]
fn with_thread<R>(work: impl FnOnce(&mut Thread) -> R) -> Option<R> {
    STATE.with(|state| {
        if state.busy.load(Relaxed) {
            return None;
        }
        state.busy.store(true, Relaxed);
        compiler_fence(SeqCst);
        // SAFETY: only this thread sees the state, and `busy` keeps it from borrowing twice.
        let result = work(unsafe { &mut *state.thread.get() });
        compiler_fence(SeqCst);
        state.busy.store(false, Relaxed);
        Some(result)
    })
}

/// What follows the end of a timing.
#[derive(PartialEq)]
enum Next {
    Resume,
    /// Time [`REHEARSAL`], to learn what timing costs by now.
    Rehearse,
}

struct Thread {
    slab: Option<Slab>,
    /// The process in the upper half, and the thread in the lower.
    label: u64,
    retry_after: u32,
    /// Where it was before the evaluation that is beginning.
    came_from: Place,
    pace: Pace,
    nesting: Nesting<Open>,
    overhead: Overhead,
    mark: Mark,
    /// When next to write down the process's time, and to rehearse.
    next_heartbeat_ns: u64,
}

/// A timing in progress.
#[derive(Clone, Copy)]
struct Open {
    check: &'static Check,
    /// The evaluations that it stands for. Zero for a warm-up, or if it serves an enclosing sample.
    weight: u64,
    outer: Place,
    /// When the probe began its work.
    arrival: Mark,
    /// When the check began its own.
    start_ns: u64,
}

impl Thread {
    const fn new() -> Self {
        Self {
            slab: None,
            label: 0,
            retry_after: 0,
            came_from: Place::OUTSIDE,
            pace: Pace::new(0),
            nesting: Nesting::new(),
            overhead: Overhead(0),
            mark: Mark::NEVER,
            next_heartbeat_ns: 0,
        }
    }

    #[inline]
    fn enter(&mut self, check: &'static Check, is_counted: &mut bool) -> Option<TimingId> {
        let index = check.index();
        let Some(counter) = self.counters().get(index as usize) else {
            if std::ptr::eq(check, &REHEARSAL) {
                *is_counted = true;
                if self.nesting.is_trapping() {
                    return Some(self.trap(check, index));
                }
                return Some(self.time_aside(check));
            }
            return self.enter_first(check, is_counted);
        };
        if !std::mem::replace(is_counted, true) {
            slab::count(counter);
        }
        if slab::is_due(counter) {
            let arrival = self.mark.now();
            self.sample(check, arrival)
        } else {
            Some(self.trap(check, index))
        }
    }

    /// An evaluation of a check for which the thread has no counter.
    #[inline(never)]
    fn enter_first(&mut self, check: &'static Check, is_counted: &mut bool) -> Option<TimingId> {
        if self.retry_after > 0 {
            self.retry_after -= 1;
            return None;
        }
        let arrival = self.mark.now();
        let Some(index) = self.attach(check) else {
            self.retry_after = RETRY_AFTER;
            return None;
        };
        slab::count(self.counters().get(index)?);
        *is_counted = true;
        self.sample(check, arrival)
    }

    fn counters(&self) -> &'static [Word] {
        self.slab.as_ref().map_or(&[], |slab| slab.counters.running)
    }

    #[inline]
    fn trap(&mut self, check: &'static Check, index: u32) -> TimingId {
        let cost = TRAP_COST.load(Relaxed).max(0);
        let below = |bound| self.pace.below(bound);
        match self.nesting.trap(index, cost, below) {
            Trapped::Accounted => self.pace.charge(cost as u64 / 1000),
            Trapped::TimeIt if std::ptr::eq(check, &REHEARSAL) => {}
            Trapped::TimeIt => {
                self.pace.charge(TIMING_NS);
                return self.time_aside(check);
            }
            Trapped::Enough => self.stop_trapping(),
        }
        TimingId::UNTIMED
    }

    #[inline(never)]
    fn stop_trapping(&mut self) {
        let now_ns = os::monotonic_ns();
        self.nesting.cut(|open| open.elapsed(now_ns));
        quick::offer(self.counters());
    }

    /// Times an evaluation that is not a sample.
    #[inline(never)]
    fn time_aside(&mut self, check: &'static Check) -> TimingId {
        let arrival = self.mark.now();
        self.open(check, 0, arrival)
    }

    #[inline(never)]
    fn sample(&mut self, check: &'static Check, arrival: Mark) -> Option<TimingId> {
        let index = check.index() as usize;
        let weight = if self.pace.take_warm_up(index) {
            self.pace.charge(TIMING_NS);
            0
        } else {
            let next_gap = |count| self.pace.next_gap(count, arrival.cpu_ns);
            self.slab.as_ref()?.restart(index, next_gap)?
        };
        Some(self.open(check, weight, arrival))
    }

    /// Makes sure that the thread has a counter for the check, and returns its index.
    fn attach(&mut self, check: &'static Check) -> Option<usize> {
        let _errno = SavedErrno::new();
        let (store, index) = process::register(check)?;
        if self.slab.is_none() {
            let owner = ThreadId::current();
            self.slab = Some(Slab::claim(store, owner)?);
            self.label = owner.label();
            self.pace = Pace::new(owner.0 ^ os::unix_time_ns());
            self.overhead = Overhead::of_clock();
        }
        // The quick path must not count in the old counters once they are copied.
        quick::withhold();
        self.slab.as_mut()?.reach(index)?;
        quick::adopt(self.counters());
        Some(index)
    }

    /// Starts the clock. As little as possible follows, since all of it is timed.
    #[inline(always)]
    fn open(&mut self, check: &'static Check, weight: u64, arrival: Mark) -> TimingId {
        let details = Open {
            check,
            weight,
            outer: self.came_from,
            arrival,
            start_ns: 0,
        };
        // At random, so that an id that an `await` took to another thread matches nothing there.
        let id = TimingId(1 + self.pace.below(u32::MAX.into()) as u32);
        let index = check.index();
        quick::withhold();
        let open = self.nesting.open(id, index, details);
        // Brings the clock's code and data back into the cache.
        os::monotonic_ns();
        open.start_ns = os::monotonic_ns();
        id
    }

    fn leave(&mut self, id: TimingId, end_ns: u64, frame: usize) -> Option<Next> {
        let timing = self.nesting.close(id)?;
        let open = timing.details;
        let elapsed = open.elapsed(end_ns);
        let split = self.nesting.split(&timing, elapsed - self.overhead.0);
        let mut next = Next::Resume;
        if std::ptr::eq(open.check, &REHEARSAL) {
            self.overhead.observe(elapsed);
        } else if open.weight > 0 {
            let _errno = SavedErrno::new();
            let store = self.slab.as_ref()?.store;
            let sample = Sample {
                check: open.check,
                weight: open.weight,
                own: split.own,
                duration: split.own + split.nested,
                thread: self.label,
                outer: open.outer,
            };
            let (index, own_ns) = (open.check.index() as usize, split.own.max(0) as u64 / 1000);
            self.pace.observe(own_ns, open.weight);
            self.pace
                .plan_warm_ups(index, elapsed as u64 / 1000, open.weight);
            recorder::record(store, &sample, frame);
            if end_ns >= self.next_heartbeat_ns {
                self.next_heartbeat_ns = end_ns + process::HEARTBEAT_NS;
                process::heartbeat(store, Some(self.overhead));
                next = Next::Rehearse;
            }
        }
        if self.nesting.is_trapping() {
            let whole = open.arrival.elapsed() + self.overhead.0;
            self.nesting
                .settle(&timing, split, whole, self.overhead.0 / 2);
            return Some(Next::Resume);
        }
        quick::offer(self.counters());
        Some(next)
    }
}

impl Open {
    fn elapsed(&self, end_ns: u64) -> Picos {
        (self.arrival).on_processor(clock::between(self.start_ns, end_ns))
    }
}
