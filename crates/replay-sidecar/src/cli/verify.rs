//! `rdscope verify`

use anyhow::Result;
use rdc_core::Severity;
use rdc_session::Session;
use rdc_views::{findings, text::count};
use serde::Serialize;

use super::{Outcome, input::Input, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Report<'a> {
    /// No finding is more than a note.
    ok: bool,
    chunks: u32,
    findings: &'a [findings::Row],
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut session = args.input.open_quietly()?;
    let rows = output::with_bar(&mut session, "Verifying", Session::verify)?;
    let capture = session.capture();
    let faults: Vec<_> = rows.iter().filter(|row| row.severity > Severity::Note).collect();

    let printed = if args.json {
        output::json(&Report { ok: faults.is_empty(), chunks: capture.chunk_count(), findings: &rows })
    } else {
        let verdict = match faults.len() {
            0 if capture.api().is_decoded() => "every field decoded".into(),
            0 => "no damage found".into(),
            1 => "1 fault".into(),
            faults => format!("{} faults", count(faults as u64)),
        };
        let lines = rows.iter().map(|row| vec![format!("{}: {}", row.severity.name(), row.message)]);
        output::table(&[], lines.chain([vec![format!("{} chunks, {verdict}", count(capture.chunk_count().into()))]]))
    };
    output::even_if_unread(printed)?;
    Ok(if faults.is_empty() { Outcome::Clean } else { Outcome::Finding })
}
