//! Reading a texture's image from replay, and making a PNG of it that suits a model's eye.

use anyhow::{Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::{Command, Reply, Subresource};
use rdc_session::{
    Session,
    queries::textures::{Develop, Developed, Look},
};
use rdc_views::texture::Picture;

use crate::{answers::pixels::Image, cli::mcp::frame::Frame};

/// Pixels on the longer side.
pub const USUAL_SIZE: u32 = 768;
/// In base64 that is 1 MB, above which clients refuse a picture.
const MOST_PNG_BYTES: usize = 750_000;
/// A model makes out little of a picture so small, so it is enlarged by a whole factor.
const TINY: u32 = 48;
const ENLARGED: u32 = 256;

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

/// Scales a picture so that neither side is longer than `size` and its file is small enough. Also gives its new size.
pub fn fitted_png(picture: &Picture, size: u32) -> Result<(Vec<u8>, [u32; 2])> {
    let own = picture.width.max(picture.height).max(1);
    let mut side = if own <= TINY { own * (size.min(ENLARGED) / own).max(1) } else { own }.min(size);
    loop {
        let scaled = |length: u32| (u64::from(length) * u64::from(side) / u64::from(own)).max(1) as u32;
        let shown = [picture.width, picture.height].map(scaled);
        let png = resampled(picture, shown).to_png()?;
        if png.len() <= MOST_PNG_BYTES {
            return Ok((png, shown));
        }
        side = side * 3 / 4;
    }
}

/// Each new pixel is the mean of all that it covers, so that a thin line is still seen.
fn resampled(picture: &Picture, [width, height]: [u32; 2]) -> Picture {
    let covered = |place: u32, new: u32, old: u32| {
        let [start, end] = [place, place + 1].map(|edge| edge as usize * old as usize / new as usize);
        start..end.max(start + 1)
    };
    let pixels = picture.rgba.as_chunks::<4>().0;
    let mean = |x: u32, y: u32| {
        let (columns, rows) = (covered(x, width, picture.width), covered(y, height, picture.height));
        let count = columns.len() * rows.len();
        let mut sums = [count / 2; 4];
        for pixel in rows.flat_map(|row| &pixels[row * picture.width as usize..][columns.clone()]) {
            sums.iter_mut().zip(pixel).for_each(|(sum, &channel)| *sum += usize::from(channel));
        }
        sums.map(|sum| (sum / count) as u8)
    };
    let rgba = (0..height).flat_map(|y| (0..width).flat_map(move |x| mean(x, y))).collect();
    Picture { width, height, rgba }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thin_line_outlasts_shrinking_wherever_it_is() {
        for line in 0..10 {
            let rgba = (0..100).flat_map(|at| [if at % 10 == line { 255 } else { 0 }, 0, 0, 255]).collect();
            let small = resampled(&Picture { width: 10, height: 10, rgba }, [3, 3]);
            assert!(small.rgba.chunks(4).any(|pixel| pixel[0] >= 255 / 4), "{line}");
        }
    }
}
