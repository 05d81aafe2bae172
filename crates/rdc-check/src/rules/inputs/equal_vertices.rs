//! A draw whose vertices all have the same position attributes. Its primitives have no extent, so it shows nothing.
//!
//! The buffer has mostly never been filled, or its stride is 0, which only GL reads as "packed".

use std::ops::Range;

use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_shader::{Stage, ir::BuiltIn};

use super::vertices::{Stream, indices, needs_extent};
use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "equal-vertices",
    summary: "A draw whose vertices are all in one place",
    remedy: "Check that the vertices are uploaded, to this buffer, before the draw, and that its stride is set.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<EqualVertices>,
};

#[derive(Default)]
struct EqualVertices;

impl Check for EqualVertices {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let facts = cx.facts;
        let stages = cx.stages(work);
        let Some(vertex) = stages.get(Stage::Vertex).filter(|_| needs_extent(work)) else { return Ok(()) };
        if vertex.survey.reach_of(BuiltIn::VertexIndex).is_used() || vertex.survey.stores {
            return Ok(());
        }
        let inputs = stages.vertex_inputs(facts.api, work.state);
        let streams = inputs.iter().filter_map(|input| Some((input, Stream::of(facts, work.state, input)?)));
        let placing: Vec<_> =
            streams.filter(|(input, it)| input.reach.moves_position() && it.attribute.divisor.is_none()).collect();
        let Some((input, Stream { bound, .. })) = placing.first() else { return Ok(()) };
        // Nearly every draw is cleared by its first few.
        for count in [4, u32::MAX] {
            let span = span(cx, work, count)?;
            for (_, stream) in placing.iter().filter(|(_, stream)| stream.bound.stride > 0) {
                // A draw of one vertex alone is another rule's.
                let Some(span) = span.clone().filter(|span| count < u32::MAX || span.end - span.start > 1) else {
                    return Ok(());
                };
                if !are_equal(cx, work, stream, span.start..span.end.min(span.start + u64::from(count)))? {
                    return Ok(());
                }
            }
        }
        // A pool of particles or glyphs is sometimes drawn while it is still empty.
        let severity = if bound.stride == 0 { Severity::Error } else { Severity::Warning };
        cx.report(work.eid, severity, bound.buffer, |problem| {
            let (name, buffer) = (input.name(facts.api), facts.name(bound.buffer));
            let cause = if bound.stride == 0 { "is bound with a stride of 0" } else { "holds one value throughout" };
            problem
                .say(format!("Every vertex has the same {name}, as {buffer} {cause}. So no primitive has any extent."));
            problem.panel(Panel::Mesh).resource(bound.buffer).call("bound", bound.origin);
        });
        Ok(())
    }
}

/// From the lowest to the highest of a draw's first `count` vertices, where they are known.
fn span(cx: &mut Context, work: Work, count: u32) -> Result<Option<Range<u64>>> {
    let Some(draw) = work.draw() else { return Ok(None) };
    if !draw.is_indexed {
        let first = u64::from(draw.first);
        return Ok(Some(first..first + u64::from(count.min(draw.vertices))));
    }
    let indices = indices(cx, work, count)?.into_iter().flatten();
    let vertices = indices.filter_map(|index| u64::from(index).checked_add_signed(draw.base_vertex.into()));
    Ok(vertices.map(|vertex| vertex..vertex + 1).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)))
}

/// Whether some elements are known to be the same.
fn are_equal(cx: &mut Context, work: Work, stream: &Stream, span: Range<u64>) -> Result<bool> {
    let stride = u64::from(stream.bound.stride);
    let start = span.start.saturating_mul(stride).saturating_add(stream.attribute.offset.into());
    let offset = stream.bound.offset.saturating_add(start);
    let size = (span.end - span.start).saturating_mul(stride).min(stream.available.saturating_sub(start));
    let Some(bytes) = cx.model.bytes(work.eid, stream.bound.buffer, offset, size)? else { return Ok(false) };
    let mut elements = bytes.chunks(stride as usize).filter_map(|vertex| vertex.get(..stream.size as usize)).peekable();
    let first = elements.next();
    Ok((elements.peek().is_some() || span.end - span.start == 1 && first.is_some())
        && elements.all(|element| Some(element) == first))
}
