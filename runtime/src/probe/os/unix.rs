//! Clocks, threads and the environment, on Unix.

use std::ffi::{CStr, c_int};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::{Pages, Path};
use crate::probe::hash::hash;

#[inline]
fn read(clock: libc::clockid_t) -> u64 {
    // SAFETY: zeros are a valid time, and the call writes nothing else.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(clock, &mut time);
        time
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

#[inline]
pub fn monotonic_ns() -> u64 {
    // Apple's `CLOCK_MONOTONIC` steps by a microsecond.
    #[cfg(target_vendor = "apple")]
    return read(libc::CLOCK_UPTIME_RAW);
    #[cfg(not(target_vendor = "apple"))]
    read(libc::CLOCK_MONOTONIC)
}

pub fn unix_time_ns() -> u64 {
    read(libc::CLOCK_REALTIME)
}

pub fn thread_cpu_ns() -> u64 {
    read(libc::CLOCK_THREAD_CPUTIME_ID)
}

pub fn process_cpu_ns() -> u64 {
    read(libc::CLOCK_PROCESS_CPUTIME_ID)
}

unsafe extern "C" {
    #[cfg_attr(target_os = "linux", link_name = "__errno_location")]
    #[cfg_attr(any(target_vendor = "apple", target_os = "freebsd"), link_name = "__error")]
    #[cfg_attr(any(target_os = "android", target_os = "netbsd", target_os = "openbsd"), link_name = "__errno")]
    safe fn errno() -> *mut c_int;
}

/// Puts `errno` back when it is dropped.
pub struct SavedErrno(c_int);

impl SavedErrno {
    pub fn new() -> Self {
        // SAFETY: it is this thread's own.
        Self(unsafe { *errno() })
    }
}

impl Drop for SavedErrno {
    fn drop(&mut self) {
        // SAFETY: it is this thread's own.
        unsafe { *errno() = self.0 };
    }
}

/// The kernel's id for a thread, under that of its pid namespace. Outside Linux it is the id of
/// the process, since only a process can be asked after there.
#[derive(Clone, Copy)]
pub struct ThreadId(pub u64);

impl ThreadId {
    #[cfg(target_os = "linux")]
    pub fn current() -> Self {
        // SAFETY: zeros are a valid `stat`, the path ends in a zero, and `gettid` takes nothing.
        unsafe {
            let mut namespace: libc::stat = std::mem::zeroed();
            libc::stat(c"/proc/self/ns/pid".as_ptr(), &mut namespace);
            Self((namespace.st_ino as u64) << 32 | libc::syscall(libc::SYS_gettid) as u64)
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn current() -> Self {
        Self(std::process::id().into())
    }

    /// The process in the upper half, and the thread in the lower.
    pub fn label(self) -> u64 {
        u64::from(std::process::id()) << 32 | u64::from(self.0 as u32)
    }

    /// Whether this thread, which has no slab, can tell that `other` has ended.
    pub fn has_outlived(self, other: Self) -> bool {
        if self.0 == other.0 {
            return cfg!(target_os = "linux");
        }
        let id = other.0 as c_int;
        self.0 >> 32 == other.0 >> 32
            && id > 0
            // SAFETY: signal zero is never sent; the call only looks the id up.
            && unsafe { libc::kill(id, 0) } != 0
            && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
    }
}

pub fn user_and_host() -> u64 {
    let mut host = [0u8; 64];
    // SAFETY: the length is the buffer's.
    let user = unsafe {
        libc::gethostname(host.as_mut_ptr().cast(), host.len());
        libc::geteuid()
    };
    hash(host.into_iter().map(u64::from).chain([user.into()]))
}

pub fn on_fork_and_exit(in_child: extern "C" fn(), at_exit: extern "C" fn()) {
    // SAFETY: the C library forgets both functions if the code that holds them is unloaded.
    unsafe {
        libc::pthread_atfork(None, None, Some(in_child));
        libc::atexit(at_exit);
    }
}

/// How the process was started. By its first check it may have moved, or have another thread
/// changing the environment.
struct Launch {
    working_directory: Path,
    folder: Path,
}

static LAUNCH: AtomicPtr<Launch> = AtomicPtr::new(std::ptr::null_mut());

#[used]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = note_launch;

extern "C" fn note_launch() {
    let _errno = SavedErrno::new();
    crate::probe::process::discount_time_so_far();
    // SAFETY: zeros are two empty paths.
    let Some(mut launch) = (unsafe { Pages::<Launch>::zeroed() }) else {
        return;
    };
    // SAFETY: `room` is the buffer's, and `getenv` gives null or a C string.
    unsafe {
        (launch.working_directory).fill(|buffer, room| _ = libc::getcwd(buffer, room));
        let folder = libc::getenv(c"CONTRACT_PROF_DIR".as_ptr());
        if !folder.is_null() {
            launch.folder.push(CStr::from_ptr(folder).to_bytes());
        }
    }
    LAUNCH.store(&mut *launch, Release);
    std::mem::forget(launch);
}

/// Writes the absolute path of the folder for raw profiles: the environment's, or else `default`.
pub fn profile_folder(path: &mut Path, default: &str) -> Option<()> {
    if LAUNCH.load(Acquire).is_null() {
        // The check is in a constructor that runs before ours.
        note_launch();
    }
    // SAFETY: it is null, or points at pages that are never freed or written again.
    let launch = unsafe { LAUNCH.load(Acquire).as_ref() }?;
    let folder = match launch.folder.bytes() {
        [] => default.as_bytes(),
        folder => folder,
    };
    if !folder.starts_with(b"/") {
        path.push(Some(launch.working_directory.bytes()).filter(|known| !known.is_empty())?)?;
        path.push(b"/")?;
    }
    path.push(folder)
}
