//! A view of a buffer or texture, in words and numbers.

use rdc_core::{
    contents::{Aspect, Swizzle, SwizzleSource, Texture},
    state::{Counter, View},
};

use super::{Row, Sources};
use crate::inventory::format_name;

impl Sources<'_> {
    pub(super) fn with_view(self, mut row: Row, view: &View) -> Row {
        let mut parts = Vec::new();
        if let Some(texture) = self.contents.texture(view.resource) {
            let mips = Span::of(view.mip, view.mips, texture.mips);
            let layers = Span::of(view.layer, view.layers, layer_count(texture, view));
            parts.push(size(texture));
            parts.push(format(texture, view));
            parts.extend((texture.samples > 1).then(|| format!("{} samples", texture.samples)));
            parts.extend(texture_view(texture, view));
            row = row.with([("mip", mips.first.into()), ("mips", mips.count.into())]);
            row = row.with([("layer", layers.first.into()), ("layers", layers.count.into())]);
        } else if let Some(buffer) = self.contents.buffer(view.resource) {
            let size = view.size.unwrap_or(buffer.size.saturating_sub(view.offset));
            parts.push(format!("{size} bytes at {}", view.offset));
            parts.extend(view.format.map(|format| format.to_string()));
            parts.extend(view.stride.map(|stride| format!("stride {stride}")));
            parts.extend(view.counter.map(|counter| self.counter(counter)));
            row = row.with([("offset", view.offset), ("size", size)]);
        }
        Row { resource: self.named(view.resource), value: parts.join(", "), ..row }
    }

    fn counter(self, counter: Counter) -> String {
        match counter {
            Counter::Hidden { initial: Some(count) } => format!("counter set to {count}"),
            Counter::InBuffer { buffer, offset } => format!("counter in {} at {offset}", self.resources.name(buffer)),
            _ => "with a counter".into(),
        }
    }
}

/// The ways in which a view is not simply the whole texture, but for its format.
pub(crate) fn texture_view(texture: &Texture, view: &View) -> Vec<String> {
    let mut parts = Vec::from_iter(Span::of(view.mip, view.mips, texture.mips).describe("mip"));
    parts.extend(Span::of(view.layer, view.layers, layer_count(texture, view)).describe("layer"));
    parts.extend(aspect(view.aspect));
    parts.extend((view.swizzle != Swizzle::default()).then(|| swizzle(view.swizzle)));
    parts.extend((view.min_lod > view.mip as f32).then(|| format!("least LOD {}", view.min_lod)));
    parts
}

/// Some of a texture's mips or layers.
struct Span {
    first: u32,
    count: u32,
    is_whole: bool,
}

impl Span {
    fn of(first: u32, count: Option<u32>, total: u32) -> Self {
        let rest = total.saturating_sub(first);
        let count = count.map_or(rest, |count| count.min(rest));
        Self { first, count, is_whole: first == 0 && count == total }
    }

    fn describe(&self, noun: &str) -> Option<String> {
        let Self { first, count, is_whole } = *self;
        match count {
            _ if is_whole => None,
            0 | 1 => Some(format!("{noun} {first}")),
            _ => Some(format!("{noun}s {first} to {}", first + count - 1)),
        }
    }
}

/// A 3D texture's slices count as layers only where a view picks among them.
fn layer_count(texture: &Texture, view: &View) -> u32 {
    let picks_slices = view.layer > 0 || view.layers.is_some_and(|layers| layers > 1);
    if picks_slices { texture.slices(view.mip) } else { texture.layers }
}

fn size(&Texture { width, height, depth, .. }: &Texture) -> String {
    if depth > 1 { format!("{width} × {height} × {depth}") } else { format!("{width} × {height}") }
}

fn format(texture: &Texture, view: &View) -> String {
    let reinterpreted = view.format.filter(|&format| Some(format) != texture.format);
    reinterpreted.map_or_else(|| format_name(texture), |format| format.to_string())
}

fn aspect(aspect: Aspect) -> Option<String> {
    match aspect {
        Aspect::Depth => Some("depth".into()),
        Aspect::Stencil => Some("stencil".into()),
        Aspect::Plane(plane) => Some(format!("plane {plane}")),
        _ => None,
    }
}

fn swizzle(Swizzle(sources): Swizzle) -> String {
    let letters = sources.map(|source| match source {
        SwizzleSource::Red => 'R',
        SwizzleSource::Green => 'G',
        SwizzleSource::Blue => 'B',
        SwizzleSource::Alpha => 'A',
        SwizzleSource::Zero => '0',
        SwizzleSource::One => '1',
    });
    format!("swizzle {}", String::from_iter(letters))
}
