//! What is known of the standard library's effects: two tables, by exact path.
//!
//! `tests/standard` runs each claim. What is not listed may do anything.

mod table;
mod traits;

use std::sync::LazyLock;

use contract_prof_ir::{ItemRef, Ty};
use rustc_hash::FxHashMap;

pub use table::{Row, rows};
pub use traits::Traits;

use crate::Effect;

/// The table of functions.
pub const FUNCTIONS: &str = include_str!("functions.txt");
/// The table of types.
pub const TYPES: &str = include_str!("types.txt");

/// The modules that `std` takes from `core` and `alloc`, which know nothing of files, threads or
/// catching a panic. The floats and the hashed collections add to them, and keep to that.
pub const FREESTANDING: &[&str] = &[
    "any",
    "array",
    "ascii",
    "borrow",
    "boxed",
    "cell",
    "char",
    "clone",
    "cmp",
    "collections",
    "convert",
    "default",
    "error",
    "f32",
    "f64",
    "fmt",
    "future",
    "hash",
    "hint",
    "intrinsics",
    "iter",
    "marker",
    "mem",
    "num",
    "ops",
    "option",
    "pin",
    "ptr",
    "rc",
    "result",
    "slice",
    "str",
    "string",
    "sync::atomic",
    "task",
    "vec",
];

/// How a type stands to its generic arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// It owns values of them, as data.
    #[default]
    Owns,
    /// It owns them, and passes calls and iteration on to them.
    Wraps,
    /// It only looks at them.
    Borrows,
    /// It holds a `&mut` to them.
    Lends,
    /// It is nothing but its bytes.
    Bytes,
}

/// What a function, or the impls and the destructor of a type, may do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Claim {
    /// What its own code may do.
    pub effect: Effect,
    /// The traits that it may call on its generic arguments. It may also drop its parameters.
    pub traits: Traits,
    /// For a function: whether it does nothing but start a panic.
    pub only_panics: bool,
    /// For a type: the traits whose impls do not have the effect.
    pub exceptions: Traits,
    /// For a type: whether it owns memory on the heap.
    pub has_heap: bool,
    /// For a type.
    pub shape: Shape,
}

type Table = LazyLock<FxHashMap<String, Claim>>;

fn by_path(text: &'static str) -> FxHashMap<String, Claim> {
    rows(text).map(|row| (row.path, row.claim)).collect()
}

/// The claim about a function.
pub fn function(path: &str) -> Option<Claim> {
    static TABLE: Table = LazyLock::new(|| by_path(FUNCTIONS));
    TABLE.get(path).copied()
}

/// The claim about a type.
pub fn ty(path: &str) -> Option<Claim> {
    static TABLE: Table = LazyLock::new(|| by_path(TYPES));
    TABLE.get(path).copied()
}

/// Whether a path is in the standard library.
pub fn is_standard(path: &str) -> bool {
    path.starts_with("std::") || function(path).is_some()
}

/// What an item that is not listed may do, given the types that it is used with. It can only run
/// code that they bring, and only catch a panic of that.
pub(crate) fn unlisted(path: &str, types: &[&Ty]) -> Effect {
    let is_given_code = types.iter().any(|ty| may_carry_code(ty));
    let mut indirect = Effect::empty();
    indirect.set(Effect::INDIRECT, types.iter().any(|ty| ty.any(&hides_code)));
    let is_in = |module: &&str| {
        let rest = path
            .strip_prefix("std::")
            .and_then(|it| it.strip_prefix(module));
        rest.is_some_and(|rest| rest.starts_with("::"))
    };
    indirect
        | match (FREESTANDING.iter().any(is_in), is_given_code) {
            (true, _) => Effect::UNKNOWN | Effect::PANICS,
            (false, false) => Effect::FOREIGN - Effect::CATCHES,
            (false, true) => Effect::FOREIGN,
        }
}

/// Whether a value may call code that its type does not name, as a `LazyLock` does its function.
pub(crate) fn hides_code(part: &Ty) -> bool {
    match part {
        Ty::Adt(path, _) if is_standard(path) => {
            ty(path).is_none_or(|it| it.effect.contains(Effect::INDIRECT))
        }
        _ => part.is_abstract() || matches!(part, Ty::FnPointer(_)),
    }
}

/// Whether a call converts something to a waker, which hides its `Wake` impl as a `dyn` value would.
pub fn makes_waker(item: &ItemRef) -> bool {
    let is_waker = |ty: &Ty| {
        ty.adt_path()
            .is_some_and(|it| it.starts_with("std::task::") && it.ends_with("Waker"))
    };
    item.path.starts_with("std::convert::") && item.signature.last().is_some_and(is_waker)
}

/// Whether a function without MIR may end the process, though its type says that it returns.
pub(crate) fn may_end_process(item: &ItemRef) -> bool {
    let words = || item.name().split('_');
    words().any(|it| it.eq_ignore_ascii_case("exit") || it.starts_with("exec"))
}

/// Whether a type may bring code with it that is not the standard library's.
pub(crate) fn may_carry_code(ty: &Ty) -> bool {
    ty.any(&|part| match part {
        Ty::Adt(path, _) => !is_standard(path),
        Ty::Closure(..) | Ty::FnItem(_) | Ty::FnPointer(_) => true,
        _ => part.is_abstract(),
    })
}
