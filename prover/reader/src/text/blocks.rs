//! Reads a body: its header, declarations, statements and terminators.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Read;
use super::captures::Variable;
use super::cursor::Cursor;
use super::known_types::Table;
use super::naming::Naming;
use super::signature::{Signature, first_line, naming, printed_signature, read_signature};
use super::simplify::simplify;
use super::terminators::{block_id, is_overflow_check};
use crate::source::DefKind;
use crate::*;

/// Statements without effect.
const IGNORED: [&str; 11] = [
    "StorageLive(",
    "StorageDead(",
    "PlaceMention(",
    "FakeRead(",
    "AscribeUserType(",
    "BackwardIncompatibleDropHint(",
    "Retag(",
    "Coverage::",
    "ConstEvalCounter;",
    "assume(",
    "nop;",
];

/// The state of reading one body.
pub struct Reader<'a> {
    pub program: &'a Program,
    pub id: BodyId,
    pub naming: Naming<'a>,
    types: Arc<Table>,
    pub body: Body,
    pub variables: Vec<Variable<'a>>,
    /// The scope around each scope.
    pub outer_scopes: FxHashMap<usize, usize>,
    /// Those of the current block so far.
    pub statements: Vec<Statement>,
    /// For each block that ends in an `asm!`, the assignments of its outputs.
    pub outputs: Vec<(BlockId, Vec<Statement>)>,
}

pub fn read_body(program: &Program, id: BodyId) -> Read<Body> {
    program
        .distrust
        .refusal(program.text(id))
        .map_or(Ok(()), Err)?;
    let Signature {
        types: mut locals,
        impl_arguments,
    } = read_signature(program, id)?;
    locals.rotate_right(1);
    let naming = Naming {
        impl_arguments,
        ..naming(program, id)?
    };
    let mut reader = Reader {
        program,
        id,
        types: program.known_types.table(&naming),
        naming,
        body: Body {
            parameters: locals.len() - 1,
            locals,
            names: Vec::new(),
            blocks: Vec::new(),
        },
        variables: Vec::new(),
        outer_scopes: FxHashMap::default(),
        statements: Vec::new(),
        outputs: Vec::new(),
    };
    let mut first = first_line(program, id);
    printed_signature(&mut first)?;
    if first.eat(" = ") {
        reader.one_line_constant(first)?;
    } else {
        let lines: Vec<_> = program
            .text(id)
            .lines()
            .skip(1)
            .map(str::trim_ascii_start)
            .collect();
        let is_block = |line: &&str| line.starts_with("bb");
        let code = lines
            .iter()
            .position(is_block)
            .ok_or("its MIR has no code")?;
        reader.declarations(&lines[..code])?;
        reader.blocks(&lines[code..])?;
        reader.place_outputs();
    }
    reader.body.blocks.shrink_to_fit();
    simplify(reader.body)
}

impl<'a> Reader<'a> {
    /// A type that goes on to a closing bracket or a semicolon.
    pub fn last_ty(&self, cursor: &mut Cursor) -> Read<Ty> {
        self.types.read(&self.naming, cursor.last_element())
    }

    fn one_line_constant(&mut self, mut cursor: Cursor) -> Read<()> {
        let mut value = self.operand(&mut cursor, self.body.locals.first())?;
        // Such a constant's allocation is not printed.
        let entry = self.program.entry(self.id);
        if let Operand::Constant(constant @ Constant::Opaque(_), ty) = &mut value
            && let Some(def) = entry.def.filter(|_| entry.root == self.id)
            && let DefKind::Constant(written) = &self.naming.items[def].kind
            && let Some(text) = &written.text
        {
            *constant = match ty.peeled() {
                Ty::Adt(..) => Constant::Opaque(format!("the C string {text:?}").into()),
                _ => Constant::Bytes(text.clone()),
            };
        }
        cursor.expect(";")?;
        self.body.blocks.push(Block {
            statements: vec![Statement::Assign(Place::from(0), Rvalue::Use(value))],
            terminator: Terminator::Return,
            unwind: Unwind::Unreachable,
            is_cleanup: false,
            ends_in_overflow_check: false,
        });
        Ok(())
    }

