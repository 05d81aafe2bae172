//! What RenderDoc v1.24, which records the scenes, cannot capture.

use alloc::{boxed::Box, vec};

use super::*;
use crate::state::TargetBlending;

#[test]
fn outputs_follow_their_locations_and_blending_stays_with_its_attachment() {
    let mut begin = Box::<vk::VkCmdBeginRendering>::default();
    let mut state = State::default();
    for index in 0..3 {
        let mut attachment = vk::VkRenderingAttachmentInfo::default();
        attachment.image_view = ResourceId(10 + u64::from(index));
        begin.p_rendering_info.p_color_attachments.push(attachment);
        let blending = TargetBlending { write_mask: Origin::default().sets(1 << index), ..TargetBlending::default() };
        Rc::make_mut(&mut state.fixed_function).blending.targets.push(blending);
    }
    let mut remap = Box::<vk::VkCmdSetRenderingAttachmentLocations>::default();
    remap.p_location_info.p_color_attachment_locations = vec![1, u32::MAX, 0];

    let mut rendering = Rendering::default();
    for call in [Call::VkCmdBeginRendering(begin), Call::VkCmdSetRenderingAttachmentLocations(remap)] {
        rendering.apply(&Fixed::default(), &call, Origin::default());
    }
    rendering.describe(&mut state);

    let targets: Vec<_> = state.targets.iter().map(|target| (target.attachment, target.view.resource.0)).collect();
    assert_eq!(targets, [(Attachment::Colour(0), 12), (Attachment::Colour(1), 10)]);
    let masks: Vec<_> = state.fixed_function.blending.targets.iter().map(|it| it.write_mask.value).collect();
    assert_eq!(masks, [4, 1]);
}
