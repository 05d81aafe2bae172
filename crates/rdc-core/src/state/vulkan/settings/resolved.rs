//! Puts a pipeline's settings and its command buffer's together, in the model's terms.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::{DynamicSettings, PipelineSettings, Setting, VertexInput};
use crate::{api::vulkan as vk, state::model::*};

/// The settings in force.
pub struct Resolved {
    pub fixed_function: Rc<FixedFunction>,
    pub topology: Option<(Topology, Origin)>,
    pub vertex_input: Option<(Rc<VertexInput>, Origin)>,
    /// By slot.
    pub strides: BTreeMap<u32, u32>,
    pub varies_shading_rate: bool,
}

impl Resolved {
    /// `bound` is the call that bound the pipeline. With none, as for shader objects, every setting is dynamic.
    pub fn new(pipeline: Option<&PipelineSettings>, bound: Origin, dynamic: &DynamicSettings) -> Self {
        let mut builder = Builder::default();
        for entry in pipeline.iter().flat_map(|pipeline| &pipeline.fixed) {
            builder.set(entry.index as usize, &entry.setting, bound);
        }
        for ((state, index), (setting, origin)) in &dynamic.0 {
            if pipeline.is_none_or(|pipeline| pipeline.dynamic.contains(state)) {
                builder.set(*index as usize, setting, *origin);
            }
        }
        builder.finish()
    }
}

/// The model, and the settings that have a place in it only together with others.
#[derive(Default)]
struct Builder {
    fixed: FixedFunction,
    topology: Option<(vk::VkPrimitiveTopology, Origin)>,
    vertex_input: Option<(Rc<VertexInput>, Origin)>,
    strides: BTreeMap<u32, u32>,
    viewport_count: Option<u32>,
    has_stipple: bool,
    has_sample_locations: bool,
    discard_rectangle_count: u32,
    keeps_inside_rectangles: bool,
    discard_rectangles: Traced<Vec<Rectangle>>,
    varies_shading_rate: bool,
}

impl Builder {
    fn set(&mut self, index: usize, setting: &Setting, by: Origin) {
        let FixedFunction { tessellation, viewports, rasteriser, multisampling, depth_stencil, blending, .. } =
            &mut self.fixed;
        let face = if index == 0 { &mut depth_stencil.front } else { &mut depth_stencil.back };
        match *setting {
            Setting::VertexInput(ref input) => self.vertex_input = Some((input.clone(), by)),
            Setting::Stride(stride) => _ = self.strides.insert(index as u32, stride),
            Setting::Topology(topology) => self.topology = Some((topology, by)),
            Setting::PrimitiveRestart(is_on) => self.fixed.primitive_restart = by.sets(is_on),
            Setting::PatchSize(size) => tessellation.patch_size = by.sets(size),
            Setting::DomainOrigin(origin) => {
                let lower_left = vk::VkTessellationDomainOrigin::VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;
                tessellation.is_domain_lower_left = by.sets(origin == lower_left);
            }

            Setting::ViewportCount(count) => self.viewport_count = Some(count),
            Setting::Viewport(vk::VkViewport { x, y, width, height, min_depth, max_depth, .. }) => {
                let viewport = grown(viewports, index);
                viewport.area = by.sets(Area { x, y, width, height });
                viewport.depth_range = by.sets([min_depth, max_depth]);
            }
            Setting::Scissor(scissor) => grown(viewports, index).scissor = by.sets(scissor),
            Setting::NegativeOneToOne(is_on) => {
                rasteriser.clip_depth = by.sets(if is_on { ClipDepth::NegativeOneToOne } else { ClipDepth::ZeroToOne });
            }

            Setting::Discard(is_on) => rasteriser.discard = by.sets(is_on),
            Setting::Stream(stream) => rasteriser.stream = by.sets(stream),
            Setting::FillMode(mode) => rasteriser.fill_mode = by.sets(mode.into()),
            Setting::CullMode(mode) => rasteriser.cull_mode = by.sets(mode.into()),
            Setting::FrontFace(winding) => rasteriser.front_face = by.sets(winding.into()),
            Setting::DepthClamp(is_on) => rasteriser.depth_clamp = by.sets(is_on),
            Setting::DepthClip(is_on) => rasteriser.depth_clip = by.sets(is_on),
            Setting::DepthBiasEnable(is_on) => rasteriser.biases_fills = by.sets(is_on),
            Setting::DepthBias(bias) => rasteriser.depth_bias = by.sets(bias),
            Setting::ProvokingVertex(vertex) => rasteriser.provoking_vertex = by.sets(vertex.into()),
            Setting::Conservative(mode) => rasteriser.conservative = by.sets(mode.into()),
            Setting::ExtraOverestimation(size) => rasteriser.extra_overestimation = by.sets(size),
            Setting::LineMode(mode) => rasteriser.line_mode = by.sets(mode.into()),
            Setting::LineWidth(width) => rasteriser.line_width = by.sets(width),
            Setting::StippleEnable(is_on) => self.has_stipple = is_on,
            Setting::Stipple(stipple) => rasteriser.line_stipple = by.sets(Some(stipple)),
            Setting::DiscardRectangleCount(count) => self.discard_rectangle_count = count,
            Setting::DiscardRectangleMode(mode) => {
                let inclusive = vk::VkDiscardRectangleModeEXT::VK_DISCARD_RECTANGLE_MODE_INCLUSIVE_EXT;
                self.keeps_inside_rectangles = mode == inclusive;
            }
            Setting::DiscardRectangle(rectangle) => {
                *grown(&mut self.discard_rectangles.value, index) = rectangle;
                self.discard_rectangles.origin = Some(by);
            }
            Setting::VariesShadingRate(varies) => self.varies_shading_rate = varies,

            Setting::Samples(count) => multisampling.samples = by.sets(Some(count)),
            Setting::SampleShading(is_on) => multisampling.sample_shading = by.sets(is_on),
            Setting::MinSampleShading(share) => multisampling.min_sample_shading = by.sets(share),
            Setting::SampleMask(mask) => multisampling.sample_mask = by.sets(mask),
            Setting::AlphaToCoverage(is_on) => multisampling.alpha_to_coverage = by.sets(is_on),
            Setting::AlphaToOne(is_on) => multisampling.alpha_to_one = by.sets(is_on),
            Setting::SampleLocationsEnable(is_on) => self.has_sample_locations = is_on,
            Setting::SampleLocations(ref locations) => multisampling.locations = by.sets(Some((**locations).clone())),

            Setting::DepthTest(is_on) => depth_stencil.depth_test = by.sets(is_on),
            Setting::DepthWrite(is_on) => depth_stencil.depth_write = by.sets(is_on),
            Setting::DepthFunction(function) => depth_stencil.depth_function = by.sets(function.into()),
            Setting::BoundsTest(is_on) => depth_stencil.bounds_test = by.sets(is_on),
            Setting::Bounds(bounds) => depth_stencil.bounds = by.sets(bounds),
            Setting::StencilTest(is_on) => depth_stencil.stencil_test = by.sets(is_on),
            Setting::StencilReference(reference) => face.reference = by.sets(reference),
            Setting::StencilReadMask(mask) => face.read_mask = by.sets(mask),
            Setting::StencilWriteMask(mask) => face.write_mask = by.sets(mask),
            Setting::StencilOps(ops) => {
                face.function = by.sets(ops.function.into());
                face.fail = by.sets(ops.fail.into());
                face.depth_fail = by.sets(ops.depth_fail.into());
                face.pass = by.sets(ops.pass.into());
            }

            Setting::LogicTest(is_on) => blending.logic_test = by.sets(is_on),
            Setting::LogicOp(operation) => blending.logic_op = by.sets(operation.into()),
            Setting::BlendConstant(colour) => blending.constant = by.sets(colour),
            Setting::Blend(is_on) => grown(&mut blending.targets, index).enabled = by.sets(is_on),
            Setting::WriteMask(mask) => grown(&mut blending.targets, index).write_mask = by.sets(mask.0 as u8),
            Setting::ColourWrite(is_on) => grown(&mut blending.targets, index).writes = by.sets(is_on),
            Setting::Equations(equations) => {
                let target = grown(&mut blending.targets, index);
                target.colour = equation(equations.colour, by);
                target.alpha = equation(equations.alpha, by);
            }
        }
    }

