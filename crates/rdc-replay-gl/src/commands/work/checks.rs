//! Checks what a draw fetches against our record of its buffers.

use rdc_core::api::gl::GLenum;
use rdc_protocol::NoteKind;
use rdc_replay::{Result, require};

use crate::{
    commands::state::{RunMode, State},
    driver::checks::{check_range, fit},
    objects::{
        buffers::Buffers,
        programs::Linked,
        vertex_arrays::{Reach, VertexArray},
    },
    plan::{DirectArguments, index_bytes},
};

/// Programs do read a little past their buffers, and get away with it. A draw of more vertices than this that does so
/// is taken for damage.
const MOST_OVERRUNNING_VERTICES: u64 = 1 << 22;

/// If this passes, an indexed draw has an index buffer.
pub fn check_draw(state: &State, program: &Linked, index_type: Option<GLenum>, all: &[DirectArguments]) -> Result<()> {
    let State { env, objects, .. } = state;
    let array = objects.vertex_arrays.bound_record()?;
    array.check_sources(&objects.buffers, program.attributes)?;
    if index_type.is_some() {
        require!(objects.buffers.name(array.index_buffer).is_some(), Invalid, "it has no index buffer");
    }

    for &arguments in all {
        let index_bytes = index_type.map(index_bytes).transpose()?;
        let vertices = fit::<u64, _>(arguments.count)? * fit::<u64, _>(arguments.instances)?;
        if vertices == 0 {
            continue;
        }
        let Err(overrun) = check_reach(&objects.buffers, array, program, index_bytes, arguments) else { continue };
        if !env.gl.is_robust || vertices > MOST_OVERRUNNING_VERTICES {
            return Err(overrun);
        }
        if state.mode != RunMode::Measured {
            env.note_call(NoteKind::Pixels, format_args!("reads what the driver makes up: {overrun}"));
        }
    }
    Ok(())
}

/// The draw is not empty.
fn check_reach(
    buffers: &Buffers,
    array: &VertexArray,
    program: &Linked,
    index_bytes: Option<u64>,
    arguments: DirectArguments,
) -> Result<()> {
    let count: u64 = fit(arguments.count)?;
    let instances: u64 = fit(arguments.instances)?;
    let last_vertex = match index_bytes {
        None => Some(fit::<u64, _>(arguments.base_vertex)? + count - 1),
        Some(index_bytes) => {
            let id = array.index_buffer;
            let size = count * index_bytes;
            check_range(arguments.index_offset, size, buffers.size(id), format_args!("the index buffer, {id}"))?;
            None
        }
    };
    let reach = Reach { last_vertex, base_instance: arguments.base_instance.into(), last_instance: instances - 1 };
    array.check_reach(buffers, program.attributes, reach)
}
