//! What each kind of node means for the code inside it.

use syn::Block;
use syn::visit::{self, Visit};

use super::{Scanner, calls};
use crate::attribute::Attribute;
use crate::discover::context::Time;
use crate::discover::{signature, unparsed};
use crate::layout::Home;
use crate::tokens;

impl<'ast> Visit<'ast> for Scanner<'_, '_, 'ast> {
    fn visit_attribute(&mut self, attribute: &'ast syn::Attribute) {
        self.recorder.stray_attributes(
            &self.context,
            &Attribute::all(std::slice::from_ref(attribute)),
        );
    }

    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        self.within(self.named(&item.attrs, &item.ident), |this| {
            visit::visit_item_mod(this, item)
        });
    }

    fn visit_item_struct(&mut self, item: &'ast syn::ItemStruct) {
        self.constant(self.named(&item.attrs, &item.ident), |this| {
            visit::visit_item_struct(this, item)
        });
    }

    fn visit_item_enum(&mut self, item: &'ast syn::ItemEnum) {
        self.constant(self.named(&item.attrs, &item.ident), |this| {
            visit::visit_item_enum(this, item)
        });
    }

    fn visit_item_const(&mut self, item: &'ast syn::ItemConst) {
        self.constant(self.named(&item.attrs, &item.ident), |this| {
            this.visit_expr(&item.expr)
        });
    }

    fn visit_item_static(&mut self, item: &'ast syn::ItemStatic) {
        self.constant(self.named(&item.attrs, &item.ident), |this| {
            this.visit_expr(&item.expr)
        });
    }

    fn visit_impl_item_const(&mut self, item: &'ast syn::ImplItemConst) {
        self.constant(self.named(&item.attrs, &item.ident), |this| {
            this.visit_expr(&item.expr)
        });
    }

    fn visit_trait_item_const(&mut self, item: &'ast syn::TraitItemConst) {
        self.constant(self.named(&item.attrs, &item.ident), |this| {
            visit::visit_trait_item_const(this, item)
        });
    }

    fn visit_item_impl(&mut self, item: &'ast syn::ItemImpl) {
        let home = signature::home(
            item,
            self.recorder.names,
            self.recorder.file(),
            self.edition,
        );
        let container = self
            .recorder
            .container(&Attribute::all(&item.attrs), false, home);
        self.members(
            self.named(&item.attrs, &signature::impl_name(item)),
            container,
            |this| {
                item.items
                    .iter()
                    .for_each(|member| this.visit_impl_item(member));
            },
        );
    }

    fn visit_item_trait(&mut self, item: &'ast syn::ItemTrait) {
        let container =
            self.recorder
                .container(&Attribute::all(&item.attrs), true, Ok(Home::Trait));
        self.members(self.named(&item.attrs, &item.ident), container, |this| {
            item.items
                .iter()
                .for_each(|member| this.visit_trait_item(member));
        });
    }

    fn visit_item_fn(&mut self, item: &'ast syn::ItemFn) {
        self.function(None, (&item.attrs, &item.vis), &item.sig, Some(&item.block));
    }

    fn visit_impl_item_fn(&mut self, item: &'ast syn::ImplItemFn) {
        self.function(
            self.container.clone(),
            (&item.attrs, &item.vis),
            &item.sig,
            Some(&item.block),
        );
    }

    fn visit_trait_item_fn(&mut self, item: &'ast syn::TraitItemFn) {
        let header = (&item.attrs[..], &syn::Visibility::Inherited);
        self.function(
            self.container.clone(),
            header,
            &item.sig,
            item.default.as_ref(),
        );
    }

    fn visit_item_macro(&mut self, item: &'ast syn::ItemMacro) {
        match &item.ident {
            Some(name) => {
                let (attributes, rules) = (
                    Attribute::all(&item.attrs),
                    tokens::trees(item.mac.tokens.clone()),
                );
                unparsed::definition(
                    self.recorder,
                    &self.context,
                    &attributes,
                    &name.to_string(),
                    &rules,
                );
            }
            // An assertion among items is somebody's compile-time macro of the same name.
            None => self.constant(self.context.under(&Attribute::all(&item.attrs)), |this| {
                this.visit_macro(&item.mac)
            }),
        }
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.macro_call(call, false);
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.block(block, true);
    }

    fn visit_expr_block(&mut self, node: &'ast syn::ExprBlock) {
        self.under(&node.attrs, |this| this.block(&node.block, false));
    }

    fn visit_expr_unsafe(&mut self, node: &'ast syn::ExprUnsafe) {
        self.block(&node.block, false);
    }

    fn visit_expr_if(&mut self, node: &'ast syn::ExprIf) {
        self.branches(node);
    }

    fn visit_expr_let(&mut self, node: &'ast syn::ExprLet) {
        visit::visit_expr_let(self, node);
        (self.body.variables).bind(&node.pat, Some(&node.expr), || false);
    }

    fn visit_expr_match(&mut self, node: &'ast syn::ExprMatch) {
        for arm in &node.arms {
            (self.body.variables).bind(&arm.pat, Some(&node.expr), || false);
        }
        visit::visit_expr_match(self, node);
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        self.under(&arm.attrs, |this| {
            arm.guard
                .iter()
                .for_each(|(_, guard)| this.visit_expr(guard));
            this.terminated(&arm.body);
        });
    }

    fn visit_expr_loop(&mut self, node: &'ast syn::ExprLoop) {
        self.repeated(self.body.in_loop(), |this| {
            visit::visit_expr_loop(this, node)
        });
    }

    fn visit_expr_while(&mut self, node: &'ast syn::ExprWhile) {
        self.repeated(self.body.in_loop(), |this| {
            visit::visit_expr_while(this, node)
        });
    }

    fn visit_expr_for_loop(&mut self, node: &'ast syn::ExprForLoop) {
        node.attrs
            .iter()
            .for_each(|attribute| self.visit_attribute(attribute));
        self.visit_expr(&node.expr);
        (self.body.variables).bind(&node.pat, Some(&node.expr), || false);
        self.repeated(self.body.in_loop(), |this| this.visit_block(&node.body));
    }

    fn visit_expr_closure(&mut self, closure: &'ast syn::ExprClosure) {
        let state = self
            .body
            .in_closure(closure.capture.is_some() || closure.asyncness.is_some());
        self.within(self.context.at(Time::Run), |this| {
            this.repeated(state, |this| this.terminated(&closure.body))
        });
    }

    fn visit_expr_async(&mut self, node: &'ast syn::ExprAsync) {
        self.repeated(self.body.in_closure(true), |this| {
            this.visit_block(&node.block)
        });
    }

    fn visit_expr_const(&mut self, node: &'ast syn::ExprConst) {
        self.constant(self.context.clone(), |this| this.visit_block(&node.block));
    }

    fn visit_expr_repeat(&mut self, node: &'ast syn::ExprRepeat) {
        self.visit_expr(&node.expr);
        self.constant(self.context.clone(), |this| this.visit_expr(&node.len));
    }

    fn visit_type(&mut self, node: &'ast syn::Type) {
        self.constant(self.context.clone(), |this| visit::visit_type(this, node));
    }

    fn visit_generic_argument(&mut self, node: &'ast syn::GenericArgument) {
        self.constant(self.context.clone(), |this| {
            visit::visit_generic_argument(this, node)
        });
    }

    fn visit_expr_call(&mut self, call: &'ast syn::ExprCall) {
        visit::visit_expr_call(self, call);
        self.recorder.contract(&self.context, call);
        if let Some((name, place)) = calls::by_path(call) {
            self.call(name, place);
        }
    }

    fn visit_expr_method_call(&mut self, call: &'ast syn::ExprMethodCall) {
        visit::visit_expr_method_call(self, call);
        self.call(&call.method, calls::by_method(call));
    }
}
