//! What textures and buffers hold as the frame goes on, as facts. Events must come in order.

use std::collections::{HashMap, HashSet};

use rdc_core::{
    ResourceId,
    contents::{Dimension, Texture},
    frame::Eid,
    state::{Counter, Role, View},
};

use super::{
    Side,
    digest::{digest, digest_of_blobs, digest_of_bytes, hash_text},
    facts::{Behind, Fact},
};
use crate::{pipeline::texture_view, text};

/// A frame's actions may read this much of its buffers, and this many times the capture's size more.
const FREE_BYTES: u64 = 1 << 30;
const BYTES_PER_BYTE: u64 = 16;

pub struct Data<'a> {
    side: Side<'a>,
    /// The textures that the GPU has written so far.
    written: HashSet<ResourceId>,
    /// The last copy or clear into each buffer's memory.
    copied: HashMap<ResourceId, Eid>,
    /// The events of each buffer's uploads.
    uploads: HashMap<ResourceId, Vec<Eid>>,
    /// Each texture's digest at the start, and after each upload.
    textures: HashMap<ResourceId, Vec<(Eid, u64)>>,
    ranges: HashMap<(Range, [Eid; 2]), Option<Read>>,
    budget: u64,
    /// The first event at which a buffer was not read.
    pub unread_from: Option<Eid>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Range {
    pub buffer: ResourceId,
    pub offset: u64,
    pub size: u64,
    /// The bytes in an index, if it holds indices, and the index that restarts a strip.
    pub indices: Option<(u8, Option<u32>)>,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub digest: u64,
    pub size: u64,
    /// The least and the greatest index.
    pub indices: Option<(u32, u32)>,
}

impl Range {
    pub fn of(view: &View) -> Self {
        Self { buffer: view.resource, offset: view.offset, size: view.size.unwrap_or(u64::MAX), indices: None }
    }
}

impl<'a> Data<'a> {
    pub fn new(side: Side<'a>) -> Self {
        Self {
            side,
            written: HashSet::new(),
            copied: HashMap::new(),
            uploads: HashMap::new(),
            textures: HashMap::new(),
            ranges: HashMap::new(),
            budget: side.capture.stream_size().saturating_mul(BYTES_PER_BYTE).saturating_add(FREE_BYTES),
            unread_from: None,
        }
    }

    /// Notes that an event has written a resource.
    pub fn write(&mut self, resource: ResourceId, role: Role, eid: Eid) {
        if self.side.contents.texture(resource).is_some() {
            self.written.insert(resource);
        } else if matches!(role, Role::Clear | Role::CopyDestination) {
            self.copied.insert(self.memory_of(resource), eid);
        }
    }

    /// A texture or buffer that an event reads.
    pub fn input(&mut self, name: String, view: &View, eid: Eid) -> Fact {
        let Some(texture) = self.side.contents.texture(view.resource) else {
            let fact = self.buffer(name, Range::of(view), eid);
            return buffer_view(view).iter().fold(fact, |fact, part| fact.and(part));
        };
        if self.written.contains(&texture.id) {
            return self.output(name, view);
        }
        let (shape, texels) = (shape(texture, view), self.texels(texture.id, eid));
        let shown = format!("{} ({shape}, {})", self.side.resources.name(texture.id), hash_text(texels));
        Fact::digested(name, digest((shape, texels)), shown).naming(texture.id)
    }

    /// A texture or buffer that the frame writes. What it holds follows from the other facts.
    pub fn output(&self, name: String, view: &View) -> Fact {
        let label = self.side.resources.name(view.resource);
        let fact = match self.side.contents.texture(view.resource).map(|texture| shape(texture, view)) {
            Some(shape) => {
                Fact::digested(name, digest(&shape), format!("{label} ({shape})")).with(Behind::Written(view.resource))
            }
            None => Fact::digested(name, 0, label),
        };
        fact.naming(view.resource)
    }

    pub fn buffer(&mut self, name: String, range: Range, eid: Eid) -> Fact {
        let label = self.side.resources.name(range.buffer);
        let Some(read) = self.read(range, eid) else { return Fact::digested(name, 0, label).with(Behind::Unread) };
        let size = text::bytes(read.size);
        let shown = format!("{label} ({size} from offset {}, {})", range.offset, hash_text(read.digest));
        Fact::digested(name, read.digest, shown).naming(range.buffer)
    }

