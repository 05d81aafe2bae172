//! The captures that are open together: one, or the two of a diff.

use super::{App, Opened};
use crate::{
    prelude::*,
    session::{Store, file_name_in_history},
};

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
    pub fn replace_other(self, opened: Opened) -> Session {
        let session = Session::new(self, opened);
        self.other.replace(Some(session)).inspect(|old| old.close());
        session
    }

    pub fn close_other(self) {
        self.other.take().inspect(|old| old.close());
    }

    /// Shows one of the desk's captures in the workspace.
    pub fn bring_forward(self, session: Session) {
        if self.other.get_untracked() == Some(session) {
            batch(|| self.other.set(self.front.replace(Some(session))));
        }
    }

    /// The open capture that has a fingerprint. An edited copy can keep its original's, so the name in the history
    /// decides between two, and then the one in front is taken.
    pub fn find(self, fingerprint: &str) -> Option<Session> {
        let sessions = [self.front, self.other].into_iter().filter_map(|session| session.get_untracked());
        let name = file_name_in_history();
        sessions
            .filter(|session| session.fingerprint.with_untracked(|own| own == fingerprint))
            .min_by_key(|session| name != Some(session.name.get_clone_untracked()))
    }
}
