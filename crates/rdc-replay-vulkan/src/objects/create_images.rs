//! Creates every image, in memory that no other resource overlaps. A swapchain's images become ordinary ones.
//!
//! Soundness: an image is created only once its size is possible and the device has said that it supports it.

use std::{collections::HashMap, rc::Rc};

use ash::vk::{self, ImageCreateFlags as Flags, ImageUsageFlags as Usage};
use rdc_core::{ResourceId, api::vulkan::*, format::Format, meaning::vulkan::guess_pitch};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, fault, require};

use super::{
    allocation::LinearImage,
    image::Image,
    lower::{self, Lower},
    store::Objects,
};
use crate::{
    driver::{OrFault, ResourceClass, formats},
    plan::{MemoryBinding, needs::portability},
};

/// Images that are alike in the same memory are the only aliases whose texels Vulkan defines. They become one image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Likeness {
    binding: MemoryBinding,
    extent: [u32; 3],
    mips: u32,
    layers: u32,
    format: VkFormat,
    samples: VkSampleCountFlags,
    usage: VkImageUsageFlags,
    flags: VkImageCreateFlags,
}

#[derive(Default)]
struct Aliases {
    images: HashMap<Likeness, Result<Rc<Image>>>,
    first_at: HashMap<MemoryBinding, Likeness>,
}

impl Aliases {
    fn get_or_create(
        &mut self,
        objects: &mut Objects,
        call: &VkCreateImage,
        binding: MemoryBinding,
    ) -> Result<Rc<Image>> {
        let info = &call.create_info;
        let likeness = Likeness {
            binding,
            extent: [info.extent.width, info.extent.height, info.extent.depth],
            mips: info.mip_levels,
            layers: info.array_layers,
            format: info.format,
            samples: info.samples,
            usage: info.usage,
            flags: info.flags,
        };
        if *self.first_at.entry(binding).or_insert(likeness) != likeness {
            objects.cursor.note(NoteKind::Pixels, "images that differ no longer share the memory that they aliased");
        }
        self.images.entry(likeness).or_insert_with(|| create(objects, call.image, info)).clone()
    }
}

pub(super) fn create_all(objects: &mut Objects) {
    let mut aliases = Aliases::default();
    for call in objects.definitions.all::<VkCreateImage>() {
        let binding = objects.definitions.bindings.get(&call.image).copied();
        let can_alias = Flags::from_raw(call.create_info.flags.0).contains(Flags::ALIAS);
        let image = match binding {
            _ if outgrows_its_memory(&call) => Err(fault!(Invalid, "image {} does not fit in its memory", call.image)),
            Some(binding) if can_alias => aliases.get_or_create(objects, &call, binding),
            _ => create(objects, call.image, &call.create_info),
        };
        if let Ok(image) = &image
            && let Some(binding) = binding
            && has_plain_rows(&call.create_info, image)
        {
            add_linear_image(objects, image, binding, &call.memory_requirements);
        }
        objects.images.insert(call.image, image);
    }
    for call in objects.definitions.all::<VkGetSwapchainImagesKHR>() {
        let image = create_for_swapchain(objects, &call);
        objects.images.insert(call.swapchain_image, image);
    }
}

/// Drivers ask for at least an image's texels, unless they are transient. Some give no size, or only one plane's.
fn outgrows_its_memory(call: &VkCreateImage) -> bool {
    let info = &call.create_info;
    let room = call.memory_requirements.size;
    let VkExtent3D { width, height, depth, .. } = info.extent;
    let layer_bytes = match Format::from_vulkan(info.format.0) {
        Some(format) => format.image_bytes(width, height, depth).unwrap_or(u64::MAX),
        None => 0,
    };
    let bytes = layer_bytes.saturating_mul(info.array_layers.into());
    let is_transient = Usage::from_raw(info.usage.0).contains(Usage::TRANSIENT_ATTACHMENT);
    room > 0 && bytes / 4 > room && !is_transient
}

/// Whether rows of the captured memory can be copied to the image as they are.
fn has_plain_rows(captured: &VkImageCreateInfo, image: &Image) -> bool {
    captured.tiling == VkImageTiling::VK_IMAGE_TILING_LINEAR
        && image.format == image.captured_format
        && image.format.block_size() == [1, 1]
        && formats::parts(image.format)[0].aspect == vk::ImageAspectFlags::COLOR
}

fn add_linear_image(objects: &mut Objects, image: &Rc<Image>, binding: MemoryBinding, needs: &VkMemoryRequirements) {
    let rows = u64::from(image.info.extent.height);
    let pitch = guess_pitch(image.format.row_bytes(image.info.extent.width), rows, needs);
    let allocation = objects.allocations.entry(binding.memory).or_default();
    allocation.linear_images.push(LinearImage { image: image.clone(), offset: binding.offset, pitch });
    if !allocation.overlaps(binding.offset..binding.offset.saturating_add(pitch * rows)).is_empty() {
        let text = "a linear image and a buffer in the same memory do not see each other's GPU writes";
        objects.cursor.note(NoteKind::Pixels, text);
    }
}

