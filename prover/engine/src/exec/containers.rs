//! A `SmallVec` or the like is taken for the `Vec` that it behaves as.
//!
//! Its term then has a length and items, and not the fields that the container's own code works on.
//! So a trace either enters none of that code, or models none of it.

use contract_prof_effects::containers::{Capacity, Container, VectorCall};

use super::call::{Calling, Returned};
use super::pointer::target;
use super::state::State;
use super::{Executor, Run};
use crate::mir::{BodyId, ItemRef, Resolution, Ty};
use crate::term::Term;

impl<'a> Executor<'a> {
    /// The container whose crate a body is in, unless the trace starts in that crate or leads to a
    /// check there.
    pub(super) fn modelled_container(&self, body: BodyId) -> Option<&'static Container> {
        let krate = self.program.info(body).krate?;
        let container = self.index.effects.container_in(krate)?;
        let root = self.stack.first().map(|frame| frame.id);
        let on_the_way = (self.options.focus.iter())
            .flat_map(|focus| focus.calls.iter().map(|it| it.body).chain([focus.body]));
        let is_inside = |id| self.program.info(id).krate == Some(krate);
        (!root.into_iter().chain(on_the_way).any(is_inside)).then_some(container)
    }

    /// Makes a call of a container's function, if it is modelled.
    pub(super) fn call_container(
        &mut self,
        calling: &Calling<'_, 'a>,
        state: &State,
        (container, item): (&Container, &ItemRef),
        arguments: &[Term],
    ) -> Run<Option<Returned>> {
        let call = (self.index.effects).as_vector_call(self.krate, container, item);
        let (twin, state) = match (call, arguments) {
            (Some(VectorCall::Same(twin)), _) => (twin, Some(state.clone())),
            (Some(VectorCall::Adding(twin, capacity)), [pointer, ..]) => {
                let vector = self.load(state, &target(pointer));
                let has_room = self.has_room(&vector, capacity);
                (twin, self.unless_panic(state.clone(), &has_room)?)
            }
            (Some(VectorCall::IsFull(capacity)), [vector]) => {
                let is_full = self.has_room(vector, capacity).not();
                return Ok(Some(Some((state.clone(), is_full))));
            }
            _ => return Ok(None),
        };
        match (self.program.resolve(self.krate, &twin), state) {
            (_, None) => Ok(Some(None)),
            (Resolution::Body(model, types), Some(state)) if self.index.is_model(model) => {
                let entered = self.call_body(calling, &state, &twin, (model, types), arguments)?;
                Ok(entered.ok())
            }
            _ => Ok(None),
        }
    }

    fn has_room(&mut self, vector: &Term, capacity: Capacity) -> Term {
        let len = self.len(vector, &Ty::Slice(capacity.element.into()));
        len.lt(&Term::int(capacity.count))
    }
}
