//! What executing one function symbolically leaves behind.

use std::collections::BTreeSet;

use contract_prof_instrument::{CheckId, ScopeId};

use super::Cause;
use super::pointer::follows_reference_since;
use crate::index::CallPoint;
use crate::mir::{BodyId, Name, Ty};
use crate::term::{Bounds, Key, Op, Symbol, Term};

/// Every execution of one function at once, with its callees written in.
#[derive(Default)]
pub struct Trace {
    pub symbols: Vec<SymbolInfo>,
    pub evaluations: Vec<Evaluation>,
    /// In order of time. A proof about one moment may use only the facts before it.
    pub facts: Vec<Fact>,
    /// The loops that have no closed form.
    pub loops: Vec<Loop>,
    pub effects: Vec<Effect>,
    /// The chains of calls whose last callee was not entered.
    pub unentered: Vec<Vec<CallPoint>>,
    /// Closures that may be called from code that was not entered.
    pub escaped: BTreeSet<BodyId>,
    /// Bodies that make a closure which cannot be told from another.
    pub unidentified: BTreeSet<BodyId>,
    /// What stands for the first parameter in an isolated check.
    pub isolated: Option<Symbol>,
    /// What stands for the root's result, if that was forgotten.
    pub result: Option<Symbol>,
    /// Where a loop outran the number of times that it was unrolled.
    pub cuts: Vec<Moment>,
    pub handovers: Vec<Handover>,
}

/// What a symbol stands for.
pub struct SymbolInfo {
    pub origin: Origin,
    /// The user's variable that holds it, with its type and the way to the symbol inside it.
    pub holder: Option<(Name, Ty, Vec<Key>)>,
    /// For a counter that its holder only moves with: the counter, given that the symbol is the holder.
    pub from_holder: Option<Term>,
}

pub enum Origin {
    /// The root's parameter at this position.
    Input(usize),
    /// How many times a loop has gone round.
    Counter,
    /// Something that a loop changes, at the start of an iteration.
    LoopState,
    /// Something that is not modelled, and the values that it was made from.
    Unknown(Cause, Vec<Term>),
}

/// A point in the execution.
#[derive(Clone, Default)]
pub struct Moment {
    /// The conditions under which it is reached.
    pub path: Vec<Term>,
    /// How many facts are known by then.
    pub facts: usize,
}

/// One place in the trace where a check runs.
#[derive(Clone)]
pub struct Evaluation {
    pub check: CheckId,
    pub body: BodyId,
    /// The calls that lead from the root to the check's function.
    pub calls: Vec<CallPoint>,
    pub at: Moment,
    /// What the body that holds it was called with.
    pub arguments: Vec<Term>,
    /// When it ends, with true.
    pub returns: Term,
    /// The effects that it may have.
    pub effects: Vec<Effect>,

    /// The first symbols of the loops that it is in.
    pub loops: Vec<Symbol>,
    /// Whether a loop has run before it, outside of checks.
    pub follows_loop: bool,
    /// Roughly, in machine instructions.
    pub cost: u64,
    /// For the root's scopes, the first symbol that was made after control last went through.
    pub scopes: Vec<(ScopeId, Symbol)>,
}

impl Evaluation {
    /// The conditions on the way to it, and its own.
    pub fn formulas(&self) -> impl Iterator<Item = &Term> {
        self.at.path.iter().chain([&self.returns])
    }

    /// The first symbol that was made since control last went through a scope.
    pub fn start_of(&self, scope: ScopeId) -> Option<Symbol> {
        let latest = self.scopes.iter().rfind(|(each, _)| *each == scope);
        latest.map(|(_, symbol)| *symbol)
    }

    /// When skipping it changes nothing.
    pub fn passes(&self) -> Term {
        self.returns
            .and(&Term::any(self.effects.iter().flat_map(|effect| effect.path.first())).not())
    }
}

/// Something that the rest of the program may notice.
#[derive(Clone)]
pub struct Effect {
    /// When it happens. In an [`Evaluation`] this is one term, relative to the check's start.
    pub path: Vec<Term>,
    pub cause: Cause,
    /// Whether it is known to be an effect, and is not just unknown.
    pub is_certain: bool,
}

impl Effect {
    /// One that an [`Evaluation`] has whichever way it goes.
    pub(super) fn always(cause: &str, is_certain: bool) -> Effect {
        Effect {
            path: vec![Term::bool(true)],
            cause: cause.into(),
            is_certain,
        }
    }
}

/// Something that is true of the subjects, and is worth knowing only where one of them comes up.
#[derive(Clone)]
pub struct Fact {
    pub subjects: Vec<Term>,
    /// The path on which it holds.
    pub reached: Vec<Term>,
    pub holds: Term,
    pub invariant: Option<InvariantUse>,
}

