//! One texture, and what a sampler or an image unit sees of it.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::{
    sampling::TracedParameters,
    storage::{Image, Storage},
};
use crate::{
    ResourceId,
    api::gl::GLenum,
    contents::{Aspect, Contents, Dimension, Swizzle, SwizzleSource},
    format::Format,
    meaning::gl::{self, ImageUnit, LegacyFormat, Value},
    state::{Filter, Sampling, View},
};

#[derive(Clone, Default)]
pub struct Texture {
    pub id: ResourceId,
    /// `GL_NONE` until the first call that gives it one.
    pub target: GLenum,
    pub parameters: TracedParameters,
    pub storage: Storage,
}

impl Texture {
    fn parameter(&self, name: GLenum) -> Value {
        self.parameters.values.get(name, self.target)
    }

    /// The base level and the greatest, as the program set them.
    pub fn levels(&self) -> RangeInclusive<u32> {
        let level = |name| self.parameter(name).as_integer().cast_unsigned();
        level(GLenum::GL_TEXTURE_BASE_LEVEL)..=level(GLenum::GL_TEXTURE_MAX_LEVEL)
    }

    /// Gives whether the mip has another size or format than it had.
    pub fn define(&mut self, image: Image) -> bool {
        match &mut self.storage {
            Storage::Mutable(mips) => mips.define(image),
            Storage::Immutable { .. } | Storage::Buffer { .. } => false,
        }
    }

    /// Gives the mips that have another size or format than they had.
    pub fn generate_mips(&mut self) -> Vec<Image> {
        let levels = self.levels();
        match &mut self.storage {
            Storage::Mutable(mips) => mips.generate(self.target, levels),
            Storage::Immutable { .. } | Storage::Buffer { .. } => Vec::new(),
        }
    }

    /// Buffer textures and multisampled ones are only fetched from.
    pub fn is_filtered(&self) -> bool {
        self.target != GLenum::GL_TEXTURE_BUFFER && !gl::is_multisampled(self.target)
    }

    fn internal_format(&self) -> Option<GLenum> {
        self.storage.format(*self.levels().start())
    }

    /// The format of what sampling reads, which is one aspect of a texture that has two.
    pub fn sampled_format(&self) -> Option<Format> {
        let format = Format::from_gl_internal(self.internal_format()?.0)?;
        if self.aspect(format) == Aspect::Stencil { format.stencil_aspect() } else { Some(format) }
    }

    fn aspect(&self, format: Format) -> Aspect {
        match self.parameter(GLenum::GL_DEPTH_STENCIL_TEXTURE_MODE).as_symbol() {
            _ if !(format.has_depth() && format.has_stencil()) => Aspect::All,
            GLenum::GL_STENCIL_INDEX => Aspect::Stencil,
            _ => Aspect::Depth,
        }
    }

    /// Whether it is certain that GL counts it as incomplete under `sampling`.
    pub fn is_incomplete(&self, sampling: &Sampling) -> bool {
        let lacks_mips = match &self.storage {
            Storage::Mutable(mips) => mips.lacks_any(self.target, self.levels(), sampling.mip_filter.is_some()),
            Storage::Immutable { .. } | Storage::Buffer { .. } => false,
        };
        let filters = [Some(sampling.min_filter), Some(sampling.mag_filter), sampling.mip_filter];
        let blends_integers =
            filters.contains(&Some(Filter::Linear)) && self.sampled_format().is_some_and(Format::is_integer);
        lacks_mips || blends_integers
    }

    /// All that it has: of its own, of the texture that it is a view of, or of a buffer.
    fn whole(&self, contents: &Contents) -> View {
        let Storage::Buffer { format, range } = self.storage else {
            return View { dimension: gl::dimension(self.target), ..View::of(contents, self.id) };
        };
        let part = View::range(range.buffer, range.offset, range.size);
        let rest = contents.buffer(range.buffer).map_or(u64::MAX, |buffer| buffer.size.saturating_sub(range.offset));
        let size = part.size.map(|size| size.min(rest));
        View { id: self.id, format: Format::from_gl_internal(format.0), size, ..part }
    }

    /// What a sampler sees.
    pub fn view(&self, contents: &Contents) -> View {
        let whole = self.whole(contents);
        let (base, last) = self.levels().into_inner();
        let (base, mips) = match self.storage {
            Storage::Buffer { .. } => return whole,
            Storage::Mutable(ref mips) => (base, mips.usable(self.target, base..=last).max(1)),
            // GL clamps both to the levels that an immutable texture has.
            Storage::Immutable { levels, .. } => {
                let smallest = whole.mips.unwrap_or(levels).saturating_sub(1);
                let base = base.min(smallest);
                (base, last.clamp(base, smallest) - base + 1)
            }
        };
        let format = self.internal_format().and_then(|format| Format::from_gl_internal(format.0));
        // `contents` has the format that the texture starts the frame with.
        let is_new = |format: &Format| contents.texture(self.id).is_some_and(|it| it.format != Some(*format));
        View {
            format: whole.format.or(format.filter(is_new)),
            mip: whole.mip.saturating_add(base),
            mips: Some(mips),
            aspect: format.map_or(Aspect::All, |format| self.aspect(format)),
            swizzle: self.swizzle(),
            ..whole
        }
    }

    /// The program's own swizzle, over that of a legacy format.
    fn swizzle(&self) -> Swizzle {
        let under = self.internal_format().and_then(LegacyFormat::of).map_or(gl::UNSWIZZLED, |legacy| legacy.swizzle);
        Swizzle(gl::SWIZZLES.map(|name| match gl::swizzled(self.parameter(name).as_symbol(), under) {
            GLenum::GL_RED => SwizzleSource::Red,
            GLenum::GL_GREEN => SwizzleSource::Green,
            GLenum::GL_BLUE => SwizzleSource::Blue,
            GLenum::GL_ALPHA => SwizzleSource::Alpha,
            GLenum::GL_ONE => SwizzleSource::One,
            _ => SwizzleSource::Zero,
        }))
    }

    /// What an image unit sees. A texture that has no layers ignores the unit's.
    pub fn image(&self, contents: &Contents, unit: &ImageUnit) -> View {
        let whole = self.whole(contents);
        let format = Format::from_gl_internal(unit.format.0).or(whole.format);
        let Some(dimension) = whole.dimension else { return View { format, ..whole } };
        let mip = View { format, mip: whole.mip.saturating_add(unit.level), mips: Some(1), ..whole };
        let of_layer = match dimension {
            Dimension::D1 | Dimension::D2 | Dimension::Rectangle => return mip,
            Dimension::D1Array => Dimension::D1,
            Dimension::D2Array | Dimension::D3 | Dimension::Cube | Dimension::CubeArray => Dimension::D2,
        };
        let Some(layer) = unit.layer else { return mip };
        View { layer: mip.layer.saturating_add(layer), layers: Some(1), dimension: Some(of_layer), ..mip }
    }
}
