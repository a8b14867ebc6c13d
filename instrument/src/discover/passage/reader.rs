//! Tells from a statement's shape whether it only checks.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::{Block, Expr, ExprIf, Macro, Stmt};

use super::debug_cfg::DebugCfg;
use super::helpers::Helpers;
use super::operand::{self, Doubt};
use crate::dialect::asserts::Assert;
use crate::discover::paths::{last_name, names_in};
use crate::tokens::{self, trees};

/// How a statement that does nothing else can end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passes,
    Checks { only_in_debug: bool },
    Panics,
}

impl Outcome {
    /// Of code that may run as either.
    pub fn or(self, other: Self) -> Self {
        let is_debug = |it| match it {
            Self::Passes => true,
            Self::Checks { only_in_debug } => only_in_debug,
            Self::Panics => false,
        };
        match self == other {
            true => self,
            false => Self::Checks {
                only_in_debug: is_debug(self) && is_debug(other),
            },
        }
    }
}

/// The condition of `if CONDITION { ..; panic!() }`.
pub fn failure_test<'a>(statement: &'a Stmt, helpers: &Helpers) -> Option<&'a Expr> {
    let Stmt::Expr(Expr::If(test), _) = statement else {
        return None;
    };
    let is_plain = test.else_branch.is_none() && !matches!(*test.cond, Expr::Let(_));
    (is_plain && panics(test.then_branch.stmts.last()?, helpers)).then_some(&test.cond)
}

fn panics(statement: &Stmt, helpers: &Helpers) -> bool {
    let is_call = matches!(
        statement,
        Stmt::Macro(_) | Stmt::Expr(Expr::Macro(_) | Expr::Call(_) | Expr::MethodCall(_), _)
    );
    is_call && Reader::new(helpers).statement(statement) == Some(Outcome::Panics)
}

/// Reads statements in order. Each method gives nothing for code that does more than check.
pub struct Reader<'a> {
    pub helpers: &'a Helpers,
    /// The variables declared so far, which the statements are free to change.
    own: BTreeSet<String>,
    /// About the values that are computed on the way.
    pub doubt: Doubt,
    /// Whether they can fail, or take time, outside any assertion.
    pub has_more_than_assertions: bool,
}

impl<'a> Reader<'a> {
    pub fn new(helpers: &'a Helpers) -> Self {
        Self {
            helpers,
            own: BTreeSet::new(),
            doubt: Doubt::Reads,
            has_more_than_assertions: false,
        }
    }

    /// Whether a place is part of one of its own variables.
    pub fn owns(&self, place: &Expr) -> bool {
        operand::root_variable(place).is_some_and(|it| self.own.contains(&it))
    }

    pub fn statements(&mut self, statements: &[Stmt]) -> Option<Outcome> {
        if statements
            .last()
            .is_some_and(|last| panics(last, self.helpers))
        {
            self.has_more_than_assertions = true;
            return Some(Outcome::Panics);
        }
        (statements.iter()).try_fold(Outcome::Passes, |all, it| Some(all.or(self.statement(it)?)))
    }

    pub fn statement(&mut self, statement: &Stmt) -> Option<Outcome> {
        let is_guarded = matches!(DebugCfg::of(statement), Ok(Some(_)));
        match statement {
            Stmt::Item(_) => Some(Outcome::Passes),
            Stmt::Local(local) => {
                // A variable such as `_guard` is there for its destructor.
                let names = super::words_of(&local.pat);
                (!names.iter().any(|it| it.starts_with('_') && it != "_")).then_some(())?;
                if let Some(init) = &local.init {
                    match is_guarded {
                        true => self.has_more_than_assertions = true,
                        false => self.operand(&init.expr),
                    }
                }
                self.own.extend(names);
                Some(Outcome::Passes)
            }
            _ if is_guarded => self.debug_code(statement),
            Stmt::Macro(call) => self.macro_call(&call.mac),
            Stmt::Expr(expression, end) => self.expression(expression, end.is_some()),
        }
    }

    /// A release build does without it, so whatever can fail in it is taken for a check.
    fn debug_code(&mut self, statement: &Stmt) -> Option<Outcome> {
        let can_fail =
            |word: &str| matches!(word, "unwrap" | "expect") || self.helpers.can_fail(word);
        if !self.is_unit(statement)
            || !tokens::has_word(&trees(statement.to_token_stream()), can_fail)
        {
            return None;
        }
        // An unknown macro may bind a name for the code after it.
        match statement {
            Stmt::Macro(call) => {
                _ = self
                    .macro_call(&call.mac)
                    .filter(|it| *it != Outcome::Panics)?
            }
            _ => self.has_more_than_assertions = true,
        }
        Some(Outcome::Checks {
            only_in_debug: true,
        })
    }

