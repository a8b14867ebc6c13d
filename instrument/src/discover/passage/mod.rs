//! Finds passages: statements that do nothing but check.
//!
//! People compute a value for an assertion, put a loop round it, hide it in a helper or under
//! `cfg!(debug_assertions)`, or write `if !ok { panic!() }`. A passage holds all of that, and is a
//! check of its own beside the assertions in it.
//!
//! What is found here is a guess from names and shapes. A wrong guess charges other work to a
//! check, and no more: a passage is skipped only where the prover shows that it has no effect.

mod debug_cfg;
mod helpers;
mod operand;
mod reader;
mod survey;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use quote::ToTokens;
use syn::{Block, Expr, Local, Pat, Stmt};

pub use debug_cfg::{DebugCfg, debug_test, may_be_absent};
pub use helpers::Helpers;
pub use reader::failure_test;
pub use survey::Survey;

use crate::layout::Binding;
use crate::tokens::{self, trees};
use operand::Doubt;
use reader::{Outcome, Reader};

/// Keeps the search linear in the length of a block.
const MAX_STATEMENTS: usize = 16;

/// Neighbours in one block.
pub struct Found {
    pub statements: Range<usize>,
    /// What keeps all of it out of a release build.
    pub guard: Option<DebugCfg>,
    /// Whether nothing in it can fail in a release build.
    pub is_debug: bool,
    /// Where its attributes and `cfg!` calls say `debug_assertions`.
    pub debug_words: Vec<Range<usize>>,
    /// The variables that it declares in the block, which nothing after it mentions.
    pub bindings: Vec<Binding>,
}

/// The passages among a block's statements, in order. A `;` after any of the first `terminated`
/// would move no destructor.
pub fn find(statements: &[Stmt], terminated: usize, helpers: &Helpers) -> Vec<Found> {
    let mut finder = Finder {
        statements,
        terminated,
        helpers,
        words: None,
    };
    let (mut found, mut start) = (Vec::new(), 0);
    while start < statements.len() {
        let passage = finder.starting_at(start);
        start = passage.as_ref().map_or(start + 1, |it| it.statements.end);
        found.extend(passage);
    }
    found
}

/// The value of a block such as `{ T::try_from(x).unwrap() }`, if that is all it holds.
pub fn checked_value<'a>(block: &'a Block, helpers: &Helpers) -> Option<&'a Expr> {
    let [Stmt::Expr(value @ Expr::MethodCall(call), None)] = &block.stmts[..] else {
        return None;
    };
    let mut reader = Reader::new(helpers);
    reader.operand(value);
    let only_reads = reader.doubt == Doubt::Reads && !Survey::of(&block.stmts).escapes;
    (only_reads && (call.method == "unwrap" || call.method == "expect")).then_some(value)
}

struct Finder<'a> {
    statements: &'a [Stmt],
    terminated: usize,
    helpers: &'a Helpers,
    /// For each word, the last statement that has it.
    words: Option<HashMap<String, usize>>,
}

impl Finder<'_> {
    /// The shortest passage that starts at a statement.
    fn starting_at(&mut self, start: usize) -> Option<Found> {
        let statements = self.statements;
        let guard = DebugCfg::of(&statements[start]).ok()?;
        let mut reader = Reader::new(self.helpers);
        let (mut is_debug, mut locals) = (true, Vec::new());
        for (index, statement) in statements.iter().enumerate().skip(start) {
            let is_alike = DebugCfg::of(statement).ok()? == guard;
            if !is_alike || index - start == MAX_STATEMENTS || matches!(statement, Stmt::Item(_)) {
                return None;
            }
            match (reader.statement(statement)?, statement) {
                (_, Stmt::Local(local)) => {
                    self.is_mentioned_after(index, &[local])?.then_some(())?;
                    locals.push(local);
                }
                (Outcome::Panics, _) => return None,
                (Outcome::Passes, _) if locals.is_empty() => return None,
                (Outcome::Passes, _) => {}
                (Outcome::Checks { only_in_debug }, _) => {
                    is_debug &= only_in_debug;
                    if !self.is_mentioned_after(index, &locals)? {
                        // Like an assertion, it may test whatever it likes.
                        let is_if_panic =
                            index == start && failure_test(statement, self.helpers).is_some();
                        let allowed = if is_if_panic {
                            Doubt::Unknown
                        } else {
                            Doubt::Reads
                        };
                        let is_worthwhile = reader.has_more_than_assertions;
                        (is_worthwhile && reader.doubt <= allowed).then_some(())?;
                        return self.finish(start..index + 1, guard, is_debug, &locals);
                    }
                }
            }
        }
        None
    }

    /// Gives nothing if a pattern is more than plain names.
    fn is_mentioned_after(&mut self, index: usize, locals: &[&Local]) -> Option<bool> {
        let mut is_mentioned = false;
        for local in locals {
            let words = self.words.get_or_insert_with(|| {
                let each = self.statements.iter().enumerate();
                each.flat_map(|(index, it)| words_of(it).into_iter().map(move |it| (it, index)))
                    .collect()
            });
            is_mentioned |= variables(&local.pat)?.iter().any(|it| words[it] > index);
        }
        Some(is_mentioned)
    }

    fn finish(
        &self,
        range: Range<usize>,
        guard: Option<DebugCfg>,
        is_debug: bool,
        locals: &[&Local],
    ) -> Option<Found> {
        let statements = &self.statements[range.clone()];
        let survey = Survey::of(statements);
        if survey.escapes || (range.end > self.terminated && leaves_temporaries(statements.last()?))
        {
            return None;
        }
        // Declared ahead of the passage, a variable must not hide one that the passage reads.
        let mut earlier = BTreeSet::new();
        for statement in statements {
            if let Stmt::Local(local) = statement {
                earlier.extend(words_of(&local.init.as_ref()?.expr));
                let mut names = variables(&local.pat)?.into_iter();
                names.all(|name| earlier.insert(name)).then_some(())?;
            } else {
                earlier.extend(words_of(statement));
            }
        }
        Some(Found {
            statements: range,
            is_debug: is_debug || guard.is_some(),
            guard,
            debug_words: survey.debug_words,
            bindings: locals.iter().map(|it| binding(it)).collect::<Option<_>>()?,
        })
    }
}

