//! A file that grows a line at a time, so that whatever ends the command, finished work is kept.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use crate::digest::Digest;
use crate::{files, ui};

/// Lines of text, each behind a checksum of itself and the file's name. A line that is cut short,
/// altered or copied from another journal is as good as none.
pub struct Journal {
    path: PathBuf,
    writer: Mutex<Writer>,
}

enum Writer {
    Unopened,
    Open(File),
    Failed,
}

impl Journal {
    /// The file is made with the first line.
    pub fn at(path: PathBuf) -> Journal {
        Journal {
            path,
            writer: Mutex::new(Writer::Unopened),
        }
    }

    /// The lines that are whole, oldest first.
    pub fn read(&self) -> Vec<String> {
        let bytes = fs::read(&self.path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.lines().filter_map(|line| line.split_once(' '));
        let whole = lines.filter(|(checksum, line)| self.checksum(line).as_str() == *checksum);
        whole.map(|(_, line)| line.to_owned()).collect()
    }

    /// Adds a line. What cannot be written can be worked out again, so that is only a warning.
    pub fn append(&self, line: &str) {
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = self.write(&mut writer, line) {
            let path = self.path.display();
            ui::warn(format_args!("cannot keep proofs in {path}: {error}"));
            *writer = Writer::Failed;
        }
    }

    /// Starts again with these lines, before any is appended.
    pub fn replace<'a>(&self, lines: impl Iterator<Item = &'a str>) {
        let text: String = lines.map(|line| self.framed(line)).collect();
        // The longer file that a failure leaves is as good.
        let _ = files::write(&self.path, text);
    }

    fn write(&self, writer: &mut Writer, line: &str) -> std::io::Result<()> {
        if matches!(writer, Writer::Unopened) {
            self.path.parent().map(fs::create_dir_all).transpose()?;
            *writer = Writer::Open(File::options().create(true).append(true).open(&self.path)?);
        }
        match writer {
            Writer::Open(file) => file.write_all(self.framed(line).as_bytes()),
            _ => Ok(()),
        }
    }

    /// The line break comes first, to end whatever a crash has left.
    fn framed(&self, line: &str) -> String {
        format!("\n{} {line}", self.checksum(line))
    }

    fn checksum(&self, line: &str) -> Digest {
        let name = self.path.file_name().unwrap_or_default();
        Digest::of_bytes(&[name.as_encoded_bytes(), line.as_bytes()].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [&str; 3] = ["first", "the second, é", "third"];

    fn written(path: PathBuf) -> Vec<u8> {
        let journal = Journal::at(path.clone());
        LINES.iter().for_each(|line| journal.append(line));
        assert_eq!(journal.read(), LINES);
        fs::read(path).unwrap()
    }

    #[test]
    fn damage_to_any_byte_loses_lines_and_invents_none() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let whole = written(path.clone());
        for at in 0..whole.len() {
            let mut altered = whole.clone();
            altered[at] ^= 1;
            for damaged in [&altered[..], &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                let journal = Journal::at(path.clone());
                journal.append("later");
                let mut read = journal.read();
                assert_eq!(read.pop().as_deref(), Some("later"));
                assert!(read.len() < LINES.len(), "{read:?}");
                assert!(read.iter().all(|line| LINES.contains(&line.as_str())));
            }
        }
    }

    #[test]
    fn another_journals_lines_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let other = folder.path().join("other");
        fs::write(&other, written(folder.path().join("one"))).unwrap();
        assert_eq!(Journal::at(other).read(), [""; 0]);
    }
}
