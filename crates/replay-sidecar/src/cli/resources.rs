//! `rdscope resources`

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rdc_core::{contents::Texture, frame::Eid, state::Role};
use rdc_session::{
    Session,
    queries::{
        Order,
        resources::{Column, Listing, Rows, Totals, UseListing, UseRow, Uses},
    },
};
use rdc_views::{
    inventory::{Row, Total},
    text::{bytes, count},
};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output,
    provisional::{Keys, Marks},
};

const ALL_ROWS: Range<u32> = 0..u32::MAX;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Keep those whose name, kind or format contains this, or whose ID it is
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Print the count and size of each kind instead
    #[arg(long)]
    totals: bool,
    /// List the events that read or write one resource instead
    #[arg(long, value_name = "ID|NAME", conflicts_with_all = ["filter", "totals"])]
    uses: Option<String>,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    row: &'a Row,
    #[serde(skip_serializing_if = "Option::is_none")]
    texture: Option<Shape>,
}

#[derive(Serialize)]
struct Shape {
    width: u32,
    height: u32,
    depth: u32,
    mips: u32,
    layers: u32,
    samples: u32,
    has_contents: bool,
}

#[derive(Serialize)]
struct Used {
    eid: Eid,
    role: Role,
    writes: bool,
    name: String,
    markers: Vec<String>,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let session = Client::open(&args.input, &args.replay)?.session;
    let filter = args.filter.unwrap_or_default();
    if args.totals {
        print_totals(session.ask(Totals { filter })?, args.json)?;
        return Ok(Outcome::Clean);
    }
    let listing = Listing { filter, kind: None, order: Order { by: Column::Size, is_descending: true } };
    let rows = session.ask(Rows { listing, rows: ALL_ROWS })?;
    match &args.uses {
        Some(wanted) => print_uses(&session, find(&rows, wanted)?, args.json)?,
        None => print_rows(&session, rows, args.json)?,
    }
    Ok(Outcome::Clean)
}

fn print_totals(totals: Vec<Total>, as_json: bool) -> Result<()> {
    if as_json {
        return Ok(output::json_rows(totals)?);
    }
    let cells = |total: Total| {
        let size = if total.bytes > 0 { bytes(total.bytes) } else { String::new() };
        vec![total.kind, count(total.count), size]
    };
    Ok(output::table(&["Kind", ">Count", ">Size"], totals.into_iter().map(cells))?)
}

fn print_rows(session: &Session, rows: Vec<Row>, as_json: bool) -> Result<()> {
    if as_json {
        let contents = session.contents();
        let listed = rows.iter().map(|row| Listed { row, texture: contents.texture(row.id).map(shape) });
        return Ok(output::json_rows(listed)?);
    }
    let cells = |row: Row| {
        let [size, format, shape] = [row.bytes.map(bytes), row.format, row.shape].map(Option::unwrap_or_default);
        vec![row.id.to_string(), row.kind, size, format, shape, row.name]
    };
    Ok(output::table(&[">ID", "Kind", ">Size", "Format", "Shape", "Name"], rows.into_iter().map(cells))?)
}

fn shape(texture: &Texture) -> Shape {
    let Texture { width, height, depth, mips, layers, samples, .. } = *texture;
    Shape { width, height, depth, mips, layers, samples, has_contents: texture.has_contents() }
}

fn find<'a>(rows: &'a [Row], wanted: &str) -> Result<&'a Row> {
    if let Some(row) = rows.iter().find(|row| wanted.parse() == Ok(row.id.0)) {
        return Ok(row);
    }
    let named: Vec<_> = rows.iter().filter(|row| row.name == wanted).collect();
    ensure!(named.len() < 2, "{} resources are called {wanted}: give an ID, such as {}", named.len(), named[0].id);
    named.first().copied().with_context(|| format!("no resource has the ID or the name {wanted}"))
}

fn print_uses(session: &Session, row: &Row, as_json: bool) -> Result<()> {
    let marks = Marks::of(session);
    let uses = session.ask(Uses { listing: UseListing { id: row.id, writes_only: false }, rows: ALL_ROWS })?;
    let uses = uses.into_iter().map(|UseRow { eid, role, name, markers, .. }| Used {
        eid,
        role,
        writes: role.is_write(),
        name,
        markers,
        provisional: marks.keys_at(eid),
    });
    if as_json {
        output::json_rows(uses)?;
    } else {
        let cells = |it: Used| {
            let access = if it.writes { "write" } else { "read" };
            vec![marks.id(it.eid), access.into(), it.role.name().into(), it.name, it.markers.join(" > ")]
        };
        output::table(&[">EID", "Access", "As", "Call", "Markers"], uses.map(cells))?;
    }
    marks.explain();
    if let Some(eid) = session.usage().cut_after() {
        output::tell(format_args!("note: the frame has too many uses to list those after event {}", marks.id(eid)));
    }
    Ok(())
}
