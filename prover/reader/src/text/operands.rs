//! Reads places, operands and constants.

use super::Read;
use super::blocks::Reader;
use super::cursor::Cursor;
use super::naming::Naming;
use super::printed::Segment;
use super::sections::Allocation;
use crate::source::{DefKind, Namespace, only};
use crate::traits::adt::has_public_fields;
use crate::*;

/// Starts the name of the type of a named constant, until its use tells better.
const UNTOLD: &str = "the type of ";

/// Gives a named constant the type that its use demands. rustc prints none.
pub fn settle(operand: &mut Operand, demanded: &Ty) {
    if let Operand::Constant(_, ty) = operand
        && matches!(ty, Ty::Opaque(name) if name.starts_with(UNTOLD))
    {
        *ty = demanded.clone();
    }
}

impl Reader<'_> {
    fn local(&self, cursor: &mut Cursor) -> Read<Local> {
        cursor.expect("_")?;
        let local = cursor.number()?;
        match local < self.body.locals.len() {
            true => Ok(local),
            false => Err(format!("its MIR does not declare `_{local}`")),
        }
    }

    pub fn place(&self, cursor: &mut Cursor) -> Read<Place> {
        let opening = cursor.take_while(|it| it == '(' || it == '*');
        let mut open: Vec<_> = opening.split('(').skip(1).collect();
        let mut place = Place::from(self.local(cursor)?);
        let mut ty = self.body.locals[place.local].clone();
        loop {
            let step = if cursor.eat("[") {
                self.index(cursor, &ty)?
            } else {
                let step = match open.pop() {
                    None => return Ok(place),
                    Some("*") => Projection::Deref,
                    Some(_) if cursor.eat(" as variant#") => {
                        Projection::Downcast(cursor.number::<usize>()?.to_string().into())
                    }
                    Some(_) if cursor.eat(" as ") => Projection::Downcast(cursor.word()?.into()),
                    Some(_) => self.field(cursor, &place, &ty)?,
                };
                cursor.expect(")")?;
                step
            };
            ty = step
                .ty(&ty)
                .ok_or_else(|| format!("its MIR looks inside a `{ty}`"))?;
            place.projections.push(step);
        }
    }

    fn field(&self, cursor: &mut Cursor, base: &Place, ty: &Ty) -> Read<Projection> {
        let is_of_variant = matches!(base.projections.last(), Some(Projection::Downcast(_)));
        cursor.expect(".")?;
        let index = cursor.number()?;
        cursor.expect(": ")?;
        Ok(match is_of_variant || self.has_plain_fields(ty) {
            true => Projection::Field(index, self.last_ty(cursor)?),
            false => Projection::Overlay(index, self.last_ty(cursor)?),
        })
    }

    /// Whether the fields of a type that is no enum are apart, and are those that the prover knows.
    pub fn has_plain_fields(&self, ty: &Ty) -> bool {
        let Naming { items, krate, .. } = self.naming;
        let has_unsafe = || (self.program.entry(self.id).def).is_none_or(|id| items[id].has_unsafe);
        let Ty::Adt(name, _) = ty else {
            return !ty.is_abstract() || !has_unsafe();
        };
        match items.definition(krate, name, Namespace::Type) {
            // A model's fields are not those of the real type, which a constant pattern reads.
            Some(id) if items[id].krate == items.models() => krate == items.models(),
            Some(id) => !matches!(items[id].kind, DefKind::Adt(AdtKind::Union, _)),
            None if name.starts_with("std::") => has_public_fields(name),
            // It may be a union, but only unsafe code can read one.
            None => !has_unsafe(),
        }
    }

    fn index(&self, cursor: &mut Cursor, ty: &Ty) -> Read<Projection> {
        let step = if cursor.sees("_") {
            Projection::Index(self.local(cursor)?)
        } else if cursor.eat("-") {
            Projection::FromEnd(cursor.number()?)
        } else {
            let start = if cursor.sees(":") {
                0
            } else {
                cursor.number()?
            };
            if cursor.eat(":-") {
                Projection::Trim(start, cursor.number()?)
            } else if cursor.eat(":") {
                Projection::Trim(start, 0)
            } else if cursor.eat("..") {
                let end = cursor.number()?;
                let cut = match ty.parts()[..] {
                    [_, Ty::Value(length)] => {
                        length.checked_sub(end).and_then(|it| it.try_into().ok())
                    }
                    _ => None,
                };
                Projection::Trim(start, cut.ok_or("it slices an array of unknown length")?)
            } else {
                Projection::FromStart(start)
            }
        };
        if cursor.eat(" of ") {
            cursor.number::<u64>()?;
        }
        cursor.expect("]").map(|()| step)
    }

    pub fn sees_operand(cursor: &Cursor) -> bool {
        [
            "copy ",
            "move ",
            "deref_copy ",
            "no_retag ",
            "const ",
            "ConstValue(ZeroSized: ",
        ]
        .iter()
        .any(|it| cursor.sees(it))
    }

    pub fn operand(&self, cursor: &mut Cursor, demanded: Option<&Ty>) -> Read<Operand> {
        // That concerns only the aliasing model.
        cursor.eat("no_retag ");
        if cursor.eat("copy ") || cursor.eat("move ") || cursor.eat("deref_copy ") {
            return self.place(cursor).map(Operand::Place);
        }
        if !Self::sees_operand(cursor) {
            return cursor.error("an operand");
        }
        cursor.eat("const ");
        let (constant, ty) = match cursor.eat("ConstValue(") || cursor.eat("ValTree(") {
            true => self.value(cursor)?,
            false => self.named(cursor)?,
        };
        let mut operand = Operand::Constant(constant, ty);
        demanded.inspect(|ty| settle(&mut operand, ty));
        Ok(operand)
    }

    /// The rest of `ConstValue(value: type)`.
    fn value(&self, cursor: &mut Cursor) -> Read<(Constant, Ty)> {
        let text = cursor.balanced(|_, after| after.starts_with(": "));
        cursor.expect(": ")?;
        let mut again = *cursor;
        let ty = match self.last_ty(cursor) {
            Err(_) if text == "ZeroSized" => {
                let ty = self.naming.ty(&again.ty()?.zero_sized())?;
                *cursor = again;
                ty
            }
            ty => ty?,
        };
        cursor.expect(")")?;
        let constant = self.known_value(Cursor::new(text), &ty).unwrap_or_else(|| {
            let krate = self.naming.krate;
            let content = match self.bytes_behind(Cursor::new(text)) {
                None if text.contains("alloc") => Constant::UNSHOWN.to_owned(),
                bytes => format!("{:?}", bytes.unwrap_or_default()),
            };
            Constant::Opaque(format!("{text}: {ty} in crate {} {content}", krate.0).into())
        });
        Ok((constant, ty))
    }

    /// What a value points to, such as the text of a C string.
    fn bytes_behind(&self, mut value: Cursor) -> Option<Vec<u8>> {
        match self.allocation(&mut value)?.1 {
            Allocation::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    fn allocation(&self, value: &mut Cursor) -> Option<(u64, Allocation<'_>)> {
        let _ = value.eat("Scalar(alloc") || value.eat("Slice { alloc_id: alloc");
        let (id, layout) = (
            value.number().ok()?,
            &self.program.layouts[self.naming.krate],
        );
        Some((id, layout.allocation(self.naming.dump, id)?))
    }

    fn known_value(&self, mut value: Cursor, ty: &Ty) -> Option<Constant> {
        if value.eat("ZeroSized") {
            return Some(Constant::ZeroSized);
        }
        if matches!(ty, Ty::Int(_) | Ty::Bool | Ty::Char | Ty::Float(_)) {
            let _ = value.eat("Scalar(") || value.eat("Leaf(");
            return value.hexadecimal().ok().map(Constant::Bits);
        }
        let bytes = if value.eat("Branch([") {
            let byte = |value: &mut Cursor| {
                // Later compilers give each byte its type.
                let is_typed = value.eat("ValTree(");
                value.expect("Leaf(")?;
                let byte = value.hexadecimal()?;
                value.expect(if is_typed { "): u8)" } else { ")" })?;
                u8::try_from(byte).or_else(|_| value.error("a byte"))
            };
            value.list("]", byte).ok()?
        } else {
            let (id, allocation) = self.allocation(&mut value)?;
            match allocation {
                Allocation::Static(name) if value.sees(")") => {
                    return Some(self.address(name, ty, &format!("alloc{id}")));
                }
                Allocation::Bytes(bytes) if value.sees(")") || value.sees("<imm>)") => bytes,
                Allocation::Bytes(bytes) if value.eat(", meta: ") => {
                    bytes.get(..value.number().ok()?)?.to_vec()
                }
                _ => return None,
            }
        };
        let is_byte = |ty: &Ty| matches!(ty, Ty::Int(int) if int.bits == 8 && !int.signed);
        let Ty::Shared(pointee) = ty else { return None };
        let is_text = match &**pointee {
            Ty::Str => true,
            Ty::Slice(element) => is_byte(element),
            Ty::Array(element, length) => {
                is_byte(element) && **length == Ty::Value(bytes.len() as u128)
            }
            _ => false,
        };
        is_text.then_some(Constant::Bytes(bytes))
    }

    /// The address of a static, which is as good as a constant if nothing can change the static.
    fn address(&self, name: &str, reference: &Ty, allocation: &str) -> Constant {
        let named = self.static_named(name, allocation);
        let is_fixed = matches!(reference, Ty::Shared(_))
            && !self.program.may_hold_cell(self.naming.krate, reference);
        match named.body.and_then(|body| self.program.entry(body).def) {
            Some(def) if is_fixed => {
                Constant::Item(ItemRef::plain(self.naming.items[def].path.clone()).into())
            }
            _ => Constant::Static(named),
        }
    }

    /// `mark` tells it from others that print alike.
    pub fn static_named(&self, name: &str, mark: &str) -> Static {
        let body = || {
            let mut cursor = Cursor::new(name);
            let path = cursor.path().ok().filter(|_| cursor.rest.is_empty())?;
            let def = only(self.naming.locate(&path, Namespace::Value).ok()??.defs)?;
            let is_sole = !self.naming.items.has_twin(def, Namespace::Value);
            self.program.body_of(def).filter(|_| is_sole)
        };
        Static {
            name: format!("{name}\n{mark} in crate {}", self.naming.krate.0).into(),
            body: body(),
            is_thread_local: false,
        }
    }

    fn named(&self, cursor: &mut Cursor) -> Read<(Constant, Ty)> {
        let start = *cursor;
        let path = cursor.path()?;
        let name = path.last().map_or("", |last| last.name());
        let (constant, ty) = if cursor.eat("/#") {
            cursor.number::<u32>()?;
            self.naming.parameter(name)?;
            (Constant::Param(name.into()), self.parameter_ty(name))
        } else if name.starts_with('{') || name.starts_with("promoted[") {
            match self.unnamed_constant(&path)? {
                Some(body) => (Constant::Nested(body), self.result_ty(body)),
                None => {
                    let text = cursor.since(start);
                    let name = format!(
                        "{text}\n{} {}",
                        self.naming.mention(text),
                        Constant::UNSHOWN
                    );
                    (Constant::Opaque(name.into()), None)
                }
            }
        } else {
            let item = self.naming.item(&path)?;
            let ty = self.declared_ty(&item);
            (Constant::Item(item.into()), ty)
        };
        let untold = || {
            self.naming
                .opaque(&format!("{UNTOLD}{}", cursor.since(start)))
        };
        Ok((constant, ty.unwrap_or_else(untold)))
    }

    /// The body of a promoted or inline constant, or of the discriminant that is written at a variant.
    /// The last two are numbered alike, so only the path before the number tells which it is.
    fn unnamed_constant(&self, path: &[Segment]) -> Read<Option<BodyId>> {
        let (last, owner) = path.split_last().ok_or("a path is empty")?;
        let name = last.name();
        let is_own = || {
            let named = owner.iter().rposition(|it| !it.name().starts_with('{'))?;
            let root = self.program.entry(self.id).root;
            let item = ItemRef {
                signature: self.program.signature(root)?.types.clone(),
                ..self.naming.item(&owner[..=named]).ok()?
            };
            match self.program.resolve(self.naming.krate, &item) {
                Resolution::Body(body, _) => Some(body == root),
                _ => None,
            }
        };
        if name.starts_with("promoted[") || is_own() == Some(true) {
            let nested = self.program.nested(self.id, name);
            return Ok(Some(
                nested.ok_or_else(|| format!("its `{name}` is missing"))?,
            ));
        }
        let variant = self.naming.locate(owner, Namespace::Value).ok().flatten();
        Ok(variant.and_then(|found| self.program.discriminant(*only(&found.defs)?)))
    }

    fn result_ty(&self, body: BodyId) -> Option<Ty> {
        self.program.signature(body)?.types.last().cloned()
    }

    fn parameter_ty(&self, name: &str) -> Option<Ty> {
        let items = self.naming.items;
        let def = self.program.entry(self.id).def?;
        let mut parameters = items
            .generics(def)
            .flat_map(|generics| &generics.parameters);
        let written = parameters.find(|it| &*it.name == name)?.ty.as_ref()?;
        Some(items.ty(def, written)).filter(|ty| !ty.is_abstract())
    }

    fn declared_ty(&self, item: &ItemRef) -> Option<Ty> {
        let Naming { items, krate, .. } = self.naming;
        if let Some(path) = item.path.strip_prefix("std::") {
            let (module, name) = split_path(path);
            let legacy = || Ty::primitive(module.trim_end_matches("::consts"), items.pointer_bits);
            let ty = item.self_ty.clone().or_else(legacy);
            let ty = ty.filter(|ty| matches!(ty, Ty::Int(_) | Ty::Float(_) | Ty::Char))?;
            let is_own_type = module.ends_with("::consts")
                || matches!(
                    name,
                    "MIN"
                        | "MAX"
                        | "EPSILON"
                        | "MIN_POSITIVE"
                        | "NAN"
                        | "INFINITY"
                        | "NEG_INFINITY"
                );
            return match name {
                "BITS" | "DIGITS" | "MANTISSA_DIGITS" | "RADIX" => {
                    Ty::primitive("u32", items.pointer_bits)
                }
                "MIN_EXP" | "MAX_EXP" => Ty::primitive("i32", items.pointer_bits),
                _ => is_own_type.then_some(ty),
            };
        }
        if let Resolution::Body(body, substitution) = self.program.resolve(krate, item) {
            return Some(
                self.program
                    .substitute(krate, &self.result_ty(body)?, &substitution),
            );
        }
        let def = items.definition(krate, &item.path, Namespace::Value)?;
        let DefKind::Constant(constant) = &items[def].kind else {
            return None;
        };
        let args: Vec<_> = item
            .self_ty
            .iter()
            .chain(item.trait_args.iter().flatten())
            .cloned()
            .collect();
        let args = items.with_defaults(items.container(def)?, args)?;
        let ty = items
            .ty(def, constant.ty.as_ref()?)
            .replace(&items.bind(def, &args));
        (!ty.any(&Ty::is_doubtful)).then_some(ty)
    }
}
