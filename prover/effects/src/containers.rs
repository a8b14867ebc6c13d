//! Published containers that behave as a `Vec` does, and whose unsafe code the prover cannot follow.
//!
//! `tests/containers.rs` runs each method that is listed here beside that of a `Vec`.

use contract_prof_ir::{CrateId, ItemRef, Ty, split_path};

use crate::Effects;

const VECTOR: &str = "std::vec::Vec";

/// One type of one package.
pub struct Container {
    /// The package's name, which is its crate's too.
    pub package: &'static str,
    /// The first release that is modelled. So are the later ones that cargo takes to be compatible.
    since: &'static str,
    name: &'static str,
    /// Whether its arguments are `<T, CAPACITY>`, and it never grows past that. If not, they are
    /// `<[T; N]>`.
    pub is_bounded: bool,
    /// Its methods, those of standard traits too, that do what their namesakes of `Vec` do.
    pub methods: &'static [&'static str],
}

/// All that are known.
pub const CONTAINERS: [Container; 2] = [
    Container {
        package: "smallvec",
        since: "1.6.1",
        name: "SmallVec",
        is_bounded: false,
        methods: &[
            "new",
            "default",
            "clone",
            "len",
            "is_empty",
            "as_slice",
            "as_mut_slice",
            "deref",
            "deref_mut",
            "index",
            "index_mut",
            "push",
            "pop",
            "insert",
            "remove",
            "swap_remove",
            "truncate",
            "clear",
            "resize",
            "extend_from_slice",
        ],
    },
    Container {
        package: "arrayvec",
        since: "0.7.0",
        name: "ArrayVec",
        is_bounded: true,
        methods: &[
            "new",
            "default",
            "clone",
            "len",
            "is_empty",
            "as_slice",
            "as_mut_slice",
            "deref",
            "deref_mut",
            "push",
            "pop",
            "insert",
            "remove",
            "swap_remove",
            "truncate",
            "clear",
        ],
    },
];

/// A call of a container's method, as a call on the vector that stands for the container.
pub enum VectorCall {
    /// This one.
    Same(ItemRef),
    /// This one, which adds an element. It panics first if the container is full.
    Adding(ItemRef, Capacity),
    /// Whether the container is full.
    IsFull(Capacity),
}

/// What a bounded container has room for.
pub struct Capacity {
    /// How many.
    pub count: u128,
    /// Of which type.
    pub element: Ty,
}

impl Container {
    fn is_released_as(&self, release: &str) -> bool {
        let is_compatible = |version: &str| {
            let wanted = semver::VersionReq::parse(self.since).ok()?;
            Some(wanted.matches(&version.parse().ok()?))
        };
        (release.split_once('@'))
            .is_some_and(|(name, it)| name == self.package && is_compatible(it) == Some(true))
    }

    /// Whether a type has its name, whichever crate that is from.
    pub(crate) fn names(&self, ty: &Ty) -> bool {
        ty.adt_path().is_some_and(|path| {
            path.split("::").next() == Some(self.package) && split_path(path).1 == self.name
        })
    }

    /// The type of the elements of one of its types, and how many there can be.
    fn arguments<'t>(&self, ty: &'t Ty) -> Option<(&'t Ty, Option<u128>)> {
        match (self.is_bounded, ty.parts().as_slice()) {
            (false, [Ty::Array(element, _)]) => Some((element, None)),
            // A larger one cannot be made on every target.
            (true, [element, Ty::Value(most @ ..=0xffff)]) => Some((element, Some(*most))),
            _ => None,
        }
    }
}

impl Effects<'_> {
    /// The container that a crate is the home of.
    pub fn container_in(&self, krate: CrateId) -> Option<&'static Container> {
        let release = self.program.krate(krate).release.as_ref()?;
        CONTAINERS.iter().find(|it| it.is_released_as(release))
    }

    /// What a call of one of a container's functions comes to. The elements must have no destructors,
    /// since containers differ in the order in which they run them.
    pub fn as_vector_call(
        &self,
        krate: CrateId,
        container: &Container,
        item: &ItemRef,
    ) -> Option<VectorCall> {
        let own = item.self_ty.as_ref().filter(|it| container.names(it))?;
        let (element, count) = container.arguments(own)?;
        self.program.drop_is_inert(krate, element).then_some(())?;
        let vector = Ty::adt(VECTOR.into(), vec![element.clone()]);
        let mut twin = item.map(|ty| replaced(ty, own, &vector));
        if item.trait_args.is_none() {
            twin.path = format!("{VECTOR}::{}", item.name()).into();
        }
        let capacity = count.map(|count| Capacity {
            count,
            element: element.clone(),
        });
        match (item.name(), capacity) {
            ("is_full", Some(capacity)) => Some(VectorCall::IsFull(capacity)),
            (name, _) if !container.methods.contains(&name) => None,
            ("push" | "insert", Some(capacity)) => Some(VectorCall::Adding(twin, capacity)),
            _ => Some(VectorCall::Same(twin)),
        }
    }
}

fn replaced(ty: &Ty, old: &Ty, new: &Ty) -> Ty {
    match ty == old {
        true => new.clone(),
        false => ty.map(|part| replaced(part, old, new)),
    }
}
