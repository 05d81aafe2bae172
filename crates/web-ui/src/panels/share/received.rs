//! The reader's side: the screen of a link or a report, and the way from it into the capture.

use rdc_views::share::Summary;

use super::{
    Offer,
    held::{self, Received},
    summary,
};
use crate::{
    app::{App, file_button, served_button},
    prelude::*,
};

/// The summary whose capture has not been opened yet.
fn awaited(app: App) -> Signal<Option<Rc<Summary>>> {
    app.store.shared(|| create_signal(None))
}

/// Called once for each capture, when it has opened.
pub fn opened(session: Session) {
    held::recall(session);
    let Some(summary) = awaited(session.app).get_clone_untracked() else { return };
    if session.fingerprint.with_untracked(|own| *own == summary.fingerprint) {
        enter(session, summary);
    } else {
        Received::of(session).mismatch.set(Some(summary));
    }
}

pub(super) fn warning(session: Session, summary: Rc<Summary>) -> View {
    let back = link("Back to the link", move || show(session.app, summary.clone()));
    let dismiss = dismiss_button(move || {
        awaited(session.app).set(None);
        Received::of(session).mismatch.set(None);
    });
    let text = txt("grow", "This is a different capture from the one that was shared.");
    el("notice mismatch").attr("role", "alert").children((text, back, dismiss)).into()
}

/// Shows the offer's link or report, and returns whether it has one. Whatever is open stays open.
pub fn receive(app: App, Offer { text, file }: Offer) -> bool {
    let Some(summary) = Summary::find(&text).transpose() else { return false };
    match (summary.map(Rc::new), file) {
        (Ok(summary), _) => match app.find(&summary.fingerprint) {
            Some(session) => enter(session, summary),
            None => show(app, summary),
        },
        (Err(cause), Some(name)) => app.fail(format!("{name}: {cause}").into()),
        (Err(cause), None) => app.fail(cause.into()),
    }
    true
}

fn enter(session: Session, summary: Rc<Summary>) {
    awaited(session.app).set(None);
    session.attempt(async move {
        session.app.bring_forward(session);
        let restored = restore(session, summary.clone()).await;
        held::hold(session, summary).and(restored)
    });
}

/// Goes to the shared view, if the sender gave one.
pub(super) async fn restore(session: Session, summary: Rc<Summary>) -> Result<()> {
    match summary.viewpoint() {
        Some(viewpoint) => session.visit(viewpoint?).await,
        None => Ok(()),
    }
}

fn show(app: App, summary: Rc<Summary>) {
    awaited(app).set(Some(summary.clone()));
    app.cover(move || {
        document().set_title("Shared capture – rdscope");
        let goal = summary.selection.as_ref().map_or("see all of it".into(), |it| format!("go to event {}", it.eid));
        let hint = txt("muted grow", format!("Drop the capture here to {goal}."));
        let leave = app.session().map_or("Close".into(), |open| format!("Back to {}", open.name.get_clone()));
        let leave = button(leave, move || {
            awaited(app).set(None);
            app.uncover();
        });
        let open = file_button("Open the capture…", move |file| app.open(file)).class("button primary");
        let bar = (tags::strong().children("Shared capture"), hint, served_button(app), open, leave);
        let body = tags::main().class("stack received").children(summary::view(summary.clone(), None));
        (tags::header().class("top").children(bar), body).into()
    });
}
