//! All the code that a call can run, searched for ways out of the process and for its constants.

use std::collections::BTreeSet;

use contract_prof_effects::{Cause, Code, Effect};

use crate::describe;
use crate::index::{Index, Mark};
use crate::mir::{Block, BodyId, Constant, Operand, Program, Ty};

/// Crates without MIR whose code is known to stay inside the process.
const KNOWN_CRATES: [&str; 2] = ["anodized", "contract_prof_runtime"];

/// What the code that a function can run holds.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// How it may touch files, the network or processes, if it may.
    pub way_out: Option<String>,
    /// Its constants, which make telling inputs.
    pub literals: Literals,
}

/// The constants in some code.
#[derive(Clone, Debug, Default)]
pub struct Literals {
    /// Integers and characters, sign-extended.
    pub numbers: BTreeSet<i128>,
    /// Strings.
    pub texts: BTreeSet<String>,
}

impl Reach {
    /// Searches from a function, as each crate that holds it compiles it.
    pub(super) fn of(index: &Index, roots: &[BodyId]) -> Reach {
        let (program, mut reach) = (index.program, Reach::default());
        for &root in roots {
            let start = Code::Body(root, program.open_types(root));
            let found = index.effects.reach_from(index.krate(root), start);
            let leaving = found
                .findings
                .iter()
                .filter(|it| it.0.contains(Effect::SYSTEM));
            let way_out = || {
                leaving
                    .into_iter()
                    .find_map(|(effect, cause)| way_out(program, *effect, cause))
            };
            reach.way_out = reach.way_out.or_else(way_out);
            let bodies = found
                .bodies()
                .filter_map(|(body, _)| program.body(body).ok());
            (bodies.flat_map(|body| &body.blocks)).for_each(|block| reach.literals.add(block));
        }
        reach
    }
}

fn way_out(program: &Program, effect: Effect, cause: &Cause) -> Option<String> {
    let is_known = |path: &str| {
        KNOWN_CRATES
            .iter()
            .any(|it| path.split("::").next() == Some(it))
    };
    let doubt = if effect.contains(Effect::UNKNOWN) {
        ", whose code is not known"
    } else {
        ""
    };
    let name = |body| &program.info(body).name;
    Some(match cause {
        Cause::Call(item) if is_known(&item.path) => return None,
        Cause::Type(Ty::Adt(path, _)) if is_known(path) => return None,
        Cause::Call(item) => format!("it calls `{}`{doubt}", describe::item(item)),
        Cause::Type(Ty::Adt(path, _)) => format!("it uses `{path}`{doubt}"),
        Cause::Type(ty) => format!("it uses a `{}`{doubt}", describe::ty(ty)),
        Cause::Statement(body) => format!("it runs the assembly in `{}`", name(*body)),
        Cause::Unreadable(body) => format!("it runs `{}`, whose MIR cannot be read", name(*body)),
        Cause::TooLarge => "its code is too large to follow".into(),
    })
}

impl Literals {
    fn add(&mut self, block: &Block) {
        // A mark's id is not one of the user's constants.
        let is_mark = block.call().and_then(Mark::of).is_some();
        let assigned = block.assignments().flat_map(|(_, value)| value.operands());
        for operand in assigned.chain(block.terminator.operands().iter().filter(|_| !is_mark)) {
            let Operand::Constant(constant, ty) = operand else {
                continue;
            };
            match (constant, ty) {
                (Constant::Bits(bits), Ty::Int(int)) if int.signed => {
                    let spare = 128 - int.bits;
                    self.numbers.insert((bits << spare) as i128 >> spare);
                }
                (Constant::Bits(bits), Ty::Int(_) | Ty::Char) => {
                    self.numbers.insert(*bits as i128);
                }
                (Constant::Bytes(bytes), _) => self.texts.extend(String::from_utf8(bytes.clone())),
                _ => {}
            }
        }
    }
}
