// The values that the examples are written in. Each run draws them from a seed, and lays them out
// in memory in one of two ways.
#![feature(core_intrinsics, fn_traits, hint_must_use, libstd_sys_internals, print_internals, rt)]
#![feature(never_type, panic_internals, thread_local_internals, try_trait_v2)]

use std::alloc::Layout;
use std::borrow::{Borrow, Cow};
use std::cell::{Cell, OnceCell, RefCell, UnsafeCell};
use std::collections::*;
use std::fmt::{Debug, Display, Formatter, Write as _};
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::hint::black_box;
use std::io::{self, Cursor, Read, Write};
use std::iter::once;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::net::Ipv4Addr;
use std::num::NonZero;
use std::ops::*;
use std::path::Path;
use std::pin::Pin;
use std::ptr::NonNull;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::atomic::{Ordering::Relaxed, *};
use std::sync::{Arc, Mutex, OnceLock, RwLock};
use std::time::{Duration, Instant, SystemTime};

static SEED: AtomicU64 = AtomicU64::new(0);
/// How much room is left unused in each collection.
static SLACK: AtomicUsize = AtomicUsize::new(0);
/// The families of traits that were called since the last sample was made.
static CALLED: Mutex<Vec<&str>> = Mutex::new(Vec::new());
/// What had been called when the example had its value.
static SEEN: Mutex<Vec<&str>> = Mutex::new(Vec::new());
static COUNTER: AtomicUsize = AtomicUsize::new(7);

thread_local! {
    static LOCAL: Cell<i32> = Cell::new(7);
    static GUARDED: RefCell<i32> = RefCell::new(7);
    static CELL: &'static Cell<i32> = Box::leak(Box::new(Cell::new(7)));
    static BORROWABLE: &'static RefCell<i32> = Box::leak(Box::new(RefCell::new(7)));
}

fn note(family: &'static str) {
    CALLED.lock().unwrap().push(family);
}

/// Makes a sample without its spies being heard.
fn quietly<T>(make: impl FnOnce() -> T) -> T {
    let before = CALLED.lock().unwrap().clone();
    let value = make();
    *CALLED.lock().unwrap() = before;
    value
}

fn finish<T>(value: T) -> T {
    *SEEN.lock().unwrap() = CALLED.lock().unwrap().clone();
    value
}

fn keep<T>(value: T) -> T {
    value
}

fn drop_borrower<T>(value: T) -> T {
    assert!(!std::mem::needs_drop::<T>() || std::any::type_name::<T>().contains("cell::Ref"));
    value
}

struct Shown<'a, T>(&'a T);

trait AsDebug {
    fn show(&self) -> String;
}

impl<T: Debug> AsDebug for &Shown<'_, T> {
    fn show(&self) -> String {
        format!("{:?}", self.0)
    }
}

trait AsNothing {
    fn show(&self) -> String {
        String::new()
    }
}

impl<T> AsNothing for Shown<'_, T> {}

/// A value that notes each use of its traits.
pub struct Spy(u8);

impl PartialEq for Spy {
    fn eq(&self, other: &Spy) -> bool {
        note("Eq");
        self.0 == other.0
    }
}

impl Eq for Spy {}

impl PartialOrd for Spy {
    fn partial_cmp(&self, other: &Spy) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Spy {
    fn cmp(&self, other: &Spy) -> std::cmp::Ordering {
        note("Ord");
        self.0.cmp(&other.0)
    }
}

impl Hash for Spy {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        note("Hash");
        self.0.hash(hasher);
    }
}

impl Clone for Spy {
    fn clone(&self) -> Spy {
        note("Clone");
        Spy(self.0)
    }
}

impl Default for Spy {
    fn default() -> Spy {
        note("Default");
        Spy(0)
    }
}

impl Debug for Spy {
    fn fmt(&self, out: &mut Formatter) -> std::fmt::Result {
        note("Format");
        Debug::fmt(&self.0, out)
    }
}

impl Display for Spy {
    fn fmt(&self, out: &mut Formatter) -> std::fmt::Result {
        Debug::fmt(self, out)
    }
}

impl Drop for Spy {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            note("Drop");
        }
    }
}

