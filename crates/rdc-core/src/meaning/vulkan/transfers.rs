//! Copies and writes, region by region, whichever version of the call asks for them.

use alloc::{vec, vec::Vec};

use crate::{
    Blob, ResourceId,
    api::vulkan::{self as vk, Call, VkImageAspectFlags},
    format::Format,
};

pub(crate) enum Transfer {
    /// The CPU's write to a memory object.
    Mapped {
        target: Bytes,
        data: Blob,
    },
    Update {
        target: Bytes,
        data: Blob,
    },
    Fill {
        target: Bytes,
        size: u64,
        word: u32,
    },
    CopyBytes {
        source: Bytes,
        target: Bytes,
        size: u64,
    },
    CopyTexels {
        source: Texels,
        target: Texels,
    },
    Resolve {
        source: Texels,
        target: Texels,
    },
    Blit {
        source: Texels,
        target: Texels,
        filter: vk::VkFilter,
    },
    Upload {
        source: Bytes,
        rows: Rows,
        target: Texels,
    },
    Download {
        source: Texels,
        target: Bytes,
        rows: Rows,
    },
    /// With no `rows`, the bytes are in the capturing driver's own layout.
    HostUpload {
        data: Blob,
        rows: Option<Rows>,
        target: Texels,
    },
    HostDownload {
        source: Texels,
    },
}

/// Where some bytes start in a buffer or a memory object.
#[derive(Clone, Copy)]
pub(crate) struct Bytes {
    pub resource: ResourceId,
    pub offset: u64,
}

/// A box in some layers of one mip.
#[derive(Clone, Copy)]
pub(crate) struct Texels {
    pub image: ResourceId,
    pub aspects: VkImageAspectFlags,
    pub mip: u32,
    pub layer: u32,
    pub layers: u32,
    /// Only a blit's can be in reverse.
    pub corners: [[i32; 3]; 2],
}

/// The texels from one row to the next, and the rows from one slice to the next.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub length: u32,
    pub per_slice: u32,
}

impl Texels {
    fn between(image: ResourceId, part: &vk::VkImageSubresourceLayers, corners: &[vk::VkOffset3D]) -> Self {
        let corner = |index: usize| corners.get(index).map_or([0; 3], |it| [it.x, it.y, it.z]);
        Self {
            image,
            aspects: part.aspect_mask,
            mip: part.mip_level,
            layer: part.base_array_layer,
            layers: part.layer_count,
            corners: [corner(0), corner(1)],
        }
    }

    fn at(image: ResourceId, part: &vk::VkImageSubresourceLayers, at: &vk::VkOffset3D, size: &vk::VkExtent3D) -> Self {
        let ends = [(at.x, size.width), (at.y, size.height), (at.z, size.depth)];
        let corners = [[at.x, at.y, at.z], ends.map(|(start, length)| start.saturating_add_unsigned(length))];
        Self { corners, ..Self::between(image, part, &[]) }
    }

    pub fn origin(&self) -> [u32; 3] {
        let [one, other] = self.corners;
        [0, 1, 2].map(|axis| one[axis].min(other[axis]).cast_unsigned())
    }

    pub fn size(&self) -> [u32; 3] {
        let [one, other] = self.corners;
        [0, 1, 2].map(|axis| one[axis].abs_diff(other[axis]))
    }

    /// The format that the texels have in a buffer, if their image's is `whole`.
    pub fn copied_format(&self, whole: Format) -> Option<Format> {
        match self.aspects {
            VkImageAspectFlags::VK_IMAGE_ASPECT_DEPTH_BIT => whole.depth_aspect(),
            VkImageAspectFlags::VK_IMAGE_ASPECT_STENCIL_BIT => whole.stencil_aspect(),
            VkImageAspectFlags::VK_IMAGE_ASPECT_PLANE_1_BIT | VkImageAspectFlags::VK_IMAGE_ASPECT_PLANE_2_BIT => {
                Some(whole.planes().last()?.format)
            }
            _ => Some(whole.planes().next()?.format),
        }
    }
}

impl Rows {
    /// A length or a height of 0 is the extent's own.
    fn new(length: u32, height: u32, extent: &vk::VkExtent3D) -> Self {
        Self { length: length.max(extent.width), per_slice: height.max(extent.height) }
    }
}

// Each of these takes either version of a call's arguments, which differ in the name of the destination.

macro_rules! between_buffers {
    ($info:expr, $target:ident) => {
        Vec::from_iter($info.p_regions.iter().map(|it| Transfer::CopyBytes {
            source: Bytes { resource: $info.src_buffer, offset: it.src_offset },
            target: Bytes { resource: $info.$target, offset: it.dst_offset },
            size: it.size,
        }))
    };
}

