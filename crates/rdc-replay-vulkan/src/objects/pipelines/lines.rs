//! Lines on a device that lacks wide, smooth or stippled ones.

use ash::vk::{self, DynamicState as State, LineRasterizationModeKHR as Lines};
use rdc_protocol::NoteKind;

use super::fixed_state::dynamic_states;
use crate::{driver::find_in_chain_mut, objects::store::Objects};

/// Lines are drawn plainly, where the device lacks their width, their mode or their stipple.
///
/// # Safety
/// `info` was converted for the caller alone.
pub(super) unsafe fn drop_lacking_modes(objects: &Objects, info: &vk::GraphicsPipelineCreateInfo) {
    let Some(rasterisation) = (unsafe { info.p_rasterization_state.cast_mut().as_mut() }) else { return };
    if !dynamic_states(info).contains(&State::LINE_WIDTH) {
        rasterisation.line_width = line_width(objects, rasterisation.line_width);
    }
    let Some(lines) =
        (unsafe { find_in_chain_mut::<vk::PipelineRasterizationLineStateCreateInfoKHR>(rasterisation.p_next) })
    else {
        return;
    };
    let (mode, stipple) = match lines.line_rasterization_mode {
        Lines::BRESENHAM => (Some("bresenhamLines"), "stippledBresenhamLines"),
        Lines::RECTANGULAR_SMOOTH => (Some("smoothLines"), "stippledSmoothLines"),
        Lines::RECTANGULAR => (Some("rectangularLines"), "stippledRectangularLines"),
        _ => (None, "stippledRectangularLines"),
    };
    let lacks = |feature: &str| {
        let lacks = !objects.gpu.features.has(feature);
        if lacks {
            objects.cursor.note(NoteKind::Pixels, format!("the device lacks {feature}, so lines are drawn without"));
        }
        lacks
    };
    if lines.stippled_line_enable != vk::FALSE && lacks(stipple) {
        lines.stippled_line_enable = vk::FALSE;
    }
    if mode.is_some_and(lacks) {
        lines.line_rasterization_mode = Lines::DEFAULT;
        lines.stippled_line_enable = vk::FALSE;
    }
}

/// The width that the device draws in place of `captured`.
pub fn line_width(objects: &Objects, captured: f32) -> f32 {
    if captured <= 1.0 || objects.gpu.features.has("wideLines") {
        return captured;
    }
    objects.cursor.note(NoteKind::Pixels, "the device lacks wideLines, so lines are one pixel wide");
    1.0
}
