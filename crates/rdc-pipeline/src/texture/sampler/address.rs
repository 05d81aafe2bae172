//! From a coordinate to the two texels that lie on either side of it.

use rdc_core::state::AddressMode;

use crate::{
    LANES, Lanes,
    texture::vector::{at_least, at_most, clamp, to_float, to_integer},
    vectorised,
};

/// The steps in a weight, as on a GPU. A place that is nearly a texel's centre reads that texel alone.
const SUBTEXELS: f32 = 256.0;
/// Further out, whole texels can no longer be wrapped exactly.
const REACH: f32 = (1 << 21) as f32;
/// The texel that stands for the border.
pub const OUTSIDE: u32 = u32::MAX;

pub struct Axis {
    /// The second is not set where the nearest is taken.
    pub texels: [Lanes; 2],
    /// That of the second.
    pub weight: Lanes,
}

impl Axis {
    pub const FIRST_TEXEL: Self = Self { texels: [Lanes::ZERO; 2], weight: Lanes::ZERO };
}

pub struct Request<'a> {
    pub coordinates: &'a Lanes,
    /// As floats.
    pub sides: &'a Lanes,
    pub offsets: &'a Lanes,
    /// All ones in the lanes that blend two texels. `None` if no lane does.
    pub is_linear: Option<&'a Lanes>,
    pub mode: AddressMode,
    pub is_unnormalised: bool,
}

vectorised! {
    pub fn locate(request: &Request, axis: &mut Axis) {
        let Request { coordinates, sides, offsets, mode, .. } = *request;
        let mut places = *coordinates;
        if !request.is_unnormalised {
            places.set_floats(|lane| coordinates.float(lane) * sides.float(lane));
        }
        if mode == AddressMode::Clamp {
            places = Lanes::from_floats(|lane| clamp(places.float(lane), 0.0, sides.float(lane).next_down()));
        }
        let place = |lane: usize| clamp(places.float(lane) + to_float(offsets[lane]), -REACH, REACH);

        let mut first = Lanes::ZERO;
        if let Some(is_linear) = request.is_linear {
            for lane in 0..LANES {
                let shifted = place(lane) - f32::from_bits((0.5 - 0.5 / SUBTEXELS).to_bits() & is_linear[lane]);
                let weight = ((shifted - shifted.floor()) * SUBTEXELS).floor() * (1.0 / SUBTEXELS);
                first[lane] = shifted.floor().to_bits();
                axis.weight[lane] = weight.to_bits() & is_linear[lane];
            }
        } else {
            first.set_floats(|lane| place(lane).floor());
        }

        let texels = &mut axis.texels[..1 + usize::from(request.is_linear.is_some())];
        match mode {
            AddressMode::Repeat => {
                wrap(&first, sides, &mut texels[..1], modulo);
                if let [first, second] = texels {
                    let next = |lane: usize| first[lane].wrapping_add(1);
                    second.set(|lane| if next(lane) == to_integer(sides.float(lane)) { 0 } else { next(lane) });
                }
            }
            AddressMode::MirroredRepeat => wrap(&first, sides, texels, |texel, side| {
                let turn = modulo(texel, 2.0 * side);
                at_most(turn, 2.0 * side - 1.0 - turn)
            }),
            AddressMode::MirrorClampToEdge => {
                wrap(&first, sides, texels, |texel, side| at_most(at_least(texel, -1.0 - texel), side - 1.0));
            }
            AddressMode::ClampToBorder | AddressMode::Clamp => {
                wrap(&first, sides, texels, |texel, side| if texel < side { at_least(texel, -1.0) } else { -1.0 });
            }
            _ => wrap(&first, sides, texels, |texel, side| clamp(texel, 0.0, side - 1.0)),
        }
    }
}

/// Half a texel is added so that rounding cannot carry the quotient over a whole number.
#[inline(always)]
fn modulo(texel: f32, period: f32) -> f32 {
    texel - ((texel + 0.5) / period).floor() * period
}

#[inline(always)]
fn wrap(first: &Lanes, sides: &Lanes, texels: &mut [Lanes], rule: impl Fn(f32, f32) -> f32) {
    for (texels, step) in texels.iter_mut().zip([0.0, 1.0]) {
        texels.set(|lane| to_integer(rule(first.float(lane) + step, sides.float(lane))));
    }
}
