// The first type of each use that `user.rs` makes of each function.

pub fn direct<T>(_: T) { //~ [u16 u8]
    inner::<T>()
}
fn inner<T>() {} //~ [u16 u8]
pub fn unused<T>() { unused_inner::<T>() } //~ []
fn unused_inner<T>() {} //~ []
pub fn as_pointer<T>() {} //~ [bool]
pub fn in_static<T>() {} //~ [char]
fn on_drop<T>() {} //~ [i16 i8]
fn on_compare<T>() {} //~ [i32]
fn on_format<T>() {} //~ [i64]
fn on_dyn<T>() {} //~ [u32]
fn on_provided<T: ?Sized>() {} //~ [dep::Shape<u32>]
fn in_closure<T>() {} //~ [u64]
fn on_exit<T>() {} //~ [f32]
fn on_wake<T>() {} //~ [f64]
fn on_clone<T>() {} //~ []
fn on_result<T>() {} //~ [u128]
fn on_operator<T>() {} //~ []
fn on_index<T>() {} //~ [usize]
fn on_element<T>() {} //~ [isize]

pub struct Dropped<T>(pub T);
pub struct Compared<T>(pub T);
pub struct Shown<T>(pub T);
pub struct Shape<T>(pub T);

impl<T> Drop for Dropped<T> {
    fn drop(&mut self) {
        on_drop::<T>()
    }
}

impl<T> PartialEq for Compared<T> {
    fn eq(&self, _: &Self) -> bool {
        on_compare::<T>();
        true
    }
}

impl<T> Clone for Compared<T> {
    fn clone(&self) -> Self {
        on_clone::<T>();
        todo!()
    }
}

impl<T> std::fmt::Display for Shown<T> {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        Ok(on_format::<T>())
    }
}

pub struct Copied<T>(pub T);

impl<T> Clone for Copied<T> {
    fn clone(&self) -> Self {
        on_result::<T>();
        todo!()
    }
}

pub struct Failure<T>(pub T);
pub struct Task<T>(pub T);

impl<T> std::fmt::Debug for Failure<T> {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        Ok(on_exit::<T>())
    }
}

impl<T> std::task::Wake for Task<T> {
    fn wake(self: std::sync::Arc<Self>) {
        on_wake::<T>()
    }
}

pub trait Area {
    fn area(&self);

    fn describe(&self) {
        on_provided::<Self>()
    }
}

impl<T> Area for Shape<T> {
    fn area(&self) {
        on_dyn::<T>()
    }
}

pub fn later<T>() -> impl Fn() {
    || in_closure::<T>()
}

impl<T> std::ops::AddAssign for Compared<T> {
    fn add_assign(&mut self, _: Self) {
        on_operator::<T>()
    }
}

pub struct Position<T>(pub T);

impl<T> std::ops::Index<Position<T>> for [u8] {
    type Output = u8;

    fn index(&self, _: Position<T>) -> &u8 {
        on_index::<T>();
        &0
    }
}

pub struct Array<S>(pub S);

pub trait Raw {
    type Element;
}
pub trait Data: Raw {}

impl<T> Raw for Copied<T> {
    type Element = T;
}
impl<T> Data for Copied<T> {}

impl<A, S: Data<Element = A>> Array<S> {
    pub fn sum(self) {
        on_element::<A>()
    }
}
