//! Which state a pipeline fixes, and overrides of that state in its recipe.
//!
//! Soundness: a recipe's pointers are null or lead into an arena, and each count is that of its array. Only a recipe
//! that nothing else shares is changed.

use std::slice;

use ash::vk::{self, DynamicState as State, GraphicsPipelineLibraryFlagsEXT as Part};
use rdc_core::{
    api::vulkan::{VkBlendFactor, VkCompareOp},
    state::{BlendFactor, CompareOp, CullMode, Rectangle},
};
use rdc_replay::{
    Result,
    edits::{Blending, Overrides},
    fault,
    quirks::Quirk,
};

use super::{Pipeline, Recipe};
use crate::{
    driver::{array_at, find_in_chain},
    objects::store::Objects,
    plan::part_with,
};

/// [`Overrides`] in Vulkan's terms.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Settings {
    pub depth_test: Option<bool>,
    pub depth_write: Option<bool>,
    pub depth_function: Option<vk::CompareOp>,
    pub stencil_test: Option<bool>,
    pub stencil_function: Option<vk::CompareOp>,
    pub stencil_reference: Option<u32>,
    pub blends: Option<bool>,
    /// The source's and the destination's for colour, and then for alpha. The weighted colours are added.
    pub blend_factors: Option<[vk::BlendFactor; 4]>,
    pub cull_mode: Option<vk::CullModeFlags>,
    pub scissor: Option<vk::Rect2D>,
    pub write_mask: Option<vk::ColorComponentFlags>,
}

impl Settings {
    pub fn new(overrides: &Overrides) -> Result<Self> {
        let blend_factors = match overrides.blending {
            Some(Blending::Add { colour, alpha }) => {
                Some([factor(colour[0])?, factor(colour[1])?, factor(alpha[0])?, factor(alpha[1])?])
            }
            _ => None,
        };
        Ok(Self {
            depth_test: overrides.depth_test,
            depth_write: overrides.depth_write,
            depth_function: overrides.depth_function.map(comparison).transpose()?,
            stencil_test: overrides.stencil_test,
            stencil_function: overrides.stencil_function.map(comparison).transpose()?,
            stencil_reference: overrides.stencil_reference,
            blends: overrides.blending.map(|blending| blending != Blending::Off),
            blend_factors,
            cull_mode: overrides.cull_mode.map(cull_mode).transpose()?,
            scissor: overrides.scissor.map(scissor).transpose()?,
            write_mask: overrides.write_mask.map(|mask| vk::ColorComponentFlags::from_raw(u32::from(mask & 0xf))),
        })
    }

    /// Those whose state is `wanted`.
    pub fn filter(self, wanted: impl Fn(State) -> bool) -> Self {
        Self {
            depth_test: self.depth_test.filter(|_| wanted(State::DEPTH_TEST_ENABLE)),
            depth_write: self.depth_write.filter(|_| wanted(State::DEPTH_WRITE_ENABLE)),
            depth_function: self.depth_function.filter(|_| wanted(State::DEPTH_COMPARE_OP)),
            stencil_test: self.stencil_test.filter(|_| wanted(State::STENCIL_TEST_ENABLE)),
            stencil_function: self.stencil_function.filter(|_| wanted(State::STENCIL_OP)),
            stencil_reference: self.stencil_reference.filter(|_| wanted(State::STENCIL_REFERENCE)),
            blends: self.blends.filter(|_| wanted(State::COLOR_BLEND_ENABLE_EXT)),
            blend_factors: self.blend_factors.filter(|_| wanted(State::COLOR_BLEND_EQUATION_EXT)),
            cull_mode: self.cull_mode.filter(|_| wanted(State::CULL_MODE)),
            scissor: self.scissor.filter(|_| wanted(State::SCISSOR)),
            write_mask: self.write_mask.filter(|_| wanted(State::COLOR_WRITE_MASK_EXT)),
        }
    }

    /// # Safety
    /// `info` was converted for the caller alone.
    pub(super) unsafe fn apply(&self, info: &vk::GraphicsPipelineCreateInfo) {
        if let Some(state) = unsafe { info.p_depth_stencil_state.cast_mut().as_mut() } {
            set(&mut state.depth_test_enable, self.depth_test);
            set(&mut state.depth_write_enable, self.depth_write);
            set(&mut state.depth_compare_op, self.depth_function);
            set(&mut state.stencil_test_enable, self.stencil_test);
            for face in [&mut state.front, &mut state.back] {
                set(&mut face.compare_op, self.stencil_function);
                set(&mut face.reference, self.stencil_reference);
            }
        }
        if let Some(state) = unsafe { info.p_rasterization_state.cast_mut().as_mut() } {
            set(&mut state.cull_mode, self.cull_mode);
        }
        if let Some(state) = unsafe { info.p_viewport_state.as_ref() }
            && let Some(scissor) = self.scissor
        {
            unsafe { array_to_change(state.p_scissors, state.scissor_count) }.fill(scissor);
        }
        let Some(state) = (unsafe { info.p_color_blend_state.as_ref() }) else { return };
        for target in unsafe { array_to_change(state.p_attachments, state.attachment_count) } {
            set(&mut target.blend_enable, self.blends);
            set(&mut target.color_write_mask, self.write_mask);
            if let Some([source, destination, source_alpha, destination_alpha]) = self.blend_factors {
                *target = target
                    .src_color_blend_factor(source)
                    .dst_color_blend_factor(destination)
                    .color_blend_op(vk::BlendOp::ADD)
                    .src_alpha_blend_factor(source_alpha)
                    .dst_alpha_blend_factor(destination_alpha)
                    .alpha_blend_op(vk::BlendOp::ADD);
            }
        }
    }
}

