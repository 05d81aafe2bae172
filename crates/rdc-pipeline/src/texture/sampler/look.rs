//! The texels behind one lane's lookup, for a debugger. It takes the steps of filtering, and lists what they would read.

use rdc_core::{contents::Aspect, state::Sampling};

use super::{
    Lookup, Sampler,
    address::{self, Axis, OUTSIDE, Request},
    choose_decoding, cube,
    filter::Point,
    level,
};
use crate::{
    Descriptor, Lanes, Storage,
    texture::{Part, Texels, Texture, TextureView, access::fetch, side_at, source::Source},
};

/// What one sample, fetch or store touches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    pub aspect: Aspect,
    /// Counted from the texture's largest mip. A fraction blends two.
    pub level: f32,
    /// The heaviest first. A border is not among them.
    pub taps: Vec<Tap>,
}

/// A texel, and its share of a result. Its mip and layer are the texture's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tap {
    pub mip: u32,
    pub layer: u32,
    /// `None` unless the texture has several.
    pub sample: Option<u32>,
    /// In rows as they are stored.
    pub pixel: [u32; 2],
    /// That of its image.
    pub height: u32,
    pub weight: f32,
    /// As a fetch would give them.
    pub words: [u32; 4],
}

/// A texel of a view.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    coordinates: [u32; 3],
    mip: u32,
    sample: u32,
}

impl Descriptor {
    /// `None` if it holds no texture.
    pub fn look_at_sample(&self, sampling: &Sampling, lookup: &Lookup, lane: usize, storage: &Storage) -> Option<Look> {
        let ((_, texture), (view, mut source)) = self.viewed(storage).zip(self.source(storage))?;
        choose_decoding(&mut source, sampling);
        let sampler = Sampler::new(&source, view, sampling, lookup);
        let mut survey = Survey { sampler: &sampler, lane, level: 0.0, places: Vec::new() };
        sampler.at_point(|point| survey.add_probes(point));
        Some(Look::new(texture, view, &source, survey.level, &survey.places))
    }

    /// `None` if it holds no texture.
    pub fn look_at_texel(&self, texels: &Texels, lane: usize, storage: &Storage) -> Option<Look> {
        let ((_, texture), (view, source)) = self.viewed(storage).zip(self.source(storage))?;
        let coordinates = texels.coordinates.map(|lanes| lanes[lane]);
        let place = Place { coordinates, mip: texels.mip[lane], sample: texels.sample[lane] };
        Some(Look::new(texture, view, &source, place.mip as f32, &[(place, 1.0)]))
    }
}

impl Look {
    fn new(texture: &Texture, view: &TextureView, source: &Source, level: f32, places: &[(Place, f32)]) -> Self {
        let mut taps: Vec<_> = places.iter().filter_map(|&(place, weight)| tap(view, source, place, weight)).collect();
        taps.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        let aspect = match texture.viewed_part(view.aspect, view.format) {
            Part::Colour(_) => Aspect::All,
            Part::Depth => Aspect::Depth,
            Part::Stencil => Aspect::Stencil,
        };
        Self { aspect, level: level + source.first_mip as f32, taps }
    }
}

/// `None` for a place that is outside the view.
fn tap(view: &TextureView, source: &Source, Place { coordinates, mip, sample }: Place, weight: f32) -> Option<Tap> {
    let [x, y, layer] = coordinates;
    let [width, height, depth] = source.extent.map(|side| side_at(side, mip));
    let layers = if source.is_volume { depth } else { source.extent[2] };
    let samples = source.plane.samples;
    if x >= width || y >= height || layer >= layers || mip >= source.mips || sample >= samples {
        return None;
    }
    let lanes = coordinates.map(Lanes::splat);
    let texels = Texels { coordinates: lanes.each_ref(), mip: &Lanes::splat(mip), sample: &Lanes::splat(sample) };
    let mut words = [Lanes::ZERO; 4];
    fetch(source, view.swizzle, &texels, 1, &mut words);
    Some(Tap {
        mip: mip + source.first_mip,
        layer: layer + source.first_layer,
        sample: (samples > 1).then_some(sample),
        pixel: [x, y],
        height,
        weight,
        words: words.map(|lanes| lanes[0]),
    })
}

/// Sums the weight of each texel that one lane filters.
struct Survey<'a> {
    sampler: &'a Sampler<'a>,
    lane: usize,
    /// Counted from the view's first mip.
    level: f32,
    places: Vec<(Place, f32)>,
}

