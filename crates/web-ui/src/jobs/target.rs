//! A replayed target as a picture.

use rdc_core::format::Format;
use rdc_protocol::Texels;
use rdc_views::texture::{Display, Surface};

use crate::prelude::*;

pub fn register(registry: &mut Registry) {
    registry.job::<Develop>();
}

#[derive(Serialize, Deserialize)]
pub struct Develop {
    pub texels: Texels,
    pub bytes: ByteBuf,
}

impl Job for Develop {
    const NAME: &str = "develop";
    /// With its format's name.
    type Answer = (Picture, String);

    async fn run(self) -> Result<Self::Answer> {
        let Texels { format, width, height, is_bottom_up, .. } = self.texels;
        let format = Format::from_vulkan(format).ok_or_else(|| format!("there is no decoder for format {format}"))?;
        let surface = Surface { format, width, height, bytes: self.bytes.into_vec().into(), is_bottom_up };
        let channels = Display::first_channels(format);
        let picture = surface.decompressed()?.picture(&Display { channels, ..Display::default() })?;
        Ok((Picture { width, height, rgba: picture.rgba.into() }, format.to_string()))
    }
}
