//! What the prover has said about one build, in this command and in earlier ones.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::journal::Journal;
use crate::build::analysis::Analysis;
use crate::files;

/// The number of journals that are kept. A build has two.
const KEPT: usize = 200;

/// How long an answer stays true.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lasts {
    /// The clock had a say in it.
    ThisCommand,
    /// It depends on more than the prover records, such as lines.
    ThisBuild,
    /// It is a function of what the prover read.
    WhileItsFactsHold,
}

impl Lasts {
    /// For an answer that is a fact, unless the clock decided it.
    pub fn if_fact(is_fact: bool) -> Lasts {
        match is_fact {
            true => Lasts::WhileItsFactsHold,
            false => Lasts::ThisCommand,
        }
    }
}

/// Answers as JSON, by the name of their question.
pub struct Answers {
    known: Mutex<HashMap<String, String>>,
    of_build: Journal,
    /// Shared with the builds that differ in comments and layout alone.
    of_shape: Journal,
}

impl Answers {
    /// Those that are kept in a folder.
    pub fn open(folder: &Path, analysis: &Analysis) -> Answers {
        // A cache that cannot be trimmed still works.
        let _ = files::keep_newest(folder, KEPT);
        let [of_shape, of_build] =
            [&analysis.shape, &analysis.identity].map(|it| Journal::at(folder.join(it.as_str())));
        let lines = [of_shape.read(), of_build.read()].concat();
        let pairs = lines.iter().filter_map(|line| line.split_once('\t'));
        let known = pairs.map(|(question, answer)| (question.to_owned(), answer.to_owned()));
        Answers {
            known: Mutex::new(known.collect()),
            of_build,
            of_shape,
        }
    }

    /// The latest answer to a question.
    pub fn get<A: DeserializeOwned>(&self, question: &str) -> Option<A> {
        let answer = self.known().get(question)?.clone();
        serde_json::from_str(&answer).ok()
    }

    /// Keeps an answer for as long as it lasts.
    pub fn keep(&self, question: &str, answer: String, lasts: Lasts) {
        let line = format!("{question}\t{answer}");
        match lasts {
            Lasts::ThisCommand => {}
            Lasts::ThisBuild => self.of_build.append(&line),
            Lasts::WhileItsFactsHold => self.of_shape.append(&line),
        }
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
