//! Records the predicates of function contracts.

use proc_macro2::{Delimiter, TokenTree};
use quote::ToTokens;
use syn::{Expr, ExprCall};

use super::{Found, Recorder};
use crate::dialect::library;
use crate::discover::context::Context;
use crate::discover::paths::names_in;
use crate::layout::Form;
use crate::{CheckKind, tokens};

impl Recorder<'_> {
    /// Records both predicates, if the call makes a contract.
    pub fn contract(&mut self, context: &Context, call: &ExprCall) {
        let Expr::Path(callee) = &*call.func else {
            return;
        };
        if call.args.len() != 2 || !self.is_constructor(&names_in(&callee.path)) {
            return;
        }
        let start = tokens::start(tokens::trees(callee.to_token_stream())[0].span());
        let call_range = start..tokens::end(call.paren_token.span.close());
        for (kind, predicate) in [CheckKind::Requires, CheckKind::Ensures]
            .into_iter()
            .zip(&call.args)
        {
            let predicate = tokens::trees(predicate.to_token_stream());
            let found = Found {
                kind,
                label: None,
                macro_name: None,
                condition: tokens::text(&predicate),
                start: predicate[0].span(),
                form: Form::Predicate {
                    call: call_range.clone(),
                },
                is_debug: false,
                fixed: None,
            };
            self.check(context, found);
        }
    }

    /// Lists a contract as one check, where there is no syntax tree to
    /// tell one predicate from the other.
    pub fn unparsed_contract(&mut self, context: &Context, segments: &[String], group: &TokenTree) {
        if self.is_constructor(segments)
            && let Some(arguments) = tokens::inside(Some(group), Delimiter::Parenthesis)
        {
            let found = Found {
                kind: CheckKind::Requires,
                label: None,
                macro_name: None,
                condition: tokens::text(&arguments),
                start: group.span(),
                form: Form::Predicate {
                    call: group.span().byte_range(),
                },
                is_debug: false,
                fixed: Some("it is a function contract that is made in a macro"),
            };
            self.check(context, found);
        }
    }

    fn is_constructor(&self, segments: &[String]) -> bool {
        let place = (&self.inventory.layout, self.file.as_str());
        let is_own_type = |name: &str| self.names.types.contains(name);
        library::is_constructor(segments, place, &self.names.aliases, is_own_type)
    }
}
