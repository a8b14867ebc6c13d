//! Reads the expanded source of every crate.

use proc_macro2::{TokenStream, TokenTree};
use rustc_hash::FxHashMap;

use super::collect::Reader;
use super::items::*;
use super::split::pieces;
use super::std_names::is_standard;
use crate::mir::{CrateDump, Name};

/// How deeply the brackets of a source may nest.
const MAX_NESTING: usize = 2_000;
/// The stack that parsing may use at that depth.
const STACK_BYTES: usize = 256 << 20;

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
            items.index_hosts();
            items.index_renames();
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
        let mut reader = Reader::new(self, krate, krate + 1 == dumps.len());
        let at = reader.root(scope, prefix);
        match lex(&dump.expanded) {
            Ok(tokens) => reader.pieces(at, &pieces(&tokens)),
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
