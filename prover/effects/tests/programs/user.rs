// Reaches the functions of `generic.rs` in every way but the plain one.

use dep::*;

static TABLE: [fn(); 1] = [in_static::<char>];

fn main() -> Result<(), Failure<f32>> {
    direct(1u8);
    direct(1u16);
    let pointer: fn() = as_pointer::<bool>;
    pointer();
    TABLE[0]();
    let _nested = vec![Some(Dropped(1i8))];
    let _boxed: Box<dyn Send> = Box::new(Dropped(1i16));
    [Compared(1i32)].contains(&Compared(1));
    println!("{}", Shown(1i64));
    let shape: &dyn Area = &Shape(1u32);
    shape.area();
    shape.describe();
    later::<u64>()();
    let _ = [1u8; 2][Position(1usize)];
    Array(Copied(1isize)).sum();
    let lend: fn(u8) -> &'static Copied<u128> = |_| &Copied(1);
    (0..1).map(lend).cloned().count();
    std::task::Waker::from(std::sync::Arc::new(Task(1f64))).wake();
    Err(Failure(1.0))
}
