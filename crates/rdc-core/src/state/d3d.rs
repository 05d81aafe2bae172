//! What D3D11 and D3D12 describe alike. Their structures differ in name only, so macros read them.

use super::{IndexBuffer, Origin, Topology};
use crate::{
    ResourceId,
    api::dxgi::{D3D_PRIMITIVE_TOPOLOGY, DXGI_FORMAT},
};

pub fn topology(kind: D3D_PRIMITIVE_TOPOLOGY, origin: Origin) -> Option<(Topology, Origin)> {
    use Topology::*;
    let topology = match kind.0 as usize {
        value @ 1..=6 => [Points, Lines, LineStrip, Triangles, TriangleStrip, TriangleFan][value - 1],
        value @ 10..=13 => [LinesAdjacent, LineStripAdjacent, TrianglesAdjacent, TriangleStripAdjacent][value - 10],
        33..=64 => Patches(kind.0 - 32),
        _ => return None,
    };
    Some((topology, origin))
}

pub fn index_buffer(buffer: ResourceId, offset: u64, format: DXGI_FORMAT, origin: Origin) -> Option<IndexBuffer> {
    let width = if format == DXGI_FORMAT::DXGI_FORMAT_R32_UINT { 4 } else { 2 };
    buffer.non_null().map(|buffer| IndexBuffer { buffer, offset, size: None, width, origin })
}

/// Each element follows the last of its slot, unless it has an offset of its own.
macro_rules! attributes {
    ($elements:expr) => {{
        let mut ends = alloc::collections::BTreeMap::new();
        let attributes = $crate::state::slots(0).zip(&$elements).map(|(location, it)| {
            let format = $crate::format::Format::from_dxgi(it.format.0);
            let end = ends.entry(it.input_slot).or_insert(0_u32);
            let offset = if it.aligned_byte_offset == u32::MAX { *end } else { it.aligned_byte_offset };
            *end = offset.saturating_add(format.map_or(0, $crate::format::Format::block_bytes));
            let name = Some(alloc::format!("{}{}", it.semantic_name, it.semantic_index).into());
            let divisor = (it.input_slot_class.0 != 0).then_some(it.instance_data_step_rate);
            let origin = $crate::state::Origin::default();
            $crate::state::Attribute {
                location,
                name,
                slot: it.input_slot,
                offset,
                format,
                divisor,
                constant: None,
                origin,
            }
        });
        attributes.collect::<alloc::vec::Vec<_>>()
    }};
}

macro_rules! viewports {
    ($set:expr, $viewports:expr) => {{
        let mut set = $set;
        set.clear(&[Viewport, DepthRange]);
        for (index, it) in $viewports.enumerate() {
            set.at(index, [(Viewport, Value::numbers(&[it.top_left_x, it.top_left_y, it.width, it.height]))]);
            set.at(index, [(DepthRange, Value::numbers(&[it.min_depth, it.max_depth]))]);
        }
    }};
}

pub fn scissors<'a>(set: &mut super::settings::Setter, all: impl Iterator<Item = &'a crate::api::dxgi::RECT>) {
    let sides = all.map(|it| [it.left, it.top, it.right.saturating_sub(it.left), it.bottom.saturating_sub(it.top)]);
    set.clear(&[super::Setting::Scissor]);
    set.each(super::Setting::Scissor, 0, sides.map(|sides| super::Value::numbers(&sides.map(|side| side as f32))));
}

macro_rules! rasteriser {
    ($set:ident, $it:expr) => {
        $set.all([
            (FillMode, Value::symbol($it.fill_mode)),
            (CullMode, Value::symbol($it.cull_mode)),
            (FrontIsCounterClockwise, Value::flag($it.front_counter_clockwise)),
            (DepthClip, Value::flag($it.depth_clip_enable)),
            (DepthBias, Value::numbers(&[$it.depth_bias as f32, $it.slope_scaled_depth_bias, $it.depth_bias_clamp])),
        ])
    };
}

/// The stencil masks are those of `$front` and `$back`, which newer structures keep apart.
macro_rules! depth_stencil {
    ($set:ident, $it:expr, $front:expr, $back:expr) => {{
        $set.all([
            (DepthTest, Value::flag($it.depth_enable)),
            (DepthWrite, Value::flag($it.depth_write_mask)),
            (DepthFunction, Value::symbol($it.depth_func)),
            (StencilTest, Value::flag($it.stencil_enable)),
        ]);
        for (index, (face, masks)) in [(&$it.front_face, &$front), (&$it.back_face, &$back)].into_iter().enumerate() {
            $set.at(index, symbols(OUTCOMES, [face.stencil_fail_op, face.stencil_depth_fail_op, face.stencil_pass_op]));
            $set.at(index, [(StencilFunction, Value::symbol(face.stencil_func))]);
            $set.at(index, [(StencilReadMask, Value::Mask(masks.stencil_read_mask.into()))]);
            $set.at(index, [(StencilWriteMask, Value::Mask(masks.stencil_write_mask.into()))]);
        }
    }};
}

macro_rules! blending {
    ($set:ident, $it:expr) => {{
        $set.one(AlphaToCoverage, Value::flag($it.alpha_to_coverage_enable));
        let is_independent = Value::flag($it.independent_blend_enable) == Value::Flag(true);
        for (index, own) in $it.render_target.iter().enumerate() {
            let it = if is_independent { own } else { &$it.render_target[0] };
            $set.at(
                index,
                [(Blend, Value::Flag(it.blend_enable)), (WriteMask, Value::Channels(it.render_target_write_mask.0))],
            );
            $set.at(index, symbols(FACTORS, [it.src_blend, it.dest_blend, it.src_blend_alpha, it.dest_blend_alpha]));
            $set.at(index, symbols(EQUATIONS, [it.blend_op, it.blend_op_alpha]));
        }
    }};
}

macro_rules! sampler {
    ($it:expr, $origin:expr) => {{
        let mut settings = Settings::default();
        let mut set = settings.by($origin);
        set.all(symbols(WRAPS, [$it.address_u, $it.address_v, $it.address_w]));
        set.all([
            (Filter, Value::symbol($it.filter)),
            // Bits 7 and 8 of a filter are its reduction, and 1 there is comparison.
            (Compare, Value::Flag($it.filter.0 >> 7 & 3 == 1)),
            (CompareFunction, Value::symbol($it.comparison_func)),
            (Anisotropy, Value::numbers(&[$it.max_anisotropy as f32])),
            (MinLod, Value::numbers(&[$it.min_lod])),
            (MaxLod, Value::numbers(&[$it.max_lod])),
            (LodBias, Value::numbers(&[$it.mip_lod_bias])),
        ]);
        settings
    }};
}

pub(super) use {attributes, blending, depth_stencil, rasteriser, sampler, viewports};
