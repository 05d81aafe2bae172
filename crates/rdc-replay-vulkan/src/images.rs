//! Images, their views, and samplers. Every image gets memory of its own, and a swapchain's are ordinary ones.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use ash::vk::{self, ImageCreateFlags as Flags, ImageUsageFlags as Usage};
use rdc_core::{ResourceId, api::vulkan::*, format::Format};
use rdc_protocol::{NoteKind, Subresource};

use super::{
    device::{Gpu, Owned},
    fault::{Result, check, fits, invalid, missing},
    formats,
    lower::Lower,
    memory::Tenant,
    objects::{Object, Objects, resolves},
};

pub struct Image {
    pub id: ResourceId,
    pub handle: Owned<vk::Image>,
    /// With no chain.
    pub info: vk::ImageCreateInfo<'static>,
    pub format: Format,
    /// These differ from the live ones where the device needed a stand-in.
    pub captured_format: Format,
    pub captured_samples: u32,
    /// The layout of each subresource after the commands that are recorded so far.
    pub layouts: RefCell<Vec<vk::ImageLayout>>,
    /// The first step that may write it.
    pub first_write: Cell<Option<usize>>,
}

impl Image {
    /// It has no memory yet.
    pub fn new(gpu: &Rc<Gpu>, id: ResourceId, info: vk::ImageCreateInfo<'static>) -> Result<Self> {
        let format = formats::describe(info.format).ok_or_else(|| invalid!("image {id} has no known format"))?;
        let handle = gpu.own(unsafe { gpu.create_image(&info, None) })?;
        let subresources = 2 * info.mip_levels as usize * info.array_layers as usize;
        Ok(Self {
            id,
            handle,
            info: vk::ImageCreateInfo { p_next: std::ptr::null(), ..info },
            format,
            captured_format: format,
            captured_samples: info.samples.as_raw(),
            layouts: vec![vk::ImageLayout::UNDEFINED; subresources].into(),
            first_write: Cell::default(),
        })
    }

    pub fn mark_written(&self, step: usize) {
        self.first_write.set(self.first_write.get().or(Some(step)));
    }

    pub fn is_3d(&self) -> bool {
        self.info.image_type == vk::ImageType::TYPE_3D
    }

    pub fn extent(&self, mip: u32) -> vk::Extent3D {
        let vk::Extent3D { width, height, depth } = self.info.extent;
        let [width, height, depth] = [width, height, depth].map(|side| (side >> mip).max(1));
        vk::Extent3D { width, height, depth }
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        let range = vk::ImageSubresourceRange::default().aspect_mask(formats::aspects(self.format));
        range.level_count(self.info.mip_levels).layer_count(self.info.array_layers)
    }

    /// The range with its counts spelled out, if it lies in the image.
    pub fn range(&self, range: &VkImageSubresourceRange) -> Result<vk::ImageSubresourceRange> {
        let mut live = self.range_in(range, self.info.array_layers.max(self.info.extent.depth))?;
        if self.is_3d() {
            // Its slices share one layout.
            (live.base_array_layer, live.layer_count) = (0, 1);
        }
        if self.format.has_colour() {
            live.aspect_mask = vk::ImageAspectFlags::COLOR;
        }
        Ok(live)
    }

    fn range_in(&self, range: &VkImageSubresourceRange, layers: u32) -> Result<vk::ImageSubresourceRange> {
        let count = |first: u32, count: u32, total: u32| {
            let count = if count == vk::REMAINING_MIP_LEVELS { total.saturating_sub(first) } else { count };
            check!(count > 0 && fits(first, count, total), "image {} has no such mips or layers", self.id);
            Ok(count)
        };
        Ok(vk::ImageSubresourceRange {
            aspect_mask: vk::ImageAspectFlags::from_raw(range.aspect_mask.0),
            base_mip_level: range.base_mip_level,
            level_count: count(range.base_mip_level, range.level_count, self.info.mip_levels)?,
            base_array_layer: range.base_array_layer,
            layer_count: count(range.base_array_layer, range.layer_count, layers)?,
        })
    }
}

