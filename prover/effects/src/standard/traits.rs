//! The standard traits through which the library calls back into a program, in families.

use contract_prof_reader::TraitImpl;

bitflags::bitflags! {
    /// Families of standard traits.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u32 {
        /// `PartialEq`.
        const EQ = 1;
        /// `Ord`, `PartialOrd` and `PartialEq`.
        const ORD = 1 << 1;
        /// `Hash`, `Hasher`, `BuildHasher` and `PartialEq`.
        const HASH = 1 << 2;
        /// `Clone`.
        const CLONE = 1 << 3;
        /// `Default`.
        const DEFAULT = 1 << 4;
        /// `Borrow`, `BorrowMut` and `ToOwned`.
        const BORROW = 1 << 5;
        /// `From`, `AsRef` and their kin.
        const CONVERT = 1 << 6;
        /// `Deref` and `DerefMut`.
        const DEREF = 1 << 7;
        /// `Index` and `IndexMut`.
        const INDEX = 1 << 8;
        /// The arithmetic and bitwise operators.
        const OPERATOR = 1 << 9;
        /// `RangeBounds`.
        const RANGE = 1 << 10;
        /// `FromStr`.
        const PARSE = 1 << 11;
        /// `Debug`, `Display` and their kin.
        const FORMAT = 1 << 12;
        /// `Iterator`, `IntoIterator` and their kin.
        const ITERATOR = 1 << 13;
        /// `FromIterator`, `Extend`, `Sum`, `Product` and `Default`.
        const COLLECT = 1 << 14;
        /// Closures and functions.
        const FN = 1 << 15;
        /// `Drop`, without the destructors of the fields.
        const DESTRUCTOR = 1 << 16;
        /// Every other standard trait.
        const OTHER = 1 << 17;

        /// Values of the types may be dropped, and so may those that callbacks give.
        const DROP = 1 << 18;
        /// Items are iterators in their turn.
        const NESTED = 1 << 19;
        /// The types are keys that are searched for, through `Borrow`.
        const KEY = 1 << 20;
        /// The types are formatted for the message of a panic.
        const MESSAGE = 1 << 21;
        /// The iterators are only asked for their length.
        const LENGTH = 1 << 22;

        /// Those that name no trait, but say how the others are used.
        const MODIFIERS = Self::DROP.bits()
            | Self::NESTED.bits()
            | Self::KEY.bits()
            | Self::LENGTH.bits()
            | Self::MESSAGE.bits();
        /// Those that make one value out of another. Some of the library's impls of each do so by
        /// cloning, so a claim of one is also a claim of `Clone`.
        const MAY_CLONE = Self::CLONE.bits() | Self::BORROW.bits() | Self::CONVERT.bits()
            | Self::OPERATOR.bits() | Self::COLLECT.bits();
        /// Anything.
        const ANY = (1 << 20) - 1;
    }
}

const fn any(families: &[Traits]) -> Traits {
    match families {
        [] => Traits::empty(),
        [first, rest @ ..] => first.union(any(rest)),
    }
}

/// Each trait with the families that it is in, and a method that all of its impls have.
const MEMBERS: &[(&str, &str, Traits)] = {
    use Traits as T;
    &[
        ("cmp::PartialEq", "eq", any(&[T::EQ, T::ORD, T::HASH])),
        ("cmp::PartialOrd", "partial_cmp", T::ORD),
        ("cmp::Ord", "cmp", T::ORD),
        ("hash::Hash", "hash", T::HASH),
        ("hash::Hasher", "finish", T::HASH),
        ("hash::BuildHasher", "build_hasher", T::HASH),
        ("clone::Clone", "clone", T::CLONE),
        (
            "default::Default",
            "default",
            any(&[T::DEFAULT, T::COLLECT, T::HASH]),
        ),
        ("borrow::Borrow", "borrow", any(&[T::BORROW, T::KEY])),
        ("borrow::BorrowMut", "borrow_mut", T::BORROW),
        ("borrow::ToOwned", "to_owned", T::BORROW),
        ("convert::From", "from", T::CONVERT),
        ("convert::Into", "into", T::CONVERT),
        ("convert::TryFrom", "try_from", T::CONVERT),
        ("convert::TryInto", "try_into", T::CONVERT),
        ("convert::AsRef", "as_ref", any(&[T::CONVERT, T::COLLECT])),
        ("convert::AsMut", "as_mut", T::CONVERT),
        ("ops::Deref", "deref", T::DEREF),
        ("ops::DerefMut", "deref_mut", T::DEREF),
        ("ops::Index", "index", T::INDEX),
        ("ops::IndexMut", "index_mut", T::INDEX),
        ("ops::RangeBounds", "start_bound", T::RANGE),
        ("ops::Drop", "drop", T::DESTRUCTOR),
        ("str::FromStr", "from_str", T::PARSE),
        ("string::ToString", "to_string", T::FORMAT),
        ("fmt::Debug", "fmt", T::FORMAT),
        ("fmt::Display", "fmt", T::FORMAT),
        ("fmt::LowerHex", "fmt", T::FORMAT),
        ("iter::Iterator", "next", T::ITERATOR),
        ("iter::DoubleEndedIterator", "next_back", T::ITERATOR),
        ("iter::ExactSizeIterator", "len", T::ITERATOR),
        ("iter::IntoIterator", "into_iter", T::ITERATOR),
        ("iter::FromIterator", "from_iter", T::COLLECT),
        ("iter::Extend", "extend", T::COLLECT),
        ("iter::Sum", "sum", T::COLLECT),
        ("iter::Product", "product", T::COLLECT),
    ]
};

