//! `rdscope replay`

use std::{fs, io::Write, path::PathBuf, thread};

use anyhow::{Context, Result, bail};
use rdc_core::{
    ResourceId,
    api::vulkan::VkFormat,
    format::{Format, Numeric},
    frame::Eid,
};
use rdc_protocol::{Command, Reply, Subresource, Texels};
use rdc_views::texture;
use serde::Serialize;
use serde_json::json;

use super::{
    Outcome,
    input::Input,
    output,
    replayer::{AlwaysReplays, Options, Replayer},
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
    /// Save this texture or buffer, by its ID in `rdscope resources` [default: the event's first target]
    #[arg(long, value_name = "ID")]
    resource: Option<u64>,
    #[arg(long, default_value_t = 0, requires = "resource")]
    mip: u32,
    /// An array layer, a cube face or a 3D slice
    #[arg(long, default_value_t = 0, requires = "resource")]
    layer: u32,
    /// One sample of a multisampled texture [default: resolve it]
    #[arg(long, requires = "resource")]
    sample: Option<u32>,
    /// Without --resource, depth and stencil are those of the event's depth target
    #[arg(long, default_value = "colour")]
    aspect: Aspect,
    /// Save a texture's exact bytes, with tight rows, in place of a PNG
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    _replay: AlwaysReplays,
    #[command(flatten)]
    options: Options,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Aspect {
    #[value(alias = "color")]
    Colour,
    Depth,
    Stencil,
}

#[derive(Serialize)]
struct Saved {
    eid: Eid,
    /// JSON holds only Unicode, so any other bytes of the path become U+FFFD.
    file: String,
    /// Of the bytes that were read.
    size: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    texture: Option<Texels>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut replayer = Replayer::start(&args.input, &args.options)?;
    let readbacks = replayer.settle()?;
    let mut events = args.event.clone();
    let mut is_buffer = false;
    // Otherwise only the replay process reads the capture.
    if events.is_empty() || args.resource.is_some() {
        let mut session = args.input.open_quietly()?;
        session.settle(readbacks);
        if events.is_empty() {
            events.push(session.extent().last_eid);
        }
        is_buffer = args.resource.is_some_and(|id| session.initial_contents().buffer(ResourceId(id)).is_some());
        session.check_source()?;
    }
    fs::create_dir_all(&args.out).with_context(|| format!("cannot create {}", args.out.display()))?;

    // A picture is compressed while the next one is replayed.
    let saved = thread::scope(|scope| -> Result<_> {
        let (mut saved, mut writing) = (Vec::new(), None::<thread::ScopedJoinHandle<Result<Saved>>>);
        let mut finish = |writing: Option<thread::ScopedJoinHandle<_>>| -> Result<()> {
            saved.extend(
                writing.map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).transpose()?,
            );
            Ok(())
        };
        for &eid in &events {
            let mut results = vec![(eid.to_string(), args.read(&mut replayer, eid, is_buffer)?)];
            // EID.png has the texture's own size, whichever of its mips the event draws into.
            if let Some(Texels { of: drawn @ Subresource { mip: 1.., .. }, .. }) = results[0].1.0
                && args.resource.is_none()
                && let Ok(top) =
                    fetch(&mut replayer, Command::Texture { eid, of: Some(Subresource { mip: 0, ..drawn }) })
            {
                results[0].0 = format!("{eid}-mip{}", drawn.mip);
                results.push((eid.to_string(), top));
            }
            for (name, (texture, bytes)) in results {
                finish(writing.take())?;
                let args = &args;
                writing = Some(scope.spawn(move || args.save(eid, &name, texture, &bytes)));
            }
        }
        finish(writing)?;
        Ok(saved)
    })?;

    if args.json {
        output::json(&json!({"device": replayer.device, "notes": replayer.notes, "saved": saved}))?;
    } else {
        output::table(&[">Event", "File", "Contents"], saved.iter().map(Saved::row))?;
    }
    Ok(Outcome::Clean)
}

impl Args {
    fn read(&self, replayer: &mut Replayer, eid: Eid, is_buffer: bool) -> Result<(Option<Texels>, Vec<u8>)> {
        let aspect = match self.aspect {
            Aspect::Colour => rdc_protocol::Aspect::Colour,
            Aspect::Depth => rdc_protocol::Aspect::Depth,
            Aspect::Stencil => rdc_protocol::Aspect::Stencil,
        };
        let Self { mip, layer, sample, .. } = *self;
        let command = match self.resource.map(ResourceId) {
            Some(resource) if is_buffer => Command::Buffer { eid, resource, offset: 0, size: u64::MAX },
            Some(resource) => Command::Texture { eid, of: Some(Subresource { resource, mip, layer, sample, aspect }) },
            None if self.aspect == Aspect::Colour => Command::Texture { eid, of: None },
            None => {
                let (Reply::Targets(targets), _) = replayer.get(Command::Targets { eid })? else {
                    bail!("event {eid} has no targets")
                };
                Command::Texture {
                    eid,
                    of: Some(Subresource {
                        aspect,
                        ..targets.depth.with_context(|| format!("event {eid} has no depth target"))?
                    }),
                }
            }
        };
        fetch(replayer, command).with_context(|| format!("at event {eid}"))
    }

    fn save(&self, eid: Eid, name: &str, texture: Option<Texels>, bytes: &[u8]) -> Result<Saved> {
        let png = texture.filter(|_| !self.raw).map(|texels| png(texels, bytes)).transpose()?;
        let file = self.out.join(format!("{name}.{}", if png.is_some() { "png" } else { "bin" }));
        let written = self.input.create(&file)?.write_all(png.as_deref().unwrap_or(bytes));
        written.with_context(|| format!("cannot write {}", file.display()))?;
        Ok(Saved { eid, file: file.display().to_string(), size: bytes.len(), texture })
    }
}

fn fetch(replayer: &mut Replayer, command: Command) -> Result<(Option<Texels>, Vec<u8>)> {
    let (reply, bytes) = replayer.get(command)?;
    Ok((if let Reply::Texels(texels) = reply { Some(texels) } else { None }, bytes))
}

fn png(texels: Texels, bytes: &[u8]) -> Result<Vec<u8>> {
    let Texels { format, width, height, is_bottom_up, .. } = texels;
    let mut format =
        Format::from_vulkan(format).with_context(|| format!("format {format} is unknown; --raw saves its bytes"))?;
    // A window shows the stored bytes, even of a signed format.
    if format.numeric == Numeric::Snorm && !format.is_compressed() {
        format.numeric = Numeric::Unorm;
    }
    Ok(texture::Surface { format, width, height, bytes: bytes.into(), is_bottom_up }.to_png()?)
}

impl Saved {
    fn row(&self) -> Vec<String> {
        let contents = match self.texture {
            Some(Texels { of, format, width, height, .. }) => {
                format!("resource {}, {width} × {height}, {}", of.resource, VkFormat(format as _))
            }
            None => rdc_views::text::bytes(self.size as u64),
        };
        vec![self.eid.to_string(), self.file.clone(), contents]
    }
}
