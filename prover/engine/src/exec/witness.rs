//! A quantifier of the library that is false keeps its witness, which a later panic may print.
//!
//! So a check that can pass with a false quantifier, such as `!forall(..)`, has an effect then.

use super::Executor;
use super::call::Returned;
use crate::describe::last_segment;
use crate::mir::{BodyId, ItemRef};

const QUANTIFIERS: [&str; 2] = [
    "contract_prof_runtime::forall",
    "contract_prof_runtime::exists",
];

impl Executor<'_> {
    /// Notes that effect, after a call that was entered.
    pub(super) fn note_witness(&mut self, item: &ItemRef, returned: &Returned) {
        // An enclosing quantifier that is true forgets the witnesses of those inside it.
        if QUANTIFIERS.contains(&&*item.path)
            && !self
                .stack
                .iter()
                .any(|frame| frame.is_model && self.is_quantifier(frame.id))
            && let Some((state, answer)) = returned
            && let Some(refuted) = state.clone().given(&answer.as_bool().not())
        {
            let what = format!("the witness that `{}` keeps when it is false", item.name());
            self.effect(&refuted, what, true);
        }
    }

    fn is_quantifier(&self, model: BodyId) -> bool {
        let name = last_segment(&self.program.info(model).name);
        QUANTIFIERS.iter().any(|path| last_segment(path) == name)
    }
}