/// The traits of a `dyn` type that bring no methods, or only a call.
const WITHOUT_METHODS: &[&str] = &[
    "std::marker::Send",
    "std::marker::Sync",
    "std::any::Any",
    "std::ops::Fn",
    "std::ops::FnMut",
    "std::ops::FnOnce",
];

/// The traits that make or fill a value, and the operators, each of which stands for its `Assign` form
/// too. The library calls them only where the tables say so.
const CALLED_WHERE_LISTED: &str = "clone::Clone convert::From convert::TryFrom default::Default \
    iter::Extend iter::FromIterator str::FromStr ops::Add ops::Sub ops::Mul ops::Div ops::Rem ops::Neg \
    ops::Not ops::BitAnd ops::BitOr ops::BitXor ops::Shl ops::Shr ops::Index ops::IndexMut";

impl Traits {
    /// Whether an impl may be of a standard trait that is not [`CALLED_WHERE_LISTED`].
    pub(crate) fn may_be_called_unasked(found: &TraitImpl) -> bool {
        let name = (found.of_trait.as_deref()).and_then(|it| it.strip_prefix("std::"));
        let plain = name.map(|it| it.trim_end_matches("Assign"));
        Traits::ANY.may_include(found) && CALLED_WHERE_LISTED.split(' ').all(|it| Some(it) != plain)
    }

    /// The families that a standard trait is in.
    fn of(path: &str) -> Traits {
        let name = path.strip_prefix("std::");
        match MEMBERS.iter().find(|it| Some(it.0) == name) {
            Some(&(.., families)) => families,
            None if path.starts_with("std::ops::") => Traits::OPERATOR | Traits::OTHER,
            None if name.is_some() => Traits::OTHER,
            None => Traits::empty(),
        }
    }

    /// What may be called through a `dyn` type with these traits, their supertraits included.
    pub(crate) fn of_object<'p>(paths: impl Iterator<Item = &'p str>) -> Traits {
        let families = paths.map(|path| match Traits::of(path) {
            _ if WITHOUT_METHODS.contains(&path) => Traits::FN,
            Traits::FORMAT => Traits::FORMAT,
            _ => Traits::ANY,
        });
        families.reduce(Traits::union).unwrap_or(Traits::ANY)
    }

    /// Whether a trait is one of these.
    pub(crate) fn includes(self, path: &str) -> bool {
        self.intersects(Traits::of(path))
    }

    /// Whether an impl may be of one of these traits. If its trait is in doubt, its methods tell.
    pub(crate) fn may_include(self, found: &TraitImpl) -> bool {
        let has = |method: &str| found.members.iter().any(|(name, _)| &**name == method);
        match &found.of_trait {
            Some(path) => self.includes(path),
            None => {
                self.intersects(Traits::OPERATOR | Traits::OTHER)
                    || (MEMBERS.iter()).any(|it| self.intersects(it.2) && has(it.1))
            }
        }
    }

    /// Those that may be called on the items of a collection or an iterator.
    pub(crate) fn for_data(self) -> Traits {
        match self.contains(Traits::NESTED) {
            true => self,
            false => self - Traits::ITERATOR - Traits::FN,
        }
    }
}
