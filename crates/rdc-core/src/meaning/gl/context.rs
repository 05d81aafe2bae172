//! A context's saved state, as the switches and bindings that it stands for.

use crate::{
    ResourceId,
    api::gl::{Call, FeedbackInitialData, GLRenderState, GLenum, GlBindImageTexture},
};

/// The context's whole state, if a call restores it: at the start of the frame, or at a switch of context.
pub fn saved_state(call: &Call) -> Option<&GLRenderState> {
    let state = match call {
        Call::CaptureBegin(call) => &call.state,
        Call::MakeContextCurrent(call) => &call.state,
        Call::ImplicitThreadSwitch(call) => &call.state,
        _ => return None,
    };
    state.present.then_some(state)
}

/// Each capability of `glEnable` that has no index, and whether it is on.
pub fn saved_capabilities(state: &GLRenderState, is_es: bool) -> impl Iterator<Item = (GLenum, bool)> {
    let clip_distances = [
        state.clip_distance0,
        state.clip_distance1,
        state.clip_distance2,
        state.clip_distance3,
        state.clip_distance4,
        state.clip_distance5,
        state.clip_distance6,
        state.clip_distance7,
    ];
    (GLenum::GL_CLIP_DISTANCE0.0..).map(GLenum).zip(clip_distances).chain([
        (GLenum::GL_COLOR_LOGIC_OP, state.color_logic_op),
        (GLenum::GL_CULL_FACE, state.cull_face),
        (GLenum::GL_DEPTH_CLAMP, state.depth_clamp),
        (GLenum::GL_DEPTH_TEST, state.depth_test),
        (GLenum::GL_DEPTH_BOUNDS_TEST_EXT, state.depth_bounds_test),
        (GLenum::GL_DITHER, state.dither),
        (GLenum::GL_FRAMEBUFFER_SRGB, state.framebuffer_srgb),
        (GLenum::GL_LINE_SMOOTH, state.line_smooth),
        (GLenum::GL_POLYGON_SMOOTH, state.polygon_smooth),
        (GLenum::GL_POLYGON_OFFSET_FILL, state.polygon_offset_fill),
        (GLenum::GL_POLYGON_OFFSET_LINE, state.polygon_offset_line),
        (GLenum::GL_POLYGON_OFFSET_POINT, state.polygon_offset_point),
        (GLenum::GL_PRIMITIVE_RESTART, state.primitive_restart),
        (GLenum::GL_PRIMITIVE_RESTART_FIXED_INDEX, state.primitive_restart_fixed_index),
        (GLenum::GL_SAMPLE_ALPHA_TO_COVERAGE, state.sample_alpha_to_coverage),
        (GLenum::GL_SAMPLE_ALPHA_TO_ONE, state.sample_alpha_to_one),
        (GLenum::GL_SAMPLE_COVERAGE, state.sample_coverage),
        (GLenum::GL_SAMPLE_MASK, state.sample_mask),
        (GLenum::GL_SAMPLE_SHADING, state.sample_shading),
        (GLenum::GL_RASTER_MULTISAMPLE_EXT, state.raster_multisample),
        (GLenum::GL_STENCIL_TEST, state.stencil_test),
        (GLenum::GL_BLEND_ADVANCED_COHERENT_KHR, state.blend_advanced_coherent),
        (GLenum::GL_RASTERIZER_DISCARD, state.rasterizer_discard),
        // ES has no switch for these. It always does them, and RenderDoc saves them as off.
        (GLenum::GL_MULTISAMPLE, state.multisample || is_es),
        (GLenum::GL_PROGRAM_POINT_SIZE, state.program_point_size || is_es),
        (GLenum::GL_TEXTURE_CUBE_MAP_SEAMLESS, state.texture_cube_map_seamless || is_es),
    ])
}

/// One target of one texture unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TextureBinding {
    /// From 0.
    pub unit: u32,
    /// Such as `GL_TEXTURE_2D`.
    pub target: GLenum,
}

/// The textures that are bound.
pub fn saved_textures(state: &GLRenderState) -> impl Iterator<Item = (TextureBinding, ResourceId)> {
    let by_target = [
        (GLenum::GL_TEXTURE_1D, &state.textures_1d),
        (GLenum::GL_TEXTURE_2D, &state.textures_2d),
        (GLenum::GL_TEXTURE_3D, &state.textures_3d),
        (GLenum::GL_TEXTURE_1D_ARRAY, &state.textures_1d_array),
        (GLenum::GL_TEXTURE_2D_ARRAY, &state.textures_2d_array),
        (GLenum::GL_TEXTURE_CUBE_MAP_ARRAY, &state.textures_cube_array),
        (GLenum::GL_TEXTURE_RECTANGLE, &state.textures_rectangle),
        (GLenum::GL_TEXTURE_BUFFER, &state.textures_buffer),
        (GLenum::GL_TEXTURE_CUBE_MAP, &state.textures_cube),
        (GLenum::GL_TEXTURE_2D_MULTISAMPLE, &state.textures_multisample),
        (GLenum::GL_TEXTURE_2D_MULTISAMPLE_ARRAY, &state.textures_multisample_array),
    ];
    by_target.into_iter().flat_map(|(target, textures)| {
        bound(textures).map(move |(unit, texture)| (TextureBinding { unit, target }, texture))
    })
}

