//! Shaders, programs and pipelines.
//!
//! # Safety
//!
//! A named string and its name go to the driver as `CString`s that outlive the call.

use glow as gl;
use rdc_core::api::gl::Layout;

use super::Handler;
use crate::{
    commands::state::State,
    driver::checks::c_string,
    objects::{
        Objects,
        programs::{FeedbackVaryings, Output},
        shaders::Specialisation,
    },
    plan::calls,
};

/// As the length of a string, this means that it ends at its NUL.
const NUL_TERMINATED: i32 = -1;

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env, objects: Objects { shaders, programs, .. }, .. }| match layout {
        GlCreateShader => shaders.create(call.shader, call.type_.0)?,
        GlShaderSource => shaders.set_sources(call.shader, &call.sources)?,
        GlCompileShader => shaders.compile_later(env, call.shader, &[])?,
        GlCompileShaderIncludeARB => shaders.compile_later(env, call.shader, &call.paths)?,
        GlShaderBinary => shaders.set_binary(call.shader, call.format.0, call.binary)?,
        GlSpecializeShader => {
            let specialisation = Specialisation {
                entry_point: call.entry_point.clone(),
                constant_ids: call.indices.clone(),
                constant_values: call.values.clone(),
            };
            shaders.specialise_later(env, call.shader, specialisation)?;
        }
        GlNamedStringARB => {
            let name = c_string(&call.name);
            let text = c_string(&call.value);
            let ext = &env.gl.ext;
            unsafe {
                ext.glNamedStringARB(call.type_.0, NUL_TERMINATED, name.as_ptr(), NUL_TERMINATED, text.as_ptr())?
            };
        }

        GlCreateProgram => programs.records.create_default(call.program),
        GlAttachShader => programs.records.edit(call.program)?.attached.push(call.shader),
        GlDetachShader => programs.records.edit(call.program)?.attached.retain(|&shader| shader != call.shader),
        GlLinkProgram => programs.link_attached(env, shaders, call.program)?,
        GlCreateShaderProgramv => {
            let code = shaders.code_of_program(env, call.program, call.type_.0, &call.sources);
            programs.create_separable(env, call.program, code)?;
        }
        GlUseProgram => programs.use_program(env, call.program),

        GlProgramParameteri => {
            if call.pname.0 == gl::PROGRAM_SEPARABLE {
                programs.records.edit(call.program)?.interface.is_separable = call.value != 0;
            }
        }
        GlBindAttribLocation => {
            programs.records.edit(call.program)?.interface.attributes.insert(call.name.clone(), call.index);
        }
        GlBindFragDataLocation => {
            let output = Output { location: call.color, index: 0 };
            programs.records.edit(call.program)?.interface.outputs.insert(call.name.clone(), output);
        }
        GlBindFragDataLocationIndexed => {
            let output = Output { location: call.color, index: call.index };
            programs.records.edit(call.program)?.interface.outputs.insert(call.name.clone(), output);
        }
        GlTransformFeedbackVaryings => {
            let varyings = FeedbackVaryings { names: call.varyings.clone(), buffer_mode: call.buffer_mode.0 };
            programs.records.edit(call.program)?.interface.feedback = Some(varyings);
        }

        GlGenProgramPipelines | GlCreateProgramPipelines => programs.pipelines.create_default(call.pipeline),
        GlBindProgramPipeline => programs.bind_pipeline(env, call.pipeline)?,
        GlUseProgramStages => programs.use_stages(env, call.pipeline, call.stages.0, call.program)?,
    })
}
