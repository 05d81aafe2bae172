//! Pixels as a picture, with what the user has left open chosen to suit them.

use rdc_core::{
    contents::{Conversion, Texture, Ycbcr},
    frame::Eid,
    state::Role,
};
use rdc_protocol::Aspect;
use rdc_views::texture::{Display, Surface};
use serde::{Deserialize, Serialize};

use super::{Picture, Pixels};
use crate::{Query, Result, Session};

/// How the user wants an image shown. The default leaves everything to the image. Links store it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Look {
    /// Red, green, blue and alpha.
    pub channels: Option<[bool; 4]>,
    pub range: Range,
    pub gamma: bool,
    pub video: Video,
}

/// The values that become black and white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Range {
    /// See [`Surface::clearest_range`].
    #[default]
    Auto,
    /// 0 and 1, or 0 and 255 for integers.
    Stored,
    /// The lowest and the highest finite value.
    Extremes,
    Fixed([f64; 2]),
}

/// What becomes of luma and chroma.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Video {
    /// See [`Surface::conversion`].
    #[default]
    Auto,
    /// Cr in red, Y in green and Cb in blue.
    Stored,
    Converted(Conversion),
}

/// Uncompressed pixels of a texture as a picture.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Develop {
    pub pixels: Pixels,
    pub texture: Texture,
    pub aspect: Aspect,
    /// It is known to be drawn into, which saves a look at the frame's uses.
    pub is_target: bool,
    pub look: Look,
    /// The automatic range of the picture before.
    pub held_range: Option<[f64; 2]>,
    /// Shrinks the picture until neither side is longer.
    pub fit: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Developed {
    pub picture: Picture,
    pub exposure: Exposure,
}

/// What a [`Look`] came to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Exposure {
    pub display: Display,
    /// It is known also where `display` has none.
    pub range: [f64; 2],
    /// What [`Video::Auto`] stands for, in a video texture.
    pub usual_conversion: Option<Conversion>,
    /// The one that was applied.
    pub conversion: Option<Conversion>,
}

impl Query for Develop {
    const NAME: &str = "textures.develop";
    type Answer = Developed;

    fn answer(self, session: &Session) -> Result<Developed> {
        let stored = self.pixels.surface();
        let usual_conversion = self.texture.ycbcr.map(|ycbcr| stored.conversion(ycbcr)).transpose()?;
        let conversion = match self.look.video {
            Video::Auto => usual_conversion,
            Video::Stored => None,
            Video::Converted(chosen) => Some(chosen),
        };
        let surface = match self.texture.ycbcr.zip(conversion) {
            Some((ycbcr, conversion)) => stored.to_rgb(ycbcr, conversion)?,
            None => stored,
        };
        let mut display =
            Display { channels: self.channels(session, &surface)?, range: None, gamma: self.look.gamma, fit: self.fit };
        let stored_range = surface.stored_range(display.channels)?;
        let range = match self.look.range {
            Range::Auto => surface.clearest_range(display.channels, self.held_range)?,
            Range::Stored => stored_range,
            Range::Extremes => match surface.extremes(&display)? {
                Some([low, high]) => [low, if high > low { high } else { low + 1.0 }],
                None => stored_range,
            },
            Range::Fixed(range) => range,
        };
        // Without a range, 8-bit colour is only copied.
        display.range = Some(range).filter(|&range| range != stored_range);
        let picture = surface.picture(&display)?.into();
        Ok(Developed { picture, exposure: Exposure { display, range, usual_conversion, conversion } })
    }
}

impl Develop {
    fn channels(&self, session: &Session, surface: &Surface) -> Result<[bool; 4]> {
        Ok(match self.look.channels.filter(|_| surface.format.has_colour()) {
            Some(chosen) => chosen,
            None if self.aspect == Aspect::Stencil => [false, true, false, false],
            // A window shows no alpha.
            None if self.texture.is_back_buffer => Display::first_channels(surface.format),
            None => surface.clearest_channels(self.is_rendered(session))?,
        })
    }

    fn is_rendered(&self, session: &Session) -> bool {
        let last_write = || session.usage().previous_write(self.texture.id, Eid::MAX);
        self.is_target || last_write().is_some_and(|write| write.role != Role::Upload)
    }
}

/// Video as RGB.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Convert {
    pub pixels: Pixels,
    pub ycbcr: Ycbcr,
    pub conversion: Conversion,
}

impl Query for Convert {
    const NAME: &str = "textures.convert";
    type Answer = Pixels;

    fn answer(self, _: &Session) -> Result<Pixels> {
        Ok(self.pixels.surface().to_rgb(self.ycbcr, self.conversion)?.into())
    }
}
