//! The events that use one resource.

use std::{ops::Range, rc::Rc};

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{Indices, Region, Role, Use},
};
use rdc_views::inventory::{self, PartUse};
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session, queries::window};

/// The uses of one resource.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UseListing {
    pub id: ResourceId,
    pub writes_only: bool,
}

impl UseListing {
    fn uses(&self, session: &Session) -> Rc<Vec<PartUse>> {
        session.cached_for(&(*self, session.reached.events()), || {
            let mut uses = inventory::part_uses(self.id, &session.usage(), &session.contents());
            session.reached.settle(self.id, &mut uses, &session.contents());
            uses.retain(|used| used.role.is_write() || !self.writes_only);
            uses
        })
    }
}

/// Counts a resource's uses, and finds an event among them.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LocateUse {
    pub listing: UseListing,
    pub eid: Eid,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LocatedUse {
    pub count: u32,
    /// The event's first row.
    pub row: Option<u32>,
    /// How many rows come before the event.
    pub earlier_rows: u32,
    /// The role of its first row.
    pub role: Option<Role>,
    /// How many events use the resource. Each has a row for each of its roles.
    pub events: u32,
    /// How many of those come before the event.
    pub earlier_events: u32,
    /// The last write before the event.
    pub previous_write: Option<Use>,
    /// The frame has too many uses to list those after this event.
    pub cut_after: Option<Eid>,
    /// Some calls could not be read, so uses may be missing.
    pub has_faults: bool,
}

impl Query for LocateUse {
    const NAME: &str = "resources.locate_use";
    type Answer = LocatedUse;

    fn answer(self, session: &Session) -> Result<LocatedUse> {
        let uses = self.listing.uses(session);
        let (earlier, later) = uses.split_at(uses.partition_point(|used| used.eid < self.eid));
        let here = later.first().filter(|used| used.eid == self.eid);
        let events = |uses: &[PartUse]| uses.chunk_by(|one, other| one.eid == other.eid).count() as u32;
        Ok(LocatedUse {
            count: uses.len() as u32,
            row: here.map(|_| earlier.len() as u32),
            earlier_rows: earlier.len() as u32,
            role: here.map(|used| used.role),
            events: events(&uses),
            earlier_events: events(earlier),
            previous_write: earlier
                .iter()
                .rfind(|used| used.role.is_write())
                .map(|it| Use { eid: it.eid, role: it.role }),
            cut_after: session.usage().cut_after(),
            has_faults: !session.usage().faults().is_empty(),
        })
    }
}

/// The nearest event on one side of `eid` that uses a resource.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NextUse {
    pub listing: UseListing,
    pub eid: Eid,
    pub is_later: bool,
}

impl Query for NextUse {
    const NAME: &str = "resources.next_use";
    type Answer = Option<Eid>;

    fn answer(self, session: &Session) -> Result<Option<Eid>> {
        let uses = self.listing.uses(session);
        let row = match self.is_later {
            true => Some(uses.partition_point(|used| used.eid <= self.eid)),
            false => uses.partition_point(|used| used.eid < self.eid).checked_sub(1),
        };
        Ok(row.and_then(|row| uses.get(row)).map(|used| used.eid))
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Uses {
    pub listing: UseListing,
    pub rows: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UseRow {
    pub eid: Eid,
    pub is_provisional: bool,
    pub role: Role,
    /// None for the whole resource.
    pub regions: Vec<Region>,
    /// Where the resource is in an array, if the event can reach it only by indexing that.
    pub indices: Option<Indices>,
    /// The regions and indices in words.
    pub part: String,
    /// The event's name.
    pub name: String,
    /// The same without a D3D call's interface.
    pub short_name: String,
    /// The regions around the event, outermost first.
    pub markers: Vec<String>,
    /// In a frame with no regions, the pass around the event.
    pub pass: Option<String>,
}

impl UseRow {
    pub fn of(session: &Session, id: ResourceId, used: &PartUse) -> Self {
        let contents = session.contents();
        let eid = used.eid;
        Self {
            eid,
            is_provisional: session.is_provisional(eid),
            role: used.role,
            regions: used.regions.clone(),
            indices: used.indices,
            part: used.describe(contents.texture(contents.resolve(id))),
            name: session.event_name(eid),
            short_name: session.short_name(eid),
            markers: session.frame().markers(eid).into_iter().map(String::from).collect(),
            pass: session.pass_at(eid).map(|pass| pass.name),
        }
    }
}

impl Query for Uses {
    const NAME: &str = "resources.uses";
    type Answer = Vec<UseRow>;

    fn answer(self, session: &Session) -> Result<Vec<UseRow>> {
        let uses = self.listing.uses(session);
        Ok(window(&uses, self.rows).map(|used| UseRow::of(session, self.listing.id, used)).collect())
    }
}
