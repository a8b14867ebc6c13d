//! What `harden` has gained, for a terminal.

use std::collections::BTreeMap;

use super::layout::{BOLD, DIM, Screen, clipped, padded, styled};
use super::words;
use crate::figures::counted;
use crate::formats::plan::{HardeningSummary, OverheadPoint};
use crate::formats::report::{CheckReport, Mode, Report};

const MODES: [(Mode, &str); 4] = [
    (Mode::Proved, "proved"),
    (Mode::On, "on"),
    (Mode::Sampled, "sampled"),
    (Mode::Off, "off"),
];
const NAME_WIDTH: usize = 28;
const BAR_WIDTH: usize = 30;
/// So many of the checks that are not always on are listed.
const ROWS: usize = 8;

/// The modes by package, the checks that are not always on, and what other limits would give.
pub fn hardening(report: &Report, summary: &HardeningSummary, width: usize) -> String {
    let mut screen = Screen::new(width);
    let is_switch = |it: &&CheckReport| summary.switches.contains(&it.source.id);
    let checks = Vec::from_iter(report.checks.iter().filter(is_switch));
    if checks.is_empty() {
        screen.paragraph("", "This build has no debug check to switch on, so its hardened build is its release build.");
        return screen.finish();
    }
    let gained = checks.iter().filter(|it| it.mode() != Mode::Off).count();
    let chosen = summary.curve.iter().find(|it| it.limit == summary.limit);
    let headline = format!(
        "The hardened build has {gained} of {}, for an estimated {:.1}% more time than release.",
        counted(checks.len() as u64, "debug check"),
        chosen.map_or(0.0, |it| it.overhead),
    );
    screen.paragraph("", &styled(BOLD, &headline));
    by_package(&mut screen, &checks);
    not_always_on(&mut screen, &checks);
    if summary.curve.iter().any(|it| it.sampled + it.off > 0) {
        plot(&mut screen, summary);
    }
    screen.gap();
    screen.paragraph(
        "",
        "`cargo contract-prof build --hardened` builds it, and `compare --hardened` measures it.",
    );
    screen.finish()
}

fn by_package(screen: &mut Screen, checks: &[&CheckReport]) {
    let mut packages = BTreeMap::<_, Vec<&CheckReport>>::new();
    for check in checks {
        let source = &check.source;
        packages
            .entry((source.version.is_some(), &source.package, &source.version))
            .or_default()
            .push(check);
    }
    let row = |name: &str, cells: [String; 4], unreached: &str| {
        let cells = cells.map(|it| format!("{it:>9}")).concat();
        format!(
            "{}{cells}{unreached:>16}",
            padded(&clipped(name, NAME_WIDTH), NAME_WIDTH)
        )
    };
    screen.heading(&row(
        "package",
        MODES.map(|it| it.1.to_owned()),
        "on, unreached",
    ));
    for ((_, name, version), checks) in packages {
        let (unreached, others): (Vec<&CheckReport>, Vec<_>) = checks
            .into_iter()
            .partition(|it| it.cost.evaluations == 0 && it.mode() == Mode::On);
        let count = |(mode, _)| {
            others
                .iter()
                .filter(|it| it.mode() == mode)
                .count()
                .to_string()
        };
        let name = Vec::from_iter([name].into_iter().chain(version).cloned()).join(" ");
        screen.line(&row(&name, MODES.map(count), &unreached.len().to_string()));
    }
}

fn not_always_on(screen: &mut Screen, checks: &[&CheckReport]) {
    let listed = checks
        .iter()
        .filter_map(|it| Some((it, it.hardening.as_ref()?)));
    let mut listed =
        Vec::from_iter(listed.filter(|it| matches!(it.1.mode, Mode::Sampled | Mode::Off)));
    listed.sort_by_key(|it| it.0.cost.evaluations == 0);
    if !listed.is_empty() {
        screen.heading("Not always on");
    }
    for (check, hardening) in listed.iter().take(ROWS) {
        let how = match hardening.one_in {
            Some(one_in) => format!("Sampled once in {one_in}."),
            None => format!(
                "Off. {}",
                hardening.mode_reason.as_deref().unwrap_or_default()
            ),
        };
        let place = words::place(&check.source.position);
        let condition = words::one_line(&check.source.condition);
        screen.line(&clipped(&format!("{place}  {condition}"), screen.width));
        screen.paragraph("    ", &styled(DIM, &words::one_line(&how)));
    }
    if let Some(more @ 1..) = listed.len().checked_sub(ROWS) {
        screen.line(&format!("and {more} more, in contract-prof/harden.json"));
    }
}

fn plot(screen: &mut Screen, summary: &HardeningSummary) {
    screen.heading(&format!(
        "--overhead  {:<BAR_WIDTH$}    on  sampled  off",
        "reached checks"
    ));
    for OverheadPoint {
        limit,
        on,
        sampled,
        off,
        ..
    } in &summary.curve
    {
        let cells = |count: usize| count * BAR_WIDTH / (on + sampled + off).max(1);
        let (full, half) = (cells(*on), cells(on + sampled));
        let bar = "█".repeat(full) + &"▒".repeat(half - full) + &"·".repeat(BAR_WIDTH - half);
        let mark = if *limit == summary.limit {
            "  this plan"
        } else {
            ""
        };
        screen.line(&format!(
            "{limit:>10}  {bar}{on:>6}{sampled:>9}{off:>5}{mark}"
        ));
    }
}
