//! Fills the tables from expanded source.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use rustc_hash::FxHashMap;
use syn::visit::Visit;

use super::items::*;
use super::split::{Keyword, Piece, RawItem, group, is_word, pieces, tokens_of};
use super::std_names::is_standard;
use super::written::{Generics, Parameter, Written, WrittenPath, name_of};
use crate::mir::{AdtKind, CrateDump, Name};

/// How deeply the brackets of a source may nest.
const MAX_NESTING: usize = 2_000;
/// The stack that parsing may use at that depth.
const STACK_BYTES: usize = 512 << 20;

/// Attributes that do not let anything call a function behind the program's back.
const INERT_ATTRIBUTES: &str = "allow automatically_derived cfg cfg_attr cold coverage deny \
    deprecated doc expect forbid inline must_use rustfmt clippy target_feature track_caller warn";

impl Items {
    /// Reads the crates, of which the last is the models.
    pub fn read(dumps: &[&CrateDump], pointer_bits: u32) -> Items {
        let read = || {
            let mut items = Items {
                pointer_bits,
                ..Items::default()
            };
            (0..dumps.len()).for_each(|krate| items.read_crate(dumps, krate));
            items.resolve_globs();
            items
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let reader = thread.spawn_scoped(scope, read).expect("a thread starts");
            reader
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn read_crate(&mut self, dumps: &[&CrateDump], krate: usize) {
        let dump = dumps[krate];
        let prefix: Name = match shares_its_name(dumps, krate) {
            true => format!("{}#{krate}", dump.name).into(),
            false => dump.name.as_str().into(),
        };
        let root = DefId(self.defs.len());
        let scope = self.new_scope(None, root);
        let mut dependencies = dump.dependencies.clone();
        dependencies.retain(|&other| other != krate && other + 1 < dumps.len());
        dependencies.sort_unstable();
        dependencies.dedup();
        self.crates.push(Crate {
            name: dump.name.as_str().into(),
            prefix: prefix.clone(),
            root,
            dependencies,
            foreign_crates: dump.foreign_crates.iter().map(|it| it[..].into()).collect(),
            is_2015: false,
            failure: None,
            by_path: FxHashMap::default(),
        });
        let mut reader = Reader {
            items: self,
            krate,
            is_models: krate + 1 == dumps.len(),
            impls: FxHashMap::default(),
        };
        let at = Site {
            parent: root,
            scope,
            island: None,
        };
        reader.push(None, at, prefix, DefKind::Module(scope));
        match lex(&dump.expanded) {
            Ok(tokens) => reader.pieces(at, &pieces(&tokens)),
            Err(reason) => self.crates[krate].failure = Some(reason),
        }
    }

    fn new_scope(&mut self, outer: Option<ScopeId>, module: DefId) -> ScopeId {
        self.scopes.push(Scope {
            outer,
            module,
            names: FxHashMap::default(),
            globs: Vec::new(),
        });
        self.scopes.len() - 1
    }
}

/// Whether a crate's paths could be taken for those of another that is seen together with it.
fn shares_its_name(dumps: &[&CrateDump], krate: usize) -> bool {
    let name = &dumps[krate].name;
    let is_namesake =
        |other: usize| other != krate && dumps.get(other).is_some_and(|it| it.name == *name);
    let sees_namesake = |viewer: &CrateDump| {
        viewer.foreign_crates.contains(name)
            || viewer.dependencies.iter().any(|&it| is_namesake(it))
    };
    let mut dependents = dumps.iter().filter(|it| it.dependencies.contains(&krate));
    is_standard(name)
        || is_namesake(dumps.len() - 1)
        || sees_namesake(dumps[krate])
        || dependents.any(|dependent| sees_namesake(dependent))
}

fn lex(source: &str) -> Result<Vec<TokenTree>, String> {
    let stream: TokenStream = source
        .parse()
        .map_err(|_| "the crate's expanded source cannot be read".to_owned())?;
    let mut open = vec![stream.clone().into_iter()];
    while let Some(tokens) = open.last_mut() {
        match tokens.next() {
            Some(TokenTree::Group(_)) if open.len() > MAX_NESTING => {
                return Err(format!("the crate nests more than {MAX_NESTING} brackets"));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    Ok(stream.into_iter().collect())
}

/// Where an item is declared.
#[derive(Clone, Copy)]
struct Site {
    parent: DefId,
    scope: ScopeId,
    island: Option<usize>,
}

struct Reader<'a> {
    items: &'a mut Items,
    krate: usize,
    is_models: bool,
    /// How many impls there are so far under each path.
    impls: FxHashMap<Name, usize>,
}

impl Reader<'_> {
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
        self.def(id).has_unsafe = item.is_qualified("unsafe") || mentions_unsafe(item.body);
        if self.is_models {
            self.def(id).aliases = item.attributes.iter().flat_map(|it| aliases(it)).collect();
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

    fn pieces(&mut self, at: Site, pieces: &[Piece]) {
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
            Keyword::ExternBlock => self.pieces(at, &pieces(&item.contents())),
            Keyword::Use => self.import(at, item),
            Keyword::Impl => self.implementation(at, item),
            Keyword::Fn => self.function(at, item, name),
            Keyword::Const => self.constant(at, item, name),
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
        let is_prelude = |it: &&Group| is_word(tokens_of(it).first(), "prelude_import");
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
                    target: None,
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
        for member in self.items[parent].children.clone() {
            if !self.items[member].children.is_empty() {
                let name = self.items[member].name.clone();
                self.items.hosts.entry(name).or_default().push(parent);
            }
        }
    }

    fn function(&mut self, at: Site, item: &RawItem, name: Name) {
        let rest = item.header[2..].iter();
        let signature = syn::parse2::<syn::Signature>(quote!(fn name #(#rest)*)).ok();
        let mut generics = generics_of(signature.as_ref().map(|it| &it.generics));
        for input in signature.iter().flat_map(|signature| &signature.inputs) {
            ImplArguments(&mut generics).visit_fn_arg(input);
        }
        let receiver = signature.as_ref().and_then(syn::Signature::receiver);
        let is_inert = |attribute: &&Group| {
            let name = attribute.stream().into_iter().next();
            INERT_ATTRIBUTES
                .split(' ')
                .any(|it| is_word(name.as_ref(), it))
        };
        let function = Function {
            has_body: !item.body.is_empty(),
            receiver: receiver
                .filter(|receiver| receiver.colon_token.is_none())
                .map(|it| {
                    it.reference
                        .as_ref()
                        .map_or(Receiver::Value, |_| Receiver::Reference)
                }),
            is_exported: !item.attributes.iter().all(is_inert),
        };
        let id = self.define(at, item, name, DefKind::Function(function));
        self.def(id).generics = generics;
        self.groups(Site { parent: id, ..at }, item.body);
    }

    fn constant(&mut self, at: Site, item: &RawItem, name: Name) {
        let is_colon = |it: &&TokenTree| matches!(it, TokenTree::Punct(it) if it.as_char() == ':');
        let ty = item.header.iter().skip_while(|it| !is_colon(it)).skip(1);
        let constant = Constant {
            has_body: !item.body.is_empty(),
            ty: syn::parse2(ty.cloned().collect())
                .ok()
                .map(|ty| Written::of(&ty)),
            literal: match item.body {
                [TokenTree::Literal(value)] => syn::parse2::<syn::LitInt>(value.to_token_stream())
                    .and_then(|value| value.base10_parse())
                    .ok(),
                _ => None,
            },
        };
        let id = self.define(at, item, name, DefKind::Constant(constant));
        self.groups(Site { parent: id, ..at }, item.body);
    }

    fn adt(&mut self, at: Site, item: &RawItem, name: Name, kind: AdtKind) {
        let end = item
            .body
            .first()
            .map_or(quote!(;), ToTokens::to_token_stream);
        let parsed = item.parse::<syn::DeriveInput>(end);
        let variants = parsed.as_ref().map(|parsed| self.variants(at, parsed));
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

    fn variants(&self, at: Site, adt: &syn::DeriveInput) -> Vec<WrittenVariant> {
        let variant = |name, discriminant, fields: Vec<&syn::Field>| {
            let field = |(index, field): (usize, &syn::Field)| {
                let written: Vec<_> = field.vis.to_token_stream().into_iter().collect();
                let is_enum = matches!(adt.data, syn::Data::Enum(_));
                (
                    field
                        .ident
                        .as_ref()
                        .map_or_else(|| index.to_string().into(), name_of),
                    Written::of(&field.ty),
                    self.visibility(at, &written).filter(|_| !is_enum),
                )
            };
            WrittenVariant {
                name: name_of(name),
                discriminant,
                fields: fields.into_iter().enumerate().map(field).collect(),
            }
        };
        match &adt.data {
            syn::Data::Struct(it) => vec![variant(&adt.ident, Some(0), it.fields.iter().collect())],
            syn::Data::Union(it) => {
                vec![variant(&adt.ident, None, it.fields.named.iter().collect())]
            }
            syn::Data::Enum(it) => {
                let mut next = Some(0);
                let variants = it.variants.iter().map(|it| {
                    let value = it.discriminant.as_ref().map_or(next, |(_, it)| integer(it));
                    next = value.and_then(|value| value.checked_add(1));
                    variant(&it.ident, value, it.fields.iter().collect())
                });
                variants.collect()
            }
        }
    }
}

fn generics_of(parsed: Option<&syn::Generics>) -> Generics {
    parsed.map_or_else(Generics::unknown, Generics::of)
}

fn impl_header(parsed: Option<&syn::ItemImpl>) -> Impl {
    let Some(parsed) = parsed else {
        return Impl {
            self_ty: Written::Other(String::new()),
            of_trait: Some(WrittenPath::default()),
            label: "<impl>".to_owned(),
            is_tentative: true,
        };
    };
    let last = |path: &syn::Path| path.segments.last().map(|last| last.ident.to_string());
    let ty = match &*parsed.self_ty {
        syn::Type::Path(ty) => last(&ty.path).unwrap_or_default(),
        other => other.to_token_stream().to_string(),
    };
    let of_trait = parsed.trait_.as_ref();
    Impl {
        self_ty: Written::of(&parsed.self_ty),
        of_trait: of_trait.map(|(_, path, _)| WrittenPath::of(path)),
        label: match of_trait.and_then(|(_, path, _)| last(path)) {
            Some(name) => format!("<{ty} as {name}>"),
            None => ty,
        },
        is_tentative: of_trait.is_some_and(|(negation, ..)| negation.is_some()),
    }
}

/// Adds a parameter for each `impl Trait` argument.
struct ImplArguments<'a>(&'a mut Generics);

impl Visit<'_> for ImplArguments<'_> {
    fn visit_type_impl_trait(&mut self, ty: &syn::TypeImplTrait) {
        let name = format!("impl#{}", self.0.parameters.len());
        self.0.parameters.push(Parameter::implicit(&name));
        self.0.bound(&Written::named(&name), &ty.bounds);
        syn::visit::visit_type_impl_trait(self, ty);
    }
}

fn integer(expr: &syn::Expr) -> Option<i128> {
    match expr {
        syn::Expr::Unary(it) if matches!(it.op, syn::UnOp::Neg(_)) => {
            integer(&it.expr)?.checked_neg()
        }
        _ => match Written::value(expr) {
            Written::Value(value) => value.try_into().ok(),
            _ => None,
        },
    }
}

fn mentions_unsafe(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Group(group) => mentions_unsafe(&tokens_of(group)),
        _ => is_word(Some(token), "unsafe"),
    })
}

/// The names in `doc(alias = "…")` or `doc(alias("…", "…"))`.
fn aliases(attribute: &Group) -> Vec<Name> {
    let tokens = tokens_of(attribute);
    let list = group(tokens.get(1), Delimiter::Parenthesis).map_or_else(Vec::new, tokens_of);
    if !is_word(tokens.first(), "doc") || !is_word(list.first(), "alias") {
        return Vec::new();
    }
    let list = group(list.get(1), Delimiter::Parenthesis).map_or_else(|| list.clone(), tokens_of);
    let literals = list
        .into_iter()
        .filter_map(|it| syn::parse2::<syn::LitStr>(it.into()).ok());
    literals.map(|literal| literal.value().into()).collect()
}
