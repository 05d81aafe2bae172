//! Moving about in a capture, and staying on the same call when replay numbers the events again.

use rdc_core::frame::Readbacks;
use rdc_session::queries::identity::{Find, Identify};
use rdc_views::viewpoint::EventIdentity;

use crate::{prelude::*, worker::Settle};

/// The event that a selected ID stands for. Before replay, that can be a draw which the list does not have yet.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Anchor {
    pub eid: Eid,
    pub identity: EventIdentity,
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

    /// The selected event's identity, if it is known. It is tracked.
    pub(super) fn known_identity(self) -> Option<EventIdentity> {
        self.anchor.get().filter(|anchor| anchor.eid == self.place.get().eid).map(|anchor| anchor.identity)
    }

    /// The selected event's identity. A frame with no events has none.
    pub async fn identity(self) -> Result<Option<EventIdentity>> {
        let (eid, known) = untrack(|| (self.place.get().eid, self.known_identity()));
        if known.is_some() || eid == 0 {
            return Ok(known);
        }
        Ok(Some(self.worker().ask(Identify { eid }).await?))
    }

    pub(crate) async fn settle(self, readbacks: Readbacks) -> Result<()> {
        let identity = self.identity().await?;
        let extent = self.worker().establish(Settle(readbacks), |_| ()).await?;
        let found = match identity {
            Some(identity) => self.worker().ask(Find { identity }).await?,
            None => None,
        };
        batch(|| {
            self.extent.set(extent);
            let anchor = found.zip(identity).map(|(found, identity)| Anchor { eid: found.eid, identity });
            self.anchor.set(anchor);
            self.step(|place| place.eid = anchor.map_or(place.eid, |anchor| anchor.eid));
        });
        Ok(())
    }
}
