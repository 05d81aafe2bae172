//! From gradients to mips, and to the probes of anisotropic filtering.

use rdc_core::state::Filter;
use rdc_shader::ir::Unary;

use super::{Level, Sampler, cube};
use crate::{
    LANES, Lanes, Mask,
    texture::vector::{ONE, at_least, clamp, mask_where, to_float, to_integer},
    vectorised,
};

/// The length of a footprint, in texels, below which it gets one probe.
const LEAST_PROBED: f32 = 0.25;

/// The change in each coordinate from one pixel to the next: across, then down.
pub type Gradients = [[Lanes; 3]; 2];

/// The mips that each lane reads, counted from the view's first.
pub struct Detail {
    pub mips: [Lanes; 2],
    /// That of the second mip.
    pub weight: Lanes,
    /// The lanes where that is not zero.
    pub blended: Mask,
    pub minified: Mask,
}

/// Evenly spaced places in a line through a pixel's footprint.
pub struct Probes {
    /// As floats.
    counts: Lanes,
    /// From each to the next.
    step: [Lanes; 2],
}

impl Probes {
    /// The lanes that have more than so many.
    pub fn beyond(&self, count: u32) -> Mask {
        exceeding(&self.counts, to_float(count))
    }

    pub fn coordinates(&self, centre: [&Lanes; 3], probe: u32) -> [Lanes; 2] {
        [0, 1].map(|axis| displace(centre[axis], &self.step[axis], &self.counts, to_float(probe)))
    }

    /// A probe's share of the average of itself and those before it.
    pub fn weight(&self, probe: u32) -> Lanes {
        let share = 1.0 / to_float(probe + 1);
        Lanes::from_floats(|lane| if self.counts.float(lane) > to_float(probe) { share } else { 0.0 })
    }
}

vectorised! {
    fn exceeding(floats: &Lanes, least: f32) -> Mask {
        mask_where(|lane| floats.float(lane) > least)
    }
}

vectorised! {
    fn displace(centre: &Lanes, step: &Lanes, counts: &Lanes, probe: f32) -> Lanes {
        Lanes::from_floats(|lane| centre.float(lane) + (probe + 0.5 - 0.5 * counts.float(lane)) * step.float(lane))
    }
}

vectorised! {
    /// Sets `probes` if filtering is anisotropic.
    pub fn choose(sampler: &Sampler, probes: &mut Option<Probes>) -> Detail {
        let lod = match sampler.lookup.level {
            Level::Explicit(lod) => *lod,
            _ => {
                // A float's bits are a logarithm that is exact at powers of two, and straight between them.
                let squares = squared_scale(sampler, probes);
                Lanes::from_floats(|lane| to_float(squares[lane].wrapping_sub(ONE)) * (0.5 / (1 << 23) as f32))
            }
        };
        let lod = clamped(sampler, &biased(sampler, lod));
        let levels = levels(sampler, &lod);
        let finer = Lanes::from_floats(|lane| levels.float(lane).floor());
        let weight = Lanes::from_floats(|lane| levels.float(lane) - finer.float(lane));
        let last = sampler.source.mips - 1;
        let first_mips = Lanes::from_fn(|lane| to_integer(finer.float(lane)));
        Detail {
            mips: [first_mips, Lanes::from_fn(|lane| first_mips[lane].wrapping_add(1).min(last))],
            weight,
            blended: mask_where(|lane| weight.float(lane) > 0.0),
            minified: mask_where(|lane| lod.float(lane) > 0.0),
        }
    }
}

vectorised! {
    /// The lanes whose pixel spans at least so many texels.
    pub fn spanning(sampler: &Sampler, texels: f32) -> Mask {
        let squares = squared_scale(sampler, &mut None);
        mask_where(|lane| squares.float(lane) >= texels * texels)
    }
}

/// The level that sampling would use, and the level of detail before it is clamped.
pub fn query(sampler: &Sampler) -> [Lanes; 2] {
    let squares = squared_scale(sampler, &mut None);
    let lod = biased(sampler, Lanes::from_floats(|lane| 0.5 * f32::from_bits(Unary::Log2.evaluate(squares[lane]))));
    [levels(sampler, &clamped(sampler, &lod)), lod]
}

#[inline(always)]
fn biased(sampler: &Sampler, lod: Lanes) -> Lanes {
    let own = if let Level::Bias(bias) = sampler.lookup.level { bias } else { &Lanes::ZERO };
    Lanes::from_floats(|lane| lod.float(lane) + own.float(lane) + sampler.sampling.lod_bias)
}

