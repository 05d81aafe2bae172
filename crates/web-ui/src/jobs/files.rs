//! Jobs that write a texture's files.

use std::{collections::BTreeMap, io};

use js_sys::{Array, Uint8Array};
use rdc_core::{Source, format::Format};
use rdc_protocol::{Aspect, Subresource};
use rdc_session::queries::saving::TexturePlan;
use rdc_views::{
    file_name::FileName,
    texture::{
        Surface,
        file::{Images, Options, Png, Range},
    },
};
use web_sys::File;

use crate::{
    prelude::*,
    worker::{FileHandle, FileWriter},
};

pub fn register(registry: &mut Registry) {
    registry.job::<WriteTexture>().job::<WritePng>();
}

/// An image whose bytes the browser keeps, so that a texture can outgrow a module's memory.
#[derive(Serialize, Deserialize)]
pub struct HeldImage {
    of: Subresource,
    format: Format,
    width: u32,
    height: u32,
    is_bottom_up: bool,
    bytes: FileHandle,
}

impl HeldImage {
    pub fn new(of: Subresource, image: &Surface) -> Result<Self> {
        let Surface { format, width, height, is_bottom_up, .. } = *image;
        let file = File::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(&image.bytes[..])), "image");
        Ok(Self { of, format, width, height, is_bottom_up, bytes: FileHandle(file.map_err(Failure::thrown)?) })
    }

    fn read(&self) -> io::Result<Surface<'static>> {
        let Self { format, width, height, is_bottom_up, .. } = *self;
        let no_room = |_| io::Error::other("the browser has no room for a texture of this size. Use the command line");
        let bytes = self.bytes.read_up_to(0, self.bytes.size() as usize).map_err(no_room)?;
        Ok(Surface { format, width, height, bytes: bytes.into(), is_bottom_up })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Written {
    pub file: FileHandle,
    pub name: FileName,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct WriteTexture {
    pub plan: TexturePlan,
    pub options: Options,
    pub images: Vec<HeldImage>,
}

impl Job for WriteTexture {
    const NAME: &str = "write_texture";
    type Answer = Written;

    async fn run(self) -> Result<Written> {
        let key = |of: Subresource| (of.mip, of.layer, of.sample, of.aspect == Aspect::Stencil);
        let held: BTreeMap<_, _> = self.images.iter().map(|image| (key(image.of), image)).collect();
        let read = |of| held.get(&key(of)).map(|image| image.read()).transpose();
        let images = Images::new(&self.plan.whole, self.options, read)?;
        let name = self.plan.name(&images.encoding);
        let mut file = FileWriter::default();
        let notes = images.write(file.out())?;
        Ok(Written { file: file.finish("texture")?, name, notes })
    }
}

#[derive(Serialize, Deserialize)]
pub struct WritePng {
    pub plan: TexturePlan,
    pub image: HeldImage,
    pub range: Range,
}

impl Job for WritePng {
    const NAME: &str = "write_png";
    type Answer = Written;

    async fn run(self) -> Result<Written> {
        let png = Png::of(&self.image.read()?, self.image.of.aspect, self.range)?;
        let mut file = FileWriter::default();
        file.out().write_all(&png.bytes)?;
        let name = self.plan.image_name(self.image.of);
        Ok(Written { file: file.finish("picture")?, name, notes: png.note().into_iter().collect() })
    }
}
