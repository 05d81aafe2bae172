//! Reads and combines the texels of one mip.

use rdc_core::state::{AddressMode, CompareOp, Reduction};

use super::{
    Sampler,
    address::{self, Axis, Request},
    footprint::{self, Footprint, Images},
};
use crate::{
    LANES, Lanes, Mask, lanes_of,
    texture::{
        codec::{Encoding, Field, NOWHERE, unpack},
        source::Source,
        vector::{at_least, at_most, clamp, mask_where, to_float},
    },
    vectorised,
};

/// The taps in the order in which a gather gives them.
const GATHER_ORDER: [usize; 4] = [2, 3, 1, 0];

#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub coordinates: [&'a Lanes; 3],
    /// Integers, counted from the view's first.
    pub layers: &'a Lanes,
}

/// `linear` has the lanes that blend neighbouring texels.
pub fn mip(sampler: &Sampler, point: &Point, mips: &Lanes, linear: Mask, mask: Mask, out: &mut [Lanes; 4]) {
    let some_lanes;
    let is_linear = match linear & mask {
        0 => None,
        all if all == mask => Some(&const { Lanes::splat(u32::MAX) }),
        _ => {
            some_lanes = Lanes::from_fn(|lane| (linear >> lane & 1).wrapping_neg() as u32);
            Some(&some_lanes)
        }
    };
    let locate = |axis: usize, sides: &Lanes, out: &mut Axis| {
        let request = Request {
            coordinates: point.coordinates[axis],
            sides,
            offsets: sampler.lookup.offset.map_or(&Lanes::ZERO, |offsets| offsets[axis]),
            is_linear,
            mode: sampler.address_mode(axis, is_linear.is_some()),
            is_unnormalised: sampler.is_unnormalised,
        };
        address::locate(&request, out);
    };
    let widths = sides(sampler.source, 0, mips);
    let mut axes = [Axis::FIRST_TEXEL; 2];
    locate(0, &widths, &mut axes[0]);
    if sampler.axes > 1 {
        locate(1, &sides(sampler.source, 1, mips), &mut axes[1]);
    }

    // Where every lane is at a texel's centre, as when a picture is copied, one tap will do.
    let needs_all_taps = sampler.lookup.gather.is_some() || sampler.is_seamless();
    let blends = is_linear.is_some() && (needs_all_taps || weighted(&axes[0].weight, &axes[1].weight) & mask != 0);
    let image = |layers: &Lanes, mask: Mask, out: &mut [Lanes; 4]| {
        let images = Images { mips, layers, widths: &widths };
        if blends { bilinear(sampler, &images, &axes, mask, out) } else { nearest(sampler, &images, &axes, mask, out) }
    };
    if sampler.axes < 3 {
        return image(point.layers, mask, out);
    }

    let mut slices = Axis::FIRST_TEXEL;
    locate(2, &sides(sampler.source, 2, mips), &mut slices);
    image(&slices.texels[0], mask, out);
    let between = weighted(&slices.weight, &slices.weight) & mask;
    if between != 0 {
        let mut further = [Lanes::ZERO; 4];
        image(&slices.texels[1], between, &mut further);
        sampler.mix(out, &further, &slices.weight);
    }
}

vectorised! {
    fn sides(source: &Source, axis: usize, mips: &Lanes) -> Lanes {
        Lanes::from_floats(|lane| source.side(axis, mips[lane]))
    }
}

vectorised! {
    /// The lanes where either weight is not zero.
    fn weighted(across: &Lanes, down: &Lanes) -> Mask {
        mask_where(|lane| across[lane] | down[lane] != 0)
    }
}

fn nearest(sampler: &Sampler, images: &Images, axes: &[Axis; 2], mask: Mask, out: &mut [Lanes; 4]) {
    let footprint = footprint::locate::<1>(sampler.source, images, axes);
    let outside = outside(sampler, &footprint, mask);
    let mut words = [Lanes::ZERO];
    let mut gathered = None;
    for (field, out) in sampler.fields.iter().zip(out) {
        let Some(field) = *field else { continue };
        if gathered.replace(field.word) != Some(field.word) {
            sampler.source.gather(&footprint.keys, &footprint.offsets, field.word.into(), mask, &mut words);
        }
        unpack(field, &words[0], out);
        if outside != 0 {
            put_border(sampler.border(field), &footprint.offsets[0], out);
        }
        compare(sampler, out);
    }
}

fn bilinear(sampler: &Sampler, images: &Images, axes: &[Axis; 2], mask: Mask, out: &mut [Lanes; 4]) {
    let Sampler { source, sampling, lookup, .. } = *sampler;
    let mut footprint = footprint::locate::<4>(source, images, axes);
    let mut outside = outside(sampler, &footprint, mask);
    let seams;
    let mut crossings: &[_] = &[];
    if outside != 0 && sampler.is_seamless() {
        seams = footprint.cross_seams(sampler, images, axes, outside);
        crossings = &seams;
        outside &= footprint::outside(&footprint);
    }

    let [across, down] = [&axes[0].weight, &axes[1].weight];
    let is_plain = outside == 0 && lookup.reference.is_none() && lookup.gather.is_none();
    let mut words = [Lanes::ZERO; 4];
    let mut gathered = None;
    for (channel, field) in sampler.fields.iter().enumerate() {
        let Some(field) = *field else { continue };
        if gathered.replace(field.word) != Some(field.word) {
            source.gather(&footprint.keys, &footprint.offsets, field.word.into(), mask, &mut words);
            crossings
                .iter()
                .zip(&mut words)
                .for_each(|(crossing, words)| crossing.gather(source, field.word.into(), words));
        }
        if is_plain && field.encoding == Encoding::Unorm && sampling.reduction == Reduction::Average {
            blend_fractions(field, &words, across, down, &mut out[channel]);
            continue;
        }

        let mut unpacked;
        let values = if field.is_whole_word() {
            gathered = None;
            &mut words
        } else {
            unpacked = [Lanes::ZERO; 4];
            words.iter().zip(&mut unpacked).for_each(|(words, values)| unpack(field, words, values));
            &mut unpacked
        };
        for (offsets, values) in footprint.offsets.iter().zip(values.iter_mut()) {
            if outside != 0 && !sampler.is_seamless() {
                put_border(sampler.border(field), offsets, values);
            }
            compare(sampler, values);
        }
        if sampler.is_seamless() {
            fill_corners(&footprint, outside, source.codec.is_integer, values);
        }
        if lookup.gather.is_some() {
            *out = GATHER_ORDER.map(|tap| values[tap]);
        } else {
            combine(sampling.reduction, values, across, down, &mut out[channel]);
        }
    }
}

