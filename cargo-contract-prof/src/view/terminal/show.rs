//! Everything about one check.

use super::costs::CostTable;
use super::layout::{ACCENT, BOLD, DIM, Screen, WARNING, clipped, outcome, styled};
use crate::figures::counted;
use crate::formats::report::{Bucket, CheckReport, Report, SourceFiles};
use crate::view::distribution::{Axis, heights, percentiles, shares};
use crate::view::explanation::explanations;
use crate::view::overview::advice;
use crate::view::words;

/// `show`: everything about one check.
pub fn show(report: &Report, check: &CheckReport, files: &SourceFiles, width: usize) -> String {
    let mut screen = Screen::new(width);
    let source = &check.source;
    screen.paragraph("", &styled(BOLD, &words::title(source)));
    let (function, place) = (
        words::one_line(&source.function),
        words::place(&source.position),
    );
    screen.paragraph("  ", &format!("in {function}, at {place}"));
    if let Some(file) = files.get(&source.position.file) {
        snippet(&mut screen, &file.original, source.position.line as usize);
    }

    screen.gap();
    screen.line(&(styled(BOLD, "Verdict: ") + &outcome(&check.finding)));
    verdict(&mut screen, check);
    if check.cost.evaluations > 0 || check.cost.solver_ns > 0 {
        screen.heading("Cost");
        screen.paragraph("  ", &words::overhead(&check.cost, report.run_ns));
        screen.paragraph("  ", &words::payoff(&check.cost));
        histogram(&mut screen, &check.cost.histogram);
    }
    if !check.sites.is_empty() {
        call_sites(&mut screen, check, report.run_ns);
    }
    screen.finish()
}

fn snippet(screen: &mut Screen, source: &str, line: usize) {
    const BEFORE: usize = 2;
    const AFTER: usize = 4;
    let digits = (line + AFTER).to_string().len();
    let lines = (1..=line + AFTER).zip(source.lines());
    screen.gap();
    for (number, text) in lines.skip(line.saturating_sub(BEFORE + 1)) {
        let text = clipped(
            &words::printable(text),
            screen.width.saturating_sub(digits + 5),
        );
        let (mark, style) = if number == line {
            ('>', ACCENT)
        } else {
            (' ', DIM)
        };
        let gutter = styled(style, &format!("{mark} {number:digits$} |"));
        screen.line(&format!("{gutter} {text}"));
    }
}

fn verdict(screen: &mut Screen, check: &CheckReport) {
    for explanation in explanations(check) {
        screen.paragraph("  ", &explanation.text);
        for invariant in &explanation.invariants {
            screen.paragraph("    invariant: ", invariant);
        }
        for fact in &explanation.facts {
            let place = fact
                .position
                .as_ref()
                .map(|it| format!(" ({})", words::place(it)));
            screen.paragraph(
                "    - ",
                &format!("{}{}", fact.text, place.unwrap_or_default()),
            );
        }
    }
    screen.paragraph("  ", &advice(check).unwrap_or_default());
    for warning in &check.vacuity {
        screen.paragraph(&styled(WARNING, "  warning: "), &words::one_line(warning));
    }
}

fn histogram(screen: &mut Screen, buckets: &[Bucket]) {
    const ROWS: usize = 14;
    const LONGEST_BAR: usize = 50;
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    if buckets.is_empty() {
        return;
    }
    let axis = Axis::covering(buckets, ROWS);
    let counts = axis.count(buckets);
    let samples = counted(buckets.iter().map(|it| it.samples).sum(), "sample");
    screen.heading(&format!("Time of one evaluation ({samples}, log scale)"));

    let room = screen.width.saturating_sub(24).min(LONGEST_BAR);
    let lengths = heights(&counts, 8 * room as u64);
    for ((label, length), share) in axis.labels().iter().zip(lengths).zip(shares(&counts)) {
        let bar = styled(ACCENT, &("█".repeat(length / 8) + EIGHTHS[length % 8]));
        screen.line(&format!("  ≤{label:>7} |{bar} {share}"));
    }
    screen.paragraph("  ", &percentiles(buckets));
}

fn call_sites(screen: &mut Screen, check: &CheckReport, run_ns: u64) {
    let costs = CostTable::new(check.sites.iter().map(|site| &site.cost), run_ns);
    screen.heading("Call sites (figures estimated from the samples)");
    screen.line(&costs.header());
    for site in &check.sites {
        screen.line(&format!("  {}", words::place(&site.position)));
        screen.line(&costs.row(&site.cost, &site.finding));
        if site.finding != check.finding {
            screen.paragraph("    ", &words::grounds(&site.finding));
        }
    }
    if let Some(cost) = &check.unplaced {
        screen.line("  callers that the samples do not show");
        screen.line(&costs.figures(cost, ""));
    }
}
