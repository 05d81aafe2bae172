//! Render pass objects, all in their newer form, and the compatible variants that let replay stop and resume in one.
//!
//! Soundness: every structure here was converted by [`Lower`], so its arrays and chain are valid while the arena lives.
//! The driver sees a pass only once its indices of attachments and subpasses have been checked.

use std::{cell::RefCell, collections::HashMap, ptr, rc::Rc};

use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store};
use rdc_core::{ResourceId, api::vulkan::*, format::Format};
use rdc_replay::{Result, require};

use super::{
    lower::{Lower, Resolve},
    store::{Object, Objects},
    transitions::AspectLayouts,
};
use crate::driver::{Gpu, Owned, array_at, find_in_chain, formats};

type Info = vk::RenderPassCreateInfo2<'static>;
type Attachment = vk::AttachmentDescription2<'static>;
type Reference = vk::AttachmentReference2<'static>;
type Subpass = vk::SubpassDescription2<'static>;

/// How a pass differs from the captured one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The pass discards nothing, so that what the user sees is the same each time.
    pub keeps_contents: bool,
    /// The pass goes on from an earlier part, so it loads and does not clear.
    pub resumes: bool,
    /// The pass ends early, in this subpass, so it stores and does not resolve.
    pub cut_in: Option<usize>,
}

impl Variant {
    pub fn load_op(self, captured: Load) -> Load {
        if self.resumes || (self.keeps_contents && captured == Load::DONT_CARE) { Load::LOAD } else { captured }
    }

    pub fn store_op(self, captured: Store) -> Store {
        let is_kept = self.cut_in.is_some() || (self.keeps_contents && captured == Store::DONT_CARE);
        if is_kept { Store::STORE } else { captured }
    }
}

/// The layouts in which a pass takes an attachment, and those in which it leaves it.
pub struct AttachmentLayouts {
    pub before: AspectLayouts,
    pub after: AspectLayouts,
}

pub struct RenderPass {
    gpu: Rc<Gpu>,
    info: Info,
    variants: RefCell<HashMap<Variant, Owned<vk::RenderPass>>>,
}

impl Object for RenderPass {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let info = match objects.definitions.find::<VkCreateRenderPass>(id) {
            Some(call) => lower_older_form(objects, &call.create_info)?,
            None => objects.definitions.get::<VkCreateRenderPass2>("render pass", id)?.create_info.lower(objects)?,
        };
        let pass = unsafe { Self::new(objects, info) }?;
        require!(pass.has_all_it_names(), Invalid, "render pass {id} names attachments or subpasses that it lacks");
        Ok(pass)
    }
}

impl Resolve for vk::RenderPass {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        objects.get::<RenderPass>(id)?.handle(Variant::default())
    }
}

impl RenderPass {
    /// # Safety
    /// All that `info` points to lies in the arena. No handle is asked for unless it has all that it names.
    pub unsafe fn new(objects: &Objects, info: Info) -> Result<Self> {
        let pass = Self { gpu: objects.gpu.clone(), info, variants: RefCell::default() };
        let most = objects.gpu.limits().max_color_attachments;
        let is_within_limits = pass.subpasses().iter().all(|subpass| subpass.color_attachment_count <= most);
        require!(is_within_limits, Unsupported, "more than {most} colour attachments");
        Ok(pass)
    }

    pub fn subpasses(&self) -> &[Subpass] {
        unsafe { array_at(self.info.p_subpasses, self.info.subpass_count) }
    }

    pub fn attachments(&self) -> &[Attachment] {
        unsafe { array_at(self.info.p_attachments, self.info.attachment_count) }
    }

    pub fn colour_references(&self, subpass: usize) -> &[Reference] {
        let subpass = &self.subpasses()[subpass];
        unsafe { array_at(subpass.p_color_attachments, subpass.color_attachment_count) }
    }

