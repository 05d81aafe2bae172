//! From captured structures to ash's, with live handles. The build script writes most of the conversions.
//!
//! Soundness: whatever a converted structure points to lies in the arena of [`Objects`], and each of its counts is that
//! of its array.

use std::{any::Any, array, ffi::c_void, ptr, slice};

use ash::vk;
use rdc_core::{Api, Blob, ResourceId, api::vulkan::*, typed::Chain};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, fault};

use super::store::Objects;
use crate::{driver::formats, plan};

/// Derivatives, statistics, and the flags that let the creation of a pipeline give up.
const CREATION_HINTS: u32 = 0x3c6;
/// Transient attachments cannot be read back, and host copies become ordinary ones.
const DROPPED_USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::TRANSIENT_ATTACHMENT.as_raw() | vk::ImageUsageFlags::HOST_TRANSFER_EXT.as_raw(),
);
/// Extensions whose chained structures cannot be left out.
const VITAL_EXTENSIONS: [&str; 2] = ["graphics_pipeline_library", "mutable_descriptor_type"];

/// A captured value that has a live form.
pub trait Lower {
    type Live: Copy;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live>;
}

/// A handle that structures can hold.
pub trait Resolve: Copy + Default {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self>;
}

type Link = *mut vk::BaseOutStructure<'static>;

/// Implements [`Lower`], and defines `lower_link` and `HARMLESS_LINKS`.
#[allow(clippy::all, unused)]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/lower.rs"));
}

pub fn list<T: Lower>(objects: &mut Objects, items: &[T]) -> Result<Vec<T::Live>> {
    let mut live = Vec::with_capacity(items.len());
    for item in items {
        live.push(item.lower(objects)?);
    }
    Ok(live)
}

/// Converts items into the arena. Gives null if there are none.
pub fn array<T: Lower>(objects: &mut Objects, items: &[T]) -> Result<*mut T::Live> {
    let live = list(objects, items)?;
    Ok(objects.arena.keep(&live))
}

/// Converts one item into the arena.
pub fn single<T: Lower>(objects: &mut Objects, item: &T) -> Result<*mut T::Live> {
    array(objects, slice::from_ref(item))
}

fn fixed_array<T: Lower<Live: Default>, const N: usize>(objects: &mut Objects, items: &[T]) -> Result<[T::Live; N]> {
    let live = list(objects, items)?;
    Ok(array::from_fn(|index| live.get(index).copied().unwrap_or_default()))
}

/// The null ID gives the null handle.
pub fn handle<H: Resolve>(objects: &mut Objects, id: ResourceId) -> Result<H> {
    if id.is_null() { Ok(H::default()) } else { H::resolve(objects, id) }
}

fn handles<H: Resolve>(objects: &mut Objects, ids: &[ResourceId]) -> Result<*mut H> {
    let mut live = Vec::with_capacity(ids.len());
    for &id in ids {
        live.push(handle(objects, id)?);
    }
    Ok(objects.arena.keep(&live))
}

fn bytes(objects: &Objects, blob: Blob) -> Result<*const c_void> {
    Ok(objects.arena.keep_bytes(&objects.capture.bytes(blob)?))
}

/// Converts a `pNext` chain. A structure that the device or rdscope lacks is left out, with a note if that can matter.
pub fn chain(objects: &mut Objects, chain: &Chain) -> Result<*mut c_void> {
    let mut first: Link = ptr::null_mut();
    for (s_type, captured) in chain.iter() {
        if let Some(link) = generated::lower_link(objects, captured)? {
            unsafe { (*link).p_next = first };
            first = link;
        } else if !generated::HARMLESS_LINKS.contains(&s_type) {
            let name = Api::Vulkan.schema().chained(s_type).map_or("", |record| &record.name);
            objects.cursor.note(NoteKind::Pixels, format!("{name} is left out: this device or rdscope lacks it"));
        }
    }
    Ok(first.cast())
}

