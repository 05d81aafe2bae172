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

/// The level of some of a channel's values, each with its bits.
pub(super) struct Levels(Vec<Option<(u32, u8)>>);

impl Default for Levels {
    fn default() -> Self {
        Self(vec![None; 1 << 16])
    }
}

impl Sampler<'_> {
    pub fn bits(&self) -> u8 {
        self.field[0].bits
    }

    /// Sets one byte of each pixel of a row to the `level` of its texel. `None` if a value needs more than its own bits.
    ///
    /// Few of an image's values differ, and working one out is slow, so `known` keeps the levels by their bits.
    pub fn fill_row(
        &self,
        row: u32,
        pixels: &mut [[u8; 4]],
        slot: usize,
        known: &mut Levels,
        level: &dyn Fn(Value) -> u8,
    ) -> Option<()> {
        let Field { offset, bits, .. } = self.field[0];
        let (first, shift) = (usize::from(offset / 8), offset % 8);
        let has_exponent = self.fields.iter().any(|field| field.channel == Channel::Exponent);
        let size = self.fields.bytes() as usize;
        if self.step != [1, 1] || has_exponent || bits == 0 || u32::from(shift) + u32::from(bits) > 32 {
            return None;
        }
        let mask = u32::MAX >> (32 - bits);
        let mut start = row as usize * self.pitch;
        for pixel in pixels {
            let texel = self.bytes.get(start..)?;
            let word = match texel.get(first..) {
                Some(&[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]),
                last => last?.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)),
            };
            let stored = word >> shift & mask;
            let entry = &mut known.0[usize::from((stored ^ stored >> 16) as u16)];
            pixel[slot] = match *entry {
                Some((bits, level)) if bits == stored => level,
                _ => entry.insert((stored, level(self.fields.value(self.field[0], self.numeric, texel)?))).1,
            };
            start += size;
        }
        Some(())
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
