//! Reads the right side of an assignment.

use super::Read;
use super::blocks::Reader;
use super::cursor::Cursor;
use super::operands::settle;
use super::paths::Found;
use crate::source::Namespace;
use crate::*;

/// Names the `&raw const (fake)` that only serves to take a length.
pub const FAKE_BORROW: &str = "&raw const (fake) ";
/// Names the copy of a `Box` that only serves to look inside it.
pub const BOX_COPY: &str = "copy of a box";

/// Operations of compilers before 1.95 that take a type.
const OF_TYPES: [&str; 4] = ["SizeOf(", "AlignOf(", "OffsetOf(", "ShallowInitBox("];

fn binary_op(name: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    let all = [
        Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge,
    ];
    all.into_iter().find(|op| format!("{op:?}") == name)
}

/// The one operation whose result is no primitive or tuple.
fn is_comparison(cursor: &Cursor, ty: &Ty) -> bool {
    cursor.sees("Cmp(") && ty.is_adt("std::cmp::Ordering")
}

impl Reader<'_> {
    /// Reads a value that is assigned to a place of type `ty`.
    pub fn rvalue(&self, cursor: &mut Cursor, ty: &Ty) -> Read<Rvalue> {
        if Self::sees_operand(cursor) {
            let is_copy = ["copy ", "deref_copy ", "no_retag copy "]
                .iter()
                .any(|it| cursor.sees(it));
            let mut operand = self.operand(cursor, None)?;
            if cursor.eat(" as ") {
                return self.cast(cursor, operand);
            }
            if is_copy && matches!(ty, Ty::Adt(..)) && ty.pointee().is_some() {
                return Ok(Rvalue::Opaque(BOX_COPY.into(), vec![operand]));
            }
            settle(&mut operand, ty);
            Ok(Rvalue::Use(operand))
        } else if cursor.eat("&") {
            self.borrow(cursor, ty)
        } else if cursor.eat("[") {
            self.array(cursor, ty)
        } else if cursor.eat("(") {
            let mut parts = ty.parts().into_iter();
            let operands = cursor.list(")", |cursor| self.operand(cursor, parts.next()))?;
            Ok(Rvalue::Aggregate(Aggregate::Product, operands))
        } else if cursor.sees("{closure@") || cursor.sees("{coroutine") {
            self.closure(cursor, ty)
        } else if let (Ty::Int(int), true) = (ty, cursor.sees("discriminant(")) {
            cursor.expect("discriminant(")?;
            let place = self.place(cursor)?;
            cursor
                .expect(")")
                .map(|()| Rvalue::Discriminant(place, *int))
        } else if matches!(ty, Ty::Int(_)) && cursor.eat("Len(") {
            let place = self.place(cursor)?;
            cursor.expect(")").map(|()| Rvalue::Len(place))
        } else if let Some(name) = OF_TYPES.iter().find(|it| cursor.sees(it))
            && (matches!(ty, Ty::Int(_)) || ty.is_adt("std::boxed::Box"))
        {
            cursor.expect(name)?;
            let operand = Self::sees_operand(cursor).then(|| self.operand(cursor, None));
            let operands = Vec::from_iter(operand.transpose()?);
            cursor
                .close(")")
                .map(|_| Rvalue::Opaque(name.trim_end_matches('(').into(), operands))
        } else if matches!(ty, Ty::Adt(..) | Ty::Opaque(_)) && !is_comparison(cursor, ty) {
            self.adt(cursor, ty)
        } else {
            self.operation(cursor, ty)
        }
    }

    fn cast(&self, cursor: &mut Cursor, operand: Operand) -> Read<Rvalue> {
        let ty = self.naming.ty(&cursor.ty()?)?;
        cursor.expect(" (")?;
        let kind = match cursor.close(")")? {
            "Subtype" => return Ok(Rvalue::Use(operand)),
            "IntToInt" => CastKind::IntToInt,
            "IntToFloat" | "FloatToInt" | "FloatToFloat" => CastKind::Float,
            kind if kind.starts_with("PointerCoercion(Unsize") => CastKind::Unsize,
            kind if kind.contains("ReifyFnPointer") || kind.contains("ClosureFnPointer") => {
                CastKind::ToFnPointer
            }
            _ => CastKind::Other,
        };
        Ok(Rvalue::Cast(kind, operand, ty))
    }

    fn borrow(&self, cursor: &mut Cursor, ty: &Ty) -> Read<Rvalue> {
        if cursor.eat("/*tls*/ ") {
            cursor.eat("mut ");
            let name = cursor.balanced(|_, after| after.starts_with(';'));
            let named = Static {
                is_thread_local: true,
                ..self.static_named(name, &self.naming.mention(name))
            };
            return Ok(Rvalue::Use(Operand::Constant(
                Constant::Static(named),
                ty.clone(),
            )));
        }
        if cursor.eat(&FAKE_BORROW[1..]) {
            return Ok(Rvalue::Opaque(
                FAKE_BORROW.into(),
                vec![Operand::Place(self.place(cursor)?)],
            ));
        }
        if cursor.eat("raw const ") || cursor.eat("raw mut ") {
            return self.place(cursor).map(Rvalue::Raw);
        }
        cursor.region();
        cursor.eat(" ");
        match cursor.eat("mut ") {
            true => self.place(cursor).map(Rvalue::Unique),
            false => self.place(cursor).map(Rvalue::Shared),
        }
    }

    fn array(&self, cursor: &mut Cursor, ty: &Ty) -> Read<Rvalue> {
        let Ty::Array(element, length) = ty else {
            return cursor.error("no array");
        };
        let mut ahead = *cursor;
        if let Ok(value) = self.operand(&mut ahead, Some(element))
            && ahead.eat("; ")
        {
            *cursor = ahead;
            return cursor
                .close("]")
                .map(|_| Rvalue::Repeat(value, (**length).clone()));
        }
        let operands = cursor.list("]", |cursor| self.operand(cursor, Some(element)))?;
        Ok(Rvalue::Aggregate(Aggregate::Array, operands))
    }

    /// `{ name: operand, … }`, if that follows.
    fn named_operands(&self, cursor: &mut Cursor) -> Read<Vec<Operand>> {
        if !cursor.eat(" { ") {
            return Ok(Vec::new());
        }
        cursor.list(" }", |cursor| {
            cursor.until(": ").and_then(|_| self.operand(cursor, None))
        })
    }

    fn closure(&self, cursor: &mut Cursor, ty: &Ty) -> Read<Rvalue> {
        cursor.span()?;
        cursor.until("}")?;
        let printed = self.named_operands(cursor)?;
        let (name, captures) = match ty {
            Ty::Closure(name, captures, _) => (name, captures),
            _ => return self.coroutine(cursor, ty, printed),
        };
        let name = split_path(name).1;
        let body = self.program.nested(self.id, name);
        let operands = self.captures(*cursor, body, captures.len(), printed)?;
        Ok(Rvalue::Aggregate(Aggregate::Closure(body), operands))
    }

    /// A coroutine is never entered, so all that it captures escapes into it.
    fn coroutine(&self, cursor: &Cursor, ty: &Ty, printed: Vec<Operand>) -> Read<Rvalue> {
        let Ty::Opaque(name) = ty else {
            return cursor.error("no closure");
        };
        let mut text = Cursor::new(name.strip_prefix('{').unwrap_or_default());
        text.balanced(|_, after| after.starts_with(" upvar_tys="));
        text.expect(" upvar_tys=(")?;
        match text.list(")", Cursor::ty)?.len() == printed.len() {
            true => Ok(Rvalue::Aggregate(Aggregate::Closure(None), printed)),
            false => Err("rustc does not print all that a coroutine in it captures".to_owned()),
        }
    }

    fn adt(&self, cursor: &mut Cursor, ty: &Ty) -> Read<Rvalue> {
        let path = cursor.path()?;
        let mut operands = match cursor.eat("(") {
            true => cursor.list(")", |cursor| self.operand(cursor, None))?,
            false => self.named_operands(cursor)?,
        };
        let opaque =
            |operands| Rvalue::Opaque("a union, or a type that is not known".into(), operands);
        let found = self.naming.locate(&path, Namespace::Type)?;
        let (Some(Found { name: found, defs }), Ty::Adt(own, _)) = (found, ty) else {
            return Ok(opaque(operands));
        };
        let (parent, name) = split_path(&found);
        let definition = self.program.adt(self.naming.krate, ty);
        let is_variant = match &definition {
            Some(definition) => definition.kind == AdtKind::Enum,
            None => *own != found,
        };
        // A crate without MIR may export a variant under any name, and rustc then prints that.
        if is_variant && defs.is_empty() && parent != &**own {
            return Ok(Rvalue::Opaque(
                format!("the variant `{found}`").into(),
                operands,
            ));
        }
        if !is_variant && !operands.is_empty() && !self.has_plain_fields(ty) {
            return Ok(opaque(operands));
        }
        if let Some(definition) = &definition {
            let variant = definition
                .variants
                .iter()
                .find(|it| !is_variant || &*it.name == name);
            let fields = &variant
                .ok_or_else(|| format!("`{ty}` has no variant `{name}`"))?
                .fields;
            if fields.len() != operands.len() {
                return Err(format!(
                    "its MIR and the source differ on the fields of `{ty}`"
                ));
            }
            operands
                .iter_mut()
                .zip(fields)
                .for_each(|(operand, field)| settle(operand, &field.ty));
        }
        let kind = if is_variant {
            Aggregate::Variant(name.into())
        } else {
            Aggregate::Product
        };
        Ok(Rvalue::Aggregate(kind, operands))
    }

    fn operation(&self, cursor: &mut Cursor, ty: &Ty) -> Read<Rvalue> {
        let start = *cursor;
        let name = cursor.word()?;
        cursor.expect("(")?;
        let mut operands = cursor.list(")", |cursor| self.operand(cursor, None))?;
        let overflowing = name.strip_suffix("WithOverflow");
        let op = binary_op(overflowing.unwrap_or(name));
        let result = overflowing
            .and_then(|_| ty.parts().first().copied())
            .unwrap_or(ty);
        Ok(match (name, op, &mut operands[..]) {
            (_, Some(op), [left, right]) => {
                use BinaryOp::*;
                if !matches!(op, Eq | Ne | Lt | Le | Gt | Ge) {
                    settle(left, result);
                }
                if !matches!(op, Shl | Shr) {
                    settle(left, &self.body.operand_ty(right));
                    settle(right, &self.body.operand_ty(left));
                }
                let build = if overflowing.is_some() {
                    Rvalue::Overflowing
                } else {
                    Rvalue::Binary
                };
                build(op, left.clone(), right.clone())
            }
            ("Not" | "Neg", _, [operand]) => {
                settle(operand, ty);
                (if name == "Not" {
                    Rvalue::Not
                } else {
                    Rvalue::Neg
                })(operand.clone())
            }
            ("PtrMetadata", _, [Operand::Place(pointer)])
                if matches!(
                    self.body.place_ty(pointer).pointee(),
                    Some(Ty::Slice(_) | Ty::Str)
                ) =>
            {
                pointer.projections.push(Projection::Deref);
                Rvalue::Len(pointer.clone())
            }
            ("PtrMetadata" | "Cmp" | "Offset", ..) => Rvalue::Opaque(name.into(), operands),
            _ if name.ends_with("Unchecked") => Rvalue::Opaque(name.into(), operands),
            _ => return start.error("a known operation"),
        })
    }
}
