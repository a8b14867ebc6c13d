//! Loops, as one iteration from an arbitrary state.
//!
//! The body is run until it is known which parts of memory change. Those that follow a simple
//! recurrence are then written as functions of the number of iterations. If all do, the loop has
//! a closed form, with a quantifier for "no earlier iteration left". That is how `all`, `sum` and
//! hand-written searches alike become formulas. The rest is left to invariants.

use super::blocks::Edges;
use super::pointer::{Cell, follows_reference_since};

use super::closed_form::{Inductions, Recurrence};
use super::recurrence::{self, Bound};
use super::slot::{self, Slot};
use super::state::State;
use super::trace::{Fact, InvariantUse, Loop, LoopVariable, Moment};
use super::{Executor, Frame, LOOP_COST, Origin, Run, unsupported};
use crate::mir::BlockId;
use crate::term::{Symbol, Term};

/// A loop without a closed form is unrolled if it runs at most this often, within this much work.
const MOST_UNROLLED: usize = 64;
const MOST_UNROLLED_IN_CALLEES: usize = 8;
const UNROLLING_ALLOWANCE: u64 = 30_000;

/// Where execution stands with regard to loops.
#[derive(Default)]
pub(super) struct Loops {
    /// The first symbols of those that it is in.
    open: Vec<Symbol>,
    /// Whether one has ended, outside of checks.
    has_any_run: bool,
    is_unrolling_off: bool,
    inductions: Inductions,
}

impl Loops {
    pub fn open(&self) -> &[Symbol] {
        &self.open
    }

    pub fn has_any_run(&self) -> bool {
        self.has_any_run
    }
}

/// One run of a loop's body.
pub(super) struct Iteration {
    /// The number of iterations before it, and the first of the loop's symbols.
    counter: Symbol,
    /// The symbol after those of the loop's state.
    end: Symbol,
    head: State,
    /// One for each slot.
    variables: Vec<LoopVariable>,
    repeat: Option<State>,
    pub exits: Edges,
    /// The place in the facts that is kept for what is known at the loop's head.
    pub fact: usize,
    pub has_effects: bool,
}

impl<'a> Executor<'a> {
    pub(super) fn run_loop(
        &mut self,
        frame: &Frame<'a>,
        head: BlockId,
        entry: State,
    ) -> Run<Edges> {
        let exits = self.summarise(frame, head, entry)?;
        self.loops.has_any_run |= !self.checks.is_any_open() && self.loops.open.is_empty();
        Ok(exits)
    }

