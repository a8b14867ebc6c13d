//! The process in which a function is called, so that a hang or an abort costs only that call.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use contract_prof_instrument::CheckId;
use contract_prof_instrument::support::HARNESS_VARIABLE;
use contract_prof_prover::{Shape, Value};

use super::syntax::Naming;
use crate::os::resources::confine;

/// A call that takes longer than this is taken to hang.
pub const LONGEST_CALL: Duration = Duration::from_secs(1);
const LONGEST_START: Duration = Duration::from_secs(30);
/// An allocation past this fails, and the process aborts.
const MOST_BYTES: u32 = 1 << 30;
/// Borrowed arguments are leaked, so a process is replaced after this many calls.
const MOST_CALLS: u32 = 10_000;

/// One function's harness, in an executable.
#[derive(Debug)]
pub struct Harness {
    pub executable: PathBuf,
    pub name: String,
    /// Where it runs, away from the user's files.
    pub folder: PathBuf,
    /// The way of naming items that compiled.
    pub naming: Naming,
}

/// What a harness says about one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Passed,
    /// It passed, and its quantifier met no item.
    Idle,
    False,
    /// It was being evaluated when the call ended.
    Open,
}

/// How a call ended.
#[derive(Debug)]
pub enum Reply {
    /// With these events in order of time, and perhaps with a panic.
    Ended(Vec<(Event, CheckId)>, Option<String>),
    Hung,
    /// With the end of the process.
    Died(ExitStatus),
}

/// Calls a harness, in a process that is replaced whenever it is lost.
pub struct Worker<'a> {
    harness: &'a Harness,
    process: Option<Process>,
}

struct Process {
    child: Child,
    socket: BufReader<UnixStream>,
    calls: u32,
}

impl<'a> Worker<'a> {
    pub fn new(harness: &'a Harness) -> Self {
        Worker {
            harness,
            process: None,
        }
    }

    /// Calls the function on a tuple of arguments. The error says why no process can be had.
    pub fn call(&mut self, shape: &Shape, input: &Value) -> Result<Reply, String> {
        let mut process = match self.process.take() {
            Some(process) if process.calls < MOST_CALLS => process,
            _ => Process::start(self.harness)
                .map_err(|error| format!("its executable does not start here ({error})"))?,
        };
        let mut request = String::new();
        write_numbers(shape, input, &mut request);
        request.push('\n');
        process.calls += 1;
        let sent = process.socket.get_ref().write_all(request.as_bytes());
        match sent.and_then(|()| process.line()) {
            Ok(line) => {
                self.process = Some(process);
                Ok(parse(&line))
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(Reply::Hung),
            Err(_) => process.end().map(Reply::Died).map_err(|it| it.to_string()),
        }
    }
}

fn write_numbers(shape: &Shape, value: &Value, out: &mut String) {
    let first = match value {
        Value::Bits(bits) => Some(*bits),
        Value::Case(case, _) => Some(*case as u128),
        Value::Parts(items) => shape.item().map(|_| items.len() as u128),
    };
    out.extend(first.map(|number| format!("{number} ")));
    (shape.parts(value)).for_each(|(shape, part)| write_numbers(shape, part, out));
}

fn parse(line: &str) -> Reply {
    let mut halves = line.trim_end_matches('\n').splitn(2, '\t');
    let event = |word: &str| {
        let (name, id) = word.split_once(':')?;
        let event = match name {
            "passed" => Event::Passed,
            "idle" => Event::Idle,
            "false" => Event::False,
            _ => Event::Open,
        };
        Some((event, CheckId(id.parse().ok()?)))
    };
    let events = halves
        .next()
        .unwrap_or_default()
        .split(' ')
        .filter_map(event);
    Reply::Ended(events.collect(), halves.next().map(str::to_owned))
}

impl Process {
    fn start(harness: &Harness) -> io::Result<Process> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(&harness.executable);
        command
            .env(HARNESS_VARIABLE, &harness.name)
            .current_dir(&harness.folder)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        confine(&mut command, MOST_BYTES);
        let mut process = Process {
            child: command.spawn()?,
            socket: BufReader::new(ours),
            calls: 0,
        };
        // The command holds their end, which would hide the end of the process.
        drop(command);
        process.set_timeout(LONGEST_START)?;
        process.line()?;
        process.set_timeout(LONGEST_CALL)?;
        Ok(process)
    }

    fn set_timeout(&self, timeout: Duration) -> io::Result<()> {
        let socket = self.socket.get_ref();
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))
    }

    fn line(&mut self) -> io::Result<String> {
        let mut line = String::new();
        self.socket.read_line(&mut line)?;
        match line.ends_with('\n') {
            true => Ok(line),
            false => Err(ErrorKind::UnexpectedEof.into()),
        }
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        self.child.kill()?;
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
