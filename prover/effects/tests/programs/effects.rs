// What each function may do and then return, apart from panicking.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Id(u32);

struct Loud(u8);

impl PartialEq for Loud {
    fn eq(&self, _: &Loud) -> bool {
        std::process::id() == 1
    }
}

#[derive(Default)]
struct Closing;

impl std::hash::Hasher for Closing {
    fn finish(&self) -> u64 {
        0
    }

    fn write(&mut self, _: &[u8]) {}
}

impl Drop for Closing {
    fn drop(&mut self) {
        std::process::id();
    }
}

struct Lent;
struct Owned(Lent, Closing);

impl ToOwned for Lent {
    type Owned = Owned;

    fn to_owned(&self) -> Owned {
        todo!()
    }
}

impl std::borrow::Borrow<Lent> for Owned {
    fn borrow(&self) -> &Lent {
        &self.0
    }
}

impl AsRef<std::path::Path> for Lent {
    fn as_ref(&self) -> &std::path::Path {
        std::process::id();
        std::path::Path::new("a")
    }
}

struct Ticks;

impl Iterator for Ticks {
    type Item = Loud;

    fn next(&mut self) -> Option<Loud> {
        None
    }
}

union Bits {
    whole: u16,
    halves: [u8; 2],
}

union Tagged {
    address: usize,
    target: &'static u8,
}

static mut COUNT: u32 = 0;

fn sorted(ids: &[Id]) -> bool { ids.windows(2).all(|it| it[0] < it[1]) } //~ pure
fn depth(n: u32) -> u32 { if n == 0 { 0 } else { 1 + depth(n / 2) } } //~ pure
fn copies(ids: &[Id]) -> Vec<Id> { let mut all = ids.to_vec(); all.sort(); all } //~ pure
fn complains(id: &Id) { assert!(id.0 > 0, "{id:?} at {:?}", std::time::Instant::now()) } //~ pure
fn exits(id: &Id) { if id.0 == 0 { std::process::exit(0) } } //~ varies process
fn counts(items: &[Loud], closing: &[Closing]) -> usize { items.len() + closing.iter().count() } //~ pure
fn searches(items: &[Loud]) -> bool { items.contains(&Loud(1)) } //~ varies process
fn compares_nested(a: &Option<(u8, Vec<Loud>)>) -> bool { a == a } //~ varies process
fn compares_items(a: Ticks, b: Ticks) -> bool { a.eq(b) } //~ varies process
fn clears(items: &mut Vec<Box<Closing>>) { items.clear() } //~ varies process
fn drops_results(items: &[u8]) -> usize { items.iter().map(|_| Closing).count() } //~ varies process
fn drops_owned(it: std::borrow::Cow<Lent>) {} //~ varies process
fn collects_path(parts: Vec<Lent>) -> std::path::PathBuf { parts.into_iter().collect() } //~ varies process
fn hashes(with: std::hash::BuildHasherDefault<Closing>) -> u64 { std::hash::BuildHasher::hash_one(&with, 1) } //~ varies process
fn passes_function(items: &[Id]) { items.iter().for_each(exits) } //~ varies process
fn any_order<T: Ord>(a: &T, b: &T) -> bool { a < b } //~ indirect
fn any_length<T>(items: &[T]) -> usize { items.iter().len() } //~ pure
fn any_drop<T>(_: T) {} //~ indirect_drop
fn pointer(code: fn() -> u8) -> u8 { code() } //~ indirect
fn foreign_pointer(code: extern "C" fn(usize)) { code(1) } //~ writes_raw system catches indirect unknown
fn number_keys(set: &HashSet<u32>) -> bool { set.contains(&1) } //~ pure
fn own_keys(set: &HashSet<Id>, tree: &BTreeSet<Id>) -> bool { set.contains(&Id(1)) && tree.contains(&Id(1)) } //~ varies
fn order(set: &HashSet<u32>) -> Option<u32> { set.into_iter().next().copied() } //~ varies
fn aligned(bytes: &[u8]) -> bool { bytes.as_ptr() as usize % 8 == 0 } //~ varies reads_raw
fn same_place(a: &u8, b: &u8) -> bool { &raw const *a == &raw const *b } //~ varies reads_raw
fn nan_bits(x: f32) -> u32 { unsafe { std::mem::transmute(x / x) } } //~ varies
fn text(bytes: &[u8]) -> usize { unsafe { std::str::from_utf8_unchecked(bytes) }.chars().count() } //~ pure
fn low_half(whole: u16) -> u8 { unsafe { Bits { whole }.halves[0] } } //~ pure
fn untagged(it: &Tagged) -> usize { unsafe { it.address } } //~ reads_raw
fn peeks(at: *const u8) -> u8 { unsafe { *at } } //~ reads_raw
fn shows_address(at: &&u8) -> usize { unsafe { *(&raw const *at).cast::<usize>() } } //~ reads_raw
fn points<T>(at: *mut Vec<T>) -> bool { std::ptr::NonNull::new(at).is_some() } //~ reads_raw
fn takes_out(at: *const Option<Vec<u8>>) -> Option<Vec<u8>> { unsafe { std::ptr::read(at) } } //~ reads_raw writes_raw
fn pokes(at: *mut u8) { unsafe { at.write(1) } } //~ varies writes_raw
fn forges(at: usize) { *unsafe { std::mem::transmute::<usize, &mut u8>(at) } = 1 } //~ varies writes_raw
fn duplicates(at: &&mut u8) { *unsafe { std::ptr::read(at) } = 1 } //~ reads_raw writes_raw
fn reads_cell(cell: &Cell<u8>) -> u8 { cell.get() } //~ varies reads_shared
fn sets_cell(cell: &Cell<u8>) { cell.set(1) } //~ varies reads_shared writes_shared
fn reads_static() -> u32 { unsafe { COUNT } } //~ reads_raw reads_shared
fn unlisted(text: &str) -> usize { text.escape_unicode().len_hint() } //~ indirect unknown
fn reads_link() -> bool { std::fs::read_link("a").is_ok() } //~ system indirect indirect_drop unknown

trait LenHint {
    fn len_hint(&self) -> usize {
        0
    }
}

impl<T> LenHint for T {}

struct Sorted(bool);

impl<'a> FromIterator<&'a Id> for Sorted {
    fn from_iter<I: IntoIterator<Item = &'a Id>>(items: I) -> Self {
        Sorted(items.into_iter().is_sorted())
    }
}

struct Count(usize);

impl<'a> FromIterator<&'a Id> for Count {
    fn from_iter<I: IntoIterator<Item = &'a Id>>(items: I) -> Self {
        Count(items.into_iter().count())
    }
}

fn asks_more_of_items(ids: &[Id]) -> Sorted { ids.iter().collect() } //~ indirect
fn only_steps(ids: &[Id]) -> Count { ids.iter().collect() } //~ pure

fn main() {}
