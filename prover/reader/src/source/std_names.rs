//! What the reader knows about the names of the standard library.

use crate::Ty;

/// The modules at the root of `std`, `core` and `alloc`.
const MODULES: &str = "__export alloc any arch array ascii asserting async_iter autodiff backtrace \
    bool borrow boxed bstr cell char clone cmp collections contracts convert default env error \
    escape f128 f16 f32 f64 ffi field fmt from fs future hash hint i128 i16 i32 i64 i8 index \
    intrinsics io isize iter keyword marker mem net num ops option os panic panicking pat path pin \
    prelude primitive process profiling ptr random range raw_vec rc result rt simd slice str string \
    sync sys task thread time tuple u128 u16 u32 u64 u8 ub_checks unicode unit unsafe_binder usize \
    vec wtf8";

/// Types by the path that rustc prints, each with its number of arguments.
pub const TYPES: &str = "boxed::Box/1 vec::Vec/1 string::String/0 option::Option/1 result::Result/2 \
    borrow::Cow/1 cell::Cell/1 cell::OnceCell/1 cell::RefCell/1 cell::UnsafeCell/1 cmp::Ordering/0 \
    cmp::Reverse/1 collections::BTreeMap/2 collections::BTreeSet/1 collections::BinaryHeap/1 \
    collections::HashMap/2 collections::HashMap/3 collections::HashSet/1 collections::HashSet/2 \
    collections::LinkedList/1 collections::VecDeque/1 convert::Infallible/0 hash::RandomState/0 \
    iter::Chain/2 iter::Cloned/1 iter::Copied/1 iter::Enumerate/1 iter::Peekable/1 iter::Rev/1 \
    iter::Skip/1 iter::Take/1 iter::Zip/2 marker::PhantomData/1 mem::ManuallyDrop/1 \
    mem::MaybeUninit/1 num::NonZero/1 num::Saturating/1 num::Wrapping/1 ops::Bound/1 \
    ops::ControlFlow/1 ops::ControlFlow/2 ops::Range/1 ops::RangeFrom/1 ops::RangeFull/0 \
    ops::RangeInclusive/1 ops::RangeTo/1 ops::RangeToInclusive/1 path::Path/0 path::PathBuf/0 \
    pin::Pin/1 ptr::NonNull/1 rc::Rc/1 rc::Weak/1 slice::Iter/1 slice::IterMut/1 str::Bytes/0 \
    str::Chars/0 sync::Arc/1 sync::Mutex/1 sync::OnceLock/1 sync::RwLock/1 sync::Weak/1 \
    time::Duration/0 time::Instant/0 vec::IntoIter/1 alloc::Layout/0 any::TypeId/0 fmt::Error/0 \
    io::ErrorKind/0 marker::PhantomPinned/0 mem::Discriminant/1 net::IpAddr/0 net::Ipv4Addr/0 \
    net::Ipv6Addr/0 net::SocketAddr/0 num::ParseFloatError/0 num::ParseIntError/0 \
    num::TryFromIntError/0 str::CharIndices/0 str::Utf8Error/0 time::SystemTime/0 \
    slice::Chunks/1 slice::ChunksExact/1 slice::Windows/1 arch::x86_64::__m128i/0 \
    arch::x86_64::__m256i/0";

const PRELUDE: &str = "boxed::Box vec::Vec string::String option::Option result::Result \
    borrow::ToOwned clone::Clone cmp::Eq cmp::Ord cmp::PartialEq cmp::PartialOrd convert::AsMut \
    convert::AsRef convert::From convert::Into convert::TryFrom convert::TryInto default::Default \
    future::Future future::IntoFuture iter::DoubleEndedIterator iter::ExactSizeIterator \
    iter::Extend iter::FromIterator iter::IntoIterator iter::Iterator marker::Copy marker::Send \
    marker::Sized marker::Sync marker::Unpin ops::Drop ops::Fn ops::FnMut ops::FnOnce \
    string::ToString";

