//! Where each dynamic state lies in a pipeline's recipe.
//!
//! Soundness: only [`super::recipe::bake`] calls this, with a recipe that nothing else shares.

use std::ptr;

use ash::vk::{
    self, DynamicState as State, GraphicsPipelineLibraryFlagsEXT as Part, LineRasterizationModeKHR as Lines,
};
use rdc_protocol::NoteKind;

use super::recipe::{Info, link, present};
use crate::{
    objects::{pipelines::fixed_state::array_to_change, store::Objects},
    plan::part_with,
};

type LineState = vk::PipelineRasterizationLineStateCreateInfoKHR<'static>;

pub(super) fn set(objects: &Objects, info: &mut Info, state: State, words: &[u32]) {
    let arena = &objects.arena;
    let word = words[0];
    let number = word.cast_signed();
    match state {
        State::PRIMITIVE_TOPOLOGY => {
            present(arena, &mut info.p_input_assembly_state).topology = vk::PrimitiveTopology::from_raw(number);
        }
        State::PRIMITIVE_RESTART_ENABLE => {
            present(arena, &mut info.p_input_assembly_state).primitive_restart_enable = word;
        }
        State::PATCH_CONTROL_POINTS_EXT => present(arena, &mut info.p_tessellation_state).patch_control_points = word,
        State::TESSELLATION_DOMAIN_ORIGIN_EXT => {
            let next = &mut present(arena, &mut info.p_tessellation_state).p_next;
            link::<vk::PipelineTessellationDomainOriginStateCreateInfo>(arena, next).domain_origin =
                vk::TessellationDomainOrigin::from_raw(number);
        }
        State::VIEWPORT_WITH_COUNT => {
            let viewports = present(arena, &mut info.p_viewport_state);
            viewports.viewport_count = word;
            viewports.p_viewports = ptr::null();
        }
        State::SCISSOR_WITH_COUNT => {
            let viewports = present(arena, &mut info.p_viewport_state);
            viewports.scissor_count = word;
            viewports.p_scissors = ptr::null();
        }
        State::DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT => {
            if can_chain(objects, "depth_clip_control", state, word == vk::FALSE) {
                let next = &mut present(arena, &mut info.p_viewport_state).p_next;
                link::<vk::PipelineViewportDepthClipControlCreateInfoEXT>(arena, next).negative_one_to_one = word;
            }
        }
        State::RASTERIZATION_SAMPLES_EXT => {
            present(arena, &mut info.p_multisample_state).rasterization_samples = vk::SampleCountFlags::from_raw(word);
        }
        State::SAMPLE_MASK_EXT => present(arena, &mut info.p_multisample_state).p_sample_mask = arena.keep(words),
        State::ALPHA_TO_COVERAGE_ENABLE_EXT => {
            present(arena, &mut info.p_multisample_state).alpha_to_coverage_enable = word;
        }
        State::ALPHA_TO_ONE_ENABLE_EXT => present(arena, &mut info.p_multisample_state).alpha_to_one_enable = word,
        State::SAMPLE_LOCATIONS_ENABLE_EXT => {
            if can_chain(objects, "sample_locations", state, word == vk::FALSE) {
                let next = &mut present(arena, &mut info.p_multisample_state).p_next;
                link::<vk::PipelineSampleLocationsStateCreateInfoEXT>(arena, next).sample_locations_enable = word;
            }
        }
        _ => match part_with(state) {
            Part::PRE_RASTERIZATION_SHADERS => {
                set_rasterisation(objects, present(arena, &mut info.p_rasterization_state), state, words);
            }
            Part::FRAGMENT_SHADER => set_test(present(arena, &mut info.p_depth_stencil_state), state, words),
            Part::FRAGMENT_OUTPUT_INTERFACE => {
                set_blending(present(arena, &mut info.p_color_blend_state), state, words)
            }
            _ => {}
        },
    }
}

