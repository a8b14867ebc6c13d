//! The constants in declarations: lengths of arrays, const arguments and discriminants.
//!
//! No step reads one, yet it can change what any use of its type means.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use contract_prof_prover::mir::{Block, BodyId, Constant, Name, Operand, Resolution, Rvalue, Ty};

use super::{Build, anonymous, hash, without_ids};

/// By name, a digest of all that each is computed from.
pub fn declared_constants<'a>(build: &Build<'a>) -> BTreeMap<&'a Name, u64> {
    let program = build.program;
    let names: HashSet<&str> = program.bodies().map(|it| &*program.info(it).name).collect();
    let mut digests = BTreeMap::new();
    for id in program.bodies() {
        let name = &program.info(id).name;
        // One in a function shows as a value in the types of its MIR.
        if let Some((owner, own)) = name.rsplit_once("::")
            && own.starts_with("{constant")
            && !owner.starts_with("{global_asm")
            && !names.contains(owner)
        {
            let digest = digests.entry(name).or_default();
            *digest = hash((*digest, computed_from(build, id)));
        }
    }
    digests
}

fn computed_from(build: &Build, root: BodyId) -> BTreeSet<u64> {
    let program = build.program;
    let (mut seen, mut pending, mut parts) = (HashSet::new(), vec![root], BTreeSet::new());
    while let Some(id) = pending.pop() {
        let Some(krate) = program.info(id).krate.filter(|_| seen.insert(id)) else {
            continue;
        };
        // The comments name the folders of generated files, which differ by profile.
        let lines = program.text(id).lines();
        let code = lines.map(|it| without_ids(it.split("// ").next().unwrap_or(it)));
        parts.insert(hash(Vec::from_iter(code)));
        let Ok(body) = program.body(id) else {
            parts.insert(build.unlike_any_other());
            continue;
        };
        let of_type = |ty: &Ty| {
            let is_projection = ty.any(&|it| matches!(it, Ty::Projection(..)));
            let associated = is_projection.then(|| build.associated_types());
            hash((build.declarations.layout(krate, ty), associated))
        };
        parts.extend(body.locals.iter().map(of_type));
        let mut values = body.blocks.iter().flat_map(Block::assignments);
        if values.any(|it| matches!(it.1, Rvalue::Opaque(..))) {
            parts.insert(build.declarations.layouts_in(krate));
        }
        for operand in body.blocks.iter().flat_map(Block::all_operands) {
            let item = match operand {
                Operand::Constant(Constant::Item(item), _) => Some(&**item),
                _ => operand.item(),
            };
            if let Some(item) = item {
                parts.extend(item.generic_args().map(of_type));
                match program.resolve(krate, item) {
                    Resolution::Body(callee, _) => pending.push(callee),
                    _ => pending.extend(program.named(krate, item.name())),
                }
            }
            match operand {
                Operand::Constant(Constant::Nested(body), _) => pending.push(*body),
                Operand::Constant(Constant::Static(address), _) => pending.extend(address.body),
                Operand::Constant(Constant::Bytes(bytes), _) => _ = parts.insert(hash(bytes)),
                Operand::Constant(Constant::Opaque(text), _) => {
                    parts.insert(build.opaque_constant(text));
                }
                _ => {}
            }
        }
    }
    parts
}

impl Build<'_> {
    /// A digest that a constant shares with one of another build only if the two are equal.
    pub fn opaque_constant(&self, text: &str) -> u64 {
        match text.ends_with(Constant::UNSHOWN) {
            true => self.unlike_any_other(),
            false => without_ids(text),
        }
    }

    /// Digests of the associated types, by a name that both builds give to the same declarations.
    pub fn associated_types(&self) -> BTreeMap<u64, Vec<u64>> {
        let mut digests = BTreeMap::<_, Vec<_>>::new();
        for krate in self.program.crate_ids() {
            for (label, name, ty) in self.program.associated_types(krate) {
                let all = digests.entry(hash((krate, label, name))).or_default();
                all.push(hash(anonymous(&ty)));
            }
        }
        digests
    }

    fn unlike_any_other(&self) -> u64 {
        hash(std::ptr::from_ref(self.program))
    }
}
