//! The range and the mean of each channel over a part of a surface, from every texel there.

use rdc_core::format::{Channel, Value};
use serde::{Deserialize, Serialize};

use super::{Error, Surface, texels::Sampler};

/// A rectangle of the upright picture, from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Region {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// What one channel holds in a region.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    pub channel: Channel,
    /// These three are of the finite values, and `None` if there are none.
    pub min: Option<Extreme>,
    pub max: Option<Extreme>,
    pub mean: Option<f64>,
    pub nans: u64,
    pub infinities: u64,
    pub first_non_finite: Option<[u32; 2]>,
}

/// A value, and the first pixel in reading order that has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extreme {
    pub value: Value,
    pub pixel: [u32; 2],
}

impl Surface<'_> {
    /// A survey of each channel, over as much of `region` as is inside the picture.
    pub fn survey(&self, region: Region) -> Result<Vec<Survey>, Error> {
        Ok(self.samplers()?.iter().map(|sampler| self.survey_channel(sampler, region)).collect())
    }

    fn survey_channel(&self, sampler: &Sampler, region: Region) -> Survey {
        let channel = sampler.channel;
        let mut survey =
            Survey { channel, min: None, max: None, mean: None, nans: 0, infinities: 0, first_non_finite: None };
        let (mut sum, mut finite_count) = (0.0, 0_u64);
        for y in region.y..region.y.saturating_add(region.height).min(self.height) {
            // Rounding errors grow with the length of a sum, so each row has its own.
            let mut row_sum = 0.0;
            for x in region.x..region.x.saturating_add(region.width).min(self.width) {
                let Some(value) = sampler.at(x, self.stored_row(y)) else { continue };
                survey.note(value, [x, y]);
                if value.as_f64().is_finite() {
                    row_sum += value.as_f64();
                    finite_count += 1;
                }
            }
            sum += row_sum;
        }
        Survey { mean: (finite_count > 0).then(|| sum / finite_count as f64), ..survey }
    }
}

impl Survey {
    fn note(&mut self, value: Value, pixel: [u32; 2]) {
        let number = value.as_f64();
        if !number.is_finite() {
            self.nans += u64::from(number.is_nan());
            self.infinities += u64::from(number.is_infinite());
            self.first_non_finite.get_or_insert(pixel);
            return;
        }
        if self.min.is_none_or(|min| number < min.value.as_f64()) {
            self.min = Some(Extreme { value, pixel });
        }
        if self.max.is_none_or(|max| number > max.value.as_f64()) {
            self.max = Some(Extreme { value, pixel });
        }
    }
}
