//! GL's fixed-function state. A viewport or scissor with no entry of its own is the same as the first.

use crate::{
    api::gl::{Call, GLRenderState, GLenum},
    state::{
        Setting::{self, *},
        Value,
        settings::{EQUATIONS, FACTORS, OUTCOMES, Setter, symbols},
    },
};

/// RenderDoc follows this many.
const TARGETS: usize = 8;

fn channels(mask: [bool; 4]) -> [(Setting, Value); 1] {
    [(WriteMask, Value::Channels((0..).zip(mask).map(|(bit, is_on)| u8::from(is_on) << bit).sum()))]
}

fn rectangle(area: [i32; 4]) -> Value {
    Value::numbers(&area.map(|side| side as f32))
}

fn interval(near: f64, far: f64) -> Value {
    Value::numbers(&[near as f32, far as f32])
}

fn stencil_test(function: GLenum, reference: i32, mask: u32) -> [(Setting, Value); 3] {
    [
        (StencilFunction, Value::symbol(function)),
        (StencilReference, Value::Integer(reference.into())),
        (StencilReadMask, Value::Mask(mask & 0xFF)),
    ]
}

fn faces<const N: usize>(set: &mut Setter, face: GLenum, values: [(Setting, Value); N]) {
    for (index, other) in [GLenum::GL_BACK, GLenum::GL_FRONT].into_iter().enumerate() {
        if face != other {
            set.at(index, values);
        }
    }
}

fn targets<const N: usize>(set: &mut Setter, values: [(Setting, Value); N]) {
    (0..TARGETS).for_each(|index| set.at(index, values));
}

fn viewports(set: &mut Setter, setting: Setting, value: Value) {
    set.clear(&[setting]);
    set.one(setting, value);
}

fn enable(set: &mut Setter, capability: GLenum, index: Option<u32>, is_on: bool) {
    let setting = match capability {
        GLenum::GL_BLEND => Blend,
        GLenum::GL_SCISSOR_TEST => ScissorTest,
        GLenum::GL_RASTERIZER_DISCARD => Discard,
        GLenum::GL_CULL_FACE => Culling,
        GLenum::GL_DEPTH_CLAMP => DepthClamp,
        GLenum::GL_POLYGON_OFFSET_FILL => DepthBiasTest,
        GLenum::GL_MULTISAMPLE => Multisample,
        GLenum::GL_SAMPLE_SHADING => SampleShading,
        GLenum::GL_SAMPLE_ALPHA_TO_COVERAGE => AlphaToCoverage,
        GLenum::GL_SAMPLE_ALPHA_TO_ONE => AlphaToOne,
        GLenum::GL_DEPTH_TEST => DepthTest,
        GLenum::GL_DEPTH_BOUNDS_TEST_EXT => DepthBoundsTest,
        GLenum::GL_STENCIL_TEST => StencilTest,
        GLenum::GL_COLOR_LOGIC_OP => LogicTest,
        GLenum::GL_FRAMEBUFFER_SRGB => SrgbWrites,
        _ => return,
    };
    match (setting, index) {
        (Blend | ScissorTest, Some(index)) => set.at(index as usize, [(setting, Value::Flag(is_on))]),
        (Blend, None) => targets(set, [(Blend, Value::Flag(is_on))]),
        (ScissorTest, None) => viewports(set, setting, Value::Flag(is_on)),
        _ => set.one(setting, Value::Flag(is_on)),
    }
}

