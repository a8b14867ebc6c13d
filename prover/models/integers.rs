// The methods and operators of the integer types.

use super::prim::{self, Discrete, Int};

/// An integer, or a reference to one.
pub trait Numeric: Copy {
    type Int: Int;
    fn value(self) -> Self::Int;
}

macro_rules! numeric {
    ($($int:ty)*) => {$(
        impl Numeric for $int {
            type Int = $int;
            fn value(self) -> $int {
                self
            }
        }
    )*};
}
numeric!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T: Int> Numeric for &T {
    type Int = T;
    fn value(self) -> T {
        *self
    }
}

pub fn number<T: Int>(small: u8) -> T {
    prim::exact(small)
}

#[doc(alias = "std::num::is_negative")]
pub fn is_negative<T: Int>(a: T) -> bool {
    prim::less(a, number(0))
}

#[doc(alias = "std::num::is_positive")]
pub fn is_positive<T: Int>(a: T) -> bool {
    prim::less(number(0), a)
}

pub fn is_zero<T: Int>(a: T) -> bool {
    prim::equal(a, number(0))
}

fn checked<T>((value, overflowed): (T, bool)) -> Option<T> {
    if overflowed {
        prim::forget(value);
        None
    } else {
        Some(value)
    }
}

/// What generic arithmetic does, by the build's setting.
fn inherited<T>((value, overflowed): (T, bool)) -> T {
    if overflowed && prim::overflow_checks() {
        panic!("overflow")
    } else {
        value
    }
}

macro_rules! arithmetic {
    ($($primitive:ident: $overflowing:literal, $checked:ident $c:literal, $wrapping:ident $w:literal, $operator:ident $o:literal, $assign:ident $a:literal;)*) => {$(
        #[doc(alias = $overflowing)]
        pub fn $primitive<T: Int>(a: T, b: T) -> (T, bool) {
            prim::$primitive(a, b)
        }

        #[doc(alias = $c)]
        pub fn $checked<T: Int>(a: T, b: T) -> Option<T> {
            checked(prim::$primitive(a, b))
        }

        #[doc(alias = $w)]
        pub fn $wrapping<T: Int>(a: T, b: T) -> T {
            prim::$primitive(a, b).0
        }

        #[doc(alias = $o)]
        pub fn $operator<T: Int, A: Numeric<Int = T>, B: Numeric<Int = T>>(a: A, b: B) -> T {
            inherited(prim::$primitive(a.value(), b.value()))
        }

        #[doc(alias = $a)]
        pub fn $assign<T: Int, B: Numeric<Int = T>>(a: &mut T, b: B) {
            *a = inherited(prim::$primitive(*a, b.value()));
        }
    )*};
}

arithmetic! {
    overflowing_add: "std::num::overflowing_add", checked_add "std::num::checked_add", wrapping_add "std::num::wrapping_add", add "std::ops::Add::add", add_assign "std::ops::AddAssign::add_assign";
    overflowing_sub: "std::num::overflowing_sub", checked_sub "std::num::checked_sub", wrapping_sub "std::num::wrapping_sub", sub "std::ops::Sub::sub", sub_assign "std::ops::SubAssign::sub_assign";
    overflowing_mul: "std::num::overflowing_mul", checked_mul "std::num::checked_mul", wrapping_mul "std::num::wrapping_mul", mul "std::ops::Mul::mul", mul_assign "std::ops::MulAssign::mul_assign";
}

fn saturated<T: Int>((value, overflowed): (T, bool), is_too_low: bool) -> T {
    if !overflowed {
        value
    } else if is_too_low {
        <T as Int>::MIN
    } else {
        <T as Int>::MAX
    }
}

#[doc(alias = "std::num::saturating_add")]
pub fn saturating_add<T: Int>(a: T, b: T) -> T {
    saturated(prim::overflowing_add(a, b), is_negative(b))
}

#[doc(alias = "std::num::saturating_sub")]
pub fn saturating_sub<T: Int>(a: T, b: T) -> T {
    saturated(
        prim::overflowing_sub(a, b),
        prim::less(a, b) && !is_negative(b),
    )
}

