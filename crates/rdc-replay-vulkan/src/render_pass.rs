//! Render pass objects, all in their newer form, and the compatible variants that let replay stop and resume in one.

use std::{cell::RefCell, collections::HashMap, ptr, rc::Rc};

use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store, ImageLayout};
use rdc_core::{ResourceId, api::vulkan::*};

use super::{
    device::{Gpu, Owned},
    fault::{Result, check, missing},
    formats,
    lower::{Lower, find, items},
    objects::{Object, Objects, Resolve},
};

/// How a pass differs from the captured one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// It discards nothing, so that what the user sees is the same each time.
    pub keeps: bool,
    /// It goes on from an earlier part, so it loads and does not clear.
    pub resumes: bool,
    /// It ends early, in this subpass, so it stores and does not resolve.
    pub cut: Option<usize>,
}

impl Variant {
    pub fn load(self, captured: Load) -> Load {
        if self.resumes || (self.keeps && captured == Load::DONT_CARE) { Load::LOAD } else { captured }
    }

    pub fn store(self, captured: Store) -> Store {
        if self.cut.is_some() || (self.keeps && captured == Store::DONT_CARE) { Store::STORE } else { captured }
    }
}

/// An attachment's layout, and that of its stencil.
pub type Layouts = [ImageLayout; 2];

pub struct RenderPass {
    gpu: Rc<Gpu>,
    info: vk::RenderPassCreateInfo2<'static>,
    variants: RefCell<HashMap<Variant, Owned<vk::RenderPass>>>,
}

impl Object for RenderPass {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let info = match objects.defined.find::<VkCreateRenderPass>(id) {
            Some(call) => from_first_form(objects, &call.create_info)?,
            None => objects.defined.get::<VkCreateRenderPass2>("render pass", id)?.create_info.lower(objects)?,
        };
        let pass = Self { gpu: objects.gpu.clone(), info, variants: RefCell::default() };
        let has = |index: u32, count: u32| index < count || index == vk::ATTACHMENT_UNUSED;
        let joins = |one: &vk::SubpassDependency2| {
            has(one.src_subpass, info.subpass_count) && has(one.dst_subpass, info.subpass_count)
        };
        let most = objects.gpu.limits().max_color_attachments;
        if pass.subpasses().iter().any(|subpass| subpass.color_attachment_count > most) {
            return Err(missing!("more than {most} colour attachments"));
        }
        let is_whole = info.subpass_count > 0
            && pass.references().all(|reference| has(reference.attachment, info.attachment_count))
            && unsafe { items(info.p_dependencies, info.dependency_count) }.iter().all(joins);
        check!(is_whole, "render pass {id} names attachments or subpasses that it lacks");
        Ok(pass)
    }
}

impl Resolve for vk::RenderPass {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        objects.get::<RenderPass>(id)?.handle(Variant::default())
    }
}

/// The older form has its views and input aspects in its chain.
fn from_first_form(
    objects: &mut Objects,
    captured: &VkRenderPassCreateInfo,
) -> Result<vk::RenderPassCreateInfo2<'static>> {
    let mut info = captured.lower(objects)?;
    let mut subpasses = unsafe { items(info.p_subpasses, info.subpass_count) }.to_vec();
    let mut dependencies = unsafe { items(info.p_dependencies, info.dependency_count) }.to_vec();
    let aspects = captured
        .next
        .find::<VkRenderPassInputAttachmentAspectCreateInfo>()
        .map_or(&[][..], |all| &all.p_aspect_references);
    for (index, subpass) in (0..).zip(&mut subpasses) {
        let mut inputs = unsafe { items(subpass.p_input_attachments, subpass.input_attachment_count) }.to_vec();
        for (at, input) in (0..).zip(&mut inputs) {
            let given = aspects.iter().find(|one| (one.subpass, one.input_attachment_index) == (index, at));
            let format = captured
                .p_attachments
                .get(input.attachment as usize)
                .and_then(|one| rdc_core::format::Format::from_vulkan(one.format.0));
            input.aspect_mask = given.map_or(format.map(formats::aspects).unwrap_or_default(), |one| {
                vk::ImageAspectFlags::from_raw(one.aspect_mask.0)
            });
        }
        subpass.p_input_attachments = objects.keep(&inputs);
    }
    if let Some(views) = captured.next.find::<VkRenderPassMultiviewCreateInfo>() {
        subpasses.iter_mut().zip(&views.p_view_masks).for_each(|(subpass, &mask)| subpass.view_mask = mask);
        dependencies
            .iter_mut()
            .zip(&views.p_view_offsets)
            .for_each(|(dependency, &offset)| dependency.view_offset = offset);
        info.correlated_view_mask_count = views.p_correlation_masks.len() as u32;
        info.p_correlated_view_masks = objects.keep(&views.p_correlation_masks);
    }
    (info.p_subpasses, info.p_dependencies) = (objects.keep(&subpasses), objects.keep(&dependencies));
    Ok(info)
}

