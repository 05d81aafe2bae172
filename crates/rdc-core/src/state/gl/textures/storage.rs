//! What a texture's calls have given it to hold, as far as that decides what sampling sees.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::RangeInclusive;

use crate::{
    ResourceId,
    api::gl::{Call, GLenum, TextureStateInitialData},
    format::Format,
    meaning::gl::BufferRange,
};

/// More mips than a side of 2³¹ has.
const MOST_LEVELS: u32 = 32;

#[derive(Clone)]
pub enum Storage {
    /// Given a mip at a time.
    Mutable(Mips),
    /// Given all at once, or by a view.
    Immutable {
        format: GLenum,
        levels: u32,
    },
    Buffer {
        format: GLenum,
        range: BufferRange,
    },
}

impl Default for Storage {
    fn default() -> Self {
        Self::Mutable(Mips { images: BTreeMap::new(), known: MOST_LEVELS })
    }
}

impl Storage {
    /// The texture that a call gives new storage as a whole, and that storage.
    pub fn given_by(call: &Call) -> Option<(ResourceId, Self)> {
        let immutable = |format, levels: i32| Self::Immutable { format, levels: levels.max(1).cast_unsigned() };
        Some(match call {
            Call::GlTextureStorage1DEXT(c) => (c.texture, immutable(c.internal_format, c.levels)),
            Call::GlTextureStorage2DEXT(c) => (c.texture, immutable(c.internal_format, c.levels)),
            Call::GlTextureStorage3DEXT(c) => (c.texture, immutable(c.internal_format, c.levels)),
            Call::GlTextureStorageMem1DEXT(c) => (c.texture, immutable(c.internal_format, c.levels)),
            Call::GlTextureStorageMem2DEXT(c) => (c.texture, immutable(c.internal_format, c.levels)),
            Call::GlTextureStorageMem3DEXT(c) => (c.texture, immutable(c.internal_format, c.levels)),
            Call::GlTextureStorage2DMultisampleEXT(c) => (c.texture, immutable(c.internal_format, 1)),
            Call::GlTextureStorage3DMultisampleEXT(c) => (c.texture, immutable(c.internal_format, 1)),
            Call::GlTextureStorageMem2DMultisampleEXT(c) => (c.texture, immutable(c.internal_format, 1)),
            Call::GlTextureStorageMem3DMultisampleEXT(c) => (c.texture, immutable(c.internal_format, 1)),
            Call::GlTextureView(c) => (c.texture, Self::Immutable { format: c.internal_format, levels: c.levels }),
            Call::WglDXRegisterObjectNV(c) => {
                (c.resource, Self::Immutable { format: c.internal_format, levels: c.mips })
            }
            Call::GlTextureBufferEXT(c) => {
                (c.texture, Self::Buffer { format: c.internal_format, range: BufferRange::whole(c.buffer) })
            }
            Call::GlTextureBufferRangeEXT(c) => {
                let range = BufferRange { buffer: c.buffer, offset: c.offset, size: c.size };
                (c.texture, Self::Buffer { format: c.internal_format, range })
            }
            _ => return None,
        })
    }

    pub fn restore(&mut self, saved: &TextureStateInitialData) {
        if saved.target == GLenum::GL_TEXTURE_BUFFER {
            let offset = saved.buffer_offset.into();
            let range = BufferRange { buffer: saved.buffer, offset, size: saved.buffer_size.into() };
            *self = Self::Buffer { format: saved.internal_format, range };
        } else if let Self::Mutable(mips) = self {
            mips.restore(saved);
        }
    }

    /// The internal format of a mip, if it is known.
    pub fn format(&self, level: u32) -> Option<GLenum> {
        match self {
            Self::Mutable(mips) => mips.images.get(&level).map(|image| image.format),
            Self::Immutable { format, .. } | Self::Buffer { format, .. } => Some(*format),
        }
    }
}

/// One mip of a mutable texture. RenderDoc may record only one face of a cube, so one stands for all.
#[derive(Clone, Copy)]
pub struct Image {
    pub level: u32,
    /// As the call gives it. Layers are among its sides.
    size: [u32; 3],
    pub format: GLenum,
}

impl Image {
    /// The texture that a call gives one mip, and that mip.
    pub fn given_by(call: &Call) -> Option<(ResourceId, Self)> {
        macro_rules! image {
            ($c:ident, $size:expr) => {{
                let size = $size.map(|side: i32| side.max(0).cast_unsigned());
                ($c.texture, Self { level: $c.level.cast_unsigned(), size, format: $c.internal_format })
            }};
        }
        Some(match call {
            Call::GlTextureImage1DEXT(c) => image!(c, [c.width, 1, 1]),
            Call::GlTextureImage2DEXT(c) => image!(c, [c.width, c.height, 1]),
            Call::GlTextureImage3DEXT(c) => image!(c, [c.width, c.height, c.depth]),
            Call::GlCompressedTextureImage1DEXT(c) => image!(c, [c.width, 1, 1]),
            Call::GlCompressedTextureImage2DEXT(c) => image!(c, [c.width, c.height, 1]),
            Call::GlCompressedTextureImage3DEXT(c) => image!(c, [c.width, c.height, c.depth]),
            Call::GlCopyTextureImage1DEXT(c) => image!(c, [c.width, 1, 1]),
            Call::GlCopyTextureImage2DEXT(c) => image!(c, [c.width, c.height, 1]),
            _ => return None,
        })
    }

