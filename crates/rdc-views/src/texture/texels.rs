//! The exact values of a surface that is not compressed.

use rdc_core::format::{Channel, Field, Fields, Layout, Numeric, Value};

use super::{Error, Surface};

/// Finds one channel's value for any texel.
pub(super) struct Sampler<'a> {
    pub channel: Channel,
    fields: Fields,
    /// For even columns and for odd ones, which differ in a pair's green.
    field: [Field; 2],
    numeric: Numeric,
    bytes: &'a [u8],
    pitch: usize,
    /// How many texels across and down share one block.
    step: [u32; 2],
}

impl Sampler<'_> {
    pub fn bits(&self) -> u8 {
        self.field[0].bits
    }

    pub fn at(&self, x: u32, row: u32) -> Option<Value> {
        let start =
            (row / self.step[1]) as usize * self.pitch + (x / self.step[0]) as usize * self.fields.bytes() as usize;
        self.fields.value(self.field[x as usize % 2], self.numeric, self.bytes.get(start..)?)
    }
}

impl Surface<'_> {
    /// The channels of the texel that is `y` rows from the picture's top. There are none outside the picture.
    pub fn texel(&self, x: u32, y: u32) -> Result<Vec<(Channel, Value)>, Error> {
        let samplers = self.samplers()?;
        let inside = samplers.iter().filter(|_| x < self.width && y < self.height);
        Ok(inside.filter_map(|sampler| Some((sampler.channel, sampler.at(x, self.stored_row(y))?))).collect())
    }

    /// One for each channel, in the order in which they are shown.
    pub(super) fn samplers(&self) -> Result<Vec<Sampler<'_>>, Error> {
        let mut rest = self.checked_bytes()?;
        let mut planar = [Channel::Green, Channel::Blue, Channel::Red].into_iter();
        let mut samplers: Vec<Sampler> = Vec::new();
        for plane in self.format.planes() {
            let (Layout::Plain(fields) | Layout::Pairs(fields)) = plane.format.layout else {
                return Err(Error::Compressed(self.format));
            };
            let [width, height] = plane.size(self.width, self.height);
            let pitch = plane.format.row_bytes(width) as usize;
            let bytes = rest.split_off(..pitch * height as usize).unwrap_or_default();
            let step = [plane.subsampling[0] * plane.format.block_size()[0], plane.subsampling[1]];
            for field in fields.iter().filter(|field| field.channel != Channel::Exponent) {
                let channel = planar.next().filter(|_| plane.format != self.format).unwrap_or(field.channel);
                let numeric = self.format.numeric;
                match samplers.iter_mut().find(|sampler| sampler.channel == channel) {
                    Some(even) => even.field[1] = field,
                    None => samplers.push(Sampler { channel, fields, field: [field; 2], numeric, bytes, pitch, step }),
                }
            }
        }
        samplers.sort_by_key(|sampler| "RGBLIADS".find(sampler.channel.letter()));
        Ok(samplers)
    }
}
