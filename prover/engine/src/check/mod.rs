//! Accepts or rejects a [`Certificate`]. It searches for nothing.
//!
//! The engine itself finds the covers of the skip, so a certificate cannot leave a case out. Each
//! module has one rule's conditions. The search calls them too, to learn what it must find.

pub mod callers;
mod certificate;
pub mod instances;
pub mod invariant;
pub mod once;
pub mod range;
pub mod wrap;

use contract_prof_instrument::{Guard, Skip, When};

pub use certificate::{Certificate, Ground, Rejection, Step, Verified};

use crate::Engine;
use crate::cover::{Cover, Coverage};
use crate::smt::Limits;

/// Proves that leaving out what the certificate's skip names changes no execution.
pub fn check(
    engine: &Engine,
    certificate: &Certificate,
    limits: Limits,
) -> Result<Verified, Rejection> {
    let Certificate {
        skip,
        unroll,
        steps,
    } = certificate;
    let coverage = Coverage::of(engine, skip);
    let covers = covers(&coverage, skip, *unroll)?;
    let checker = Checker { coverage, limits };
    match &skip.when {
        When::Always => checker.all_pass(&covers, steps, None)?,
        When::InRange(guard) => checker.all_pass(&covers, steps, Some(guard))?,
        When::AfterFirst(scope) => require(once::are_unchanging(&engine.index, &covers, *scope))?,
        When::Implied(premises) => {
            checker.all_pass(&covers, steps, premises.guard.as_ref())?;
            require(!premises.movable || wrap::are_movable(engine, premises, limits)?)?;
        }
    }
    Ok(Verified::new(skip.clone()))
}

/// What must be proved of a skip that the rewriter can carry out.
pub fn covers(
    coverage: &Coverage,
    skip: &Skip,
    unroll: Option<usize>,
) -> Result<Vec<Cover>, Rejection> {
    (coverage.index().inventory.can_apply(skip)).map_err(Rejection::Unwritable)?;
    let covers = coverage.through(&skip.route, unroll)?;
    // Finding nothing to prove is no proof: the pruned build may still have something to skip.
    (!covers.is_empty())
        .then_some(covers)
        .ok_or(Rejection::NotCompiled)
}

struct Checker<'a> {
    coverage: Coverage<'a>,
    limits: Limits,
}

impl Checker<'_> {
    fn all_pass(
        &self,
        covers: &[Cover],
        steps: &[Step],
        guard: Option<&Guard>,
    ) -> Result<(), Rejection> {
        require(covers.len() == steps.len())?;
        (covers.iter().zip(steps)).try_for_each(|(cover, step)| self.passes(cover, step, guard))
    }

    fn passes(&self, cover: &Cover, step: &Step, guard: Option<&Guard>) -> Result<(), Rejection> {
        let (coverage, engine) = (&self.coverage, self.coverage.engine);
        let assumptions = match guard {
            Some(guard) => range::assumptions(coverage, cover, guard).ok_or(Rejection::Unproved)?,
            None => Vec::new(),
        };
        let split = |covers: Option<Vec<Cover>>, steps, guard| {
            self.all_pass(&covers.ok_or(Rejection::Unproved)?, steps, guard)
        };
        match step {
            Step::Trace(invariants) => {
                let reasoner = engine.reasoner(&cover.trace, &assumptions, self.limits);
                require(reasoner.proves(&cover.obligations(), invariants)?)
            }
            // The other steps look at the code round a check.
            _ if coverage.is_predicate() => Err(Rejection::Unproved),
            Step::Instances(steps) => split(
                instances::covers(coverage, cover).and_then(Iterator::collect),
                steps,
                guard,
            ),
            Step::Callers(steps) => split(
                callers::covers(coverage, cover).and_then(Iterator::collect),
                steps,
                None,
            ),
            Step::TypeInvariant(claim) => invariant::check(coverage, cover, claim, self.limits),
        }
    }
}

fn require(condition: bool) -> Result<(), Rejection> {
    condition.then_some(()).ok_or(Rejection::Unproved)
}
