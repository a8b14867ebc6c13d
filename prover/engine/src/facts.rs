//! What an answer rests on, in a form that can be stored and held against another build.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use contract_prof_instrument::{CheckId, SiteId, Skip};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use siphasher::sip128::{Hasher128, SipHasher13};

use crate::index::{CallPoint, Index};
use crate::memo::Memo;
use crate::mir::reads::{Read, Reads};
use crate::mir::{BodyId, CrateId, Program};

/// The parts of a program that an answer read, and a digest of what they were. It names no line
/// and no other function. It leaves out the tool, the compiler and the models, which are the same
/// for all answers: a cache must be keyed by those too.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Facts {
    parts: Vec<Part>,
    digest: (u64, u64),
}

/// A [`Read`] by names that last from one build to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Part {
    Everything,
    Body(Key),
    Callers(Key),
    Uses(Key),
    Trust(Key),
    Check(CheckId),
    Site(SiteId),
}

/// A digest of the name of a crate or body, and of its position among those of that name.
type Key = u64;

#[derive(Default)]
pub(crate) struct Digests {
    keys: OnceLock<Keys>,
    known: Memo<Read, u128>,
}

impl Digests {
    pub fn facts(&self, index: &Index, reads: &Reads) -> Facts {
        let (keys, all) = (self.keys(index), reads.all());
        let part = |read| match read {
            Read::Everything => Some(Part::Everything),
            Read::Body(id) | Read::Callers(id) | Read::Uses(id) if index.is_model(id) => None,
            Read::Body(id) => Some(Part::Body(keys.bodies[id.0 as usize])),
            Read::Callers(id) => Some(Part::Callers(keys.bodies[id.0 as usize])),
            Read::Uses(id) => Some(Part::Uses(keys.bodies[id.0 as usize])),
            Read::Trust(krate) => Some(Part::Trust(keys.crates[&krate])),
            Read::Check(id) => Some(Part::Check(CheckId(id))),
            Read::Site(id) => Some(Part::Site(SiteId(id))),
        };
        let mut parts: Vec<Part> = all.into_iter().filter_map(part).collect();
        if parts.contains(&Part::Everything) {
            parts.retain(|part| !matches!(part, Part::Body(_) | Part::Callers(_) | Part::Uses(_)));
        }
        parts.sort();
        let digest = self.digest_of(index, &parts).unwrap_or_default();
        Facts { parts, digest }
    }

    pub fn agree_with(&self, index: &Index, facts: &Facts) -> bool {
        self.digest_of(index, &facts.parts) == Some(facts.digest)
    }

    fn keys(&self, index: &Index) -> &Keys {
        self.keys.get_or_init(|| Keys::of(index.program))
    }

    fn digest_of(&self, index: &Index, parts: &[Part]) -> Option<(u64, u64)> {
        let (keys, mut hasher) = (self.keys(index), SipHasher13::new());
        for &part in parts {
            let read = match part {
                Part::Everything => Read::Everything,
                Part::Body(key) => Read::Body(*keys.by_body_key.get(&key)?),
                Part::Callers(key) => Read::Callers(*keys.by_body_key.get(&key)?),
                Part::Uses(key) => Read::Uses(*keys.by_body_key.get(&key)?),
                Part::Trust(key) => Read::Trust(*keys.crates.iter().find(|it| *it.1 == key)?.0),
                Part::Check(id) => Read::Check(id.0),
                Part::Site(id) => Read::Site(id.0),
            };
            (part, self.digest(index, read)).hash(&mut hasher);
        }
        Some(hasher.finish128().as_u64())
    }

