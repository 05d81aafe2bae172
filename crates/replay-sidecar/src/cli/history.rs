//! `rdscope history`

use anyhow::{Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::explain::{Command, History, Hop, Reply, Spot, Touch};
use rdc_views::text::printable;

use super::{
    Outcome,
    edits::EditFlags,
    image_choice::{ImageChoice, coordinates, name_image},
    input::Input,
    output::{self, tell},
    replayer::{AlwaysReplays, Options, Replayer},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The last event that counts, as `rdscope events` numbers it
    #[arg(long, value_name = "EID")]
    event: Eid,
    /// From the top left of the picture that `rdscope replay` saves
    #[arg(long, value_name = "X,Y", value_parser = coordinates::<2>)]
    pixel: [u32; 2],
    #[command(flatten)]
    image: ImageChoice,
    /// Follow the pixel back through copies and post-processing, to the geometry that made it
    #[arg(long)]
    trail: bool,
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

pub fn run(args: Args) -> Result<Outcome> {
    let Args { event: eid, pixel, .. } = args;
    let edits = args.edits.read()?;
    let mut replayer = Replayer::start(&args.input, &args.options)?;
    edits.apply(&mut replayer)?;
    replayer.settle()?;
    let image = (!args.image.is_default()).then(|| args.image.find(&mut replayer, eid)).transpose()?;
    let question =
        if args.trail { Command::Trail { eid, image, pixel } } else { Command::History { eid, image, pixel } };
    match replayer.explain(question)?.0 {
        Reply::History(history) => print_history(&history, args.json)?,
        Reply::Trail(hops) if args.json => output::json_rows(&hops)?,
        Reply::Trail(hops) => output::table(&["Pixel", ">Event", "Made by", "Value"], hops.iter().map(hop_row))?,
        _ => bail!("the replay process gave no history"),
    }
    Ok(Outcome::Clean)
}

fn print_history(history: &History, as_json: bool) -> Result<()> {
    history.notes.iter().for_each(|note| tell(format_args!("warning: {}", printable(note))));
    if as_json {
        return Ok(output::json_rows(&history.touches)?);
    }
    let first = history
        .touches
        .first()
        .map(|touch| vec![String::new(), "at first".into(), String::new(), format!("{:.4}", touch.before)]);
    let rows = first.into_iter().chain(history.touches.iter().map(touch_row));
    Ok(output::table(&[">Event", "What", "Shader's output", "Value after", "Remarks"], rows)?)
}

fn touch_row(touch: &Touch) -> Vec<String> {
    let remarks = [
        touch.rejection.as_ref().map(|rejection| format!("rejected: {rejection}")),
        touch.gpu_after.as_ref().map(|real| format!("the GPU disagrees: {real:.4}")),
        touch.source.map(|source| format!("from {}", place(source))),
        touch.note.clone(),
    ];
    vec![
        touch.eid.to_string(),
        describe(touch),
        touch.output.as_ref().map(|output| format!("{output:.4}")).unwrap_or_default(),
        format!("{:.4}", touch.after),
        remarks.into_iter().flatten().collect::<Vec<_>>().join("; "),
    ]
}

fn hop_row(Hop { spot, touch, .. }: &Hop) -> Vec<String> {
    let Some(touch) = touch else { return vec![place(*spot), String::new(), "what the frame began with".into()] };
    vec![
        place(*spot),
        touch.eid.to_string(),
        describe(touch),
        format!("{:.4}", touch.result()),
        touch.note.clone().unwrap_or_default(),
    ]
}

fn describe(touch: &Touch) -> String {
    let samples: Vec<_> = touch.samples.iter().map(u32::to_string).collect();
    let parts = [
        Some(touch.primitive.map_or(touch.kind.label().into(), |primitive| format!("primitive {primitive}"))),
        touch.instance.filter(|&instance| instance > 0).map(|instance| format!("instance {instance}")),
        (!samples.is_empty()).then(|| format!("sample {}", samples.join(" "))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn place(Spot { image, pixel: [x, y], .. }: Spot) -> String {
    format!("{x},{y} of {}", name_image(image))
}
