//! Satisfiability, by Z3. No other module knows it.
//!
//! Quantifiers never reach Z3: [`ground`] instantiates them first. A false conjecture then gets a
//! model at once instead of a time-out, which is what makes guessing invariants affordable. Only
//! "unsatisfiable" is ever relied on. Leaving an instance out can only lose that answer, but a wrong
//! lemma or encoding could invent it, so these are trusted as Z3 is.

mod atom;
mod bit_vectors;
mod encode;
mod excerpt;
mod finite;
mod ground;
mod integers;
mod lemmas;
mod narrow;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use num_bigint::BigInt;
use z3::ast::Bool;
use z3::{Model, Params, SatResult, Solver, Tactic};

use crate::term::{Op, Term};
use bit_vectors::BitVectors;
use encode::{Encode, Encoder};
use ground::Grounding;
pub use ground::SHARED_WITNESS;
use integers::Integers;

/// Z3's steps for one query at the least effort.
const LEAST_STEPS: u32 = 300_000;
/// A query that is put in a plainer form, whose steps are quicker, gets so many more levels of effort.
const LEVELS_FOR_PLAINER: u32 = 3;
/// Z3 gives up on a query that needs more memory than this.
const MOST_MEGABYTES: u32 = 512;

/// The version of the linked Z3.
pub fn version() -> String {
    z3::full_version().to_owned()
}

/// Runs many queries in a context of their own. Z3's choices depend on what a context has seen, and
/// a long search must not end differently for what its thread did before.
pub fn afresh<T: Send + Sync>(queries: impl FnOnce() -> T + Send + Sync) -> T {
    z3::with_z3_config(&z3::Config::new(), queries)
}

/// How far one query may go.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Each level doubles the steps allowed.
    pub level: u32,
    pub deadline: Instant,
}

impl Limits {
    pub fn time_left(self) -> Result<Duration, Exhausted> {
        self.deadline
            .checked_duration_since(Instant::now())
            .ok_or(Exhausted)
    }
}

/// A limit was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

/// How integers are put to Z3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Theory {
    /// Products and bit operations are unknown functions with a few laws. Quick and incomplete.
    Linear,
    /// Products are exact.
    Nonlinear,
    /// Everything is exact.
    BitVector,
}

/// Formulas that have been put to Z3, some of which can be switched on query by query.
pub struct Session {
    solver: Solver,
    encoder: Box<dyn Encode>,
    switches: Vec<Bool>,
    limits: Limits,
    is_cut_short: bool,
    model: Option<Model>,
    /// The unknowns that stand in the query with tighter bounds.
    tightened: Vec<(Term, Term)>,
}

/// Whether the formulas can all hold. If they may, the session has values that show how.
/// The last is the one in question.
pub fn satisfy(formulas: &[Term], limits: Limits) -> Result<Option<Session>, Exhausted> {
    let patient = Limits {
        level: limits.level + LEVELS_FOR_PLAINER,
        ..limits
    };
    let is_refuted = |it: &Vec<Term>| matches!(narrowed(it, &[Theory::Linear], patient), Ok(None));
    if excerpt::all_of(formulas).iter().any(is_refuted) {
        return Ok(None);
    }
    if Term::all(formulas).contains(|it| matches!(it.op(), Op::Lookup(_)))
        && is_refuted(&formulas.iter().map(Term::with_unknown_tables).collect())
    {
        return Ok(None);
    }
    satisfy_at_once(formulas, limits).or_else(|Exhausted| {
        let (size, values) = finite::small_size(formulas).ok_or(Exhausted)?;
        in_each_case(formulas, (&size, values), |case| {
            satisfy_at_once(&[finite::by_cases(&Term::all(case))], patient)
        })
    })
}