    fn digest(&self, index: &Index, read: Read) -> u128 {
        self.known.get(read, || {
            let inventory = index.inventory;
            let state = &mut StableHasher(SipHasher13::new(), self.keys(index));
            let with_sites = |points: &[CallPoint]| {
                Vec::from_iter(points.iter().map(|&it| (it, index.site(it))))
            };
            match read {
                Read::Everything => {
                    for id in index.program.bodies() {
                        (
                            id,
                            self.digest(index, Read::Body(id)),
                            self.digest(index, Read::Callers(id)),
                        )
                            .hash(state);
                    }
                    (index.program.crate_ids()).for_each(|krate| hash_crate(index, krate, state));
                }
                Read::Body(id) => hash_body(index, id, state),
                Read::Callers(id) => {
                    (with_sites(index.callers(id)), index.hidden_caller(id)).hash(state)
                }
                Read::Uses(id) => {
                    let instances = index.effects.instances(id);
                    let binaries = instances.iter().flatten().filter_map(|it| it.binary);
                    binaries.for_each(|it| hash_crate(index, it, state));
                    (instances, index.effects.is_only_named(id)).hash(state);
                }
                Read::Trust(krate) => index.effects.trust(krate).hash(state),
                Read::Check(id) => {
                    let (id, check) = (CheckId(id), inventory.check(CheckId(id)));
                    (index.bodies_with(id), inventory.can_apply(&Skip::total(id))).hash(state);
                    (check.map(|it| (&it.condition, &it.scopes, &it.serves))).hash(state);
                }
                Read::Site(id) => {
                    let (id, site) = (SiteId(id), inventory.site(SiteId(id)));
                    (index.points(id), site.map(|it| &it.scopes)).hash(state);
                    index.hidden_copy(id).hash(state);
                }
            }
            state.0.finish128().as_u128()
        })
    }
}

fn hash_crate(index: &Index, krate: CrateId, state: &mut impl Hasher) {
    let program = index.program;
    (program.facts.pointer_bits, program.facts.overflow_checks).hash(state);
    (
        program.declarations(krate),
        program.has_global_assembly(krate),
    )
        .hash(state);
    for dump in index.linked(krate).map(|linked| program.krate(linked)) {
        (dump.overflow_checks, dump.panic_aborts, dump.is_member).hash(state);
    }
    index.effects.knows_all_users(krate).hash(state);
}

fn hash_body(index: &Index, id: BodyId, state: &mut impl Hasher) {
    let program = index.program;
    hash_crate(index, index.krate(id), state);
    (
        program.info(id),
        program.is_generic(id),
        index.reaches_check(id),
    )
        .hash(state);
    let Ok(body) = program.body(id) else {
        return program.text(id).hash(state);
    };
    body.hash(state);
    for point in (0..body.blocks.len()).map(|block| CallPoint { body: id, block }) {
        (index.site(point), index.callee(point)).hash(state);
    }
    for &check in index.checks_in(id) {
        (index
            .inventory
            .check(check)
            .map(|it| std::mem::discriminant(&it.kind)))
        .hash(state);
    }
}

/// Hashes a body's key in place of its id, which moves whenever a body is added before it.
struct StableHasher<'a>(SipHasher13, &'a Keys);

impl Hasher for StableHasher<'_> {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    /// Only a [`BodyId`] is hashed as this type. A model's id is the same but for an offset.
    fn write_i32(&mut self, id: i32) {
        let (id, keys) = (id.cast_unsigned() as usize, &self.1.bodies);
        (self.0).write_u64(
            keys.get(id)
                .copied()
                .unwrap_or_else(|| (id - keys.len()) as u64),
        );
    }

    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

struct Keys {
    crates: FxHashMap<CrateId, Key>,
    bodies: Vec<Key>,
    by_body_key: FxHashMap<Key, BodyId>,
}

impl Keys {
    fn of(program: &Program) -> Keys {
        let mut counts: FxHashMap<Key, u32> = FxHashMap::default();
        let mut key = |name: Key| {
            let count = counts.entry(name).or_default();
            *count += 1;
            hash((name, *count))
        };
        let crate_key = |id| {
            (
                id,
                key(hash((
                    &program.krate(id).name,
                    program.krate(id).is_library,
                ))),
            )
        };
        let crates: FxHashMap<CrateId, Key> = program.crate_ids().map(crate_key).collect();
        let body_key = |id| {
            let info = program.info(id);
            key(hash((info.krate.map(|krate| crates[&krate]), &info.name)))
        };
        let bodies: Vec<Key> = program.bodies().map(body_key).collect();
        Keys {
            by_body_key: bodies.iter().copied().zip(program.bodies()).collect(),
            crates,
            bodies,
        }
    }
}

fn hash(value: impl Hash) -> Key {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish()
}
