//! Spreads work over as many threads as `-j` allows.

pub mod queue;

use std::sync::OnceLock;

static THREADS: OnceLock<usize> = OnceLock::new();

/// Applies `-j`.
pub fn configure(threads: usize) {
    THREADS.get_or_init(|| threads);
}

/// The number of cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The most threads that may work at once.
pub fn threads() -> usize {
    THREADS.get().copied().unwrap_or_else(cores)
}

/// Cuts the items into one part for each thread, and returns what `work` makes of each, in order.
pub fn map_parts<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> R + Sync) -> Vec<R> {
    /// Fewer items than this do not pay for a thread.
    const LEAST_PART: usize = 1000;
    let mut parts = items.chunks(items.len().div_ceil(threads()).max(LEAST_PART));
    let first = parts.next();
    std::thread::scope(|scope| {
        let others: Vec<_> = parts.map(|part| scope.spawn(|| work(part))).collect();
        let joined = others.into_iter().map(|thread| thread.join());
        let others = joined.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        first.map(&work).into_iter().chain(others).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_cover_the_items_in_order() {
        for length in [0, 1, 1000, 1001, 12_345] {
            let items: Vec<u32> = (0..length).collect();
            assert_eq!(map_parts(&items, <[u32]>::to_vec).concat(), items);
        }
    }
}