    fn declarations(&mut self, lines: &[&'a str]) -> Read<()> {
        let mut declared = Vec::new();
        let mut scopes = vec![0];
        for line in lines {
            let mut cursor = Cursor::new(line);
            if cursor.eat("let ") {
                cursor.eat("mut ");
                cursor.expect("_")?;
                let local: Local = cursor.number()?;
                cursor.expect(": ")?;
                if local != 0 {
                    declared.push((local, self.last_ty(&mut cursor)?));
                }
            } else if cursor.eat("scope ") {
                let scope = cursor.number()?;
                self.outer_scopes
                    .extend(scopes.last().map(|&outer| (scope, outer)));
                scopes.push(scope);
            } else if cursor.eat("}") {
                scopes.pop();
            } else if cursor.sees("debug ") {
                self.variables.extend(Variable::read(line));
            } else if !line.is_empty() && !cursor.sees("//") && !cursor.sees("coverage ") {
                return cursor.error("a declaration");
            }
        }
        declared.sort_by_key(|(local, _)| *local);
        for (local, ty) in declared {
            if local != self.body.locals.len() {
                return Err(format!(
                    "its MIR does not declare `_{}` once",
                    self.body.locals.len()
                ));
            }
            self.body.locals.push(ty);
        }
        let named = self.variables.iter().filter_map(|variable| {
            Some((
                variable.name.into(),
                self.place(&mut Cursor::new(variable.place)).ok()?,
            ))
        });
        self.body.names = named.collect();
        Ok(())
    }

    fn blocks(&mut self, mut lines: &[&str]) -> Read<()> {
        loop {
            let line = *lines.split_off_first().ok_or("its MIR is cut short")?;
            let mut cursor = Cursor::new(line);
            match line {
                "}" if lines.iter().all(|line| line.is_empty()) => return Ok(()),
                "" => continue,
                _ if block_id(&mut cursor)? != self.body.blocks.len() => {
                    return cursor.error("the next block");
                }
                _ => {}
            }
            let end = lines
                .iter()
                .position(|line| *line == "}")
                .ok_or("its MIR is cut short")?;
            let is_code = |line: &&str| !line.starts_with("//");
            let last = (lines[..end]
                .iter()
                .position(|line| line.starts_with("asm!(")))
            .or_else(|| lines[..end].iter().rposition(is_code))
            .ok_or("a block of its MIR is empty")?;
            for line in lines[..last].iter().copied().filter(is_code) {
                self.statement(Cursor::new(line))?;
            }
            let (terminator, unwind) =
                self.terminator(Cursor::new(lines[last]), &lines[last + 1..end])?;
            self.body.blocks.push(Block {
                statements: self.statements.drain(..).collect(),
                ends_in_overflow_check: is_overflow_check(&terminator),
                terminator,
                unwind,
                is_cleanup: cursor.sees(" (cleanup)"),
            });
            lines = &lines[end + 1..];
        }
    }

    fn statement(&mut self, mut cursor: Cursor) -> Read<()> {
        if cursor.sees("copy_nonoverlapping(") {
            self.statements.push(Statement::RawWrite);
        } else if cursor.sees("discriminant(")
            && self.program.info(self.id).kind == BodyKind::Coroutine
        {
            // Where to resume matters only to the next poll, which may start anywhere.
        } else if !IGNORED.iter().any(|it| cursor.sees(it)) {
            let place = self.place(&mut cursor)?;
            cursor.expect(" = ")?;
            let value = self.rvalue(&mut cursor, &self.body.place_ty(&place))?;
            cursor.expect(";")?;
            self.statements.push(Statement::Assign(place, value));
        }
        Ok(())
    }
}
