//! As `debug_state.rs`, for debug code that writes through pointers or is not in plain sight. Each
//! function has types of its own, so that it is not kept off for another's sake.

use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::rc::Rc;

struct Late<'a> {
    target: &'a mut u32,
}

fn through_a_stored_borrow() {
    let (mut first, mut second, apart) = (0, 0, black_box(1));
    let mut late = Late { target: &mut first };
    late.target = &mut second;
    if cfg!(debug_assertions) {
        *late.target += 1;
    }
    debug_assert!(second > 0); //~ off
    debug_assert!(apart == 1); //~ on
}

fn through_a_borrow_in_a_vector() {
    let (mut count, mut borrows) = (0u8, Vec::new());
    borrows.push(&mut count);
    #[cfg(debug_assertions)]
    borrows.iter_mut().for_each(|it| **it += 1);
    debug_assert!(count > 0); //~ off
}

#[repr(C)]
struct Header {
    poison: u8,
    size: u8,
}

fn size_of_header(header: &Header) {
    debug_assert!(header.size == 0xAA); //~ off
}

fn through_an_address() {
    let mut header = Header { poison: 0, size: 0 };
    let address = black_box(&raw mut header as usize);
    if cfg!(debug_assertions) {
        unsafe { (address as *mut u8).write_bytes(0xAA, 2) };
    }
    debug_assert!(header.poison == 0xAA); //~ off
    size_of_header(&header);
}

fn through_a_shared_owner() {
    let log = Rc::new(RefCell::new(0u16));
    let other = Rc::new(Cell::new(1u16));
    let alias = log.clone();
    let mut guard = alias.borrow_mut();
    if cfg!(debug_assertions) {
        *guard = 1;
    }
    drop(guard);
    debug_assert!(*log.borrow() == 1); //~ off
    debug_assert!(other.get() == 1); //~ on
}

fn through_a_count_of_owners() {
    let value = Rc::new(1i8);
    #[cfg(debug_assertions)]
    let _witness = value.clone();
    debug_assert!(Rc::strong_count(&value) == 2); //~ off
}

fn through_hidden_code() {
    let mut calls = 0i16;
    let mut hook: Box<dyn FnMut()> = Box::new(|| calls += 1);
    if cfg!(debug_assertions) {
        hook();
    }
    drop(hook);
    debug_assert!(calls > 0); //~ off
}

struct Sorted(Vec<u32>);

impl Sorted {
    fn checked(items: Vec<u32>) -> Option<Sorted> {
        if items.is_sorted() { Some(Sorted(items)) } else { None }
    }

    fn trusting(items: Vec<u32>) -> Sorted {
        if cfg!(debug_assertions) { Sorted::checked(items).unwrap() } else { Sorted(items) }
    }
}

struct Mended(Vec<u32>);

impl Mended {
    fn checked(mut items: Vec<u32>) -> Option<Mended> {
        items.sort();
        Some(Mended(items))
    }

    fn trusting(items: Vec<u32>) -> Mended {
        if cfg!(debug_assertions) { Mended::checked(items).unwrap() } else { Mended(items) }
    }
}

fn by_a_checked_constructor() {
    let sorted = Sorted::trusting(vec![1, 2]);
    let mended = Mended::trusting(vec![2, 1]);
    debug_assert!(sorted.0[0] == 1); //~ on
    debug_assert!(mended.0[0] == 1); //~ off
}

fn element(items: &[u16], at: usize) -> u16 {
    if cfg!(debug_assertions) { items[at] } else { unsafe { *items.get_unchecked(at) } }
}

fn neighbour(items: &[i32], at: usize, other: usize) -> i32 {
    if cfg!(debug_assertions) { items[at] } else { unsafe { *items.get_unchecked(other) } }
}

fn by_a_checked_index() {
    debug_assert!(element(&[1, 2], 0) == 1); //~ on
    debug_assert!(neighbour(&[1, 2], 0, 1) == 1); //~ off
}

trait Shape {
    fn sides(&self) -> u32;
    fn visits(&self) -> u32;
}

impl Shape for Cell<u32> {
    fn sides(&self) -> u32 {
        4
    }

    fn visits(&self) -> u32 {
        self.replace(1)
    }
}

fn by_any_impl(shape: &dyn Shape, other: &dyn Shape) {
    debug_assert!(shape.sides() == 4); //~ on
    debug_assert!(other.visits() == 0); //~ off
}

fn by_where_a_statement_stands(is_rare: bool) {
    let mut count = 1i64;
    if is_rare {
        black_box(());
        #[cfg(debug_assertions)]
        {
            count = 0;
        }
    }
    #[cfg(not(debug_assertions))]
    {
        count = 0;
    }
    debug_assert!(count == 1); //~ off
}

trait Stamped {
    type Stamp;
}

impl Stamped for () {
    #[cfg(debug_assertions)]
    type Stamp = u64;
    #[cfg(not(debug_assertions))]
    type Stamp = ();
}

fn by_a_declaration<T: Stamped>() {
    debug_assert!(size_of::<T::Stamp>() == 8); //~ off
}

unsafe extern "C" {
    fn native_mode() -> i32;
}

fn by_other_crates() {
    debug_assert!(env!("BUILT_AS") == "debug"); //~ off
    let native = unsafe { native_mode() };
    black_box(native);
    debug_assert!(black_box(native) == 1); //~ off
    debug_assert!(below::mode() == 1); //~ off
    debug_assert!(below::constant() == 7); //~ on
}

fn main() {
    through_a_stored_borrow();
    through_a_borrow_in_a_vector();
    through_an_address();
    through_a_shared_owner();
    through_a_count_of_owners();
    through_hidden_code();
    by_a_checked_constructor();
    by_a_checked_index();
    by_any_impl(&Cell::new(0), &Cell::new(0));
    by_where_a_statement_stands(black_box(false));
    by_a_declaration::<()>();
    by_other_crates();
}
