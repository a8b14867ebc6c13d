//! Work for many threads, greatest first, where a job may lead to more.

use std::any::Any;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, OnceLock};

pub use contract_prof_prover::STACK_BYTES;

use crate::ui;

struct State<J> {
    waiting: BinaryHeap<J>,
    busy: usize,
    /// Once a job has panicked, no other is begun.
    panic: Option<Box<dyn Any + Send>>,
}

/// Calls `work` with each job and the thread's number, until no job is left, new ones included.
/// A panic in a job is raised again here, once the jobs that are under way have ended.
pub fn drain<J: Ord + Send>(
    verb: &'static str,
    threads: usize,
    jobs: Vec<J>,
    work: impl Fn(J, u32) -> Vec<J> + Sync,
) {
    if jobs.is_empty() {
        return;
    }
    let bar = ui::progress(verb, Some(jobs.len()));
    let state = Mutex::new(State {
        waiting: jobs.into(),
        busy: 0,
        panic: None,
    });
    let changed = Condvar::new();
    let take = || {
        let must_wait = |state: &mut State<J>| state.waiting.is_empty() && state.busy > 0;
        let mut state = changed.wait_while(state.lock().ok()?, must_wait).ok()?;
        state.waiting.pop().inspect(|_| state.busy += 1)
    };
    let worker = |thread| {
        while let Some(job) = take() {
            let done = catch_unwind(AssertUnwindSafe(|| work(job, thread)));
            let mut state = state.lock().expect("nothing panics while it is held");
            match done {
                Ok(more) => {
                    bar.inc_length(more.len() as u64);
                    state.waiting.extend(more);
                }
                Err(panic) => state.panic = Some(panic),
            }
            if state.panic.is_some() {
                state.waiting.clear();
            }
            bar.inc(1);
            state.busy -= 1;
            changed.notify_all();
        }
    };
    std::thread::scope(|scope| {
        for thread in 1..threads as u32 {
            let helper = std::thread::Builder::new().stack_size(STACK_BYTES);
            // If the system refuses a thread, the others do its share.
            let _ = helper.spawn_scoped(scope, move || worker(thread));
        }
        worker(0);
    });
    if let Some(panic) = state.into_inner().ok().and_then(|state| state.panic) {
        resume_unwind(panic);
    }
}

/// What `work` makes of each item, in order. For items whose work varies much.
pub fn map<T: Sync, R: Send + Sync>(
    verb: &'static str,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let jobs = (0..items.len()).map(Reverse).collect();
    drain(verb, super::threads(), jobs, |Reverse(at), _| {
        results[at].get_or_init(|| work(&items[at]));
        Vec::new()
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(threads: usize) -> Vec<u32> {
        let done = Mutex::new(Vec::new());
        drain("Testing", threads, vec![3, 8], |job, _| {
            done.lock().unwrap().push(job);
            Vec::from_iter((job > 1).then_some(job / 2))
        });
        done.into_inner().unwrap()
    }

    #[test]
    fn new_jobs_take_their_place_by_priority() {
        assert_eq!(order(1), [8, 4, 3, 2, 1, 1]);
    }

    #[test]
    fn many_threads_do_each_job_once() {
        let mut done = order(8);
        done.sort();
        assert_eq!(done, [1, 1, 2, 3, 4, 8]);
    }

    #[test]
    fn a_panic_in_any_job_reaches_the_caller() {
        for faulty in 0..6 {
            let work = |job, _| {
                assert_ne!(job, faulty);
                Vec::new()
            };
            let drained = catch_unwind(|| drain("Testing", 3, (0..6).collect(), work));
            assert!(drained.is_err());
        }
    }
}
