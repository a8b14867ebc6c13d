//! The terminal: results on stdout, and everything else on stderr in cargo's style.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::OnceLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// How much to say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    /// Warnings and errors.
    Quiet,
    /// Also each step, and the summary.
    #[default]
    Normal,
    /// Also the commands that are run.
    Verbose,
    /// Also each question for the solver, and where MIR is kept.
    Debug,
}

static VERBOSITY: OnceLock<Verbosity> = OnceLock::new();

/// Applies the command line's choices. With `Auto`, colour follows the stream and the environment.
pub fn configure(verbosity: Verbosity, color: clap::ColorChoice) {
    VERBOSITY.get_or_init(|| verbosity);
    match color {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    }
    .write_global();
}

/// How much the user asked to hear.
pub fn verbosity() -> Verbosity {
    VERBOSITY.get().copied().unwrap_or_default()
}

/// Passes the choice of verbosity on to cargo.
pub fn cargo_verbosity_flag() -> Option<&'static str> {
    match verbosity() {
        Verbosity::Quiet => Some("--quiet"),
        Verbosity::Normal => None,
        Verbosity::Verbose | Verbosity::Debug => Some("--verbose"),
    }
}

/// Passes the choice of colour on to cargo.
pub fn cargo_color_flag() -> Option<&'static str> {
    match anstream::ColorChoice::global() {
        anstream::ColorChoice::Auto => None,
        anstream::ColorChoice::Never => Some("--color=never"),
        _ => Some("--color=always"),
    }
}

/// The columns that text may fill.
pub fn width() -> usize {
    let terminals = [console::Term::stdout(), console::Term::stderr()];
    let measured = terminals.iter().find_map(console::Term::size_checked);
    std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok())
        .or(measured.map(|(_, columns)| usize::from(columns)))
        .unwrap_or(100)
}

/// Prints text for people on stdout, without its styles where colour is off.
pub fn print(text: &str) -> Result<()> {
    tolerate_closed_pipe(anstream::stdout().write_all(text.as_bytes()))
}

/// Prints data on stdout, byte for byte.
pub fn print_data(data: &str) -> Result<()> {
    tolerate_closed_pipe(std::io::stdout().write_all(data.as_bytes()))
}

/// Prints a value on stdout as JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_data(&(serde_json::to_string_pretty(value)? + "\n"))
}

fn tolerate_closed_pipe(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout"),
    }
}

/// Prints on stderr. If that fails there is nowhere left to say so.
pub fn eprint(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Announces a step.
pub fn status(verb: &str, message: impl Display) {
    status_at(Verbosity::Normal, verb, message);
}

/// Announces a step to those who asked for this much detail.
pub fn status_at(level: Verbosity, verb: &str, message: impl Display) {
    if verbosity() >= level {
        let style = AnsiColor::BrightGreen.on_default().bold();
        eprint(&format!("{style}{verb:>12}{style:#} {message}\n"));
    }
}

/// Says something that is worth knowing and harmless.
pub fn note(message: impl Display) {
    if verbosity() >= Verbosity::Normal {
        labelled(AnsiColor::BrightCyan, "note", message);
    }
}

/// Says that part of the job was not done.
pub fn warn(message: impl Display) {
    labelled(AnsiColor::Yellow, "warning", message);
}

/// Says why the job failed.
pub fn error(message: impl Display) {
    labelled(AnsiColor::BrightRed, "error", message);
}

fn labelled(color: AnsiColor, label: &str, message: impl Display) {
    let style: Style = color.on_default().bold();
    eprint(&format!("{style}{label}{style:#}: {message}\n"));
}

/// A progress line that shows only on a terminal, and vanishes when dropped. It has a bar if the
/// number of steps is known.
pub fn progress(verb: &'static str, steps: Option<usize>) -> ProgressBar {
    let target = match verbosity() {
        Verbosity::Normal => ProgressDrawTarget::stderr(),
        _ => ProgressDrawTarget::hidden(),
    };
    let template = match steps {
        Some(_) => "{prefix:>12} [{bar:25}] {pos}/{len} {elapsed} {wide_msg}",
        None => "{prefix:>12} {elapsed} {wide_msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::with_draw_target(steps.map(|steps| steps as u64), target)
        .with_style(style.progress_chars("=> "))
        .with_prefix(verb)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// A count with its noun, such as `1 check` or `3 checks`.
pub fn count(number: usize, noun: &str) -> String {
    crate::figures::counted(number as u64, noun)
}