    fn summarise(&mut self, frame: &Frame<'a>, head: BlockId, mut entry: State) -> Run<Edges> {
        self.cost += LOOP_COST;

        self.forget_dead(frame, head, &mut entry);
        if let Some(times) = self.options.unroll {
            let (exits, rest) = self.unroll(frame, head, entry, times)?;
            self.trace
                .cuts
                .extend(rest.map(|state| self.moment(&state)));
            return Ok(exits);
        }
        let (untouched, before_all) = (entry.clone(), self.checkpoint());
        let mut slots: Vec<Slot> = Vec::new();
        let mut starts_unconditionally = None;
        let (checkpoint, mut iteration) = loop {
            for slot in &slots {
                let initial = slot.read(&entry);
                let tracked = self.storable(&mut entry, initial.clone())?;
                if tracked != initial {
                    self.store(&mut entry, &slot.pointer(), tracked)?;
                }
            }
            let (checkpoint, aliases) = (self.checkpoint(), self.aliases.clone());
            let iteration = self.iterate(frame, head, &entry, &slots, &[])?;
            starts_unconditionally.get_or_insert(iteration.exits.is_empty());
            // A reference that an iteration comes by is another one in the next, and in the next trial.
            let is_lasting = |cell: &Cell| match cell {
                Cell::Local(..) => true,
                Cell::Behind(reference) => reference.predates(iteration.end),
            };

            let exposes_more = self.aliases.exceeds(&aliases, is_lasting);
            if !iteration.repeat.as_ref().is_some_and(|repeat| {
                slot::widen(&mut slots, &iteration.head, repeat, iteration.counter)
            }) && !exposes_more
            {
                break (checkpoint, iteration);
            }
            self.aliases.retain(is_lasting);
            self.roll_back(checkpoint);
        };
        let mut forms: Vec<Option<Term>> = vec![None; slots.len()];
        let mut count = None;
        while let Some(repeat) = &iteration.repeat {
            let conditions = &repeat.path[entry.path.len()..];
            if !self.solve(&iteration, conditions, &mut forms, &mut count) {
                break;
            }
            self.roll_back(checkpoint);
            iteration = self.iterate(frame, head, &entry, &slots, &forms)?;
        }
        let Some(repeat) = iteration.repeat.take() else {
            return Ok(iteration.exits);
        };
        let bound = count.as_ref().and_then(|count| {
            Bound::of(
                &entry,
                iteration.counter,
                count,
                &repeat.path[entry.path.len()..],
            )
        });
        let is_closed = forms.iter().all(Option::is_some)
            && iteration.depends_on_counter_alone(&repeat.since(entry.path.len()));
        let most_unrolled = if frame.calls.is_empty() || self.checks.is_any_open() {
            MOST_UNROLLED
        } else {
            MOST_UNROLLED_IN_CALLEES
        };
        let times = bound
            .as_ref()
            .and_then(|bound| usize::try_from(bound.limit.constant()?).ok());
        // Without a counter, constants may still steer it, as when a shift doubles each time.
        let may_be_short = times.map_or(
            bound.is_none() && starts_unconditionally == Some(true),
            |times| times <= most_unrolled,
        );
        if may_be_short && !is_closed && !self.loops.is_unrolling_off {
            self.roll_back(before_all);
            let unrolled = self.attempt(UNROLLING_ALLOWANCE, |executor| {
                match executor.unroll(frame, head, untouched.clone(), most_unrolled + 1)? {
                    (exits, None) => Ok(exits),
                    _ => unsupported("a loop that outruns its bound"),
                }
            })?;
            return unrolled.or_else(|_| {
                let was_off = std::mem::replace(&mut self.loops.is_unrolling_off, true);
                let exits = self.summarise(frame, head, untouched);
                self.loops.is_unrolling_off = was_off;
                exits
            });
        }
        let mut variables: Vec<LoopVariable> = std::mem::take(&mut iteration.variables)
            .into_iter()
            .zip(&forms)
            .filter(|(_, form)| form.is_none())
            .map(|(variable, _)| variable)
            .collect();
        variables.extend(count.iter().map(|count| LoopVariable {
            symbol: iteration.counter,
            initial: Term::int(0),
            next: count.offset(1),
        }));
        let conditions = &repeat.path[entry.path.len()..];
        let earlier: Vec<&Term> = conditions
            .iter()
            .filter(|condition| iteration.depends_on_counter_alone(condition))
            .collect();
        let history = count.as_ref().map_or(Term::bool(true), |count| {
            recurrence::history(iteration.counter, count, bound.as_ref(), &earlier)
        });
        self.trace.facts[iteration.fact] = Fact {
            subjects: variables
                .iter()
                .map(|variable| Term::symbol(variable.symbol))
                .collect(),
            reached: entry.path.clone(),
            holds: history,
            invariant: (!is_closed).then(|| InvariantUse {
                of: iteration.counter,
                state: Vec::new(),
            }),
        };
        let summary = Loop {
            id: iteration.counter,
            is_own: frame.calls.is_empty(),
            end: iteration.end,
            entry: Moment {
                path: entry.path.clone(),
                facts: iteration.fact,
            },
            repeat: self.moment(&repeat),
            counters: forms.into_iter().flatten().filter(Term::is_int).collect(),
            variables,
        };
        Ok(match bound {
            Some(bound) if is_closed => self.leave_closed(&summary, &bound, iteration.exits),
            _ => self.leave_open(frame, summary, bound.is_some(), iteration),
        })
    }

