//! Blending with factors, in linear floats.

use rdc_core::{
    format::{Format, Numeric},
    state::{self, BlendFactor, BlendOp, TargetBlending},
};

use super::{
    advanced_blend,
    colour::{Scratch, Source},
};
use crate::{Error, LANES, Lanes, Result, texture::vector, vectorised};

const ALPHA: usize = 3;

pub struct Blender {
    colour: Equation,
    alpha: Equation,
    constant: [f32; 4],
    /// What a target of fractions holds. Sources are clamped to it first.
    range: Option<[f32; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Equation {
    source: BlendFactor,
    destination: BlendFactor,
    operation: BlendOp,
}

impl Equation {
    const REPLACE: Self = Self { source: BlendFactor::One, destination: BlendFactor::Zero, operation: BlendOp::Add };

    fn new(state: &state::Equation) -> Result<Self> {
        let equation =
            Self { source: state.source.value, destination: state.destination.value, operation: state.operation.value };
        match (equation.operation, [equation.source, equation.destination]) {
            (BlendOp::Unknown(number), _) => Err(Error::Unsupported(format!("blend operation {number}"))),
            (_, [BlendFactor::Unknown(number), _] | [_, BlendFactor::Unknown(number)]) => {
                Err(Error::Unsupported(format!("blend factor {number}")))
            }
            _ => Ok(equation),
        }
    }

    fn is_advanced(self) -> bool {
        use BlendOp::*;
        !matches!(self.operation, Add | Subtract | ReverseSubtract | Min | Max)
    }
}

impl Blender {
    /// `None` if the source only replaces the destination.
    pub fn new(state: &TargetBlending, constant: [f32; 4], format: Format) -> Result<Option<Self>> {
        let range = match format.numeric {
            Numeric::Unorm | Numeric::Srgb => Some([0.0, 1.0]),
            Numeric::Snorm => Some([-1.0, 1.0]),
            _ => None,
        };
        let constant = constant.map(|number| clamp(number, range));
        let blender =
            Self { colour: Equation::new(&state.colour)?, alpha: Equation::new(&state.alpha)?, constant, range };
        Ok(([blender.colour, blender.alpha] != [Equation::REPLACE; 2]).then_some(blender))
    }

    pub fn has_two_sources(&self) -> bool {
        use BlendFactor::*;
        let factors = [self.colour.source, self.colour.destination, self.alpha.source, self.alpha.destination];
        factors
            .iter()
            .any(|factor| matches!(factor, SecondColour | OneMinusSecondColour | SecondAlpha | OneMinusSecondAlpha))
    }
}

/// NaN becomes the least of a range.
#[inline(always)]
fn clamp(number: f32, range: Option<[f32; 2]>) -> f32 {
    range.map_or(number, |[least, greatest]| vector::clamp(number, least, greatest))
}

/// All that a factor can name.
struct Operands<'a> {
    blender: &'a Blender,
    source: [&'a Lanes; 4],
    second: [&'a Lanes; 4],
    destination: &'a [Lanes; 4],
}

impl Operands<'_> {
    /// A channel of a colour, times its factor. With a factor of zero, even NaN gives zero.
    #[inline(always)]
    fn weighted(&self, value: &Lanes, factor: BlendFactor, channel: usize) -> Lanes {
        use BlendFactor::*;
        let Self { blender, source, second, destination } = self;
        let named = match factor {
            SourceAlpha | OneMinusSourceAlpha | DestinationAlpha | OneMinusDestinationAlpha => ALPHA,
            ConstantAlpha | OneMinusConstantAlpha | SecondAlpha | OneMinusSecondAlpha => ALPHA,
            _ => channel,
        };
        let own;
        let weights = match factor {
            Zero => return Lanes::ZERO,
            SourceColour | OneMinusSourceColour | SourceAlpha | OneMinusSourceAlpha => source[named],
            DestinationColour | OneMinusDestinationColour | DestinationAlpha | OneMinusDestinationAlpha => {
                &destination[named]
            }
            ConstantColour | OneMinusConstantColour | ConstantAlpha | OneMinusConstantAlpha => {
                own = Lanes::splat(blender.constant[named].to_bits());
                &own
            }
            SecondColour | OneMinusSecondColour | SecondAlpha | OneMinusSecondAlpha => {
                own = Lanes::from_floats(|lane| clamp(second[named].float(lane), blender.range));
                &own
            }
            SourceAlphaSaturate if channel != ALPHA => {
                own = Lanes::from_floats(|lane| source[ALPHA].float(lane).min(1.0 - destination[ALPHA].float(lane)));
                &own
            }
            _ => return *value,
        };
        match factor {
            OneMinusSourceColour
            | OneMinusSourceAlpha
            | OneMinusDestinationColour
            | OneMinusDestinationAlpha
            | OneMinusConstantColour
            | OneMinusConstantAlpha
            | OneMinusSecondColour
            | OneMinusSecondAlpha => Lanes::from_floats(|lane| value.float(lane) * (1.0 - weights.float(lane))),
            _ => Lanes::from_floats(|lane| value.float(lane) * weights.float(lane)),
        }
    }

    #[inline(always)]
    fn blended(&self, channel: usize) -> Lanes {
        let equation = if channel == ALPHA { self.blender.alpha } else { self.blender.colour };
        let (source, destination) = (self.source[channel], &self.destination[channel]);
        match equation.operation {
            BlendOp::Min => return Lanes::from_floats(|lane| source.float(lane).min(destination.float(lane))),
            BlendOp::Max => return Lanes::from_floats(|lane| source.float(lane).max(destination.float(lane))),
            _ => {}
        }
        let source = self.weighted(source, equation.source, channel);
        let destination = self.weighted(destination, equation.destination, channel);
        match equation.operation {
            BlendOp::Subtract => Lanes::from_floats(|lane| source.float(lane) - destination.float(lane)),
            BlendOp::ReverseSubtract => Lanes::from_floats(|lane| destination.float(lane) - source.float(lane)),
            _ => Lanes::from_floats(|lane| source.float(lane) + destination.float(lane)),
        }
    }
}

vectorised! {
    /// From `scratch.destination` to `scratch.blended`.
    pub fn blend(blender: &Blender, source: &Source, scratch: &mut Scratch) {
        let Scratch { destination, clamped, blended } = scratch;
        let mut colour = source.colour;
        if let Some(range) = blender.range {
            for (clamped, channel) in clamped.iter_mut().zip(colour) {
                *clamped = Lanes::from_floats(|lane| clamp(channel.float(lane), Some(range)));
            }
            colour = clamped.each_ref();
        }

        if blender.colour.is_advanced() {
            for lane in 0..LANES {
                let [source, destination] = [colour, destination.each_ref()].map(|colour| colour.map(|it| it.float(lane)));
                let result = advanced_blend::blend(blender.colour.operation, source, destination);
                blended.iter_mut().zip(result).for_each(|(channel, value)| channel[lane] = value.to_bits());
            }
            return;
        }
        let operands = Operands { blender, source: colour, second: source.second, destination };
        for (channel, blended) in blended.iter_mut().enumerate() {
            *blended = operands.blended(channel);
        }
    }
}
