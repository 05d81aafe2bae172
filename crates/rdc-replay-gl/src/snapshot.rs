//! A context's whole state, as the capture gives it at the start of the frame and at each switch of context.

use api::GLRenderState as Snapshot;

use super::{
    buffers::BufferRange,
    prelude::*,
    state::{set_depth_range, set_enabled_at},
    textures::ImageUnit,
    uniforms::select_subroutines,
};

/// In the order of a snapshot's subroutines.
const STAGES: [u32; 6] = [
    gl::VERTEX_SHADER,
    gl::TESS_CONTROL_SHADER,
    gl::TESS_EVALUATION_SHADER,
    gl::GEOMETRY_SHADER,
    gl::FRAGMENT_SHADER,
    gl::COMPUTE_SHADER,
];

impl Player {
    /// A snapshot holds all that any driver has, with zeros for what the capturing one lacked. So the errors that
    /// fixed-function state causes mean nothing, and are dropped.
    pub fn apply_snapshot(&mut self, state: &Snapshot) {
        if !state.present {
            return;
        }
        let bound = [Self::bind_textures, Self::bind_buffers, Self::bind_programs, Self::bind_targets]
            .map(|it| it(self, state));
        for error in bound.into_iter().filter_map(Result::err) {
            self.note(NoteKind::Suspect, format!("a part of the context's state is left out: {error:#}"));
        }
        self.unpack.0 = [
            (gl::UNPACK_SWAP_BYTES, state.unpack_swap_bytes),
            (gl::UNPACK_ROW_LENGTH, state.unpack_row_length),
            (gl::UNPACK_IMAGE_HEIGHT, state.unpack_image_height),
            (gl::UNPACK_SKIP_PIXELS, state.unpack_skip_pixels),
            (gl::UNPACK_SKIP_ROWS, state.unpack_skip_rows),
            (gl::UNPACK_SKIP_IMAGES, state.unpack_skip_images),
            (gl::UNPACK_ALIGNMENT, state.unpack_alignment),
            (gl::UNPACK_COMPRESSED_BLOCK_WIDTH, state.unpack_compressed_block_width),
            (gl::UNPACK_COMPRESSED_BLOCK_HEIGHT, state.unpack_compressed_block_height),
            (gl::UNPACK_COMPRESSED_BLOCK_DEPTH, state.unpack_compressed_block_depth),
            (gl::UNPACK_COMPRESSED_BLOCK_SIZE, state.unpack_compressed_block_size),
        ]
        .into();
        let gl = &*self.gl;
        set_capabilities(gl, state, self.is_es_capture);
        set_rasterisation(gl, state);
        set_viewports(gl, state);
        set_depth_and_stencil(gl, state);
        set_blending(gl, state);
        if !self.is_es_capture {
            set_desktop_state(gl, state);
        }
        gl.ext.take_error();
    }

    fn bind_textures(&mut self, state: &Snapshot) -> Result<()> {
        self.textures.active_unit = state.active_texture.0.saturating_sub(gl::TEXTURE0);
        for unit in self.samplers.bound.keys().copied().collect::<Vec<_>>() {
            self.bind_sampler(unit, ResourceId::NULL);
        }
        for (unit, &sampler) in (0..).zip(&state.samplers).filter(|(_, sampler)| !sampler.is_null()) {
            self.bind_sampler(unit, sampler);
        }

        let mut images: BTreeMap<_, _> =
            self.textures.image_units.keys().map(|&unit| (unit, ImageUnit::default())).collect();
        for (unit, image) in (0..).zip(&state.images).filter(|(_, image)| !image.texture.is_null()) {
            let (layer, access, format) = ((!image.layered).then_some(image.layer), image.access.0, image.format.0);
            images.insert(unit, ImageUnit { texture: image.texture, level: image.level, layer, access, format });
        }
        let mut textures: BTreeMap<_, _> = self.textures.bound.keys().map(|&place| (place, ResourceId::NULL)).collect();
        for (target, units) in [
            (gl::TEXTURE_1D, &state.textures_1d),
            (gl::TEXTURE_2D, &state.textures_2d),
            (gl::TEXTURE_3D, &state.textures_3d),
            (gl::TEXTURE_1D_ARRAY, &state.textures_1d_array),
            (gl::TEXTURE_2D_ARRAY, &state.textures_2d_array),
            (gl::TEXTURE_CUBE_MAP_ARRAY, &state.textures_cube_array),
            (gl::TEXTURE_RECTANGLE, &state.textures_rectangle),
            (gl::TEXTURE_BUFFER, &state.textures_buffer),
            (gl::TEXTURE_CUBE_MAP, &state.textures_cube),
            (gl::TEXTURE_2D_MULTISAMPLE, &state.textures_multisample),
            (gl::TEXTURE_2D_MULTISAMPLE_ARRAY, &state.textures_multisample_array),
        ] {
            textures.extend((0..).zip(units).filter(|(_, id)| !id.is_null()).map(|(unit, &id)| ((unit, target), id)));
        }
        let textures = each(textures, |((unit, target), id)| self.bind_texture(unit, target, id));
        each(images, |(unit, image)| self.bind_image(unit, image)).and(textures)
    }

