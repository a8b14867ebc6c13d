//! Records passages, and how a debug check is switched on in a release build.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Expr, Stmt, UnOp};

use super::{Found, Recorder};
use crate::dialect::asserts::Assert;
use crate::discover::context::Context;
use crate::discover::passage::{self, Helpers};
use crate::discover::paths::last_name;
use crate::discover::statements::without_attributes;
use crate::layout::{DebugOnly, Form, Passage, Switch};
use crate::tokens::{self, is_punct, trees};
use crate::{CheckId, CheckKind};

/// More would not fit any listing.
const MAX_CONDITION_CHARACTERS: usize = 100;

impl Recorder<'_> {
    pub fn passage(
        &mut self,
        context: &Context,
        found: passage::Found,
        statements: &[Stmt],
    ) -> CheckId {
        let each: Vec<_> = statements
            .iter()
            .map(|it| trees(it.to_token_stream()))
            .collect();
        let written = each.concat();
        let code: Vec<_> = each
            .iter()
            .flat_map(|it| without_attributes(it))
            .cloned()
            .collect();
        let debug = match found.guard {
            Some(guard) if guard.is_attribute => Some(DebugOnly::Attribute(guard.predicate)),
            Some(guard) => Some(DebugOnly::Test(guard.predicate)),
            None => found.is_debug.then_some(DebugOnly::Assertions),
        };
        let needs_semicolon = !is_punct(written.last(), ';');
        let last = without_attributes(&each[each.len() - 1]);
        let may_have_value = needs_semicolon && statements.last().is_some_and(may_end_in_macro);
        let calls = statements.iter().zip(&each);
        let calls = calls.filter(|(it, _)| lone_macro(std::slice::from_ref(it)).is_some());
        let form = Form::Passage(Passage {
            range: tokens::range(&written),
            needs_semicolon,
            doubtful_unit: may_have_value.then(|| tokens::range(last).start),
            macro_calls: calls.map(|(_, written)| tokens::range(written)).collect(),
            bindings: found.bindings,
            debug,
        });
        let call = lone_macro(statements);
        let macro_name = call.map(|call| last_name(&call.path));
        // The use of a macro that is named like an assertion is described and named as one.
        let assertion = (macro_name.as_deref().and_then(Assert::named).zip(call))
            .map(|(assert, call)| assert.condition(&trees(call.tokens.clone())));
        let found = Found {
            kind: CheckKind::Assert,
            label: assertion.is_none().then_some("passage"),
            condition: assertion
                .unwrap_or_else(|| describe(statements, &code, &self.names.helpers)),
            macro_name,
            start: code[0].span(),
            form,
            is_debug: found.is_debug,
            fixed: None,
        };
        let id = self.check(context, found);
        (self.inventory.checks.entry(id)).and_modify(|check| shorten(&mut check.condition));
        id
    }

    /// Records the value that only a debug build computes, in the branch that `test` guards.
    pub fn checked_value(&mut self, context: &Context, test: &syn::Macro, value: &Expr) {
        let code = trees(value.to_token_stream());
        let found = Found {
            kind: CheckKind::Assert,
            label: Some("value"),
            condition: tokens::text(&code),
            macro_name: None,
            start: code[0].span(),
            form: Form::Value {
                range: tokens::range(&code),
                test: tokens::range(&trees(test.to_token_stream())),
            },
            is_debug: true,
            fixed: None,
        };
        self.check(context, found);
    }

    /// Says that a check is switched on by making these words true. If an attribute hides it from
    /// a release build, it `mentions` names that such a build may lack.
    pub fn switch(
        &mut self,
        id: CheckId,
        debug_words: Vec<Range<usize>>,
        mentions: &BTreeSet<String>,
    ) {
        let functions = self.names.debug_functions_for(mentions);
        let switch = functions.map(|functions| {
            let theirs = functions.iter().flat_map(|function| {
                (function.debug_words.iter()).map(|it| (function.file.clone(), it.clone()))
            });
            let own = debug_words.into_iter().map(|it| (self.file.clone(), it));
            Switch {
                debug_words: own.chain(theirs).collect(),
                functions: functions
                    .iter()
                    .map(|it| (it.file.clone(), it.range.clone()))
                    .collect(),
            }
        });
        let place = self.inventory.layout.checks.get_mut(&id);
        place.expect("it was recorded").switch =
            switch.map_err(|name| format!("it names `{name}`, which a release build lacks"));
    }

    /// Takes away a check's switch, if it has one.
    pub fn keep_off(&mut self, id: CheckId, reason: String) {
        let place = self.inventory.layout.checks.get_mut(&id);
        if let Some(place) = place.filter(|place| place.switch.is_ok()) {
            place.switch = Err(reason);
        }
    }
}

/// Whether a macro may supply a statement's value.
fn may_end_in_macro(statement: &Stmt) -> bool {
    match statement {
        Stmt::Macro(call) => call.semi_token.is_none(),
        Stmt::Expr(Expr::ForLoop(_) | Expr::While(_), _) => false,
        Stmt::Expr(Expr::If(it), _) if it.else_branch.is_none() => false,
        Stmt::Expr(Expr::Block(it), None) => it.block.stmts.last().is_some_and(may_end_in_macro),
        Stmt::Expr(_, end) => end.is_none(),
        Stmt::Local(_) | Stmt::Item(_) => false,
    }
}

fn lone_macro(statements: &[Stmt]) -> Option<&syn::Macro> {
    match statements {
        [Stmt::Macro(call)] => Some(&call.mac),
        [Stmt::Expr(Expr::Macro(call), _)] => Some(&call.mac),
        _ => None,
    }
}

/// What must hold for `if .. { panic!() }` to pass, or else the code itself.
fn describe(statements: &[Stmt], code: &[TokenTree], helpers: &Helpers) -> String {
    let text = |code: &Expr| tokens::text(&trees(code.to_token_stream()));
    match passage::failure_test(&statements[0], helpers) {
        Some(Expr::Unary(not)) if matches!(not.op, UnOp::Not(_)) => text(&not.expr),
        Some(failure) => format!("!({})", text(failure)),
        None => tokens::text(code).trim_end_matches(';').to_owned(),
    }
}

fn shorten(condition: &mut String) {
    if let Some((end, _)) = condition.char_indices().nth(MAX_CONDITION_CHARACTERS) {
        condition.replace_range(end.., " ..");
    }
}
