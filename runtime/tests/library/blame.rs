//! Who is blamed, and where.

use contract_prof_runtime::{Contract, Function};

use crate::outcome;

type Step = Function<u64, u64>;

const CONTRACT: u32 = line!() + 2;
fn even_to_odd() -> Contract<u64, u64> {
    Contract::new(|n| n % 2 == 0, |_, ret| ret % 2 == 1)
}

fn blamed(party: &str, line: u32, fault: &str) -> Result<u64, String> {
    let file = file!();
    Err(format!(
        "the {party} at {file}:{line} broke the contract at {file}:{CONTRACT}: {fault}"
    ))
}

const BAD_ARGUMENT: &str = "the argument 3 fails the precondition";
const BAD_RESULT: &str = "the result 4 for 4 fails the postcondition";

#[test]
fn a_precondition_blames_the_call() {
    let next = even_to_odd().wrap(|n| n + 1);
    let (line, got) = (line!(), outcome(|| next.call(3)));
    assert_eq!(got, blamed("caller", line, BAD_ARGUMENT));
}

#[test]
fn a_postcondition_blames_the_innermost_wrapping() {
    let (line, same) = (line!(), even_to_odd().wrap(|n| n));
    let same = even_to_odd().wrap(same);
    assert_eq!(
        outcome(|| same.call(4)),
        blamed("function", line, BAD_RESULT)
    );
}

#[test]
fn a_function_answers_for_how_it_calls_its_argument() {
    let contract = Contract::any().on_argument(&even_to_odd());
    let (line, at_three) = (line!(), contract.wrap(|f: Step| f.call(3)));
    let got = outcome(|| at_three.call(Function::new(|n| n + 1)));
    assert_eq!(got, blamed("function", line, BAD_ARGUMENT));
}

#[test]
fn a_caller_answers_for_the_function_that_it_passes() {
    let contract = Contract::any().on_argument(&even_to_odd());
    let at_four = contract.wrap(|f: Step| f.call(4));
    let same = Function::new(|n| n);
    let (line, got) = (line!(), outcome(|| at_four.call(same)));
    assert_eq!(got, blamed("caller", line, BAD_RESULT));
}

#[test]
fn a_function_answers_for_the_function_that_it_returns() {
    let contract = Contract::any().on_result(&even_to_odd());
    let (line, make) = (line!(), contract.wrap(|()| Function::new(|n| n)));
    let got = outcome(|| make.call(()).call(4));
    assert_eq!(got, blamed("function", line, BAD_RESULT));
}

#[test]
fn blame_is_reversed_again_for_an_argument_of_an_argument() {
    let user = Contract::any().on_argument(&even_to_odd());
    let lend = Contract::any()
        .on_argument(&user)
        .wrap(|user: Function<Step, u64>| user.call(Function::new(|n| n + 1)));
    let (line, careless) = (line!(), Function::new(|f: Step| f.call(3)));
    assert_eq!(
        outcome(|| lend.call(careless)),
        blamed("caller", line, BAD_ARGUMENT)
    );
}
