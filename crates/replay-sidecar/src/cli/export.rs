//! `rdscope export`

use std::{
    io::{self, Write},
    ops::RangeInclusive,
    path::PathBuf,
};

use anyhow::{Result, ensure};
use rdc_core::frame::Eid;
use rdc_session::queries::export::Export;
use rdc_views::{
    export::{self, Filter},
    text::{parse_eid, printable},
};

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output::{tell, with_bar},
    provisional::Marks,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[arg(long, default_value = "xml")]
    format: Format,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Only the chunks behind these events, such as 12 or 100-250
    #[arg(long, value_name = "FIRST[-LAST]", value_parser = range)]
    events: Option<RangeInclusive<Eid>>,
    /// Only chunks whose name holds one of these, in any case
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    name: Vec<String>,
    #[command(flatten)]
    replay: ReplayChoice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Xml,
    Json,
}

fn range(text: &str) -> Result<RangeInclusive<Eid>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    // A range may begin at 0, which is no event.
    let bound = |text: &str| text.parse().or_else(|_| parse_eid(text));
    let range = bound(first)?..=bound(last)?;
    ensure!(!range.is_empty(), "the range runs backwards");
    Ok(range)
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut session = Client::open(&args.input, &args.replay)?.session;
    let mut out: Box<dyn Write> = match &args.out {
        Some(path) => Box::new(args.input.create(path)?),
        None => Box::new(io::stdout().lock()),
    };
    let format = match args.format {
        Format::Xml => export::Format::Xml,
        Format::Json => export::Format::Json,
    };
    let export = Export { format, filter: Filter { events: args.events, names: args.name } };
    // It comes first, because a reader that closes the pipe early ends the command.
    if export.filter.events.as_ref().is_some_and(|events| session.is_provisional(*events.end()))
        && let Some(explanation) = Marks::of(&session).explanation()
    {
        tell(format_args!("warning: --events may select other calls than you mean: {explanation}"));
    }
    if let Some(reason) = export.why_empty(&session) {
        tell(format_args!("warning: the export holds no chunk, as {}", printable(&reason)));
    }
    let faults = with_bar(&mut session, "Exporting", |session| export.write(session, &mut out))?.faulty_chunks;
    out.flush()?;
    if faults > 0 {
        tell(format_args!("warning: {faults} of the chunks did not decode whole. Each has its fault in the export"));
    }
    Ok(Outcome::Clean)
}
