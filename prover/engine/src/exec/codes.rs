//! Functions and closures as values.

use std::sync::Arc;

use crate::index::CallPoint;
use crate::mir::{BodyId, ItemRef, Substitution};
use crate::term::{Handle, Op, Term};

/// Something that can be called.
#[derive(Clone, PartialEq)]
pub(super) enum Code {
    Item(Arc<ItemRef>),
    Closure {
        body: BodyId,
        substitution: Substitution,
        calls: Vec<CallPoint>,
    },
}

/// What each [`Handle::Code`] stands for. An entry never changes, so none is rolled back.
#[derive(Default)]
pub(super) struct Codes(Vec<Code>);

impl Codes {
    pub fn value(&mut self, code: Code) -> Term {
        let number = self
            .0
            .iter()
            .position(|known| *known == code)
            .unwrap_or_else(|| {
                self.0.push(code);
                self.0.len() - 1
            });
        Term::handle(Handle::Code(number), Vec::new())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Code> {
        self.0.iter()
    }

    /// The code that a term is, if it is any.
    pub fn of(&self, term: &Term) -> Option<&Code> {
        match term.op() {
            Op::Handle(Handle::Code(number)) => self.0.get(*number),
            _ => None,
        }
    }

    /// The closures among a value's parts.
    pub fn closures_in(&self, value: &Term) -> Vec<BodyId> {
        let mut closures = Vec::new();
        if value.has_handle() {
            value.walk(&mut |part| {
                if let Some(Code::Closure { body, .. }) = self.of(part) {
                    closures.push(*body);
                }
                part.has_handle()
            });
        }
        closures
    }
}
