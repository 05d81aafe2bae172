//! What an attachment's layouts, and its load and store operations, mean for its contents.

use crate::{
    api::vulkan::{self as vk, VkAttachmentLoadOp as Load, VkAttachmentStoreOp as Store, VkImageLayout as Layout},
    state::{Attachment, Origin, Role, Target, View},
};

/// What the two ends of a pass do to an attachment. `None` keeps its contents.
#[derive(Clone, Copy)]
pub struct Operations {
    pub load: Option<Role>,
    pub store: Option<Role>,
}

impl Operations {
    pub fn new(load: Load, store: Store) -> Self {
        let load = match load {
            Load::VK_ATTACHMENT_LOAD_OP_CLEAR => Some(Role::Clear),
            Load::VK_ATTACHMENT_LOAD_OP_DONT_CARE => Some(Role::Discard),
            _ => None,
        };
        Self { load, store: (store == Store::VK_ATTACHMENT_STORE_OP_DONT_CARE).then_some(Role::Discard) }
    }

    /// An attachment with no initial layout has nothing to load.
    pub fn starting_in(self, layout: Layout) -> Self {
        let lost = (layout == Layout::VK_IMAGE_LAYOUT_UNDEFINED).then_some(Role::Discard);
        Self { load: self.load.or(lost), ..self }
    }
}

/// An attachment of a render pass, as a subpass uses it.
#[derive(Clone, Copy)]
pub struct Reference {
    pub index: u32,
    pub layouts: Layouts,
}

#[derive(Clone, Copy)]
pub struct Layouts {
    /// For colour too.
    pub depth: Layout,
    pub stencil: Layout,
}

impl From<&vk::VkAttachmentReference> for Reference {
    fn from(it: &vk::VkAttachmentReference) -> Self {
        Self { index: it.attachment, layouts: Layouts::both(it.layout) }
    }
}

impl From<&vk::VkAttachmentReference2> for Reference {
    fn from(it: &vk::VkAttachmentReference2) -> Self {
        let apart = it.next.find::<vk::VkAttachmentReferenceStencilLayout>();
        let stencil = apart.map_or(it.layout, |apart| apart.stencil_layout);
        Self { index: it.attachment, layouts: Layouts { depth: it.layout, stencil } }
    }
}

impl Layouts {
    pub fn both(layout: Layout) -> Self {
        Self { depth: layout, stencil: layout }
    }

    /// A target that is in these layouts.
    pub fn target(self, attachment: Attachment, view: View, origin: Origin) -> Target {
        let mut target = Target::new(attachment, view, origin);
        if matches!(attachment, Attachment::Depth | Attachment::Stencil) {
            target.is_depth_read_only = matches!(
                self.depth,
                Layout::VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL
                    | Layout::VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL
                    | Layout::VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL
                    | Layout::VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL
            );
            target.is_stencil_read_only = matches!(
                self.stencil,
                Layout::VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL
                    | Layout::VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL
                    | Layout::VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL
                    | Layout::VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL
            );
        }
        target
    }
}
