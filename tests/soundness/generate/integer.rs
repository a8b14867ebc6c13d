//! The integer types, and what can be done with them: as source text, and as a value.

pub use super::inputs::Int;

pub const BOOL: Int = Int::new("bool", 1, false);
pub const U8: Int = Int::new("u8", 8, false);
pub const U32: Int = Int::new("u32", 32, false);
pub const I128: Int = Int::new("i128", 128, true);
pub const USIZE: Int = Int::new("usize", usize::BITS, false);

impl Int {
    pub fn literal(self, value: u128) -> String {
        match self.cast(value) {
            value if self == BOOL => (value == 1).to_string(),
            value if self.signed && (value as i128) < 0 => format!("({}{self})", value as i128),
            value => format!("{value}{self}"),
        }
    }

    /// A key that sorts values as the type does.
    pub fn rank(self, value: u128) -> u128 {
        value ^ (u128::from(self.signed) << 127)
    }
}

impl std::fmt::Display for Int {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

/// An operation whose result has the type of its operands.
pub struct Operation {
    /// How often it is chosen. Those that are hard to decide are rare.
    pub weight: u32,
    /// The operands are `$a` and `$b`, `$n` is `$b` as a `u32`, and `$t` is their type.
    pub text: &'static str,
    /// Takes whether overflow panics. A panic is `None`.
    pub apply: fn(u128, u128, bool) -> Option<u128>,
}

macro_rules! table {
    ($int:ty, |$a:ident, $b:ident, $n:ident, $pick:ident| $($weight:literal $text:literal => $value:expr,)*) => {
        &[$(Operation {
            weight: $weight,
            text: $text,
            #[allow(unused_variables, clippy::unnecessary_cast)]
            apply: |a, b, panics| {
                let ($a, $b, $n) = (a as $int, b as $int, b as u32);
                let $pick = |(value, overflows): ($int, bool)| (!(overflows && panics)).then_some(value);
                Some($value as $int as u128)
            },
        }),*]
    };
}

macro_rules! common {
    ($int:ty) => {
        table! { $int, |a, b, n, by_profile|
            24 "($a + $b)" => by_profile(a.overflowing_add(b))?,
            20 "($a - $b)" => by_profile(a.overflowing_sub(b))?,
            8 "($a * $b)" => by_profile(a.overflowing_mul(b))?,
            10 "($a / $b)" => a.checked_div(b)?,
            12 "($a % $b)" => a.checked_rem(b)?,
            8 "($a & $b)" => a & b,
            4 "($a | $b)" => a | b,
            4 "($a ^ $b)" => a ^ b,
            3 "(!$a)" => !a,
            5 "($a << $n)" => by_profile(a.overflowing_shl(n))?,
            7 "($a >> $n)" => by_profile(a.overflowing_shr(n))?,
            1 "($a << $b)" => by_profile(a.overflowing_shl(n))?,
            1 "($a >> $b)" => by_profile(a.overflowing_shr(n))?,
            2 "(&$a + $b)" => by_profile(a.overflowing_add(b))?,
            1 "($a - &$b)" => by_profile(a.overflowing_sub(b))?,
            8 "$a.min($b)" => a.min(b),
            8 "$a.max($b)" => a.max(b),
            2 "$a.clamp($b, 9)" => (b <= 9).then(|| a.clamp(b, 9))?,
            8 "$a.wrapping_add($b)" => a.wrapping_add(b),
            6 "$a.wrapping_sub($b)" => a.wrapping_sub(b),
            3 "$a.wrapping_mul($b)" => a.wrapping_mul(b),
            2 "$a.wrapping_neg()" => a.wrapping_neg(),
            1 "$a.wrapping_shl($n)" => a.wrapping_shl(n),
            1 "$a.wrapping_shr($n)" => a.wrapping_shr(n),
            1 "$a.unbounded_shl($n)" => a.unbounded_shl(n),
            1 "$a.unbounded_shr($n)" => a.unbounded_shr(n),
            4 "$a.saturating_add($b)" => a.saturating_add(b),
            4 "$a.saturating_sub($b)" => a.saturating_sub(b),
            2 "$a.saturating_mul($b)" => a.saturating_mul(b),
            3 "$a.checked_add($b).unwrap_or(1)" => a.checked_add(b).unwrap_or(1),
            2 "$a.checked_sub($b).unwrap()" => a.checked_sub(b)?,
            1 "$a.checked_mul($b).map_or(3, |it| it / 2)" => a.checked_mul(b).map_or(3, |it| it / 2),
            1 "$a.checked_div($b).unwrap_or_default()" => a.checked_div(b).unwrap_or_default(),
            1 "$a.checked_rem($b).or(Some(5)).unwrap()" => a.checked_rem(b).unwrap_or(5),
            1 "$a.checked_neg().unwrap_or(2)" => a.checked_neg().unwrap_or(2),
            1 "$a.checked_shl($n).unwrap_or(0)" => a.checked_shl(n).unwrap_or(0),
            1 "($a.overflowing_add($b).1 as $t)" => a.overflowing_add(b).1,
            1 "$a.overflowing_sub($b).0" => a.wrapping_sub(b),
            2 "$a.rem_euclid($b)" => a.checked_rem_euclid(b)?,
            2 "$a.div_euclid($b)" => a.checked_div_euclid(b)?,
            3 "($a.abs_diff($b) as $t)" => a.abs_diff(b),
            1 "$a.midpoint($b)" => a.midpoint(b),
            1 "$a.pow(2)" => by_profile(a.overflowing_pow(2))?,
            1 "$a.rotate_left($n)" => a.rotate_left(n),
            1 "($a.count_ones() as $t)" => a.count_ones(),
            1 "($a.leading_zeros() as $t)" => a.leading_zeros(),
            1 "($a.trailing_zeros() as $t)" => a.trailing_zeros(),
            1 "($a.ilog2() as $t)" => a.checked_ilog2()?,
            2 "($a.cmp(&$b) as $t)" => a.cmp(&b),
            2 "(match $a { 0 => 7, 1..=5 | 9 => $b, it => it })" => match a { 0 => 7, 1..=5 | 9 => b, it => it },
            1 "Some($a).filter(|it| *it > $b).unwrap_or(4)" => if a > b { a } else { 4 },
            1 "[$a, $b, 3][($a & 3) as usize]" => *[a, b, 3].get((a & 3) as usize)?,
            1 "(($a < $b) as $t)" => a < b,
            1 "(($a <= $b) as $t)" => a <= b,
            1 "(($a > $b) as $t)" => a > b,
            1 "(($a >= $b) as $t)" => a >= b,
            1 "($a as i8 as $t)" => a as i8,
            1 "($a as u8 as $t)" => a as u8,
            1 "($a as f32 as $t)" => a as f32,
        }
    };
}

macro_rules! signed {
    ($int:ty) => {
        table! { $int, |a, b, n, by_profile|
            6 "(-$a)" => by_profile(a.overflowing_neg())?,
            6 "$a.abs()" => by_profile(a.overflowing_abs())?,
            2 "$a.wrapping_abs()" => a.wrapping_abs(),
            2 "$a.saturating_abs()" => a.saturating_abs(),
            2 "($a.unsigned_abs() as $t)" => a.unsigned_abs(),
            2 "$a.signum()" => a.signum(),
        }
    };
}

macro_rules! unsigned {
    ($int:ty) => {
        table! { $int, |a, b, n, by_profile|
            4 "$a.div_ceil($b)" => (b > 0).then(|| a.div_ceil(b))?,
            2 "$a.next_multiple_of($b)" => a.checked_next_multiple_of(b)?,
            1 "$a.next_power_of_two()" => a.checked_next_power_of_two().or(by_profile((0, true)))?,
            1 "($a.is_power_of_two() as $t)" => a.is_power_of_two(),
            1 "($a.is_multiple_of($b) as $t)" => a.is_multiple_of(b),
        }
    };
}

macro_rules! types {
    ($($weight:literal $int:ident $sign:ident,)*) => {
        &[$(($weight, Int::new(stringify!($int), $int::BITS, $int::MIN != 0), [common!($int), $sign!($int)])),*]
    };
}

/// Each type with its weight and operations. Small ones are quick to decide, and can be tried on
/// every value.
pub static TYPES: &[(u32, Int, [&[Operation]; 2])] = types! {
    24 u8 unsigned, 20 i8 signed, 3 u16 unsigned, 3 i16 signed, 4 u32 unsigned, 4 i32 signed,
    2 u64 unsigned, 2 i64 signed, 1 u128 unsigned, 1 i128 signed, 3 usize unsigned, 1 isize signed,
};