fn outside<const TAPS: usize>(sampler: &Sampler, footprint: &Footprint<TAPS>, mask: Mask) -> Mask {
    let has_border = |axis| matches!(sampler.address_mode(axis, true), AddressMode::ClampToBorder | AddressMode::Clamp);
    if (0..sampler.axes).any(has_border) { footprint::outside(footprint) & mask } else { 0 }
}

/// Three texels meet at a cube's corner, and their average stands for the fourth.
fn fill_corners(footprint: &Footprint<4>, corners: Mask, is_integer: bool, values: &mut [Lanes; 4]) {
    for lane in lanes_of(corners) {
        let Some(corner) = (0..4).find(|&tap| footprint.offsets[tap][lane] == NOWHERE) else { continue };
        let sum: f32 = (1..4).map(|other| values[corner ^ other].float(lane)).sum();
        values[corner][lane] = if is_integer { values[corner ^ 3][lane] } else { (sum / 3.0).to_bits() };
    }
}

vectorised! {
    fn put_border(border: u32, offsets: &Lanes, values: &mut Lanes) {
        *values = Lanes::from_fn(|lane| if offsets[lane] == NOWHERE { border } else { values[lane] });
    }
}

/// Replaces depths with the outcomes of their tests, if the lookup has any.
#[inline]
fn compare(sampler: &Sampler, depths: &mut Lanes) {
    if let Some(references) = sampler.lookup.reference.filter(|_| sampler.sampling.compares) {
        test(sampler.sampling.compare_op, references, sampler.has_fractional_depth(), depths);
    }
}

vectorised! {
    fn test(operation: CompareOp, references: &Lanes, is_clamped: bool, depths: &mut Lanes) {
        use CompareOp::{Always, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let outcome = |passes: bool| f32::from(u8::from(passes)).to_bits();
        let if_less = outcome(matches!(operation, Less | LessOrEqual | NotEqual | Always));
        let if_equal = outcome(matches!(operation, Equal | LessOrEqual | GreaterOrEqual | Always));
        let if_greater = outcome(matches!(operation, Greater | GreaterOrEqual | NotEqual | Always));
        let [least, most] = if is_clamped { [0.0, 1.0] } else { [f32::NEG_INFINITY, f32::INFINITY] };
        for lane in 0..LANES {
            let (reference, depth) = (clamp(references.float(lane), least, most), depths.float(lane));
            let unless_less = if reference == depth { if_equal } else { if_greater };
            depths[lane] = if reference < depth { if_less } else { unless_less };
        }
    }
}

#[inline(always)]
fn lerp(first: f32, second: f32, weight: f32) -> f32 {
    first + (second - first) * weight
}

/// A value with no weight has no part in the result, even if it is infinite, or was never read.
#[inline(always)]
fn reduce(reduction: Reduction, first: f32, second: f32, weight: f32) -> f32 {
    let both = match reduction {
        Reduction::Min => at_most(first, second),
        Reduction::Max => at_least(first, second),
        _ => lerp(first, second, weight),
    };
    if weight == 0.0 { first } else { both }
}

vectorised! {
    /// The common case, in one pass. The sums of whole steps are scaled once.
    fn blend_fractions(field: Field, words: &[Lanes; 4], across: &Lanes, down: &Lanes, out: &mut Lanes) {
        out.set_floats(|lane| {
            let steps = |tap: usize| to_float(field.unsigned(words[tap][lane]));
            let first_row = lerp(steps(0), steps(1), across.float(lane));
            let second_row = lerp(steps(2), steps(3), across.float(lane));
            lerp(first_row, second_row, down.float(lane)) * field.step()
        });
    }
}

vectorised! {
    fn combine(reduction: Reduction, values: &[Lanes; 4], across: &Lanes, down: &Lanes, out: &mut Lanes) {
        let combined = |reduction, lane| {
            let row = |first: usize| reduce(reduction, values[first].float(lane), values[first + 1].float(lane), across.float(lane));
            reduce(reduction, row(0), row(2), down.float(lane))
        };
        match reduction {
            Reduction::Average => out.set_floats(|lane| combined(Reduction::Average, lane)),
            _ => out.set_floats(|lane| combined(reduction, lane)),
        }
    }
}

vectorised! {
    pub fn mix(reduction: Reduction, values: &mut Lanes, other: &Lanes, weight: &Lanes) {
        let mixed = |reduction, lane| reduce(reduction, values.float(lane), other.float(lane), weight.float(lane));
        *values = match reduction {
            Reduction::Average => Lanes::from_floats(|lane| mixed(Reduction::Average, lane)),
            _ => Lanes::from_floats(|lane| mixed(reduction, lane)),
        };
    }
}
