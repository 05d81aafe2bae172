//! Dynamic state. There are some fifty such calls and only a few signatures, so each is a function's address and its
//! [`Arguments`].
//!
//! Soundness: each arm below names a function together with the arguments of its signature. Enumerations, flags and
//! booleans are all words. Arrays lie in the arena, and rows have been checked against the device's limits.

use std::{ffi::c_void, mem::transmute};

use ash::vk;
use rdc_core::{Chunk, api::vulkan::*};
use rdc_replay::{Result, fault, require};

use super::{context::Context, state_key::StateKey};
use crate::{
    driver::{CommandBuffer, Gpu, formats},
    objects::{
        Objects,
        lower::{self, Lower},
        pipelines::{check_vertex_attribute, check_vertex_binding, line_width},
    },
    plan::{OptionalState, fits, misrouted},
};

#[derive(Clone, Copy)]
pub struct DynamicState {
    /// There is none for state that belongs to its pass. Replay does not resume such a pass.
    pub key: Option<StateKey>,
    /// That of its function.
    pub name: &'static str,
    function: unsafe extern "system" fn(),
    pub arguments: Arguments,
}

/// What a function takes after its command buffer.
#[derive(Clone, Copy)]
pub enum Arguments {
    Word(u32),
    TwoWords([u32; 2]),
    FiveWords([u32; 5]),
    Float(f32),
    TwoFloats([f32; 2]),
    ThreeFloats([f32; 3]),
    Stipple { factor: u32, pattern: u16 },
    Pointer(*const c_void),
    TwoPointers([*const c_void; 2]),
    List(List),
    ListFrom { first: u32, list: List },
    TwoLists([List; 2]),
}

#[derive(Clone, Copy)]
pub struct List {
    pub count: u32,
    pub items: *const c_void,
}

/// A call whose function has not been looked up yet.
struct Call {
    name: &'static str,
    arguments: Arguments,
    /// The faces or the rows that it sets, where a call need not set them all.
    which: [u32; 2],
    belongs_to_pass: bool,
}

impl Call {
    fn new(name: &'static str, arguments: Arguments) -> Self {
        Self { name, arguments, which: [0; 2], belongs_to_pass: false }
    }

    fn for_faces(self, faces: VkStencilFaceFlags) -> Self {
        Self { which: [faces.0, 0], ..self }
    }

    /// What is left of a call once its state is baked. Of viewports and scissors, only the count is.
    fn without_count(self) -> Option<Self> {
        let Arguments::List(list) = self.arguments else { return None };
        let name = self.name.strip_suffix("WithCount")?;
        Some(Self { name, arguments: Arguments::ListFrom { first: 0, list }, ..self })
    }

    fn for_pass(self) -> Self {
        Self { belongs_to_pass: true, ..self }
    }
}

fn word(name: &'static str, value: u32) -> Call {
    Call::new(name, Arguments::Word(value))
}

fn pointer(name: &'static str, value: *const c_void) -> Call {
    Call::new(name, Arguments::Pointer(value))
}

fn list<T: Lower>(objects: &mut Objects, items: &[T]) -> Result<List> {
    Ok(List { count: items.len() as u32, items: lower::array(objects, items)?.cast() })
}

/// A call that sets a row of things, of which the device has `most`.
fn row(name: &'static str, first: Option<u32>, list: List, most: u32) -> Result<Call> {
    let start = first.unwrap_or(0);
    require!(fits(start, list.count, most), Invalid, "it sets more than the {most} that the device has");
    let arguments = match first {
        Some(first) => Arguments::ListFrom { first, list },
        None => Arguments::List(list),
    };
    Ok(Call { which: [start, list.count], ..Call::new(name, arguments) })
}

