//! The last step of every rule.

use contract_prof_instrument::{SiteId, Skip, When};

use crate::check::{self, Rejection};
use crate::search::{Proof, Search};
use crate::smt::Exhausted;
use crate::{Decision, Rule, explain};

impl Search<'_> {
    /// A decision, if the engine accepts its proof.
    pub fn conclude(
        &self,
        (route, when): (&[SiteId], When),
        rule: Rule,
        reason: impl Into<String>,
        proof: Proof,
    ) -> Option<Decision> {
        let skip = Skip {
            check: self.coverage.check,
            route: route.to_vec(),
            when,
        };
        let certificate = proof.of(skip.clone());
        self.meter().note(
            match check::check(self.engine(), &certificate, self.limits) {
                Err(Rejection::Exhausted) => Err(Exhausted),
                verdict => Ok(verdict.ok()),
            },
        )?;
        let decision = Decision {
            skip,
            rule,
            reason: reason.into(),
            invariants: explain::invariants(self, &certificate),
        };
        (self.log.accepted.borrow_mut()).push((decision.clone(), certificate));
        Some(decision)
    }
}
