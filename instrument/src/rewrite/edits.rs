//! Changes to a file that leave every line where it was.

use std::ops::Range;

use crate::layout::SitePlace;

/// Orders the edits that meet at one offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Closes what lies before.
    After,
    /// Closes a passage, after the last assertion in it.
    AfterPassage,
    /// Adds to a list that ends here.
    Arguments,
    /// A statement or attribute of its own.
    Between,
    /// Opens a passage.
    BeforePassage,
    /// Opens what follows.
    Before,
    /// Takes the place of what follows.
    Instead,
}

struct Edit {
    range: Range<usize>,
    rank: Rank,
    text: String,
}

/// Edits that do not overlap, and whose text has no line break.
#[derive(Default)]
pub struct Edits(Vec<Edit>);

impl Edits {
    pub fn insert(&mut self, offset: usize, rank: Rank, text: String) {
        self.0.push(Edit {
            range: offset..offset,
            rank,
            text,
        });
    }

    /// Line breaks in the range stay, after the new text.
    pub fn replace(&mut self, range: Range<usize>, text: String) {
        self.0.push(Edit {
            range,
            rank: Rank::Instead,
            text,
        });
    }

    /// Gives a call another name, and more arguments after its own.
    pub fn redirect(&mut self, call: &SitePlace, name: String, arguments: &str) {
        let comma = if call.needs_comma { ", " } else { "" };
        self.replace(call.name_range.clone(), name);
        self.insert(
            call.arguments_end,
            Rank::Arguments,
            format!("{comma}{arguments}"),
        );
    }

    /// Moves whatever follows an edit to beyond the end of the original line, so that no column
    /// of the result can be taken for another column of the original.
    pub fn push_beyond_line_ends(&mut self, original: &str) {
        self.sort();
        let mut next_line = 0;
        for edit in &mut self.0 {
            let offset = edit.range.start;
            if offset >= next_line {
                let start = original[..offset]
                    .rfind('\n')
                    .map_or(0, |newline| newline + 1);
                next_line = original[offset..]
                    .find('\n')
                    .map_or(original.len(), |length| offset + length)
                    + 1;
                edit.text
                    .insert_str(0, &" ".repeat(2 * (next_line - start)));
            }
        }
    }

    pub fn apply(self, original: &str) -> String {
        self.apply_tracking(original, &mut [])
    }

    /// Also moves each of the sorted `ends` so that it still follows the same character.
    pub fn apply_tracking(mut self, original: &str, ends: &mut [usize]) -> String {
        self.sort();
        let mut result = String::with_capacity(original.len());
        let mut ends = ends.iter_mut().peekable();
        let mut copy = |result: &mut String, range: Range<usize>| {
            while let Some(end) = ends.next_if(|end| **end <= range.end) {
                *end = *end - range.start + result.len();
            }
            result.push_str(&original[range]);
        };
        let mut copied = 0;
        for edit in self.0 {
            copy(&mut result, copied..edit.range.start);
            result.push_str(&edit.text);
            copied = edit.range.end;
            result.extend(original[edit.range].matches('\n'));
        }
        copy(&mut result, copied..original.len());
        result
    }

    fn sort(&mut self) {
        self.0.sort_by_key(|edit| (edit.range.start, edit.rank));
    }
}
