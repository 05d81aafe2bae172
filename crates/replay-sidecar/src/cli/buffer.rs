//! `rdscope buffer`

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rdc_core::{ResourceId, frame::Eid};
use rdc_session::{
    At,
    queries::buffers::{Describe, Description, FileFormat, Records, Save},
};
use rdc_views::buffer::{Form, Rules};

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
    /// The buffer, by its ID in `rdscope resources`
    #[arg(long, value_name = "ID")]
    resource: u64,
    /// Save it as this event leaves it [default: the last event]
    #[arg(long, value_name = "EID")]
    event: Option<Eid>,
    /// Save it as the event finds it
    #[arg(long)]
    before: bool,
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

fn rules() -> impl TypedValueParser<Value = Rules> {
    let names = PossibleValuesParser::new(Rules::ALL.iter().map(|rules| rules.name()));
    names.try_map(|name| Rules::named(&name).ok_or("there are no such rules"))
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut client = Client::open(&args.input, &args.replay)?;
    args.event.map(|eid| client.require_event(eid)).transpose()?;
    let eid = args.event.unwrap_or_else(|| client.session.extent().last_eid);
    let described = client.session.ask(Describe { eid, buffer: Some(ResourceId(args.resource)) })?;
    let description = described.context("there is no such buffer")?;
    let save = Save { records: args.records(eid, &description), format: args.file_format()?, piece: 0 };
    let path = args.destination.path(&args.input, save.file_name(&description.buffer.name), save.format.extension());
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

    fn records(&self, eid: Eid, description: &Description) -> Records {
        let Table { layout, packing, offset, rows } = &self.table;
        let binding = description.bindings.first().filter(|_| layout.is_none());
        Records {
            at: At::event(eid),
            is_before: self.before,
            buffer: description.buffer.id,
            offset: offset.or(binding.map(|it| it.offset)).unwrap_or(0),
            layout: layout.as_ref().or(binding.map(|it| &it.layout)).cloned().unwrap_or_default(),
            rules: *packing,
            form: rows.map(|rows| match rows {
                Rows::Records => Form::Records,
                Rows::Fields => Form::Fields,
                Rows::Hex => Form::Hex,
            }),
            rows: 0..0,
        }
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
