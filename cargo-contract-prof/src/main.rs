//! The `cargo contract-prof` command.

mod profile;
mod prune_file;
mod report;
mod view;

fn main() {}
