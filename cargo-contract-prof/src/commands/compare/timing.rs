//! Times builds as cargo runs them, with its runner and its environment.

use std::process::{Command, ExitStatus, Stdio};

use anyhow::Result;

use crate::os::resources::time_of_children;
use crate::process::Running;
use crate::ui;

/// One build that is ready to be timed.
pub struct Contender {
    /// Runs it.
    pub launch: Command,
    /// Does all that `launch` does before the program starts.
    pub rehearsal: Command,
}

/// One run of one build.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Its processor time.
    pub ns: f64,
    /// Of its stdout.
    pub output: blake3::Hash,
    /// How it ended.
    pub status: ExitStatus,
}

/// The runs of one build, quickest first.
#[derive(Clone, Debug)]
pub struct Runs(Vec<Sample>);

/// How much longer one build takes than another.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub ns: f64,
    /// A difference of less than this says nothing.
    pub noise_ns: f64,
}

impl Difference {
    pub fn is_clear(self) -> bool {
        self.ns.abs() > self.noise_ns
    }
}

impl Runs {
    pub fn new(mut samples: Vec<Sample>) -> Runs {
        samples.sort_by(|a, b| a.ns.total_cmp(&b.ns));
        Runs(samples)
    }

    pub fn samples(&self) -> &[Sample] {
        &self.0
    }

    /// Whatever else the machine does only ever adds time, so this is the best estimate.
    pub fn least(&self) -> f64 {
        self.0[0].ns
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2].ns
    }

    pub fn most(&self) -> f64 {
        self.0[self.0.len() - 1].ns
    }

    /// How much longer it takes than another.
    pub fn over(&self, other: &Runs) -> Difference {
        /// Two builds of the same code differ by about this share, through their layout alone.
        const LAYOUT: f64 = 0.01;
        /// Cargo's own time, which is taken off, varies by about this much.
        const LAUNCH_NS: f64 = 1e6;
        // Either one may have had a lucky run, or none.
        let spreads = [self, other].map(|it| it.median() - it.least());
        let floor = LAUNCH_NS + LAYOUT * self.least().max(other.least());
        Difference {
            ns: self.least() - other.least(),
            noise_ns: floor.max(spreads.into_iter().sum()),
        }
    }
}

/// Runs the contenders in turns, so that a change in the machine's load hits all alike.
pub fn race(contenders: &mut [Contender], rounds: u32) -> Result<Vec<Runs>> {
    let bar = ui::progress("Timing", Some(rounds as usize * contenders.len()));
    let mut all = vec![(Vec::new(), f64::INFINITY); contenders.len()];
    for _ in 0..rounds {
        for (contender, (samples, cargo_ns)) in contenders.iter_mut().zip(&mut all) {
            *cargo_ns = cargo_ns.min(sample(&mut contender.rehearsal)?.ns);
            samples.push(sample(&mut contender.launch)?);
            bar.inc(1);
        }
    }
    let without_cargo = |(mut samples, cargo_ns): (Vec<Sample>, f64)| {
        samples
            .iter_mut()
            .for_each(|it| it.ns = (it.ns - cargo_ns).max(0.0));
        Runs::new(samples)
    };
    Ok(all.into_iter().map(without_cargo).collect())
}

fn sample(command: &mut Command) -> Result<Sample> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let before = time_of_children()?;
    let mut running = Running::start(command)?;
    let output = blake3::Hasher::new()
        .update_reader(running.stdout())?
        .finalize();
    let status = running.wait()?;
    let ns = (time_of_children()? - before).as_nanos() as f64;
    Ok(Sample { ns, output, status })
}
