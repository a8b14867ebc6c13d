//! The subset of MIR that the prover reads.

use std::sync::Arc;

use super::{BodyId, IntTy, ItemRef, Name, Ty, last_word};

/// The index of a local: 0 is the result, and the parameters follow.
pub type Local = usize;
/// The index of a block: 0 is the entry.
pub type BlockId = usize;

/// The code of a function, closure or constant.
#[derive(Debug, Hash)]
pub struct Body {
    /// How many parameters it has. A closure's first is its environment.
    pub parameters: usize,
    /// The type of each local.
    pub locals: Vec<Ty>,
    /// The user's names for locals and captured variables.
    pub names: Vec<(Name, Place)>,
    /// Its blocks, including those that run while unwinding.
    pub blocks: Vec<Block>,
}

/// Statements, and where control goes next.
#[derive(Debug, Hash)]
pub struct Block {
    /// In order.
    pub statements: Vec<Statement>,
    /// The last step.
    pub terminator: Terminator,
    /// What happens if the last step panics.
    pub unwind: Unwind,
    /// Whether it runs only while unwinding.
    pub is_cleanup: bool,
    /// Whether it may end in one of the [`Terminator::Assert`]s that rustc leaves out where it
    /// generates code for a crate without overflow checks.
    pub ends_in_overflow_check: bool,
}

/// Where a panic goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unwind {
    /// To the caller.
    Continue,
    /// To this block, which runs the destructors.
    Cleanup(BlockId),
    /// The process aborts.
    Terminate,
    /// Nowhere: the step does not unwind. Where a panic aborts, no step does.
    Unreachable,
}

/// A step that cannot branch. Steps without effect, storage markers included, are left out.
#[derive(Debug, Hash)]
#[expect(clippy::large_enum_variant, reason = "the small one is rare")]
pub enum Statement {
    /// `place = value`.
    Assign(Place, Rvalue),
    /// A write through a raw pointer by an intrinsic, such as `copy_nonoverlapping`.
    RawWrite,
}

/// The step that ends a block.
#[derive(Debug, Hash)]
pub enum Terminator {
    /// An unconditional jump.
    Goto(BlockId),
    /// A jump on an integer, `bool` or `char`.
    Switch {
        /// What is tested.
        value: Operand,
        /// Bit patterns, zero-extended from the value's width, and where each leads.
        cases: Vec<(u128, BlockId)>,
        /// Where the other values lead.
        otherwise: BlockId,
    },
    /// A normal exit.
    Return,
    /// Undefined behaviour.
    Unreachable,
    /// The end of this body's cleanup. The panic goes where [`Block::unwind`] says.
    Resume,
    /// Runs a place's drop glue.
    Drop {
        /// What is dropped.
        place: Place,
        /// Where control goes next.
        target: BlockId,
    },
    /// A built-in check, such as for overflow or bounds.
    Assert {
        /// What is tested.
        condition: Operand,
        /// The value that does not panic.
        expected: bool,
        /// The message's format string.
        message: Name,
        /// Where control goes next.
        target: BlockId,
    },
    /// A call.
    Call(Call),
}

/// A call of a function item or pointer.
#[derive(Debug, Hash)]
pub struct Call {
    /// What is called.
    pub callee: Operand,
    /// Its arguments.
    pub arguments: Vec<Operand>,
    /// Where the result goes.
    pub destination: Place,
    /// Where control goes next, unless the callee never returns.
    pub target: Option<BlockId>,
    /// Where the callee's path, or the method's name, ends in the source.
    pub callee_end: Option<SourcePoint>,
    /// What is promised of it, if it is inline assembly. The callee is then an unsafe function
    /// that nothing else names, the arguments are the inputs, constants and symbols, and the
    /// result is a tuple of the outputs.
    pub assembly: Option<Assembly>,
}

/// An `asm!`. To break its options is undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Assembly {
    /// Whether it has no effect and returns, and its outputs follow from what it reads.
    pub is_pure: bool,
    /// What it may do to memory.
    pub memory: AssemblyMemory,
    /// A digest of its template, its registers and its options.
    pub digest: u64,
}

/// What an `asm!` may do to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssemblyMemory {
    /// `nomem`.
    None,
    /// `readonly`.
    Reads,
    /// Anything.
    Writes,
}

/// A place in a source file, as rustc prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePoint {
    /// The file.
    pub file: Name,
    /// From one.
    pub line: u32,
    /// In characters, from one.
    pub column: u32,
}

