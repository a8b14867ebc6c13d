//! Pure functions from results to text. Terminal text may hold ANSI styles: the caller prints it
//! through `anstream`, which strips them where colour is off.

mod distribution;
mod explanation;
mod hardening;
mod html;
mod markdown;
mod overview;
mod terminal;
#[cfg(test)]
mod tests;
mod trace;
pub mod words;

pub use explanation::facts;
pub use hardening::hardening;
pub use html::html;
pub use markdown::prune_markdown;
pub use terminal::{layout, list, show, summary};
pub use trace::chrome_trace;
