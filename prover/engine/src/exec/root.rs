//! Runs the function that a trace is of, on arbitrary arguments.

use super::pointer::Cell;
use super::state::State;
use super::{Executor, Origin, Run, unsupported};
use crate::mir::{Block, Body, BodyId, BodyKind, Place, Projection, Rvalue, Substitution, Ty};
use crate::term::{Handle, Key, Op, Symbol, Term};

/// The function that gives an input which is known to lie within a range.
const WITHIN: &str = "within";

impl Executor<'_> {
    pub(super) fn root(&mut self, id: BodyId, substitution: Substitution) -> Run<()> {
        let frame = self.frame(id, substitution, Vec::new())?;
        let mut state = State::default();
        let mut arguments = Vec::new();
        for local in 1..=frame.body.parameters {
            let input = self.fresh(Origin::Input(local - 1));
            self.note_holder(&input, |executor| executor.variable(&frame, local));
            let value = (self.options.ranges.iter()).fold(input.clone(), |value, (part, range)| {
                let within = Term::apply(WITHIN, vec![part.uncoerced().clone()]).as_int(range);
                with_part(&value, &input, part.uncoerced(), within).unwrap_or(value)
            });
            arguments.push(match &frame.body.locals[local] {
                Ty::Unique(target) => {
                    // The symbol also stands for the target, unless that is a reference in its turn.
                    let mut target = &self.ty(&frame, target);
                    while let Ty::Shared(inner) = target {
                        target = inner;
                    }
                    if !matches!(target, Ty::Unique(_)) {
                        state.memory.insert(Cell::Behind(input.clone()), value);
                    }
                    Term::handle(Handle::Behind, vec![input])
                }
                _ => value,
            });
        }
        if self.program.info(id).kind == BodyKind::Coroutine {
            if interrupts_borrow(frame.body) {
                return unsupported("a call whose arguments hold an `await` after a `&mut`");
            }
            // The body is one poll. An earlier one may have made raw pointers to what it has saved.
            let saved = Cell::Behind(Term::symbol(Symbol(0)).field(&Key::Field(0)));
            self.aliases.expose(saved, Vec::new());
        }
        self.stack.push(frame.clone());
        if let Some((mut state, result)) = self.run_body(&frame, state, arguments)? {
            self.escape(&mut state, &result)?;
            self.leave_root(state, false)?;
        }
        Ok(())
    }

    /// However the root ends, its caller gets all that lies behind its parameters.
    pub(super) fn leave_root(&mut self, mut state: State, by_unwinding: bool) -> Run<()> {
        let outliving = (state.memory.iter()).filter(|(cell, _)| matches!(cell, Cell::Behind(_)));
        for value in Vec::from_iter(outliving.map(|(_, value)| value.clone())) {
            self.escape(&mut state, &value)?;
        }
        self.watch_exit(&state, by_unwinding);
        Ok(())
    }
}

/// The value of an input with a part replaced, if the part is that input's, in any number of fields.
fn with_part(value: &Term, input: &Term, part: &Term, new: Term) -> Option<Term> {
    match (part.op(), part.args()) {
        (Op::Field(key), [whole]) => {
            let old = whole.replace(&[(input.clone(), value.clone())]);
            with_part(value, input, whole, old.with([(key.clone(), new)]))
        }
        _ => (part == input).then_some(new),
    }
}

/// Whether a coroutine saves a `&mut` that has no name. That may be a method's receiver, whose target
/// the other arguments can still read, so it would overlap what it is taken not to.
fn interrupts_borrow(body: &Body) -> bool {
    fn saved(place: &Place) -> Option<&[Projection; 2]> {
        (place.projections.last_chunk()).filter(|it| matches!(it, [Projection::Downcast(_), _]))
    }
    let is_named = |place| body.names.iter().any(|(_, it)| saved(it) == saved(place));
    let mut assignments = body.blocks.iter().flat_map(Block::assignments);
    assignments.any(|(place, value)| {
        matches!(value, Rvalue::Unique(_)) && saved(place).is_some() && !is_named(place)
    })
}
