//! Symbolic execution of MIR: all paths at once, merged where they meet.
//!
//! It records what happens and proves nothing. Whatever it does not understand becomes a fresh
//! symbol and an [`Effect`], so a trace always covers every real execution.

mod aliases;
mod attempt;
mod blocks;
mod budget;
mod call;
mod cast;
mod cause;
mod closed_form;

mod codes;
mod constant;
mod containers;
mod contract;
mod exits;
mod focus;
mod loops;
mod marks;
mod memory;
mod names;
mod operators;
mod pointer;
mod prim;
mod pure;
mod recurrence;
mod recursion;
mod result;
mod root;
mod rvalue;
mod slot;
mod sort;
mod state;
mod table;
mod trace;
mod typing;
mod unknown;
mod unwind;
mod watch;
mod witness;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use contract_prof_instrument::CheckId;

pub use cause::{Cause, Gap};
pub use closed_form::{FormGuesser, Recurrence};
pub use contract::{Claim, ContractCall, execute_contract};
pub use focus::Focus;
pub use pointer::BEHIND;
pub use sort::{for_every_value, occurrences};
pub use trace::{Effect, Evaluation, Fact, Loop, LoopVariable, Moment, Origin, Trace};
pub use watch::Watch;

use crate::Obstacle;
use crate::flow::Flow;
use crate::index::{CallPoint, Index};
use crate::mir::{BlockId, Body, BodyId, CrateId, Name, Program, Substitution, Ty, Unwind};
use crate::term::{self, Bounds, Term};
use state::State;
use trace::SymbolInfo;
use unwind::Phase;

/// A loop's cost in instructions, for weighing a guard against its check.
const LOOP_COST: u64 = 40;

/// How to execute.
#[derive(Clone, Default)]
pub struct Options {
    /// Unroll every loop so many times, instead of summarising it.
    pub unroll: Option<usize>,
    /// Leave out the executions in which one of these inputs lies outside its range.
    pub ranges: Vec<(Term, Bounds)>,
    pub watch: Option<Arc<Watch>>,
    /// The types that stand for the root's generic parameters, where they are fixed.
    pub instance: contract_prof_effects::Instance,
    /// Stop after this check, having run it on an arbitrary first parameter and an empty path.
    pub isolate: Option<CheckId>,
    /// Give the root's postconditions an arbitrary result in place of the real one.
    pub forgets_result: bool,
    /// Leave out what cannot come before these evaluations, and follow other calls less far.
    pub focus: Option<Focus>,
    /// Give up early, since a trace with a focus can take this one's place.
    pub is_tentative: bool,
    /// Without one, only plain counters get closed forms.
    pub guess_form: Option<FormGuesser>,
}

/// Why execution cannot go on.
enum Stop {
    Unsupported(Name),
    TooLarge,
    /// A model has given up, and so do the models that called it.
    Unmodelled,
    /// The check of [`Options::isolate`] has run.
    Isolated,
}

type Run<T> = Result<T, Stop>;

fn unsupported<T>(what: impl Into<Name>) -> Run<T> {
    Err(Stop::Unsupported(what.into()))
}

/// One activation of a body.
struct Frame<'a> {
    depth: usize,
    id: BodyId,
    body: &'a Body,
    flow: Arc<Flow>,
    substitution: Substitution,
    /// The calls of workspace functions that lead here. A closure has those of its maker.
    calls: Vec<CallPoint>,
    is_model: bool,
    /// The only blocks that are run, unless all are.
    blocks: Option<BTreeSet<BlockId>>,
    /// What it was called with.
    arguments: OnceCell<Vec<Term>>,
    /// Where a panic of the step that it is at would go.
    unwind: Cell<Unwind>,
}

/// The parts of one symbolic execution. Each keeps its own state; `attempt.rs` says which roll back.
struct Executor<'a> {
    index: &'a Index<'a>,
    program: &'a Program,
    krate: CrateId,
    options: Options,
    trace: Trace,
    stack: Vec<Rc<Frame<'a>>>,
    phase: Phase,
    /// Roughly, the machine instructions run so far.
    cost: u64,
    aliases: aliases::Aliases,
    budget: budget::Budget,
    checks: marks::Checks,
    codes: codes::Codes,
    constants: constant::Constants,
    loops: loops::Loops,
    purity: recursion::Purity,
    sorted: Vec<sort::Sorted>,
}

