//! From captured structures to ash's, with live handles. `build/vulkan.rs` writes most of the conversions.
//!
//! Whatever a converted structure points to lies in the arena of [`Objects`], and stays as long as the replay does.

use std::{any::Any, ffi::c_char, ptr};

use ash::vk;
pub use generated::{FEATURES, feature_values};
use rdc_core::{Api, Blob, ResourceId, api::vulkan::*, typed::Chain};
use rdc_protocol::NoteKind;

use super::{
    fault::{Result, check, missing},
    objects::{Objects, Resolve},
};

pub trait Lower {
    type Live: Copy;
    fn lower(&self, objects: &mut Objects) -> Result<Self::Live>;
}

type Link = *mut vk::BaseOutStructure<'static>;

#[allow(clippy::all, unused)]
mod generated {
    use super::*;

    pub(super) fn link(link: &dyn Any, objects: &mut Objects) -> Option<Result<Link>> {
        lower_link(link, objects)
    }

    include!(concat!(env!("OUT_DIR"), "/vulkan.rs"));
}

/// Words in the names of chained structures that are read elsewhere, or change nothing.
const HARMLESS_LINKS: &str = "CreationFeedback DebugUtils DeviceGroup InputAttachmentAspect MultiviewCreateInfo \
    OpaqueCapture RenderPassAttachmentBeginInfo ShaderModule";

impl Objects {
    /// Null if there are no items.
    pub fn keep<T: Copy>(&self, items: &[T]) -> *mut T {
        if items.is_empty() { ptr::null_mut() } else { self.arena.alloc_slice_copy(items).as_mut_ptr() }
    }

    pub fn list<T: Lower>(&mut self, items: &[T]) -> Result<Vec<T::Live>> {
        items.iter().map(|item| item.lower(self)).collect()
    }

    pub fn array<T: Lower>(&mut self, items: &[T]) -> Result<*mut T::Live> {
        self.list(items).map(|live| self.keep(&live))
    }

    fn fixed<T: Lower<Live: Default>, const N: usize>(&mut self, items: &[T]) -> Result<[T::Live; N]> {
        self.list(items).map(|live| std::array::from_fn(|index| live.get(index).copied().unwrap_or_default()))
    }

    pub fn handle<H: Resolve>(&mut self, id: ResourceId) -> Result<H> {
        if id.is_null() { Ok(H::default()) } else { H::resolve(self, id) }
    }

    pub fn handles<H: Resolve>(&mut self, ids: &[ResourceId]) -> Result<*mut H> {
        let live = ids.iter().map(|&id| self.handle(id)).collect::<Result<Vec<H>>>()?;
        Ok(self.keep(&live))
    }

    pub fn text(&self, text: &str) -> *const c_char {
        self.keep(&[text.as_bytes(), &[0]].concat()).cast()
    }

    /// Aligned for any use.
    pub fn bytes(&self, blob: Blob) -> Result<*const u8> {
        let bytes = self.capture.bytes(blob)?;
        let start = self.arena.alloc_slice_fill_copy(bytes.len().div_ceil(8), 0_u64).as_mut_ptr().cast::<u8>();
        unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(start)
    }

    pub fn chain(&mut self, chain: &Chain) -> Result<Link> {
        let mut first = ptr::null_mut();
        for (s_type, captured) in chain.iter() {
            match generated::link(captured, self) {
                Some(link) => {
                    let link = link?;
                    unsafe { (*link).p_next = first };
                    first = link;
                }
                None => {
                    let name = Api::Vulkan.schema().chained(s_type).map_or("", |record| &record.name);
                    if !HARMLESS_LINKS.split_whitespace().any(|word| name.contains(word)) {
                        self.note(NoteKind::Pixels, format!("{name} is left out: this device or rdscope lacks it"));
                    }
                }
            }
        }
        Ok(first)
    }

