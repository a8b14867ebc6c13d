//! Equality and order.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::fmt::Debug;

use crate::harness::case;
use crate::inputs::{FLOATS, Noisy, TEXTS, edges, lists, noisy, pairs};
use crate::models::compare::{Compound, Ordered};
use crate::models::prim::Scalar;

pub fn compare() {
    scalars(&FLOATS);
    scalars(&edges::<i8>());
    scalars(&[false, true]);
    scalars(&['\0', 'a', char::MAX]);
    clamping();
    orderings();
    let (options, tuples) = ([None, Some(0u8), Some(1)], pairs(&[-1, 1], &[false, true]));
    ordered(&edges::<u128>());
    ordered(&[false, true]);
    ordered(&options);
    ordered(&[&1, &2]);
    ordered(&tuples);
    user_types();
    sequences();
}

fn scalars<T: Scalar + Debug>(values: &[T]) {
    for (a, b) in &pairs(values, values) {
        case((a, b));
        same!(compare::eq(a, b), T::eq(a, b));
        same!(compare::ne(a, b), T::ne(a, b));
        same!(compare::lt(a, b), T::lt(a, b));
        same!(compare::le(a, b), T::le(a, b));
        same!(compare::gt(a, b), T::gt(a, b));
        same!(compare::ge(a, b), T::ge(a, b));
        same!(compare::partial_cmp_scalar(a, b), T::partial_cmp(a, b));
    }
}

fn clamping() {
    for (double, (low, high)) in pairs(&FLOATS, &pairs(&FLOATS, &FLOATS)) {
        case((double, low, high));
        let (value, low, high) = (double as i8, low as i8, high as i8);
        same!(compare::clamp(value, low, high), value.clamp(low, high));
    }
}

fn orderings() {
    let all = [Less, Equal, Greater];
    compounds(&all);
    for (a, b) in pairs(&all, &all) {
        case((a, b));
        same!(compare::is_eq(a), a.is_eq());
        same!(compare::is_ne(a), a.is_ne());
        same!(compare::is_lt(a), a.is_lt());
        same!(compare::is_le(a), a.is_le());
        same!(compare::is_gt(a), a.is_gt());
        same!(compare::is_ge(a), a.is_ge());
        same!(compare::reverse(a), a.reverse());
        same!(compare::then(a, b), a.then(b));
    }
}

fn ordered<T: Ordered + Ord + Copy + Debug>(values: &[T]) {
    for (a, b) in &pairs(values, values) {
        case((a, b));
        same!(compare::cmp(a, b), T::cmp(a, b));
        same!(compare::partial_cmp(a, b), T::partial_cmp(a, b));
        same!(compare::lt_ordered(a, b), T::lt(a, b));
        same!(compare::le_ordered(a, b), T::le(a, b));
        same!(compare::gt_ordered(a, b), T::gt(a, b));
        same!(compare::ge_ordered(a, b), T::ge(a, b));
        same!(compare::min(*a, *b), T::min(*a, *b));
        same!(compare::max(*a, *b), T::max(*a, *b));
    }
}

fn compounds<T: Compound + PartialEq + Debug>(values: &[T]) {
    for a in values {
        for b in values {
            case((a, b));
            same!(compare::eq_compound(a, b), T::eq(a, b));
            same!(compare::ne_compound(a, b), T::ne(a, b));
        }
    }
}

/// Compares the models for shared and mutable references with a method of theirs.
macro_rules! references {
    ($a:ident $b:ident: $($trait:ident::$method:ident $shared:ident $unique:ident,)*) => {$(
        same!(compare::$shared(&&$a, &&$b), $trait::$method(&&$a, &&$b));
        same!(it = ($a, $b) => compare::$unique(&&mut it.0, &&mut it.1), $trait::$method(&&mut it.0, &&mut it.1));
    )*};
}

fn user_types() {
    #[derive(PartialEq)]
    struct Derived(u8);

    for (x, y) in pairs(&[0, 1, 2], &[0, 1, 2]) {
        let (a, b) = (Noisy(x), Noisy(y));
        case((a, b));
        references!(a b:
            PartialEq::eq eq_shared eq_unique, PartialEq::ne ne_shared ne_unique,
            PartialOrd::lt lt_shared lt_unique, PartialOrd::le le_shared le_unique,
            PartialOrd::gt gt_shared gt_unique, PartialOrd::ge ge_shared ge_unique,);
        same!(compare::cmp_shared(&&a, &&b), Ord::cmp(&&a, &&b));
        same!(compare::lt_provided(&a, &b), a.lt(&b));
        same!(compare::le_provided(&a, &b), a.le(&b));
        same!(compare::gt_provided(&a, &b), a.gt(&b));
        same!(compare::ge_provided(&a, &b), a.ge(&b));
        same!(
            compare::ne_provided(&Derived(x), &Derived(y)),
            Derived(x).ne(&Derived(y))
        );
        compounds(&[()]);
        compounds(&[None, Some(a), Some(b)]);
        compounds(&[Ok(a), Ok(b), Err(a), Err(b)]);
        compounds(&[Box::new(a), Box::new(b)]);
        compounds(&[a..a, a..b, b..a]);
        compounds(&[(a, a), (a, b), (b, a)]);
        compounds(&[(a, a, a), (a, a, b), (a, b, a), (b, a, a)]);
    }
}

fn sequences() {
    macro_rules! equality {
        ($a:expr, $b:expr) => {{
            same!(compare::eq_items($a, $b), PartialEq::eq($a, $b));
            same!(compare::ne_items($a, $b), PartialEq::ne($a, $b));
        }};
    }
    for (a, b) in pairs(&lists(), &lists()) {
        case((&a, &b));
        equality!(&a, &b);
        let (a, b) = (noisy(&a), noisy(&b));
        equality!(&a, &&b[..]);
        if let (Some(a), Some(other)) = (a.first_chunk::<2>(), b.first_chunk::<2>()) {
            equality!(a, other);
            equality!(a, &b[..]);
            equality!(&b[..], a);
        }
    }
    for (a, b) in pairs(&TEXTS, &TEXTS) {
        case((a, b));
        equality!(a, b);
        equality!(&a.to_owned(), &b);
    }
}
