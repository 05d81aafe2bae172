//! The reader's side: the screen of a link or a report, and the way from it into the capture.

use std::cell::RefCell;

use rdc_session::queries::share::Fingerprint;
use rdc_views::share::{Selection, Summary};

use super::{Offer, summary};
use crate::{
    app::{App, file_button},
    prelude::*,
};

thread_local! {
    /// The summary whose capture has not been opened yet.
    static AWAITED: RefCell<Option<Rc<Summary>>> = const { RefCell::new(None) };
}

/// The warning that the open capture is not the one that was shared. As a function, its code can come later.
#[derive(Clone, Copy)]
struct Mismatch(Signal<Option<Rc<dyn Fn() -> View>>>);

/// Called once for each capture, when it has opened.
pub fn opened(session: Session) {
    let Some(summary) = AWAITED.with_borrow(Clone::clone) else { return };
    session.spawn(async move {
        if !enter(session, &summary).await {
            Mismatch::of(session).0.set(Some(Rc::new(move || warning(session, summary.clone()))));
        }
    });
}

/// Says so, while the open capture is not the one that was shared.
pub fn mismatch(session: Session) -> View {
    let Mismatch(warning) = Mismatch::of(session);
    View::from_dynamic(move || warning.get_clone().map(|warning| warning()))
}

fn warning(session: Session, summary: Rc<Summary>) -> View {
    let back = link("Back to the link", move || show(session.app, Ok(summary.clone())));
    let dismiss = link("Dismiss", move || Mismatch::of(session).0.set(AWAITED.take().and(None)));
    let text = "This is a different capture from the one that was shared.";
    el("notice mismatch").attr("role", "alert").children((text, back, dismiss)).into()
}

impl Mismatch {
    fn of(session: Session) -> Self {
        session.shared(|| Self(create_signal(None)))
    }
}

/// Shows the offer's link or report, and returns whether it has one. If its capture is open already, that stays.
pub fn receive(app: App, Offer { text, file }: Offer) -> bool {
    let Some(summary) = Summary::find(&text).transpose() else { return false };
    let summary = summary.map_err(|cause| match file {
        Some(name) => Failure(format!("{name}: {cause}")),
        None => cause.into(),
    });
    match (summary.map(Rc::new), untrack(|| app.session())) {
        (Ok(summary), Some(session)) => session.spawn(async move {
            if !enter(session, &summary).await {
                app.spawn(async move { show(app, Ok(summary)) });
            }
        }),
        (summary, _) => show(app, summary),
    }
    true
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
    app.cover(move || {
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
            app.uncover();
        };
        let open = file_button("Open the capture…", move |file| app.open(file)).class("button primary");
        let bar = (tags::strong().children("Shared capture"), txt("muted grow", hint), open, button("Close", close));
        (tags::header().class("top").children(bar), tags::main().class("stack received").children(body)).into()
    });
}
