//! The pruned flavour for people: the sources, with a comment wherever something is left out.

use std::collections::{BTreeMap, BTreeSet};

use super::edits::{Edits, Rank};
use super::plan::Plan;
use crate::{Check, CheckKind, Inventory, Skip, When};

impl Inventory {
    /// The pruned flavour for people to read: each file that changes, with the same lines, and
    /// with comments in place of generated code.
    pub fn readable(&self, skips: &[Skip]) -> BTreeMap<String, String> {
        let mut notes: BTreeMap<(&str, usize), Vec<String>> = BTreeMap::new();
        for skip in Plan::new(self, skips, &BTreeSet::new()).skips {
            let (check, place) = (&self.checks[&skip.check], &self.layout.checks[&skip.check]);
            let offset = place.range().start;
            let when = match &skip.when {
                When::Always => String::new(),
                When::InRange(guard) => format!(" if {guard} on entry"),
                When::Implied(_) => {
                    " where the function or its other contracts imply it".to_owned()
                }
                When::AfterFirst(_) => " once it has passed".to_owned(),
            };
            let mut from = String::new();
            if let Some(root) = skip.route.first() {
                let position = &self.sites[root].position;
                from = format!(" from {position}");
                let note = format!("skips `{}` in {}{when}", check.condition, check.function);
                notes
                    .entry((&position.file, self.layout.sites[root].name_range.end))
                    .or_default()
                    .push(note);
            }
            let verb = if from.is_empty() && when.is_empty() {
                "pruned"
            } else {
                "skipped"
            };
            let note = format!("{verb}{}{from}{when}", which(check));
            notes
                .entry((&check.position.file, offset))
                .or_default()
                .push(note);
        }
        let mut files: BTreeMap<&str, Edits> = BTreeMap::new();
        for ((file, offset), mut notes) in notes {
            notes.sort();
            notes.dedup();
            let text = notes.join("; ").replace("*/", "* /").replace("/*", "/ *");
            files
                .entry(file)
                .or_default()
                .insert(offset, Rank::Before, format!("/* {text} */ "));
        }
        self.apply(files)
    }
}

/// Tells apart the checks that share an invariant's text.
fn which(check: &Check) -> String {
    match check.kind {
        CheckKind::InvariantEntry => format!(" on entry to {}", check.function),
        CheckKind::InvariantExit => format!(" on exit from {}", check.function),
        _ => String::new(),
    }
}
