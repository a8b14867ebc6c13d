//! What the prover has said about one build, in this command and in earlier ones.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::journal::Journal;
use crate::build::analysis::Analysis;
use crate::files;

/// The number of builds whose answers are kept.
const KEPT: usize = 100;

/// Answers as JSON, by the name of their question.
pub struct Answers {
    known: Mutex<HashMap<String, String>>,
    journal: Journal,
}

impl Answers {
    /// Those that are kept in a folder.
    pub fn open(folder: &Path, analysis: &Analysis) -> Answers {
        // A cache that cannot be trimmed still works.
        let _ = files::keep_newest(folder, KEPT);
        let journal = Journal::at(folder.join(analysis.identity.as_str()));
        let lines = journal.read();
        let pairs = lines.iter().filter_map(|line| line.split_once('\t'));
        let known = pairs.map(|(question, answer)| (question.to_owned(), answer.to_owned()));
        Answers {
            known: Mutex::new(known.collect()),
            journal,
        }
    }

    /// The latest answer to a question.
    pub fn get<A: DeserializeOwned>(&self, question: &str) -> Option<A> {
        let answer = self.known().get(question)?.clone();
        serde_json::from_str(&answer).ok()
    }

    /// Keeps an answer that any run on this build would get.
    pub fn store(&self, question: &str, answer: String) {
        self.journal.append(&format!("{question}\t{answer}"));
        self.note(question, answer);
    }

    /// Keeps an answer until this command ends, since the next may get a better one.
    pub fn note(&self, question: &str, answer: String) {
        self.known().insert(question.to_owned(), answer);
    }

    fn known(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An answer as it is kept.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("answers hold only text and numbers")
}
