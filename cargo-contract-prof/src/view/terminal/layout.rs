//! Styled text, fitted to a width.

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use crate::formats::report::{Finding, Verdict};
use crate::view::words;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

/// A verdict with its rule, in the verdict's colour.
pub fn outcome(finding: &Finding) -> String {
    let style = match finding.verdict {
        Verdict::Pruned | Verdict::Guarded => AnsiColor::Green.on_default(),
        Verdict::Effectful | Verdict::Unknown => AnsiColor::Yellow.on_default(),
        Verdict::Needed => Style::new(),
        Verdict::NotAmortized | Verdict::Unreached | Verdict::Inactive => DIM,
    };
    styled(style, &words::outcome(finding))
}

/// Plain text, cut to a width with an ellipsis.
pub fn clipped(text: &str, width: usize) -> String {
    if display_width(text) <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let kept = text.chars().take_while(|letter| {
        used += display_width(letter.encode_utf8(&mut [0; 4]));
        used <= width
    });
    kept.chain(['…']).collect()
}

/// Styled text with spaces after it, up to a width.
pub fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(display_width(text)))
}

/// Lines of output.
pub struct Screen {
    text: String,
    pub width: usize,
}

impl Screen {
    pub fn new(width: usize) -> Self {
        Screen {
            text: String::new(),
            width,
        }
    }

    pub fn line(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    /// An empty line, unless there is one already.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, heading: &str) {
        self.gap();
        self.line(&styled(BOLD, heading));
    }

    /// Wraps at spaces only, so that paths and flags can be copied. Empty text adds nothing.
    pub fn paragraph(&mut self, lead: &str, text: &str) {
        /// Longer lines of prose are hard to read.
        const WIDEST: usize = 100;
        if text.is_empty() {
            return;
        }
        let indent = " ".repeat(display_width(lead));
        let options = Options::new(self.width.min(WIDEST))
            .initial_indent(lead)
            .subsequent_indent(&indent)
            .word_splitter(WordSplitter::NoHyphenation)
            .break_words(false);
        self.line(&textwrap::fill(text, options));
    }

    pub fn finish(self) -> String {
        self.text
    }
}