#[inline(always)]
fn clamped(sampler: &Sampler, lod: &Lanes) -> Lanes {
    let (least, most) = (sampler.sampling.min_lod, sampler.sampling.max_lod);
    let lod = Lanes::from_floats(|lane| clamp(lod.float(lane), least, at_least(most, least)));
    match sampler.lookup.min_lod {
        Some(least) => Lanes::from_floats(|lane| at_least(least.float(lane), lod.float(lane))),
        None => lod,
    }
}

/// Within the view's mips, and whole unless mips are blended.
#[inline(always)]
fn levels(sampler: &Sampler, lod: &Lanes) -> Lanes {
    let least = at_least(sampler.min_level, 0.0);
    let last = to_float(sampler.source.mips - 1);
    match sampler.sampling.mip_filter {
        None => Lanes::ZERO,
        Some(Filter::Linear) if !sampler.source.codec.is_integer => {
            Lanes::from_floats(|lane| clamp(lod.float(lane), least, last))
        }
        Some(_) => Lanes::from_floats(|lane| clamp(lod.float(lane), least, last).round_ties_even()),
    }
}

/// A quad's pixels share the differences from its first.
#[inline(always)]
fn differences(coordinate: &Lanes, neighbour: usize, out: &mut Lanes) {
    for (quad, out) in coordinate.as_chunks::<4>().0.iter().zip(out.as_chunks_mut::<4>().0) {
        *out = [(f32::from_bits(quad[neighbour]) - f32::from_bits(quad[0])).to_bits(); 4];
    }
}

/// The square of the number of texels that a pixel spans, or that one probe does.
#[inline(always)]
fn squared_scale(sampler: &Sampler, probes: &mut Option<Probes>) -> Lanes {
    let lookup = sampler.lookup;
    let mut gradients: Gradients = [[Lanes::ZERO; 3]; 2];
    for axis in 0..if sampler.is_cube { 3 } else { sampler.axes } {
        if let Level::Gradients { across, down } = lookup.level {
            gradients[0][axis] = *across[axis];
            gradients[1][axis] = *down[axis];
        } else {
            differences(lookup.coordinates[axis], 1, &mut gradients[0][axis]);
            differences(lookup.coordinates[axis], 2, &mut gradients[1][axis]);
        }
    }
    if sampler.is_cube {
        cube::project_gradients(lookup.coordinates, &mut gradients);
    }

    let sides = sampler.source.extent.map(|side| if sampler.is_unnormalised { 1.0 } else { to_float(side) });
    let [across, down] = &gradients;
    if let Some(most) = sampler.max_anisotropy() {
        let probes = probes.insert(Probes { counts: Lanes::ZERO, step: [Lanes::ZERO; 2] });
        return plan_probes(&gradients, sides, most, probes);
    }
    Lanes::from_floats(|lane| at_least(dot(across, across, sides, lane), dot(down, down, sides, lane)))
}

/// Of two gradients, in texels.
#[inline(always)]
fn dot(left: &[Lanes; 3], right: &[Lanes; 3], sides: [f32; 3], lane: usize) -> f32 {
    let product = |axis: usize| (left[axis].float(lane) * sides[axis]) * (right[axis].float(lane) * sides[axis]);
    product(0) + product(1) + product(2)
}

/// A pixel's footprint is an ellipse, whose squared axes are the eigenvalues of the gradients' products.
#[inline(always)]
fn plan_probes([across, down]: &Gradients, sides: [f32; 3], most: f32, probes: &mut Probes) -> Lanes {
    let mut squares = Lanes::ZERO;
    for lane in 0..LANES {
        let of_across = dot(across, across, sides, lane);
        let of_down = dot(down, down, sides, lane);
        let skew = dot(across, down, sides, lane);
        let half_difference = 0.5 * (of_across - of_down);
        let spread = (half_difference * half_difference + skew * skew).sqrt();
        let major = 0.5 * (of_across + of_down) + spread;
        let minor = at_least(major - 2.0 * spread, major / (most * most));
        squares[lane] = minor.to_bits();

        // Within so little of a texel, probes would add nothing.
        let ratio = if major > LEAST_PROBED * LEAST_PROBED { (major / minor).sqrt() } else { 1.0 };
        let count = clamp(ratio.ceil(), 1.0, most.ceil());
        probes.counts[lane] = count.to_bits();

        // Like lavapipe's, the probes run down the screen unless the footprint's major axis lies straight across it.
        let runs_across = (half_difference > 0.0) & (skew.abs() < 1e-6);
        for axis in 0..2 {
            let gradient = if runs_across { across[axis].float(lane) } else { down[axis].float(lane) };
            let step = gradient / (count + 1.0);
            probes.step[axis][lane] = if count > 1.0 { step.to_bits() } else { 0 };
        }
    }
    squares
}
