use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::explain::{Command, OverlayKind, Reply};
use rdc_session::queries::textures::{Look, Range};
use rdc_views::texture::{self, Region};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    Answer, Desk, Page, Tool,
    image::{Image, USUAL_SIZE, fitted_png},
};
use crate::cli::{
    image_choice::{Aspect, ImageChoice},
    mcp::{answer::Fields, frame::Frame, mistake::refuse},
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
    /// The longer side is shrunk to this. Default: 768.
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
        let image = Image::read(frame, eid, of)?;
        let caveat = frame.replayer()?.caveat.clone();
        let region = self.region.map(|[x, y, width, height]| Region { x, y, width, height });
        let statistics = image.values.statistics(region)?;
        let look = Look { range: self.range.map_or(Range::Auto, Range::Fixed), ..Look::default() };
        let (mut picture, range) = image.develop(frame, look)?;
        let legend = self.overlay.map(|kind| lay_over(frame, eid, &image, kind, &mut picture)).transpose()?;
        let picture = crop(picture, statistics.region);
        let (png, shown) = fitted_png(&picture, size)?;

        let head = Fields::new()
            .with("eid", eid)
            .with("resource", image.of.resource)
            .with("name", frame.session().resources().name(image.of.resource))
            .with("format", &statistics.format)
            .with("size", [statistics.width, statistics.height])
            .with("shown_as", shown)
            .with("black_and_white", range)
            .with("channels", &statistics.channels)
            .with("overlay", legend)
            .with("caveat", caveat)
            .with("device", &frame.replayer()?.device.name)
            .with("edits_in_force", (!frame.edits.is_empty()).then_some(frame.edits.len()));
        let saved = self.save.map(|name| desk.writable.save(&name, "png", &picture.to_png()?)).transpose()?;
        let answer = Answer::new("textures", head.with("saved", saved))
            .at(eid)
            .setting("textures.resource", image.of.resource)
            .setting("picture.overlay", self.overlay)
            .setting("picture.pin", region.map(|Region { x, y, .. }| json!({ "x": x, "y": y })));
        Ok(Answer { png: Some(png), ..answer })
    }
}

/// Gives the legend.
fn lay_over(frame: &mut Frame, eid: Eid, image: &Image, kind: OverlayKind, picture: &mut texture::Picture) -> Result<Vec<String>> {
    let answer = frame.replayer()?.explain(Command::Overlay { eid, image: Some(image.of), kind });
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
