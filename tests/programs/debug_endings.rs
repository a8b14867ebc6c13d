//! As `debug_state.rs`, for code that panics or exits. Most of it need not run to be judged.

use std::cell::Cell;
use std::fmt;
use std::hint::black_box;

fn say() -> bool {
    println!("checked");
    true
}

fn with_an_effect(mut items: Vec<u8>) -> ! {
    debug_assert!(say()); //~ off
    debug_assert!(items.pop().is_some()); //~ off
    panic!("{items:?}")
}

fn without_debug_code(n: u8) -> ! {
    debug_assert!(n == 3); //~ on
    panic!("usage")
}

fn in_a_message(n: u8) -> u8 {
    debug_assert!(n == 1); //~ off
    n
}

fn on_debug_state(way: u8) {
    let mut steps = 0;
    if cfg!(debug_assertions) {
        steps += 1;
    }
    if way == 1 {
        debug_assert!(steps > 0); //~ off
        panic!("usage");
    }
    if way == 2 {
        panic!("{}", in_a_message(steps));
    }
    debug_assert!(way == 0); //~ on
}

struct Guard<'a>(&'a Cell<u8>);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        debug_assert!(self.0.get() == 1); //~ off
    }
}

fn while_unwinding(cell: &Cell<u8>) {
    let _guard = Guard(cell);
    if cfg!(debug_assertions) {
        cell.set(1);
    }
    panic!("usage");
}

struct Fault(u8);

impl fmt::Debug for Fault {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        debug_assert!(self.0 == 1); //~ off
        Ok(())
    }
}

fn unwrapped(value: Option<u8>) -> u8 {
    match value {
        Some(value) => value,
        None if cfg!(debug_assertions) => panic!("there is a value"),
        None => unsafe { std::hint::unreachable_unchecked() },
    }
}

fn quit_if(is_wanted: bool) {
    if is_wanted {
        std::process::exit(0);
    }
}

fn afterwards(n: u8) {
    debug_assert!(n == 7); //~ off
}

fn main() {
    debug_assert!(unwrapped(Some(2)) == 2); //~ on
    on_debug_state(black_box(0));
    match black_box(0) {
        1 => with_an_effect(vec![1]),
        2 => without_debug_code(3),
        3 => while_unwinding(&Cell::new(0)),
        4 => Err(Fault(cfg!(debug_assertions).into())).unwrap(),
        _ => {}
    }
    quit_if(cfg!(debug_assertions));
    debug_assert!(black_box(false)); //~ off
    afterwards(0);
}
