//! The images that are sampled in place of those that an edit replaces.
//!
//! Soundness: the device has said that it supports each image. It is bound to memory that it keeps, and filled whole
//! before any descriptor names it.

use std::rc::{Rc, Weak};

use ash::vk::{self, ImageUsageFlags as Usage, ImageViewType as Kind, MemoryPropertyFlags as Property};
use rdc_replay::{
    Result,
    edits::{Outline, StandIn},
    fault, require,
};

use super::copies;
use crate::{
    driver::{CommandBuffer, HostBuffer, OrFault, Owned, formats, memory},
    objects::{
        Image, ImageView,
        transitions::{Layouts, transition},
    },
};

pub const STAND_IN_LAYOUT: vk::ImageLayout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
const CUBE_FACES: u32 = 6;

/// Every image that is still in use, so that views and later sets of patches share them.
#[derive(Default)]
pub struct StandIns(Vec<Weak<StandInImage>>);

struct StandInImage {
    texels: Rc<StandIn>,
    form: Form,
    image: Image,
    _memory: Owned<vk::DeviceMemory>,
}

#[derive(Clone, Copy, PartialEq)]
struct Form {
    kind: Kind,
    outline: Outline,
    /// Or the slices of a volume.
    layers: u32,
}

pub struct StandInView {
    pub handle: Owned<vk::ImageView>,
    _image: Rc<StandInImage>,
}

impl StandIns {
    /// A view of the same kind as `like`, with no swizzle. It has all the stand-in's mips, or only the first.
    pub fn view(&mut self, like: &ImageView, texels: &Rc<StandIn>, has_mips: bool) -> Result<StandInView> {
        let form = Form::of(like, texels);
        self.0.retain(|image| image.strong_count() > 0);
        let known = self.0.iter().filter_map(Weak::upgrade).find(|it| it.form == form && it.texels == *texels);
        let image = match known {
            Some(image) => image,
            None => {
                let image = Rc::new(StandInImage::new(&like.image, texels, form)?);
                self.0.push(Rc::downgrade(&image));
                image
            }
        };
        let whole = image.image.whole();
        let info = vk::ImageViewCreateInfo::default()
            .image(*image.image.handle)
            .view_type(like.kind)
            .format(image.image.info.format)
            .subresource_range(if has_mips { whole } else { whole.level_count(1) });
        let gpu = like.handle.gpu();
        let handle = unsafe { Owned::new(gpu, gpu.create_image_view(&info, None)) }?;
        Ok(StandInView { handle, _image: image })
    }
}

/// Fails for an image that nothing can stand in for.
pub fn check_replaceable(image: &Image) -> Result<()> {
    require!(image.info.samples == vk::SampleCountFlags::TYPE_1, Unsupported, "it has several samples");
    let is_plain = image.format.has_colour() && image.format.planes().count() <= 1;
    require!(is_plain, Unsupported, "nothing can stand in for {}", image.format);
    Ok(())
}

impl Form {
    fn of(view: &ImageView, texels: &StandIn) -> Self {
        let outline = match view.kind {
            Kind::TYPE_1D | Kind::TYPE_1D_ARRAY => Outline::Row,
            Kind::CUBE | Kind::CUBE_ARRAY => Outline::Square,
            _ => Outline::Any,
        };
        let layers = match view.kind {
            Kind::TYPE_3D => {
                let slices = view.image.extent(view.first.mip).depth.min(texels.width.max(texels.height));
                texels.layer_count(outline, slices)
            }
            Kind::CUBE | Kind::CUBE_ARRAY => texels.layer_count(outline, view.layers).next_multiple_of(CUBE_FACES),
            _ => texels.layer_count(outline, view.layers),
        };
        Self { kind: view.kind, outline, layers }
    }

    fn image_info(self, texels: &StandIn) -> vk::ImageCreateInfo<'static> {
        let [width, height] = texels.size(self.outline);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(if texels.is_srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM })
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(texels.mip_count(self.outline))
            .array_layers(self.layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::SAMPLED | Usage::TRANSFER_DST);
        match self.outline {
            Outline::Row => info.image_type(vk::ImageType::TYPE_1D),
            Outline::Square => info.flags(vk::ImageCreateFlags::CUBE_COMPATIBLE),
            Outline::Any if self.kind == Kind::TYPE_3D => {
                info.image_type(vk::ImageType::TYPE_3D).extent(info.extent.depth(self.layers)).array_layers(1)
            }
            Outline::Any => info,
        }
    }
}

impl StandInImage {
    fn new(replaced: &Image, texels: &Rc<StandIn>, form: Form) -> Result<Self> {
        texels.check()?;
        let gpu = replaced.handle.gpu();
        let info = formats::supported_image(gpu, form.image_info(texels));
        let info = info.ok_or_else(|| fault!(Unsupported, "its stand-in is too large for this device"))?;
        let image = unsafe { Image::new(gpu, replaced.id, info) }?;
        let needs = unsafe { gpu.get_image_memory_requirements(*image.handle) };
        let memory = memory::allocate_temporary(gpu, needs, Property::empty(), Property::DEVICE_LOCAL)?;
        unsafe { gpu.bind_image_memory(*image.handle, *memory, 0) }.or_fault()?;
        fill(&image, texels, form.outline)?;
        Ok(Self { texels: texels.clone(), form, image, _memory: memory })
    }
}

fn fill(image: &Image, texels: &StandIn, outline: Outline) -> Result<()> {
    let mut bytes = Vec::new();
    let mut regions = Vec::new();
    for mip in 0..image.info.mip_levels {
        let extent = image.extent(mip);
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .mip_level(mip)
            .layer_count(image.info.array_layers);
        let region = vk::BufferImageCopy::default().buffer_offset(bytes.len() as u64);
        regions.push(region.image_subresource(layers).image_extent(extent));
        bytes.extend(texels.image(outline, mip).repeat((extent.depth * layers.layer_count) as usize));
    }
    let gpu = image.handle.gpu();
    let mut staged = HostBuffer::new(gpu, bytes.len() as u64)?;
    staged.bytes().copy_from_slice(&bytes);
    let commands = CommandBuffer::begin(gpu)?;
    unsafe { copies::upload(&commands, staged.start().buffer, image, &regions) };
    transition(&commands, image, Layouts::All(STAND_IN_LAYOUT));
    commands.run()
}
