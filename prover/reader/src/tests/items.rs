//! Definitions, visibility and drop glue.

use super::*;

#[test]
fn types_have_their_fields_and_discriminants() {
    let program = read(
        "pub mod a { pub mod b {
            const N: usize = 3;
            pub struct S<T> { pub x: T, pub(crate) y: [u8; N], pub(super) z: Vec<Self>, w: std::ffi::c_int }
        } }
        const K: isize = 9;
        pub enum E { A = -2, B, C = K, D }
        pub fn f(_: a::b::S<bool>, _: E, _: std::ops::ControlFlow<u8>) {}",
    );
    let [product, numbered, flow] =
        [0, 1, 2].map(|at| program.adt(CrateId(0), &inputs(&program, "f")[at]).unwrap());
    let [x, y, z, w] = &product.variants[0].fields[..] else {
        panic!()
    };
    assert_eq!(
        [x, y, z].map(|it| it.ty.to_string()),
        ["bool", "[u8; 3]", "std::vec::Vec<app::a::b::S<bool>>"]
    );
    assert!(matches!(w.ty, Ty::Opaque(_)));
    let modules = [x, y, z, w].map(|it| it.visible_in.as_deref());
    assert_eq!(
        modules,
        [None, Some("app"), Some("app::a"), Some("app::a::b")]
    );
    let discriminants = numbered.variants.iter().map(|it| it.discriminant);
    assert_eq!(
        Vec::from_iter(discriminants),
        [Some(-2), Some(-1), None, None]
    );
    assert_eq!(
        Vec::from_iter(flow.variants.iter().map(|it| it.fields[0].ty.to_string())),
        ["()", "u8"]
    );
}

#[test]
fn a_drop_is_inert_unless_code_may_run() {
    let program = read(
        "use std::collections::HashMap;
        pub struct List(Option<Box<List>>, HashMap<u8, String>, fn(u8));
        pub struct Loud<T>(T);
        impl<U> Drop for Loud<U> { fn drop(&mut self) {} }
        pub struct Holder(Vec<(u8, Loud<u8>)>);
        pub struct Hidden;
        fn elsewhere() { let _ = || { use std::ops::Drop as End; type Same = Hidden; impl End for Same { fn drop(&mut self) {} } }; }
        pub struct Growing<T>(Option<Box<Growing<Vec<T>>>>, std::mem::ManuallyDrop<T>);
        pub fn inert<T>(_: List, _: &mut Loud<T>, _: std::slice::Iter<T>, _: [String; 2]) {}
        pub fn active<T>(_: Loud<u8>, _: Holder, _: Hidden, _: Vec<T>, _: Box<dyn Send>, _: std::fs::File) {}",
    );
    for (name, expected) in [("inert", true), ("active", false)] {
        for ty in inputs(&program, name) {
            assert_eq!(program.drop_is_inert(CrateId(0), ty), expected, "{ty}");
        }
    }
    assert!(!program.drop_is_inert(CrateId(0), &Ty::adt("app::Growing".into(), vec![Ty::Bool])));
    let (body, substitution) = program
        .drop_impl(CrateId(0), &inputs(&program, "active")[0])
        .unwrap();
    assert_eq!(
        describe(&program, Resolution::Body(body, substitution)),
        "app::<Loud as Drop>::drop U=u8"
    );
    assert!(
        program
            .drop_impl(CrateId(0), &inputs(&program, "active")[1])
            .is_none()
    );
}

#[test]
fn functions_know_who_can_enter_them() {
    let source = "
        pub struct S;
        mod m {
            impl super::S { #[inline] fn private() {} pub(crate) fn shared() {} }
            impl Default for super::S { fn default() -> Self { Self } }
            #[unsafe(no_mangle)] fn symbol() {}
            #[test] fn case() { super::S::shared() }
        }";
    let program = read_dump(dump("app", source, &["--test"]));
    let functions = program
        .bodies()
        .map(|id| program.info(id))
        .filter(|it| it.kind == BodyKind::Function);
    let described = functions.map(|it| (&*it.name, it.visible_in.as_deref(), it.called_implicitly));
    let expected = [
        ("app::m::S::private", Some("app::m"), false),
        ("app::m::S::shared", Some("app"), false),
        ("app::m::<S as Default>::default", None, true),
        ("app::m::symbol", Some("app::m"), true),
        ("app::m::case", Some("app::m"), true),
        ("app::main", None, true),
    ];
    assert_eq!(Vec::from_iter(described), expected);
}

#[test]
fn the_digest_of_declarations_ignores_code_and_comments() {
    let digest = |source: &str| read(source).declarations(CrateId(0));
    let base = digest("pub struct S(u8); pub fn f() -> u8 { 1 }");
    assert_eq!(
        digest("/// Docs.\npub struct S(u8);\n\npub fn f() -> u8 { 2 + 3 }"),
        base
    );
    assert_ne!(digest("pub struct S(pub u8); pub fn f() -> u8 { 1 }"), base);
    let nested =
        "pub struct S(u8); pub fn f() -> u8 { impl Drop for S { fn drop(&mut self) {} } 1 }";
    assert_ne!(digest(nested), base);
}
