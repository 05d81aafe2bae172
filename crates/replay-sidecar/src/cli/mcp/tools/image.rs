//! Reading a texture's image from replay, and making a PNG of it that suits a model's eye.

use anyhow::{Context, Result, bail};
use rdc_core::{format::Format, frame::Eid};
use rdc_protocol::{Command, Reply, Subresource};
use rdc_session::{Session, queries::textures::{Develop, Developed, Look}};
use rdc_views::texture::{Display, Picture, Surface};

use crate::{answers::pixels::Image, cli::mcp::frame::Frame};

/// Pixels on the longer side.
pub const USUAL_SIZE: u32 = 768;
/// In base64 that is 1 MB, above which clients refuse a picture.
const MOST_PNG_BYTES: usize = 750_000;
const VK_FORMAT_R8G8B8A8_UNORM: u32 = 37;

/// With no `of`, the event's first target.
pub fn read(frame: &mut Frame, eid: Eid, of: Option<Subresource>) -> Result<Image> {
    ask(frame, Command::Texture { eid, of })
}

/// `command` is one that gives texels.
pub fn ask(frame: &mut Frame, command: Command) -> Result<Image> {
    let (Reply::Texels(texels), bytes) = frame.replayer()?.get(command)? else {
        bail!("the replay process gave no picture")
    };
    Image::replayed(frame.session(), texels, bytes)
}

/// At its full size, as the page shows it, with the values that became black and white.
pub fn develop(session: &Session, image: &Image, look: Look) -> Result<(Picture, [f64; 2])> {
    let Subresource { resource, aspect, .. } = image.about.image;
    let Developed { picture, exposure } = session.ask(Develop {
        pixels: image.surface.clone().into(),
        texture: session.initial_contents().texture(resource).cloned().unwrap_or_default(),
        aspect,
        is_target: false,
        look,
        held_range: None,
        fit: None,
    })?;
    Ok((Picture { width: picture.width, height: picture.height, rgba: picture.rgba.into_vec() }, exposure.range))
}

/// Shrinks a picture until neither side is longer than `size` and its file is small enough. Also gives its new size.
pub fn fitted_png(picture: &Picture, mut size: u32) -> Result<(Vec<u8>, [u32; 2])> {
    let format = Format::from_vulkan(VK_FORMAT_R8G8B8A8_UNORM).context("RGBA8 is not known")?;
    let Picture { width, height, ref rgba } = *picture;
    let surface = Surface { format, width, height, bytes: rgba.into(), is_bottom_up: false };
    loop {
        let fitted = surface.picture(&Display { channels: [true; 4], fit: Some(size), ..Display::default() })?;
        let png = fitted.to_png()?;
        if png.len() <= MOST_PNG_BYTES {
            return Ok((png, [fitted.width, fitted.height]));
        }
        size = fitted.width.max(fitted.height) * 3 / 4;
    }
}
