//! A running rustc whose messages are held back until it is clear that its output will be used.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Split, Write};
use std::process::{Child, ChildStderr, ExitStatus, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use super::invocation::Invocation;

/// A running rustc.
pub struct Compilation {
    child: Child,
    lines: Split<BufReader<ChildStderr>>,
    held: Vec<String>,
}

/// Why a compilation failed.
#[derive(Debug, Default)]
pub struct Errors {
    /// The first error's message.
    pub first: String,
    /// The files that the errors point at, as rustc names them.
    pub files: BTreeSet<String>,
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
    emit: String,
}

impl Compilation {
    /// Starts rustc.
    pub fn start(invocation: &Invocation) -> Result<Compilation> {
        let mut child = (invocation.command().stderr(Stdio::piped()).spawn())
            .with_context(|| format!("cannot run {}", invocation.rustc.display()))?;
        let stderr = child.stderr.take().expect("stderr is piped");
        Ok(Compilation {
            child,
            lines: BufReader::new(stderr).split(b'\n'),
            held: Vec::new(),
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
        Ok(self.child.wait()?.success())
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
                .is_some_and(|it| !it.code.starts_with('E'))
        };
        Errors {
            first: first.message.lines().next().unwrap_or_default().to_owned(),
            files: calls.map(|span| span.file_name.clone()).collect(),
            only_lints: errors.iter().all(is_lint),
        }
    }

    /// Drops the warnings so far. They would quote code that the user did not write.
    pub fn drop_warnings(&mut self) {
        self.held.retain(|line| {
            !serde_json::from_str(line)
                .is_ok_and(|it: Diagnostic| it.level == DiagnosticLevel::Warning)
        });
    }

    /// Passes every message on to cargo, and waits for the end.
    pub fn finish(mut self) -> Result<ExitStatus> {
        let held = std::mem::take(&mut self.held).into_iter();
        for line in held
            .map(|line| Ok(line.into_bytes()))
            .chain(&mut self.lines)
        {
            std::io::stderr().write_all(&[&line?[..], b"\n"].concat())?;
        }
        Ok(self.child.wait()?)
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn with_macro_calls(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| {
        span.expansion.as_ref().map(|it| &it.span)
    })
}
