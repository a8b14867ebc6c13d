//! The syntax of types and paths in the dump.

use super::Read;
use super::cursor::Cursor;

/// A type or generic argument, without lifetimes.
pub enum Printed<'a> {
    Path(Vec<Segment<'a>>),
    Tuple(Vec<Printed<'a>>),
    Array(Box<Printed<'a>>, Box<Printed<'a>>),
    Slice(Box<Printed<'a>>),
    Shared(Box<Printed<'a>>),
    Unique(Box<Printed<'a>>),
    Raw(Box<Printed<'a>>, bool),
    Never,
    Value(u128),
    ConstParam(&'a str),
    /// The parameter behind an `impl Trait` argument.
    ImplArgument(&'a str),
    Function(Function<'a>),
    Closure(Vec<Segment<'a>>, Vec<Printed<'a>>, Option<Box<Printed<'a>>>),
    /// Its traits, and its whole text.
    Dyn(Vec<Vec<Segment<'a>>>, &'a str),
    /// `Item = T`, among the arguments of a `dyn`.
    Binding(&'a str, Box<Printed<'a>>),
    Other(&'a str),
}

/// A function pointer, or with a path a function item.
pub struct Function<'a> {
    /// `unsafe` and the ABI.
    pub qualifiers: &'a str,
    /// All of it but the path.
    pub text: &'a str,
    pub signature: Vec<Printed<'a>>,
    pub path: Option<Vec<Segment<'a>>>,
}

pub enum Segment<'a> {
    Name(&'a str, Vec<Printed<'a>>),
    /// `<T>`, `<T as Trait>`, `<impl T>` or `<impl Trait for T>`.
    Impl(Printed<'a>, Option<Vec<Segment<'a>>>),
}

impl<'a> Printed<'a> {
    /// Whether its text ends in the path of a function item.
    pub fn ends_in_item(&self) -> bool {
        match self {
            Printed::Shared(to) | Printed::Unique(to) | Printed::Raw(to, _) => to.ends_in_item(),
            Printed::Function(it) => {
                it.path.is_some() || it.signature.last().is_some_and(Printed::ends_in_item)
            }
            _ => false,
        }
    }

    /// The same text as a type without a size, which a function pointer is not. So the last path
    /// in `fn() -> fn() {f}` is that of the outer function.
    pub fn zero_sized(mut self) -> Printed<'a> {
        if let Printed::Function(outer) = &mut self
            && outer.path.is_none()
        {
            outer.path = outer.signature.last_mut().and_then(Printed::take_last_path);
        }
        self
    }

    fn take_last_path(&mut self) -> Option<Vec<Segment<'a>>> {
        match self {
            Printed::Shared(to) | Printed::Unique(to) | Printed::Raw(to, _) => to.take_last_path(),
            Printed::Function(it) => {
                (it.path.take()).or_else(|| it.signature.last_mut()?.take_last_path())
            }
            _ => None,
        }
    }
}

impl<'a> Segment<'a> {
    /// Its name, which for an impl is empty.
    pub fn name(&self) -> &'a str {
        match self {
            Segment::Name(name, _) => name,
            Segment::Impl(..) => "",
        }
    }

    pub fn args(&self) -> &[Printed<'a>] {
        match self {
            Segment::Name(_, args) => args,
            Segment::Impl(..) => &[],
        }
    }
}

impl<'a> Cursor<'a> {
    pub fn ty(&mut self) -> Read<Printed<'a>> {
        self.nested(|cursor| match cursor.rest.as_bytes().first() {
            Some(b'&' | b'*') => cursor.pointer(),
            Some(b'(') => cursor.parenthesised(),
            Some(b'[') => cursor.sequence(),
            Some(b'{') => cursor.closure(),
            _ if cursor.eat("!") => Ok(Printed::Never),
            _ if ["fn(", "for<", "unsafe ", "extern ", "#["]
                .iter()
                .any(|it| cursor.sees(it)) =>
            {
                cursor.function()
            }
            _ => cursor.named(),
        })
    }

    /// Skips a lifetime, if there is one.
    pub fn region(&mut self) -> bool {
        let is_region = self.sees("'");
        if is_region {
            self.balanced(|_, after| after.starts_with([' ', ',']));
        }
        is_region
    }

    fn pointer(&mut self) -> Read<Printed<'a>> {
        let is_mutable = self.eat("*mut ");
        if is_mutable || self.eat("*const ") {
            return Ok(Printed::Raw(self.ty()?.into(), is_mutable));
        }
        self.expect("&")?;
        self.region();
        self.eat(" ");
        Ok(match self.eat("mut ") {
            true => Printed::Unique(self.ty()?.into()),
            false => Printed::Shared(self.ty()?.into()),
        })
    }

    fn parenthesised(&mut self) -> Read<Printed<'a>> {
        let start = *self;
        self.expect("(")?;
        let mut parts = self.list(")", Cursor::ty)?;
        if parts.len() != 1 || self.since(start).ends_with(",)") {
            return Ok(Printed::Tuple(parts));
        }
        if self.eat(" is ") {
            self.balanced(|_, after| after.starts_with([',', ';', ' ']));
            return Ok(Printed::Other(self.since(start)));
        }
        Ok(parts.remove(0))
    }

    fn sequence(&mut self) -> Read<Printed<'a>> {
        self.expect("[")?;
        let element = self.ty()?.into();
        let ty = match self.eat("; ") {
            true => Printed::Array(element, self.ty()?.into()),
            false => Printed::Slice(element),
        };
        self.expect("]").map(|()| ty)
    }

    fn closure(&mut self) -> Read<Printed<'a>> {
        let start = *self;
        self.expect("{")?;
        if let Ok(path) = self.path()
            && self.eat(" closure_kind_ty=")
        {
            let mut signature = *self;
            let result = match signature
                .until("closure_sig_as_fn_ptr_ty=")
                .and_then(|_| signature.function())
            {
                Ok(Printed::Function(mut function)) => function.signature.pop().map(Box::new),
                _ => None,
            };
            self.balanced(|_, after| after.starts_with(" upvar_tys="));
            self.expect(" upvar_tys=(")?;
            let captures = self.list(")", Cursor::ty)?;
            if self.eat("}") {
                return Ok(Printed::Closure(path, captures, result));
            }
        }
        *self = start;
        self.expect("{")?;
        self.close("}")?;
        Ok(Printed::Other(self.since(start)))
    }

    fn binder(&mut self) -> Read<()> {
        if self.eat("for<") {
            self.close("> ")?;
        }
        Ok(())
    }

    fn function(&mut self) -> Read<Printed<'a>> {
        let start = *self;
        self.binder()?;
        let qualifiers = self.until("fn(")?;
        let mut signature = self.list(")", |cursor| match cursor.eat("...") {
            true => Ok(Printed::Other("...")),
            false => cursor.ty(),
        })?;
        signature.push(match self.eat(" -> ") {
            true => self.ty()?,
            false => Printed::Tuple(Vec::new()),
        });
        let (text, mut path) = (self.since(start), None);
        if self.eat(" {") {
            path = Some(self.path()?);
            self.expect("}")?;
        }
        Ok(Printed::Function(Function {
            qualifiers,
            text,
            signature,
            path,
        }))
    }

    fn named(&mut self) -> Read<Printed<'a>> {
        let start = *self;
        if self.sees("impl ") {
            return Ok(Printed::ImplArgument(self.impl_argument()));
        }
        if self.eat("dyn ") {
            let mut traits = Vec::new();
            loop {
                self.binder()?;
                if !self.region() {
                    traits.push(self.path()?);
                }
                if !self.eat(" + ") {
                    return Ok(Printed::Dyn(traits, self.since(start)));
                }
            }
        }
        if self.eat("ValTree(Leaf(") {
            let value = self.hexadecimal()?;
            self.expect(")")?;
            return self.close(")").map(|_| Printed::Value(value));
        }
        let path = self.path()?;
        let word = self.since(start);
        if self.eat("/#") {
            return self
                .number::<u32>()
                .map(|_| Printed::ConstParam(path[0].name()));
        }
        match word {
            "UnevaluatedConst" | "AliasConst" if self.eat(" {") => self.close("}")?,
            "Opaque" | "Alias" | "ValTree" if self.eat("(") => self.close(")")?,
            _ => return Ok(Printed::Path(path)),
        };
        Ok(Printed::Other(self.since(start)))
    }

    /// The name of an `impl Trait` argument, which is its source text.
    fn impl_argument(&mut self) -> &'a str {
        self.balanced(|before, after| {
            let is_inside = ["->", "+", "impl", "mut", "const"]
                .iter()
                .any(|it| before.ends_with(it));
            [",", ";", " as ", " {"]
                .iter()
                .any(|it| after.starts_with(it))
                || (after.starts_with(" (") && !is_inside)
        })
    }

    pub fn path(&mut self) -> Read<Vec<Segment<'a>>> {
        let mut segments = Vec::new();
        while segments.is_empty() || self.eat("::") {
            if self.eat("<") {
                segments.push(self.nested(Cursor::qualifier)?);
                continue;
            }
            let name = self.segment()?;
            let has_args = self.eat("<") || (!self.sees_impl_after(name) && self.eat("::<"));
            let args = if has_args { self.args()? } else { Vec::new() };
            segments.push(Segment::Name(name, args));
        }
        Ok(segments)
    }

    /// Tells `module::<impl Type>::f` from `Type::<impl Trait>::f` and `f::<impl Trait>`.
    fn sees_impl_after(mut self, name: &str) -> bool {
        self.eat("::<impl ")
            && !name.starts_with(char::is_uppercase)
            && self.close(">::").is_ok()
            && !self.sees("{")
            && !self.sees("promoted[")
    }

    fn args(&mut self) -> Read<Vec<Printed<'a>>> {
        let args = self.list(">", |cursor| {
            if cursor.region() {
                return Ok(None);
            }
            let start = *cursor;
            let ty = cursor.ty()?;
            let name = cursor.since(start);
            Ok(Some(match cursor.eat(" = ") {
                true => Printed::Binding(name, cursor.ty()?.into()),
                false => ty,
            }))
        })?;
        Ok(args.into_iter().flatten().collect())
    }

    fn qualifier(&mut self) -> Read<Segment<'a>> {
        let mut ahead = *self;
        let is_impl = self.sees("impl ") && {
            ahead.impl_argument();
            !ahead.sees(" as ")
        };
        if is_impl {
            self.expect("impl ")?;
        }
        let segment = match self.ty()? {
            Printed::Path(of_trait) if is_impl && self.eat(" for ") => {
                Segment::Impl(self.ty()?, Some(of_trait))
            }
            ty if self.eat(" as ") => Segment::Impl(ty, Some(self.path()?)),
            ty => Segment::Impl(ty, None),
        };
        self.expect(">").map(|()| segment)
    }
}
