//! Reads and writes a text file that is under version control.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use crate::files;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// What is wrong with a file that git could not merge.
pub const CONFLICT: &str = "it holds the markers of a merge conflict";

/// Whether git has left its markers in a file.
pub fn has_conflict(text: &str) -> bool {
    let is_marker = |line: &str| {
        ["<<<<<<<", "=======", ">>>>>>>"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    text.lines().any(is_marker)
}

/// A file as we would have written it, whatever git or an editor has done to its line ends.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match std::fs::read(path) {
        Ok(bytes) => {
            let text = String::from_utf8_lossy(&bytes);
            Ok(Some(
                text.trim_start_matches(BYTE_ORDER_MARK)
                    .replace("\r\n", "\n"),
            ))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Writes a file if it would differ, and returns whether it did.
pub fn replace(path: &Path, text: String) -> Result<bool> {
    let differs = read_text(path)?.is_none_or(|old| old != text);
    if differs {
        files::write_output(path, text)?;
    }
    Ok(differs)
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\u{feff}{\r\n}\r\n").unwrap();
    assert_eq!(read_text(file.path()).unwrap().unwrap(), "{\n}\n");
}
