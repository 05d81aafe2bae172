use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::{
    Subresource,
    explain::{Command, OverlayKind, Reply},
};
use rdc_session::queries::textures::{Look, Range};
use rdc_views::texture::{self, Region};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Answer, Desk, Page, Tool,
    image::{self, USUAL_SIZE, fitted_png},
};
use crate::{
    answers::pixels::ChannelStatistics,
    cli::{
        image_choice::{Aspect, ImageChoice},
        mcp::{answer::Fields, frame::Frame, mistake::refuse},
    },
};

const SIZES: std::ops::RangeInclusive<u32> = 16..=2048;

/// Shows a render target or any texture as it is after an event; with no arguments, the finished frame. Also gives each
/// channel's least, greatest and mean value and its count of NaN, over the whole or a `region`. A region of 1 by 1 gives
/// one pixel's exact value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Picture {
    /// Default: the frame's last.
    eid: Option<Eid>,
    /// A texture's ID. Default: the event's first target, which at the end is the presented image.
    resource: Option<u64>,
    #[serde(default)]
    mip: u32,
    /// An array layer, a cube face or a 3D slice.
    #[serde(default)]
    layer: u32,
    sample: Option<u32>,
    /// With no `resource`, depth and stencil are those of the event's depth target.
    #[serde(default)]
    aspect: Aspect,
    /// Only [left, top, width, height], in the texture's own pixels.
    region: Option<[u32; 4]>,
    /// Marks the pixels of the draw at `eid`: outline, wireframe, changed, depth, stencil, culling, viewport, nan, range,
    /// triangle-size, overdraw, pass-overdraw, quad-overdraw or pass-quad-overdraw.
    #[schemars(with = "Option<String>")]
    overlay: Option<OverlayKind>,
    /// The values that become [black, white]. Default: what shows the image best.
    range: Option<[f64; 2]>,
    /// The longer side is shrunk to this. Default: 768. A tiny picture is enlarged.
    size: Option<u32>,
    /// Also save it, at its full size, as a .png file.
    save: Option<PathBuf>,
}

impl Tool for Picture {
    const NAME: &str = "picture";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let Self { resource, mip, layer, sample, aspect, .. } = self;
        let size = self.size.unwrap_or(USUAL_SIZE);
        if !SIZES.contains(&size) {
            refuse!("`size` goes from {} to {}.", SIZES.start(), SIZES.end());
        }
        let frame = desk.frame()?;
        let eid = frame.event(self.eid)?;
        let of = frame.image(eid, ImageChoice { resource, mip, layer, sample, aspect })?;
        let image = image::read(frame, eid, of)?;
        let of = image.about.image;
        let caveat = frame.replayer()?.caveat.clone();
        let region = self.region.map(|[x, y, width, height]| Region { x, y, width, height });
        let statistics = image.statistics(region)?;
        let look = Look { range: self.range.map_or(Range::Auto, Range::Fixed), ..Look::default() };
        let (mut picture, range) = image::develop(frame.session(), &image, look)?;
        let legend = self.overlay.map(|kind| lay_over(frame, eid, of, kind, &mut picture)).transpose()?;
        let picture = crop(picture, statistics.region);
        let (png, shown) = fitted_png(&picture, size)?;

        let head = Fields::new()
            .with("eid", eid)
            .with("resource", of.resource)
            .with("name", frame.session().resources().name(of.resource))
            .with("format", &image.about.format)
            .with("size", [image.about.width, image.about.height])
            .with("shown_as", shown)
            .with("black_and_white", range)
            .with("channels", statistics.channels.iter().map(channel_line).collect::<Vec<_>>())
            .with("overlay", legend)
            .with("caveat", caveat)
            .with("device", &frame.replayer()?.device.name)
            .with("edits_in_force", (!frame.edits.is_empty()).then_some(frame.edits.len()));
        let saved = self.save.map(|name| desk.writable.save(&name, "png", &picture.to_png()?)).transpose()?;
        let answer = Answer::new("textures", head.with("saved", saved))
            .at(eid)
            .setting("textures.resource", of.resource)
            .setting("picture.overlay", self.overlay)
            .pin(region.map(|Region { x, y, .. }| [x, y]));
        Ok(Answer { png: Some(png), ..answer })
    }
}

fn channel_line(channel: &ChannelStatistics) -> String {
    let ChannelStatistics { name, min, max, mean, nans, infinities, first_non_finite } = channel;
    let finite = match (min, max, mean) {
        (Some(min), Some(max), _) if min.value == max.value => min.value.to_string(),
        (Some(min), Some(max), Some(mean)) => {
            format!("{} at {:?} to {} at {:?}, mean {mean:.4}", min.value, min.pixel, max.value, max.pixel)
        }
        _ => "no finite value".into(),
    };
    let others =
        first_non_finite.map(|pixel| format!("; {nans} NaN and {infinities} infinite, the first at {pixel:?}"));
    format!("{name}: {finite}{}", others.unwrap_or_default())
}

/// Gives the legend.
fn lay_over(
    frame: &mut Frame,
    eid: Eid,
    of: Subresource,
    kind: OverlayKind,
    picture: &mut texture::Picture,
) -> Result<Vec<String>> {
    let answer = frame.replayer()?.explain(Command::Overlay { eid, image: Some(of), kind });
    let (Reply::Overlay(overlay), classes) = answer.context("there is no overlay")? else {
        bail!("the replay process gave no overlay")
    };
    overlay.lay_over(&classes, &mut picture.rgba);
    let legend = overlay.legend.iter().map(|class| {
        let [red, green, blue, _] = class.colour;
        format!("#{red:02x}{green:02x}{blue:02x}, {} pixels: {}", class.pixels, class.label)
    });
    Ok(legend.chain(overlay.note.clone()).collect())
}

/// `region` lies inside the picture.
fn crop(picture: texture::Picture, Region { x, y, width, height }: Region) -> texture::Picture {
    let rows = picture.rgba.chunks(4 * picture.width as usize).skip(y as usize).take(height as usize);
    let rgba = rows.flat_map(|row| &row[4 * x as usize..][..4 * width as usize]).copied().collect();
    texture::Picture { width, height, rgba }
}