    pub fn depth_reference(&self, subpass: usize) -> Option<&Reference> {
        unsafe { self.subpasses()[subpass].p_depth_stencil_attachment.as_ref() }
    }

    /// Every use that the first `subpasses` make of an attachment.
    fn references(&self, subpasses: usize) -> impl Iterator<Item = &Reference> {
        self.subpasses()[..subpasses].iter().flat_map(|subpass| unsafe {
            let resolve =
                find_in_chain::<vk::SubpassDescriptionDepthStencilResolve>(subpass.p_next).unwrap_or_default();
            let rate = find_in_chain::<vk::FragmentShadingRateAttachmentInfoKHR>(subpass.p_next).unwrap_or_default();
            let lists = [
                array_at(subpass.p_color_attachments, subpass.color_attachment_count),
                array_at(subpass.p_depth_stencil_attachment, 1),
                array_at(subpass.p_resolve_attachments, subpass.color_attachment_count),
                array_at(subpass.p_input_attachments, subpass.input_attachment_count),
                array_at(resolve.p_depth_stencil_resolve_attachment, 1),
                array_at(rate.p_fragment_shading_rate_attachment, 1),
            ];
            lists.into_iter().flatten()
        })
    }

    /// The first use of an attachment in the first `subpasses`.
    fn first_use(&self, attachment: usize, subpasses: usize) -> Option<&Reference> {
        self.references(subpasses).find(|reference| reference.attachment as usize == attachment)
    }

    fn has_all_it_names(&self) -> bool {
        let has_attachment = |index| index < self.info.attachment_count || index == vk::ATTACHMENT_UNUSED;
        let has_subpass = |index| index < self.info.subpass_count || index == vk::SUBPASS_EXTERNAL;
        let dependencies = unsafe { array_at(self.info.p_dependencies, self.info.dependency_count) };
        self.info.subpass_count > 0
            && self.references(self.subpasses().len()).all(|reference| has_attachment(reference.attachment))
            && dependencies.iter().all(|edge| has_subpass(edge.src_subpass) && has_subpass(edge.dst_subpass))
    }

    pub fn layouts(&self, index: usize, variant: Variant) -> AttachmentLayouts {
        let attachment = &self.attachments()[index];
        let stencil = unsafe { find_in_chain::<vk::AttachmentDescriptionStencilLayout>(attachment.p_next) };
        let first = AspectLayouts {
            main: attachment.initial_layout,
            stencil: stencil.map_or(attachment.initial_layout, |stencil| stencil.stencil_initial_layout),
        };
        let last = AspectLayouts {
            main: attachment.final_layout,
            stencil: stencil.map_or(attachment.final_layout, |stencil| stencil.stencil_final_layout),
        };
        let in_use = self.first_use(index, self.subpasses().len()).map_or(last, |reference| {
            let stencil = unsafe { find_in_chain::<vk::AttachmentReferenceStencilLayout>(reference.p_next) };
            let stencil = stencil.map_or(reference.layout, |stencil| stencil.stencil_layout);
            AspectLayouts { main: reference.layout, stencil }
        });
        AttachmentLayouts {
            before: if variant.keeps_contents { in_use } else { first },
            after: if variant.cut_in.is_some() { in_use } else { last },
        }
    }

    pub fn handle(&self, variant: Variant) -> Result<vk::RenderPass> {
        if let Some(made) = self.variants.borrow().get(&variant) {
            return Ok(**made);
        }
        let made = self.create_variant(variant)?;
        Ok(**self.variants.borrow_mut().entry(variant).or_insert(made))
    }

