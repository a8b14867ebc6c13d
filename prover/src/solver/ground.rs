//! Instantiates quantifiers at the indices that a query reads.
//!
//! A quantifier that may be false gets a witness. One that may be true is instantiated wherever
//! its body would read an element that the query reads too, solving for offsets such as `i + 1`.
//! Instances bring new reads, so the process stops after a few generations.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::atom::{self, Shape};
use super::lemmas;
use crate::term::{Bounds, Op, Term, Variable};

/// Instances for one query at the least effort.
const LEAST_INSTANCES: usize = 4_000;
const MOST_DOUBLINGS: u32 = 3;

/// The quantifier-free consequences of some formulas.
#[derive(Default)]
pub struct Grounding {
    pub instances: Vec<Term>,
    pub arithmetic_laws: Vec<Term>,
    pub has_products: bool,
    pub has_bit_operations: bool,
    pub has_quantifiers: bool,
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
    /// The witnesses of quantifiers that read nothing.
    Witnesses,
}

/// A quantifier or sum that waits for indices: its variable is `root + index` or `root - index`.
#[derive(Clone)]
struct Trigger {
    binder: Term,
    root: Term,
    rises: bool,
    generation: u32,
}

#[derive(Default)]
struct Grounder {
    result: Grounding,
    last_generation: u32,
    pending: VecDeque<(Term, Polarity, u32)>,
    visited: FxHashSet<(Term, Polarity)>,
    triggers: FxHashMap<Source, Vec<Trigger>>,
    indices: FxHashMap<Source, Vec<(Term, u32)>>,
    instantiated: FxHashSet<(Term, Term)>,
    /// For each body that is summed, the ends that it is summed to.
    sum_ends: FxHashMap<Term, Vec<Term>>,
}

impl Grounding {
    pub fn of(formulas: &[Term], switches: &[Term], level: u32) -> Grounding {
        let mut grounder = Grounder {
            last_generation: 2,
            ..Grounder::default()
        };
        grounder.pending.extend(
            formulas
                .iter()
                .chain(switches)
                .map(|formula| (formula.clone(), Polarity::True, 0)),
        );
        while let Some((term, polarity, generation)) = grounder.pending.pop_front() {
            if grounder.result.instances.len() > LEAST_INSTANCES << level.min(MOST_DOUBLINGS) {
                grounder.result.is_cut_short = level < MOST_DOUBLINGS;
                break;
            }
            grounder.visit(&term, polarity, generation);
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
            (Op::First(_), ..) => self.assert(lemmas::first(term), generation),
            (Op::Prefix(_), ..) => self.prefix(term, generation),
            (Op::At, [items, index], _) => {
                self.offer(Source::Reads(atom::split(items).0), index, generation)
            }
            (Op::Div | Op::Mod, [_, by], _) if by.constant().is_some() => {}
            (
                op @ (Op::Mul
                | Op::Div
                | Op::Mod
                | Op::BitAnd
                | Op::BitOr
                | Op::BitXor
                | Op::Shl
                | Op::Shr),
                ..,
            ) => {
                let is_product = matches!(op, Op::Mul | Op::Div | Op::Mod);
                self.result.has_products |= is_product;
                self.result.has_bit_operations |= !is_product;
                for law in lemmas::arithmetic(term) {
                    self.pending
                        .push_front((law.clone(), Polarity::True, generation));
                    self.result.arithmetic_laws.push(law);
                }
            }
            _ => {}
        }
        let is_binder = term.op().binds().is_some();
        let parts = if is_binder {
            atom::split(term).1
        } else {
            term.args().to_vec()
        };
        // What a body takes from outside matters only once an instance uses it.
        let parts = if let Op::Forall(_) = term.op() {
            &term.args()[1..]
        } else {
            parts.as_slice()
        };
        parts
            .iter()
            .for_each(|part| self.visit(part, Polarity::Either, generation));
    }

    fn assert(&mut self, formula: Term, generation: u32) {
        if formula.is_true() {
            return;
        }
        self.result.has_quantifiers = true;
        self.result.instances.push(formula.clone());
        self.pending
            .push_back((formula, Polarity::True, generation));
    }

