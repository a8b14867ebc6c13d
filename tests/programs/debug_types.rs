//! As `debug_state.rs`, for a check whose mere presence makes `bits` a `u8` in place of an `i32`.

macro_rules! one {
    () => {
        1
    };
}

fn main() {
    let mut bits = Vec::from([one!()]);
    #[cfg(debug_assertions)]
    assert!(bits[0] < 200u8); //~ off
    for _ in 0..9 {
        bits[0] <<= 1;
    }
    println!("{bits:?}");
    let count = std::env::args().count();
    debug_assert!(count == 1); //~ on
}
