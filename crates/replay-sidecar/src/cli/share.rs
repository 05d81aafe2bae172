//! `rdscope share`

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use rdc_core::frame::Eid;
use rdc_protocol::counters::{Per, Settings};
use rdc_session::queries::share::{Destination, Omit, ShareLink, Summarise};
use rdc_views::{
    share::{self, Base, Form, Handover, Summary},
    text::count,
};

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    counters,
    input::Input,
    output::{self, tell},
    provisional::{Keys, Marks},
    received,
};
use crate::{server::DEFAULT_PORT, settings};

#[derive(clap::Args)]
pub struct Args {
    /// A capture. With --json or --markdown, a link or a report file shows what it holds
    #[arg(value_name = "FILE|LINK", required_unless_present = "set_base")]
    file: Option<PathBuf>,
    /// Which capture to take from an archive of several: its number from 1, or its name
    #[arg(long, value_name = "NUMBER|NAME")]
    member: Option<String>,
    /// The event to go to, once the reader has dropped the capture on the page
    #[arg(long, value_name = "EID")]
    event: Option<Eid>,
    /// The panel to show there
    #[arg(long, value_name = "PANEL", requires = "event", ignore_case = true, value_parser = PANELS)]
    view: Option<String>,
    /// A note for the reader
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Add the thumbnail, the actions and their counters, and go past 2,000 characters
    #[arg(long)]
    long: bool,
    /// Leave out the names of the program, its markers and its passes
    #[arg(long)]
    no_names: bool,
    /// Leave the thumbnail out of a long link or a report
    #[arg(long)]
    no_thumbnail: bool,
    /// Replay the frame, and add the most expensive passes and the counters
    #[arg(long)]
    measure: bool,
    #[command(flatten)]
    replay: ReplayChoice,
    /// The address of the page that the link opens [default: the stored one, or else this machine's]
    #[arg(long, value_name = "URL")]
    base: Option<Base>,
    /// Store the default base, for the page too. An empty URL forgets it
    #[arg(long, value_name = "URL")]
    set_base: Option<String>,
    /// Also save the long form as a report file, which the page opens
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print what the link holds as Markdown, for a bug report
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Print the link and exactly what it holds, as JSON
    #[arg(long)]
    json: bool,
}

pub const PANELS: [&str; 13] = [
    "overview",
    "problems",
    "event",
    "state",
    "shaders",
    "debugger",
    "textures",
    "history",
    "mesh",
    "buffers",
    "resources",
    "statistics",
    "profiler",
];

#[derive(serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Shared<'a> {
    link: &'a str,
    summary: &'a Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    handover: Option<&'a Handover>,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

/// A summary, and the marks of its frame if it was made from the capture itself.
struct Subject {
    summary: Summary,
    marks: Option<Marks>,
}

pub fn run(args: Args) -> Result<Outcome> {
    if let Some(address) = &args.set_base {
        settings::store_base(Some(address.as_str()).filter(|address| !address.is_empty()))?;
    }
    let Some(file) = args.file.clone() else { return Ok(Outcome::Clean) };
    let base = match args.base.clone().map_or_else(settings::read, |base| Ok(Some(base)))? {
        Some(base) => base,
        None => format!("http://127.0.0.1:{DEFAULT_PORT}/").parse()?,
    };

    let input = Input { file, member: args.member.clone() };
    let received = received::summary(&input.file)?;
    // A link or a report that is read shows all that it holds.
    let is_read = received.is_some() && (args.json || args.markdown);
    let form = if args.long || is_read { Form::Long } else { Form::Short };
    let Subject { summary, marks } = match received {
        Some(summary) => args.pass_on(summary)?,
        None => args.summarise(&input)?,
    };
    if let Some(path) = &args.report {
        let written = input.create(path)?.write_all(summary.for_report().report().as_bytes());
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }

    let link = ShareLink::new(&summary, &base, form);
    let mut out = output::stdout();
    if args.json {
        let (summary, handover) = (&link.held, link.handover.as_ref());
        output::json(&Shared { link: &link.url, summary, handover, provisional: marks.and_then(Marks::keys) })?;
    } else if args.markdown {
        write!(out, "{}", link.markdown)?;
    } else {
        writeln!(out, "{}", link.url)?;
    }
    out.flush()?;
    if !args.json && !args.markdown {
        let length = count(link.url.len() as u64);
        let omissions = link.held.omissions().map(|sentence| sentence + " ").unwrap_or_default();
        tell(format_args!("{length} characters. {omissions}--markdown shows what the link holds."));
    }
    if let Some(marks) = marks {
        marks.explain();
    }
    if link.is_loopback {
        tell(format_args!("warning: {} See --base and --set-base.", share::LOOPBACK_WARNING));
    }
    Ok(Outcome::Clean)
}

impl Args {
    fn omit(&self) -> Omit {
        Omit { names: self.no_names, thumbnail: self.no_thumbnail }
    }

    fn pass_on(&self, received: Summary) -> Result<Subject> {
        ensure!(self.event.is_none() && !self.measure, "--event and --measure need the capture itself");
        ensure!(self.note.is_none(), "--note needs the capture itself");
        ensure!(!self.replay.is_chosen, "--replay needs the capture itself");
        ensure!(self.member.is_none(), "this is a summary and no archive, so --member has nothing to choose");
        Ok(Subject { summary: self.omit().apply(received), marks: None })
    }

    fn summarise(&self, input: &Input) -> Result<Subject> {
        let replay = ReplayChoice { is_chosen: self.replay.is_chosen || self.measure, ..self.replay.clone() };
        let mut client = Client::open(input, &replay)?;
        let note = self.note.clone().unwrap_or_default();
        let mut query = Summarise { destination: None, viewpoint: None, note, omit: self.omit(), profile: None };
        if let Some(eid) = self.event {
            client.require_event(eid)?;
            let view = self.view.as_deref().unwrap_or("event").to_lowercase();
            query.destination = Some(Destination { eid, view });
        }
        if self.measure {
            let select = ["gpu_duration", "pipeline"].map(String::from).into();
            let settings = Settings { select, per: Per::TIMELINE.into(), ..Settings::default() };
            query.profile = Some(counters::measure(client.replayer()?, settings)?);
        }
        Ok(Subject { summary: client.session.ask(query)?, marks: Some(Marks::of(&client.session)) })
    }
}
