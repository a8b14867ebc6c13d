//! A library that is preloaded into rustc, so that rustc reads rewritten sources under the paths of
//! the originals. Its arguments and its working folder can then be cargo's own.
//!
//! Only the compiler's own calls are answered differently. Procedural macros run in the same
//! process, and see the real files and the real environment, as the linker does. Rustc does not
//! know what they read, so for the analysis that is logged.

mod caller;
mod protocol;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod system;

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, c_char};
use std::fs::File;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use caller::Caller;

/// Unset in the programs that stand between the command and rustc, such as rustup.
static OVERLAY: OnceLock<Overlay> = OnceLock::new();

struct Overlay {
    /// What is read in place of each file, by the file's canonical path.
    substitutes: BTreeMap<PathBuf, CString>,
    is_analysis: bool,
    log: File,
}

/// Runs before `main`, and so before there is a second thread.
extern "C" fn start() {
    if !system::libraries().iter().any(|it| caller::is_compiler(it)) {
        return;
    }
    if let Some(overlay) = std::env::var_os(protocol::FOLDER_VARIABLE)
        .and_then(|folder| Overlay::read(folder.as_ref()))
    {
        let _ = OVERLAY.set(overlay);
    }
    let preloaded = std::env::var(protocol::PRELOAD_VARIABLE).unwrap_or_default();
    let own = caller::own_library();
    let others: Vec<&str> = (preloaded.split(':'))
        .filter(|it| Some(it.as_bytes()) != own.map(CStr::to_bytes))
        .collect();
    // SAFETY: no other thread can be reading the environment.
    unsafe {
        std::env::remove_var(protocol::FOLDER_VARIABLE);
        match others.is_empty() {
            true => std::env::remove_var(protocol::PRELOAD_VARIABLE),
            false => std::env::set_var(protocol::PRELOAD_VARIABLE, others.join(":")),
        }
    }
}

impl Overlay {
    fn read(folder: &Path) -> Option<Overlay> {
        let table = std::fs::read_to_string(folder.join(protocol::TABLE)).ok()?;
        let mut paths = table.split_terminator(protocol::SEPARATOR);
        let mut substitutes = BTreeMap::new();
        while let Some(original) = paths.next() {
            substitutes.insert(original.into(), CString::new(paths.next()?).ok()?);
        }
        let mut options = File::options();
        options.append(true).create(true);
        Some(Overlay {
            substitutes,
            is_analysis: folder.join(protocol::ANALYSIS).exists(),
            log: options.open(folder.join(protocol::LOG)).ok()?,
        })
    }

    fn note(&self, kind: char, name: &[u8]) -> Option<()> {
        let entry = [&[kind as u8], name, &[protocol::SEPARATOR as u8]].concat();
        (&self.log).write_all(&entry).ok()
    }

    fn substitute(&self, path: &CStr) -> Option<&CStr> {
        let path = std::fs::canonicalize(OsStr::from_bytes(path.to_bytes())).ok()?;
        let substitute = self.substitutes.get(&path);
        let name = path.as_os_str().as_bytes();
        match (self.is_analysis || substitute.is_some()).then(Caller::now)? {
            // A read that the command does not hear of must not happen.
            Caller::Compiler => substitute
                .filter(|_| self.note(protocol::SUBSTITUTED, name).is_some())
                .map(CString::as_c_str),
            Caller::Macro => self.note(protocol::MACRO_FILE, name).and(None),
            Caller::Other => None,
        }
    }
}

/// The file or folder to open when this one is asked for.
///
/// # Safety
/// `path` is a C string.
unsafe fn path_to_open(path: *const c_char) -> *const c_char {
    let substitute = |overlay: &'static Overlay| {
        // SAFETY: the caller's promise.
        overlay.substitute(unsafe { CStr::from_ptr(path) })
    };
    (OVERLAY.get().and_then(substitute)).map_or(path, CStr::as_ptr)
}

/// The value that a variable has for the compiler alone.
fn private_variable(name: &CStr) -> Option<&'static CStr> {
    let overlay = OVERLAY.get().filter(|it| it.is_analysis)?;
    match Caller::now() {
        Caller::Compiler => (name == c"RUSTC_BOOTSTRAP").then_some(c"1"),
        Caller::Macro => overlay
            .note(protocol::MACRO_VARIABLE, name.to_bytes())
            .and(None),
        Caller::Other => None,
    }
}
