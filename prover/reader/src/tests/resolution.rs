//! Calls, constants and projections resolve to what rustc would choose, or to nothing.

use super::*;

#[test]
fn impls_from_one_macro_are_told_apart() {
    let program = read(
        "pub trait Id { const N: u8; fn id() -> u8; fn or() -> u8 { 9 } }
        macro_rules! id { ($($t:ty = $n:expr),*) => { $(impl Id for $t { const N: u8 = $n; fn id() -> u8 { $n } })* } }
        id!(u8 = 1, i8 = 2);
        const _: () = { id!(Vec<u8> = 3); };
        const _: () = { id!(Option<u8> = 4); };
        pub fn f() { i8::id(); u8::id(); <Option<u8>>::id(); <Vec<u8>>::id(); i8::or(); }
        pub fn constant() -> u8 { i8::N }",
    );
    assert_eq!(targets(&program, "f"), ["2", "1", "4", "3", "9 Self=i8"]);
    let (_, value) = assignments(code(&program, "constant")).next().unwrap();
    let Rvalue::Use(Operand::Constant(Constant::Item(item), _)) = value else {
        panic!("{value:?}")
    };
    assert_eq!(describe(&program, program.resolve(CrateId(0), item)), "2");
}

#[test]
fn every_parameter_is_bound() {
    let program = read(
        "pub struct S<T, const N: usize = 2>(T);
        impl<U, const N: usize> S<U, N> { pub fn get<'a, T: 'a>(&self, _: impl Copy) -> u8 { 1 } }
        pub trait Tr<A = bool> { fn go<B>(&self) -> u8 { 2 } }
        impl<T> Tr for S<T> {}
        pub enum E { A(u8) }
        pub fn f<T>(s: S<T>) { s.get::<char>(1i8); s.go::<()>(); }
        pub fn constructors() { let a = E::A; let b = S::<u8>; let c = Some::<u8>; }",
    );
    let expected = [
        "1 N=2 T=char U=T impl Copy=i8 impl#1=i8",
        "2 A=bool B=() Self=app::S<T, 2>",
    ];
    assert_eq!(targets(&program, "f"), expected);
    let constructors = code(&program, "constructors").locals[1..].iter().map(|ty| {
        let Ty::FnItem(item) = ty else { panic!("{ty}") };
        describe(&program, program.resolve(CrateId(0), item))
    });
    let expected = [
        "Constructor(Some(\"A\"))",
        "Constructor(None)",
        "Constructor(Some(\"Some\"))",
    ];
    assert_eq!(Vec::from_iter(constructors), expected);
}

#[test]
fn an_impl_is_chosen_only_if_no_other_can_apply() {
    let program = read(
        "pub trait Mark {} impl Mark for u8 {}
        pub trait A { fn a(&self) -> u8; }
        pub struct S<T: ?Sized>(T);
        pub struct Plain;
        impl<T: Mark> A for T { fn a(&self) -> u8 { 1 } }
        impl A for Plain { fn a(&self) -> u8 { 2 } }
        pub fn blanket<T: A>(t: T, d: &dyn A) { 1u8.a(); Plain.a(); t.a(); d.a(); }

        pub trait B { fn b(&self) -> u8; }
        impl<T> B for S<T> { fn b(&self) -> u8 { 3 } }
        impl B for S<str> { fn b(&self) -> u8 { 4 } }
        pub fn sizes<T: ?Sized>(a: &S<u8>, b: &S<str>, c: &S<T>) where S<T>: B { a.b(); b.b(); c.b(); }

        pub trait C { fn c(self) -> u8; }
        impl<T: Copy> C for Vec<T> { fn c(self) -> u8 { 5 } }
        impl<T: Copy> C for Box<T> { fn c(self) -> u8 { 6 } }
        impl<T: Copy> C for *const T { fn c(self) -> u8 { 7 } }
        impl C for *mut u8 { fn c(self) -> u8 { 8 } }
        pub fn bounds<T>(a: Vec<T>, b: Box<T>, c: *const u8) where Vec<T>: C, Box<T>: C { a.c(); b.c(); c.c(); }

        impl<T: Copy> From<Vec<T>> for S<T> { fn from(v: Vec<T>) -> Self { loop {} } }
        impl<T: Copy> Clone for S<T> { fn clone(&self) -> Self { loop {} } }
        impl<T: Mark> ToString for S<T> { fn to_string(&self) -> String { loop {} } }
        impl std::fmt::Display for S<i8> { fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result { loop {} } }
        pub fn foreign<T: Copy>(s: S<T>, v: Vec<T>) where S<T>: ToString { s.clone(); S::<T>::from(v); s.to_string(); }",
    );
    assert_eq!(
        targets(&program, "blanket"),
        ["1 T=u8", "2", "Unknown", "Unknown"]
    );
    assert_eq!(targets(&program, "sizes"), ["3 T=u8", "4", "Unknown"]);
    assert_eq!(targets(&program, "bounds"), ["5 T=T", "Unknown", "7 T=u8"]);
    assert_eq!(
        targets(&program, "foreign"),
        [
            "app::<S as Clone>::clone T=T",
            "app::<S as From>::from T=T",
            "Unknown"
        ]
    );
}

