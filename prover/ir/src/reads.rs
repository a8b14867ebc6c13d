//! Records which parts of a program an answer was worked out from.
//!
//! Whatever hands out a part of the program notes it here, and a [`Memo`](crate::memo::Memo) notes
//! again what a remembered answer read. So code that only asks questions cannot forget to record.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{BodyId, CrateId};

/// A part of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Read {
    /// All of it.
    Everything,
    /// A body's code and what is known about it, and the declarations in sight of its crate.
    Body(BodyId),
    /// The calls of a function, and whether there can be others.
    Callers(BodyId),
    /// The types that a whole program uses a body at.
    Uses(BodyId),
    /// Which code may write wildly while this crate is analysed.
    Trust(CrateId),
    /// The bodies that hold a check, by its id.
    Check(u64),
    /// The calls that a call in the source compiles to, by its id.
    Site(u64),
}

/// What was read while something ran.
#[derive(Default)]
pub struct Reads {
    own: FxHashSet<Read>,
    /// What remembered answers had read, by address. Sharing them keeps a replay cheap.
    shared: FxHashMap<usize, Arc<Reads>>,
}

thread_local! {
    static CURRENT: RefCell<Option<Reads>> = const { RefCell::new(None) };
}

/// Notes a read, if anything is recording.
pub fn note(read: Read) {
    with_current(|current| _ = current.own.insert(read));
}

/// Notes all of these again.
pub fn replay(reads: &Arc<Reads>) {
    if !(reads.own.is_empty() && reads.shared.is_empty()) {
        let address = Arc::as_ptr(reads).addr();
        with_current(|current| {
            _ = current
                .shared
                .entry(address)
                .or_insert_with(|| reads.clone())
        });
    }
}

/// Runs something, and gives what it read on this thread. An enclosing recording gets that too.
pub fn recording<T>(run: impl FnOnce() -> T) -> (T, Arc<Reads>) {
    let mut scope = Scope(Some(CURRENT.replace(Some(Reads::default()))));
    let result = run();
    (result, scope.close())
}

/// Runs something all of whose reads are summed up by one, whose digest holds its answer.
pub fn summed_up_as<T>(read: Read, run: impl FnOnce() -> T) -> T {
    note(read);
    let _scope = Scope(Some(CURRENT.take()));
    run()
}

impl Reads {
    /// Each of them once.
    pub fn all(&self) -> BTreeSet<Read> {
        let (mut all, mut seen, mut pending) = (BTreeSet::new(), FxHashSet::default(), vec![self]);
        while let Some(reads) = pending.pop() {
            all.extend(&reads.own);
            let new = reads
                .shared
                .iter()
                .filter(|(address, _)| seen.insert(**address));
            pending.extend(new.map(|(_, shared)| &**shared));
        }
        all
    }
}

fn with_current(change: impl FnOnce(&mut Reads)) {
    CURRENT.with_borrow_mut(|current| current.as_mut().map(change));
}

/// Holds the enclosing recording. Work that is abandoned by unwinding has still read what it read.
struct Scope(Option<Option<Reads>>);

impl Scope {
    fn close(&mut self) -> Arc<Reads> {
        let inner = self.0.take().and_then(|outer| CURRENT.replace(outer));
        let inner = Arc::new(inner.unwrap_or_default());
        replay(&inner);
        inner
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        if self.0.is_some() {
            self.close();
        }
    }
}
