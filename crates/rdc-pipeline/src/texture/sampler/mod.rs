//! Filtered reads, in stages over all lanes at once.
//!
//! ```text
//! cube: direction -> face     level: gradients -> mips and probes     address: coordinates -> texels     filter
//! ```
//!
//! Where the specifications leave a choice, it is the one that Mesa's software drivers make.

mod address;
mod cube;
mod filter;
mod footprint;
mod level;
mod look;
mod minification;
mod video;
mod weighing;

use rdc_core::{
    contents::Dimension,
    format::{Format, Numeric},
    state::{Filter, Sampling},
};

use self::{
    filter::Point,
    level::{Detail, Probes},
};
pub use self::{
    look::{Look, Tap},
    minification::Minification,
};
use super::{
    TextureView,
    codec::Field,
    source::{Origin, Source},
    vector::{clamp, to_float, to_integer},
};
use crate::{Descriptor, Lanes, Mask, Storage, vectorised};

/// The operands of [`rdc_shader::ir::Sample`]. Implicit levels are worked out from the quads of `coordinates`.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub dimension: Dimension,
    pub coordinates: [&'a Lanes; 3],
    pub layer: &'a Lanes,
    pub level: Level<'a>,
    pub offset: Option<[&'a Lanes; 3]>,
    pub reference: Option<&'a Lanes>,
    pub min_lod: Option<&'a Lanes>,
    pub gather: Option<u8>,
    /// A bit for each result that is used. The others can be left as they are.
    pub channels: u8,
}

#[derive(Clone, Copy)]
pub enum Level<'a> {
    Implicit,
    Bias(&'a Lanes),
    Explicit(&'a Lanes),
    Gradients { across: [&'a Lanes; 3], down: [&'a Lanes; 3] },
}

impl Descriptor {
    /// Lanes outside `mask` can hold anything, and can get anything.
    pub fn sample(&self, sampling: &Sampling, lookup: &Lookup, mask: Mask, storage: &Storage, out: &mut [Lanes; 4]) {
        if let Some(ycbcr) = &sampling.ycbcr
            && let Some((view, texture)) = self.viewed(storage)
        {
            *out = video::sample(texture, view, sampling, ycbcr, lookup, mask);
            video::convert(ycbcr, texture.shape.format, mask, out);
        } else if let Some((view, mut source)) = self.source(storage) {
            choose_decoding(&mut source, sampling);
            let sampler = Sampler::new(&source, view, sampling, lookup);
            if let Some(minification) = &self.minification {
                minification.count(&sampler, mask);
            }
            sampler.sample(mask, out);
        } else {
            self.read_nothing(out);
        }
    }

    /// The level that sampling would use, and the level of detail before it is clamped.
    pub fn level_of_detail(&self, sampling: &Sampling, lookup: &Lookup, storage: &Storage) -> [Lanes; 2] {
        let Some((view, source)) = self.source(storage) else { return [Lanes::ZERO; 2] };
        level::query(&Sampler::new(&source, view, sampling, lookup))
    }
}

#[inline]
fn choose_decoding(source: &mut Source, sampling: &Sampling) {
    if !sampling.decodes_srgb && source.codec.format.is_srgb() {
        // A format that has a codec as sRGB has one as plain fractions.
        source.read_as(Format { numeric: Numeric::Unorm, ..source.codec.format }).ok();
    }
}

/// One lookup in one view.
struct Sampler<'a> {
    source: &'a Source<'a>,
    sampling: &'a Sampling,
    lookup: &'a Lookup<'a>,
    origins: [Origin; 4],
    /// The fields that are filtered, for each result that is used.
    fields: [Option<Field>; 4],
    /// Counted from the view's first mip.
    min_level: f32,
    /// 1, 2 or 3. A cube's faces have two.
    axes: usize,
    is_cube: bool,
    is_unnormalised: bool,
}

impl<'a> Sampler<'a> {
    fn new(source: &'a Source<'a>, view: &TextureView, sampling: &'a Sampling, lookup: &'a Lookup<'a>) -> Self {
        let mut origins = source.swizzled(view.swizzle);
        let mut used = lookup.channels;
        if lookup.reference.is_some() {
            origins = source.swizzled(Default::default());
            used = 1;
        } else if let Some(channel) = lookup.gather {
            origins[0] = origins[usize::from(channel % 4)];
            used = 1;
        }
        let fields = std::array::from_fn(|channel| match origins[channel] {
            Origin::Field(field) if used >> channel & 1 != 0 => Some(field),
            _ => None,
        });
        let axes = match lookup.dimension {
            Dimension::D1 | Dimension::D1Array => 1,
            Dimension::D3 => 3,
            _ => 2,
        };
        Self {
            source,
            sampling,
            lookup,
            origins,
            fields,
            min_level: view.min_lod - to_float(source.first_mip),
            axes,
            is_cube: matches!(lookup.dimension, Dimension::Cube | Dimension::CubeArray),
            is_unnormalised: sampling.is_unnormalised || lookup.dimension == Dimension::Rectangle,
        }
    }

    fn sample(&self, mask: Mask, out: &mut [Lanes; 4]) {
        if self.fields.iter().any(Option::is_some) {
            self.at_point(|point| self.filter(point, mask, out));
        }
        let is_one_value = self.lookup.reference.is_some() && self.lookup.gather.is_none();
        match self.origins[0] {
            Origin::Constant(word) if is_one_value || self.lookup.gather.is_some() => out.fill(Lanes::splat(word)),
            _ if is_one_value => {
                let [first, others @ ..] = out;
                others.fill(*first);
            }
            _ if self.lookup.gather.is_some() => {}
            _ => {
                for (origin, out) in self.origins.iter().zip(out) {
                    if let Origin::Constant(word) = origin {
                        *out = Lanes::splat(*word);
                    }
                }
            }
        }
    }

    /// Finds each lane's layer, and its place there.
    #[inline(always)]
    fn at_point(&self, read: impl FnOnce(&Point)) {
        let (layers, faces);
        let mut point = Point { coordinates: self.lookup.coordinates, layers: &Lanes::ZERO };
        if matches!(self.lookup.dimension, Dimension::D1Array | Dimension::D2Array | Dimension::CubeArray) {
            layers = nearest_layers(self.lookup.layer, self.source.extent[2], if self.is_cube { 6 } else { 1 });
            point.layers = &layers;
        }
        if self.is_cube {
            faces = cube::project(self.lookup.coordinates, point.layers);
            point = Point { coordinates: [&faces.s, &faces.t, &Lanes::ZERO], layers: &faces.layers };
        }
        read(&point);
    }

    fn is_linear(&self, filter: Filter) -> bool {
        filter != Filter::Nearest && !self.source.codec.is_integer
    }

    fn filter(&self, point: &Point, mask: Mask, out: &mut [Lanes; 4]) {
        let linear_under = |filter| if self.is_linear(filter) { mask } else { 0 };
        let if_minified = linear_under(self.sampling.min_filter);
        let if_magnified = linear_under(self.sampling.mag_filter);
        let has_one_mip = self.source.mips == 1 || self.sampling.mip_filter.is_none();
        if self.lookup.gather.is_some() {
            return filter::mip(self, point, &Lanes::ZERO, mask, mask, out);
        }
        if has_one_mip && if_minified == if_magnified && self.max_anisotropy().is_none() {
            return filter::mip(self, point, &Lanes::ZERO, if_minified, mask, out);
        }

        let mut probes = None;
        let detail = level::choose(self, &mut probes);
        let linear = if_minified & detail.minified | if_magnified & !detail.minified;
        match &probes {
            Some(probes) if probes.beyond(1) & mask != 0 => self.average(point, &detail, probes, linear, mask, out),
            _ => self.blend_mips(point, &detail, linear, mask, out),
        }
    }

    fn blend_mips(&self, point: &Point, detail: &Detail, linear: Mask, mask: Mask, out: &mut [Lanes; 4]) {
        filter::mip(self, point, &detail.mips[0], linear, mask, out);
        if detail.blended & mask != 0 {
            let mut coarser = [Lanes::ZERO; 4];
            filter::mip(self, point, &detail.mips[1], linear, detail.blended & mask, &mut coarser);
            self.mix(out, &coarser, &detail.weight);
        }
    }

    /// Anisotropic filtering.
    fn average(
        &self,
        centre: &Point,
        detail: &Detail,
        probes: &Probes,
        linear: Mask,
        mask: Mask,
        out: &mut [Lanes; 4],
    ) {
        let mut probed = [Lanes::ZERO; 4];
        for probe in 0.. {
            let mask = mask & probes.beyond(probe);
            if mask == 0 {
                break;
            }
            let [s, t] = probes.coordinates(centre.coordinates, probe);
            let point = Point { coordinates: [&s, &t, &Lanes::ZERO], ..*centre };
            if probe == 0 {
                self.blend_mips(&point, detail, linear, mask, out);
            } else {
                self.blend_mips(&point, detail, linear, mask, &mut probed);
                self.mix(out, &probed, &probes.weight(probe));
            }
        }
    }

    fn mix(&self, out: &mut [Lanes; 4], other: &[Lanes; 4], weight: &Lanes) {
        for channel in (0..4).filter(|&channel| self.fields[channel].is_some()) {
            weighing::mix(self.sampling.reduction, &mut out[channel], &other[channel], weight);
        }
    }

    /// `None` where filtering is not anisotropic, as it is only for flat images with gradients.
    fn max_anisotropy(&self) -> Option<f32> {
        let most = self.sampling.max_anisotropy.filter(|&most| most > 1.0)?;
        let is_flat = self.axes == 2 && !self.is_cube && !self.is_unnormalised;
        let has_gradients = !matches!(self.lookup.level, Level::Explicit(_));
        (is_flat && has_gradients && !self.source.codec.is_integer).then_some(most.min(super::limits::ANISOTROPY))
    }
}

vectorised! {
    /// The first layer of each lane's element, in an array whose elements have `stride` layers.
    fn nearest_layers(elements: &Lanes, layers: u32, stride: u32) -> Lanes {
        let last = to_float((layers / stride).saturating_sub(1));
        Lanes::from_fn(|lane| to_integer(clamp(elements.float(lane), 0.0, last)).wrapping_mul(stride))
    }
}
