//! The size of the CPU's writes to buffers and textures.

use core::ops::Range;

use crate::{
    Api, Capture,
    api::{d3d11, d3d12, gl, vulkan},
    fields::{Field, Value, Visitor},
};

/// How many bytes the CPU writes to a buffer or texture in this chunk, if it is such a call and can be read.
pub fn upload_size(capture: &Capture, chunk: u32) -> Option<u64> {
    if !is_upload(capture, chunk) {
        return None;
    }
    let mut payload = Payload { bytes: 0 };
    capture.chunk(chunk).walk(&mut payload).ok()?;
    Some(payload.bytes)
}

struct Payload {
    bytes: u64,
}

impl Visitor for Payload {
    fn value(&mut self, _: &Field, value: Value, _: Range<u64>) {
        if let Value::Bytes(blob) = value {
            self.bytes += blob.size;
        }
    }
}

fn is_upload(capture: &Capture, chunk: u32) -> bool {
    let id = capture.chunk_ids()[chunk as usize];
    match capture.api() {
        Api::Gl => {
            use gl::Layout::*;
            gl::Layout::of(id).is_some_and(|layout| {
                matches!(
                    layout,
                    GlNamedBufferDataEXT
                        | GlNamedBufferStorageEXT
                        | GlNamedBufferSubDataEXT
                        | GlUnmapNamedBufferEXT
                        | GlFlushMappedNamedBufferRangeEXT
                        | GlTextureImage1DEXT
                        | GlTextureImage2DEXT
                        | GlTextureImage3DEXT
                        | GlTextureSubImage1DEXT
                        | GlTextureSubImage2DEXT
                        | GlTextureSubImage3DEXT
                        | GlCompressedTextureImage1DEXT
                        | GlCompressedTextureImage2DEXT
                        | GlCompressedTextureImage3DEXT
                        | GlCompressedTextureSubImage1DEXT
                        | GlCompressedTextureSubImage2DEXT
                        | GlCompressedTextureSubImage3DEXT
                        | WglDXLockObjectsNV
                )
            })
        }
        Api::Vulkan => {
            use vulkan::Layout::*;
            matches!(
                vulkan::Layout::of(id),
                Some(
                    VkUnmapMemory
                        | VkUnmapMemory2
                        | VkFlushMappedMemoryRanges
                        | VkCmdUpdateBuffer
                        | VkCopyMemoryToImage
                )
            )
        }
        Api::D3d11 => matches!(d3d11::Layout::of(id), Some(d3d11::Layout::UpdateSubresource | d3d11::Layout::Unmap)),
        Api::D3d12 => {
            matches!(d3d12::Layout::of(id), Some(d3d12::Layout::MapDataWrite | d3d12::Layout::WriteToSubresource))
        }
        Api::Metal | Api::Other => false,
    }
}
