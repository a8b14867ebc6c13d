//! What every question about one build shares.

use std::sync::OnceLock;

use crate::contracts::Contracts;
use crate::cover::Traces;
use crate::exec::{FormGuesser, Options, Trace};
use crate::facts::Digests;
use crate::index::Index;
use crate::mir::reads::{self, Read};
use crate::proof::{Reasoner, Theorems};
use crate::smt::Limits;
use crate::term::Term;

/// One build, with the traces and theorems found so far. Threads can share it.
pub struct Engine<'a> {
    pub index: Index<'a>,
    pub(crate) traces: Traces,
    pub(crate) digests: Digests,
    contracts: OnceLock<Contracts>,
    theorems: Theorems,
    guess_form: FormGuesser,
}

impl<'a> Engine<'a> {
    /// `guess_form` is not trusted: each of its answers is proved by induction before it is used.
    pub fn new(index: Index<'a>, guess_form: FormGuesser) -> Self {
        Engine {
            index,
            traces: Traces::default(),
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
}
