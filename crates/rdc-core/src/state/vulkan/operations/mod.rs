//! The clears, copies and uploads of Vulkan's calls. Passes, queries and transform feedback state their own.

mod clears;
mod transfers;

use alloc::vec::Vec;

pub(super) use self::{
    clears::clear,
    transfers::{default_resolve, texel_box},
};
use super::{Vulkan, found_in};
use crate::{
    Finding, ResourceId,
    api::vulkan::{Call, Layout},
    contents::{Contents, TextureKind},
    frame::{Kind, Part},
    meaning::vulkan::transfers::Transfer,
    state::{Operation, TexelBox, View, operations::Operates, usage::Site},
};

impl Operates for Vulkan {
    fn operate(&self, site: &Site, out: &mut Vec<Operation>) -> Result<(), Finding> {
        let kind = site.frame.action(site.eid).map(|action| action.kind);
        if site.part != Part::Call || matches!(kind, Some(Kind::Draw | Kind::Dispatch)) {
            return Ok(());
        }
        if let Some(Kind::BeginPass | Kind::NextSubpass | Kind::EndPass) = kind {
            if Layout::of(site.chunk.id) != Some(Layout::VkCmdBeginCustomResolveEXT) {
                out.extend_from_slice(self.rendering.edge_operations());
            }
            return Ok(());
        }
        let contents = &*self.fixed.contents;
        let call = Call::read(&site.chunk)?;
        Transfer::of(&call).into_iter().for_each(|transfer| transfers::add(contents, transfer, out));
        clears::add(contents, &call, out);
        self.commands.feedback.operate(&call, out);
        self.queries.operate(&call, out);
        match &call {
            Call::VkCmdClearAttachments(c) => {
                out.extend(self.commands.condition.map(Operation::OnlyIf));
                self.rendering.clear_attachments(c, out).map_err(|problem| found_in(&site.chunk, problem))?;
            }
            Call::VkQueuePresentKHR(c) => out.extend(present(c.presented_image)),
            Call::CaptureEnd(c) => out.extend(present(c.presented_image)),
            _ => {}
        }
        Ok(())
    }
}

fn present(image: ResourceId) -> Option<Operation> {
    Some(Operation::Present(TexelBox::of(&View::whole(image.non_null()?))))
}

pub(super) fn is_volume(contents: &Contents, image: ResourceId) -> bool {
    contents.texture(image).is_some_and(|texture| texture.kind == TextureKind::D3)
}
