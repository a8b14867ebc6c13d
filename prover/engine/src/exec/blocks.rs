//! Runs a body's blocks in order, merging the states that meet at each.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;

use super::pointer::Cell;
use super::state::State;
use super::unwind::Phase;
use super::{Executor, Frame, Run, Stop, unsupported};
use crate::index::CallPoint;
use crate::mir::{BlockId, BodyKind, Operand, Statement, Terminator, Ty, Unwind};
use crate::term::{Bounds, Term};

/// Each branch copies the path to it, so a longer one would make the work quadratic.
const MOST_CONDITIONS: usize = 2_000;

pub(super) const OVERFLOW_CHECKS_DIFFER: &str = "overflow checks that differ between crates";

/// Where a `return` leads, and the end of a frame's cleanup.
const EXIT: BlockId = usize::MAX;

/// States on their way to blocks.
pub(super) type Edges = Vec<(BlockId, State)>;

impl<'a> Executor<'a> {
    /// Runs the frame on top of the stack, and gives the state and result if it can return.
    pub(super) fn run_body(
        &mut self,
        frame: &Frame<'a>,
        mut state: State,
        arguments: Vec<Term>,
    ) -> Run<Option<(State, Term)>> {
        if arguments.len() != frame.body.parameters {
            return unsupported("a call with an unusual convention");
        }
        frame.arguments.get_or_init(|| arguments.clone());
        self.note_hidden_state(frame, &state, &arguments);
        state.memory.extend(
            (1..)
                .map(|local| Cell::Local(frame.depth, local))
                .zip(arguments),
        );
        let open_checks = self.checks.extent();
        let returned = self.run_to_exit(frame, 0, state)?;
        self.checks.abandon_since(open_checks);
        let is_own = |cell: &Cell| matches!(cell, Cell::Local(depth, _) if *depth == frame.depth);
        self.aliases.retain(|cell| !is_own(cell));
        Ok(returned.map(|mut state| {
            let result = state.read(&Cell::Local(frame.depth, 0));
            state.memory.retain(|cell, _| !is_own(cell));
            (state, result)
        }))
    }

    /// Runs a frame from a block that is in no loop, and gives the state in which it is left.
    pub(super) fn run_to_exit(
        &mut self,
        frame: &Frame<'a>,
        start: BlockId,
        state: State,
    ) -> Run<Option<State>> {
        let exits = self.run_region(frame, start, None, state)?;
        Ok(State::merge(
            exits.into_iter().map(|(_, state)| state).collect(),
        ))
    }

    /// Runs one iteration of the loop at `head`, or else all that follows `start`. Gives the edges that
    /// leave it, and those that lead back to the head.
    pub(super) fn run_region(
        &mut self,
        frame: &Frame<'a>,
        start: BlockId,
        head: Option<BlockId>,
        state: State,
    ) -> Run<Edges> {
        let members = head.and_then(|head| frame.flow.loops[head].as_ref());
        let is_inside = |block| {
            block != EXIT
                && Some(block) != head
                && members.is_none_or(|blocks| blocks.contains(&block))
        };

        let mut pending = BTreeMap::from([(0, (start, vec![state]))]);
        let mut leaving = Vec::new();
        while let Some((_, (block, mut states))) = pending.pop_first() {
            let is_too_long = |state: &State| state.path.len() > MOST_CONDITIONS;
            if self.budget.is_spent() || states.iter().any(is_too_long) {
                return Err(Stop::TooLarge);
            }
            if states.len() > 1 {
                states
                    .iter_mut()
                    .for_each(|state| self.forget_dead(frame, block, state));
            }
            let Some(state) = State::merge(states) else {
                continue;
            };
            let edges = match frame.flow.loops[block] {
                Some(_) if Some(block) != head => self.run_loop(frame, block, state)?,
                _ => self.run_block(frame, block, state)?,
            };
            for (target, state) in edges {
                if frame
                    .blocks
                    .as_ref()
                    .is_some_and(|it| !it.contains(&target))
                {
                    continue;
                }
                if target != EXIT && frame.flow.doomed[target] && self.phase == Phase::Normal {
                    self.run_doomed(frame, target, state)?;
                } else if is_inside(target) {
                    pending
                        .entry(frame.flow.rank[target])
                        .or_insert((target, Vec::new()))
                        .1
                        .push(state);
                } else {
                    leaving.push((target, state));
                }
            }
        }
        Ok(leaving)
    }

    /// Drops the frame's locals that nothing can read from the start of a block on.
    pub(super) fn forget_dead(&self, frame: &Frame, block: BlockId, state: &mut State) {
        let result = BTreeSet::from([0]);
        let live = frame.flow.live.get(block).unwrap_or(&result);
        let is_dead = |cell: &Cell| match cell {
            Cell::Local(depth, local)
                if *depth == frame.depth && *local < frame.body.locals.len() =>
            {
                !live.contains(local) && !self.aliases.is_exposed(cell)
            }
            _ => false,
        };
        let (dead, alive): (Vec<_>, Vec<_>) =
            (state.memory.iter()).partition(|(cell, _)| is_dead(cell));
        let holders = alive
            .into_iter()
            .filter(|(_, value)| !dead.is_empty() && value.has_handle());
        let borrowed = state.reachable(holders.map(|(cell, _)| cell.clone()));
        let dead: Vec<Cell> = dead.into_iter().map(|(cell, _)| cell.clone()).collect();
        for cell in dead.iter().filter(|cell| !borrowed.contains(cell)) {
            state.memory.remove(cell);
        }
    }

