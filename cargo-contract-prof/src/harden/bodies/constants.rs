//! The constants in declarations: lengths of arrays, const arguments and discriminants.
//!
//! No step reads one, yet it can change what any use of its type means.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use contract_prof_prover::mir::{Block, BodyId, Constant, Name, Operand, Resolution};

use super::{Build, hash, without_ids};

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
        let blocks = program.body(id).into_iter().flat_map(|it| &it.blocks);
        for operand in blocks.flat_map(Block::all_operands) {
            let item = match operand {
                Operand::Constant(Constant::Item(item), _) => Some(&**item),
                _ => operand.item(),
            };
            if let Some(item) = item {
                let layout = |ty| build.declarations.layout(krate, ty);
                parts.extend(item.generic_args().map(layout));
                match program.resolve(krate, item) {
                    Resolution::Body(callee, _) => pending.push(callee),
                    _ => pending.extend(program.named(krate, item.name())),
                }
            }
            match operand {
                Operand::Constant(Constant::Nested(body), _) => pending.push(*body),
                Operand::Constant(Constant::Static(address), _) => pending.extend(address.body),
                Operand::Constant(Constant::Bytes(bytes), _) => _ = parts.insert(hash(bytes)),
                _ => {}
            }
        }
    }
    parts
}
