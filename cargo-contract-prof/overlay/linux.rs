//! On Linux, a preloaded library's functions take the place of the C library's.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

/// The start of `dl_phdr_info`.
#[repr(C)]
struct Library {
    _address: usize,
    name: *const c_char,
}

type Visitor = extern "C" fn(library: &Library, size: usize, names: *mut c_void) -> c_int;

type OpenFolder = unsafe extern "C" fn(path: *const c_char) -> *mut c_void;

unsafe extern "C" {
    static environ: *const *const c_char;
    #[cfg_attr(target_env = "gnu", link_name = "openat64")]
    fn openat(folder: c_int, path: *const c_char, flags: c_int, ...) -> c_int;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> Option<OpenFolder>;
    fn dl_iterate_phdr(visit: Visitor, names: *mut c_void) -> c_int;
}

#[used]
#[unsafe(link_section = ".init_array")]
static START: extern "C" fn() = crate::start;

/// The libraries that the program has started with.
pub fn libraries() -> Vec<&'static CStr> {
    extern "C" fn visit(library: &Library, _size: usize, names: *mut c_void) -> c_int {
        // SAFETY: it points at the list below, and such a library is never unloaded.
        unsafe { (*names.cast::<Vec<&CStr>>()).push(CStr::from_ptr(library.name)) };
        0
    }
    let mut names = Vec::new();
    // SAFETY: `visit` takes the pointer for what it is.
    unsafe { dl_iterate_phdr(visit, (&raw mut names).cast()) };
    names
}

#[cfg_attr(target_env = "gnu", unsafe(export_name = "open64"))]
#[cfg_attr(not(target_env = "gnu"), unsafe(no_mangle))]
unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: c_uint) -> c_int {
    const WORKING_FOLDER: c_int = -100;
    // SAFETY: the arguments are those of `open`.
    unsafe { openat(WORKING_FOLDER, crate::path_to_open(path), flags, mode) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn opendir(path: *const c_char) -> *mut c_void {
    const NEXT_LIBRARY: *mut c_void = -1_isize as *mut c_void;
    // SAFETY: the argument is that of `opendir`, which the C library defines.
    unsafe {
        let path = crate::path_to_open(path);
        dlsym(NEXT_LIBRARY, c"opendir".as_ptr()).map_or(std::ptr::null_mut(), |open| open(path))
    }
}

/// Allocators call this as they start, and asking the loader for the C library's would allocate.
#[unsafe(no_mangle)]
unsafe extern "C" fn getenv(name: *const c_char) -> *const c_char {
    // SAFETY: the name is a C string, and the environment a list of them that ends in null.
    unsafe {
        let name = CStr::from_ptr(name);
        if let Some(value) = crate::private_variable(name) {
            return value.as_ptr();
        }
        let mut entry = environ;
        while !entry.is_null() && !(*entry).is_null() {
            let text = CStr::from_ptr(*entry).to_bytes_with_nul();
            if let Some([b'=', value @ ..]) = text.strip_prefix(name.to_bytes()) {
                return value.as_ptr().cast();
            }
            entry = entry.add(1);
        }
        std::ptr::null()
    }
}
