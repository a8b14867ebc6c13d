//! Every check passes in a debug build. Those marked `off` would fail, or change the output, if
//! they alone were switched on in a release build.

use std::cell::Cell;
use std::hint::black_box;
use std::num::NonZero;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const DEBUG: bool = cfg!(debug_assertions);
static OPENED: AtomicU32 = AtomicU32::new(0);
static DROPPED: AtomicU32 = AtomicU32::new(0);
thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });

#[derive(Default)]
struct Stack {
    #[cfg(debug_assertions)]
    history: Vec<u32>,
    items: Vec<u32>,
    by_macro: u32,
    by_attribute: u32,
    by_constant: u32,
    by_callee: u32,
    by_alias: u32,
    by_closure: u32,
    by_check: u32,
    copied: u32,
    in_cell: Cell<u32>,
    canary: u32,
    limit: usize,
}

#[cfg(debug_assertions)]
fn tag() -> u32 {
    7
}

#[cfg(not(debug_assertions))]
fn tag() -> u32 {
    0
}

impl Stack {
    fn new() -> Stack {
        let canary = if cfg!(debug_assertions) { 99 } else { 0 };
        Stack { canary, limit: 10, ..Stack::default() }
    }

    fn note(&mut self) {
        self.by_callee += 1;
    }

    fn count(&mut self) -> bool {
        self.by_check += 1;
        true
    }

    fn was_noted(&self) -> bool {
        self.by_callee > 0
    }

    fn push(&mut self, item: u32) {
        if cfg!(debug_assertions) {
            self.by_macro += 1;
            self.note();
            self.in_cell.set(1);
            OPENED.fetch_add(1, Relaxed);
            DEPTH.with(|depth| depth.set(1));
            (0..2).for_each(|_| self.by_closure += 1);
        }
        #[cfg(debug_assertions)]
        {
            self.by_attribute += 1;
            self.history.push(item);
        }
        if DEBUG {
            self.by_constant += 1;
        }
        let alias = &mut self.by_alias;
        if cfg!(debug_assertions) {
            *alias += 1;
        }
        debug_assert!(self.count()); //~ off
        self.copied = self.by_macro;
        self.items.push(item);
        debug_assert!(self.items.last() == Some(&item)); //~ on
    }

    fn inspect(&self) {
        debug_assert!(self.by_macro > 0); //~ off
        debug_assert!(self.by_attribute > 0); //~ off
        debug_assert!(self.by_constant > 0); //~ off
        debug_assert!(self.was_noted()); //~ off
        debug_assert!(self.by_alias > 0); //~ off
        debug_assert!(self.by_closure > 0); //~ off
        debug_assert!(self.by_check > 0); //~ off
        debug_assert!(self.copied > 0); //~ off
        debug_assert!(self.in_cell.get() > 0); //~ off
        debug_assert!(self.canary == 99); //~ off
        debug_assert!(OPENED.load(Relaxed) > 0); //~ off
        debug_assert!(self.items.len() <= self.limit); //~ on
        debug_assert!(self.items.iter().all(|&it| it < 100)); //~ on
    }

    fn inspect_copies(&self) {
        let opened = black_box(OPENED.load(Relaxed));
        let depth = black_box(DEPTH.with(Cell::get));
        let in_cell = black_box(self.in_cell.get());
        black_box((opened, depth, in_cell));
        debug_assert!(opened > 0); //~ off
        debug_assert!(depth > 0); //~ off
        debug_assert!(in_cell > 0); //~ off
    }
}

struct Receipt<'a>(&'a Cell<u32>);

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        DROPPED.fetch_add(self.0.get(), Relaxed);
    }
}

fn dropped() {
    #[cfg(debug_assertions)]
    {
        let one = Cell::new(1);
        let _receipt = Receipt(&one);
    }
    let dropped = black_box(DROPPED.load(Relaxed));
    black_box(dropped);
    debug_assert!(dropped > 0); //~ off
}

fn given_a_tag(tag: u32, other: u32) {
    debug_assert!(tag == 7); //~ off
    debug_assert!(other == 1); //~ on
}

fn given_the_mode(is_debug: bool) {
    debug_assert!(is_debug); //~ off
}

fn locals(items: &[u32]) -> u32 {
    let (mut steps, mut sum) = (0, 0);
    for item in items {
        if cfg!(debug_assertions) {
            steps += 1;
        }
        sum += item;
    }
    debug_assert!(steps == items.len()); //~ off
    debug_assert!(sum < 1000); //~ on
    let mut rest = items.iter();
    debug_assert!(rest.next().is_some()); //~ off
    debug_assert!(tag() == 7); //~ off
    debug_assert!(println!("checking") == ()); //~ off
    if !cfg!(debug_assertions) {
        black_box(());
        debug_assert!(black_box(false)); //~ off
    }
    rest.len() as u32
}

fn exits(is_last: bool) {
    if black_box(is_last) {
        let mut steps = 0;
        if cfg!(debug_assertions) {
            steps += 1;
        }
        debug_assert!(steps > 0); //~ off
        std::process::exit(0);
    }
}

fn only_in_release(n: u32) {
    debug_assert!(n == 0); //~ off
}

fn differs_otherwise() {
    let (mut one, mut other) = (0, 0);
    if cfg!(debug_assertions) {
        one += 1;
    }
    if cfg!(not(debug_assertions)) {
        other += 2;
    }
    black_box(other);
    debug_assert!(one > 0); //~ off
    debug_assert!(black_box(4) == if cfg!(debug_assertions) { 4 } else { 0 }); //~ off
    debug_assert!(size_of::<Stack>() > 80); //~ off
    let mut calls = 0;
    let mut call = || calls += 1;
    if cfg!(debug_assertions) {
        call();
    }
    debug_assert!(calls > 0); //~ off
    #[cfg(not(debug_assertions))]
    only_in_release(1);
}

fn non_zero(n: u16) -> NonZero<u16> {
    if cfg!(debug_assertions) {
        NonZero::new(n).expect("it is not zero")
    } else {
        unsafe { NonZero::new_unchecked(n) }
    }
}

fn main() {
    debug_assert!(non_zero(8).get() == 8); //~ on
    let mut stack = Stack::new();
    stack.push(black_box(5));
    stack.inspect();
    stack.inspect_copies();
    given_a_tag(tag(), black_box(1));
    dropped();
    differs_otherwise();
    given_the_mode(cfg!(debug_assertions));
    println!("{} {}", locals(black_box(&[1, 2])), stack.by_check);
    exits(true);
}
