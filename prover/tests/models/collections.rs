//! Maps, sets and queues. The order of a map's entries is left out, as the models leave it open.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::ops::Index;

use crate::harness::{case, note};
use crate::inputs::{INDICES, lists, noisy, pairs};
use crate::iterators::{counted, walks};
use crate::models::sources::iter;
use crate::models::{map_views, maps, queues, vectors};

fn sorted(items: impl IntoIterator<Item: Debug>) -> Vec<String> {
    let mut texts: Vec<_> = items.into_iter().map(|it| format!("{it:?}")).collect();
    texts.sort();
    texts
}

/// Compares models with methods of a collection made from these items, and then what it holds.
macro_rules! operations {
    ($modelled:ty, $real:ty, $items:expr => $($model:ident = $method:ident($($argument:expr),*))*) => {$(
        same!(via maps::$model, {
            let it = &mut maps::collect::<_, _, $modelled>($items);
            let result = format!("{:?}", maps::$model(it $(, $argument)*));
            (result, maps::len(it), sorted(vectors::collect(&*it)))
        }, {
            let it = &mut <$real>::from_iter($items);
            (format!("{:?}", it.$method($($argument),*)), it.len(), sorted(&*it))
        });
    )*};
}

/// Compares a way to make a map or set, by what it holds.
macro_rules! made {
    ($($model:ident: $modelled:expr, $real:expr;)*) => {$(
        same!(via maps::$model, sorted(vectors::collect(&$modelled)), sorted(&$real));
    )*};
}

macro_rules! views {
    ($model:expr, $real:expr => $($view:ident = $method:ident)*) => {$(
        same!(via map_views::$view, sorted(vectors::collect(map_views::$view($model))), sorted($real.$method()));
    )*};
}

macro_rules! map {
    ($map:ident $entries:ident, $pairs:ident $keys:ident $values:ident $entry:ident $module:ident $kind:ident) => {{
        let model = || maps::collect::<_, _, maps::$map<&str, usize>>($entries());
        let real = || $map::<&str, usize>::from_iter($entries());
        made! {
            new: maps::new::<maps::$map<u8, u8>>(), $map::<u8, u8>::new();
            new: maps::new::<maps::$map<u8, u8>>(), $map::<u8, u8>::default();
            collect: model(), $map::<&str, usize>::from_iter($entries());
            collect: model(), $entries().into_iter().collect::<$map<&str, usize>>();
            clone: maps::clone(&model()), real().clone();
        }
        views!(&model(), real() => $pairs = iter $keys = keys $values = values);
        for key in ["0", "1", "9"] {
            operations!(maps::$map<&str, usize>, $map<&str, usize>, $entries() =>
                len = len() is_empty = is_empty() clear = clear() contains = contains_key(key) get = get(key)
                get_mut = get_mut(key) index = index(key) insert = insert(key, 7) remove = remove(key));
            same!(via map_views::$entry,
                matches!(map_views::$entry(&mut model(), key), map_views::$kind::Vacant(_)),
                matches!(real().entry(key), std::collections::$module::Entry::Vacant(_)));
            entries!(model real $entry key: or_insert(7) or_default() or_insert_with(|| note(7)));
        }
    }};
}

macro_rules! entries {
    ($model:ident $real:ident $entry:ident $key:ident: $($name:ident($($argument:expr)?))*) => {$(
        same!(via map_views::$name, {
            let mut it = $model();
            *map_views::$name(map_views::$entry(&mut it, $key) $(, $argument)?) += 1;
            sorted(vectors::collect(&it))
        }, {
            let mut it = $real();
            *it.entry($key).$name($($argument)?) += 1;
            sorted(&it)
        });
    )*};
}

macro_rules! set {
    ($set:ident $list:ident, $members:ident) => {
        views!(&maps::collect::<_, _, maps::$set<u8>>($list.to_vec()), $set::<u8>::from_iter($list.to_vec()) => $members = iter);
        for member in [0, 1, 9] {
            operations!(maps::$set<u8>, $set<u8>, $list.to_vec() =>
                contains = contains(&member) insert_member = insert(member) remove_member = remove(&member));
        }
    };
}

pub fn compare() {
    for list in lists() {
        case(&list);
        let names = Vec::from_iter(list.iter().map(u8::to_string));
        let entries = || Vec::from_iter(names.iter().map(String::as_str).zip(0..));
        map!(HashMap entries, hashed_pairs hashed_keys hashed_values hashed_entry hash_map HashedEntry);
        map!(BTreeMap entries, sorted_pairs sorted_keys sorted_values sorted_entry btree_map SortedEntry);
        set!(HashSet list, hashed_members);
        set!(BTreeSet list, sorted_members);
        queue(&list);
    }
    for capacity in INDICES {
        made!(with_capacity: maps::with_capacity::<maps::HashSet<u8>>(capacity), HashSet::<u8>::with_capacity(capacity););
        same!(
            queues::with_capacity::<u8>(capacity),
            VecDeque::<u8>::with_capacity(capacity)
        );
    }
    same!(queues::new::<u8>(), VecDeque::<u8>::new());
    same!(queues::new::<u8>(), VecDeque::<u8>::default());
}

impl<T: Debug> Debug for queues::Queue<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        vectors::collect(self).fmt(formatter)
    }
}

/// A queue whose ring wraps round in the middle.
fn wrapped<T>(mut items: Vec<T>) -> VecDeque<T> {
    let mut queue = VecDeque::with_capacity(items.len() + 1);
    queue.extend(items.split_off(items.len() / 2));
    items
        .into_iter()
        .rev()
        .for_each(|item| queue.push_front(item));
    queue
}

fn queue(list: &[u8]) {
    macro_rules! methods {
        ($($name:ident($($argument:expr),*))*) => {$(
            same!(via queues::$name, {
                let it = &mut queues::from(noisy(list));
                (format!("{:?}", queues::$name(it $(, $argument)*)), format!("{it:?}"))
            }, {
                let it = &mut wrapped(noisy(list));
                (format!("{:?}", it.$name($($argument),*)), format!("{it:?}"))
            });
        )*};
    }
    let item = noisy(&[1])[0];
    methods!(len() is_empty() clone() contains(&item) front() back() front_mut() back_mut()
        push_back(item) push_front(item) pop_back() pop_front() clear());
    for (a, b) in pairs(&INDICES, &[0, 2]) {
        methods!(get(a) get_mut(a) insert(a, item) remove(a) swap(a, b) truncate(a));
    }
    let (model, real) = (queues::from(list.to_vec()), wrapped(list.to_vec()));
    same!(queues::from(list.to_vec()), VecDeque::from(list.to_vec()));
    same!(queues::collect(list), VecDeque::from_iter(list));
    same!(
        queues::collect(iter(list)),
        list.iter().collect::<VecDeque<_>>()
    );
    same!(slices::index(&model, 1), real.index(1));
    same!(compare::eq_items(&model, &[0u8, 1]), real.eq(&[0, 1]));
    walk!(queues::iter(&model), real.iter(); counted);
}
