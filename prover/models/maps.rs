// The standard maps and sets, as tables with a slot for every key. A set's values are `()`.

use super::convert::{copy, replace};
use super::prim::{self, Builtin, Order, Plain};
use super::sources::{IntoWalk, Walk};

pub struct Table<K, V> {
    length: usize,
    slots: Vec<Option<(K, V)>>,
    /// Decides the order of iteration. Hashed tables never share it, however alike they are.
    order: Order,
}

pub trait Keyed: Sized {
    type Key;
    type Value;
    const IS_SORTED: bool;
    fn holding(table: Table<Self::Key, Self::Value>) -> Self;
    fn table(&self) -> &Table<Self::Key, Self::Value>;
    fn table_mut(&mut self) -> &mut Table<Self::Key, Self::Value>;
}

macro_rules! keyed {
    ($($name:ident<$($parameter:ident),*> $alias:literal: $value:ty, $is_sorted:literal;)*) => {$(
        #[doc(alias = $alias)]
        pub struct $name<$($parameter),*>(Table<K, $value>);

        impl<$($parameter),*> Keyed for $name<$($parameter),*> {
            type Key = K;
            type Value = $value;
            const IS_SORTED: bool = $is_sorted;

            fn holding(table: Table<K, $value>) -> Self {
                $name(table)
            }

            fn table(&self) -> &Table<K, $value> {
                &self.0
            }

            fn table_mut(&mut self) -> &mut Table<K, $value> {
                &mut self.0
            }
        }
    )*};
}

keyed! {
    HashMap<K, V> "std::collections::HashMap": V, false;
    HashSet<K> "std::collections::HashSet": (), false;
    BTreeMap<K, V> "std::collections::BTreeMap": V, true;
    BTreeSet<K> "std::collections::BTreeSet": (), true;
}

impl<K, V> Table<K, V> {
    pub fn find<Q: Builtin + ?Sized>(&self, key: &Q) -> &Option<(K, V)> {
        let slot = prim::slot(&self.slots, key);
        prim::known(matches!(slot, None) || self.length > 0);
        slot
    }

    pub fn value_mut<Q: Builtin + ?Sized>(&mut self, key: &Q) -> Option<&mut V> {
        match prim::slot_mut(&mut self.slots, key) {
            Some((_, value)) => Some(value),
            None => None,
        }
    }

    /// Notes that an operation on a key may have moved the entries about.
    pub fn stir<Q: Builtin + ?Sized>(&mut self, operation: u8, key: &Q) {
        self.order = prim::specified((self.order, operation, key), |_| Order::any(), |_| true);
    }

    pub fn put(&mut self, key: K, value: V) -> Option<V>
    where
        K: Builtin,
    {
        self.stir(0, &key);
        let was_there = matches!(self.find(&key), Some(_));
        self.length = prim::exact_add(self.length, u8::from(!was_there));
        prim::known(self.length <= isize::MAX as usize);
        value_of(replace(
            prim::slot_mut(&mut self.slots, &key),
            Some((key, value)),
        ))
    }

    fn take<Q: Builtin + ?Sized>(&mut self, key: &Q) -> Option<V> {
        self.stir(1, key);
        let was_there = matches!(self.find(key), Some(_));
        self.length = prim::exact_sub(self.length, u8::from(was_there));
        value_of(replace(prim::slot_mut(&mut self.slots, key), None))
    }
}

fn value_of<K, V>(entry: Option<(K, V)>) -> Option<V> {
    match entry {
        Some((_, value)) => Some(value),
        None => None,
    }
}

fn first_order<M: Keyed>() -> Order {
    if M::IS_SORTED {
        prim::specified((), |_| Order::any(), |_| true)
    } else {
        prim::arbitrary(Order::any)
    }
}

/// The entries, in the order of iteration.
pub fn entries<K, V, M: Keyed<Key = K, Value = V>>(map: &M) -> &[&(K, V)] {
    let table = map.table();
    prim::listing(&table.slots, len(map), table.order, M::IS_SORTED)
}

#[doc(
    alias = "std::collections::HashMap::new",
    alias = "std::collections::HashSet::new"
)]
#[doc(
    alias = "std::collections::BTreeMap::new",
    alias = "std::collections::BTreeSet::new"
)]
#[doc(alias = "std::default::Default::default")]
pub fn new<M: Keyed>() -> M {
    M::holding(Table {
        length: 0,
        slots: prim::no_slots(None),
        order: first_order::<M>(),
    })
}

#[doc(
    alias = "std::collections::HashMap::with_capacity",
    alias = "std::collections::HashSet::with_capacity"
)]
pub fn with_capacity<M: Keyed>(capacity: usize) -> M {
    let is_possible = |capacity| {
        std::collections::HashMap::<u8, u8>::new()
            .try_reserve(capacity)
            .is_ok()
    };
    assert!(prim::specified(capacity, is_possible, |_| true));
    new()
}

#[doc(alias = "std::clone::Clone::clone")]
pub fn clone<K: Plain + Builtin, V: Plain, M: Keyed<Key = K, Value = V>>(map: &M) -> M {
    let table = map.table();
    M::holding(Table {
        length: table.length,
        slots: copy(&table.slots),
        order: if M::IS_SORTED {
            table.order
        } else {
            first_order::<M>()
        },
    })
}