/// The first answer other than "no", with each value in the place of a number.
fn in_each_case(
    formulas: &[Term],
    (number, values): (&Term, Vec<BigInt>),
    satisfy: impl Fn(&[Term]) -> Result<Option<Session>, Exhausted>,
) -> Result<Option<Session>, Exhausted> {
    let case = |value: BigInt| {
        let pairs = [(number.clone(), Term::int(value))];
        let given = formulas.iter().map(|formula| formula.replace(&pairs));
        let is_it = number.equals(&pairs[0].1);
        satisfy(&Vec::from_iter(std::iter::once(is_it).chain(given))).transpose()
    };
    values.into_iter().find_map(case).transpose()
}

fn satisfy_at_once(formulas: &[Term], limits: Limits) -> Result<Option<Session>, Exhausted> {
    if !Term::all(formulas).contains(Term::is_nonlinear) {
        return try_theories(formulas, &[Theory::Linear, Theory::BitVector], limits);
    }
    let all_theories = [Theory::Linear, Theory::Nonlinear, Theory::BitVector];
    let Some((number, values)) = narrow::cases(formulas) else {
        return narrowed(formulas, &all_theories, limits);
    };
    if matches!(narrowed(formulas, &[Theory::Linear], limits), Ok(None)) {
        return Ok(None);
    }
    in_each_case(formulas, (&number, values), |case| {
        narrowed(case, &all_theories, limits)
    })
}

/// Tries theories on the formulas, with the tighter bounds that they give their unknowns.
fn narrowed(
    formulas: &[Term],
    theories: &[Theory],
    limits: Limits,
) -> Result<Option<Session>, Exhausted> {
    let tightened = narrow::tighter_unknowns(formulas);
    // A read with other bounds is another function, so elements at equal indices need the link.
    let indexed = (tightened.iter()).filter(|(old, _)| old.uncoerced().contains(Term::is_scalar));
    let links = indexed.map(|(old, new)| old.equals(new));
    let formulas = Vec::from_iter(links.chain(formulas.iter().map(|it| it.replace(&tightened))));
    let session = try_theories(&formulas, theories, limits)?;
    Ok(session.map(|session| Session {
        tightened,
        ..session
    }))
}

fn try_theories(
    formulas: &[Term],
    theories: &[Theory],
    limits: Limits,
) -> Result<Option<Session>, Exhausted> {
    if Term::all(formulas).is_false() {
        return Ok(None);
    }
    limits.time_left()?;
    let ground = Grounding::of(formulas, &[], 1, limits.level);
    let mut last = Err(Exhausted);

    let is_about_bits = formulas
        .last()
        .is_some_and(|goal| goal.contains(Term::is_bit_operation));
    for &theory in theories {
        let is_exact =
            !ground.has_vague_bits && (theory == Theory::Nonlinear || !ground.has_products);
        let is_futile = match theory {
            Theory::Linear => false,
            Theory::Nonlinear => !ground.has_products,
            // Bit-blasting is dear, and hopeless with sequences and products together.
            Theory::BitVector if ground.has_vague_bits => ground.has_reads && ground.has_products,
            Theory::BitVector => ground.has_reads,
        };
        if is_futile {
            continue;
        }
        // An abstraction that does not settle a question at once rarely does with more steps.
        let is_first_look = theory == Theory::Linear && !is_exact && !ground.has_reads;
        let limits = Limits {
            level: if is_first_look { 0 } else { limits.level },
            ..limits
        };
        let mut session = Session::of(&ground, formulas, &[], theory, limits);
        last = match session.check(&[]) {
            Ok(false) => return Ok(None),
            Ok(true) if is_exact || (theory == Theory::Nonlinear && !is_about_bits) => {
                return Ok(Some(session));
            }
            answer => answer.map(|_| Some(session)),
        };
    }
    last
}

impl Session {
    /// A session in which `formulas` hold, and each of `switches` holds when asked to.
    pub fn new(formulas: &[Term], switches: &[Term], is_exact: bool, limits: Limits) -> Session {
        let ground = Grounding::of(formulas, switches, 0, limits.level);

        let theory = match is_exact {
            true if ground.has_bit_operations => Theory::BitVector,
            true => Theory::Nonlinear,
            false => Theory::Linear,
        };
        Session::of(&ground, formulas, switches, theory, limits)
    }