fn create_for_swapchain(objects: &mut Objects, call: &VkGetSwapchainImagesKHR) -> Result<Rc<Image>> {
    let swapchain = &objects.definitions.get::<VkCreateSwapchainKHR>("swapchain", call.swapchain)?.create_info;
    let mut info = VkImageCreateInfo::default();
    if swapchain.flags.0 & vk::SwapchainCreateFlagsKHR::MUTABLE_FORMAT.as_raw() != 0 {
        info.flags.0 = (Flags::MUTABLE_FORMAT | Flags::EXTENDED_USAGE).as_raw();
    }
    info.image_type = VkImageType::VK_IMAGE_TYPE_2D;
    info.format = swapchain.image_format;
    info.extent.width = swapchain.image_extent.width;
    info.extent.height = swapchain.image_extent.height;
    info.extent.depth = 1;
    info.mip_levels = 1;
    info.array_layers = swapchain.image_array_layers;
    info.samples = VkSampleCountFlags::VK_SAMPLE_COUNT_1_BIT;
    info.usage = swapchain.image_usage;
    create(objects, call.swapchain_image, &info)
}

fn create(objects: &mut Objects, id: ResourceId, captured: &VkImageCreateInfo) -> Result<Rc<Image>> {
    let is_sparse = Flags::from_raw(captured.flags.0).contains(Flags::SPARSE_BINDING);
    require!(!is_sparse, Unsupported, "sparse resources, which rdscope does not replay");
    require!(has_possible_size(captured), Invalid, "image {id} has an impossible size");
    let Some(captured_format) = Format::from_vulkan(captured.format.0) else {
        return Err(fault!(Unsupported, "the format {}", captured.format));
    };
    portability::check_image(&objects.gpu.features.subset, captured)?;
    let info = adapt(objects, captured, captured_format)?;

    let gpu = &objects.gpu;
    let image = unsafe { Image::new(gpu, id, info) }?;
    let needs = unsafe { gpu.get_image_memory_requirements(*image.handle) };
    let class = if info.tiling == vk::ImageTiling::LINEAR { ResourceClass::LinearImage } else { ResourceClass::Image };
    let place = gpu.place(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, class)?;
    unsafe { gpu.bind_image_memory(*image.handle, place.memory, place.offset) }.or_fault()?;
    Ok(Rc::new(Image { captured_format, captured_samples: captured.samples.0, ..image }))
}

fn has_possible_size(info: &VkImageCreateInfo) -> bool {
    let VkExtent3D { width, height, depth, .. } = info.extent;
    let most_mips = u32::BITS - (width | height | depth).leading_zeros();
    let is_empty = [width, height, depth, info.array_layers, info.mip_levels].contains(&0);
    !is_empty && info.mip_levels <= most_mips
}

/// The nearest image that this device supports, and that replay can copy to and from.
fn adapt(objects: &mut Objects, captured: &VkImageCreateInfo, format: Format) -> Result<vk::ImageCreateInfo<'static>> {
    let dropped_flags = Flags::DISJOINT | Flags::PROTECTED | Flags::DESCRIPTOR_BUFFER_CAPTURE_REPLAY_EXT;
    let stencil_usage = captured.next.find::<VkImageStencilUsageCreateInfo>().map(|info| info.stencil_usage);
    let usage = (captured.usage | stencil_usage.unwrap_or_default()).lower(objects)?;
    let mut info = vk::ImageCreateInfo::default()
        .flags(Flags::from_raw(captured.flags.0) & !dropped_flags)
        .image_type(vk::ImageType::from_raw(captured.image_type.0.cast_signed()))
        .format(captured.format.lower(objects)?)
        .extent(captured.extent.lower(objects)?)
        .mip_levels(captured.mip_levels)
        .array_layers(captured.array_layers)
        .samples(captured.samples.lower(objects)?)
        .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    // Programs set this flag in case. Only a view that uses it is refused.
    if objects.gpu.features.subset.lacks("imageView2DOn3DImage") {
        info.flags &= !Flags::TYPE_2D_ARRAY_COMPATIBLE;
    }
    if formats::describe(info.format) != Some(format) {
        info.flags &= !Flags::BLOCK_TEXEL_VIEW_COMPATIBLE;
        let text = format!("the device lacks {}, so {:?} stands in", captured.format, info.format);
        objects.cursor.note(NoteKind::Pixels, text);
    }
    if info.samples.as_raw() != captured.samples.0 {
        let text = format!("images of {} samples have {} on this device", captured.samples.0, info.samples.as_raw());
        objects.cursor.note(NoteKind::Pixels, text);
    }
    let Some(mut info) = formats::supported_image(&objects.gpu, info) else {
        let VkExtent3D { width, height, .. } = captured.extent;
        return Err(fault!(Unsupported, "{width} x {height} images of {} for {}", captured.format, captured.usage));
    };
    if let Some(view_formats) = captured.next.find::<VkImageFormatListCreateInfo>() {
        info.p_next = lower::single(objects, view_formats)?.cast();
    }
    Ok(info)
}
