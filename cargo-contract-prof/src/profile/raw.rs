//! Finds and decodes the files that the probes write.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Context;
use contract_prof_instrument::CheckId;
use contract_prof_runtime::probe::layout::{
    self, BrokenLink, EXTENSION, FORMAT, Header, MAGIC, Node, Record, Word, Words,
};

use super::Span;
use super::histogram::Bar;

/// What the processes of one executable recorded.
#[derive(Debug, Default)]
pub struct RawProfile {
    /// Empty if the build carried no fingerprint.
    pub sources: String,
    pub executable: PathBuf,
    pub build_id: Vec<u8>,
    /// Whether the probes ran out of room.
    pub incomplete: bool,
    pub cpu_ns: u64,
    /// From the Unix epoch.
    pub first_ns: u64,
    pub wall_ns: u64,
    pub clock_ns: u64,
    pub checks: BTreeMap<CheckId, RawCheck>,
    /// Their starts are from `first_ns`.
    pub spans: Vec<Span>,
}

#[derive(Debug, Default)]
pub struct RawCheck {
    pub evaluations: u64,
    /// Its places among the counters: one, unless threads raced to it.
    pub indices: Vec<usize>,
    pub stacks: Vec<RawStack>,
}

/// The samples of a check that share their return addresses.
#[derive(Debug, Default)]
pub struct RawStack {
    /// Innermost first.
    pub addresses: Vec<u64>,
    /// The index of the check that they were evaluated inside, if any.
    pub outer: Option<usize>,
    pub bars: Vec<RawBar>,
}

/// The samples of a stack that took about the same time.
#[derive(Debug)]
pub struct RawBar {
    pub bar: Bar,
    /// Each sample's time, times the evaluations that it stands for.
    pub total_ns: f64,
}

impl RawBar {
    pub fn samples(&self) -> f64 {
        self.bar.samples as f64
    }

    pub fn weight(&self) -> f64 {
        self.bar.weight as f64
    }

    pub fn mean_ns(&self) -> f64 {
        self.total_ns / self.weight().max(1.0)
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RawError {
    #[error("it is not a profile")]
    NotAProfile,
    #[error("it has format {0}, and this version reads format {FORMAT}; build and profile again")]
    OtherFormat(u64),
    #[error("it is damaged or cut short; copy it again, or leave it out")]
    Damaged,
}

impl From<BrokenLink> for RawError {
    fn from(_: BrokenLink) -> Self {
        Self::Damaged
    }
}

impl RawProfile {
    /// Whether a file starts as a raw profile does.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC.to_le_bytes())
    }

    /// Whether a file's process was stopped before it could count anything.
    pub fn was_never_begun(bytes: &[u8]) -> bool {
        let header = Header::WORDS * size_of::<Word>();
        let mut magic_and_records = bytes.iter().take(8).chain(bytes.iter().skip(header));
        magic_and_records.all(|&byte| byte == 0)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, RawError> {
        if !Self::has_magic(bytes) {
            return Err(RawError::NotAProfile);
        }
        let words = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        let words: Vec<Word> = words.map(Word::new).collect();
        let mut decoder = Decoder {
            words: Words(&words),
            seen: HashSet::new(),
        };
        decoder.profile()
    }
}

/// The raw profiles in a folder, by name.
pub fn files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)
        .and_then(|entries| {
            entries
                .map(|entry| Ok(entry?.path()))
                .collect::<Result<Vec<_>, _>>()
        })
        .with_context(|| format!("cannot list the profiles in `{}`", folder.display()))?;
    files.retain(|file| file.extension().is_some_and(|ending| ending == EXTENSION));
    files.sort();
    Ok(files)
}

/// The evaluations for each index, over all slabs.
pub fn counts(words: Words, header: &Header) -> Result<Vec<u64>, RawError> {
    let mut counts = Vec::new();
    let mut room = words.0.len();
    for slab in words.list::<layout::Slab>(header.slabs.load(Relaxed)) {
        let counters = words.counters(&slab?.value)?;
        let length = counters.running.len();
        room = room.checked_sub(length).ok_or(RawError::Damaged)?;
        counts.resize(counts.len().max(length), 0u64);
        for (index, count) in counts.iter_mut().enumerate().take(length) {
            *count = count.saturating_add(counters.evaluations(index).unwrap_or(0));
        }
    }
    Ok(counts)
}

