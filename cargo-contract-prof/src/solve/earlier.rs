//! Answers about other builds, each with the facts that it read. One is true of the
//! build at hand if those facts are, so an edit costs only the answers that it touches.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use contract_prof_prover::Facts;

use super::answers::json;
use super::journal::Journal;
use crate::digest::Digest;
use crate::files;

/// The answers that are kept to each question: enough for a few branches and configurations.
const ANSWERS_KEPT: usize = 6;
/// Questions about code that is long gone would otherwise pile up.
const MOST_LINES: usize = 200_000;
/// The number of tools and compilers whose answers are kept.
const CONTEXTS_KEPT: usize = 16;

/// Read only once a question has no answer for the very build at hand.
pub struct Earlier {
    journal: Journal,
    /// By question, newest first.
    entries: OnceLock<HashMap<String, Vec<Entry>>>,
}

/// Both parts are JSON.
struct Entry {
    answer: String,
    facts: String,
}

impl Earlier {
    /// Those in a folder. `context` stands for all that facts leave out: the tool and the compiler.
    pub fn open(folder: &Path, context: &Digest) -> Earlier {
        // A cache that cannot be trimmed still works.
        let _ = files::keep_newest(folder, CONTEXTS_KEPT);
        Earlier {
            journal: Journal::at(folder.join(context.as_str())),
            entries: OnceLock::new(),
        }
    }

    /// The newest answer whose facts hold, as JSON.
    pub fn find(&self, question: &str, hold: impl Fn(&Facts) -> bool) -> Option<&str> {
        let mut entries = self.entries().get(question)?.iter();
        let found = entries.find(|it| serde_json::from_str(&it.facts).is_ok_and(|it| hold(&it)));
        Some(&found?.answer)
    }

    /// Keeps an answer for later commands.
    pub fn add(&self, question: &str, answer: &str, facts: &Facts) {
        // The journal may be replaced when it is first read, so that comes before any line is added.
        self.entries();
        self.journal
            .append(&format!("{question}\t{answer}\t{}", json(facts)));
    }

    fn entries(&self) -> &HashMap<String, Vec<Entry>> {
        self.entries.get_or_init(|| {
            let lines = self.journal.read();
            let mut entries = HashMap::<String, Vec<Entry>>::new();
            let mut kept = Vec::new();
            for line in lines.iter().rev() {
                let [question, answer, facts] = Vec::from_iter(line.split('\t'))[..] else {
                    continue;
                };
                let newer = entries.entry(question.to_owned()).or_default();
                if newer.len() < ANSWERS_KEPT && newer.iter().all(|it| it.facts != facts) {
                    let (answer, facts) = (answer.to_owned(), facts.to_owned());
                    newer.push(Entry { answer, facts });
                    kept.push(line.as_str());
                }
            }
            if lines.len() > 2 * kept.len() || kept.len() > MOST_LINES {
                kept.truncate(MOST_LINES / 2);
                self.journal.replace(kept.into_iter().rev());
            }
            entries
        })
    }
}