/// Executes a body on arbitrary arguments. The error says what is in the way.
pub fn execute(index: &Index, root: BodyId, options: Options) -> Result<Trace, Obstacle> {
    let instance = options.instance.clone();
    Executor::new(index, instance.seen_from(index.program, root), options)
        .finish(root, |executor| executor.root(root, instance.types))
}

impl<'a> Executor<'a> {
    fn finish(
        mut self,
        root: BodyId,
        run: impl FnOnce(&mut Self) -> Run<()>,
    ) -> Result<Trace, Obstacle> {
        // The work limit is looked at between blocks, and one block can run away.
        let ran = term::within(2 * self.budget.left(), || run(&mut self));
        let function = self.program.info(root).name.clone();
        match ran.unwrap_or(Err(Stop::TooLarge)) {
            Ok(()) | Err(Stop::Isolated) => Ok(self.trace),
            Err(Stop::Unsupported(what)) => Err(Obstacle::Unsupported { what, function }),
            Err(Stop::Unmodelled) => Err(Obstacle::Unsupported {
                what: attempt::UNMODELLED.into(),
                function,
            }),
            Err(Stop::TooLarge) => Err(Obstacle::TooLarge { function }),
        }
    }

    fn new(index: &'a Index<'a>, krate: CrateId, options: Options) -> Self {
        Executor {
            index,
            program: index.program,
            krate,
            budget: budget::Budget::of(&options),
            options,
            trace: Trace::default(),
            stack: Vec::new(),
            phase: Phase::Normal,
            cost: 0,
            aliases: Default::default(),
            checks: Default::default(),
            codes: Default::default(),
            constants: Default::default(),
            loops: Default::default(),
            purity: Default::default(),
            sorted: Vec::new(),
        }
    }

    fn frame(
        &self,
        id: BodyId,
        substitution: Substitution,
        calls: Vec<CallPoint>,
    ) -> Run<Rc<Frame<'a>>> {
        let body = self.program.body(id).or_else(unsupported)?;
        let flow = self.index.flow(id, body).or_else(unsupported)?;
        let is_model = self.index.is_model(id);
        let mut frame = Frame {
            depth: self.stack.len(),
            id,
            body,
            flow,
            substitution,
            calls,
            is_model,
            blocks: None,
            arguments: OnceCell::new(),
            unwind: Cell::new(Unwind::Continue),
        };
        frame.blocks = self.blocks_before_focus(&frame);
        Ok(Rc::new(frame))
    }

    /// A type of the frame's body, as it is in this activation.
    fn ty(&self, frame: &Frame, ty: &Ty) -> Ty {
        match ty {
            Ty::Bool | Ty::Int(_) => ty.clone(),
            _ if frame.substitution.0.is_empty() => ty.clone(),
            _ => self.program.substitute(self.krate, ty, &frame.substitution),
        }
    }

    fn fresh(&mut self, origin: Origin) -> Term {
        let symbol = self.trace.next_symbol();
        self.trace.symbols.push(SymbolInfo {
            origin,
            holder: None,
            from_holder: None,
        });
        Term::symbol(symbol)
    }

    /// A value about which nothing is known, because of `what`.
    fn unknown(&mut self, what: impl Into<Cause>) -> Term {
        self.fresh(Origin::Unknown(what.into(), Vec::new()))
    }

    fn moment(&self, state: &State) -> Moment {
        Moment {
            path: state.path.clone(),
            facts: self.trace.facts.len(),
        }
    }

    fn effect(&mut self, state: &State, cause: impl Into<Cause>, is_certain: bool) {
        self.trace.effects.push(Effect {
            path: state.path.clone(),
            cause: cause.into(),
            is_certain,
        });
    }

    fn fact(&mut self, reached: &[Term], subjects: Vec<Term>, holds: Term) {
        self.trace.facts.push(Fact {
            subjects,
            reached: reached.to_vec(),
            holds,
            invariant: None,
        });
    }

    /// Runs something that is no step of the program: its loops are summarised and nothing is watched.
    fn plainly<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (unroll, watch) = (self.options.unroll.take(), self.options.watch.take());
        let result = run(self);
        (self.options.unroll, self.options.watch) = (unroll, watch);
        result
    }
}
