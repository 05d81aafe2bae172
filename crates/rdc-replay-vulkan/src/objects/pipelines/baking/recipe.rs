//! Writes baked state into a pipeline's recipe.
//!
//! Soundness: the recipe was converted for the caller alone. A structure that it lacks is added to the arena, and a
//! chained one only if the device has its extension. Rows were checked against the device's limits when they were set.

use std::ffi::c_void;

use ash::vk::{self, DynamicState as State, GraphicsPipelineLibraryFlagsEXT as Part};
use rdc_replay::Result;

use super::{Baked, states};
use crate::{
    driver::{Arena, array_at, find_in_chain_mut},
    objects::{
        pipelines::{
            fixed_state::{array_to_change, dynamic_states},
            lines,
        },
        store::Objects,
    },
};

pub(super) type Info = vk::GraphicsPipelineCreateInfo<'static>;

/// `baked` has only what concerns the recipe's own `parts`.
///
/// # Safety
/// `info` was converted for the caller alone.
pub(super) unsafe fn bake(objects: &Objects, info: &mut Info, baked: &Baked, parts: Part) -> Result<()> {
    let arena = &objects.arena;
    let left_to_commands = |&state: &State| match state {
        _ if !objects.lacking_states.contains(state) => Some(state),
        // Only the count is baked.
        State::VIEWPORT_WITH_COUNT => Some(State::VIEWPORT),
        State::SCISSOR_WITH_COUNT => Some(State::SCISSOR),
        _ => None,
    };
    let states: Vec<_> = dynamic_states(info).iter().filter_map(left_to_commands).collect();
    let dynamic = present(arena, &mut info.p_dynamic_state);
    dynamic.dynamic_state_count = states.len() as u32;
    dynamic.p_dynamic_states = arena.keep(&states);

    if let Some(pass) = baked.pass {
        info.render_pass = pass.handle;
        info.subpass = 0;
        if parts.contains(Part::FRAGMENT_SHADER) {
            present(arena, &mut info.p_depth_stencil_state);
        }
    }
    if let Some(input) = &baked.vertex_input {
        for binding in input.bindings.iter().filter(|binding| binding.divisor != 1) {
            let is_zero = binding.divisor == 0;
            let feature =
                if is_zero { "vertexAttributeInstanceRateZeroDivisor" } else { "vertexAttributeInstanceRateDivisor" };
            objects.gpu.features.need(feature)?;
        }
        info.p_vertex_input_state = arena.keep(&[input.to_state(arena)]);
    }
    // A template that leaves all blending to commands need not describe its attachments.
    if baked.colour_count > 0 || baked.pass.is_some() {
        let blend = present(arena, &mut info.p_color_blend_state);
        let mut attachments = unsafe { array_at(blend.p_attachments, blend.attachment_count) }.to_vec();
        attachments.resize(baked.colour_count as usize, attachments.last().copied().unwrap_or_default());
        blend.attachment_count = baked.colour_count;
        blend.p_attachments = arena.keep(&attachments);
    }
    for (&state, words) in baked.values.iter().filter(|(_, words)| !words.is_empty()) {
        if let Some(feature) = feature_for(state, words[0]) {
            objects.gpu.features.need(feature)?;
        }
        states::set(objects, info, state, words);
    }
    unsafe { lines::drop_lacking_modes(objects, info) };
    Ok(())
}

fn feature_for(state: State, value: u32) -> Option<&'static str> {
    let feature = match state {
        State::ALPHA_TO_ONE_ENABLE_EXT => "alphaToOne",
        State::DEPTH_BOUNDS_TEST_ENABLE => "depthBounds",
        State::DEPTH_CLAMP_ENABLE_EXT => "depthClamp",
        State::LOGIC_OP_ENABLE_EXT => "logicOp",
        State::POLYGON_MODE_EXT => "fillModeNonSolid",
        _ => return None,
    };
    (value != 0).then_some(feature)
}

/// # Safety
/// `info` was converted for the caller alone.
pub(super) unsafe fn mask_writes(info: &Info, baked: &Baked) {
    if let Some(enables) = baked.values.get(&State::COLOR_WRITE_ENABLE_EXT)
        && let Some(blend) = unsafe { info.p_color_blend_state.as_ref() }
    {
        let attachments = unsafe { array_to_change(blend.p_attachments, blend.attachment_count) };
        for (attachment, _) in attachments.iter_mut().zip(enables).filter(|&(_, &enable)| enable == vk::FALSE) {
            attachment.color_write_mask = vk::ColorComponentFlags::empty();
        }
    }
    if let Some(pass) = baked.pass
        && let Some(tests) = unsafe { info.p_depth_stencil_state.cast_mut().as_mut() }
    {
        tests.depth_test_enable &= u32::from(pass.has_depth);
        tests.stencil_test_enable &= u32::from(pass.has_stencil);
    }
}

/// One of a recipe's structures, which is added if it is null.
pub(super) fn present<'a, T: Copy + Default>(arena: &Arena, pointer: &'a mut *const T) -> &'a mut T {
    if pointer.is_null() {
        *pointer = arena.keep(&[T::default()]);
    }
    unsafe { &mut *pointer.cast_mut() }
}

/// A structure in one of a recipe's chains, which is added if it is not there.
pub(super) fn link<'a, T: vk::TaggedStructure + Copy + Default>(
    arena: &Arena,
    next: &'a mut *const c_void,
) -> &'a mut T {
    unsafe { find_in_chain_mut(*next) }.unwrap_or_else(|| unsafe {
        let added = arena.keep(&[T::default()]);
        (*added.cast::<vk::BaseInStructure>()).p_next = next.cast();
        *next = added.cast();
        &mut *added
    })
}
