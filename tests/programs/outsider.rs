// A crate outside the workspace.

pub use core;
pub use core::ops::Drop as Finish;
pub use Either::Left as Port;

pub enum Either {
    Left(u32),
    Right(u32),
}

pub unsafe trait Zeroable: Sized {
    fn zeroed() -> Self {
        unsafe { core::mem::zeroed() }
    }
}

pub trait Lookup {
    #[track_caller]
    fn look_up(&self, index: usize) -> u8;
}
