// What is checked on the way out of every method that the program uses is true on the way in.

pub trait Order<T> {
    fn le(&self, a: &T, b: &T) -> bool;
}

impl<T, F: Fn(&T, &T) -> bool> Order<T> for F {
    fn le(&self, a: &T, b: &T) -> bool {
        self(a, b)
    }
}

pub struct Natural;

impl<T: Ord> Order<T> for Natural {
    fn le(&self, a: &T, b: &T) -> bool {
        a <= b
    }
}

pub struct Queue<T, C> {
    items: Vec<T>,
    order: C,
}

impl<T, C: Order<T>> Queue<T, C> {
    pub fn new(order: C) -> Self {
        Queue { items: Vec::new(), order }
    }

    fn is_heap(&self) -> bool {
        (1..self.len()).all(|at| self.order.le(&self.items[(at - 1) / 2], &self.items[at]))
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn push_and_peek(&mut self, item: T) {
        self.items.push(item);
        assert!(self.peek().is_some() && self.is_heap());
    }

    pub fn peek(&self) -> Option<&T> {
        assert!(self.is_heap()); //~ invariant, on entry
        self.items.first()
    }

    pub fn push(&mut self, item: T) {
        assert!(self.is_heap()); //~ proved
        self.items.push(item);
        assert!(self.is_heap());
    }

    pub fn shuffle(&mut self) {
        self.items.reverse();
    }

    pub fn first_mut(&mut self) -> &mut T {
        &mut self.items[0]
    }
}

impl<T, C> Extend<T> for Queue<T, C> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        self.items.extend(items);
    }
}

/// `default` makes a value that is not valid yet, and only `of` calls it.
#[derive(Debug, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn of(start: u32, end: u32) -> Span {
        let mut span = Span::default();
        (span.start, span.end) = (start, end);
        span.check();
        span
    }

    fn check(&self) {
        assert!(self.start < self.end, "{self:?}"); //~ partly
    }

    pub fn last(&self) -> u32 {
        assert!(self.end > 0); //~ invariant
        self.end - 1
    }

    pub fn is_proper(&self) -> bool {
        self.start < self.end
    }
}

pub struct Buffer<T: ?Sized> {
    at: usize,
    data: T,
}

impl<T> Buffer<T> {
    pub fn new(at: usize, data: T) -> Self {
        Buffer { at, data }
    }
}

impl Buffer<[u8]> {
    pub fn made_as_another_type(&self) {
        assert!(self.at < 10); //~ partly
    }
}

// The program that uses it:

use dep::*;

struct Table {
    first: Span,
    spare: Option<Box<Span>>,
    rest: Vec<Span>,
}

fn through_fields(table: &Table, at: usize) {
    assert!(table.first.is_proper()); //~ invariant
    assert!(table.spare.as_ref().is_none_or(|it| it.is_proper())); //~ invariant
    if at < table.rest.len() {
        assert!(table.rest[at].is_proper()); //~ invariant
    }
    assert!(table.spare.is_some()); //~ partly
}

struct Moody(std::cell::Cell<u8>);

impl Order<u32> for Moody {
    fn le(&self, _: &u32, _: &u32) -> bool {
        self.0.replace(1) == 0
    }
}

struct Peeks<'a>(&'a mut Queue<u32, Natural>);

impl Drop for Peeks<'_> {
    fn drop(&mut self) {
        self.0.peek();
    }
}

fn main() {
    let mut queue = Queue::new(Natural);
    for word in std::env::args() {
        queue.push(word.len() as u32);
    }
    // More of main.
    let span = Span::of(1, *queue.peek().unwrap());
    span.last();
    let (buffer, look): (&Buffer<[u8]>, fn(_)) = (&Buffer::new(50, [1]), Buffer::made_as_another_type);
    look(buffer);
    let run: fn(&Table, usize) = through_fields;
    run(&Table { first: span, spare: None, rest: Vec::new() }, 0);
}
