// Equality and order.

use std::cmp::Ordering;

use super::prim::{self, Discrete, Scalar};
use super::slices::Items;

macro_rules! comparisons {
    ($($alias:literal $trait:ident $operator:tt: $scalar:ident($a:ident, $b:ident) $meaning:expr, $shared:ident, $unique:ident;)*) => {$(
        #[doc(alias = $alias)]
        pub fn $scalar<T: Scalar>($a: &T, $b: &T) -> bool {
            $meaning
        }

        #[doc(alias = $alias)]
        pub fn $shared<A: $trait<B> + ?Sized, B: ?Sized>(a: &&A, b: &&B) -> bool {
            **a $operator **b
        }

        #[doc(alias = $alias)]
        pub fn $unique<A: $trait<B> + ?Sized, B: ?Sized>(a: &&mut A, b: &&mut B) -> bool {
            **a $operator **b
        }
    )*};
}

comparisons! {
    "std::cmp::PartialEq::eq" PartialEq ==: eq(a, b) prim::equal(*a, *b), eq_shared, eq_unique;
    "std::cmp::PartialEq::ne" PartialEq !=: ne(a, b) !prim::equal(*a, *b), ne_shared, ne_unique;
    "std::cmp::PartialOrd::lt" PartialOrd <: lt(a, b) prim::less(*a, *b), lt_shared, lt_unique;
    "std::cmp::PartialOrd::le" PartialOrd <=: le(a, b) prim::at_most(*a, *b), le_shared, le_unique;
    "std::cmp::PartialOrd::gt" PartialOrd >: gt(a, b) prim::less(*b, *a), gt_shared, gt_unique;
    "std::cmp::PartialOrd::ge" PartialOrd >=: ge(a, b) prim::at_most(*b, *a), ge_shared, ge_unique;
}

/// A type of the standard library that is equal to another when their parts are. A part's `==` and
/// `!=` may be different code, so each model uses the one that the real function does.
pub trait Compound {
    fn is_same(&self, other: &Self) -> bool;

    fn differs(&self, other: &Self) -> bool {
        !self.is_same(other)
    }
}

impl Compound for () {
    fn is_same(&self, _: &()) -> bool {
        true
    }
}

impl Compound for Ordering {
    fn is_same(&self, other: &Ordering) -> bool {
        *self as i8 == *other as i8
    }
}

impl<T: PartialEq> Compound for Option<T> {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => *a == *b,
            (None, None) => true,
            _ => false,
        }
    }
}

impl<T: PartialEq, E: PartialEq> Compound for Result<T, E> {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Ok(a), Ok(b)) => *a == *b,
            (Err(a), Err(b)) => *a == *b,
            _ => false,
        }
    }
}

impl<T: PartialEq> Compound for Box<T> {
    fn is_same(&self, other: &Self) -> bool {
        **self == **other
    }

    fn differs(&self, other: &Self) -> bool {
        **self != **other
    }
}

impl<T: PartialEq> Compound for std::ops::Range<T> {
    fn is_same(&self, other: &Self) -> bool {
        self.start == other.start && self.end == other.end
    }
}

impl<A: PartialEq, B: PartialEq> Compound for (A, B) {
    fn is_same(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1 == other.1
    }

    fn differs(&self, other: &Self) -> bool {
        self.0 != other.0 || self.1 != other.1
    }
}

impl<A: PartialEq, B: PartialEq, C: PartialEq> Compound for (A, B, C) {
    fn is_same(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1 == other.1 && self.2 == other.2
    }

    fn differs(&self, other: &Self) -> bool {
        self.0 != other.0 || self.1 != other.1 || self.2 != other.2
    }
}

#[doc(alias = "std::cmp::PartialEq::eq")]
pub fn eq_compound<T: Compound>(a: &T, b: &T) -> bool {
    a.is_same(b)
}

#[doc(alias = "std::cmp::PartialEq::ne")]
pub fn ne_compound<T: Compound>(a: &T, b: &T) -> bool {
    a.differs(b)
}

#[doc(alias = "std::cmp::PartialEq::eq")]
pub fn eq_items<A: Items + ?Sized, B: Items + ?Sized>(a: &A, b: &B) -> bool
where
    A::Item: PartialEq<B::Item>,
{
    let (a, b) = (a.items(), b.items());
    prim::len(a) == prim::len(b)
        && super::slices::every(0, prim::len(a), |i| {
            !(*prim::element(a, i) != *prim::element(b, i))
        })
}

#[doc(alias = "std::cmp::PartialEq::ne")]
pub fn ne_items<A: Items + ?Sized, B: Items + ?Sized>(a: &A, b: &B) -> bool
where
    A::Item: PartialEq<B::Item>,
{
    !eq_items(a, b)
}

#[doc(alias = "std::cmp::PartialEq::ne", alias = "provided")]
pub fn ne_provided<A: PartialEq<B> + ?Sized, B: ?Sized>(a: &A, b: &B) -> bool {
    !(*a == *b)
}

