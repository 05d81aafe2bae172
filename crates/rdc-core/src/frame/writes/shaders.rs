//! Which draws and dispatches can write which bytes. Finding out takes the state of each, so it waits for a read.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};

use once_cell::race::OnceBox;

use super::{Span, Writes, last_before};
use crate::{
    Capture, ResourceId,
    frame::{Eid, Frame},
    range_log::RangeLog,
    state::{
        Access, Region, Usage,
        usage::{Run, Unlisted, Unreflected},
    },
};

/// Gives a frame's [`Usage::shader_writes`], with the shaders' reflection.
pub type FindShaderWrites = fn(&Capture, &Frame) -> Usage;

pub struct ShaderWrites {
    frame: Frame,
    /// Where all that is bound for storage counts.
    bound: OnceBox<Writers>,
    /// Where only what the shaders use, and do not declare read-only, counts.
    reflected: OnceBox<Writers>,
}

impl ShaderWrites {
    pub fn new(frame: &Frame) -> Self {
        Self { frame: frame.clone(), bound: OnceBox::new(), reflected: OnceBox::new() }
    }

    pub fn writers(&self, writes: &Writes, capture: &Capture, reflected: Option<FindShaderWrites>) -> &Writers {
        let index = |usage| Box::new(Writers::of(usage, writes));
        match reflected {
            Some(find) => self.reflected.get_or_init(|| index(find(capture, &self.frame))),
            None => self.bound.get_or_init(|| index(Usage::shader_writes(capture, &self.frame, &mut Unreflected))),
        }
    }
}

pub struct Writers {
    usage: Usage,
    stores: BTreeMap<ResourceId, StoreWriters>,
}

#[derive(Default)]
struct StoreWriters {
    /// In the order of events.
    events: RangeLog<Eid>,
    /// The ranges that are in arrays of descriptors.
    runs: RangeLog<Run>,
}

impl Writers {
    fn of(usage: Usage, writes: &Writes) -> Self {
        let mut stores = BTreeMap::<_, StoreWriters>::new();
        let locate = |access: &Access| match access.region {
            Region::Bytes { offset, size } => writes.locate(access.resource, offset, size),
            _ => writes.locate(access.resource, 0, u64::MAX),
        };
        let mut plain: Vec<_> = usage.resources().flat_map(|resource| usage.plain(resource)).collect();
        plain.sort_unstable_by_key(|access| access.eid);
        for access in plain {
            let Span { store, range } = locate(&access);
            stores.entry(store).or_default().events.push(range, access.eid);
        }
        let reaches = usage.reaches.resources().flat_map(|resource| usage.reaches.of(resource));
        for reach in reaches.filter(|reach| reach.access.role.is_write()) {
            let Span { store, range } = locate(&reach.access);
            stores.entry(store).or_default().runs.push(range, reach.run);
        }
        Self { usage, stores }
    }

    /// The last draw or dispatch before an event that can write some bytes, which have been exposed to shaders.
    pub fn last(&self, writes: &Writes, span: &Span, before: Eid) -> Option<Eid> {
        let past_cut = writes.last_run(before).filter(|&run| self.usage.cut_after().is_some_and(|cut| run > cut));
        past_cut.or_else(|| self.last_listed(span, before).max(self.last_unlisted(writes, span, before)))
    }

    fn last_listed(&self, span: &Span, before: Eid) -> Option<Eid> {
        let store = self.stores.get(&span.store)?;
        let plain = store.events.overlapping_while(span.range.clone(), |&eid| eid < before).next();
        let runs = store.runs.overlapping(span.range.clone());
        let reached = runs.filter_map(|run| self.usage.reaches.last_before(run.value, before));
        reached.chain(plain.map(|entry| entry.value)).max()
    }

    fn last_unlisted(&self, writes: &Writes, span: &Span, before: Eid) -> Option<Eid> {
        let is_addressed = writes.stores.get(&span.store)?.addressed.overlapping(span.range.clone()).next().is_some();
        let writers =
            self.usage.unlisted_writers.iter().filter(|&(&kind, _)| kind == Unlisted::Storage || is_addressed);
        writers.filter_map(|(_, events)| last_before(events, before)).max()
    }
}
