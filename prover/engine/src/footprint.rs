//! Whether a check can be evaluated where it was not, without the program noticing.

pub use contract_prof_effects::Footprint;
use contract_prof_effects::{Cause, Effect, Leak, Region};
use contract_prof_instrument::CheckId;

use crate::describe;
use crate::index::{Index, Mark};
use crate::mir::{BodyId, Program};

/// What a check reads in all the bodies that hold it, or how it leaves something behind.
pub fn footprint(index: &Index, check: CheckId) -> Result<Option<Footprint>, String> {
    let bodies = index.bodies_with(check)?;
    if bodies.is_empty() {
        return Ok(None);
    }
    let mut all = Footprint::default();
    for region in bodies
        .into_iter()
        .flat_map(|body| regions(index.program, body, check))
    {
        let own = index.effects.footprint(&region);
        let own = own.map_err(|leak| explain(index.program, &leak))?;
        all.fields.extend(own.fields);
        all.variables.extend(own.variables);
        all.reads_shared |= own.reads_shared;
    }
    Ok(Some(all))
}

fn regions(program: &Program, body: BodyId, check: CheckId) -> Vec<Region> {
    let blocks = program.body(body).map_or(&[][..], |it| &it.blocks);
    let (mut begins, mut ends) = (Vec::new(), Vec::new());
    for (at, block) in blocks.iter().enumerate() {
        match block.call().and_then(Mark::of) {
            Some(Mark::Begin(own)) if own == check => begins.push(at),
            Some(Mark::End(own) | Mark::EndCapture(own)) if own == check => ends.push(at),
            _ => {}
        }
    }
    let region = |begin| Region {
        body,
        begin,
        ends: ends.clone(),
    };
    begins.into_iter().map(region).collect()
}

fn explain(program: &Program, leak: &Leak) -> String {
    let (effect, cause) = match leak {
        Leak::Jumps => return "it can jump out, or return".into(),
        Leak::Changes(Some(name)) => return format!("it may change or move `{name}`"),
        Leak::Changes(None) => return "it may change or move a value that outlives it".into(),
        Leak::Effect(effect, cause) => (effect, cause),
    };
    let what = match () {
        () if effect.intersects(Effect::UNSEEN) => "runs code that is not known",
        () if effect.contains(Effect::WRITES_RAW) => "may write through a raw pointer",
        () if effect.contains(Effect::WRITES_SHARED) => "may change shared state",
        () => "touches the world outside the program",
    };
    let name = |body| &program.info(body).name;
    match cause {
        Cause::Call(item) => format!("a call of `{}` {what}", describe::item(item)),
        Cause::Type(ty) => format!("its use of a `{}` {what}", describe::ty(ty)),
        Cause::Statement(body) => format!("`{}` {what}", name(*body)),
        Cause::Unreadable(body) => format!("the MIR of `{}` cannot be read", name(*body)),
        Cause::TooLarge => "it calls too much code to follow".into(),
    }
}