/// Gives `None` if the device lacks the structure's extension.
fn link<T: Lower>(objects: &mut Objects, link: &T, extension: Option<&str>) -> Result<Option<Link>> {
    match extension.filter(|name| !objects.gpu.features.has_extension(name)) {
        None => Ok(Some(single(objects, link)?.cast())),
        Some(name) if VITAL_EXTENSIONS.contains(&name) => Err(fault!(Unsupported, "the extension VK_EXT_{name}")),
        Some(_) => Ok(None),
    }
}

impl Resolve for vk::Buffer {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(*objects.buffer(id)?.handle)
    }
}

impl Resolve for vk::Image {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(*objects.image(id)?.handle)
    }
}

macro_rules! unchanged {
    ($($number:ty),*) => {$(
        impl Lower for $number {
            type Live = Self;

            fn lower(&self, _: &mut Objects) -> Result<Self> {
                Ok(*self)
            }
        }
    )*};
}

unchanged!(u16, u32, u64, f32);

impl Lower for VkClearColorValue {
    type Live = vk::ClearColorValue;

    fn lower(&self, _: &mut Objects) -> Result<Self::Live> {
        Ok(vk::ClearColorValue { uint32: self.uint32 })
    }
}

impl Lower for VkClearValue {
    type Live = vk::ClearValue;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        Ok(vk::ClearValue { color: self.color.lower(objects)? })
    }
}

impl Lower for VkFormat {
    type Live = vk::Format;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        Ok(formats::stand_in(&objects.gpu, vk::Format::from_raw(self.0.cast_signed())))
    }
}

impl Lower for VkImageLayout {
    type Live = vk::ImageLayout;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        Ok(objects.gpu.layout(plan::image_layout(*self)))
    }
}

impl Lower for VkImageUsageFlags {
    type Live = vk::ImageUsageFlags;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        let mut usage = vk::ImageUsageFlags::from_raw(self.0) & !DROPPED_USAGE;
        if usage.contains(vk::ImageUsageFlags::ATTACHMENT_FEEDBACK_LOOP_EXT) && !objects.gpu.has_feedback_loops() {
            let text = "the device lacks the layout for attachment feedback loops, so the general one stands in";
            objects.cursor.note(NoteKind::Pixels, text);
            usage &= !vk::ImageUsageFlags::ATTACHMENT_FEEDBACK_LOOP_EXT;
        }
        Ok(usage)
    }
}

impl Lower for VkPipelineCreateFlags {
    type Live = vk::PipelineCreateFlags;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        Ok(vk::PipelineCreateFlags::from_raw(self.0 & !dropped_pipeline_flags(objects)))
    }
}

impl Lower for VkPipelineCreateFlags2 {
    type Live = vk::PipelineCreateFlags2KHR;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        Ok(vk::PipelineCreateFlags2KHR::from_raw(self.0 & !u64::from(dropped_pipeline_flags(objects))))
    }
}

fn dropped_pipeline_flags(objects: &Objects) -> u32 {
    let feedback_loops = vk::PipelineCreateFlags::COLOR_ATTACHMENT_FEEDBACK_LOOP_EXT
        | vk::PipelineCreateFlags::DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_EXT;
    if objects.gpu.has_feedback_loops() { CREATION_HINTS } else { CREATION_HINTS | feedback_loops.as_raw() }
}

impl Lower for VkSampleCountFlags {
    type Live = vk::SampleCountFlags;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        Ok(vk::SampleCountFlags::from_raw(formats::sample_count(&objects.gpu, self.0)))
    }
}

impl Lower for VkViewport {
    type Live = vk::Viewport;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        let &VkViewport { x, y, width, height, min_depth, max_depth, .. } = self;
        let y = if objects.flips_viewports_in_place { y - height.min(0.0) } else { y };
        Ok(vk::Viewport { x, y, width, height, min_depth, max_depth })
    }
}
