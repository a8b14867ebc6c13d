//! Keeps a search finite. Impls that are supplied by name can make ever larger types, which no real
//! call does. So past a few instances of a body or a type, one with unknown arguments stands for the rest.

use contract_prof_ir::{BodyId, CrateId, Name, Ty};
use contract_prof_reader::Program;
use rustc_hash::FxHashMap;

use crate::Code;
use crate::scan::{is_runaway, opened};

/// The instances of one item that are told apart.
const MOST_FIXED: u32 = 48;
/// The same for those that are partly unknown already, and so say little.
const MOST_OPEN: u32 = 4;

#[derive(Default)]
struct Tally {
    fixed: u32,
    open: u32,
}

impl Tally {
    /// Counts a new instance, and says whether it is one too many.
    fn is_excess<'t>(&mut self, mut arguments: impl Iterator<Item = &'t Ty>) -> bool {
        let (count, most) = match arguments.any(|it| it.any(&Ty::is_abstract)) {
            true => (&mut self.open, MOST_OPEN),
            false => (&mut self.fixed, MOST_FIXED),
        };
        *count += 1;
        *count > most
    }
}

pub struct Widening<'a> {
    program: &'a Program,
    krate: CrateId,
    bodies: FxHashMap<BodyId, Tally>,
    types: FxHashMap<Name, Tally>,
    answers: FxHashMap<Ty, Option<Ty>>,
}

impl<'a> Widening<'a> {
    pub fn new(program: &'a Program, krate: CrateId) -> Self {
        Widening {
            program,
            krate,
            bodies: FxHashMap::default(),
            types: FxHashMap::default(),
            answers: FxHashMap::default(),
        }
    }

    /// The code with unknown types that is to stand for some that is new, if it is not itself.
    pub fn code(&mut self, code: &Code) -> Option<Code> {
        let wider = match code {
            Code::Body(body, types) => {
                let tally = self.bodies.entry(*body).or_default();
                (tally.is_excess(types.0.iter().map(|it| &it.1)))
                    .then(|| Code::Body(*body, self.program.open_types(*body)))?
            }
            Code::Impls(traits, ty) => Code::Impls(*traits, self.ty(ty)?),
            Code::Drop(ty) => Code::Drop(self.ty(ty)?),
            Code::Call(_) => return None,
        };
        (wider != *code).then_some(wider)
    }

    /// The same for a type.
    pub fn ty(&mut self, ty: &Ty) -> Option<Ty> {
        let Ty::Adt(path, arguments) = ty else {
            return None;
        };
        let decide = || {
            let open = opened(self.program, self.krate, ty)?;
            let tally = self.types.entry(path.clone()).or_default();
            (is_runaway(ty) || ty.is_large() || tally.is_excess(arguments.iter())).then_some(open)
        };
        (self.answers.entry(ty.clone()).or_insert_with(decide)).clone()
    }
}
