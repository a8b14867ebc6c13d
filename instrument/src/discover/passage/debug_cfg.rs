//! What keeps a statement out of a release build.

use quote::ToTokens;
use syn::{BinOp, Expr, Item, Macro, Stmt};

use crate::attribute::{Attribute, implies, metas};
use crate::dialect::asserts::Assert;
use crate::discover::paths::last_name;
use crate::discover::statements::statements;
use crate::tokens::{self, trees};

/// A `cfg` predicate that implies debug assertions, over a whole statement.
#[derive(Clone, PartialEq, Eq)]
pub struct DebugCfg {
    pub predicate: String,
    /// Whether it is `#[cfg(..)]`, and not `if cfg!(..)`.
    pub is_attribute: bool,
}

/// A statement is under some other `cfg`, or under an attribute that may change it.
pub struct OtherAttribute;

impl DebugCfg {
    pub fn of(statement: &Stmt) -> Result<Option<Self>, OtherAttribute> {
        let (attributes, mut guard) = (Attribute::all(attributes(statement)), None);
        for meta in metas(&attributes) {
            if meta.implies_debug() && guard.is_none() {
                guard = Some(Self {
                    predicate: tokens::text(&meta.arguments),
                    is_attribute: true,
                });
            } else if meta.name() == "cfg" || !meta.is_inert() {
                return Err(OtherAttribute);
            }
        }
        Ok(guard.or_else(|| match statement {
            Stmt::Expr(Expr::If(test), _) if test.else_branch.is_none() => Some(Self {
                predicate: debug_test(&test.cond)?,
                is_attribute: false,
            }),
            _ => None,
        }))
    }
}

/// Whether an attribute may remove a statement, or a macro expand to none.
pub fn may_be_absent(statement: &Stmt) -> bool {
    const NEVER_EMPTY: [&str; 4] = ["eprintln", "panic", "println", "unreachable"];
    let is_never_empty =
        |name: String| NEVER_EMPTY.contains(&&*name) || Assert::named(&name).is_some();
    let written = trees(statement.to_token_stream());
    let attributes = statements(&written).next().map(|it| it.attributes);
    metas(&attributes.unwrap_or_default()).any(|meta| meta.name() == "cfg" || !meta.is_inert())
        || match statement {
            Stmt::Macro(call) => !is_never_empty(last_name(&call.mac.path)),
            Stmt::Item(item) => matches!(item, Item::Macro(_)),
            _ => false,
        }
}

/// The predicate of the `cfg!` that a condition starts with, if it implies debug assertions.
pub fn debug_test(condition: &Expr) -> Option<String> {
    match condition {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => debug_test(&both.left),
        Expr::Macro(call) if is_cfg(&call.mac) => {
            let predicate = trees(call.mac.tokens.clone());
            implies(&predicate, &["debug_assertions"]).then(|| tokens::text(&predicate))
        }
        _ => None,
    }
}

/// Whether it is `cfg!`, bare or from `std` or `core`.
pub fn is_cfg(call: &Macro) -> bool {
    let mut path = call.path.segments.iter().rev().map(|it| &it.ident);
    path.next().is_some_and(|it| it == "cfg") && path.all(|it| it == "std" || it == "core")
}

/// Those of any statement that can be part of a passage.
fn attributes(statement: &Stmt) -> &[syn::Attribute] {
    match statement {
        Stmt::Local(it) => &it.attrs,
        Stmt::Macro(it) => &it.attrs,
        Stmt::Expr(Expr::Block(it), _) => &it.attrs,
        Stmt::Expr(Expr::Call(it), _) => &it.attrs,
        Stmt::Expr(Expr::ForLoop(it), _) => &it.attrs,
        Stmt::Expr(Expr::If(it), _) => &it.attrs,
        Stmt::Expr(Expr::Macro(it), _) => &it.attrs,
        Stmt::Expr(Expr::Match(it), _) => &it.attrs,
        Stmt::Expr(Expr::MethodCall(it), _) => &it.attrs,
        Stmt::Expr(Expr::Unsafe(it), _) => &it.attrs,
        Stmt::Expr(Expr::While(it), _) => &it.attrs,
        _ => &[],
    }
}
