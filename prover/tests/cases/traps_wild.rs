// Writes that reach a value which the writer was not given.

pub fn forged_reference(bytes: Vec<u8>, address: usize) {
    assert!(bytes[0] == 1);
    *unsafe { std::mem::transmute::<usize, &mut u8>(address) } = 2;
    assert!(bytes[0] == 1); //~ kept
}

pub union Pun {
    address: usize,
    pointer: *mut u8,
}

fn poke(address: usize) {
    unsafe { *Pun { address }.pointer = 2 }
}

pub fn below_a_union(bytes: Vec<u8>, address: usize) {
    assert!(bytes[0] == 1);
    poke(address);
    assert!(bytes[0] == 1); //~ uncovered
}

pub struct Poker(usize);

impl PartialEq for Poker {
    fn eq(&self, _: &Poker) -> bool {
        poke(self.0);
        true
    }
}

pub fn only_the_calls_that_can_get_there(bytes: Vec<u8>, pokers: &[Poker], text: &mut String) {
    assert!(bytes[0] == 1);
    text.capacity();
    assert!(bytes[0] == 1); //~ frame
    pokers.strip_prefix(pokers);
    assert!(bytes[0] == 1); //~ kept
}

pub struct Task {
    state: u32,
    own_state: *mut u32,
    future: Box<dyn std::future::Future<Output = ()>>,
}

pub fn pinned_by_a_stored_future(task: &mut Task) {
    task.state = 1;
    unsafe { *task.own_state = 2 };
    assert!(task.state == 1); //~ kept
}

pub fn not_pinned(count: &mut u32, elsewhere: *mut u32) {
    *count = 1;
    unsafe { *elsewhere = 2 };
    assert!(*count == 1); //~ body
}

pub mod repeat {
    pub(crate) fn main(count: u32) {
        assert!(count < 100); //~ partly
    }
}

pub fn subcommand() -> fn(u32) {
    repeat::main(1);
    repeat::main
}