    /// Asserts `guard -> consequence`, where only the consequence brings anything new.
    fn conclude(&mut self, guard: &Term, consequence: Term, generation: u32) {
        let formula = guard.implies(&consequence);
        if !formula.is_true() {
            self.result.has_quantifiers = true;
            self.result.instances.push(formula);
            self.pending
                .push_back((consequence, Polarity::True, generation));
        }
    }

    fn existential(&mut self, forall: &Term, generation: u32) {
        let name = Term::apply(format!("witness {:x}", forall.digest()), Vec::new());
        let witness = name.as_int(&Bounds::wide());
        let breaks = witness
            .within(&forall.args()[1], &forall.args()[2])
            .and(&forall.body_at(&witness).not());
        self.conclude(&forall.not(), breaks, generation);
        self.offer(Source::Witnesses, &witness, generation);
    }

    fn universal(&mut self, forall: &Term, generation: u32) {
        if let Some(pairwise) = lemmas::transitivity(forall) {
            self.conclude(forall, pairwise, generation);
        }
        if !self.watch(forall, generation) {
            let trigger = Trigger {
                binder: forall.clone(),
                root: Term::int(0),
                rises: true,
                generation,
            };
            self.add_trigger(Source::Witnesses, trigger);
        }
        // The ends give the witnesses that no read suggests, as for "some element is the least".
        self.instantiate(
            forall,
            forall.args()[1].clone(),
            self.last_generation.max(generation + 1),
        );
        self.instantiate(
            forall,
            forall.args()[2].offset(-1),
            self.last_generation.max(generation + 1),
        );
    }

    fn prefix(&mut self, prefix: &Term, generation: u32) {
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
            self.watch(prefix, generation);
        }
        if generation == 0 {
            self.instantiate(prefix, end.offset(-1), self.last_generation);
        }
    }

    /// Sets triggers on the reads in a binder's body. False if it has none.
    fn watch(&mut self, binder: &Term, generation: u32) -> bool {
        let (mut triggers, mut points) = (Vec::new(), Vec::new());
        Variable::with(|variable| {
            binder.body_at(&variable.index).walk(&mut |term| {
                match (term.op(), term.args()) {
                    (Op::At, [items, index]) if term.is_closed() => {
                        if let Some((root, rises)) = variable.root_of(index) {
                            let trigger = Trigger {
                                binder: binder.clone(),
                                root,
                                rises,
                                generation,
                            };
                            triggers.push((Source::Reads(atom::split(items).0), trigger));
                        }
                    }
                    (Op::IsZero, [x]) if x.is_closed() => {
                        points.extend(variable.root_of(x).map(|(root, _)| root))
                    }
                    _ => {}
                }
                true
            });
        });
        let has_reads = !triggers.is_empty();
        triggers
            .into_iter()
            .for_each(|(source, trigger)| self.add_trigger(source, trigger));
        points
            .into_iter()
            .for_each(|point| self.instantiate(binder, point, generation + 1));
        has_reads
    }

    fn add_trigger(&mut self, source: Source, trigger: Trigger) {
        for (index, generation) in self.indices.get(&source).cloned().unwrap_or_default() {
            self.fire(&trigger, &index, generation);
        }
        self.triggers.entry(source).or_default().push(trigger);
    }

    fn offer(&mut self, source: Source, index: &Term, generation: u32) {
        for trigger in self.triggers.get(&source).cloned().unwrap_or_default() {
            self.fire(&trigger, index, generation);
        }
        self.indices
            .entry(source)
            .or_default()
            .push((index.clone(), generation));
    }

    fn fire(&mut self, trigger: &Trigger, index: &Term, generation: u32) {
        let point = if trigger.rises {
            trigger.root.add(index)
        } else {
            trigger.root.sub(index)
        };
        // A quantifier inside another is as young as the instance that exposed it.
        self.instantiate(
            &trigger.binder,
            point,
            trigger.generation.max(generation + 1),
        );
    }

    fn instantiate(&mut self, binder: &Term, point: Term, generation: u32) {
        if generation > self.last_generation
            || !self.instantiated.insert((binder.clone(), point.clone()))
        {
            return;
        }
        match binder.args() {
            [_, lo, hi] => self.conclude(
                &binder.and(&point.within(lo, hi)),
                binder.body_at(&point),
                generation,
            ),
            _ => self.assert(lemmas::prefix_step(binder, &point), generation),
        }
    }
}
