//! Pure closures as data, so that a library function which takes one can be pure as well.
//!
//! That is how an iterator chain without a model is still the same formula on unchanged data.

use super::Executor;
use super::call::Code;
use crate::mir::Ty;
use crate::term::{Handle, Op, Term};

impl Executor<'_> {
    /// A value with a constant in the place of each pure closure or library function in it.
    pub(super) fn with_code_as_data(&mut self, value: &Term) -> Term {
        value.rewrite(&mut |part| match part.op() {
            Op::Handle(Handle::Code(number)) => self.as_data(self.codes[*number].clone()),
            _ => (!part.has_handle()).then(|| part.clone()),
        })
    }

    fn as_data(&mut self, code: Code) -> Option<Term> {
        let name = match code {
            Code::Item(item) => format!("{}\n{item:?}", item.path),
            Code::Closure {
                body, substitution, ..
            } => {
                let environment = self.program.substitute(
                    self.krate,
                    self.program.body(body).ok()?.locals.get(1)?,
                    &substitution,
                );
                let own = environment.pointee().unwrap_or(&environment).clone();
                self.is_pure(body, &substitution).then_some(())?;
                // The library calls it where that is not seen.
                self.trace.escaped.insert(body);
                self.pure_closures.insert(own);
                format!("closure\n{body:?}{substitution:?}")
            }
        };
        Some(Term::apply(name, Vec::new()))
    }

    /// A type with what each pure closure or function in it gives in that one's place.
    pub(super) fn with_results_for_code(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Closure(.., result)
                if self.pure_closures.contains(ty)
                    && self.program.drop_is_inert(self.krate, ty) =>
            {
                self.with_results_for_code(result)
            }
            Ty::FnItem(item) if self.is_pure_item(item) => {
                item.signature.last().cloned().unwrap_or_else(|| ty.clone())
            }
            Ty::Closure(..) | Ty::FnItem(_) => ty.clone(),
            _ => ty.map(|part| self.with_results_for_code(part)),
        }
    }
}
