//! Records macro calls: assertions, inclusions of source files, and calls from `const` contexts.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenTree};

use super::{Found, Recorder};
use crate::dialect::asserts::Assert;
use crate::discover::context::{Context, Quotation, Time};
use crate::discover::unparsed;
use crate::layout::Form;
use crate::{CheckId, CheckKind, tokens};

pub struct MacroCall<'a> {
    /// The last segment of its path.
    pub name: &'a str,
    /// The first token of its path.
    pub start: Span,
    /// The closing bracket.
    pub end: Span,
    pub arguments: &'a [TokenTree],
    /// Whether temporaries are dropped straight after it.
    pub terminated: bool,
}

impl Recorder<'_> {
    /// Returns the check, if the call is an assertion.
    pub fn macro_call(&mut self, context: &Context, call: &MacroCall) -> Option<CheckId> {
        let meanings = self.names.aliases.meanings(call.name);
        if context.time != Time::Run {
            for name in &meanings {
                self.macro_calls
                    .entry((*name).to_owned())
                    .or_default()
                    .push(context.time.clone());
            }
        }
        if matches!(call.name, "include_str" | "include_bytes") && !context.in_test_code {
            self.inclusion(call.arguments);
        }
        // An alias holds only where it is imported, and a macro that is defined is not an alias.
        let meanings = if self.names.macros.contains(call.name) {
            &meanings[..1]
        } else {
            &meanings[..]
        };
        let assert = meanings
            .iter()
            .find_map(|name| Assert::named(name))
            .zip(call.arguments.first());
        let Some((assert, first)) = assert else {
            unparsed::scan(
                self,
                &context.quoting(Quotation::MacroArguments),
                call.arguments,
            );
            return None;
        };
        let form = Form::Assertion {
            range: tokens::start(call.start)..tokens::end(call.end),
            debug: assert.debug,
            leaves_temporaries: assert.leaves_temporaries() && !call.terminated,
        };
        let condition = assert.condition(call.arguments);
        // It is only named like an assertion, and braces round it would end the binding.
        let binds =
            self.names.binding_macros.contains(call.name) || tokens::is_word(Some(first), "let");
        let found = Found {
            kind: CheckKind::Assert,
            condition,
            start: first.span(),
            form,
            is_debug: assert.debug,
            fixed: binds.then_some("the macro may bind a name"),
        };
        let id = self.check(context, found);
        let check = self.inventory.checks.entry(id);
        check.and_modify(|check| check.macro_name = Some(call.name.to_owned()));
        unparsed::scan(self, &context.quoting(Quotation::Condition), call.arguments);
        Some(id)
    }

    /// A program that includes one of its source files as text must get the original. The build
    /// also sees to that, whatever names the file, but learns of it only by compiling.
    fn inclusion(&mut self, arguments: &[TokenTree]) {
        let first = tokens::expressions(arguments).first().copied();
        let Some(path) = first.and_then(tokens::string) else {
            return;
        };
        let layout = &mut self.inventory.layout;
        let path = layout.path_of(&self.file).with_file_name("").join(path);
        if let Some(file) = layout.files.get_mut(&layout.tree.name_of(&path)) {
            let reason = format!("{} includes its file as text", self.file);
            file.frozen.get_or_insert(reason);
        }
    }

    /// The macros that are called in a `const` context, directly or through other macros.
    pub(super) fn macros_called_in_constants(&self) -> BTreeSet<String> {
        let mut constant = BTreeSet::new();
        loop {
            let is_constant = |time: &Time| match time {
                Time::OfCaller(name) => constant.contains(&**name),
                _ => true,
            };
            let called = self
                .macro_calls
                .iter()
                .filter(|(_, times)| times.iter().any(is_constant));
            let called: BTreeSet<_> = called.map(|(name, _)| name.clone()).collect();
            if called.len() == constant.len() {
                return constant;
            }
            constant = called;
        }
    }
}
