//! `rdscope notes`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rdc_core::{ResourceId, Source, frame::Eid};
use rdc_session::queries::{notes::Locate, share::Fingerprint};
use rdc_views::{
    notes::{self, Located, Note, Notebook, Pixel, Read},
    text::printable,
};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output::{self, tell},
    provisional::{Keys, Marks},
};
use crate::file::DiskFile;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The JSON or Markdown file that the page's Notes panel exported
    notes: PathBuf,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Row {
    eid: Option<Eid>,
    #[serde(flatten)]
    provisional: Option<Keys>,
    resource: Option<ResourceId>,
    pixel: Option<Pixel>,
    subject: String,
    caveat: Option<&'static str>,
    bookmark: bool,
    name: String,
    text: String,
}

pub fn run(args: Args) -> Result<Outcome> {
    let Read { notebook, shortfall, .. } = read(&args.notes).with_context(|| args.notes.display().to_string())?;
    let session = Client::open(&args.input, &args.replay)?.session;
    let fingerprint = session.ask(Fingerprint)?;
    ensure!(
        fingerprint == notebook.capture,
        "these notes are on another capture: {} has the fingerprint {}, and this one has {fingerprint}",
        notebook.capture_name.as_deref().unwrap_or("it"),
        notebook.capture,
    );
    let marks = Marks::of(&session);
    let located = session.ask(Locate { subjects: notebook.notes().keys().copied().collect() })?;
    let rows = located.iter().map(|located| Row::new(located, notebook.get(located.subject), marks));
    if args.json {
        output::json_rows(rows)?;
    } else {
        output::table(&[">EID", "", "On", "Name", "Note"], rows.map(|row| row.cells(marks)))?;
    }
    marks.explain();
    let Some(shortfall) = shortfall else { return Ok(Outcome::Clean) };
    tell(format_args!("warning: {}", printable(&shortfall)));
    Ok(Outcome::Finding)
}

fn read(path: &Path) -> Result<Read> {
    // One byte more shows that the file is too large.
    Ok(Notebook::read(&DiskFile::open(path)?.read_up_to(0, notes::MOST_BYTES as usize + 1)?)?)
}

impl Row {
    fn new(located: &Located, note: Note, marks: Marks) -> Self {
        Self {
            eid: located.eid(),
            provisional: located.eid().and_then(|eid| marks.keys_at(eid)),
            resource: located.subject.resource(),
            pixel: located.subject.pixel(),
            subject: located.title(),
            caveat: located.caveat(),
            bookmark: note.is_bookmark,
            name: note.name,
            text: note.text,
        }
    }

    fn cells(self, marks: Marks) -> Vec<String> {
        let eid = self.eid.map(|eid| marks.id(eid)).unwrap_or_default();
        let star = if self.bookmark { "*" } else { "" };
        let caveat = self.caveat.map(|caveat| format!(" ({caveat})")).unwrap_or_default();
        vec![eid, star.into(), self.subject, self.name, self.text + &caveat]
    }
}
