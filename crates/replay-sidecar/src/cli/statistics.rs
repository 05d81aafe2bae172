//! `rdscope statistics`

use anyhow::Result;
use rdc_session::queries::{
    Order,
    statistics::{Amount, CallCount, Figure, RegionRow, Regions, Summary, Totals},
};
use rdc_views::text::{bytes, count};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output,
    provisional::{Keys, Marks},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// List a row for each of these, in place of the frame's totals
    #[arg(long)]
    by: Option<Grouping>,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Grouping {
    /// Each marker region, or in a frame that has none, each pass
    #[value(alias = "pass")]
    Marker,
    /// Each function of the API, the most frequent first
    Call,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct MarkerRow {
    #[serde(flatten)]
    row: RegionRow,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let session = Client::open(&args.input, &args.replay)?.session;
    let marks = Marks::of(&session);
    let summary = session.ask(Totals)?;
    match args.by {
        None if args.json => output::json(&Report { summary, provisional: marks.keys() })?,
        None => print_totals(&summary, marks)?,
        Some(Grouping::Call) if args.json => output::json_rows(&summary.calls)?,
        Some(Grouping::Call) => print_calls(&summary)?,
        Some(Grouping::Marker) => {
            let order = Order { by: None, is_descending: false };
            let rows = session.ask(Regions { filter: String::new(), order, rows: 0..u32::MAX })?;
            if args.json {
                let marked = |row: RegionRow| MarkerRow { provisional: marks.keys_at(row.region.eid), row };
                output::json_rows(rows.into_iter().map(marked))?;
            } else {
                print_regions(&rows, summary.are_passes, marks)?;
            }
        }
    }
    marks.explain();
    Ok(Outcome::Clean)
}

fn print_totals(summary: &Summary, marks: Marks) -> std::io::Result<()> {
    let totals = &summary.totals;
    let title = |title: &str| vec![title.to_owned()];
    let row = |name: &str, value: String| vec![format!("  {name}"), value];
    let sized = |name: &str, amount: Amount| row(&format!("{name} ({})", count(amount.count)), bytes(amount.bytes));
    let mut rows = vec![
        title("Work"),
        row("Calls", count(totals.calls)),
        row("Draws", marks.total("draws", count(totals.draws))),
        row("Dispatches", marks.total("dispatches", count(totals.dispatches))),
        row("Clears", count(totals.clears)),
        row("Copies", count(totals.copies)),
        title("Geometry"),
        row("Vertices", marks.total("vertices", count(totals.vertices))),
        row("Primitives", marks.total("vertices", count(totals.primitives))),
    ];
    rows.extend((totals.unsized_draws > 0).then(|| row("Draws of unknown size", count(totals.unsized_draws))));
    rows.push(title("State changes"));
    rows.extend(totals.changes.parts().map(|(name, changes)| row(name, count(changes))));
    rows.extend([
        title("Memory"),
        sized("Textures", summary.textures),
        sized("Buffers", summary.buffers),
        row("Used by the frame", bytes(totals.memory_bytes)),
        sized("Uploads", Amount { count: totals.uploads, bytes: totals.upload_bytes }),
    ]);
    output::table(&[], rows)
}

fn print_calls(summary: &Summary) -> std::io::Result<()> {
    let row = |call: &CallCount| {
        let share = 100.0 * call.count as f64 / summary.totals.calls as f64;
        vec![call.name.clone(), count(call.count), format!("{share:.1}%")]
    };
    output::table(&["Call", ">Count", ">Share"], summary.calls.iter().map(row))
}

fn print_regions(rows: &[RegionRow], are_passes: bool, marks: Marks) -> std::io::Result<()> {
    use Figure::*;
    let row = |RegionRow { region, name }: &RegionRow| {
        let mut cells = vec![marks.id(region.eid)];
        cells.extend([Calls, Draws, Dispatches, Primitives, Changes].map(|figure| count(figure.of(&region.totals))));
        cells.extend([UploadBytes, MemoryBytes].map(|figure| bytes(figure.of(&region.totals))));
        cells.push(format!("{}{name}", "  ".repeat(region.depth as usize)));
        cells
    };
    let name = if are_passes { "Pass" } else { "Marker" };
    let headings = [">EID", ">Calls", ">Draws", ">Dispatches", ">Primitives", ">Changes", ">Uploads", ">Memory", name];
    output::table(&headings, rows.iter().map(row))
}
