//! The HTML report, used as a reader would.

use serde_json::{Value, json};

use super::browser::{Window, visit};
use super::sample;
use crate::formats::plan::{HardeningSummary, OverheadPoint};
use crate::formats::report::{Hardening, Mode, Report, SourceFiles};

const WIDE: Window = Window {
    width: 1400,
    hash: "",
};

#[track_caller]
fn expect(report: (Report, SourceFiles), window: Window, steps: &str, expected: Value) {
    if let Some(seen) = visit(report, window, steps) {
        assert_eq!(seen, expected, "{seen:#}");
    }
}

#[test]
fn the_address_holds_the_view_through_back_and_forward() {
    let steps = r##"
        const state = () => [location.hash, control("filter").value, all(".check").length, all(".details").length];
        const seen = { links: all(".check .link").filter((it) => it.checkVisibility()).length };
        choose("filter", "ren");
        choose("filter", "render");
        click(".name button", "n % 2");
        click("th button", "Place");
        seen.chosen = state();
        seen.link = all(".check .link")[0].getAttribute("href");
        await travel(-2);
        seen.back = state();
        await travel(-1);
        seen.start = state();
        await travel(2);
        seen.forward = state();
        return seen;"##;
    let expected = json!({
        "links": 5,
        "chosen": ["#check=0000000000000007&filter=render&sort=place&order=ascending", "render", 2, 1],
        "link": "#check=0000000000000007",
        "back": ["#filter=render", "render", 2, 0],
        "start": ["", "", 5, 0],
        "forward": ["#check=0000000000000007&filter=render", "render", 2, 1],
    });
    expect(sample::report(), WIDE, steps, expected);
}

#[test]
fn a_shared_address_opens_its_check_and_an_unknown_id_gets_a_message() {
    let steps = r##"
        const state = () => [texts(".details h3 code"), byId("message").hidden || byId("message").textContent.split(".")[0]];
        const seen = { shared: state(), verdict: control("verdict").value, focus: document.activeElement.id };
        for (const id of ["0000000000000002", "<b>nonsense"]) {
            location.hash = id;
            await new Promise((arrived) => addEventListener("hashchange", arrived));
            seen[id] = state();
        }
        return seen;"##;
    let window = Window {
        hash: "#check=0000000000000007&verdict=needed",
        ..WIDE
    };
    let expected = json!({
        "shared": [["render"], true],
        "verdict": "needed",
        "focus": "open-0000000000000007",
        "0000000000000002": [["search"], true],
        "<b>nonsense": [[], "This report has no check with the id <b>nonsense"],
    });
    expect(sample::report(), window, steps, expected);
}

#[test]
fn nothing_is_cut_off_at_any_width() {
    let steps = r##"
        all(".name button").forEach((button) => button.click());
        const edge = byId("checks").parentElement.getBoundingClientRect().right;
        const cut = all("#checks *").filter((it) => it.getBoundingClientRect().right > edge);
        const shown = (selector) => all(selector).filter((it) => it.checkVisibility()).length;
        return {
            width: innerWidth,
            cut: cut.map((it) => it.outerHTML.slice(0, 80)),
            scrolls: document.documentElement.scrollWidth > innerWidth,
            shown: [".verdict .badge", ".check [data-label=Solver]", ".details"].map(shown),
        };"##;
    for width in [700, 1024, 1400] {
        let expected = json!({ "width": width, "cut": [], "scrolls": false, "shown": [6, 6, 6] });
        expect(
            sample::with_dependency(),
            Window { width, ..WIDE },
            steps,
            expected,
        );
    }
}

#[test]
fn a_histogram_has_axes_counts_and_its_call_sites_on_one_scale() {
    let steps = r##"
        click(".name button", "is_sorted");
        const height = (selector) => all(selector).reduce((sum, it) => sum + it.height.baseVal.value, 0);
        const seen = {
            titles: texts(".histogram .title"),
            ticks: texts(".count-tick"),
            labelled: all(".histogram .count").length === all(".bar.whole").length,
            key: texts(".key li"),
            shares: [".bar.series0", ".bar.series1"].map((it) => (height(it) / height(".bar.whole")).toFixed(1)),
            tabled: all(".counts td:nth-child(2)").reduce((sum, it) => sum + Number(it.textContent.replace(",", "")), 0),
        };
        all(".histogram input")[0].click();
        seen.logTicks = texts(".count-tick");
        return seen;"##;
    let expected = json!({
        "titles": ["time of one evaluation (log scale)", "evaluations"],
        "ticks": ["0", "20k", "40k", "60k"],
        "labelled": true,
        "key": ["all calls", "src/main.rs:15", "src/main.rs:16"],
        "shares": ["0.9", "0.1"],
        "tabled": 100_000,
        "logTicks": ["1", "10", "100", "1k", "10k", "100k"],
    });
    expect(sample::report(), WIDE, steps, expected);
}

