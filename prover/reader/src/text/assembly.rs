//! Reads `asm!` as a call of an unsafe function that nothing else names.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Read;
use super::blocks::Reader;
use super::cursor::Cursor;
use super::terminators::call_edges;
use crate::*;

struct Operands<'l> {
    inputs: Vec<Operand>,
    outputs: Vec<Place>,
    /// What its line has of the template, and each register with its direction and a `_` if its
    /// output is discarded.
    fixed: Vec<&'l str>,
}

impl Reader<'_> {
    /// `rest` is the lines between its first and the end of the block.
    pub fn assembly(&mut self, first: Cursor, rest: &[&str]) -> Read<(Call, Unwind)> {
        let lines = Vec::from_iter([first.rest].into_iter().chain(rest.iter().copied()));
        let last = (lines.iter().rposition(|it| it.contains(", options("))).unwrap_or(0);
        let (operands, mut cursor) = self.operands_after_template(lines[last])?;
        let Operands {
            inputs: arguments,
            outputs,
            fixed,
        } = operands;
        let options: Vec<_> = cursor.close("))")?.split(" | ").collect();
        let (target, unwind) = call_edges(&mut cursor)?;
        if target.is_none() && !options.contains(&"NORETURN") {
            return Err("it is naked, and so returns in a way that MIR does not show".to_owned());
        }
        let memory = match (options.contains(&"NOMEM"), options.contains(&"READONLY")) {
            (true, _) => AssemblyMemory::None,
            (false, true) => AssemblyMemory::Reads,
            (false, false) => AssemblyMemory::Writes,
        };
        let results: Vec<_> = outputs.iter().map(|it| self.body.place_ty(it)).collect();
        let destination = Place::from(self.body.locals.len());
        self.body.locals.push(Ty::Tuple(results.as_slice().into()));
        let assignments =
            (outputs.into_iter().zip(results).enumerate()).map(|(index, (output, ty))| {
                let mut result = destination.clone();
                result.projections.push(Projection::Field(index, ty));
                Statement::Assign(output, Rvalue::Use(Operand::Place(result)))
            });
        self.outputs
            .push((self.body.blocks.len(), assignments.collect()));
        let inputs = arguments.iter().map(|it| self.body.operand_ty(it));
        let item = ItemRef {
            signature: inputs.chain([self.body.place_ty(&destination)]).collect(),
            is_unsafe: true,
            ..ItemRef::plain(
                format!("{{assembly at {}}}::asm!", self.naming.mention(first.rest)).into(),
            )
        };
        let call = Call {
            callee: Operand::Constant(Constant::ZeroSized, Ty::FnItem(item.into())),
            arguments,
            destination,
            target,
            callee_end: None,
            assembly: Some(Assembly {
                is_pure: options.contains(&"PURE"),
                memory,
                digest: FxBuildHasher.hash_one((&lines[..last], fixed, options)),
            }),
        };
        Ok((call, unwind))
    }

    /// The operands, and the options onwards. The template is printed as it is, and may
    /// imitate operands, so its end must be the only quote that they can follow.
    fn operands_after_template<'l>(&self, line: &'l str) -> Read<(Operands<'l>, Cursor<'l>)> {
        let code = line.rsplit_once("; // ").map_or(line, |(code, _)| code);
        let mut readings = code
            .match_indices("\", ")
            .filter_map(|(at, _)| self.assembly_operands(line.split_at(at + 1)).ok());
        (readings.next().filter(|_| readings.next().is_none()))
            .ok_or_else(|| "it holds inline assembly whose operands cannot be told".to_owned())
    }

    fn assembly_operands<'l>(
        &self,
        (template, rest): (&'l str, &'l str),
    ) -> Read<(Operands<'l>, Cursor<'l>)> {
        let (mut inputs, mut outputs, mut fixed) = (Vec::new(), Vec::new(), vec![template]);
        let mut cursor = Cursor::new(rest);
        while !cursor.eat(", options(") {
            cursor.expect(", ")?;
            if cursor.eat("const ") || cursor.eat("sym_fn ") {
                inputs.push(self.operand(&mut cursor, None)?);
            } else if cursor.eat("sym_static DefId(") {
                let name = cursor.close(")")?;
                let address = Constant::Static(self.static_named(name, ""));
                inputs.push(Operand::Constant(address, Ty::Raw(Ty::unit().into(), true)));
            } else {
                let direction = cursor.word()?;
                let (is_input, is_output) = match direction {
                    "in" => (true, false),
                    "out" | "lateout" => (false, true),
                    "inout" | "inlateout" => (true, true),
                    _ => return cursor.error("a register"),
                };
                cursor.expect("(")?;
                fixed.extend([direction, cursor.close(") ")?]);
                if is_input {
                    inputs.push(self.operand(&mut cursor, None)?);
                    cursor.expect(if is_output { " => " } else { "" })?;
                }
                if is_output && cursor.sees("_,") {
                    cursor.expect("_")?;
                    fixed.push("_");
                } else if is_output {
                    outputs.push(self.place(&mut cursor)?);
                }
            }
        }
        Ok((
            Operands {
                inputs,
                outputs,
                fixed,
            },
            cursor,
        ))
    }

    /// Puts a block after each `asm!`, which copies its outputs to their places.
    pub fn place_outputs(&mut self) {
        let blocks = &mut self.body.blocks;
        for (from, statements) in self.outputs.drain(..) {
            let (next, is_cleanup) = (blocks.len(), blocks[from].is_cleanup);
            if let Terminator::Call(Call {
                target: Some(target),
                ..
            }) = &mut blocks[from].terminator
            {
                let terminator = Terminator::Goto(std::mem::replace(target, next));
                blocks.push(Block {
                    statements,
                    terminator,
                    unwind: Unwind::Unreachable,
                    is_cleanup,
                    ends_in_overflow_check: false,
                });
            }
        }
    }
}
