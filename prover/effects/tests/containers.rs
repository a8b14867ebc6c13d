//! Each modelled method of a published container does what its namesake of `Vec` does.

use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrayvec::ArrayVec;
use contract_prof_effects::containers::CONTAINERS;
use smallvec::SmallVec;

/// Where a `SmallVec` moves to the heap, and an `ArrayVec` is full.
const ROOM: usize = 3;

/// Runs calls on each list, as a container and as a vector, and gives the methods' names. The calls
/// may use the two numbers. A method that `$refuses` must panic, and leave the container as it was.
macro_rules! compare {
    ($ty:ty, $most:expr, $refuses:expr, |$n:ident, $m:ident| $($name:ident($($argument:expr),*))*) => {{
        for (len, $n, $m) in cases($most) {
            let list = Vec::from_iter((1..).take(len));
            $({
                let (mut own, mut vector) = (<$ty>::from_iter(list.clone()), list.clone());
                let real = outcome(|| format!("{:?}", own.$name($($argument),*)));
                let modelled = match $refuses(stringify!($name), len) {
                    true => None,
                    false => outcome(|| format!("{:?}", vector.$name($($argument),*))),
                };
                assert_eq!((real, &mut own[..]), (modelled, &mut vector[..]), stringify!($name));
            })*
        }
        assert!(<$ty>::new().is_empty() && <$ty>::default().is_empty());
        BTreeSet::from(["new", "default", $(stringify!($name)),*])
    }};
}

fn cases(most: usize) -> impl Iterator<Item = (usize, usize, u8)> {
    (0..=most).flat_map(move |len| (0..=most + 1).map(move |n| (len, n, 90 + n as u8)))
}

fn outcome(call: impl FnOnce() -> String) -> Option<String> {
    catch_unwind(AssertUnwindSafe(call)).ok()
}

fn listed(package: &str) -> BTreeSet<&'static str> {
    let own = CONTAINERS.iter().filter(|it| it.package == package);
    own.flat_map(|it| it.methods).copied().collect()
}

#[test]
fn a_small_vector_is_a_vector() {
    let compared = compare!(SmallVec<[u8; ROOM]>, 2 * ROOM, |_, _| false, |n, x|
        clone() len() is_empty() as_slice() as_mut_slice() deref() deref_mut() index(n) index(n..)
        index_mut(n) index_mut(..n) push(x) pop() insert(n, x) remove(n) swap_remove(n) truncate(n)
        clear() resize(n, x) extend_from_slice(&vec![x; n]));
    assert_eq!(compared, listed("smallvec"));
}

#[test]
fn an_array_vector_is_a_vector_that_refuses_to_outgrow_its_capacity() {
    let refuses = |name, len| len == ROOM && ["push", "insert"].contains(&name);
    let compared = compare!(ArrayVec<u8, ROOM>, ROOM, refuses, |n, x|
        clone() len() is_empty() as_slice() as_mut_slice() deref() deref_mut() push(x) pop()
        insert(n, x) remove(n) swap_remove(n) truncate(n) clear());
    assert_eq!(compared, listed("arrayvec"));
    for len in 0..=ROOM {
        assert_eq!(
            ArrayVec::<_, ROOM>::from_iter(0..len).is_full(),
            len == ROOM
        );
    }
}