#[doc(
    alias = "std::collections::HashMap::len",
    alias = "std::collections::HashSet::len"
)]
#[doc(
    alias = "std::collections::BTreeMap::len",
    alias = "std::collections::BTreeSet::len"
)]
pub fn len<M: Keyed>(map: &M) -> usize {
    let length = map.table().length;
    prim::known(length <= isize::MAX as usize);
    length
}

#[doc(
    alias = "std::collections::HashMap::is_empty",
    alias = "std::collections::HashSet::is_empty"
)]
#[doc(
    alias = "std::collections::BTreeMap::is_empty",
    alias = "std::collections::BTreeSet::is_empty"
)]
pub fn is_empty<M: Keyed>(map: &M) -> bool {
    len(map) == 0
}

#[doc(
    alias = "std::collections::HashMap::clear",
    alias = "std::collections::HashSet::clear"
)]
#[doc(
    alias = "std::collections::BTreeMap::clear",
    alias = "std::collections::BTreeSet::clear"
)]
pub fn clear<M: Keyed>(map: &mut M) {
    replace(map, new());
}

#[doc(
    alias = "std::collections::HashMap::contains_key",
    alias = "std::collections::HashSet::contains"
)]
#[doc(
    alias = "std::collections::BTreeMap::contains_key",
    alias = "std::collections::BTreeSet::contains"
)]
pub fn contains<K: Builtin, Q: Builtin + ?Sized, M: Keyed<Key = K>>(map: &M, key: &Q) -> bool {
    matches!(map.table().find(key), Some(_))
}

#[doc(
    alias = "std::collections::HashMap::get",
    alias = "std::collections::BTreeMap::get"
)]
pub fn get<'a, K: Builtin + 'a, V, Q: Builtin + ?Sized, M: Keyed<Key = K, Value = V>>(
    map: &'a M,
    key: &Q,
) -> Option<&'a V> {
    match map.table().find(key) {
        Some((_, value)) => Some(value),
        None => None,
    }
}

#[doc(alias = "std::ops::Index::index")]
pub fn index<'a, K: Builtin + 'a, V, Q: Builtin + ?Sized, M: Keyed<Key = K, Value = V>>(
    map: &'a M,
    key: &Q,
) -> &'a V {
    super::options::unwrap(get(map, key))
}

#[doc(
    alias = "std::collections::HashMap::get_mut",
    alias = "std::collections::BTreeMap::get_mut"
)]
pub fn get_mut<'a, K: Builtin + 'a, V, Q: Builtin + ?Sized, M: Keyed<Key = K, Value = V>>(
    map: &'a mut M,
    key: &Q,
) -> Option<&'a mut V> {
    map.table_mut().value_mut(key)
}

#[doc(
    alias = "std::collections::HashMap::insert",
    alias = "std::collections::BTreeMap::insert"
)]
pub fn insert<K: Builtin, V, M: Keyed<Key = K, Value = V>>(
    map: &mut M,
    key: K,
    value: V,
) -> Option<V> {
    map.table_mut().put(key, value)
}

#[doc(
    alias = "std::collections::HashSet::insert",
    alias = "std::collections::BTreeSet::insert"
)]
pub fn insert_member<K: Builtin, M: Keyed<Key = K, Value = ()>>(set: &mut M, member: K) -> bool {
    matches!(set.table_mut().put(member, ()), None)
}

#[doc(
    alias = "std::collections::HashMap::remove",
    alias = "std::collections::BTreeMap::remove"
)]
pub fn remove<K: Builtin, V, Q: Builtin + ?Sized, M: Keyed<Key = K, Value = V>>(
    map: &mut M,
    key: &Q,
) -> Option<V> {
    map.table_mut().take(key)
}

#[doc(
    alias = "std::collections::HashSet::remove",
    alias = "std::collections::BTreeSet::remove"
)]
pub fn remove_member<K: Builtin, Q: Builtin + ?Sized, M: Keyed<Key = K, Value = ()>>(
    set: &mut M,
    member: &Q,
) -> bool {
    matches!(set.table_mut().take(member), Some(_))
}

/// A map or a set, by what it is collected from.
pub trait Gathers {
    type Item;
    fn gather(&mut self, item: Self::Item);
}

macro_rules! gathers {
    ($($map:ident $set:ident),*) => {$(
        impl<K: Builtin, V> Gathers for $map<K, V> {
            type Item = (K, V);
            fn gather(&mut self, (key, value): (K, V)) {
                prim::demand_inert::<V>();
                self.0.put(key, value);
            }
        }

        impl<K: Builtin> Gathers for $set<K> {
            type Item = K;
            fn gather(&mut self, member: K) {
                self.0.put(member, ());
            }
        }
    )*};
}
gathers!(HashMap HashSet, BTreeMap BTreeSet);

#[doc(
    alias = "std::iter::Iterator::collect",
    alias = "std::iter::FromIterator::from_iter"
)]
pub fn collect<T, J: IntoWalk, M: Keyed + Gathers<Item = T>>(source: J) -> M
where
    J::Walker: Walk<Item = T>,
{
    let mut map = new::<M>();
    super::consumers::for_each(source.into_walk(), |item| map.gather(item));
    map
}
