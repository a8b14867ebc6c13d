//! The process's side of the probes: which file it writes, and what it says there of itself.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use super::clock::Overhead;
use super::hash::{hash, scramble};
use super::layout::{self, EXTENSION, FORMAT, MAGIC, Node};
use super::os::{self, Executable, MappedFile, Pages, Path};
use super::store::Store;
use super::{Check, thread};

/// Where raw profiles go, from the working directory, if nothing names another folder.
const DEFAULT_FOLDER: &str = "contract-prof-profiles";
/// In `CONTRACT_PROF_BUILD`, stands before the folder for raw profiles.
pub const FOLDER_PREFIX: &str = "folder=";
/// In `CONTRACT_PROF_BUILD`, stands before the fingerprint of the sources.
pub const SOURCES_PREFIX: &str = "sources=";

/// The most processor time that a killed process leaves unrecorded, while it takes samples.
pub const HEARTBEAT_NS: u64 = 10_000_000;

/// Set once. Threads race to set it rather than wait, since the child of a `fork` would wait for
/// a thread that it does not have.
static PROCESS: AtomicPtr<Process> = AtomicPtr::new(std::ptr::null_mut());
/// The processor time that is already in the file.
static RECORDED_CPU_NS: AtomicU64 = AtomicU64::new(0);
/// Whether an evaluation went uncounted.
static LOST: AtomicBool = AtomicBool::new(false);

struct Process {
    executable: Executable,
    file: MappedFile,
    store: Option<Store>,
}

fn current() -> Option<&'static Process> {
    // SAFETY: it is null, or points at pages that are never freed or written again.
    unsafe { PROCESS.load(Acquire).as_ref() }
}

pub fn executable() -> Option<&'static Executable> {
    Some(&current()?.executable)
}

/// Gives the check a record and an index, if it has none yet.
pub fn register(check: &Check) -> Option<(Store, usize)> {
    let store = current().or_else(|| start(check.build))?.store?;
    if check.offset.load(Acquire) == u32::MAX {
        let header = store.header;
        let list = &header.checks[scramble(check.id) as usize % header.checks.len()];
        let node = store.entry(list, check.id, |record: &layout::Check| {
            let index = header.indices.fetch_add(1, Relaxed);
            record.index.store(index, Relaxed);
        })?;
        let index = u32::try_from(node.value.index.load(Relaxed)).ok()?;
        let offset = index.checked_mul(size_of::<layout::Word>() as u32)?;
        check.record.store(store.offset_of(node) as u32, Release);
        // Of two threads that race, the first decides.
        _ = (check.offset).compare_exchange(u32::MAX, offset, Release, Relaxed);
    }
    Some((store, check.index() as usize))
}

pub fn record_of(check: &Check) -> Option<&'static layout::Check> {
    let offset = Some(check.record.load(Acquire)).filter(|&offset| offset != 0)?;
    let words = current()?.store?.words();
    Some(&words.get::<Node<_>>(offset.into()).ok()?.value)
}

/// Counts an evaluation on a thread that cannot use counters of its own just now.
#[inline(never)]
pub fn count_without_slab(check: &Check) {
    if record_of(check).is_none() && current().is_some_and(|_| !LOST.load(Relaxed)) {
        let _errno = os::SavedErrno::new();
        register(check);
    }
    match record_of(check) {
        Some(record) => _ = record.evaluations.fetch_add(1, Relaxed),
        None if LOST.load(Relaxed) => {}
        None => LOST.store(true, Relaxed),
    }
}

/// A process keeps its clock across `exec`, which is how `cargo run` starts a program.
pub fn discount_time_so_far() {
    RECORDED_CPU_NS.store(os::process_cpu_ns(), Relaxed);
}

/// Brings the file up to date with the process as a whole.
pub fn heartbeat(store: Store, overhead: Option<Overhead>) {
    let header = store.header;
    let cpu_ns = os::process_cpu_ns();
    let unrecorded_ns = cpu_ns.saturating_sub(RECORDED_CPU_NS.fetch_max(cpu_ns, Relaxed));
    header.cpu_ns.fetch_add(unrecorded_ns, Relaxed);
    header.last_ns.fetch_max(os::unix_time_ns(), Relaxed);
    header
        .incomplete
        .fetch_or(LOST.load(Relaxed).into(), Relaxed);
    if let Some(overhead) = overhead {
        header.clock_ns.store(overhead.0 as u64 / 1000, Relaxed);
    }
}

#[cold]
fn start(build: Option<&str>) -> Option<&'static Process> {
    let setting = |prefix| build?.strip_prefix(prefix);
    let sources = setting(SOURCES_PREFIX).unwrap_or_default().as_bytes();

    // SAFETY: zeros are an unknown executable, an unopened file, and no store.
    let mut pages = unsafe { Pages::<Process>::zeroed() }?;
    let process = &mut *pages;
    process.store = None;
    process.executable.find();
    let path = &mut process.file.path;
    os::profile_folder(path, setting(FOLDER_PREFIX).unwrap_or(DEFAULT_FOLDER))?;
    name_file(path, &process.executable, sources)?;
    process.file.open()?;

    // SAFETY: the pages are freed only on the ways out below, where the store goes with them.
    let store = Store::open(unsafe { &*std::ptr::from_ref(&process.file) })?;
    process.store = Some(store);
    let header = store.header;
    header.format.store(FORMAT, Relaxed);
    header.sources.set(sources);
    header.build_id.set(process.executable.build_id());
    header.executable.set(process.executable.path());
    _ = (header.first_ns).compare_exchange(0, os::unix_time_ns(), Relaxed, Relaxed);
    header.magic.store(MAGIC, Release);

    os::on_fork_and_exit(after_fork, at_exit);
    let won = PROCESS.compare_exchange(std::ptr::null_mut(), process, AcqRel, Acquire);
    if won.is_ok() {
        std::mem::forget(pages);
    }
    current()
}

/// All processes of one build, user and machine share a file, and no others do.
fn name_file(path: &mut Path, executable: &Executable, sources: &[u8]) -> Option<()> {
    use std::fmt::Write;
    let identity = [executable.path(), executable.build_id(), sources];
    let identity = identity.into_iter().flatten().map(|&byte| byte.into());
    let hash = hash(identity.chain([FORMAT, os::user_and_host()]));
    let name = executable.path().rsplit(|&byte| byte == b'/').next()?;
    path.push(b"/")?;
    for byte in name.iter().take(100) {
        let is_plain = byte.is_ascii_alphanumeric() || *byte == b'-';
        path.push(&[if is_plain { *byte } else { b'_' }])?;
    }
    write!(path, "-{hash:016x}.{EXTENSION}").ok()
}

extern "C" fn after_fork() {
    RECORDED_CPU_NS.store(0, Relaxed);
    thread::reset();
}

extern "C" fn at_exit() {
    if let Some(store) = current().and_then(|process| process.store) {
        heartbeat(store, None);
    }
}
