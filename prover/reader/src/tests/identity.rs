//! Things that are called alike are never taken for one another.

use super::*;

/// Libraries that are compiled side by side, each under a name of its own in `--extern`.
struct Build {
    folder: tempfile::TempDir,
    /// The file of each library, and its dump.
    libraries: Vec<(String, CrateDump)>,
}

impl Build {
    fn new() -> Build {
        Build {
            folder: tempfile::tempdir().unwrap(),
            libraries: Vec::new(),
        }
    }

    fn library(mut self, name: &str, source: &str, edition: &str) -> Build {
        let tag = self.libraries.len();
        let flags = [
            format!("-Cmetadata={tag}"),
            format!("-Cextra-filename={tag}"),
            format!("--edition={edition}"),
        ];
        let dump = dump_in(
            self.folder.path(),
            name,
            source,
            &flags.each_ref().map(|it| &**it),
        );
        self.libraries.push((format!("lib{name}{tag}.rmeta"), dump));
        self
    }

    /// Reads `app`, which knows the libraries by these names: with their dumps, and without.
    fn app(self, names: &[&str], source: &str) -> [Program; 2] {
        let libraries = names.iter().zip(&self.libraries);
        let flags = Vec::from_iter(
            libraries
                .clone()
                .map(|(name, (file, _))| format!("--extern={name}={file}")),
        );
        let app = dump_in(
            self.folder.path(),
            "app",
            source,
            &Vec::from_iter(flags.iter().map(|it| &**it)),
        );
        let alone = libraries.fold(app.clone(), |app, (name, (file, dump))| {
            let foreign = ForeignCrate {
                id: file.clone(),
                ..ForeignCrate::named(&dump.name)
            };
            app.with_foreign(name, foreign)
        });
        let linked = CrateDump {
            dependencies: (1..=names.len()).map(CrateId).collect(),
            externs: (1..)
                .zip(names)
                .map(|(at, &name)| (name.into(), Linked::Dump(CrateId(at))))
                .collect(),
            ..app
        };
        let all = [linked]
            .into_iter()
            .chain(self.libraries.into_iter().map(|(_, dump)| dump));
        [
            Program::read(all.collect(), no_models(), FACTS),
            read_dump(alone),
        ]
    }
}

#[test]
fn a_crate_is_written_as_its_flag_and_printed_as_itself() {
    let framed = "pub trait Framed { fn size() -> u8; }";
    let programs = Build::new()
        .library("codec", framed, "2024")
        .library("next", framed, "2024")
        .app(
            &["legacy", "codec"],
            "pub struct Ping;
            impl codec::Framed for Ping { fn size() -> u8 { 1 } }
            impl legacy::Framed for Ping { fn size() -> u8 { 2 } }
            pub fn f() { <Ping as codec::Framed>::size(); <Ping as legacy::Framed>::size(); }",
        );
    for program in programs {
        assert_eq!(targets(&program, "f"), ["1", "2"]);
    }
}

#[test]
fn two_versions_of_a_crate_are_not_one() {
    let units = |more| format!("pub struct Time; pub trait Most {{ fn most() -> u8; }} {more}");
    let programs = Build::new()
        .library("units", &units(""), "2024")
        .library("units", &units("pub fn new() -> u8 { 3 }"), "2024")
        .app(
            &["old", "new"],
            "pub struct Own;
            impl old::Most for Own { fn most() -> u8 { 1 } }
            impl new::Most for Own { fn most() -> u8 { 2 } }
            pub fn f() { <Own as old::Most>::most(); <Own as new::Most>::most(); new::new(); }
            pub fn g(_: old::Time, _: new::Time) {}",
        );
    for (program, only_in_one) in programs.iter().zip(["3", "Unknown"]) {
        assert_eq!(targets(program, "f"), ["Unknown", "Unknown", only_in_one]);
        let callees = calls(code(program, "f"));
        assert_ne!(callees[0], callees[1]);
        assert_eq!(
            refusal(program, "g"),
            "`units::Time` could name either of two items"
        );
    }
}

#[test]
fn a_glob_of_another_crate_may_hide_anything() {
    let library = "pub struct Loud; impl Drop for Loud { fn drop(&mut self) {} }
        pub struct Box<T>(T, Loud); pub use Loud as u16;
        pub mod core { pub mod cmp { pub use crate::Loud as Ordering; } }";
    let programs = Build::new().library("counted", library, "2024").app(
        &["counted"],
        "pub use counted::*;
        pub mod imported { use crate::Box; pub struct A(Box<u8>); }
        pub struct B(Box<i8>); pub struct C(u16); pub struct D(core::cmp::Ordering);
        pub mod apart { pub struct Plain(Box<u16>); }
        pub fn f(_: apart::Plain, _: imported::A, _: B, _: D) {}
        pub fn g(_: C) {}",
    );
    for program in programs {
        let types = inputs(&program, "f").iter().chain(inputs(&program, "g"));
        let inert = Vec::from_iter(types.map(|ty| program.drop_is_inert(CrateId(0), ty)));
        assert_eq!(inert, [true, false, false, false, false]);
    }
}

