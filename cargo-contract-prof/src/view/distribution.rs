//! Sampled times, on a logarithmic axis.

use crate::figures::{duration, percent};
use crate::formats::report::Bucket;

/// Bins whose upper edges are round numbers, evenly spaced on a logarithmic scale.
pub struct Axis {
    /// Ascending. A bin holds the times above the edge before, up to its own.
    pub edges: Vec<u64>,
}

impl Axis {
    /// The finest axis of at most `bins` bins that holds every sample. Empty if there is none.
    pub fn covering<'a>(buckets: impl IntoIterator<Item = &'a Bucket>, bins: usize) -> Axis {
        /// The edges within a decade, in tenths.
        const LADDERS: [&[u64]; 5] = [
            &[10, 12, 16, 20, 25, 32, 40, 50, 63, 80],
            &[10, 15, 20, 30, 50, 70],
            &[10, 20, 50],
            &[10, 30],
            &[10],
        ];

        let times = buckets.into_iter().map(|bucket| bucket.up_to_ns);
        let (least, most) = times.fold((u64::MAX, 0), |(least, most), time| {
            (time.min(least), time.max(most))
        });
        let mut edges = Vec::new();
        for ladder in LADDERS {
            edges = rungs(ladder, least, most);
            if edges.len() <= bins {
                break;
            }
        }
        // With more decades than bins, the first bin takes all the quickest.
        edges.drain(..edges.len().saturating_sub(bins));
        Axis { edges }
    }

    /// The estimated number of evaluations in each bin.
    pub fn count(&self, buckets: &[Bucket]) -> Vec<u64> {
        let mut counts = vec![0; self.edges.len()];
        for bucket in buckets {
            let bin = self.edges.partition_point(|&edge| edge < bucket.up_to_ns);
            if let Some(count) = counts.get_mut(bin) {
                *count += bucket.evaluations;
            }
        }
        counts
    }

    /// Each bin's upper edge, with its unit.
    pub fn labels(&self) -> Vec<String> {
        self.edges.iter().map(|&ns| duration(ns as f64)).collect()
    }

    /// The first and last edges, such as `10ns-1ms`.
    pub fn extent(&self) -> String {
        match self.labels().as_slice() {
            [] => "spread".to_owned(),
            [only] => only.replace(' ', ""),
            [first, .., last] => format!("{first}-{last}").replace(' ', ""),
        }
    }
}

fn rungs(ladder: &[u64], least: u64, most: u64) -> Vec<u64> {
    let decades = std::iter::successors(Some(1_u64), |decade| decade.checked_mul(10));
    let mut edges: Vec<u64> = decades
        .flat_map(|decade| {
            ladder
                .iter()
                .map(move |tenths| tenths.saturating_mul(decade) / 10)
        })
        .filter(|&edge| edge >= least)
        .collect();
    edges.dedup();
    edges.truncate(edges.partition_point(|&edge| edge < most) + 1);
    edges
}

/// Scales counts to `0..=top`. Only an empty bin is zero, so that rare slow samples show.
pub fn heights(counts: &[u64], top: u64) -> impl Iterator<Item = usize> {
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
    counts
        .iter()
        .map(move |count| (count * top).div_ceil(tallest) as usize)
}

/// Each bin's part of the evaluations, or nothing for an empty bin.
pub fn shares(counts: &[u64]) -> impl Iterator<Item = String> {
    let total = counts.iter().sum();
    counts.iter().map(move |&count| match count {
        0 => String::new(),
        _ => percent(count, total),
    })
}

/// The median and the tail, each by its name.
pub fn landmarks(buckets: &[Bucket]) -> [(&'static str, u64); 4] {
    let total: u64 = buckets.iter().map(|bucket| bucket.evaluations).sum();
    [("p50", 50), ("p90", 90), ("p99", 99), ("max", 100)].map(|(name, hundredths)| {
        let mut seen = 0;
        let bucket = buckets.iter().find(|bucket| {
            seen += bucket.evaluations;
            seen * 100 >= total * hundredths
        });
        (name, bucket.map_or(0, |bucket| bucket.up_to_ns))
    })
}

/// The same in words, such as `p50 90 ns, p90 120 ns, p99 1.1 µs, max 3 µs`.
pub fn percentiles(buckets: &[Bucket]) -> String {
    let figures = landmarks(buckets).map(|(name, ns)| format!("{name} {}", duration(ns as f64)));
    figures.join(", ")
}