#[doc(alias = "std::num::saturating_mul")]
pub fn saturating_mul<T: Int>(a: T, b: T) -> T {
    saturated(
        prim::overflowing_mul(a, b),
        is_negative(a) != is_negative(b),
    )
}

fn can_divide<T: Int>(a: T, b: T) -> bool {
    !is_zero(b)
        && !(is_negative(b) && prim::equal(a, <T as Int>::MIN) && is_zero(prim::exact_add(b, 1u8)))
}

#[doc(alias = "std::num::checked_div")]
pub fn checked_div<T: Int>(a: T, b: T) -> Option<T> {
    if can_divide(a, b) {
        Some(prim::div(a, b))
    } else {
        None
    }
}

#[doc(alias = "std::num::checked_rem")]
pub fn checked_rem<T: Int>(a: T, b: T) -> Option<T> {
    if can_divide(a, b) {
        Some(prim::rem(a, b))
    } else {
        None
    }
}

#[doc(alias = "std::ops::Div::div")]
pub fn div<T: Int, A: Numeric<Int = T>, B: Numeric<Int = T>>(a: A, b: B) -> T {
    assert!(can_divide(a.value(), b.value()));
    prim::div(a.value(), b.value())
}

#[doc(alias = "std::ops::Rem::rem")]
pub fn rem<T: Int, A: Numeric<Int = T>, B: Numeric<Int = T>>(a: A, b: B) -> T {
    assert!(can_divide(a.value(), b.value()));
    prim::rem(a.value(), b.value())
}

#[doc(alias = "std::num::rem_euclid")]
pub fn rem_euclid<T: Int>(a: T, b: T) -> T {
    let rest = rem(a, b);
    if !is_negative(rest) {
        rest
    } else if is_negative(b) {
        prim::exact_sub(rest, b)
    } else {
        prim::exact_add(rest, b)
    }
}

#[doc(alias = "std::num::div_euclid")]
pub fn div_euclid<T: Int>(a: T, b: T) -> T {
    let quotient = div(a, b);
    if !is_negative(prim::rem(a, b)) {
        quotient
    } else if is_negative(b) {
        prim::exact_add(quotient, 1u8)
    } else {
        prim::exact_sub(quotient, 1u8)
    }
}

#[doc(alias = "std::num::div_ceil")]
pub fn div_ceil<T: Int>(a: T, b: T) -> T {
    let (quotient, rest) = (div(a, b), prim::rem(a, b));
    if !is_zero(rest) && is_negative(rest) == is_negative(b) {
        prim::exact_add(quotient, 1u8)
    } else {
        quotient
    }
}

/// For unsigned types, the only ones that have it.
#[doc(alias = "std::num::is_multiple_of")]
pub fn is_multiple_of<T: Int>(a: T, b: T) -> bool {
    if is_zero(b) {
        is_zero(a)
    } else {
        is_zero(prim::rem(a, b))
    }
}

#[doc(alias = "std::num::next_multiple_of")]
pub fn next_multiple_of<T: Int>(a: T, b: T) -> T {
    if is_negative(<T as Int>::MIN) {
        prim::unmodelled()
    }
    let rest = rem(a, b);
    if is_zero(rest) {
        a
    } else {
        add(a, prim::exact_sub(b, rest))
    }
}

#[doc(alias = "std::ops::Neg::neg")]
pub fn neg<T: Int, A: Numeric<Int = T>>(a: A) -> T {
    inherited(prim::overflowing_sub(number(0), a.value()))
}

#[doc(alias = "std::num::wrapping_neg")]
pub fn wrapping_neg<T: Int>(a: T) -> T {
    wrapping_sub(number(0), a)
}

#[doc(alias = "std::num::checked_neg")]
pub fn checked_neg<T: Int>(a: T) -> Option<T> {
    checked_sub(number(0), a)
}

#[doc(alias = "std::num::abs")]
pub fn abs<T: Int>(a: T) -> T {
    if is_negative(a) { neg(a) } else { a }
}