fn pick<T: Copy>(choices: &[T]) -> T {
    let seed = SEED.load(Relaxed).wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    SEED.store(seed, Relaxed);
    choices[(seed >> 33) as usize % choices.len()]
}

fn n() -> i32 {
    pick(&[0, 1, -1, 2, 10, i32::MIN, i32::MAX])
}

fn u() -> u32 {
    pick(&[0, 1, 2, 10, 32, 97, u32::MAX])
}

fn x() -> f64 {
    pick(&[0.0, -0.0, 1.5, -2.0, f64::INFINITY, f64::NAN, f64::MAX])
}

fn at() -> usize {
    pick(&[0, 1, 2, 3, 9])
}

fn letter() -> char {
    pick(&['a', 'Z', ' ', '\n', '7', 'é', '\u{10FFFF}'])
}

fn spy() -> Spy {
    Spy(pick(&[0, 1, 2, 3, 4, 5]))
}

fn maybe() -> Option<Spy> {
    pick(&[true, false]).then(spy)
}

fn outcome() -> Result<Spy, Spy> {
    if pick(&[true, false]) { Ok(spy()) } else { Err(spy()) }
}

fn is_odd(spy: &Spy) -> bool {
    note("Fn");
    spy.0 % 2 == 1
}

fn key(spy: &Spy) -> Spy {
    note("Fn");
    Spy(spy.0 / 2)
}

fn order(left: &Spy, right: &Spy) -> std::cmp::Ordering {
    note("Fn");
    left.0.cmp(&right.0)
}

fn several<T>(make: fn() -> T) -> Vec<T> {
    let count = at();
    let mut all = Vec::with_capacity(count + SLACK.load(Relaxed));
    all.extend((0..count).map(|_| make()));
    all
}

fn list() -> Vec<Spy> {
    several(spy)
}

fn each() -> std::vec::IntoIter<Spy> {
    list().into_iter()
}

fn bytes() -> Vec<u8> {
    several(|| u() as u8)
}

fn text() -> String {
    let mut text = String::with_capacity(SLACK.load(Relaxed));
    text.extend(several(letter));
    text
}

fn queue() -> VecDeque<Spy> {
    let mut queue = VecDeque::from(list());
    if SLACK.load(Relaxed) > 0 && !queue.is_empty() {
        queue.rotate_right(1);
        queue.make_contiguous().rotate_left(1);
        let first = queue.pop_front().unwrap();
        queue.push_front(first);
    }
    queue
}

fn heap() -> BinaryHeap<Spy> {
    quietly(|| list().into())
}

fn tree() -> BTreeMap<Spy, Spy> {
    quietly(|| each().map(|key| (key, spy())).collect())
}

fn tree_set() -> BTreeSet<Spy> {
    quietly(|| each().collect())
}

fn table() -> HashMap<Spy, Spy> {
    quietly(|| tree().into_iter().collect())
}

fn set() -> HashSet<Spy> {
    quietly(|| each().collect())
}

/// Names a type that only a formatter leads to.
fn formatter<T>(_: fn(&'static mut Formatter<'static>) -> T) -> Option<T> {
    None
}

fn pointer() -> *mut u8 {
    Box::leak(Box::new([7; 4])).as_mut_ptr()
}

fn cell() -> &'static Cell<i32> {
    CELL.with(|it| *it)
}

fn borrowable() -> &'static RefCell<i32> {
    BORROWABLE.with(|it| *it)
}

fn counter() -> &'static AtomicUsize {
    &COUNTER
}

#[cfg(target_arch = "x86_64")]
fn lanes() -> std::arch::x86_64::__m128i {
    unsafe { std::mem::transmute([n(), n(), n(), n()]) }
}

#[cfg(target_arch = "x86_64")]
fn wide() -> std::arch::x86_64::__m256i {
    unsafe { std::mem::transmute([lanes(), lanes()]) }
}

/// The payload of the panic that ends an example which this processor cannot run.
struct Unsupported;

#[cfg(target_arch = "x86_64")]
fn needs(feature: &str) {
    let is_there = match feature {
        "avx2" => is_x86_feature_detected!("avx2"),
        _ => is_x86_feature_detected!("sse4.2"),
    };
    if !is_there {
        std::panic::panic_any(Unsupported);
    }
}

