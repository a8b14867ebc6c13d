//! Between the stored form of a decision and the prover's.

use contract_prof_instrument::{self as instrument, Guard, Skip};
use contract_prof_prover as prover;

use super::decision::{Access, Decision, Premises, RangeTest, Rule, When};

impl From<&prover::Decision> for Decision {
    fn from(decision: &prover::Decision) -> Self {
        let Skip { check, route, when } = decision.skip.clone();
        Decision {
            check,
            route,
            when: when.into(),
            rule: decision.rule.into(),
            reason: decision.reason.clone(),
            invariants: decision.invariants.clone(),
        }
    }
}

impl From<&Decision> for prover::Decision {
    fn from(decision: &Decision) -> Self {
        prover::Decision {
            skip: decision.skip(),
            rule: decision.rule.into(),
            reason: decision.reason.clone(),
            invariants: decision.invariants.clone(),
        }
    }
}

impl Decision {
    /// What it leaves out.
    pub fn skip(&self) -> Skip {
        Skip {
            check: self.check,
            route: self.route.clone(),
            when: self.when.clone().into(),
        }
    }
}

impl From<instrument::When> for When {
    fn from(when: instrument::When) -> Self {
        let tests = |Guard(tests)| tests.into_iter().map(From::from).collect();
        match when {
            instrument::When::Always => When::Always,
            instrument::When::InRange(guard) => When::InRange(tests(guard)),
            instrument::When::AfterFirst(scope) => When::AfterFirst(scope),
            instrument::When::Implied(premises) => When::Implied(Premises {
                predicates: premises.predicates,
                function: premises.function,
                movable: premises.movable,
                guard: premises.guard.map(tests),
            }),
        }
    }
}

impl From<When> for instrument::When {
    fn from(when: When) -> Self {
        let guard = |tests: Vec<RangeTest>| Guard(tests.into_iter().map(From::from).collect());
        match when {
            When::Always => Self::Always,
            When::InRange(tests) => Self::InRange(guard(tests)),
            When::AfterFirst(scope) => Self::AfterFirst(scope),
            When::Implied(premises) => Self::Implied(instrument::Premises {
                predicates: premises.predicates,
                function: premises.function,
                movable: premises.movable,
                guard: premises.guard.map(guard),
            }),
        }
    }
}

/// Converts both ways between types that still have the same shape.
macro_rules! both_ways {
    ($ours:ty, $theirs:ty, $shape:tt) => {
        both_ways!($ours => $theirs, $shape);
        both_ways!($theirs => $ours, $shape);
    };
    ($from:ty => $to:ty, { $($field:ident),* ; $list:ident }) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                let $list = from.$list.into_iter().map(From::from).collect();
                Self { $($field: from.$field,)* $list }
            }
        }
    };
    ($from:ty => $to:ty, [$($variant:ident $(($value:ident))?),*]) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                type Source = $from;
                match from {
                    $(Source::$variant $(($value))? => Self::$variant $(($value))?),*
                }
            }
        }
    };
}

both_ways!(RangeTest, instrument::RangeTest, { parameter, name, min, max; access });
both_ways!(
    Access,
    instrument::Access,
    [Deref, Field(name), Len, StrLen]
);
both_ways!(
    Rule,
    prover::Rule,
    [Body, Range, Site, Once, Frame, Loop, Invariant, Wrap]
);
