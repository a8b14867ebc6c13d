// No invariant is found for these loops, but they go round few times for a heap of a given size.

pub trait Order {
    fn less(&self, a: u32, b: u32) -> bool;
}

struct Natural;

impl Order for Natural {
    fn less(&self, a: u32, b: u32) -> bool {
        a < b
    }
}

/// Each parent has three children.
pub struct Heap<C> {
    items: Vec<u32>,
    order: C,
}

impl<C: Order> Heap<C> {
    fn is_valid(&self) -> bool {
        (1..self.items.len()).all(|at| !self.order.less(self.items[at], self.items[(at - 1) / 3]))
    }

    fn sift_up(&mut self, most_steps: usize) {
        let (mut at, mut steps) = (self.items.len() - 1, 0);
        while at > 0 && steps < most_steps {
            let parent = (at - 1) / 3;
            if !self.order.less(self.items[at], self.items[parent]) {
                break;
            }
            self.items.swap(at, parent);
            (at, steps) = (parent, steps + 1);
        }
    }

    /// Right for up to 39 items before it.
    pub fn push_into_small(&mut self, item: u32) {
        assert!(self.is_valid());
        self.items.push(item);
        self.sift_up(3);
        assert!(self.is_valid()); //~ range, up to 32
    }

    pub fn push_carelessly(&mut self, item: u32) {
        assert!(self.is_valid());
        self.items.push(item);
        self.sift_up(1);
        assert!(self.is_valid()); //~ kept
    }
}

fn main() {
    let mut heap = Heap { items: Vec::new(), order: Natural };
    for (item, _) in (0..).zip(std::env::args()) {
        heap.push_into_small(100 - item);
        heap.push_carelessly(item);
    }
}
