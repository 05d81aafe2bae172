//! `rdscope info`

use std::collections::BTreeMap;

use anyhow::Result;
use rdc_core::{about::About, container::Codec};
use rdc_session::{Session, queries::overview::EventMessage};
use rdc_views::{
    extras, findings,
    overview::{Counts, Inside, Outside},
    text::{bytes, count, printable},
};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output,
    provisional::{Keys, Marks},
};
use crate::tell;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print the log that RenderDoc saved in the capture, and nothing else
    #[arg(long, conflicts_with = "json")]
    log: bool,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Report<'a> {
    #[serde(flatten)]
    outside: Outside,
    #[serde(flatten)]
    about: &'a About,
    counts: Counts,
    bookmarks: Vec<extras::Bookmark>,
    notes: BTreeMap<String, String>,
    embedded_files: Vec<extras::EmbeddedFile>,
    debug_messages: Vec<Marked<'a>>,
    findings: Vec<findings::Row>,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Marked<'a> {
    #[serde(flatten)]
    message: &'a EventMessage,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let session = Client::open(&args.input, &args.replay)?.session;
    let capture = session.capture();
    let container = capture.container();
    if args.log {
        output::table(&[], extras::log(container)?.lines().map(|line| vec![line.replace('\t', "    ")]))?;
        return Ok(Outcome::Clean);
    }

    let marks = Marks::of(&session);
    let outside = Outside::of(container);
    let inside = session.inside();
    let bookmarks = or_warn(&session, extras::bookmarks(container))?;
    let notes = or_warn(&session, extras::notes(container))?;
    let files = or_warn(&session, extras::embedded_files(container))?;
    let messages = session.debug_messages();

    if args.json {
        let marked = |message| Marked { message, provisional: marks.keys_at(message.eid) };
        output::json(&Report {
            outside,
            about: &inside.about,
            counts: inside.counts,
            bookmarks,
            notes,
            embedded_files: files,
            debug_messages: messages.iter().map(marked).collect(),
            findings: capture.findings().iter().map(|finding| findings::row(capture, finding)).collect(),
            provisional: marks.keys(),
        })?;
        marks.explain();
        return Ok(Outcome::Clean);
    }

    let mut rows = summary(&outside, Inside::clone(&inside), marks);
    let mut list = |title, lines: Vec<String>| {
        rows.extend(lines.into_iter().enumerate().map(|(at, line)| (if at == 0 { title } else { "" }, line)))
    };
    let section = |it: &rdc_views::overview::Section| match it.codec {
        Codec::Raw => format!("{} ({})", it.name, bytes(it.size)),
        codec => format!("{} ({}, {} as {})", it.name, bytes(it.size), bytes(it.stored_size), codec.name()),
    };
    list("Sections", outside.sections.iter().map(section).collect());
    list("Embedded", files.iter().map(|file| format!("{} ({})", file.name, bytes(file.size))).collect());
    list("Notes", notes.values().flat_map(|note| note.lines().map(String::from)).collect());
    list("Bookmarks", bookmarks.iter().map(|mark| format!("event {}  {}", mark.eid, mark.text)).collect());
    let message =
        |EventMessage { eid, message }: &_| format!("event {}  {}: {}", marks.id(*eid), message.severity, message.text);
    list("Messages", messages.iter().map(message).collect());
    output::table(&[], rows.into_iter().map(|(title, value)| vec![title.into(), value]))?;
    marks.explain();
    Ok(Outcome::Clean)
}

fn summary(outside: &Outside, Inside { about, counts, .. }: Inside, marks: Marks) -> Vec<(&'static str, String)> {
    let Counts { chunks, events, draws, dispatches, clears, copies, regions, resources, .. } = counts;
    let number = |number: u32| Some(count(number.into()));
    let total = |key, number: u32| Some(marks.total(key, count(number.into())));
    let rows = [
        ("API", Some(outside.api.clone())),
        ("RenderDoc", Some(outside.renderdoc.clone())),
        ("Platform", Some(outside.platform.clone())),
        ("Program", about.program),
        ("Engine", about.engine),
        ("GPU", about.gpu),
        ("Driver", about.driver),
        ("Frame", about.frame_number.map(|number| number.to_string())),
        ("Back buffer", about.back_buffer.map(|[width, height]| format!("{width} × {height}"))),
        ("Events", total("events", events)),
        ("Draws", total("draws", draws)),
        ("Dispatches", total("dispatches", dispatches)),
        ("Clears", number(clears)),
        ("Copies", number(copies)),
        ("Regions", number(regions)),
        ("Resources", number(resources)),
        ("Chunks", number(chunks)),
        ("Size", Some(bytes(outside.file_size))),
    ];
    rows.into_iter().filter_map(|(title, value)| Some((title, value?))).collect()
}

/// A damaged section costs only itself.
fn or_warn<T: Default>(session: &Session, section: Result<T, extras::Error>) -> Result<T> {
    session.check_source()?;
    Ok(section.map_err(|error| tell(format_args!("warning: {}", printable(&error.to_string())))).unwrap_or_default())
}
