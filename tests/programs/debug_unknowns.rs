use std::fmt::{self, Display};

trait Shape {}
impl Shape for u8 {}
impl dyn Shape {
    fn is_traced(&self) -> bool {
        cfg!(debug_assertions)
    }
}

struct Label;
impl Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if cfg!(debug_assertions) {
            let _ = out.write_str("debug");
        }
        Ok(())
    }
}

trait Config {
    type Number;
}
impl Config for u8 {
    type Number = Number;
}
struct Number;
impl std::ops::Neg for <u8 as Config>::Number {
    type Output = bool;
    fn neg(self) -> bool {
        cfg!(debug_assertions)
    }
}

fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    let (traced, label, negated) = ((&1u8 as &dyn Shape).is_traced(), Label.to_string(), -Number);
    debug_assert!(traced); //~ off
    debug_assert!(label == "debug"); //~ off
    debug_assert!(negated); //~ off
}
// ---
// The types are too large to be followed.
type Four<T> = (T, T, T, T);
type Large = Option<Four<Four<Four<Four<Four<()>>>>>>;

struct Traced {
    #[cfg(debug_assertions)]
    _origin: u64,
}

fn size<T>() -> usize {
    size_of::<T>()
}

fn call<T>(code: impl Fn() -> bool) -> bool {
    code()
}

fn is_debug() -> bool {
    cfg!(debug_assertions)
}

fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    let (bytes, answer) = (size::<(Traced, Large)>(), call::<Large>(is_debug));
    debug_assert!(bytes > 8); //~ off
    debug_assert!(answer); //~ off
}
// ---
#[cfg(debug_assertions)]
macro_rules! template { () => { "mov {0:e}, 1" } }
#[cfg(not(debug_assertions))]
macro_rules! template { () => { "mov {0:e}, 0" } }

extern "C" fn release_only() {
    debug_assert!(std::hint::black_box(false)); //~ off
}

fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    let number: u32;
    unsafe { std::arch::asm!(template!(), out(reg) number, options(pure, nomem)) };
    debug_assert!(number == 1); //~ off
    if !cfg!(debug_assertions) {
        unsafe { std::arch::asm!("call {}", sym release_only, clobber_abi("C")) };
    }
}
// ---
fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    #[cfg(debug_assertions)]
    {
        extern "C" fn greet() {
            println!("hello");
        }
        #[used]
        #[unsafe(link_section = ".init_array")]
        static AT_START: extern "C" fn() = greet;
        assert!(std::hint::black_box(true)); //~ off
    }
}
// ---
fn main() {
    let is_known = std::hint::black_box(cfg!(debug_assertions));
    let mut hits = 1;
    if !is_known {
        #[cfg(debug_assertions)]
        {
            if hits > 0 { panic!("unknown") } else { unreachable!() }
        }
        hits = 0;
    }
    debug_assert!(hits == 1); //~ off
}
// ---
use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Wake, Waker};

#[cfg(debug_assertions)]
const MODE: &CStr = c"dev";
#[cfg(not(debug_assertions))]
const MODE: &CStr = c"prd";

static IS_WOKEN: AtomicBool = AtomicBool::new(false);
struct Task;
impl Wake for Task {
    fn wake(self: Arc<Self>) {
        IS_WOKEN.store(true, Relaxed);
    }
}

#[repr(u8)]
enum Level {
    #[cfg(debug_assertions)]
    Trace,
    Info,
    #[cfg(not(debug_assertions))]
    Quiet,
}

fn part(items: &[u8], at: usize) -> &[u8] {
    if cfg!(debug_assertions) { &items[..at] } else { &items[at..] }
}

fn main() {
    debug_assert!(std::hint::black_box(1) == 1); //~ on
    let waker = Waker::from(Arc::new(Task));
    if cfg!(debug_assertions) {
        waker.wake_by_ref();
    }
    let level: u8 = unsafe { std::mem::transmute(std::hint::black_box(Level::Info)) };
    let (mode, length) = (MODE.to_bytes()[0], part(&[1, 2, 3], 1).len());
    debug_assert!(IS_WOKEN.load(Relaxed)); //~ off
    debug_assert!(mode == b'd'); //~ off
    debug_assert!(level == 1); //~ off
    debug_assert!(length == 1); //~ off
}
// ---
use std::os::unix::process::CommandExt;

fn main() {
    if cfg!(debug_assertions) && std::hint::black_box(true) {
        let error = std::process::Command::new("true").exec();
        panic!("{error}");
    }
    println!("done");
    if cfg!(debug_assertions) {
        Some(0).map(std::process::exit);
    }
    debug_assert!(std::hint::black_box(false)); //~ off
}
// ---
#[repr(C)]
struct Pair(u32, u32);

