//! Child processes and signals. An interrupt ends the command at once, unless a child is running
//! or a file is being replaced: then the child gets it too, and the command waits for that to end.

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGXFSZ};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::ui::{self, Verbosity};

/// Whether a signal may end the process on the spot.
static MAY_DIE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
/// The signal that arrived while it could not, or zero.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static DEFERRALS: Mutex<usize> = Mutex::new(0);
/// The running children's ids. It stays locked while a signal is passed on, so that the command
/// cannot see a child die, and end, before the child's descendants have had the signal too.
static CHILDREN: Mutex<BTreeSet<i32>> = Mutex::new(BTreeSet::new());

/// Installs the handlers.
pub fn handle_signals() -> Result<()> {
    // With a handler, passing the file-size limit is an error that `write` returns.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let mut interrupts = vec![SIGINT, SIGTERM, SIGHUP, SIGQUIT];
    interrupts.retain(|&signal| !is_ignored(signal));
    for &signal in &interrupts {
        signal_hook::flag::register_usize(signal, Arc::clone(&PENDING), signal as usize)?;
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&MAY_DIE))?;
    }
    let mut received = SignalsInfo::<WithRawSiginfo>::new(interrupts)?;
    std::thread::spawn(move || {
        leave_signals_to_other_threads();
        for info in received.forever() {
            // The terminal signals the whole foreground group; a process may have named only us.
            // SAFETY: the kernel fills in or zeroes the sender for each of these signals.
            if unsafe { info.si_pid() } != 0 {
                signal_families(&children(), info.si_signo);
            }
        }
    });
    Ok(())
}

/// For threads that only wait. The thread that waits for a child must get an interrupt itself, or it
/// could see the child die of one before the handler has run.
pub fn leave_signals_to_other_threads() {
    // SAFETY: the set is filled before it is read.
    unsafe {
        let mut all: libc::sigset_t = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, std::ptr::null_mut());
    }
}

/// Under `nohup`, a signal is ignored, and must stay so for the children.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: with a null action the call only reads, into a struct for which zeroes are valid.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}

fn children() -> MutexGuard<'static, BTreeSet<i32>> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Signals processes and their descendants, as the terminal would. Cargo passes no signal on.
fn signal_families(heads: &BTreeSet<i32>, signal: c_int) {
    let send = |processes: &BTreeSet<i32>, signal| {
        for &process in processes {
            // SAFETY: `kill` touches no memory.
            unsafe { libc::kill(process, signal) };
        }
    };
    // Each generation is stopped before its children are listed, so none is born or orphaned unseen.
    let (mut family, mut generation) = (BTreeSet::new(), heads.clone());
    while !generation.is_empty() {
        send(&generation, SIGSTOP);
        family.append(&mut generation);
        generation = &children_of(&family) - &family;
    }
    send(&family, signal);
    send(&family, SIGCONT);
}

fn children_of(parents: &BTreeSet<i32>) -> BTreeSet<i32> {
    let child = |entry: std::fs::DirEntry| {
        let process = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let parent = stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        parents.contains(&parent).then_some(process)
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(child).collect()
}

/// Ends this process as the signal would, so that a shell sees the cause. Leaves no core file.
pub fn die_of(signal: c_int) -> ! {
    let none = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &none) };
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}

/// While one of these lives, an interrupt waits.
pub struct Deferred(());

/// Puts off interrupts until the result is dropped.
pub fn defer_signals() -> Deferred {
    let mut deferrals = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
    *deferrals += 1;
    MAY_DIE.store(false, SeqCst);
    Deferred(())
}

impl Drop for Deferred {
    fn drop(&mut self) {
        let mut deferrals = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals -= 1;
        if *deferrals == 0 {
            MAY_DIE.store(true, SeqCst);
            match PENDING.load(SeqCst) {
                0 => {}
                signal => die_of(signal as c_int),
            }
        }
    }
}

/// A child that shares our interrupts. Dropping it waits for it.
pub struct Running {
    child: Child,
    _deferred: Deferred,
}

impl Running {
    /// Starts a command.
    pub fn start(command: &mut Command) -> Result<Running> {
        ui::status_at(Verbosity::Verbose, "Running", format_args!("{command:?}"));
        let deferred = defer_signals();
        let child = (command.spawn())
            .with_context(|| format!("cannot run `{}`", command.get_program().display()))?;
        children().insert(child.id() as i32);
        if let early @ 1.. = PENDING.load(SeqCst) {
            signal_families(&[child.id() as i32].into(), early as c_int);
        }
        Ok(Running {
            child,
            _deferred: deferred,
        })
    }

    /// Its output, which the command must have piped.
    pub fn stdout(&mut self) -> ChildStdout {
        self.child.stdout.take().expect("stdout is piped")
    }

    /// Waits for it. If an interrupt came meanwhile, the command ends here.
    pub fn wait(mut self) -> Result<ExitStatus> {
        Ok(self.child.wait()?)
    }

    /// Waits for it, and outlives an interrupt. Also returns whether there was one.
    pub fn outlive(mut self) -> Result<(ExitStatus, bool)> {
        let status = self.child.wait()?;
        Ok((status, PENDING.swap(0, SeqCst) != 0))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.wait();
        children().remove(&(self.child.id() as i32));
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

/// Runs a command to its end and returns its stdout. If it fails, the error is its stderr.
pub fn output(command: &mut Command) -> Result<String> {
    let complaints = Transcript::of(command)?;
    let mut running = Running::start(command.stdin(Stdio::null()).stdout(Stdio::piped()))?;
    let text = std::io::read_to_string(running.stdout());
    let status = running.wait()?;
    let complaints = anstream::adapter::strip_str(&complaints.read()?).to_string();
    let complaints = complaints.trim().trim_start_matches("error: ");
    ensure!(status.success(), "{complaints}");
    Ok(text?)
}
