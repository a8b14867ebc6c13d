//! Remembers answers across threads.

use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::reads::{self, Reads};

/// A table of answers, each worked out when it is first asked for. Giving an answer again counts
/// as reading again all that it was worked out from.
pub struct Memo<K, V>(RwLock<FxHashMap<K, (V, Arc<Reads>)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// Starts again if it holds more answers than this.
    pub fn limit(&self, most: usize) {
        let mut answers = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if answers.len() > most {
            answers.clear();
        }
    }

    /// No lock is held while `answer` runs, so it may ask other questions.
    pub fn get(&self, key: K, answer: impl FnOnce() -> V) -> V {
        if let Some((value, reads)) = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&key)
        {
            reads::replay(reads);
            return value.clone();
        }
        let (value, reads) = reads::recording(answer);
        let mut answers = self.0.write().unwrap_or_else(PoisonError::into_inner);
        answers.insert(key, (value.clone(), reads));
        value
    }
}