#[doc(alias = "std::num::wrapping_abs")]
pub fn wrapping_abs<T: Int>(a: T) -> T {
    if is_negative(a) { wrapping_neg(a) } else { a }
}

#[doc(alias = "std::num::checked_abs")]
pub fn checked_abs<T: Int>(a: T) -> Option<T> {
    if is_negative(a) {
        checked_neg(a)
    } else {
        Some(a)
    }
}

#[doc(alias = "std::num::saturating_abs")]
pub fn saturating_abs<T: Int>(a: T) -> T {
    if is_negative(a) {
        saturating_sub(number(0), a)
    } else {
        a
    }
}

#[doc(alias = "std::num::abs_diff")]
pub fn abs_diff<T: Int, U: Int>(a: T, b: T) -> U {
    prim::exact(if prim::less(a, b) {
        prim::distance(a, b)
    } else {
        prim::distance(b, a)
    })
}

#[doc(alias = "std::num::unsigned_abs")]
pub fn unsigned_abs<T: Int, U: Int>(a: T) -> U {
    abs_diff(a, number(0))
}

#[doc(alias = "std::num::signum")]
pub fn signum<T: Int>(a: T) -> T {
    prim::exact(if is_negative(a) {
        -1i8
    } else if is_zero(a) {
        0
    } else {
        1
    })
}

/// Rounds towards zero, for unsigned types as for signed ones.
#[doc(alias = "std::num::midpoint")]
pub fn midpoint<T: Int>(a: T, b: T) -> T {
    if T::BITS > 64 {
        prim::unmodelled()
    }
    prim::exact(prim::exact_add(prim::exact::<T, i128>(a), b) / 2)
}

#[doc(alias = "std::num::pow")]
pub fn pow<T: Int>(base: T, exponent: u32) -> T {
    match exponent {
        0 => number(1),
        1 => base,
        2 => mul(base, base),
        _ if prim::equal(base, number(2)) => {
            let most = T::BITS - u32::from(is_negative(<T as Int>::MIN));
            inherited((
                if exponent < T::BITS {
                    prim::shl(number(1), exponent)
                } else {
                    number(0)
                },
                exponent >= most,
            ))
        }
        3 => mul(mul::<T, T, T>(base, base), base),
        _ => prim::unmodelled(),
    }
}

#[doc(alias = "std::num::min_value")]
pub fn min_value<T: Int>() -> T {
    <T as Int>::MIN
}

#[doc(alias = "std::num::max_value")]
pub fn max_value<T: Int>() -> T {
    <T as Int>::MAX
}

#[doc(alias = "std::ops::BitAnd::bitand")]
pub fn bitand<T: Int, A: Numeric<Int = T>, B: Numeric<Int = T>>(a: A, b: B) -> T {
    prim::and(a.value(), b.value())
}

#[doc(alias = "std::ops::BitOr::bitor")]
pub fn bitor<T: Int, A: Numeric<Int = T>, B: Numeric<Int = T>>(a: A, b: B) -> T {
    prim::or(a.value(), b.value())
}

#[doc(alias = "std::ops::BitXor::bitxor")]
pub fn bitxor<T: Int, A: Numeric<Int = T>, B: Numeric<Int = T>>(a: A, b: B) -> T {
    prim::xor(a.value(), b.value())
}

#[doc(alias = "std::ops::BitXorAssign::bitxor_assign")]
pub fn bitxor_assign<T: Int, B: Numeric<Int = T>>(a: &mut T, b: B) {
    *a = prim::xor(*a, b.value());
}

#[doc(alias = "std::ops::BitOrAssign::bitor_assign")]
pub fn bitor_assign<T: Int, B: Numeric<Int = T>>(a: &mut T, b: B) {
    *a = prim::or(*a, b.value());
}

#[doc(alias = "std::ops::Not::not")]
pub fn not<T: Int, A: Numeric<Int = T>>(a: A) -> T {
    prim::exact_add(<T as Int>::MIN, prim::distance(a.value(), <T as Int>::MAX))
}

