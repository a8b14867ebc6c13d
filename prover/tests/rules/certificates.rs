//! The engine accepts nothing on the search's word.

use contract_prof_engine::check::{Certificate, Rejection, Step, check};
use contract_prof_engine::cover::Coverage;
use contract_prof_engine::exec::{FormGuesser, Recurrence};
use contract_prof_engine::proof::Invariant;
use contract_prof_engine::smt::Limits;
use contract_prof_engine::term::{Bounds, Key, Symbol, Term};
use contract_prof_engine::{Engine, index::Index};
use contract_prof_instrument::{CheckId, Skip};
use contract_prof_prover::{Goal, Ground, Hindrance, Outcome, Prover, Refusal};

use crate::case::{Case, deadline, decide};

const SOURCE: &str = "
pub fn total(v: &[u8]) {
    let mut sum = 0u8;
    for it in v { sum = sum.wrapping_add(*it); }
    assert!(sum == 0);
}
pub fn exported(n: u32) { assert!(n < 10); }
pub fn caller() { exported(1) }
pub fn late(n: u32) { for i in 0..n { assert!(i < 4); } }
fn private(n: u32) { assert!(n != 7); }
pub fn careful(n: u32) { assert!(n < 5); private(n) }";

fn id(case: &Case, condition: &str) -> CheckId {
    case.inventory
        .checks()
        .find(|it| it.condition == condition)
        .unwrap()
        .id
}

fn verdict(
    engine: &Engine,
    id: CheckId,
    unroll: Option<usize>,
    steps: Vec<Step>,
) -> Result<(), Rejection> {
    let (skip, deadline) = (Skip::total(id), deadline());
    check(
        engine,
        &Certificate {
            skip,
            unroll,
            steps,
        },
        Limits { level: 0, deadline },
    )
    .map(drop)
}

#[test]
fn forged_steps_are_rejected() {
    let case = Case::compile(SOURCE);
    let engine =
        |guess: FormGuesser| Engine::new(Index::new(&case.program, &case.inventory), guess);
    let (honest, plain) = (engine(|_| None), || Step::Trace(Vec::new()));
    let by_callers = || vec![Step::Callers(vec![plain()])];
    assert_eq!(
        verdict(&honest, id(&case, "n != 7"), None, by_callers()),
        Ok(())
    );

    let sum = id(&case, "sum == 0");
    let trace = Coverage::new(&honest, sum)
        .own(None)
        .unwrap()
        .remove(0)
        .trace;
    let total = trace.loops[0].variables[0].as_read().unwrap();
    let claiming = |formula| {
        vec![Step::Trace(vec![Invariant {
            of: trace.loops[0].id,
            formula,
        }])]
    };
    let is_zero_by_type = total
        .equals(&total.uncoerced().as_int(&Bounds::new(0, 1)))
        .and(&total.le(&Term::int(0)));
    let length = Term::symbol(Symbol(0)).field(&Key::Len);
    let is_empty_by_type = length
        .as_int(&Bounds::new(0, 1))
        .le(&total.add(&length.as_int(&Bounds::new(2, 3))).offset(-2));
    for (why, id, unroll, steps) in [
        (
            "bounds of a length that are made up",
            sum,
            None,
            claiming(is_empty_by_type),
        ),
        ("no step", sum, None, Vec::new()),
        ("not inductive", sum, None, claiming(total.is_zero())),
        ("false on entry", sum, None, claiming(Term::bool(false))),
        (
            "bounds that are made up",
            sum,
            None,
            claiming(is_zero_by_type),
        ),
        (
            "other crates can call it",
            id(&case, "n < 10"),
            None,
            by_callers(),
        ),
        (
            "a caller is left out",
            id(&case, "n != 7"),
            None,
            vec![Step::Callers(Vec::new())],
        ),
        (
            "the loop outruns its unrolling",
            id(&case, "i < 4"),
            Some(3),
            vec![plain()],
        ),
    ] {
        assert_eq!(
            verdict(&honest, id, unroll, steps),
            Err(Rejection::Unproved),
            "{why}"
        );
    }

    // Right for the first round, and for no other.
    let liar = engine(|it: &Recurrence| Some(it.variable.initial.clone()));
    assert_eq!(
        verdict(&liar, sum, None, vec![plain()]),
        Err(Rejection::Unproved)
    );
}

#[test]
fn a_stored_decision_is_explained_or_refused_with_a_cause() {
    let case = Case::compile(SOURCE);
    let prover = Prover::new(&case.program, &case.inventory);
    let private = id(&case, "n != 7");
    let Outcome::Skippable { decisions, .. } = decide(&prover, Goal::Check(private)) else {
        panic!("no proof");
    };
    let check_in = |source: &str, deadline| {
        let case = Case::compile(source);
        Prover::new(&case.program, &case.inventory).check(&decisions[0], deadline)
    };
    let call = prover.callers(private)[0].site.unwrap();
    assert_eq!(
        check_in(SOURCE, deadline()).unwrap().grounds(),
        [Ground::Check(id(&case, "n < 5")), Ground::Call(call)]
    );
    assert_eq!(
        check_in(&SOURCE.replace("n < 5", "n < 8"), deadline()),
        Err(Refusal::DoesNotHold(Hindrance::Breaks("n = 7".into())))
    );
    let absent = SOURCE
        .replace("fn private", "#[cfg(false)] fn private")
        .replace("private(n) }", "}");
    assert_eq!(check_in(&absent, deadline()), Err(Refusal::NotCompiled));
    let late = check_in(SOURCE, std::time::Instant::now());
    assert!(matches!(late, Err(Refusal::CouldNotTell(_))), "{late:?}");
}
