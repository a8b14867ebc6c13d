//! Walks the statements of a block, and records the passages among them.

use std::ops::Range;

use syn::visit;
use syn::{Block, Stmt};

use super::Scanner;
use crate::attribute::{Attribute, debug_words};
use crate::discover::context::{Context, Within};
use crate::discover::passage::{self, DebugCfg, Found};

impl<'ast> Scanner<'_, '_, 'ast> {
    /// `ends_temporaries` says that those of the block's value go no further than its end.
    pub(super) fn block(&mut self, block: &'ast Block, ends_temporaries: bool) {
        let is_local = |statement: &Stmt| matches!(statement, Stmt::Local(_));
        // Before 2024, the value's temporaries are dropped after the block's variables.
        let tail_is_terminated =
            self.edition >= 2024 || (ends_temporaries && !block.stmts.iter().any(is_local));
        // `cfg` may remove all that follows this one, which is then the block's value.
        let last = (block.stmts.iter()).rposition(|it| !passage::may_be_absent(it));
        let open_tail =
            last.filter(|&it| !tail_is_terminated && passage::leaves_temporaries(&block.stmts[it]));
        let terminated = match tail_is_terminated {
            true => block.stmts.len(),
            false => last.unwrap_or(0),
        };
        let outer = self.body.state.follows_tail;
        let follows_tail = |index| outer || open_tail.is_some_and(|tail| index > tail);
        let visit = |this: &mut Self, range: Range<usize>| {
            for index in range {
                this.body.state.follows_tail = follows_tail(index);
                this.statement(&block.stmts[index], index < terminated);
            }
        };
        let mut next = 0;
        for found in self.passages(&block.stmts, terminated) {
            let range = found.statements.clone();
            visit(self, next..range.start);
            next = range.end;
            self.body.state.follows_tail = follows_tail(range.start);
            let context = self.passage(found, &block.stmts[range.clone()]);
            self.within(context, |this| visit(this, range));
        }
        visit(self, next..block.stmts.len());
        self.body.state.follows_tail = outer;
    }

    /// Within a passage, another is worth a name only if it is repeated, or needs its own switch.
    fn passages(&self, statements: &[Stmt], terminated: usize) -> Vec<Found> {
        let within = self.context.within;
        if self.context.fixed().is_some() || self.context.is_guarded() {
            return Vec::new();
        }
        let mut found = passage::find(statements, terminated, &self.recorder.names.helpers);
        if within.is_some_and(|it| it.repeats == self.body.state.repeats) {
            found.retain(|it| it.guard.is_some());
        }
        found
    }

    /// Returns the context of its statements.
    fn passage(&mut self, mut found: Found, statements: &[Stmt]) -> Context {
        let (guard, words) = (found.guard.clone(), std::mem::take(&mut found.debug_words));
        let id = self.recorder.passage(&self.context, found, statements);
        self.enclose(id);
        if let Some(guard) = &guard {
            self.switch(id, guard, words, statements);
        }
        let mut context = self.context.clone();
        context.is_debug |= guard.is_some();
        context.within = Some(Within {
            passage: id,
            is_guarded: guard.is_some(),
            repeats: self.body.state.repeats,
        });
        context
    }

    fn statement(&mut self, statement: &'ast Stmt, is_terminated: bool) {
        let is_switched_whole = self.context.is_guarded();
        let guard = || {
            DebugCfg::of(statement)
                .ok()
                .flatten()
                .filter(|_| !is_switched_whole)
        };
        self.body.open(statement);
        match statement {
            Stmt::Macro(call) => self.under(&call.attrs, |this| {
                let check = this.macro_call(&call.mac, is_terminated || call.semi_token.is_some());
                if let Some((id, guard)) = check.zip(guard()) {
                    let words = debug_words(&Attribute::all(&call.attrs));
                    this.switch(id, &guard, words, std::slice::from_ref(statement));
                }
            }),
            Stmt::Local(local) => {
                self.under(&local.attrs, |this| visit::visit_local(this, local));
                if !is_switched_whole {
                    let value = local.init.as_ref().map(|init| &*init.expr);
                    let is_conditional = || passage::tests_debug(std::slice::from_ref(statement));
                    self.body.variables.bind(&local.pat, value, is_conditional);
                }
            }
            Stmt::Expr(expression, end) if is_terminated || end.is_some() => {
                self.terminated(expression)
            }
            _ => visit::visit_stmt(self, statement),
        }
        self.body.close();
    }
}
