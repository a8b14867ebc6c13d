//! Keeps the probes from slowing the code around them, on x86-64 Linux.
//!
//! The counter's round trip through memory is most of a probe's cost. Processors hide it if the
//! address is a plain register and no `push` comes between. But a function that makes a call, on
//! however cold a path, saves registers on every entry. So the calls out of line are made where
//! the compiler cannot see them, through trampolines that save the registers instead.

use std::arch::{asm, naked_asm};

use super::layout::{Place, Word};
use super::nesting::TimingId;
use super::{Check, Token, thread};

/// Keeps the compiler from folding an index into the load and the store.
#[inline]
#[allow(clippy::pointers_in_nomem_asm_block, reason = "nothing is read")]
pub fn opaque(mut counter: *const Word) -> *const Word {
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {} */", inout(reg) counter, options(pure, nomem, nostack, preserves_flags)) };
    counter
}

/// Defines a function that calls an `extern "C"` one, with arguments in `r10`, `r11` and `rax`,
/// and its result in `rax`.
macro_rules! trampoline {
    ($name:ident, $target:path) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            naked_asm!(
                ".cfi_startproc",
                // The caller's own stack pointer is above the 128 bytes that it stepped over.
                ".cfi_def_cfa_offset 136",
                ".cfi_offset rip, -136",
                "push rbp",
                ".cfi_def_cfa_offset 144",
                ".cfi_offset rbp, -144",
                "mov rbp, rsp",
                ".cfi_def_cfa_register rbp",
                "and rsp, -16",
                "push rdi", "push rsi", "push rdx", "push rcx", "push r8", "push r9",
                "mov rdi, r10",
                "mov rsi, r11",
                "mov rdx, rax",
                "call {}",
                "pop r9", "pop r8", "pop rcx", "pop rdx", "pop rsi", "pop rdi",
                "leave",
                ".cfi_def_cfa rsp, 136",
                ".cfi_restore rbp",
                "ret",
                ".cfi_endproc",
                sym $target,
            )
        }
    };
}

trampoline!(to_enter, thread::enter);
trampoline!(to_leave, thread::leave);

/// Calls a trampoline. A leaf function may keep data in the 128 bytes below its stack pointer.
macro_rules! call {
    ($trampoline:ident, $($operands:tt)*) => {
        asm!(
            "lea rsp, [rsp - 128]",
            "call {}",
            "lea rsp, [rsp + 128]",
            sym $trampoline,
            $($operands)*,
            // What else the C convention lets a callee change, and the trampoline does not save.
            out("xmm0") _, out("xmm1") _, out("xmm2") _, out("xmm3") _,
            out("xmm4") _, out("xmm5") _, out("xmm6") _, out("xmm7") _,
            out("xmm8") _, out("xmm9") _, out("xmm10") _, out("xmm11") _,
            out("xmm12") _, out("xmm13") _, out("xmm14") _, out("xmm15") _,
            out("xmm16") _, out("xmm17") _, out("xmm18") _, out("xmm19") _,
            out("xmm20") _, out("xmm21") _, out("xmm22") _, out("xmm23") _,
            out("xmm24") _, out("xmm25") _, out("xmm26") _, out("xmm27") _,
            out("xmm28") _, out("xmm29") _, out("xmm30") _, out("xmm31") _,
            out("k0") _, out("k1") _, out("k2") _, out("k3") _,
            out("k4") _, out("k5") _, out("k6") _, out("k7") _,
            options(nostack),
        )
    };
}

#[inline]
pub fn enter(check: &'static Check, counted_in: Option<&Word>, outer: Place) -> Token {
    let counted_in = counted_in.map_or(std::ptr::null(), std::ptr::from_ref);
    let token: u64;
    // SAFETY: `thread::enter` takes these arguments and cannot unwind, and all that it changes is
    // declared or restored.
    unsafe {
        call!(to_enter, inout("r10") check => _, inout("r11") counted_in => _, inout("rax") outer.0 => token)
    };
    Token(token)
}

#[inline]
pub fn leave(timing: TimingId) {
    // SAFETY: as for `enter`.
    unsafe { call!(to_leave, inout("r10") timing.0 => _, out("r11") _, out("eax") _) };
}
