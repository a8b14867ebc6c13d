// Loop-free code, each proof beside a twin that must not be proved.

use contracts::*;

fn even(x: u64) -> bool {
    x % 2 == 0
}

#[requires(even(n))] //~ needed
#[ensures(even(ret + 1))] //~ body
#[ensures(ret > n)] //~ body
#[ensures(ret < u64::MAX)] //~ needed
pub fn even_plus_one(n: u64) -> u64 {
    n + 1
}

pub fn casts(x: u32, y: i8) {
    assert!(u64::from(x as u16) < 1 << 16); //~ body
    assert!(y as u8 as i8 == y); //~ body
    assert!(y as u32 <= 255); //~ needed
}

pub fn division(a: i32, b: i32) {
    assert!(b > 0);
    assert!(a / b * b + a % b == a); //~ body
    assert!(a.rem_euclid(b) >= 0); //~ body
    assert!(a % b >= 0); //~ partly
}

pub fn predicate_panics(a: i32, b: i32, v: &[u8]) {
    assert!(a / b <= i32::MAX); //~ partly
    assert!(v[0] <= 255); //~ needed
}

pub fn bits(x: u32, n: u32) {
    assert!((x | 1) & 1 == 1); //~ body
    assert!(x ^ n ^ n == x); //~ body
    assert!(x >> n <= x); //~ body
    assert!(x & x.wrapping_sub(1) != 0 || x == 0 || x.is_power_of_two()); //~ body
    assert!(n < 32 || x >> n == 0); //~ needed
}

pub fn signs(x: i32) {
    assert!(x.unsigned_abs() <= 1 << 31); //~ body
    assert!(!x == -1 - x); //~ body
    assert!(x.abs() >= 0); //~ needed
}

pub fn floats(x: f64, low: f64, high: f64) {
    assert!(low <= high);
    assert!(!low.is_nan()); //~ body
    let kept = if x > low { if x < high { x } else { high } } else { low };
    assert!(low <= kept && kept <= high); //~ body
    assert!(x == x); //~ needed
    assert!(x + 1.0 > x); //~ kept
}

pub fn letters(c: char) {
    assert!(c as u32 <= 0x10FFFF); //~ body
    assert!(c <= 'z'); //~ needed
}

#[derive(Clone, Copy, PartialEq)]
pub enum Light {
    Red = 3,
    Amber,
    Green = -1,
}

#[ensures(ret != light)] //~ body
#[ensures(ret as i32 > 0)] //~ needed
pub fn next(light: Light) -> Light {
    match light {
        Light::Red => Light::Green,
        Light::Green => Light::Amber,
        Light::Amber => Light::Red,
    }
}

#[ensures(ret.is_some() == (b != 0))] //~ body
#[ensures(ret.map_or(true, |q| q <= a))] //~ body
#[ensures(ret.unwrap() <= a)] //~ needed
pub fn quotient(a: u8, b: u8) -> Option<u8> {
    a.checked_div(b)
}

pub struct Stack<T, const N: usize> {
    pub items: Vec<T>,
    pub name: String,
}

impl<T, const N: usize> Stack<T, N> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    #[requires(self.len() < N)]
    #[ensures(self.len() == old(self.len()) + 1)] //~ body
    #[ensures(self.len() <= N)] //~ body
    #[ensures(self.len() < N)] //~ needed
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    #[ensures(ret.is_some() -> self.len() + 1 == old(self.len()))] //~ body
    #[ensures(self.name.len() == old(self.name.len()))] //~ body
    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }
}

pub fn references(a: &mut u32, b: &mut u32, first: bool) {
    (*a, *b) = (1, 2);
    let chosen = if first { &mut *a } else { &mut *b };
    *chosen += 10;
    assert!(*a + *b == 13); //~ body
    assert!(*a == 1); //~ needed
}

pub fn boxes(mut boxed: Box<(u8, u8)>) {
    boxed.0 = 4;
    assert!(boxed.0 == 4); //~ body
    assert!(boxed.1 == 4); //~ needed
}

const LIMIT: usize = 3 * 4;
const TABLE: [u8; 3] = [1, 2, 4];

pub fn constants(i: usize) {
    assert!(i % LIMIT < 12); //~ body
    assert!(TABLE[i % 3] != 3); //~ body
    assert!(i % LIMIT < 11); //~ needed
}

pub fn opaque<T: PartialEq + Copy>(a: T) {
    let b = a;
    assert!(a == b); //~ unknown
}

pub fn in_closure(v: &[u8]) -> usize {
    v.iter()
        .filter(|&&x| {
            assert!(x / 2 < 128); //~ body
            assert!(x < 128); //~ needed
            x > 3
        })
        .count()
}

pub fn switched_off(x: u8) {
    debug_assert!(x < 10); //~ inactive
    assert!(x < 10); //~ needed
}

#[requires(align.is_power_of_two() && x <= u64::MAX - align)]
#[ensures(ret % align == 0 && ret >= x && ret - x < align)] //~ body
#[ensures(ret > x)] //~ partly
pub fn align_up(x: u64, align: u64) -> u64 {
    (x + align - 1) & !(align - 1)
}

#[requires(size & size.wrapping_sub(1) == 0)]
#[ensures(size == 0 || ret == hash % size)] //~ body
#[ensures(ret < size)] //~ partly
pub fn slot(hash: usize, size: usize) -> usize {
    hash & size.wrapping_sub(1)
}

fn from_gray(mut code: u32) -> u32 {
    let mut shift = 1;
    while shift < 32 {
        code ^= code >> shift;
        shift *= 2;
    }
    code
}

#[ensures(from_gray(ret) == x)] //~ body
pub fn to_gray(x: u32) -> u32 {
    x ^ (x >> 1)
}
