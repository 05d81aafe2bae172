//! Moving about in a capture, and staying on the same call when replay numbers the events again.

use rdc_core::frame::Readbacks;
use rdc_session::queries::identity::{Find, Identify};
use rdc_views::viewpoint::EventIdentity;

use crate::{prelude::*, worker::Settle};

/// The event that the user asked for, where replay may have to find it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Anchor {
    /// The selected event. Once another is selected, the anchor no longer holds.
    pub eid: Eid,
    pub wanted: Wanted,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Before replay, it can be a draw that the list does not have yet.
    Call(EventIdentity),
    /// An ID that was given by itself, as RenderDoc would number the events.
    SettledId(Eid),
}

impl Session {
    /// Moves, as a link does: Back returns. Settings that `change` sets are part of the move. Call it outside `batch`.
    pub fn go(self, change: impl FnOnce(&mut Place)) {
        self.address.add_entry(self, || self.step(change));
    }

    /// Moves, as an arrow key does: Back passes over it.
    pub fn step(self, change: impl FnOnce(&mut Place)) {
        batch(|| {
            let mut place = self.place.get_untracked();
            change(&mut place);
            place.eid = place.eid.max(1).min(self.extent.get_untracked().last_eid);
            if place != self.place.get_untracked() {
                self.current.set(place);
            }
        });
    }

    /// Moves to a list's row: Back returns from a click, and passes over a key.
    pub fn go_or_step(self, is_click: bool, change: impl FnOnce(&mut Place)) {
        if is_click { self.go(change) } else { self.step(change) }
    }

    /// Whether a panel is in sight, on either side. It is tracked.
    pub fn shows(self, panel: Panel) -> bool {
        self.panel.get() == panel || self.beside.get() == Some(panel)
    }

    /// Moves as [`go`](Self::go) does, and brings `panel` into sight unless it is there.
    pub fn go_to(self, panel: Panel, change: impl FnOnce(&mut Place)) {
        let is_in_sight = untrack(|| self.shows(panel));
        self.go(|place| {
            change(place);
            if !is_in_sight {
                place.panel = panel;
            }
        });
    }

    pub fn select_event(self, eid: Eid) {
        self.go(|place| place.select(eid));
    }

    pub fn select_chunk(self, chunk: u32) {
        self.go_to(Panel::Event, |place| place.chunk = Some(chunk));
    }

    /// The resource that a panel has been told to show. With none, the panel follows the selected event.
    pub fn resource_in(self, panel: Panel) -> Signal<Option<ResourceId>> {
        self.setting(&format!("{}.resource", panel.name()), None)
    }

    pub fn select_resource(self, resource: ResourceId, panel: Panel) {
        let chosen = self.resource_in(panel);
        self.go_to(panel, |_| chosen.set(Some(resource)));
    }

    /// It is tracked.
    pub(super) fn wanted(self) -> Option<Wanted> {
        self.anchor.get().filter(|anchor| anchor.eid == self.place.get().eid).map(|anchor| anchor.wanted)
    }

    /// The selected event's identity. A frame with no events has none.
    pub async fn identity(self) -> Result<Option<EventIdentity>> {
        match untrack(|| (self.wanted(), self.place.get().eid)) {
            (Some(Wanted::Call(identity)), _) => Ok(Some(identity)),
            (_, 0) => Ok(None),
            (_, eid) => Ok(Some(self.worker().ask(Identify { eid }).await?)),
        }
    }

    pub(crate) async fn settle(self, readbacks: Readbacks) -> Result<()> {
        let selected = self.place.get_untracked().eid;
        let identity = self.identity().await?;
        let extent = self.worker().establish(Settle(readbacks), |_| ()).await?;
        let selection = || untrack(|| (self.place.get().eid, self.wanted()));
        // While the worker is asked, the user can move on, and a link can name another call.
        let eid = loop {
            let (eid, wanted) = selection();
            let settled = match wanted.or(identity.filter(|_| eid == selected).map(Wanted::Call)) {
                Some(Wanted::Call(identity)) => self.worker().ask(Find { identity }).await?.map(|found| found.eid),
                Some(Wanted::SettledId(eid)) => Some(eid),
                None => None,
            };
            if selection() == (eid, wanted) {
                break settled;
            }
        };
        batch(|| {
            self.extent.set(extent);
            self.anchor.set(None);
            self.step(|place| place.eid = eid.unwrap_or(place.eid));
        });
        if let Some(eid) = eid.filter(|&eid| eid > extent.last_eid) {
            self.app.report(rdc_session::Error::NoEvent { eid, last: extent.last_eid }.into());
        }
        Ok(())
    }
}
