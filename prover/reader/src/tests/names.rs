//! Canonical paths, and names that rustc prints alike.

use super::*;

#[test]
fn the_standard_library_has_one_name() {
    let program = read(
        "#![no_std] extern crate alloc as heap;
        pub fn f<T>(v: &heap::vec::Vec<u8>, s: &[u16], t: &[T]) {
            v.len(); s.len(); t.len(); 1u64.checked_add(2); core::cmp::max(1, 2); 1u8.eq(&2);
        }",
    );
    let body = code(&program, "f");
    let described = calls(body).into_iter().map(|item| match &item.self_ty {
        Some(ty) => format!("{} of {ty}", item.path),
        None => item.path.to_string(),
    });
    let expected = [
        "std::vec::Vec::len of std::vec::Vec<u8>",
        "std::slice::len of [u16]",
        "std::slice::len of [T]",
        "std::num::checked_add of u64",
        "std::cmp::max",
        "std::cmp::PartialEq::eq of u8",
    ];
    assert_eq!(Vec::from_iter(described), expected);
}

#[test]
fn a_module_is_never_taken_for_a_crate() {
    let source = "
        pub mod std { pub mod cmp { pub fn max(a: u8, b: u8) -> u8 { 1 } } pub mod vec { pub struct Vec<T>(T); } }
        pub mod core { pub fn run() -> u8 { 2 } }
        pub mod log { pub fn level() -> u8 { 3 } }
        pub fn f() { std::cmp::max(1, 2); ::std::cmp::max(1u8, 2); core::run(); log::level(); ::std::cmp::min(1, 2); }
        pub fn g(v: ::std::vec::Vec<u8>) {}";
    let program =
        read_dump(dump("app", source, &[]).with_foreign("log", ForeignCrate::named("log")));
    assert_eq!(
        targets(&program, "f"),
        ["1", "Unknown", "2", "Unknown", "Unknown"]
    );
    let is_std = paths(code(&program, "f"))
        .into_iter()
        .map(|path| path.starts_with("std::"));
    assert_eq!(Vec::from_iter(is_std), [false, false, false, false, true]);
    assert_eq!(
        refusal(&program, "g"),
        "`std::vec::Vec` could name either of two items"
    );
    let is_implicit = |name| program.info(find(&program, name)).called_implicitly;
    assert_eq!(
        ["max", "level", "run"].map(is_implicit),
        [true, true, false]
    );
}

#[test]
fn a_binary_is_told_from_its_library_and_follows_its_exports() {
    let folder = tempfile::tempdir().unwrap();
    let library = "
        mod inner {
            pub struct Set;
            impl Set { pub fn len(&self) -> u8 { 1 } }
            pub enum Side { Left(u8) }
            pub trait Sum { fn sum(&self) -> u8 { 2 } }
            impl Sum for Set {}
            pub fn hidden() -> u8 { 3 }
            pub fn twin() -> u8 { 6 }
        }
        pub use inner::{Set as Bag, Side::Left as First, Sum, hidden as shown, twin as other};
        pub fn twin() -> u8 { 7 }
        pub use std::collections::BTreeSet;
        pub fn both() -> u8 { 4 }
        pub fn own(_: Bag) {}";
    let binary = "
        use app::Sum;
        fn both() -> u8 { 5 }
        mod inner { pub struct Set; }
        fn types(_: inner::Set, _: app::Bag, _: app::BTreeSet<u8>) { let _side = app::First(1); }
        fn main() { app::Bag.len(); app::Bag.sum(); app::shown(); app::both(); both(); app::other(); }";
    let library = dump_in(folder.path(), "app", library, &[]);
    let binary = dump_in(
        folder.path(),
        "app",
        binary,
        &["--crate-type=bin", "--extern=app"],
    );
    let crates = vec![
        library,
        CrateDump {
            dependencies: vec![CrateId(0)],
            externs: vec![("app".to_owned(), Linked::Dump(CrateId(0)))],
            ..binary
        },
    ];
    let program = Program::read(crates, no_models(), FACTS);
    assert_eq!(
        targets(&program, "main"),
        ["1", "2 Self=app::inner::Set", "3", "4", "5", "Unknown"]
    );
    let types = inputs(&program, "types");
    assert_ne!(types[0], types[1]);
    assert_eq!(types[1], inputs(&program, "own")[0]);
    assert_eq!(types[2].to_string(), "std::collections::BTreeSet<u8>");
    let (_, side) = assignments(code(&program, "types")).next().unwrap();
    assert!(matches!(side, Rvalue::Aggregate(Aggregate::Variant(name), _) if &**name == "Left"));
}

