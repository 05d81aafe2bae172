//! The pieces of memory whose contents are followed from event to event.

use std::{collections::BTreeMap, ops::Range};

use rdc_core::{ResourceId, contents::Contents, state::Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Texture(ResourceId),
    /// An index of [`Stores`].
    Store(usize),
    /// A query or a count, which lies in no buffer.
    Hidden(Place),
}

/// The bytes of a buffer, or of several that overlap in one memory object.
pub struct Store {
    /// The memory object, or a buffer that has none.
    pub owner: ResourceId,
    pub range: Range<u64>,
    /// The buffer that is all of it, if one is.
    pub buffer: Option<ResourceId>,
}

/// Bytes of one key.
#[derive(Clone, Copy)]
pub struct Span {
    pub key: Key,
    pub offset: u64,
    pub size: u64,
}

/// The part of a longer range that lies in one key.
pub struct Piece {
    pub span: Span,
    /// The bytes of the range that come before it.
    pub skipped: u64,
}

const QUERY_BYTES: u64 = 8;
const COUNT_BYTES: u64 = 4;

/// Where the bytes of each buffer are.
pub struct Stores {
    /// By owner, then by offset.
    all: Vec<Store>,
    buffers: BTreeMap<ResourceId, Span>,
}

impl Stores {
    pub fn new(contents: &Contents) -> Self {
        let mut buffers: Vec<_> = contents.buffers().map(|it| (it.memory.unwrap_or((it.id, 0)), it)).collect();
        buffers.sort_by_key(|&(home, _)| home);
        let mut stores = Self { all: Vec::new(), buffers: BTreeMap::new() };
        for ((owner, start), buffer) in buffers {
            let end = start.saturating_add(buffer.size);
            match stores.all.last_mut().filter(|last| last.owner == owner && start < last.range.end) {
                Some(last) if end > last.range.end => {
                    last.range.end = end;
                    last.buffer = (start == last.range.start).then_some(buffer.id);
                }
                Some(_) => {}
                None => stores.all.push(Store { owner, range: start..end, buffer: Some(buffer.id) }),
            }
            let index = stores.all.len() - 1;
            let offset = start - stores.all[index].range.start;
            stores.buffers.insert(buffer.id, Span { key: Key::Store(index), offset, size: buffer.size });
        }
        stores
    }

    pub fn get(&self, index: usize) -> &Store {
        &self.all[index]
    }

    /// The key of a buffer or a texture.
    pub fn key_of(&self, contents: &Contents, resource: ResourceId) -> Option<Key> {
        let texture = || contents.texture(resource).map(|_| Key::Texture(resource));
        self.buffers.get(&resource).map(|span| span.key).or_else(texture)
    }

    /// At most `size` bytes of a buffer.
    pub fn span(&self, buffer: ResourceId, offset: u64, size: Option<u64>) -> Option<Span> {
        let whole = self.buffers.get(&buffer)?;
        let offset = offset.min(whole.size);
        let size = size.unwrap_or(u64::MAX).min(whole.size - offset);
        Some(Span { key: whole.key, offset: whole.offset.saturating_add(offset), size })
    }

    /// The bytes from a place to the end of its buffer.
    pub fn rest(&self, place: Place) -> Option<Span> {
        match place {
            Place::Buffer { resource, offset } => self.span(resource, offset, None),
            Place::Query { .. } => Some(Span { key: Key::Hidden(place), offset: 0, size: QUERY_BYTES }),
            _ => Some(Span { key: Key::Hidden(place), offset: 0, size: COUNT_BYTES }),
        }
    }

    /// `size` bytes from a place. In a memory object they can run through many buffers, and the gaps between those.
    pub fn pieces(&self, place: Place, size: u64) -> Vec<Piece> {
        if let Some(span) = self.rest(place) {
            return vec![Piece { span: Span { size: size.min(span.size), ..span }, skipped: 0 }];
        }
        let Place::Buffer { resource: memory, offset: start } = place else { return Vec::new() };
        let end = start.saturating_add(size);
        let first = self.all.partition_point(|store| (store.owner, store.range.end) <= (memory, start));
        let stores = self.all[first..].iter().take_while(|store| store.owner == memory && store.range.start < end);
        let piece = |(store, index): (&Store, usize)| {
            let from = start.max(store.range.start);
            let size = end.min(store.range.end) - from;
            Piece {
                span: Span { key: Key::Store(index), offset: from - store.range.start, size },
                skipped: from - start,
            }
        };
        stores.zip(first..).map(piece).collect()
    }
}

impl Span {
    /// Its bytes, as far as `all` has them.
    pub fn within(self, all: &[u8]) -> Range<usize> {
        let clamp = |offset: u64| offset.min(all.len() as u64) as usize;
        clamp(self.offset)..clamp(self.offset.saturating_add(self.size))
    }
}