    /// Whether a statement surely has no value.
    fn is_unit(&self, statement: &Stmt) -> bool {
        let of_block = |block: &Block| block.stmts.last().is_none_or(|it| self.is_unit(it));
        match statement {
            Stmt::Expr(Expr::Block(it), None) => of_block(&it.block),
            Stmt::Expr(Expr::Unsafe(it), None) => of_block(&it.block),
            Stmt::Expr(Expr::If(it), None) => it.else_branch.is_none() || of_block(&it.then_branch),
            Stmt::Expr(Expr::ForLoop(_) | Expr::While(_), None) => true,
            Stmt::Expr(value, None) => Reader::new(self.helpers).expression(value, false).is_some(),
            _ => true,
        }
    }

    /// One that is not `discarded` must have no value.
    fn expression(&mut self, expression: &Expr, discarded: bool) -> Option<Outcome> {
        match expression {
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Block(it) => self.statements(&it.block.stmts),
            Expr::Unsafe(it) => self.statements(&it.block.stmts),
            Expr::If(test) => self.branches(test),
            Expr::Match(test) => {
                let mut arms = test
                    .arms
                    .iter()
                    .map(|arm| self.expression(&arm.body, false));
                let first = arms.next()??;
                let outcome = arms.try_fold(first, |all, arm| Some(all.or(arm?)))?;
                self.operand(&test.expr);
                (test.arms.iter().flat_map(|arm| &arm.guard)).for_each(|it| self.operand(&it.1));
                Some(outcome)
            }
            Expr::ForLoop(it) => self.repeated(&it.expr, &it.body),
            Expr::While(it) => self.repeated(&it.cond, &it.body),
            Expr::Call(_) | Expr::MethodCall(_) => self.call(expression, discarded),
            Expr::Tuple(unit) if unit.elems.is_empty() => Some(Outcome::Passes),
            Expr::Return(it) if it.expr.is_none() => Some(Outcome::Passes),
            Expr::Break(it) if it.expr.is_none() => Some(Outcome::Passes),
            Expr::Continue(_) => Some(Outcome::Passes),
            _ => {
                operand::assigned(expression).filter(|place| self.owns(place))?;
                self.operand(expression);
                Some(Outcome::Passes)
            }
        }
    }

    fn branches(&mut self, test: &ExprIf) -> Option<Outcome> {
        let then = self.statements(&test.then_branch.stmts)?;
        let otherwise = match &test.else_branch {
            Some((_, branch)) => self.expression(branch, false)?,
            None => Outcome::Passes,
        };
        self.operand(&test.cond);
        Some(then.or(otherwise))
    }

    fn repeated(&mut self, head: &Expr, body: &Block) -> Option<Outcome> {
        let outcome = self.statements(&body.stmts)?;
        self.operand(head);
        self.has_more_than_assertions = true;
        Some(outcome.or(Outcome::Passes))
    }

    /// A call whose result is not used is there for its effect.
    fn call(&mut self, call: &Expr, discarded: bool) -> Option<Outcome> {
        let (name, receiver) = operand::callee(call)?;
        let is_own = receiver.is_some_and(|it| self.owns(it));
        let outcome = match self.helpers.function(&name) {
            Some(helper) if helper.outcome == Outcome::Panics => helper.outcome,
            Some(helper) if discarded => {
                self.has_more_than_assertions |= helper.has_more_than_assertions;
                helper.outcome
            }
            _ if discarded && is_own => Outcome::Passes,
            _ => return None,
        };
        self.operand(call);
        Some(outcome)
    }

    fn macro_call(&mut self, call: &Macro) -> Option<Outcome> {
        let name = last_name(&call.path);
        if let Some(outcome) = self.helpers.macro_named(&name)
            && Assert::at(&names_in(&call.path)).is_none()
        {
            self.has_more_than_assertions = true;
            return Some(outcome);
        }
        match Assert::named(&name) {
            Some(assert) => Some(Outcome::Checks {
                only_in_debug: assert.is_debug,
            }),
            None => {
                self.has_more_than_assertions = true;
                matches!(&*name, "panic" | "unreachable").then_some(Outcome::Panics)
            }
        }
    }
}
