// Calls that are easy to overlook, or to take for one another.

fn small(x: u32) {
    assert!(x < 10); //~ partly
}

pub fn promoted_closure(run: fn(&dyn Fn(u32))) {
    small(1);
    run(&|x| small(x)); //~ partly
}

pub fn check_in_promoted_closure(run: fn(&dyn Fn(u32))) {
    run(&|x| assert!(x < 10)); //~ kept
}

fn tiny(x: u32) {
    assert!(x < 10); //~ partly
}

pub const HANDLER: &dyn Fn(u32) = &|x| tiny(x);

fn little(x: u32) {
    assert!(x < 10); //~ partly
}

pub fn inline_constant() -> &'static dyn Fn(u32) {
    const { &|x| little(x) }
}

pub struct Rollback<'a, F: FnMut()>(&'a mut F);

impl<F: FnMut()> Drop for Rollback<'_, F> {
    fn drop(&mut self) {
        (self.0)()
    }
}

pub fn runs_only_while_unwinding(x: u32, risk: fn()) {
    let mut undo = || assert!(x < 10); //~ kept
    let guard = Rollback(&mut undo);
    risk();
    std::mem::forget(guard);
}

pub fn thrown(x: u32, fails: bool) {
    let later = move || assert!(x < 10); //~ kept
    if fails {
        std::panic::panic_any(later);
    }
}

pub trait Shape {
    const SIDES: u32;
    fn sides(&self) -> u32 {
        Self::SIDES
    }
}

pub struct Square;
pub struct Triangle;

impl Shape for Square {
    const SIDES: u32 = 4;
}

impl Shape for Triangle {
    const SIDES: u32 = 3;
}

fn sides_of<S: Shape>(_: &S) -> u32 {
    S::SIDES
}

pub fn alike(a: impl Shape, b: impl Shape) {
    assert!(sides_of(&a) == sides_of(&b)); //~ kept
}

fn difference(a: &impl Shape, b: &impl Shape) -> u32 {
    a.sides() - b.sides()
}

pub fn unlike() {
    assert!(difference(&Square, &Triangle) == 0); //~ kept
}

fn ratio<const A: usize, const B: usize>() -> usize {
    A / B
}

pub fn swapped<const A: usize, const B: usize>() {
    assert!(ratio::<A, B>() > 0);
    assert!(ratio::<B, A>() > 0); //~ kept
}

pub fn constants_of_one_name() {
    let a = { const LIMIT: u32 = 1; LIMIT };
    let b = { const LIMIT: u32 = 2; LIMIT };
    assert!(a == b); //~ kept
}

pub fn statics_of_one_name() {
    let a = { static LIMIT: u32 = 1; LIMIT };
    let b = { static LIMIT: u32 = 2; LIMIT };
    assert!(a == b); //~ kept
}

fn never(x: u32) -> bool {
    if x == 77 { never(x) } else { true }
}

pub fn diverges(x: u32) {
    assert!(never(x)); //~ partly
}

fn awaited(x: u32) {
    assert!(x < 10); //~ partly
}

pub fn from_async(x: u32) -> impl Future {
    awaited(1);
    async move { awaited(x) }
}

pub fn closure_in_async(x: u32) -> impl Future {
    let check = move || assert!(x < 10); //~ kept
    async move { check() }
}

fn iterate<J: IntoIterator>(source: J) -> J::IntoIter {
    source.into_iter()
}

pub fn iterator_from_a_generic_helper(a: u8) {
    let mut count = 0;
    for _ in iterate([a, 2]) {
        count += 1;
    }
    assert!(count == 0); //~ kept
}

pub mod trait_object_as_self {
    trait Base {}
    struct Only;
    impl Base for Only {}

    trait Extension: Base {
        fn number(&self) -> u32;
        fn run(&self) {
            assert!(self.number() == 1); //~ kept
        }
    }

    impl Extension for Only {
        fn number(&self) -> u32 { 1 }
    }

    impl Extension for dyn Base {
        fn number(&self) -> u32 { 2 }
    }
}

pub trait Numbered {
    const NUMBER: u32;
}

impl Numbered for *const u8 {
    const NUMBER: u32 = 1;
}

impl Numbered for *mut u8 {
    const NUMBER: u32 = 2;
}

pub fn pointers_differ_in_mutability() {
    assert!(<*const u8>::NUMBER == 1); //~ body
    assert!(<*const u8>::NUMBER == <*mut u8>::NUMBER); //~ needed
}

fn below_ten(x: u32) {
    assert!(x < 10); //~ partly
}

struct Lazily<F>(F);

impl<F: Fn(&mut std::fmt::Formatter) -> std::fmt::Result> std::fmt::Display for Lazily<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0(f)
    }
}

fn fail_lazily(why: impl Fn(&mut std::fmt::Formatter) -> std::fmt::Result, fails: bool) {
    if fails {
        panic!("{}", Lazily(why))
    }
}

pub fn closure_in_a_message(x: u32, fails: bool) {
    below_ten(1);
    fail_lazily(|f| { below_ten(x); f.write_str("why") }, fails)
}

pub mod glob_hides_a_trait {
    pub trait Drop {}
    pub struct Loud;

    const _: () = {
        use std::ops::*;
        impl Drop for Loud {
            fn drop(&mut self) {
                print!("dropped");
            }
        }
    };

    pub fn test() {
        assert!(Some(Loud).is_some()); //~ kept
    }
}

fn is_long(bytes: &[u8]) -> bool {
    assert!(bytes.is_sorted());
    bytes.len() > 100
}

pub fn guard_of_two_alternatives(a: &[u8], b: &[u8], times: u32) {
    for round in 0..times {
        match (a, b, round) {
            (either, _, 0) | (_, either, 1) if is_long(either) => {} //~ kept
            _ => {}
        }
    }
}