/// Traits outside the prelude that programs often implement.
const TRAITS: &str = "borrow::Borrow fmt::Debug fmt::Display hash::Hash ops::Add ops::AddAssign \
    ops::BitAnd ops::BitAndAssign ops::BitOr ops::BitOrAssign ops::BitXor ops::BitXorAssign \
    ops::Deref ops::DerefMut ops::Div ops::DivAssign ops::Index ops::IndexMut ops::Mul \
    ops::MulAssign ops::Neg ops::Not ops::Rem ops::RemAssign ops::Shl ops::ShlAssign ops::Shr \
    ops::ShrAssign ops::Sub ops::SubAssign str::FromStr";

/// Second names, each with the path that rustc prints as a rule.
const SYNONYMS: [(&str, &str); 13] = [
    ("collections::Bound", "ops::Bound"),
    (
        "collections::binary_heap::BinaryHeap",
        "collections::BinaryHeap",
    ),
    ("collections::btree_map::BTreeMap", "collections::BTreeMap"),
    ("collections::btree_set::BTreeSet", "collections::BTreeSet"),
    ("collections::hash_map::HashMap", "collections::HashMap"),
    ("collections::hash_map::RandomState", "hash::RandomState"),
    ("collections::hash_set::HashSet", "collections::HashSet"),
    (
        "collections::linked_list::LinkedList",
        "collections::LinkedList",
    ),
    ("collections::vec_deque::VecDeque", "collections::VecDeque"),
    ("io::prelude::BufRead", "io::BufRead"),
    ("io::prelude::Read", "io::Read"),
    ("io::prelude::Seek", "io::Seek"),
    ("io::prelude::Write", "io::Write"),
];

/// Whether this is the name of a crate of the standard library.
pub fn is_standard(name: &str) -> bool {
    matches!(name, "std" | "core" | "alloc")
}

/// Whether `std::name` may exist.
pub fn may_be_standard(name: &str) -> bool {
    MODULES.split(' ').any(|module| module == name)
}

/// Whether a path is surely that of a crate, or of a standard type, trait or top module. The
/// standard library spells nothing else like `Name`.
pub fn is_type_or_module(path: &str) -> bool {
    let (parent, name) = crate::split_path(path);
    let is_camel_case = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    !path.contains("::")
        || (path.starts_with("std::") && is_camel_case)
        || (parent == "std" && may_be_standard(name))
}

/// The canonical path of a type or trait of the prelude.
pub fn prelude(name: &str) -> Option<String> {
    let is_it = |path: &&str| crate::split_path(path).1 == name;
    let path = PRELUDE.split(' ').find(is_it)?;
    Some(format!("std::{path}"))
}

/// Whether this is a type, and no alias, that rustc prints with this path and as many arguments.
pub fn is_known_type(path: &str, arguments: usize) -> bool {
    let entry = path
        .strip_prefix("std::")
        .map(|path| format!("{path}/{arguments}"));
    entry.is_some_and(|entry| TYPES.split(' ').any(|known| known == entry))
}

/// The type that an alias such as `NonZeroU8` stands for.
pub fn aliased_type(path: &str, pointer_bits: u32) -> Option<Ty> {
    let name = path.strip_prefix("std::num::NonZero")?.to_lowercase();
    let number = Ty::primitive(&name, pointer_bits).filter(|it| matches!(it, Ty::Int(_)))?;
    Some(Ty::adt("std::num::NonZero".into(), vec![number]))
}

/// Whether this type or trait is known to exist.
pub fn is_known(path: &str) -> bool {
    let mut known = TYPES.split(' ').chain(TRAITS.split(' '));
    known.any(|known| known.split('/').next() == path.strip_prefix("std::"))
}

/// The canonical form of a path that starts with the name of a foreign crate.
pub fn canonical_foreign(path: &str) -> String {
    let (krate, rest) = path.split_once("::").unwrap_or((path, ""));
    if !is_standard(krate) {
        return path.to_owned();
    }
    if rest.is_empty() {
        return "std".to_owned();
    }
    let in_prelude = rest
        .strip_prefix("prelude::")
        .and_then(|it| it.split_once("::"));
    if let Some(path) = in_prelude.and_then(|(_, name)| prelude(name)) {
        return path;
    }
    let synonym = SYNONYMS.iter().find(|(second, _)| *second == rest);
    format!("std::{}", synonym.map_or(rest, |(_, first)| first))
}

/// The canonical path of a primitive type.
pub fn primitive(name: &str) -> Option<String> {
    Ty::primitive(name, 0).map(|_| format!("std::primitive::{name}"))
}
