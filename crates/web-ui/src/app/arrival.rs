//! Leads to the view that the address names: on loading, on Back and Forward, and once its capture has been opened.

use std::pin::pin;

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use rdc_views::viewpoint::Viewpoint;
use web_sys::Event;

use super::{App, welcome};
use crate::{panels::share, prelude::*, session::file_name_in_history};

/// A view whose capture is not open.
#[derive(Clone)]
pub(super) struct Awaited {
    pub viewpoint: Viewpoint,
    /// Known if this tab had the capture open.
    pub file_name: Option<String>,
}

pub fn attach(app: App) {
    let has_link = follow_address(app);
    listen(&window(), "popstate", move |_: Event| _ = follow_address(app));
    create_effect(move || {
        let Some(served) = app.sidecar.served.get_clone().filter(|_| !has_link) else { return };
        let awaited = app.awaited.with_untracked(|awaited| awaited.as_ref()?.file_name.clone());
        let awaits_another = awaited.is_some_and(|name| name != served.name);
        // After a restart of the sidecar, what the user has open stays open.
        if untrack(|| app.session()).is_none() && !awaits_another {
            app.open_fetched(served.name.clone(), async move { app.sidecar.fetch_served(&served).await });
        }
    });
}

/// Gives whether the address holds a share link.
fn follow_address(app: App) -> bool {
    app.arriving.take_silent();
    app.sidecar.take_token();
    let fragment = window().location().hash().unwrap_or_default();
    let fragment = fragment.trim_start_matches('#');
    if !Viewpoint::is_in(fragment) {
        return share::offer_address(app, format!("#{fragment}"));
    }
    match fragment.parse() {
        Ok(viewpoint) => app.visit(Awaited { viewpoint, file_name: file_name_in_history() }),
        Err(cause) => app.report(cause.into()),
    }
    false
}

impl App {
    /// An open or shelved capture that has a fingerprint.
    pub fn find(self, fingerprint: &str) -> Option<Session> {
        [self.desk, self.shelved].into_iter().find_map(|desk| desk.get_untracked()?.find(fingerprint))
    }

    /// Shows a capture that is open or shelved.
    pub fn bring_forward(self, session: Session) {
        batch(|| {
            session.desk.bring_forward(session);
            if self.desk.get_untracked() != Some(session.desk) {
                self.replace_desk(Some(session.desk));
            }
            self.uncover();
        });
    }

    fn visit(self, awaited: Awaited) {
        let session = match &awaited.viewpoint.capture {
            Some(fingerprint) => self.find(fingerprint),
            None => untrack(|| self.session()),
        };
        let Some(session) = session else {
            // The open and the shelved captures stay as they are, until another has been opened.
            self.awaited.set(Some(awaited));
            return self.cover(move || welcome::view(self));
        };
        let (arriving, superseded) = oneshot::channel();
        self.arriving.set_silent(Some(arriving));
        session.attempt(async move {
            let restore = pin!(session.restore(awaited.viewpoint));
            let Either::Right((restored, _)) = select(superseded, restore).await else { return Ok(()) };
            self.bring_forward(session);
            restored
        });
    }

    /// Shows a capture that has just been opened, at the awaited view if that is its own.
    pub(super) fn enter(self, session: Session) {
        session.attempt(async move {
            let restored = match self.awaited.take() {
                Some(awaited) if awaited.is_of(session) => session.restore(awaited.viewpoint).await,
                Some(_) => Err("this is not the capture that the address named, so it opens at its overview".into()),
                None => Ok(()),
            };
            self.replace_desk(Some(session.desk));
            restored
        });
    }
}

impl Awaited {
    fn is_of(&self, session: Session) -> bool {
        self.viewpoint.capture.as_ref().is_none_or(|named| session.fingerprint.with_untracked(|own| own == named))
    }
}
