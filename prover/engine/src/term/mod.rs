//! The logic that programs are translated into.
//!
//! Every Rust value is a term. Integers are mathematical, with wrap-around written out. Structs,
//! enums and sequences are records, and a shared reference is the value that it points to.
//! Constructors simplify as they go, so one predicate on unchanged data is one and the same term.

mod arithmetic;
mod binder;
mod bits;
mod bounds;
mod data;
mod lexicon;
mod linear;
mod logic;
mod path;
mod sum;
mod table;
mod walk;
mod work;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigInt;
use siphasher::sip128::{Hasher128, SipHasher13};

pub use binder::Variable;
pub use bounds::Bounds;
pub use data::{Handle, Key};
pub use lexicon::Lexicon;
pub use linear::Linear;
pub use path::Path;
pub use work::{until, within, work};

use crate::mir::Name;

/// The stack that a thread needs to work on terms, which are walked by recursion.
pub const STACK_BYTES: usize = 64 << 20;
/// No term is deeper than that stack allows.
const MOST_DEPTH: u16 = 10_000;

/// The name of an unknown function: a label for people, and after a line break a digest of all
/// that tells the function from others.
pub fn identity(label: &str, key: impl Hash) -> Name {
    let mut hasher = SipHasher13::new();
    key.hash(&mut hasher);
    format!("{label}\n{:032x}", hasher.finish128().as_u128()).into()
}

/// An immutable node of a term graph, identified by a 128-bit digest of its structure.
#[derive(Clone)]
pub struct Term(Arc<Node>);

struct Node {
    digest: u128,
    op: Op,
    args: Vec<Term>,
    sort: Sort,
    contents: Contents,
}

/// What a term denotes.
#[derive(Clone, Debug, PartialEq)]
pub enum Sort {
    Bool,
    /// An integer, which lies within these bounds whatever its symbols stand for.
    Int(Bounds),
    /// Anything else, or a scalar that has not been read as one yet.
    Value,
}

/// A summary of the nodes below a term, which lets walks skip it.
#[derive(Clone, Copy, Default)]
struct Contents {
    /// One bit for each symbol, modulo 64.
    symbols: u64,
    /// One more than the greatest symbol.
    age: u32,
    /// One bit for each bound variable whose binder is outside the term.
    loose: u64,
    /// How deeply binders nest.
    height: u8,
    has_handle: bool,
    /// The length of the longest way down to a leaf.
    depth: u16,
}

/// An unknown, numbered in order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

/// The operators. Their arguments are given in brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Bool(bool),
    Int(BigInt),
    Symbol(Symbol),
    /// The variable of the enclosing binder of this height.
    Bound(u8),
    /// A value that no execution reads.
    Undefined,

    Not,
    And,
    /// `[condition, then, else]`.
    Ite,
    /// `[x]`: `x <= 0`.
    AtMostZero,
    /// `[x]`: `x == 0`.
    IsZero,

    /// A constant, and a coefficient for each argument.
    Linear(BigInt, Vec<BigInt>),
    Mul,
    /// `[a, b]` with `b >= 0`: rounds down, and is 0 if `b` is.
    Div,
    /// `[a, b]` with `b >= 0`: `a - b * Div[a, b]`.
    Mod,
    /// Bit operations are on two's complement of unlimited width.
    BitAnd,
    BitOr,
    BitXor,
    /// `[a, n]` with `0 <= n < 128`.
    Shl,
    Shr,
    /// `[x]` with `x >= 0`: how many of its bits are set.
    Ones,
    /// `[index]`: the entry at the index, or the nearest one if there is none.
    Lookup(Arc<[BigInt]>),

    /// `[body, lo, hi]`: the body holds throughout `lo..hi`.
    Forall(u8),
    /// `[body, hi]`: the first index in `0..hi` at which the body holds, or else `max(hi, 0)`.
    First(u8),
    /// `[body, hi]`: the sum of the body over `0..hi`, or minus its sum over `hi..0`.
    Prefix(u8),
    /// `[body]`: a value for each index.
    Lambda(u8),

    /// `[base, values…]`: the base with these fields replaced.
    Record(Vec<Key>),
    Field(Key),
    /// `[items, index]`.
    At,
    AsInt(Bounds),
    AsBool,
    /// A function about which nothing is known but that it is one.
    Apply(Name),
    /// `[value, event]`: the value, after something may have overwritten the heap that it owns.
    Scrambled,
    Handle(Handle),
}

