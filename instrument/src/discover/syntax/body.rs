//! Tracks the statements, loops and closures that enclose a point in a function's body.

use quote::ToTokens;
use syn::Stmt;

use super::variables::Variables;
use crate::ScopeId;
use crate::attribute::metas;
use crate::discover::statements::statements;
use crate::layout::Nesting;
use crate::tokens;

#[derive(Default)]
pub struct Body<'ast> {
    statements: Vec<Open<'ast>>,
    pub state: State,
    pub variables: Variables,
}

#[derive(Clone, Copy, Default)]
pub struct State {
    /// How many loops and closures are open.
    pub repeats: usize,
    pub detached: bool,
    /// Whether, without this statement, the one before it is a value whose temporaries live on.
    pub follows_tail: bool,
    /// How many statements were open at the innermost `move` closure or `async` block.
    sealed: usize,
}

struct Open<'ast> {
    statement: &'ast Stmt,
    repeats: usize,
    /// Settled when something in one of its loops or closures first asks.
    scope: Option<Option<ScopeId>>,
}

impl<'ast> Body<'ast> {
    /// A body that is `detached` runs in another frame than its function's attributes.
    pub fn new(detached: bool) -> Self {
        Self {
            state: State {
                detached,
                ..State::default()
            },
            ..Self::default()
        }
    }

    pub fn open(&mut self, statement: &'ast Stmt) {
        self.statements.push(Open {
            statement,
            repeats: self.state.repeats,
            scope: None,
        });
    }

    pub fn close(&mut self) {
        self.statements.pop();
    }

    pub fn in_loop(&self) -> State {
        State {
            repeats: self.state.repeats + 1,
            ..self.state
        }
    }

    /// One that `owns` its captures would work on a copy of a flag.
    pub fn in_closure(&self, owns: bool) -> State {
        let sealed = if owns {
            self.statements.len()
        } else {
            self.state.sealed
        };
        State {
            detached: true,
            sealed,
            ..self.in_loop()
        }
    }

    /// The scopes round this point. `declare` names a new one, given its offset.
    pub fn enclosing(
        &mut self,
        mut declare: impl FnMut(usize) -> ScopeId,
    ) -> (Vec<ScopeId>, Nesting) {
        let State {
            repeats,
            detached,
            sealed,
            ..
        } = self.state;
        let (mut scopes, mut sealed_scopes) = (Vec::new(), 0);
        for (index, open) in self
            .statements
            .iter_mut()
            .enumerate()
            .filter(|(_, open)| open.repeats < repeats)
        {
            if let Some(scope) = open
                .scope
                .get_or_insert_with(|| start(open.statement).map(&mut declare))
            {
                scopes.push(*scope);
                sealed_scopes += usize::from(index < sealed);
            }
        }
        (
            scopes,
            Nesting {
                detached,
                sealed_scopes,
            },
        )
    }
}

/// Where another statement can go before this one. If `cfg` removes this one, the one before it
/// may be the block's value, and must stay last.
fn start(statement: &Stmt) -> Option<usize> {
    let tokens = tokens::trees(statement.to_token_stream());
    let attributes = statements(&tokens).next()?.attributes;
    let is_conditional = metas(&attributes).any(|meta| meta.name() == "cfg");
    (!is_conditional).then(|| tokens::start(tokens[0].span()))
}
