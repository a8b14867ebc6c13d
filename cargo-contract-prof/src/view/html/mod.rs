//! The report as one page that needs nothing else.
//!
//! All wording and arithmetic is done here. The page carries the outcome as JSON, and its script
//! only draws it, a screenful at a time, and never as markup.

mod model;

use crate::formats::report::{Report, SourceFiles};

/// `report --format html`.
pub fn html(report: &Report, files: &SourceFiles) -> String {
    let json = model::page(report, files).to_string();
    format!(
        include_str!("page.html"),
        style = include_str!("style.css"),
        script = concat!(
            include_str!("dom.js"),
            include_str!("address.js"),
            include_str!("histogram.js"),
            include_str!("plot.js"),
            include_str!("hardened.js"),
            include_str!("source.js"),
            include_str!("details.js"),
            include_str!("table.js"),
            include_str!("main.js"),
        ),
        // Without a `<`, nothing in the data can end its element.
        data = json.replace('<', "\\u003c"),
    )
}
