//! A marked build, and the bodies that it can run.

mod branches;
mod checks;
mod constants;
mod declarations;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::rc::Rc;

use contract_prof_effects::{Code, Effect, Effects, Instance, Targets, standard};
use contract_prof_instrument::CheckId;
use contract_prof_prover::Program;
use contract_prof_prover::mir::{
    AdtKind, Aggregate, Block, BlockId, Body, BodyId, BodyKind, CrateId, ItemRef, Local, Name,
    Operand, Place, Projection, Rvalue, Statement, Ty, split_path,
};

use branches::Branches;
use checks::{checks, is_mark, ways_round};
pub use checks::{dead_ends, is_bare_mark, mark_of};
pub use constants::declared_constants;
use declarations::Declarations;
pub use declarations::TRACK_CALLER;

/// A statement of a block, by its index, or its terminator.
pub type Point = (BlockId, usize);

/// A field of one of the program's own types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    owner: Name,
    variant: Name,
    pub name: Name,
    /// Whether other crates can name it.
    pub is_public: bool,
}

/// Some code, the crate that it is seen from, and whether panics are followed.
type TargetsKey = (CrateId, Code, bool);

/// A marked program.
pub struct Build<'a> {
    pub program: &'a Program,
    pub effects: Effects<'a>,
    pub declarations: Declarations<'a>,
    /// The bodies that may run.
    pub functions: BTreeMap<BodyId, Function<'a>>,
    /// Those of them whose MIR cannot be read.
    pub unreadable: Vec<BodyId>,
    /// Whether one of them implements `Index` or `IndexMut` for a slice or a text.
    pub has_own_indexing: bool,
    /// The bodies that a closure's type may name.
    closures: HashMap<Name, Vec<BodyId>>,
    targets: RefCell<HashMap<TargetsKey, Rc<Targets>>>,
    is_too_large: Cell<bool>,
    values: OnceCell<BTreeSet<BodyId>>,
    idle: RefCell<HashMap<BodyId, bool>>,
}

/// One body.
pub struct Function<'a> {
    pub program: &'a Program,
    pub id: BodyId,
    pub body: &'a Body,
    /// Its uses, or else only the body as it is written.
    pub instances: Vec<Instance>,
    pub branches: Branches,
    /// The steps of each check in it.
    pub checks: BTreeMap<CheckId, BTreeSet<Point>>,
}

impl<'a> Build<'a> {
    pub fn of(program: &'a Program) -> Self {
        let effects = Effects::new(program, is_mark);
        let (mut functions, mut unreadable) = (BTreeMap::new(), Vec::new());
        for id in program.bodies() {
            let instances = (effects.instances(id)).unwrap_or_else(|| vec![Instance::default()]);
            if !instances.is_empty() {
                match Function::new(program, &effects, id, instances) {
                    Some(function) => _ = functions.insert(id, function),
                    None => unreadable.push(id),
                }
            }
        }
        let mut closures = HashMap::<_, Vec<_>>::new();
        for (&id, function) in &functions {
            if let BodyKind::Closure(_) = program.info(id).kind
                && let Ty::Closure(name, ..) = function.body.locals[1].peeled()
            {
                closures.entry(name.clone()).or_default().push(id);
            }
        }
        let is_indexing = |it: &Function| {
            let receiver = it.body.locals.get(1).map(Ty::peeled);
            ["index", "index_mut"].contains(&split_path(&program.info(it.id).name).1)
                && matches!(receiver, Some(Ty::Slice(_) | Ty::Str))
        };
        Self {
            program,
            effects,
            has_own_indexing: functions.values().any(is_indexing),
            closures,
            functions,
            unreadable,
            declarations: Declarations::of(program),
            targets: RefCell::default(),
            is_too_large: Cell::default(),
            values: OnceCell::new(),
            idle: RefCell::default(),
        }
    }

