//! The settings that a graphics pipeline fixes, and those that it leaves to commands.

use alloc::{collections::BTreeSet, rc::Rc, vec::Vec};

use super::{
    Dynamic, EITHER_FRAGMENT_PART, Entries, Entry, Parts, Setting, StencilOps, VertexInput, equations, implied_by,
    parts_of, rectangle, sample_locations, shading_rate,
};
use crate::{
    Problem,
    api::vulkan as vk,
    state::{DepthBias, Stipple},
};

#[derive(Default)]
pub struct PipelineSettings {
    pub(super) fixed: Vec<Entry>,
    pub(super) dynamic: BTreeSet<Dynamic>,
}

impl PipelineSettings {
    /// Adds what `info` says of `parts`. Vulkan ignores what it says of any other part.
    pub fn add(&mut self, info: &vk::VkGraphicsPipelineCreateInfo, parts: Parts) -> Result<(), Problem> {
        let named = info.p_dynamic_state.iter().flat_map(|it| it.p_dynamic_states.iter().copied());
        let dynamic = named.clone().chain(named.filter_map(implied_by));
        self.dynamic.extend(dynamic.filter(|&state| parts_of(state).intersects(parts)));

        let mut entries = Entries::default();
        entries.pipeline(info);
        entries.0.retain(|entry| entry.setting.parts().intersects(parts) && !self.is_dynamic(&entry.setting));
        let outcome = entries.check();
        self.fixed.extend(entries.0);
        outcome
    }

    /// Takes over `parts` of a library.
    pub fn link(&mut self, library: &Self, parts: Parts) {
        self.fixed.extend(library.fixed.iter().filter(|entry| entry.setting.parts().intersects(parts)).cloned());
        self.dynamic.extend(&library.dynamic);
    }

    /// Drops what the whole pipeline ignores: what any part made dynamic, and what a fixed discard leaves idle.
    pub fn finish(&mut self, tessellates: bool) {
        let mut fixed = core::mem::take(&mut self.fixed);
        fixed.retain(|entry| !self.is_dynamic(&entry.setting));
        let discards = fixed.iter().any(|entry| matches!(entry.setting, Setting::Discard(true)));
        fixed.retain(|entry| match &entry.setting {
            Setting::PatchSize(_) | Setting::DomainOrigin(_) => tessellates,
            Setting::ViewportCount(_) | Setting::Viewport(_) | Setting::Scissor(_) => !discards,
            setting => !(discards && setting.parts().intersects(EITHER_FRAGMENT_PART)),
        });
        fixed.shrink_to_fit();
        self.fixed = fixed;
    }

    fn is_dynamic(&self, setting: &Setting) -> bool {
        setting.governor().is_some_and(|state| self.dynamic.contains(&state))
    }
}

impl Entries {
    fn pipeline(&mut self, info: &vk::VkGraphicsPipelineCreateInfo) {
        info.p_vertex_input_state.iter().for_each(|it| self.vertex_input(it));
        if let Some(it) = &info.p_input_assembly_state {
            self.one(Setting::Topology(it.topology));
            self.one(Setting::PrimitiveRestart(it.primitive_restart_enable != 0));
        }
        info.p_tessellation_state.iter().for_each(|it| self.tessellation(it));
        info.p_viewport_state.iter().for_each(|it| self.viewports(it));
        info.p_rasterization_state.iter().for_each(|it| self.rasteriser(it));
        info.p_multisample_state.iter().for_each(|it| self.multisampling(it));
        info.p_depth_stencil_state.iter().for_each(|it| self.depth_stencil(it));
        info.p_color_blend_state.iter().for_each(|it| self.blending(it));
        if let Some(it) = info.next.find::<vk::VkPipelineDiscardRectangleStateCreateInfoEXT>() {
            self.one(Setting::DiscardRectangleCount(it.discard_rectangle_count));
            self.one(Setting::DiscardRectangleMode(it.discard_rectangle_mode));
            self.each(0, &it.p_discard_rectangles, |it| Setting::DiscardRectangle(rectangle(it)));
        }
        if let Some(it) = info.next.find::<vk::VkPipelineFragmentShadingRateStateCreateInfoKHR>() {
            self.one(shading_rate(&it.fragment_size, &it.combiner_ops));
        }
    }

    fn vertex_input(&mut self, info: &vk::VkPipelineVertexInputStateCreateInfo) {
        self.one(Setting::VertexInput(Rc::new(VertexInput::fixed(info))));
        info.p_vertex_binding_descriptions.iter().for_each(|it| self.at(it.binding, Setting::Stride(it.stride)));
    }

    fn tessellation(&mut self, info: &vk::VkPipelineTessellationStateCreateInfo) {
        self.one(Setting::PatchSize(info.patch_control_points));
        if let Some(it) = info.next.find::<vk::VkPipelineTessellationDomainOriginStateCreateInfo>() {
            self.one(Setting::DomainOrigin(it.domain_origin));
        }
    }

