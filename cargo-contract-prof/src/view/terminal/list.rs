//! The checks in the sources.

use super::layout::{BOLD, DIM, Screen, styled};
use crate::figures::{counted, exact_count};
use crate::formats::report::Listing;
use crate::view::words;

/// `list --format text`: each check's line starts with the place that `show` takes.
pub fn list(listing: &Listing, width: usize) -> String {
    let mut screen = Screen::new(width);
    let by_function = listing
        .checks
        .chunk_by(|a, b| (&a.position.file, &a.function) == (&b.position.file, &b.function));
    for checks in by_function {
        screen.line(&styled(BOLD, &words::one_line(&checks[0].function)));
        let mut checks: Vec<_> = checks.iter().collect();
        checks.sort_by_key(|check| (check.position.line, check.kind as u8));
        for check in checks {
            let place = format!("  {}  ", words::place(&check.position));
            let test = if check.in_test_code { " (test)" } else { "" };
            screen.paragraph(&styled(DIM, &place), &(words::title(check) + test));
            if let Some(reason) = &check.unprobed {
                screen.paragraph("    not measured: ", &words::one_line(reason));
            }
        }
    }

    let total = counted(listing.checks.len() as u64, "check");
    screen.gap();
    match listing
        .checks
        .iter()
        .filter(|check| check.unprobed.is_some())
        .count()
    {
        0 => screen.line(&format!("{total}.")),
        unprobed => screen.line(&format!(
            "{total}, {} not measured.",
            exact_count(unprobed as u64)
        )),
    }
    screen.finish()
}