    /// Those of a closure's type as its own body spells it. None, if the type is no closure's.
    pub fn closures_of(&self, ty: &Ty) -> &[BodyId] {
        match ty {
            Ty::Closure(name, ..) => self.closures.get(name).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    /// The bodies that a call of a closure may enter. Its type goes by another name once generic
    /// arguments are filled in, or in another crate.
    pub fn closures_called(&self, ty: &Ty) -> Vec<BodyId> {
        let (named, program) = (self.closures_of(ty), self.program);
        if !named.is_empty() {
            return named.to_vec();
        }
        let made = (program.crate_ids()).filter_map(|it| match self.effects.closure(it, ty)? {
            Code::Body(id, _) => Some(id),
            _ => None,
        });
        let made = Vec::from_iter(made);
        if !made.is_empty() {
            return made;
        }
        let Ty::Closure(_, captures, _) = ty else {
            return Vec::new();
        };
        // Only generic code renames one, and only a result takes one to a crate above.
        let may_be_it = |id: &BodyId| {
            let is_returned = matches!(program.info(*id).kind, BodyKind::Closure(maker)
                if program.body(maker).map_or(true, |it| it.locals[0].has_closure()));
            let own = self.functions[id].body.locals[1].peeled();
            matches!(own, Ty::Closure(_, parts, _) if parts.len() == captures.len())
                && (is_returned || program.is_generic(*id))
        };
        let all = self.closures.values().flatten().copied();
        all.filter(may_be_it).collect()
    }

    /// The bodies that a call may enter whose callee is a function of a type that is not known.
    pub fn used_as_values(&self) -> &BTreeSet<BodyId> {
        self.values.get_or_init(|| self.find_values())
    }

    fn find_values(&self) -> BTreeSet<BodyId> {
        let mut bodies = BTreeSet::new();
        for function in self.functions.values() {
            let operands = function.body.blocks.iter().flat_map(Block::operands);
            for operand in operands.filter(|it| it.item().is_some()) {
                for (krate, ty) in function.types(&function.body.operand_ty(operand)) {
                    bodies.extend(&self.targets(krate, Code::of_function(ty), true).bodies);
                }
            }
        }
        bodies
    }

    /// Whether a body leaves nothing behind but its result.
    pub fn is_idle(&self, function: &Function) -> bool {
        let mut known = self.idle.borrow_mut();
        *(known.entry(function.id)).or_insert_with(|| self.find_idle(function))
    }

    fn find_idle(&self, function: &Function) -> bool {
        !self.may_be_lent(function)
            && function.instances.iter().all(|instance| {
                let krate = instance.seen_from(self.program, function.id);
                let code = Code::Body(function.id, instance.types.clone());
                let closure = |ty: &Ty| self.effects.closure(instance.binary?, ty);
                // To clone an `Rc` only reads, as long as the clone is dropped.
                let lasting = !Effect::HARMLESS | Effect::READS_SHARED;
                !self.effects.may_have(lasting, (krate, &code), &closure)
            })
    }

    /// Whether a body may be given a `&mut`.
    fn may_be_lent(&self, function: &Function) -> bool {
        let parameters = function.body.locals[1..=function.body.parameters].iter();
        let lends = |(krate, ty): (CrateId, Ty)| {
            !matches!(ty, Ty::Shared(_))
                && (self.effects.may_hold_unique(krate, &ty) || ty.any(&Ty::is_abstract))
        };
        parameters.flat_map(|it| function.types(it)).any(lends)
    }

    pub fn targets(&self, krate: CrateId, code: Code, follows_panics: bool) -> Rc<Targets> {
        let find = |key: &TargetsKey| {
            let found =
                (!self.is_too_large.get()).then(|| self.effects.targets(key.0, &key.1, key.2));
            Rc::new(found.flatten().unwrap_or_else(|| {
                self.is_too_large.set(true);
                Targets::default()
            }))
        };
        let (mut known, key) = (self.targets.borrow_mut(), (krate, code, follows_panics));
        known.entry(key).or_insert_with_key(find).clone()
    }

    /// Whether [`Build::targets`] has given up. Nothing that was found with it then holds.
    pub fn is_too_large(&self) -> bool {
        self.is_too_large.get()
    }

    /// The checks that stand on the way to a panic.
    pub fn doomed_checks(&self) -> impl Iterator<Item = CheckId> {
        self.functions.values().flat_map(|function| {
            let is_doomed = |point: &Point| function.branches.doomed.contains(&point.0);
            (function.checks.iter())
                .filter_map(move |it| it.1.iter().any(is_doomed).then_some(*it.0))
        })
    }
}

impl<'a> Function<'a> {
    pub fn new(
        program: &'a Program,
        effects: &Effects,
        id: BodyId,
        instances: Vec<Instance>,
    ) -> Option<Self> {
        let body = program.body(id).ok()?;
        let values = sole_values(body, 0..body.blocks.len());
        let bits = |operand: &Operand| match operand.place() {
            None => operand.bits(),
            Some(place) => match values.get(&place.local)? {
                (_, Rvalue::Use(value)) if place.projections.is_empty() => value.bits(),
                _ => None,
            },
        };
        let is_panicking = effects.panicking_blocks(id, body);
        let mut branches = Branches::of(body, &is_panicking, bits, &[]);
        let missing = ways_round(body, &branches);
        if !missing.is_empty() {
            branches = Branches::of(body, &is_panicking, bits, &missing);
        }
        Some(Self {
            program,
            id,
            body,
            instances,
            checks: checks(body, &branches),
            branches,
        })
    }

    pub fn krate(&self) -> CrateId {
        Instance::default().seen_from(self.program, self.id)
    }

    /// Its blocks, in order.
    pub fn blocks(&self) -> impl Iterator<Item = (BlockId, &'a Block)> {
        (self.branches.order.iter()).map(|&at| (at, &self.body.blocks[at]))
    }

    /// Whether code in another language can name it.
    pub fn has_symbol(&self) -> bool {
        let attributes = self.program.attributes(self.id);
        attributes.contains("no_mangle") || attributes.contains("export_name")
    }

    /// The fields of the program's own types that a value of one of its types may hold.
    pub fn fields_in(&self, ty: &Ty) -> HashSet<Field> {
        let fields = RefCell::new(HashSet::new());
        for (krate, ty) in self.types(ty) {
            self.program.may_hold(krate, &ty, &|part| {
                let own = own_fields(self.program, krate, part).into_iter().flatten();
                fields.borrow_mut().extend(own.map(|it| it.0));
                false
            });
        }
        fields.into_inner()
    }

    /// The steps that belong to some of these checks.
    pub fn steps_of(&self, checks: &BTreeSet<CheckId>) -> BTreeSet<Point> {
        let own = self.checks.iter().filter(|it| checks.contains(it.0));
        own.flat_map(|it| it.1).copied().collect()
    }

    /// The steps that run or not by the choice that a block makes.
    pub fn controlled_by(&self, at: BlockId) -> impl Iterator<Item = Point> {
        let blocks = self.branches.controlled_by(at).into_iter();
        blocks.flat_map(|at| points(self.body, at))
    }

    /// What a type that is written in it stands for, and the crate from which that is looked up.
    pub fn types(&self, written: &Ty) -> Vec<(CrateId, Ty)> {
        let mut all = Vec::new();
        for instance in &self.instances {
            let krate = instance.seen_from(self.program, self.id);
            let found = (krate, instance.ty(self.program, self.id, written));
            if !all.contains(&found) {
                all.push(found);
            }
        }
        all
    }

    pub fn is_union(&self, ty: &Ty) -> bool {
        (self.program.adt(self.krate(), ty)).is_some_and(|it| it.kind == AdtKind::Union)
    }

    /// The fields of a variant of one of the program's own types, or of its only one.
    pub fn fields_of(&self, ty: &Ty, variant: Option<&Name>) -> Option<Vec<Field>> {
        let all = own_fields(self.program, self.krate(), ty)?.into_iter();
        let is_wanted = |it: &Field| variant.is_none_or(|name| it.variant == *name);
        Some(all.map(|it| it.0).filter(is_wanted).collect())
    }

    /// For each step of a place, the field of the program's own types that it takes.
    pub fn fields_along(&self, place: &Place) -> Vec<Option<Field>> {
        let mut variant = None;
        let field = |(ty, step): (Ty, &Projection)| match step {
            Projection::Downcast(name) => variant.replace(name.clone()).and(None),
            Projection::Field(index, _) | Projection::Overlay(index, _) => {
                let fields = self.fields_of(&ty, variant.take().as_ref())?;
                fields.into_iter().nth(*index)
            }
            _ => None,
        };
        place.steps(self.body).map(field).collect()
    }

    /// The fields that an assignment fills, if it builds a value of one of the program's own types.
    pub fn filled(&self, place: &Place, value: &Rvalue) -> Option<Vec<Field>> {
        let variant = match value {
            Rvalue::Aggregate(Aggregate::Product, _) => None,
            Rvalue::Aggregate(Aggregate::Variant(name), _) => Some(name),
            _ => return None,
        };
        let fields = self.fields_of(&self.body.place_ty(place), variant);
        fields.filter(|it| it.len() == value.operands().len())
    }
}

/// All the fields of a struct or an enum of the program's own, with their types.
pub fn own_fields(program: &Program, krate: CrateId, ty: &Ty) -> Option<Vec<(Field, Ty)>> {
    let owner = ty.adt_path().filter(|it| !standard::is_standard(it))?;
    let adt = program.adt(krate, ty)?;
    (adt.krate.is_some() && adt.kind != AdtKind::Union).then_some(())?;
    let fields = adt.variants.into_iter().flat_map(|variant| {
        variant.fields.into_iter().map(move |it| {
            let field = Field {
                owner: owner.clone(),
                variant: variant.name.clone(),
                name: it.name,
                is_public: it.visible_in.is_none(),
            };
            (field, it.ty)
        })
    });
    Some(fields.collect())
}

/// A digest of the order in which a type of the program's own drops its fields, if it drops several.
pub fn drop_order(program: &Program, krate: CrateId, ty: &Ty) -> Option<u64> {
    let mut fields = own_fields(program, krate, ty)?;
    fields.retain(|it| !program.drop_is_inert(krate, &it.1));
    (fields.len() > 1).then(|| hash(Vec::from_iter(fields.iter().map(|it| &it.0))))
}

/// Whether a function of the standard library only leaves out a test that its namesake makes.
pub fn is_unchecked(item: &ItemRef) -> bool {
    item.is_unsafe && item.path.contains("unchecked") && standard::is_standard(&item.path)
}

/// The steps of a block.
pub fn points(body: &Body, at: BlockId) -> impl Iterator<Item = Point> + use<> {
    (0..=body.blocks[at].statements.len()).map(move |index| (at, index))
}

/// The last of them.
pub fn end_of(body: &Body, at: BlockId) -> Point {
    (at, body.blocks[at].statements.len())
}

/// The locals that these blocks may change other than by assigning the whole.
pub fn changed_in_place(body: &Body, blocks: impl Iterator<Item = BlockId>) -> BTreeSet<Local> {
    let mut places = Vec::<&Place>::new();
    for block in blocks.map(|at| &body.blocks[at]) {
        let written =
            (block.assignments().map(|it| it.0)).chain(block.call().map(|it| &it.destination));
        places.extend(written.filter(|it| !it.projections.is_empty()));
        places.extend(block.assignments().filter_map(|(_, value)| match value {
            Rvalue::Unique(place) | Rvalue::Raw(place) => Some(place),
            _ => None,
        }));
    }
    let is_own = |place: &&Place| {
        !(place.steps(body)).any(|(ty, step)| *step == Projection::Deref && ty.adt_path().is_none())
    };
    places
        .into_iter()
        .filter(is_own)
        .map(|it| it.local)
        .collect()
}

/// The temporaries that get their only value from one statement of these blocks.
pub fn sole_values(
    body: &Body,
    blocks: impl Iterator<Item = BlockId> + Clone,
) -> HashMap<Local, (Point, &Rvalue)> {
    let mut others = changed_in_place(body, blocks.clone());
    others.extend((0..=body.parameters).chain(body.names.iter().map(|it| it.1.local)));
    let mut values = HashMap::new();
    for at in blocks {
        let block = &body.blocks[at];
        others.extend(block.call().map(|it| it.destination.local));
        for (index, statement) in block.statements.iter().enumerate() {
            if let Statement::Assign(place, value) = statement
                && place.projections.is_empty()
                && values.insert(place.local, ((at, index), value)).is_some()
            {
                others.insert(place.local);
            }
        }
    }
    values.retain(|local, _| !others.contains(local));
    values
}

/// A type, less the names of closures, which tell their place among the others. Async blocks and
/// async closures are paired by those numbers, so they keep them.
pub fn anonymous(ty: &Ty) -> Ty {
    match ty {
        Ty::Opaque(name) if let Some((head, _)) = name.split_once(" upvar_tys=") => {
            let numbers = head
                .split("{closure#")
                .skip(1)
                .filter_map(|it| it.split('}').next());
            Ty::Opaque(Vec::from_iter(numbers).join(" ").into())
        }
        Ty::Closure(..) | Ty::Opaque(_) => Ty::Opaque("".into()),
        Ty::Unsure(_, name, parts) => Ty::Adt(name.clone(), parts.iter().map(anonymous).collect()),
        _ => ty.map(anonymous),
    }
}

/// A digest of rustc's text, less its numbers for allocations and definitions.
pub fn without_ids(text: &str) -> u64 {
    let mut parts = text.split("DefId(");
    let first = parts.next().into_iter();
    let named = parts.map(|it| it.split_once(']').map_or(it, |it| it.1));
    let words = (first.chain(named)).flat_map(|it| it.split(|it: char| !it.is_alphanumeric()));
    hash(Vec::from_iter(words.filter(|it| !it.starts_with("alloc"))))
}

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
