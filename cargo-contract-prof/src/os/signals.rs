//! Signals. An interrupt ends the command at once, unless a child is running or a file is being
//! replaced: then the child gets it too, and the command waits for that to end.

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGXFSZ};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::resources::forbid_core_file;
use super::system::children_of;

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

/// Passes interrupts on to a child and its descendants, from now until [`release`].
pub fn adopt(child: u32) {
    children().insert(child as i32);
    if let early @ 1.. = PENDING.load(SeqCst) {
        signal_families(&[child as i32].into(), early as c_int);
    }
}

/// For a child that has been waited for.
pub fn release(child: u32) {
    children().remove(&(child as i32));
}

/// Ends a child and its descendants, unless it has been released.
pub fn terminate(child: u32) {
    let children = children();
    signal_families(&(&*children & &[child as i32].into()), SIGTERM);
}

/// Whether an interrupt is waiting. It will no longer end the command.
pub fn take_interrupt() -> bool {
    PENDING.swap(0, SeqCst) != 0
}

/// Ends this process as the signal would, so that a shell sees the cause. Leaves no core file.
pub fn die_of(signal: c_int) -> ! {
    forbid_core_file();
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