impl Survey<'_> {
    fn add_probes(&mut self, centre: &Point) {
        let Self { sampler, lane, .. } = *self;
        if sampler.lookup.gather.is_some() {
            return self.add_mip(centre, 0, true, 1.0);
        }
        let mut probes = None;
        let detail = level::choose(sampler, &mut probes);
        let is_minified = detail.minified >> lane & 1 != 0;
        let is_linear =
            sampler.is_linear(if is_minified { sampler.sampling.min_filter } else { sampler.sampling.mag_filter });
        let coarser = detail.weight.float(lane);
        self.level = detail.mips[0][lane] as f32 + coarser;

        let has_probe = |&probe: &u32| probes.as_ref().is_some_and(|probes| probes.beyond(probe) >> lane & 1 != 0);
        let count = (0..).take_while(has_probe).count().max(1) as u32;
        for probe in 0..count {
            let moved = probes.as_ref().map(|probes| probes.coordinates(centre.coordinates, probe));
            let point = moved.as_ref().map_or(*centre, |[s, t]| Point { coordinates: [s, t, &Lanes::ZERO], ..*centre });
            for (mips, weight) in detail.mips.iter().zip([1.0 - coarser, coarser]) {
                self.add_mip(&point, mips[lane], is_linear, weight / count as f32);
            }
        }
    }

    fn add_mip(&mut self, point: &Point, mip: u32, is_linear: bool, weight: f32) {
        let [columns, rows, layers] = [0, 1, 2].map(|axis| self.ends(point, axis, mip, is_linear));
        for (layer, layer_weight) in layers {
            let mut corners = [0, 1, 2, 3].map(|tap| {
                let ends = [tap % 2, tap / 2];
                let ((x, across), (y, down)) = (columns[ends[0]], rows[ends[1]]);
                (self.over_seam([x, y, layer], ends, mip), weight * layer_weight * across * down)
            });
            // At a cube's corner, the other three texels stand for the fourth.
            if let Some(&(_, lost)) = corners.iter().find(|(texel, _)| texel[0] == OUTSIDE)
                && self.sampler.is_seamless()
            {
                corners.iter_mut().for_each(|(_, weight)| *weight += lost / 3.0);
            }
            for (coordinates, weight) in corners.into_iter().filter(|&(_, weight)| weight > 0.0) {
                let place = Place { coordinates, mip, sample: 0 };
                match self.places.iter_mut().find(|(known, _)| *known == place) {
                    Some((_, sum)) => *sum += weight,
                    None => self.places.push((place, weight)),
                }
            }
        }
    }

    /// The two texels along an axis, and their weights. The third axis of a flat image has its layer.
    fn ends(&self, point: &Point, axis: usize, mip: u32, is_linear: bool) -> [(u32, f32); 2] {
        let Self { sampler, lane, .. } = *self;
        if axis >= sampler.axes {
            return [(if axis == 2 { point.layers[lane] } else { 0 }, 1.0), (0, 0.0)];
        }
        let request = Request {
            coordinates: point.coordinates[axis],
            sides: &Lanes::splat(sampler.source.side(axis, mip).to_bits()),
            offsets: sampler.lookup.offset.map_or(&Lanes::ZERO, |offsets| offsets[axis]),
            is_linear: is_linear.then_some(&const { Lanes::splat(u32::MAX) }),
            mode: sampler.address_mode(axis, is_linear),
            is_unnormalised: sampler.is_unnormalised,
        };
        let mut found = Axis::FIRST_TEXEL;
        address::locate(&request, &mut found);
        let second = if sampler.lookup.gather.is_some() { 0.5 } else { found.weight.float(lane) };
        [(found.texels[0][lane], 1.0 - second), (found.texels[1][lane], second)]
    }

    /// Finds on a cube's next face a texel that is over one edge. `ends` says which end of each axis it is.
    fn over_seam(&self, [x, y, layer]: [u32; 3], ends: [usize; 2], mip: u32) -> [u32; 3] {
        if !self.sampler.is_seamless() || (x == OUTSIDE) == (y == OUTSIDE) {
            return [x, y, layer];
        }
        let side = side_at(self.sampler.source.extent[0], mip);
        let axis = usize::from(y == OUTSIDE);
        let mut texel = [x, y];
        if ends[axis] == 1 {
            texel[axis] = side;
        }
        let (face, [x, y]) = cube::across_seam(layer % 6, texel, side);
        [x, y, layer - layer % 6 + face]
    }
}
