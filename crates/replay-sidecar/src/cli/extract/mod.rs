//! `rdscope extract`

mod buffers;
mod shaders;
mod textures;

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Context, Result, ensure};
use rdc_core::{Progress, ResourceId, frame::Eid};
use rdc_session::{Session, queries::saving::contents_at};
use rdc_views::{extras, file_name::FileName};
use serde::Serialize;

use self::shaders::ShaderForm;
use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output::{self, Bar, tell},
    provisional::Marks,
    replayer::Replayer,
    saving::{Fate, Folder, Saved, TextureFlags, TextureFormat},
};

#[derive(clap::Args)]
#[command(after_help = "With no kind of file and no --resource, it saves textures and shaders.")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Save each texture
    #[arg(long)]
    textures: bool,
    /// Save each shader
    #[arg(long)]
    shaders: bool,
    /// Save each buffer's bytes
    #[arg(long)]
    buffers: bool,
    /// Save the capture's thumbnail
    #[arg(long)]
    thumbnail: bool,
    /// Only this texture, buffer or shader, by its ID or name in `rdscope resources`. It can be given several times
    #[arg(long, value_name = "ID|NAME")]
    resource: Vec<String>,
    /// Save textures and buffers as they are after this event [default: at the frame's start]
    #[arg(long, value_name = "EID")]
    event: Option<Eid>,
    /// The kind of file for textures
    #[arg(long, value_enum, default_value_t)]
    format: TextureFormat,
    /// Widen a format that DDS or KTX2 lacks, as the page does [default: keep its bytes, in the other one if need be]
    #[arg(long)]
    convert: bool,
    /// Save a PNG of every mip, layer, face, slice and sample, and of the stencil [default: of the first image]
    #[arg(long)]
    all_images: bool,
    #[command(flatten)]
    texture_flags: TextureFlags,
    /// What to save of each shader
    #[arg(long, value_enum, value_name = "FORM", value_delimiter = ',', default_value = "code")]
    shader_form: Vec<ShaderForm>,
    /// The folder to write to, which is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Begin each file's name with the capture's, as the page does
    #[arg(long)]
    full_names: bool,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Item {
    id: ResourceId,
    kind: &'static str,
    name: String,
    #[serde(flatten)]
    saved: Saved,
}

struct Extraction<'a> {
    args: &'a Args,
    session: &'a Session,
    replayer: Option<&'a mut Replayer>,
    folder: &'a Folder<'a>,
    /// 0 is the frame's start.
    eid: Eid,
    items: Vec<Item>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let eid = args.event.unwrap_or(0);
    // The frame's start needs neither events nor replay.
    let replay = ReplayChoice { is_chosen: args.replay.is_chosen && eid > 0, ..args.replay.clone() };
    let client = Client::open(&args.input, &replay)?;
    if eid > 0 {
        client.require_event(eid)?;
        warn_if_provisional(&client.session, eid);
    }
    let chosen = args.chosen_resources(&client.session, eid)?;
    let (session, mut replayer) = client.into_parts()?;

    let is_chosen = |id| chosen.is_empty() || chosen.contains(&id);
    let has_no_kind = !(args.textures || args.shaders || args.buffers || args.thumbnail);
    let contents = contents_at(&session, eid);
    let library = (args.shaders || has_no_kind).then(|| session.library());
    let shaders = library.as_ref().map_or(&[][..], |library| library.shaders.all());
    let shaders = shaders.chunk_by(|first, second| first.resource == second.resource);
    let shaders: Vec<_> = shaders.filter(|siblings| is_chosen(siblings[0].resource)).collect();
    let wants_textures = args.textures || has_no_kind;
    let textures: Vec<_> = contents.textures().filter(|texture| wants_textures && is_chosen(texture.id)).collect();
    let wants_buffers = args.buffers || has_no_kind && !chosen.is_empty();
    let buffers: Vec<_> = contents.buffers().filter(|buffer| wants_buffers && is_chosen(buffer.id)).collect();
    let total = (textures.len() + shaders.len() + buffers.len()) as u64;
    ensure!(chosen.is_empty() || total > 0, "--resource names no texture, buffer or shader of the kinds to save");

    let folder = Folder::new(&args.input, session.capture(), &args.out, args.full_names)?;
    let mut job =
        Extraction { args: &args, session: &session, replayer: replayer.as_mut(), folder: &folder, eid, items: vec![] };
    let bar = Bar::new("Extracting");
    let mut done = 0;
    let mut advance = || {
        done += 1;
        bar.show(Progress { done, total });
    };
    textures.into_iter().try_for_each(|texture| job.texture(texture).map(|()| advance()))?;
    shaders.into_iter().try_for_each(|siblings| job.shaders(siblings).map(|()| advance()))?;
    buffers.into_iter().try_for_each(|buffer| job.buffer(buffer).map(|()| advance()))?;
    if args.thumbnail {
        job.thumbnail()?;
    }
    drop(bar);
    report(&job.items, args.json)
}