#[test]
fn a_path_follows_the_edition_of_its_macro() {
    let library = "#[macro_export] macro_rules! import { () => { use parts::Part; } }";
    let programs = Build::new().library("old", library, "2015").app(
        &["old"],
        "pub mod parts { pub struct Part; impl Drop for Part { fn drop(&mut self) {} } }
        pub mod inner { pub mod parts { pub struct Part; } old::import!(); pub struct Whole(Part); }
        pub fn f(_: inner::Whole) {}",
    );
    for program in programs {
        assert!(!program.drop_is_inert(CrateId(0), &inputs(&program, "f")[0]));
    }
}

#[test]
fn a_glob_in_a_block_may_hide_an_item() {
    let program = read(
        "pub struct File;
        pub fn f() { use std::fs::*; struct Holder(File); fn g(_: Holder) {} }",
    );
    assert!(!program.drop_is_inert(CrateId(0), &inputs(&program, "g")[0]));
}

#[test]
fn an_item_in_a_function_is_not_a_method_of_its_namesake() {
    let program = read(
        "pub struct Button {}
        impl Button { fn width() -> u8 { 1 } fn height() -> u8 { 3 } }
        pub fn Button() { fn width() -> u8 { 2 } width(); }
        pub fn f() { Button::width(); Button::height(); }",
    );
    assert_eq!(targets(&program, "f"), ["Unknown", "3"]);
    assert_eq!(targets(&program, "Button"), ["Unknown"]);
}

#[test]
fn bound_lifetimes_tell_types_apart() {
    let program = read(
        "pub fn f(_: fn(&u8), _: fn(&'static u8), _: &dyn Fn(&u8), _: &dyn Fn(&'static u8),
            _: extern \"C\" fn(&'static u8), _: unsafe fn(&'static u8)) {}",
    );
    let types = inputs(&program, "f");
    for (index, ty) in types.iter().enumerate() {
        assert!(!types[..index].contains(ty), "{ty}");
    }
}

#[test]
fn a_function_that_returns_a_pointer_is_no_pointer() {
    let program = read(
        "pub fn nop() {}
        pub fn plain() -> fn() { nop }
        pub fn borrowed() -> &'static fn() { &(nop as fn()) }
        pub fn twice() -> fn() -> fn() { plain }
        pub fn same<T>(it: T) -> T { it }
        pub fn f() { plain(); borrowed(); twice(); same(nop); }
        pub fn stored() { let it = plain; it(); }",
    );
    let callees = ["app::plain", "app::borrowed", "app::twice", "app::same"];
    assert_eq!(paths(code(&program, "f")), callees);
    assert!(refusal(&program, "stored").contains("a pointer that returns one"));
}

#[test]
fn an_export_is_printed_under_the_name_that_it_was_declared_with() {
    let library = "pub mod renamed {
            mod inner { pub fn f() -> u8 { 1 } }
            pub use inner::f as g;
            pub fn f() -> u8 { 2 }
            pub fn h() -> u8 { 3 }
        }
        pub mod nested {
            mod inner { pub fn f() -> u8 { 4 } }
            pub mod a { pub use super::inner::f; }
            pub fn a() -> u8 { fn f() -> u8 { 5 } f() }
        }";
    let [program, _] = Build::new().library("dep", library, "2024").app(
        &["dep"],
        "pub fn user() { dep::renamed::g(); dep::renamed::h(); dep::nested::a::f(); }",
    );
    assert_eq!(targets(&program, "user"), ["Unknown", "3", "Unknown"]);
}

#[test]
fn a_type_that_is_not_found_may_be_the_programs_own_if_it_has_such_a_name() {
    let source = "pub mod m { pub struct Own; } pub fn f(_: m::Own) {}";
    let printed_as = |path| {
        let own = dump("app", source, &[]);
        read_dump(CrateDump {
            mir: own.mir.replace("m::Own", path),
            ..own
        })
    };
    let refused = printed_as("m::gone::Own");
    assert_eq!(refusal(&refused, "f"), "the type `Own` cannot be found");
    assert!(inputs(&printed_as("m::gone::Other"), "f")[0].is_doubtful());
}
