//! The distribution of a check's sampled times.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Sampled times, in buckets that widen with the time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Histogram {
    bars: Vec<Bar>,
}

/// The samples of one bucket.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Bar {
    /// The longest time that falls in it.
    pub up_to_ns: u64,
    /// How many samples fell in it.
    pub samples: u64,
    /// How many evaluations those samples stand for.
    pub weight: u64,
}

impl Histogram {
    /// The buckets that hold samples, quickest first.
    pub fn bars(&self) -> &[Bar] {
        &self.bars
    }

    /// The time that this share of the evaluations, from 0 to 1, stayed within.
    #[cfg(test)]
    pub fn quantile_ns(&self, quantile: f64) -> u64 {
        let mut weights = empty();
        for bar in &self.bars {
            record(&mut weights, bar.up_to_ns, bar.weight);
        }
        weights.value_at_quantile(quantile)
    }

    pub(super) fn add(&mut self, other: Self) {
        *self = if self.bars.is_empty() {
            other
        } else {
            self.bars.iter().copied().chain(other.bars).collect()
        };
    }
}

impl FromIterator<Bar> for Histogram {
    fn from_iter<I: IntoIterator<Item = Bar>>(bars: I) -> Self {
        let (mut samples, mut weights) = (empty(), empty());
        for bar in bars {
            record(&mut samples, bar.up_to_ns, bar.samples);
            record(&mut weights, bar.up_to_ns, bar.weight);
        }
        let bars = samples.iter_recorded().map(|bucket| Bar {
            up_to_ns: bucket.value_iterated_to(),
            samples: bucket.count_at_value(),
            weight: weights.count_at(bucket.value_iterated_to()),
        });
        Self {
            bars: bars.collect(),
        }
    }
}

/// It grows with the longest time, as most checks need only its first few buckets.
fn empty() -> hdrhistogram::Histogram<u64> {
    hdrhistogram::Histogram::new(1).expect("one significant figure is within the limits")
}

fn record(histogram: &mut hdrhistogram::Histogram<u64>, ns: u64, count: u64) {
    const LONGEST_NS: u64 = 1 << 50;
    /// Keeps the sum over all buckets exact as an `f64`, which quantiles rely on.
    const MOST: u64 = 1 << 43;
    let ns = ns.min(LONGEST_NS);
    let held = if ns <= histogram.max() {
        histogram.count_at(ns)
    } else {
        0
    };
    (histogram.record_n(ns, count.min(MOST - held))).expect("it resizes to fit");
}
