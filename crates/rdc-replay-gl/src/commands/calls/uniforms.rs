//! Uniforms, subroutines and block bindings.

use rdc_core::{
    ResourceId,
    api::gl::{GlProgramUniformMatrix, GlProgramUniformVector, Layout, UniformType},
};
use rdc_replay::Result;

use super::Handler;
use crate::{
    commands::state::State,
    objects::{
        Env, Objects,
        programs::Programs,
        uniforms::{Block, BlockKind, Dimensions, Update, Values, select_subroutines},
    },
    plan::calls,
};

/// In the order of RenderDoc's `UniformType`, which lists them for floats and then for doubles.
const MATRICES: [Dimensions; 9] = [
    Dimensions::new(2, 2),
    Dimensions::new(2, 3),
    Dimensions::new(2, 4),
    Dimensions::new(3, 3),
    Dimensions::new(3, 2),
    Dimensions::new(3, 4),
    Dimensions::new(4, 4),
    Dimensions::new(4, 2),
    Dimensions::new(4, 3),
];

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env, objects: Objects { programs, .. }, .. }| match layout {
        GlProgramUniformVector => set(env, programs, call.program, vector_update(call))?,
        GlProgramUniformMatrix => set(env, programs, call.program, matrix_update(call))?,
        GlUniformSubroutinesuiv => select_subroutines(&env.gl, call.stage.0, call.count, &call.indices)?,
        GlUniformBlockBinding => {
            let block = Block { kind: BlockKind::Uniform, index: call.index, name: &call.name };
            bind_block(env, programs, call.program, block, call.binding)?;
        }
        GlShaderStorageBlockBinding => {
            let block = Block { kind: BlockKind::Storage, index: call.index, name: &call.name };
            bind_block(env, programs, call.program, block, call.binding)?;
        }
    })
}

fn vector_update(call: &GlProgramUniformVector) -> Update<'_> {
    // `UniformType` lists the four kinds of component for each length in turn.
    let index = call.type_.0.wrapping_sub(UniformType::Vec1f.0);
    let values = match index % 4 {
        0 => Values::Floats(&call.floats),
        1 => Values::Signed(&call.ints),
        2 => Values::Unsigned(&call.uints),
        _ => Values::Doubles(&call.doubles),
    };
    let dimensions = Dimensions::new(1, index / 4 + 1);
    Update { location: call.location, dimensions, count: call.count, transpose: false, values }
}

fn matrix_update(call: &GlProgramUniformMatrix) -> Update<'_> {
    let index = call.type_.0.wrapping_sub(UniformType::Mat2f.0);
    let dimensions = MATRICES[index as usize % MATRICES.len()];
    let is_double = call.type_ >= UniformType::Mat2d;
    let values = if is_double { Values::Doubles(&call.doubles) } else { Values::Floats(&call.floats) };
    Update { location: call.location, dimensions, count: call.count, transpose: call.transpose, values }
}

fn set(env: &Env, programs: &mut Programs, id: ResourceId, update: Update) -> Result<()> {
    match programs.linked_to_edit(env, id) {
        Some(linked) => linked.uniforms.set(&env.gl, update),
        None => Ok(()),
    }
}

fn bind_block(env: &Env, programs: &mut Programs, id: ResourceId, block: Block, binding: u32) -> Result<()> {
    let Some(linked) = programs.linked_to_edit(env, id) else { return Ok(()) };
    let mut block = block;
    // Old captures name a block only in the initial contents, which list them by index.
    if block.name.is_empty()
        && let Some(contents) = &programs.records.get(id)?.initial_contents
        && let Some(listed) = block.kind.listed_in(&contents.uniforms).get(block.index as usize)
    {
        block.name = &listed.name;
    }
    linked.uniforms.bind_block(&env.gl, block, binding)
}