    fn bind_buffers(&mut self, state: &Snapshot) -> Result<()> {
        self.buffers.bound = [
            (gl::PIXEL_UNPACK_BUFFER, state.pixel_unpack_buffer),
            (gl::DRAW_INDIRECT_BUFFER, state.draw_indirect_buffer),
            (gl::DISPATCH_INDIRECT_BUFFER, state.dispatch_indirect_buffer),
            (gl::PARAMETER_BUFFER, state.parameter_buffer),
        ]
        .into();
        let objects = self.bind_vertex_array(state.vertex_array).and(self.bind_feedback(state.feedback));
        let range = |it: &api::BufferRange| BufferRange { buffer: it.buffer, offset: it.start, size: it.size };
        let mut ranges: BTreeMap<_, _> =
            self.buffers.indexed.keys().map(|&place| (place, BufferRange::default())).collect();
        for (target, stored) in [
            (gl::ATOMIC_COUNTER_BUFFER, &state.atomic_counter_buffers),
            (gl::SHADER_STORAGE_BUFFER, &state.storage_buffers),
            (gl::UNIFORM_BUFFER, &state.uniform_buffers),
        ] {
            let used = (0..).zip(stored).filter(|(_, stored)| !stored.buffer.is_null());
            ranges.extend(used.map(|(index, stored)| ((target, index), range(stored))));
        }
        // Any other feedback object has initial contents of its own.
        if state.feedback.is_null() {
            let places = (0..4).map(|index| (gl::TRANSFORM_FEEDBACK_BUFFER, index));
            ranges.extend(places.zip(state.feedback_buffers.iter().map(range)));
        }
        each(ranges, |((target, index), range)| self.bind_buffer_range(target, index, range)).and(objects)
    }

    fn bind_programs(&mut self, state: &Snapshot) -> Result<()> {
        self.use_program(state.program);
        self.bind_pipeline(state.pipeline)?;
        let selections = STAGES.into_iter().zip(&state.subroutines).filter(|(_, selected)| selected.count > 0);
        each(selections, |(stage, selected)| select_subroutines(&self.gl, stage, selected.count, &selected.indices))
    }

    fn bind_targets(&mut self, state: &Snapshot) -> Result<()> {
        (self.framebuffers.read, self.framebuffers.draw) = (state.read_framebuffer, state.draw_framebuffer);
        if !self.windows.current.is_null() {
            self.set_draw_buffers(ResourceId::NULL, &state.draw_buffers[..1])?;
            self.set_read_buffer(ResourceId::NULL, GLenum(gl::BACK))?;
        }
        self.rebind_framebuffers()
    }
}

/// Goes on past a failure, and gives the first.
fn each<T>(items: impl IntoIterator<Item = T>, apply: impl FnMut(T) -> Result<()>) -> Result<()> {
    let failures: Vec<_> = items.into_iter().map(apply).filter_map(Result::err).collect();
    failures.into_iter().next().map_or(Ok(()), Err)
}

