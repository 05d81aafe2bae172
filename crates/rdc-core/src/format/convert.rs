//! Changes a texel's format, as a driver does to an upload.

use half::f16;

use super::{Channel, Field, Format, Layout, Numeric};

impl Format {
    /// Writes `texel`, which has the format `from`, into `out`. Colour that `from` lacks is black and opaque; depth or
    /// stencil that it lacks is left alone. `None` unless both formats are plain, and this one has no shared exponent.
    pub fn convert(self, from: Self, texel: &[u8], out: &mut [u8]) -> Option<()> {
        let (Layout::Plain(fields), Layout::Plain(source)) = (self.layout, from.layout) else { return None };
        for field in fields.iter() {
            let stand_in = match field.channel {
                Channel::Luminance | Channel::Intensity => Channel::Red,
                Channel::Red | Channel::Green | Channel::Blue => Channel::Luminance,
                other => other,
            };
            let found = [field.channel, stand_in, Channel::Intensity].into_iter().find_map(|it| source.find(it));
            let raw = match (found, field.channel) {
                (Some(found), _) if found.bits == field.bits && from.numeric == self.numeric => found.raw(texel)?,
                (Some(found), _) => self.encode(field, source.value(found, from.numeric, texel)?.as_f64())?,
                (None, Channel::Depth | Channel::Stencil) => continue,
                (None, channel) => self.encode(field, f64::from(channel == Channel::Alpha))?,
            };
            let (start, bits) = (usize::from(field.offset), usize::from(field.bits));
            let mask = (u64::MAX >> (64 - bits)) << (start % 8);
            for (index, byte) in out.get_mut(start / 8..(start + bits).div_ceil(8))?.iter_mut().enumerate() {
                let [mask, bits] = [mask, raw << (start % 8)].map(|word| (word >> (8 * index)) as u8);
                *byte = *byte & !mask | bits & mask;
            }
        }
        Some(())
    }

    fn encode(self, field: Field, value: f64) -> Option<u64> {
        let largest = (u64::MAX >> (64 - field.bits)) as f64;
        let half = |value| u64::from(f16::from_f64(value).to_bits());
        Some(match (self.numeric, field.bits) {
            _ if field.channel == Channel::Stencil => value.min(largest) as u64,
            (Numeric::Uint, _) => value.min(largest) as u64,
            (Numeric::Sint, _) => (value as i64).cast_unsigned(),
            (Numeric::Float, 16) => half(value),
            (Numeric::Float, 32) => (value as f32).to_bits().into(),
            (Numeric::Ufloat, 10 | 11) => half(value.max(0.0)) >> (15 - field.bits),
            (Numeric::Unorm | Numeric::Srgb, _) => (value.clamp(0.0, 1.0) * largest + 0.5) as u64,
            (Numeric::Snorm, _) => {
                let scaled = value.clamp(-1.0, 1.0) * (largest - 1.0) / 2.0;
                ((scaled + 0.5f64.copysign(scaled)) as i64).cast_unsigned()
            }
            _ => return None,
        })
    }
}
