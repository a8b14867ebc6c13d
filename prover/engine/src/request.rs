//! What a trace is made from, and so is kept under.

use std::sync::Arc;

use contract_prof_effects::Instance;

use crate::exec::{Focus, Watch};
use crate::mir::BodyId;
use crate::term::{Bounds, Term};

/// All that a trace depends on, apart from the program.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub root: BodyId,
    pub instance: Instance,
    pub unroll: Option<usize>,
    pub ranges: Vec<(Term, Bounds)>,
    pub extent: Extent,
}

/// How much of a function a trace holds.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Extent {
    Whole,
    /// The whole, unless that is large.
    WholeIfSmall,
    UpTo(Focus),
    /// Up to a check, which is run on an arbitrary first parameter.
    Isolated(Focus),
    /// The whole, with each moment at which other code can get at a value of some type.
    Watched(Arc<Watch>),
}

impl Request {
    /// For any generic arguments, with loops summarised.
    pub fn of(root: BodyId, extent: Extent) -> Request {
        Request {
            root,
            instance: Instance::default(),
            unroll: None,
            ranges: Vec::new(),
            extent,
        }
    }
}
