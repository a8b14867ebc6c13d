//! A program that evaluates checks in awkward places. The tests put probes round each `assert!`,
//! and find checks and calls by the comments that end their lines.

#![feature(rustc_private)]

extern crate libc;

use std::alloc::{GlobalAlloc, Layout, System};
use std::future::Future;
use std::hint::black_box;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::task::{Context, Poll, Waker};
use std::{env, panic, process, thread};

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments[0].as_str() {
        "once" => repeat(1),
        "ending" => ending(&arguments[1]),
        "threads" => (0..2000).for_each(|_| thread::spawn(|| repeat(10)).join().unwrap()),
        "race" => race(),
        "forks" => forks(),
        "children" => children(),
        "unseen" => unseen(),
        "handler" => handler(),
        "unfinished" => unfinished(),
        "limited" => limited(),
        "sites" => sites(),
        "times" => times(),
        "shares" => shares(),
        "constant" => constant(),
        other => panic!("no scenario `{other}`"),
    }
}

#[inline(never)]
fn plain(n: u64) -> u64 {
    assert!(n < u64::MAX); // plain
    n + 1
}

fn repeat(times: u64) {
    (0..times).for_each(|n| _ = black_box(plain(black_box(n))));
}

/// Four threads count, and are still alive when the process ends.
fn ending(how: &str) {
    static DONE: std::sync::Barrier = std::sync::Barrier::new(5);
    for _ in 0..4 {
        thread::spawn(|| {
            repeat(100_000);
            DONE.wait();
            loop {
                thread::park();
            }
        });
    }
    DONE.wait();
    match how {
        "return" => {}
        "exit" => process::exit(3),
        "panic" => panic!("on purpose"),
        "abort" => process::abort(),
        signal => unsafe {
            // A shell's background job starts with SIGINT ignored.
            libc::signal(signal.parse().unwrap(), libc::SIG_DFL);
            libc::raise(signal.parse().unwrap());
        },
    }
}

/// Threads meet 256 expansions of one check, each for the first time and at about the same time.
fn race() {
    macro_rules! four_times {
        ($($code:tt)*) => { $($code)* $($code)* $($code)* $($code)* };
    }
    static ARRIVED: AtomicU64 = AtomicU64::new(0);
    fn meet() {
        let all_here = (ARRIVED.fetch_add(1, SeqCst) / 2 + 1) * 2;
        while ARRIVED.load(SeqCst) < all_here {
            thread::yield_now();
        }
    }
    macro_rules! check {
        () => {
            assert!(black_box(true)); // raced
        };
    }
    let work = || {
        four_times!(four_times!(four_times!(four_times!(meet(); check!();););););
    };
    thread::scope(|threads| _ = [threads.spawn(work), threads.spawn(work)]);
}

fn forks() {
    repeat(1000);
    let fork = |_| match unsafe { libc::fork() } {
        0 => {
            repeat(5_000_000);
            unsafe { libc::_exit(0) }
        }
        child => child,
    };
    let children: Vec<_> = (0..3).map(fork).collect();
    repeat(5_000_000);
    for child in children {
        unsafe { libc::waitpid(child, std::ptr::null_mut(), 0) };
    }
}

fn children() {
    let mut child = process::Command::new(env::current_exe().unwrap());
    child.arg("once");
    for _ in 0..75 {
        for mut running in [(); 4].map(|()| child.spawn().unwrap()) {
            running.wait().unwrap();
        }
    }
}

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

