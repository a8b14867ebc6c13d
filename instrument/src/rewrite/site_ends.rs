//! Where each callee ends in the marked flavour, which is how MIR names a call.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Flavour, Rewriter};
use crate::layout::Callee;
use crate::{Inventory, SiteId};

/// By file, and then by line and column.
#[derive(Clone, Debug)]
pub struct SiteEnds(HashMap<String, HashMap<(u32, u32), SiteId>>);

impl SiteEnds {
    pub fn of(inventory: &Inventory) -> Self {
        let layout = &inventory.layout;
        let mut by_file: HashMap<&str, BTreeMap<usize, SiteId>> = HashMap::new();
        for (id, place) in &layout.sites {
            let end = match &place.callee {
                Callee::Path { range, .. } => range.end,
                Callee::Method => place.name_range.end,
            };
            let ends = by_file
                .entry(&inventory.sites[id].position.file)
                .or_default();
            ends.extend([(end, *id), (place.name_range.end, *id)]);
        }
        let mut edits = Rewriter::edits(inventory, Flavour::Marked, &BTreeSet::new());
        let locate = |(file, sites): (&str, BTreeMap<usize, SiteId>)| {
            let mut ends: Vec<_> = sites.keys().copied().collect();
            let marked = edits
                .remove(file)
                .unwrap_or_default()
                .apply_tracking(&layout.files[file].text, &mut ends);
            (
                file.to_owned(),
                places(&marked, &ends).zip(sites.into_values()).collect(),
            )
        };
        Self(by_file.into_iter().map(locate).collect())
    }

    pub fn find(&self, file: &str, line: u32, column: u32) -> Option<SiteId> {
        self.0.get(file)?.get(&(line, column)).copied()
    }
}

/// The line and column of each of the sorted offsets. A byte-order mark takes no column.
fn places(text: &str, offsets: &[usize]) -> impl Iterator<Item = (u32, u32)> {
    let (mut line, mut column) = (1, 1);
    let mut from = text.len() - text.trim_start_matches('\u{feff}').len();
    offsets.iter().map(move |&offset| {
        for character in text[from..offset].chars() {
            (line, column) = if character == '\n' {
                (line + 1, 1)
            } else {
                (line, column + 1)
            };
        }
        from = offset;
        (line, column)
    })
}
