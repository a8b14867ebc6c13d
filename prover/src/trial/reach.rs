//! All the code that a call can run, searched for ways out of the process.
//!
//! The search follows names and types, not values. A function pointer or a `dyn` value can only
//! have been made by code or constants that are themselves searched, since nothing else runs. And
//! generic code of the standard library can only call the impls of types that were met.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::describe;
use crate::index::{Index, Mark};
use crate::mir::{
    Aggregate, Block, BodyId, BodyKind, CastKind, Constant, ItemRef, Operand, Resolution, Rvalue,
    Terminator, Ty,
};

/// The parts of the standard library that lead out of the process.
const OUTSIDE: [&str; 9] = [
    "std::fs::",
    "std::net::",
    "std::os::",
    "std::process::",
    "std::io::stdin",
    "std::io::Stdin",
    "std::io::pipe",
    "std::env::set_current_dir",
    "std::env::current_",
];
/// The parts of those that only compute.
const HARMLESS: [&str; 5] = [
    "std::net::Ip",
    "std::net::SocketAddr",
    "std::process::abort",
    "std::process::exit",
    "std::process::ExitCode",
];
/// The methods of `Path` that ask the file system.
const PATH_QUERIES: &str = "canonicalize exists is_dir is_file is_symlink metadata read_dir read_link symlink_metadata \
     try_exists";
/// Crates without MIR whose code is known to stay inside the process.
const KNOWN_CRATES: [&str; 4] = [
    "std",
    "anodized",
    "contract_prof_runtime",
    contract_prof_instrument::marks::CRATE,
];
/// Types that grow without end as they are unfolded are given up at this many.
const MOST_TYPES: usize = 50_000;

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

struct Search<'a> {
    index: &'a Index<'a>,
    krate: usize,
    pending: Vec<BodyId>,
    types: FxHashSet<Ty>,
    statics: FxHashSet<Ty>,
    names: FxHashSet<String>,
    reach: Reach,
}

impl Reach {
    /// Searches from a function, as each crate that holds it compiles it.
    pub(super) fn of(index: &Index, roots: &[BodyId]) -> Reach {
        let mut reach = Reach::default();
        for &root in roots {
            let mut search = Search {
                index,
                krate: index.krate(root),
                pending: vec![root],
                types: FxHashSet::default(),
                statics: FxHashSet::default(),
                names: FxHashSet::default(),
                reach,
            };
            let mut seen = FxHashSet::default();
            while let Some(body) = search.pending.pop() {
                if seen.insert(body) {
                    search.body(body);
                }
            }
            reach = search.reach;
        }
        reach
    }
}

fn leads_out(path: &str) -> bool {
    let is_under = |prefixes: &[&str]| prefixes.iter().any(|it| path.starts_with(it));
    let asks_file_system = (path.strip_prefix("std::path::Path::"))
        .is_some_and(|method| PATH_QUERIES.split_whitespace().any(|it| it == method));
    asks_file_system || (is_under(&OUTSIDE) && !is_under(&HARMLESS))
}

fn crate_of(path: &str) -> &str {
    path.split("::").next().unwrap_or(path)
}

