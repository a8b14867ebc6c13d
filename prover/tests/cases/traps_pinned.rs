// A `&mut` to a pinned value does not keep raw pointers away from it.

pub struct Node {
    value: u32,
    own_value: *mut u32,
    _pinned: std::marker::PhantomPinned,
}

impl Node {
    pub fn poke(&mut self) {
        self.value = 1;
        assert!(self.value == 1); //~ body
        unsafe { *self.own_value = 2 };
        assert!(self.value == 1); //~ kept
    }
}
