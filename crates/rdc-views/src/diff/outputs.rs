//! Whether an action runs and where its results go, as facts.

use rdc_core::{
    frame::Eid,
    state::{Attachment, Condition, Feedback, FeedbackOutput, Rectangle, RenderPass, Role, State, Target},
};

use super::{
    data::{Data, Range},
    facts::Fact,
};

pub fn condition(condition: &Condition, data: &mut Data, eid: Eid) -> Fact {
    const NAME: &str = "Condition";
    let &Condition { resource, offset, width, runs_if_zero, .. } = condition;
    let value = match width {
        0 => Fact::new(NAME, "a query"),
        _ => data.buffer(NAME.into(), Range { buffer: resource, offset, size: width.into(), indices: None }, eid),
    };
    value.and(if runs_if_zero { "runs if it is zero" } else { "runs unless it is zero" })
}

/// It also notes that the draw writes them.
pub fn targets(targets: &[Target], data: &mut Data, eid: Eid) -> Vec<Fact> {
    let fact = |target: &Target| {
        data.write(target.view.resource, Role::ColourTarget, eid);
        let name = match target.attachment {
            Attachment::Colour(index) => format!("Colour target {index}"),
            Attachment::Resolve(index) => format!("Resolve target {index}"),
            Attachment::DepthResolve => "Depth resolve target".into(),
            other => format!("{other:?} target"),
        };
        let fact = data.output(name, &target.view);
        match (target.is_depth_read_only, target.is_stencil_read_only) {
            (true, true) => fact.and("read only"),
            (true, false) => fact.and("depth is read only"),
            (false, true) => fact.and("stencil is read only"),
            (false, false) => fact,
        }
    };
    targets.iter().map(fact).collect()
}

/// What the render pass and transform feedback say besides the targets.
pub fn recording(state: &State) -> Vec<Fact> {
    let mut facts = state.render_pass.as_ref().map(render_pass).unwrap_or_default();
    facts.extend(state.feedback.iter().flat_map(feedback));
    facts
}

fn render_pass(pass: &RenderPass) -> Vec<Fact> {
    let area = |Rectangle { x, y, width, height }| Fact::new("Render area", format!("{x}, {y}, {width}, {height}"));
    let mut facts = Vec::from_iter(pass.area.map(area));
    facts.extend((pass.subpass > 0).then(|| Fact::new("Subpass", pass.subpass.to_string())));
    facts.extend((pass.view_mask != 0).then(|| Fact::new("View mask", format!("{:#X}", pass.view_mask))));
    facts
}

fn feedback(feedback: &Feedback) -> Vec<Fact> {
    let mut facts = vec![Fact::new("Feedback", "recording")];
    for buffer in &feedback.buffers {
        let size = buffer.view.size.map_or("the rest of a buffer".into(), |size| format!("{size} bytes"));
        let fact = Fact::new(format!("Feedback buffer {}", buffer.slot), size);
        facts.push(if buffer.appends { fact.and("appended to") } else { fact });
    }
    for (slot, stride) in feedback.strides.iter().enumerate() {
        facts.push(Fact::new(format!("Feedback stride {slot}"), stride.to_string()));
    }
    for (at, output) in feedback.outputs.iter().enumerate() {
        facts.push(Fact::new(format!("Feedback output {at}"), feedback_output(output)));
    }
    facts
}

fn feedback_output(output: &FeedbackOutput) -> String {
    let FeedbackOutput { name, slot, stream, component, components, .. } = output;
    let part = components.map(|count| format!(", {count} components from {component}")).unwrap_or_default();
    format!("{} of stream {stream} into buffer {slot}{part}", name.as_deref().unwrap_or("a gap"))
}
