//! `rdscope debug`

mod painting;
pub mod traces;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ArgGroup;
use rdc_core::frame::Eid;
use rdc_protocol::explain::{Command, Invocation, Reply, Trace, UsedDescriptor};

#[cfg(feature = "schema")]
pub use self::{painting::Report as PaintReport, traces::Report as TraceReport};
use super::{
    Outcome,
    edits::EditFlags,
    image_choice::coordinates,
    input::Input,
    output,
    replayer::{AlwaysReplays, Options, Replayer},
};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("subject").required(true).multiple(true))]
#[command(group = ArgGroup::new("one_subject").args(["pixel", "vertex", "thread", "descriptors"]))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// A draw or a dispatch, as `rdscope events` numbers it
    #[arg(long, value_name = "EID")]
    event: Eid,
    /// The fragment there, from the top left of the picture. Each of these three flags can be repeated
    #[arg(long, value_name = "X,Y", value_parser = coordinates::<2>, group = "subject")]
    pixel: Vec<[u32; 2]>,
    /// The vertex at this place in the draw, from 0
    #[arg(long, value_name = "N", group = "subject")]
    vertex: Vec<u32>,
    /// The compute thread with this global ID
    #[arg(long, value_name = "X,Y,Z", value_parser = coordinates::<3>, group = "subject")]
    thread: Vec<[u32; 3]>,
    /// List the elements of descriptor arrays and heaps that the whole event reaches
    #[arg(long, group = "subject", conflicts_with_all = ["paint", "trace", "instance"])]
    descriptors: bool,
    /// Save a value over the whole draw as a PNG: the last with this name at --pixel, or the `site` of an entry
    #[arg(long, value_name = "NAME|SITE", group = "subject", requires = "out", conflicts_with_all = ["vertex", "thread", "trace"])]
    paint: Option<String>,
    /// The file for --paint
    #[arg(long, value_name = "FILE", requires = "paint")]
    out: Option<PathBuf>,
    /// The fragment's sample [default: any]
    #[arg(long, conflicts_with_all = ["vertex", "thread", "descriptors"])]
    sample: Option<u32>,
    /// The layer of the fragment's target [default: the first that is attached]
    #[arg(long, conflicts_with_all = ["vertex", "thread", "descriptors"])]
    layer: Option<u32>,
    /// The fragment's primitive [default: the last there that passed, or else the last]
    #[arg(long, conflicts_with_all = ["vertex", "thread", "descriptors"])]
    primitive: Option<u32>,
    /// The instance of the fragment or the vertex, from 0
    #[arg(long, conflicts_with = "thread")]
    instance: Option<u32>,
    /// The vertex's view, with multiview [default: the first]
    #[arg(long, conflicts_with_all = ["pixel", "thread", "descriptors", "paint"])]
    view: Option<u32>,
    /// Also give each line that ran, with its values
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    _replay: AlwaysReplays,
    #[command(flatten)]
    options: Options,
    /// Print JSON: one object for each pixel, vertex or thread
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    edits: EditFlags,
}

impl Args {
    fn invocations(&self) -> Vec<Invocation> {
        let Self { layer, sample, primitive, instance, view, .. } = *self;
        let fragments =
            self.pixel.iter().map(|&pixel| Invocation::Fragment { pixel, layer, sample, primitive, instance });
        let vertices =
            self.vertex.iter().map(|&vertex| Invocation::Vertex { vertex, instance: instance.unwrap_or(0), view });
        fragments.chain(vertices).chain(self.thread.iter().copied().map(Invocation::Thread)).collect()
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let edits = args.edits.read()?;
    let mut replayer = Replayer::start(&args.input, &args.options)?;
    edits.apply(&mut replayer)?;
    replayer.settle()?;
    if let Some((what, file)) = args.paint.as_ref().zip(args.out.as_ref()) {
        painting::save(&args, what, file, &mut replayer)?;
    } else if args.descriptors {
        list_descriptors(&args, &mut replayer)?;
    } else {
        for invocation in args.invocations() {
            let trace = trace(args.event, invocation, &mut replayer)?;
            if args.json { traces::print_json(&trace, args.trace)? } else { traces::print(&trace, args.trace)? }
        }
    }
    Ok(Outcome::Clean)
}

pub fn trace(eid: Eid, invocation: Invocation, replayer: &mut Replayer) -> Result<Trace> {
    match replayer.explain(Command::Trace { eid, invocation })?.0 {
        Reply::Trace(trace) => Ok(*trace),
        _ => bail!("the replay process gave no trace"),
    }
}

fn list_descriptors(args: &Args, replayer: &mut Replayer) -> Result<()> {
    let Reply::Descriptors(used) = replayer.explain(Command::Descriptors { eid: args.event })?.0 else {
        bail!("the replay process gave no descriptors")
    };
    if args.json {
        return Ok(output::json_rows(&used)?);
    }
    let row = |used: &UsedDescriptor| {
        vec![
            format!("{}[{}]", used.name, used.element),
            used.resource.map(|id| id.to_string()).unwrap_or_default(),
            if used.is_written { "written" } else { "read" }.into(),
        ]
    };
    Ok(output::table(&["Descriptor", ">Resource", "Use"], used.iter().map(row))?)
}