#[test]
fn a_prune_can_be_reviewed_fact_by_fact() {
    let steps = r##"
        const marked = () => [control("file").value, texts("#lines .marked .number")[0].trim()];
        click(".name button", "summarize");
        const seen = { followed: marked() };
        click(".name button", "is_sorted");
        seen.facts = texts(".details .facts li");
        click(".details .facts a", ":14");
        seen.line = marked();
        seen.isFocused = document.activeElement.classList.contains("marked");
        seen.key = texts("#source .diff-key")[0].includes("stands for generated code");
        choose("file", "src/main.rs");
        choose("excerpt", "rewrites");
        seen.diff = texts("#lines .line code");
        return seen;"##;
    let expected = json!({
        "followed": ["rope@1.2.0/src/tree/node/internal.rs", "3"],
        "facts": ["main sorts table. src/main.rs:14"],
        "line": ["src/main.rs", "14"],
        "isFocused": true,
        "key": true,
        "diff": ["    search(&table, 7);", "    search/* skips `is_sorted(values)` */ (&table, 7);"],
    });
    expect(sample::with_dependency(), WIDE, steps, expected);
}

#[test]
fn the_plot_holds_every_check_that_cost_solver_time_and_tab_reaches_it() {
    let steps = r##"
        const markers = all("#plot .marker");
        const circles = all("#plot circle").map((it) => [it.cx, it.cy, it.r].map((length) => length.baseVal.value));
        const touch = (a, b) => a !== b && Math.hypot(a[0] - b[0], a[1] - b[1]) < a[2] + b[2];
        const seen = {
            overlap: circles.some((a) => circles.some((b) => touch(a, b))),
            explained: texts("#plot figcaption")[0].includes("never ran"),
            reachable: markers.every((it) => it.tabIndex === 0),
            listed: 0,
        };
        for (const marker of markers) {
            marker.dispatchEvent(new FocusEvent("focus"));
            seen.listed += all("#readout a").length;
        }
        choose("verdict", "pruned");
        markers.find((it) => it.querySelector("text")).dispatchEvent(new MouseEvent("click", { cancelable: true }));
        document.activeElement.click();
        seen.opened = all(".details").length;
        return seen;"##;
    let expected = json!({ "overlap": false, "explained": true, "reachable": true, "listed": 40, "opened": 1 });
    expect(sample::large_report(40), WIDE, steps, expected);
}

#[test]
fn the_table_sorts_filters_and_groups_and_keeps_conditions_as_text() {
    let steps = r##"
        const seen = { groups: texts(".package") };
        choose("group", "none");
        click(".name button", "img");
        const blanks = () => texts(".check [data-label=Break-even]").map((it) => it === "-");
        click("th button", "Break-even");
        seen.descending = blanks();
        click("th button", "Break-even");
        seen.ascending = blanks();
        seen.stillOpen = all(".details").length;
        seen.images = all("img").length;
        const found = (words) => (choose("filter", words), texts(".name code"));
        seen.found = ["IMG render", "vectorised", "debug_assert_eq!", "read_input"].flatMap(found);
        choose("filter", "no such thing");
        seen.hint = byId("no-matches").checkVisibility();
        click("#clear");
        choose("package", "rope@1.2.0");
        seen.matches = texts("#matches");
        dispatchEvent(new KeyboardEvent("keydown", { key: "/" }));
        seen.focus = document.activeElement.id;
        return seen;"##;
    let summary = "self.summary == self.summarize()";
    let expected = json!({
        "groups": ["demo", "rope@1.2.0"],
        "descending": [false, false, false, true, true, true],
        "ascending": [false, false, false, true, true, true],
        "stillOpen": 1,
        "images": 0,
        "found": [sample::AWKWARD, summary, summary, "is_sorted(values)"],
        "hint": true,
        "matches": ["1 of 6"],
        "focus": "filter",
    });
    expect(sample::with_dependency(), WIDE, steps, expected);
}

#[test]
fn a_hardened_build_shows_its_modes_and_what_other_limits_would_give() {
    let (mut report, files) = sample::with_dependency();
    let check = &mut report.checks[2];
    check.hardening = Some(Hardening {
        mode: Mode::Sampled,
        one_in: Some(64),
        mode_reason: None,
    });
    let point = |limit, on, sampled| OverheadPoint {
        limit,
        overhead: limit / 2.0,
        on,
        sampled,
        off: 0,
    };
    report.hardened = Some(HardeningSummary {
        limit: 3.0,
        switches: [check.source.id].into(),
        curve: vec![point(3.0, 0, 1), point(20.0, 1, 0)],
    });
    let steps = r##"
        choose("filter", "sampled");
        click(".name button");
        return [...texts(".tally p"), texts(".details p").find((it) => it.includes("hardened"))];"##;
    let expected = json!([
        "rope@1.2.0: 1 sampled",
        "at most 3% (this plan), adds about 1.5%: 1 sampled",
        "at most 20%, adds about 10.0%: 1 on",
        "In the hardened build it is evaluated about once in 64 times.",
    ]);
    expect((report, files), WIDE, steps, expected);
}

#[test]
fn ten_thousand_checks_are_drawn_a_page_at_a_time() {
    let steps = r##"
        const seen = { small: all("*").length < 20000, matches: texts("#matches") };
        click(".more");
        seen.rows = all(".check").length;
        seen.focus = all(".name button").indexOf(document.activeElement);
        location.hash = page.checks.at(-1).id;
        await new Promise((arrived) => addEventListener("hashchange", arrived));
        seen.opened = texts(".details h3 code");
        seen.source = texts("#lines .marked code")[0].startsWith("const fn half");
        return seen;"##;
    let expected = json!({
        "small": true,
        "matches": ["10,000 of 10,000"],
        "rows": 200,
        "focus": 100,
        "opened": ["half"],
        "source": true,
    });
    expect(sample::large_report(10_000), WIDE, steps, expected);
}
