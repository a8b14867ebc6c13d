//! Intervals of integers.

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use crate::mir::IntTy;

/// The integers from `lo` to `hi`, both included.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub lo: BigInt,
    pub hi: BigInt,
}

impl Bounds {
    pub fn new(lo: impl Into<BigInt>, hi: impl Into<BigInt>) -> Bounds {
        Bounds {
            lo: lo.into(),
            hi: hi.into(),
        }
    }

    /// The values of so many bits.
    pub fn of_width(bits: u64, signed: bool) -> Bounds {
        let count = BigInt::one() << bits;
        let lo = if signed {
            -(&count >> 1u8)
        } else {
            BigInt::zero()
        };
        Bounds {
            hi: &lo + count - 1,
            lo,
        }
    }

    /// Room for any index, any machine integer and any difference of two.
    pub fn wide() -> Bounds {
        Bounds::of_width(131, true)
    }

    pub fn contains(&self, other: &Bounds) -> bool {
        self.lo <= other.lo && other.hi <= self.hi
    }

    pub fn is_natural(&self) -> bool {
        !self.lo.is_negative()
    }

    pub fn count(&self) -> BigInt {
        &self.hi - &self.lo + 1
    }

    pub fn hull(&self, other: &Bounds) -> Bounds {
        Bounds::new(
            (&self.lo).min(&other.lo).clone(),
            (&self.hi).max(&other.hi).clone(),
        )
    }

    pub fn times(&self, other: &Bounds) -> Bounds {
        let mut corners = [
            &self.lo * &other.lo,
            &self.lo * &other.hi,
            &self.hi * &other.lo,
            &self.hi * &other.hi,
        ];
        corners.sort();
        let [lo, _, _, hi] = corners;
        Bounds { lo, hi }
    }

    /// How many bits hold all of these in two's complement.
    pub fn signed_width(&self) -> u64 {
        let magnitude = |x: &BigInt| {
            if x.is_negative() {
                (x + 1u8).bits()
            } else {
                x.bits()
            }
        };
        magnitude(&self.lo).max(magnitude(&self.hi)) + 1
    }
}

impl From<IntTy> for Bounds {
    fn from(ty: IntTy) -> Bounds {
        Bounds::of_width(ty.bits.into(), ty.signed)
    }
}
