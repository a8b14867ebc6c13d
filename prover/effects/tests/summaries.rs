//! Summaries, trust and uses, on small programs.

use contract_prof_effects::{Code, Effect, Effects, Leak, Region};
use contract_prof_ir::{BodyId, CrateId, ItemRef, Substitution};
use contract_prof_reader::testing::{FACTS, dump_in, find, no_models};
use contract_prof_reader::{Linked, Program};

/// A binary of the workspace, on top of a dependency `dep` that nothing else uses.
fn program(dependency: &str, binary: &str) -> Program {
    let folder = tempfile::tempdir().unwrap();
    let mut below = dump_in(folder.path(), "dep", dependency, &["-O"]);
    (below.is_member, below.has_unseen_users) = (false, false);
    let flags = ["-O", "--crate-type=bin", "--extern=dep"];
    let mut above = dump_in(folder.path(), "app", binary, &flags);
    (above.dependencies, above.externs) = (
        vec![CrateId(0)],
        vec![("dep".into(), Linked::Dump(CrateId(0)))],
    );
    let facts = contract_prof_ir::BuildFacts {
        overflow_checks: Some(false),
        ..FACTS
    };
    Program::read(vec![below, above], no_models(), facts)
}

const APP: CrateId = CrateId(1);

fn is_mark(item: &ItemRef) -> bool {
    matches!(item.name(), "begin" | "end")
}

