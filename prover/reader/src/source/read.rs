//! Reads the expanded source of every crate.

use proc_macro2::{TokenStream, TokenTree};
use rustc_hash::FxHashMap;

use super::collect::Collector;
use super::crates::{describe, macro_crates};
use super::headers::assembly_words;
use super::items::*;
use super::split::pieces;
use crate::{CrateDump, CrateId};

/// How deeply the brackets of a source may nest.
const MAX_NESTING: usize = 500;
/// The stack that parsing may use at that depth.
const STACK_BYTES: usize = 64 << 20;

impl Items {
    /// Reads the crates, of which the last is the models.
    pub fn read(dumps: &[&CrateDump], pointer_bits: u32) -> Items {
        let read = || {
            let mut items = Items {
                pointer_bits,
                ..Items::default()
            };
            CrateId::first(dumps.len()).for_each(|krate| items.read_crate(dumps, krate));
            CrateId::first(dumps.len()).for_each(|krate| items.index_shared_names(krate));
            items.resolve_globs();
            items.index_hosts();
            items.index_renames();
            items.index_type_names();
            items
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            match thread.spawn_scoped(scope, read) {
                Ok(reader) => (reader.join()).unwrap_or_else(|it| std::panic::resume_unwind(it)),
                // The address space is limited. The command's own threads have as much stack.
                Err(_) => read(),
            }
        })
    }

    fn read_crate(&mut self, dumps: &[&CrateDump], krate: CrateId) {
        let dump = dumps[krate.0];
        let root = DefId(self.defs.len());
        let scope = self.new_scope(None, root);
        let described = describe(dumps, krate, root);
        let prefix = described.prefix.clone();
        self.crates.push(described);
        self.macro_crates.extend(macro_crates(dumps, krate));
        let mut collector = Collector::new(self, krate, krate.0 + 1 == dumps.len());
        let at = collector.root(scope, prefix);
        match lex(&dump.expanded) {
            Ok(tokens) => {
                collector.pieces(at, &pieces(&tokens));
                if dump.expanded.contains("global_asm") {
                    assembly_words(&tokens, false, &mut self.crates[krate].assembly_words);
                }
            }
            Err(reason) => self.crates[krate].failure = Some(reason),
        }
    }

    pub(super) fn new_scope(&mut self, outer: Option<ScopeId>, module: DefId) -> ScopeId {
        self.scopes.push(Scope {
            outer,
            module,
            names: FxHashMap::default(),
            globs: Vec::new(),
        });
        self.scopes.len() - 1
    }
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
