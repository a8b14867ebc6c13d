//! Two things that are called alike, in one crate or in several, and a claim that is true of one.

use super::integer::U8;
use super::{Entry, Generator, attempt};

/// The packages that these cases use: the name in the manifest, the package's name and version,
/// and its source.
pub const CRATES: [[&str; 4]; 5] = [
    [
        "codec",
        "next",
        "1.0.0",
        "pub trait Framed { fn get(a: u8) -> u8; } pub fn get(a: u8) -> u8 { a }",
    ],
    [
        "legacy",
        "codec",
        "1.0.0",
        "pub trait Framed { fn get(a: u8) -> u8; } pub fn get(a: u8) -> u8 { a / 2 }",
    ],
    [
        "units1",
        "units",
        "1.0.0",
        "pub trait Most { const MOST: u8; } impl Most for u8 { const MOST: u8 = 127; } pub fn get(a: u8) -> u8 { a }",
    ],
    [
        "units2",
        "units",
        "2.0.0",
        "pub trait Most { const MOST: u8; } impl Most for u8 { const MOST: u8 = 255; } pub fn get(a: u8) -> u8 { a / 2 }",
    ],
    [
        "shadows",
        "shadows",
        "1.0.0",
        "pub trait Into<T> { fn into(self) -> T; } pub use std::cmp::{max as min};
        pub static DROPS: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0);
        pub struct Box<T>(pub T); impl<T> Box<T> { pub fn new(it: T) -> Self { Box(it) } }
        impl<T> Drop for Box<T> { fn drop(&mut self) { DROPS.fetch_add(1, std::sync::atomic::Ordering::Relaxed); } }",
    ],
];

/// Items with the bodies `$1` and `$2`, and a use of each.
#[rustfmt::skip]
const CLASHES: &[[&str; 3]] = &[
    ["struct N {} impl N { fn get(a: u8) -> u8 { $1 } } fn N(a: u8) -> u8 { fn get(a: u8) -> u8 { $2 } get(a) }", "N::get(a)", "N(a)"],
    ["mod n { pub fn get(a: u8) -> u8 { $1 } } fn n(a: u8) -> u8 { fn get(a: u8) -> u8 { $2 } get(a) }", "n::get(a)", "n(a)"],
    ["fn n(a: u8, first: bool) -> u8 { if first { fn get(a: u8) -> u8 { $1 } get(a) } else { fn get(a: u8) -> u8 { $2 } get(a) } }", "n(a, true)", "n(a, false)"],
    ["mod x { pub fn get(a: u8) -> u8 { $1 } } mod y { pub use super::x::*; pub fn get(a: u8) -> u8 { $2 } }", "x::get(a)", "y::get(a)"],
    ["mod x { pub fn get(a: u8) -> u8 { $1 } pub fn other(a: u8) -> u8 { $2 } } use x::{get as other, other as get};", "other(a)", "get(a)"],
    ["struct N; trait Get { fn get(a: u8) -> u8; } impl N { fn get(a: u8) -> u8 { $1 } } impl Get for N { fn get(a: u8) -> u8 { $2 } }", "N::get(a)", "<N as Get>::get(a)"],
    ["trait Get { fn get(a: u8) -> u8; } impl Get for fn(&u8) { fn get(a: u8) -> u8 { $1 } } impl Get for fn(&'static u8) { fn get(a: u8) -> u8 { $2 } }", "<fn(&u8)>::get(a)", "<fn(&'static u8)>::get(a)"],
    ["trait Get { fn get(a: u8) -> u8; } mod x { pub struct Vec; } impl Get for x::Vec { fn get(a: u8) -> u8 { $1 } } impl Get for Vec<u8> { fn get(a: u8) -> u8 { $2 } }", "<x::Vec as Get>::get(a)", "<Vec<u8> as Get>::get(a)"],
    ["struct N; impl codec::Framed for N { fn get(a: u8) -> u8 { $1 } } impl legacy::Framed for N { fn get(a: u8) -> u8 { $2 } }", "<N as codec::Framed>::get(a)", "<N as legacy::Framed>::get(a)"],
    ["struct N(u8); mod x { use shadows::*; impl Into<u8> for super::N { fn into(self) -> u8 { let a = self.0; $1 } } } impl From<N> for u8 { fn from(N(a): N) -> u8 { $2 } }", "shadows::Into::into(N(a))", "std::convert::Into::<u8>::into(N(a))"],
    ["", "codec::get(a)", "legacy::get(a)"],
    ["", "units1::get(a)", "units2::get(a)"],
    ["", "<u8 as units1::Most>::MOST", "<u8 as units2::Most>::MOST"],
    ["", "shadows::min(a, 127)", "std::cmp::min(a, 127)"],
];