    /// `None` if the device lacks its extension.
    fn link<T: Lower>(&mut self, link: &T, extension: &str) -> Option<Result<Link>> {
        if extension.is_empty() || self.gpu.features.has_extension(extension) {
            Some(self.array(std::slice::from_ref(link)).map(<*mut _>::cast))
        } else {
            let is_vital = matches!(extension, "graphics_pipeline_library" | "mutable_descriptor_type");
            is_vital.then(|| Err(missing!("the extension VK_EXT_{extension}")))
        }
    }
}

/// A link of a converted chain.
///
/// # Safety
/// `next` is the `p_next` of a converted structure.
pub unsafe fn find<T: vk::TaggedStructure + Copy>(next: *const std::ffi::c_void) -> Option<T> {
    let first = unsafe { next.cast::<vk::BaseInStructure>().as_ref() };
    let mut links = std::iter::successors(first, |link| unsafe { link.p_next.as_ref() });
    links.find(|link| link.s_type == T::STRUCTURE_TYPE).map(|link| unsafe { *ptr::from_ref(link).cast() })
}

/// An array of a converted structure.
///
/// # Safety
/// `start` and `count` are that structure's.
pub unsafe fn items<'a, T>(start: *const T, count: u32) -> &'a [T] {
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count as usize) } }
}

pub fn check_optional<T>(items: &[T], count: u32) -> Result<()> {
    check!(items.is_empty() || items.len() == count as usize, "an array of {} has a count of {count}", items.len());
    Ok(())
}

macro_rules! lowers {
    ($($captured:ty => $live:ty, |$value:ident, $objects:pat_param| $body:expr;)*) => {$(
        impl Lower for $captured {
            type Live = $live;

            fn lower(&self, $objects: &mut Objects) -> Result<$live> {
                let $value = self;
                Ok($body)
            }
        }
    )*};
}

/// Derivatives, statistics, and the flags that let creation give up.
const CREATION_HINTS: u64 = 0x3c6;
/// Transient attachments cannot be read back, and host copies become ordinary ones.
const DROPPED_USAGE: u32 = 0x40_0040;

lowers! {
    u16 => u16, |number, _| *number;
    u32 => u32, |number, _| *number;
    u64 => u64, |number, _| *number;
    f32 => f32, |number, _| *number;
    VkClearColorValue => vk::ClearColorValue, |colour, _| vk::ClearColorValue { uint32: colour.uint32 };
    VkClearValue => vk::ClearValue, |value, objects| vk::ClearValue { color: value.color.lower(objects)? };
    VkFormat => vk::Format, |format, objects| objects.gpu.stand_in(vk::Format::from_raw(format.0.cast_signed()));
    VkImageLayout => vk::ImageLayout, |layout, _| without_window(*layout);
    VkImageUsageFlags => vk::ImageUsageFlags, |usage, _| vk::ImageUsageFlags::from_raw(usage.0 & !DROPPED_USAGE);
    VkPipelineCreateFlags => vk::PipelineCreateFlags, |flags, _| {
        vk::PipelineCreateFlags::from_raw(flags.0 & !CREATION_HINTS as u32)
    };
    VkPipelineCreateFlags2 => vk::PipelineCreateFlags2KHR, |flags, _| {
        vk::PipelineCreateFlags2KHR::from_raw(flags.0 & !CREATION_HINTS)
    };
    VkSampleCountFlags => vk::SampleCountFlags, |count, objects| {
        vk::SampleCountFlags::from_raw(objects.gpu.sample_count(count.0))
    };
    VkViewport => vk::Viewport, |viewport, objects| {
        let &VkViewport { x, y, width, height, min_depth, max_depth, .. } = viewport;
        let y = if objects.flips_in_place { y - height.min(0.0) } else { y };
        vk::Viewport { x, y, width, height, min_depth, max_depth }
    };
}

pub fn without_window(layout: VkImageLayout) -> vk::ImageLayout {
    match vk::ImageLayout::from_raw(layout.0.cast_signed()) {
        vk::ImageLayout::PRESENT_SRC_KHR | vk::ImageLayout::SHARED_PRESENT_KHR | vk::ImageLayout::PREINITIALIZED => {
            vk::ImageLayout::GENERAL
        }
        other => other,
    }
}
