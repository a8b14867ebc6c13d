//! Numbers as people read them.

use crate::formats::report::Cost;

/// Stands in a column that has no figure.
pub const NONE: &str = "-";

/// A time with its unit, such as `1.25 ms`.
pub fn duration(nanoseconds: f64) -> String {
    three_digits(nanoseconds, &[" ns", " µs", " ms", " s"])
}

/// A time for a sentence, with its margin, or with a word that it is only an upper bound.
pub fn estimate(nanoseconds: u64, margin_ns: u64, is_upper_bound: bool) -> String {
    let time = duration(nanoseconds as f64);
    match margin_ns {
        _ if is_upper_bound => format!("at most {time}"),
        0 => time,
        _ => format!("{time} ± {}", duration(margin_ns as f64)),
    }
}

/// A count in a few characters, such as `1.2M`.
pub fn short_count(count: u64) -> String {
    three_digits(count as f64, &["", "k", "M", "G", "T", "P", "E"])
}

/// Each unit is a thousand of the one before.
fn three_digits(value: f64, units: &[&str]) -> String {
    if value.round() >= 1e3 && units.len() > 1 {
        return three_digits(value / 1e3, &units[1..]);
    }
    let scale = match value {
        ..10.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    format!("{}{}", (value * scale).round() / scale, units[0])
}

/// A count in full, such as `1,200,000`.
pub fn exact_count(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", exact_count(count / 1000), count % 1000),
    }
}

/// `1 check`, or `2,000 checks`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", exact_count(count))
}

/// A part of a whole. It reads 0% or 100% only when it is.
pub fn percent(part: u64, whole: u64) -> String {
    if whole == 0 {
        return NONE.to_owned();
    }
    match 100.0 * part as f64 / whole as f64 {
        0.0 => "0%".to_owned(),
        ..0.1 => "<0.1%".to_owned(),
        percent @ ..9.95 => format!("{percent:.1}%"),
        percent @ ..100.0 => format!("{:.0}%", percent.min(99.0)),
        _ => "100%".to_owned(),
    }
}

/// The columns of a table of costs. `≤` marks an upper bound.
pub struct Columns {
    pub evaluations: String,
    pub time: String,
    pub share: String,
    pub solver: String,
    pub break_even: String,
}

impl Columns {
    pub fn new(cost: &Cost, run_ns: u64) -> Self {
        let measured = |figure: String| {
            if cost.evaluations == 0 {
                NONE.to_owned()
            } else if cost.below_resolution && figure.starts_with(char::is_numeric) {
                format!("≤{figure}")
            } else {
                figure
            }
        };
        Columns {
            evaluations: short_count(cost.evaluations),
            time: measured(duration(cost.total_ns as f64)),
            share: measured(percent(cost.total_ns, run_ns)),
            solver: match cost.solver_ns {
                0 => NONE.to_owned(),
                spent => duration(spent as f64),
            },
            break_even: cost.break_even_calls.map_or(NONE.to_owned(), short_count),
        }
    }
}
