//! The numbers that D3D11 keeps outside any buffer: in views, in targets of stream output, and in queries.

use alloc::collections::BTreeMap;

use crate::{
    ResourceId,
    api::d3d11::{Call, CaptureBegin, D3D11_QUERY, D3D11ResourceType},
    state::{
        Counted, Counter, Operation, Place,
        d3d::Operations,
        d3d11::{D3d11, context::APPEND},
    },
};

/// What the calls before the frame say of them.
#[derive(Default)]
pub struct Counts {
    at_start: BTreeMap<Place, u32>,
    /// The queries that can decide a predicate.
    queries: BTreeMap<ResourceId, Counted>,
}

impl Counts {
    pub fn add(&mut self, call: &Call) {
        match call {
            Call::CreateQuery(c) => self.add_query(c.p_query, c.descriptor.query),
            Call::CreateQuery1(c) => self.add_query(c.p_query, c.descriptor.query),
            Call::CreatePredicate(c) => self.add_query(c.p_predicate, c.descriptor.query),
            Call::InitialContents(c) if c.type_ == D3D11ResourceType::Resource_UnorderedAccessView => {
                self.at_start.insert(Place::ViewCounter(c.id), c.initial_hidden_count);
            }
            Call::CaptureBegin(c) => self.add_recorded(c),
            _ => {}
        }
    }

    fn add_query(&mut self, id: ResourceId, query: D3D11_QUERY) {
        match query {
            D3D11_QUERY::D3D11_QUERY_OCCLUSION => _ = self.queries.insert(id, Counted::Samples),
            D3D11_QUERY::D3D11_QUERY_OCCLUSION_PREDICATE => _ = self.queries.insert(id, Counted::AnySamples),
            _ => {}
        }
    }

    /// RenderDoc counts primitives, and only from version 0x13 on does it keep the bytes of one.
    fn add_recorded(&mut self, call: &CaptureBegin) {
        let bound = &call.state.so;
        self.at_start.extend(set_offsets(&bound.buffers, &bound.offsets));
        for it in call.hidden_stream_out_counters.iter().filter(|it| it.stride > 0) {
            let bytes = it.counter_value.saturating_mul(it.stride.into()).try_into().unwrap_or(u32::MAX);
            let count = self.at_start.entry(Place::Recorded { buffer: it.id, slot: 0 }).or_default();
            *count = count.saturating_add(bytes);
        }
    }

    /// Puts the counts that the frame starts with before all else that its first event does.
    pub(super) fn start_frame(&self, out: &mut Operations) {
        self.at_start.iter().for_each(|(&place, &count)| out.write_word(place, count));
        out.list.rotate_right(self.at_start.len());
    }
}

impl D3d11 {
    pub(super) fn counts(&self, call: &Call, out: &mut Operations) {
        let queries = &self.fixed.counts.queries;
        let place = |owner| Place::Query { owner, index: 0 };
        match call {
            Call::CSSetUnorderedAccessViews(c) => {
                self.set_view_counts(&c.pp_unordered_access_views, &c.p_uav_initial_counts, out);
            }
            Call::OMSetRenderTargetsAndUnorderedAccessViews(c) => {
                self.set_view_counts(&c.pp_unordered_access_views, &c.p_uav_initial_counts, out);
            }
            Call::SOSetTargets(c) => {
                set_offsets(&c.pp_so_targets, &c.p_offsets).for_each(|(place, offset)| out.write_word(place, offset));
            }
            Call::Begin(c) => {
                if let Some(&counts) = queries.get(&c.p_async) {
                    out.push(Operation::BeginQuery { query: place(c.p_async), counts });
                }
            }
            Call::End(c) if queries.contains_key(&c.p_async) => {
                out.push(Operation::EndQuery { query: place(c.p_async) })
            }
            _ => {}
        }
    }

    fn set_view_counts(&self, views: &[ResourceId], counts: &[u32], out: &mut Operations) {
        for (&id, &count) in views.iter().zip(counts) {
            if let Some(Counter::Hidden { initial: Some(count) }) = self.fixed.storage_view(id, Some(count)).counter {
                out.write_word(Place::ViewCounter(id), count);
            }
        }
    }
}

/// The count of each target of stream output that does not append, and the offset that it is set to.
fn set_offsets(buffers: &[ResourceId], offsets: &[u32]) -> impl Iterator<Item = (Place, u32)> {
    let set = buffers.iter().zip(offsets).filter(|&(id, &offset)| !id.is_null() && offset != APPEND);
    set.map(|(&buffer, &offset)| (Place::Recorded { buffer, slot: 0 }, offset))
}
