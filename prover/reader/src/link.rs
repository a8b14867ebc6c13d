//! Ties each body of a dump to its definition in the source.
//!
//! A dump names an impl by its span, which all the impls of one macro share. But it lists bodies
//! in source order, so among those that print alike the nth body is the nth definition.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::entrances::Entrances;
use super::source::{DefId, DefKind, Items, Namespace, only};
use super::text::{Layout, Read, Section, Signature};
use super::{Body, BodyId, BodyInfo, BodyKind, CrateDump, CrateId, Name, unnumbered};

pub struct Entry {
    pub info: BodyInfo,
    pub krate: CrateId,
    pub range: Range<usize>,
    /// The function or named constant that it is, or is written in.
    pub root: BodyId,
    /// The definition of the root.
    pub def: Option<DefId>,
    pub promoted_from: Option<BodyId>,
    pub signature: OnceLock<Option<Signature>>,
    pub code: OnceLock<Read<Body>>,
}

#[derive(Default)]
pub struct Links {
    pub entries: Vec<Entry>,
    pub of_def: FxHashMap<DefId, BodyId>,
    /// Closures and unnamed constants, by their owner and last segment.
    pub nested: FxHashMap<(BodyId, String), BodyId>,
    /// The constants that are written after variants.
    pub discriminants: FxHashMap<DefId, BodyId>,
    /// Twins, by their crate and the path that tells them apart.
    pub twins: FxHashMap<(CrateId, Name), Vec<DefId>>,
    /// The models' functions and associated types, by each path that they stand for.
    pub models: FxHashMap<Name, Vec<DefId>>,
}

/// What bodies and definitions are grouped by: a path without numbers, and whether it is a function.
type Key = (String, bool);

/// All that has one key, in order.
#[derive(Default)]
struct Group {
    defs: Vec<DefId>,
    types: Vec<DefId>,
    bodies: Vec<usize>,
}

fn is_unnamed(segment: &str) -> bool {
    segment != "{impl}" && (segment.starts_with('{') || segment.starts_with("promoted["))
}

fn key<'a>(segments: impl Iterator<Item = &'a str>, is_function: bool) -> Key {
    let plain = segments.map(|it| match unnumbered(it) {
        "{impl" => "{impl}",
        name => name,
    });
    (plain.collect::<Vec<_>>().join("::"), is_function)
}

fn section_key(section: &Section) -> Option<Key> {
    let named = section
        .segments
        .iter()
        .map(String::as_str)
        .filter(|it| !is_unnamed(it));
    (!is_unnamed(section.segments.last()?)).then(|| key(named, section.is_function))
}

/// For each section, its definition. A constructor's is its struct or variant.
fn tie(items: &Items, krate: CrateId, sections: &[Section]) -> Vec<Option<DefId>> {
    let mut groups: FxHashMap<Key, Group> = FxHashMap::default();
    for id in items.ids().filter(|&id| items[id].krate == krate) {
        let key = |is_function| key(items[id].path.split("::").skip(1), is_function);
        match &items[id].kind {
            DefKind::Function(it) if it.has_body => {
                groups.entry(key(true)).or_default().defs.push(id)
            }
            DefKind::Constant(it) if it.has_body => {
                groups.entry(key(false)).or_default().defs.push(id)
            }
            DefKind::Adt(..) | DefKind::Variant => {
                groups.entry(key(true)).or_default().types.push(id)
            }
            _ => {}
        }
    }
    for (index, section) in sections.iter().enumerate() {
        if let Some(group) = section_key(section).and_then(|key| groups.get_mut(&key)) {
            group.bodies.push(index);
        }
    }
    let mut tied = vec![None; sections.len()];
    for Group {
        defs,
        types,
        bodies,
    } in groups.into_values()
    {
        let is_ordered = defs
            .windows(2)
            .all(|pair| items[pair[0]].island == items[pair[1]].island);
        for (position, &index) in bodies.iter().enumerate() {
            tied[index] = match defs.len() {
                0 => types.first().copied(),
                count if count == bodies.len() && is_ordered => Some(defs[position]),
                _ => None,
            };
        }
    }
    tied
}

/// The variant whose discriminant a section computes.
fn discriminated(items: &Items, krate: CrateId, section: &Section) -> Option<DefId> {
    let (last, owner) = section.segments.split_last()?;
    let path = format!("{}::{}", items.crates[krate].prefix, owner.join("::"));
    let variant = only(items.at(krate, &path, Namespace::Value))?;
    (last == "{constant#0}" && matches!(items[variant].kind, DefKind::Variant)).then_some(variant)
}

