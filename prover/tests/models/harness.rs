//! Runs a model and the real function, and compares all that can be seen of them.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

/// Compares a call of a model with an expression: results, panics, and what [`note`] recorded.
/// With `name = value =>` in front, each side changes a value of its own, which is compared too.
/// With `via module::model,` in front, any expression that uses that model is compared.
macro_rules! same {
    (via $module:ident::$model:ident, $state:ident = $start:expr => $modelled:expr, $real:expr) => {
        $crate::harness::compare(
            (stringify!($module), stringify!($model), stringify!($real)),
            $crate::harness::observe($start, |$state| format!("{:?}", $modelled)),
            $crate::harness::observe($start, |$state| format!("{:?}", $real)),
        )
    };
    (via $module:ident::$model:ident, $modelled:expr, $real:expr) => {
        same!(via $module::$model, _state = () => $modelled, $real)
    };
    ($state:ident = $start:expr => $module:ident::$model:ident $(::<$($types:ty),*>)? ($($arguments:tt)*), $real:expr) => {
        same!(via $module::$model, $state = $start => $crate::models::$module::$model $(::<$($types),*>)? ($($arguments)*), $real)
    };
    ($module:ident::$model:ident $(::<$($types:ty),*>)? ($($arguments:tt)*), $real:expr) => {
        same!(_state = () => $module::$model $(::<$($types),*>)? ($($arguments)*), $real)
    };
}

/// Compares models with the methods of the same names, each on its own copy of a value.
macro_rules! same_methods {
    ($module:ident, $start:expr => $($name:ident($($argument:expr),*))*) => {$(
        same!(it = $start => $module::$name(it $(, $argument)*), it.$name($($argument),*));
    )*};
}

/// A model's module and name, and the text of the expression that it was compared with.
pub type Comparison = (&'static str, &'static str, &'static str);

thread_local! {
    pub static COMPARED: RefCell<HashSet<Comparison>> = RefCell::default();
    static NOTES: RefCell<Vec<String>> = RefCell::default();
    static CASE: RefCell<String> = RefCell::default();
    static IS_OBSERVING: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: Cell<Panic> = const { Cell::new(Panic::Ordinary) };
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Panic {
    Ordinary,
    /// The model leaves this case to the prover's treatment of unknown calls.
    Unmodelled,
    /// The model misused a primitive, which does not panic in the prover.
    InPrimitive,
}

#[derive(Debug, PartialEq)]
pub struct Observation {
    result: Result<String, Panic>,
    state: String,
    notes: Vec<String>,
}

/// Names the inputs of the comparisons that follow, for the report of a failure.
pub fn case(inputs: impl Debug) {
    CASE.set(format!("{inputs:?}"));
}

/// Records that the user's code ran, and on what.
pub fn note<T: Debug>(value: T) -> T {
    NOTES.with_borrow_mut(|notes| notes.push(format!("{value:?}")));
    value
}

pub fn observe<S: Debug>(mut state: S, run: impl FnOnce(&mut S) -> String) -> Observation {
    static HOOK: Once = Once::new();
    HOOK.call_once(classify_panics);
    NOTES.take();
    IS_OBSERVING.set(true);
    let result = catch_unwind(AssertUnwindSafe(|| run(&mut state))).map_err(|_| LAST_PANIC.get());
    IS_OBSERVING.set(false);
    Observation {
        result,
        state: format!("{state:?}"),
        notes: NOTES.take(),
    }
}

fn classify_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        if !IS_OBSERVING.get() {
            return report(info);
        }
        let is_in_primitive = info
            .location()
            .is_some_and(|at| at.file().ends_with("prim.rs"));
        LAST_PANIC.set(match info.payload_as_str() {
            Some(message) if message.contains("does not cover") => Panic::Unmodelled,
            _ if is_in_primitive => Panic::InPrimitive,
            _ => Panic::Ordinary,
        });
    }));
}

#[track_caller]
pub fn compare(comparison: Comparison, model: Observation, real: Observation) {
    if model.result != Err(Panic::Unmodelled) {
        assert_eq!(model, real, "{comparison:?} on {}", CASE.take());
        COMPARED.with_borrow_mut(|compared| compared.insert(comparison));
    }
}

#[test]
fn a_wrong_result_panic_state_or_call_is_caught() {
    let is_caught = |compare: fn()| catch_unwind(compare).is_err();
    assert!(is_caught(|| same!(integers::abs(-1), -1)));
    assert!(is_caught(|| same!(options::unwrap(None::<u8>), 0)));
    assert!(is_caught(
        || same!(v = vec![1] => vectors::pop(v), v.last())
    ));
    assert!(is_caught(|| same!(options::map(Some(1), note), Some(1))));
}