fn warn_if_provisional(session: &Session, eid: Eid) {
    if let Some(explanation) = Marks::of(session).explanation().filter(|_| session.is_provisional(eid)) {
        tell(format_args!("warning: --event may select another call than you mean: {explanation}"));
    }
}

impl Args {
    /// What `--resource` names. A name stands for all that have it, and a view for its resource.
    fn chosen_resources(&self, session: &Session, eid: Eid) -> Result<BTreeSet<ResourceId>> {
        let resources = session.resources();
        let contents = contents_at(session, eid);
        let mut chosen = BTreeSet::new();
        for wanted in &self.resource {
            let is_wanted = |id: &ResourceId| wanted.parse() == Ok(id.0) || resources.name(*id) == wanted.as_str();
            let mut found = resources.iter().map(|resource| resource.id).filter(is_wanted).peekable();
            found.peek().with_context(|| format!("no resource has the ID or the name {wanted}"))?;
            chosen.extend(found.map(|id| contents.resolve(id)));
        }
        Ok(chosen)
    }
}

impl Extraction<'_> {
    fn name(&self, id: ResourceId) -> FileName {
        FileName::new().resource(id, &self.session.resources().name(id))
    }

    fn record(&mut self, id: ResourceId, kind: &'static str, saved: Saved) {
        self.items.push(Item { id, kind, name: self.session.resources().name(id).into(), saved });
    }

    fn thumbnail(&mut self) -> Result<()> {
        let saved = match extras::thumbnail(self.session.capture().container()) {
            Some(image) => {
                let extension = extras::thumbnail_extension(&image.media_type);
                self.folder.save_bytes(FileName::new().part("thumbnail"), extension, &image.bytes)?
            }
            None => Saved::skipped("the capture has no thumbnail"),
        };
        self.items.push(Item { id: ResourceId::default(), kind: "thumbnail", name: "Thumbnail".into(), saved });
        Ok(())
    }
}

fn report(items: &[Item], as_json: bool) -> Result<Outcome> {
    let printed = if as_json {
        output::json_rows(items)
    } else {
        output::table(&[">ID", "Kind", "Name", "File"], items.iter().map(Item::cells))
    };
    output::even_if_unread(printed)?;
    let has_failed = items.iter().any(|item| matches!(item.saved.fate, Fate::Failed(_)));
    Ok(if has_failed { Outcome::Finding } else { Outcome::Clean })
}

impl Item {
    fn cells(&self) -> Vec<String> {
        let fate = match &self.saved.fate {
            Fate::File(name) => name.clone(),
            Fate::Skipped(reason) => format!("skipped: {reason}"),
            Fate::Failed(reason) => format!("failed: {reason}"),
        };
        vec![self.id.to_string(), self.kind.into(), self.name.clone(), fate, self.saved.notes.join("; ")]
    }
}