    /// The sides that halve from one mip to the next. The others are 1.
    fn extent(&self, target: GLenum) -> [u32; 3] {
        let [width, height, depth] = self.size;
        match target {
            GLenum::GL_TEXTURE_1D | GLenum::GL_TEXTURE_1D_ARRAY => [width, 1, 1],
            GLenum::GL_TEXTURE_3D => [width, height, depth],
            _ => [width, height, 1],
        }
    }

    /// Its width, its height, and its slices, layers or faces.
    pub fn shape(&self, target: GLenum) -> [u32; 3] {
        let [width, height, _] = self.size;
        match target {
            GLenum::GL_TEXTURE_1D_ARRAY => [width, 1, height],
            GLenum::GL_TEXTURE_CUBE_MAP => [width, height, 6],
            _ => self.size,
        }
    }

    /// Two names can stand for one format.
    fn is_like(&self, other: &Self) -> bool {
        let texels = |image: &Self| Format::from_gl_internal(image.format.0);
        self.size == other.size && (self.format == other.format || texels(self) == texels(other))
    }

    /// The mips that a chain from this one has, up to `last` at most.
    fn chain(self, target: GLenum, last: u32) -> impl Iterator<Item = Self> {
        let extent = self.extent(target);
        let halvings = extent.into_iter().fold(1, u32::max).ilog2();
        let steps = 0..=halvings.min(last.saturating_sub(self.level));
        steps.map(move |step| {
            // A side that is not in the extent counts layers, or is 1.
            let side = |axis: usize| if extent[axis] > 1 { (extent[axis] >> step).max(1) } else { self.size[axis] };
            Self { level: self.level + step, size: core::array::from_fn(side), ..self }
        })
    }
}

#[derive(Clone)]
pub struct Mips {
    images: BTreeMap<u32, Image>,
    /// From this level on, the texture may have mips that the capture does not tell of.
    known: u32,
}

impl Mips {
    /// Gives whether the mip has another size or format than it had.
    pub fn define(&mut self, image: Image) -> bool {
        if image.size.contains(&0) || image.level >= MOST_LEVELS {
            self.images.remove(&image.level);
            return false;
        }
        self.images.insert(image.level, image).is_none_or(|old| !old.is_like(&image))
    }

    /// Gives the mips that have another size or format than they had.
    pub fn generate(&mut self, target: GLenum, levels: RangeInclusive<u32>) -> Vec<Image> {
        let Some(&base) = self.images.get(levels.start()) else { return Vec::new() };
        base.chain(target, *levels.end()).filter(|&image| self.define(image)).collect()
    }

    /// RenderDoc does not record `glGenerateMipmap` before the frame. It saves how many mips follow one another from
    /// level 0, and looks no further than the texture's greatest level.
    fn restore(&mut self, saved: &TextureStateInitialData) {
        if saved.internal_format == GLenum::GL_NONE {
            if !self.images.is_empty() {
                self.known = 0;
            }
            return;
        }
        let size = [saved.width, saved.height, saved.depth].map(|side| side.max(1));
        let top = Image { level: 0, size, format: saved.internal_format };
        let last = saved.mips.max(1).cast_unsigned() - 1;
        top.chain(saved.target, last).for_each(|image| _ = self.define(image));
        self.known = last + 1;
        if saved.mips <= saved.max_level {
            self.images.remove(&self.known);
            self.known += 1;
        }
    }

    /// How many of `levels` the texture has, from the first on, in the sizes that sampling needs.
    pub fn usable(&self, target: GLenum, levels: RangeInclusive<u32>) -> u32 {
        let Some(base) = self.images.get(levels.start()) else { return 0 };
        base.chain(target, *levels.end()).take_while(|wanted| self.may_have(target, wanted)).count() as u32
    }

    /// Whether it is certain that the texture lacks the first of `levels` or, if `uses_mips`, one that follows.
    pub fn lacks_any(&self, target: GLenum, levels: RangeInclusive<u32>, uses_mips: bool) -> bool {
        if *levels.start() >= self.known {
            return false;
        }
        let Some(base) = self.images.get(levels.start()) else { return true };
        let is_whole = base.chain(target, *levels.end()).all(|wanted| self.may_have(target, &wanted));
        uses_mips && (levels.is_empty() || !is_whole)
    }

    fn may_have(&self, target: GLenum, wanted: &Image) -> bool {
        let is_there =
            self.images.get(&wanted.level).is_some_and(|image| image.extent(target) == wanted.extent(target));
        is_there || wanted.level >= self.known
    }
}
