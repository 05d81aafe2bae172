//! One image as an upright PNG, with its alpha.

use rdc_protocol::Aspect;
use serde::{Deserialize, Serialize};

use crate::texture::{Display, Error, Picture, Surface};

/// Which values become black and white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Range {
    /// 0 and 1, or 0 and 255 for integers. Depth is fitted if that would make one grey of different values.
    #[default]
    Stored,
    /// The image's lowest and highest.
    Fit,
    Between([f64; 2]),
}

#[non_exhaustive]
pub struct Png {
    pub bytes: Vec<u8>,
    /// The values that became black and white, unless they are the stored ones.
    pub range: Option<[f64; 2]>,
}

impl Png {
    pub fn of(image: &Surface, aspect: Aspect, range: Range) -> Result<Self, Error> {
        let image = image.decompressed()?;
        let mut display = Display::default();
        if aspect == Aspect::Stencil {
            display.channels = [false, true, false, false];
        }
        let fitted = |display| Ok::<_, Error>(image.extremes(&display)?.filter(|[low, high]| low < high));
        display.range = match range {
            Range::Between(ends) => Some(ends),
            Range::Fit => fitted(display)?,
            Range::Stored if image.format.has_depth() && is_one_colour(&image.picture(&display)?) => fitted(display)?,
            Range::Stored => None,
        };
        Ok(Self { bytes: image.picture(&display)?.to_png()?, range: display.range })
    }

    /// What the user should know, unless the file has the stored values.
    pub fn note(&self) -> Option<String> {
        self.range.map(|[black, white]| format!("black is {}, and white is {}", black as f32, white as f32))
    }
}

fn is_one_colour(picture: &Picture) -> bool {
    picture.rgba.as_chunks::<4>().0.windows(2).all(|pair| pair[0] == pair[1])
}
