//! Proves by induction that a guessed term is what a loop's variable holds after so many rounds.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::pointer::follows_reference_since;
use super::trace::LoopVariable;
use crate::smt::{Limits, Session};
use crate::term::{self, Bounds, Lexicon, Op, Symbol, Term, Variable};

/// The work allowed for one form and its proof. A sum is split by cases, of which there can be very many.
const ALLOWANCE: u64 = 60_000;
/// Z3's count of steps ends a proof long before this, so a trace does not depend on the clock.
const LONGEST: Duration = Duration::from_secs(600);

/// A variable of a loop whose rounds are counted.
#[derive(Clone, Copy)]
pub struct Recurrence<'a> {
    pub variable: &'a LoopVariable,
    /// The number of rounds so far, and the same read as an integer.
    pub counter: Symbol,
    pub count: &'a Term,
}

/// Proposes the variable's value as a function of the count. It is not trusted.
pub type FormGuesser = fn(&Recurrence) -> Option<Term>;

/// The inductions tried so far. A loop inside another is met many times.
#[derive(Default)]
pub(super) struct Inductions(FxHashMap<Term, bool>);

impl Inductions {
    pub fn closed_form(&mut self, recurrence: &Recurrence, guess: FormGuesser) -> Option<Term> {
        let (form, claim) = term::within(ALLOWANCE, || {
            let LoopVariable { initial, next, .. } = recurrence.variable;
            let form = guess(recurrence)?;
            let form = Lexicon::of([initial, next]).admit(&form)?;
            recurrence.claim(&form).map(|claim| (form, claim))
        })??;
        (*self.0.entry(claim).or_insert_with_key(is_valid)).then_some(form)
    }
}

impl Recurrence<'_> {
    /// That a form is right at first, and stays right. It must be a function of the count alone.
    fn claim(&self, form: &Term) -> Option<Term> {
        let Recurrence {
            variable,
            counter,
            count,
        } = *self;
        let is_function = form.is_closed()
            && !form.has_handle()
            && form.predates(Symbol(counter.0 + 1))
            && !follows_reference_since(form, counter);
        is_function.then_some(())?;
        let read = variable.as_read().filter(|_| form.is_int());
        let typed = |value: &Term| {
            read.as_ref()
                .map_or(value.clone(), |it| value.as_int(it.bounds()))
        };
        let next = typed(&variable.next).assign(variable.symbol, form);
        let base = stands_for(
            &form.assign(counter, &Term::int(0)),
            &typed(&variable.initial),
            0,
        );
        Some(base.and(&stands_for(
            &form.assign(counter, &count.offset(1)),
            &next,
            0,
        )))
    }
}

fn is_valid(claim: &Term) -> bool {
    let limits = Limits {
        level: 0,
        deadline: Instant::now() + LONGEST,
    };
    claim.is_true() || Session::new(&[claim.not()], &[], false, limits).check(&[]) == Ok(false)
}

/// A formula that implies that `form` equals `value` in every part of `value` that is defined.
fn stands_for(form: &Term, value: &Term, depth: usize) -> Term {
    let each = |form: &Term, value: &Term| stands_for(form, value, depth);
    if form.uncoerced() == value.uncoerced() || *value.op() == Op::Undefined {
        return Term::bool(true);
    }
    match (form.op(), form.args(), value.op(), value.args()) {
        _ if form.is_int() && value.is_int() => form.equals(value),
        _ if form.is_scalar() && form.sort() == value.sort() => form.iff(value),
        (Op::Ite, [test, then, otherwise], ..) => {
            test.ite(&each(then, value), &each(otherwise, value))
        }
        (.., Op::Ite, [test, then, otherwise]) => {
            test.ite(&each(form, then), &each(form, otherwise))
        }
        _ if form.is_scalar() || value.is_scalar() => {
            congruent(form.uncoerced(), value.uncoerced(), depth)
        }
        (Op::Record(_), ..) | (.., Op::Record(_), _) => {
            let keys = form.keys_with(value).into_iter();
            let fields = keys.map(|key| each(&form.field(key), &value.field(key)));
            Term::all(
                &fields
                    .chain([each(form.base(), value.base())])
                    .collect::<Vec<_>>(),
            )
        }
        (Op::Lambda(_), ..) | (.., Op::Lambda(_), _) => item_by_item(form, value, depth),
        _ => congruent(form, value, depth),
    }
}

/// The same operator on equal arguments.
fn congruent(form: &Term, value: &Term, depth: usize) -> Term {
    if form.op() != value.op()
        || form.op().binds().is_some()
        || form.args().len() != value.args().len()
    {
        return Term::bool(false);
    }
    let pairs = form.args().iter().zip(value.args());
    Term::all(
        &pairs
            .map(|(form, value)| stands_for(form, value, depth))
            .collect::<Vec<_>>(),
    )
}

/// At the indices that were just written, and at any other.
fn item_by_item(form: &Term, value: &Term, depth: usize) -> Term {
    let written = Variable::with(|variable| variable.singled_out(&value.at(&variable.index)));
    let index = Term::apply(term::identity("any index", depth), Vec::new()).as_int(&Bounds::wide());
    let elsewhere: Vec<(Term, Term)> = (written.iter())
        .map(|it| (index.equals(it), Term::bool(false)))
        .collect();
    let [form_there, value_there] = [form, value].map(|items| items.at(&index).replace(&elsewhere));
    let is_written = Term::any(elsewhere.iter().map(|(is_it, _)| is_it));
    let rest = is_written.or(&stands_for(&form_there, &value_there, depth + 1));
    let at_written = written
        .iter()
        .map(|it| stands_for(&form.at(it), &value.at(it), depth + 1));
    Term::all(&at_written.chain([rest]).collect::<Vec<_>>())
}
