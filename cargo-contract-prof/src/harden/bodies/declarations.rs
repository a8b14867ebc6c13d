//! What a build's declarations say that its MIR does not.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};

use contract_prof_prover::Program;
use contract_prof_prover::mir::{CrateId, Name, Ty, last_word, split_path};

use super::{anonymous, hash, own_fields};

/// The attribute that changes only what `Location::caller` gives.
pub const TRACK_CALLER: &str = "track_caller";

pub struct Declarations<'a> {
    program: &'a Program,
    /// By canonical path.
    attributes: BTreeMap<&'a str, String>,
    /// The names of the items in `extern` blocks.
    foreign: BTreeSet<&'a str>,
    /// A digest of which functions track their callers.
    pub tracking: u64,
    /// For each crate, a digest of its `repr` attributes.
    representations: HashMap<CrateId, u64>,
    layouts: RefCell<HashMap<(CrateId, Ty), u64>>,
}

impl<'a> Declarations<'a> {
    pub fn of(program: &'a Program) -> Self {
        let (mut attributes, mut foreign) = (BTreeMap::<_, String>::new(), BTreeSet::new());
        let (mut tracking, mut representations) = (0, HashMap::new());
        for (krate, path, own) in program.attributed_items() {
            attributes.entry(&**path).or_default().push_str(own);
            let name = split_path(path).1;
            for line in own.lines() {
                if line == "extern" {
                    foreign.insert(name_in(path));
                } else if line == TRACK_CALLER {
                    tracking = hash((tracking, name));
                } else if line.starts_with("repr") {
                    let digest = representations.entry(krate).or_default();
                    *digest = hash((*digest, name, line));
                }
            }
        }
        Self {
            program,
            attributes,
            foreign,
            tracking,
            representations,
            layouts: RefCell::default(),
        }
    }

    pub fn attributes(&self, path: &str) -> &str {
        self.attributes.get(path).map_or("", String::as_str)
    }

    /// Whether the item at a path is in an `extern` block.
    pub fn is_foreign(&self, path: &str) -> bool {
        self.attributes(path).lines().any(|it| it == "extern")
    }

    /// The same for a path as rustc prints it, which may be another than the canonical one.
    pub fn may_be_foreign(&self, printed: &str) -> bool {
        self.foreign.contains(name_in(printed))
    }

    /// A digest of the attributes of the `extern` items that a printed path may name.
    pub fn of_foreign(&self, printed: &str) -> u64 {
        let named = (self.attributes.iter()).filter(|it| name_in(it.0) == name_in(printed));
        hash(Vec::from_iter(named.map(|it| it.1)))
    }

    /// A digest of how all the types of a crate are laid out.
    pub fn layouts_in(&self, krate: CrateId) -> u64 {
        let fields = self.program.field_types(krate);
        let fields = Vec::from_iter(fields.iter().map(anonymous));
        hash((fields, self.representations.get(&krate)))
    }

    /// A digest of how all the types that a value of this one holds are laid out.
    pub fn layout(&self, krate: CrateId, ty: &Ty) -> u64 {
        let find = |(krate, ty): &(CrateId, Ty)| {
            let whole = Cell::new(0);
            self.program.may_hold(*krate, ty, &|part| {
                whole.set(hash((whole.get(), self.own_layout(*krate, part))));
                false
            });
            whole.get()
        };
        let mut known = self.layouts.borrow_mut();
        *known.entry((krate, ty.clone())).or_insert_with_key(find)
    }

    /// The same for the type itself.
    pub fn own_layout(&self, krate: CrateId, ty: &Ty) -> u64 {
        let program = self.program;
        let fields = own_fields(program, krate, ty).into_iter().flatten();
        let fields = Vec::from_iter(fields.map(|it| (it.0, anonymous(&it.1))));
        let variants = program.adt(krate, ty).map(|adt| {
            Vec::from_iter(
                adt.variants
                    .into_iter()
                    .map(|it| (it.name, it.discriminant)),
            )
        });
        let has_destructor = variants.is_some() && program.may_have_destructor(krate, ty);
        let attributes = ty.adt_path().map(|it: &Name| self.attributes(it));
        hash((anonymous(ty), variants, fields, has_destructor, attributes))
    }
}

/// The last name of a printed path, as it is declared.
fn name_in(printed: &str) -> &str {
    last_word(printed.lines().next().unwrap_or_default())
}
