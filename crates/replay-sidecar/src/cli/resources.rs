//! `rdscope resources`

use anyhow::{Context, Result, ensure};
use rdc_core::{
    Capture,
    contents::{Contents, Texture},
    frame::{Eid, Frame},
    state::Role,
};
use rdc_views::{
    events,
    extras::named_resources,
    inventory::{self, Row},
    pipeline,
    shader::Library,
    text::{bytes, count},
};
use serde::Serialize;

use super::{Outcome, input::Input, output};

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
struct Used<'a> {
    eid: Eid,
    role: Role,
    writes: bool,
    name: String,
    markers: Vec<&'a str>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let capture = args.input.open()?;
    let frame = Frame::build(&capture);
    let contents = Contents::build(&capture, &frame);
    let mut rows = inventory::rows(&named_resources(&capture), &contents);
    rows.retain(|row| args.filter.as_ref().is_none_or(|text| row.matches(text)));

    if let Some(wanted) = &args.uses {
        print_uses(&capture, &frame, &contents, find(&rows, wanted)?, args.json)?;
    } else if args.totals && args.json {
        output::json_rows(inventory::totals(&rows))?;
    } else if args.totals {
        let cells = |total: inventory::Total| {
            vec![
                total.kind,
                count(total.count),
                Some(total.bytes).filter(|&size| size > 0).map(bytes).unwrap_or_default(),
            ]
        };
        output::table(&["Kind", ">Count", ">Size"], inventory::totals(&rows).into_iter().map(cells))?;
    } else if args.json {
        output::json_rows(rows.iter().map(|row| Listed { row, texture: contents.texture(row.id).map(shape) }))?;
    } else {
        let cells = |row: Row| {
            let [size, format, shape] = [row.bytes.map(bytes), row.format, row.shape].map(Option::unwrap_or_default);
            vec![row.id.to_string(), row.kind, size, format, shape, row.name]
        };
        output::table(&[">ID", "Kind", ">Size", "Format", "Shape", "Name"], rows.into_iter().map(cells))?;
    }
    Ok(Outcome::Clean)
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

fn print_uses(capture: &Capture, frame: &Frame, contents: &Contents, row: &Row, as_json: bool) -> Result<()> {
    let usage = pipeline::usage(capture, frame, &Library::new(capture));
    let uses = inventory::uses(row.id, &usage, contents).into_iter().map(|it| Used {
        eid: it.eid,
        role: it.role,
        writes: it.role.is_write(),
        name: events::name(capture, frame, it.eid).unwrap_or_default().into(),
        markers: frame.markers(it.eid),
    });
    if as_json {
        output::json_rows(uses)?;
    } else {
        let cells = |it: Used| {
            let access = if it.writes { "write" } else { "read" };
            vec![it.eid.to_string(), access.into(), it.role.name().into(), it.name, it.markers.join(" > ")]
        };
        output::table(&[">EID", "Access", "As", "Call", "Markers"], uses.map(cells))?;
    }
    if let Some(eid) = usage.cut_after() {
        output::tell(format_args!("note: the frame has too many uses to list those after event {eid}"));
    }
    Ok(())
}
