//! `rdscope replay`

mod formats;
mod overlays;

use std::{fs, io::Write, path::PathBuf, thread};

use anyhow::{Context, Result, ensure};
use rdc_core::{ResourceId, api::vulkan::VkFormat, contents::Texture, format::Numeric, frame::Eid};
use rdc_protocol::{
    Command, Device, Note, Reply, Subresource, Texels,
    explain::{Class, OverlayKind},
};
use rdc_views::texture::{Surface, file::from_replay};
use serde::Serialize;

use super::{
    Outcome,
    edits::EditFlags,
    image_choice::ImageChoice,
    input::Input,
    output,
    replayer::{AlwaysReplays, Options, Replayer},
    saving::{TextureFlags, TextureFormat},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Save what there is after each of these events, taken in the order given [default: the last event]
    #[arg(long, value_name = "EID", value_delimiter = ',')]
    event: Vec<Eid>,
    /// The folder for the results, named EID.png, or EID.bin for raw bytes
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    #[command(flatten)]
    image: ImageChoice,
    /// Lay this over each picture, and save it as EID-NAME.png
    #[arg(long, value_name = "NAME", value_parser = overlays::parser(), requires = "event", conflicts_with_all = ["raw", "format"])]
    overlay: Option<OverlayKind>,
    /// Save a texture's exact bytes, with tight rows, in place of a PNG
    #[arg(long)]
    raw: bool,
    /// Save the texture as the page does, under a name that says which it is
    #[arg(long, value_enum, conflicts_with = "raw")]
    format: Option<TextureFormat>,
    #[command(flatten)]
    texture_flags: TextureFlags,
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
pub(super) struct Report<'a> {
    device: &'a Device,
    notes: &'a [Note],
    saved: &'a [Saved],
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Saved {
    eid: Eid,
    /// JSON holds only Unicode, so any other bytes of the path become U+FFFD.
    file: String,
    /// Of the bytes that were read or, with `--format`, of the file.
    size: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    texture: Option<Texels>,
    /// What the user should know of the file's contents.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// That of an overlay.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    legend: Vec<Class>,
}

pub fn run(args: Args) -> Result<Outcome> {
    ensure!(args.format.is_some() || !args.texture_flags.is_any_given(), "--range and --upright need --format");
    let edits = args.edits.read()?;
    let mut replayer = Replayer::start(&args.input, &args.options)?;
    edits.apply(&mut replayer)?;
    let saved = match (args.format, args.overlay) {
        (Some(format), _) => formats::save(&args, format, &mut replayer)?,
        (_, Some(kind)) => overlays::save(&args, kind, &mut replayer)?,
        _ => save_by_event(&args, &mut replayer)?,
    };
    if args.json {
        output::json(&Report { device: &replayer.device, notes: &replayer.notes, saved: &saved })?;
    } else {
        output::table(&[">Event", "File", "Contents"], saved.iter().map(Saved::row))?;
        for Saved { eid, legend, .. } in saved.iter().filter(|saved| !saved.legend.is_empty()) {
            let row = |Class { label, colour: [red, green, blue, _], pixels }: &Class| {
                vec![eid.to_string(), format!("#{red:02x}{green:02x}{blue:02x}"), pixels.to_string(), label.clone()]
            };
            output::table(&[">Event", "Colour", ">Pixels", "Meaning"], legend.iter().map(row))?;
        }
    }
    Ok(Outcome::Clean)
}

/// Saves `EID.png` or `EID.bin` for each event.
fn save_by_event(args: &Args, replayer: &mut Replayer) -> Result<Vec<Saved>> {
    let readbacks = replayer.settle()?;
    let mut events = args.event.clone();
    let mut is_buffer = false;
    let mut asked = None;
    // Otherwise only the replay process reads the capture.
    if events.is_empty() || args.image.resource.is_some() {
        let mut session = args.input.open_quietly()?;
        session.settle(readbacks);
        if events.is_empty() {
            events.push(session.extent().last_eid);
        }
        is_buffer = args.image.resource.is_some_and(|id| session.initial_contents().buffer(ResourceId(id)).is_some());
        asked = args.image.resource.and_then(|id| session.initial_contents().texture(ResourceId(id)).cloned());
        session.check_source()?;
    }
    fs::create_dir_all(&args.out).with_context(|| format!("cannot create {}", args.out.display()))?;

    // A picture is compressed while the next one is replayed.
    let asked = &asked.unwrap_or_default();
    thread::scope(|scope| {
        let (mut saved, mut writing) = (Vec::new(), None::<thread::ScopedJoinHandle<Result<Saved>>>);
        let mut finish = |writing: Option<thread::ScopedJoinHandle<_>>| -> Result<()> {
            saved.extend(
                writing.map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).transpose()?,
            );
            Ok(())
        };
        for &eid in &events {
            let mut results = vec![(eid.to_string(), args.read(replayer, eid, is_buffer)?)];
            // EID.png has the texture's own size, whichever of its mips the event draws into.
            if let Some(Texels { of: drawn @ Subresource { mip: 1.., .. }, .. }) = results[0].1.0
                && args.image.resource.is_none()
                && let Ok(top) = fetch(replayer, Command::Texture { eid, of: Some(Subresource { mip: 0, ..drawn }) })
            {
                results[0].0 = format!("{eid}-mip{}", drawn.mip);
                results.push((eid.to_string(), top));
            }
            for (name, (texture, bytes)) in results {
                let notes = Vec::from_iter(replayer.caveat.clone());
                finish(writing.take())?;
                writing =
                    Some(scope.spawn(move || Ok(Saved { notes, ..args.save(eid, &name, asked, texture, bytes)? })));
            }
        }
        finish(writing)?;
        Ok(saved)
    })
}

