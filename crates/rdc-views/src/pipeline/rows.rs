//! A state's sections, in the order of the pipeline.

use rdc_core::{
    Api, ResourceId,
    state::{Attachment, Condition, FeedbackOutput, Rectangle, RenderPass, Shader, State, Target},
};

use super::{Named, Readers, Row, Section, Sources, Subject, settings};

impl Sources<'_> {
    /// Every section, the empty ones too. Before its draw, a state is still being set up, and what it lacks is no
    /// problem: `with_needs` is false there.
    pub fn sections(self, state: &State, with_needs: bool) -> Vec<Section> {
        let mut readers = Readers::new(self.capture, self.library);
        readers.follow(state);
        let mut bound = self.bindings(state, &state.bindings, &mut readers);
        if with_needs {
            self.add_unsupplied(state, &readers, &mut bound);
        }
        let objects = [
            (Subject::Shaders, self.shaders(state)),
            (Subject::Targets, state.targets.iter().map(|target| self.target(target)).collect()),
            (Subject::Pass, self.pass(state)),
            (Subject::VertexInput, self.vertex_input(state, &readers, with_needs)),
            (Subject::Resources, bound.resources),
            (Subject::Samplers, bound.samplers),
            (Subject::StreamOutput, self.stream_output(state)),
        ];
        objects
            .into_iter()
            .chain(settings::sections(state))
            .map(|(subject, rows)| Section::new(subject, rows))
            .collect()
    }

    pub(super) fn named(self, id: ResourceId) -> Option<Named> {
        id.non_null().map(|id| Named { id, name: self.resources.name(id).into() })
    }

    fn shaders(self, state: &State) -> Vec<Row> {
        let name = if self.capture.api() == Api::Gl { "Program" } else { "Pipeline" };
        let pipeline =
            state.pipeline.map(|(id, origin)| Row { resource: self.named(id), ..Row::new(name, "", origin) });
        pipeline.into_iter().chain(state.shaders.iter().map(|shader| self.shader(shader))).collect()
    }

    fn shader(self, shader: &Shader) -> Row {
        let mut parts = Vec::from_iter(shader.entry_point.as_deref().map(String::from));
        if !shader.subroutines.is_empty() {
            parts.push(format!("subroutines {:?}", shader.subroutines));
        }
        parts.extend(shader.class_instances.iter().map(|&id| self.resources.name(id).into_owned()));
        let row = Row::new(shader.stage.name_in(self.capture.api()), parts.join(", "), shader.origin);
        Row { resource: self.named(shader.resource), has_code: true, stage: Some(shader.stage), ..row }
    }

    fn target(self, target: &Target) -> Row {
        let name = match target.attachment {
            Attachment::Colour(index) => format!("Colour {index}"),
            Attachment::Resolve(index) => format!("Resolve {index}"),
            Attachment::DepthResolve => "Depth resolve".into(),
            Attachment::Stencil => "Stencil".into(),
            _ => "Depth".into(),
        };
        let mut row = self.with_view(Row::new(name, "", target.origin), &target.view);
        row.value += match (target.is_depth_read_only, target.is_stencil_read_only) {
            (true, true) => ", read-only",
            (true, false) => ", depth read-only",
            (false, true) => ", stencil read-only",
            (false, false) => "",
        };
        row
    }

    fn pass(self, state: &State) -> Vec<Row> {
        let mut rows = state.render_pass.map(|pass| self.render_pass(pass)).unwrap_or_default();
        let origin = state.pipeline.unwrap_or_default().1;
        for (view, place) in state.view_locations.iter().enumerate() {
            let value = format!("viewport {}, layer {}", place.viewport, place.layer);
            rows.push(Row::new(format!("View {view}"), value, origin));
        }
        rows.extend(state.condition.map(|condition| self.condition(condition)));
        rows
    }

    fn render_pass(self, pass: RenderPass) -> Vec<Row> {
        let object = |name, id, value: String| {
            Some(Row { resource: Some(self.named(id)?), ..Row::new(name, value, pass.origin) })
        };
        let area = |Rectangle { x, y, width, height }| format!("{x}, {y}, {width}, {height}");
        let rows = [
            object("Render pass", pass.id, format!("subpass {}", pass.subpass)),
            object("Framebuffer", pass.framebuffer, String::new()),
            pass.area.map(|rectangle| Row::new("Area", area(rectangle), pass.origin)),
            (pass.view_mask != 0).then(|| Row::new("View mask", format!("{:#X}", pass.view_mask), pass.origin)),
        ];
        rows.into_iter().flatten().collect()
    }

    fn condition(self, it: Condition) -> Row {
        let value = if it.width == 0 { "its result".into() } else { format!("the value at {}", it.offset) };
        let test = if it.runs_if_zero { "zero" } else { "not zero" };
        Row {
            resource: self.named(it.resource),
            ..Row::new("Condition", format!("runs if {value} is {test}"), it.origin)
        }
    }

    fn stream_output(self, state: &State) -> Vec<Row> {
        let Some(feedback) = &state.feedback else { return Vec::new() };
        let rows = feedback.buffers.iter().map(|buffer| {
            let outputs = feedback.outputs.iter().filter(|output| output.slot == buffer.slot);
            let mut names = outputs.filter_map(|FeedbackOutput { name, .. }| name.as_deref()).map(String::from);
            let row = Row::new(format!("Buffer {}", buffer.slot), "", buffer.origin);
            let mut row =
                self.with_view(Row { shader_name: names.next(), aliases: names.collect(), ..row }, &buffer.view);
            if buffer.appends {
                row.value += ", appending";
            }
            row
        });
        rows.collect()
    }
}
