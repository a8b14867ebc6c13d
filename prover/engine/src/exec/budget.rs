//! Limits on the work for one trace, counted in terms made so that they repeat on any machine.

use rustc_hash::FxHashSet;

use super::Options;
use crate::index::CallPoint;
use crate::term::work;

/// The most work for one trace.
pub(super) const MOST_WORK: u64 = 4_000_000;
/// Unrolled loops make terms that Z3 would not get through long before that.
const MOST_UNROLLED_WORK: u64 = 400_000;
/// A trace of everything that takes more than this is dearer than one for each check.
const MOST_TENTATIVE_WORK: u64 = 200_000;

/// Work that was done stays done, so none of this is rolled back.
pub(super) struct Budget {
    started_at: u64,
    limit: Limit,
    /// The calls that were too large to follow. Loops would try each many times.
    too_large: FxHashSet<CallPoint>,
}

#[derive(Clone, Copy)]
pub(super) struct Limit(u64);

impl Budget {
    pub fn of(options: &Options) -> Budget {
        let most = match options.unroll {
            Some(_) => MOST_UNROLLED_WORK,
            None if options.is_tentative => MOST_TENTATIVE_WORK,
            None => MOST_WORK,
        };
        Budget {
            started_at: work(),
            limit: Limit(work() + most),
            too_large: FxHashSet::default(),
        }
    }

    pub fn left(&self) -> u64 {
        self.limit.0.saturating_sub(work())
    }

    pub fn is_spent(&self) -> bool {
        work() > self.limit.0
    }

    /// Whether only what is essential should be followed from now on.
    pub fn is_low(&self) -> bool {
        work() - self.started_at > MOST_WORK / 2
    }

    /// Allows at most so much more, until the limit that it gives back is restored.
    pub fn narrow(&mut self, allowance: u64) -> Limit {
        let narrower = Limit(self.limit.0.min(work().saturating_add(allowance)));
        std::mem::replace(&mut self.limit, narrower)
    }

    pub fn restore(&mut self, limit: Limit) {
        self.limit = limit;
    }

    pub fn note_too_large(&mut self, call: CallPoint) {
        self.too_large.insert(call);
    }

    pub fn was_too_large(&self, call: CallPoint) -> bool {
        self.too_large.contains(&call)
    }
}