impl Search<'_> {
    fn found(&mut self, way_out: String) {
        self.reach.way_out.get_or_insert(way_out);
    }

    fn visit_all(&mut self, is_wanted: impl Fn(BodyId) -> bool) {
        let bodies = self.index.program.bodies();
        self.pending.extend(bodies.filter(|&id| is_wanted(id)));
    }

    fn is_ours(&self, path: &str) -> bool {
        let crates = &self.index.program.crates;
        crates.iter().any(|krate| krate.name == crate_of(path))
    }

    fn body(&mut self, id: BodyId) {
        let program = self.index.program;
        let Ok(body) = program.body(id) else {
            let name = &program.info(id).name;
            return self.found(format!("it runs `{name}`, whose MIR cannot be read"));
        };
        for block in &body.blocks {
            // A mark's id is not one of the user's constants.
            if !matches!(&block.terminator, Terminator::Call(call) if Mark::of(call).is_some()) {
                block
                    .all_operands()
                    .for_each(|operand| self.operand(operand));
            }
            self.values(block);
        }
        body.locals.iter().for_each(|ty| self.ty(ty));
    }

    fn values(&mut self, block: &Block) {
        for (_, value) in block.assignments() {
            (value.operands().into_iter()).for_each(|operand| self.operand(operand));
            match value {
                Rvalue::Aggregate(Aggregate::Closure(None), _) => {
                    self.found("it makes a closure whose code cannot be told".into());
                }
                Rvalue::Aggregate(Aggregate::Closure(body), _) => self.pending.extend(body),
                Rvalue::Cast(CastKind::Other, _, Ty::FnPointer(_)) => {
                    self.found("it makes a function pointer from an address".into());
                }
                _ => {}
            }
        }
    }

    fn operand(&mut self, operand: &Operand) {
        let Operand::Constant(constant, ty) = operand else {
            return;
        };
        let literals = &mut self.reach.literals;
        match (constant, ty) {
            (Constant::Bits(bits), Ty::Int(int)) if int.signed => {
                let spare = 128 - int.bits;
                literals.numbers.insert((bits << spare) as i128 >> spare);
            }
            (Constant::Bits(bits), Ty::Int(_) | Ty::Char) => {
                literals.numbers.insert(*bits as i128);
            }
            (Constant::Bytes(bytes), _) => literals.texts.extend(String::from_utf8(bytes.clone())),
            (Constant::Item(item), _) => self.item(item),
            (Constant::Nested(body), _) => self.pending.push(*body),
            (Constant::Opaque(_) | Constant::Static(_), _) => {
                self.statics(ty.pointee().unwrap_or(ty))
            }
            _ => {}
        }
        self.ty(ty);
    }

    /// The dump does not say which static an address is of, so all of its type are searched.
    fn statics(&mut self, ty: &Ty) {
        let program = self.index.program;
        let may_hold_code = |text: &str| text.contains("FnPointer") || text.contains("dyn ");
        if self.statics.insert(ty.clone()) {
            self.visit_all(|id| {
                program.info(id).kind == BodyKind::Constant
                    && match program.body(id) {
                        Ok(body) => body.locals[0] == *ty,
                        Err(_) => may_hold_code(program.text(id)),
                    }
            });
        }
    }

    fn item(&mut self, item: &ItemRef) {
        let program = self.index.program;
        let name = describe::item(item);
        if leads_out(&item.path) {
            self.found(format!("it calls `{name}`"));
        }
        match program.resolve(self.krate, item) {
            Resolution::Body(id, _) if program.info(id).krate.is_some() => self.pending.push(id),
            Resolution::Constructor(_) => {}
            _ if KNOWN_CRATES.contains(&crate_of(&item.path)) => {}
            // A method of one of our traits, for a type that is not known here.
            _ if item.trait_args.is_some() && self.is_ours(&item.path) => {
                let ending = format!("::{}", item.name());
                self.visit_all(|id| {
                    let info = program.info(id);
                    info.called_implicitly && info.name.ends_with(&ending)
                });
            }
            _ => self.found(format!("it calls `{name}`, whose code is not known")),
        }
    }

    fn ty(&mut self, ty: &Ty) {
        if self.types.len() > MOST_TYPES {
            return self.found("its types are too many to follow".into());
        }
        if !self.types.insert(ty.clone()) {
            return;
        }
        match ty {
            Ty::FnItem(item) => self.item(item),
            Ty::Adt(path, _) => {
                let adt = self.index.program.adt(self.krate, ty);
                let variants = adt
                    .iter()
                    .filter(|it| it.krate.is_some())
                    .flat_map(|it| &it.variants);
                (variants.flat_map(|it| &it.fields)).for_each(|field| self.ty(&field.ty));
                if self.names.insert(path.to_string()) {
                    self.named_type(path);
                }
            }
            Ty::Opaque(text) if text.contains("async") || text.contains("oroutine") => {
                self.found("it runs `async` code, which is not followed".into());
            }
            _ => {}
        }
        ty.parts().into_iter().for_each(|part| self.ty(part));
    }

    fn named_type(&mut self, path: &str) {
        let program = self.index.program;
        if leads_out(path) {
            self.found(format!("it uses `{path}`"));
        } else if self.is_ours(path) {
            let is_it = |ty: &Ty| matches!(ty, Ty::Adt(other, _) if **other == *path);
            self.visit_all(|id| {
                let info = program.info(id);
                info.called_implicitly
                    && info.kind == BodyKind::Function
                    && (program.trait_of(id)).is_none_or(|it| crate_of(&it) == "std")
                    && program.signature_mentions(id, is_it)
            });
        } else if !KNOWN_CRATES.contains(&crate_of(path)) {
            self.found(format!("it uses `{path}`, whose code is not known"));
        }
    }
}
