//! Refuses what a portability subset lacks, by the specification's valid usage for each of its features.
//!
//! Two features are never refused. Replay makes no `events`, and samplers do without `samplerMipLodBias`.

use ash::vk::{self, ComponentSwizzle as Swizzle, DynamicState};
use rdc_core::{
    Chunk,
    api::vulkan::*,
    format::{self, Format},
};
use rdc_replay::Result;
use rdc_shader::spirv::{Capability, Module};

use crate::driver::Subset;

/// SPIR-V's numbers.
const HEADER_WORDS: usize = 5;
const OP_EXECUTION_MODE: u32 = 16;
const POINT_MODE: u32 = 10;
const ISOLINES: u32 = 25;

pub fn check_image(subset: &Subset, info: &VkImageCreateInfo) -> Result<()> {
    subset.need_if(info.samples.0 > 1 && info.array_layers > 1, "multisampleArrayImage")
}

pub fn check_view(subset: &Subset, view: &VkImageViewCreateInfo, image_format: Format, is_3d: bool) -> Result<()> {
    let VkComponentMapping { r, g, b, a, .. } = view.components;
    let swizzles = [r, g, b, a].map(|swizzle| Swizzle::from_raw(swizzle.0.cast_signed()));
    let moves = |(swizzle, own)| swizzle != Swizzle::IDENTITY && swizzle != own;
    let is_swizzled = swizzles.into_iter().zip([Swizzle::R, Swizzle::G, Swizzle::B, Swizzle::A]).any(moves);
    subset.need_if(is_swizzled, "imageViewFormatSwizzle")?;

    // A view of one plane has that plane's format.
    let has_other_bits = Format::from_vulkan(view.format.0).is_some_and(|own| {
        !have_same_bits(own, image_format) && !image_format.planes().any(|plane| have_same_bits(own, plane.format))
    });
    subset.need_if(has_other_bits, "imageViewFormatReinterpretation")?;
    subset.need_if(is_3d && view.view_type != VkImageViewType::VK_IMAGE_VIEW_TYPE_3D, "imageView2DOn3DImage")
}

fn have_same_bits(one: Format, other: Format) -> bool {
    match (one.layout, other.layout) {
        (format::Layout::Plain(one), format::Layout::Plain(other)) => {
            one.iter().map(|field| field.bits).eq(other.iter().map(|field| field.bits))
        }
        (one, other) => one == other,
    }
}

/// For a sampler that is written to a descriptor, and is not part of a layout.
pub fn check_mutable_sampler(subset: &Subset, info: &VkSamplerCreateInfo) -> Result<()> {
    subset.need_if(info.compare_enable != vk::FALSE, "mutableComparisonSamplers")
}

pub fn check_module(subset: &Subset, module: Module) -> Result<()> {
    if subset.is_whole() {
        return Ok(());
    }
    let interpolates = module.capabilities().any(|used| used == Capability::InterpolationFunction);
    subset.need_if(interpolates, "shaderSampleRateInterpolationFunctions")?;
    let modes = execution_modes(&module.to_words());
    subset.need_if(modes.contains(&ISOLINES), "tessellationIsolines")?;
    subset.need_if(modes.contains(&POINT_MODE), "tessellationPointMode")
}

fn execution_modes(module: &[u32]) -> Vec<u32> {
    let mut modes = Vec::new();
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    while let &[head, _entry_point, mode, ..] = rest {
        modes.extend((head & 0xffff == OP_EXECUTION_MODE).then_some(mode));
        rest = rest.get((head as usize >> 16).max(1)..).unwrap_or_default();
    }
    modes
}

