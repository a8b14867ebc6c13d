//! Instantiates quantifiers at the indices that a query reads.
//!
//! A quantifier that may be false gets a witness. One that may be true is instantiated wherever
//! its body would read an element that the query reads too, solving for offsets such as `i + 1`.
//! Instances bring new indices, each a generation younger, and the young ones are not followed.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::atom::{self, Shape};
use super::lemmas;
use crate::term::{Bounds, Op, Term, Variable};

/// Instances for one query at the least effort.
const LEAST_INSTANCES: usize = 4_000;
const MOST_DOUBLINGS: u32 = 2;
/// The generation of a witness that one of the first instances asks for. These are few, and one is
/// often just what another quantifier waits for, so they are followed.
const WITNESS: u32 = 10;
/// So many products are compared with each other.
const MOST_COMPARED: usize = 8;
/// A generation that is never followed.
const UNFOLLOWED: u32 = 20;
/// With more switches than this, their quantifiers do without the quadratic laws.
const FEW_SWITCHES: usize = 16;

/// Names a constant that a query uses as the witness of its own quantifiers.
pub const SHARED_WITNESS: &str = "witness";

/// The quantifier-free consequences of some formulas.
#[derive(Default)]
pub struct Grounding {
    pub instances: Vec<Term>,
    pub arithmetic_laws: Vec<Term>,
    pub has_products: bool,
    pub has_bit_operations: bool,
    /// Whether one of those has no definition in linear arithmetic.
    pub has_vague_bits: bool,
    pub has_reads: bool,
    /// Whether more effort would give more instances.
    pub is_cut_short: bool,
}

/// The truth value that would help a term to make the query hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Polarity {
    True,
    False,
    Either,
}

/// A kind of place at which to instantiate.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// The indices at which a sequence is read.
    Reads(Shape),
    /// The witnesses of quantifiers that read nothing, as over every value of a type.
    Witnesses,
}

/// A quantifier or sum that waits for indices: its variable is `root + index` or `root - index`.
#[derive(Clone)]
struct Trigger {
    binder: Term,
    root: Term,
    rises: bool,
}

#[derive(Default)]
struct Grounder {
    result: Grounding,
    last_generation: u32,
    /// Formulas to look through, each with the generation of the indices that are new in it.
    pending: VecDeque<(Term, u32)>,
    visited: FxHashSet<(Term, Polarity)>,
    generations: FxHashMap<Term, u32>,
    triggers: FxHashMap<Source, Vec<Trigger>>,
    indices: FxHashMap<Source, Vec<Term>>,
    instantiated: FxHashSet<(Term, Term)>,
    /// For each body that is summed, the ends that it is summed to.
    sum_ends: FxHashMap<Term, Vec<Term>>,
    products: Vec<Term>,

    is_frugal: bool,
}

impl Grounding {
    pub fn of(formulas: &[Term], switches: &[Term], last_generation: u32, level: u32) -> Grounding {
        let mut grounder = Grounder {
            last_generation,
            ..Grounder::default()
        };
        formulas
            .iter()
            .for_each(|formula| grounder.visit(formula, Polarity::True, 0));
        grounder.is_frugal = switches.len() > FEW_SWITCHES;
        switches
            .iter()
            .for_each(|formula| grounder.visit(formula, Polarity::True, 0));
        while let Some((formula, generation)) = grounder.pending.pop_front() {
            if grounder.result.instances.len() > LEAST_INSTANCES << level.min(MOST_DOUBLINGS) {
                grounder.result.is_cut_short = level < MOST_DOUBLINGS;
                break;
            }
            grounder.visit(&formula, Polarity::True, generation);
        }
        grounder.result
    }
}