struct Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, SeqCst);
        if layout.size() == 12345 {
            assert!(black_box(layout.align()) == 1); // in allocator
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Prints what the first evaluation, and many more, changed.
fn unseen() {
    let observe = || {
        let free_descriptor = unsafe { libc::dup(0) };
        unsafe { libc::close(free_descriptor) };
        let errno = std::io::Error::last_os_error().raw_os_error();
        (ALLOCATIONS.load(SeqCst), errno, free_descriptor)
    };
    unsafe { libc::close(-1) };
    let before = observe();
    repeat(1_000_000);
    println!("{}", before == observe());

    // Values stay in registers and below the stack pointer while a sample is taken.
    let mix = |n: u64| juggle(n, n * 3, n * 5, n * 7, n * 11, n * 13, n as f64);
    println!("{}", (0..1000).all(|n| mix(black_box(n)) == 42 * n));

    black_box(Vec::<u8>::with_capacity(12345));
    struct Last;
    impl Drop for Last {
        fn drop(&mut self) {
            repeat(7);
        }
    }
    thread_local!(static LAST: Last = const { Last });
    let small = thread::Builder::new().stack_size(16 << 10);
    small.spawn(|| LAST.with(|_| ())).unwrap().join().unwrap();
}

#[inline(never)]
fn juggle(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, x: f64) -> u64 {
    let kept = black_box([a; 8]);
    assert!(a != u64::MAX); // juggled
    a + b + c + d + e + f + x as u64 + black_box(&kept)[0]
}

/// Prints how often a signal handler ran while the thread was busy with other checks.
fn handler() {
    static SIGNALS: AtomicU64 = AtomicU64::new(0);
    extern "C" fn on_signal(_: i32) {
        assert!(SIGNALS.fetch_add(1, SeqCst) < u64::MAX); // in handler
    }
    repeat(1);
    unsafe { libc::signal(libc::SIGALRM, on_signal as extern "C" fn(i32) as usize) };
    unsafe extern "C" {
        fn ualarm(first: u32, interval: u32) -> u32;
    }
    unsafe { ualarm(50, 50) };
    repeat(49_999_999);
    unsafe { libc::signal(libc::SIGALRM, libc::SIG_IGN) };
    println!("{}", SIGNALS.load(SeqCst));
}

/// Checks that panic, return, and finish on another thread.
fn unfinished() {
    fn returns() {
        assert!(if black_box(true) { return } else { true }); // returns
    }
    async fn awaits() {
        assert!(Yield(false).await); // awaits
    }
    panic::set_hook(Box::new(|_| ()));
    for _ in 0..100 {
        _ = panic::catch_unwind(|| plain(black_box(u64::MAX)));
        returns();
        let poll = |task: Pin<&mut _>| Future::poll(task, &mut Context::from_waker(Waker::noop()));
        let mut task = Box::pin(awaits());
        _ = poll(task.as_mut());
        _ = thread::spawn(move || poll(task.as_mut())).join();
        repeat(10_000);
    }
}

struct Yield(bool);

impl Future for Yield {
    type Output = bool;

    fn poll(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<bool> {
        if std::mem::replace(&mut self.0, true) {
            Poll::Ready(true)
        } else {
            Poll::Pending
        }
    }
}

/// The file may not grow past its first size.
fn limited() {
    repeat(1);
    let limit = libc::rlimit {
        rlim_cur: 1,
        rlim_max: 1,
    };
    unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) };
    static DONE: std::sync::Barrier = std::sync::Barrier::new(50);
    thread::scope(|threads| {
        for _ in 0..50 {
            threads.spawn(|| (repeat(1000), DONE.wait()));
        }
    });
}

fn sites() {
    #[inline(always)]
    fn inlined(n: u64) {
        assert!(n < u64::MAX); // inlined
    }
    #[inline(never)]
    fn in_closure(n: u64) {
        let body = || {
            assert!(n < u64::MAX); // in closure
        };
        black_box(&body as &dyn Fn())();
        black_box(());
    }
    #[inline(never)]
    fn jumps(n: u64) -> u64 {
        plain(n / 2) // tail call
    }
    for n in 0..50 {
        for _ in 0..3 {
            black_box(plain(black_box(n))); // often
        }
        black_box(jumps(black_box(n)));
        inlined(black_box(n)); // calls inlined
        in_closure(black_box(n)); // calls closure's function
    }
}

fn constant() {
    const fn halve(n: u64) -> u64 {
        assert!(n % 2 == 0); // in const fn
        n / 2
    }
    const FOUR: u64 = halve(8);
    black_box(halve(halve(halve(black_box(2 * FOUR)))));
}

fn shares() {
    let stir = |n: u64| (0..4).fold(n, |n, _| (n ^ n >> 7).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mut state = black_box(1);
    for _ in 0..15_000_000 {
        state = black_box(stir(stir(state)));
        assert!((state = stir(state), state != 0).1); // a third
        assert!(true); // empty
    }
}

/// Uses this much processor time, however busy the machine is.
fn spin(micros: i64) -> bool {
    let now = || {
        let mut time = libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        };
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        time.tv_sec * 1_000_000 + time.tv_nsec / 1000
    };
    let end = now() + micros;
    while now() < end {}
    true
}

fn times() {
    fn inner(micros: i64) -> bool {
        assert!(spin(micros)); // inner
        true
    }
    for _ in 0..20 {
        assert!(spin(1000) && (0..20).all(|_| inner(100))); // outer
        assert!(thread::sleep(std::time::Duration::from_millis(2)) == ()); // descheduled
    }
    for n in 0..4000 {
        assert!(spin(n / 80)); // growing
        assert!(n % 4 != 0 || spin(50)); // periodic
    }
}
