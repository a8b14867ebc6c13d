//! The table that ends `run`.

use textwrap::core::display_width;

use super::costs::CostTable;
use super::layout::{BOLD, DIM, Screen, WARNING, clipped, padded, styled};
use crate::figures::{counted, estimate};
use crate::formats::report::{CheckReport, Report};
use crate::view::overview::{Totals, advice, costliest_left};
use crate::view::words;

/// The table that ends `run`, and `report --format text`. `rows` limits the checks shown.
pub fn summary(report: &Report, width: usize, rows: Option<usize>) -> String {
    let mut screen = Screen::new(width);
    let shown: Vec<&CheckReport> = match rows {
        Some(rows) => report
            .checks
            .iter()
            .filter(|check| is_news(check))
            .take(rows)
            .collect(),
        None => report.checks.iter().collect(),
    };
    if !shown.is_empty() {
        table(&mut screen, &shown, report.run_ns);
        let hidden = (report.checks.len() - shown.len()) as u64;
        if hidden > 0 {
            let more = counted(hidden, "more check");
            screen.line(&styled(
                DIM,
                &format!("and {more}: cargo contract-prof report"),
            ));
        }
    }

    // The conclusions come last, where a terminal leaves them in sight.
    screen.gap();
    for note in &report.notes {
        screen.paragraph(&styled(BOLD, "note: "), &words::one_line(note));
    }
    let warnings = report.checks.iter().flat_map(|check| {
        let place = words::place(&check.source.position);
        let vacuity = check.vacuity.iter();
        vacuity.map(move |warning| format!("{place}: {}", words::one_line(warning)))
    });
    for warning in warnings.take(rows.unwrap_or(usize::MAX)) {
        screen.paragraph(&styled(WARNING, "warning: "), &warning);
    }
    let totals = Totals::of(&report.checks);
    screen.gap();
    screen.paragraph("", &styled(BOLD, &totals.headline(report)));
    for detail in totals.details(report) {
        screen.paragraph("", &detail);
    }
    if let Some(check) = costliest_left(report) {
        next_step(&mut screen, check);
    }
    screen.finish()
}

fn is_news(check: &CheckReport) -> bool {
    check.cost.evaluations > 0 || !check.decisions.is_empty()
}

/// Each check takes two lines, or one where the terminal is wide enough.
fn table(screen: &mut Screen, checks: &[&CheckReport], run_ns: u64) {
    const SHORTEST_TITLE: usize = 32;
    let costs = CostTable::new(checks.iter().map(|check| &check.cost), run_ns);
    let names: Vec<_> = checks
        .iter()
        .map(|check| {
            (
                words::title(&check.source),
                words::place(&check.source.position),
            )
        })
        .collect();
    let (titles, places) = names
        .iter()
        .fold((0, 0), |(titles, places), (title, place)| {
            (
                display_width(title).max(titles),
                display_width(place).max(places),
            )
        });
    let beside = screen
        .width
        .saturating_sub(CostTable::WIDTH + places + 2)
        .min(titles);

    if beside >= SHORTEST_TITLE.min(titles) {
        let mut row = |title: &str, place: &str, figures: &str| {
            screen.line(&format!(
                "{}  {}{figures}",
                padded(title, beside),
                padded(place, places)
            ));
        };
        row(
            &styled(BOLD, "check"),
            &styled(BOLD, "place"),
            &costs.header(),
        );
        for (check, (title, place)) in checks.iter().zip(&names) {
            let figures = costs.row(&check.cost, &check.finding);
            row(&clipped(title, beside), &styled(DIM, place), &figures);
        }
    } else {
        screen.line(&costs.header());
        for (check, (title, place)) in checks.iter().zip(&names) {
            let room = screen.width.saturating_sub(display_width(place) + 2);
            let title = clipped(title, room.max(SHORTEST_TITLE / 2));
            screen.line(&format!("{title}  {}", styled(DIM, place)));
            screen.line(&costs.row(&check.cost, &check.finding));
        }
    }
}

fn next_step(screen: &mut Screen, check: &CheckReport) {
    let left = estimate(check.cost.remaining_ns(), 0, check.cost.below_resolution);
    let left = format!("Costliest left ({left}): ");
    let room = screen.width.saturating_sub(display_width(&left));
    screen.gap();
    screen.line(&(styled(BOLD, &left) + &clipped(&words::title(&check.source), room)));
    screen.paragraph("  ", &words::grounds(&check.finding));
    screen.paragraph("  ", &advice(check).unwrap_or_default());
    let place = words::place(&check.source.position);
    screen.line(&format!("  More: cargo contract-prof show {place}"));
}