pub fn apply(set: &mut Setter, call: &Call) {
    let both = GLenum::GL_FRONT_AND_BACK;
    match call {
        Call::GlEnable(c) => enable(set, c.cap, None, true),
        Call::GlDisable(c) => enable(set, c.cap, None, false),
        Call::GlEnablei(c) => enable(set, c.cap, Some(c.index), true),
        Call::GlDisablei(c) => enable(set, c.cap, Some(c.index), false),

        Call::GlViewport(c) => viewports(set, Viewport, rectangle([c.x, c.y, c.width, c.height])),
        Call::GlScissor(c) => viewports(set, Scissor, rectangle([c.x, c.y, c.width, c.height])),
        Call::GlViewportArrayv(c) => set.each(Viewport, c.first, c.values.chunks(4).map(Value::numbers)),
        Call::GlScissorArrayv(c) => set.each(Scissor, c.first, c.values.as_chunks().0.iter().copied().map(rectangle)),
        Call::GlDepthRange(c) => viewports(set, DepthRange, interval(c.near, c.far)),
        Call::GlDepthRangef(c) => viewports(set, DepthRange, Value::numbers(&[c.near, c.far])),
        Call::GlDepthRangeIndexed(c) => set.each(DepthRange, c.index, [interval(c.near, c.far)]),
        Call::GlDepthRangeArrayv(c) => {
            set.each(DepthRange, c.first, c.values.as_chunks().0.iter().map(|&[near, far]| interval(near, far)));
        }

        Call::GlFrontFace(c) => set.one(FrontFace, Value::symbol(c.mode)),
        Call::GlCullFace(c) => set.one(CullMode, Value::symbol(c.mode)),
        Call::GlPolygonMode(c) => set.one(FillMode, Value::symbol(c.mode)),
        Call::GlPolygonOffset(c) => set.one(DepthBias, Value::numbers(&[c.units, c.factor, 0.0])),
        Call::GlPolygonOffsetClamp(c) => set.one(DepthBias, Value::numbers(&[c.units, c.factor, c.clamp])),
        Call::GlClipControl(c) => set.all(symbols([ClipOrigin, ClipDepth], [c.origin, c.depth])),
        Call::GlProvokingVertex(c) => set.one(ProvokingVertex, Value::symbol(c.mode)),
        Call::GlLineWidth(c) => set.one(LineWidth, Value::numbers(&[c.width])),
        Call::GlPointSize(c) => set.one(PointSize, Value::numbers(&[c.size])),
        Call::GlPatchParameteri(c) => set.one(PatchSize, Value::Integer(c.value.into())),
        Call::GlPatchParameteriEXT(c) => set.one(PatchSize, Value::Integer(c.value.into())),

        Call::GlDepthFunc(c) => set.one(DepthFunction, Value::symbol(c.func)),
        Call::GlDepthMask(c) => set.one(DepthWrite, Value::Flag(c.flag)),
        Call::GlDepthBoundsEXT(c) => set.one(DepthBounds, interval(c.near, c.far)),
        Call::GlStencilFunc(c) => faces(set, both, stencil_test(c.func, c.reference, c.mask)),
        Call::GlStencilFuncSeparate(c) => faces(set, c.face, stencil_test(c.func, c.reference, c.mask)),
        Call::GlStencilMask(c) => faces(set, both, [(StencilWriteMask, Value::Mask(c.mask & 0xFF))]),
        Call::GlStencilMaskSeparate(c) => faces(set, c.face, [(StencilWriteMask, Value::Mask(c.mask & 0xFF))]),
        Call::GlStencilOp(c) => faces(set, both, symbols(OUTCOMES, [c.fail, c.depth_fail, c.pass])),
        Call::GlStencilOpSeparate(c) => faces(set, c.face, symbols(OUTCOMES, [c.fail, c.depth_fail, c.pass])),

        Call::GlClearColor(c) => set.one(ClearColour, Value::numbers(&[c.red, c.green, c.blue, c.alpha])),
        Call::GlClearDepth(c) => set.one(ClearDepth, Value::numbers(&[c.depth as f32])),
        Call::GlClearStencil(c) => set.one(ClearStencil, Value::Integer(c.stencil.into())),

        Call::GlBlendColor(c) => set.one(BlendConstant, Value::numbers(&[c.red, c.green, c.blue, c.alpha])),
        Call::GlLogicOp(c) => set.one(LogicOperation, Value::symbol(c.opcode)),
        Call::GlColorMask(c) => targets(set, channels([c.red, c.green, c.blue, c.alpha])),
        Call::GlColorMaski(c) => set.at(c.index as usize, channels([c.red, c.green, c.blue, c.alpha])),
        Call::GlBlendFunc(c) => targets(set, symbols(FACTORS, [c.source, c.destination, c.source, c.destination])),
        Call::GlBlendFunci(c) => {
            set.at(c.index as usize, symbols(FACTORS, [c.source, c.destination, c.source, c.destination]));
        }
        Call::GlBlendFuncSeparate(c) => {
            targets(set, symbols(FACTORS, [c.source_rgb, c.destination_rgb, c.source_alpha, c.destination_alpha]));
        }
        Call::GlBlendFuncSeparatei(c) => {
            let factors = [c.source_rgb, c.destination_rgb, c.source_alpha, c.destination_alpha];
            set.at(c.index as usize, symbols(FACTORS, factors));
        }
        Call::GlBlendEquation(c) => targets(set, symbols(EQUATIONS, [c.mode; 2])),
        Call::GlBlendEquationi(c) => set.at(c.index as usize, symbols(EQUATIONS, [c.mode; 2])),
        Call::GlBlendEquationSeparate(c) => targets(set, symbols(EQUATIONS, [c.rgb, c.alpha])),
        Call::GlBlendEquationSeparatei(c) => set.at(c.index as usize, symbols(EQUATIONS, [c.rgb, c.alpha])),
        _ => {}
    }
}

