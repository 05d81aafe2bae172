use anyhow::{Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::explain::{Command, Hop, Reply, Spot, Touch};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::{
    image_choice::{Aspect, ImageChoice, name_image},
    mcp::answer::Fields,
};

/// Says why a pixel has its colour: every clear, copy and fragment that touched it, in order, with the shader's output,
/// the value afterwards, and the test that rejected it. `trail` follows the pixel back through post-processing and
/// copies to the draw of the geometry that is seen there.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PixelHistory {
    /// [x, y] from the top left, in the texture's own size and not that of a shrunk picture.
    pixel: [u32; 2],
    /// The last event that counts. Default: the frame's last.
    eid: Option<Eid>,
    /// A texture's ID. Default: the event's first target, which at the end is the presented image.
    resource: Option<u64>,
    #[serde(default)]
    mip: u32,
    #[serde(default)]
    layer: u32,
    sample: Option<u32>,
    #[serde(default)]
    aspect: Aspect,
}

impl Tool for PixelHistory {
    const NAME: &str = "pixel_history";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let Self { pixel, resource, mip, layer, sample, aspect, .. } = self;
        let frame = desk.frame()?;
        let eid = frame.event(self.eid)?;
        let image = frame.image(eid, ImageChoice { resource, mip, layer, sample, aspect })?;
        let replayer = frame.replayer()?;
        let (Reply::History(history), Reply::Trail(hops)) = (
            replayer.explain(Command::History { eid, image, pixel })?.0,
            replayer.explain(Command::Trail { eid, image, pixel })?.0,
        ) else {
            bail!("the replay process gave no history")
        };
        let head = Fields::new()
            .with("resource", history.spot.image.resource)
            .with("at_first", history.touches.first().map(|touch| format!("{:.4}", touch.before)))
            .with("seen_from_eid", history.visible().map(|touch| touch.eid))
            .with("trail", (hops.len() > 1).then(|| hops.iter().map(hop_line).collect::<Vec<_>>()))
            .with("caveats", &history.notes);
        let hint = match history.touches.is_empty() {
            true => {
                "Nothing touched this pixel of this texture. `problems` with a draw's `eid` says where its geometry went."
            }
            false => "`debug_shader` with a fragment's `eid` and pixel shows how its output was computed.",
        };
        Ok(Answer::new("history", head)
            .rows("touches", history.touches.iter().map(record))
            .at(eid)
            .pin(Some(pixel))
            .setting("history.spot", history.spot)
            .hint(hint))
    }
}

fn record(touch: &Touch) -> Fields {
    Fields::new()
        .with("eid", touch.eid)
        .with("kind", touch.kind.label())
        .with("primitive", touch.primitive)
        .with("instance", touch.instance.filter(|&instance| instance > 0))
        .with("samples", &touch.samples)
        .with("output", touch.output.as_ref().map(|output| format!("{output:.4}")))
        .with("rejected", touch.rejection.as_ref().map(ToString::to_string))
        .with("after", format!("{:.4}", touch.after))
        .with("the_gpu_disagrees", touch.gpu_after.as_ref().map(|real| format!("{real:.4}")))
        .with("copied_from", touch.source.map(place))
        .with("note", &touch.note)
}

fn hop_line(Hop { spot, touch, .. }: &Hop) -> String {
    let Some(touch) = touch else { return format!("{}: as the frame began", place(*spot)) };
    let maker = touch.primitive.map_or(touch.kind.label().into(), |primitive| format!("primitive {primitive}"));
    format!("{}: {:.4}, by {maker} at eid {}", place(*spot), touch.result(), touch.eid)
}

fn place(Spot { image, pixel, .. }: Spot) -> String {
    format!("pixel {pixel:?} of {}", name_image(image))
}
