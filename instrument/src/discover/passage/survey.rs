//! What must be known of all the code in a passage, at any depth.

use std::ops::Range;

use syn::visit::{self, Visit};
use syn::{Expr, Lifetime, Stmt};

use super::debug_cfg::is_cfg;
use crate::attribute::{Attribute, debug_words, debug_words_in};
use crate::tokens::{self, is_punct, is_word, trees};

#[derive(Default)]
pub struct Survey {
    /// Whether control may leave it other than by its end or a panic, or a macro in it may bind a
    /// name for the code after it.
    pub escapes: bool,
    /// Where its attributes and `cfg!` calls say `debug_assertions`.
    pub debug_words: Vec<Range<usize>>,
    /// Whether the arguments of another macro say so, where it cannot be edited.
    pub quotes_debug: bool,
    loops: usize,
    closures: usize,
}

impl Survey {
    pub fn of(statements: &[Stmt]) -> Self {
        let mut survey = Self::default();
        statements.iter().for_each(|it| survey.visit_stmt(it));
        survey
    }

    pub fn of_macro(call: &syn::Macro) -> Self {
        let mut survey = Self::default();
        survey.visit_macro(call);
        survey
    }

    fn note_escape(&mut self, escapes: bool) {
        self.escapes |= escapes && self.closures == 0;
    }

    fn note_jump(&mut self, label: &Option<Lifetime>) {
        self.note_escape(label.is_some() || self.loops == 0);
    }
}

impl Visit<'_> for Survey {
    fn visit_expr(&mut self, expression: &Expr) {
        let outer = (self.loops, self.closures);
        match expression {
            Expr::Return(_) | Expr::Try(_) | Expr::Await(_) | Expr::Yield(_) => {
                self.note_escape(true)
            }
            Expr::Break(jump) => self.note_jump(&jump.label),
            Expr::Continue(jump) => self.note_jump(&jump.label),
            Expr::ForLoop(it) => {
                self.visit_expr(&it.expr);
                it.attrs.iter().for_each(|it| self.visit_attribute(it));
                self.loops += 1;
                self.visit_block(&it.body);
                self.loops -= 1;
                return;
            }
            Expr::While(_) | Expr::Loop(_) => self.loops += 1,
            Expr::Closure(_) | Expr::Async(_) => self.closures += 1,
            _ => {}
        }
        visit::visit_expr(self, expression);
        (self.loops, self.closures) = outer;
    }

    fn visit_item(&mut self, _: &syn::Item) {}

    /// Its attributes only follow the type's declaration.
    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.visit_expr(&field.expr);
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let attributes = Attribute::all(std::slice::from_ref(attribute));
        self.debug_words.extend(debug_words(&attributes));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = trees(call.tokens.clone());
        let words = debug_words_in(&arguments);
        match is_cfg(call) {
            true => self.debug_words.extend(words),
            false => self.quotes_debug |= !words.is_empty(),
        }
        let jumps = tokens::any(&arguments, &|token| {
            let words = ["return", "break", "continue", "await"];
            is_punct(Some(token), '?') || words.iter().any(|it| is_word(Some(token), it))
        });
        self.note_escape(jumps || is_word(arguments.first(), "let"));
    }
}
