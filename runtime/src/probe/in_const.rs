//! The probe for a `const fn`. It does nothing while the compiler evaluates the function.

#[cfg(unstable)]
use std::intrinsics::const_eval_select;

use super::{Check, inline};

/// An evaluation that has begun.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Token(super::Token);

/// Begins an evaluation.
#[inline]
pub const fn enter(check: &'static Check) -> Token {
    const fn at_compile_time(_: &'static Check) -> super::Token {
        super::Token(0)
    }
    Token(const_eval_select((check,), at_compile_time, inline::enter))
}

impl Token {
    /// Ends the evaluation.
    #[inline]
    pub const fn leave(self) {
        const fn at_compile_time(_: super::Token) {}
        const_eval_select((self.0,), at_compile_time, super::Token::leave);
    }
}

/// With no way to tell compile time from run time, the probe does nothing at either.
#[cfg(not(unstable))]
const fn const_eval_select<A: Copy, F: Copy, G: Copy>(_: A, _: F, _: G) -> super::Token {
    super::Token(0)
}