fn both(pair: &Pair) -> &[u32] {
    let whole: *const Pair = pair;
    unsafe { std::slice::from_raw_parts(&raw const (*whole).0, 2) }
}

fn main() {
    let mut pair = Pair(0, 0);
    if cfg!(debug_assertions) {
        pair.1 = 1;
    }
    debug_assert!(both(&pair) == [0, 1]); //~ off
}
// ---
use std::task::{Context, Poll, Waker};

fn poll(future: impl std::future::Future<Output = u8>) -> Poll<u8> {
    std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop()))
}

fn by_blocks() -> Poll<u8> {
    match cfg!(debug_assertions) {
        true => poll(async { 1 }),
        false => poll(async { 8 }),
    }
}

fn by_closures() -> Poll<u8> {
    let (first, second) = (async || 1, async || 8);
    match cfg!(debug_assertions) {
        true => poll(first()),
        false => poll(second()),
    }
}

fn main() {
    let workers = by_blocks();
    debug_assert!(workers == Poll::Ready(1)); //~ off
    println!("{workers:?}");
    let workers = by_closures();
    debug_assert!(workers == Poll::Ready(1)); //~ off
    println!("{workers:?}");
}
// ---
struct Hook<F: ?Sized>(F);
struct Nested<F: ?Sized>(u8, Hook<F>);

fn main() {
    let hook: Box<Hook<dyn Fn(bool)>> = Box::new(Hook(|is_traced: bool| {
        debug_assert!(is_traced); //~ off
    }));
    (hook.0)(cfg!(debug_assertions));
    let mut calls = 0;
    let nested: &mut Nested<dyn FnMut()> = &mut Nested(0, Hook(|| calls += 1));
    if cfg!(debug_assertions) {
        (nested.1.0)();
    }
    debug_assert!(calls == 1); //~ off
}
// ---
extern "C" {
    static opterr: i32;
    static optopt: i32;
}
#[cfg(debug_assertions)]
use opterr as level;
#[cfg(not(debug_assertions))]
use optopt as level;

fn main() {
    let value = std::hint::black_box(unsafe { level });
    debug_assert!(value == 1); //~ off
}
// ---
struct Flicker(bool);
impl Iterator for Flicker {
    type Item = ();
    fn next(&mut self) -> Option<()> {
        self.0 = !self.0;
        self.0.then_some(())
    }
}
#[cfg(debug_assertions)]
impl std::iter::FusedIterator for Flicker {}

fn main() {
    let mut items = Flicker(true).fuse();
    let (_, second) = (items.next(), items.next());
    debug_assert!(second.is_none() || std::hint::black_box(true)); //~ off
}

// ---
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static COUNT: AtomicUsize = AtomicUsize::new(0);

fn count() {
    COUNT.fetch_add(1, Relaxed);
}

fn main() {
    let hook = std::hint::black_box(count as fn() as usize);
    debug_assert!(std::hint::black_box(true)); //~ on
    if cfg!(debug_assertions) {
        unsafe { std::mem::transmute::<usize, fn()>(hook)() }
    }
    debug_assert!(COUNT.load(Relaxed) == 1); //~ off
}

// ---
use std::{cell::Cell, mem::MaybeUninit};

union Either<'a> {
    cell: &'a Cell<u32>,
    bytes: MaybeUninit<usize>,
}

fn main() {
    let cell = Cell::new(0);
    let bytes = unsafe { Either { cell: &cell }.bytes };
    if cfg!(debug_assertions) {
        unsafe { Either { bytes }.cell.set(1) };
    }
    debug_assert!(cell.get() == 1); //~ off
}

// ---
struct Quits;

impl Drop for Quits {
    fn drop(&mut self) {
        std::process::exit(0)
    }
}

fn main() {
    debug_assert!(std::hint::black_box(true)); //~ on
    if cfg!(debug_assertions) {
        let _ = Quits;
        unreachable!()
    }
    debug_assert!(std::hint::black_box(false)); //~ off
}

// ---
fn main() {
    if cfg!(debug_assertions) {
        [0].into_iter().for_each(|it| std::process::exit(it));
        unreachable!()
    }
    debug_assert!(std::hint::black_box(false)); //~ off
}

// ---
#[export_name = "shared_level"]
static LEVEL: u8 = cfg!(debug_assertions) as u8;

extern "C" {
    #[link_name = "shared_level"]
    static r#type: u8;
}

fn main() {
    debug_assert!(unsafe { r#type } == 1); //~ off
}