impl Pipeline {
    /// Whether commands set a state. `None` for a library that has no say in it.
    pub fn is_dynamic(&self, state: State) -> Option<bool> {
        let Recipe::Graphics(info) = &self.recipe else { return None };
        if !self.own_parts().contains(part_with(state)) {
            return self.libraries.iter().find_map(|library| library.is_dynamic(state));
        }
        let listed = dynamic_states(info);
        Some(listed.contains(&state) || (state == State::SCISSOR && listed.contains(&State::SCISSOR_WITH_COUNT)))
    }

    /// The parts that its own recipe describes, and that no library does.
    pub(super) fn own_parts(&self) -> Part {
        let Recipe::Graphics(info) = &self.recipe else { return Part::empty() };
        match unsafe { find_in_chain::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.p_next) } {
            Some(named) => named.flags,
            None if self.libraries.is_empty() => !Part::empty(),
            None => Part::empty(),
        }
    }
}

pub(super) fn dynamic_states<'a>(recipe: &'a vk::GraphicsPipelineCreateInfo) -> &'a [State] {
    let list = unsafe { recipe.p_dynamic_state.as_ref() };
    list.map_or(&[], |list| unsafe { array_at(list.p_dynamic_states, list.dynamic_state_count) })
}

/// Works round [`Quirk::DisabledStencilStateIsLost`]. Where a command enables the test, the recipe's own flag is unused.
///
/// # Safety
/// `info` was converted for the caller alone.
pub(super) unsafe fn keep_stencil_state(objects: &Objects, info: &vk::GraphicsPipelineCreateInfo) {
    if objects.gpu.quirks.has(Quirk::DisabledStencilStateIsLost)
        && dynamic_states(info).contains(&State::STENCIL_TEST_ENABLE)
        && !objects.lacking_states.contains(State::STENCIL_TEST_ENABLE)
        && let Some(state) = unsafe { info.p_depth_stencil_state.cast_mut().as_mut() }
    {
        state.stencil_test_enable = vk::TRUE;
    }
}

fn set<T>(field: &mut T, value: Option<impl Into<T>>) {
    if let Some(value) = value {
        *field = value.into();
    }
}

/// # Safety
/// As for [`array_at`], and nothing else refers to the items.
pub(super) unsafe fn array_to_change<'a, T>(start: *const T, count: u32) -> &'a mut [T] {
    if start.is_null() { &mut [] } else { unsafe { slice::from_raw_parts_mut(start.cast_mut(), count as usize) } }
}

fn comparison(function: CompareOp) -> Result<vk::CompareOp> {
    let is_it = |&raw: &i32| CompareOp::from(VkCompareOp(raw.cast_unsigned())) == function;
    let found = (0..=vk::CompareOp::ALWAYS.as_raw()).find(is_it).map(vk::CompareOp::from_raw);
    found.ok_or_else(|| fault!(Unsupported, "Vulkan has no comparison {function:?}"))
}

/// Takes none that needs a constant or a second colour.
fn factor(factor: BlendFactor) -> Result<vk::BlendFactor> {
    let is_it = |&raw: &i32| BlendFactor::from(VkBlendFactor(raw.cast_unsigned())) == factor;
    let found = (0..=vk::BlendFactor::ONE_MINUS_DST_ALPHA.as_raw()).find(is_it).map(vk::BlendFactor::from_raw);
    found.ok_or_else(|| fault!(Unsupported, "an edit cannot blend by {factor:?}"))
}

fn cull_mode(mode: CullMode) -> Result<vk::CullModeFlags> {
    match mode {
        CullMode::None => Ok(vk::CullModeFlags::NONE),
        CullMode::Front => Ok(vk::CullModeFlags::FRONT),
        CullMode::Back => Ok(vk::CullModeFlags::BACK),
        CullMode::Both => Ok(vk::CullModeFlags::FRONT_AND_BACK),
        _ => Err(fault!(Unsupported, "Vulkan has no cull mode {mode:?}")),
    }
}

fn scissor(Rectangle { x, y, width, height }: Rectangle) -> Result<vk::Rect2D> {
    let is_valid = |start: i32, length| start >= 0 && start.checked_add_unsigned(length).is_some();
    let scissor = vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } };
    let checked = (is_valid(x, width) && is_valid(y, height)).then_some(scissor);
    checked.ok_or_else(|| fault!(BadRequest, "its scissor is out of range"))
}
