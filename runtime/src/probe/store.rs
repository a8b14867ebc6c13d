//! Adds records to the mapped file, without a lock.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::layout::{FORMAT, Header, MAGIC, Node, Record, Word, Words};
use super::os::MappedFile;

/// A raw profile that is being written.
#[derive(Clone, Copy)]
pub struct Store {
    file: &'static MappedFile,
    pub header: &'static Header,
}

impl Store {
    /// Takes up a file that is new, or that another process of this executable began.
    pub fn open(file: &'static MappedFile) -> Option<Self> {
        let header: &Header = Words(file.extend(Header::WORDS)?).get(0).ok()?;
        let sound = match header.magic.load(Acquire) {
            0 => true,
            magic => magic == MAGIC && header.format.load(Relaxed) == FORMAT,
        };
        // Reading past the end of a file that was cut short would be fatal.
        let claimed = header.length.load(Acquire);
        let length = file.extend(0)?.len() as u64;
        (sound && claimed <= length).then(|| {
            header.length.fetch_max(length, Release);
            Self { file, header }
        })
    }

    pub fn words(self) -> Words<'static> {
        let length = self.header.length.load(Acquire);
        // SAFETY: `length` is only ever raised to a size that the file was seen to have.
        Words(unsafe { self.file.words(length as usize) })
    }

    pub fn offset_of<T: Record>(self, record: &T) -> u64 {
        let bytes = std::ptr::from_ref(record).addr() - std::ptr::from_ref(self.header).addr();
        (bytes / size_of::<Word>()) as u64
    }

    /// The offset of `length` fresh words, all zero.
    pub fn allocate(self, length: usize) -> Option<u64> {
        let header = self.header;
        let claim = |used: u64| {
            let end = used.checked_add((Header::WORDS + length) as u64)?;
            if end > header.length.load(Acquire) {
                let grown = self.file.extend(usize::try_from(end).ok()?)?;
                header.length.fetch_max(grown.len() as u64, Release);
            }
            Some(used + length as u64)
        };
        let used = header.used.fetch_update(Relaxed, Relaxed, claim).ok();
        if used.is_none() {
            header.incomplete.store(1, Relaxed);
        }
        Some(Header::WORDS as u64 + used?)
    }

    /// The nodes of the list that starts at `head`.
    pub fn list<T: Record + 'static>(self, head: &Word) -> impl Iterator<Item = &'static Node<T>> {
        let first = head.load(Acquire);
        self.words().list(first).map_while(Result::ok)
    }

    /// Puts a new node at the front of a list, once `fill` has written it.
    pub fn push<T: Record>(
        self,
        head: &Word,
        key: u64,
        fill: impl FnOnce(&T),
    ) -> Option<&'static Node<T>> {
        let offset = self.allocate(Node::<T>::WORDS)?;
        let node: &Node<T> = self.words().get(offset).ok()?;
        node.key.store(key, Relaxed);
        fill(&node.value);
        let link = |first| {
            node.next.store(first, Relaxed);
            Some(offset)
        };
        head.fetch_update(AcqRel, Acquire, link).ok()?;
        Some(node)
    }

    /// The node with this key, made if need be. A race can make two; the reader adds them up.
    pub fn entry<T: Record>(
        self,
        head: &Word,
        key: u64,
        fill: impl FnOnce(&T),
    ) -> Option<&'static Node<T>> {
        let found = self.list(head).find(|node| node.key.load(Relaxed) == key);
        found.or_else(|| self.push(head, key, fill))
    }
}
