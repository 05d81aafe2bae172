//! Jobs that decode and encode textures.

use rdc_session::queries::textures::Pixels;
use rdc_views::texture;

use crate::prelude::*;

pub fn register(registry: &mut Registry) {
    registry.job::<Decompress>().job::<EncodePng>();
}

#[derive(Serialize, Deserialize)]
pub struct Decompress(pub Pixels);

impl Job for Decompress {
    const NAME: &str = "decompress";
    type Answer = Pixels;

    async fn run(self) -> Result<Pixels> {
        Ok(self.0.surface().decompressed()?.into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct EncodePng(pub Picture);

impl Job for EncodePng {
    const NAME: &str = "encode_png";
    type Answer = ByteBuf;

    async fn run(self) -> Result<ByteBuf> {
        let Picture { width, height, rgba } = self.0;
        Ok(texture::Picture { width, height, rgba: rgba.into_vec() }.to_png()?.into())
    }
}