fn set_rasterisation(
    objects: &Objects,
    to: &mut vk::PipelineRasterizationStateCreateInfo,
    state: State,
    words: &[u32],
) {
    type Conservative = vk::PipelineRasterizationConservativeStateCreateInfoEXT<'static>;
    let arena = &objects.arena;
    let word = words[0];
    let number = word.cast_signed();
    let has = |extension| can_chain(objects, extension, state, word == 0);
    match state {
        State::CULL_MODE => to.cull_mode = vk::CullModeFlags::from_raw(word),
        State::FRONT_FACE => to.front_face = vk::FrontFace::from_raw(number),
        State::DEPTH_BIAS_ENABLE => to.depth_bias_enable = word,
        State::RASTERIZER_DISCARD_ENABLE => to.rasterizer_discard_enable = word,
        State::DEPTH_CLAMP_ENABLE_EXT => to.depth_clamp_enable = word,
        State::POLYGON_MODE_EXT => to.polygon_mode = vk::PolygonMode::from_raw(number),
        // The clamp has a lower number, so it is set by now.
        State::DEPTH_CLIP_ENABLE_EXT
            if can_chain(objects, "depth_clip_enable", state, word != to.depth_clamp_enable) =>
        {
            link::<vk::PipelineRasterizationDepthClipStateCreateInfoEXT>(arena, &mut to.p_next).depth_clip_enable =
                word;
        }
        State::PROVOKING_VERTEX_MODE_EXT if has("provoking_vertex") => {
            link::<vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT>(arena, &mut to.p_next)
                .provoking_vertex_mode = vk::ProvokingVertexModeEXT::from_raw(number);
        }
        State::RASTERIZATION_STREAM_EXT if has("transform_feedback") => {
            link::<vk::PipelineRasterizationStateStreamCreateInfoEXT>(arena, &mut to.p_next).rasterization_stream =
                word;
        }
        State::CONSERVATIVE_RASTERIZATION_MODE_EXT if has("conservative_rasterization") => {
            link::<Conservative>(arena, &mut to.p_next).conservative_rasterization_mode =
                vk::ConservativeRasterizationModeEXT::from_raw(number);
        }
        State::EXTRA_PRIMITIVE_OVERESTIMATION_SIZE_EXT if has("conservative_rasterization") => {
            link::<Conservative>(arena, &mut to.p_next).extra_primitive_overestimation_size = f32::from_bits(word);
        }
        State::LINE_RASTERIZATION_MODE_EXT if has("line_rasterization") => {
            link::<LineState>(arena, &mut to.p_next).line_rasterization_mode = Lines::from_raw(number);
        }
        State::LINE_STIPPLE_ENABLE_EXT if has("line_rasterization") => {
            link::<LineState>(arena, &mut to.p_next).stippled_line_enable = word;
        }
        State::LINE_STIPPLE_KHR if objects.gpu.features.has_extension("line_rasterization") => {
            let lines = link::<LineState>(arena, &mut to.p_next);
            lines.line_stipple_factor = word;
            lines.line_stipple_pattern = words[1] as u16;
        }
        _ => {}
    }
}

fn set_test(to: &mut vk::PipelineDepthStencilStateCreateInfo, state: State, words: &[u32]) {
    let word = words[0];
    match state {
        State::DEPTH_TEST_ENABLE => to.depth_test_enable = word,
        State::DEPTH_WRITE_ENABLE => to.depth_write_enable = word,
        State::DEPTH_COMPARE_OP => to.depth_compare_op = vk::CompareOp::from_raw(word.cast_signed()),
        State::DEPTH_BOUNDS_TEST_ENABLE => to.depth_bounds_test_enable = word,
        State::STENCIL_TEST_ENABLE => to.stencil_test_enable = word,
        State::STENCIL_OP => {
            for (face, words) in [&mut to.front, &mut to.back].into_iter().zip(words.as_chunks().0) {
                let [fail, pass, depth_fail, compare] = words.map(u32::cast_signed);
                face.fail_op = vk::StencilOp::from_raw(fail);
                face.pass_op = vk::StencilOp::from_raw(pass);
                face.depth_fail_op = vk::StencilOp::from_raw(depth_fail);
                face.compare_op = vk::CompareOp::from_raw(compare);
            }
        }
        _ => {}
    }
}