/// Gives `None` for state that is baked into the pipelines of later draws.
pub fn translate(context: &mut Context, layout: Layout, chunk: &Chunk) -> Result<Option<DynamicState>> {
    let mut call = read(context.objects, layout, chunk)?;
    if let Some(row) = OptionalState::set_by(layout).filter(|row| context.objects.lacking_states.contains(row.state)) {
        context.bound.unbaked.set(row.state, call.arguments);
        // Shader objects have no pipeline to bake it into, and bring the function with them.
        if !context.objects.gpu.features.has("shaderObject") || context.objects.gpu.function_address(call.name).is_err()
        {
            let Some(rest) = call.without_count() else { return Ok(None) };
            call = rest;
        }
    }
    if call.belongs_to_pass {
        context.require_pass()?.pass.is_resumable.set(false);
    }
    Ok(Some(DynamicState {
        key: (!call.belongs_to_pass).then(|| StateKey::new(layout, &call.which)),
        name: call.name,
        function: context.objects.gpu.function_address(call.name)?,
        arguments: call.arguments,
    }))
}

fn read(objects: &mut Objects, layout: Layout, chunk: &Chunk) -> Result<Call> {
    let viewports = objects.gpu.limits().max_viewports;
    let attachments = objects.gpu.limits().max_color_attachments;
    Ok(match layout {
        // Single words.
        Layout::VkCmdSetCullMode => word("vkCmdSetCullMode", chunk.read::<VkCmdSetCullMode>()?.cull_mode.0),
        Layout::VkCmdSetFrontFace => word("vkCmdSetFrontFace", chunk.read::<VkCmdSetFrontFace>()?.front_face.0),
        Layout::VkCmdSetPrimitiveTopology => {
            word("vkCmdSetPrimitiveTopology", chunk.read::<VkCmdSetPrimitiveTopology>()?.primitive_topology.0)
        }
        Layout::VkCmdSetDepthTestEnable => {
            word("vkCmdSetDepthTestEnable", chunk.read::<VkCmdSetDepthTestEnable>()?.depth_test_enable)
        }
        Layout::VkCmdSetDepthWriteEnable => {
            word("vkCmdSetDepthWriteEnable", chunk.read::<VkCmdSetDepthWriteEnable>()?.depth_write_enable)
        }
        Layout::VkCmdSetDepthCompareOp => {
            word("vkCmdSetDepthCompareOp", chunk.read::<VkCmdSetDepthCompareOp>()?.depth_compare_op.0)
        }
        Layout::VkCmdSetDepthBoundsTestEnable => word(
            "vkCmdSetDepthBoundsTestEnable",
            chunk.read::<VkCmdSetDepthBoundsTestEnable>()?.depth_bounds_test_enable,
        ),
        Layout::VkCmdSetStencilTestEnable => {
            word("vkCmdSetStencilTestEnable", chunk.read::<VkCmdSetStencilTestEnable>()?.stencil_test_enable)
        }
        Layout::VkCmdSetDepthBiasEnable => {
            word("vkCmdSetDepthBiasEnable", chunk.read::<VkCmdSetDepthBiasEnable>()?.depth_bias_enable)
        }
        Layout::VkCmdSetLogicOpEXT => word("vkCmdSetLogicOpEXT", chunk.read::<VkCmdSetLogicOpEXT>()?.logic_op.0),
        Layout::VkCmdSetPatchControlPointsEXT => {
            word("vkCmdSetPatchControlPointsEXT", chunk.read::<VkCmdSetPatchControlPointsEXT>()?.patch_control_points)
        }
        Layout::VkCmdSetPrimitiveRestartEnable => word(
            "vkCmdSetPrimitiveRestartEnable",
            chunk.read::<VkCmdSetPrimitiveRestartEnable>()?.primitive_restart_enable,
        ),
        Layout::VkCmdSetRasterizerDiscardEnable => word(
            "vkCmdSetRasterizerDiscardEnable",
            chunk.read::<VkCmdSetRasterizerDiscardEnable>()?.rasterizer_discard_enable,
        ),
        Layout::VkCmdSetAttachmentFeedbackLoopEnableEXT => word(
            "vkCmdSetAttachmentFeedbackLoopEnableEXT",
            chunk.read::<VkCmdSetAttachmentFeedbackLoopEnableEXT>()?.aspect_mask.0,
        ),
        Layout::VkCmdSetAlphaToCoverageEnableEXT => word(
            "vkCmdSetAlphaToCoverageEnableEXT",
            chunk.read::<VkCmdSetAlphaToCoverageEnableEXT>()?.alpha_to_coverage_enable,
        ),
        Layout::VkCmdSetAlphaToOneEnableEXT => {
            word("vkCmdSetAlphaToOneEnableEXT", chunk.read::<VkCmdSetAlphaToOneEnableEXT>()?.alpha_to_one_enable)
        }
        Layout::VkCmdSetConservativeRasterizationModeEXT => word(
            "vkCmdSetConservativeRasterizationModeEXT",
            chunk.read::<VkCmdSetConservativeRasterizationModeEXT>()?.conservative_rasterization_mode.0,
        ),
        Layout::VkCmdSetDepthClampEnableEXT => {
            word("vkCmdSetDepthClampEnableEXT", chunk.read::<VkCmdSetDepthClampEnableEXT>()?.depth_clamp_enable)
        }
        Layout::VkCmdSetDepthClipEnableEXT => {
            word("vkCmdSetDepthClipEnableEXT", chunk.read::<VkCmdSetDepthClipEnableEXT>()?.depth_clip_enable)
        }
        Layout::VkCmdSetDepthClipNegativeOneToOneEXT => word(
            "vkCmdSetDepthClipNegativeOneToOneEXT",
            chunk.read::<VkCmdSetDepthClipNegativeOneToOneEXT>()?.negative_one_to_one,
        ),
        Layout::VkCmdSetLineRasterizationModeEXT => word(
            "vkCmdSetLineRasterizationModeEXT",
            chunk.read::<VkCmdSetLineRasterizationModeEXT>()?.line_rasterization_mode.0,
        ),
        Layout::VkCmdSetLineStippleEnableEXT => {
            word("vkCmdSetLineStippleEnableEXT", chunk.read::<VkCmdSetLineStippleEnableEXT>()?.stippled_line_enable)
        }
        Layout::VkCmdSetLogicOpEnableEXT => {
            word("vkCmdSetLogicOpEnableEXT", chunk.read::<VkCmdSetLogicOpEnableEXT>()?.logic_op_enable)
        }
        Layout::VkCmdSetPolygonModeEXT => {
            word("vkCmdSetPolygonModeEXT", chunk.read::<VkCmdSetPolygonModeEXT>()?.polygon_mode.0)
        }
        Layout::VkCmdSetProvokingVertexModeEXT => word(
            "vkCmdSetProvokingVertexModeEXT",
            chunk.read::<VkCmdSetProvokingVertexModeEXT>()?.provoking_vertex_mode.0,
        ),
        Layout::VkCmdSetRasterizationStreamEXT => {
            word("vkCmdSetRasterizationStreamEXT", chunk.read::<VkCmdSetRasterizationStreamEXT>()?.rasterization_stream)
        }
        Layout::VkCmdSetSampleLocationsEnableEXT => word(
            "vkCmdSetSampleLocationsEnableEXT",
            chunk.read::<VkCmdSetSampleLocationsEnableEXT>()?.sample_locations_enable,
        ),
        Layout::VkCmdSetTessellationDomainOriginEXT => word(
            "vkCmdSetTessellationDomainOriginEXT",
            chunk.read::<VkCmdSetTessellationDomainOriginEXT>()?.domain_origin.0,
        ),
        Layout::VkCmdSetRasterizationSamplesEXT => {
            let call: VkCmdSetRasterizationSamplesEXT = chunk.read()?;
            word("vkCmdSetRasterizationSamplesEXT", formats::sample_count(&objects.gpu, call.rasterization_samples.0))
        }

        // Other numbers.
        Layout::VkCmdSetLineWidth => {
            let width = line_width(objects, chunk.read::<VkCmdSetLineWidth>()?.line_width);
            Call::new("vkCmdSetLineWidth", Arguments::Float(width))
        }
        Layout::VkCmdSetExtraPrimitiveOverestimationSizeEXT => {
            let size = chunk.read::<VkCmdSetExtraPrimitiveOverestimationSizeEXT>()?.extra_primitive_overestimation_size;
            Call::new("vkCmdSetExtraPrimitiveOverestimationSizeEXT", Arguments::Float(size))
        }
        Layout::VkCmdSetDepthBounds => {
            let call: VkCmdSetDepthBounds = chunk.read()?;
            Call::new("vkCmdSetDepthBounds", Arguments::TwoFloats([call.min_depth_bounds, call.max_depth_bounds]))
        }
        Layout::VkCmdSetDepthBias => {
            let call: VkCmdSetDepthBias = chunk.read()?;
            let bias = [call.depth_bias, call.depth_bias_clamp, call.slope_scaled_depth_bias];
            Call::new("vkCmdSetDepthBias", Arguments::ThreeFloats(bias))
        }
        Layout::VkCmdSetLineStipple => {
            let VkCmdSetLineStipple { line_stipple_factor: factor, line_stipple_pattern: pattern, .. } =
                chunk.read()?;
            Call::new("vkCmdSetLineStippleKHR", Arguments::Stipple { factor, pattern })
        }

        // Stencil, which is set for either face or both.
        Layout::VkCmdSetStencilCompareMask => {
            let call: VkCmdSetStencilCompareMask = chunk.read()?;
            let arguments = Arguments::TwoWords([call.face_mask.0, call.compare_mask]);
            Call::new("vkCmdSetStencilCompareMask", arguments).for_faces(call.face_mask)
        }
        Layout::VkCmdSetStencilWriteMask => {
            let call: VkCmdSetStencilWriteMask = chunk.read()?;
            let arguments = Arguments::TwoWords([call.face_mask.0, call.write_mask]);
            Call::new("vkCmdSetStencilWriteMask", arguments).for_faces(call.face_mask)
        }
        Layout::VkCmdSetStencilReference => {
            let call: VkCmdSetStencilReference = chunk.read()?;
            let arguments = Arguments::TwoWords([call.face_mask.0, call.reference]);
            Call::new("vkCmdSetStencilReference", arguments).for_faces(call.face_mask)
        }
        Layout::VkCmdSetStencilOp => {
            let call: VkCmdSetStencilOp = chunk.read()?;
            let words = [call.face_mask.0, call.fail_op.0, call.pass_op.0, call.depth_fail_op.0, call.compare_op.0];
            Call::new("vkCmdSetStencilOp", Arguments::FiveWords(words)).for_faces(call.face_mask)
        }

        // Rows.
        Layout::VkCmdSetViewport => {
            let call: VkCmdSetViewport = chunk.read()?;
            row("vkCmdSetViewport", Some(call.first_viewport), list(objects, &call.p_viewports)?, viewports)?
        }
        Layout::VkCmdSetScissor => {
            let call: VkCmdSetScissor = chunk.read()?;
            row("vkCmdSetScissor", Some(call.first_scissor), list(objects, &call.p_scissors)?, viewports)?
        }
        Layout::VkCmdSetViewportWithCount => {
            let call: VkCmdSetViewportWithCount = chunk.read()?;
            row("vkCmdSetViewportWithCount", None, list(objects, &call.p_viewports)?, viewports)?
        }
        Layout::VkCmdSetScissorWithCount => {
            let call: VkCmdSetScissorWithCount = chunk.read()?;
            row("vkCmdSetScissorWithCount", None, list(objects, &call.p_scissors)?, viewports)?
        }
        Layout::VkCmdSetDiscardRectangleEXT => {
            let call: VkCmdSetDiscardRectangleEXT = chunk.read()?;
            row(
                "vkCmdSetDiscardRectangleEXT",
                Some(call.first_discard_rectangle),
                list(objects, &call.p_discard_rectangles)?,
                viewports,
            )?
        }
        Layout::VkCmdSetColorWriteEnableEXT => {
            let call: VkCmdSetColorWriteEnableEXT = chunk.read()?;
            row("vkCmdSetColorWriteEnableEXT", None, list(objects, &call.p_color_write_enables)?, attachments)?
        }
        Layout::VkCmdSetColorBlendEnableEXT => {
            let call: VkCmdSetColorBlendEnableEXT = chunk.read()?;
            row(
                "vkCmdSetColorBlendEnableEXT",
                Some(call.first_attachment),
                list(objects, &call.p_color_blend_enables)?,
                attachments,
            )?
        }
        Layout::VkCmdSetColorBlendEquationEXT => {
            let call: VkCmdSetColorBlendEquationEXT = chunk.read()?;
            row(
                "vkCmdSetColorBlendEquationEXT",
                Some(call.first_attachment),
                list(objects, &call.p_color_blend_equations)?,
                attachments,
            )?
        }
        Layout::VkCmdSetColorWriteMaskEXT => {
            let call: VkCmdSetColorWriteMaskEXT = chunk.read()?;
            row(
                "vkCmdSetColorWriteMaskEXT",
                Some(call.first_attachment),
                list(objects, &call.p_color_write_masks)?,
                attachments,
            )?
        }

        // Structures and other arrays.
        Layout::VkCmdSetBlendConstants => blend_constants(objects, &chunk.read()?)?,
        Layout::VkCmdSetSampleMaskEXT => sample_mask(objects, &chunk.read()?),
        Layout::VkCmdSetVertexInputEXT => vertex_input(objects, &chunk.read()?)?,
        Layout::VkCmdSetFragmentShadingRateKHR => shading_rate(objects, chunk.read()?)?,
        Layout::VkCmdSetSampleLocationsEXT => {
            let info = chunk.read::<VkCmdSetSampleLocationsEXT>()?.p_sample_locations_info;
            pointer("vkCmdSetSampleLocationsEXT", lower::single(objects, &info)?.cast())
        }
        Layout::VkCmdSetRenderingAttachmentLocations => {
            let info = chunk.read::<VkCmdSetRenderingAttachmentLocations>()?.p_location_info;
            pointer("vkCmdSetRenderingAttachmentLocationsKHR", lower::single(objects, &info)?.cast()).for_pass()
        }
        Layout::VkCmdSetRenderingInputAttachmentIndices => {
            let info = chunk.read::<VkCmdSetRenderingInputAttachmentIndices>()?.p_input_attachment_index_info;
            pointer("vkCmdSetRenderingInputAttachmentIndicesKHR", lower::single(objects, &info)?.cast()).for_pass()
        }
        _ => return Err(misrouted()),
    })
}