struct Decoder<'a> {
    words: Words<'a>,
    /// No record has two links to it. Holding a file to that keeps the work within its size.
    seen: HashSet<*const Word>,
}

impl<'a> Decoder<'a> {
    fn profile(&mut self) -> Result<RawProfile, RawError> {
        let header: &Header = self.words.get(0)?;
        match header.format.load(Relaxed) {
            FORMAT => self.words.slice(0, header.length.load(Relaxed))?,
            other => return Err(RawError::OtherFormat(other)),
        };
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        let first_ns = header.first_ns.load(Relaxed);
        Ok(RawProfile {
            sources: text(header.sources.get().collect()),
            executable: text(header.executable.get().collect()).into(),
            build_id: header.build_id.get().collect(),
            incomplete: header.incomplete.load(Relaxed) != 0,
            cpu_ns: header.cpu_ns.load(Relaxed),
            first_ns,
            wall_ns: header.last_ns.load(Relaxed).saturating_sub(first_ns),
            clock_ns: header.clock_ns.load(Relaxed),
            checks: self.checks(header)?,
            spans: self.spans(header, first_ns)?,
        })
    }

    fn checks(&mut self, header: &Header) -> Result<BTreeMap<CheckId, RawCheck>, RawError> {
        let counts = counts(self.words, header)?;
        let mut checks = BTreeMap::<CheckId, RawCheck>::new();
        for head in &header.checks {
            for node in self.list::<layout::Check>(head)? {
                let record = &node.value;
                let index = record.index.load(Relaxed) as usize;
                let in_slabs = counts.get(index);
                let check = checks.entry(CheckId(node.key.load(Relaxed))).or_default();
                check.evaluations = (check.evaluations)
                    .saturating_add(in_slabs.copied().unwrap_or(0))
                    .saturating_add(record.evaluations.load(Relaxed));
                check.indices.extend(in_slabs.map(|_| index));
                for stack in self.list(&record.stacks)? {
                    check.stacks.push(self.stack(&stack.value)?);
                }
            }
        }
        checks.retain(|_, check| check.evaluations > 0);
        Ok(checks)
    }

    fn stack(&mut self, record: &layout::Stack) -> Result<RawStack, RawError> {
        let words = record
            .addresses
            .iter()
            .chain([&record.outer])
            .map(|word| word.load(Relaxed));
        let is_address = |word: &u64| (1..layout::Stack::IS_PLACE).contains(word);
        let outer = record
            .outer
            .load(Relaxed)
            .checked_sub(layout::Stack::IS_PLACE);
        let mut stack = RawStack {
            addresses: words.take_while(is_address).collect(),
            outer: outer.and_then(|place| layout::Place(place).check()),
            ..RawStack::default()
        };
        for node in self.list::<layout::Bar>(&record.bars)? {
            let total_ns = node.value.total_ns.load(Relaxed) as i64 as f64;
            let bar = Bar {
                up_to_ns: node.key.load(Relaxed),
                samples: node.value.samples.load(Relaxed),
                weight: node.value.weight.load(Relaxed),
            };
            stack.bars.push(RawBar { bar, total_ns });
        }
        Ok(stack)
    }

    fn spans(&mut self, header: &Header, first_ns: u64) -> Result<Vec<Span>, RawError> {
        let pages = self.list::<layout::SpanPage>(&header.spans)?;
        let records = pages.into_iter().flat_map(|page| &page.value.spans);
        let used = records.filter(|record| record.start_ns.load(Relaxed) != 0);
        let span = |record: &layout::Span| Span {
            check: CheckId(record.check.load(Relaxed)),
            process: (record.thread.load(Relaxed) >> 32) as u32,
            thread: record.thread.load(Relaxed) as u32,
            start_ns: record.start_ns.load(Relaxed).saturating_sub(first_ns),
            duration_ns: record.duration_ns.load(Relaxed),
        };
        Ok(used.map(span).collect())
    }

    fn list<T: Record + 'a>(&mut self, head: &Word) -> Result<Vec<&'a Node<T>>, BrokenLink> {
        let nodes = self.words.list::<T>(head.load(Relaxed));
        nodes
            .map(|node| node.ok().filter(|node| self.seen.insert(&node.next)))
            .collect::<Option<_>>()
            .ok_or(BrokenLink)
    }
}
