//! Guesses whether computing a value does more than read. `let old = map.insert(..)` before an
//! assertion is the program's own work, and must not be charged to the check.

use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprCall};

use super::reader::Reader;
use crate::discover::paths::last_name;
use crate::tokens::is_among;

/// From the least to the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Reads,
    Unknown,
    Writes,
}

/// Functions of `std` that read a few words.
const QUICK: &str = "abs align_of as_ capacity checked_ count_ones from is_empty is_none is_some \
    leading_ len overflowing_ saturating_ signum size_of trailing_ try_from unwrap wrapping_";

/// Those that only read, and may take long.
const SLOW: &str = "back binary_search borrow bytes char_indices chars chunks chunks_exact clone \
    cmp contains contains_key count default ends_with eq expect first from_ front get has_ into \
    is_ iter keys last lines max min new partial_cmp peek pow range rem_euclid split sqrt \
    starts_with to_ trim try_into values windows with_capacity";

/// Names that give away a change through a shared reference, or to the world outside.
const WRITING: &str = "borrow_mut compare_exchange eprint eprintln fetch_ flush fs io lock print \
    println recv replace send set spawn store swap write write_ writeln";

pub fn suggests_writing(word: &str) -> bool {
    is_among(word, WRITING)
}

impl Reader<'_> {
    pub fn operand(&mut self, value: &Expr) {
        Operand(self).visit_expr(value);
    }
}

struct Operand<'r, 'a>(&'r mut Reader<'a>);

impl Operand<'_, '_> {
    fn note(&mut self, doubt: Doubt) {
        self.0.doubt = self.0.doubt.max(doubt);
    }

    fn call(&mut self, name: &str, receiver: Option<&Expr>) {
        let is_quick = is_among(name, QUICK);
        let is_helper = self.0.helpers.function(name).is_some();
        self.0.has_more_than_assertions |= !is_quick && !is_helper;
        // What a method does to a temporary, or to the passage's own variable, stays inside.
        let is_inside = receiver.is_some_and(|it| root_variable(it).is_none() || self.0.owns(it));
        self.note(match self.0.helpers.may_write(name) {
            _ if suggests_writing(name) || name.ends_with("_mut") => Doubt::Writes,
            _ if is_inside => Doubt::Reads,
            Some(true) => Doubt::Writes,
            Some(false) => Doubt::Reads,
            None if is_quick || is_among(name, SLOW) => Doubt::Reads,
            None => Doubt::Unknown,
        });
    }
}

impl Visit<'_> for Operand<'_, '_> {
    fn visit_expr(&mut self, value: &Expr) {
        match value {
            // Foreign functions have such names too, but seldom one argument.
            Expr::Call(call) if is_constructor(call) && call.args.len() == 1 => {}
            Expr::Call(_) | Expr::MethodCall(_) => match callee(value) {
                Some((name, receiver)) => self.call(&name, receiver),
                None => self.note(Doubt::Unknown),
            },
            Expr::Reference(it) if it.mutability.is_some() && !self.0.owns(&it.expr) => {
                self.note(Doubt::Writes);
            }
            Expr::Macro(call) if !is_among(&last_name(&call.mac.path), "cfg matches vec") => {
                self.note(Doubt::Unknown);
            }
            _ if assigned(value).is_some_and(|it| !self.0.owns(it)) => self.note(Doubt::Writes),
            _ => {}
        }
        visit::visit_expr(self, value);
    }
}

/// The name that is called, and the receiver of a method.
pub fn callee(call: &Expr) -> Option<(String, Option<&Expr>)> {
    match call {
        Expr::MethodCall(call) => Some((call.method.to_string(), Some(&call.receiver))),
        Expr::Call(call) => match &*call.func {
            Expr::Path(path) => Some((last_name(&path.path), None)),
            _ => None,
        },
        _ => None,
    }
}

pub fn is_constructor(call: &ExprCall) -> bool {
    matches!(&*call.func, Expr::Path(it) if last_name(&it.path).starts_with(char::is_uppercase))
}

/// The left side of `=`, `+=` and the like.
pub fn assigned(expression: &Expr) -> Option<&Expr> {
    use BinOp::*;
    match expression {
        Expr::Assign(it) => Some(&it.left),
        Expr::Binary(it) => match it.op {
            AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_)
            | BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_) => {
                Some(&it.left)
            }
            _ => None,
        },
        _ => None,
    }
}

/// The variable that a place is part of.
pub fn root_variable(place: &Expr) -> Option<String> {
    match place {
        Expr::Path(it) => Some(last_name(&it.path)),
        Expr::Field(it) => root_variable(&it.base),
        Expr::Index(it) => root_variable(&it.expr),
        Expr::Paren(it) => root_variable(&it.expr),
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => root_variable(&it.expr),
        _ => None,
    }
}