fn set_capabilities(gl: &Gl, state: &Snapshot, is_es_capture: bool) {
    let capabilities = [
        (gl::CLIP_DISTANCE0, state.clip_distance0),
        (gl::CLIP_DISTANCE1, state.clip_distance1),
        (gl::CLIP_DISTANCE2, state.clip_distance2),
        (gl::CLIP_DISTANCE3, state.clip_distance3),
        (gl::CLIP_DISTANCE4, state.clip_distance4),
        (gl::CLIP_DISTANCE5, state.clip_distance5),
        (gl::CLIP_DISTANCE6, state.clip_distance6),
        (gl::CLIP_DISTANCE7, state.clip_distance7),
        (gl::COLOR_LOGIC_OP, state.color_logic_op),
        (gl::CULL_FACE, state.cull_face),
        (gl::DEPTH_CLAMP, state.depth_clamp),
        (gl::DEPTH_TEST, state.depth_test),
        (GLenum::GL_DEPTH_BOUNDS_TEST_EXT.0, state.depth_bounds_test),
        (gl::DITHER, state.dither),
        (gl::FRAMEBUFFER_SRGB, state.framebuffer_srgb),
        (gl::LINE_SMOOTH, state.line_smooth),
        (gl::POLYGON_SMOOTH, state.polygon_smooth),
        (gl::POLYGON_OFFSET_FILL, state.polygon_offset_fill),
        (gl::POLYGON_OFFSET_LINE, state.polygon_offset_line),
        (gl::POLYGON_OFFSET_POINT, state.polygon_offset_point),
        (gl::PRIMITIVE_RESTART, state.primitive_restart),
        (gl::PRIMITIVE_RESTART_FIXED_INDEX, state.primitive_restart_fixed_index),
        (gl::SAMPLE_ALPHA_TO_COVERAGE, state.sample_alpha_to_coverage),
        (gl::SAMPLE_ALPHA_TO_ONE, state.sample_alpha_to_one),
        (gl::SAMPLE_COVERAGE, state.sample_coverage),
        (gl::SAMPLE_MASK, state.sample_mask),
        (gl::SAMPLE_SHADING, state.sample_shading),
        (GLenum::GL_RASTER_MULTISAMPLE_EXT.0, state.raster_multisample),
        (gl::STENCIL_TEST, state.stencil_test),
        (GLenum::GL_BLEND_ADVANCED_COHERENT_KHR.0, state.blend_advanced_coherent),
        (gl::RASTERIZER_DISCARD, state.rasterizer_discard),
        // ES always does these.
        (gl::MULTISAMPLE, state.multisample || is_es_capture),
        (gl::PROGRAM_POINT_SIZE, state.program_point_size || is_es_capture),
        (gl::TEXTURE_CUBE_MAP_SEAMLESS, state.texture_cube_map_seamless || is_es_capture),
    ];
    capabilities.into_iter().for_each(|(capability, is_enabled)| gl.set_enabled(capability, is_enabled));
}

fn set_rasterisation(gl: &Gl, state: &Snapshot) {
    let (factor, units) = (state.polygon_offset_factor, state.polygon_offset_units);
    unsafe {
        for (index, value) in (0..gl.limits.attributes).zip(&state.attribute_values) {
            gl.vertex_attrib_4_f32_slice(index, &[value.x, value.y, value.z, value.w]);
        }
        gl.line_width(state.line_width);
        gl.front_face(state.front_face.0);
        gl.cull_face(state.cull_face_mode.0);
        gl.polygon_offset(factor, units);
        gl.sample_coverage(state.sample_coverage_value, state.sample_coverage_invert);
        gl.hint(gl::FRAGMENT_SHADER_DERIVATIVE_HINT, state.fragment_shader_derivative_hint.0);
        gl.ext.glPolygonOffsetClamp(factor, units, state.polygon_offset_clamp).ok();
        gl.ext.glPolygonMode(gl::FRONT_AND_BACK, state.polygon_mode.0).ok();
        gl.ext.glClipControl(state.clip_origin.0, state.clip_depth_mode.0).ok();
        gl.ext.glPatchParameteri(gl::PATCH_VERTICES, state.patch_vertices).ok();
        gl.ext.glSampleMaski(0, state.sample_mask_value[0]).ok();
        gl.ext.glMinSampleShading(state.min_sample_shading).ok();
        gl.ext.glRasterSamplesEXT(state.raster_samples, state.raster_fixed_sample_locations).ok();
    }
}

/// The plain calls set every viewport, on any driver. The indexed ones then set each, where there are several.
fn set_viewports(gl: &Gl, state: &Snapshot) {
    let all = state.viewports.iter().zip(&state.scissors).zip(&state.depth_ranges);
    for (index, ((view, scissor), depth)) in (0..gl.limits.viewports).zip(all) {
        unsafe {
            if index == 0 {
                gl.viewport(view.x as i32, view.y as i32, view.width as i32, view.height as i32);
                gl.scissor(scissor.x, scissor.y, scissor.width, scissor.height);
                gl.set_enabled(gl::SCISSOR_TEST, scissor.enabled);
                gl.depth_range(depth.near, depth.far);
            }
            if gl.limits.viewports > 1 {
                gl.ext.glViewportIndexedf(index, view.x, view.y, view.width, view.height).ok();
                gl.ext.glScissorIndexed(index, scissor.x, scissor.y, scissor.width, scissor.height).ok();
                set_enabled_at(gl, gl::SCISSOR_TEST, index, scissor.enabled).ok();
                set_depth_range(gl, index, depth.near, depth.far).ok();
            }
        }
    }
}