/// Code that has only moved in its file is the same code.
impl std::hash::Hash for SourcePoint {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

/// A location in memory.
#[derive(Clone, Debug, Hash)]
pub struct Place {
    /// Where it starts.
    pub local: Local,
    /// The steps from there.
    pub projections: Vec<Projection>,
}

/// One step of a [`Place`].
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Projection {
    /// Through a reference, a raw pointer or a `Box`.
    Deref,
    /// A field by index, with its type.
    Field(usize, Ty),
    /// A field that may not be apart from the rest of its value, by index and with its type: one
    /// of a type that may be a union, or a private one of the standard library. To read it is to
    /// transmute, and to write it changes the whole value.
    Overlay(usize, Ty),
    /// One variant of an enum, by name. A field follows.
    Downcast(Name),
    /// The element whose index is in a local.
    Index(Local),
    /// The element at this offset from the start.
    FromStart(u64),
    /// The element at the length minus this offset.
    FromEnd(u64),
    /// The elements left when this many are cut from the start, and from the end.
    Trim(u64, u64),
}

/// An input of an operation.
#[derive(Clone, Debug, Hash)]
pub enum Operand {
    /// The value of a place, copied or moved.
    Place(Place),
    /// A constant, with its type.
    Constant(Constant, Ty),
}

/// A constant operand.
#[derive(Clone, Debug, Hash)]
pub enum Constant {
    /// The bits of an integer, `bool`, `char` or float, zero-extended.
    Bits(u128),
    /// The contents of a string or byte-string literal.
    Bytes(Vec<u8>),
    /// A value of no size. A function item is told by its type.
    ZeroSized,
    /// A const parameter.
    Param(Name),
    /// A named or associated constant.
    Item(Arc<ItemRef>),
    /// A promoted or inline constant, which shares the generics of the body that uses it.
    Nested(BodyId),
    /// The address of a static that may change.
    Static(Static),
    /// Anything else, as printed.
    Opaque(Name),
}

/// A static, as a use of its address names it.
#[derive(Clone, Debug, Hash)]
pub struct Static {
    /// What tells it from the others that its user's crate names.
    pub name: Name,
    /// Its initial value, if that can be told.
    pub body: Option<BodyId>,
    /// Whether each thread has its own.
    pub is_thread_local: bool,
}

impl Static {
    /// The last word of its path, less the number by which rustc tells twins apart.
    pub fn word(&self) -> &str {
        last_word(self.name.lines().next().unwrap_or_default())
    }
}

/// The right side of an assignment.
#[derive(Debug, Hash)]
pub enum Rvalue {
    /// The operand itself.
    Use(Operand),
    /// `[value; length]`.
    Repeat(Operand, Ty),
    /// `&place`.
    Shared(Place),
    /// `&mut place`.
    Unique(Place),
    /// `&raw const place` or `&raw mut place`.
    Raw(Place),
    /// The length of a slice, array or `str` place.
    Len(Place),
    /// A conversion to a type.
    Cast(CastKind, Operand, Ty),
    /// An operation on two values.
    Binary(BinaryOp, Operand, Operand),
    /// An addition, subtraction or multiplication that gives `(wrapped, overflowed)`.
    Overflowing(BinaryOp, Operand, Operand),
    /// `!value`.
    Not(Operand),
    /// `-value`.
    Neg(Operand),
    /// The discriminant of an enum, as a value of this type.
    Discriminant(Place, IntTy),
    /// A value built from its parts.
    Aggregate(Aggregate, Vec<Operand>),
    /// Any other value that is computed without effect from these operands, as printed.
    Opaque(Name, Vec<Operand>),
}

/// What an [`Rvalue::Aggregate`] builds.
#[derive(Debug, Hash)]
pub enum Aggregate {
    /// A tuple or a struct.
    Product,
    /// An array.
    Array,
    /// One variant of an enum, by name.
    Variant(Name),
    /// A closure, with its body if that can be told.
    Closure(Option<BodyId>),
}

/// The kinds of conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastKind {
    /// Between integers, or from `bool` or `char`.
    IntToInt,
    /// From, to or between floats.
    Float,
    /// From an array to a slice, or to `dyn Trait`, behind a pointer.
    Unsize,
    /// From a function item or closure to a function pointer.
    ToFnPointer,
    /// Transmutes and pointer casts.
    Other,
}

/// The built-in operations on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are MIR's")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}
