// Generic code whose types are limited by a trait that only this crate can implement.

mod private {
    pub trait Sealed {}
    pub trait Leaked {}
}

mod globbed {
    pub trait Open {
        fn size() -> u8;
    }
}

pub use globbed::*;
pub use private::Leaked as Renamed;

pub trait Width: Sized + private::Sealed {
    fn bits() -> u32;

    fn bytes() -> u32 {
        assert!(Self::bits() % 8 == 0); //~ proved
        Self::bits() / 8
    }
}

macro_rules! widths {
    ($($int:ty)*) => {$(
        impl private::Sealed for $int {}
        impl Width for $int {
            fn bits() -> u32 {
                <$int>::BITS
            }
        }
    )*};
}
widths!(u8 u16 u32 u64);

pub fn sealed<A: Width, B: Width>() {
    assert!(A::bits() * B::bits() >= 64); //~ proved
    assert!(A::bits() < 64); //~ kept
    assert!(A::bits() == B::bits()); //~ kept
}

pub trait Unsealed: private::Leaked {
    fn size() -> u8;
}

pub struct One;

impl private::Leaked for One {}

impl Unsealed for One {
    fn size() -> u8 {
        1
    }
}

impl Open for One {
    fn size() -> u8 {
        1
    }
}

pub fn open<A: Unsealed, B: Open>(limit: u8) {
    assert!(A::size() == 1); //~ unknown
    assert!(B::size() == 1); //~ unknown
    assert!(B::size() < limit); //~ needed
}

trait Sized_ {
    fn size(&self) -> usize;
}

impl<const N: usize> Sized_ for [u8; N] {
    fn size(&self) -> usize {
        N
    }
}

#[allow(private_bounds)]
pub fn generic_impls<A: Sized_, B: Sized_, const N: usize>(a: A, b: B) {
    assert!(a.size() == a.size()); //~ proved
    assert!(a.size() == b.size()); //~ kept
    assert!(a.size() == N); //~ kept
}

pub fn standard_bounds<T: Ord>(items: &[T], wanted: &T) {
    assert!(items.contains(wanted)); //~ needed
    assert!(wanted == wanted); //~ unknown
}
