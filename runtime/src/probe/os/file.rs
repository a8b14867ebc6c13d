//! Memory that comes straight from the kernel: the mapped profile, and scratch pages.

use std::ffi::c_int;
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::ptr::NonNull;

use super::Path;
use crate::probe::layout::{MAX_BYTES, Word};

/// A `Box` that does not use the program's allocator.
pub struct Pages<T>(NonNull<T>);

impl<T> Pages<T> {
    /// # Safety
    ///
    /// Zeros are a valid `T`.
    pub unsafe fn zeroed() -> Option<Self> {
        map(size_of::<T>(), libc::MAP_PRIVATE | libc::MAP_ANON, -1).map(Self)
    }
}

impl<T> std::ops::Deref for Pages<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the pages are ours, and hold a valid `T`.
        unsafe { self.0.as_ref() }
    }
}

impl<T> std::ops::DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { self.0.as_mut() }
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        // SAFETY: the pages are ours, and are not used again.
        unsafe {
            self.0.drop_in_place();
            libc::munmap(self.0.as_ptr().cast(), size_of::<T>());
        }
    }
}

/// A file that is mapped at its greatest size, so that nothing moves as it grows. No descriptor is
/// kept, since the program could see it or close it. All zeros is a file that is not open.
pub struct MappedFile {
    pub path: Path,
    start: Option<NonNull<Word>>,
    /// The device and inode, which tell whether the path still names this file.
    identity: (u64, u64),
}

impl MappedFile {
    /// Opens the file at `path`, making it and its folders if need be.
    pub fn open(&mut self) -> Option<()> {
        let file = self.descriptor(libc::O_CREAT).or_else(|| {
            // SAFETY: each is a C string.
            (self.path).for_each_folder(|folder| _ = unsafe { libc::mkdir(folder, 0o777) });
            self.descriptor(libc::O_CREAT)
        })?;
        let metadata = file.metadata().ok()?;
        self.identity = (metadata.dev(), metadata.ino());
        self.start = Some(map(MAX_BYTES, libc::MAP_SHARED, file.as_raw_fd())?);
        Some(())
    }

    /// All the words of the file, once it has at least `words`.
    ///
    /// It grows by appending zeros. That never shrinks it in a race, and a full disk fails here,
    /// where a hole in the file would kill the program when first written.
    pub fn extend(&self, words: usize) -> Option<&[Word]> {
        static ZEROS: [u8; 16 << 10] = [0; 16 << 10];
        let wanted = Some(words.checked_mul(size_of::<Word>())?).filter(|&b| b <= MAX_BYTES)?;
        let mut file = self.descriptor(0)?;
        loop {
            let metadata = file.metadata().ok()?;
            if (metadata.dev(), metadata.ino()) != self.identity {
                return None;
            }
            if metadata.len() >= wanted as u64 {
                // SAFETY: the file has just been seen to be this long.
                return Some(unsafe { self.words(metadata.len() as usize / size_of::<Word>()) });
            }
            // Writing past the limit raises a signal. Other writers may get in first, hence the margin.
            if metadata.len() + 16 * ZEROS.len() as u64 > file_size_limit() {
                return None;
            }
            file.write_all(&ZEROS).ok()?;
        }
    }

    /// # Safety
    ///
    /// The file is at least `length` words long.
    pub unsafe fn words(&self, length: usize) -> &[Word] {
        let length = length.min(MAX_BYTES / size_of::<Word>());
        // SAFETY: they are mapped, and the caller vouches that the file backs them.
        let words =
            |start: NonNull<Word>| unsafe { std::slice::from_raw_parts(start.as_ptr(), length) };
        self.start.map_or(&[], words)
    }

    fn descriptor(&self, flags: c_int) -> Option<File> {
        let flags = flags | libc::O_RDWR | libc::O_APPEND | libc::O_CLOEXEC | libc::O_NOFOLLOW;
        // SAFETY: the path is a C string, and nothing else owns a new descriptor.
        unsafe {
            let descriptor = libc::open(self.path.as_ptr(), flags, 0o666);
            (descriptor >= 0).then(|| File::from_raw_fd(descriptor))
        }
    }
}

impl Drop for MappedFile {
    fn drop(&mut self) {
        if let Some(start) = self.start {
            // SAFETY: the mapping is ours, and borrows of it have ended.
            unsafe { libc::munmap(start.as_ptr().cast(), MAX_BYTES) };
        }
    }
}

fn map<T>(bytes: usize, flags: c_int, descriptor: c_int) -> Option<NonNull<T>> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the kernel picks an address that is not in use.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, flags, descriptor, 0) };
    NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED)
}

#[allow(clippy::unnecessary_cast, reason = "`rlim_t` differs between systems")]
fn file_size_limit() -> u64 {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the call writes only to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur as u64
}