impl Grounder {
    fn visit(&mut self, term: &Term, polarity: Polarity, generation: u32) {
        if !self.visited.insert((term.clone(), polarity)) {
            return;
        }
        match (term.op(), term.args(), polarity) {
            (Op::Not, [inner], Polarity::True) => {
                return self.visit(inner, Polarity::False, generation);
            }
            (Op::Not, [inner], Polarity::False) => {
                return self.visit(inner, Polarity::True, generation);
            }
            (Op::And, parts, _) => {
                return parts
                    .iter()
                    .for_each(|part| self.visit(part, polarity, generation));
            }
            (Op::Ite, [test, then, otherwise], _) => {
                self.visit(test, Polarity::Either, generation);
                self.visit(then, polarity, generation);
                return self.visit(otherwise, polarity, generation);
            }
            (Op::Forall(_), _, Polarity::Either) => {
                self.visit(term, Polarity::True, generation);
                self.visit(term, Polarity::False, generation);
            }
            (Op::Forall(_), _, Polarity::True) => self.universal(term, generation),
            (Op::Forall(_), _, Polarity::False) => self.existential(term, generation),
            (_, _, Polarity::True | Polarity::False) => {
                return self.visit(term, Polarity::Either, generation);
            }
            (Op::First(_), ..) => {
                self.name_witness(term, generation);
                self.conclude(&Term::bool(true), lemmas::first(term), generation);
            }
            (Op::Prefix(_), ..) => self.prefix(term),
            (Op::Apply(name), [], _) if &**name == SHARED_WITNESS => {
                self.offer(Source::Witnesses, &term.as_int(&Bounds::wide()), generation)
            }
            (Op::At, [items, index], _) => {
                self.result.has_reads = true;
                self.offer(Source::Reads(atom::split(items).0), index, generation);
            }

            _ if term.is_nonlinear() => self.nonlinear(term, generation),
            _ => {}
        }
        // What a quantifier's body takes from outside matters only once an instance uses it.
        let parts = match term.op() {
            Op::Forall(_) => term.args()[1..].to_vec(),
            op if op.binds().is_some() => atom::split(term).1,
            _ => term.args().to_vec(),
        };
        parts
            .iter()
            .for_each(|part| self.visit(part, Polarity::Either, generation));
    }

    /// Asserts `guard -> consequence`, where only the consequence brings anything new.
    fn conclude(&mut self, guard: &Term, consequence: Term, generation: u32) {
        let formula = guard.implies(&consequence);
        if formula.is_true() {
            return;
        }
        self.result.instances.push(formula);
        match generation {
            0 => self.visit(&consequence, Polarity::True, 0),
            _ => self.pending.push_back((consequence, generation)),
        }
    }

    fn nonlinear(&mut self, term: &Term, generation: u32) {
        let is_bit_operation = term.is_bit_operation();
        self.result.has_products |= !is_bit_operation;
        self.result.has_bit_operations |= is_bit_operation;
        if lemmas::definition(term).is_some() {
            return;
        }
        self.result.has_vague_bits |= is_bit_operation;
        for law in lemmas::arithmetic(term) {
            self.pending.push_back((law.clone(), generation));
            self.result.arithmetic_laws.push(law);
        }
        if *term.op() == Op::Mul && self.products.len() < MOST_COMPARED {
            self.result.arithmetic_laws.extend(
                self.products
                    .iter()
                    .filter_map(|other| lemmas::monotony(term, other)),
            );
            self.products.push(term.clone());
        }
    }

    fn name_witness(&mut self, witness: &Term, generation: u32) {
        self.generations
            .entry(witness.clone())
            .or_insert(if generation == 1 { WITNESS } else { generation });
    }

    fn existential(&mut self, forall: &Term, generation: u32) {
        let witness = Term::apply(format!("witness {:x}", forall.digest()), Vec::new())
            .as_int(&Bounds::wide());
        self.name_witness(&witness, generation);
        if Self::reads(forall).is_empty() {
            self.offer(Source::Witnesses, &witness, generation);
        }
        let breaks = witness
            .within(&forall.args()[1], &forall.args()[2])
            .and(&forall.body_at(&witness).not());
        self.conclude(&forall.not(), breaks, generation);
    }