#[test]
fn a_parameter_is_never_taken_for_a_type() {
    let program = read(
        "pub struct T; pub struct u16;
        pub fn concrete(_: T) {} pub fn generic<U>(_: U) {} pub fn clash<T>(_: T) {} pub fn number(_: u16) {}
        pub fn two(_: impl Copy, _: impl Copy) {}
        pub fn inner(_: impl Copy, mut all: impl Iterator<Item = impl Copy>) {}",
    );
    assert_eq!(inputs(&program, "concrete")[0].to_string(), "app::T");
    assert_eq!(inputs(&program, "generic"), [Ty::Param("U".into())]);
    assert_eq!(
        refusal(&program, "clash"),
        "`T` could be either of two types"
    );
    assert_eq!(
        refusal(&program, "number"),
        "`u16` could be either of two types"
    );
    assert_ne!(inputs(&program, "two")[0], inputs(&program, "two")[1]);
    assert!(matches!(inputs(&program, "inner")[0], Ty::Opaque(_)));
}

#[test]
fn namesakes_are_told_apart() {
    let program = read(
        "macro_rules! make { () => { fn id() -> u8 { 1 } } }
        pub fn blocks() { { make!(); id(); } { fn id() -> u8 { 2 } id(); } }
        pub fn types() { let a = { struct L(u8); L(1) }; let b = { struct L(u16); L(1) }; }
        macro_rules! closure { () => { || 1 } }
        pub fn closures() { let a = closure!(); let b = closure!(); }
        pub fn both() { fn id() -> u8 { 3 } id(); }
        pub mod both { pub fn id() -> u8 { 4 } }
        pub struct S<T>(T);
        impl<T> S<T> { pub fn go() { fn id() -> u8 { (|| 0)(); 5 } id(); } }
        impl Clone for S<u8> { fn clone(&self) -> Self { fn id() -> u8 { 6 } S(id()) } }
        impl Default for S<u8> { fn default() -> Self { fn id() -> u8 { 7 } S(id()) } }
        impl Default for S<i8> { fn default() -> Self { fn id() -> i8 { 8 } S(id()) } }
        pub fn defaults() { S::<u8>::default(); S::<i8>::default(); }",
    );
    assert_eq!(targets(&program, "blocks"), ["1", "2"]);
    assert_eq!(targets(&program, "both"), ["Unknown"]);
    assert_eq!(targets(&program, "go"), ["5"]);
    assert_eq!(targets(&program, "clone"), ["6"]);
    let nested = calls(code(&program, "defaults")).into_iter().map(|item| {
        let Resolution::Body(id, _) = program.resolve(CrateId(0), item) else {
            panic!("{item:?}")
        };
        describe(
            &program,
            program.resolve(CrateId(0), calls(program.body(id).unwrap())[0]),
        )
    });
    assert_eq!(Vec::from_iter(nested), ["7", "8"]);
    for name in ["types", "closures"] {
        let body = code(&program, name);
        let [a, b] = [0, 1].map(|index| body.place_ty(&body.names[index].1));
        assert_ne!(a, b);
        assert!(program.adt(CrateId(0), &a).is_none() && program.adt(CrateId(0), &b).is_none());
    }
}

