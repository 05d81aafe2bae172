//! Which hardware counters Vulkan allows round a span.

use rdc_replay::Span;

use crate::commands::Script;

/// The widest scope of counter that can be measured round a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The span begins or ends inside a subpass that it leaves, or inside one with several views.
    None,
    Command,
    RenderPass,
    CommandBuffer,
}

pub fn of_spans(script: &Script, spans: &[Span]) -> Vec<Reach> {
    let timeline = &script.timeline;
    let subpasses = script.open_subpasses();
    let subpass_after = |eid| subpasses.get(timeline.step_of(eid)?).copied().flatten();
    let reach = |span: &Span| {
        let is_whole_frame = span.first <= 1 && span.last + 1 >= timeline.end_eid();
        match (subpass_after(span.first.saturating_sub(1)), subpass_after(span.last)) {
            (None, None) if is_whole_frame => Reach::CommandBuffer,
            (None, None) => Reach::RenderPass,
            (Some(start), Some(end)) if start == end && start.views == 1 => Reach::Command,
            _ => Reach::None,
        }
    };
    spans.iter().map(reach).collect()
}
