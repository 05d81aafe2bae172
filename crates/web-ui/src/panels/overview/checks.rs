//! What is damaged or not understood, and what the API's debug layer said. Finding all of it takes a pass over every
//! chunk, which a large capture gets only on request.

use rdc_core::{Progress, Severity};
use rdc_session::queries::overview::{Check, Checked, EventMessage};
use rdc_views::findings;

use super::rows;
use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Checks {
    checked: Loaded<Checked>,
    is_demanded: Signal<bool>,
    progress: Signal<Option<Progress>>,
}

impl Checks {
    pub fn of(session: Session) -> Self {
        session.shared(|| {
            let (is_demanded, progress) = (create_signal(false), create_signal(None));
            let checked = load(move || {
                session.extent.track();
                let check = Check { is_demanded: is_demanded.get() };
                async move {
                    // The worker does one thing at a time, and the event list should come first.
                    sleep(300).await;
                    session.worker().ask_with_progress(check, move |at| progress.set(Some(at))).await
                }
            });
            Self { checked, is_demanded, progress }
        })
    }

    pub fn worst(self) -> Option<Severity> {
        self.checked.get()?.findings.iter().map(|finding| finding.severity).max()
    }

    pub(super) fn view(self, session: Session) -> View {
        self.checked.view(move |checked| {
            let finding = |finding: &findings::Row| {
                let class = match finding.severity {
                    Severity::Damage => "bad",
                    Severity::Unknown => "warn",
                    Severity::Note => "muted",
                };
                let chunk = finding.chunk.map(|chunk| chunk_link(session, chunk, "Show"));
                vec![txt(class, finding.severity.name()).into(), finding.message.clone().into(), chunk.into()]
            };
            let status = match (checked.is_complete, checked.findings.is_empty()) {
                (true, true) => "Every chunk decodes: the file is whole.".into(),
                (true, false) => View::new(),
                (false, _) => self.offer(session),
            };
            let message = |EventMessage { eid, message: it }: &EventMessage| {
                vec![event_link(session, *eid, eid.to_string()), it.severity.clone().into(), it.text.clone().into()]
            };
            let messages = (!checked.messages.is_empty()).then(|| {
                section("Debug messages", rows(&["EID", "Severity", "Message"], checked.messages.iter().map(message)))
            });
            (section("Findings", (rows(&[], checked.findings.iter().map(finding)), status)), messages)
        })
    }

    fn offer(self, session: Session) -> View {
        let cancel = move || {
            self.is_demanded.set(false);
            session.worker().interrupt();
        };
        let control = move || -> View {
            match self.is_demanded.get() {
                true => (progress_bar(*self.progress), button("Cancel", cancel)).into(),
                false => button("Check every chunk", move || self.is_demanded.set(true)).into(),
            }
        };
        el("inline").children((control, txt("muted", "This also lists the debug messages."))).into()
    }
}