/// Whether an attribute or a `cfg!` anywhere in the statements says `debug_assertions`.
pub fn tests_debug(statements: &[Stmt]) -> bool {
    !Survey::of(statements).debug_words.is_empty()
}

pub fn words_of(code: impl ToTokens) -> BTreeSet<String> {
    tokens::words(&trees(code.into_token_stream()))
}

/// The names of `x`, `mut x: T` or `(x, y)`.
fn variables(pattern: &Pat) -> Option<Vec<String>> {
    match pattern {
        Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => {
            let name = it.ident.to_string();
            // Mentions are found by word, so a name must be one.
            (name.is_ascii() && !name.starts_with("r#")).then(|| vec![name])
        }
        Pat::Type(typed) => variables(&typed.pat),
        Pat::Tuple(tuple) if tuple.elems.len() > 1 => {
            let name = |it: &Pat| variables(it).filter(|_| matches!(it, Pat::Ident(_)))?.pop();
            tuple.elems.iter().map(name).collect()
        }
        _ => None,
    }
}

/// How to split a `let` into a declaration and an assignment, if that changes nothing.
fn binding(local: &Local) -> Option<Binding> {
    let init = local.init.as_ref().filter(|init| init.diverge.is_none())?;
    let declaration = local.pat.to_token_stream().to_string();
    if declaration.contains('\n') || may_extend_temporaries(&init.expr) {
        return None;
    }
    let target = match &variables(&local.pat)?[..] {
        [name] => name.clone(),
        names => format!("({})", names.join(", ")),
    };
    Some(Binding {
        head: tokens::start(local.let_token.span)..tokens::start(init.eq_token.span),
        end: tokens::end(local.semi_token.span),
        declaration,
        target,
    })
}

/// Whether a `let` of this value may keep a temporary alive, which an assignment would not.
fn may_extend_temporaries(value: &Expr) -> bool {
    match value {
        Expr::MethodCall(_) | Expr::Binary(_) | Expr::Unary(_) | Expr::Closure(_) => false,
        Expr::Call(call) if !operand::is_constructor(call) => false,
        Expr::Reference(reference) => operand::root_variable(&reference.expr).is_none(),
        Expr::Macro(call) => !call.mac.path.is_ident("vec"),
        _ => tokens::any(&trees(value.to_token_stream()), &|token| {
            tokens::is_punct(Some(token), '&') || tokens::is_punct(Some(token), '!')
        }),
    }
}

/// Whether, as a block's value, it may have temporaries that outlive the block's variables.
pub fn leaves_temporaries(statement: &Stmt) -> bool {
    fn of_value(value: &Expr) -> bool {
        match value {
            Expr::ForLoop(_) | Expr::While(_) => false,
            Expr::If(test) => {
                matches!(*test.cond, Expr::Let(_))
                    || test.else_branch.iter().any(|(_, it)| of_value(it))
            }
            Expr::Block(block) => block.block.stmts.last().is_some_and(leaves_temporaries),
            _ => true,
        }
    }
    match statement {
        Stmt::Expr(value, None) => of_value(value),
        Stmt::Macro(call) => call.semi_token.is_none(),
        _ => false,
    }
}
