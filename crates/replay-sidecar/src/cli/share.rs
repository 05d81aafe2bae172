//! `rdscope share`

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rdc_core::{
    contents::Contents,
    frame::{Eid, Frame, Readbacks},
};
use rdc_protocol::counters::{Per, Settings};
use rdc_views::{
    shader::Shaders,
    share::{self, Base, Form, Selection, Summary},
    text::count,
};

use super::{
    Outcome, counters,
    input::Input,
    output::{self, tell},
    replayer::{Options, Replayer},
};
use crate::server::DEFAULT_PORT;
use crate::settings;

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
    options: Options,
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

const PANELS: [&str; 9] =
    ["overview", "event", "state", "shaders", "textures", "mesh", "resources", "statistics", "profiler"];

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
    let (mut summary, form) = match received(&input.file)? {
        Some(summary) => {
            ensure!(args.event.is_none() && !args.measure, "--event and --measure need the capture itself");
            let is_shown = args.json || args.markdown;
            (summary, if args.long || is_shown { Form::Long } else { Form::Short })
        }
        None => (args.summarise(&input)?, if args.long { Form::Long } else { Form::Short }),
    };
    if args.no_names {
        summary = summary.without_names();
    }
    if args.no_thumbnail {
        summary = summary.without_thumbnail();
    }
    if let Some(path) = &args.report {
        let written = input.create(path)?.write_all(summary.for_report().report().as_bytes());
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }

    let (link, held) = summary.link(&base, form);
    let mut out = output::stdout();
    if args.json {
        #[derive(serde::Serialize)]
        struct Shared<'a> {
            link: &'a str,
            summary: &'a Summary,
        }
        output::json(&Shared { link: &link, summary: &held })?;
    } else if args.markdown {
        write!(out, "{}", held.markdown(Some(&summary.link(&base, Form::Short).0)))?;
    } else {
        writeln!(out, "{link}")?;
    }
    out.flush()?;
    if !args.json && !args.markdown {
        let omissions = held.omissions().map(|sentence| sentence + " ").unwrap_or_default();
        tell(format_args!("{} characters. {omissions}--markdown shows what the link holds.", count(link.len() as u64)));
    }
    if base.is_loopback() {
        tell(format_args!("warning: {} See --base and --set-base.", share::LOOPBACK_WARNING));
    }
    Ok(Outcome::Clean)
}

/// The summary in a link or a report file. `None` for any other file.
fn received(subject: &Path) -> Result<Option<Summary>> {
    if fs::metadata(subject).is_err() {
        return Ok(subject.to_str().and_then(share::fragment_of).map(share::open).transpose()?);
    }
    let read = || {
        let (mut file, mut bytes) = (File::open(subject)?, Vec::new());
        (&mut file).take(share::TELLTALE_BYTES).read_to_end(&mut bytes)?;
        if !share::is_report(&bytes) {
            return anyhow::Ok(None);
        }
        file.take(share::MOST_REPORT_BYTES).read_to_end(&mut bytes)?;
        Ok(Some(Summary::from_report(&bytes)?))
    };
    read().with_context(|| subject.display().to_string())
}

impl Args {
    fn summarise(&self, input: &Input) -> Result<Summary> {
        let capture = input.open()?;
        let (mut readbacks, mut profile) = (Readbacks::new(), None);
        if self.measure {
            let mut replayer = Replayer::start(input, &self.options)?;
            readbacks = replayer.settle()?;
            let select = ["gpu_duration", "pipeline"].map(String::from).into();
            profile = Some(counters::measure(
                &mut replayer,
                Settings { select, per: Per::TIMELINE.into(), ..Settings::default() },
            )?);
        }
        let frame = Frame::settle(&capture, &readbacks);
        let mut summary = Summary::of(&capture, &frame, &Contents::build(&capture, &frame), &Shaders::list(&capture));
        if let Some(eid) = self.event {
            let selection =
                Selection::of(&capture, &frame, eid, &self.view.as_deref().unwrap_or("event").to_lowercase());
            summary.selection =
                Some(selection.with_context(|| format!("there is no event {eid}: the last is {}", frame.last_eid()))?);
        }
        profile.inspect(|profile| summary.add_counters(profile));
        Ok(summary)
    }
}
