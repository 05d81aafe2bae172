//! An indexed draw whose type of index is not one that the API has. GL refuses the draw, and elsewhere it is undefined.

use std::ops::Range;

use rdc_core::{
    Api,
    fields::{Field, Value, Visitor},
    state::Origin,
};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;

use crate::{
    Work,
    context::{Context, Facts},
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "index-type",
    summary: "Indices of a type that the API does not have",
    remedy: "Name the type that the buffer holds: unsigned integers of 16 or 32 bits.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<IndexType>,
};

#[derive(Default)]
struct IndexType;

impl Check for IndexType {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let is_indexed = work.draw().is_some_and(|draw| draw.is_indexed);
        let Some(indices) = work.state.index_buffer.filter(|_| is_indexed) else { return Ok(()) };
        let facts = cx.facts;
        // GL names the type in the draw, and the others where they bind the buffer.
        let call = if facts.api == Api::Gl { facts.origin(work.eid) } else { indices.origin };
        if indices.width > 0 && !is_wrong_on_d3d(facts, call) {
            return Ok(());
        }
        cx.report(work.eid, Severity::Error, (), |problem| {
            let name = type_named_by(facts, call).unwrap_or("one".into());
            let effect = if facts.api == Api::Gl { "nothing is drawn" } else { "the draw is undefined" };
            problem.say(format!("The type of its indices is {name}, which no index can have, so {effect}."));
            problem.call("named", call).resource(indices.buffer).panel(Panel::State);
        });
        Ok(())
    }
}

/// D3D's state has a width for any format, so only the call tells.
fn is_wrong_on_d3d(facts: &Facts, call: Origin) -> bool {
    let is_wrong = |format: String| !format.ends_with("R16_UINT") && !format.ends_with("R32_UINT");
    matches!(facts.api, Api::D3d11 | Api::D3d12)
        && facts.call(call).starts_with("IASetIndexBuffer ")
        && type_named_by(facts, call).is_some_and(is_wrong)
}

fn type_named_by(facts: &Facts, call: Origin) -> Option<String> {
    let mut named = LastEnum(None);
    let is_read = call.eid > 0 && facts.capture.chunk(call.chunk).walk(&mut named).is_ok();
    named.0.filter(|_| is_read)
}

/// In each call that names a type of index, that is the last enumeration.
struct LastEnum(Option<String>);

impl Visitor for LastEnum {
    fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
        if let Value::Enum(number, names) = value
            && !field.type_name.starts_with("Message")
        {
            self.0 = Some(names.spell(number).to_string());
        }
    }
}
