//! A check may clone an `Rc` or borrow a cell, unless a destructor is then lost or run once more.

use std::cell::{Ref, RefCell};
use std::mem::{ManuallyDrop, MaybeUninit, transmute};
use std::rc::Rc;

#[derive(Clone, PartialEq)]
struct Handle(ManuallyDrop<Rc<u8>>);

fn is_filled(shared: &Rc<u8>) -> bool {
    let mut slot = const { ManuallyDrop::new(None) };
    *slot = Some(shared.clone());
    slot.is_some()
}

fn balanced() {
    let shared = ManuallyDrop::new(Rc::new(1));
    debug_assert!(*Rc::clone(&shared) == 1); //~ on
}

fn owners() {
    let shared = Rc::new(1);
    let handles = [Handle(ManuallyDrop::new(shared.clone()))];
    debug_assert!(handles[0].clone() == handles[0]); //~ off
    debug_assert!(handles.to_vec().len() == 1); //~ off
    debug_assert!(is_filled(&shared)); //~ off
    debug_assert!(!unsafe { transmute::<Rc<u8>, *const u8>(shared.clone()) }.is_null()); //~ off
    let hidden = |it: Rc<u8>| Box::new(it) as Box<dyn std::any::Any>;
    debug_assert!(unsafe { transmute::<_, [usize; 2]>(hidden(shared.clone())) }[0] != 0); //~ off
    let kept = ManuallyDrop::new(shared.clone());
    debug_assert!(*ManuallyDrop::into_inner(kept) == 1); //~ off
    let kept = MaybeUninit::new(shared.clone());
    debug_assert!(*unsafe { kept.assume_init() } == 1); //~ off
    println!("{}", Rc::strong_count(&shared));
}

fn guards() {
    let cell = RefCell::new(1);
    let kept = ManuallyDrop::new(cell.borrow());
    let pointer: *const Ref<u8> = &*kept;
    debug_assert!(*unsafe { pointer.read() } == 1); //~ off
    println!("{}", cell.try_borrow_mut().is_ok());
}

fn main() {
    balanced();
    owners();
    guards();
}
