//! The reader's side: the screen of a link or a report, and the way from it into the capture.

use std::cell::RefCell;

use js_sys::Uint8Array;
use rdc_views::share::{self, Selection, Summary};
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::summary;
use crate::{
    app::{App, file_button},
    prelude::*,
};

thread_local! {
    /// The summary whose capture has not been opened yet.
    static AWAITED: RefCell<Option<Rc<Summary>>> = const { RefCell::new(None) };
}

/// The open capture is not the one that was shared.
#[derive(Clone, Copy)]
struct Mismatch(Signal<Option<Rc<Summary>>>);

#[derive(Serialize, Deserialize)]
pub struct Fingerprint;

impl Query for Fingerprint {
    type Answer = String;

    fn answer(self, open: &Open) -> Result<String> {
        Ok(share::fingerprint(open.capture))
    }
}

/// Is offered the address bar's fragment (with its `#`), and any pasted text. Returns whether it was a link.
pub fn open_link(app: App, text: &str) -> bool {
    share::fragment_of(text).inspect(|fragment| receive(app, share::open(fragment).map_err(Failure::from))).is_some()
}

/// Is offered every dropped or chosen file, before it is taken for a capture. Returns whether it was a report.
pub async fn open_report(app: App, file: &File) -> bool {
    let is_report = start_of(file, share::TELLTALE_BYTES).await.is_ok_and(|start| share::is_report(&start));
    if is_report {
        let summary =
            start_of(file, share::MOST_REPORT_BYTES + 1).await.and_then(|bytes| Ok(Summary::from_report(&bytes)?));
        receive(app, summary.map_err(|Failure(cause)| format!("{}: {cause}", file.name()).into()));
    }
    is_report
}

/// Called once for each capture, when it has opened.
pub fn opened(session: Session) {
    let Some(summary) = AWAITED.with_borrow(Clone::clone) else { return };
    session.spawn(async move {
        if !enter(session, &summary).await {
            Mismatch::of(session).0.set(Some(summary));
        }
    });
}

/// Says so, while the open capture is not the one that was shared.
pub fn mismatch(session: Session) -> View {
    let Mismatch(shared) = Mismatch::of(session);
    let warning = move |summary: Rc<Summary>| {
        let back = link("Back to the link", move || show(session.app, Ok(summary.clone())));
        let dismiss = link("Dismiss", move || shared.set(AWAITED.take().and(None)));
        View::from(el("notice mismatch").attr("role", "alert").children((
            "This is a different capture from the one that was shared.",
            back,
            dismiss,
        )))
    };
    View::from_dynamic(move || shared.get_clone().map(warning))
}

impl Mismatch {
    fn of(session: Session) -> Self {
        session.shared(|| Self(create_signal(None)))
    }
}

async fn start_of(file: &File, bytes: u64) -> Result<Vec<u8>> {
    let start = file.slice_with_f64_and_f64(0.0, bytes as f64).map_err(Failure::thrown)?;
    Ok(Uint8Array::new(&JsFuture::from(start.array_buffer()).await.map_err(Failure::thrown)?).to_vec())
}

/// If its capture is open already, that stays.
fn receive(app: App, summary: Result<Summary>) {
    match (summary.map(Rc::new), app.session.get_untracked()) {
        (Ok(summary), Some(session)) => session.spawn(async move {
            if !enter(session, &summary).await {
                app.spawn(async move { show(app, Ok(summary)) });
            }
        }),
        (summary, _) => show(app, summary),
    }
}

/// Goes to the shared event and view, if this is the shared capture.
async fn enter(session: Session, summary: &Summary) -> bool {
    let is_shared = session.ask(Fingerprint).await.is_ok_and(|own| own == summary.fingerprint);
    if is_shared {
        AWAITED.set(None);
    }
    if let Some(Selection { eid, view, .. }) = summary.selection.as_ref().filter(|_| is_shared) {
        let panel = Panel::ALL.iter().find(|panel| panel.title().eq_ignore_ascii_case(view));
        session
            .go(|place| (place.eid, place.chunk, place.panel) = (*eid, None, panel.copied().unwrap_or(Panel::Event)));
    }
    is_shared
}

fn show(app: App, summary: Result<Rc<Summary>>) {
    AWAITED.set(summary.clone().ok());
    app.show(move || {
        document().set_title("Shared capture – rdscope");
        let (hint, body) = match &summary {
            Ok(summary) => {
                let goal =
                    summary.selection.as_ref().map_or("see all of it".into(), |it| format!("go to event {}", it.eid));
                (format!("Drop the capture here to {goal}."), summary::view(summary.clone()))
            }
            Err(cause) => (String::new(), failure(cause)),
        };
        let close = move || {
            AWAITED.set(None);
            app.close();
        };
        let open = file_button("Open the capture…", move |file| app.open(file)).class("button primary");
        let bar = (tags::strong().children("Shared capture"), txt("muted grow", hint), open, button("Close", close));
        (tags::header().class("top").children(bar), tags::main().class("stack received").children(body)).into()
    });
}
