//! Vertex arrays, and the values of attributes whose array is off.

use rdc_core::{
    api::gl::{Call, Layout},
    meaning::gl::{constant_set_by, vertex_edits},
};
use rdc_replay::{Result, fault};

use super::Handler;
use crate::{commands::state::State, objects::vertex_arrays::set_constant, plan::calls};

pub fn handler(layout: Layout) -> Option<Handler> {
    match layout {
        Layout::GlVertexArrayElementBuffer
        | Layout::GlEnableVertexArrayAttribEXT
        | Layout::GlDisableVertexArrayAttribEXT
        | Layout::GlVertexArrayVertexAttribOffsetEXT
        | Layout::GlVertexArrayVertexAttribIOffsetEXT
        | Layout::GlVertexArrayVertexAttribLOffsetEXT
        | Layout::GlVertexArrayVertexAttribDivisorEXT
        | Layout::GlVertexArrayVertexAttribFormatEXT
        | Layout::GlVertexArrayVertexAttribIFormatEXT
        | Layout::GlVertexArrayVertexAttribLFormatEXT
        | Layout::GlVertexArrayVertexAttribBindingEXT
        | Layout::GlVertexArrayVertexBindingDivisorEXT
        | Layout::GlVertexArrayBindVertexBufferEXT
        | Layout::GlVertexArrayVertexBuffers => Some(edit),
        _ => context_handler(layout),
    }
}

fn edit(call: &Call, State { env, objects, .. }: &mut State) -> Result<()> {
    let (array, edits) = vertex_edits(call).ok_or_else(|| fault!(Invalid, "it edits no vertex array"))?;
    objects.edit_vertex_array(env, array, &edits)
}

fn context_handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env, objects, .. }| match layout {
        GlGenVertexArrays | GlCreateVertexArrays => objects.vertex_arrays.records.create_default(call.array),
        GlBindVertexArray => objects.vertex_arrays.bind(env, &objects.buffers, call.array)?,
        GlVertexAttrib => {
            let constant = constant_set_by(call).ok_or_else(|| fault!(Invalid, "its type is unknown"))?;
            set_constant(&env.gl, call.index, constant)?;
        }
    })
}