/// Each line that ends with `//~ WORDS` starts a function. Gives those bodies with their words.
fn marked<'s>(program: &Program, source: &'s str) -> Vec<(BodyId, &'s str)> {
    let lines = source.lines().filter_map(|line| line.split_once(" //~ "));
    let name = |code: &'s str| code.split_once("fn ")?.1.split(['(', '<']).next();
    lines
        .map(|(code, words)| (find(program, name(code).unwrap()), words))
        .collect()
}

/// Asserts that a judgement of each marked function gives the words after its mark.
fn expect(dependency: &str, binary: &str, judge: impl Fn(&Effects, &Program, BodyId) -> String) {
    let program = program(dependency, binary);
    let effects = Effects::new(&program, is_mark);
    let all = [marked(&program, dependency), marked(&program, binary)].concat();
    assert!(!all.is_empty());
    let faults = all.into_iter().filter_map(|(body, expected)| {
        let (found, name) = (judge(&effects, &program, body), &program.info(body).name);
        (found != expected).then(|| format!("{name} should be `{expected}`, and is `{found}`\n"))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

fn words(effect: Effect) -> String {
    let names = effect.iter_names().map(|(name, _)| name.to_lowercase());
    names.collect::<Vec<_>>().join(" ")
}

fn code(body: BodyId) -> Code {
    Code::Body(body, Substitution::default())
}

#[test]
fn effects_of_functions() {
    expect(
        "",
        include_str!("programs/effects.rs"),
        |effects, _, body| {
            let summary = effects.summary(APP, &code(body), &|_| None);
            match summary.is_pure() {
                true => "pure".into(),
                false => words(summary.passing - Effect::PANICS),
            }
        },
    );
}

fn wildness(effects: &Effects, _: &Program, body: BodyId) -> String {
    let summary = effects.summary(APP, &code(body), &|_| None);
    (if effects.may_write_wildly(APP, &summary) {
        "wild"
    } else {
        "tame"
    })
    .into()
}

const BUFFER: &str = include_str!("programs/buffer.rs");

#[test]
fn a_dependency_is_trusted_with_its_own_memory() {
    let binary = "
        fn pushes(buffer: &mut dep::Buffer) { buffer.push(1) } //~ tame
        fn calls(code: &dyn Fn()) { code() } //~ tame
        fn pokes() { dep::poke() } //~ wild
        fn main() {}";
    expect(BUFFER, binary, wildness);
}

#[test]
fn a_dependency_that_is_lent_a_pointer_is_not() {
    let binary = "
        fn pushes(buffer: &mut dep::Buffer) { buffer.push(1) } //~ wild
        fn main() { unsafe { dep::Buffer::at(vec![1].as_mut_ptr()) }; }";
    expect(BUFFER, binary, wildness);
}

#[test]
fn nor_is_one_that_is_handed_a_pointer_as_a_result() {
    let dependency = "
        pub unsafe trait Sink { fn start(&mut self) -> usize; }
        pub fn fill(sink: &mut dyn Sink) { unsafe { *(sink.start() as *mut u8) = 1 } }";
    let binary = "
        struct Bytes(Vec<u8>);
        unsafe impl dep::Sink for Bytes { fn start(&mut self) -> usize { self.0.as_mut_ptr() as usize } }
        fn fills(sink: &mut dyn dep::Sink) { dep::fill(sink) } //~ wild
        fn main() {}";
    expect(dependency, binary, wildness);
}

#[test]
fn nor_is_one_whose_types_own_memory() {
    let owners = [
        "Owner(Vec<u8>)",
        "Owner<T>(Option<T>)",
        "Owner<'a>(&'a mut [u8])",
    ];
    let binary = "
        fn pushes(buffer: &mut dep::Buffer) { buffer.push(1) } //~ wild
        fn calls(code: &dyn Fn()) { code() } //~ tame
        fn main() {}";
    for owner in owners {
        expect(&format!("{BUFFER} pub struct {owner};"), binary, wildness);
    }
}

#[test]
fn wild_code_of_the_workspace_hides_behind_unknown_calls_only() {
    let binary = "
        struct Poker(*mut u8);
        impl Drop for Poker { fn drop(&mut self) { unsafe { *self.0 = 1 } } }
        fn calls(code: &dyn Fn()) { code() } //~ wild
        fn drops(pokers: Vec<Option<Poker>>) {} //~ wild
        fn through_dependency(at: &Poker) { dep::run(|| unsafe { *at.0 = 1 }) } //~ wild
        fn sorts(items: &mut Vec<u8>) { items.sort() } //~ tame
        fn main() {}";
    expect(BUFFER, binary, wildness);
}

#[test]
fn a_wild_write_may_come_from_another_thread() {
    let with = |main: &str, verdict: &str| {
        let binary = format!(
            "use std::sync::atomic::*;
            fn waits(flag: &AtomicBool) -> bool {{ flag.load(Ordering::Acquire) }} //~ {verdict}
            fn poke(at: usize) {{ unsafe {{ *(at as *mut u8) = 1 }} }}
            fn main() {{ {main} }}"
        );
        expect("", &binary, wildness);
    };
    with("poke(8)", "tame");
    with("std::thread::spawn(|| ()); poke(8)", "wild");
}

#[test]
fn only_the_real_main_is_never_called_unnamed() {
    let calls = "fn calls(code: fn()) { code() } //~ ";
    let write = "unsafe { *std::hint::black_box(8 as *mut u8) = 1 }";
    expect(
        "",
        &format!("{calls}tame\nfn main() {{ {write} }}"),
        wildness,
    );
    let nested =
        format!("mod sub {{ pub fn main() {{ {write} }} }} fn main() {{ calls(sub::main) }}");
    expect("", &format!("{calls}wild\n{nested}"), wildness);
}

#[test]
fn instances_that_a_binary_uses() {
    let (dependency, binary) = (
        include_str!("programs/generic.rs"),
        include_str!("programs/user.rs"),
    );
    expect(dependency, binary, |effects, _, body| {
        let first = |it: &contract_prof_effects::Instance| {
            (it.types.0.first()).map_or("any".to_owned(), |(_, ty)| ty.to_string())
        };
        let types = std::collections::BTreeSet::from_iter(
            effects.instances(body).unwrap().iter().map(first),
        );
        format!("[{}]", Vec::from_iter(types).join(" "))
    });
}

#[test]
fn types_that_a_wrapper_makes_without_end_cost_no_knowledge() {
    let dependency = "
        pub trait Sink { type Next: Sink; fn next(self) -> Self::Next; }
        pub struct Wrapper<S>(S);
        impl<S: Sink> Sink for Wrapper<S> {
            type Next = Wrapper<S::Next>;
            fn next(self) -> Self::Next { Wrapper(self.0.next()) }
        }
        pub struct Source;
        impl<S: Sink> std::ops::Add<S> for Source {
            type Output = ();
            fn add(self, sink: S) { Wrapper(sink).next(); }
        }
        pub fn used(_: Source) {} //~ true
        pub fn unused() {} //~ false";
    let binary = "fn main() { dep::used(dep::Source) }";
    expect(dependency, binary, |effects, _, body| {
        effects.may_run(body).to_string()
    });
}

#[test]
fn nor_do_very_large_types() {
    let dependency = "
        pub struct Leaf;
        impl Drop for Leaf { fn drop(&mut self) { on_drop() } }
        impl Clone for Leaf { fn clone(&self) -> Leaf { on_clone(); Leaf } }
        pub fn four<T: Clone>(_: T) -> Option<(T, T, T, T)> { None }
        pub fn copy<T: Clone>(it: T) -> T { it.clone() }
        pub struct Item;
        impl Clone for Item { fn clone(&self) -> Item { by_adaptor(); Item } }
        fn by_adaptor() {} //~ true
        fn on_drop() {} //~ true
        fn on_clone() {} //~ true
        pub fn unused() {} //~ false";
    let binary = "use dep::*; fn main() {
        let large = copy(four(four(four(four(four(Leaf))))));
        for _ in [(Item, large)].iter().cloned() {}
    }";
    expect(dependency, binary, |effects, _, body| {
        effects.may_run(body).to_string()
    });
}

#[test]
fn a_type_that_doubles_without_end_may_hold_anything() {
    let dependency = "
        pub struct Nest<T: 'static>(Option<&'static Nest<(T, T)>>, Option<fn(T)>);
        pub fn nested(_: Nest<u8>) {} //~ true
        pub fn plain(_: (u8, u8)) {} //~ false";
    expect(dependency, "fn main() {}", |effects, program, body| {
        let parameter = &program.body(body).unwrap().locals[1];
        effects.may_hold_unique(APP, parameter).to_string()
    });
}

#[test]
fn entries_and_impls_are_found_however_they_are_spelt() {
    let dependency = "
        pub struct Number;
        pub trait Config { type Number; }
        impl Config for u8 { type Number = Number; }
        impl std::ops::Neg for <u8 as Config>::Number { type Output = (); fn neg(self) { by_projection() } }
        pub struct Element;
        impl From<Number> for *const Element { fn from(_: Number) -> Self { by_pointer(); &Element } }
        pub fn start() { -Number; let _: *const Element = Number.into(); } //~ true
        fn exported() { #![unsafe(no_mangle)] } //~ true
        fn by_projection() {} //~ true
        fn by_pointer() {} //~ true
        pub fn unused() {} //~ false";
    expect(dependency, "use dep::start as main;", |effects, _, body| {
        effects.may_run(body).to_string()
    });
}

#[test]
fn nor_does_a_function_pointer_whose_signature_is_not_read() {
    let dependency = "
        pub struct Source(pub fn() -> u8);
        impl std::ops::Deref for Source {
            type Target = fn() -> u8;
            fn deref(&self) -> &fn() -> u8 { &self.0 }
        }
        pub fn used() -> u8 { 1 } //~ true
        pub fn unused() {} //~ false";
    let binary = "fn main() {
        let source: &dyn std::ops::Deref<Target = fn() -> u8> = &dep::Source(dep::used);
        (**source)();
    }";
    expect(dependency, binary, |effects, _, body| {
        effects.may_run(body).to_string()
    });
}

#[test]
fn a_use_that_does_not_resolve_reaches_what_it_may_mean_and_no_more() {
    let dependency = r#"
        pub struct Boxed<T: ?Sized>(pub Box<T>);
        impl Boxed<dyn Send> {
            pub fn open(&self) { on_open() }
            pub fn shut(&self) {} //~ false
        }
        impl Boxed<dyn Sync> { pub fn open(&self) {} }
        fn on_open() {} //~ true
        pub fn choose(flag: bool) -> fn() {
            const CODE: fn() = outer;
            if flag { const CODE: fn() = inner; return CODE }
            CODE
        }
        fn outer() {} //~ true
        fn inner() {} //~ true
        pub const OTHER: fn() = unused;
        fn unused() {} //~ false
        unsafe extern "C" { pub safe fn getpid() -> i32; }
        pub struct Process;
        impl Process { pub fn getpid() { by_method() } }
        fn by_method() {} //~ false"#;
    let binary = "fn main() {
        dep::Boxed::<dyn Send>(Box::new(1)).open(); dep::choose(true)(); dep::getpid();
    }";
    expect(dependency, binary, |effects, _, body| {
        effects.may_run(body).to_string()
    });
}

#[test]
fn a_library_with_unseen_users_has_any_instances() {
    let mut program = program(
        "pub fn id<T>(it: T) -> T { it }",
        "fn main() { dep::id(1); }",
    );
    program.crates[0].has_unseen_users = true;
    assert_eq!(
        Effects::new(&program, is_mark).instances(find(&program, "id")),
        None
    );
}

#[test]
fn what_runs_after_a_panic() {
    let sees = |main: &str| {
        let binary = format!(
            "fn look() {{}}
            #[derive(Debug)] struct Shown(u8);
            struct Quiet; impl Drop for Quiet {{ fn drop(&mut self) {{}} }}
            struct Curious; impl Drop for Curious {{ fn drop(&mut self) {{ look() }} }}
            struct Guard<F: Fn()>(F); impl<F: Fn()> Drop for Guard<F> {{ fn drop(&mut self) {{ self.0() }} }}
            struct Sink; impl std::io::Write for Sink {{
                fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {{ look(); Ok(1) }}
                fn flush(&mut self) -> std::io::Result<()> {{ Ok(()) }}
            }}
            fn main() {{ look(); {main} }}"
        );
        let program = program("", &binary);
        let look = find(&program, "look");
        Effects::new(&program, is_mark).may_run_after_panic(APP, &|body| body == look)
    };
    assert!(!sees(
        "let _it = Quiet; println!(\"{:?} {:?}\", std::env::args().nth(1), Shown(1));"
    ));
    assert!(sees("let _it: Box<dyn Send> = Box::new(Curious);"));
    assert!(sees("let _it = Guard(|| look());"));
    assert!(sees("let _it = std::io::BufWriter::new(Sink);"));
    assert!(sees("std::panic::catch_unwind(|| ());"));
    assert!(sees("std::thread::Builder::new().spawn(|| ());"));
}

#[test]
fn footprints_of_regions() {
    expect(
        "",
        include_str!("programs/regions.rs"),
        |effects, program, body| {
            let blocks = &program.body(body).unwrap().blocks;
            let calls = |name| {
                (0..blocks.len()).filter(move |&at| {
                    blocks[at]
                        .call()
                        .and_then(|it| it.callee.item())
                        .is_some_and(|it| it.name() == name)
                })
            };
            let region = Region {
                body,
                begin: calls("begin").next().unwrap(),
                ends: calls("end").collect(),
            };
            match effects.footprint(&region) {
                Ok(footprint) => {
                    let fields = footprint.fields.iter().map(|(_, name)| &**name);
                    let shared = footprint.reads_shared.then_some("shared");
                    Vec::from_iter(["reads"].into_iter().chain(fields).chain(shared)).join(" ")
                }
                Err(Leak::Jumps) => "jumps".into(),
                Err(Leak::Changes(_)) => "changes".into(),
                Err(Leak::Effect(effect, _)) => words(effect),
            }
        },
    );
}
