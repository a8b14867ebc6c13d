//! `loop`, by following a loop to its end where it wears an integer down, as `x >>= 7` does.

use contract_prof_instrument::When;

use super::instances;
use crate::cover::Cover;
use crate::exec::Loop;
use crate::search::{Proof, Search};
use crate::term::{Op, Term};
use crate::{Decision, Rule};

/// No loop is followed for more rounds than this.
const MOST_ROUNDS: u64 = 64;

pub fn find(search: &Search, covers: &[Cover]) -> Option<Decision> {
    let proof = prove(search, covers)?;
    let rounds = proof.unroll? - 1;
    let reason =
        format!("its loop goes round at most {rounds} times, and it holds after any of them");
    search.conclude((&[], When::Always), Rule::Loop, reason, proof)
}

pub fn prove(search: &Search, covers: &[Cover]) -> Option<Proof> {
    let mut traces = Vec::new();
    for cover in covers {
        let instances = Vec::from_iter(instances::all(search, cover).map(|it| it.trace));
        traces.extend(instances.is_empty().then(|| cover.trace.clone()));
        traces.extend(instances);
    }
    let loops = traces.iter().flat_map(|trace| &trace.loops);
    let rounds: Vec<u64> = loops.map(most_rounds).collect::<Option<_>>()?;
    let rounds = usize::try_from(rounds.into_iter().max()?).ok()?;
    (!search.refutation(covers).is_final()).then_some(())?;
    let unrolled = search.coverage.own(Some(rounds + 1)).ok()?;
    instances::prove_plainly(search, &unrolled, |cover| {
        super::range::holds_given(search, cover, &[])
    })
}

/// How often a loop can go round before one of its integers has no bits left. Only a guess.
fn most_rounds(each: &Loop) -> Option<u64> {
    let rounds = each.variables.iter().filter_map(|variable| {
        let is_own =
            |term: &&Term| term.is_int() && *term.uncoerced() == Term::symbol(variable.symbol);
        let bits = variable.next.args().iter().find(is_own)?.bounds().hi.bits();
        match (variable.next.op(), variable.next.args()) {
            (Op::Div, [_, divisor]) => Some(bits.div_ceil(divisor.constant()?.bits() - 1)),
            (Op::BitAnd, _) => Some(bits),
            _ => None,
        }
    });
    rounds.min().filter(|rounds| *rounds <= MOST_ROUNDS)
}