/// A state of a loop, in which whatever is found to be its invariant holds.
#[derive(Clone)]
pub struct InvariantUse {
    pub of: Symbol,
    /// The state, unless it is the loop's own symbols.
    pub state: Vec<(Symbol, Term)>,
}

/// A loop, as a step from any iteration to the next.
pub struct Loop {
    /// Its first symbol, which names it.
    pub id: Symbol,
    /// Whether it is in the root's own code, and not in a function that the root calls.
    pub is_own: bool,
    /// The symbol after those of its state.
    pub end: Symbol,
    pub entry: Moment,
    /// The end of an iteration that goes round again.
    pub repeat: Moment,
    pub variables: Vec<LoopVariable>,
    /// The closed forms of the integers that have one.
    pub counters: Vec<Term>,
}

pub struct LoopVariable {
    pub symbol: Symbol,
    pub initial: Term,
    pub next: Term,
}

/// A value of a watched type, at a moment when other code can get at it.
pub struct Handover {
    pub at: Moment,
    pub value: Term,
    pub by_unwinding: bool,
}

impl LoopVariable {
    /// The variable as the integer that the loop reads it as.
    pub fn as_read(&self) -> Option<Term> {
        let own = Term::symbol(self.symbol);
        (self.next)
            .find(&mut |term| (term.is_int() && *term.uncoerced() == own).then(|| term.clone()))
    }
}

impl Loop {
    /// Whether a term has a meaning at the loop's head: it is a function of the state there.
    pub fn can_say(&self, term: &Term) -> bool {
        term.is_closed() && term.predates(self.end) && !follows_reference_since(term, self.id)
    }

    /// Whether a read of the loop's state is within its bounds by type: it is a length,
    /// or the loop's own code makes it.
    pub fn vouches_for(&self, read: &Term) -> bool {
        let nexts = self.variables.iter().map(|variable| &variable.next);
        let mut own = nexts.chain(self.conditions()).chain(&self.counters);
        let is_length = *read.uncoerced().op() == Op::Field(Key::Len);
        (is_length && read.bounds().contains(&Bounds::of_width(63, false)))
            || own.any(|term| term.contains(|part| part == read))
    }

    pub fn initial_state(&self) -> Vec<(Symbol, Term)> {
        self.variables
            .iter()
            .map(|variable| (variable.symbol, variable.initial.clone()))
            .collect()
    }

    pub fn next_state(&self) -> Vec<(Symbol, Term)> {
        self.variables
            .iter()
            .map(|variable| (variable.symbol, variable.next.clone()))
            .collect()
    }

    /// The first and next values of its variables, and the path to the end of a round.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let states = self.variables.iter().flat_map(|it| [&it.initial, &it.next]);
        states.chain(&self.repeat.path)
    }

    /// The conditions for going round again.
    pub fn conditions(&self) -> &[Term] {
        &self.repeat.path[self.entry.path.len()..]
    }
}

/// The lengths of a trace's lists, to which it can be cut back.
#[derive(Clone, Copy)]
pub(super) struct Extent([usize; 8]);

impl Trace {
    pub fn next_symbol(&self) -> Symbol {
        Symbol(u32::try_from(self.symbols.len()).unwrap_or(u32::MAX))
    }

    pub fn info(&self, symbol: Symbol) -> Option<&SymbolInfo> {
        self.symbols.get(symbol.0 as usize)
    }

    /// The terms that say what its loops do and what its checks ask.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let of_loops = (self.loops.iter()).flat_map(|each| each.terms().chain(&each.counters));
        let of_checks = self.evaluations.iter().flat_map(Evaluation::formulas);
        of_loops
            .chain(of_checks)
            .chain(self.facts.iter().map(|fact| &fact.holds))
    }

    pub fn origin(&self, symbol: Symbol) -> Option<&Origin> {
        self.info(symbol).map(|info| &info.origin)
    }

    /// Whether a symbol stands for one of the root's parameters.
    pub fn is_input(&self, symbol: Symbol) -> bool {
        matches!(self.origin(symbol), Some(Origin::Input(_)))
    }

    pub(super) fn extent(&mut self) -> Extent {
        Extent(self.lists().map(|list| list.count()))
    }

    pub(super) fn cut_back(&mut self, extent: Extent) {
        (self.lists().into_iter().zip(extent.0)).for_each(|(list, count)| list.cut_back(count));
    }

    fn lists(&mut self) -> [&mut dyn List; 8] {
        [
            &mut self.symbols,
            &mut self.evaluations,
            &mut self.facts,
            &mut self.loops,
            &mut self.effects,
            &mut self.unentered,
            &mut self.cuts,
            &mut self.handovers,
        ]
    }
}

trait List {
    fn count(&self) -> usize;
    fn cut_back(&mut self, count: usize);
}

impl<T> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn cut_back(&mut self, count: usize) {
        self.truncate(count)
    }
}