/// A type of the standard library whose total order is that of its parts.
pub trait Ordered {
    fn order(&self, other: &Self) -> Ordering;
}

pub fn order<T: Discrete>(a: T, b: T) -> Ordering {
    if prim::less(a, b) {
        Ordering::Less
    } else if prim::less(b, a) {
        Ordering::Greater
    } else {
        Ordering::Equal
    }
}

macro_rules! discrete {
    ($($type:ty)*) => {$(
        impl Ordered for $type {
            fn order(&self, other: &Self) -> Ordering {
                order(*self, *other)
            }
        }
    )*};
}
discrete!(bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T: Ordered> Ordered for &T {
    fn order(&self, other: &Self) -> Ordering {
        T::order(*self, *other)
    }
}

impl<T: Ordered> Ordered for Option<T> {
    fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Some(a), Some(b)) => a.order(b),
            _ => self.is_some().order(&other.is_some()),
        }
    }
}

impl<A: Ordered, B: Ordered> Ordered for (A, B) {
    fn order(&self, other: &Self) -> Ordering {
        then(self.0.order(&other.0), self.1.order(&other.1))
    }
}

#[doc(alias = "std::cmp::Ord::cmp")]
pub fn cmp<T: Ordered>(a: &T, b: &T) -> Ordering {
    a.order(b)
}

#[doc(alias = "std::cmp::Ord::cmp")]
pub fn cmp_shared<T: Ord + ?Sized>(a: &&T, b: &&T) -> Ordering {
    T::cmp(*a, *b)
}

#[doc(alias = "std::cmp::PartialOrd::partial_cmp")]
pub fn partial_cmp<T: Ordered>(a: &T, b: &T) -> Option<Ordering> {
    Some(a.order(b))
}

#[doc(alias = "std::cmp::PartialOrd::partial_cmp")]
pub fn partial_cmp_scalar<T: Scalar>(a: &T, b: &T) -> Option<Ordering> {
    match (prim::at_most(*a, *b), prim::at_most(*b, *a)) {
        (true, true) => Some(Ordering::Equal),
        (true, false) => Some(Ordering::Less),
        (false, true) => Some(Ordering::Greater),
        (false, false) => None,
    }
}

macro_rules! by_ordering {
    ($($alias:literal $ordered:ident $provided:ident, $test_alias:literal $test:ident: [$pattern:pat];)*) => {$(
        #[doc(alias = $test_alias)]
        pub fn $test(ordering: Ordering) -> bool {
            matches!(ordering, $pattern)
        }

        #[doc(alias = $alias)]
        pub fn $ordered<T: Ordered>(a: &T, b: &T) -> bool {
            $test(a.order(b))
        }

        #[doc(alias = $alias, alias = "provided")]
        pub fn $provided<A: PartialOrd<B> + ?Sized, B: ?Sized>(a: &A, b: &B) -> bool {
            matches!(a.partial_cmp(b), Some($pattern))
        }
    )*};
}

by_ordering! {
    "std::cmp::PartialOrd::lt" lt_ordered lt_provided, "std::cmp::Ordering::is_lt" is_lt: [Ordering::Less];
    "std::cmp::PartialOrd::le" le_ordered le_provided, "std::cmp::Ordering::is_le" is_le: [Ordering::Less | Ordering::Equal];
    "std::cmp::PartialOrd::gt" gt_ordered gt_provided, "std::cmp::Ordering::is_gt" is_gt: [Ordering::Greater];
    "std::cmp::PartialOrd::ge" ge_ordered ge_provided, "std::cmp::Ordering::is_ge" is_ge: [Ordering::Greater | Ordering::Equal];
}

#[doc(alias = "std::cmp::Ordering::is_eq")]
pub fn is_eq(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Equal)
}

#[doc(alias = "std::cmp::Ordering::is_ne")]
pub fn is_ne(ordering: Ordering) -> bool {
    !is_eq(ordering)
}

#[doc(alias = "std::cmp::Ordering::reverse")]
pub fn reverse(ordering: Ordering) -> Ordering {
    order(0, ordering as i8)
}

#[doc(alias = "std::cmp::Ordering::then")]
pub fn then(first: Ordering, second: Ordering) -> Ordering {
    if is_eq(first) { second } else { first }
}

#[doc(alias = "std::cmp::Ord::min", alias = "std::cmp::min")]
pub fn min<T: Ordered + PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

#[doc(alias = "std::cmp::Ord::max", alias = "std::cmp::max")]
pub fn max<T: Ordered + PartialOrd>(a: T, b: T) -> T {
    if b < a { a } else { b }
}

#[doc(alias = "std::cmp::Ord::clamp")]
pub fn clamp<T: Scalar>(value: T, low: T, high: T) -> T {
    assert!(prim::at_most(low, high));
    if prim::less(value, low) {
        low
    } else if prim::less(high, value) {
        high
    } else {
        value
    }
}
