//! Walks a crate's items, however deeply nested, and enters them into the tables.

use proc_macro2::{Delimiter, Group, TokenTree};
use quote::{ToTokens, quote};
use rustc_hash::FxHashMap;

use super::headers::{self, aliases, generics_of, impl_header, mentions_unsafe, variants};
use super::items::*;
use super::lookup::Target;
use super::split::{Keyword, Piece, RawItem, group, is_word, pieces, tokens_of};
use super::written::{Generics, Parameter, Written, name_of};
use crate::{AdtKind, CrateId, Name};

/// Where an item is declared.
#[derive(Clone, Copy)]
pub struct Site {
    parent: DefId,
    scope: ScopeId,
    island: Option<usize>,
}

pub struct Collector<'a> {
    items: &'a mut Items,
    krate: CrateId,
    is_models: bool,
    /// How many impls there are so far under each path.
    impls: FxHashMap<Name, usize>,
}

impl<'a> Collector<'a> {
    pub fn new(items: &'a mut Items, krate: CrateId, is_models: bool) -> Self {
        Collector {
            items,
            krate,
            is_models,
            impls: FxHashMap::default(),
        }
    }

    /// Defines the crate's root module.
    pub fn root(&mut self, scope: ScopeId, prefix: Name) -> Site {
        let at = Site {
            parent: self.items.scopes[scope].module,
            scope,
            island: None,
        };
        self.push(None, at, prefix, DefKind::Module(scope));
        at
    }

    fn def(&mut self, id: DefId) -> &mut Def {
        &mut self.items.defs[id.0]
    }

    fn push(&mut self, parent: Option<DefId>, at: Site, name: Name, kind: DefKind) -> DefId {
        let id = DefId(self.items.defs.len());
        let mut path = name.clone();
        if let Some(parent) = parent {
            path = format!("{}::{name}", self.items[parent].path).into();
            self.def(parent).children.push(id);
        }
        let by_path = &mut self.items.crates[self.krate].by_path;
        by_path.entry(path.clone()).or_default().push(id);
        self.items.defs.push(Def {
            name,
            path,
            kind,
            krate: self.krate,
            parent,
            children: Vec::new(),
            scope: at.scope,
            visibility: None,
            generics: Generics::default(),
            aliases: Vec::new(),
            island: at.island,
            has_unsafe: false,
            attributes: String::new(),
        });
        id
    }

    fn define(&mut self, at: Site, item: &RawItem, name: Name, kind: DefKind) -> DefId {
        let id = self.push(Some(at.parent), at, name.clone(), kind);
        let mut visibility = self.visibility(at, item.visibility);
        match self.items.container(id).map(|owner| &self.items[owner]) {
            Some(owner) if owner.as_impl().is_some_and(|it| it.of_trait.is_none()) => {}
            Some(_) => visibility = None,
            None if item.keyword == Keyword::Impl => {}
            None => self.bind(at, name, Binding::Def(id), visibility),
        }
        self.def(id).visibility = visibility;
        self.def(id).has_unsafe = item.is_qualified("unsafe")
            || (matches!(item.keyword, Keyword::Fn | Keyword::Const) && mentions_unsafe(item.body));
        self.def(id).attributes = headers::telling_attributes(item);
        if self.is_models {
            self.def(id).aliases = item.attributes.iter().flat_map(aliases).collect();
        }
        // Constants in a header can declare items too.
        self.groups(Site { parent: id, ..at }, item.header);
        id
    }

    fn bind(&mut self, at: Site, name: Name, binding: Binding, visibility: Visibility) {
        let names = &mut self.items.scopes[at.scope].names;
        names.entry(name).or_default().push((binding, visibility));
    }

    fn visibility(&self, at: Site, written: &[TokenTree]) -> Visibility {
        let module = self.items.scopes[at.scope].module;
        if written.is_empty() {
            return Some(module);
        }
        let restriction = tokens_of(group(written.get(1), Delimiter::Parenthesis)?);
        // The path names an ancestor, so its depth is enough.
        let is_module = |&id: &DefId| matches!(self.items[id].kind, DefKind::Module(_));
        let mut modules: Vec<_> = self.items.ancestors(module).filter(is_module).collect();
        modules.reverse();
        let mut depth = 0;
        let words = restriction.iter().filter_map(|token| match token {
            TokenTree::Ident(word) if word != "in" => Some(word.to_string()),
            _ => None,
        });
        for (position, word) in words.enumerate() {
            if position == 0 && (word == "self" || word == "super") {
                depth = modules.len() - 1;
            }
            depth = match word.as_str() {
                "crate" | "self" => depth,
                "super" => depth.checked_sub(1)?,
                _ => depth + 1,
            };
        }
        modules.get(depth).copied()
    }

    pub fn pieces(&mut self, at: Site, pieces: &[Piece]) {
        for piece in pieces {
            match piece {
                Piece::Item(item) => self.item(at, item),
                Piece::Group(group, false) => self.group(at, group),
                Piece::Group(group, true) => {
                    let island = Some(self.items.defs.len());
                    self.group(Site { island, ..at }, group);
                }
            }
        }
    }

    fn groups(&mut self, at: Site, tokens: &[TokenTree]) {
        for token in tokens {
            if let TokenTree::Group(group) = token {
                self.group(at, group);
            }
        }
    }

    fn group(&mut self, mut at: Site, group: &Group) {
        let tokens = tokens_of(group);
        if group.delimiter() != Delimiter::Brace {
            return self.groups(at, &tokens);
        }
        let pieces = pieces(&tokens);
        if pieces.iter().any(|piece| matches!(piece, Piece::Item(_))) {
            let module = self.items.scopes[at.scope].module;
            at.scope = self.items.new_scope(Some(at.scope), module);
        }
        self.pieces(at, &pieces);
    }

