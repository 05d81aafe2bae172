//! Has the `cpu` device replay in this tab, whenever no sidecar does.

use rdc_protocol::CaptureKey;

use super::{Connection, Link, Replay, Status};
use crate::prelude::*;

/// The browser remembers whether the device starts by itself.
pub const STARTS_IN_TAB: &str = "starts_in_tab";

impl Replay {
    pub(super) fn stand_in(self, session: Session) {
        let is_needed = create_selector(move || {
            let has_no_sidecar = matches!(session.app.sidecar.link.get_clone(), Link::Absent);
            let is_hindered = self.obstacle.with(Option::is_some);
            !session.desk.is_shelved.get() && (has_no_sidecar || is_hindered)
        });
        create_effect(move || {
            if !is_needed.get() {
                return;
            }
            if !self.runs_in_tab.get().or_else(|| recall(STARTS_IN_TAB)).unwrap_or(true) {
                return self.set(Status::Stopped);
            }
            self.guesses_window.track();
            let connection = Connection::in_tab(session.file.get_clone_untracked());
            self.tab.set(Some(connection.clone()));
            self.set(Status::Preparing("Starting the cpu device"));
            let ended = connection.clone();
            on_cleanup(move || {
                ended.close();
                if self.tab.is_alive() {
                    self.tab.set_silent(None);
                }
            });
            spawn_local_scoped(async move {
                let opened = self.open(session, &connection, CaptureKey(String::new()), None).await;
                self.set(opened.map_or_else(Status::Failed, Status::Ready));
            });
        });
    }

    /// Whether the device in this tab is the one that replays, or is about to. It is tracked.
    pub fn is_in_tab(self) -> bool {
        self.status.track();
        self.tab.with_untracked(Option::is_some)
    }

    /// Starts the device in this tab anew, or ends it at once.
    pub fn run_in_tab(self, runs: bool) {
        self.runs_in_tab.set(Some(runs));
    }
}
