//! The capture's resources as a table, with totals, and the events that use each one.

mod files;
mod reached;
mod uses;

use std::collections::BTreeMap;

pub(crate) use files::check_blanks;
pub use files::{PIECE_BYTES, file_name, write_buffer, write_buffer_after};
use rdc_core::{
    ResourceId,
    contents::{Contents, Texture, TextureKind},
    resources::{Resource, Resources},
};
pub use reached::Reached;
use serde::{Deserialize, Serialize};
pub use uses::{PartUse, own_uses, part_uses, uses};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Row {
    pub id: ResourceId,
    /// In the API's own terms.
    pub kind: String,
    pub name: String,
    /// The index of the chunk that creates it.
    pub chunk: u32,
    /// Of a texture with tight rows, a buffer, or a memory object.
    pub bytes: Option<u64>,
    pub format: Option<String>,
    /// A texture's size and parts, or what a view shows of its resource.
    pub shape: Option<String>,
    /// A view's resource, or the memory that a buffer or texture lies in.
    pub parent: Option<ResourceId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Total {
    pub kind: String,
    pub count: u64,
    pub bytes: u64,
}

impl Row {
    pub fn of(resource: &Resource, resources: &Resources, contents: &Contents) -> Self {
        let id = resource.id;
        let (texture, view) = (contents.texture(id), contents.view(id));
        let viewed = view.map(|view| match contents.texture(view.resource) {
            Some(_) => {
                format!("{}, {}", span("mip", view.first_mip, view.mips), span("layer", view.first_layer, view.layers))
            }
            None => format!("{} bytes from {}", view.size, view.offset),
        });
        Self {
            id,
            kind: resource.kind.into(),
            name: resources.name(id).into(),
            chunk: resource.chunk,
            bytes: contents.size(id),
            format: texture.map(format_name).or_else(|| Some(view?.format?.to_string())),
            shape: texture.map(shape).or(viewed),
            parent: view.map(|view| view.resource).or(contents.memory_of(id)),
        }
    }

    /// Whether its ID is `text`, or each word of `text` is in its name, kind or format, in any case.
    pub fn matches(&self, text: &str) -> bool {
        let texts = [&self.name, &self.kind, self.format.as_deref().unwrap_or_default()];
        text.trim().parse() == Ok(self.id.0) || crate::text::Words::of(text).are_in(&texts)
    }
}

/// Largest first, and then by ID.
pub fn rows(resources: &Resources, contents: &Contents) -> Vec<Row> {
    let mut rows: Vec<_> = resources.iter().map(|resource| Row::of(resource, resources, contents)).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.bytes));
    rows
}

/// By kind, largest first. Memory objects hold the buffers and images of other kinds, so the totals do not add up.
pub fn totals(rows: &[Row]) -> Vec<Total> {
    let mut sums = BTreeMap::<_, (u64, u64)>::new();
    for row in rows {
        let (count, bytes) = sums.entry(&row.kind).or_default();
        (*count, *bytes) = (*count + 1, bytes.saturating_add(row.bytes.unwrap_or(0)));
    }
    let mut totals: Vec<_> =
        sums.into_iter().map(|(kind, (count, bytes))| Total { kind: kind.clone(), count, bytes }).collect();
    totals.sort_by_key(|total| std::cmp::Reverse((total.bytes, total.count)));
    totals
}

/// The API's own name, without the prefix that all its formats have.
pub fn format_name(texture: &Texture) -> String {
    let name = &texture.format_name;
    ["VK_FORMAT_", "DXGI_FORMAT_", "GL_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name).into()
}

/// `512 × 512 cube, 10 mips`
pub fn shape(texture: &Texture) -> String {
    let Texture { width, height, depth, .. } = texture;
    let (size, layers) = match texture.kind {
        TextureKind::D1 => (width.to_string(), texture.layers),
        TextureKind::D3 => (format!("{width} × {height} × {depth}"), texture.layers),
        TextureKind::Cube => (format!("{width} × {height} cube"), texture.layers / 6),
        _ => (format!("{width} × {height}"), texture.layers),
    };
    let parts = [(layers, "layers"), (texture.mips, "mips"), (texture.samples, "samples")];
    parts.iter().filter(|part| part.0 > 1).fold(size, |text, (count, what)| format!("{text}, {count} {what}"))
}

fn span(what: &str, first: u32, count: u32) -> String {
    match count {
        0 | 1 => format!("{what} {first}"),
        _ => format!("{what}s {first} to {}", first.saturating_add(count - 1)),
    }
}
