//! All that a frame does to memory besides drawing and dispatching, in the same terms for every API.

use alloc::{rc::Rc, string::String, vec::Vec};

use super::{Components, Condition, Filter, Rectangle, View};
use crate::{Blob, ResourceId, contents::Aspect, format::Format};

/// One step of an event. A size that reaches past its resource ends with it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields' names and types say it")]
pub enum Operation {
    /// Copies `size` bytes.
    Write { source: Bytes, target: Place, size: u64 },
    /// Repeats a pattern of bytes.
    Fill { target: Place, size: u64, pattern: Vec<u8> },
    /// From bytes to texels.
    Upload { source: Bytes, packing: Packing, target: TexelBox },
    /// Changes some of the bytes that `target` would have in this packing: those from `offset` on.
    Overwrite { source: Bytes, offset: u64, packing: Packing, target: TexelBox },
    /// From texels to bytes.
    Download { source: TexelBox, target: Place, packing: Packing },
    /// Copies the bits of `source` to the origin of `target`, whose size is ignored. A block can become a texel.
    Copy { source: TexelBox, target: TexelBox },
    /// Scales and converts.
    Blit(Blit),
    /// Combines the samples of `source`, at the origin of `target`.
    Resolve { source: TexelBox, target: TexelBox, mode: ResolveMode },
    /// Sets every sample in a box.
    Clear { target: TexelBox, value: ClearValue },
    /// Sets every texel of a buffer's view, which has a format.
    ClearBuffer { target: View, value: Components },
    /// Makes each mip after that of `base`, up to `mips` in all, from the one before it.
    GenerateMips { base: TexelBox, mips: u32 },
    /// Gives a GL texture's mip another size or format than it had, and no contents.
    Respecify { texture: ResourceId, mip: u32, size: [u32; 3], format: Format },
    /// Shows an image.
    Present(TexelBox),
    /// Sets a query to zero. Until it ends, each draw adds to it.
    BeginQuery { query: Place, counts: Counted },
    /// Ends it.
    EndQuery { query: Place },
    /// Writes what a query holds, in 4 or 8 bytes.
    CopyQuery { query: Place, target: Place, width: u8 },
    /// The event's later operations are done only if a condition holds.
    OnlyIf(Condition),
    /// Work that this model does not hold, and the buffers and textures that it writes.
    Omitted { what: String, writes: Vec<ResourceId> },
}

/// Where some bytes start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields' names say it")]
pub enum Place {
    /// In a buffer, a memory object or a heap.
    Buffer { resource: ResourceId, offset: u64 },
    /// The four bytes that D3D11 keeps inside an unordered access view.
    ViewCounter(ResourceId),
    /// The eight bytes of a query object, or of one query in a pool or heap.
    Query { owner: ResourceId, index: u32 },
    /// How many bytes transform feedback has written through a slot, in four bytes, where the API keeps that itself.
    /// D3D11 keeps one count for a buffer, which is that of slot 0.
    Recorded { buffer: ResourceId, slot: u32 },
}

/// What `glDrawTransformFeedback` and its variants draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Redrawn {
    /// The count of the primitives that were recorded, in all streams.
    pub primitives: Place,
    /// The vertices of each.
    pub corners: u32,
    /// The stream whose vertices are drawn.
    pub stream: u32,
    /// How many times they are drawn.
    pub instances: u32,
}

/// Where an operation finds its bytes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Bytes {
    /// In the capture's stream.
    Stored(Blob),
    /// In the call.
    Inline(Rc<[u8]>),
    /// In the device's memory.
    At(Place),
}

/// How texels lie among bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing {
    /// Where it is not the texture's own, or that of the aspect, the texels are converted. sRGB is never decoded.
    pub format: Format,
    /// The bytes from one row of blocks to the next.
    pub row_pitch: u64,
    /// The bytes from one slice or layer to the next.
    pub slice_pitch: u64,
}

/// A box in one mip. Rows count as they are stored, and the third axis runs over slices, layers or faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelBox {
    /// The texture, and never a view. For a GL window, its framebuffer.
    pub resource: ResourceId,
    /// `None` for the texture's own. Under an sRGB format, colours are linear, and are encoded when they are stored.
    pub format: Option<Format>,
    /// [`Aspect::All`] is the colour of a GL window.
    pub aspect: Aspect,
    /// 0 is the largest.
    pub mip: u32,
    /// In texels.
    pub origin: [u32; 3],
    /// In texels. `u32::MAX` reaches the edge.
    pub size: [u32; 3],
}

impl TexelBox {
    /// All of a view's first mip.
    pub fn of(view: &View) -> Self {
        Self {
            resource: view.resource,
            format: view.format,
            aspect: view.aspect,
            mip: view.mip,
            origin: [0, 0, view.layer],
            size: [u32::MAX, u32::MAX, view.layers.unwrap_or(u32::MAX)],
        }
    }

    /// The part of it that lies in a rectangle.
    pub fn within(mut self, rectangle: Rectangle) -> Self {
        for (axis, (start, length)) in
            [(rectangle.x, rectangle.width), (rectangle.y, rectangle.height)].into_iter().enumerate()
        {
            let own = i64::from(self.origin[axis]);
            let first = own.max(start.into());
            let end = (own + i64::from(self.size[axis])).min(i64::from(start) + i64::from(length));
            self.origin[axis] = first as u32;
            self.size[axis] = (end - first).max(0) as u32;
        }
        self
    }
}

/// A copy that scales, mirrors and converts. A multisampled source is resolved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blit {
    /// The texels that can be read.
    pub source: TexelBox,
    /// The texels that can be written: GL's scissor narrows it.
    pub target: TexelBox,
    /// Two opposite corners, which can lie outside the source. For layers, the third axis has the first and the end.
    pub from: [[i32; 3]; 2],
    /// Where those corners land.
    pub to: [[i32; 3]; 2],
    /// How the source is read.
    pub filter: Filter,
}

/// How the samples of a texel become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum ResolveMode {
    Average,
    SampleZero,
    Min,
    Max,
}

/// What a clear writes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields' names say it")]
pub enum ClearValue {
    /// Red is bit 0 of the mask. Integers for a format of floats or fractions are the bits of its fields.
    Colour {
        value: Components,
        write_mask: u8,
    },
    Depth(f32),
    Stencil {
        value: u8,
        write_mask: u8,
    },
}

/// What a query counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counted {
    /// Those that pass the depth and stencil tests.
    Samples,
    /// 1 if any does.
    AnySamples,
    /// Those that leave the last vertex stage.
    PrimitivesGenerated,
    /// Those that transform feedback records.
    PrimitivesWritten,
}
