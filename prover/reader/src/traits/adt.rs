//! The definitions of structs and enums, and what dropping them does.

use super::solver::{Candidate, Solver};
use crate::source::{DefKind, Namespace, only};
use crate::*;

/// How a variant of the standard library is described: a name, a discriminant, and fields that
/// each have the type of one argument.
type StdVariant = (&'static str, i128, &'static [(&'static str, usize)]);

const FIRST: &[(&str, usize)] = &[("0", 0)];
const SECOND: &[(&str, usize)] = &[("0", 1)];

fn std_adt(name: &str) -> Option<(AdtKind, &'static [StdVariant])> {
    use AdtKind::{Enum, Struct};
    Some(match name.strip_prefix("std::")? {
        "option::Option" => (Enum, &[("None", 0, &[]), ("Some", 1, FIRST)]),
        "result::Result" => (Enum, &[("Ok", 0, FIRST), ("Err", 1, SECOND)]),
        "ops::ControlFlow" => (Enum, &[("Continue", 0, SECOND), ("Break", 1, FIRST)]),
        "cmp::Ordering" => (
            Enum,
            &[("Less", -1, &[]), ("Equal", 0, &[]), ("Greater", 1, &[])],
        ),
        "ops::Bound" => (
            Enum,
            &[
                ("Included", 0, FIRST),
                ("Excluded", 1, FIRST),
                ("Unbounded", 2, &[]),
            ],
        ),
        "convert::Infallible" => (Enum, &[]),
        "ops::Range" => (Struct, &[("Range", 0, &[("start", 0), ("end", 0)])]),
        "ops::RangeFrom" => (Struct, &[("RangeFrom", 0, &[("start", 0)])]),
        "ops::RangeTo" => (Struct, &[("RangeTo", 0, &[("end", 0)])]),
        "ops::RangeToInclusive" => (Struct, &[("RangeToInclusive", 0, &[("end", 0)])]),
        "ops::RangeFull" => (Struct, &[("RangeFull", 0, &[])]),
        "num::Wrapping" => (Struct, &[("Wrapping", 0, FIRST)]),
        "cmp::Reverse" => (Struct, &[("Reverse", 0, FIRST)]),
        "marker::PhantomData" => (Struct, &[("PhantomData", 0, &[])]),
        _ => return None,
    })
}

/// Whether a struct of the standard library is just what its fields say, to any code.
pub fn has_public_fields(name: &str) -> bool {
    // rustc's own code looks into a `Pin` to reach a coroutine.
    std_adt(name).is_some()
        || is_listed(
            "num::Saturating panic::AssertUnwindSafe pin::Pin process::Output",
            name,
        )
}

/// Standard types that drop nothing, whatever their arguments.
const NEVER_DROP: &str = "marker::PhantomData mem::ManuallyDrop mem::MaybeUninit ptr::NonNull \
    slice::Iter slice::IterMut slice::Windows slice::Chunks slice::ChunksExact slice::ChunksMut \
    slice::ChunksExactMut str::Chars str::Bytes str::CharIndices fmt::Arguments fmt::rt::Argument \
    collections::hash_map::Iter collections::hash_map::Keys collections::hash_map::Values \
    collections::hash_set::Iter collections::btree_map::Iter collections::btree_map::Keys \
    collections::btree_map::Values collections::btree_set::Iter collections::vec_deque::Iter \
    alloc::Layout any::TypeId fmt::Error io::ErrorKind marker::PhantomPinned mem::Discriminant \
    net::IpAddr net::Ipv4Addr net::Ipv6Addr net::SocketAddr num::ParseFloatError str::Utf8Error \
    time::SystemTime";

/// Standard types that drop only values of their arguments' types.
const CONTAINERS: &str = "vec::Vec vec::IntoIter boxed::Box string::String array::IntoIter \
    collections::VecDeque collections::BinaryHeap collections::LinkedList collections::HashMap \
    collections::HashSet collections::BTreeMap collections::BTreeSet hash::RandomState \
    collections::vec_deque::IntoIter collections::hash_map::IntoIter \
    collections::hash_set::IntoIter collections::btree_map::IntoIter \
    collections::btree_set::IntoIter ops::RangeInclusive num::NonZero num::Saturating \
    num::TryFromIntError num::ParseIntError cell::Cell cell::RefCell time::Duration time::Instant \
    path::PathBuf iter::Chain iter::Cloned iter::Copied iter::Empty iter::Enumerate iter::Filter \
    iter::FilterMap iter::Fuse iter::Map iter::Once iter::Repeat iter::Rev iter::Skip \
    iter::SkipWhile iter::StepBy iter::Take iter::TakeWhile iter::Zip";

fn is_listed(list: &str, name: &str) -> bool {
    name.strip_prefix("std::")
        .is_some_and(|name| list.split(' ').any(|it| it == name))
}

impl Solver<'_> {
    pub fn adt(&self, ty: &Ty) -> Option<Adt> {
        let Ty::Adt(name, args) = ty else { return None };
        let items = self.items;
        let Some(def) = items.definition(self.krate, name, Namespace::Type) else {
            return standard(name, args);
        };
        let DefKind::Adt(kind, Some(variants)) = &items[def].kind else {
            return None;
        };
        if items[def].generics.parameters.len() != args.len() {
            return None;
        }
        let bindings = items.bind(def, args);
        let variants = variants.iter().map(|variant| Variant {
            name: variant.name.clone(),
            discriminant: variant.discriminant,
            fields: Vec::from_iter(variant.fields.iter().map(|(name, written, visibility)| {
                Field {
                    name: name.clone(),
                    ty: self.normalise(&items.ty(def, written).replace(&bindings)),
                    visible_in: items.visible_in(*visibility),
                }
            })),
        });
        Some(Adt {
            kind: *kind,
            krate: (!self.is_model(def)).then_some(items[def].krate),
            variants: variants.collect(),
        })
    }

    /// Whether a type surely has a size.
    pub fn is_sized(&self, ty: &Ty) -> bool {
        let last = match (ty, self.adt(ty)) {
            (Ty::Adt(..), Some(adt)) if adt.kind != AdtKind::Struct => None,
            (Ty::Adt(..), Some(adt)) => adt
                .variants
                .into_iter()
                .flat_map(|it| it.fields)
                .last()
                .map(|it| it.ty),
            (Ty::Adt(name, _), None) => {
                return is_listed(CONTAINERS, name) && !name.starts_with("std::cell::");
            }
            (Ty::Tuple(parts), _) => parts.last().cloned(),
            _ => return !ty.is_abstract() && !matches!(ty, Ty::Str | Ty::Slice(_)),
        };
        last.is_none_or(|last| self.step(|| self.is_sized(&last)) == Some(true))
    }

    /// `seen` holds the types that are inert unless another part shows otherwise.
    pub fn drop_is_inert(&self, ty: &Ty, seen: &mut Vec<Ty>) -> bool {
        let all_parts = |seen: &mut _| {
            ty.parts()
                .into_iter()
                .all(|it| self.drop_is_inert(it, seen))
        };
        match ty {
            _ if ty.is_abstract() => false,
            Ty::Array(element, _) => self.drop_is_inert(element, seen),
            Ty::Tuple(_) | Ty::Slice(_) | Ty::Closure(..) => all_parts(seen),
            Ty::Adt(name, _) if is_listed(NEVER_DROP, name) => true,
            Ty::Adt(name, _) if is_listed(CONTAINERS, name) => all_parts(seen),
            Ty::Adt(..) if seen.contains(ty) => true,
            Ty::Adt(name, _) => {
                seen.push(ty.clone());
                // A model need not hold all that the real type does.
                if self.items.model_types.contains_key(name) && !all_parts(seen) {
                    return false;
                }
                let Some(adt) = self.adt(ty).filter(|_| self.drop_impls(ty).is_empty()) else {
                    return false;
                };
                let mut fields = adt.variants.iter().flat_map(|variant| &variant.fields);
                self.step(|| fields.all(|field| self.drop_is_inert(&field.ty, seen))) == Some(true)
            }
            _ => true,
        }
    }

    pub fn drop_impls(&self, ty: &Ty) -> Vec<Candidate<'_>> {
        let mut impls = self.candidates("std::ops::Drop", std::slice::from_ref(ty), Some("drop"));
        impls.retain(|it| {
            self.items
                .member(it.header.def, "drop", Namespace::Value)
                .is_some()
        });
        impls
    }

    pub fn drop_impl(&self, ty: &Ty) -> Option<(BodyId, Substitution)> {
        let Ty::Adt(..) = ty else { return None };
        let chosen = only(self.drop_impls(ty))?;
        let path = "std::ops::Drop";
        (**chosen.header.of_trait.as_ref()?.path()? == *path).then_some(())?;
        let item = ItemRef {
            signature: vec![Ty::Unique(ty.clone().into()), Ty::unit()],
            ..ItemRef::plain(path.into())
        };
        let member = self
            .items
            .member(chosen.header.def, "drop", Namespace::Value)?;
        match self.instantiate(member, chosen.bindings, &item)? {
            Resolution::Body(body, substitution) => Some((body, substitution)),
            _ => None,
        }
    }
}

fn standard(name: &str, args: &[Ty]) -> Option<Adt> {
    let (kind, variants) = std_adt(name)?;
    let field = |&(name, argument): &(&str, usize)| Field {
        name: name.into(),
        // The one argument that can be left out is the `()` of `ControlFlow`.
        ty: args.get(argument).cloned().unwrap_or_else(Ty::unit),
        visible_in: None,
    };
    let variants = variants
        .iter()
        .map(|&(name, discriminant, fields)| Variant {
            name: name.into(),
            discriminant: Some(discriminant),
            fields: fields.iter().map(field).collect(),
        });
    Some(Adt {
        kind,
        krate: None,
        variants: variants.collect(),
    })
}