pub fn check_pipeline(subset: &Subset, info: &VkGraphicsPipelineCreateInfo) -> Result<()> {
    let dynamic = info.p_dynamic_state.as_ref().map_or(&[][..], |state| &state.p_dynamic_states);
    let is_fixed = |state: DynamicState| !dynamic.iter().any(|listed| listed.0.cast_signed() == state.as_raw());
    if let Some(state) = &info.p_input_assembly_state {
        check_topology(subset, state.topology)?;
    }
    if let Some(state) = &info.p_vertex_input_state
        && is_fixed(DynamicState::VERTEX_INPUT_EXT)
        && is_fixed(DynamicState::VERTEX_INPUT_BINDING_STRIDE)
    {
        for binding in &state.p_vertex_binding_descriptions {
            let own = state.p_vertex_attribute_descriptions.iter().filter(|it| it.binding == binding.binding);
            check_binding(subset, binding.stride, own.map(|it| end_of_attribute(it.offset, it.format)).max())?;
        }
    }
    if let Some(state) = info.p_rasterization_state.as_ref().filter(|it| it.rasterizer_discard_enable == vk::FALSE) {
        check_polygon_mode(subset, state.polygon_mode)?;
        let has_two_references = info.p_depth_stencil_state.as_ref().is_some_and(|stencil| {
            stencil.stencil_test_enable != vk::FALSE && stencil.front.reference != stencil.back.reference
        });
        let draws_both_faces = state.cull_mode.0 == 0;
        let is_used = has_two_references && draws_both_faces && is_fixed(DynamicState::STENCIL_REFERENCE);
        subset.need_if(is_used, "separateStencilMaskRef")?;
    }
    for target in info.p_color_blend_state.iter().flat_map(|state| &state.p_attachments) {
        check_colour_factors(subset, [target.src_color_blend_factor, target.dst_color_blend_factor])?;
    }
    Ok(())
}

/// For the calls that set the same state as a pipeline does.
pub fn check_call(subset: &Subset, layout: Layout, chunk: &Chunk) -> Result<()> {
    match layout {
        _ if subset.is_whole() => {}
        Layout::VkCmdSetPrimitiveTopology => {
            check_topology(subset, chunk.read::<VkCmdSetPrimitiveTopology>()?.primitive_topology)?;
        }
        Layout::VkCmdSetPolygonModeEXT => {
            check_polygon_mode(subset, chunk.read::<VkCmdSetPolygonModeEXT>()?.polygon_mode)?;
        }
        Layout::VkCmdSetColorBlendEquationEXT => {
            for equation in chunk.read::<VkCmdSetColorBlendEquationEXT>()?.p_color_blend_equations {
                check_colour_factors(subset, [equation.src_color_blend_factor, equation.dst_color_blend_factor])?;
            }
        }
        Layout::VkCmdBindVertexBuffers2 => {
            for stride in chunk.read::<VkCmdBindVertexBuffers2>()?.p_strides {
                subset.need_stride(stride)?;
            }
        }
        Layout::VkCmdSetVertexInputEXT => {
            let call: VkCmdSetVertexInputEXT = chunk.read()?;
            for binding in &call.p_vertex_binding_descriptions {
                let own = call.p_vertex_attribute_descriptions.iter().filter(|it| it.binding == binding.binding);
                check_binding(subset, binding.stride, own.map(|it| end_of_attribute(it.offset, it.format)).max())?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn check_topology(subset: &Subset, topology: VkPrimitiveTopology) -> Result<()> {
    subset.need_if(topology == VkPrimitiveTopology::VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN, "triangleFans")
}

fn check_polygon_mode(subset: &Subset, mode: VkPolygonMode) -> Result<()> {
    subset.need_if(mode == VkPolygonMode::VK_POLYGON_MODE_POINT, "pointPolygons")
}

fn check_colour_factors(subset: &Subset, factors: [VkBlendFactor; 2]) -> Result<()> {
    let of_constant_alpha =
        [VkBlendFactor::VK_BLEND_FACTOR_CONSTANT_ALPHA, VkBlendFactor::VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_ALPHA];
    subset.need_if(factors.iter().any(|factor| of_constant_alpha.contains(factor)), "constantAlphaColorBlendFactors")
}

/// `end` is where the binding's last attribute ends, if it has any.
fn check_binding(subset: &Subset, stride: u32, end: Option<u32>) -> Result<()> {
    let Some(end) = end else { return Ok(()) };
    subset.need_stride(stride.into())?;
    subset.need_if(end > stride, "vertexAttributeAccessBeyondStride")
}

fn end_of_attribute(offset: u32, format: VkFormat) -> u32 {
    offset.saturating_add(Format::from_vulkan(format.0).map_or(0, Format::block_bytes))
}
