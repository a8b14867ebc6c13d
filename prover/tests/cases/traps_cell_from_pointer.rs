// Safe code makes the cell, out of a reference that unsafe code has made.

use std::cell::Cell;

fn writes_to_the_cell(items: &Vec<u8>, cell: &Cell<u8>) {
    assert!(items[0] < 10);
    cell.set(50);
    assert!(items[0] < 10); //~ kept
}

pub fn lends(mut items: Vec<u8>) {
    let first = items.as_mut_ptr();
    writes_to_the_cell(&items, Cell::from_mut(unsafe { &mut *first }));
}
