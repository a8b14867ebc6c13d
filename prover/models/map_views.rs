// The iterators and entries of maps and sets.

use std::ops::Range;

use super::maps::{BTreeMap, BTreeSet, HashMap, HashSet, Table, entries};
use super::prim::{self, Builtin};
use super::sources::{Back, Counted, IntoWalk, Quiet, Walk};

macro_rules! views {
    ($($owner:ident<$($parameter:ident),*> $value:ty, $make:ident $alias:literal -> $view:ident $type_alias:literal: |$entry:ident| -> $item:ty $get:block)*) => {$(
        #[doc(alias = $type_alias)]
        pub struct $view<'a, $($parameter),*> {
            entries: &'a [&'a (K, $value)],
            indices: Range<usize>,
        }

        #[doc(alias = $alias)]
        pub fn $make<$($parameter),*>(owner: &$owner<$($parameter),*>) -> $view<'_, $($parameter),*> {
            let entries = entries(owner);
            $view { entries, indices: 0..prim::len(entries) }
        }

        indexed! {
            ['a, $($parameter),*] $view<'a, $($parameter),*> => $item, |own, index| {
                let $entry = *prim::element(own.entries, index);
                $get
            };
        }
        counted!([$($parameter),*] $view<'_, $($parameter),*>;);
    )*};
}

views! {
    HashMap<K, V> V, hashed_pairs "std::collections::HashMap::iter" -> HashedPairs "std::collections::hash_map::Iter": |entry| -> (&'a K, &'a V) { (&entry.0, &entry.1) }
    HashMap<K, V> V, hashed_keys "std::collections::HashMap::keys" -> HashedKeys "std::collections::hash_map::Keys": |entry| -> &'a K { &entry.0 }
    HashMap<K, V> V, hashed_values "std::collections::HashMap::values" -> HashedValues "std::collections::hash_map::Values": |entry| -> &'a V { &entry.1 }
    HashSet<K> (), hashed_members "std::collections::HashSet::iter" -> HashedMembers "std::collections::hash_set::Iter": |entry| -> &'a K { &entry.0 }
    BTreeMap<K, V> V, sorted_pairs "std::collections::BTreeMap::iter" -> SortedPairs "std::collections::btree_map::Iter": |entry| -> (&'a K, &'a V) { (&entry.0, &entry.1) }
    BTreeMap<K, V> V, sorted_keys "std::collections::BTreeMap::keys" -> SortedKeys "std::collections::btree_map::Keys": |entry| -> &'a K { &entry.0 }
    BTreeMap<K, V> V, sorted_values "std::collections::BTreeMap::values" -> SortedValues "std::collections::btree_map::Values": |entry| -> &'a V { &entry.1 }
    BTreeSet<K> (), sorted_members "std::collections::BTreeSet::iter" -> SortedMembers "std::collections::btree_set::Iter": |entry| -> &'a K { &entry.0 }
}

macro_rules! borrowed {
    ($($owner:ident<$($parameter:ident),*> $make:ident $view:ident;)*) => {$(
        impl<'a, $($parameter),*> IntoWalk for &'a $owner<$($parameter),*> {
            type Walker = $view<'a, $($parameter),*>;
            fn into_walk(self) -> $view<'a, $($parameter),*> {
                $make(self)
            }
        }
    )*};
}

borrowed! {
    HashMap<K, V> hashed_pairs HashedPairs;
    HashSet<K> hashed_members HashedMembers;
    BTreeMap<K, V> sorted_pairs SortedPairs;
    BTreeSet<K> sorted_members SortedMembers;
}

/// The place of a key in a table.
pub struct Spot<'a, K, V> {
    table: &'a mut Table<K, V>,
    key: K,
}

pub trait Entry<'a> {
    type Key;
    type Value;
    fn spot(self) -> Spot<'a, Self::Key, Self::Value>;
}

/// Programs match on entries, so the variants are in the real ones' order.
macro_rules! entry {
    ($($owner:ident, $make:ident $alias:literal -> $entry:ident $type_alias:literal: $first:ident $second:ident;)*) => {$(
        #[doc(alias = $type_alias)]
        pub enum $entry<'a, K, V> {
            $first(Spot<'a, K, V>),
            $second(Spot<'a, K, V>),
        }

        #[doc(alias = $alias)]
        pub fn $make<K: Builtin, V>(map: &mut $owner<K, V>, key: K) -> $entry<'_, K, V> {
            let table = super::maps::Keyed::table_mut(map);
            table.stir(2, &key);
            match table.find(&key) {
                Some(_) => $entry::Occupied(Spot { table, key }),
                None => $entry::Vacant(Spot { table, key }),
            }
        }

        impl<'a, K, V> Entry<'a> for $entry<'a, K, V> {
            type Key = K;
            type Value = V;
            fn spot(self) -> Spot<'a, K, V> {
                let ($entry::$first(spot) | $entry::$second(spot)) = self;
                spot
            }
        }
    )*};
}

entry! {
    HashMap, hashed_entry "std::collections::HashMap::entry" -> HashedEntry "std::collections::hash_map::Entry": Occupied Vacant;
    BTreeMap, sorted_entry "std::collections::BTreeMap::entry" -> SortedEntry "std::collections::btree_map::Entry": Vacant Occupied;
}

#[doc(alias = "std::collections::hash_map::Entry::or_insert_with")]
#[doc(alias = "std::collections::btree_map::Entry::or_insert_with")]
pub fn or_insert_with<
    'a,
    K: Builtin + 'a,
    V,
    E: Entry<'a, Key = K, Value = V>,
    F: FnOnce() -> V,
>(
    entry: E,
    make: F,
) -> &'a mut V {
    let Spot { table, key } = entry.spot();
    if let None = table.find(&key) {
        prim::forget(table.put(prim::read(&key), make()));
    }
    let value = super::options::unwrap(table.value_mut(&key));
    prim::forget(key);
    value
}

#[doc(alias = "std::collections::hash_map::Entry::or_insert")]
#[doc(alias = "std::collections::btree_map::Entry::or_insert")]
pub fn or_insert<'a, K: Builtin + 'a, V, E: Entry<'a, Key = K, Value = V>>(
    entry: E,
    value: V,
) -> &'a mut V {
    or_insert_with(entry, || value)
}

#[doc(alias = "std::collections::hash_map::Entry::or_default")]
#[doc(alias = "std::collections::btree_map::Entry::or_default")]
pub fn or_default<'a, K: Builtin + 'a, V: Default, E: Entry<'a, Key = K, Value = V>>(
    entry: E,
) -> &'a mut V {
    or_insert_with(entry, || V::default())
}
