//! Who broke a contract, and the message that says so.

use std::fmt;
use std::panic::Location;

/// A place in the user's sources.
pub(super) type Place = &'static Location<'static>;

/// One side of the outermost contract.
#[derive(Clone, Copy)]
pub(super) enum Party {
    Caller,
    Function,
}

impl Party {
    pub(super) fn other(self) -> Party {
        match self {
            Party::Caller => Party::Function,
            Party::Function => Party::Caller,
        }
    }
}

/// Panics at the call. Places are shown without columns, which a rewritten build may move.
#[cold]
#[track_caller]
pub(super) fn blame(party: Party, at: Place, contract: Place, fault: fmt::Arguments<'_>) -> ! {
    let party = match party {
        Party::Caller => "caller",
        Party::Function => "function",
    };
    panic!(
        "the {party} at {}:{} broke the contract at {}:{}: {fault}",
        at.file(),
        at.line(),
        contract.file(),
        contract.line(),
    )
}
