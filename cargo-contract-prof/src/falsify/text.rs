//! What `falsify` prints.

use anstyle::AnsiColor;

use super::contract::{Contract, Standing, Verdicts};
use crate::figures::counted;
use crate::ui;
use crate::view::layout::{BOLD, DIM, Screen, WARNING, padded, styled};
use crate::view::words::{kind, one_line, place};

const LEAD_WIDTH: usize = "  untouched  ".len();

/// One function's part of the output.
pub fn verdicts(contract: &Contract, verdicts: &Verdicts) -> String {
    let mut screen = Screen::new(ui::width());
    let lead = |word: &str, style| padded(&format!("  {}", styled(style, word)), LEAD_WIDTH);
    let indent = " ".repeat(LEAD_WIDTH);
    let own = &contract
        .postconditions
        .last()
        .expect("there is at least one")
        .position;
    let function = one_line(&contract.first().function);
    screen.line(&format!(
        "{}  {}",
        styled(BOLD, &function),
        styled(DIM, &place(own))
    ));
    for (check, standing) in contract.postconditions.iter().zip(&verdicts.standings) {
        let (word, style) = match standing {
            Standing::Proved => ("proved", AnsiColor::Green.on_default()),
            Standing::Refuted(_) => ("refuted", AnsiColor::Red.on_default().bold()),
            Standing::Untouched(_) => ("untouched", AnsiColor::Cyan.on_default()),
            Standing::Untried(_) => ("untried", AnsiColor::Yellow.on_default()),
        };
        let title = format!("{} {}", kind(check.kind), one_line(&check.condition));
        screen.paragraph(&lead(word, style), &title);
        match standing {
            Standing::Proved => {}
            Standing::Refuted(refutation) => {
                screen.line(&format!("{indent}by {}", refutation.arguments));
                let panic = refutation.panic.as_deref().map(one_line);
                let panic =
                    panic.map(|message| format!("for which the condition panics: {message}"));
                screen.paragraph(&indent, &panic.unwrap_or_default());
                screen.gap();
                (refutation.test.lines()).for_each(|line| screen.line(&format!("    {line}")));
                screen.gap();
            }
            Standing::Untouched(inputs) => {
                screen.paragraph(&indent, &format!("by {}", counted(*inputs, "input")));
            }
            Standing::Untried(why) => screen.paragraph(&indent, &one_line(why)),
        }
    }
    for (position, warning) in &verdicts.warnings {
        screen.paragraph(
            &lead("vacuous", WARNING),
            &format!("{}: {warning}", place(position)),
        );
    }
    for note in &verdicts.notes {
        screen.paragraph(&lead("note", BOLD), &one_line(note));
    }
    screen.gap();
    screen.finish()
}

/// A function's path as one word of a shell command.
pub fn shell_word(path: &str) -> String {
    match path
        .chars()
        .all(|it| it.is_alphanumeric() || "_:".contains(it))
    {
        true => path.to_owned(),
        false => format!("'{}'", path.replace('\'', r"'\''")),
    }
}

/// How many postconditions ended in each way.
#[derive(Debug, Default)]
pub struct Totals {
    pub refuted: u64,
    proved: u64,
    untouched: u64,
    untried: u64,
}

impl Totals {
    pub fn add(&mut self, verdicts: &Verdicts) {
        for standing in &verdicts.standings {
            *match standing {
                Standing::Proved => &mut self.proved,
                Standing::Refuted(_) => &mut self.refuted,
                Standing::Untouched(_) => &mut self.untouched,
                Standing::Untried(_) => &mut self.untried,
            } += 1;
        }
    }

    /// The lines that end the output.
    pub fn text(&self, seed: u64) -> String {
        let counts = [
            (self.refuted, "refuted"),
            (self.proved, "proved"),
            (self.untouched, "untouched"),
            (self.untried, "untried"),
        ];
        let all = counted(counts.iter().map(|(count, _)| count).sum(), "postcondition");
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts
            .map(|(count, word)| format!("{count} {word}"))
            .collect();
        let mut screen = Screen::new(ui::width());
        screen.paragraph("", &styled(BOLD, &format!("{all}: {}.", counts.join(", "))));
        if self.refuted > 0 {
            screen.paragraph("", "Paste each test into its function's module.");
        }
        if self.untouched > 0 {
            let advice = format!(
                "Untouched is evidence, not proof. A --seed other than {seed} gives other inputs."
            );
            screen.paragraph("", &advice);
        }
        screen.finish()
    }
}
