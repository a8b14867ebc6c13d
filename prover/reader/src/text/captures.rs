//! Recovers what a closure captures.
//!
//! rustc prints one operand for each captured *variable*, so a closure that captures two fields
//! of one variable loses its last operand. The closure's own debug lines name every capture.

use super::Read;
use super::blocks::Reader;
use super::cursor::Cursor;
use crate::source::only;
use crate::traits::unify::{Fit, compare};
use crate::*;

/// A `debug` line.
pub struct Variable<'a> {
    /// For a captured field, `variable__field`.
    pub name: &'a str,
    pub place: &'a str,
    scope: usize,
    /// Where the variable's declaration ends.
    declared_at: Option<SourcePoint>,
}

impl<'a> Variable<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let mut cursor = Cursor::new(line.trim_start().strip_prefix("debug ")?);
        let name = cursor.until(" => ").ok()?;
        let place = cursor.balanced(|_, after| after.starts_with(';'));
        cursor.until("// in scope ").ok()?;
        Some(Variable {
            name: name.trim_start_matches("r#"),
            place,
            scope: cursor.number().ok()?,
            declared_at: cursor.eat(" at ").then(|| cursor.span().ok()).flatten(),
        })
    }

    /// The index and printed type of the capture that it is, and whether that is a borrow.
    fn as_capture(&self) -> Option<(usize, Cursor<'a>, bool)> {
        let mut cursor = Cursor::new(self.place);
        let is_borrowed = cursor.eat("(*");
        (cursor.eat("(_1.") || cursor.eat("((*_1).")).then_some(())?;
        let index = cursor.number().ok()?;
        cursor.eat(": ").then_some((index, cursor, is_borrowed))
    }
}

impl Reader<'_> {
    /// All the operands of a closure. `rest` is what follows those that are printed.
    pub fn captures(
        &self,
        rest: Cursor,
        closure: Option<BodyId>,
        count: usize,
        printed: Vec<Operand>,
    ) -> Read<Vec<Operand>> {
        if printed.len() == count {
            return Ok(printed);
        }
        let recovered = closure.and_then(|closure| self.recover(rest, closure, count, printed));
        recovered.ok_or_else(|| "rustc does not print all that a closure in it captures".to_owned())
    }

    fn recover(
        &self,
        mut rest: Cursor,
        closure: BodyId,
        count: usize,
        mut operands: Vec<Operand>,
    ) -> Option<Vec<Operand>> {
        rest.until(": scope ").ok()?;
        let scope = rest.number().ok()?;
        let header = self
            .program
            .text(closure)
            .lines()
            .skip(1)
            .map_while(Variable::read);
        let captures: Vec<_> = header
            .filter_map(|it| Some((it.as_capture()?, it)))
            .collect();
        let is_complete = captures.iter().map(|((index, ..), _)| *index).eq(0..count);
        // Each borrow is taken into a temporary, in order, just before the closure is made.
        let borrowed = captures
            .iter()
            .filter(|((.., is_borrowed), _)| *is_borrowed)
            .count();
        let borrows = self
            .statements
            .iter()
            .rev()
            .filter_map(|statement| match statement {
                Statement::Assign(place, Rvalue::Shared(_) | Rvalue::Unique(_)) => {
                    Some(place.clone())
                }
                _ => None,
            });
        let mut borrows: Vec<_> = borrows.take(borrowed).collect();
        for ((index, mut ty, is_borrowed), variable) in captures {
            let ty = self.last_ty(&mut ty).ok()?;
            let place = match (is_borrowed, operands.get(index)) {
                (true, None) => borrows.pop()?,
                (true, Some(Operand::Place(printed))) => {
                    borrows.pop().filter(|it| it.local == printed.local)?
                }
                (false, Some(Operand::Place(printed))) => printed.clone(),
                (false, None) => self.moved(&variable, scope, &ty)?,
                _ => return None,
            };
            (compare(&self.body.place_ty(&place), &ty) != Fit::No).then_some(())?;
            operands.extend((index == operands.len()).then_some(Operand::Place(place)));
        }
        (is_complete && operands.len() == count).then_some(operands)
    }

    /// The place that a capture by value is taken from.
    fn moved(&self, capture: &Variable, scope: usize, ty: &Ty) -> Option<Place> {
        let outwards =
            std::iter::successors(Some(scope), |scope| self.outer_scopes.get(scope).copied());
        let scopes: Vec<_> = outwards.take(self.outer_scopes.len() + 1).collect();
        let is_it =
            |it: &&Variable| it.declared_at == capture.declared_at && scopes.contains(&it.scope);
        only(self.variables.iter().filter(is_it).flat_map(|variable| {
            let fields = capture.name.strip_prefix(variable.name);
            let place = self.place(&mut Cursor::new(variable.place)).ok();
            fields
                .zip(place)
                .map_or_else(Vec::new, |(fields, place)| self.fields(place, fields, ty))
        }))
    }

    /// Every reading of `__a__b` as fields of a place that ends in a value of type `ty`.
    fn fields(&self, place: Place, names: &str, ty: &Ty) -> Vec<Place> {
        let base = self.body.place_ty(&place);
        let Some(names) = names.strip_prefix("__") else {
            let fits = names.is_empty() && compare(&base, ty) != Fit::No;
            return Vec::from_iter(fits.then_some(place));
        };
        let fields: Vec<(Name, Ty)> = match (&base, self.program.adt(self.naming.krate, &base)) {
            (Ty::Tuple(parts), _) => (0..)
                .map(|it: usize| it.to_string().into())
                .zip(parts.to_vec())
                .collect(),
            (_, Some(adt)) if adt.kind == AdtKind::Struct => adt
                .variants
                .into_iter()
                .flat_map(|it| it.fields)
                .map(|it| (it.name, it.ty))
                .collect(),
            _ => Vec::new(),
        };
        let readings = fields
            .into_iter()
            .enumerate()
            .filter_map(|(index, (name, declared))| {
                let rest = names.strip_prefix(&*name)?;
                let mut field = place.clone();
                let field_ty = if rest.is_empty() {
                    ty.clone()
                } else {
                    declared
                };
                field.projections.push(Projection::Field(index, field_ty));
                Some(self.fields(field, rest, ty))
            });
        readings.flatten().collect()
    }
}