fn blend_constants(objects: &Objects, call: &VkCmdSetBlendConstants) -> Result<Call> {
    let constants: &[f32; 4] =
        call.blend_const.first_chunk().ok_or_else(|| fault!(Invalid, "it has too few constants"))?;
    Ok(pointer("vkCmdSetBlendConstants", objects.arena.keep(constants).cast()))
}

fn sample_mask(objects: &Objects, call: &VkCmdSetSampleMaskEXT) -> Call {
    let [low, high] = [0, 1].map(|word| call.p_sample_mask.get(word).copied().unwrap_or(u32::MAX));
    let mask = [formats::sample_mask(&objects.gpu, call.samples.0, low), high];
    // The count is that of the samples, which are the mask's bits.
    let count = formats::sample_count(&objects.gpu, call.samples.0);
    Call::new("vkCmdSetSampleMaskEXT", Arguments::List(List { count, items: objects.arena.keep(&mask).cast() }))
}

fn vertex_input(objects: &mut Objects, call: &VkCmdSetVertexInputEXT) -> Result<Call> {
    for binding in &call.p_vertex_binding_descriptions {
        check_vertex_binding(&objects.gpu, binding.binding)?;
    }
    for attribute in &call.p_vertex_attribute_descriptions {
        let VkVertexInputAttributeDescription2EXT { location, binding, format, .. } = *attribute;
        check_vertex_attribute(&objects.gpu, location, binding, format)?;
        // Only a pipeline can have its attributes converted.
        let is_offered = formats::is_vertex_format(&objects.gpu, vk::Format::from_raw(format.0.cast_signed()));
        require!(is_offered || !objects.gpu.features.has("shaderObject"), Unsupported, "vertex attributes of {format}");
    }
    let bindings = list(objects, &call.p_vertex_binding_descriptions)?;
    let attributes = list(objects, &call.p_vertex_attribute_descriptions)?;
    Ok(Call::new("vkCmdSetVertexInputEXT", Arguments::TwoLists([bindings, attributes])))
}

