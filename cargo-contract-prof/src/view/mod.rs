//! Pure functions from results to text. Terminal text may hold ANSI styles: the caller prints it
//! through `anstream`, which strips them where colour is off.

use std::collections::BTreeMap;

use contract_prof_instrument::CheckId;

use crate::prune_file::PruneFile;
use crate::report::{CheckReport, Cost, Listing, Report, SourceFiles};

/// The table that ends `run`, and `report --format text`. `rows` limits the checks shown.
pub fn summary(report: &Report, _width: usize, rows: Option<usize>) -> String {
    let shown = report.checks.iter().take(rows.unwrap_or(usize::MAX));
    shown.map(|check| format!("{check:?}\n")).collect()
}

/// `show`: everything about one check.
pub fn show(_report: &Report, check: &CheckReport, _files: &SourceFiles, _width: usize) -> String {
    format!("{check:#?}\n")
}

/// `list --format text`.
pub fn list(listing: &Listing, _width: usize) -> String {
    format!("{listing:#?}\n")
}

/// `prune.md`. A check has no costs if it was last measured on another machine.
pub fn prune_markdown(file: &PruneFile, _costs: &BTreeMap<CheckId, Cost>) -> String {
    format!("{file:#?}\n")
}

/// `report --format html`.
pub fn html(_report: &Report, _files: &SourceFiles) -> String {
    String::new()
}

/// `report --format trace`.
pub fn chrome_trace(_report: &Report) -> String {
    String::new()
}

/// A time with its unit, such as `1.25 ms`.
pub fn duration(nanoseconds: f64) -> String {
    format!("{nanoseconds:.0} ns")
}
