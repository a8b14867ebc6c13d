//! Recovers the frame of a function that ended by jumping to its callee.
//!
//! Such a function is on no stack, and rustc's debug information does not mention it. It shows in
//! the code: the call before a return address leads to one function, and the frame below is
//! another's. This reads x86-64 and AArch64, for calls whose target is fixed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use object::{Architecture, Object, ObjectSection, ObjectSymbol, SymbolKind};

/// The most tail calls in a row that are followed.
const MAX_CHAIN: usize = 3;

pub struct TailCalls<'data> {
    code: Code<'data>,
    known: HashMap<(u64, u64), Option<u64>>,
}

struct Code<'data> {
    object: object::File<'data>,
    /// In order.
    functions: OnceCell<Vec<Range<u64>>>,
    /// The addresses that the loader puts in the global offset table, by their place.
    table: OnceCell<HashMap<u64, u64>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Call,
    Jump,
}

impl<'data> TailCalls<'data> {
    pub fn new(object: object::File<'data>) -> Self {
        let (functions, table) = Default::default();
        Self {
            code: Code {
                object,
                functions,
                table,
            },
            known: HashMap::new(),
        }
    }

    /// If the call that returns to `caller` reached the function that holds `callee` by way of a
    /// jump, the address just past that jump.
    pub fn between(&mut self, caller: u64, callee: u64) -> Option<u64> {
        let code = &self.code;
        let reached = code.function_at(callee)?.start;
        *self.known.entry((caller, reached)).or_insert_with(|| {
            let called = code.target(code.bytes_up_to(caller)?, caller, Branch::Call)?;
            (called != reached).then(|| code.jump_to(reached, called))?
        })
    }
}

impl<'data> Code<'data> {
    /// The end of the nearest jump to `goal`, in the function at `start` or one that it jumps to.
    fn jump_to(&self, goal: u64, start: u64) -> Option<u64> {
        let mut starts = vec![start];
        for _ in 0..MAX_CHAIN {
            let jumps: Vec<_> = starts.iter().flat_map(|&start| self.jumps(start)).collect();
            if let Some(&(end, _)) = jumps.iter().find(|&&(_, target)| target == goal) {
                return Some(end);
            }
            starts = jumps.into_iter().map(|(_, target)| target).collect();
            starts.sort_unstable();
            starts.dedup();
        }
        None
    }

    /// The end and target of each jump from the function at `start` to the start of another. Other
    /// bytes are most unlikely to spell one, so there is no need to know where instructions begin.
    fn jumps(&self, start: u64) -> Vec<(u64, u64)> {
        let is_start = |address| self.function_at(address).filter(|f| f.start == address);
        let function = is_start(start).unwrap_or_default();
        let bytes = self.bytes_up_to(function.end).unwrap_or_default();
        let jump = |end: u64| {
            let length = bytes.len().checked_sub((function.end - end) as usize)?;
            let target = self.target(&bytes[..length], end, Branch::Jump)?;
            (target != start && is_start(target).is_some()).then_some((end, target))
        };
        (function.start..=function.end)
            .skip(1)
            .filter_map(jump)
            .collect()
    }

    /// Where the instruction that `bytes` end with, at the address `end`, calls or jumps to.
    fn target(&self, bytes: &[u8], end: u64, branch: Branch) -> Option<u64> {
        let (opcode, last) = bytes.split_last_chunk()?;
        let last = i32::from_le_bytes(*last);
        match self.object.architecture() {
            Architecture::X86_64 => {
                let relative = end.wrapping_add_signed(last.into());
                match (branch, opcode) {
                    (Branch::Call, [.., 0xe8]) | (Branch::Jump, [.., 0xe9]) => Some(relative),
                    (Branch::Jump, [.., 0x0f, 0x80..=0x8f]) => Some(relative),
                    (Branch::Call, [.., 0xff, 0x15]) | (Branch::Jump, [.., 0xff, 0x25]) => {
                        self.table().get(&relative).copied()
                    }
                    _ => None,
                }
            }
            Architecture::Aarch64 => {
                let opcode = if branch == Branch::Call {
                    0b100101
                } else {
                    0b000101
                };
                let offset = i64::from(last << 6 >> 4);
                let is_it = end.is_multiple_of(4) && last as u32 >> 26 == opcode;
                is_it.then(|| end.wrapping_add_signed(offset - 4))
            }
            _ => None,
        }
    }

    /// The code from the start of its section.
    fn bytes_up_to(&self, end: u64) -> Option<&'data [u8]> {
        let text = self.object.section_by_name(".text")?;
        (text.data().ok()?).get(..usize::try_from(end.checked_sub(text.address())?).ok()?)
    }

    fn function_at(&self, address: u64) -> Option<Range<u64>> {
        let functions = self.functions.get_or_init(|| {
            let symbols = self.object.symbols();
            let mut functions: Vec<_> = symbols
                .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0)
                .map(|symbol| symbol.address()..symbol.address().saturating_add(symbol.size()))
                .collect();
            functions.sort_unstable_by_key(|function| function.start);
            functions
        });
        let before = &functions[..functions.partition_point(|f| f.start <= address)];
        before.last().filter(|f| f.contains(&address)).cloned()
    }

    fn table(&self) -> &HashMap<u64, u64> {
        self.table.get_or_init(|| {
            let relocations = self.object.dynamic_relocations().into_iter().flatten();
            let entry = |(place, to): (u64, object::Relocation)| (place, to.addend() as u64);
            relocations.map(entry).collect()
        })
    }
}
