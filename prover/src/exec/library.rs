//! What is known about the standard library apart from its models: effects and purity.

use super::call::Returned;
use super::memory::target;
use super::recursion::application;
use super::state::State;
use super::{Executor, LOOP_COST, Run};
use crate::mir::{ItemRef, Ty};
use crate::term::{Key, Term};

/// The rough cost in instructions of a function of scalars. Any other is taken to loop.
const SCALAR_CALL_COST: u64 = 3;
/// Modules whose functions on plain data compute on their arguments and do nothing else.
const PURE_MODULES: &[&str] = &[
    "std::alloc::Layout::",
    "std::array::",
    "std::borrow::",
    "std::char::",
    "std::clone::",
    "std::cmp::",
    "std::collections::",
    "std::convert::",
    "std::default::",
    "std::iter::",
    "std::num::",
    "std::ops::",
    "std::option::",
    "std::result::",
    "std::slice::",
    "std::str::",
    "std::string::",
    "std::time::Duration::",
    "std::vec::",
];
/// Parts of the names of their functions that depend on addresses or allocations.
const IMPURE_NAMES: &[&str] = &[
    "addr",
    "align_offset",
    "align_to",
    "as_slices",
    "capacity",
    "_offset",
    "ptr",
    "_range",
    "raw",
    "reserve",
    "leak",
];
/// Functions that search the two halves of a ring buffer in turn.
const RING_SEARCHES: &[&str] = &[
    "std::collections::VecDeque::binary_search",
    "std::collections::VecDeque::partition_point",
];
/// Modules whose functions panic on overflow or not as the crate that uses them is built.
const ARITHMETIC_MODULES: &[&str] = &["std::iter::", "std::num::", "std::ops::"];
/// Types that hold only plain data, given that their arguments do.
const PLAIN_TYPES: &[&str] = &[
    "std::alloc::Layout",
    "std::boxed::Box",
    "std::char::",
    "std::cmp::",
    "std::collections::BTree",
    "std::collections::btree_",
    "std::collections::VecDeque",
    "std::convert::Infallible",
    "std::iter::",
    "std::num::",
    "std::ops::",
    "std::option::",
    "std::result::",
    "std::slice::",
    "std::str::",
    "std::string::",
    "std::time::Duration",
    "std::vec::",
];
/// The order of these differs from one instance to the next, so a function is pure only if it is
/// one of those below, and neither makes nor changes one.
const HASHED_TYPES: &[&str] = &["std::collections::HashMap", "std::collections::HashSet"];
const UNORDERED_FUNCTIONS: &[&str] = &[
    "std::cmp::PartialEq::",
    "std::collections::HashMap::contains_key",
    "std::collections::HashMap::get",
    "std::collections::HashSet::contains",
    "std::collections::HashSet::get",
    "std::collections::HashSet::is_",
    "std::ops::Index::",
];
/// The float functions whose results IEEE 754 fixes, and which do not show the bits of a NaN.
const EXACT_FLOAT_NAMES: &[&str] = &[
    "ceil",
    "floor",
    "fract",
    "mul_add",
    "recip",
    "round",
    "sqrt",
    "trunc",
    "is_normal",
    "is_subnormal",
];
/// Pure functions with these names, or starting so, cannot panic.
const TOTAL_NAMES: &[&str] = &[
    "as_bytes",
    "as_micros",
    "as_millis",
    "as_nanos",
    "as_ref",
    "as_secs",
    "as_slice",
    "as_str",
    "checked_",
    "clone",
    "cmp",
    "contains",
    "ends_with",
    "eq",
    "find",
    "is_ascii",
    "is_alpha",
    "is_char_boundary",
    "is_empty",
    "is_lower",
    "is_numeric",
    "is_upper",
    "is_whitespace",
    "len",
    "parse",
    "partial_cmp",
    "reverse_bits",
    "size",
    "starts_with",
    "swap_bytes",
    "to_ascii",
    "to_be",
    "to_le",
    "to_string",
    "to_owned",
    "trim",
];
/// The one function that is named so and can.
const NOT_TOTAL: &str = "clone_from_slice";
/// Modules whose functions are there to touch shared state or the outside world.
const EFFECTFUL_MODULES: &[&str] = &[
    "std::cell::",
    "std::env::",
    "std::fs::",
    "std::io::",
    "std::net::",
    "std::path::Path::canonicalize",
    "std::path::Path::exists",
    "std::path::Path::is_dir",
    "std::path::Path::is_file",
    "std::path::Path::is_symlink",
    "std::path::Path::metadata",
    "std::path::Path::read_",
    "std::path::Path::symlink_metadata",
    "std::path::Path::try_exists",
    "std::process::",
    "std::sync::",
    "std::thread::",
    "std::time::Instant::elapsed",
    "std::time::Instant::now",
    "std::time::SystemTime::elapsed",
    "std::time::SystemTime::now",
    "log::",
];

/// Their types that only hold data.
const INERT_TYPES: &[&str] = &["std::io::Cursor::", "std::io::Error::", "std::io::IoSlice"];

pub(super) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

pub(super) fn has_effect(item: &ItemRef) -> bool {
    starts_with_any(&item.path, EFFECTFUL_MODULES) && !starts_with_any(&item.path, INERT_TYPES)
}

