//! A program with no runtime, whose one debug check fails.

#![no_std]
#![no_main]

#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo) -> ! {
    exit(101)
}

#[no_mangle]
extern "C" fn rust_eh_personality() {}

fn exit(status: u32) -> ! {
    unsafe { core::arch::asm!("syscall", in("rax") 60, in("rdi") status, options(noreturn)) }
}

fn test(n: u32) {
    debug_assert!(n != 7);
}

#[no_mangle]
extern "C" fn _start() -> ! {
    test(core::hint::black_box(7));
    exit(0)
}
