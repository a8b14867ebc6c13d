//! `loop`, by following a loop to its end where it wears an integer down, as `x >>= 7` does.

use contract_prof_instrument::When;

use super::Rules;
use super::coverage::Cover;
use crate::exec::Loop;
use crate::proof::Proof;
use crate::term::{Op, Term};
use crate::{Decision, Rule};

/// No loop is followed for more rounds than this.
const MOST_ROUNDS: u64 = 64;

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

impl Rules<'_> {
    pub(super) fn by_exhaustion(&self, covers: &[Cover]) -> Option<Decision> {
        let loops = covers.iter().flat_map(|cover| &cover.trace.loops);
        let rounds: Vec<u64> = loops.map(most_rounds).collect::<Option<_>>()?;
        let rounds = usize::try_from(rounds.into_iter().max()?).ok()?;
        let holds = |cover: &Cover| {
            self.cover(cover.home, &cover.calls, Some(rounds + 1))
                .is_ok_and(|unrolled| self.holds_given(&unrolled, &[]))
        };
        (!self.is_refuted(covers) && covers.iter().all(holds)).then_some(())?;
        let reason =
            format!("its loop goes round at most {rounds} times, and it holds after any of them");
        self.decision(&[], When::Always, Rule::Loop, reason, Proof::default())
    }
}
