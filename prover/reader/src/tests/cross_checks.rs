//! The reader agrees with what rustc itself says of instances and layouts.

use std::collections::BTreeSet;
use std::process::Command;

use super::*;

/// Each body that could be taken for another has a mark of its own.
const SOURCE: &str = "
    fn mark<const N: u8>() {}
    trait Go { fn go(&self) { mark::<1>() } fn stay() { mark::<2>() } }
    macro_rules! go { ($($t:ty = $n:literal),*) => { $(impl Go for $t { fn go(&self) { mark::<$n>() } })* } }
    go!(u8 = 3, i8 = 4, Vec<u8> = 5, Vec<i8> = 6, &u8 = 7, [u8; 2] = 8, [u8; 3] = 9, (u8,) = 10);
    impl Go for bool {}
    impl<T: Go> Go for Option<T> { fn go(&self) { mark::<11>(); T::stay() } }
    trait Pick { type Choice: Go; fn pick() -> Self::Choice; }
    impl Pick for u8 { type Choice = (u8,); fn pick() -> (u8,) { (0,) } }
    fn picked<T: Pick>() { T::pick().go() }
    mod a { pub struct S; impl S { pub fn go(&self) { super::mark::<12>() } } pub fn f() { super::mark::<13>() } }
    mod b { pub use super::a::{S as T, *}; pub fn f() { super::mark::<14>() } }
    impl Go for b::T { fn go(&self) { mark::<15>() } }
    struct Wrap<T>(T);
    impl Wrap<u8> { fn new() { mark::<16>() } }
    impl Wrap<i8> { fn new() { mark::<17>() } }
    struct Loud { first: u8, r#type: u64 }
    impl Drop for Loud { fn drop(&mut self) { mark::<18>() } }
    enum Shape<T> { Dot, Line(u8, T), Box { wide: u16, #[cfg(any())] gone: u8, high: T } }
    fn main() {
        1i8.go(); Vec::<u8>::new().go(); Go::go(&&1u8); [0u8; 3].go(); true.go(); Some(1u8).go();
        picked::<u8>(); b::T.go(); b::f(); Wrap::<i8>::new();
        { fn local() { mark::<19>() } };
        { fn local() { mark::<20>() } local() };
        let _loud = Loud { first: 1, r#type: 2 };
        let _shape = Shape::<u32>::Dot;
    }";

fn printed(flag: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("app.rs"), SOURCE).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.current_dir(&folder).env("RUSTC_BOOTSTRAP", "1");
    let output = rustc
        .args(["app.rs", "--edition=2024", "--emit=llvm-ir", flag])
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

fn program() -> Program {
    read_dump(dump("app", SOURCE, &["--crate-type=bin"]))
}

#[test]
fn the_code_that_is_reached_is_what_rustc_instantiates() {
    let program = program();
    let (mut pending, mut marks) = (
        vec![(find(&program, "main"), Substitution::default())],
        BTreeSet::new(),
    );
    while let Some((id, types)) = pending.pop() {
        let body = program.body(id).unwrap();
        for block in &body.blocks {
            if let Terminator::Drop { place, .. } = &block.terminator {
                pending.extend(program.drop_impl(CrateId(0), &body.place_ty(place)));
            }
            for item in block
                .items()
                .map(|it| program.substitute_item(CrateId(0), it, &types))
            {
                match program.resolve(CrateId(0), &item) {
                    _ if item.name() == "mark" => drop(marks.insert(item.args[0].to_string())),
                    Resolution::Body(callee, types) => pending.push((callee, types)),
                    _ => {}
                }
            }
        }
    }
    let items = printed("-Zprint-mono-items");
    let instances = items
        .lines()
        .filter_map(|line| line.split_once("fn mark::<")?.1.split_once('>'));
    let instances = BTreeSet::from_iter(instances.map(|(number, _)| number.to_owned()));
    assert_eq!((marks.len(), &marks), (13, &instances));
}

#[test]
fn variants_and_fields_are_those_that_rustc_lays_out() {
    let (program, layouts) = (program(), printed("-Zprint-type-sizes"));
    let main = code(&program, "main");
    for (variable, name) in [("_loud", "Loud"), ("_shape", "Shape<u32>")] {
        let (_, place) = main.names.iter().find(|(it, _)| &**it == variable).unwrap();
        let adt = program.adt(CrateId(0), &main.place_ty(place)).unwrap();
        let variants = adt.variants.iter().filter(|_| adt.kind == AdtKind::Enum);
        let fields = adt.variants.iter().flat_map(|it| &it.fields);
        let read = variants
            .map(|it| it.name.to_string())
            .chain(fields.map(|it| format!(".{}", it.name)));

        let layout = layouts
            .split(" type: ")
            .find(|it| it.starts_with(&format!("`{name}`")));
        let parts = layout
            .unwrap()
            .lines()
            .skip(1)
            .filter_map(|line| line.split('`').nth(1));
        assert_eq!(BTreeSet::from_iter(read), parts.map(String::from).collect());
    }
}
