//! Writes that do not name what they change: through cells, locks, atomics, statics and raw pointers.

use super::repeat::Stage;
use super::scope::Scope;
use super::{Entry, Generator, attempt};

const ITEMS: &str = "\
use std::{cell::*, ptr::*, rc::Rc, sync::{*, atomic::{*, Ordering::*}}};
static ATOMIC: AtomicI64 = AtomicI64::new(0);
thread_local! { static LOCAL: Cell<$t> = Cell::new(0); }
";
const UNSAFE_ITEMS: &str = "\
static mut GLOBAL: $t = 0;
fn poke(p: *mut $t, it: $t) { unsafe { *p = it } }
";

/// The type of `x`, statements that put `a` in it, how that is read, and how `it` is written there.
#[rustfmt::skip]
const CELLS: &[[&str; 4]] = &[
    ["Cell<$t>", "let x = Cell::new(a); let p = &x;", "x.get()", "p.set(it)"],
    ["Cell<$t>", "let x = Cell::new(a); let p = Cell::new(b);", "x.get()", "p.set(it); p.swap(&x)"],
    ["Holder<Cell<$t>>", "let x = Holder { held: Cell::new(a) };", "x.held.get()", "x.held.replace(it)"],
    ["Vec<Cell<$t>>", "let x = vec![Cell::new(a)];", "x[0].get()", "x.iter().for_each(|p| p.set(it))"],
    ["Rc<Cell<$t>>", "let x = Rc::new(Cell::new(a)); let p = x.clone();", "x.get()", "p.set(it)"],
    ["Rc<RefCell<$t>>", "let x = Rc::new(RefCell::new(a)); let p = x.clone();", "(*x.borrow())", "*p.borrow_mut() = it"],
    ["Rc<$t>", "let x = Rc::new(a); let mut p = vec![];", "(*$x).wrapping_add(Rc::strong_count(&$x) as $t)", "p.push(x.clone())"],
    ["OnceCell<$t>", "let x = OnceCell::new();", "x.get().map_or(a, |it| *it)", "x.set(it)"],
    ["Mutex<$t>", "let x = Mutex::new(a);", "x.lock().map_or(0, |it| *it)", "*x.lock().unwrap() = it"],
    ["AtomicI64", "let x = AtomicI64::new(a as i64);", "(x.load(SeqCst) as $t)", "x.store(it as i64, SeqCst)"],
    ["()", "let x = ATOMIC.store(a as i64, SeqCst);", "(ATOMIC.load(SeqCst) as $t)", "ATOMIC.swap(it as i64, SeqCst)"],
    ["()", "let x = LOCAL.set(a);", "LOCAL.get()", "LOCAL.set(it)"],
    ["$t", "let mut x = a;", "$x", "Cell::from_mut(&mut x).set(it)"],
    ["Box<dyn Fn() -> $t>", "let p = Rc::new(Cell::new(a)); let q = p.clone(); let x: Box<dyn Fn() -> $t> = Box::new(move || q.get());", "x()", "p.set(it)"],
];

/// The same less the write, with a pointer `p` that stays valid while `x` is only read.
#[rustfmt::skip]
const POINTERS: &[[&str; 3]] = &[
    ["$t", "let mut x = a; let p = &raw mut x;", "$x"],
    ["$t", "let mut x = a; let p = &raw mut x as usize as *mut $t;", "$x"],
    ["$t", "let (mut x, mut y) = (a, b); let p = if a < b { &raw mut x } else { &raw mut y };", "$x"],
    ["($t, $t)", "let mut x = (b, a); let p = &raw mut x.1;", "x.1"],
    ["($t, $t)", "let mut x = (b, a); let p = &raw mut x.0;", "x.1"],
    ["[$t; 2]", "let mut x = [b, a]; let p = (&raw mut x).cast::<$t>().wrapping_add((b & 1) as usize);", "x[1]"],
    ["Box<$t>", "let mut x = Box::new(a); let p = &raw mut *x;", "(*$x)"],
    ["Vec<$t>", "let mut x = vec![a]; let p = x.as_mut_ptr();", "x[0]"],
    ["Holder<Vec<$t>>", "let mut held = vec![a]; let p = held.as_mut_ptr(); let x = Holder { held };", "x.held[0]"],
    ["*const $t", "let mut y = a; let p = &raw mut y; let x = p.cast_const();", "(unsafe { *$x })"],
    ["UnsafeCell<$t>", "let x = UnsafeCell::new(a); let p = x.get();", "(unsafe { *x.get() })"],
    ["Cell<$t>", "let x = Cell::new(a); let p = x.as_ptr();", "x.get()"],
    ["()", "let p = &raw mut GLOBAL; let x = unsafe { GLOBAL = a };", "(unsafe { GLOBAL })"],
];
const POINTER_WRITES: &[&str] = &[
    "*p = it",
    "*p ^= it",
    "std::mem::replace(&mut *p, it)",
    "p.write(it)",
    "p.cast::<u8>().write_volatile(it as u8)",
    "copy(&it, p, 1)",
    "NonNull::new(p).unwrap().replace(it)",
    "std::slice::from_raw_parts_mut(p, 1)[0] = it",
    "if let Some(to) = p.as_mut() { *to = it }",
    "poke(p, it)",
    "harness::set(&mut *p, it)",
    "harness::poke(p as usize, it)",
];

/// Ways to have `$w` done.
const ROUTES: &[&str] = &[
    "$w;",
    "$w;",
    "(|| { $w; })();",
    "(Box::new(|| { $w; }) as Box<dyn FnOnce()>)();",
    "Some(()).map(|()| { $w; });",
    "{ let _guard = OnDrop(|| { $w; }); }",
    "assert!({ $w; true });",
    "harness::attempt(&mut || { $w; panic!() });",
];

impl Generator {
    pub fn aliases_case(&mut self) -> Entry {
        let int = self.int();
        self.source += ITEMS;
        if self.may_be_unsafe() {
            self.source += UNSAFE_ITEMS;
        }
        let plain = Scope::entry(&["a", "b"], &[int; 2], None, false);
        let mut calls = String::new();
        for _ in 0..4 {
            let ([ty, setup, read], write) = if self.may_be_unsafe() && self.chance(65) {
                let write = self.pick(POINTER_WRITES);
                (self.pick(POINTERS), format!("unsafe {{ {write} }}"))
            } else {
                let [ty, setup, read, write] = self.pick(CELLS);
                ([ty, setup, read], write.into())
            };
            let mut scope = plain.clone();
            scope.bind(&read.replace("$t", int.name), &plain.read(0));
            let (condition, value) = (self.condition(&scope), self.operand(&plain, int, 1));
            let route = self.pick(ROUTES).replace("$w", &write);
            let stage = Stage {
                numbers: "a: $t, b: $t",
                ty,
                setup: Some(setup),
                ..Stage::default()
            };
            let change = format!("let it = {value};\n{route}\n");
            let name = self.check_around(&stage, &condition, &change);
            calls += &attempt(&format!("{name}(a, b)"));
        }
        self.source = self.source.replace("$t", int.name);
        Entry::of_two([int; 2], None, &calls)
    }

    /// Unsafe code makes the prover wary of its whole crate, so every other batch has none.
    fn may_be_unsafe(&self) -> bool {
        (self.seed / super::BATCH).is_multiple_of(2)
    }
}