/// An image that the CPU could write through a mapping.
pub struct LinearImage {
    pub image: Rc<Image>,
    /// Where its first row lay in the captured memory, and our guess at the distance between rows.
    pub offset: u64,
    pub pitch: u64,
}

/// Captures do not record the row pitch. This is the tightest one that explains the size which the driver asked for.
fn guess_pitch(row: u64, rows: u64, needs: &VkMemoryRequirements) -> u64 {
    let pitches = (0..10).map(|bits| row.next_multiple_of(1 << bits)).filter(|pitch| pitch * rows <= needs.size);
    let explains = |pitch: &u64| (pitch * rows).saturating_add(needs.alignment) > needs.size;
    pitches.clone().find(explains).or(pitches.max()).unwrap_or(row)
}

/// Drivers ask for at least an image's texels, unless they are transient. Some give no size, or only one plane's.
fn outgrows_its_memory(call: &VkCreateImage) -> bool {
    let (info, room) = (&call.create_info, call.memory_requirements.size);
    let VkExtent3D { width, height, depth, .. } = info.extent;
    let layer = Format::from_vulkan(info.format.0).map_or(Some(0), |format| format.image_bytes(width, height, depth));
    let bytes = layer.unwrap_or(u64::MAX).saturating_mul(info.array_layers.into());
    room > 0 && bytes / 4 > room && info.usage.0 & Usage::TRANSIENT_ATTACHMENT.as_raw() == 0
}

impl Objects {
    pub fn create_images(&mut self) {
        // Images that are alike in the same memory are the only aliases whose texels Vulkan defines.
        let (mut aliases, mut places) = (HashMap::new(), HashMap::new());
        for call in self.defined.all::<VkCreateImage>() {
            let (info, bind) = (&call.create_info, self.defined.binds.get(&call.image).copied());
            let size = [info.extent.width, info.extent.height, info.extent.depth, info.mip_levels, info.array_layers];
            let likeness = (bind, size, info.format, info.samples, info.usage, info.flags);
            let image = match bind.filter(|_| info.flags.0 & Flags::ALIAS.as_raw() != 0) {
                _ if outgrows_its_memory(&call) => Err(invalid!("image {} does not fit in its memory", call.image)),
                Some(bind) => {
                    if *places.entry(bind).or_insert(likeness) != likeness {
                        self.note(NoteKind::Pixels, "images that differ no longer share the memory that they aliased");
                    }
                    aliases.entry(likeness).or_insert_with(|| self.create_image(call.image, info)).clone()
                }
                None => self.create_image(call.image, info),
            };
            if let (Ok(image), Some((memory, offset))) = (&image, bind)
                && info.tiling == VkImageTiling::VK_IMAGE_TILING_LINEAR
                && image.format == image.captured_format
                && image.format.block_size() == [1, 1]
                && formats::parts(image.format)[0].0 == vk::ImageAspectFlags::COLOR
            {
                let pitch = guess_pitch(image.format.row_bytes(size[0]), size[1].into(), &call.memory_requirements);
                let memory = self.memories.entry(memory).or_default();
                memory.linear_images.push(LinearImage { image: image.clone(), offset, pitch });
                if memory.overlapping(offset..offset.saturating_add(pitch * u64::from(size[1]))).next().is_some() {
                    self.note(
                        NoteKind::Pixels,
                        "a linear image and a buffer in the same memory do not see each other's GPU writes",
                    );
                }
            }
            self.images.insert(call.image, image);
        }
        for call in self.defined.all::<VkGetSwapchainImagesKHR>() {
            let swapchain = self.defined.get::<VkCreateSwapchainKHR>("swapchain", call.swapchain);
            let image =
                swapchain.and_then(|chain| self.create_image(call.swapchain_image, &image_of(&chain.create_info)));
            self.images.insert(call.swapchain_image, image);
        }
    }

