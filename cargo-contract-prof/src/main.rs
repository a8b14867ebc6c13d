//! The `cargo contract-prof` command.

fn main() {}
