//! The fields of a draw's or a dispatch's state, in the same terms for every API.

use std::fmt::Debug;

use rdc_core::state::{self, Attachment, CullMode, FixedFunction, Stage, Target};
use rdc_views::{inventory, pipeline::Readers};

use super::{
    COUNT, Field,
    Source::{self, Fixed, State},
    Type::{self, Choice, Flag},
    event::draw,
};
use crate::filter::{
    numbers::as_shown,
    subject::Subject,
    value::{Value, Values, flag, number, resources, text},
};

const COMPARISONS: &[&str] =
    &["never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"];
const TOPOLOGIES: &[&str] = &[
    "points",
    "lines",
    "line_strip",
    "line_loop",
    "triangles",
    "triangle_strip",
    "triangle_fan",
    "quads",
    "quad_strip",
    "lines_adjacent",
    "line_strip_adjacent",
    "triangles_adjacent",
    "triangle_strip_adjacent",
    "patches",
];

pub const FIELDS: &[Field] = &[
    resource("pipeline", "The pipeline, or GL's program", State(|it, _| resources(it.pipeline.map(|(id, _)| id)))),
    resource("shader", "The shader of every stage", State(|it, _| resources(it.shaders.iter().map(|it| it.resource))))
        .list(),
    resource("vertex_shader", "The vertex stage's", State(|it, _| shader(it, Stage::Vertex))),
    resource("tess_control_shader", "The control, or hull, stage's", State(|it, _| shader(it, Stage::TessControl))),
    resource(
        "tess_evaluation_shader",
        "The evaluation, or domain, stage's",
        State(|it, _| shader(it, Stage::TessEvaluation)),
    ),
    resource("geometry_shader", "The geometry stage's", State(|it, _| shader(it, Stage::Geometry))),
    resource("task_shader", "The task, or amplification, stage's", State(|it, _| shader(it, Stage::Task))),
    resource("mesh_shader", "The mesh stage's", State(|it, _| shader(it, Stage::Mesh))),
    resource("fragment_shader", "The fragment, or pixel, stage's", State(|it, _| shader(it, Stage::Fragment))),
    resource("compute_shader", "The compute stage's", State(|it, _| shader(it, Stage::Compute))),
    resource("texture", "The textures that its shaders reach, but for long arrays", State(textures)).list(),
    resource("target", "Every target of a draw", State(|it, _| targets(it, |_| true))).list(),
    resource("colour_target", "Its colour targets", State(|it, _| targets(it, is_colour))).list(),
    resource("depth_target", "Its depth target", State(|it, _| targets(it, |it| it.attachment == Attachment::Depth))),
    Field::new("target_format", Type::Text, "The format of each target", State(target_formats)).list(),
    resource("framebuffer", "Its framebuffer object", State(|it, _| resources([it.render_pass?.framebuffer]))),
    resource("render_pass", "Vulkan's render pass object", State(|it, _| resources([it.render_pass?.id]))),
    Field::new("topology", Choice(TOPOLOGIES), "How vertices make primitives", State(|it, _| choice(it.topology?.0))),
    Field::new("primitives", COUNT, "Input primitives, over all instances and before restarts", State(primitives)),
    Field::new(
        "viewport_width",
        COUNT,
        "Of the first viewport",
        Fixed(|it| size(it.viewports.first()?.area.value.width)),
    ),
    Field::new(
        "viewport_height",
        COUNT,
        "Of the first viewport. It is negative where that is flipped",
        Fixed(|it| size(it.viewports.first()?.area.value.height)),
    ),
    Field::new(
        "scissor_test",
        Flag,
        "The scissor test is on",
        Fixed(|it| flag(it.viewports.first()?.scissor_test.value)),
    ),
    Field::new("cull", Choice(&["none", "front", "back", "both"]), "The faces that are dropped", Fixed(cull)),
    Field::new(
        "front_face",
        Choice(&["counter_clockwise", "clockwise"]),
        "The winding of a front face, as the API states it",
        Fixed(|it| choice(it.rasteriser.front_face.value)),
    ),
    Field::new(
        "fill",
        Choice(&["fill", "lines", "points"]),
        "How triangles are drawn",
        Fixed(|it| choice(it.rasteriser.fill_mode.value)),
    ),
    Field::new("depth_test", Flag, "The depth test is on", Fixed(|it| flag(it.depth_stencil.depth_test.value))),
    Field::new("depth_write", Flag, "The depth test and its writes are on", Fixed(depth_write)),
    Field::new("depth_function", Choice(COMPARISONS), "Absent while the test is off", Fixed(depth_function)),
    Field::new("stencil_test", Flag, "The stencil test is on", Fixed(|it| flag(it.depth_stencil.stencil_test.value))),
    Field::new("blend", Flag, "Some colour target is blended", State(|it, _| any_blending(it, |it| it.enabled.value))),
    Field::new(
        "colour_write",
        Flag,
        "Some channel of a colour target is written",
        State(|it, _| any_blending(it, |it| it.writes.value && it.write_mask.value != 0)),
    ),
];

