//! `rdscope events`

use std::io::Write;

use anyhow::Result;
use rdc_views::{
    events::Row,
    text::{count, printable},
};

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output,
    provisional::Marks,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// List every event, state changes too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let session = Client::open(&args.input, &args.replay)?.session;
    let rows = session.events(args.all);
    if args.json {
        output::json_rows(rows)?;
    } else {
        let frame = session.frame();
        let width = frame.last_eid().to_string().len().max(3);
        let mut out = output::stdout();
        writeln!(out, "{:>width$}   {:12}  Name", "EID", "Kind")?;
        for row in rows {
            let mark = if row.provisional { '?' } else { ' ' };
            let indent = 2 * frame.ancestors(row.eid).count();
            let name = printable(&row.name);
            writeln!(out, "{:>width$}{mark}  {:12}  {:indent$}{name}{}", row.eid, row.kind, "", size(&row))?;
        }
        out.flush()?;
    }
    Marks::of(&session).explain();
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