    fn viewports(&mut self, info: &vk::VkPipelineViewportStateCreateInfo) {
        self.one(Setting::ViewportCount(info.viewport_count));
        self.each(0, &info.p_viewports, |it| Setting::Viewport(it.clone()));
        self.each(0, &info.p_scissors, |it| Setting::Scissor(rectangle(it)));
        if let Some(it) = info.next.find::<vk::VkPipelineViewportDepthClipControlCreateInfoEXT>() {
            self.one(Setting::NegativeOneToOne(it.negative_one_to_one != 0));
        }
    }

    fn rasteriser(&mut self, info: &vk::VkPipelineRasterizationStateCreateInfo) {
        self.one(Setting::Discard(info.rasterizer_discard_enable != 0));
        self.one(Setting::FillMode(info.polygon_mode));
        self.one(Setting::CullMode(info.cull_mode));
        self.one(Setting::FrontFace(info.front_face));
        self.one(Setting::DepthClamp(info.depth_clamp_enable != 0));
        self.one(Setting::DepthBiasEnable(info.depth_bias_enable != 0));
        self.one(Setting::DepthBias(DepthBias {
            constant: info.depth_bias_constant_factor,
            slope: info.depth_bias_slope_factor,
            clamp: info.depth_bias_clamp,
        }));
        self.one(Setting::LineWidth(info.line_width));
        if let Some(it) = info.next.find::<vk::VkPipelineRasterizationDepthClipStateCreateInfoEXT>() {
            self.one(Setting::DepthClip(it.depth_clip_enable != 0));
        }
        if let Some(it) = info.next.find::<vk::VkPipelineRasterizationStateStreamCreateInfoEXT>() {
            self.one(Setting::Stream(it.rasterization_stream));
        }
        if let Some(it) = info.next.find::<vk::VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>() {
            self.one(Setting::ProvokingVertex(it.provoking_vertex_mode));
        }
        if let Some(it) = info.next.find::<vk::VkPipelineRasterizationConservativeStateCreateInfoEXT>() {
            self.one(Setting::Conservative(it.conservative_rasterization_mode));
            self.one(Setting::ExtraOverestimation(it.extra_primitive_overestimation_size));
        }
        if let Some(it) = info.next.find::<vk::VkPipelineRasterizationLineStateCreateInfo>() {
            self.one(Setting::LineMode(it.line_rasterization_mode));
            self.one(Setting::StippleEnable(it.stippled_line_enable != 0));
            self.one(Setting::Stipple(Stipple { factor: it.line_stipple_factor, pattern: it.line_stipple_pattern }));
        }
    }

    fn multisampling(&mut self, info: &vk::VkPipelineMultisampleStateCreateInfo) {
        self.one(Setting::Samples(info.rasterization_samples.0));
        self.one(Setting::SampleShading(info.sample_shading_enable != 0));
        self.one(Setting::MinSampleShading(info.min_sample_shading));
        self.one(Setting::SampleMask(info.p_sample_mask.unwrap_or(u32::MAX)));
        self.one(Setting::AlphaToCoverage(info.alpha_to_coverage_enable != 0));
        self.one(Setting::AlphaToOne(info.alpha_to_one_enable != 0));
        if let Some(it) = info.next.find::<vk::VkPipelineSampleLocationsStateCreateInfoEXT>() {
            self.one(Setting::SampleLocationsEnable(it.sample_locations_enable != 0));
            self.one(sample_locations(&it.sample_locations_info));
        }
    }

    fn depth_stencil(&mut self, info: &vk::VkPipelineDepthStencilStateCreateInfo) {
        self.one(Setting::DepthTest(info.depth_test_enable != 0));
        self.one(Setting::DepthWrite(info.depth_write_enable != 0));
        self.one(Setting::DepthFunction(info.depth_compare_op));
        self.one(Setting::BoundsTest(info.depth_bounds_test_enable != 0));
        self.one(Setting::Bounds([info.min_depth_bounds, info.max_depth_bounds]));
        self.one(Setting::StencilTest(info.stencil_test_enable != 0));
        let faces = [&info.front, &info.back];
        self.each(0, &faces, |it| Setting::StencilReference(it.reference));
        self.each(0, &faces, |it| Setting::StencilReadMask(it.compare_mask));
        self.each(0, &faces, |it| Setting::StencilWriteMask(it.write_mask));
        self.each(0, &faces, |it| {
            Setting::StencilOps(StencilOps {
                function: it.compare_op,
                fail: it.fail_op,
                depth_fail: it.depth_fail_op,
                pass: it.pass_op,
            })
        });
    }

    fn blending(&mut self, info: &vk::VkPipelineColorBlendStateCreateInfo) {
        self.one(Setting::LogicTest(info.logic_op_enable != 0));
        self.one(Setting::LogicOp(info.logic_op));
        self.one(Setting::BlendConstant(info.blend_constants));
        self.each(0, &info.p_attachments, |it| Setting::Blend(it.blend_enable != 0));
        self.each(0, &info.p_attachments, |it| Setting::WriteMask(it.color_write_mask));
        self.each(0, &info.p_attachments, |it| equations!(it));
        if let Some(it) = info.next.find::<vk::VkPipelineColorWriteCreateInfoEXT>() {
            self.each(0, &it.p_color_write_enables, |&enable| Setting::ColourWrite(enable != 0));
        }
    }
}
