//! Finds the checked way to a value, in `if cfg!(debug_assertions) { CHECKED } else { UNCHECKED }`.

use syn::visit::Visit;
use syn::{Expr, ExprIf};

use super::Scanner;
use crate::discover::passage;

impl<'ast> Scanner<'_, '_, 'ast> {
    pub(super) fn branches(&mut self, node: &'ast ExprIf) {
        let predicate = passage::debug_test(&node.cond);
        let mut context = self.context.clone();
        context.is_debug |= predicate.is_some();
        let is_free = context.fixed().is_none() && context.within.is_none();
        if is_free
            && predicate.is_some()
            && node.else_branch.is_some()
            && let Expr::Macro(test) = &*node.cond
            && let Some(value) =
                passage::checked_value(&node.then_branch, &self.recorder.names.helpers)
        {
            self.recorder.checked_value(&context, &test.mac, value);
        }
        self.within(context, |this| {
            this.visit_expr(&node.cond);
            this.visit_block(&node.then_branch);
        });
        if let Some((_, otherwise)) = &node.else_branch {
            self.visit_expr(otherwise);
        }
    }
}
