//! Records macro calls: assertions, and inclusions of source files.

use std::ops::Range;

use proc_macro2::{Span, TokenTree};

use super::{Found, Recorder};
use crate::dialect::asserts::Assert;
use crate::discover::context::{Context, Quotation};
use crate::discover::unparsed;
use crate::layout::{Assertion, Form};
use crate::{CheckId, CheckKind, tokens};

const NOT_STANDARD: &str = "its macro is not the standard one, and may expand to anything";

pub struct MacroCall<'a> {
    /// The names in its path. Never empty.
    pub path: &'a [String],
    pub path_range: Range<usize>,
    /// The closing bracket.
    pub end: Span,
    pub arguments: &'a [TokenTree],
    /// Whether temporaries are dropped straight after it.
    pub terminated: bool,
}

/// What shows that a macro is the standard one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    /// Its path or its import starts at `std` or `core`.
    Path,
    /// Nothing in sight overrides its name. The compiler must confirm that.
    Prelude,
    None,
}

impl Recorder<'_> {
    /// Returns the check, if the call is an assertion.
    pub fn macro_call(&mut self, context: &Context, call: &MacroCall) -> Option<CheckId> {
        let name = &call.path[call.path.len() - 1];
        if matches!(&**name, "include_str" | "include_bytes") && !context.in_test_code {
            self.inclusion(call.arguments);
        }
        // An unknown macro in a passage is listed as part of that.
        let assertion = (self.assertion_at(call.path))
            .filter(|(_, evidence)| *evidence != Evidence::None || context.within.is_none());
        let Some(((assert, evidence), first)) = assertion.zip(call.arguments.first()) else {
            let context = context.quoting(Quotation::MacroArguments);
            unparsed::scan(self, &context, call.arguments);
            return None;
        };
        let form = Form::Assertion(Assertion {
            assert,
            range: call.path_range.start..tokens::end(call.end),
            path_end: call.path_range.end,
            is_from_prelude: evidence == Evidence::Prelude,
            leaves_temporaries: assert.leaves_temporaries() && !call.terminated,
        });
        let found = Found {
            kind: CheckKind::Assert,
            label: None,
            condition: assert.condition(call.arguments),
            macro_name: Some(name.clone()),
            start: first.span(),
            form,
            is_debug: assert.is_debug && evidence != Evidence::None,
            fixed: (evidence == Evidence::None).then_some(NOT_STANDARD),
        };
        let id = self.check(context, found);
        unparsed::scan(self, &context.quoting(Quotation::Condition), call.arguments);
        Some(id)
    }

    /// The assertion that a path is named after.
    fn assertion_at(&self, path: &[String]) -> Option<(Assert, Evidence)> {
        let name = path.last()?;
        let is_bare = path.len() == 1;
        let import = (self.names.imported_assertions).get(&(self.file.clone(), name.clone()));
        let is_defined = self.is_macro_of_crate(name);
        let imported = import.copied().flatten().filter(|_| is_bare && !is_defined);
        if let Some(assert) = Assert::at(path).or(imported) {
            return Some((assert, Evidence::Path));
        }
        match Assert::named(name) {
            Some(assert) if is_bare && !is_defined && import.is_none() => {
                Some((assert, Evidence::Prelude))
            }
            Some(assert) => Some((assert, Evidence::None)),
            None if is_defined => None,
            None => {
                let meanings = self.names.aliases.meanings(name);
                Some((
                    meanings.into_iter().find_map(Assert::named)?,
                    Evidence::None,
                ))
            }
        }
    }

    /// Whether a crate that this file is part of defines the macro.
    fn is_macro_of_crate(&self, name: &str) -> bool {
        let files = &self.inventory.layout.files;
        let mut definitions = self.names.macros.get(name).into_iter().flatten();
        definitions.any(|file| !files[file].targets.is_disjoint(&files[&self.file].targets))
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
}
