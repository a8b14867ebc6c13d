//! The probes that a probed build puts around each check.
//!
//! ```
//! # use contract_prof_runtime as contract_prof_probes;
//! # fn half(n: u64) {
//! let token = contract_prof_probes::enter!(0x0123_4567_89ab_cdef_u64);
//! assert!(n % 2 == 0);
//! contract_prof_probes::leave!(token);
//! # }
//! ```

/// Counts an evaluation of the check with this id, and yields the token for [`leave!`].
///
/// The token is `Copy` and `Send`, and need not reach `leave!`: the check may panic or return.
#[macro_export]
macro_rules! enter {
    ($id:expr) => {
        $crate::probe::Token::new($id)
    };
}

/// Ends the evaluation that [`enter!`] began.
#[macro_export]
macro_rules! leave {
    ($token:expr) => {
        $crate::probe::Token::leave($token)
    };
}

/// An evaluation that has begun.
#[derive(Clone, Copy, Debug)]
pub struct Token;

impl Token {
    /// Begins it.
    pub fn new(_id: u64) -> Self {
        Self
    }

    /// Ends it.
    pub fn leave(self) {}
}