/// The sampler objects that are bound, by unit.
pub fn saved_samplers(state: &GLRenderState) -> impl Iterator<Item = (u32, ResourceId)> {
    bound(&state.samplers)
}

fn bound(units: &[ResourceId]) -> impl Iterator<Item = (u32, ResourceId)> {
    (0..).zip(units.iter().copied()).filter(|(_, id)| !id.is_null())
}

/// What an image unit holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageUnit {
    /// Null for none.
    pub texture: ResourceId,
    /// The texture's base level does not count.
    pub level: u32,
    /// `None` binds them all.
    pub layer: Option<u32>,
    /// Such as `GL_READ_ONLY`.
    pub access: GLenum,
    /// The internal format that shaders see.
    pub format: GLenum,
}

impl ImageUnit {
    /// `None` if GL refuses the call for a negative level or layer.
    pub fn bound_by(call: &GlBindImageTexture) -> Option<Self> {
        let level = call.level.try_into().ok()?;
        let layer = if call.layered { None } else { Some(call.layer.try_into().ok()?) };
        Some(Self { texture: call.texture, level, layer, access: call.access, format: call.format })
    }

    /// As `glBindImageTextures` binds a texture whose own format is `format`.
    pub fn whole(texture: ResourceId, format: GLenum) -> Self {
        Self { texture, level: 0, layer: None, access: GLenum::GL_READ_WRITE, format }
    }
}

/// The image units that hold a texture. RenderDoc does not save which layer a unit with only one has, so that is 0.
pub fn saved_images(state: &GLRenderState) -> impl Iterator<Item = (u32, ImageUnit)> {
    let images = state.images.iter().map(|saved| ImageUnit {
        texture: saved.texture,
        level: saved.level,
        layer: (!saved.layered).then_some(saved.layer),
        access: saved.access,
        format: saved.format,
    });
    (0..).zip(images).filter(|(_, image)| !image.texture.is_null())
}

/// Part of a buffer, as a binding point holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BufferRange {
    /// Null for none.
    pub buffer: ResourceId,
    /// In bytes.
    pub offset: u64,
    /// 0 stands for the whole buffer.
    pub size: u64,
}

impl BufferRange {
    /// All of a buffer, whatever size it is given later.
    pub fn whole(buffer: ResourceId) -> Self {
        Self { buffer, offset: 0, size: 0 }
    }
}

/// Every saved binding point of a target that has several, by index, with the empty ones. Those of transform feedback
/// belong to the bound feedback object.
pub fn saved_ranges(state: &GLRenderState, target: GLenum) -> impl Iterator<Item = (u32, BufferRange)> {
    let saved: &[_] = match target {
        GLenum::GL_UNIFORM_BUFFER => &state.uniform_buffers,
        GLenum::GL_SHADER_STORAGE_BUFFER => &state.storage_buffers,
        GLenum::GL_ATOMIC_COUNTER_BUFFER => &state.atomic_counter_buffers,
        GLenum::GL_TRANSFORM_FEEDBACK_BUFFER => &state.feedback_buffers,
        _ => &[],
    };
    (0..).zip(saved.iter().map(|it| BufferRange { buffer: it.buffer, offset: it.start, size: it.size }))
}

/// The buffers that later calls read without naming them, by target.
pub fn saved_buffers(state: &GLRenderState) -> impl Iterator<Item = (GLenum, ResourceId)> {
    [
        (GLenum::GL_PIXEL_PACK_BUFFER, state.pixel_pack_buffer),
        (GLenum::GL_PIXEL_UNPACK_BUFFER, state.pixel_unpack_buffer),
        (GLenum::GL_DRAW_INDIRECT_BUFFER, state.draw_indirect_buffer),
        (GLenum::GL_DISPATCH_INDIRECT_BUFFER, state.dispatch_indirect_buffer),
        (GLenum::GL_PARAMETER_BUFFER, state.parameter_buffer),
    ]
    .into_iter()
}

/// The binding points of a saved transform feedback object.
pub fn saved_feedback(saved: &FeedbackInitialData) -> [BufferRange; 4] {
    core::array::from_fn(|index| BufferRange {
        buffer: saved.buffers[index],
        offset: saved.offsets[index],
        size: saved.sizes[index],
    })
}
