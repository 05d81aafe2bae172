//! The captures that are open together: one, or the two of a diff.

use super::{App, Opened};
use crate::{prelude::*, session::Store};

#[derive(Clone, Copy)]
pub struct Desk {
    pub app: App,
    /// The capture that the workspace shows. It is `None` only while the desk is being set up.
    pub front: Signal<Option<Session>>,
    /// The capture that it is compared with.
    pub other: Signal<Option<Session>>,
    /// Other captures have taken its place. Its sessions keep their work, and let go of their replays.
    pub is_shelved: Signal<bool>,
    /// For what belongs to both captures.
    pub store: Store,
}

impl PartialEq for Desk {
    fn eq(&self, other: &Self) -> bool {
        self.store == other.store
    }
}

impl Desk {
    /// Gives the session of its one capture.
    pub(super) fn set_up(app: App, opened: Opened) -> Session {
        let store = app.store.child();
        let desk = store.run(|| Self {
            app,
            front: create_signal(None),
            other: create_signal(None),
            is_shelved: create_signal(false),
            store,
        });
        let session = Session::new(desk, opened);
        desk.front.set(Some(session));
        session
    }

    /// Closes the other capture, and puts `opened` in its place.
    pub fn replace_other(self, opened: Option<Opened>) {
        let session = opened.map(|opened| Session::new(self, opened));
        self.other.replace(session).inspect(|old| old.close());
    }

    /// Shows one of the desk's captures in the workspace.
    pub fn bring_forward(self, session: Session) {
        if self.other.get_untracked() == Some(session) {
            batch(|| self.other.set(self.front.replace(Some(session))));
        }
    }

    /// The open capture that has a fingerprint. Where both have it, that is the one in front.
    pub fn find(self, fingerprint: &str) -> Option<Session> {
        let sessions = [self.front, self.other].into_iter().filter_map(|session| session.get_untracked());
        sessions.into_iter().find(|session| session.fingerprint.with_untracked(|own| own == fingerprint))
    }
}
