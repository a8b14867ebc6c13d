//! Formulas that can be a type's invariant: they read only private fields of one value.

use std::collections::BTreeSet;

use contract_prof_instrument::CheckId;

use super::Subject;
use crate::Engine;
use crate::cover::Instance;
use crate::describe::function_name;
use crate::exec::{BEHIND, Focus};
use crate::mir::{BodyId, Ty};
use crate::request::{Extent, Request};
use crate::term::{Key, Op, Symbol, Term};

/// What a property is said of.
const SUBJECT: Symbol = Symbol(1 << 29);

/// A formula about any value of a type, which means the same in each of the type's methods.
#[derive(Clone, PartialEq)]
pub struct Property {
    subject: Subject,
    formula: Term,
    fields: BTreeSet<usize>,
}

impl Property {
    /// The parts of a check in one of the subject's methods that speak of its `self` alone.
    pub fn stated_by(
        engine: &Engine,
        subject: &Subject,
        method: BodyId,
        check: CheckId,
    ) -> Vec<Property> {
        let (index, program) = (&engine.index, engine.index.program);
        let Some(instance) = subject.method_instance(index, method) else {
            return Vec::new();
        };
        let arguments = subject.ty().parts();
        let is_open = program.is_generic(method)
            && instance.types.0.len() < program.open_types(method).0.len().max(1);
        let is_foreign = |part: &Term| match part.op() {
            Op::Symbol(symbol) => *symbol != SUBJECT,
            Op::Apply(name) if &**name == BEHIND => true,
            // An unknown function's name may hold parameters, which mean other types elsewhere.
            Op::Apply(name) => {
                is_open
                    && !arguments.contains(&&Ty::Param(name.clone()))
                    && !["loop", "state"].contains(&function_name(name))
            }
            _ => false,
        };
        let property = |formula: &Term| {
            let fields = fields_read(formula, subject.width(index))
                .filter(|_| !formula.contains(is_foreign))?;
            subject.privacy(index, &fields)?;
            Some(Property {
                subject: subject.clone(),
                formula: formula.clone(),
                fields,
            })
        };
        let whole =
            isolate(engine, method, instance.clone(), check).unwrap_or_else(|| Term::bool(true));
        whole.conjuncts().iter().filter_map(property).collect()
    }

    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// The fields that it reads.
    pub fn fields(&self) -> &BTreeSet<usize> {
        &self.fields
    }

    /// That it holds of a value.
    pub fn of(&self, value: &Term) -> Term {
        self.formula.assign(SUBJECT, value)
    }
}

/// A check's formula for an arbitrary `self`.
fn isolate(engine: &Engine, method: BodyId, instance: Instance, check: CheckId) -> Option<Term> {
    let focus = Focus {
        calls: Vec::new(),
        body: method,
        check,
    };
    let trace = engine
        .trace(Request {
            instance,
            ..Request::of(method, Extent::Isolated(focus))
        })
        .ok()?;
    let own = trace
        .evaluations
        .last()
        .filter(|each| each.check == check)?;
    Some(own.returns.assign(trace.isolated?, &Term::symbol(SUBJECT)))
}

/// The fields of the subject that a formula reads: all of them if it takes the subject whole.
fn fields_read(formula: &Term, width: usize) -> Option<BTreeSet<usize>> {
    let (mut fields, mut is_whole, subject) = (BTreeSet::new(), false, Term::symbol(SUBJECT));
    formula.walk(&mut |term| match (term.op(), term.args()) {
        (Op::Field(Key::Field(index)), [whole]) if *whole == subject => {
            fields.insert(*index);
            false
        }
        _ => {
            is_whole |= *term == subject;
            true
        }
    });
    fields.extend((0..width).filter(|_| is_whole));
    Some(fields).filter(|fields| !fields.is_empty())
}
