//! Keeps traces, since one serves many goals and is needed again to check what was found.

use std::sync::Arc;

use super::Instance;
use crate::exec::{Focus, Options, Trace, Watch, execute};
use crate::memo::Memo;
use crate::mir::BodyId;
use crate::{Engine, Obstacle};

/// No more traces than this are kept for later goals.
const MOST_KEPT: usize = 256;

pub type Traced = Result<Arc<Trace>, Obstacle>;

/// All that a trace depends on, apart from the program.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub root: BodyId,
    pub instance: Instance,
    pub unroll: Option<usize>,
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
    Watched(Watch),
}

#[derive(Default)]
pub struct Traces(Memo<Request, Traced>);

impl Request {
    /// For any generic arguments, with loops summarised.
    pub fn of(root: BodyId, extent: Extent) -> Request {
        Request {
            root,
            instance: Instance::default(),
            unroll: None,
            extent,
        }
    }
}

impl Engine<'_> {
    pub(crate) fn trace(&self, request: Request) -> Traced {
        let Traces(traces) = &self.traces;
        traces.limit(MOST_KEPT);
        traces.get(request.clone(), || {
            let mut options = Options {
                unroll: request.unroll,
                instance: request.instance,
                ..self.options()
            };
            match request.extent {
                Extent::Whole => {}
                Extent::WholeIfSmall => options.is_tentative = true,
                Extent::UpTo(focus) => options.focus = Some(focus),
                Extent::Isolated(focus) => {
                    (options.isolate, options.focus) = (Some(focus.check), Some(focus));
                }
                Extent::Watched(watch) => options.watch = Some(watch),
            }
            execute(&self.index, request.root, options).map(Arc::new)
        })
    }

    /// Whether all of a function can be traced at little cost.
    pub fn is_small(&self, root: BodyId, instance: &Instance) -> bool {
        let whole = Request {
            instance: instance.clone(),
            ..Request::of(root, Extent::WholeIfSmall)
        };
        self.trace(whole).is_ok()
    }
}
