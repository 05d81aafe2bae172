//! Textures as files, from the capture or from replay.

use std::io;

use anyhow::{Context, Result, ensure};
use rdc_protocol::{Command, Reply, Subresource};
use rdc_session::{Session, queries::saving::TexturePlan};
use rdc_views::texture::{
    Container, Surface,
    file::{Images, Options, Png, Range, from_replay},
};

use super::{Folder, Saved};
use crate::cli::replayer::Replayer;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TextureFormat {
    /// One image, upright, in 8-bit RGBA
    #[default]
    Png,
    /// Every mip, layer and sample, without loss
    Dds,
    /// Every mip, layer and sample, without loss
    Ktx2,
    /// Every mip, layer and sample as a part, upright, with the values that a shader reads
    Exr,
}

impl TextureFormat {
    /// `None` for the format that holds one image.
    pub fn container(self) -> Option<Container> {
        match self {
            Self::Png => None,
            Self::Dds => Some(Container::Dds),
            Self::Ktx2 => Some(Container::Ktx2),
            Self::Exr => Some(Container::Exr),
        }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct TextureFlags {
    /// The values that become black and white in a PNG, or `fit` for each image's lowest and highest
    #[arg(long, value_name = "fit|BLACK,WHITE", value_parser = range, allow_hyphen_values = true)]
    range: Option<Range>,
    /// Put GL's top row first in DDS and KTX2
    #[arg(long)]
    upright: bool,
}

impl TextureFlags {
    pub fn is_any_given(self) -> bool {
        self.range.is_some() || self.upright
    }

    pub fn options(self, container: Container) -> Options {
        let mut options = Options::new(container);
        options.is_upright = self.upright;
        options
    }
}

fn range(text: &str) -> Result<Range> {
    if text == "fit" {
        return Ok(Range::Fit);
    }
    let (black, white) = text.split_once(',').context("give `fit`, or two numbers such as 0.99,1")?;
    let [black, white]: [f64; 2] = [black.trim().parse()?, white.trim().parse()?];
    ensure!(black.is_finite() && white.is_finite() && black != white, "give two different, finite numbers");
    Ok(Range::Between([black, white]))
}

pub struct TextureSaver<'a> {
    pub session: &'a Session,
    pub replayer: Option<&'a mut Replayer>,
    pub folder: &'a Folder<'a>,
    pub flags: TextureFlags,
}

impl TextureSaver<'_> {
    /// Every image, in one file.
    pub fn whole(&mut self, plan: &TexturePlan, options: Options) -> Result<Saved> {
        let folder = self.folder;
        let images = match Images::new(&plan.whole, options, |image| self.read(plan, image)) {
            Ok(images) => images,
            Err(error) => return Ok(Saved::failed(error)),
        };
        let encoding = images.encoding;
        folder.save(plan.name(&encoding), encoding.container.extension(), |out| {
            let notes = images.write(out)?;
            Ok(plan.note().into_iter().chain(notes).collect())
        })
    }

    pub fn png(&mut self, plan: &TexturePlan, image: Subresource) -> Result<Saved> {
        let surface = match self.read(plan, image) {
            Ok(Some(surface)) => surface,
            Ok(None) => return Ok(Saved::not_held()),
            Err(error) => return Ok(Saved::failed(error)),
        };
        self.folder.save(plan.image_name(image), "png", |out| {
            let surface = surface.in_true_colours(plan.whole.texture.ycbcr).map_err(io::Error::other)?;
            let png = Png::of(&surface, image.aspect, self.flags.range.unwrap_or_default());
            let png = png.map_err(io::Error::other)?;
            out.write_all(&png.bytes)?;
            Ok(plan.note().into_iter().chain(png.note()).collect())
        })
    }

    fn read(&mut self, plan: &TexturePlan, image: Subresource) -> io::Result<Option<Surface<'static>>> {
        let Some(replayer) = self.replayer.as_mut().filter(|_| plan.whole.is_replayed) else {
            return plan.stored(self.session, image).map_err(io::Error::other);
        };
        match replayer.get(Command::Texture { eid: plan.eid, of: Some(image) }).map_err(io::Error::other)? {
            (Reply::Texels(texels), bytes) => from_replay(&plan.whole.texture, texels, bytes).map(Some),
            _ => Err(io::Error::other("the replay process gave no image")),
        }
    }
}