impl Args {
    fn read(&self, replayer: &mut Replayer, eid: Eid, is_buffer: bool) -> Result<(Option<Texels>, Vec<u8>)> {
        let command = match self.image.resource.map(ResourceId) {
            Some(resource) if is_buffer => Command::Buffer { eid, resource, offset: 0, size: u64::MAX },
            _ if self.image.is_default() => Command::Texture { eid, of: None },
            _ => Command::Texture { eid, of: Some(self.image.find(replayer, eid)?) },
        };
        fetch(replayer, command).with_context(|| format!("at event {eid}"))
    }

    /// `asked` is the texture that `--resource` names, or else the default.
    fn save(&self, eid: Eid, name: &str, asked: &Texture, texture: Option<Texels>, bytes: Vec<u8>) -> Result<Saved> {
        let size = bytes.len();
        let (extension, contents) = match texture.filter(|_| !self.raw) {
            Some(texels) => {
                let image = from_replay(asked, texels, bytes).context("only --raw can save this image")?;
                ("png", png(image.in_true_colours(asked.ycbcr)?)?)
            }
            None => ("bin", bytes),
        };
        let file = self.out.join(format!("{name}.{extension}"));
        self.input.create(&file)?.write_all(&contents).with_context(|| format!("cannot write {}", file.display()))?;
        Ok(Saved { eid, file: file.display().to_string(), size, texture, notes: Vec::new(), legend: Vec::new() })
    }
}

fn fetch(replayer: &mut Replayer, command: Command) -> Result<(Option<Texels>, Vec<u8>)> {
    let (reply, bytes) = replayer.get(command)?;
    Ok((if let Reply::Texels(texels) = reply { Some(texels) } else { None }, bytes))
}

fn png(mut image: Surface) -> Result<Vec<u8>> {
    // A window shows the stored bytes, even of a signed format.
    if image.format.numeric == Numeric::Snorm && !image.format.is_compressed() {
        image.format.numeric = Numeric::Unorm;
    }
    Ok(image.to_png()?)
}

impl Saved {
    fn row(&self) -> Vec<String> {
        let contents = match self.texture {
            Some(Texels { of, format, width, height, .. }) => {
                format!("resource {}, {width} × {height}, {}", of.resource, VkFormat(format as _))
            }
            None => rdc_views::text::bytes(self.size as u64),
        };
        vec![self.eid.to_string(), self.file.clone(), contents, self.notes.join("; ")]
    }
}