    fn create_variant(&self, variant: Variant) -> Result<Owned<vk::RenderPass>> {
        let mut attachments = self.attachments().to_vec();
        let mut stencils = vec![vk::AttachmentDescriptionStencilLayout::default(); attachments.len()];
        for (index, (attachment, stencil)) in attachments.iter_mut().zip(&mut stencils).enumerate() {
            let AttachmentLayouts { before, after } = self.layouts(index, variant);
            attachment.initial_layout = before.main;
            attachment.final_layout = after.main;
            attachment.p_next = ptr::null();
            if before.stencil != before.main || after.stencil != after.main {
                stencil.stencil_initial_layout = before.stencil;
                stencil.stencil_final_layout = after.stencil;
                attachment.p_next = ptr::from_mut(stencil).cast();
            }

            // The subpasses after a cut still run, empty, and must not clear what only they use.
            let is_unreached = variant.cut_in.is_some_and(|last| self.first_use(index, last + 1).is_none());
            let variant = Variant { resumes: variant.resumes || (variant.keeps_contents && is_unreached), ..variant };
            attachment.load_op = variant.load_op(attachment.load_op);
            attachment.store_op = variant.store_op(attachment.store_op);
            if formats::describe(attachment.format).is_some_and(|format| format.has_stencil()) {
                attachment.stencil_load_op = variant.load_op(attachment.stencil_load_op);
                attachment.stencil_store_op = variant.store_op(attachment.stencil_store_op);
            }
        }

        // With more subpasses than one, a pass would not be compatible without its resolves.
        let mut subpasses = self.subpasses().to_vec();
        if variant.cut_in.is_some()
            && let [only] = &mut subpasses[..]
        {
            only.p_resolve_attachments = ptr::null();
        }
        let info = self.info.attachments(&attachments).subpasses(&subpasses);
        unsafe { Owned::new(&self.gpu, self.gpu.create_render_pass2(&info, None)) }
    }
}

/// The older form has its views and input aspects in its chain.
fn lower_older_form(objects: &mut Objects, captured: &VkRenderPassCreateInfo) -> Result<Info> {
    let mut info = captured.lower(objects)?;
    let mut subpasses = unsafe { array_at(info.p_subpasses, info.subpass_count) }.to_vec();
    let mut dependencies = unsafe { array_at(info.p_dependencies, info.dependency_count) }.to_vec();
    for (subpass_index, subpass) in (0..).zip(&mut subpasses) {
        let mut inputs = unsafe { array_at(subpass.p_input_attachments, subpass.input_attachment_count) }.to_vec();
        for (input_index, input) in (0..).zip(&mut inputs) {
            input.aspect_mask = given_input_aspects(captured, subpass_index, input_index)
                .or_else(|| attachment_aspects(captured, input.attachment))
                .unwrap_or_default();
        }
        subpass.p_input_attachments = objects.arena.keep(&inputs);
    }
    if let Some(multiview) = captured.next.find::<VkRenderPassMultiviewCreateInfo>() {
        for (subpass, &mask) in subpasses.iter_mut().zip(&multiview.p_view_masks) {
            subpass.view_mask = mask;
        }
        for (dependency, &offset) in dependencies.iter_mut().zip(&multiview.p_view_offsets) {
            dependency.view_offset = offset;
        }
        info.correlated_view_mask_count = multiview.p_correlation_masks.len() as u32;
        info.p_correlated_view_masks = objects.arena.keep(&multiview.p_correlation_masks);
    }
    info.p_subpasses = objects.arena.keep(&subpasses);
    info.p_dependencies = objects.arena.keep(&dependencies);
    Ok(info)
}

fn given_input_aspects(pass: &VkRenderPassCreateInfo, subpass: u32, input: u32) -> Option<vk::ImageAspectFlags> {
    let references = &pass.next.find::<VkRenderPassInputAttachmentAspectCreateInfo>()?.p_aspect_references;
    let given = references.iter().find(|given| given.subpass == subpass && given.input_attachment_index == input)?;
    Some(vk::ImageAspectFlags::from_raw(given.aspect_mask.0))
}

fn attachment_aspects(pass: &VkRenderPassCreateInfo, attachment: u32) -> Option<vk::ImageAspectFlags> {
    let format = pass.p_attachments.get(attachment as usize)?.format;
    Format::from_vulkan(format.0).map(formats::aspects)
}
