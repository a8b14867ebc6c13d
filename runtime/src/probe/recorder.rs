//! Adds a sample to its stack's histogram, and offers it as a span for the timeline.

use std::sync::atomic::Ordering::Relaxed;

use super::clock::Picos;
use super::hash::{hash, scramble};
use super::layout::{self, Bar, Node, Place, STACK_DEPTH, SpanPage, Stack};
use super::store::Store;
use super::{Check, os, process};

/// The spans that the reservoir holds.
const RESERVOIR: u64 = 16 * SpanPage::SPANS as u64;
/// As a check's stacks grow in number, new ones are cut to fewer addresses, and then to none.
const DEPTH_BY_STACKS: [(usize, usize); 3] = [(128, STACK_DEPTH), (512, 6), (usize::MAX, 0)];

/// One timed evaluation.
pub struct Sample {
    pub check: &'static Check,
    /// The evaluations that it stands for.
    pub weight: u64,
    pub own: Picos,
    /// With the checks that it called.
    pub duration: Picos,
    pub thread: u64,
    /// Where the thread was before.
    pub outer: Place,
}

/// Records a sample, under the stack of the code that called the function whose frame holds `frame`.
pub fn record(store: Store, sample: &Sample, frame: usize) -> Option<()> {
    let addresses = process::executable()?.return_addresses(frame);
    let stack = intern(
        store,
        process::record_of(sample.check)?,
        &addresses,
        sample.outer,
    )?;
    add_to_histogram(store, stack, sample);
    let span = place_in_reservoir(store)?;
    let duration_ns = sample.duration.max(0) as u64 / 1000;
    span.check.store(sample.check.id, Relaxed);
    span.thread.store(sample.thread, Relaxed);
    span.duration_ns.store(duration_ns, Relaxed);
    let start_ns = os::unix_time_ns().saturating_sub(duration_ns);
    span.start_ns.store(start_ns, Relaxed);
    Some(())
}

fn intern(
    store: Store,
    check: &layout::Check,
    addresses: &[u64],
    outer: Place,
) -> Option<&'static Stack> {
    DEPTH_BY_STACKS.into_iter().find_map(|(limit, depth)| {
        let addresses = &addresses[..depth];
        let key = hash(addresses.iter().copied().chain([outer.0]));
        let mut stacks = 0;
        let mut known = store.list(&check.stacks).inspect(|_| stacks += 1);
        let found = known.find(|node: &&Node<Stack>| node.key.load(Relaxed) == key);
        drop(known);
        let fill = |stack: &Stack| {
            stack.outer.store(Stack::IS_PLACE | outer.0, Relaxed);
            for (word, &address) in stack.addresses.iter().zip(addresses) {
                word.store(address, Relaxed);
            }
        };
        let node = match found {
            None if stacks < limit => store.push(&check.stacks, key, fill),
            found => found,
        };
        Some(&node?.value)
    })
}

fn add_to_histogram(store: Store, stack: &Stack, sample: &Sample) -> Option<()> {
    let bucket = bucket_of((sample.own.max(0) as u64).div_ceil(1000));
    let bar: &Bar = &store.entry(&stack.bars, bucket, |_| ())?.value;
    let total_ns = (i128::from(sample.own) * i128::from(sample.weight) + 500).div_euclid(1000);
    bar.samples.fetch_add(1, Relaxed);
    bar.weight.fetch_add(sample.weight, Relaxed);
    bar.total_ns.fetch_add(total_ns as u64, Relaxed);
    Some(())
}

/// Every span so far has the same chance to be in the reservoir.
fn place_in_reservoir(store: Store) -> Option<&'static layout::Span> {
    let header = store.header;
    let place = match header.spans_offered.fetch_add(1, Relaxed) {
        offered if offered < RESERVOIR => offered,
        offered => scramble(offered) % offered.saturating_add(1),
    };
    let number = (place < RESERVOIR).then_some(place / SpanPage::SPANS as u64)?;
    let page: &SpanPage = &store.entry(&header.spans, number, |_| ())?.value;
    page.spans.get(place as usize % SpanPage::SPANS)
}

/// The longest time in the bucket of `ns`. There are 16 for each doubling, as in an HDR histogram
/// of one significant figure.
fn bucket_of(ns: u64) -> u64 {
    let dropped_bits = (u64::BITS - ns.leading_zeros()).saturating_sub(5);
    ns | ((1 << dropped_bits) - 1)
}
