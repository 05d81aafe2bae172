//! `rdscope events`

use std::io::Write;

use anyhow::Result;
use rdc_core::frame::{Frame, Kind};
use rdc_views::{
    events::{self, Row},
    text::{count, printable},
};

use super::{
    Outcome,
    input::Input,
    output,
    replayer::{Options, Replayer},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// List every event, state changes too
    #[arg(long)]
    all: bool,
    /// Replay the frame to settle counts that only the GPU knows
    #[arg(long)]
    replay: bool,
    #[command(flatten)]
    options: Options,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let capture = args.input.open()?;
    let mut frame = Frame::build(&capture);
    if args.replay && !frame.wanted().is_empty() {
        frame = Frame::settle(&capture, &Replayer::start(&args.input, &args.options)?.settle()?);
    }
    let is_listed = |&eid: &u32| args.all || frame.action(eid).is_some_and(|action| action.kind != Kind::Pop);
    let rows = (1..=frame.last_eid()).filter(is_listed).filter_map(|eid| events::row(&capture, &frame, eid));

    if args.json {
        output::json_rows(rows)?;
    } else {
        let (mut out, width) = (output::stdout(), frame.last_eid().to_string().len().max(3));
        writeln!(out, "{:>width$}   {:12}  Name", "EID", "Kind")?;
        for row in rows {
            let (mark, indent) = (if row.provisional { '?' } else { ' ' }, 2 * frame.ancestors(row.eid).count());
            let name = printable(&row.name);
            writeln!(out, "{:>width$}{mark}  {:12}  {:indent$}{name}{}", row.eid, row.kind, "", size(&row))?;
        }
        out.flush()?;
    }
    if let Some(eid) = frame.provisional_after() {
        output::tell(format_args!(
            "note: only the GPU knows how many draws event {eid} has, so later IDs are provisional until --replay"
        ));
    }
    Ok(Outcome::Clean)
}

fn size(row: &Row) -> String {
    match (row.vertices, row.instances, row.groups) {
        (Some(vertices), Some(1), _) => format!("  {} vertices", count(vertices.into())),
        (Some(vertices), Some(instances), _) => {
            format!("  {} vertices × {}", count(vertices.into()), count(instances.into()))
        }
        (_, _, Some([x, y, z])) => format!("  {x} × {y} × {z} groups"),
        _ => String::new(),
    }
}