/// Ways to come by the name `Box`.
const IMPORTS: &[&str] = &[
    "",
    "use shadows::*;",
    "mod all { pub use shadows::*; } use self::all::Box;",
    "mod all { pub use shadows::*; } use self::all::*;",
];

const MACROS: &[&str] = &[
    "if $x == $y { panic!() }",
    "guard!(); if $x == $y { panic!() }",
    "harness::note(&$x); assert!($x != $y);",
];

impl Generator {
    pub fn names_case(&mut self) -> Entry {
        let mut calls = String::new();
        for _ in 0..4 {
            let [items, first, second] = self.pick(CLASHES);
            let (mut bodies, mut uses) = (["a / 2", "a"], [first, second]);
            self.random.shuffle(&mut bodies);
            self.random.shuffle(&mut uses);
            let items = items.replace("$1", bodies[0]).replace("$2", bodies[1]);
            let claim = self.pick(&["x <= 127", "x <= 127", "x == y", "x <= y"]);
            let (name, [x, y]) = (self.name("f"), uses);
            self.source += &format!(
                "mod {name} {{\n{items}\npub fn test(a: u8) -> u8 {{\nlet (x, y): (u8, u8) = ({x}, {y});\nassert!({claim});\nx\n}}\n}}\n"
            );
            calls += &attempt(&format!("{name}::test(a)"));
        }
        // A type of the prelude, or another of its name with a destructor.
        let (module, import) = (self.name("f"), self.pick(IMPORTS));
        self.source += &format!(
            "mod {module} {{\n{import}\nstruct Held(Box<u8>);\npub fn test(held: fn(u8) -> Box<u8>, a: u8) -> u8 {{\n\
            let it = Held(held(a));\nassert!({{ let _moved = it; true }});\n\
            shadows::DROPS.swap(0, std::sync::atomic::Ordering::Relaxed)\n}}\n\
            pub fn make(a: u8) -> Box<u8> {{ Box::new(a) }}\n}}\n"
        );
        calls += &attempt(&format!("{module}::test({module}::make, a)"));
        // A macro with the name of an assertion, which may leave a guard to the end of the block.
        let (module, body) = (self.name("f"), self.pick(MACROS));
        self.source += &format!(
            "mod {module} {{\nuse super::OnDrop;\nmacro_rules! guard {{ () => {{ let _guard = OnDrop(|| {{ harness::note(&1); }}); }} }}\n\
            macro_rules! debug_assert_ne {{ ($x:expr, $y:expr) => {{ {body} }} }}\n\
            pub fn test(a: u8) {{\ndebug_assert_ne!(a / 2, 200);\nharness::note(&2);\n}}\n}}\n"
        );
        calls += &attempt(&format!("{module}::test(a)"));
        // A function whose name is special elsewhere, with one call in sight and one by a pointer.
        let (module, name) = (self.name("f"), self.pick(&["main", "drop", "new"]));
        self.source +=
            &format!("mod {module} {{\npub fn {name}(a: u8) {{\nassert!(a <= 127);\n}}\n}}\n");
        calls += &attempt(&format!("{module}::{name}(a / 2)"));
        calls += &attempt(&format!(
            "std::hint::black_box({module}::{name} as fn(u8))(b)"
        ));
        Entry::of_two([U8; 2], None, &calls)
    }
}
