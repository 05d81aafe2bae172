//! `rdscope extract`

use std::{
    cell::Cell,
    fs,
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use rdc_core::{
    Api, Capture, Progress, ResourceId,
    contents::{ImageIndex, Texture},
    limits,
    resources::Resources,
};
use rdc_views::{
    inventory::{file_name, write_buffer},
    shader::Shader,
    texture::{Container, Surface, TextureFile},
};
use serde::Serialize;

use super::{
    Outcome,
    input::Input,
    output::{self, Bar},
};

#[derive(clap::Args)]
#[command(after_help = "With none of --textures, --shaders and --buffers, it saves textures and shaders.")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Save each texture as it is at the frame's start
    #[arg(long)]
    textures: bool,
    /// Save each shader's source or binary
    #[arg(long)]
    shaders: bool,
    /// Save each buffer as it is at the frame's start
    #[arg(long)]
    buffers: bool,
    /// The kind of file for textures
    #[arg(long, value_enum, default_value_t)]
    format: TextureFormat,
    /// The folder to write to, which is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TextureFormat {
    /// The top mip of the first layer, in 8-bit RGBA
    #[default]
    Png,
    /// Every mip and layer, unchanged. KTX2 for a format that DDS lacks
    Dds,
    /// Every mip and layer, unchanged. DDS for a format that KTX2 lacks
    Ktx2,
}

#[derive(Serialize)]
struct Item {
    id: ResourceId,
    kind: &'static str,
    name: String,
    #[serde(flatten)]
    fate: Fate,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Fate {
    File(String),
    Skipped(&'static str),
    Failed(String),
}

const NOT_HELD: Fate = Fate::Skipped("the capture does not hold its contents");

struct Extraction<'a> {
    args: &'a Args,
    capture: &'a Capture,
    resources: &'a Resources,
    items: Vec<Item>,
    written: Cell<u64>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let session = args.input.open()?;
    let capture = session.capture();
    let contents = session.initial_contents();
    let is_default = !(args.textures || args.shaders || args.buffers);
    let library = (args.shaders || is_default).then(|| session.library());
    let shaders = library.as_ref().map_or(&[][..], |library| library.shaders.all());
    let textures: Vec<_> = contents.textures().filter(|_| args.textures || is_default).collect();
    let buffers: Vec<_> = contents.buffers().filter(|_| args.buffers).collect();
    fs::create_dir_all(&args.out).with_context(|| format!("cannot make the folder {}", args.out.display()))?;

    let mut job =
        Extraction { args: &args, capture, resources: &session.resources(), items: Vec::new(), written: Cell::new(0) };
    let (bar, total) = (Bar::new("Extracting"), (textures.len() + shaders.len() + buffers.len()) as u64);
    let note = |job: &mut Extraction, id, kind, fate| {
        job.items.push(Item { id, kind, name: job.resources.name(id).into(), fate });
        bar.show(Progress { done: job.items.len() as u64, total });
    };
    for texture in textures {
        let fate = job.texture(texture)?;
        note(&mut job, texture.id, "texture", fate);
    }
    for siblings in shaders.chunk_by(|first, second| first.resource == second.resource) {
        for (place, shader) in siblings.iter().enumerate() {
            let fate = job.shader(shader, (siblings.len() > 1).then_some(place))?;
            note(&mut job, shader.resource, "shader", fate);
        }
    }
    for buffer in buffers {
        let fate = match contents.stored(buffer.id).is_empty() {
            true => NOT_HELD,
            false => job.save(buffer.id, "bin", |out| write_buffer(capture, &contents, buffer, out))?,
        };
        note(&mut job, buffer.id, "buffer", fate);
    }
    drop(bar);
    report(&job.items, args.json)
}

impl Extraction<'_> {
    /// `place` is the shader's among those of its resource, if there are several: the versions of a GL shader object,
    /// or the stages of a pipeline that holds its own code.
    fn shader(&self, shader: &Shader, place: Option<usize>) -> Result<Fate> {
        let part = match (place, shader.stage) {
            (None, _) => String::new(),
            (Some(place), _) if self.capture.api() == Api::Gl => format!("v{}.", place + 1),
            (Some(place), Some(stage)) => format!("{place}-{stage:?}.").to_lowercase(),
            (Some(place), None) => format!("{place}."),
        };
        let extension = part + shader.extension();
        self.save(shader.resource, &extension, |out| {
            out.write_all(&shader.code(self.capture).map_err(io::Error::other)?)
        })
    }

    fn texture(&self, texture: &Texture) -> Result<Fate> {
        let container = match self.args.format {
            _ if !texture.has_contents() => return Ok(NOT_HELD),
            TextureFormat::Png => return self.picture(texture),
            TextureFormat::Dds => Container::Dds,
            TextureFormat::Ktx2 => Container::Ktx2,
        };
        match TextureFile::new(texture, container) {
            Ok(file) => self.save(texture.id, file.container.extension(), |out| file.write(self.capture, out)),
            Err(error) => Ok(Fate::Failed(error.to_string())),
        }
    }

    fn picture(&self, texture: &Texture) -> Result<Fate> {
        match Surface::at_start(self.capture, texture, ImageIndex::default()) {
            Ok(Some(surface)) => {
                self.save(texture.id, "png", |out| out.write_all(&surface.to_png().map_err(io::Error::other)?))
            }
            Ok(None) => Ok(NOT_HELD),
            Err(error) => Ok(Fate::Failed(error.to_string())),
        }
    }

    /// A fault of the capture's costs only this file. One of the disk's ends the job.
    fn save(
        &self,
        id: ResourceId,
        extension: &str,
        write: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>,
    ) -> Result<Fate> {
        let most = limits::EXTRACT_ALLOWANCE_BYTES + limits::EXTRACT_EXPANSION * self.capture.stream_size();
        if self.written.get() > most {
            return Ok(Fate::Failed(format!("over {most} bytes were written, the limit for a capture of this size")));
        }
        let name = file_name(id, &self.resources.name(id), extension);
        let path = self.args.out.join(&name);
        let mut out = BufWriter::new(self.args.input.create(&path)?);
        let outcome = write(&mut out).and_then(|()| out.flush());
        self.written.update(|bytes| bytes + out.get_ref().metadata().map_or(0, |file| file.len()));
        let Err(error) = outcome else { return Ok(Fate::File(name)) };
        drop(out);
        _ = fs::remove_file(&path);
        match error.raw_os_error() {
            Some(_) => Err(error).with_context(|| format!("cannot write {}", path.display())),
            None => Ok(Fate::Failed(error.to_string())),
        }
    }
}

fn report(items: &[Item], as_json: bool) -> Result<Outcome> {
    let printed = if as_json {
        output::json_rows(items)
    } else {
        let cells = |item: &Item| {
            let fate = match &item.fate {
                Fate::File(name) => name.clone(),
                Fate::Skipped(reason) => format!("skipped: {reason}"),
                Fate::Failed(reason) => format!("failed: {reason}"),
            };
            vec![item.id.to_string(), item.kind.into(), item.name.clone(), fate]
        };
        output::table(&[">ID", "Kind", "Name", "File"], items.iter().map(cells))
    };
    output::even_if_unread(printed)?;
    Ok(if items.iter().any(|item| matches!(item.fate, Fate::Failed(_))) { Outcome::Finding } else { Outcome::Clean })
}
