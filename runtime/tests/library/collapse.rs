//! Merged contracts against the textbook ones, which add a wrapper each time.

use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use contract_prof_runtime::{Contract, Function};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{outcome, seeded};

type Step = Function<u8, u8>;

/// A contract, its line, and the same predicates for the textbook wrapper.
struct Known {
    contract: Contract<u8, u8>,
    line: u32,
    pre: fn(&u8) -> bool,
    post: fn(&u8, &u8) -> bool,
}

macro_rules! known {
    ($pre:expr, $post:expr) => {
        Known {
            contract: Contract::new($pre, $post),
            line: line!(),
            pre: $pre,
            post: $post,
        }
    };
}

fn small(n: &u8) -> bool {
    *n < 200
}

fn grows(n: &u8, ret: &u8) -> bool {
    ret >= n
}

/// Some share a predicate, and the last two differ only in the values that they hold.
static POOL: LazyLock<[Known; 6]> = LazyLock::new(|| {
    let pointer = |pre: fn(&u8) -> bool| pre;
    [
        known!(small, grows),
        known!(small, |_, ret| ret % 5 != 0),
        known!(|n| n % 7 != 0, grows),
        known!(|_| true, |_, ret| *ret < 220),
        known!(pointer(|n| n % 11 != 0), grows),
        known!(pointer(|n| n % 13 != 0), grows),
    ]
});

/// Takes the argument and the line of the call.
type Textbook = Rc<dyn Fn(u8, u32) -> Result<u8, String>>;

fn textbook(
    inner: Textbook,
    known: &'static Known,
    parties: [&'static str; 2],
    from: u32,
) -> Textbook {
    let file = file!();
    let blame = move |party, at, fault| {
        format!(
            "the {party} at {file}:{at} broke the contract at {file}:{}: {fault}",
            known.line
        )
    };
    Rc::new(move |n, call| {
        if !(known.pre)(&n) {
            return Err(blame(
                parties[0],
                call,
                format!("the argument {n} fails the precondition"),
            ));
        }
        let ret = inner(n, call)?;
        if !(known.post)(&n, &ret) {
            let fault = format!("the result {ret} for {n} fails the postcondition");
            return Err(blame(parties[1], from, fault));
        }
        Ok(ret)
    })
}

const STRAIGHT: [&str; 2] = ["caller", "function"];
const REVERSED: [&str; 2] = ["function", "caller"];

/// Wraps at one of two lines, so that it shows which wrapping is blamed.
fn wrap<A: 'static, R: 'static>(
    contract: &Contract<A, R>,
    f: Function<A, R>,
    turn: usize,
) -> (Function<A, R>, u32) {
    match turn % 2 {
        0 => (contract.wrap(f), line!()),
        _ => (contract.wrap(f), line!()),
    }
}

/// Passes both forms of a function through `identity`, under a stack of higher-order contracts.
fn pass(merged: Step, mut plain: Textbook, stack: &[(usize, usize)]) -> (Step, Textbook) {
    let mut identity = Function::new(|f: Step| f);
    let mut lines = Vec::new();
    for (turn, &(argument, result)) in stack.iter().enumerate() {
        let contract = Contract::any()
            .on_argument(&POOL[argument].contract)
            .on_result(&POOL[result].contract);
        let (wrapped, line) = wrap(&contract, identity, turn);
        identity = wrapped;
        lines.push(line);
    }
    let (merged, call) = (identity.call(merged), line!());
    for &(argument, _) in stack.iter().rev() {
        plain = textbook(plain, &POOL[argument], REVERSED, call);
    }
    for (&(_, result), line) in stack.iter().zip(lines) {
        plain = textbook(plain, &POOL[result], STRAIGHT, line);
    }
    (merged, plain)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn random_stacks_give_the_same_results_and_blame(
        step in 0..40_u8,
        rounds in vec((vec(0..6_usize, 0..3), vec((0..6_usize, 0..6_usize), 0..3)), 1..4),
        arguments in vec(any::<u8>(), 8),
    ) {
        let mut merged = Function::new(move |n: u8| n.wrapping_add(step));
        let mut plain: Textbook = Rc::new(move |n, _| Ok(n.wrapping_add(step)));
        for (wrappings, stack) in rounds {
            for (turn, known) in wrappings.into_iter().enumerate() {
                let (wrapped, line) = wrap(&POOL[known].contract, merged, turn);
                (merged, plain) = (wrapped, textbook(plain, &POOL[known], STRAIGHT, line));
            }
            (merged, plain) = pass(merged, plain, &stack);
        }
        for n in arguments {
            let (got, call) = (outcome(|| merged.call(n)), line!());
            prop_assert_eq!(got, plain(n, call));
        }
    }
}

#[test]
fn a_contract_made_afresh_for_each_pass_is_evaluated_once() {
    static EVALUATIONS: AtomicU32 = AtomicU32::new(0);
    fn count() -> bool {
        EVALUATIONS.fetch_add(1, Ordering::Relaxed);
        true
    }
    let contract = || Contract::new(|_: &u8| count(), |_, _: &u8| count());
    let identity = Contract::any()
        .on_argument(&contract())
        .on_result(&contract());
    let identity = identity.wrap(|f| f);
    let wrapped = (0..1_000).fold(Function::new(|n| n), |f, _| {
        identity.call(contract().wrap(f))
    });
    assert_eq!(wrapped.call(4), 4);
    assert_eq!(EVALUATIONS.load(Ordering::Relaxed), 2);
}

#[test]
fn wrapping_again_keeps_nothing_alive() {
    let held = Arc::new(());
    let contract = || {
        let held = held.clone();
        Contract::new(|_: &u8| true, move |_, _: &u8| Arc::strong_count(&held) > 0)
    };
    let (first, second) = (contract(), contract());
    let both = |f| second.wrap(first.clone().wrap(f));
    // A chain of wrappers this long would overflow the stack, when called or dropped.
    let wrapped = (0..200_000).fold(Function::new(|n| n), |f, _| both(f));
    assert_eq!(wrapped.call(4), 4);
    drop((wrapped, first, second));
    assert_eq!(Arc::strong_count(&held), 1);
}
