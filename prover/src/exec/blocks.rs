//! Runs a body's blocks in order, merging the states that meet at each.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;

use super::state::{Cell, State};
use super::{Executor, Frame, Run, Stop, unsupported};
use crate::index::CallPoint;
use crate::mir::{BlockId, Operand, Statement, Terminator, Ty};
use crate::term::{self, Bounds, Term};

/// Each branch copies the path to it, so a longer one would make the work quadratic.
const MOST_CONDITIONS: usize = 2_000;

/// Where a `return` leads.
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
        state.memory.extend(
            (1..)
                .map(|local| Cell::Local(frame.depth, local))
                .zip(arguments),
        );
        let open_checks = self.open_checks.len();
        let returns = self.run_region(frame, None, state)?;
        self.open_checks.truncate(open_checks);
        let is_own = |cell: &Cell| matches!(cell, Cell::Local(depth, _) if *depth == frame.depth);
        self.exposed.retain(|(cell, _)| !is_own(cell));
        Ok(
            State::merge(returns.into_iter().map(|(_, state)| state).collect()).map(|mut state| {
                let result = state.read(&Cell::Local(frame.depth, 0));
                state.memory.retain(|cell, _| !is_own(cell));
                (state, result)
            }),
        )
    }

    /// Runs one iteration of the loop at `head`, or else the whole body. Gives the edges that
    /// leave it, and those that lead back to the head.
    pub(super) fn run_region(
        &mut self,
        frame: &Frame<'a>,
        head: Option<BlockId>,
        state: State,
    ) -> Run<Edges> {
        let members = head.and_then(|head| frame.flow.loops[head].as_ref());
        let is_inside = |block| {
            block != EXIT
                && Some(block) != head
                && members.is_none_or(|blocks| blocks.contains(&block))
        };
        let start = head.unwrap_or(0);
        let mut pending = BTreeMap::from([(0, (start, vec![state]))]);
        let mut leaving = Vec::new();
        while let Some((_, (block, mut states))) = pending.pop_first() {
            let is_too_long = |state: &State| state.path.len() > MOST_CONDITIONS;
            if term::work() > self.work_limit || states.iter().any(is_too_long) {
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
                // Formatting and destructors on the way to a panic can look at a watched value.
                if target != EXIT && frame.flow.doomed[target] && self.watch_in(frame).is_none() {
                    self.lose_live_closures(frame, target, &state);
                    self.watch_exit(&state, true);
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

    /// The message of a panic can call the closures that go into it.
    fn lose_live_closures(&mut self, frame: &Frame, block: BlockId, state: &State) {
        let live = frame.flow.live[block]
            .iter()
            .map(|&local| Cell::Local(frame.depth, local));
        for cell in state.reachable(live) {
            self.lose_closures(&state.read(&cell));
        }
    }

    /// Drops the frame's locals that nothing can read from the start of a block on.
    pub(super) fn forget_dead(&self, frame: &Frame, block: BlockId, state: &mut State) {
        let result = BTreeSet::from([0]);
        let live = frame.flow.live.get(block).unwrap_or(&result);
        let is_dead = |cell: &Cell, value: &Term| match cell {
            Cell::Local(depth, local)
                if *depth == frame.depth && *local < frame.body.locals.len() =>
            {
                !live.contains(local)
                    && !self.is_guard(cell, value)
                    && !self.exposed.iter().any(|(exposed, _)| exposed == cell)
            }
            _ => false,
        };
        let (dead, alive): (Vec<_>, Vec<_>) =
            (state.memory.iter()).partition(|(cell, value)| is_dead(cell, value));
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
                let passing = self.unless_panic(
                    state,
                    &if *expected {
                        condition
                    } else {
                        condition.not()
                    },
                );
                passing.map(|state| (*target, state)).into_iter().collect()
            }
            Terminator::Drop { place, target } => {
                let ty = self.ty(frame, &frame.body.place_ty(place));
                if !self.program.drop_is_inert(self.krate, &ty) {
                    let value = self.read(frame, &mut state, place)?;
                    self.watch_replacement(frame, &mut state, place)?;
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

    /// The executions in which the condition holds. The others panic.
    pub(super) fn unless_panic(&mut self, state: State, condition: &Term) -> Option<State> {
        if self.options.watch.is_some()
            && let Some(failing) = state.clone().given(&condition.not())
        {
            self.watch_exit(&failing, true);
        }
        state.given(condition)
    }

    fn switch(
        &mut self,
        frame: &Frame,
        mut state: State,
        value: &Operand,
        cases: &[(u128, BlockId)],
        otherwise: BlockId,
    ) -> Run<Edges> {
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
