//! Lists the fixed-function values that calls have set.

use alloc::vec::Vec;

use super::{Entry, Setting, Settings, Value, symbols::Term};
use crate::{Api, state::model::*};

impl Settings {
    pub(in crate::state) fn of(api: Api, fixed: &FixedFunction) -> Self {
        let mut list = List { api, index: 0, entries: Vec::with_capacity(160) };
        list.flag(Setting::PrimitiveRestart, &fixed.primitive_restart);
        list.tessellation(&fixed.tessellation);
        list.each(&fixed.viewports, List::viewport);
        list.clipping(&fixed.rasteriser);
        list.triangles(&fixed.rasteriser);
        list.lines_and_points(&fixed.rasteriser);
        list.multisampling(&fixed.multisampling);
        list.depth_stencil(&fixed.depth_stencil);
        list.blending(&fixed.blending);
        list.clear_values(&fixed.clear_values);
        list.entries.sort_by_key(|entry| (entry.setting, entry.index));
        Self(list.entries)
    }
}

struct List {
    api: Api,
    /// Of the viewport, face or target that is being listed.
    index: u8,
    entries: Vec<Entry>,
}

impl List {
    fn put<T>(&mut self, setting: Setting, traced: &Traced<T>, value: Value) {
        if let Some(origin) = traced.origin {
            self.entries.push(Entry { setting, index: self.index, value, origin });
        }
    }

    fn flag(&mut self, setting: Setting, flag: &Traced<bool>) {
        self.put(setting, flag, Value::Flag(flag.value));
    }

    fn integer(&mut self, setting: Setting, integer: &Traced<u32>) {
        self.put(setting, integer, Value::Integer(integer.value.into()));
    }

    fn mask(&mut self, setting: Setting, mask: &Traced<u32>) {
        self.put(setting, mask, Value::Mask(mask.value));
    }

    fn number(&mut self, setting: Setting, number: &Traced<f32>) {
        self.put(setting, number, Value::numbers(&[number.value]));
    }

    fn numbers<const N: usize>(&mut self, setting: Setting, numbers: &Traced<[f32; N]>) {
        self.put(setting, numbers, Value::numbers(&numbers.value));
    }

    fn term(&mut self, setting: Setting, term: &Traced<impl Term>) {
        self.put(setting, term, term.value.shown(self.api));
    }

    fn each<T>(&mut self, items: &[T], list: impl Fn(&mut Self, &T)) {
        for (index, item) in (0..=u8::MAX).zip(items) {
            self.index = index;
            list(self, item);
        }
        self.index = 0;
    }

    fn tessellation(&mut self, it: &Tessellation) {
        self.integer(Setting::PatchSize, &it.patch_size);
        self.numbers(Setting::InnerLevels, &it.inner_levels);
        self.numbers(Setting::OuterLevels, &it.outer_levels);
        self.flag(Setting::DomainIsLowerLeft, &it.is_domain_lower_left);
    }

    fn viewport(&mut self, it: &Viewport) {
        let Area { x, y, width, height } = it.area.value;
        self.put(Setting::Viewport, &it.area, Value::numbers(&[x, y, width, height]));
        self.numbers(Setting::DepthRange, &it.depth_range);
        self.flag(Setting::ScissorTest, &it.scissor_test);
        self.put(Setting::Scissor, &it.scissor, rectangle(it.scissor.value));
    }

    fn clipping(&mut self, it: &Rasteriser) {
        self.flag(Setting::Discard, &it.discard);
        self.integer(Setting::Stream, &it.stream);
        self.term(Setting::ClipOrigin, &it.clip_origin);
        self.term(Setting::ClipDepth, &it.clip_depth);
        self.mask(Setting::ClipDistances, &it.clip_distances);
        self.flag(Setting::DepthClip, &it.depth_clip);
        self.flag(Setting::DepthClamp, &it.depth_clamp);
        if let Some(test) = &it.discard_rectangles.value {
            let setting = if test.keeps_inside { Setting::KeptRectangle } else { Setting::DiscardRectangle };
            self.each(&test.rectangles, |list, &area| list.put(setting, &it.discard_rectangles, rectangle(area)));
        }
    }

    fn triangles(&mut self, it: &Rasteriser) {
        self.term(Setting::FillMode, &it.fill_mode);
        self.flag(Setting::Culling, &it.culling);
        self.term(Setting::CullMode, &it.cull_mode);
        if matches!(self.api, Api::D3d11 | Api::D3d12) {
            let is_counter_clockwise = it.front_face.value == Winding::CounterClockwise;
            self.put(Setting::FrontIsCounterClockwise, &it.front_face, Value::Flag(is_counter_clockwise));
        } else {
            self.term(Setting::FrontFace, &it.front_face);
        }
        self.flag(Setting::DepthBiasTest, &it.biases_fills);
        self.flag(Setting::LineDepthBiasTest, &it.biases_lines);
        self.flag(Setting::PointDepthBiasTest, &it.biases_points);
        let DepthBias { constant, slope, clamp } = it.depth_bias.value;
        self.put(Setting::DepthBias, &it.depth_bias, Value::numbers(&[constant, slope, clamp]));
        self.term(Setting::ProvokingVertex, &it.provoking_vertex);
        self.term(Setting::Conservative, &it.conservative);
        self.number(Setting::ExtraOverestimation, &it.extra_overestimation);
    }