#[doc(alias = "std::ops::Not::not")]
pub fn not_bool(a: bool) -> bool {
    !a
}

fn shift_amount<T: Int, S: Int>(amount: S) -> u32 {
    inherited((
        prim::convert(amount),
        is_negative(amount) || prim::exact::<S, u128>(amount) >= T::BITS as u128,
    ))
}

#[doc(alias = "std::ops::Shl::shl")]
pub fn shl<T: Int, A: Numeric<Int = T>, B: Numeric>(a: A, amount: B) -> T {
    prim::shl(a.value(), shift_amount::<T, _>(amount.value()))
}

#[doc(alias = "std::ops::Shr::shr")]
pub fn shr<T: Int, A: Numeric<Int = T>, B: Numeric>(a: A, amount: B) -> T {
    prim::shr(a.value(), shift_amount::<T, _>(amount.value()))
}

#[doc(alias = "std::num::wrapping_shl")]
pub fn wrapping_shl<T: Int>(a: T, amount: u32) -> T {
    prim::shl(a, amount)
}

#[doc(alias = "std::num::wrapping_shr")]
pub fn wrapping_shr<T: Int>(a: T, amount: u32) -> T {
    prim::shr(a, amount)
}

#[doc(alias = "std::num::checked_shl")]
pub fn checked_shl<T: Int>(a: T, amount: u32) -> Option<T> {
    if amount < T::BITS {
        Some(prim::shl(a, amount))
    } else {
        None
    }
}

#[doc(alias = "std::num::checked_shr")]
pub fn checked_shr<T: Int>(a: T, amount: u32) -> Option<T> {
    if amount < T::BITS {
        Some(prim::shr(a, amount))
    } else {
        None
    }
}

#[doc(alias = "std::num::rotate_left")]
pub fn rotate_left<T: Int>(a: T, amount: u32) -> T {
    let amount = amount % T::BITS;
    let bits = prim::convert::<T, u128>(a) & (u128::MAX >> (128 - T::BITS));
    if amount == 0 {
        a
    } else {
        prim::or(
            prim::shl(a, amount),
            prim::convert(bits >> (T::BITS - amount)),
        )
    }
}

#[doc(alias = "std::num::rotate_right")]
pub fn rotate_right<T: Int>(a: T, amount: u32) -> T {
    rotate_left(a, T::BITS - amount % T::BITS)
}

#[doc(alias = "std::num::leading_zeros")]
pub fn leading_zeros<T: Int>(a: T) -> u32 {
    if is_negative(a) {
        0
    } else {
        T::BITS - prim::bit_length(a)
    }
}

#[doc(alias = "std::num::trailing_zeros")]
pub fn trailing_zeros<T: Int>(a: T) -> u32 {
    prim::trailing_zeros(a)
}

#[doc(alias = "std::num::count_ones")]
pub fn count_ones<T: Int>(a: T) -> u32 {
    prim::count_ones(a)
}

#[doc(alias = "std::num::count_zeros")]
pub fn count_zeros<T: Int>(a: T) -> u32 {
    T::BITS - prim::count_ones(a)
}

#[doc(alias = "std::num::ilog2")]
pub fn ilog2<T: Int>(a: T) -> u32 {
    assert!(is_positive(a));
    prim::bit_length(a) - 1
}

#[doc(alias = "std::num::is_power_of_two")]
pub fn is_power_of_two<T: Int>(a: T) -> bool {
    prim::is_power_of_two(a)
}

#[doc(alias = "std::num::checked_next_power_of_two")]
pub fn checked_next_power_of_two<T: Int>(a: T) -> Option<T> {
    if is_zero(a) {
        Some(number(1))
    } else {
        checked_shl(number(1), prim::bit_length(prim::exact_sub(a, 1u8)))
    }
}

#[doc(alias = "std::num::next_power_of_two")]
pub fn next_power_of_two<T: Int>(a: T) -> T {
    match checked_next_power_of_two(a) {
        Some(power) => power,
        None => inherited((number(0), true)),
    }
}