/// Whether a type is data that the standard library alone handles, with nothing mutable in it.
fn is_plain(ty: &Ty, name: &str) -> bool {
    match ty {
        Ty::Bool | Ty::Char | Ty::Int(_) | Ty::Str | Ty::Value(_) => true,
        Ty::Float(_) => EXACT_FLOAT_NAMES.contains(&name),
        Ty::Tuple(parts) => parts.iter().all(|part| is_plain(part, name)),
        Ty::Array(part, _) | Ty::Slice(part) | Ty::Shared(part) => is_plain(part, name),
        Ty::Adt(path, parts) => {
            let borrows_mutably = ["Mut", "Drain", "Entry", "Splice", "ExtractIf"]
                .iter()
                .any(|word| path.contains(word));
            let is_known = starts_with_any(path, PLAIN_TYPES) || HASHED_TYPES.contains(&&**path);
            is_known && !borrows_mutably && parts.iter().all(|part| is_plain(part, name))
        }
        _ => false,
    }
}

fn is_exact_float(item: &ItemRef) -> bool {
    starts_with_any(&item.path, &["std::f32::", "std::f64::"])
        && EXACT_FLOAT_NAMES.contains(&item.name())
}

/// Whether equal arguments can give different results, for all that their types are plain.
fn is_unrepeatable(item: &ItemRef, name: &str, result: &Ty) -> bool {
    let is_hashed = |ty: &Ty| {
        ty.any(&|part| matches!(part, Ty::Adt(path, _) if HASHED_TYPES.contains(&&**path)))
    };
    let may_show_order = item.signature.iter().any(is_hashed)
        && (is_hashed(result) || !starts_with_any(&item.path, UNORDERED_FUNCTIONS));
    may_show_order
        || IMPURE_NAMES.iter().any(|word| name.contains(word))
        || starts_with_any(&item.path, RING_SEARCHES)
}

impl Executor<'_> {
    /// Whether a function only computes on its arguments.
    pub(super) fn is_pure_item(&self, item: &ItemRef) -> bool {
        let item = &item.map(|ty| self.with_results_for_code(ty));
        let name = item.name();
        let Some((result, parameters)) = item.signature.split_last() else {
            return false;
        };
        let is_plain_parameter = |ty: &Ty| {
            is_plain(
                if let Ty::Unique(target) = ty {
                    target
                } else {
                    ty
                },
                name,
            )
        };

        (is_exact_float(item) || starts_with_any(&item.path, PURE_MODULES))
            && !item.is_unsafe
            && !is_unrepeatable(item, name, result)
            && (self.program.facts.overflow_checks.is_some()
                || !starts_with_any(&item.path, ARITHMETIC_MODULES))
            && parameters.iter().all(is_plain_parameter)
            && item
                .args
                .iter()
                .chain(&item.self_ty)
                .all(is_plain_parameter)
            && is_plain(result, name)
    }

    /// Calls a function of the standard library as an unknown function of its arguments, if it is one.
    pub(super) fn call_pure(
        &mut self,
        state: &State,
        item: &ItemRef,
        arguments: &[Term],
    ) -> Run<Option<Returned>> {
        let Some((_, parameters)) = item.signature.split_last().filter(|_| {
            starts_with_any(&item.path, PURE_MODULES)
                || is_exact_float(item)
                || item.path.starts_with("std::mem::")
        }) else {
            return Ok(None);
        };
        let name = item.name();
        let pointer =
            |(argument, ty): (&Term, &Ty)| matches!(ty, Ty::Unique(_)).then(|| target(argument));
        let pointers: Vec<Option<Term>> = arguments.iter().zip(parameters).map(pointer).collect();
        let value = |(argument, pointer): (&Term, &Option<Term>)| {
            let value = pointer
                .as_ref()
                .map_or(argument.clone(), |pointer| self.load(state, pointer));
            self.with_code_as_data(&value)
        };
        let inputs: Vec<Term> = arguments.iter().zip(&pointers).map(value).collect();
        let is_layout = matches!(&*item.path, "std::mem::size_of" | "std::mem::align_of");
        if inputs.iter().any(Term::has_handle) || !(is_layout || self.is_pure_item(item)) {
            return Ok(None);
        }
        if let (true, [Ty::Int(int)]) = (is_layout && name == "size_of", item.args.as_slice()) {
            return Ok(Some(Some((state.clone(), Term::int(int.bits / 8)))));
        }
        self.cost += if inputs.iter().all(Term::is_scalar) {
            SCALAR_CALL_COST
        } else {
            LOOP_COST
        };
        let (outputs, returns) = application(&format!("{}\n{item:?}", item.path), &inputs);
        let mut state = state.clone();
        for (position, pointer) in pointers.iter().enumerate() {
            let Some(pointer) = pointer else { continue };
            let mut changed = Term::apply(
                format!("{}\n{item:?} {position}", item.path),
                inputs.clone(),
            );
            if matches!(&parameters[position], Ty::Unique(target) if matches!(**target, Ty::Slice(_)))
            {
                changed = changed.with([(Key::Len, inputs[position].field(&Key::Len))]);
            }
            self.write(&mut state, pointer, changed)?;
        }
        let is_total = is_layout
            || is_exact_float(item)
            || (starts_with_any(name, TOTAL_NAMES)
                && !item
                    .signature
                    .iter()
                    .any(|ty| ty.any(&|part| part.call_result().is_some()))
                && name != NOT_TOTAL
                && !item.path.starts_with("std::iter::"));
        let state = if is_total {
            Some(state)
        } else {
            self.unless_panic(state, &returns)
        };
        Ok(Some(state.map(|state| (state, outputs))))
    }
}
