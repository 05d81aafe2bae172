//! An indexed draw whose type of index is not one that the API has. The driver refuses the draw.

use std::ops::Range;

use rdc_core::{
    Api,
    fields::{Field, Value, Visitor},
};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;

use crate::{
    Work,
    context::Context,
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
        let Some(indices) = work.state.index_buffer.filter(|it| is_indexed && it.width == 0) else { return Ok(()) };
        // GL names the type in the draw, and the others where they bind the buffer.
        let call = if cx.facts.api == Api::Gl { cx.facts.origin(work.eid) } else { indices.origin };
        cx.report(work.eid, Severity::Error, (), |problem| {
            let mut named = LastEnum(None);
            let is_read = call.eid > 0 && problem.facts.capture.chunk(call.chunk).walk(&mut named).is_ok();
            let name = named.0.filter(|_| is_read).unwrap_or("one".into());
            problem.say(format!("The type of its indices is {name}, which no index can have, so nothing is drawn."));
            problem.call("named", call).resource(indices.buffer).panel(Panel::State);
        });
        Ok(())
    }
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
