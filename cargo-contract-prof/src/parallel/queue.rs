//! Work for many threads, greatest first, where a job may lead to more.

use std::collections::BinaryHeap;
use std::sync::{Condvar, Mutex};

use crate::ui;

/// The prover recurses as deep as the programs that it reads.
pub const STACK_BYTES: usize = 256 << 20;

struct State<J> {
    waiting: BinaryHeap<J>,
    busy: usize,
}

/// Calls `work` with each job and the thread's number, until no job is left, new ones included.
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
    });
    let changed = Condvar::new();
    let take = || {
        let must_wait = |state: &mut State<J>| state.waiting.is_empty() && state.busy > 0;
        let mut state = changed.wait_while(state.lock().ok()?, must_wait).ok()?;
        state.waiting.pop().inspect(|_| state.busy += 1)
    };
    let worker = |thread| {
        while let Some(job) = take() {
            let more = work(job, thread);
            bar.inc_length(more.len() as u64);
            bar.inc(1);
            let mut state = state.lock().expect("nothing panics while it is held");
            state.waiting.extend(more);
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
}
