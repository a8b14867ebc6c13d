//! Calls of every form. Those that a test names end with a label.

use demo::common::{seen, Noisy};
use demo::traits::Source;
use demo::{parse as aliased, Table, Wrapped};

fn main() {
    fn count(n: u8) {
        assert!(seen("recursive"));
        if n > 0 {
            count(n - 1); // recursion
        }
    }
    count(2);
    /* é */ aliased::<u8, 1, _>("ab", |n| n, 1); // alias
    for _ in 0..2 {
        demo::middle("a"); // looped
        let closure = || demo::
            middle("b"); // closure
        closure();
    }
    demo::middle("c");
    unsafe {
        demo::drops((Noisy("a"), Noisy("b")), Noisy("c"), Noisy("d")); // drops
        demo::drops((Noisy("a"), Noisy("b")), Noisy("c"), Noisy("d"));
    }
    demo::constant(const { demo::constant(1) }); // constant
    let table = Table::<u8>::new(1); // associated
    (&&table).get("key"); // method
    Table::get(&table, "key");
    table.name(); // provided
    table.wrapped(); // wrapped
    table.take(); // implementation
    <Table<u8> as Source>::take(Table(1)); // cast
    Source::take(Table(1)); // by trait
    demo::specified(); // spec
}
