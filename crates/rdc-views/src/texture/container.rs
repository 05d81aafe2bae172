//! The kinds of file that keep every image of a texture.

use std::{
    fmt,
    io::{self, Write},
};

use rdc_core::{Capture, contents::Texture, format::Format};
use serde::{Deserialize, Serialize};

use super::{
    Surface,
    file::{Encoding, Images, Options, Whole, index_of},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Container {
    Dds,
    Ktx2,
    Exr,
}

impl Container {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Dds => "dds",
            Self::Ktx2 => "ktx2",
            Self::Exr => "exr",
        }
    }
}

impl fmt::Display for Container {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.extension().to_ascii_uppercase())
    }
}

/// A texture at the frame's start as a file, with its bytes unchanged. [`file`](mod@super::file) has the other choices.
pub struct TextureFile<'a> {
    texture: &'a Texture,
    pub container: Container,
    /// What the file says. It is plain integers of the same size where the container has no name for the format.
    pub format: Format,
}

impl<'a> TextureFile<'a> {
    /// Of DDS and KTX2, the other is taken if only that one knows the format.
    pub fn new(texture: &'a Texture, preferred: Container) -> io::Result<Self> {
        let whole = Whole::stored(texture);
        whole.check_size()?;
        let Encoding { container, format, .. } = whole.expected_encoding(unchanged(preferred))?;
        Ok(Self { texture, container, format })
    }

    pub fn write(&self, capture: &Capture, out: &mut impl Write) -> io::Result<()> {
        let whole = Whole::stored(self.texture);
        let read = |image| Surface::at_start(capture, self.texture, index_of(image)).map_err(io::Error::other);
        Images::new(&whole, unchanged(self.container), read)?.write(out).map(drop)
    }
}

fn unchanged(container: Container) -> Options {
    Options { keeps_bytes: true, ..Options::new(container) }
}