pub fn restore(set: &mut Setter, s: &GLRenderState) {
    let flags = [
        (Discard, s.rasterizer_discard),
        (Culling, s.cull_face),
        (DepthClamp, s.depth_clamp),
        (DepthBiasTest, s.polygon_offset_fill),
        (Multisample, s.multisample),
        (SampleShading, s.sample_shading),
        (AlphaToCoverage, s.sample_alpha_to_coverage),
        (AlphaToOne, s.sample_alpha_to_one),
        (DepthTest, s.depth_test),
        (DepthWrite, s.depth_writemask != 0),
        (DepthBoundsTest, s.depth_bounds_test),
        (StencilTest, s.stencil_test),
        (LogicTest, s.color_logic_op),
        (SrgbWrites, s.framebuffer_srgb),
    ];
    set.all(flags.map(|(setting, is_on)| (setting, Value::Flag(is_on))));
    let modes = [
        (FillMode, s.polygon_mode),
        (CullMode, s.cull_face_mode),
        (FrontFace, s.front_face),
        (ClipOrigin, s.clip_origin),
        (ClipDepth, s.clip_depth_mode),
        (ProvokingVertex, s.provoking_vertex),
        (DepthFunction, s.depth_func),
        (LogicOperation, s.logic_op_mode),
    ];
    // What the context does not have is stored as zero.
    set.all(modes.into_iter().filter(|(_, mode)| mode.0 != 0).map(|(setting, mode)| (setting, Value::symbol(mode))));
    let clear = &s.color_clear_value;
    set.all([
        (DepthBias, Value::numbers(&[s.polygon_offset_units, s.polygon_offset_factor, s.polygon_offset_clamp])),
        (DepthBounds, interval(s.depth_bounds.near, s.depth_bounds.far)),
        (LineWidth, Value::numbers(&[s.line_width])),
        (PointSize, Value::numbers(&[s.point_size])),
        (PatchSize, Value::Integer(s.patch_vertices.into())),
        (BlendConstant, Value::numbers(&s.blend_color)),
        (ClearColour, Value::numbers(&[clear.red, clear.green, clear.blue, clear.alpha])),
        (ClearDepth, Value::numbers(&[s.depth_clear_value])),
        (ClearStencil, Value::Integer(s.stencil_clear_value.into())),
    ]);

    set.at(0, stencil_test(s.stencil_func, s.stencil_ref, s.stencil_value_mask.into()));
    set.at(1, stencil_test(s.stencil_back_func, s.stencil_back_ref, s.stencil_back_value_mask.into()));
    set.at(0, symbols(OUTCOMES, [s.stencil_fail, s.stencil_pass_depth_fail, s.stencil_pass_depth_pass]));
    set.at(1, symbols(OUTCOMES, [s.stencil_back_fail, s.stencil_back_pass_depth_fail, s.stencil_back_pass_depth_pass]));
    set.each(StencilWriteMask, 0, [s.stencil_writemask, s.stencil_back_writemask].map(|mask| Value::Mask(mask.into())));

    for (index, (b, mask)) in s.blends.iter().zip(&s.color_masks).enumerate() {
        set.at(index, [(Blend, Value::Flag(b.enabled))]);
        set.at(index, symbols(FACTORS, [b.source_rgb, b.destination_rgb, b.source_alpha, b.destination_alpha]));
        set.at(index, symbols(EQUATIONS, [b.equation_rgb, b.equation_alpha]));
        set.at(index, channels([mask.red, mask.green, mask.blue, mask.alpha].map(|channel| channel != 0)));
    }

    set.clear(&[Viewport, DepthRange, ScissorTest, Scissor]);
    let mut first = None;
    for (index, ((port, depth), cut)) in s.viewports.iter().zip(&s.depth_ranges).zip(&s.scissors).enumerate() {
        let values = [
            (Viewport, Value::numbers(&[port.x, port.y, port.width, port.height])),
            (DepthRange, interval(depth.near, depth.far)),
            (ScissorTest, Value::Flag(cut.enabled)),
            (Scissor, rectangle([cut.x, cut.y, cut.width, cut.height])),
        ];
        if first.is_none_or(|first| first != values && port.width > 0.0) {
            set.at(index, values);
        }
        first.get_or_insert(values);
    }
}
