//! The entry points that glow lacks, narrows to 32 bits, or would call on a context that does not have them.
//!
//! EGL and GLX give an address for any name, so each entry lists the versions and extensions that provide it, with the suffix
//! that an extension adds after a colon. Calling one that the context lacks is a fault that names it.

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{CStr, c_char, c_void};

use rdc_replay::{Result, fault};

use super::checks::c_string;

type Pointer = *const c_void;
type Text = *const c_char;

/// The address of `name` from the first of its `providers` that the context `has`, or null.
fn find(name: &str, providers: &str, has: &dyn Fn(&str) -> bool, address_of: &dyn Fn(&CStr) -> Pointer) -> Pointer {
    for provider in providers.split_whitespace() {
        let (feature, suffix) = provider.split_once(':').unwrap_or((provider, ""));
        if !has(feature) {
            continue;
        }
        let address = address_of(&c_string(&format!("{name}{suffix}")));
        if !address.is_null() {
            return address;
        }
    }
    std::ptr::null()
}

macro_rules! entry_points {
    ($($providers:literal { $($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)* })*) => {
        pub struct EntryPoints {
            $($(pub $name: Option<unsafe extern "system" fn($($type),*) $(-> $result)?>,)*)*
        }

        impl EntryPoints {
            /// # Safety
            /// `address_of` gives null, or the function of that name.
            #[allow(clippy::missing_transmute_annotations)]
            pub unsafe fn load(has: &dyn Fn(&str) -> bool, address_of: &dyn Fn(&CStr) -> Pointer) -> Self {
                let find = |name, providers| find(name, providers, has, address_of);
                unsafe { Self { $($($name: std::mem::transmute(find(stringify!($name), $providers)),)*)* } }
            }

            $($(
                /// # Safety
                /// The context is current, and each pointer is valid for what GL reads or writes through it.
                #[allow(unused_parens)]
                pub unsafe fn $name(&self, $($argument: $type),*) -> Result<($($result)?)> {
                    let Some(function) = self.$name else {
                        return Err(fault!(Unsupported, "this driver lacks {}", stringify!($name)));
                    };
                    Ok(unsafe { function($($argument),*) })
                }
            )*)*
        }
    };
}

