//! Which functions can be entered other than by a use that resolves to them.

use rustc_hash::FxHashMap;

use super::Ty;
use super::source::{DefId, DefKind, Items, Namespace, Target, is_standard, may_be_standard};
use crate::CrateId;

pub struct Entrances<'a> {
    items: &'a Items,
    mains: Vec<Option<Target>>,
    /// How many items of a crate are declared in a method under each [`path_in_impl`].
    nested: FxHashMap<(CrateId, &'a str), usize>,
}

/// The path of an item that is declared in a method, from the method's name on.
fn path_in_impl(items: &Items, def: DefId) -> Option<(CrateId, &str)> {
    let (_, path) = items[def].path.rsplit_once("}::")?;
    path.contains("::").then_some((items[def].krate, path))
}

impl<'a> Entrances<'a> {
    pub fn new(items: &'a Items) -> Self {
        let mut nested = FxHashMap::default();
        for path in items.ids().filter_map(|def| path_in_impl(items, def)) {
            *nested.entry(path).or_default() += 1;
        }
        let mains = items
            .crates
            .iter()
            .map(|it| items.lookup_in(it.root, "main", Namespace::Value));
        Entrances {
            items,
            mains: mains.collect(),
            nested,
        }
    }

    /// Whether something other than Rust code may use a definition.
    pub fn is_entry(&self, def: DefId) -> bool {
        let items = self.items;
        let renames = items.renamed.get(&items[def].name).into_iter().flatten();
        let mut names = renames.chain([&items[def].name]);
        // A binary may import its `main` from a dependency.
        let is_main = |target| self.mains.contains(&Some(target));
        let is_named = names.any(|name| {
            (items.crates.iter()).any(|it| it.assembly_words.contains(name))
                || (&**name == "main" && is_main(Target::Unknown))
        });
        is_named
            || match &items[def].kind {
                DefKind::Function(function) => {
                    function.is_exported
                        || is_main(Target::Def(def))
                        // A test has a twin: the constant that describes it.
                        || items.has_twin(def, Namespace::Value)
                }
                DefKind::Constant(constant) => constant.is_exported,
                _ => false,
            }
    }

    pub fn is_called_implicitly(&self, def: DefId) -> bool {
        let items = self.items;
        !matches!(items[def].kind, DefKind::Function(_))
            || self.is_entry(def)
            || items.is_trait_member(def)
            || self.may_not_resolve(def)
    }

    /// Whether a use of a function by its name might be unknown.
    fn may_not_resolve(&self, def: DefId) -> bool {
        let items = self.items;
        let has_doubtful_type = |owner: DefId| {
            let self_ty = items[owner]
                .as_impl()
                .map(|it| items.pattern(owner, &it.self_ty));
            self_ty.is_some_and(|ty| ty.any(&Ty::is_doubtful))
        };
        items.generics(def).any(|it| it.is_unknown)
            || items.container(def).is_some_and(has_doubtful_type)
            || path_in_impl(items, def).is_some_and(|path| self.nested[&path] > 1)
            || self.prints_like_a_crate(def)
            || (items[def].visibility.is_none() && items.renamed.contains_key(&items[def].name))
    }

    fn prints_like_a_crate(&self, def: DefId) -> bool {
        let items = self.items;
        let krate = &items.crates[items[def].krate];
        let segments: Vec<_> = items[def].path.split("::").collect();
        let [_, first, second, ..] = segments[..] else {
            return false;
        };
        (is_standard(first) && may_be_standard(second)) || krate.linked.contains_key(first)
    }
}
