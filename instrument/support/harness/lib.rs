//! Calls one function on the arguments that `falsify` sends, and reports on its contracts.
//!
//! A request is a line of numbers. The reply is a line of words that say what became of the checks
//! (`passed:ID`, `idle:ID`, `false:ID`, `open:ID`), then a tab and a message if there was a panic.
//! Both go through standard input, which is a socket, so the function is free to print.

pub extern crate std;

use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Holds the name of the harness that is to run.
const VARIABLE: &str = "CONTRACT_PROF_HARNESS";

/// Declares a harness. It runs before `main`, so it needs no path to it, and nothing else of the
/// program is started.
#[macro_export]
macro_rules! harness {
    ($name:literal, $call:expr) => {
        const _: () = {
            #[used]
            #[unsafe(link_section = ".init_array")]
            static __CONTRACT_PROF_START: extern "C" fn() = __contract_prof_start;

            extern "C" fn __contract_prof_start() {
                #[allow(unused_imports)]
                use $crate::std;
                $crate::serve($name, $call)
            }
        };
    };
}

/// The numbers that spell one call's arguments.
pub struct Input(std::vec::IntoIter<u128>);

impl Input {
    /// The bits of a scalar, the position of a variant, or a length.
    pub fn number(&mut self) -> u128 {
        self.0.next().expect("a request is complete")
    }

    /// A character.
    pub fn char(&mut self) -> char {
        char::from_u32(self.number() as u32).expect("a request holds only characters")
    }

    /// A length, and that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.number()).map(|_| item(self)).collect()
    }
}

/// A reference that fits any lifetime. The process is replaced before these add up.
pub fn leak<'a, T>(value: T) -> &'a mut T {
    Box::leak(Box::new(value))
}

/// What has become of the checks during one call.
struct Log {
    /// Those that have begun and not ended, outermost first.
    open: Vec<u64>,
    /// Each word and check once, in order of time.
    events: Vec<(&'static str, u64)>,
    panic: String,
}

fn log() -> MutexGuard<'static, Log> {
    static LOG: Mutex<Log> = Mutex::new(Log {
        open: Vec::new(),
        events: Vec::new(),
        panic: String::new(),
    });
    LOG.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens a check.
pub fn begin(check: u64) {
    log().open.push(check);
}

/// Closes a check. It `was_idle` if it has a quantifier, and that met no item.
pub fn end(check: u64, passed: bool, was_idle: bool) -> bool {
    let mut log = log();
    if let Some(position) = log.open.iter().rposition(|&open| open == check) {
        log.open.truncate(position);
    }
    let word = match (passed, was_idle) {
        (true, false) => "passed",
        (true, true) => "idle",
        (false, _) => "false",
    };
    if !log.events.contains(&(word, check)) {
        log.events.push((word, check));
    }
    passed
}

/// If this harness is the one that is wanted, answers requests until they end, and exits.
pub fn serve(name: &'static str, call: fn(&mut Input)) {
    // The command looks for the name in the executable, so it must stay there as text.
    if std::env::var_os(VARIABLE).is_some_and(|wanted| wanted == std::hint::black_box(name)) {
        std::process::exit(answer_all(call).is_err().into());
    }
}

fn answer_all(call: fn(&mut Input)) -> std::io::Result<()> {
    let socket = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    std::panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref().copied());
        let message = message.unwrap_or("a panic");
        log().panic = message.replace('\n', " ");
    }));
    (&socket).write_all(b"ready\n")?;
    for request in BufReader::new(&socket).lines() {
        let numbers: Vec<u128> = request?.split(' ').flat_map(str::parse).collect();
        let returned = std::panic::catch_unwind(|| call(&mut Input(numbers.into_iter())));
        let Log {
            open,
            events,
            panic,
        } = &mut *log();
        let words = (events.drain(..)).chain(open.drain(..).map(|check| ("open", check)));
        let mut reply: String = words.map(|(word, id)| format!("{word}:{id} ")).collect();
        if returned.is_err() {
            reply = format!("{reply}\t{panic}");
        }
        (&socket).write_all((reply + "\n").as_bytes())?;
    }
    Ok(())
}
