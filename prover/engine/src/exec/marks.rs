//! Turns what runs between a check's marks into an [`Evaluation`].

use std::collections::BTreeSet;

use contract_prof_instrument::{CheckId, ScopeId};

use super::call::Calling;
use super::pointer::{Cell, cell, target};
use super::state::State;
use super::trace::{Effect, Evaluation};
use super::{Executor, Frame, Origin, Run, Stop, unsupported};
use crate::index::Mark;
use crate::mir::{
    Block, BlockId, BodyKind, Call, Local, Operand, Place, Projection, Rvalue, Terminator, Ty,
};
use crate::term::{Symbol, Term};

const OUTER_CHANGE: &str = "a change to a variable that outlives it";

/// The checks that have begun and not ended, and the scopes that control has gone through.
#[derive(Default)]
pub(super) struct Checks {
    open: Vec<OpenCheck>,
    scopes: Vec<(ScopeId, Symbol)>,
}

/// How many there are of each.
#[derive(Clone, Copy)]
pub(super) struct Extent(usize, usize);

impl Checks {
    pub fn is_any_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Whether a value is newer than the running check. If it is a reference, its target may be older.
    pub fn is_made_inside(&self, value: &Term) -> bool {
        (self.open.first()).is_some_and(|outermost| !value.predates(outermost.first_symbol))
    }

    /// A term leaves out addresses, the contents of cells and more. So a write may change a value
    /// though its term stays the same.
    pub fn note_write(&mut self, cell: &Cell) {
        for open in &mut self.open {
            open.written.insert(cell.clone());
        }
    }

    pub fn extent(&self) -> Extent {
        Extent(self.open.len(), self.scopes.len())
    }

    /// Gives up on the ends of the checks that have begun since, whose function has returned.
    pub fn abandon_since(&mut self, Extent(open, _): Extent) {
        self.open.truncate(open);
    }

    pub fn cut_back(&mut self, extent: Extent) {
        self.abandon_since(extent);
        self.scopes.truncate(extent.1);
    }
}

struct OpenCheck {
    depth: usize,
    /// The block of its first mark.
    block: BlockId,
    evaluation: usize,
    before: State,
    first_symbol: Symbol,
    effects: usize,
    /// What it has written to on any path, whatever the value.
    written: BTreeSet<Cell>,
    cost: u64,
}