    fn lines_and_points(&mut self, it: &Rasteriser) {
        self.term(Setting::LineMode, &it.line_mode);
        self.number(Setting::LineWidth, &it.line_width);
        if let Some(Stipple { factor, pattern }) = it.line_stipple.value {
            self.put(Setting::LineStipple, &it.line_stipple, Value::numbers(&[factor as f32, pattern.into()]));
        }
        self.flag(Setting::ShaderPointSize, &it.shader_sets_point_size);
        self.number(Setting::PointSize, &it.point_size);
        self.number(Setting::PointFade, &it.point_fade_threshold);
        self.flag(Setting::PointOriginIsUpperLeft, &it.is_point_origin_upper_left);
    }

    fn multisampling(&mut self, it: &Multisampling) {
        self.flag(Setting::Multisample, &it.enabled);
        if let Some(samples) = it.samples.value {
            self.put(Setting::Samples, &it.samples, Value::Integer(samples.into()));
        }
        self.flag(Setting::SampleShading, &it.sample_shading);
        self.number(Setting::MinSampleShading, &it.min_sample_shading);
        self.flag(Setting::SampleMaskTest, &it.mask_test);
        self.mask(Setting::SampleMask, &it.sample_mask);
        if let Some(coverage) = it.coverage.value {
            self.put(Setting::SampleCoverage, &it.coverage, Value::numbers(&[coverage.value]));
            self.put(Setting::InvertedCoverage, &it.coverage, Value::Flag(coverage.is_inverted));
        }
        self.flag(Setting::AlphaToCoverage, &it.alpha_to_coverage);
        self.flag(Setting::AlphaToOne, &it.alpha_to_one);
        if let Some(locations) = &it.locations.value {
            self.each(&locations.positions, |list, position| {
                list.put(Setting::SampleLocation, &it.locations, Value::numbers(position));
            });
        }
    }

    fn depth_stencil(&mut self, it: &DepthStencil) {
        self.flag(Setting::DepthTest, &it.depth_test);
        self.flag(Setting::DepthWrite, &it.depth_write);
        self.term(Setting::DepthFunction, &it.depth_function);
        self.flag(Setting::DepthBoundsTest, &it.bounds_test);
        self.numbers(Setting::DepthBounds, &it.bounds);
        self.flag(Setting::StencilTest, &it.stencil_test);
        self.each(&[it.front, it.back], Self::stencil_face);
    }

    fn stencil_face(&mut self, it: &StencilFace) {
        self.term(Setting::StencilFunction, &it.function);
        self.integer(Setting::StencilReference, &it.reference);
        self.mask(Setting::StencilReadMask, &it.read_mask);
        self.mask(Setting::StencilWriteMask, &it.write_mask);
        self.term(Setting::StencilFail, &it.fail);
        self.term(Setting::StencilDepthFail, &it.depth_fail);
        self.term(Setting::StencilPass, &it.pass);
    }

    fn blending(&mut self, it: &Blending) {
        self.each(&it.targets, Self::target_blending);
        self.numbers(Setting::BlendConstant, &it.constant);
        self.flag(Setting::LogicTest, &it.logic_test);
        self.term(Setting::LogicOperation, &it.logic_op);
        self.flag(Setting::SrgbWrites, &it.srgb_writes);
        self.flag(Setting::Dither, &it.dither);
        if let Some(test) = it.alpha_test.value {
            self.put(Setting::AlphaFunction, &it.alpha_test, test.function.shown(self.api));
            self.put(Setting::AlphaReference, &it.alpha_test, Value::numbers(&[test.reference]));
        }
    }

    fn target_blending(&mut self, it: &TargetBlending) {
        self.flag(Setting::Blend, &it.enabled);
        self.term(Setting::SourceColour, &it.colour.source);
        self.term(Setting::DestinationColour, &it.colour.destination);
        self.term(Setting::ColourOperation, &it.colour.operation);
        self.term(Setting::SourceAlpha, &it.alpha.source);
        self.term(Setting::DestinationAlpha, &it.alpha.destination);
        self.term(Setting::AlphaOperation, &it.alpha.operation);
        self.put(Setting::WriteMask, &it.write_mask, Value::Channels(it.write_mask.value));
        self.flag(Setting::ColourWrite, &it.writes);
    }

    fn clear_values(&mut self, it: &ClearValues) {
        self.numbers(Setting::ClearColour, &it.colour);
        self.number(Setting::ClearDepth, &it.depth);
        self.put(Setting::ClearStencil, &it.stencil, Value::Integer(it.stencil.value.into()));
    }
}

fn rectangle(Rectangle { x, y, width, height }: Rectangle) -> Value {
    Value::numbers(&[x as f32, y as f32, width as f32, height as f32])
}