    fn of(
        ground: &Grounding,
        formulas: &[Term],
        switches: &[Term],
        theory: Theory,
        limits: Limits,
    ) -> Session {
        let mut encoder: Box<dyn Encode> = match theory {
            Theory::BitVector => Box::new(Encoder::new(BitVectors)),
            _ => Box::new(Encoder::new(Integers {
                has_products: theory == Theory::Nonlinear,
            })),
        };
        let solver = match theory {
            _ if !switches.is_empty() => Solver::new(),
            Theory::BitVector => Tactic::new("qfufbv").solver(),
            _ => Tactic::new("smt").solver(),
        };
        let laws = if theory == Theory::BitVector {
            &[]
        } else {
            ground.arithmetic_laws.as_slice()
        };
        for formula in formulas.iter().chain(&ground.instances).chain(laws) {
            solver.assert(encoder.truth(formula));
        }
        let switch = |(number, formula)| {
            let switch = Bool::new_const(format!("switch{number}"));
            solver.assert(switch.implies(encoder.truth(formula)));
            switch
        };
        let switches = switches.iter().enumerate().map(switch).collect();
        encoder
            .side_conditions()
            .iter()
            .for_each(|condition| solver.assert(condition));
        Session {
            solver,
            encoder,
            switches,
            limits,
            is_cut_short: ground.is_cut_short,
            model: None,
            tightened: Vec::new(),
        }
    }

    /// Whether the formulas may hold with these switches on.
    pub fn check(&mut self, on: &[usize]) -> Result<bool, Exhausted> {
        let time_left = self.limits.time_left()?;
        let mut params = Params::new();
        params.set_u32("rlimit", LEAST_STEPS << self.limits.level);
        params.set_u32(
            "timeout",
            u32::try_from(time_left.as_millis() + 1).unwrap_or(u32::MAX),
        );
        params.set_u32("max_memory", MOST_MEGABYTES);
        // Otherwise Z3 takes the signal for itself, and the command goes on.
        params.set_bool("ctrl_c", false);
        // With coefficients like 2^64 these cuts take long, and Z3 counts no steps for them.
        params.set_bool("smt.arith.enable_hnf", false);
        self.solver.set_params(&params);
        let assumptions: Vec<Bool> = on
            .iter()
            .map(|&index| self.switches[index].clone())
            .collect();
        self.model = None;
        match self.solver.check_assumptions(&assumptions) {
            SatResult::Unsat => Ok(false),
            SatResult::Sat if !self.is_cut_short => Ok(true),
            SatResult::Sat | SatResult::Unknown => Err(Exhausted),
        }
    }

    /// Whether instantiation stopped early, so that no check can say yes.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// After a check that said no: switches that are enough for that answer.
    pub fn core(&self) -> Vec<usize> {
        let core = self.solver.get_unsat_core();
        (0..self.switches.len())
            .filter(|&index| core.contains(&self.switches[index]))
            .collect()
    }

    /// After a check that said yes: the value of an integer, or of a truth value as 0 or 1.
    pub fn value(&mut self, term: &Term) -> Option<BigInt> {
        if let Op::Int(value) = term.op() {
            return Some(value.clone());
        }
        if self.model.is_none() {
            self.model = self.solver.get_model();
        }
        let term = term.replace(&self.tightened);
        let value = self.encoder.value(self.model.as_ref()?, &term)?;
        // The model says nothing of an unknown that its own bounds have simplified away.
        Some(if term.is_int() {
            value.clamp(term.bounds().lo.clone(), term.bounds().hi.clone())
        } else {
            value
        })
    }

    pub fn holds(&mut self, formula: &Term) -> bool {
        self.value(formula) == Some(BigInt::from(1))
    }
}
