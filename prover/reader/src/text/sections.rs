//! Splits a dump into bodies and allocations.
//!
//! Each ends at a line that holds one brace. A program cannot forge that: under the chosen flags
//! its only literals that are printed as text are assembly templates, with their braces doubled.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Read;
use super::cursor::Cursor;

/// Where the parts of one crate's dump are.
#[derive(Default)]
pub struct Layout {
    pub sections: Vec<Section>,
    allocations: FxHashMap<u64, Range<usize>>,
}

/// One body.
pub struct Section {
    pub range: Range<usize>,
    pub is_function: bool,
    /// The segments of its path, with `{impl}` for an impl. Empty if its header cannot be read.
    pub segments: Vec<String>,
}

/// What a constant points to.
pub enum Allocation<'a> {
    Bytes(Vec<u8>),
    Static(&'a str),
}

/// The start of a body's first line, up to its parameters or type.
pub fn header<'a>(cursor: &mut Cursor<'a>) -> Read<(bool, Vec<&'a str>)> {
    let is_function = cursor.eat("fn ");
    let _ = cursor.eat("const ") || cursor.eat("static mut ") || cursor.eat("static ");
    let mut segments = Vec::new();
    while segments.is_empty() || cursor.eat("::") {
        if cursor.eat("<impl at ") {
            cursor.span()?;
            cursor.until(">")?;
            segments.push("{impl}");
        } else {
            segments.push(cursor.segment()?);
        }
    }
    Ok((is_function, segments))
}

impl Layout {
    pub fn split(text: &str) -> Layout {
        let mut layout = Layout::default();
        let mut lines = text.split_inclusive('\n');
        let mut is_duplicate = false;
        let mut end = 0;
        while let Some(first) = lines.next() {
            let start = end;
            end += first.len();
            if first.starts_with("//") || first.trim().is_empty() {
                is_duplicate |= first.starts_with("// MIR FOR CTFE");
                continue;
            }
            if first.ends_with(" {\n") {
                lines
                    .by_ref()
                    .inspect(|line| end += line.len())
                    .find(|line| *line == "}\n");
            }
            if !std::mem::take(&mut is_duplicate) {
                layout.add(text, start..end);
            }
        }
        layout
    }

    fn add(&mut self, text: &str, range: Range<usize>) {
        let first = Cursor::new(text[range.clone()].lines().next().unwrap_or_default());
        let mut cursor = first;
        if cursor.eat("alloc")
            && let Ok(id) = cursor.number()
            && cursor.sees(" (")
        {
            self.allocations.insert(id, range);
            return;
        }
        let (is_function, segments) = header(&mut { first }).unwrap_or((true, Vec::new()));
        self.sections.push(Section {
            range,
            is_function,
            segments: segments.into_iter().map(str::to_owned).collect(),
        });
    }

    /// An allocation that is a static, or holds plain bytes only.
    pub fn allocation<'a>(&self, text: &'a str, id: u64) -> Option<Allocation<'a>> {
        let mut lines = text[self.allocations.get(&id)?.clone()].lines();
        let (_, kind) = lines.next()?.split_once(" (")?;
        if let Some(name) = kind.trim_start_matches("extern ").strip_prefix("static: ") {
            let name = name
                .rsplit_once(", size: ")
                .map(|it| it.0)
                .or(name.strip_suffix(')'));
            return name.map(Allocation::Static);
        }
        let mut cursor = Cursor::new(kind.strip_prefix("size: ")?);
        let size: usize = cursor.number().ok()?;
        let mut bytes = Vec::new();
        for line in lines.take_while(|line| line.starts_with(' ')) {
            let has_offset = line.trim_start().starts_with("0x");
            for byte in line.split('│').nth(has_offset.into())?.split_whitespace() {
                bytes.push(u8::from_str_radix(byte, 16).ok()?);
            }
        }
        (bytes.len() == size).then_some(Allocation::Bytes(bytes))
    }
}