#[test]
fn substitution_reaches_every_kind_of_type() {
    let program = read(
        "pub trait Tr<T> {}
        pub fn f<T>(a: &dyn Tr<T>, b: fn(T), c: impl Copy, d: impl Copy) { let e = || (); let g = async {}; }
        pub fn bytes(a: &dyn Tr<u8>, b: fn(u8)) {}",
    );
    let body = code(&program, "f");
    let with = |ty: &Ty, value| {
        program.substitute(CrateId(0), ty, &Substitution(vec![("T".into(), value)]))
    };
    assert_eq!(body.names.len(), 6);
    for (name, place) in &body.names {
        let ty = body.place_ty(place);
        assert_ne!(with(&ty, Ty::Bool), with(&ty, Ty::Char), "{name}");
    }
    let byte = Ty::primitive("u8", 64).unwrap();
    assert_eq!(
        [1, 2].map(|local| with(&body.locals[local], byte.clone())),
        inputs(&program, "bytes")
    );
}

#[test]
fn each_known_type_of_std_is_read_from_source_as_mir_prints_it() {
    let written = |entry: &str| {
        let (path, arguments) = entry.split_once('/').unwrap();
        let arguments = vec!["u8"; arguments.parse().unwrap()].join(", ");
        format!("&'static std::{path}<{arguments}>")
    };
    let known = crate::source::std_names::TYPES.split(' ');
    let aliases = ["num::NonZeroU8/0", "num::NonZeroIsize/0"];
    // These need a lifetime, or arguments with bounds.
    let is_plain = |entry: &&str| {
        !["borrow::", "iter::Peekable", "slice::", "str::B", "str::C"]
            .iter()
            .any(|it| entry.starts_with(it))
            && (cfg!(target_arch = "x86_64") || !entry.starts_with("arch::"))
    };
    let types = Vec::from_iter(known.chain(aliases).filter(is_plain).map(written));
    let parameters = String::from_iter(types.iter().map(|ty| format!("_: {ty}, ")));
    let fields = types.join(", ");
    let program = read(&format!(
        "pub struct All({fields}); pub fn f(_: All, {parameters}) {{}}"
    ));
    let (all, printed) = inputs(&program, "f").split_first().unwrap();
    let adt = program.adt(CrateId::default(), all).unwrap();
    for (field, printed) in adt.variants[0].fields.iter().zip(printed) {
        assert_eq!(field.ty, *printed);
    }
}

#[test]
fn globs_in_a_circle_are_read_in_time() {
    let module = |number| {
        format!(
            "pub mod m{number} {{ use crate::Shared; pub struct S{number}(pub Shared); }} pub use m{number}::*;"
        )
    };
    let modules = String::from_iter((0..40).map(module));
    let program = read(&format!(
        "{modules} mod last {{ pub struct Shared; }} pub use last::*; pub fn f(_: S0, _: Shared) {{}}"
    ));
    let [holder, shared] = inputs(&program, "f") else {
        panic!("`f` has two parameters");
    };
    let adt = program.adt(CrateId::default(), holder).unwrap();
    assert_eq!(adt.variants[0].fields[0].ty, *shared);
}

#[test]
fn the_import_of_a_function_hides_no_type() {
    let program = read(
        "pub struct Outer; pub struct Inner; type S = Outer;
        mod below { pub type S = crate::Inner; }
        mod between { use std::mem::drop as S; pub use crate::below::*; }
        pub fn by_glob() { use between::*; pub struct A(S); pub fn first(_: A, _: S) {} }
        pub fn by_scope() { use std::mem::drop as S; pub struct B(S); pub fn second(_: B, _: S) {} }",
    );
    for function in ["first", "second"] {
        let [holder, printed] = inputs(&program, function) else {
            panic!("`{function}` has two parameters");
        };
        let adt = program.adt(CrateId::default(), holder).unwrap();
        let read = &adt.variants[0].fields[0].ty;
        assert!(read == printed || read.is_doubtful(), "{function}: {read}");
    }
}