    /// `None` once too much has been read.
    pub fn read(&mut self, range: Range, eid: Eid) -> Option<Read> {
        let contents = self.side.contents;
        let uploads = self
            .uploads
            .entry(range.buffer)
            .or_insert_with(|| contents.uploads(range.buffer).map(|it| it.eid).collect());
        let uploaded = uploads.partition_point(|&upload| upload <= eid) as Eid;
        let key = (range, [uploaded, self.copied.get(&self.memory_of(range.buffer)).copied().unwrap_or(0)]);
        if let Some(&read) = self.ranges.get(&key) {
            return read;
        }
        let read = self.bytes(range, eid).map(|bytes| Read {
            digest: digest_of_bytes(&bytes),
            size: bytes.len() as u64,
            indices: range.indices.and_then(|(width, restart)| extremes(&bytes, width, restart)),
        });
        self.ranges.insert(key, read);
        read
    }

    fn bytes(&mut self, range: Range, eid: Eid) -> Option<Vec<u8>> {
        let Side { capture, contents, .. } = self.side;
        let size = range.size.min(contents.size(range.buffer).unwrap_or(0).saturating_sub(range.offset));
        let read = self.budget.checked_sub(size).and_then(|left| {
            self.budget = left;
            contents.last_known_bytes(capture, range.buffer, range.offset..range.offset + size, eid).ok()
        });
        self.unread_from = self.unread_from.or(read.is_none().then_some(eid));
        read
    }

    fn memory_of(&self, buffer: ResourceId) -> ResourceId {
        self.side.contents.buffer(buffer).and_then(|it| it.memory).map_or(buffer, |(memory, _)| memory)
    }

    fn texels(&mut self, texture: ResourceId, eid: Eid) -> u64 {
        let Side { capture, contents, .. } = self.side;
        let history = self.textures.entry(texture).or_insert_with(|| {
            let mut so_far = digest_of_blobs(capture, contents.stored(texture));
            let start = (0, so_far);
            let uploads = contents.uploads(texture).map(|upload| {
                so_far = digest((so_far, digest_of_blobs(capture, [upload.data])));
                (upload.eid, so_far)
            });
            [start].into_iter().chain(uploads).collect()
        });
        history[history.partition_point(|version| version.0 <= eid) - 1].1
    }
}

fn shape(texture: &Texture, view: &View) -> String {
    let mut shape = format!("{} × {} {}", texture.width, texture.height, texture.format_name);
    let counts =
        [("deep", texture.depth), ("layers", texture.layers), ("mips", texture.mips), ("samples", texture.samples)];
    shape.extend(counts.iter().filter(|it| it.1 > 1).map(|(what, count)| format!(", {count} {what}")));
    shape.extend(view.format.filter(|format| Some(*format) != texture.format).map(|format| format!(", as {format}")));
    shape.extend(view.dimension.map(|dimension| format!(", seen as {}", dimension_name(dimension))));
    shape.extend(texture_view(texture, view).iter().map(|part| format!(", {part}")));
    shape
}

fn dimension_name(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::D1 => "1D",
        Dimension::D1Array => "a 1D array",
        Dimension::D2 => "2D",
        Dimension::D2Array => "a 2D array",
        Dimension::D3 => "3D",
        Dimension::Cube => "a cube",
        Dimension::CubeArray => "a cube array",
        Dimension::Rectangle => "a rectangle",
        _ => "another shape",
    }
}

/// How a buffer's bytes are read.
fn buffer_view(view: &View) -> Vec<String> {
    let mut parts = Vec::from_iter(view.format.map(|format| format!("as {format}")));
    parts.extend(view.stride.map(|stride| format!("stride {stride}")));
    parts.extend(view.counter.map(|counter| match counter {
        Counter::Hidden { initial: Some(count) } => format!("counter set to {count}"),
        _ => "with a counter".into(),
    }));
    parts
}

fn extremes(indices: &[u8], width: u8, restart: Option<u32>) -> Option<(u32, u32)> {
    let index = |bytes: &[u8]| bytes.iter().rfold(0, |index: u32, &byte| index << 8 | u32::from(byte));
    let indices = indices.chunks_exact(width.max(1).into()).map(index).filter(|&index| Some(index) != restart);
    indices.map(|index| (index, index)).reduce(|(least, most), (index, _)| (least.min(index), most.max(index)))
}
