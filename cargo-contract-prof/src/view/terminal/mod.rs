//! The views for a terminal or a pipe. Colour never carries meaning alone.

mod costs;
pub mod layout;
mod list;
mod show;
mod summary;

pub use list::list;
pub use show::show;
pub use summary::summary;
