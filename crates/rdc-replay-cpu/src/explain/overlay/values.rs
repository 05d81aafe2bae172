//! The overlays that only look at the replay device's pictures.

use rdc_core::format::{Format, Numeric};
use rdc_pipeline::{LANES, Lanes, first_lanes, texture::Codec};
use rdc_replay::{Result, require};
use rdc_views::texture::Surface;

use super::Sheet;
use crate::{explain::Explainer, pipeline_fault};

pub fn not_finite(value: f32) -> u8 {
    match value {
        f32::NEG_INFINITY => 1,
        f32::INFINITY => 2,
        _ => 3 * u8::from(value.is_nan()),
    }
}

pub fn out_of_range(value: f32) -> u8 {
    match value {
        0.0..=1.0 => 0,
        ..0.0 => 1,
        _ => 2 + u8::from(value.is_nan()),
    }
}

impl Explainer<'_> {
    pub(super) fn changes(&mut self, sheet: &mut Sheet) -> Result<()> {
        let before = self.plain_picture(sheet, sheet.eid.saturating_sub(1))?;
        let after = self.plain_picture(sheet, sheet.eid)?;
        let pairs = texels(&before).zip(texels(&after));
        sheet.classes.iter_mut().zip(pairs).for_each(|(class, (before, after))| *class = (before != after).into());
        Ok(())
    }

    /// A pixel has the greatest `class` of its channels.
    pub(super) fn classify_values(&mut self, sheet: &mut Sheet, class: fn(f32) -> u8) -> Result<()> {
        let picture = self.plain_picture(sheet, sheet.eid)?;
        let format = match picture.format {
            format if matches!(format.numeric, Numeric::Unorm | Numeric::Srgb) => return Ok(()),
            format if format.has_depth() => Format::plain("R32", Numeric::Float),
            format => format,
        };
        require!(!format.is_integer(), BadRequest, "this image holds integers");
        let codec = Codec::new(format).map_err(pipeline_fault)?;
        let size = picture.format.block_bytes();
        let offsets = Lanes::from_fn(|lane| lane as u32 * size);
        let mut channels = [Lanes::ZERO; 4];
        for (classes, bytes) in sheet.classes.chunks_mut(LANES).zip(picture.bytes.chunks(LANES * size as usize)) {
            codec.decode(bytes, &offsets, first_lanes(classes.len()), &mut channels);
            for (lane, own) in classes.iter_mut().enumerate() {
                *own = channels.iter().map(|channel| class(channel.float(lane))).max().unwrap_or(0);
            }
        }
        Ok(())
    }

    fn plain_picture(&mut self, sheet: &Sheet, eid: u32) -> Result<Surface<'static>> {
        let picture = self.picture(sheet.image, eid)?;
        let is_plain = picture.format.block_size() == [1, 1] && picture.format.planes().count() == 1;
        require!(is_plain, Unsupported, "the texels of {} have no bytes of their own", picture.format);
        let has_size = [picture.width, picture.height] == [sheet.width, sheet.height];
        require!(has_size, Unsupported, "event {} gives the image another size", sheet.eid);
        Ok(picture)
    }
}

fn texels<'a>(picture: &'a Surface) -> impl Iterator<Item = &'a [u8]> {
    picture.bytes.chunks(picture.format.block_bytes() as usize)
}
