//! Occlusion queries. The results of the other kinds are left out.

use crate::{
    api::d3d12::{Call, D3D12_QUERY_TYPE, ResolveQueryData},
    limits,
    state::{Counted, Operation, Place, d3d::Operations},
};

const RESULT_BYTES: u8 = 8;

pub fn operate(call: &Call, out: &mut Operations) {
    match call {
        Call::BeginQuery(c) => {
            if let Some(counts) = counted(c.type_) {
                out.push(Operation::BeginQuery {
                    query: Place::Query { owner: c.p_query_heap, index: c.index },
                    counts,
                });
            }
        }
        Call::EndQuery(c) if counted(c.type_).is_some() => {
            out.push(Operation::EndQuery { query: Place::Query { owner: c.p_query_heap, index: c.index } });
        }
        Call::ResolveQueryData(c) => resolve(c, out),
        _ => {}
    }
}

fn counted(query: D3D12_QUERY_TYPE) -> Option<Counted> {
    match query {
        D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_OCCLUSION => Some(Counted::Samples),
        D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_BINARY_OCCLUSION => Some(Counted::AnySamples),
        _ => None,
    }
}

fn resolve(call: &ResolveQueryData, out: &mut Operations) {
    let resource = call.p_destination_buffer;
    if counted(call.type_).is_none() {
        return out.omit("a copy of timestamps or statistics", resource);
    }
    if call.num_queries > limits::RESOLVED_QUERIES {
        return out.omit("a copy of so many queries", resource);
    }
    for step in 0..call.num_queries {
        let query = Place::Query { owner: call.p_query_heap, index: call.start_index.saturating_add(step) };
        let offset = call.aligned_destination_buffer_offset.saturating_add(u64::from(step) * u64::from(RESULT_BYTES));
        out.push(Operation::CopyQuery { query, target: Place::Buffer { resource, offset }, width: RESULT_BYTES });
    }
}