    fn create_image(&mut self, id: ResourceId, captured: &VkImageCreateInfo) -> Result<Rc<Image>> {
        let flags = Flags::from_raw(captured.flags.0);
        if flags.contains(Flags::SPARSE_BINDING) {
            return Err(missing!("sparse resources, which rdscope does not replay"));
        }
        let extent = captured.extent.lower(self)?;
        let most_mips = u32::BITS - (extent.width | extent.height | extent.depth).leading_zeros();
        let sizes = [extent.width, extent.height, extent.depth, captured.array_layers, captured.mip_levels];
        check!(!sizes.contains(&0) && captured.mip_levels <= most_mips, "image {id} has an impossible size");
        let original = formats::describe(vk::Format::from_raw(captured.format.0.cast_signed()));
        let original = original.ok_or_else(|| missing!("the format {}", captured.format))?;

        let stencil_usage = captured.next.find::<VkImageStencilUsageCreateInfo>().map(|more| more.stencil_usage);
        let usage = (captured.usage | stencil_usage.unwrap_or_default()).lower(self)?;
        let mut info = vk::ImageCreateInfo::default()
            .flags(flags & !(Flags::DISJOINT | Flags::PROTECTED | Flags::DESCRIPTOR_BUFFER_CAPTURE_REPLAY_EXT))
            .image_type(vk::ImageType::from_raw(captured.image_type.0.cast_signed()))
            .format(captured.format.lower(self)?)
            .extent(extent)
            .mip_levels(captured.mip_levels)
            .array_layers(captured.array_layers)
            .samples(captured.samples.lower(self)?)
            .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let is_stand_in = formats::describe(info.format) != Some(original);
        if is_stand_in {
            info.flags &= !Flags::BLOCK_TEXEL_VIEW_COMPATIBLE;
            self.note(
                NoteKind::Pixels,
                format!("the device lacks {}, so {:?} stands in", captured.format, info.format),
            );
        }
        if info.samples.as_raw() != captured.samples.0 {
            let (then, now) = (captured.samples.0, info.samples.as_raw());
            self.note(NoteKind::Pixels, format!("images of {then} samples have {now} on this device"));
        }
        let Some(mut info) = self.gpu.supported_form(info) else {
            let [width, height, ..] = sizes;
            return Err(missing!("{width} x {height} images of {} for {}", captured.format, captured.usage));
        };
        if let Some(list) = captured.next.find::<VkImageFormatListCreateInfo>() {
            info.p_next = self.array(std::slice::from_ref(list))?.cast();
        }
        let image = Image::new(&self.gpu, id, info)?;
        let needs = unsafe { self.gpu.get_image_memory_requirements(*image.handle) };
        let tenant = if info.tiling == vk::ImageTiling::LINEAR { Tenant::LinearImage } else { Tenant::Image };
        let (memory, offset) = self.gpu.place(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, tenant)?;
        unsafe { self.gpu.bind_image_memory(*image.handle, memory, offset) }?;
        Ok(Rc::new(Image { captured_format: original, captured_samples: captured.samples.0, ..image }))
    }
}

impl Gpu {
    /// Tries optimal tiling and then linear, and then both without the storage usage that RenderDoc itself adds.
    pub fn supported_form(&self, wanted: vk::ImageCreateInfo<'static>) -> Option<vk::ImageCreateInfo<'static>> {
        let usages = [wanted.usage, wanted.usage & !Usage::STORAGE];
        let tilings = [vk::ImageTiling::OPTIMAL, vk::ImageTiling::LINEAR];
        usages.into_iter().flat_map(|usage| tilings.map(|tiling| wanted.usage(usage).tiling(tiling))).find(|info| {
            let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, .. } = *info;
            let (instance, gpu) = (&self.instance, self.physical);
            let most = unsafe {
                instance.get_physical_device_image_format_properties(gpu, format, image_type, tiling, usage, flags)
            };
            most.is_ok_and(|most| {
                extent.width <= most.max_extent.width
                    && extent.height <= most.max_extent.height
                    && extent.depth <= most.max_extent.depth
                    && info.mip_levels <= most.max_mip_levels
                    && info.array_layers <= most.max_array_layers
                    && most.sample_counts.contains(info.samples)
            })
        })
    }
}

