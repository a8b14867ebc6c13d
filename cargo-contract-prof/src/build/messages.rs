//! Runs one cargo build, and reads what it says.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message};

use super::wrapper::UNAPPROVED_USER;
use crate::process::{Running, Transcript};
use crate::ui;
use crate::workspace::root_file;

/// One value of cargo's `--message-format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    Human,
    Short,
    Json,
    JsonDiagnosticShort,
    JsonDiagnosticRenderedAnsi,
    JsonRenderDiagnostics,
}

/// Who hears a build.
#[derive(Clone, Copy, Debug)]
pub enum Audience<'a> {
    /// The user, in these formats.
    User(&'a [MessageFormat]),
    /// Nobody, unless the caller shows [`Heard::log`].
    Nobody,
}

/// What one build said.
#[derive(Debug, Default)]
pub struct Heard {
    /// Whether cargo succeeded.
    pub succeeded: bool,
    /// Everything that was built or found fresh.
    pub artifacts: Vec<Artifact>,
    /// The compiler's errors.
    pub errors: Vec<CompilerError>,
    /// The JSON lines that the user asked for.
    pub json: String,
    /// What the user was not shown.
    pub log: String,
}

/// One error of the compiler.
#[derive(Debug)]
pub struct CompilerError {
    /// The root file of the crate that has it.
    pub root: PathBuf,
    /// What it says.
    pub diagnostic: Diagnostic,
}

impl CompilerError {
    /// Whether this is its code, or the name of its lint.
    pub fn has_code(&self, code: &str) -> bool {
        (self.diagnostic.code.as_ref()).is_some_and(|it| it.code == code)
    }
}

impl Audience<'_> {
    fn asked_for(self, wanted: &[MessageFormat]) -> bool {
        matches!(self, Audience::User(formats) if formats.iter().any(|it| wanted.contains(it)))
    }

    fn wants_json(self) -> bool {
        use MessageFormat::*;
        self.asked_for(&[
            Json,
            JsonDiagnosticShort,
            JsonDiagnosticRenderedAnsi,
            JsonRenderDiagnostics,
        ])
    }

    fn wants_rendered_diagnostics(self) -> bool {
        !self.wants_json() || self.asked_for(&[MessageFormat::JsonRenderDiagnostics])
    }

    fn cargo_flag(self) -> String {
        use MessageFormat::*;
        let mut flag = "--message-format=json".to_owned();
        if self.asked_for(&[Short, JsonDiagnosticShort]) {
            flag += ",json-diagnostic-short";
        }
        if self.wants_rendered_diagnostics() || self.asked_for(&[JsonDiagnosticRenderedAnsi]) {
            flag += ",json-diagnostic-rendered-ansi";
        }
        flag
    }
}

/// The build was broken off at its deadline.
#[derive(Debug, thiserror::Error)]
#[error("the budget ran out while MIR was being made")]
pub struct OutOfTime;

/// Runs a cargo command that only builds.
pub fn listen(cargo: &mut Command, audience: Audience, deadline: Option<Instant>) -> Result<Heard> {
    let spinner = matches!(audience, Audience::Nobody).then(|| ui::progress("Analysing", None));
    let log = spinner
        .as_ref()
        .map(|_| Transcript::of(cargo))
        .transpose()?;
    cargo.arg(audience.cargo_flag());
    let mut running = Running::start(cargo.stdin(Stdio::null()).stdout(Stdio::piped()))?;
    let alarm = deadline.map(|it| running.stop_at(it));
    let mut heard = Heard::default();
    for line in BufReader::new(running.stdout()).split(b'\n') {
        heard.take(&String::from_utf8_lossy(&line?), audience);
        if let (Some(spinner), Some(artifact)) = (&spinner, heard.artifacts.last()) {
            spinner.set_message(artifact.target.name.clone());
        }
    }
    drop(spinner);
    let is_late = alarm.is_some_and(|it| it.has_rung());
    let status = running.wait()?;
    ensure!(status.success() || !is_late, OutOfTime);
    ensure!(status.code().is_some(), "cargo was stopped by {status}");
    heard.succeeded = status.success();
    heard.log.extend(log.map(Transcript::read).transpose()?);
    Ok(heard)
}

impl Heard {
    /// Whether anything may have happened that was not there before.
    pub fn has_compiled(&self) -> bool {
        !self.succeeded || self.artifacts.iter().any(|it| !it.fresh)
    }

    /// Whether an error had this code.
    pub fn has_error(&self, code: &str) -> bool {
        self.errors.iter().any(|it| it.has_code(code))
    }

    fn take(&mut self, line: &str, audience: Audience) {
        match serde_json::from_str(line) {
            Ok(Message::CompilerArtifact(artifact)) => self.artifacts.push(artifact),
            Ok(Message::CompilerMessage(message)) => {
                let (root, diagnostic) = (root_file(&message.target), message.message);
                let text = diagnostic.rendered.clone().unwrap_or_default();
                if matches!(
                    diagnostic.level,
                    DiagnosticLevel::Error | DiagnosticLevel::Ice
                ) {
                    let error = CompilerError { root, diagnostic };
                    let is_for_us = error.has_code(UNAPPROVED_USER);
                    self.errors.push(error);
                    if is_for_us {
                        return;
                    }
                }
                if audience.wants_rendered_diagnostics() {
                    return self.show(&text, audience);
                }
            }
            Ok(_) => {}
            // A procedural macro has printed something.
            Err(_) => return self.show(&format!("{line}\n"), audience),
        }
        if audience.wants_json() {
            self.json.extend([line, "\n"]);
        }
    }

    fn show(&mut self, text: &str, audience: Audience) {
        match audience {
            Audience::User(_) => ui::eprint(text),
            Audience::Nobody => self.log += text,
        }
    }
}
