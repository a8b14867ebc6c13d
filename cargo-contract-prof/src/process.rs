//! Child processes, which share the command's interrupts.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::os::signals::{self, Deferred};
use crate::ui::{self, Verbosity};

/// A child that shares our interrupts. Dropping it waits for it.
pub struct Running {
    child: Child,
    _deferred: Deferred,
}

impl Running {
    /// Starts a command.
    pub fn start(command: &mut Command) -> Result<Running> {
        ui::status_at(Verbosity::Verbose, "Running", format_args!("{command:?}"));
        let deferred = signals::defer_signals();
        let child = (command.spawn())
            .with_context(|| format!("cannot run `{}`", command.get_program().display()))?;
        signals::adopt(child.id());
        Ok(Running {
            child,
            _deferred: deferred,
        })
    }

    /// Its output, which the command must have piped.
    pub fn stdout(&mut self) -> ChildStdout {
        self.child.stdout.take().expect("stdout is piped")
    }

    /// Ends it and its descendants at a deadline, unless the alarm has been asked about by then.
    pub fn stop_at(&self, deadline: Instant) -> Alarm {
        let (child, (cancel, cancelled)) = (self.child.id(), mpsc::channel());
        let watch = std::thread::spawn(move || {
            signals::leave_signals_to_other_threads();
            let time = deadline.saturating_duration_since(Instant::now());
            let is_late = cancelled.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            is_late.then(|| signals::terminate(child)).is_some()
        });
        Alarm { cancel, watch }
    }

    /// Waits for it. If an interrupt came meanwhile, the command ends here.
    pub fn wait(mut self) -> Result<ExitStatus> {
        Ok(self.child.wait()?)
    }

    /// Waits for it, and outlives an interrupt. Also returns whether there was one.
    pub fn outlive(mut self) -> Result<(ExitStatus, bool)> {
        let status = self.child.wait()?;
        Ok((status, signals::take_interrupt()))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.wait();
        signals::release(self.child.id());
    }
}

/// Stands for [`Running::stop_at`].
pub struct Alarm {
    cancel: Sender<()>,
    watch: JoinHandle<bool>,
}

impl Alarm {
    /// Cancels it, and says whether it came first.
    pub fn has_rung(self) -> bool {
        drop(self.cancel);
        self.watch.join().expect("the watch does not panic")
    }
}

/// What a child writes to stderr. It goes to a file, which cannot fill up while stdout is read.
pub struct Transcript(File);

impl Transcript {
    /// Takes a command's stderr.
    pub fn of(command: &mut Command) -> Result<Transcript> {
        let file = tempfile::tempfile().context("cannot create a temporary file")?;
        command.stderr(file.try_clone()?);
        Ok(Transcript(file))
    }

    /// All of it, once the child has ended.
    pub fn read(mut self) -> Result<String> {
        let mut bytes = Vec::new();
        self.0.rewind()?;
        self.0.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Runs a command to its end and returns its stdout. If it fails, the error is its stderr, or
/// else its status.
pub fn output(command: &mut Command) -> Result<String> {
    let complaints = Transcript::of(command)?;
    let mut running = Running::start(command.stdin(Stdio::null()).stdout(Stdio::piped()))?;
    let text = std::io::read_to_string(running.stdout());
    let status = running.wait()?;
    let complaints = anstream::adapter::strip_str(&complaints.read()?).to_string();
    let complaints = complaints.trim().trim_start_matches("error: ");
    let program = command.get_program().display();
    ensure!(
        status.success() || !complaints.is_empty(),
        "`{program}` failed ({status})"
    );
    ensure!(status.success(), "{complaints}");
    Ok(text?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_fails_in_silence_is_named() {
        let error = output(&mut Command::new("false")).unwrap_err();
        assert_eq!(error.to_string(), "`false` failed (exit status: 1)");
    }
}