fn set_blending(to: &mut vk::PipelineColorBlendStateCreateInfo, state: State, words: &[u32]) {
    let attachments = unsafe { array_to_change(to.p_attachments, to.attachment_count) }.iter_mut();
    match state {
        State::LOGIC_OP_ENABLE_EXT => to.logic_op_enable = words[0],
        State::LOGIC_OP_EXT => to.logic_op = vk::LogicOp::from_raw(words[0].cast_signed()),
        State::COLOR_BLEND_ENABLE_EXT => attachments.zip(words).for_each(|(it, &word)| it.blend_enable = word),
        State::COLOR_WRITE_MASK_EXT => {
            attachments
                .zip(words)
                .for_each(|(it, &word)| it.color_write_mask = vk::ColorComponentFlags::from_raw(word));
        }
        State::COLOR_BLEND_EQUATION_EXT => {
            for (it, words) in attachments.zip(words.as_chunks().0) {
                let [source, destination, op, source_alpha, destination_alpha, alpha_op] = words.map(u32::cast_signed);
                *it = it
                    .src_color_blend_factor(vk::BlendFactor::from_raw(source))
                    .dst_color_blend_factor(vk::BlendFactor::from_raw(destination))
                    .color_blend_op(vk::BlendOp::from_raw(op))
                    .src_alpha_blend_factor(vk::BlendFactor::from_raw(source_alpha))
                    .dst_alpha_blend_factor(vk::BlendFactor::from_raw(destination_alpha))
                    .alpha_blend_op(vk::BlendOp::from_raw(alpha_op));
            }
        }
        _ => {}
    }
}

/// Whether the device has the extension of a state's structure. Without it, only the usual value costs no note.
fn can_chain(objects: &Objects, extension: &str, state: State, is_usual: bool) -> bool {
    let has_extension = objects.gpu.features.has_extension(extension);
    if !has_extension && !is_usual {
        objects.cursor.note(NoteKind::Pixels, format!("{state:?} is left out: this device lacks it"));
    }
    has_extension
}

#[cfg(test)]
mod tests {
    use ash::vk::{BlendFactor as Factor, BlendOp as Op};

    use super::*;

    #[test]
    fn an_equation_has_the_order_of_its_commands_structure() {
        let equation = vk::ColorBlendEquationEXT {
            src_color_blend_factor: Factor::SRC_ALPHA,
            dst_color_blend_factor: Factor::DST_ALPHA,
            color_blend_op: Op::MIN,
            src_alpha_blend_factor: Factor::DST_COLOR,
            dst_alpha_blend_factor: Factor::SRC_COLOR,
            alpha_blend_op: Op::SUBTRACT,
        };
        let words: [u32; 6] = unsafe { std::mem::transmute(equation) };
        let mut attachments = [vk::PipelineColorBlendAttachmentState::default()];
        let mut blend = vk::PipelineColorBlendStateCreateInfo {
            attachment_count: 1,
            p_attachments: attachments.as_mut_ptr(),
            ..Default::default()
        };
        set_blending(&mut blend, State::COLOR_BLEND_EQUATION_EXT, &words);
        let [it] = attachments;
        let factors = [
            it.src_color_blend_factor,
            it.dst_color_blend_factor,
            it.src_alpha_blend_factor,
            it.dst_alpha_blend_factor,
        ];
        assert_eq!(factors, [Factor::SRC_ALPHA, Factor::DST_ALPHA, Factor::DST_COLOR, Factor::SRC_COLOR]);
        assert_eq!([it.color_blend_op, it.alpha_blend_op], [Op::MIN, Op::SUBTRACT]);
    }
}
