//! The executable, on systems where call sites are not looked for.

use crate::probe::layout::STACK_DEPTH;

pub struct Executable;

impl Executable {
    pub fn find(&mut self) {}

    pub fn path(&self) -> &[u8] {
        b"program"
    }

    pub fn build_id(&self) -> &[u8] {
        &[]
    }

    pub fn return_addresses(&self, _frame: usize) -> [u64; STACK_DEPTH] {
        [0; STACK_DEPTH]
    }
}
