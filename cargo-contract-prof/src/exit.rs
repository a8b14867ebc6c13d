//! How the command ends.

use std::process::ExitStatus;

use crate::build::BuildFailed;
use crate::build::analysis::NotAnalysed;

/// The command's own exit codes, or the end of the user's program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// All went well.
    Success,
    /// A gate did not hold: a stale decision, too much overhead, outputs that differ, or a refutation.
    GateFailed,
    /// A flag, setting or file is wrong, or something that is needed is missing.
    BadInput,
    /// Cargo could not build the workspace.
    BuildFailed,
    /// A bug of ours.
    Internal,
    /// As the program, tests or benchmarks ended.
    Like(ExitStatus),
}

impl Exit {
    /// The end of a command that is a gate.
    pub fn of_gate(holds: bool) -> Exit {
        match holds {
            true => Exit::Success,
            false => Exit::GateFailed,
        }
    }

    /// Ends this process.
    pub fn now(self) -> ! {
        std::process::exit(match self {
            Exit::Success => 0,
            Exit::GateFailed => 1,
            Exit::BadInput => 2,
            Exit::BuildFailed => 3,
            Exit::Internal => 70,
            Exit::Like(status) => crate::os::exit_like(status),
        })
    }

    /// Shows an error, unless cargo has, and picks its code.
    pub fn from_error(error: &anyhow::Error) -> Exit {
        if error.is::<BuildFailed>() {
            return Exit::BuildFailed;
        }
        if let Some(NotAnalysed { log, .. }) = error.downcast_ref() {
            crate::ui::eprint(log);
            return Exit::BuildFailed;
        }
        crate::ui::error(format_args!("{error:#}"));
        Exit::BadInput
    }
}