entry_points! {
    "4.3 es3.1" {
        glGetError() -> u32;
        glFinish();
        glGetIntegeri_v(name: u32, index: u32, values: *mut i32);
        glBufferData(target: u32, size: isize, data: Pointer, usage: u32);
        glBufferSubData(target: u32, offset: isize, size: isize, data: Pointer);
        glCopyBufferSubData(from: u32, to: u32, read_offset: isize, write_offset: isize, size: isize);
        glMapBufferRange(target: u32, offset: isize, size: isize, access: u32) -> Pointer;
        glBindBufferRange(target: u32, index: u32, buffer: u32, offset: isize, size: isize);
        glBindVertexBuffer(binding: u32, buffer: u32, offset: isize, stride: i32);
        glCompressedTexImage2D(target: u32, level: i32, format: u32, width: i32, height: i32, border: i32, size: i32,
            data: Pointer);
        glCompressedTexImage3D(target: u32, level: i32, format: u32, width: i32, height: i32, depth: i32, border: i32,
            size: i32, data: Pointer);
        glCompressedTexSubImage2D(target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32,
            size: i32, data: Pointer);
        glCompressedTexSubImage3D(target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32,
            format: u32, size: i32, data: Pointer);
        glTexSubImage2D(target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32,
            data: Pointer);
        glTexSubImage3D(target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32,
            format: u32, kind: u32, data: Pointer);
        glFramebufferParameteri(target: u32, name: u32, value: i32);
        glGetProgramResourceiv(program: u32, interface: u32, index: u32, count: i32, properties: *const u32, room: i32,
            length: *mut i32, values: *mut i32);
        glProgramParameteri(program: u32, name: u32, value: i32);
        glGenProgramPipelines(count: i32, names: *mut u32);
        glBindProgramPipeline(pipeline: u32);
        glUseProgramStages(pipeline: u32, stages: u32, program: u32);
        glSampleMaski(index: u32, mask: u32);
        glDrawElementsInstanced(mode: u32, count: i32, kind: u32, offset: usize, instances: i32);
        glDispatchComputeIndirect(offset: isize);
        glDrawArraysIndirect(mode: u32, offset: usize);
        glDrawElementsIndirect(mode: u32, kind: u32, offset: usize);
    }
    "4.3" {
        glTexSubImage1D(target: u32, level: i32, x: i32, width: i32, format: u32, kind: u32, data: Pointer);
        glCopyTexSubImage1D(target: u32, level: i32, offset: i32, x: i32, y: i32, width: i32);
        glGetCompressedTexImage(target: u32, level: i32, data: *mut c_void);
        glClearBufferSubData(target: u32, internal: u32, offset: isize, size: isize, format: u32, kind: u32,
            data: Pointer);
        glShaderStorageBlockBinding(program: u32, index: u32, binding: u32);
        glUniformSubroutinesuiv(stage: u32, count: i32, indices: *const u32);
        glVertexAttribLFormat(index: u32, size: i32, kind: u32, offset: u32);
        glVertexAttribL4dv(index: u32, values: *const f64);
        glPrimitiveRestartIndex(index: u32);
        glProvokingVertex(mode: u32);
        glPatchParameterfv(name: u32, values: *const f32);
        glPointSize(size: f32);
        glPointParameterf(name: u32, value: f32);
        glLogicOp(operation: u32);
        glBeginQueryIndexed(target: u32, index: u32, query: u32);
        glEndQueryIndexed(target: u32, index: u32);
        glDrawTransformFeedbackStreamInstanced(mode: u32, feedback: u32, stream: u32, instances: i32);
        glGetUniformdv(program: u32, location: u32, values: *mut f64);
        glProgramUniform1dv(program: u32, location: u32, count: i32, values: *const f64);
        glProgramUniform2dv(program: u32, location: u32, count: i32, values: *const f64);
        glProgramUniform3dv(program: u32, location: u32, count: i32, values: *const f64);
        glProgramUniform4dv(program: u32, location: u32, count: i32, values: *const f64);
        glProgramUniformMatrix2dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
        glProgramUniformMatrix3dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
        glProgramUniformMatrix4dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
        glProgramUniformMatrix2x3dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
        glProgramUniformMatrix2x4dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
        glProgramUniformMatrix3x2dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
        glProgramUniformMatrix3x4dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
        glProgramUniformMatrix4x2dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
        glProgramUniformMatrix4x3dv(program: u32, location: u32, count: i32, transpose: bool, values: *const f64);
    }
    "4.3 es3.2 OES_copy_image:OES EXT_copy_image:EXT" {
        glCopyImageSubData(from: u32, from_target: u32, from_level: i32, from_x: i32, from_y: i32, from_z: i32,
            to: u32, to_target: u32, to_level: i32, to_x: i32, to_y: i32, to_z: i32, width: i32, height: i32,
            depth: i32);
    }
    "4.3 es3.2 OES_texture_storage_multisample_2d_array:OES" {
        glTexStorage3DMultisample(target: u32, samples: i32, format: u32, width: i32, height: i32, depth: i32,
            fixed: bool);
    }
    "4.3 es3.2 OES_texture_buffer:OES EXT_texture_buffer:EXT" {
        glTexBuffer(target: u32, format: u32, buffer: u32);
        glTexBufferRange(target: u32, format: u32, buffer: u32, offset: isize, size: isize);
    }
    "4.3 es3.2 OES_texture_border_clamp:OES EXT_texture_border_clamp:EXT" {
        glTexParameterIiv(target: u32, name: u32, values: *const i32);
        glSamplerParameterIiv(sampler: u32, name: u32, values: *const i32);
    }
    "4.3 es3.2 OES_geometry_shader:OES EXT_geometry_shader:EXT" {
        glFramebufferTexture(target: u32, attachment: u32, texture: u32, level: i32);
    }
    "4.3 es3.2 OES_draw_buffers_indexed:OES EXT_draw_buffers_indexed:EXT" {
        glIsEnabledi(capability: u32, index: u32) -> u8;
        glEnablei(capability: u32, index: u32);
        glDisablei(capability: u32, index: u32);
        glBlendEquationi(index: u32, mode: u32);
        glBlendEquationSeparatei(index: u32, rgb: u32, alpha: u32);
        glBlendFuncSeparatei(index: u32, source: u32, destination: u32, source_alpha: u32, destination_alpha: u32);
        glColorMaski(index: u32, red: bool, green: bool, blue: bool, alpha: bool);
    }
    "4.3 es3.2 OES_draw_elements_base_vertex:OES EXT_draw_elements_base_vertex:EXT" {
        glDrawElementsInstancedBaseVertex(mode: u32, count: i32, kind: u32, offset: usize, instances: i32, base: i32);
    }
    "4.3 EXT_base_instance:EXT" {
        glDrawArraysInstancedBaseInstance(mode: u32, first: i32, count: i32, instances: i32, base_instance: u32);
        glDrawElementsInstancedBaseVertexBaseInstance(mode: u32, count: i32, kind: u32, offset: usize, instances: i32,
            base: i32, base_instance: u32);
    }
    "4.3 EXT_multi_draw_arrays:EXT" {
        glMultiDrawArrays(mode: u32, firsts: *const i32, counts: *const i32, draws: i32);
        glMultiDrawElements(mode: u32, counts: *const i32, kind: u32, offsets: *const usize, draws: i32);
    }
    "4.3 EXT_draw_elements_base_vertex:EXT OES_draw_elements_base_vertex:EXT" {
        glMultiDrawElementsBaseVertex(mode: u32, counts: *const i32, kind: u32, offsets: *const usize, draws: i32,
            bases: *const i32);
    }
    "4.3 EXT_multi_draw_indirect:EXT" {
        glMultiDrawArraysIndirect(mode: u32, offset: usize, draws: i32, stride: i32);
        glMultiDrawElementsIndirect(mode: u32, kind: u32, offset: usize, draws: i32, stride: i32);
    }
    "4.6 ARB_indirect_parameters:ARB" {
        glMultiDrawArraysIndirectCount(mode: u32, offset: usize, count_offset: isize, most: i32, stride: i32);
        glMultiDrawElementsIndirectCount(mode: u32, kind: u32, offset: usize, count_offset: isize, most: i32,
            stride: i32);
    }
    "4.3 OES_viewport_array:OES NV_viewport_array:NV" {
        glViewportIndexedf(index: u32, x: f32, y: f32, width: f32, height: f32);
        glScissorIndexed(index: u32, x: i32, y: i32, width: i32, height: i32);
    }
    "OES_viewport_array:OES NV_viewport_array:NV" { glDepthRangeIndexedf(index: u32, near: f32, far: f32); }
    "4.3 OES_texture_view:OES EXT_texture_view:EXT" {
        glTextureView(view: u32, target: u32, of: u32, format: u32, level: u32, levels: u32, layer: u32, layers: u32);
    }
    "4.4 ARB_clear_texture EXT_clear_texture:EXT" {
        glClearTexSubImage(texture: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32,
            format: u32, kind: u32, data: Pointer);
    }
    "4.3 EXT_blend_func_extended:EXT" {
        glBindFragDataLocationIndexed(program: u32, colour: u32, index: u32, name: Text);
    }
    "4.3 NV_polygon_mode:NV" { glPolygonMode(face: u32, mode: u32); }
    "4.3 es3.2 OES_sample_shading:OES" { glMinSampleShading(value: f32); }
    "4.3 es3.2 OES_tessellation_shader:OES EXT_tessellation_shader:EXT" { glPatchParameteri(name: u32, value: i32); }
    "4.5 ARB_clip_control EXT_clip_control:EXT" { glClipControl(origin: u32, depth: u32); }
    "4.5 ARB_texture_barrier NV_texture_barrier:NV" { glTextureBarrier(); }
    "4.6 ARB_polygon_offset_clamp EXT_polygon_offset_clamp:EXT" {
        glPolygonOffsetClamp(factor: f32, units: f32, clamp: f32);
    }
    "es3.2 KHR_blend_equation_advanced:KHR" { glBlendBarrier(); }
    "4.6 ARB_gl_spirv" { glShaderBinary(count: i32, shaders: *const u32, format: u32, binary: Pointer, size: i32); }
    "4.6 ARB_gl_spirv:ARB" {
        glSpecializeShader(shader: u32, entry: Text, count: u32, indices: *const u32, values: *const u32);
    }
    "ARB_shading_language_include" {
        glNamedStringARB(kind: u32, name_size: i32, name: Text, size: i32, text: Text);
        glCompileShaderIncludeARB(shader: u32, count: i32, paths: *const Text, sizes: *const i32);
    }
    "ARB_compute_variable_group_size" {
        glDispatchComputeGroupSizeARB(x: u32, y: u32, z: u32, size_x: u32, size_y: u32, size_z: u32);
    }
    "EXT_depth_bounds_test" { glDepthBoundsEXT(near: f64, far: f64); }
    "EXT_raster_multisample" { glRasterSamplesEXT(samples: u32, fixed: bool); }
    "OVR_multiview" {
        glFramebufferTextureMultiviewOVR(target: u32, attachment: u32, texture: u32, level: i32, first: i32,
            views: i32);
    }
    "4.3 EXT_disjoint_timer_query:EXT" {
        glQueryCounter(query: u32, target: u32);
        glGetQueryiv(target: u32, name: u32, value: *mut i32);
        glGetQueryObjectui64v(query: u32, name: u32, value: *mut u64);
    }
    "INTEL_performance_query" {
        glGetFirstPerfQueryIdINTEL(set: *mut u32);
        glGetNextPerfQueryIdINTEL(set: u32, next: *mut u32);
        glGetPerfQueryInfoINTEL(set: u32, room: u32, name: *mut u8, size: *mut u32, counters: *mut u32,
            instances: *mut u32, capabilities: *mut u32);
        glGetPerfCounterInfoINTEL(set: u32, counter: u32, name_room: u32, name: *mut u8, description_room: u32,
            description: *mut u8, offset: *mut u32, size: *mut u32, kind: *mut u32, data_type: *mut u32,
            most: *mut u64);
        glCreatePerfQueryINTEL(set: u32, query: *mut u32);
        glDeletePerfQueryINTEL(query: u32);
        glBeginPerfQueryINTEL(query: u32);
        glEndPerfQueryINTEL(query: u32);
        glGetPerfQueryDataINTEL(query: u32, flags: u32, room: i32, data: *mut u8, written: *mut u32);
    }
    "AMD_performance_monitor" {
        glGetPerfMonitorGroupsAMD(count: *mut i32, room: i32, groups: *mut u32);
        glGetPerfMonitorCountersAMD(group: u32, count: *mut i32, most_active: *mut i32, room: i32, counters: *mut u32);
        glGetPerfMonitorGroupStringAMD(group: u32, room: i32, length: *mut i32, name: *mut u8);
        glGetPerfMonitorCounterStringAMD(group: u32, counter: u32, room: i32, length: *mut i32, name: *mut u8);
        glGetPerfMonitorCounterInfoAMD(group: u32, counter: u32, name: u32, data: *mut u32);
        glGenPerfMonitorsAMD(count: i32, monitors: *mut u32);
        glDeletePerfMonitorsAMD(count: i32, monitors: *const u32);
        glSelectPerfMonitorCountersAMD(monitor: u32, enable: bool, group: u32, count: i32, counters: *const u32);
        glBeginPerfMonitorAMD(monitor: u32);
        glEndPerfMonitorAMD(monitor: u32);
        glGetPerfMonitorCounterDataAMD(monitor: u32, name: u32, room: i32, data: *mut u32, written: *mut i32);
    }
}

impl EntryPoints {
    /// The oldest error that the driver has flagged. The others are dropped.
    pub fn take_error(&self) -> Option<u32> {
        // There is one flag for each kind of error, but a lost context can report its own for ever.
        // SAFETY: the call takes no arguments.
        let errors = (0..8).map_while(|_| unsafe { self.glGetError() }.ok().filter(|&error| error != glow::NO_ERROR));
        errors.reduce(|oldest, _| oldest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    extern "system" fn barrier() {}

    #[test]
    fn an_address_alone_does_not_make_an_entry_point() {
        let load = |feature: &'static str, known: &'static CStr| {
            let address_of = |name: &CStr| if name == known { barrier as Pointer } else { std::ptr::null() };
            unsafe { EntryPoints::load(&|asked| asked == feature, &address_of).glTextureBarrier() }
        };
        assert!(load("NV_texture_barrier", c"glTextureBarrierNV").is_ok());
        assert_eq!(load("4.3", c"glTextureBarrier").unwrap_err().to_string(), "this driver lacks glTextureBarrier");
    }
}
