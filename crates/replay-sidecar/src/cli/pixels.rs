//! `rdscope pixels`

use anyhow::{Context, Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::{Command, Reply};
use rdc_views::{text::count, texture::Region};
use serde::Serialize;

use super::{
    Outcome,
    edits::EditFlags,
    image_choice::{ImageChoice, coordinates, name_image},
    input::Input,
    output,
    replayer::{AlwaysReplays, Options, Replayer},
};
use crate::answers::pixels::{About, ChannelStatistics, ChannelValue, Extreme, Image, PixelValue, RegionStatistics};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Read the image as this event leaves it [default: the last event]
    #[arg(long, value_name = "EID")]
    event: Option<Eid>,
    /// One pixel's value, from the top left of the picture that `rdscope replay` saves
    #[arg(long, value_name = "X,Y", value_parser = coordinates::<2>, conflicts_with = "region")]
    pixel: Option<[u32; 2]>,
    /// The statistics of this rectangle [default: the whole image]
    #[arg(long, value_name = "X,Y,WIDTH,HEIGHT", value_parser = coordinates::<4>)]
    region: Option<[u32; 4]>,
    #[command(flatten)]
    image: ImageChoice,
    #[command(flatten)]
    _replay: AlwaysReplays,
    #[command(flatten)]
    options: Options,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    edits: EditFlags,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Report {
    eid: Eid,
    #[serde(flatten)]
    reading: Reading,
    /// Why the values may be wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    caveat: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
enum Reading {
    Pixel(PixelValue),
    Region(RegionStatistics),
}

pub fn run(args: Args) -> Result<Outcome> {
    let edits = args.edits.read()?;
    let mut session = args.input.open()?;
    let mut replayer = Replayer::start(&args.input, &args.options)?;
    edits.apply(&mut replayer)?;
    session.settle(replayer.settle()?);
    args.event.map(|eid| session.require_event(eid)).transpose()?;
    let eid = args.event.unwrap_or_else(|| session.extent().last_eid);

    let of = (!args.image.is_default()).then(|| args.image.find(&mut replayer, eid)).transpose()?;
    let reply = replayer.get(Command::Texture { eid, of }).with_context(|| format!("at event {eid}"))?;
    let (Reply::Texels(texels), bytes) = reply else { bail!("the replay process gave no image") };
    let image = Image::replayed(&session, texels, bytes)?;
    let region = args.region.map(|[x, y, width, height]| Region { x, y, width, height });
    let reading = match args.pixel {
        Some(pixel) => Reading::Pixel(image.pixel(pixel)?),
        None => Reading::Region(image.statistics(region)?),
    };
    if args.json {
        output::json(&Report { eid, reading, caveat: replayer.caveat.clone() })?;
    } else {
        print(eid, &reading)?;
    }
    Ok(Outcome::Clean)
}

fn print(eid: Eid, reading: &Reading) -> std::io::Result<()> {
    match reading {
        Reading::Pixel(PixelValue { about, pixel, channels }) => {
            output::lines([format!("Pixel {} of {}", place(*pixel), describe(about, eid))])?;
            output::table(&["Channel", "Value", "Stored"], channels.iter().map(value_row))
        }
        Reading::Region(RegionStatistics { about, region: Region { x, y, width, height }, channels }) => {
            output::lines([format!("{width} × {height} pixels from {x},{y} of {}", describe(about, eid))])?;
            let headings = ["Channel", "Min", "At", "Max", "At", "Mean", ">NaN", ">Infinite", "First at"];
            output::table(&headings, channels.iter().map(statistics_row))
        }
    }
}

fn describe(About { image, format, width, height }: &About, eid: Eid) -> String {
    format!("{} ({width} × {height}, {format}) after event {eid}", name_image(*image))
}

fn place([x, y]: [u32; 2]) -> String {
    format!("{x},{y}")
}

fn value_row(ChannelValue { name, value, stored }: &ChannelValue) -> Vec<String> {
    vec![name.clone(), value.to_string(), stored.map(|stored| stored.to_string()).unwrap_or_default()]
}

fn statistics_row(channel: &ChannelStatistics) -> Vec<String> {
    let cells = |it: &Extreme| [it.value.to_string(), place(it.pixel)];
    let mut row = vec![channel.name.clone()];
    row.extend([&channel.min, &channel.max].into_iter().flat_map(|it| it.as_ref().map(cells).unwrap_or_default()));
    row.push(channel.mean.map(|mean| format!("{:.7}", rdc_protocol::explain::Number::Float(mean))).unwrap_or_default());
    row.extend([channel.nans, channel.infinities].map(count));
    row.extend(channel.first_non_finite.map(place));
    row
}
