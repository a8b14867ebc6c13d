//! A running rustc whose messages are held back until it is clear that its output will be used.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Split, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStderr, ExitStatus, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use super::invocation::Invocation;

/// A running rustc.
pub struct Compilation {
    child: Child,
    lines: Split<BufReader<ChildStderr>>,
    held: Vec<String>,
    has_failed: bool,
}

/// Rustc's code for an `allow` of a lint that is forbidden.
pub const ALLOW_UNDER_FORBID: &str = "E0453";

/// Why a compilation failed.
#[derive(Debug, Default)]
pub struct Errors {
    /// The first error's message.
    pub first: String,
    /// The lines that the errors point at, in each file as rustc names it.
    pub places: BTreeMap<String, BTreeSet<u32>>,
    /// Whether lints alone are at fault.
    pub only_lints: bool,
}

/// How far to follow a compilation before trusting it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// Until it has written a library's metadata, so that cargo can start on the dependents.
    Metadata,
    /// To its end.
    Exit,
}

#[derive(serde::Deserialize)]
struct ArtifactMessage {
    artifact: PathBuf,
    emit: String,
}

impl Compilation {
    /// Starts rustc.
    pub fn start(invocation: &Invocation) -> Result<Compilation> {
        let mut child = (invocation.command()?.stderr(Stdio::piped()).spawn())
            .with_context(|| format!("cannot run {}", invocation.launcher[0].display()))?;
        let stderr = child.stderr.take().expect("stderr is piped");
        Ok(Compilation {
            child,
            lines: BufReader::new(stderr).split(b'\n'),
            held: Vec::new(),
            has_failed: false,
        })
    }

    /// Waits, and returns whether all has gone well so far.
    pub fn succeeds(&mut self, until: Until) -> Result<bool> {
        for line in &mut self.lines {
            let line = String::from_utf8_lossy(&line?).into_owned();
            let artifact = serde_json::from_str::<ArtifactMessage>(&line);
            self.held.push(line);
            if until == Until::Metadata && artifact.is_ok_and(|it| it.emit == "metadata") {
                return Ok(true);
            }
        }
        self.has_failed = !self.child.wait()?.success();
        Ok(!self.has_failed)
    }

    /// Whether it has been seen to fail.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// What went wrong.
    pub fn errors(&self) -> Errors {
        let diagnostics = self
            .held
            .iter()
            .filter_map(|line| serde_json::from_str(line).ok());
        let errors: Vec<Diagnostic> = diagnostics
            .filter(|it: &Diagnostic| it.level == DiagnosticLevel::Error)
            .filter(|it| !it.message.starts_with("aborting due to"))
            .collect();
        let Some(first) = errors.first() else {
            let text = self.held.iter().find(|line| !line.starts_with('{'));
            return Errors {
                first: text.cloned().unwrap_or("rustc stopped".to_owned()),
                ..Errors::default()
            };
        };
        let spans = errors.iter().flat_map(|error| &error.spans);
        let calls = spans
            .filter(|span| span.is_primary)
            .flat_map(with_macro_calls);
        let is_lint = |error: &Diagnostic| {
            error
                .code
                .as_ref()
                .is_some_and(|it| !it.code.starts_with('E') || it.code == ALLOW_UNDER_FORBID)
        };
        let mut places: BTreeMap<String, BTreeSet<u32>> = BTreeMap::new();
        for span in calls {
            let lines = places.entry(span.file_name.clone()).or_default();
            lines.insert(span.line_start as u32);
        }
        Errors {
            first: first.message.lines().next().unwrap_or_default().to_owned(),
            places,
            only_lints: errors.iter().all(is_lint),
        }
    }

    /// Passes its messages on to cargo, waits for the end, and lists the outputs. Warnings are left
    /// to cargo's own builds, since here they could quote code that the user did not write.
    pub fn finish(mut self) -> Result<(ExitStatus, Vec<PathBuf>)> {
        let is_warning = |it: Diagnostic| it.level == DiagnosticLevel::Warning;
        let held = std::mem::take(&mut self.held).into_iter();
        let mut outputs = Vec::new();
        for line in held.map(|it| Ok(it.into_bytes())).chain(&mut self.lines) {
            let line = line?;
            outputs.extend(serde_json::from_slice(&line).map(|it: ArtifactMessage| it.artifact));
            if !serde_json::from_slice(&line).is_ok_and(is_warning) {
                std::io::stderr().write_all(&[&line[..], b"\n"].concat())?;
            }
        }
        Ok((self.child.wait()?, outputs))
    }
}

impl Drop for Compilation {
    /// Killing the child would leave a rustc behind a user's wrapper to write over the next one.
    fn drop(&mut self) {
        self.lines.by_ref().map_while(Result::ok).for_each(drop);
        let _ = self.child.wait();
    }
}

pub fn with_macro_calls(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| {
        span.expansion.as_ref().map(|it| &it.span)
    })
}