fn shading_rate(objects: &mut Objects, call: VkCmdSetFragmentShadingRateKHR) -> Result<Call> {
    let size = lower::single(objects, &call.p_fragment_size.unwrap_or_default())?;
    let combiners = lower::list(objects, &call.combiner_ops)?;
    let combiners: [vk::FragmentShadingRateCombinerOpKHR; 2] = combiners.first_chunk().copied().unwrap_or_default();
    let combiners = objects.arena.keep(&combiners);
    Ok(Call::new("vkCmdSetFragmentShadingRateKHR", Arguments::TwoPointers([size.cast(), combiners.cast()])))
}

impl DynamicState {
    /// A call of replay's own.
    ///
    /// # Safety
    /// `arguments` are those of the function `name`, and what they point to lasts as long as the call is recorded.
    pub unsafe fn new(gpu: &Gpu, name: &'static str, arguments: Arguments) -> Result<Self> {
        Ok(Self { key: None, name, function: gpu.function_address(name)?, arguments })
    }

    pub fn record(&self, commands: &CommandBuffer) {
        type Handle = vk::CommandBuffer;
        type Pointer = *const c_void;
        let handle = commands.handle();
        match self.arguments {
            Arguments::Word(value) => unsafe {
                let function: unsafe extern "system" fn(Handle, u32) = transmute(self.function);
                function(handle, value);
            },
            Arguments::TwoWords([a, b]) => unsafe {
                let function: unsafe extern "system" fn(Handle, u32, u32) = transmute(self.function);
                function(handle, a, b);
            },
            Arguments::FiveWords([a, b, c, d, e]) => unsafe {
                let function: unsafe extern "system" fn(Handle, u32, u32, u32, u32, u32) = transmute(self.function);
                function(handle, a, b, c, d, e);
            },
            Arguments::Float(value) => unsafe {
                let function: unsafe extern "system" fn(Handle, f32) = transmute(self.function);
                function(handle, value);
            },
            Arguments::TwoFloats([a, b]) => unsafe {
                let function: unsafe extern "system" fn(Handle, f32, f32) = transmute(self.function);
                function(handle, a, b);
            },
            Arguments::ThreeFloats([a, b, c]) => unsafe {
                let function: unsafe extern "system" fn(Handle, f32, f32, f32) = transmute(self.function);
                function(handle, a, b, c);
            },
            Arguments::Stipple { factor, pattern } => unsafe {
                let function: unsafe extern "system" fn(Handle, u32, u16) = transmute(self.function);
                function(handle, factor, pattern);
            },
            Arguments::Pointer(value) => unsafe {
                let function: unsafe extern "system" fn(Handle, Pointer) = transmute(self.function);
                function(handle, value);
            },
            Arguments::TwoPointers([a, b]) => unsafe {
                let function: unsafe extern "system" fn(Handle, Pointer, Pointer) = transmute(self.function);
                function(handle, a, b);
            },
            Arguments::List(list) => unsafe {
                let function: unsafe extern "system" fn(Handle, u32, Pointer) = transmute(self.function);
                function(handle, list.count, list.items);
            },
            Arguments::ListFrom { first, list } => unsafe {
                let function: unsafe extern "system" fn(Handle, u32, u32, Pointer) = transmute(self.function);
                function(handle, first, list.count, list.items);
            },
            Arguments::TwoLists([a, b]) => unsafe {
                let function: unsafe extern "system" fn(Handle, u32, Pointer, u32, Pointer) = transmute(self.function);
                function(handle, a.count, a.items, b.count, b.items);
            },
        }
    }
}
