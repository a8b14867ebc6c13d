//! Tells the compiler's calls from those of the procedural macros that it has loaded.

use std::ffi::{CStr, c_char, c_int, c_void};

/// `Dl_info`.
#[repr(C)]
struct Symbol {
    library: *const c_char,
    _rest: [usize; 3],
}

type Visitor = extern "C" fn(frame: *mut c_void, found: *mut c_void) -> c_int;

unsafe extern "C" {
    fn dladdr(address: *const c_void, symbol: *mut Symbol) -> c_int;
    fn _Unwind_Backtrace(visit: Visitor, found: *mut c_void) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
}

/// Whether the library at this path is rustc itself.
pub fn is_compiler(library: &CStr) -> bool {
    file_name(library).starts_with(b"librustc_driver")
}

/// Who has entered this library.
pub enum Caller {
    /// Rustc's own code.
    Compiler,
    /// A procedural macro, or a library that one uses.
    Macro,
    /// The code generator.
    Other,
}

impl Caller {
    /// Some builds of rustc keep the standard library apart, while a macro has its own copy.
    pub fn now() -> Caller {
        let library = calling_library().unwrap_or_default();
        let name = file_name(library);
        if is_compiler(library) || name.starts_with(b"libstd-") {
            Caller::Compiler
        } else if name.starts_with(b"libLLVM") {
            Caller::Other
        } else {
            Caller::Macro
        }
    }
}

/// The path by which this library was loaded.
pub fn own_library() -> Option<&'static CStr> {
    library_at(library_at as *const c_void)
}

fn calling_library() -> Option<&'static CStr> {
    extern "C" fn visit(frame: *mut c_void, found: *mut c_void) -> c_int {
        const GO_ON: c_int = 0;
        const STOP: c_int = 4;
        // SAFETY: the unwinder passes a live frame.
        let library = library_at(unsafe { _Unwind_GetIP(frame) } as *const c_void);
        if library == own_library() {
            return GO_ON;
        }
        // SAFETY: it points at the variable below, which outlives the walk.
        unsafe { *found.cast() = library };
        STOP
    }
    let mut found: Option<&'static CStr> = None;
    // SAFETY: `visit` takes the pointer for what it is.
    unsafe { _Unwind_Backtrace(visit, (&raw mut found).cast()) };
    found
}

fn library_at(address: *const c_void) -> Option<&'static CStr> {
    let mut symbol = Symbol {
        library: std::ptr::null(),
        _rest: [0; 3],
    };
    // SAFETY: the call only fills in `symbol`, with a name that lives while code there is running.
    unsafe { (dladdr(address, &mut symbol) != 0).then(|| CStr::from_ptr(symbol.library)) }
}

fn file_name(path: &CStr) -> &[u8] {
    let mut parts = path.to_bytes().rsplit(|&byte| byte == b'/');
    parts.next().unwrap_or_default()
}
