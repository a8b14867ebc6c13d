//! Finds checks, calls and scopes in a file's syntax tree.

mod blocks;
mod body;
mod branches;
mod calls;
mod nodes;
mod switches;
mod variables;

use std::mem::replace;
use std::rc::Rc;

use quote::ToTokens;
use syn::visit::Visit;
use syn::{Block, Expr, Signature, Visibility};

use super::context::{Container, Context, Quotation, Time};
use super::paths::names_in;
use super::recorder::{Declaration, MacroCall, Recorder};
use super::signature;
use crate::attribute::Attribute;
use crate::layout::{Home, Nesting, SitePlace};
use crate::{CheckId, ScopeId, tokens};
use body::{Body, State};
use variables::Variables;

pub fn scan(recorder: &mut Recorder, context: Context, file: &syn::File) {
    Scanner {
        edition: recorder.edition(),
        recorder,
        context,
        container: None,
        body: Body::default(),
    }
    .visit_file(file);
}

struct Scanner<'a, 'r, 'ast> {
    recorder: &'a mut Recorder<'r>,
    edition: u16,
    context: Context,
    container: Option<Rc<Container>>,
    body: Body<'ast>,
}

impl<'ast> Scanner<'_, '_, 'ast> {
    fn within(&mut self, context: Context, visit: impl FnOnce(&mut Self)) {
        let outer = replace(&mut self.context, context);
        visit(self);
        self.context = outer;
    }

    fn under(&mut self, attributes: &[syn::Attribute], visit: impl FnOnce(&mut Self)) {
        self.within(self.context.under(&Attribute::all(attributes)), visit);
    }

    fn repeated(&mut self, state: State, visit: impl FnOnce(&mut Self)) {
        let outer = replace(&mut self.body.state, state);
        visit(self);
        self.body.state = outer;
    }

    /// Code that is evaluated on its own, outside the frame of any function round it.
    fn constant(&mut self, context: Context, visit: impl FnOnce(&mut Self)) {
        self.within(
            Context {
                function: None,
                time: Time::Compile,
                ..context
            },
            visit,
        );
    }

    fn named(&self, attributes: &[syn::Attribute], name: &impl ToString) -> Context {
        (self
            .recorder
            .inside(&self.context, &Attribute::all(attributes)))
        .item(&name.to_string())
    }

    fn members(&mut self, context: Context, container: Container, visit: impl FnOnce(&mut Self)) {
        let outer = self.container.replace(Rc::new(container));
        self.within(context, visit);
        self.container = outer;
    }

    fn function(
        &mut self,
        container: Option<Rc<Container>>,
        (attributes, visibility): (&[syn::Attribute], &Visibility),
        signature: &Signature,
        block: Option<&'ast Block>,
    ) {
        let container = container.as_deref();
        let home = container.map_or(Ok(Home::Module), |container| container.home.clone());
        // It would apply to the body alone, and not to the functions that lead there.
        let is_inner = |it: &syn::Attribute| {
            matches!(it.style, syn::AttrStyle::Inner(_)) && !it.path().is_ident("doc")
        };
        let home = match home {
            _ if attributes.iter().any(is_inner) => Err("it has an inner attribute".to_owned()),
            Ok(Home::TraitImpl(ref it)) => {
                signature::can_leave_trait(signature, block, it).and(home)
            }
            home => home,
        };
        let first_outer = attributes
            .first()
            .filter(|first| matches!(first.style, syn::AttrStyle::Outer));
        let header = quote::quote!(#first_outer #visibility #signature);
        let declaration = Declaration {
            name: signature.ident.to_string(),
            name_span: signature.ident.span(),
            start: tokens::start(tokens::trees(header)[0].span()),
            attributes: &Attribute::all(attributes),
            container,
            takes_self: signature.receiver().is_some(),
            is_const: signature.constness.is_some(),
            has_unsafe: signature.unsafety.is_some() || block.is_some_and(holds_unsafe),
            parameters: signature::parameters(signature),
            entry: home.and_then(|home| signature::entry(visibility, signature, home)),
        };
        let context = self.recorder.function(&self.context, declaration);
        let is_behind_wrapper = container.is_some_and(|container| container.anchor.is_some());
        let outer = replace(&mut self.body, Body::new(is_behind_wrapper));
        self.body.variables = block.map(Variables::of).unwrap_or_default();
        self.within(context, |this| {
            block.into_iter().for_each(|block| this.visit_block(block))
        });
        self.body = outer;
    }

    /// What encloses this point, if it is in the body of a function that may be rewritten.
    fn enclosing(&mut self) -> Option<(Vec<ScopeId>, Nesting)> {
        let is_quoted = self.context.quoted == Some(Quotation::Attribute);
        (self.context.function).filter(|_| !self.context.in_test_code && !is_quoted)?;
        Some(
            self.body
                .enclosing(|offset| self.recorder.scope(&self.context, offset)),
        )
    }

    fn call(&mut self, name: &syn::Ident, place: SitePlace) {
        if let (Some((scopes, nesting)), Some(function)) = (self.enclosing(), self.context.function)
        {
            self.recorder.site(
                &self.context,
                function,
                name.span(),
                scopes,
                SitePlace { nesting, ..place },
            );
        }
    }

    fn macro_call(&mut self, call: &syn::Macro, terminated: bool) -> Option<CheckId> {
        let written = tokens::trees(call.path.to_token_stream());
        let found = MacroCall {
            path: &names_in(&call.path),
            path_range: tokens::range(&written),
            end: call.delimiter.span().close(),
            arguments: &tokens::trees(call.tokens.clone()),
            terminated,
        };
        let check = self.recorder.macro_call(&self.context, &found)?;
        self.review_switch(check, call);
        self.enclose(check);
        Some(check)
    }

    fn enclose(&mut self, check: CheckId) {
        if let Some((scopes, nesting)) = self.enclosing() {
            self.recorder.enclose(check, scopes, nesting);
        }
    }

    /// An expression whose temporaries are dropped as soon as it ends.
    fn terminated(&mut self, expression: &'ast Expr) {
        match expression {
            Expr::Macro(call) => {
                self.under(&call.attrs, |this| _ = this.macro_call(&call.mac, true))
            }
            Expr::Block(block) => self.under(&block.attrs, |this| this.visit_block(&block.block)),
            _ => self.visit_expr(expression),
        }
    }
}

fn holds_unsafe(block: &Block) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr_unsafe(&mut self, _: &syn::ExprUnsafe) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_block(block);
    finder.0
}
