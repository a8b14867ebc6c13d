// Floats. Their arithmetic is known only to be a function of its operands.

use super::prim::{self, Float, Scalar};
use super::sources::Walk;

/// A float, or a reference to one.
pub trait Real: Copy {
    type Float: Float;
    fn value(self) -> Self::Float;
}

impl<T: Float> Real for &T {
    type Float = T;
    fn value(self) -> T {
        *self
    }
}

macro_rules! floats {
    ($($float:ident: $is_finite:ident $finite:literal, $is_infinite:ident $infinite:literal, $abs:ident $magnitude:literal;)*) => {$(
        impl Real for $float {
            type Float = $float;
            fn value(self) -> $float {
                self
            }
        }

        #[doc(alias = $finite)]
        pub fn $is_finite(value: $float) -> bool {
            $float::MIN <= value && value <= $float::MAX
        }

        #[doc(alias = $infinite)]
        pub fn $is_infinite(value: $float) -> bool {
            value < $float::MIN || $float::MAX < value
        }

        /// Right but for the sign of a NaN, which no model shows.
        #[doc(alias = $magnitude)]
        pub fn $abs(value: $float) -> $float {
            if value == 0.0 { 0.0 } else if value < 0.0 { -value } else { value }
        }
    )*};
}

floats! {
    f32: is_finite_f32 "std::f32::is_finite", is_infinite_f32 "std::f32::is_infinite", abs_f32 "std::f32::abs";
    f64: is_finite_f64 "std::f64::is_finite", is_infinite_f64 "std::f64::is_infinite", abs_f64 "std::f64::abs";
}

#[doc(alias = "std::f32::is_nan", alias = "std::f64::is_nan")]
pub fn is_nan<T: Scalar>(value: T) -> bool {
    !prim::equal(value, value)
}

macro_rules! operators {
    ($($name:ident $alias:literal $primitive:ident;)*) => {$(
        #[doc(alias = $alias)]
        pub fn $name<T: Float, A: Real<Float = T>, B: Real<Float = T>>(a: A, b: B) -> T {
            prim::$primitive(a.value(), b.value())
        }
    )*};
}

operators! {
    add "std::ops::Add::add" float_add;
    sub "std::ops::Sub::sub" float_sub;
    mul "std::ops::Mul::mul" float_mul;
    div "std::ops::Div::div" float_div;
}

/// Of zeros with different signs, the real functions may give either.
fn choose<T: Float>(a: T, b: T, is_first: bool) -> T {
    if is_nan(a) {
        b
    } else if is_nan(b) || is_first || (prim::equal(a, b) && prim::arbitrary(|| true)) {
        a
    } else {
        b
    }
}

#[doc(alias = "std::f32::min", alias = "std::f64::min")]
pub fn min<T: Float>(a: T, b: T) -> T {
    choose(a, b, prim::less(a, b))
}

#[doc(alias = "std::f32::max", alias = "std::f64::max")]
pub fn max<T: Float>(a: T, b: T) -> T {
    choose(a, b, prim::less(b, a))
}

#[doc(alias = "std::f32::clamp", alias = "std::f64::clamp")]
pub fn clamp<T: Float>(value: T, low: T, high: T) -> T {
    assert!(prim::at_most(low, high));
    if is_nan(value) {
        value
    } else {
        min(max(value, low), high)
    }
}

#[doc(alias = "std::iter::Iterator::sum")]
pub fn sum<T: Float, N: Real<Float = T>, I: Walk<Item = N>>(iterator: I) -> T {
    super::consumers::fold(iterator, T::EMPTY_SUM, |total, item| {
        prim::float_add(total, item.value())
    })
}
