//! What every question about one build shares.

use std::sync::{Arc, OnceLock};

use contract_prof_effects::Instance;
use contract_prof_instrument::CheckId;

use crate::Obstacle;
use crate::contracts::{Contracts, Part};
use crate::exec::{FormGuesser, Options, Trace, execute};
use crate::facts::{Digests, Facts};
use crate::index::Index;
use crate::memo::Memo;
use crate::mir::BodyId;
use crate::mir::reads::{self, Read};
use crate::proof::{Reasoner, Theorems};
use crate::request::{Extent, Request};
use crate::smt::Limits;
use crate::term::Term;

/// No more traces than this are kept for later goals.
const MOST_KEPT: usize = 256;

type Traced = Result<Arc<Trace>, Obstacle>;

/// One build, with the traces and theorems found so far. Threads can share it.
pub struct Engine<'a> {
    pub index: Index<'a>,
    traces: Memo<Request, Traced>,
    digests: Digests,
    contracts: OnceLock<Contracts>,
    theorems: Theorems,
    guess_form: FormGuesser,
}

impl<'a> Engine<'a> {
    /// `guess_form` is not trusted: each of its answers is proved by induction before it is used.
    pub fn new(index: Index<'a>, guess_form: FormGuesser) -> Self {
        Engine {
            index,
            traces: Memo::default(),
            digests: Digests::default(),
            contracts: OnceLock::new(),
            theorems: Theorems::default(),
            guess_form,
        }
    }

    /// The program's function contracts, which any body may make.
    pub fn contracts(&self) -> &Contracts {
        reads::note(Read::Everything);
        self.contracts.get_or_init(|| Contracts::of(&self.index))
    }

    /// A compiled copy of a check, if it is a predicate.
    pub fn first_copy(&self, check: CheckId) -> Option<&Part> {
        self.index.inventory.is_predicate(check).then_some(())?;
        let copies = self.contracts().predicates.get(&check)?;
        copies.as_ref().ok()?.first()
    }

    /// The options for an ordinary trace.
    pub fn options(&self) -> Options {
        Options {
            guess_form: Some(self.guess_form),
            ..Options::default()
        }
    }

    /// Proves formulas about a trace whose inputs meet the assumptions.
    pub fn reasoner<'t>(
        &'t self,
        trace: &'t Trace,
        assumptions: &'t [Term],
        limits: Limits,
    ) -> Reasoner<'t> {
        Reasoner::new(trace, assumptions, limits, &self.theorems)
    }

    /// Runs some questions on this thread, and gives all that they read.
    pub fn recording<T>(&self, questions: impl FnOnce() -> T) -> (T, Facts) {
        let (answer, reads) = reads::recording(questions);
        (answer, self.digests.facts(&self.index, &reads))
    }

    /// Whether the same questions would read just the same in this build.
    pub fn still_hold(&self, facts: &Facts) -> bool {
        self.digests.agree_with(&self.index, facts)
    }

    /// Traces are kept, since one serves many goals and is needed again to check what was found.
    pub(crate) fn trace(&self, request: Request) -> Traced {
        self.traces.limit(MOST_KEPT);
        self.traces.get(request.clone(), || {
            let mut options = Options {
                unroll: request.unroll,
                ranges: request.ranges,
                instance: request.instance,
                ..self.options()
            };
            match request.extent {
                Extent::Whole => {}
                Extent::WholeIfSmall => options.is_tentative = true,
                Extent::UpTo(focus) => options.focus = Some(focus),
                Extent::Isolated(focus) => {
                    (options.isolate, options.focus) = (Some(focus.check), Some(focus));
                }
                Extent::Watched(watch) => options.watch = Some(watch),
            }
            execute(&self.index, request.root, options).map(Arc::new)
        })
    }

    /// Whether all of a function can be traced at little cost.
    pub fn is_small(&self, root: BodyId, instance: &Instance) -> bool {
        let whole = Request {
            instance: instance.clone(),
            ..Request::of(root, Extent::WholeIfSmall)
        };
        self.trace(whole).is_ok()
    }
}
