//! `rdscope buffer`

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rdc_core::{ResourceId, frame::Eid};
use rdc_session::queries::buffers::{FileFormat, Save};
use rdc_views::{
    buffer::{Form, Rules},
    text::{count, printable},
};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    destination::{Destination, Saved},
    input::Input,
    output::{self, tell},
    provisional::{Keys, Marks},
};
use crate::answers::buffer_table::{BufferTable, Choice, Request};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The buffer, by its ID in `rdscope resources`
    #[arg(long, value_name = "ID")]
    resource: u64,
    /// Read it as this event leaves it [default: the last event]
    #[arg(long, value_name = "EID")]
    event: Option<Eid>,
    /// Read it as the event finds it
    #[arg(long)]
    before: bool,
    /// Print some rows of its table, and save no file
    #[arg(long, conflicts_with_all = ["format", "out"])]
    print: bool,
    /// The first row to print
    #[arg(long, value_name = "ROW", default_value_t = 0, requires = "print")]
    first: u64,
    /// How many rows to print
    #[arg(long, value_name = "ROWS", default_value_t = 32, requires = "print", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    count: u64,
    /// All its bytes, or its table [default: the extension of --out, or csv with an option of the table, or else bin]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    table: Table,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    replay: ReplayChoice,
}

#[derive(clap::Args, Default, PartialEq)]
struct Table {
    /// The table's layout, in GLSL or HLSL [default: the one that the buffer is bound with]
    #[arg(long, value_name = "TEXT")]
    layout: Option<String>,
    /// Packing rules in place of the layout's own
    #[arg(long, value_parser = rules())]
    packing: Option<Rules>,
    /// The byte at which the table begins [default: 0 with --layout, or else where the buffer is bound]
    #[arg(long, value_name = "BYTE")]
    offset: Option<u64>,
    /// What the table has a row for [default: whichever suits the layout]
    #[arg(long)]
    rows: Option<Rows>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Bin,
    Csv,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Rows {
    Records,
    Fields,
    Hex,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Printed<'a> {
    #[serde(flatten)]
    table: &'a BufferTable,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

fn rules() -> impl TypedValueParser<Value = Rules> {
    let names = PossibleValuesParser::new(Rules::ALL.iter().map(|rules| rules.name()));
    names.try_map(|name| Rules::named(&name).ok_or("there are no such rules"))
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut client = Client::open(&args.input, &args.replay)?;
    args.event.map(|eid| client.require_event(eid)).transpose()?;
    let eid = args.event.unwrap_or_else(|| client.session.extent().last_eid);
    let request = args.choice(eid).request(&client.session)?;
    if args.print {
        return args.print_rows(&mut client, request).map(|()| Outcome::Clean);
    }
    let save = Save { records: request.records, format: args.file_format()?, piece: 0 };
    let path = args.destination.path(&args.input, save.file_name(&request.buffer.name), save.format.extension());
    let saved = write(&mut client, &args.input, &save, path)?;
    args.destination.report(&saved, Marks::of(&client.session))?;
    Ok(Outcome::Clean)
}

impl Args {
    fn file_format(&self) -> Result<FileFormat> {
        let has_table = self.table != Table::default();
        let format = self.format.or_else(|| self.destination.format());
        ensure!(!has_table || format != Some(Format::Bin), "the options of a table need --format csv");
        Ok(if has_table || format == Some(Format::Csv) { FileFormat::Csv } else { FileFormat::Bytes })
    }

    fn choice(&self, eid: Eid) -> Choice {
        let Table { layout, packing, offset, rows } = &self.table;
        Choice {
            is_before: self.before,
            layout: layout.clone(),
            rules: *packing,
            offset: *offset,
            form: rows.map(|rows| match rows {
                Rows::Records => Form::Records,
                Rows::Fields => Form::Fields,
                Rows::Hex => Form::Hex,
            }),
            ..Choice::new(ResourceId(self.resource), eid)
        }
    }

    fn print_rows(&self, client: &mut Client, request: Request) -> Result<()> {
        let rows = self.first..self.first.saturating_add(self.count);
        let table = request.table(rows.clone(), |records| client.ask_current(records))?;
        let marks = Marks::of(&client.session);
        if self.destination.json {
            output::json(&Printed { table: &table, provisional: marks.keys_at(table.eid) })?;
        } else {
            let mut lines = table.lines();
            if rows.end < table.row_count {
                let (rest, next) = (count(table.row_count - rows.end), rows.end);
                lines.push(format!("… and {rest} more. --first {next} goes on, and --count says how far."));
            }
            output::lines(lines)?;
        }
        table.caveat.iter().for_each(|caveat| tell(format_args!("note: {}", printable(caveat))));
        if marks.covers(table.eid) {
            marks.explain();
        }
        Ok(())
    }
}

/// No file is made until its first piece is there.
fn write(client: &mut Client, input: &Input, save: &Save, path: PathBuf) -> Result<Saved> {
    let first = client.ask_current(save.clone())?;
    let later = (1..first.count).map(|piece| client.ask_current(Save { piece, ..save.clone() }));
    let mut file = input.create(&path)?;
    let mut saved = Saved { eid: save.records.at.eid, path, size: 0, notes: Vec::new() };
    for piece in [Ok(first)].into_iter().chain(later) {
        let piece = piece?;
        file.write_all(&piece.bytes).with_context(|| format!("cannot write {}", saved.path.display()))?;
        saved.size += piece.bytes.len() as u64;
        saved.notes.extend(piece.provenance.caveat().filter(|caveat| !saved.notes.contains(caveat)));
    }
    Ok(saved)
}