fn image_of(swapchain: &VkSwapchainCreateInfoKHR) -> VkImageCreateInfo {
    let mut info = VkImageCreateInfo::default();
    if swapchain.flags.0 & vk::SwapchainCreateFlagsKHR::MUTABLE_FORMAT.as_raw() != 0 {
        info.flags.0 = (Flags::MUTABLE_FORMAT | Flags::EXTENDED_USAGE).as_raw();
    }
    (info.image_type, info.format) = (VkImageType::VK_IMAGE_TYPE_2D, swapchain.image_format);
    (info.extent.width, info.extent.height) = (swapchain.image_extent.width, swapchain.image_extent.height);
    (info.extent.depth, info.mip_levels, info.array_layers) = (1, 1, swapchain.image_array_layers);
    (info.samples, info.usage) = (VkSampleCountFlags::VK_SAMPLE_COUNT_1_BIT, swapchain.image_usage);
    info
}

pub struct View {
    pub handle: Owned<vk::ImageView>,
    pub image: Rc<Image>,
    /// What it covers as an attachment: every aspect, and all the slices of a 3D image.
    pub range: vk::ImageSubresourceRange,
    pub first: Subresource,
    pub layers: u32,
}

impl Object for View {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let captured = &objects.defined.get::<VkCreateImageView>("image view", id)?.create_info;
        let (image, mut info) = (objects.image(captured.image)?, captured.lower(objects)?);
        let layers = image.info.array_layers.max(image.info.extent.depth);
        let mut range = image.range_in(&captured.subresource_range, layers)?;
        let is_alike =
            formats::describe(info.format).is_some_and(|own| own.block_bytes() == image.format.block_bytes());
        check!(
            is_alike || image.format.planes().count() > 1,
            "image view {id} has texels of another size than its image"
        );
        let (mip, layer, layers) = (range.base_mip_level, range.base_array_layer, range.layer_count);
        let first = Subresource { resource: captured.image, mip, layer, ..Subresource::default() };
        range.aspect_mask = formats::aspects(image.format);
        if image.is_3d() {
            (range.base_array_layer, range.layer_count) = (0, 1);
        }
        info.flags = vk::ImageViewCreateFlags::empty();
        Ok(Self {
            handle: objects.gpu.own(unsafe { objects.gpu.create_image_view(&info, None) })?,
            image,
            range,
            first,
            layers,
        })
    }
}

impl Object for Owned<vk::Sampler> {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let mut info = objects.defined.get::<VkCreateSampler>("sampler", id)?.create_info.lower(objects)?;
        if info.anisotropy_enable != 0 && objects.gpu.features.lacks("samplerAnisotropy") {
            objects.note(NoteKind::Pixels, "the device lacks anisotropic filtering, so samplers do without");
            info.anisotropy_enable = 0;
        }
        info.max_anisotropy = info.max_anisotropy.min(objects.gpu.limits().max_sampler_anisotropy);
        objects.gpu.own(unsafe { objects.gpu.create_sampler(&info, None) })
    }
}

impl Object for Owned<vk::SamplerYcbcrConversion> {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        objects.gpu.features.need("samplerYcbcrConversion")?;
        let captured = objects.defined.get::<VkCreateSamplerYcbcrConversion>("YCbCr conversion", id)?;
        let info = captured.create_info.lower(objects)?;
        objects.gpu.own(unsafe { objects.gpu.create_sampler_ycbcr_conversion(&info, None) })
    }
}

impl super::objects::Resolve for vk::Image {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        objects.image(id).map(|image| *image.handle)
    }
}

resolves!(ImageView, |view: View| *view.handle);
resolves!(Sampler, |sampler: Owned<vk::Sampler>| **sampler);
resolves!(SamplerYcbcrConversion, |conversion: Owned<vk::SamplerYcbcrConversion>| **conversion);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pitch_is_the_tightest_that_explains_the_size() {
        let pitch = |row, rows, size, alignment| {
            let mut needs = VkMemoryRequirements::default();
            (needs.size, needs.alignment) = (size, alignment);
            guess_pitch(row, rows, &needs)
        };
        assert_eq!(
            [pitch(400, 100, 40_000, 64), pitch(400, 100, 51_200, 256), pitch(400, 100, 45_056, 4096)],
            [400, 512, 416]
        );
    }
}
