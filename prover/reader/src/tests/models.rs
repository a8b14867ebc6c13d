//! Models stand in for the standard library where they surely apply.

use super::*;

const MODELS: &str = r#"
    pub mod prim { pub fn any<T>() -> T { loop {} } }
    pub trait Scalar {}
    impl Scalar for u8 {}
    pub trait Walk {
        #[doc(alias = "std::iter::Iterator::Item")]
        type Item;
        fn step(&mut self) -> Option<Self::Item>;
    }
    #[doc(alias = "std::slice::Iter")]
    pub struct Iter<'a, T> { rest: &'a [T] }
    impl<'a, T> Walk for Iter<'a, T> { type Item = &'a T; fn step(&mut self) -> Option<&'a T> { prim::any() } }
    impl<'a, T: Copy + 'a, I: Walk<Item = &'a T>> Walk for std::iter::Copied<I> {
        type Item = T;
        fn step(&mut self) -> Option<T> { None }
    }
    #[doc(alias = "std::iter::Iterator::next")]
    pub fn next<I: Walk>(all: &mut I) -> Option<I::Item> { all.step() }
    #[doc(alias = "std::iter::Iterator::count")]
    pub fn count<T, I: Walk<Item = T>>(all: I) -> usize { 1 }
    #[doc(alias = "std::option::Option::is_some_and")]
    pub fn is_some_and<T, B, F: FnOnce(T) -> B>(it: Option<T>, test: F) -> bool { true }
    #[doc(alias = "std::cmp::PartialEq::eq")]
    #[doc(alias = "std::cmp::PartialEq::ne")]
    pub fn scalars<T: Scalar>(a: &T, b: &T) -> bool { prim::any() }
    #[doc(alias = "std::cmp::PartialEq::ne", alias = "provided")]
    pub fn ne<A: PartialEq<B>, B>(a: &A, b: &B) -> bool { !a.eq(b) }
    #[doc(alias = "std::cmp::Ord::max")]
    pub fn max<T>(a: T, b: T) -> T { a }
    macro_rules! integers { ($($t:ident = $n:expr),*) => { $(pub mod $t {
        #[doc(alias = "std::num::count_ones")]
        pub fn count_ones(_: $t) -> u32 { $n }
    })* } }
    integers!(u8 = 8, u16 = 16);
"#;

const SOURCE: &str = "
    #[derive(PartialEq, Eq, PartialOrd, Ord)] pub struct Derived;
    pub struct Custom;
    impl PartialEq for Custom { fn eq(&self, _: &Self) -> bool { true } fn ne(&self, _: &Self) -> bool { false } }
    pub trait Object {}
    impl PartialEq for dyn Object { fn eq(&self, _: &Self) -> bool { true } }
    pub fn integers() { 1u16.count_ones(); 1u8.count_ones(); 1u32.count_ones(); }
    pub fn equality<T: Eq>(t: T) { 1u8.ne(&1); 1i8.ne(&1); t.ne(&t); Derived.ne(&Derived); Custom.ne(&Custom); }
    pub fn maximum() { 1u8.max(2); Derived.max(Derived); }
    pub fn walk<I: Iterator>(mut a: std::slice::Iter<u8>, b: std::iter::Copied<std::slice::Iter<i8>>, c: std::iter::Copied<I>)
        where std::iter::Copied<I>: Iterator { a.next(); b.count(); c.count(); }
    pub fn item<I: Iterator>(_: I::Item) {}
    pub fn free() { Some(1u8).is_some_and(|_| true); Some(1i8).is_some_and(|_| true); }
";

static PROGRAM: std::sync::LazyLock<Program> = std::sync::LazyLock::new(|| {
    Program::read(
        vec![dump("app", SOURCE, &[])],
        dump(MODELS_CRATE, MODELS, &[]),
        FACTS,
    )
});

fn short_targets(name: &str) -> Vec<String> {
    let targets = targets(&PROGRAM, name).into_iter();
    targets
        .map(|it| it.replace("contract_prof_models::", ""))
        .collect()
}

#[test]
fn a_model_is_chosen_by_signature_and_bounds() {
    assert_eq!(short_targets("integers"), ["16", "8", "Unknown"]);
    let expected = [
        "next I=std::slice::Iter<u8>",
        "1 I=std::iter::Copied<std::slice::Iter<i8>> T=i8",
        "Unknown",
    ];
    assert_eq!(short_targets("walk"), expected);
}

#[test]
fn a_workspace_impl_goes_before_a_model() {
    assert_eq!(
        short_targets("equality"),
        [
            "scalars T=u8",
            "Unknown",
            "Unknown",
            "ne A=app::Derived B=app::Derived",
            "0"
        ]
    );
    assert_eq!(short_targets("maximum"), ["max T=u8", "Unknown"]);
}

#[test]
fn calls_inside_models_resolve_up_to_an_intrinsic() {
    let mut item = calls(code(&PROGRAM, "walk"))[0].clone();
    while let Resolution::Body(id, substitution) = PROGRAM.resolve(CrateId(0), &item) {
        item = PROGRAM.substitute_item(
            CrateId(0),
            calls(PROGRAM.body(id).unwrap())[0],
            &substitution,
        );
    }
    assert_eq!(&*item.path, "contract_prof_models::prim::any");
    assert_eq!(item.args[0].to_string(), "std::option::Option<&u8>");
}

#[test]
fn a_model_type_is_the_standard_one() {
    let iterator = &inputs(&PROGRAM, "walk")[0];
    let adt = PROGRAM.adt(CrateId(0), iterator).unwrap();
    assert_eq!(
        (adt.krate, adt.variants[0].fields[0].ty.to_string()),
        (None, "&[u8]".to_owned())
    );
    let substitution = Substitution(vec![("I".into(), iterator.clone())]);
    assert_eq!(
        PROGRAM
            .substitute(CrateId(0), &inputs(&PROGRAM, "item")[0], &substitution)
            .to_string(),
        "&u8"
    );
}

#[test]
fn a_parameter_that_is_a_closures_result_is_bound_to_it() {
    let free = calls(code(&PROGRAM, "free")).into_iter().map(|item| {
        match PROGRAM.resolve(CrateId(0), item) {
            Resolution::Body(_, substitution) => substitution.get("B").unwrap().clone(),
            other => panic!("{other:?}"),
        }
    });
    assert_eq!(Vec::from_iter(free), [Ty::Bool, Ty::Bool]);
}
