//! Generic code, at the types that it can be used with.

use super::Rules;
use super::coverage::Cover;
use crate::exec::Origin;
use crate::mir::Substitution;
use crate::term::Op;
use crate::{Outcome, describe};

impl Cover {
    /// Whether something in it is not known, as it might be for a given type.
    fn is_vague(&self) -> bool {
        let is_unknown = |term: &crate::term::Term| match term.op() {
            Op::Apply(_) => true,
            Op::Symbol(symbol) => matches!(
                self.trace.info(*symbol).map(|info| &info.origin),
                Some(Origin::Unknown(..))
            ),
            _ => false,
        };
        self.instance.0.is_empty()
            && self.evaluations.iter().any(|each| {
                !each.effects.is_empty()
                    || each
                        .at
                        .path
                        .iter()
                        .chain([&each.returns])
                        .any(|term| term.contains(is_unknown))
            })
    }
}

impl Rules<'_> {
    /// A function contract's predicate is not executed from a root of its own.
    fn can_narrow(&self, cover: &Cover) -> bool {
        !self.index.inventory.is_predicate(self.check)
            && self.index.program.is_generic(cover.root)
            && cover.is_vague()
    }

    fn instance_of(&self, cover: &Cover, instance: &Substitution) -> Option<Cover> {
        self.cover_as(cover.home, &cover.calls, None, instance).ok()
    }

    /// Covers that together stand for a generic one, if its types are limited to a few.
    pub(super) fn all_instances(
        &self,
        cover: &Cover,
    ) -> Option<impl Iterator<Item = Option<Cover>>> {
        self.can_narrow(cover).then_some(())?;
        let instances = self
            .index
            .program
            .all_instances(self.index.krate(cover.root), cover.root)?;
        Some(
            instances
                .into_iter()
                .map(|instance| self.instance_of(cover, &instance)),
        )
    }

    /// What breaks a check, or has an effect, for one choice of types does so in the generic code.
    pub(super) fn refute_by_example(&self, cover: &Cover) -> Option<Outcome> {
        self.can_narrow(cover).then_some(())?;
        let examples = self
            .index
            .program
            .example_instances(self.index.krate(cover.root), cover.root);
        examples.iter().find_map(|instance| {
            let types = instance
                .0
                .iter()
                .map(|(name, ty)| format!("{name} = {}", describe::ty(ty)));
            let types = types.collect::<Vec<_>>().join(", ");
            match self.refute_cover(&self.instance_of(cover, instance)?)? {
                Outcome::Needed(input) => Some(Outcome::Needed(format!("{input}, where {types}"))),
                Outcome::Effectful(why) => {
                    Some(Outcome::Effectful(format!("{why}, where {types}")))
                }
                _ => None,
            }
        })
    }
}