/// Every use that a subpass makes of an attachment.
fn references<'a>(
    subpass: &'a vk::SubpassDescription2<'static>,
) -> impl Iterator<Item = &'a vk::AttachmentReference2<'static>> {
    let lists = unsafe {
        let resolve = find::<vk::SubpassDescriptionDepthStencilResolve>(subpass.p_next).unwrap_or_default();
        let rate = find::<vk::FragmentShadingRateAttachmentInfoKHR>(subpass.p_next).unwrap_or_default();
        [
            items(subpass.p_color_attachments, subpass.color_attachment_count),
            items(subpass.p_depth_stencil_attachment, 1),
            items(subpass.p_resolve_attachments, subpass.color_attachment_count),
            items(subpass.p_input_attachments, subpass.input_attachment_count),
            items(resolve.p_depth_stencil_resolve_attachment, 1),
            items(rate.p_fragment_shading_rate_attachment, 1),
        ]
    };
    lists.into_iter().flatten()
}

impl RenderPass {
    pub fn subpasses(&self) -> &[vk::SubpassDescription2<'static>] {
        unsafe { items(self.info.p_subpasses, self.info.subpass_count) }
    }

    pub fn attachments(&self) -> &[vk::AttachmentDescription2<'static>] {
        unsafe { items(self.info.p_attachments, self.info.attachment_count) }
    }

    fn references(&self) -> impl Iterator<Item = &vk::AttachmentReference2<'static>> {
        self.subpasses().iter().flat_map(references)
    }

    /// The layouts in which a variant takes an attachment, and those in which it leaves it.
    pub fn layouts(&self, index: usize, variant: Variant) -> (Layouts, Layouts) {
        let own = &self.attachments()[index];
        let stencil = unsafe { find::<vk::AttachmentDescriptionStencilLayout>(own.p_next) };
        let first = [own.initial_layout, stencil.map_or(own.initial_layout, |own| own.stencil_initial_layout)];
        let last = [own.final_layout, stencil.map_or(own.final_layout, |own| own.stencil_final_layout)];
        let used =
            self.references().find(|reference| reference.attachment as usize == index).map_or(last, |reference| {
                let stencil = unsafe { find::<vk::AttachmentReferenceStencilLayout>(reference.p_next) };
                [reference.layout, stencil.map_or(reference.layout, |own| own.stencil_layout)]
            });
        (if variant.keeps { used } else { first }, if variant.cut.is_some() { used } else { last })
    }

    pub fn handle(&self, variant: Variant) -> Result<vk::RenderPass> {
        if let Some(made) = self.variants.borrow().get(&variant) {
            return Ok(**made);
        }
        let (mut attachments, mut subpasses) = (self.attachments().to_vec(), self.subpasses().to_vec());
        let mut stencils = vec![vk::AttachmentDescriptionStencilLayout::default(); attachments.len()];
        for (index, (own, stencil)) in attachments.iter_mut().zip(&mut stencils).enumerate() {
            let (first, last) = self.layouts(index, variant);
            [own.initial_layout, stencil.stencil_initial_layout] = first;
            [own.final_layout, stencil.stencil_final_layout] = last;
            own.p_next =
                if first[0] == first[1] && last[0] == last[1] { ptr::null() } else { ptr::from_mut(stencil).cast() };
            // The subpasses after a cut still run, empty, and must not clear what only they use.
            let reached = &subpasses[..variant.cut.map_or(subpasses.len(), |last| last + 1)];
            let is_reached = reached.iter().flat_map(references).any(|used| used.attachment as usize == index);
            let variant = Variant {
                resumes: variant.resumes || (variant.keeps && variant.cut.is_some() && !is_reached),
                ..variant
            };
            (own.load_op, own.store_op) = (variant.load(own.load_op), variant.store(own.store_op));
            if formats::describe(own.format).is_some_and(|format| format.has_stencil()) {
                (own.stencil_load_op, own.stencil_store_op) =
                    (variant.load(own.stencil_load_op), variant.store(own.stencil_store_op));
            }
        }
        // With more subpasses than one, a pass would not be compatible without its resolves.
        if let ([only], true) = (&mut subpasses[..], variant.cut.is_some()) {
            only.p_resolve_attachments = ptr::null();
        }
        let info = self.info.attachments(&attachments).subpasses(&subpasses);
        let made = self.gpu.own(unsafe { self.gpu.create_render_pass2(&info, None) })?;
        Ok(**self.variants.borrow_mut().entry(variant).or_insert(made))
    }
}