    fn universal(&mut self, forall: &Term, generation: u32) {
        if let Some(pairwise) = (generation == 0 && !self.is_frugal)
            .then(|| lemmas::transitivity(forall))
            .flatten()
        {
            self.conclude(forall, pairwise, generation);
        }
        if !self.watch(forall) {
            self.add_trigger(
                Source::Witnesses,
                Trigger {
                    binder: forall.clone(),
                    root: Term::int(0),
                    rises: true,
                },
            );
        }
        if generation <= 1 {
            for point in
                Variable::with(|variable| variable.singled_out(&forall.body_at(&variable.index)))
            {
                self.instantiate(forall, point, generation + 1);
            }

            // The ends give the witnesses that no read suggests, as for "some element is the least".
            let ends = [forall.args()[1].clone(), forall.args()[2].offset(-1)];
            let is_over_values =
                Self::reads(forall).is_empty() && forall.args()[2].constant().is_some();
            ends.into_iter()
                .filter(|_| !is_over_values)
                .for_each(|end| self.instantiate(forall, end, UNFOLLOWED));
        }
    }

    fn prefix(&mut self, prefix: &Term) {
        let (body, end) = (&prefix.args()[0], &prefix.args()[1]);
        let ends = self
            .sum_ends
            .entry(body.clone())
            .or_insert_with(|| vec![Term::int(0)]);
        let others = ends.clone();
        ends.push(end.clone());
        self.result.instances.extend(
            others
                .iter()
                .map(|other| lemmas::prefix_growth(prefix, other)),
        );
        if others.len() == 1 {
            self.watch(prefix);
        }
        // Two sums that end one apart differ by one step, whether or not the element is read.
        for other in others {
            match end
                .sub(&other)
                .constant()
                .and_then(|gap| i8::try_from(gap).ok())
            {
                Some(1) => self.instantiate(prefix, other, UNFOLLOWED),
                Some(-1) => self.instantiate(prefix, end.clone(), UNFOLLOWED),
                _ => {}
            }
        }
    }

    /// The reads in a binder's body that move with its variable.
    fn reads(binder: &Term) -> Vec<(Source, Trigger)> {
        let mut reads = Vec::new();
        Variable::with(|variable| {
            binder.body_at(&variable.index).walk(&mut |term| {
                if let (Op::At, [items, index], true) = (term.op(), term.args(), term.is_closed()) {
                    let trigger = |(root, rises)| {
                        (
                            Source::Reads(atom::split(items).0),
                            Trigger {
                                binder: binder.clone(),
                                root,
                                rises,
                            },
                        )
                    };
                    reads.extend(variable.root_of(index).map(trigger));
                }
                true
            });
        });
        reads
    }

    /// Sets triggers on the reads in a binder's body. False if it has none.
    fn watch(&mut self, binder: &Term) -> bool {
        let reads = Self::reads(binder);
        let has_reads = !reads.is_empty();
        reads
            .into_iter()
            .for_each(|(source, trigger)| self.add_trigger(source, trigger));
        has_reads
    }

    fn add_trigger(&mut self, source: Source, trigger: Trigger) {
        self.triggers
            .entry(source)
            .or_default()
            .push(trigger.clone());
        for index in self.indices.get(&source).cloned().unwrap_or_default() {
            self.fire(&trigger, &index);
        }
    }

    fn offer(&mut self, source: Source, index: &Term, generation: u32) {
        let generation = *self.generations.entry(index.clone()).or_insert(generation);
        if generation > self.last_generation && generation != WITNESS {
            return;
        }
        self.indices.entry(source).or_default().push(index.clone());
        for trigger in self.triggers.get(&source).cloned().unwrap_or_default() {
            self.fire(&trigger, index);
        }
    }

    fn fire(&mut self, trigger: &Trigger, index: &Term) {
        if matches!(trigger.binder.op(), Op::Prefix(_)) && self.generations[index] > 0 {
            return;
        }
        let point = if trigger.rises {
            trigger.root.add(index)
        } else {
            trigger.root.sub(index)
        };
        self.instantiate(&trigger.binder, point, self.generations[index] + 1);
    }

    fn instantiate(&mut self, binder: &Term, point: Term, generation: u32) {
        if !self.instantiated.insert((binder.clone(), point.clone())) {
            return;
        }
        match binder.args() {
            [_, lo, hi] => self.conclude(
                &binder.and(&point.within(lo, hi)),
                binder.body_at(&point),
                generation,
            ),
            _ => self.conclude(
                &Term::bool(true),
                lemmas::prefix_step(binder, &point),
                generation,
            ),
        }
    }
}
