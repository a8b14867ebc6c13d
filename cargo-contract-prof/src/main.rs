//! The `cargo contract-prof` command.

mod prune_file;
mod report;
mod view;

fn main() {}
