// Code that runs only through a type which no reachable body names.

fn by_clone<const K: u32>(a: u32) {
    assert!(a % 10 < K); //~ partly
}

fn by_bound<const K: u32>(a: u32) {
    assert!(a % 10 < K); //~ partly
}

fn by_nothing<const K: u32>(a: u32) {
    assert!(a % 10 < K); //~ proved
}

struct Item;

impl Clone for Item {
    fn clone(&self) -> Item {
        by_clone::<0>(1);
        Item
    }
}

trait Items {
    fn items(&self) -> impl Iterator<Item = Item>;
}

impl Items for Vec<Item> {
    fn items(&self) -> impl Iterator<Item = Item> {
        self.iter().cloned()
    }
}

fn walk<T: Items>(all: &T) {
    for _ in all.items() {}
}

trait Policy {
    fn act();
}

enum Strict {}

impl Policy for Strict {
    fn act() {
        by_bound::<0>(1)
    }
}

enum Unused {}

impl Policy for Unused {
    fn act() {
        by_nothing::<0>(1)
    }
}

trait Config {
    type Policy;
}

struct Mine;

impl Config for Mine {
    type Policy = Strict;
}

trait Run {
    fn run(&self);
}

impl<C: Config<Policy = P>, P: Policy> Run for C {
    fn run(&self) {
        P::act()
    }
}

fn main() {
    let a = std::env::args().count() as u32;
    by_clone::<10>(a);
    by_bound::<10>(a);
    by_nothing::<10>(a);
    walk(&vec![Item]);
    (&Mine as &dyn Run).run();
}