impl Term {
    /// Makes a node as it is, without simplifying.
    fn node(op: Op, args: Vec<Term>, sort: Sort) -> Term {
        work::count_node();
        let mut hasher = SipHasher13::new();
        op.hash(&mut hasher);
        let mut contents = Contents::default();
        for arg in &args {
            hasher.write_u128(arg.0.digest);
            let below = arg.0.contents;
            contents.symbols |= below.symbols;
            contents.age = contents.age.max(below.age);
            contents.loose |= below.loose;
            contents.height = contents.height.max(below.height);
            contents.has_handle |= below.has_handle;
            contents.depth = contents.depth.max(below.depth + 1);
        }
        if contents.depth > MOST_DEPTH {
            work::abandon();
        }
        match op {
            Op::Symbol(Symbol(number)) => {
                contents.symbols = 1 << (number % 64);
                contents.age = number + 1;
            }
            Op::Bound(height) => contents.loose = 1 << height,
            Op::Handle(_) => contents.has_handle = true,
            _ => {}
        }
        if let Some(height) = op.binds() {
            contents.loose &= !(1 << height);
            contents.height = contents.height.max(height);
        }
        let digest = hasher.finish128().as_u128();
        Term(Arc::new(Node {
            digest,
            op,
            args,
            sort,
            contents,
        }))
    }

    pub fn symbol(symbol: Symbol) -> Term {
        Term::node(Op::Symbol(symbol), Vec::new(), Sort::Value)
    }

    pub fn digest(&self) -> u128 {
        self.0.digest
    }

    pub fn op(&self) -> &Op {
        &self.0.op
    }

    pub fn args(&self) -> &[Term] {
        &self.0.args
    }

    pub fn sort(&self) -> &Sort {
        &self.0.sort
    }

    pub fn is_int(&self) -> bool {
        matches!(self.sort(), Sort::Int(_))
    }

    pub fn is_scalar(&self) -> bool {
        *self.sort() != Sort::Value
    }

    /// Whether a pointer or a piece of code is somewhere in it.
    pub fn has_handle(&self) -> bool {
        self.0.contents.has_handle
    }

    /// Orders terms by their newest symbol.
    pub fn age(&self) -> u32 {
        self.0.contents.age
    }

    /// Whether all of its symbols were made before this one.
    pub fn predates(&self, symbol: Symbol) -> bool {
        self.0.contents.age <= symbol.0
    }

    /// Whether it holds the binders of all of its bound variables.
    pub fn is_closed(&self) -> bool {
        self.0.contents.loose == 0
    }

    pub fn has_binder(&self) -> bool {
        self.0.contents.height > 0
    }
}

impl Op {
    /// The variable that the operator binds in its first argument.
    pub fn binds(&self) -> Option<u8> {
        match self {
            Op::Forall(v) | Op::First(v) | Op::Prefix(v) | Op::Lambda(v) => Some(*v),
            _ => None,
        }
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        self.0.digest == other.0.digest
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.digest as u64);
    }
}

impl Ord for Term {
    fn cmp(&self, other: &Term) -> std::cmp::Ordering {
        self.0.digest.cmp(&other.0.digest)
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Term) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Debug for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.op() {
            Op::Int(value) => return write!(f, "{value}"),
            Op::Symbol(Symbol(number)) => return write!(f, "s{number}"),
            Op::AsInt(_) | Op::AsBool => return self.args()[0].fmt(f),
            Op::Field(key) => return write!(f, "{:?}.{key:?}", self.args()[0]),
            op => write!(f, "{op:?}")?,
        }
        if self.args().is_empty() {
            Ok(())
        } else {
            write!(f, "{:?}", self.args())
        }
    }
}