fn set_depth_and_stencil(gl: &Gl, s: &Snapshot) {
    unsafe {
        gl.depth_mask(s.depth_writemask != 0);
        gl.clear_depth(s.depth_clear_value.into());
        gl.depth_func(s.depth_func.0);
        gl.ext.glDepthBoundsEXT(s.depth_bounds.near, s.depth_bounds.far).ok();
        gl.clear_stencil(s.stencil_clear_value.cast_signed());

        gl.stencil_func_separate(gl::FRONT, s.stencil_func.0, s.stencil_ref, s.stencil_value_mask.into());
        gl.stencil_mask_separate(gl::FRONT, s.stencil_writemask.into());
        gl.stencil_op_separate(gl::FRONT, s.stencil_fail.0, s.stencil_pass_depth_fail.0, s.stencil_pass_depth_pass.0);

        let (depth_fail, pass) = (s.stencil_back_pass_depth_fail.0, s.stencil_back_pass_depth_pass.0);
        gl.stencil_func_separate(gl::BACK, s.stencil_back_func.0, s.stencil_back_ref, s.stencil_back_value_mask.into());
        gl.stencil_mask_separate(gl::BACK, s.stencil_back_writemask.into());
        gl.stencil_op_separate(gl::BACK, s.stencil_back_fail.0, depth_fail, pass);
    }
}

/// As with viewports, the first is given to all.
fn set_blending(gl: &Gl, state: &Snapshot) {
    let ([red, green, blue, alpha], clear) = (state.blend_color, &state.color_clear_value);
    unsafe {
        gl.blend_color(red, green, blue, alpha);
        gl.clear_color(clear.red, clear.green, clear.blue, clear.alpha);
    }
    for (index, (blend, mask)) in (0..gl.limits.draw_buffers).zip(state.blends.iter().zip(&state.color_masks)) {
        let [r, g, b, a] = [mask.red, mask.green, mask.blue, mask.alpha].map(|channel| channel != 0);
        let (rgb, alpha) = (blend.equation_rgb.0, blend.equation_alpha.0);
        let (source, destination) = (blend.source_rgb.0, blend.destination_rgb.0);
        let (source_alpha, destination_alpha) = (blend.source_alpha.0, blend.destination_alpha.0);
        // Only the calls with one equation take an advanced one.
        unsafe {
            if index == 0 {
                gl.color_mask(r, g, b, a);
                gl.set_enabled(gl::BLEND, blend.enabled);
                gl.blend_func_separate(source, destination, source_alpha, destination_alpha);
                if rgb == alpha { gl.blend_equation(rgb) } else { gl.blend_equation_separate(rgb, alpha) }
            } else if rgb != gl::NONE {
                gl.ext.glColorMaski(index, r, g, b, a).ok();
                set_enabled_at(gl, gl::BLEND, index, blend.enabled).ok();
                gl.ext.glBlendFuncSeparatei(index, source, destination, source_alpha, destination_alpha).ok();
                gl.ext.glBlendEquationi(index, rgb).ok();
                if rgb != alpha {
                    gl.ext.glBlendEquationSeparatei(index, rgb, alpha).ok();
                }
            }
        }
    }
}

fn set_desktop_state(gl: &Gl, state: &Snapshot) {
    unsafe {
        gl.hint(gl::LINE_SMOOTH_HINT, state.line_smooth_hint.0);
        gl.hint(gl::POLYGON_SMOOTH_HINT, state.polygon_smooth_hint.0);
        gl.ext.glPointSize(state.point_size).ok();
        gl.ext.glPointParameterf(gl::POINT_FADE_THRESHOLD_SIZE, state.point_fade_threshold_size).ok();
        gl.ext.glPointParameterf(gl::POINT_SPRITE_COORD_ORIGIN, state.point_sprite_coord_origin.0 as f32).ok();
        gl.ext.glPrimitiveRestartIndex(state.primitive_restart_index).ok();
        gl.ext.glProvokingVertex(state.provoking_vertex.0).ok();
        gl.ext.glLogicOp(state.logic_op_mode.0).ok();
        gl.ext.glPatchParameterfv(gl::PATCH_DEFAULT_INNER_LEVEL, state.patch_default_inner_level.as_ptr()).ok();
        gl.ext.glPatchParameterfv(gl::PATCH_DEFAULT_OUTER_LEVEL, state.patch_default_outer_level.as_ptr()).ok();
    }
}

calls! { |p, c|
    MakeContextCurrent => p.apply_snapshot(&c.state),
    ImplicitThreadSwitch => {
        p.windows.switch_to(c.framebuffer);
        p.apply_snapshot(&c.state);
    },
}
