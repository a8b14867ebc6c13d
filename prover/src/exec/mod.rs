//! Symbolic execution of MIR: all paths at once, merged where they meet.
//!
//! It records what happens and proves nothing. Whatever it does not understand becomes a fresh
//! symbol and an [`Effect`], so a trace always covers every real execution.

mod address;
mod attempt;
mod blocks;
mod call;
mod constant;
mod contract;
mod exits;
mod focus;
mod loops;
mod marks;
mod memory;
mod names;
mod operators;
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
mod watch;
mod witness;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use contract_prof_instrument::{CheckId, ScopeId};
use rustc_hash::{FxHashMap, FxHashSet};

pub use contract::{Claim, ContractCall, execute_contract};
pub use focus::Focus;
pub use recursion::follows_reference_since;
pub use sort::{for_every_value, occurrences};
pub use state::BEHIND;
pub use trace::{Effect, Evaluation, Fact, Loop, Moment, Origin, Trace};
pub use watch::Watch;

use crate::flow::Flow;
use crate::index::{CallPoint, Index};
use crate::mir::{BlockId, Body, BodyId, Name, Program, Substitution, Ty};
use crate::term::{self, Key, Symbol, Term};
use call::Code;
use marks::OpenCheck;
use state::{Cell, State};
use trace::SymbolInfo;

/// The most work, in terms made, for one trace.
const MOST_WORK: u64 = 4_000_000;
/// Unrolled loops make terms that Z3 would not get through long before that.
const MOST_UNROLLED_WORK: u64 = 400_000;
/// A trace of everything that takes more than this is dearer than one for each check.
const MOST_TENTATIVE_WORK: u64 = 200_000;

/// A loop's cost in instructions, for weighing a guard against its check.
const LOOP_COST: u64 = 40;

/// How to execute.
#[derive(Clone, Default)]
pub struct Options {
    /// Unroll every loop so many times, instead of summarising it.
    pub unroll: Option<usize>,
    pub watch: Option<Watch>,
    /// The types that stand for the root's generic parameters, where they are fixed.
    pub instance: Substitution,
    /// Stop after this check, having run it on an arbitrary first parameter and an empty path.
    pub isolate: Option<CheckId>,
    /// Give the root's postconditions an arbitrary result in place of the real one.
    pub forgets_result: bool,
    /// Leave out what cannot come before these evaluations, and follow other calls less far.
    pub focus: Option<Focus>,
    /// Give up early, since a trace with a focus can take this one's place.
    pub is_tentative: bool,
}

/// Why execution cannot go on.
enum Stop {
    Unsupported(Name),
    TooLarge,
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
}

struct Executor<'a> {
    index: &'a Index<'a>,
    program: &'a Program,
    krate: usize,
    options: Options,
    trace: Trace,
    stack: Vec<Rc<Frame<'a>>>,
    codes: Vec<Code>,
    /// Memory that code we cannot see may hold a raw pointer to.
    exposed: BTreeSet<(Cell, Vec<Key>)>,
    /// Whether two values may own the same memory on the heap.
    has_shared_owner: bool,
    open_checks: Vec<OpenCheck>,
    scopes: Vec<(ScopeId, Symbol)>,
    open_loops: Vec<Symbol>,
    has_run_loop: bool,
    cost: u64,
    started_at: u64,
    work_limit: u64,
    /// The pure functions that some call has taken as unknown functions.
    opaque: FxHashSet<BodyId>,
    constants: FxHashMap<(BodyId, Substitution), Term>,
    /// The calls that were too large to follow. Loops would try each many times.
    too_large: FxHashSet<CallPoint>,
    sorted: Vec<sort::Sorted>,
    follows_unknown_reference: bool,
    is_unrolling_off: bool,
}

/// Executes a body on arbitrary arguments. The error says what is in the way.
pub fn execute(index: &Index, root: BodyId, options: Options) -> Result<Trace, String> {
    let instance = options.instance.clone();
    Executor::new(index, index.krate(root), options)
        .finish(root, |executor| executor.root(root, instance))
}

impl<'a> Executor<'a> {
    fn finish(
        mut self,
        root: BodyId,
        run: impl FnOnce(&mut Self) -> Run<()>,
    ) -> Result<Trace, String> {
        // The work limit is looked at between blocks, and one block can run away.
        match term::within(2 * (self.work_limit - self.started_at), || run(&mut self))
            .unwrap_or(Err(Stop::TooLarge))
        {
            Ok(()) | Err(Stop::Isolated) => Ok(self.trace),
            Err(Stop::Unsupported(what)) => Err(format!("the analysis does not cover {what}")),
            Err(Stop::TooLarge) => Err(format!(
                "`{}` is too large to analyse",
                self.program.info(root).name
            )),
        }
    }

    fn new(index: &'a Index<'a>, krate: usize, options: Options) -> Self {
        let most_work = match options.unroll {
            Some(_) => MOST_UNROLLED_WORK,
            None if options.is_tentative => MOST_TENTATIVE_WORK,
            None => MOST_WORK,
        };
        Executor {
            index,
            program: index.program,
            krate,
            options,
            trace: Trace::default(),
            stack: Vec::new(),
            codes: Vec::new(),
            exposed: BTreeSet::new(),
            has_shared_owner: false,
            open_checks: Vec::new(),
            scopes: Vec::new(),
            open_loops: Vec::new(),
            has_run_loop: false,
            cost: 0,
            started_at: term::work(),
            work_limit: term::work() + most_work,
            opaque: FxHashSet::default(),
            constants: FxHashMap::default(),
            too_large: FxHashSet::default(),
            sorted: Vec::new(),
            follows_unknown_reference: false,
            is_unrolling_off: false,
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
        let is_model = self.program.info(id).krate.is_none();
        let mut frame = Frame {
            depth: self.stack.len(),
            id,
            body,
            flow,
            substitution,
            calls,
            is_model,
            blocks: None,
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
    fn unknown(&mut self, what: impl Into<Name>) -> Term {
        self.fresh(Origin::Unknown(what.into(), Vec::new()))
    }

    fn moment(&self, state: &State) -> Moment {
        Moment {
            path: state.path.clone(),
            facts: self.trace.facts.len(),
        }
    }

    fn effect(&mut self, state: &State, what: impl Into<Name>, is_certain: bool) {
        self.trace.effects.push(Effect {
            path: state.path.clone(),
            what: what.into(),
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
