//! Reads the last step of a block.

use super::Read;
use super::blocks::Reader;
use super::cursor::Cursor;
use crate::*;

impl Reader<'_> {
    /// `rest` is the lines between its first and the end of the block.
    pub fn terminator(&mut self, mut cursor: Cursor, rest: &[&str]) -> Read<(Terminator, Unwind)> {
        let cursor = &mut cursor;
        let plain = |terminator| Ok((terminator, Unwind::Unreachable));
        if cursor.eat("goto -> ") {
            plain(Terminator::Goto(block_id(cursor)?))
        } else if cursor.sees("return;") {
            plain(Terminator::Return)
        } else if cursor.sees("unreachable;") {
            plain(Terminator::Unreachable)
        } else if cursor.sees("resume;") {
            Ok((Terminator::Resume, Unwind::Continue))
        } else if cursor.sees("terminate(") {
            Ok((Terminator::Resume, Unwind::Terminate))
        } else if cursor.eat("switchInt(") {
            plain(self.switch(cursor)?)
        } else if cursor.eat("drop(") {
            let place = self.place(cursor)?;
            cursor.expect(") -> [return: ")?;
            let (target, unwind) = listed_edges(cursor)?;
            Ok((Terminator::Drop { place, target }, unwind))
        } else if cursor.eat("assert(") {
            let expected = !cursor.eat("!");
            let condition = self.operand(cursor, Some(&Ty::Bool))?;
            cursor.expect(", \"")?;
            let message = cursor.until("\"")?.into();
            cursor.until(") -> [success: ")?;
            let (target, unwind) = listed_edges(cursor)?;
            let assert = Terminator::Assert {
                condition,
                expected,
                message,
                target,
            };
            Ok((assert, unwind))
        } else {
            let (call, unwind) = match cursor.sees("asm!(") {
                true => self.assembly(*cursor, rest)?,
                false => self.call(cursor, rest)?,
            };
            Ok((Terminator::Call(call), unwind))
        }
    }

    fn switch(&self, cursor: &mut Cursor) -> Read<Terminator> {
        let value = self.operand(cursor, None)?;
        cursor.expect(") -> ")?;
        let mut cases = Vec::new();
        if cursor.eat("[") {
            while !cursor.eat("otherwise: ") {
                let bits = cursor.number()?;
                cursor.expect(": ")?;
                cases.push((bits, block_id(cursor)?));
                cursor.expect(", ")?;
            }
        }
        Ok(Terminator::Switch {
            value,
            cases,
            otherwise: block_id(cursor)?,
        })
    }

    fn call(&self, cursor: &mut Cursor, comments: &[&str]) -> Read<(Call, Unwind)> {
        let destination = self.place(cursor)?;
        cursor.expect(" = ")?;
        let mut callee = self.operand(cursor, None)?;
        let callee_ty = self.body.operand_ty(&callee);
        let mut declared = match &callee_ty {
            Ty::FnItem(item) => item.signature.iter(),
            _ => [].iter(),
        };
        cursor.expect("(")?;
        let arguments = cursor.list(")", |cursor| self.operand(cursor, declared.next()))?;
        let (target, unwind) = call_edges(cursor)?;
        let mut callee_end = None;
        if let Operand::Constant(_, Ty::FnItem(item)) = &mut callee {
            let inputs = arguments
                .iter()
                .map(|argument| self.body.operand_ty(argument));
            let signature = Vec::from_iter(inputs.chain([self.body.place_ty(&destination)]));
            if item.signature != signature {
                std::sync::Arc::make_mut(item).signature = signature;
            }
            let span = comments
                .iter()
                .find_map(|line| line.strip_prefix("// + span: "));
            callee_end = span
                .and_then(|span| Cursor::new(span).span().ok())
                .filter(|it| !is_in_standard_library(&it.file));
        }
        let call = Call {
            callee,
            arguments,
            destination,
            target,
            callee_end,
            assembly: None,
        };
        Ok((call, unwind))
    }
}

/// Any check but those that are known to stay in every build.
pub fn is_overflow_check(terminator: &Terminator) -> bool {
    const LASTING: [&str; 5] = [
        "index out of bounds",
        "attempt to divide `{}` by zero",
        "attempt to calculate the remainder of",
        "attempt to compute `{} / {}`",
        "attempt to compute the remainder of",
    ];
    matches!(terminator, Terminator::Assert { message, .. } if !LASTING.iter().any(|it| message.starts_with(it)))
}

/// Where a call returns to, if it does, and where it unwinds to.
pub fn call_edges(cursor: &mut Cursor) -> Read<(Option<BlockId>, Unwind)> {
    cursor.expect(" -> ")?;
    if cursor.eat("[return: ") {
        return listed_edges(cursor).map(|(target, unwind)| (Some(target), unwind));
    }
    // A lone successor is where unwinding goes.
    let unwind = match cursor.sees("bb") {
        true => Unwind::Cleanup(block_id(cursor)?),
        false => unwind(cursor)?,
    };
    cursor.expect(";").map(|()| (None, unwind))
}

/// The rest of `[return: bb1, unwind: bb2]`.
fn listed_edges(cursor: &mut Cursor) -> Read<(BlockId, Unwind)> {
    let target = block_id(cursor)?;
    cursor.expect(", ")?;
    let unwind = unwind(cursor)?;
    cursor.expect("];").map(|()| (target, unwind))
}

fn unwind(cursor: &mut Cursor) -> Read<Unwind> {
    if cursor.eat("unwind: ") {
        block_id(cursor).map(Unwind::Cleanup)
    } else if cursor.eat("unwind continue") {
        Ok(Unwind::Continue)
    } else if cursor.eat("unwind unreachable") {
        Ok(Unwind::Unreachable)
    } else {
        cursor.expect("unwind terminate(")?;
        cursor.close(")").map(|_| Unwind::Terminate)
    }
}

pub fn block_id(cursor: &mut Cursor) -> Read<BlockId> {
    cursor.expect("bb")?;
    cursor.number()
}

/// Whether a file's path, or a span, is one of the standard library's.
pub fn is_in_standard_library(file: &str) -> bool {
    file.starts_with("/rustc/")
        || [
            "/rustlib/src/rust/",
            "\\rustlib/src/rust\\",
            "\\rustlib\\src\\rust\\",
        ]
        .iter()
        .any(|it| file.contains(it))
}
