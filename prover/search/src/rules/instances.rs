//! Generic code, at the types that it can be used with.

use crate::check::{self, Step};
use crate::cover::Cover;
use crate::explain::can_narrow;
use crate::search::Search;

/// Proves a generic cover for each of its instances, if they are limited to a few.
pub fn prove(
    search: &Search,
    cover: &Cover,
    each: impl Fn(&Cover) -> Option<Step>,
) -> Option<Step> {
    can_narrow(search, cover).then_some(())?;
    let steps = check::instances::covers(&search.coverage, cover)?.map(|cover| each(&cover?));
    steps.collect::<Option<_>>().map(Step::Instances)
}
