//! The ELF file that the probes were linked into, and the return addresses that lie in it.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;

use super::Path;
use crate::probe::layout::STACK_DEPTH;

/// The program, or a shared library with probes of its own. All zeros is an unknown one.
pub struct Executable {
    path: Path,
    build_id: Option<&'static [u8]>,
    /// What the loader added to the addresses in the file.
    bias: usize,
    code: Range<usize>,
}

impl Executable {
    /// Asks the loader which file holds this code.
    pub fn find(&mut self) {
        unsafe extern "C" fn visit(
            object: *mut libc::dl_phdr_info,
            _size: usize,
            executable: *mut c_void,
        ) -> c_int {
            // SAFETY: the loader describes a loaded object, and passes on the pointer from `find`.
            unsafe { (*executable.cast::<Executable>()).adopt(&*object).into() }
        }
        // SAFETY: `visit` takes the pointer for what it is.
        unsafe { libc::dl_iterate_phdr(Some(visit), std::ptr::from_mut(self).cast()) };
    }

    pub fn path(&self) -> &[u8] {
        self.path.bytes()
    }

    pub fn build_id(&self) -> &[u8] {
        self.build_id.unwrap_or_default()
    }

    /// The addresses, as in the file, to which the functions above the one whose frame holds
    /// `frame` will return. They stop at the first that lies in another file.
    #[inline(always)]
    pub fn return_addresses(&self, frame: usize) -> [u64; STACK_DEPTH] {
        struct Walk<'a> {
            executable: &'a Executable,
            frame: usize,
            slots: std::slice::IterMut<'a, u64>,
        }
        unsafe extern "C" {
            fn _Unwind_Backtrace(
                step: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
                walk: *mut c_void,
            ) -> c_int;
            fn _Unwind_GetIP(context: *mut c_void) -> usize;
            fn _Unwind_GetCFA(context: *mut c_void) -> usize;
        }
        unsafe extern "C" fn step(context: *mut c_void, walk: *mut c_void) -> c_int {
            const GO_ON: c_int = 0;
            const STOP: c_int = 4;
            // SAFETY: the unwinder passes its context, and the pointer that it was given.
            let (walk, address, stack_pointer) = unsafe {
                let walk = &mut *walk.cast::<Walk>();
                (walk, _Unwind_GetIP(context), _Unwind_GetCFA(context))
            };
            if stack_pointer <= walk.frame {
                return GO_ON;
            }
            match walk.slots.next() {
                Some(slot) if walk.executable.code.contains(&address) => {
                    *slot = (address - walk.executable.bias) as u64;
                    if walk.slots.len() > 0 { GO_ON } else { STOP }
                }
                _ => STOP,
            }
        }

        let mut addresses = [0; STACK_DEPTH];
        let mut walk = Walk {
            executable: self,
            frame,
            slots: addresses.iter_mut(),
        };
        // SAFETY: `step` takes the pointer for what it is.
        unsafe { _Unwind_Backtrace(step, (&raw mut walk).cast()) };
        addresses
    }

    /// Takes the object for this executable, if it holds this code.
    ///
    /// # Safety
    ///
    /// `object` comes from the loader.
    unsafe fn adopt(&mut self, object: &libc::dl_phdr_info) -> bool {
        let bias = object.dlpi_addr as usize;
        // SAFETY: the loader gives the object's segments and their number.
        let segments =
            unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        let of_kind = |kind| segments.iter().filter(move |each| each.p_type == kind);
        let extent = |segment: &libc::Elf64_Phdr| {
            let start = bias.wrapping_add(segment.p_vaddr as usize);
            start..start + segment.p_memsz as usize
        };
        let here = Self::find as fn(&mut Self) as usize;
        let mut loaded = of_kind(libc::PT_LOAD).map(extent);
        let Some(code) = loaded.find(|extent| extent.contains(&here)) else {
            return false;
        };
        (self.bias, self.code) = (bias, code);
        self.build_id = of_kind(libc::PT_NOTE).find_map(|segment| {
            let notes = extent(segment);
            // SAFETY: notes are loaded for as long as this code is.
            let notes =
                unsafe { std::slice::from_raw_parts(notes.start as *const u8, notes.len()) };
            build_id(notes, (segment.p_align as usize).max(4))
        });
        // SAFETY: the name is null or a C string, and `room` is the buffer's.
        unsafe {
            match object.dlpi_name.as_ref().map(|name| CStr::from_ptr(name)) {
                Some(name) if name.to_bytes().starts_with(b"/") && name != c"/proc/self/exe" => {
                    self.path.push(name.to_bytes());
                }
                _ => self.path.fill(|buffer, room| {
                    libc::readlink(c"/proc/self/exe".as_ptr(), buffer, room);
                }),
            }
        }
        true
    }
}

/// Each note is three 32-bit words, a name and a value.
fn build_id(mut notes: &[u8], alignment: usize) -> Option<&[u8]> {
    const GNU_BUILD_ID: usize = 3;
    loop {
        let word = |at: usize| Some(u32::from_ne_bytes(*notes.get(at..)?.first_chunk()?) as usize);
        let (name_end, value_length, kind) = (12 + word(0)?, word(4)?, word(8)?);
        let value_start = name_end.next_multiple_of(alignment);
        let value_end = value_start + value_length;
        if kind == GNU_BUILD_ID && notes.get(12..name_end)? == b"GNU\0" {
            return notes.get(value_start..value_end);
        }
        notes = notes.get(value_end.next_multiple_of(alignment)..)?;
    }
}
