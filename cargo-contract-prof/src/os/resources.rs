//! What processes may use, and what they have used.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

/// Limits a command's memory, leaves it no core file, and on Linux ends it with its parent.
pub fn confine(command: &mut Command, most_bytes: u32) {
    let in_child = move || {
        forbid_core_file();
        // SAFETY: the pointer is to a live value. The call fails only if the limit is lower already.
        unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit(most_bytes)) };
        #[cfg(target_os = "linux")]
        // SAFETY: this request touches no memory.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL)
        };
        Ok(())
    };
    // SAFETY: it makes only system calls, which is allowed between `fork` and `exec`.
    unsafe { command.pre_exec(in_child) };
}

/// Has this process leave no core file.
pub(super) fn forbid_core_file() {
    // SAFETY: the pointer is to a live value.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &limit(0)) };
}

fn limit(most: u32) -> libc::rlimit {
    libc::rlimit {
        rlim_cur: most.into(),
        rlim_max: most.into(),
    }
}

/// The processor time of all children that have ended.
pub fn time_of_children() -> Result<Duration> {
    // SAFETY: zeroes are a valid `rusage`, and the call only writes to it.
    let (result, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), usage)
    };
    ensure!(result == 0, std::io::Error::last_os_error());
    let duration = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000);
    Ok(duration(usage.ru_utime) + duration(usage.ru_stime))
}
