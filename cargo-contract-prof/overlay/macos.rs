//! On macOS, a library lists the functions that it replaces. Its own calls reach the originals.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

unsafe extern "C" {
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    #[cfg_attr(target_arch = "x86_64", link_name = "opendir$INODE64")]
    fn opendir(path: *const c_char) -> *mut c_void;
    fn getenv(name: *const c_char) -> *const c_char;
    safe fn _dyld_image_count() -> u32;
    safe fn _dyld_get_image_name(index: u32) -> *const c_char;
}

#[repr(C)]
struct Replacement {
    ours: *const (),
    original: *const (),
}

// SAFETY: it holds addresses of functions, which only the loader reads.
unsafe impl Sync for Replacement {}

#[used]
#[unsafe(link_section = "__DATA,__mod_init_func")]
static START: extern "C" fn() = crate::start;

#[used]
#[unsafe(link_section = "__DATA,__interpose")]
static REPLACEMENTS: [Replacement; 3] = [
    Replacement {
        ours: our_opendir as *const (),
        original: opendir as *const (),
    },
    Replacement {
        ours: our_open as *const (),
        original: open as *const (),
    },
    Replacement {
        ours: our_getenv as *const (),
        original: getenv as *const (),
    },
];

/// The libraries that the program has started with.
pub fn libraries() -> Vec<&'static CStr> {
    // SAFETY: each index below the count has a name, and such a library is never unloaded.
    let name = |index| unsafe { CStr::from_ptr(_dyld_get_image_name(index)) };
    (0.._dyld_image_count()).map(name).collect()
}

/// On Apple's processors a variadic argument lies on the stack, where a ninth plain one would.
unsafe extern "C" fn our_open(
    path: *const c_char,
    flags: c_int,
    #[cfg(target_arch = "aarch64")] _: u128,
    #[cfg(target_arch = "aarch64")] _: u128,
    #[cfg(target_arch = "aarch64")] _: u128,
    mode: c_uint,
) -> c_int {
    // SAFETY: the arguments are those of `open`.
    unsafe { open(crate::path_to_open(path), flags, mode) }
}

unsafe extern "C" fn our_opendir(path: *const c_char) -> *mut c_void {
    // SAFETY: the argument is that of `opendir`.
    unsafe { opendir(crate::path_to_open(path)) }
}

unsafe extern "C" fn our_getenv(name: *const c_char) -> *const c_char {
    // SAFETY: the name is a C string.
    unsafe {
        crate::private_variable(CStr::from_ptr(name)).map_or_else(|| getenv(name), CStr::as_ptr)
    }
}
