//! A draw that reads past the end of its index buffer or of a vertex buffer. It gets zeros, or whatever lies there.
//!
//! The usual causes are a size in bytes where a count is wanted, the size of a pointer for that of its array, and 16-bit
//! indices that are read as 32. A count that is merely too large still draws what was meant, so that is a warning.

use rdc_core::{frame::Draw, state::Topology};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_views::text::{count, counted};

use super::vertices::{Stream, index_buffer, indices};
use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "out-of-range",
    summary: "Indices or vertices past the end of their buffer",
    remedy: "Check the draw's count, the type of index, the stride, and the size that the buffer was given.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<OutOfRange>,
};

#[derive(Default)]
struct OutOfRange;

impl Check for OutOfRange {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let Some(draw) = work.draw().map(|draw| without_leftovers(work, draw)) else { return Ok(()) };
        if draw.vertices == 0 {
            return Ok(());
        }
        let last_vertex = match draw.is_indexed {
            true => indices(cx, work, draw.vertices)?
                .and_then(Iterator::max)
                .map(|it| i64::from(it) + i64::from(draw.base_vertex)),
            false => Some(i64::from(draw.first) + i64::from(draw.vertices) - 1),
        };
        let last_vertex = last_vertex.and_then(|last| u64::try_from(last).ok());
        check_index_buffer(cx, work, draw);

        let facts = cx.facts;
        let stages = cx.stages(work);
        let inputs = stages.vertex_inputs(facts.api, work.state);
        let streams = || inputs.iter().filter_map(|input| Some((input, Stream::of(facts, work.state, input)?)));
        // Engines give a mesh that lacks weights or morphs a tiny buffer, and count on zeros past its end.
        let has_positions = streams().any(|(input, stream)| {
            let is_whole = last_vertex.is_none_or(|last| last < stream.usable_count());
            input.reach.moves_position() && stream.attribute.divisor.is_none() && is_whole
        });
        for (input, stream) in streams() {
            let usable = stream.usable_count();
            let (noun, last, draws_some) = match stream.attribute.divisor {
                None => ("vertex", last_vertex, !draw.is_indexed && makes_a_primitive(work, draw, usable)),
                Some(divisor) => {
                    let first = u64::from(draw.first_instance);
                    let further = (draw.instances - 1).checked_div(divisor).unwrap_or(0);
                    ("instance", Some(first + u64::from(further)), first < usable)
                }
            };
            let Some(last) = last.filter(|&last| last >= stream.count()) else { continue };
            let is_error = input.reach.surely_moves_position() && !has_positions && !draws_some;
            let severity = if is_error { Severity::Error } else { Severity::Warning };
            let Stream { bound, available, .. } = stream;
            cx.report(work.eid, severity, bound.buffer, |problem| {
                let (name, buffer) = (input.name(facts.api), facts.name(bound.buffer));
                problem.say(format!(
                    "It reads {name} of {noun} {}, but {buffer} holds only {}:",
                    count(last),
                    count(stream.count())
                ));
                problem.say(format!("{}, with a stride of {}.", counted(available, "byte", "bytes"), bound.stride));
                problem.panel(Panel::Mesh).resource(bound.buffer).call("bound", bound.origin);
            });
        }
        Ok(())
    }
}

/// Vertices that complete no primitive of a list are dropped, and what they would read does not matter.
fn without_leftovers(work: Work, mut draw: Draw) -> Draw {
    let corners = match work.state.topology.filter(|_| !draw.is_indexed || work.state.restart_index.is_none()) {
        Some((Topology::Lines, _)) => 2,
        Some((Topology::Triangles, _)) => 3,
        Some((Topology::Quads, _)) => 4,
        Some((Topology::Patches(size), _)) => size.max(1),
        _ => 1,
    };
    draw.vertices -= draw.vertices % corners;
    draw
}

/// Whether a draw makes any primitive from a buffer that holds so many vertices or indices.
fn makes_a_primitive(work: Work, draw: Draw, held: u64) -> bool {
    let usable = held.saturating_sub(draw.first.into()).min(draw.vertices.into()) as u32;
    work.state.topology.is_some_and(|(topology, _)| topology.primitives(usable) > 0)
}

fn check_index_buffer(cx: &mut Context, work: Work, draw: Draw) {
    let Some(bound) = index_buffer(work) else { return };
    let Some(size) = cx.facts.buffer_size(bound.buffer) else { return };
    let held = size.saturating_sub(bound.offset).min(bound.size.unwrap_or(u64::MAX)) / u64::from(bound.width);
    if u64::from(draw.first) + u64::from(draw.vertices) > held {
        let severity = if makes_a_primitive(work, draw, held) { Severity::Warning } else { Severity::Error };
        cx.report(work.eid, severity, bound.buffer, |problem| {
            let (wanted, buffer) = (count(draw.vertices.into()), problem.facts.name(bound.buffer));
            let bits = 8 * bound.width;
            problem.say(format!(
                "It reads {wanted} indices of {bits} bits from index {}, but {buffer} holds only {}.",
                draw.first,
                count(held)
            ));
            problem.panel(Panel::Mesh).resource(bound.buffer).call("bound", bound.origin);
        });
    }
}
