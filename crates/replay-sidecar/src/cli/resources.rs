//! `rdscope resources`

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rdc_core::{
    ResourceId,
    contents::Texture,
    frame::Eid,
    state::{Indices, Region, Role},
};
use rdc_session::{
    Session,
    queries::{
        Order,
        resources::{Column, Listing, Rows, Totals, UseListing, UseRow, Uses},
    },
};
use rdc_views::{
    inventory::{self, Row, Total},
    text::{bytes, count},
};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    filter::{Kept, Where},
    input::Input,
    output,
    provisional::{Keys, Marks},
};

const ALL_ROWS: Range<u32> = 0..u32::MAX;
const USE_HEADINGS: [&str; 6] = [">EID", "Access", "As", "Part", "Call", "Markers"];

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
    /// List the uses of every resource instead
    #[arg(long, conflicts_with_all = ["filter", "totals", "uses"])]
    all_uses: bool,
    #[command(flatten)]
    events: Where,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Listed<'a> {
    #[serde(flatten)]
    row: &'a Row,
    #[serde(skip_serializing_if = "Option::is_none")]
    texture: Option<Shape>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Used {
    /// Only where the uses of several are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<ResourceId>,
    eid: Eid,
    role: Role,
    writes: bool,
    name: String,
    markers: Vec<String>,
    regions: Vec<Region>,
    indices: Option<Indices>,
    #[serde(skip)]
    part: String,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let lists_uses = args.all_uses || args.uses.is_some();
    ensure!(lists_uses || args.events.text.is_none(), "--where chooses events, so it needs --uses or --all-uses");
    let mut client = Client::open(&args.input, &args.replay)?;
    let kept = args.events.kept(&mut client)?;
    let session = client.session;
    let filter = args.filter.unwrap_or_default();
    if args.totals {
        print_totals(session.ask(Totals { filter })?, args.json)?;
        return Ok(Outcome::Clean);
    }
    if args.all_uses {
        print_all_uses(&session, &kept, args.json)?;
        return Ok(Outcome::Clean);
    }
    let listing = Listing { filter, kind: None, order: Order { by: Column::Size, is_descending: true } };
    let rows = session.ask(Rows { listing, rows: ALL_ROWS })?;
    match &args.uses {
        Some(wanted) => print_uses(&session, find(&rows, wanted)?, &kept, args.json)?,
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

fn print_uses(session: &Session, row: &Row, kept: &Kept, as_json: bool) -> Result<()> {
    let marks = Marks::of(session);
    let uses = session.ask(Uses { listing: UseListing { id: row.id, writes_only: false }, rows: ALL_ROWS })?;
    let uses = uses.into_iter().filter(|row| kept.has(row.eid)).map(|row| Used::of(row, &marks));
    if as_json {
        output::json_rows(uses)?;
    } else {
        output::table(&USE_HEADINGS, uses.map(|it| it.cells(&marks)))?;
    }
    explain_uses(session, &marks);
    Ok(())
}

fn print_all_uses(session: &Session, kept: &Kept, as_json: bool) -> Result<()> {
    let marks = &Marks::of(session);
    let usage = session.usage();
    let uses_of = |id| {
        let row = move |used| Used { resource: Some(id), ..Used::of(UseRow::of(session, id, &used), marks) };
        inventory::own_uses(id, &usage).into_iter().filter(|used| kept.has(used.eid)).map(row)
    };
    let uses = usage.resources().flat_map(uses_of);
    if as_json {
        output::json_rows(uses)?;
    } else {
        output::table(&[&[">ID"][..], &USE_HEADINGS].concat(), uses.map(|it| it.cells(marks)))?;
    }
    explain_uses(session, marks);
    Ok(())
}

impl Used {
    fn of(row: UseRow, marks: &Marks) -> Self {
        let UseRow { eid, role, name, markers, regions, indices, part, .. } = row;
        let provisional = marks.keys_at(eid);
        Self { resource: None, eid, role, writes: role.is_write(), name, markers, regions, indices, part, provisional }
    }

    fn cells(self, marks: &Marks) -> Vec<String> {
        let (access, role) = (self.role.access_name().into(), self.role.name().into());
        let cells = [marks.id(self.eid), access, role, self.part, self.name, self.markers.join(" > ")];
        self.resource.map(|id| id.to_string()).into_iter().chain(cells).collect()
    }
}

/// Says why a list may be incomplete.
fn explain_uses(session: &Session, marks: &Marks) {
    marks.explain();
    let usage = session.usage();
    if let Some(eid) = usage.cut_after() {
        output::tell(format_args!("note: the frame has too many uses to list those after event {}", marks.id(eid)));
    }
    if let Some(fault) = usage.faults().first() {
        output::tell(format_args!("note: uses may be missing, as not every call can be read: {fault}"));
    }
}
