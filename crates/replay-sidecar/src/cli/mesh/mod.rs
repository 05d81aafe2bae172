//! `rdscope mesh`

mod listing;

use std::io::Write;

use anyhow::{Context, Result, anyhow, ensure};
use rdc_core::frame::Eid;
use rdc_session::{At, queries::mesh::Save};
use rdc_views::mesh::FileFormat;

#[cfg(feature = "schema")]
pub use self::listing::Row;
use super::{
    Outcome,
    client::{Client, ReplayChoice},
    destination::{Destination, Saved},
    input::Input,
    provisional::Marks,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The draw, as `rdscope events` numbers it
    #[arg(long, value_name = "EID")]
    event: Eid,
    /// [default: the extension of --out, or else glb]
    #[arg(long)]
    format: Option<Format>,
    /// The attribute that holds the positions [default: the likeliest]
    #[arg(long, value_name = "NAME")]
    position: Option<String>,
    /// The instance whose attributes are saved, counted from the draw's first
    #[arg(long, value_name = "N", default_value_t = 0)]
    instance: u32,
    /// Save every instance, one after another
    #[arg(long, conflicts_with = "instance")]
    all_instances: bool,
    /// List a row for each vertex as this stage leaves it, and save no file
    #[arg(long, conflicts_with_all = ["format", "all_instances", "out"])]
    stage: Option<listing::Stage>,
    /// The view that is listed, in a multiview pass [default: the first]
    #[arg(long, value_name = "N", requires = "stage")]
    view: Option<u32>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    replay: ReplayChoice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Glb,
    Obj,
    Csv,
}

pub fn run(args: Args) -> Result<Outcome> {
    if let Some(stage) = args.stage {
        return listing::run(&args, stage).map(|()| Outcome::Clean);
    }
    ensure!(!args.destination.has_extension("gltf"), "glTF is written in its binary form: end the file's name in .glb");
    let eid = args.event;
    let mut client = Client::open(&args.input, &args.replay)?;
    client.require_event(eid)?;
    let format = match args.format.or_else(|| args.destination.format()) {
        Some(Format::Glb) | None => FileFormat::Glb,
        Some(Format::Obj) => FileFormat::Obj,
        Some(Format::Csv) => FileFormat::Csv,
    };
    let instance = (!args.all_instances).then_some(args.instance);
    let save = Save { at: At::event(eid), format, position: args.position, instance };
    let path = args.destination.path(&args.input, save.file_name(), format.extension());

    let answer = client.ask_current(save)?;
    let notes = answer.notes();
    let bytes = answer.file.map_err(|cause| anyhow!("event {eid} gives no mesh. {cause}"))?;
    args.input.create(&path)?.write_all(&bytes).with_context(|| format!("cannot write {}", path.display()))?;
    args.destination.report(&Saved { eid, path, size: bytes.len() as u64, notes }, Marks::of(&client.session))?;
    Ok(Outcome::Clean)
}
