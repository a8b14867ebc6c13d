// A dependency of a whole program has only the types and the callers that the program gives it.

pub fn repeats<T: Ord>(items: &[T], wanted: &T) {
    assert!(items.first() < Some(wanted));
    assert!(items.first() < Some(wanted)); //~ proved
}

pub fn repeats_loudly<T: PartialEq>(a: &T, b: &T) {
    assert!(a == b);
    assert!(a == b); //~ partly
}

pub fn by_closure(test: impl Fn(u32) -> bool, x: u32) {
    assert!(test(x));
    assert!(test(x)); //~ proved
}

pub fn by_counting_closure(test: impl Fn(u32) -> bool, x: u32) {
    assert!(test(x));
    assert!(test(x)); //~ partly
}

pub fn width<const BITS: usize>() {
    assert!(BITS % 64 == 0); //~ proved
}

pub fn odd_width<const BITS: usize>() {
    assert!(BITS % 64 == 0); //~ partly
}

pub trait Widths {
    fn widths(&self);
}

pub struct Wide<const BITS: usize>;

impl<const BITS: usize> Widths for Wide<BITS> {
    fn widths(&self) {
        odd_width::<BITS>();
    }
}

pub fn half(x: u32) -> u32 {
    assert!(x % 2 == 0); //~ site
    x / 2
}

pub fn never_called(x: u32) -> u32 {
    half(x)
}

pub struct Small(pub u8);

impl From<u32> for Small {
    fn from(x: u32) -> Small {
        assert!(x < 256); //~ partly
        Small(x as u8)
    }
}

pub struct Digits<T>(pub T);

macro_rules! digits {
    ($($int:ty)*) => {$(
        impl Iterator for Digits<$int> {
            type Item = u8;
            fn next(&mut self) -> Option<u8> {
                if self.0 == 0 {
                    return None;
                }
                let digit = (self.0 % 10) as u8;
                self.0 /= 10;
                Some(digit)
            }
        }
    )*};
}
digits!(u8 u32);

pub fn leading_digit(digits: impl Iterator<Item = u8>) {
    let mut last = 1;
    for (_, digit) in digits.enumerate() {
        last = digit;
    }
    assert!(last != 0); //~ loop
    assert!(last != 9); //~ partly
}

fn repeats_item<T: PartialEq>(item: T) {
    assert!(item == item);
    assert!(item == item); //~ proved
}

pub fn first_item<I: IntoIterator>(items: I)
where
    I::Item: PartialEq,
{
    if let Some(item) = items.into_iter().next() {
        repeats_item(item);
    }
}

// The program that uses it:

use dep::*;

struct Loud;

impl PartialEq for Loud {
    fn eq(&self, _: &Loud) -> bool {
        println!("compared");
        true
    }
}

fn main() {
    let count = std::env::args().count() as u32;
    repeats(&[count], &count);
    repeats(&[1u8], &2);
    repeats_loudly(&count, &count);
    repeats_loudly(&Loud, &Loud);
    by_closure(move |x| x < count, count);
    let calls = std::cell::Cell::new(0);
    by_counting_closure(|_| calls.replace(1) == 0, count);
    leading_digit(Digits(count as u8));
    leading_digit(Digits(count));
    first_item(&vec![count]);
    width::<64>();
    width::<256>();
    odd_width::<64>();
    (&Wide::<7> as &dyn Widths).widths();
    half(count & !1);
    let _ = Small::from(7);
    let _: Small = count.into();
}
