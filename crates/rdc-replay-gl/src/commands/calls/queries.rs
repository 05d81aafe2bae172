//! The program's own queries, and the calls that take their results.

use glow as gl;
use rdc_core::{ResourceId, api::gl::Layout};
use rdc_replay::{Result, fault};

use super::Handler;
use crate::{commands::state::State, objects::queries::QueryPoint, plan::calls};

/// The integer that a result is written as. A result that is too large saturates.
#[derive(Clone, Copy)]
struct ResultType {
    bytes: usize,
    most: u64,
}

const INT: ResultType = ResultType { bytes: 4, most: i32::MAX as u64 };
const UINT: ResultType = ResultType { bytes: 4, most: u32::MAX as u64 };
const INT64: ResultType = ResultType { bytes: 8, most: i64::MAX as u64 };
const UINT64: ResultType = ResultType { bytes: 8, most: u64::MAX };

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, state| match layout {
        GlBeginQuery => begin(state, QueryPoint { target: call.target.0, stream: 0 }, call.query)?,
        GlBeginQueryIndexed => begin(state, QueryPoint { target: call.target.0, stream: call.index }, call.query)?,
        GlEndQuery => state.objects.queries.end(&state.env.gl, QueryPoint { target: call.target.0, stream: 0 })?,
        GlEndQueryIndexed => {
            state.objects.queries.end(&state.env.gl, QueryPoint { target: call.target.0, stream: call.index })?
        }
        GlQueryCounter => {
            if state.is_querying() {
                state.objects.queries.write_timestamp(&state.env.gl, call.target.0, call.query)?;
            }
        }

        GlBeginConditionalRender => state.objects.queries.begin_condition(&state.env, call.query, call.mode),
        GlEndConditionalRender => state.objects.queries.end_condition(),
        GlGetQueryBufferObjectiv => write_result(state, call.query, call.pname.0, call.buffer, call.offset, INT)?,
        GlGetQueryBufferObjectuiv => write_result(state, call.query, call.pname.0, call.buffer, call.offset, UINT)?,
        GlGetQueryBufferObjecti64v => write_result(state, call.query, call.pname.0, call.buffer, call.offset, INT64)?,
        GlGetQueryBufferObjectui64v => write_result(state, call.query, call.pname.0, call.buffer, call.offset, UINT64)?,
    })
}

fn begin(state: &mut State, point: QueryPoint, query: ResourceId) -> Result<()> {
    if state.is_querying() { state.objects.queries.begin(&state.env.gl, point, query) } else { Ok(()) }
}

fn write_result(
    state: &mut State,
    query: ResourceId,
    parameter: u32,
    buffer: ResourceId,
    offset: u64,
    result_type: ResultType,
) -> Result<()> {
    // Before the frame, the buffer's initial contents have the result.
    if !state.env.is_in_frame() {
        return Ok(());
    }
    let queries = &mut state.objects.queries;
    let value = match parameter {
        gl::QUERY_RESULT_AVAILABLE => 1,
        gl::QUERY_TARGET => queries.target_of(query).unwrap_or(gl::NONE).into(),
        _ => queries
            .result(&state.env, query)
            .ok_or_else(|| fault!(Unsupported, "its query ran before the frame, and the capture lacks the result"))?,
    };
    let bytes = value.min(result_type.most).to_le_bytes();
    let buffer = state.writer().buffer_to_write(buffer, offset, result_type.bytes as u64)?;
    buffer.write(&state.env.gl, offset, &bytes[..result_type.bytes])
}