impl Links {
    pub fn new(items: &Items, dumps: &[&CrateDump], layouts: &[Layout]) -> Links {
        let mut links = Links::default();
        let entrances = Entrances::new(items);
        for (krate, (dump, layout)) in CrateId::first(dumps.len()).zip(dumps.iter().zip(layouts)) {
            let mut latest: FxHashMap<&[String], BodyId> = FxHashMap::default();
            for (section, def) in layout
                .sections
                .iter()
                .zip(tie(items, krate, &layout.sections))
            {
                if def.is_some_and(|def| {
                    matches!(items[def].kind, DefKind::Adt(..) | DefKind::Variant)
                }) {
                    continue;
                }
                let owner = match section.segments.split_last() {
                    Some((last, outer)) if is_unnamed(last) => {
                        latest.get(outer).map(|&owner| (owner, last))
                    }
                    _ => None,
                };
                let id = BodyId(links.entries.len() as u32);
                latest.insert(&section.segments, id);
                links.add(items, &entrances, krate, section, def);
                let variant = discriminated(items, krate, section);
                links
                    .discriminants
                    .extend(variant.map(|variant| (variant, id)));
                if let Some((owner, name)) = owner {
                    links.nest(id, owner, name, &dump.mir[section.range.clone()]);
                }
            }
        }
        for id in items
            .ids()
            .filter(|&id| !matches!(items[id].kind, DefKind::Adt(..)))
        {
            for alias in &items[id].aliases {
                links.models.entry(alias.clone()).or_default().push(id);
            }
        }
        links
    }

    fn add(
        &mut self,
        items: &Items,
        entrances: &Entrances,
        krate: CrateId,
        section: &Section,
        def: Option<DefId>,
    ) {
        let id = BodyId(self.entries.len() as u32);
        let prefix = &items.crates[krate].prefix;
        let info = BodyInfo {
            name: def
                .map_or_else(
                    || format!("{prefix}::{}", section.segments.join("::")),
                    |def| label(items, def),
                )
                .into(),
            krate: (krate != items.models()).then_some(krate),
            module: def
                .map_or(prefix, |def| &items[items.module_of(def)].path)
                .clone(),
            kind: if section.is_function {
                BodyKind::Function
            } else {
                BodyKind::Constant
            },
            visible_in: def.and_then(|def| items.visible_in(items[def].visibility)),
            called_implicitly: def.is_none_or(|def| entrances.is_called_implicitly(def)),
            is_entry: def.is_none_or(|def| entrances.is_entry(def)),
        };
        if let Some(def) = def {
            self.of_def.insert(def, id);
            if items.has_twin(def, Namespace::Value) {
                self.twins
                    .entry((krate, twin_path(items, def, section)))
                    .or_default()
                    .push(def);
            }
        }
        self.entries.push(Entry {
            info,
            krate,
            range: section.range.clone(),
            root: id,
            def,
            promoted_from: None,
            signature: OnceLock::new(),
            code: OnceLock::new(),
        });
    }

    /// Makes the last entry part of its owner.
    fn nest(&mut self, id: BodyId, owner: BodyId, name: &str, text: &str) {
        self.nested.insert((owner, name.to_owned()), id);
        let (earlier, [entry]) = self.entries.split_at_mut(id.0 as usize) else {
            return;
        };
        let outer = &earlier[owner.0 as usize];
        (entry.root, entry.def) = (outer.root, outer.def);
        entry.info.is_entry = false;
        entry.promoted_from = name.starts_with("promoted[").then_some(owner);
        entry.info.name = format!("{}::{name}", outer.info.name).into();
        entry.info.module = outer.info.module.clone();
        entry.info.visible_in = outer.info.visible_in.clone();
        if entry.info.kind == BodyKind::Function {
            entry.info.kind = if is_closure(text) {
                BodyKind::Closure(owner)
            } else {
                BodyKind::Coroutine
            };
        }
    }
}

/// A closure's first parameter is its own type. A coroutine's is pinned.
fn is_closure(text: &str) -> bool {
    let header = text.lines().next().unwrap_or_default();
    let environment = header.split_once("}(_1: ").map_or("", |(_, ty)| ty);
    let environment = environment
        .trim_start_matches("&'{erased} ")
        .trim_start_matches("mut ");
    environment.starts_with('{') && !environment.starts_with("{static ")
}

/// The path of a definition with the numbers and closures that its section prints. A use of it
/// names the innermost impl around it, so what precedes that is left as the tables have it.
fn twin_path(items: &Items, def: DefId, section: &Section) -> Name {
    let inside = section
        .segments
        .rsplit(|it| it == "{impl}")
        .next()
        .unwrap_or_default();
    let is_start = |&id: &DefId| items[id].as_impl().is_some() || items[id].parent.is_none();
    let start = items.ancestors(def).find(is_start).unwrap_or(def);
    format!("{}::{}", items[start].path, inside.join("::")).into()
}

fn label(items: &Items, def: DefId) -> String {
    let mut names: Vec<&str> = items
        .ancestors(def)
        .map(|id| match (items[id].as_impl(), items[id].parent) {
            (Some(header), _) => header.label.as_str(),
            (None, Some(_)) => &items[id].name,
            (None, None) => &items.crates[items[id].krate].name,
        })
        .collect();
    names.reverse();
    names.join("::")
}