impl Executor<'_> {
    /// Runs a mark, and gives its result.
    pub(super) fn mark(
        &mut self,
        calling: &Calling,
        state: &mut State,
        mark: Mark,
        call: &Call,
        arguments: &[Term],
    ) -> Run<Term> {
        let Some(next) = call.target else {
            return unsupported("a mark that does not return");
        };
        let (frame, edge) = (calling.frame, [calling.point.block, next]);
        match (mark, arguments) {
            (Mark::Begin(check), _) => {
                self.begin(frame, state, check, edge)?;
                Ok(Term::bool(true))
            }
            (Mark::End(check), [_, passed]) => {
                self.end(frame, state, check, edge, &passed.as_bool())?;
                Ok(passed.clone())
            }
            (Mark::EndCapture(check), [_, _]) => {
                self.end(frame, state, check, edge, &Term::bool(true))?;
                Ok(Term::undefined())
            }
            (Mark::Scope(scope), _) => {
                // A poll that resumes inside the scope has not gone through it, and a future that held
                // a flag would not be `Sync`.
                let is_resumable = self.program.info(frame.id).kind == BodyKind::Coroutine;
                if frame.calls.is_empty() && !is_resumable {
                    // A symbol of its own tells this pass through the scope from any other.
                    self.checks.scopes.push((scope, self.trace.next_symbol()));
                    self.fresh(Origin::Counter);
                }
                Ok(Term::undefined())
            }
            _ => unsupported("a damaged mark"),
        }
    }

    fn is_isolated(&self, frame: &Frame, check: CheckId) -> bool {
        self.options.isolate == Some(check) && frame.calls.is_empty()
    }

    pub(super) fn begin(
        &mut self,
        frame: &Frame,
        state: &mut State,
        check: CheckId,
        [block, next]: [BlockId; 2],
    ) -> Run<()> {
        if self.is_isolated(frame, check) {
            self.trace.isolated = Some(self.trace.next_symbol());
            let subject = self.fresh(Origin::Input(0));
            let cell = match self.stack[0].body.locals.get(1) {
                Some(Ty::Unique(_)) => Cell::Behind(Term::symbol(Symbol(0))),
                _ => Cell::Local(0, 1),
            };
            state.memory.insert(cell, subject);
            state.path.clear();
        }
        self.forget_dead(frame, next, state);
        self.forget_result(frame, state, check);
        self.checks.open.push(OpenCheck {
            depth: frame.depth,
            block,
            evaluation: self.trace.evaluations.len(),
            before: state.clone(),
            first_symbol: self.trace.next_symbol(),
            effects: self.trace.effects.len(),
            written: BTreeSet::new(),
            cost: self.cost,
        });
        state.check_start = state.path.len();
        // It fails unless its end is reached.
        self.trace.evaluations.push(Evaluation {
            check,
            body: frame.id,
            loops: self.loops.open().to_vec(),
            follows_loop: self.loops.has_any_run(),
            calls: frame.calls.clone(),
            at: self.moment(state),
            arguments: frame.arguments.get().cloned().unwrap_or_default(),
            returns: Term::bool(false),
            effects: Vec::new(),
            cost: 0,
            scopes: self.checks.scopes.clone(),
        });
        Ok(())
    }

    pub(super) fn end(
        &mut self,
        frame: &Frame,
        state: &mut State,
        check: CheckId,
        [block, next]: [BlockId; 2],
        passed: &Term,
    ) -> Run<()> {
        let is_own = |open: &OpenCheck| {
            open.depth == frame.depth && self.trace.evaluations[open.evaluation].check == check
        };
        let Some(open) = self
            .checks
            .open
            .iter()
            .rposition(is_own)
            .map(|position| self.checks.open.remove(position))
        else {
            return unsupported("a check that ends twice");
        };
        // Control can leave the check and come round to it again, so this end is of any one of those
        // evaluations. They all count as failing.
        if !frame.flow.share_loops(open.block, block) {
            self.trace.evaluations[open.evaluation]
                .effects
                .push(Effect::always("a jump out of the check", true));
            state.check_start = open.before.check_start;
            return Ok(());
        }
        let start = &open.before.path;
        if !state.path.starts_with(start) {
            return unsupported("a jump into a check");
        }
        self.forget_dead(frame, next, state);
        let relative = |effect: &Effect| {
            Some(Effect {
                path: vec![Term::all(effect.path.strip_prefix(start.as_slice())?)],
                ..effect.clone()
            })
        };
        // What happens only when the check fails is never skipped.
        let passing = state.clone().given(passed);
        let can_pass_with = |condition: &Term| {
            let state = passing.as_ref();
            state.is_none_or(|state| state.settles(condition) != Some(false))
        };
        let mut effects: Vec<Effect> = self.trace.effects[open.effects..]
            .iter()
            .filter_map(relative)
            .filter(|effect| can_pass_with(&effect.path[0]))
            .collect();
        if self.changes_outer_state(frame, state, &open, [block, next]) {
            effects.push(Effect::always(OUTER_CHANGE, effects.is_empty()));
        }
        if self.may_move_destructor(frame, &open, block) {
            effects.push(Effect::always(
                "the move of a value that has a destructor",
                false,
            ));
        }
        if self.leaves_destructor(frame, state, &open) {
            effects.push(Effect::always(
                "the destructor of the captured value",
                false,
            ));
        }
        let evaluation = &mut self.trace.evaluations[open.evaluation];
        evaluation.at.facts = self.trace.facts.len();
        evaluation.returns = state.since(start.len()).and(passed);
        evaluation.effects = effects;
        state.check_start = open.before.check_start;
        evaluation.cost = self.cost - open.cost;
        if self.is_isolated(frame, check) {
            self.trace.evaluations.truncate(open.evaluation + 1);
            return Err(Stop::Isolated);
        }
        Ok(())
    }

    /// Whether a check has written to memory that is not its own. `block` holds its last mark.
    fn changes_outer_state(
        &self,
        frame: &Frame,
        state: &State,
        open: &OpenCheck,
        [block, next]: [BlockId; 2],
    ) -> bool {
        // A variable that the check overwrites was dead when it began.
        let captured = captured_in(&frame.body.blocks[block]);
        let is_users = |local| {
            (1..=frame.body.parameters).contains(&local)
                || self.variable(frame, local).is_some() && Some(local) != captured
        };
        let existed = |cell: &Cell| match cell {
            // The check has declared it. Whether dropping it matters is asked elsewhere.
            &Cell::Local(depth, local)
                if depth == frame.depth
                    && is_users(local)
                    && !open.before.memory.contains_key(cell) =>
            {
                self.aliases.is_exposed(cell)
                    || !frame.flow.is_only_dropped(frame.body, local, next)
            }
            Cell::Local(depth, local) if *depth == frame.depth && is_users(*local) => true,
            Cell::Local(..) => open.before.memory.contains_key(cell),
            Cell::Behind(reference) => reference.predates(open.first_symbol),
        };
        let is_live =
            |cell: &&Cell| matches!(cell, Cell::Behind(_)) || state.memory.contains_key(cell);
        let changed =
            (state.memory.iter()).filter(|(cell, value)| open.before.read(cell) != **value);
        let written = open.written.iter().filter(is_live);
        changed.map(|it| it.0).chain(written).any(existed)
    }

    /// A captured value is dropped later, and so is the temporary of `old(&guard())`.
    fn leaves_destructor(&self, frame: &Frame, state: &State, open: &OpenCheck) -> bool {
        let is_inert = |ty| self.program.drop_is_inert(self.krate, &self.ty(frame, ty));
        state.memory.keys().any(|cell| match *cell {
            Cell::Local(depth, local) if depth == frame.depth => {
                !open.before.memory.contains_key(cell)
                    && !frame.body.locals.get(local).is_none_or(is_inert)
            }
            _ => false,
        })
    }

    /// A model leaves out some of a value's state, such as where a queue starts in its buffer. So
    /// to lend it a value from outside the check is an effect, even if the term stays the same.
    pub(super) fn note_hidden_state(&mut self, frame: &Frame, state: &State, arguments: &[Term]) {
        let Some(open) = self.checks.open.last().filter(|_| frame.is_model) else {
            return;
        };
        let is_outer = |part: &Term| match cell(part) {
            Some(Cell::Behind(reference)) => reference.predates(open.first_symbol),
            local => local.is_some_and(|it| open.before.memory.contains_key(&it)),
        };
        let is_lent = |(argument, ty): (&Term, &Ty)| {
            matches!(ty, Ty::Unique(_)) && target(argument).contains(is_outer)
        };
        if arguments.iter().zip(&frame.body.locals[1..]).any(is_lent) {
            self.effect(state, OUTER_CHANGE, true);
        }
    }

    /// Whether a check may take a value from outside, which a skip would leave to be dropped later.
    /// Where the code branches on the first mark, that shows as a change to rustc's drop flag.
    fn may_move_destructor(&self, frame: &Frame, open: &OpenCheck, end: BlockId) -> bool {
        let blocks = &frame.body.blocks;
        let branches = blocks[open.block].call().is_some_and(|begin| {
            let next = begin.target.map(|it| &blocks[it].terminator);
            matches!(next, Some(Terminator::Switch { value: Operand::Place(tested), .. })
                if tested.local == begin.destination.local)
        });
        let is_taken = |place: &Place| {
            (open.before.memory).contains_key(&Cell::Local(frame.depth, place.local))
                && !(self.program)
                    .drop_is_inert(self.krate, &self.ty(frame, &frame.body.place_ty(place)))
        };
        !branches && {
            let region = frame.flow.between(open.block, end).into_iter().chain([end]);
            let operands = region.flat_map(|block| blocks[block].all_operands());
            operands.filter_map(Operand::place).any(is_taken)
        }
    }
}

/// The variable that a capture has made, if the block ends with the mark that is shown it.
fn captured_in(block: &Block) -> Option<Local> {
    let call = block.call()?;
    let (Some(Mark::EndCapture(_)), [_, shown]) = (Mark::of(call), &call.arguments[..]) else {
        return None;
    };
    let borrowed = |reference: &Place| {
        block.assignments().find_map(|(to, value)| match value {
            Rvalue::Shared(place) if to.local == reference.local => Some(place),
            _ => None,
        })
    };
    let mut place = borrowed(shown.place()?)?;
    // Rustc may borrow again through the first reference.
    if place.projections == [Projection::Deref] {
        place = borrowed(place)?;
    }
    place.projections.is_empty().then_some(place.local)
}
