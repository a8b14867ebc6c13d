//! The columns that checks and call sites share.

use textwrap::core::display_width;

use super::layout::{ACCENT, BOLD, outcome, padded, styled};
use crate::figures::Columns;
use crate::formats::report::{Cost, Finding};
use crate::view::distribution::{Axis, heights};

/// Rows of figures, whose small histograms have one axis.
pub struct CostTable {
    axis: Axis,
    run_ns: u64,
}

impl CostTable {
    /// The widest row.
    pub const WIDTH: usize = 80;
    const BINS: usize = 10;

    pub fn new<'a>(rows: impl Iterator<Item = &'a Cost>, run_ns: u64) -> Self {
        let axis = Axis::covering(rows.flat_map(|cost| &cost.histogram), Self::BINS);
        CostTable { axis, run_ns }
    }

    pub fn header(&self) -> String {
        let figures = ["evals", "time", "share", "solver", "break-even"];
        styled(BOLD, &self.align(figures, &self.axis.extent(), "verdict"))
    }

    pub fn row(&self, cost: &Cost, finding: &Finding) -> String {
        self.figures(cost, &outcome(finding))
    }

    pub fn figures(&self, cost: &Cost, verdict: &str) -> String {
        const BLOCKS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let counts = self.axis.count(&cost.histogram);
        let bars: String = heights(&counts, 8).map(|height| BLOCKS[height]).collect();
        let Columns {
            evaluations,
            time,
            share,
            solver,
            break_even,
        } = Columns::new(cost, self.run_ns);
        let figures = [&evaluations, &time, &share, &solver, &break_even].map(String::as_str);
        self.align(figures, &styled(ACCENT, &bars), verdict)
    }

    fn align(&self, figures: [&str; 5], spread: &str, verdict: &str) -> String {
        let [evaluations, time, share, solver, break_even] = figures;
        let spread = padded(spread, Self::BINS.max(display_width(&self.axis.extent())));
        format!(
            "{evaluations:>9} {time:>9} {share:>6}  {spread} {solver:>8} {break_even:>10}  {verdict}"
        )
    }
}