const fn resource(name: &'static str, meaning: &'static str, source: Source) -> Field {
    Field::new(name, Type::Resource, meaning, source)
}

/// A variant's name in snake case, without what it holds.
fn choice(variant: impl Debug) -> Values {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic) {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    text(name)
}

fn size(pixels: f32) -> Values {
    number(as_shown(pixels.into()))
}

fn shader(state: &state::State, stage: Stage) -> Values {
    resources(state.shaders.iter().filter(|shader| shader.stage == stage).map(|shader| shader.resource))
}

fn textures(state: &state::State, subject: &Subject) -> Values {
    let (contents, library) = (subject.session.initial_contents(), subject.session.library());
    let mut readers = Readers::new(subject.session.capture(), &library);
    let bound = state.bindings.iter().filter(|binding| contents.texture(binding.view.resource).is_some());
    resources(bound.filter(|binding| readers.is_used(state, binding)).map(|binding| binding.view.resource))
}

fn is_colour(target: &Target) -> bool {
    matches!(target.attachment, Attachment::Colour(_))
}

fn targets(state: &state::State, is_wanted: fn(&Target) -> bool) -> Values {
    let wanted = state.targets.iter().filter(|target| is_wanted(target));
    resources(wanted.map(|target| target.view.resource)).filter(|_| !state.is_compute)
}

fn target_formats(state: &state::State, subject: &Subject) -> Values {
    let contents = subject.session.initial_contents();
    let format = |target: &Target| match target.view.format {
        Some(format) => Some(format.to_string()),
        None => contents.texture(target.view.resource).map(inventory::format_name),
    };
    (!state.is_compute).then(|| state.targets.iter().filter_map(format).map(Value::Text).collect())
}

fn primitives(state: &state::State, subject: &Subject) -> Values {
    let draw = draw(subject)?;
    number(f64::from(state.topology?.0.primitives(draw.vertices)) * f64::from(draw.instances))
}

fn cull(fixed: &FixedFunction) -> Values {
    choice(if fixed.rasteriser.culling.value { fixed.rasteriser.cull_mode.value } else { CullMode::None })
}

fn depth_write(fixed: &FixedFunction) -> Values {
    flag(fixed.depth_stencil.depth_test.value && fixed.depth_stencil.depth_write.value)
}

fn depth_function(fixed: &FixedFunction) -> Values {
    choice(fixed.depth_stencil.depth_function.value).filter(|_| fixed.depth_stencil.depth_test.value)
}

/// Whether the blending of some bound colour target passes a test.
fn any_blending(state: &state::State, test: fn(&state::TargetBlending) -> bool) -> Values {
    let passes = |target: &Target| match target.attachment {
        Attachment::Colour(index) => state.fixed_function.blending.targets.get(index as usize).is_some_and(test),
        _ => false,
    };
    flag(state.targets.iter().any(passes)).filter(|_| !state.is_compute)
}