macro_rules! between_images {
    ($variant:ident, $info:expr, $target:ident) => {
        Vec::from_iter($info.p_regions.iter().map(|it| Transfer::$variant {
            source: Texels::at($info.src_image, &it.src_subresource, &it.src_offset, &it.extent),
            target: Texels::at($info.$target, &it.dst_subresource, &it.dst_offset, &it.extent),
        }))
    };
}

macro_rules! blits {
    ($info:expr, $target:ident) => {
        Vec::from_iter($info.p_regions.iter().map(|it| Transfer::Blit {
            source: Texels::between($info.src_image, &it.src_subresource, &it.src_offsets),
            target: Texels::between($info.$target, &it.dst_subresource, &it.dst_offsets),
            filter: $info.filter,
        }))
    };
}

macro_rules! image_side {
    ($image:expr, $region:ident) => {
        Texels::at($image, &$region.image_subresource, &$region.image_offset, &$region.image_extent)
    };
}

macro_rules! buffer_and_image {
    ($variant:ident, $info:expr, $bytes:ident: $buffer:ident, $texels:ident: $image:ident) => {
        Vec::from_iter($info.p_regions.iter().map(|it| Transfer::$variant {
            $bytes: Bytes { resource: $info.$buffer, offset: it.buffer_offset },
            $texels: image_side!($info.$image, it),
            rows: Rows::new(it.buffer_row_length, it.buffer_image_height, &it.image_extent),
        }))
    };
}

impl Transfer {
    /// None for a call of any other kind.
    pub fn of(call: &Call) -> Vec<Self> {
        let at = |resource, offset| Bytes { resource, offset };
        let fill = |target, size, word| vec![Self::Fill { target, size, word }];
        let mapped = |target, data| vec![Self::Mapped { target, data }];
        match call {
            Call::VkUnmapMemory(c) => mapped(at(c.memory, c.map_offset), c.map_data),
            Call::VkUnmapMemory2(c) => mapped(at(c.unmap_info.memory, c.map_offset), c.map_data),
            Call::VkFlushMappedMemoryRanges(c) => mapped(at(c.mem_range.memory, c.mem_range.offset), c.map_data),
            Call::VkCmdUpdateBuffer(c) => vec![Self::Update { target: at(c.dest_buffer, c.dest_offset), data: c.data }],
            Call::VkCmdFillBuffer(c) => fill(at(c.dest_buffer, c.dest_offset), c.fill_size, c.data),
            Call::VkCmdWriteBufferMarkerAMD(c) => fill(at(c.dst_buffer, c.dst_offset), 4, c.marker),
            Call::VkCmdWriteBufferMarker2AMD(c) => fill(at(c.dst_buffer, c.dst_offset), 4, c.marker),
            Call::VkCmdCopyBuffer(c) => between_buffers!(c, dest_buffer),
            Call::VkCmdCopyBuffer2(c) => between_buffers!(c.copy_info, dst_buffer),
            Call::VkCmdCopyImage(c) => between_images!(CopyTexels, c, dest_image),
            Call::VkCmdCopyImage2(c) => between_images!(CopyTexels, c.copy_info, dst_image),
            Call::VkCopyImageToImage(c) => between_images!(CopyTexels, c.copy_image_to_image_info, dst_image),
            Call::VkCmdResolveImage(c) => between_images!(Resolve, c, dest_image),
            Call::VkCmdResolveImage2(c) => between_images!(Resolve, c.resolve_info, dst_image),
            Call::VkCmdBlitImage(c) => blits!(c, dest_image),
            Call::VkCmdBlitImage2(c) => blits!(c.blit_info, dst_image),
            Call::VkCmdCopyBufferToImage(c) => buffer_and_image!(Upload, c, source: src_buffer, target: dest_image),
            Call::VkCmdCopyBufferToImage2(c) => {
                buffer_and_image!(Upload, c.copy_info, source: src_buffer, target: dst_image)
            }
            Call::VkCmdCopyImageToBuffer(c) => buffer_and_image!(Download, c, target: dest_buffer, source: src_image),
            Call::VkCmdCopyImageToBuffer2(c) => {
                buffer_and_image!(Download, c.copy_info, target: dst_buffer, source: src_image)
            }
            Call::VkCopyMemoryToImage(c) => host_uploads(&c.copy_memory_to_image_info),
            Call::VkCopyImageToMemory(c) => {
                let info = &c.copy_image_to_memory_info;
                info.p_regions.iter().map(|it| Self::HostDownload { source: image_side!(info.src_image, it) }).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn host_uploads(info: &vk::VkCopyMemoryToImageInfo) -> Vec<Transfer> {
    let upload = |it: &vk::VkMemoryToImageCopy| Transfer::HostUpload {
        data: it.p_host_pointer,
        rows: (info.flags.0 == 0).then(|| Rows::new(it.memory_row_length, it.memory_image_height, &it.image_extent)),
        target: image_side!(info.dst_image, it),
    };
    info.p_regions.iter().map(upload).collect()
}
