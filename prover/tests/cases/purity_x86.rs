// Assembly, vector instructions and the detection of them.

use std::arch::asm;
use std::arch::x86_64::*;

fn swapped(mut x: u64) -> u64 {
    unsafe { asm!("bswap {0}", inout(reg) x, options(pure, nomem, nostack)) };
    x
}

fn rotated(mut x: u64) -> u64 {
    unsafe { asm!("rol {0}, 8", inout(reg) x, options(pure, nomem, nostack)) };
    x
}

fn ticks() -> u32 {
    let low;
    unsafe { asm!("rdtsc", out("eax") low, out("edx") _, options(nomem, nostack)) };
    low
}

fn loaded(address: usize) -> u64 {
    let value;
    unsafe { asm!("mov {0}, [{1}]", out(reg) value, in(reg) address, options(pure, readonly)) };
    value
}

pub fn assembly(x: u64, address: usize, change: fn()) {
    let known = swapped(x);
    assert!(known == swapped(x)); //~ proved
    assert!(known == rotated(x)); //~ kept
    assert!(ticks() > 7);
    assert!(ticks() > 7); //~ kept
    assert!(loaded(address) > 7);
    change();
    assert!(loaded(address) > 7); //~ kept
}

pub fn assembly_may_write(bytes: Vec<u8>, address: usize) {
    assert!(bytes[0] == 1);
    unsafe { asm!("mov byte ptr [{0}], 2", in(reg) address) };
    assert!(bytes[0] == 1); //~ kept
}

fn zeroes(block: [u8; 16]) -> i32 {
    if is_x86_feature_detected!("sse4.2") {
        unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(std::mem::transmute(block), _mm_setzero_si128())) }
    } else {
        block.iter().rev().fold(0, |mask, &byte| mask << 1 | i32::from(byte == 0))
    }
}

pub fn vectors(mut block: [u8; 16]) {
    assert!(zeroes(block) == 0);
    assert!(zeroes(block) == 0); //~ frame
    block[3] = 0;
    assert!(zeroes(block) == 0); //~ kept
}
