// Raw pointers, as addresses.

use std::ptr::NonNull;

pub unsafe fn arithmetic(start: *const u32, end: *const u32, count: usize) {
    assert!(start < end);
    assert!(start != end && !end.is_null() && (start as usize) < end.addr()); //~ proved
    assert!(unsafe { start.add(count).sub(count) } == start); //~ proved
    assert!(start.wrapping_add(1).cast::<u8>() == start.cast::<u8>().wrapping_add(4)); //~ proved
    assert!(start.wrapping_add(1) <= end); //~ needed
}

pub fn tags(tagged: *mut u64, pointer: NonNull<u8>) {
    let plain = (tagged as usize & !1) as *mut u64;
    assert!(plain as usize % 2 == 0 && !pointer.as_ptr().is_null()); //~ proved
    assert!(NonNull::new(plain).is_some()); //~ needed
}

pub fn wide(a: *const [u8], b: *const [u8]) {
    assert!(a as *const u8 == b as *const u8);
    assert!(a == b); //~ kept
    assert!(a.len() == b.len()); //~ kept
}

pub fn copies(items: &Vec<u8>) {
    let copy = items.clone();
    assert!(!copy.as_ptr().is_null() && copy.capacity() >= items.len()); //~ proved
    assert!(copy.as_ptr() == items.as_ptr()); //~ kept
    assert!(copy.capacity() == items.capacity()); //~ kept
}

pub struct Holder(*const u8);

const HELD: Holder = Holder(&7);

fn held() -> *const u8 {
    HELD.0
}

pub fn constants() {
    assert!(held() == HELD.0); //~ kept
}

pub unsafe fn slices(start: *mut u8, length: usize) {
    let first = unsafe { std::slice::from_raw_parts(start, length) }[0];
    unsafe { *start = 0 };
    let again = unsafe { std::slice::from_raw_parts(start, length) };
    assert!(again.len() == length); //~ proved
    assert!(again[0] == first); //~ kept
}
