//! Some of this cannot be read.
// The MIR of a naked function has no way to return.

#[unsafe(naked)]
extern "C" fn same(_value: u32) -> u32 {
    std::arch::naked_asm!("mov eax, edi", "ret")
}

fn stop() -> u32 {
    unsafe { std::arch::asm!("ud2", options(noreturn)) }
}

pub fn after_a_naked_function(x: u32) {
    let value = if x > 5 { same(x) } else { 1 };
    assert!(value == 1); //~ uncovered
}

pub fn after_assembly_that_does_not_return(x: u32) {
    let value = if x > 5 { stop() } else { 1 };
    assert!(value == 1); //~ body
}