    fn run_block(&mut self, frame: &Frame<'a>, id: BlockId, mut state: State) -> Run<Edges> {
        let block = &frame.body.blocks[id];
        if self.phase != Phase::Cleanup {
            frame.unwind.set(block.unwind);
        }
        for statement in &block.statements {
            match statement {
                Statement::Assign(place, rvalue) => {
                    self.watch_assignment(frame, &mut state, place, rvalue)?;
                    let value = self.rvalue(frame, &mut state, rvalue, place)?;
                    self.assign(frame, &mut state, place, value)?;
                }
                Statement::RawWrite => self.write_wildly(&mut state)?,
            }
        }
        self.watch_terminator(frame, id, &mut state)?;
        Ok(match &block.terminator {
            Terminator::Goto(target) => vec![(*target, state)],
            Terminator::Return => {
                self.forget_dead(frame, EXIT, &mut state);
                vec![(EXIT, state)]
            }
            Terminator::Resume if block.unwind == Unwind::Continue => vec![(EXIT, state)],
            Terminator::Unreachable | Terminator::Resume => Vec::new(),
            Terminator::Switch {
                value,
                cases,
                otherwise,
            } => self.switch(frame, state, value, cases, *otherwise)?,
            Terminator::Assert {
                condition,
                expected,
                target,
                ..
            } => {
                let condition = self.operand(frame, &mut state, condition)?.as_bool();
                let mut goes_on = if *expected {
                    condition
                } else {
                    condition.not()
                };
                if block.ends_in_overflow_check
                    && !goes_on.is_true()
                    && !self.keeps_overflow_checks(frame)
                {
                    goes_on = goes_on.or(&self.unknown(OVERFLOW_CHECKS_DIFFER).as_bool());
                }
                let passing = self.unless_panic(state, &goes_on)?;
                passing.map(|state| (*target, state)).into_iter().collect()
            }
            Terminator::Drop { place, target } => {
                let ty = self.ty(frame, &frame.body.place_ty(place));
                if !self.program.drop_is_inert(self.krate, &ty) {
                    let value = self.read(frame, &mut state, place)?;

                    self.drop_value(&mut state, &value, &ty)?;
                }
                vec![(*target, state)]
            }
            Terminator::Call(call) => {
                let after = self.call(
                    frame,
                    CallPoint {
                        body: frame.id,
                        block: id,
                    },
                    call,
                    state,
                )?;
                call.target.zip(after).into_iter().collect()
            }
        })
    }

    /// Whether a body's overflow checks are sure to be compiled. rustc generates a library's inline
    /// and generic functions in the crate that uses them, and leaves the checks out if that one has none.
    fn keeps_overflow_checks(&self, frame: &Frame) -> bool {
        let krate = self
            .program
            .info(frame.id)
            .krate
            .map(|krate| self.program.krate(krate));
        self.program.facts.overflow_checks == Some(true)
            || krate.is_some_and(|krate| krate.overflow_checks && !krate.is_library)
            || (self.stack.iter()).any(|it| self.program.info(it.id).kind == BodyKind::Constant)
    }

    fn switch(
        &mut self,
        frame: &Frame,
        mut state: State,
        value: &Operand,
        cases: &[(u128, BlockId)],
        otherwise: BlockId,
    ) -> Run<Edges> {
        if cases.len() > MOST_CONDITIONS {
            return Err(Stop::TooLarge);
        }
        let ty = self.ty(frame, &frame.body.operand_ty(value));
        let value = self.operand(frame, &mut state, value)?;
        let matches = |bits: u128| match &ty {
            Ty::Bool if bits == 0 => value.as_bool().not(),
            Ty::Bool => value.as_bool(),
            Ty::Int(int) => value
                .as_int(&(*int).into())
                .equals(&Term::int(bits).wrapped(&(*int).into())),
            _ => value
                .as_int(&Bounds::of_width(32, false))
                .equals(&Term::int(BigInt::from(bits))),
        };
        // Undefined behaviour is outside the promise, so any other arm may take its executions.
        let fallback = &frame.body.blocks[otherwise];
        let (cases, otherwise) = match cases.split_last() {
            Some(((_, last), rest)) if matches!(fallback.terminator, Terminator::Unreachable) => {
                (rest, *last)
            }
            _ => (cases, otherwise),
        };
        let mut edges = Vec::new();
        for &(bits, target) in cases {
            let condition = matches(bits);
            edges.extend(state.clone().given(&condition).map(|state| (target, state)));
            match state.given(&condition.not()) {
                Some(rest) => state = rest,
                None => return Ok(edges),
            }
        }
        edges.push((otherwise, state));
        Ok(edges)
    }
}
