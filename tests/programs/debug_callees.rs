//! As `debug_state.rs`, for code that runs where no call names it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

fn thin_out<T>(items: &mut Vec<T>) {
    items.retain(|_| cfg!(debug_assertions));
}

fn keep_all<T>(items: &mut Vec<T>, answer: bool) {
    items.retain(|_| answer);
}

fn by_closures() {
    let (mut thinned, mut kept) = (vec![1u8], vec![1u16]);
    thin_out(&mut thinned);
    keep_all(&mut kept, true);
    debug_assert!(thinned.len() == 1); //~ off
    debug_assert!(kept.len() == 1); //~ on
    let answer = below::asker()();
    debug_assert!(answer); //~ off
}

struct Key;

static LOOKED_UP: AtomicU8 = AtomicU8::new(0);

impl std::ops::Index<Key> for [u8] {
    type Output = u8;

    fn index(&self, _: Key) -> &u8 {
        LOOKED_UP.store(1, Relaxed);
        &self[0]
    }
}

fn same(items: &[u8]) -> &[u8] {
    if cfg!(debug_assertions) {
        let _first = &items[Key];
    }
    items
}

struct Allocator;

unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        debug_assert!(layout.size() != 77_777); //~ off
        System.alloc(layout)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        System.dealloc(pointer, layout)
    }
}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

struct Status(bool);

impl std::process::Termination for Status {
    fn report(self) -> std::process::ExitCode {
        debug_assert!(self.0); //~ off
        std::process::ExitCode::SUCCESS
    }
}

fn main() -> Status {
    by_closures();
    same(&[1]);
    debug_assert!(LOOKED_UP.load(Relaxed) == 1); //~ off
    black_box(vec![1u8; if cfg!(debug_assertions) { 1 } else { 77_777 }]);
    match cfg!(debug_assertions) {
        true => Status(true),
        false => Status(false),
    }
}
