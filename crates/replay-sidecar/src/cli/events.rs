//! `rdscope events`

use std::{collections::BTreeMap, io::Write};

use anyhow::Result;
use rdc_session::{
    filter::Cell,
    queries::{
        Order,
        filter::{Find, FoundRow},
    },
};
use rdc_views::{
    events::{self, Row},
    text::{count, printable},
};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    filter::{self, Where},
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
    filter: Where,
    /// Show these fields of each event
    #[arg(long, value_name = "FIELD,…", value_delimiter = ',')]
    columns: Vec<String>,
    /// Order the events by a field. `-FIELD` puts the greatest first
    #[arg(long, value_name = "[-]FIELD", allow_hyphen_values = true)]
    sort: Option<String>,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct WithColumns<'a> {
    #[serde(flatten)]
    row: Row<'a>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<&'a str, &'a Cell>,
}

pub fn run(args: Args) -> Result<Outcome> {
    if args.filter.text.is_some() || args.sort.is_some() || !args.columns.is_empty() {
        return print_found(args);
    }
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

/// The events that a filter finds are no tree, so each has its markers beside it.
fn print_found(args: Args) -> Result<Outcome> {
    let mut client = Client::open(&args.input, &args.replay)?;
    let filter = args.filter.text.unwrap_or_else(|| if args.all { "has eid" } else { "" }.into());
    let order = args.sort.map(|by| Order { is_descending: by.starts_with('-'), by: by.trim_start_matches('-').into() });
    let query = Find { filter, columns: args.columns.clone(), order, rows: 0..u32::MAX, ..Find::default() };
    let found = filter::find(&mut client, query)?;
    let (session, marks) = (&client.session, Marks::of(&client.session));
    let rows = found.rows.iter().filter_map(|it| Some((events::row(session.capture(), session.frame(), it.eid)?, it)));
    if args.json {
        let names = args.columns.iter().map(String::as_str);
        output::json_rows(
            rows.map(|(row, it)| WithColumns { row, columns: names.clone().zip(&it.columns).collect() }),
        )?;
    } else {
        let columns = args.columns.iter().map(String::as_str);
        let headings: Vec<_> = [">EID", "Kind", "Name"].into_iter().chain(columns).chain(["Markers"]).collect();
        let cells = |(row, found): (Row, &FoundRow)| {
            let own = [marks.id(row.eid), row.kind.into(), format!("{}{}", row.name, size(&row))];
            own.into_iter().chain(found.columns.iter().map(Cell::to_string)).chain([row.markers.join(" > ")]).collect()
        };
        output::table(&headings, rows.map(cells))?;
    }
    marks.explain();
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
