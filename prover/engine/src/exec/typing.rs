//! What its type says about a value.

use super::Executor;
use crate::mir::Ty;
use crate::term::{Bounds, Key, Term};

impl Executor<'_> {
    /// Reads a value as one of this type.
    pub(super) fn typed(&self, value: Term, ty: &Ty) -> Term {
        match ty {
            Ty::Bool => value.as_bool(),
            Ty::Shared(target) => self.typed(value, target),
            Ty::Raw(..) if self.is_thin_pointer(ty) && !value.has_handle() => {
                value.as_int(&self.addresses())
            }
            _ => match scalar_bounds(ty) {
                Some(bounds) => value.as_int(&bounds),
                None => value,
            },
        }
    }

    pub(super) fn addresses(&self) -> Bounds {
        self.program.usize().into()
    }

    /// A thin pointer is its address. Any other has its address as its integer value.
    pub(super) fn is_thin_pointer(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Raw(target, _) if self.program.is_sized(self.krate, target))
    }

    /// The length of a value of a sequence type.
    pub(super) fn len(&mut self, sequence: &Term, ty: &Ty) -> Term {
        let most = match ty {
            Ty::Array(_, length) => {
                return self.const_argument(length, &Ty::Int(self.program.usize()));
            }
            Ty::Shared(target) | Ty::Unique(target) => return self.len(sequence, target),
            Ty::Slice(element) => self.most_elements(element),
            _ => self.most_elements(&Ty::Bool),
        };
        sequence.field(&Key::Len).as_int(&most)
    }

    /// The lengths that a slice can have: no allocation is larger than `isize::MAX` bytes.
    pub(super) fn most_elements(&self, element: &Ty) -> Bounds {
        let bits = u64::from(self.program.facts.pointer_bits);
        Bounds::of_width(
            if self.has_size(element, 4) {
                bits - 1
            } else {
                bits
            },
            false,
        )
    }

    fn has_size(&self, ty: &Ty, depth: u32) -> bool {
        let is_sized = |part: &Ty| depth > 0 && self.has_size(part, depth - 1);
        match ty {
            Ty::Bool
            | Ty::Char
            | Ty::Int(_)
            | Ty::Float(_)
            | Ty::Shared(_)
            | Ty::Unique(_)
            | Ty::Raw(..) => true,
            Ty::Tuple(parts) => parts.iter().any(is_sized),
            Ty::Array(element, length) => matches!(**length, Ty::Value(1..)) && is_sized(element),
            Ty::Adt(path, _)
                if ["std::vec::Vec", "std::string::String", "std::boxed::Box"]
                    .contains(&&**path) =>
            {
                true
            }
            Ty::Adt(path, parts) if &**path == "std::option::Option" => parts.iter().any(is_sized),
            _ => self.program.adt(self.krate, ty).is_some_and(|adt| {
                adt.krate.is_some()
                    && adt
                        .variants
                        .iter()
                        .flat_map(|variant| &variant.fields)
                        .any(|field| is_sized(&field.ty))
            }),
        }
    }
}

/// The values of a type that is represented by an integer. A float is its bits.
pub(super) fn scalar_bounds(ty: &Ty) -> Option<Bounds> {
    match ty {
        Ty::Int(int) => Some((*int).into()),
        Ty::Char => Some(Bounds::new(0, u32::from(char::MAX))),
        Ty::Float(bits) => Some(Bounds::of_width((*bits).into(), false)),
        _ => None,
    }
}
