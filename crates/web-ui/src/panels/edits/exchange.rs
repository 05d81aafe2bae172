//! Edits on their way into a file or a finding, and out of one.

use data_encoding::BASE64;
use html_escape::encode_text;
use rdc_protocol::edits::Edit;
use rdc_views::edits::{describe, from_json, to_json};
use web_sys::File;

use super::Edits;
use crate::{
    app::App,
    panels::share::Offer,
    prelude::*,
    saving::{self, FileName},
    worker::read_file,
};

/// What tells a file of edits from other text.
const VERSION_KEY: &str = "\"rdscope_edits\"";
/// A finding has a link with this, the capture's fingerprint, [`FILE_ADDRESS`] and the file. All else in it that could
/// look so is escaped.
const LINK_START: &str = "<a download=\"edits.json\" data-capture=\"";
const FILE_ADDRESS: &str = "\" href=\"data:application/json;base64,";

/// The edits of a finding, and the fingerprint of their capture.
#[derive(Clone)]
struct Found {
    capture: String,
    edits: Vec<Edit>,
}

/// The last finding's, until its capture is opened.
fn awaited(app: App) -> Signal<Option<Found>> {
    app.store.shared(|| create_signal(None))
}

pub fn save(edits: Edits) {
    saving::save(edits.session, FileName::new().part("edits"), "json", untrack(|| edits.to_json()).as_bytes());
}

pub async fn open_file(edits: Edits, file: File) -> Result<()> {
    let bytes = read_file(&file, 0, rdc_views::share::MOST_REPORT_BYTES).await?;
    let list = in_finding(&bytes).map_or_else(|| read(&bytes), |found| Ok(found?.edits));
    adopt(edits, list.map_err(|Failure(cause)| format!("{}: {cause}", file.name()))?, &file.name());
    Ok(())
}

/// Takes the edits in a dropped file or in pasted text, and returns whether that holds nothing else. A finding also has
/// a link.
pub fn receive(app: App, offer: &Offer) -> bool {
    let source = offer.file.as_deref().unwrap_or("the pasted text");
    let session = untrack(|| app.session());
    let fail = |Failure(cause)| app.fail(format!("{source}: {cause}").into());
    match in_finding(&offer.text) {
        Some(Ok(found)) => {
            awaited(app).set(Some(found));
            session.inspect(|&session| take_awaited(Edits::of(session)));
            return false;
        }
        Some(Err(cause)) => fail(cause),
        None if !is_file_of_edits(&offer.text) => return false,
        None => match (read(&offer.text), session) {
            (Err(cause), _) => fail(cause),
            (Ok(_), None) => fail("it holds edits. Open their capture first".into()),
            (Ok(list), Some(session)) => {
                adopt(Edits::of(session), list, source);
                app.uncover();
            }
        },
    }
    true
}

/// Takes the edits of a finding that was opened before this capture, if they are on it.
pub fn take_awaited(edits: Edits) {
    let capture = edits.session.fingerprint.get_clone_untracked();
    if let Some(found) = awaited(edits.session.app).update(|found| found.take_if(|found| found.capture == capture)) {
        adopt(edits, found.edits, "the finding");
    }
}

/// The edits that made the pictures on show, as HTML, with their file. `None` if there are none.
pub fn for_finding(session: Session) -> Option<String> {
    let list: Vec<_> = Edits::of(session).applier.in_force.get_clone().iter().map(|own| own.entry.edit()).collect();
    let line = |edit: &Edit| encode_text(&printable(&describe(&edit.change))).into_owned() + "<br>";
    let lines: String = list.iter().map(line).collect();
    let capture = session.fingerprint.get_clone();
    let file = BASE64.encode(to_json(&list).as_bytes());
    (!list.is_empty()).then(|| format!("{lines}{LINK_START}{capture}{FILE_ADDRESS}{file}\">Save these edits</a>"))
}

fn is_file_of_edits(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.trim_start_matches('\u{feff}').trim_start().starts_with('{') && text.contains(VERSION_KEY)
}

fn in_finding(bytes: &[u8]) -> Option<Result<Found>> {
    let (capture, rest) = str::from_utf8(bytes).ok()?.split_once(LINK_START)?.1.split_once(FILE_ADDRESS)?;
    let file = BASE64.decode(rest.split('"').next()?.as_bytes());
    let edits = file.map_err(|cause| format!("its edits are damaged: {cause}").into()).and_then(|file| read(&file));
    Some(edits.map(|edits| Found { capture: capture.into(), edits }))
}

fn read(bytes: &[u8]) -> Result<Vec<Edit>> {
    from_json(bytes).map_err(|cause| cause.to_string().into())
}

fn adopt(edits: Edits, list: Vec<Edit>, source: &str) {
    let count = text::counted(list.len() as u64, "edit", "edits");
    let way_back = if untrack(|| edits.entries()).is_empty() { "" } else { " Undo brings your own back." };
    batch(|| {
        edits.set_all(list);
        edits.is_paused.set(false);
        edits.message.set(Some(format!("Opened {count} from {source}.{way_back}")));
    });
}