    /// Fills in the closed forms that can be found now, and says whether there were any. The first
    /// must be counters that never wrap round, which give the count its bounds.
    fn solve(
        &mut self,
        iteration: &Iteration,
        conditions: &[Term],
        forms: &mut [Option<Term>],
        count: &mut Option<Term>,
    ) -> bool {
        let (counter, is_first) = (iteration.counter, count.is_none());
        if is_first {
            *count = recurrence::count_for(counter, &iteration.variables, conditions);
        }
        let Some(count) = count else { return false };
        let mut found_any = false;
        for (variable, form) in iteration
            .variables
            .iter()
            .zip(forms)
            .filter(|(_, form)| form.is_none())
        {
            let recurrence = Recurrence {
                variable,
                counter,
                count,
            };
            *form = match is_first {
                true => recurrence::stepping(variable, count),
                false => (self.options.guess_form)
                    .and_then(|guess| self.loops.inductions.closed_form(&recurrence, guess)),
            };
            found_any |= form.is_some();
        }
        found_any
    }

    /// Runs at most so many iterations. Gives the exits, and the state that would go on.
    fn unroll(
        &mut self,
        frame: &Frame<'a>,
        head: BlockId,
        entry: State,
        times: usize,
    ) -> Run<(Edges, Option<State>)> {
        let (mut exits, mut state) = (Vec::new(), Some(entry));
        for _ in 0..times {
            let Some(current) = state else { break };
            let (repeat, leaving) = self.run_once(frame, head, current)?;
            exits.extend(leaving);
            state = repeat;
        }
        Ok((exits, state))
    }

    fn run_once(
        &mut self,
        frame: &Frame<'a>,
        head: BlockId,
        state: State,
    ) -> Run<(Option<State>, Edges)> {
        let mut edges = self.run_region(frame, head, Some(head), state)?;
        edges
            .iter_mut()
            .for_each(|(target, state)| self.forget_dead(frame, *target, state));
        let (repeats, exits): (Edges, Edges) =
            edges.into_iter().partition(|(target, _)| *target == head);
        Ok((
            State::merge(repeats.into_iter().map(|(_, state)| state).collect()),
            exits,
        ))
    }

    /// Runs the body with each slot holding its closed form, or else a symbol.
    fn iterate(
        &mut self,
        frame: &Frame<'a>,
        block: BlockId,
        entry: &State,
        slots: &[Slot],
        forms: &[Option<Term>],
    ) -> Run<Iteration> {
        let (counter, fact, effects) = (
            self.trace.next_symbol(),
            self.trace.facts.len(),
            self.trace.effects.len(),
        );
        self.fresh(Origin::Counter);
        self.fact(&[], Vec::new(), Term::bool(true));
        let mut head = entry.clone();
        let mut symbols = Vec::new();
        for (position, slot) in slots.iter().enumerate() {
            symbols.push(self.trace.next_symbol());
            let arbitrary = self.fresh(Origin::LoopState);
            let value = forms.get(position).cloned().flatten().unwrap_or(arbitrary);
            self.note_holder(&value, |executor| executor.holder_of(slot));
            self.store(&mut head, &slot.pointer(), value)?;
        }
        let end = self.trace.next_symbol();
        self.loops.open.push(counter);
        let ran = self.run_once(frame, block, head.clone());
        self.loops.open.pop();
        let (mut repeat, exits) = ran?;
        let mut variables = Vec::new();
        if let Some(repeat) = &mut repeat {
            // Losing track of a pointer changes its target, which may be another slot.
            for slot in slots {
                let next = repeat.refine(slot.read(repeat));
                self.escape(repeat, &next)?;
            }
            for (slot, symbol) in slots.iter().zip(symbols) {
                let next = repeat.refine(slot.read(repeat));
                let mut variable = LoopVariable {
                    symbol,
                    initial: entry.refine(slot.read(entry)),
                    next: self.storable(repeat, next)?,
                };
                slot.keep_within_type(&mut variable, repeat);
                variables.push(variable);
            }
        }
        Ok(Iteration {
            counter,
            end,
            head,
            variables,
            repeat,
            exits,
            fact,
            has_effects: self.trace.effects.len() > effects,
        })
    }
}

impl Iteration {
    fn depends_on_counter_alone(&self, term: &Term) -> bool {
        term.predates(Symbol(self.counter.0 + 1)) && !follows_reference_since(term, self.counter)
    }
}
