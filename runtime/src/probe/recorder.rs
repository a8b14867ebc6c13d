//! Turns a sample into a `tracing` span, and records such spans in the file.
//!
//! The subscriber is called directly. A `Dispatch` would allocate, and so would a `Registry`.

use std::sync::atomic::Ordering::Relaxed;

use tracing::callsite::{DefaultCallsite, Identifier};
use tracing::field::{Field, FieldSet, Value, Visit};
use tracing::metadata::Kind;
use tracing::span::{Attributes, Id};
use tracing::subscriber::NoSubscriber;
use tracing::{Level, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

use super::clock::Picos;
use super::layout::{self, Bar, Node, STACK_DEPTH, SpanPage, Stack};
use super::store::Store;
use super::{Check, os, pace, process};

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
}

const FIELDS: [&str; 7] = [
    "check",
    "stack",
    "weight",
    "own_ps",
    "thread",
    "start_ns",
    "duration_ns",
];

static CALLSITE: DefaultCallsite = DefaultCallsite::new(&METADATA);
static METADATA: Metadata<'static> = Metadata::new(
    "check",
    "contract_prof",
    Level::TRACE,
    None,
    None,
    None,
    FieldSet::new(&FIELDS, Identifier(&CALLSITE)),
    Kind::SPAN,
);

/// Records a sample, under the stack of the code that called the function whose frame holds `frame`.
pub fn record(store: Store, sample: &Sample, frame: usize) -> Option<()> {
    let addresses = process::executable()?.return_addresses(frame);
    let stack = intern(store, process::record_of(sample.check)?, &addresses)?;
    let duration_ns = sample.duration.max(0) as u64 / 1000;
    let values: [u64; FIELDS.len()] = [
        sample.check.id,
        store.offset_of(stack),
        sample.weight,
        sample.own as u64,
        sample.thread,
        os::unix_time_ns().saturating_sub(duration_ns),
        duration_ns,
    ];
    let values = values.each_ref().map(|value| Some(value as &dyn Value));
    let values = METADATA.fields().value_set_all(&values);
    let subscriber = Recorder(store).with_subscriber(NoSubscriber::new());
    subscriber.new_span(&Attributes::new_root(&METADATA, &values));
    Some(())
}

fn intern(store: Store, check: &layout::Check, addresses: &[u64]) -> Option<&'static Stack> {
    DEPTH_BY_STACKS.into_iter().find_map(|(limit, depth)| {
        let addresses = &addresses[..depth];
        let key = pace::hash(addresses.iter().copied());
        let mut stacks = 0;
        let mut known = store.list(&check.stacks).inspect(|_| stacks += 1);
        let found = known.find(|node: &&Node<Stack>| node.key.load(Relaxed) == key);
        drop(known);
        let fill = |stack: &Stack| {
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

/// The layer that adds each span to its stack's histogram, and offers it to the reservoir.
struct Recorder(Store);

impl<S: Subscriber> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
        let mut values = Values([0; FIELDS.len()]);
        attributes.record(&mut values);
        let [check, stack, weight, own, thread, start_ns, duration_ns] = values.0;
        self.add_to_histogram(stack, weight, own as Picos);
        if let Some(span) = self.place_in_reservoir() {
            span.check.store(check, Relaxed);
            span.thread.store(thread, Relaxed);
            span.duration_ns.store(duration_ns, Relaxed);
            span.start_ns.store(start_ns, Relaxed);
        }
    }
}

impl Recorder {
    fn add_to_histogram(&self, stack: u64, weight: u64, own: Picos) -> Option<()> {
        let stack: &Stack = self.0.words().get(stack).ok()?;
        let bucket = bucket_of((own.max(0) as u64).div_ceil(1000));
        let bar: &Bar = &self.0.entry(&stack.bars, bucket, |_| ())?.value;
        let total_ns = (i128::from(own) * i128::from(weight) + 500).div_euclid(1000);
        bar.samples.fetch_add(1, Relaxed);
        bar.weight.fetch_add(weight, Relaxed);
        bar.total_ns.fetch_add(total_ns as u64, Relaxed);
        Some(())
    }

    /// Every span so far has the same chance to be in the reservoir.
    fn place_in_reservoir(&self) -> Option<&'static layout::Span> {
        let header = self.0.header;
        let place = match header.spans_offered.fetch_add(1, Relaxed) {
            offered if offered < RESERVOIR => offered,
            offered => pace::scramble(offered) % offered.saturating_add(1),
        };
        let number = (place < RESERVOIR).then_some(place / SpanPage::SPANS as u64)?;
        let page: &SpanPage = &self.0.entry(&header.spans, number, |_| ())?.value;
        page.spans.get(place as usize % SpanPage::SPANS)
    }
}

/// The longest time in the bucket of `ns`. There are 16 for each doubling, as in an HDR histogram
/// of one significant figure.
fn bucket_of(ns: u64) -> u64 {
    let dropped_bits = (u64::BITS - ns.leading_zeros()).saturating_sub(5);
    ns | ((1 << dropped_bits) - 1)
}

struct Values([u64; FIELDS.len()]);

impl Visit for Values {
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0[field.index()] = value;
    }

    fn record_debug(&mut self, _: &Field, _: &dyn std::fmt::Debug) {}
}
