//! The same thousand checks, each in a function of its own, under each profiler.

use std::any::Any;
use std::cell::RefCell;
use std::time::Instant;

use fastrace::collector::{Config, Reporter, SpanContext, SpanRecord};
use hdrhistogram::Histogram;
use tracing::{Id, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;

/// The evaluations in a batch, and the number of checks.
pub const BATCH: u64 = 1000;

pub trait Profiler {
    /// Enough for a few tenths of a second, so that starting up counts for each alike.
    const BATCHES: u64;

    /// Sets up the process, until the result is dropped.
    fn start() -> impl Any {}

    /// Sets up a thread for one batch.
    fn batch() -> impl Any {}

    fn evaluate_first(x: u64);

    fn evaluate_each(x: u64);
}

/// Defines the checks with the macro `$probed`, which is given a number, an argument and a check.
macro_rules! checks {
    ($probed:ident) => {
        #[inline(always)]
        fn evaluate_first(x: u64) {
            #[inline(never)]
            fn only(x: u64) {
                $probed!(1000, x, assert!(x > 0));
            }
            only(x);
        }

        fn evaluate_each(x: u64) {
            seq_macro::seq!(N in 0..1000 {
                #[inline(never)]
                fn check~N(x: u64) {
                    $probed!(N, x, assert!(x != N + 2));
                }
                check~N(x);
            });
        }
    };
}

pub struct Unprofiled;

macro_rules! unprofiled {
    ($number:literal, $x:ident, $check:expr) => {
        $check
    };
}

impl Profiler for Unprofiled {
    const BATCHES: u64 = 200_000;
    checks!(unprofiled);
}

pub struct ContractProf;

macro_rules! contract_prof {
    ($number:literal, $x:ident, $check:expr) => {
        let token = contract_prof_runtime::enter!($number);
        $check;
        contract_prof_runtime::leave!(token);
    };
}

impl Profiler for ContractProf {
    const BATCHES: u64 = 200_000;
    checks!(contract_prof);
}

/// Times one evaluation in `ONE_IN`.
pub struct Hotpath<const ONE_IN: u32>;

macro_rules! with_hotpath {
    ($number:literal, $x:ident, $check:expr) => {
        #[hotpath::measure]
        #[inline(always)]
        fn measured($x: u64) {
            $check
        }
        measured($x)
    };
}

impl<const ONE_IN: u32> Profiler for Hotpath<ONE_IN> {
    const BATCHES: u64 = 4000;
    checks!(with_hotpath);

    fn start() -> impl Any {
        let builder = hotpath::HotpathGuardBuilder::new("main").output_path("hotpath.txt");
        match ONE_IN {
            1 => builder.build(),
            _ => builder.time_sampling_rate(1.0 / f64::from(ONE_IN)).build(),
        }
    }
}

pub struct Fastrace;

macro_rules! with_fastrace {
    ($number:literal, $x:ident, $check:expr) => {
        let _span = fastrace::local::LocalSpan::enter_with_local_parent(stringify!($number));
        $check;
    };
}

impl Reporter for Fastrace {
    fn report(&mut self, _: Vec<SpanRecord>) {}
}

impl Profiler for Fastrace {
    const BATCHES: u64 = 2000;
    checks!(with_fastrace);

    fn start() -> impl Any {
        fastrace::set_reporter(Fastrace, Config::default());
    }

    fn batch() -> impl Any {
        let root = fastrace::Span::root("batch", SpanContext::random());
        (root.set_local_parent(), root)
    }
}

pub struct InstantHistogram;

thread_local! {
    static HISTOGRAMS: RefCell<Vec<Histogram<u64>>> =
        RefCell::new(vec![Histogram::new(1).unwrap(); BATCH as usize + 1]);
}

fn record(check: usize, start: Instant) {
    let ns = start.elapsed().as_nanos() as u64;
    HISTOGRAMS.with_borrow_mut(|histograms| histograms[check].record(ns).unwrap());
}

macro_rules! with_instant {
    ($number:literal, $x:ident, $check:expr) => {
        let start = Instant::now();
        $check;
        record($number, start);
    };
}

impl Profiler for InstantHistogram {
    const BATCHES: u64 = 4000;
    checks!(with_instant);
}

pub struct TracingSpan;

macro_rules! with_tracing {
    ($number:literal, $x:ident, $check:expr) => {
        let _span = tracing::info_span!(stringify!($number)).entered();
        $check;
    };
}

/// The least that a layer can do to time spans: all go in one histogram.
impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for TracingSpan {
    fn on_enter(&self, id: &Id, context: Context<S>) {
        let span = context.span(id).unwrap();
        span.extensions_mut().insert(Instant::now());
    }

    fn on_exit(&self, id: &Id, context: Context<S>) {
        record(0, *context.span(id).unwrap().extensions().get().unwrap());
    }
}

impl Profiler for TracingSpan {
    const BATCHES: u64 = 1000;
    checks!(with_tracing);

    fn start() -> impl Any {
        let subscriber = tracing_subscriber::registry().with(TracingSpan);
        tracing::subscriber::set_global_default(subscriber).unwrap();
    }
}