    fn item(&mut self, at: Site, item: &RawItem) {
        let name = item.name().map_or_else(|| "_".into(), name_of);
        match item.keyword {
            Keyword::Macro => {}
            Keyword::ExternBlock => {
                let first = self.items.defs.len();
                self.pieces(at, &pieces(&item.contents()));
                let common = format!("extern\n{}", headers::telling_attributes(item));
                (self.items.defs[first..].iter_mut()).for_each(|it| it.attributes += &common);
            }
            Keyword::Use => self.import(at, item),
            Keyword::Impl => self.implementation(at, item),
            Keyword::Fn => {
                let (function, generics) = headers::function(item);
                let parent = self.define(at, item, name, DefKind::Function(function));
                self.def(parent).generics = generics;
                self.groups(Site { parent, ..at }, item.body);
            }
            Keyword::Const => {
                let parent =
                    self.define(at, item, name, DefKind::Constant(headers::constant(item)));
                self.groups(Site { parent, ..at }, item.body);
            }
            Keyword::Struct => self.adt(at, item, name, AdtKind::Struct),
            Keyword::Enum => self.adt(at, item, name, AdtKind::Enum),
            Keyword::Union => self.adt(at, item, name, AdtKind::Union),
            Keyword::Mod => {
                let scope = self.items.new_scope(None, DefId(self.items.defs.len()));
                let parent = self.define(at, item, name, DefKind::Module(scope));
                let inside = Site {
                    parent,
                    scope,
                    ..at
                };
                self.pieces(inside, &pieces(&item.contents()));
            }
            Keyword::ExternCrate => {
                if let Some(parsed) = item.parse::<syn::ItemExternCrate>(quote!(;)) {
                    let name = parsed.rename.as_ref().map_or(&parsed.ident, |it| &it.1);
                    let kind = DefKind::ExternCrate(name_of(&parsed.ident));
                    self.define(at, item, name_of(name), kind);
                }
            }
            Keyword::Type => {
                let parsed = item.parse::<syn::ImplItemType>(quote!(;));
                let kind = DefKind::Alias(parsed.as_ref().map(|it| Written::of(&it.ty)));
                let id = self.define(at, item, name, kind);
                self.def(id).generics = generics_of(parsed.as_ref().map(|it| &it.generics));
            }
            Keyword::Trait => {
                let parsed = item.parse::<syn::ItemTrait>(quote!({}));
                let mut generics = generics_of(parsed.as_ref().map(|it| &it.generics));
                generics.parameters.insert(0, Parameter::implicit("Self"));
                if let Some(parsed) = &parsed {
                    generics.bound(&Written::named("Self"), &parsed.supertraits);
                }
                let parent = self.define(at, item, name, DefKind::Trait);
                self.def(parent).generics = generics;
                self.pieces(Site { parent, ..at }, &pieces(&item.contents()));
            }
        }
    }

    fn import(&mut self, at: Site, item: &RawItem) {
        let is_prelude = |it: &Group| is_word(tokens_of(it).first(), "prelude_import");
        if item.attributes.iter().any(is_prelude) {
            let is_2015 = item.header.iter().any(|it| is_word(Some(it), "rust_2015"));
            self.items.crates[self.krate].is_2015 = is_2015;
            return;
        }
        let visibility = self.visibility(at, item.visibility);
        let tree = item.header[1..].iter().cloned().collect();
        let Some(imports) = super::split::imports(tree) else {
            let failure = "a `use` in the crate's expanded source cannot be read";
            self.items.crates[self.krate].failure = Some(failure.to_owned());
            return;
        };
        for (name, path) in imports {
            match name {
                Some(name) => self.bind(at, name, Binding::Use(path), visibility),
                None => self.items.scopes[at.scope].globs.push(Glob {
                    path,
                    visibility,
                    target: Target::Unknown,
                }),
            }
        }
    }

    fn implementation(&mut self, at: Site, item: &RawItem) {
        let contents = item.contents();
        let members = pieces(&contents);
        let is_default = |it: &Piece| matches!(it, Piece::Item(it) if it.is_qualified("default"));
        let parsed = item.parse::<syn::ItemImpl>(quote!({}));
        let mut header = impl_header(parsed.as_ref());
        header.is_tentative |= item.is_qualified("default") || members.iter().any(is_default);
        let count = self
            .impls
            .entry(self.items[at.parent].path.clone())
            .or_default();
        let name = format!("{{impl#{count}}}").into();
        *count += 1;
        let parent = self.define(at, item, name, DefKind::Impl(header));
        self.def(parent).generics = generics_of(parsed.as_ref().map(|it| &it.generics));
        self.pieces(Site { parent, ..at }, &members);
    }

    fn adt(&mut self, at: Site, item: &RawItem, name: Name, kind: AdtKind) {
        let end = item
            .body
            .first()
            .map_or(quote!(;), ToTokens::to_token_stream);
        let parsed = item.parse::<syn::DeriveInput>(end);
        let variants = parsed
            .as_ref()
            .map(|parsed| variants(parsed, |written| self.visibility(at, written)));
        let names: Vec<_> = variants
            .iter()
            .flatten()
            .map(|it| it.name.clone())
            .collect();
        let id = self.define(at, item, name, DefKind::Adt(kind, variants));
        self.def(id).generics = generics_of(parsed.as_ref().map(|it| &it.generics));
        if let Some(alias) = self.items[id].aliases.first() {
            self.items.model_types.insert(alias.clone(), id);
        }
        for name in names.into_iter().filter(|_| kind == AdtKind::Enum) {
            self.push(Some(id), at, name, DefKind::Variant);
        }
        self.groups(Site { parent: id, ..at }, &item.contents());
    }
}
