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
    /// Its share of the samples.
    pub samples: u64,
    /// How many evaluations are estimated to fall in it.
    pub weight: u64,
}

impl Histogram {
    /// The buckets that hold samples, quickest first.
    pub fn bars(&self) -> &[Bar] {
        &self.bars
    }

    pub(super) fn add(&mut self, other: Self) {
        *self = if self.bars.is_empty() {
            other
        } else {
            self.bars.iter().copied().chain(other.bars).collect()
        };
    }
}

/// Shares the samples out again by weight. A check's first evaluations are sampled far more often
/// than its later ones, and the histogram is to show how all its evaluations are distributed.
impl FromIterator<Bar> for Histogram {
    fn from_iter<I: IntoIterator<Item = Bar>>(bars: I) -> Self {
        let (mut samples, mut weights) = (0.0, empty());
        for bar in bars {
            samples += bar.samples as f64;
            record(&mut weights, bar.up_to_ns, bar.weight);
        }
        let mut given = 0;
        let bars = weights.iter_recorded().map(|bucket| {
            let due = (samples * bucket.quantile()).round() as u64;
            Bar {
                up_to_ns: bucket.value_iterated_to(),
                samples: due - std::mem::replace(&mut given, due),
                weight: bucket.count_at_value(),
            }
        });
        Self {
            bars: bars.filter(|bar| bar.samples > 0).collect(),
        }
    }
}

/// It grows with the longest time, as most checks need only its first few buckets.
fn empty() -> hdrhistogram::Histogram<u64> {
    hdrhistogram::Histogram::new(1).expect("one significant figure is within the limits")
}

fn record(histogram: &mut hdrhistogram::Histogram<u64>, ns: u64, count: u64) {
    const LONGEST_NS: u64 = 1 << 50;
    /// Far more than a run has, and small enough that the sum over all buckets cannot overflow.
    const MOST: u64 = 1 << 53;
    let ns = ns.min(LONGEST_NS);
    let held = if ns <= histogram.max() {
        histogram.count_at(ns)
    } else {
        0
    };
    (histogram.record_n(ns, count.min(MOST - held))).expect("it resizes to fit");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_show_evaluations_rather_than_when_samples_were_dense() {
        let bar = |(up_to_ns, samples, weight)| Bar {
            up_to_ns,
            samples,
            weight,
        };
        let sampled = [(5, 90, 100), (100, 6, 500), (101, 4, 400), (9000, 1, 1)];
        let histogram: Histogram = sampled.into_iter().map(bar).collect();
        assert_eq!(histogram.bars(), [(5, 10, 100), (103, 91, 900)].map(bar));
    }
}
