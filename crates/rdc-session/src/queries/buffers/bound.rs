//! The buffers that an event has bound or names, and the layouts that are declared for them.

use rdc_core::{ResourceId, frame::Eid, state::Role};
use rdc_views::{
    buffer::{self, Bound},
    inventory,
    pipeline::Readers,
};
use serde::{Deserialize, Serialize};

use super::Buffer;
use crate::{Query, Result, Session};

/// A buffer that is not bound takes its layout from one of so many of its nearest uses.
const NEAREST_USES: usize = 4;

struct EventBuffers {
    /// What the call copies, fills or uploads.
    transfers: Vec<Bound>,
    /// What its state has, and then its indirect arguments.
    bound: Vec<Bound>,
}

impl EventBuffers {
    /// Of the state's buffers, only `laid_out` gets its layouts.
    fn at(session: &Session, eid: Eid, laid_out: Option<ResourceId>) -> Self {
        let capture = session.capture();
        let library = session.library();
        let contents = session.contents();
        let state = session.state(eid).unwrap_or_default();
        let mut readers = Readers::new(capture, &library);
        let uses = session.states().borrow_mut().event_uses(capture, session.frame(), eid, &mut readers);
        let mut bound = buffer::bound(capture, &library, &contents, &state, laid_out);
        bound.extend(buffer::arguments(capture.api(), &contents, &uses.accesses));
        Self { transfers: buffer::transfers(&contents, &uses.accesses), bound }
    }

    /// Only the roles of one buffer, with their layouts.
    fn of(session: &Session, eid: Eid, id: ResourceId) -> Self {
        let mut all = Self::at(session, eid, Some(id));
        all.transfers.retain(|it| it.buffer == id);
        all.bound.retain(|it| it.buffer == id);
        all
    }

    fn into_all(self) -> impl Iterator<Item = Bound> {
        self.transfers.into_iter().chain(self.bound)
    }
}

/// The buffers that an event names or has bound, once for each of their roles.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListBound {
    pub eid: Eid,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BoundBuffer {
    pub buffer: Buffer,
    pub role: String,
}

impl Query for ListBound {
    const NAME: &str = "buffers.bound";
    type Answer = Vec<BoundBuffer>;

    fn answer(self, session: &Session) -> Result<Vec<BoundBuffer>> {
        let named = |it: Bound| Ok(BoundBuffer { buffer: Buffer::of(session, it.buffer)?, role: it.role });
        EventBuffers::at(session, self.eid, None).into_all().map(named).collect()
    }
}

/// A buffer, with the layouts that are declared for it.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Describe {
    pub eid: Eid,
    /// A buffer or a view of one. `None` takes the first that the event has bound, if there is any.
    pub buffer: Option<ResourceId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Description {
    pub buffer: Buffer,
    pub bindings: Vec<Bound>,
    /// The event that has `bindings`, if the one that was asked about does not have the buffer bound.
    pub bound_at: Option<Eid>,
}

impl Query for Describe {
    const NAME: &str = "buffers.describe";
    type Answer = Option<Description>;

    fn answer(self, session: &Session) -> Result<Self::Answer> {
        let chosen = self.buffer.map(|id| session.contents().resolve(id));
        let first = || Some(EventBuffers::at(session, self.eid, None).into_all().next()?.buffer);
        let Some(id) = chosen.or_else(first) else { return Ok(None) };
        let buffer = Buffer::of(session, id)?;
        let mut own = EventBuffers::of(session, self.eid, id);
        let mut bound_at = None;
        if own.bound.is_empty() {
            for eid in nearest_uses(session, id, self.eid) {
                own.bound = EventBuffers::of(session, eid, id).bound;
                if !own.bound.is_empty() {
                    bound_at = Some(eid);
                    break;
                }
            }
        }
        // A copy says nothing of what the bytes are.
        if let Some(declared) = own.bound.first() {
            for transfer in &mut own.transfers {
                transfer.layout.clone_from(&declared.layout);
                transfer.offset = declared.offset;
            }
        }
        // A binding comes first, so that the edits which are made under its role hold at a copy too.
        let bindings = own.bound.into_iter().chain(own.transfers).collect();
        Ok(Some(Description { buffer, bindings, bound_at }))
    }
}

/// The draws and dispatches that use a buffer, the nearest to `eid` first.
fn nearest_uses(session: &Session, id: ResourceId, eid: Eid) -> Vec<Eid> {
    const BOUND: [Role; 6] =
        [Role::Vertices, Role::Indices, Role::Arguments, Role::Constants, Role::ShaderRead, Role::ShaderWrite];
    let uses = inventory::own_uses(id, &session.usage());
    let mut events: Vec<_> = uses.iter().filter(|it| BOUND.contains(&it.role)).map(|it| it.eid).collect();
    events.dedup();
    events.sort_by_key(|own| own.abs_diff(eid));
    events.truncate(NEAREST_USES);
    events
}
