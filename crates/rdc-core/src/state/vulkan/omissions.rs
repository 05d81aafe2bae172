//! The features of a render pass that the model does not hold.

use alloc::collections::BTreeSet;

use crate::{
    ResourceId,
    api::vulkan::{self as vk, Call},
    state::Omission,
};

/// `VK_ATTACHMENT_UNUSED`
const UNUSED: u32 = u32::MAX;

/// The render pass that a call creates, if it has a fragment density map.
pub fn density_mapped_pass(call: &Call) -> Option<ResourceId> {
    let (pass, chain) = match call {
        Call::VkCreateRenderPass(c) => (c.render_pass, &c.create_info.next),
        Call::VkCreateRenderPass2(c) => (c.render_pass, &c.create_info.next),
        _ => return None,
    };
    let map = chain.find::<vk::VkRenderPassFragmentDensityMapCreateInfoEXT>()?;
    (map.fragment_density_map_attachment.attachment != UNUSED).then_some(pass)
}

/// Those of the pass that is running. Secondaries inherit them.
#[derive(Clone, Copy, Default)]
pub struct PassOmissions {
    has_density_map: bool,
    remaps_inputs: bool,
}

impl PassOmissions {
    pub fn apply(&mut self, density_mapped_passes: &BTreeSet<ResourceId>, call: &Call) {
        let begun = |has_density_map| Self { has_density_map, ..Self::default() };
        let is_remapped = |indices: &[u32]| (0..).zip(indices).any(|(own, &index)| index != own);
        match call {
            Call::VkCmdBeginRenderPass(c) => {
                *self = begun(density_mapped_passes.contains(&c.render_pass_begin.render_pass))
            }
            Call::VkCmdBeginRenderPass2(c) => {
                *self = begun(density_mapped_passes.contains(&c.render_pass_begin.render_pass))
            }
            Call::VkCmdBeginRendering(c) => {
                let map = c.p_rendering_info.next.find::<vk::VkRenderingFragmentDensityMapAttachmentInfoEXT>();
                *self = begun(map.is_some_and(|it| !it.image_view.is_null()));
            }
            Call::VkCmdSetRenderingInputAttachmentIndices(c) => {
                self.remaps_inputs = is_remapped(&c.p_input_attachment_index_info.p_color_attachment_input_indices);
            }
            _ => {}
        }
    }

    pub fn list(self) -> impl Iterator<Item = Omission> {
        let remapped = self.remaps_inputs.then_some(Omission::RemappedAttachments);
        self.has_density_map.then_some(Omission::ShadingRate).into_iter().chain(remapped)
    }
}
