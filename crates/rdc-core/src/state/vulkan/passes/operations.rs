//! The clears and resolves of a pass, as operations.

use alloc::{vec, vec::Vec};
use core::mem;

use super::{Rendering, attached, cleared_aspects, cleared_layers, objects::RenderPassObject, rectangle};
use crate::{
    Problem,
    api::vulkan::{self as vk, VkResolveModeFlags as Mode},
    contents::{Aspect, Contents},
    format::Format,
    state::{
        Aspects, Operation, Rectangle, ResolveMode, Role, TexelBox, View,
        vulkan::operations::{clear, default_resolve},
    },
};

/// The clears that one `vkCmdClearAttachments` can come to. Its lists multiply.
const CLEARS: usize = 1 << 18;

#[derive(Clone, Default)]
pub struct Operations {
    /// Those of the last edge of a pass or subpass.
    at_edge: Vec<Operation>,
    /// Those of the end of this subpass.
    resolves: Vec<Operation>,
    /// The clears that wait for their subpass.
    loads: Vec<Load>,
}

#[derive(Clone)]
struct Load {
    subpass: u32,
    clear: Operation,
}

impl Operations {
    pub fn begin_subpass(&mut self, subpass: u32) {
        self.at_edge.extend(self.loads.extract_if(.., |load| load.subpass == subpass).map(|load| load.clear));
    }

    pub fn end_subpass(&mut self) {
        self.at_edge = mem::take(&mut self.resolves);
    }

    pub fn suspend(&mut self) {
        self.resolves.clear();
    }
}

impl Rendering {
    /// What the edge of a pass or subpass has just done.
    pub fn edge_operations(&self) -> &[Operation] {
        &self.operations.at_edge
    }

    /// The layers that multiview draws to, or 0 without multiview.
    pub fn view_mask(&self) -> u32 {
        self.pass.map_or(0, |pass| pass.view_mask)
    }

    pub fn clear_attachments(&self, call: &vk::VkCmdClearAttachments, out: &mut Vec<Operation>) -> Result<(), Problem> {
        for target in &self.attachments {
            for it in call.p_attachments.iter().filter(|it| cleared_aspects(it, target) != Aspects::NONE) {
                let aspects = cleared_aspects(it, target) & target.view.aspect.into();
                for area in &call.p_rects {
                    let view = cleared_layers(&target.view, area);
                    for texels in boxes(&view, self.view_mask(), Some(rectangle(&area.rect))) {
                        out.extend(clear(texels, aspects, &it.clear_value.color, &it.clear_value.depth_stencil));
                    }
                    if out.len() > CLEARS {
                        return Err(Problem::Limit { what: "clears in one call", limit: CLEARS as u64 });
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn plan_loads(&mut self, contents: &Contents, object: &RenderPassObject, values: &[vk::VkClearValue]) {
        for ((&id, description), value) in self.views.clone().iter().zip(&object.attachments).zip(values) {
            let Some(view_mask) = description.view_mask else { continue };
            let [clears, stencil] =
                [description.depth.load, description.stencil.load].map(|it| it == Some(Role::Clear));
            let view = attached(contents, id, self.layers, view_mask);
            let aspects = Aspects { colour: clears, depth: clears, stencil };
            self.plan_clear(description.first_subpass, &view, view_mask, aspects, value);
        }
    }

    pub(super) fn plan_clear(
        &mut self,
        subpass: u32,
        view: &View,
        view_mask: u32,
        aspects: Aspects,
        value: &vk::VkClearValue,
    ) {
        for texels in boxes(view, view_mask, self.area()) {
            let clears = clear(texels, aspects, &value.color, &value.depth_stencil);
            self.operations.loads.extend(clears.map(|clear| Load { subpass, clear }));
        }
    }

    /// [`Aspect::All`] stands for colour.
    pub(super) fn plan_resolve(&mut self, source: View, target: View, aspect: Aspect, mode: Mode) {
        let aspects = target.format.map_or(Aspects::COLOUR, Aspects::of_format);
        let mode = match mode {
            _ if aspects & aspect.into() == Aspects::NONE => return,
            Mode::VK_RESOLVE_MODE_AVERAGE_BIT if aspects.colour => default_resolve(target.format),
            Mode::VK_RESOLVE_MODE_AVERAGE_BIT => ResolveMode::Average,
            Mode::VK_RESOLVE_MODE_SAMPLE_ZERO_BIT => ResolveMode::SampleZero,
            Mode::VK_RESOLVE_MODE_MIN_BIT => ResolveMode::Min,
            Mode::VK_RESOLVE_MODE_MAX_BIT => ResolveMode::Max,
            _ => return,
        };
        let has_both = |format: Format| format.has_depth() && format.has_stencil();
        let [sources, targets] = [source, target].map(|view| {
            let aspect = if view.format.is_some_and(has_both) { aspect } else { Aspect::All };
            boxes(&View { aspect, ..view }, self.view_mask(), self.area())
        });
        let resolves =
            sources.into_iter().zip(targets).map(|(source, target)| Operation::Resolve { source, target, mode });
        self.operations.resolves.extend(resolves);
    }

    fn area(&self) -> Option<Rectangle> {
        self.pass?.area
    }
}

/// An area of a view's layers: all together, or with multiview each that is drawn to.
fn boxes(view: &View, view_mask: u32, area: Option<Rectangle>) -> Vec<TexelBox> {
    let within = |view: View| area.into_iter().fold(TexelBox::of(&view), TexelBox::within);
    // Most masks leave no gaps, and one box lets a device see that the whole image is cleared.
    if view_mask & view_mask.wrapping_add(1) == 0 {
        let layers = if view_mask == 0 { view.layers } else { Some(view_mask.count_ones()) };
        return vec![within(View { layers, ..*view })];
    }
    let drawn = (0..u32::BITS).filter(|index| view_mask >> index & 1 != 0);
    drawn.map(|index| within(View { layer: view.layer.saturating_add(index), layers: Some(1), ..*view })).collect()
}
