//! The shape of every texture and buffer, and the bytes that the capture holds for them.
//!
//! Building reads no payload bytes: it notes where in the stream each upload lies. One file for each API says what its
//! chunks create and fill, through a shared `Scan`. Writes to buffers are followed by [`Writes`].

mod buffer;
mod d3d;
mod d3d11;
mod d3d12;
mod gl;
mod residents;
mod scan;
mod texture;
mod updates;
mod view;
mod vulkan;
mod ycbcr;

use alloc::{collections::BTreeMap, vec::Vec};

pub use buffer::{Buffer, BufferBytes, Unreadable, Upload};
pub use residents::LinearRows;
pub use texture::{Image, ImageIndex, Texture, TextureKind};
pub use view::{Aspect, Dimension, Swizzle, SwizzleSource, View};
pub use ycbcr::{Conversion, Matrix, Ycbcr};

pub(crate) use self::{d3d::ViewDescription, d3d12::saves_descriptors, vulkan::aspect as vulkan_aspect};
use self::{residents::Residents, scan::Scan, updates::Update};
use crate::{
    Api, Blob, Capture, Finding, ResourceId,
    finding::record,
    frame::{Eid, Frame, Writes},
};

/// The textures and buffers, and where the capture holds their bytes.
#[derive(Default)]
pub struct Contents {
    textures: BTreeMap<ResourceId, Texture>,
    buffers: BTreeMap<ResourceId, Buffer>,
    views: BTreeMap<ResourceId, View>,
    /// The sizes of memory objects and heaps.
    memories: BTreeMap<ResourceId, u64>,
    /// The device addresses that Vulkan's memory objects had.
    memory_addresses: BTreeMap<ResourceId, u64>,
    /// Those of Vulkan's linear images, as far as they can be guessed.
    row_pitches: BTreeMap<ResourceId, u64>,
    residents: Residents,
    writes: Writes,
    texture_uploads: BTreeMap<ResourceId, Vec<Upload>>,
    /// The uploads to textures that can be followed, by chunk.
    updates: BTreeMap<u32, Update>,
    /// Their chunks, by texture and event.
    update_events: BTreeMap<(ResourceId, Eid), u32>,
    findings: Vec<Finding>,
}

impl Contents {
    /// Reads the calls that create and fill them, and none of their bytes.
    pub fn build(capture: &Capture, frame: &Frame) -> Self {
        let mut scan = Scan::default();
        match capture.api() {
            Api::Vulkan => vulkan::scan(capture, &mut scan),
            Api::Gl => gl::scan(capture, &mut scan),
            Api::D3d11 => d3d11::scan(capture, &mut scan),
            Api::D3d12 => d3d12::scan(capture, &mut scan),
            Api::Metal | Api::Other => {}
        }
        let mut contents = Self { writes: Writes::of(capture, frame), ..scan.finish(frame) };
        for fault in contents.writes.faults() {
            if !contents.findings.contains(fault) {
                record(&mut contents.findings, fault.clone());
            }
        }
        contents
    }

    /// In the order of their IDs. Renderbuffers are among them, and so is GL's default framebuffer, under its own ID.
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        self.textures.values()
    }

    /// `None` if the ID is not a texture's.
    pub fn texture(&self, id: ResourceId) -> Option<&Texture> {
        self.textures.get(&id)
    }

    /// In the order of their IDs.
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.buffers.values()
    }

    /// `None` if the ID is not a buffer's.
    pub fn buffer(&self, id: ResourceId) -> Option<&Buffer> {
        self.buffers.get(&id)
    }

    /// GL's texture views and buffer textures are views too. D3D12's views are descriptors, and have no IDs.
    pub fn view(&self, id: ResourceId) -> Option<&View> {
        self.views.get(&id)
    }

    /// The texture or buffer behind a view. Any other ID is given back.
    pub fn resolve(&self, id: ResourceId) -> ResourceId {
        self.view(id).map_or(id, |view| view.resource)
    }

    /// The bytes of a texture with tight rows, of a buffer, or of a memory object or heap.
    pub fn size(&self, id: ResourceId) -> Option<u64> {
        let texture = || self.texture(id)?.bytes();
        self.buffer(id).map(|buffer| buffer.size).or_else(texture).or_else(|| self.memories.get(&id).copied())
    }

    /// The ranges of the stream that hold a texture's or buffer's contents at the frame's start.
    pub fn stored(&self, id: ResourceId) -> Vec<Blob> {
        match self.texture(id) {
            Some(texture) => texture.stored(),
            None => self.writes.uploads(id, 0).into_iter().map(|upload| upload.data).collect(),
        }
    }

    /// The chunks that could not be read.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
