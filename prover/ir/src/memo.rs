//! Remembers answers across threads.

use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// A table of answers, each worked out when it is first asked for.
pub struct Memo<K, V>(RwLock<FxHashMap<K, V>>);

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
        let known = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&key)
            .cloned();
        known.unwrap_or_else(|| {
            let value = answer();
            let mut answers = self.0.write().unwrap_or_else(PoisonError::into_inner);
            answers.insert(key, value.clone());
            value
        })
    }
}
