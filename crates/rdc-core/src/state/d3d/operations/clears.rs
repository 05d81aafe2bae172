//! Clears of views.

use core::array;

use super::{Area, Operations};
use crate::{
    api::dxgi::RECT,
    format::{Format, Numeric},
    frame::{ClearColour, cleared_ranges},
    state::{ClearValue, Components, Operation, Place, TexelBox, View},
};

impl Operations<'_> {
    /// With no `rectangles`, it clears the whole view.
    pub fn clear(&mut self, view: &View, colour: ClearColour, rectangles: &[RECT]) {
        if self.contents.buffer(view.resource).is_some() {
            return self.clear_buffer(view, colour, rectangles);
        }
        let value = match colour {
            ClearColour::Bits(words) => Components::Uint(padded(words)),
            ClearColour::Floats(floats) => Components::Float(padded(floats)),
        };
        // `ClearView` also takes a view of depth alone.
        if self.format_of(view).is_some_and(Format::has_depth) {
            return self.clear_depth_stencil(view, Some(value.to_f32()[0]), None, rectangles);
        }
        self.clear_texels(view, ClearValue::Colour { value, write_mask: 0xF }, rectangles);
    }

    /// An aspect that the view lacks is ignored.
    pub fn clear_depth_stencil(&mut self, view: &View, depth: Option<f32>, stencil: Option<u8>, rectangles: &[RECT]) {
        if let Some(depth) = depth {
            self.clear_texels(view, ClearValue::Depth(depth.clamp(0.0, 1.0)), rectangles);
        }
        if let Some(value) = stencil.filter(|_| self.format_of(view).is_some_and(Format::has_stencil)) {
            self.clear_texels(view, ClearValue::Stencil { value, write_mask: 0xFF }, rectangles);
        }
    }

    pub fn holds_floats(&self, view: &View) -> bool {
        self.format_of(view).is_some_and(|format| !format.is_integer() && format.numeric != Numeric::Typeless)
    }

    fn format_of(&self, view: &View) -> Option<Format> {
        view.format.or_else(|| self.contents.texture(view.resource)?.format)
    }

    fn clear_texels(&mut self, view: &View, value: ClearValue, rectangles: &[RECT]) {
        if view.resource.is_null() {
            return;
        }
        let whole = TexelBox::of(view);
        if rectangles.is_empty() {
            self.push(Operation::Clear { target: whole, value });
        }
        for rectangle in rectangles {
            self.push(Operation::Clear { target: Area::from(rectangle).within(whole), value });
        }
    }

    fn clear_buffer(&mut self, view: &View, colour: ClearColour, rectangles: &[RECT]) {
        let ranges = cleared_ranges(view.format, view.size.unwrap_or(u64::MAX), rectangles);
        let Some((ranges, pattern)) = ranges.zip(colour.pattern(view.format)) else {
            return self.omit("a clear whose meaning for this view of a buffer is not specified", view.resource);
        };
        for range in ranges {
            let target = Place::Buffer { resource: view.resource, offset: view.offset.saturating_add(range.start) };
            self.push(Operation::Fill { target, size: range.end - range.start, pattern: pattern.texel().into() });
        }
    }
}

fn padded<T: Copy + Default>(channels: &[T]) -> [T; 4] {
    array::from_fn(|channel| channels.get(channel).copied().unwrap_or_default())
}
