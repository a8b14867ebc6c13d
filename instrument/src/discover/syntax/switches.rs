//! Decides which debug checks can be switched on without changing anything else.

use std::ops::Range;

use quote::ToTokens;
use syn::{Macro, Stmt};

use super::Scanner;
use crate::CheckId;
use crate::discover::passage::{self, DebugCfg, Survey};

const QUOTES_DEBUG: &str = "a macro in it is given `debug_assertions`, which would stay false";

impl Scanner<'_, '_, '_> {
    /// Gives a switch to a check that is under a `cfg`, whose `words` say `debug_assertions`.
    pub(super) fn switch(
        &mut self,
        id: CheckId,
        guard: &DebugCfg,
        words: Vec<Range<usize>>,
        code: &[Stmt],
    ) {
        // Whether some of the code is new to a release build, and not only dead in it.
        let is_new = guard.is_attribute || words.len() > 1;
        let mentions = code.iter().filter(|_| is_new).flat_map(passage::words_of);
        self.recorder.switch(id, words, &mentions.collect());
        let obstacle = if Survey::of(code).quotes_debug {
            Some(QUOTES_DEBUG.to_owned())
        } else if !guard.is_attribute && self.recorder.names.overrides_cfg {
            Some("`cfg!` may not be the standard macro".to_owned())
        } else {
            let differing = code.iter().find_map(|it| self.differing_variable_in(it));
            differing.or_else(|| self.change_by_compiling(code).filter(|_| is_new))
        };
        if let Some(reason) = obstacle {
            self.recorder.keep_off(id, reason);
        }
    }

    /// Takes away the switch of a `debug_assert!` that would mean something else in a release build.
    pub(super) fn review_switch(&mut self, id: CheckId, call: &Macro) {
        let quotes = Survey::of_macro(call)
            .quotes_debug
            .then(|| QUOTES_DEBUG.to_owned());
        if let Some(reason) = quotes.or_else(|| self.differing_variable_in(&call.tokens)) {
            self.recorder.keep_off(id, reason);
        }
    }

    fn differing_variable_in(&self, code: impl ToTokens) -> Option<String> {
        let name = self.body.variables.differing_in(code)?;
        Some(format!(
            "it reads `{name}`, which depends on debug assertions"
        ))
    }

    /// What the mere presence of some code could do to the code round it.
    fn change_by_compiling(&self, code: &[Stmt]) -> Option<String> {
        if self.body.state.detached {
            return Some("it could change what its closure captures".to_owned());
        }
        if self.body.state.follows_tail {
            return Some(
                "it could change when the statement before it drops its temporaries".to_owned(),
            );
        }
        let name = (code.iter()).find_map(|it| self.body.variables.loosely_typed_in(it))?;
        Some(format!("it could change the type of `{name}`"))
    }
}