#[test]
fn written_names_follow_imports_aliases_and_privacy() {
    let program = read(
        "pub mod a { pub struct S; struct Vec; pub trait Clone { fn clone(&self) -> u8; } }
        mod b { pub use crate::a::{self as first, *}; pub type Alias<T = S> = Option<T>; }
        pub trait Id { fn id() -> u8; }
        mod c {
            use std::{fmt::*, ops::*};
            use super::{Id as Renamed, b::*};
            impl Renamed for Alias { fn id() -> u8 { 1 } }
            impl Renamed for Vec<first::S> { fn id() -> u8 { 2 } }
            impl Renamed for std::io::Error { fn id() -> u8 { 3 } }
            impl Clone for S { fn clone(&self) -> u8 { 4 } }
            impl Neg for S { type Output = u8; fn neg(self) -> u8 { 5 } }
        }
        impl Clone for a::S { fn clone(&self) -> Self { a::S } }
        pub fn f() {
            <Option<a::S>>::id(); <Vec<a::S>>::id(); std::io::Error::id();
            a::Clone::clone(&a::S); -a::S; a::S.clone();
        }",
    );
    assert_eq!(
        targets(&program, "f"),
        ["1", "2", "3", "4", "5", "app::<S as Clone>::clone"]
    );
}

#[test]
fn the_2015_edition_is_read() {
    let source = "
        mod a { pub struct S; pub trait Id { fn id(u8) -> u8; fn boxed(_: Box<Fn(u8) + Send>) {} } }
        mod b { use a::Id; impl Id for ::a::S { fn id(_: u8) -> u8 { let async = 1; 1 } } }
        fn try() -> u8 { 2 }
        pub fn f() { <a::S as a::Id>::id(0); try(); }";
    assert_eq!(
        targets(&read_dump(dump("app", source, &["--edition=2015"])), "f"),
        ["1", "2"]
    );
}

#[test]
fn projections_settle_under_substitution() {
    let program = read(
        "pub trait Has { type Part; }
        impl Has for u8 { type Part = bool; }
        impl<T: Has> Has for Vec<T> { type Part = Option<T::Part>; }
        pub fn f<T: Has>(_: T::Part, _: Vec<u8>, _: Vec<T>) {}",
    );
    let [part, bytes, open] = inputs(&program, "f") else {
        panic!()
    };
    let with = |ty: &Ty| {
        program
            .substitute(
                CrateId(0),
                part,
                &Substitution(vec![("T".into(), ty.clone())]),
            )
            .to_string()
    };
    assert_eq!(with(bytes), "std::option::Option<bool>");
    assert_eq!(with(open), "std::option::Option<app::Has::Part<T>>");
}