    fn finish(mut self) -> Resolved {
        // Commands can have set more viewports and rectangles than this pipeline has.
        self.fixed.viewports.truncate(self.viewport_count.unwrap_or(u32::MAX) as usize);
        let rasteriser = &mut self.fixed.rasteriser;
        if self.discard_rectangle_count > 0 {
            let Traced { value: mut rectangles, origin } = self.discard_rectangles;
            rectangles.truncate(self.discard_rectangle_count as usize);
            let value = Some(DiscardRectangles { keeps_inside: self.keeps_inside_rectangles, rectangles });
            rasteriser.discard_rectangles = Traced { value, origin };
        }
        if !self.has_stipple {
            rasteriser.line_stipple = Traced::implied(None);
        }
        if !self.has_sample_locations {
            self.fixed.multisampling.locations = Traced::implied(None);
        }
        imply(rasteriser);

        let patch_size = self.fixed.tessellation.patch_size.value;
        Resolved {
            fixed_function: Rc::new(self.fixed),
            topology: self.topology.and_then(|(kind, origin)| Some((topology(kind, patch_size)?, origin))),
            vertex_input: self.vertex_input,
            strides: self.strides,
            varies_shading_rate: self.varies_shading_rate,
        }
    }
}

/// Fills in what other APIs have a switch for, and Vulkan a rule.
fn imply(rasteriser: &mut Rasteriser) {
    if rasteriser.depth_clip.origin.is_none() {
        rasteriser.depth_clip = Traced::implied(!rasteriser.depth_clamp.value);
    }
    rasteriser.biases_lines = Traced::implied(rasteriser.biases_fills.value);
    rasteriser.biases_points = Traced::implied(rasteriser.biases_fills.value);
    rasteriser.shader_sets_point_size = Traced::implied(true);
}

fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}

fn equation(super::Equation { source, destination, operation }: super::Equation, by: Origin) -> Equation {
    Equation {
        source: by.sets(source.into()),
        destination: by.sets(destination.into()),
        operation: by.sets(operation.into()),
    }
}

fn topology(kind: vk::VkPrimitiveTopology, patch_size: u32) -> Option<Topology> {
    use Topology::*;
    let plain = [Points, Lines, LineStrip, Triangles, TriangleStrip, TriangleFan];
    let adjacent = [LinesAdjacent, LineStripAdjacent, TrianglesAdjacent, TriangleStripAdjacent];
    plain.into_iter().chain(adjacent).chain([Patches(patch_size)]).nth(kind.0 as usize)
}
