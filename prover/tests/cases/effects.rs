// What a check may not do, and what other code may do to its data.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

pub fn writes(count: &mut u32) {
    let mut bump = || {
        *count += 1;
        true
    };
    assert!(bump()); //~ effectful
}

pub fn writes_local() -> u32 {
    let mut seen = 0;
    assert!({ seen += 1; true }); //~ effectful
    seen
}

pub fn advances(v: &[u8]) -> usize {
    let mut rest = v.iter();
    assert!(rest.next().is_none() || true); //~ effectful
    rest.len()
}

pub fn scratch(v: &[u8]) {
    assert!({ let mut copy = v.to_vec(); copy.push(1); !copy.is_empty() }); //~ body
}

pub fn prints() {
    assert!({ println!(); true }); //~ effectful
}

pub fn leaves(x: Option<u8>) -> Option<u8> {
    assert!(x? <= 255); //~ kept
    None
}

pub fn spins(x: u32) {
    assert!({ let mut y = x; while y != 1 { y = y.wrapping_mul(3); } true }); //~ partly
}

pub struct Loud;

impl Drop for Loud {
    fn drop(&mut self) {
        println!("dropped");
    }
}

pub fn moves(loud: Loud) {
    assert!({ let _taken = loud; true }); //~ kept
    println!("after");
}

pub fn cells(a: &Cell<u8>, b: &Cell<u8>) {
    assert!(a.get() > 0);
    b.set(0);
    assert!(a.get() > 0); //~ kept
}

pub fn atomics(flag: &AtomicBool) {
    assert!(flag.load(Ordering::SeqCst));
    assert!(flag.load(Ordering::SeqCst)); //~ kept
}

pub fn unknown_callee(x: &mut u8, y: &u8, change: fn(&mut u8, &u8)) {
    assert!(*x > 0 && *y > 0);
    change(x, y);
    assert!(*y > 0); //~ body
    assert!(*x > 0); //~ kept
}

pub fn lent_to_closure(run: fn(&mut dyn FnMut())) {
    let mut x = 1;
    run(&mut || x = 2);
    assert!(x == 1); //~ kept
}

pub fn escaping_closure(limit: u8) -> impl Fn(u8) {
    let check = move |x: u8| assert!(x <= limit); //~ kept
    check(0);
    check
}

pub fn lent_to_collection() {
    let (mut a, mut b) = (1, 1);
    for each in vec![&mut a, &mut b] {
        *each = 0;
    }
    assert!(a == 1); //~ kept
}

pub fn through_raw_pointer() {
    let mut x = 1;
    let pointer = &raw mut x;
    assert!(x == 1); //~ body
    unsafe { *pointer = 2 };
    assert!(x == 1); //~ kept
}

pub fn heap_behind_raw_pointer(v: &Vec<u8>, alias: *mut u8) {
    assert!(v[0] == 1);
    unsafe { *alias = 2 };
    assert!(!v.is_empty()); //~ body
    assert!(v[0] == 1); //~ kept
}

pub struct Cursor<'a> {
    pub at: &'a mut u8,
}

pub fn nested_reference(cursor: &mut Cursor, change: fn(&mut Cursor), times: u8) {
    *cursor.at = 1;
    assert!(*cursor.at == 1); //~ body
    for _ in 0..times {
        change(cursor);
    }
    assert!(*cursor.at == 1); //~ partly
}

pub fn capacity(v: &mut Vec<u8>) {
    let before = v.capacity();
    v.reserve(100);
    assert!(v.capacity() == before); //~ kept
}

pub fn sizeless(v: &[()]) {
    assert!(v.len() <= isize::MAX as usize); //~ needed
}

#[contracts::ensures(ret == old({ x = 5; 1 }))] //~ kept
pub fn capture_assigns_a_parameter(mut x: u8) -> u8 {
    x
}

pub fn loop_that_keeps_exposing_new_references(times: u8, count: &Cell<u8>) {
    for round in 0..times {
        let work: &mut dyn FnMut() = &mut || count.set(round);
        work();
        assert!(round < times); //~ proved
    }
}

pub struct Handle(u32);

impl Drop for Handle {
    fn drop(&mut self) {
        println!("closed");
    }
}

pub fn destructor_is_kept_from_running(handle: Handle, plain: Vec<u8>) {
    use std::mem::ManuallyDrop;
    let plain = ManuallyDrop::new(plain);
    assert!(plain.len() >= plain.len() / 2); //~ body
    assert!(ManuallyDrop::new(handle).0 <= u32::MAX); //~ effectful
}
