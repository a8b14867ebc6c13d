//! Switches debug checks on in a release build, one by one, and leaves all other debug code off.

use std::collections::BTreeSet;

use super::edits::Rank;
use super::{Files, Flavour, Rewriter, code};
use crate::layout::{Assertion, DebugOnly, Form};
use crate::{CheckId, Inventory};

/// A `cfg` predicate that always holds.
const TRUE: &str = "all()";

/// Code that decides each time whether a check that is switched on is evaluated:
/// `if TEST { CHECK; AFTER }`. Each part is on one line.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Gate {
    /// A `bool`.
    pub test: String,
    /// Statements, if any.
    pub after: String,
}

impl Inventory {
    /// Whether a check can be switched on in a release build, and if not, why. This says only that
    /// the code can be written, and nothing of its effects.
    pub fn can_switch_on(&self, id: CheckId) -> Result<(), String> {
        let place = (self.layout.checks.get(&id)).ok_or("it is no longer in the sources")?;
        self.checks[&id].unprobed.clone().map_or(Ok(()), Err)?;
        if place.exported {
            return Err("it is in an exported macro, which other crates may expand".to_owned());
        }
        let words = &place.switch.as_ref()?.debug_words;
        let frozen = (words.iter()).find_map(|(file, _)| self.layout.files[file].frozen.clone());
        frozen.map_or(Ok(()), Err)
    }

    /// From now on, every flavour evaluates these debug checks whether or not debug assertions
    /// are on, with the same message and line. The checks within a passage go with it. Any that
    /// [`Inventory::can_switch_on`] refuses is ignored.
    pub fn switch_on(&mut self, checks: impl IntoIterator<Item = CheckId>) {
        let is_allowed = |id: &CheckId| self.can_switch_on(*id).is_ok();
        let mut on: BTreeSet<_> = checks.into_iter().filter(is_allowed).collect();
        let inner = self
            .checks()
            .filter(|it| it.within.is_some_and(|outer| on.contains(&outer)));
        on.extend(Vec::from_iter(inner.map(|check| check.id)));
        // Code that only serves debug assertions starts to count once one of them is on.
        let outer = on
            .iter()
            .flat_map(|&id| self.passages_round(id))
            .map(|it| it.id);
        on.extend(Vec::from_iter(outer));
        self.switched_on.extend(on);
        self.forget_marked_flavour();
    }

    /// From now on, the probed flavour counts how often these debug checks are reached, and still
    /// does not evaluate them. Any where no probe can stand in a release build is ignored.
    pub fn only_count(&mut self, checks: impl IntoIterator<Item = CheckId>) {
        let has_room = |id: &CheckId| {
            let place = &self.layout.checks[id];
            let fits = match &place.form {
                Form::Assertion(_) | Form::Value { .. } => true,
                Form::Passage(it) => {
                    !matches!(it.debug, Some(DebugOnly::Attribute(_))) || place.switch.is_ok()
                }
                _ => false,
            };
            fits && !self.is_fixed(*id) && !place.exported && !self.is_switched_on(*id)
        };
        self.only_counted = checks.into_iter().filter(has_room).collect();
    }

    /// Whether a check is code in a function's body of which a release build runs nothing.
    pub fn is_debug_only(&self, id: CheckId) -> bool {
        match &self.layout.checks[&id].form {
            Form::Assertion(call) => call.assert.is_debug,
            Form::Passage(it) => !matches!(it.debug, None | Some(DebugOnly::Assertions)),
            other => matches!(other, Form::Value { .. }),
        }
    }

    /// Whether [`Inventory::only_count`] has taken a check.
    pub fn is_only_counted(&self, id: CheckId) -> bool {
        self.only_counted.contains(&id)
    }

    /// Whether [`Inventory::switch_on`] has made a check live.
    pub fn is_switched_on(&self, id: CheckId) -> bool {
        self.switched_on.contains(&id)
    }

    /// The checks that are switched on, and to blame if this line does not compile.
    pub fn switched_on_at(&self, file: &str, line: u32) -> Vec<CheckId> {
        let Some(source) = self.layout.files.get(file) else {
            return Vec::new();
        };
        let lines = source.text.split_inclusive('\n').map(str::len);
        let lengths: Vec<_> = lines.take(line as usize).collect();
        let end: usize = lengths.iter().sum();
        let start = end - lengths.last().unwrap_or(&0);
        let is_there = |id: &CheckId| {
            let place = &self.layout.checks[id];
            let own = place.range();
            let is_own =
                self.checks[id].position.file == file && own.start < end && start < own.end;
            let functions = place.switch.iter().flat_map(|switch| &switch.functions);
            let mut functions = functions.filter(|(name, _)| name == file);
            is_own || functions.any(|(_, it)| it.start < end && start < it.end)
        };
        let on = self.switched_on.iter().copied();
        on.filter(|&id| self.can_switch_on(id).is_ok() && is_there(&id))
            .collect()
    }

    /// The path of an item of another crate, as the code of a check's [`Gate`] must spell it.
    pub fn support_path(&self, check: CheckId, path: &str) -> String {
        let edition = self.layout.edition_of(&self.checks[&check].position.file);
        format!("{}{path}", code::root(edition))
    }
}

impl<'a> Rewriter<'a> {
    pub(super) fn switches(&self, files: &mut Files<'a>) {
        let mut words = BTreeSet::new();
        for id in &self.inventory.switched_on {
            let (place, file) = (
                &self.layout.checks[id],
                &self.inventory.checks[id].position.file,
            );
            if let Form::Assertion(call) = &place.form
                && call.assert.is_debug
                && !self.inventory.is_fixed(*id)
            {
                let path = self.code(file).path("core", call.assert.release_name());
                let edits = files.entry(file).or_default();
                edits.replace(call.range.start..call.path_end, path);
            }
            let own = place.switch.iter().flat_map(|switch| &switch.debug_words);
            words.extend(own.map(|(file, word)| (file, word.start, word.end)));
        }
        for (file, start, end) in words {
            let edits = files.entry(file).or_default();
            edits.replace(start..end, TRUE.to_owned());
        }
    }

    pub(super) fn counters(&self, files: &mut Files<'a>) {
        let counted = self.inventory.only_counted.iter();
        for &id in counted.filter(|_| matches!(self.flavour, Flavour::Probed)) {
            let (enter, leave) = self.code_of(id).probe(id);
            let probe = format!("{{ let {} = {enter}; {leave}; }} ", code::TOKEN);
            let edits = (files.entry(&self.inventory.checks[&id].position.file)).or_default();
            match &self.layout.checks[&id].form {
                Form::Assertion(Assertion { range, .. }) | Form::Value { test: range, .. } => {
                    edits.insert(range.start, Rank::Before, format!("{{ {probe}"));
                    edits.insert(range.end, Rank::After, " }".to_owned());
                }
                Form::Passage(it) => edits.insert(it.range.start, Rank::BeforePassage, probe),
                _ => {}
            }
        }
    }

    /// A `cfg` predicate of a check, as it is to be written now.
    pub(super) fn predicate(&self, id: CheckId, predicate: &str) -> String {
        // The name of a feature, or of another option, may hold the same word.
        const ENDS: [char; 4] = ['(', ')', ',', ' '];
        let is_on = self.inventory.is_switched_on(id);
        let rewrite = |part: &str| match part.trim_end_matches(ENDS) {
            word @ "debug_assertions" if is_on => part.replace(word, TRUE),
            _ => part.to_owned(),
        };
        predicate.split_inclusive(ENDS).map(rewrite).collect()
    }
}
