//! Descriptor heaps. A heap can have millions of slots, so it only knows where in the capture each descriptor is.

use alloc::{boxed::Box, collections::BTreeMap, rc::Rc};
use core::{iter, ops::Range};

use super::{descriptors::holds_something, saved::Saved};
use crate::{
    Chunk,
    api::d3d12::{D3D12Descriptor, D3D12DescriptorType as Type, DescriptorCopies, DescriptorWrite},
    state::{Class, Objects, Origin},
};

/// Snapshots share the frame's writes in pages of so many slots.
const PAGE_SLOTS: u32 = 1024;

/// What a descriptor is for. A range of a table sees only those of its own class.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Binding(Class),
    Target,
}

impl Kind {
    /// `None` if the descriptor holds nothing.
    pub fn of(descriptor: &D3D12Descriptor) -> Option<Self> {
        holds_something(descriptor).then_some(match descriptor.type_ {
            Type::Sampler => Self::Binding(Class::Sampler),
            Type::CBV => Self::Binding(Class::Constants),
            Type::SRV => Self::Binding(Class::Resource),
            Type::UAV => Self::Binding(Class::Storage),
            _ => Self::Target,
        })
    }
}

/// The descriptor in a slot.
#[derive(Clone, Copy)]
pub struct Held {
    /// Of its `D3D12Descriptor` in the stream.
    pub offset: u64,
    /// The call that put it in this slot.
    pub origin: Origin,
}

/// A slot that holds something that shaders can use.
pub struct Occupied {
    pub index: u32,
    pub class: Class,
    pub held: Held,
}

#[derive(Clone, Default)]
pub struct Heap {
    /// `None` if the capture lacks the heap's creation.
    pub size: Option<u32>,
    pub holds_samplers: bool,
    /// Kept apart so that a range never steps over descriptors that it cannot see.
    by_kind: BTreeMap<Kind, Slots>,
}

impl Heap {
    pub fn restore(&mut self, kind: Kind, saved: Saved) {
        self.by_kind.insert(kind, Slots { saved: Rc::new(saved), pages: BTreeMap::new() });
    }

    pub fn get(&self, index: u32) -> Option<(Kind, Held)> {
        self.by_kind.iter().find_map(|(&kind, slots)| Some((kind, slots.get(index)?)))
    }

    fn set(&mut self, index: u32, descriptor: Option<(Kind, Held)>, origin: Origin) {
        let new_kind = descriptor.map(|(kind, _)| kind);
        if let Some((old_kind, _)) = self.get(index).filter(|&(kind, _)| Some(kind) != new_kind) {
            self.by_kind.entry(old_kind).or_default().set(index, None, origin);
        }
        if let Some((kind, held)) = descriptor {
            self.by_kind.entry(kind).or_default().set(index, Some(Held { origin, ..held }), origin);
        }
    }

    /// The slots among `indices` that hold one of `classes`, in order.
    pub fn occupied<'a>(&'a self, classes: &[Class], indices: Range<u32>) -> Box<dyn Iterator<Item = Occupied> + 'a> {
        let of_class = |&class: &Class| -> Option<Box<dyn Iterator<Item = Occupied> + 'a>> {
            let held = self.by_kind.get(&Kind::Binding(class))?.held(indices.clone());
            Some(Box::new(held.map(move |(index, held)| Occupied { index, class, held })))
        };
        let all = classes.iter().filter_map(of_class).reduce(|a, b| Box::new(merge(a, b, |slot| slot.index)));
        all.unwrap_or_else(|| Box::new(iter::empty()))
    }

    /// The last chunk that may have changed which of `classes` are among `indices`.
    pub fn written_by(&self, classes: &[Class], indices: Range<u32>) -> u32 {
        let all = classes.iter().filter_map(|&class| self.by_kind.get(&Kind::Binding(class)));
        all.map(|slots| slots.pages(&indices).map(|page| page.written_by).fold(slots.saved.chunk, u32::max))
            .fold(0, u32::max)
    }

    /// About how many bytes a copy would not share.
    pub fn weight(&self) -> usize {
        let own = |page: &Rc<Page>| if Rc::strong_count(page) == 1 { 48 * page.slots.len() } else { 0 };
        self.by_kind.values().flat_map(|slots| slots.pages.values()).map(|page| 32 + own(page)).sum()
    }
}

impl Objects<Heap> {
    pub fn write(&mut self, chunk: &Chunk, call: &DescriptorWrite, origin: Origin) {
        // The descriptor is the call's first field.
        let held = Held { offset: chunk.header.payload.start, origin };
        self.edit(call.dst.heap).set(call.dst.index, Kind::of(&call.desc).map(|kind| (kind, held)), origin);
    }

    pub fn copy(&mut self, call: &DescriptorCopies, origin: Origin) {
        for copy in &call.descriptor_copies {
            let descriptor = self.get(copy.src.heap).and_then(|heap| heap.get(copy.src.index));
            self.edit(copy.dst.heap).set(copy.dst.index, descriptor, origin);
        }
    }
}

/// A heap's descriptors of one kind: those that were saved, under the frame's writes.
#[derive(Clone, Default)]
struct Slots {
    saved: Rc<Saved>,
    pages: BTreeMap<u32, Rc<Page>>,
}

#[derive(Clone, Default)]
struct Page {
    /// By index in the heap. `None` hides a saved descriptor.
    slots: BTreeMap<u32, Option<Held>>,
    written_by: u32,
}

impl Slots {
    fn saved(&self, index: u32) -> Option<Held> {
        self.saved.held(index..index.saturating_add(1)).next().map(|(_, held)| held)
    }

    fn get(&self, index: u32) -> Option<Held> {
        let written = self.pages.get(&(index / PAGE_SLOTS)).and_then(|page| page.slots.get(&index));
        written.copied().unwrap_or_else(|| self.saved(index))
    }

    fn set(&mut self, index: u32, held: Option<Held>, origin: Origin) {
        let is_needed = held.is_some() || self.saved(index).is_some();
        let page = Rc::make_mut(self.pages.entry(index / PAGE_SLOTS).or_default());
        page.written_by = origin.chunk;
        if is_needed {
            page.slots.insert(index, held);
        } else {
            page.slots.remove(&index);
        }
    }

    fn pages(&self, indices: &Range<u32>) -> impl Iterator<Item = &Rc<Page>> + use<'_> {
        self.pages.range(indices.start / PAGE_SLOTS..=indices.end / PAGE_SLOTS).map(|(_, page)| page)
    }

    fn held(&self, indices: Range<u32>) -> impl Iterator<Item = (u32, Held)> {
        let saved = self.saved.held(indices.clone()).map(|(index, held)| (index, Some(held)));
        let written = self.pages(&indices).flat_map(move |page| page.slots.range(indices.clone()));
        let latest = merge(saved, written.map(|(&index, &held)| (index, held)), |&(index, _)| index);
        latest.filter_map(|(index, held)| Some((index, held?)))
    }
}

/// Joins two sequences that are each in the order of `key`. Of two items with one key, that of `over` is kept.
fn merge<T>(
    under: impl Iterator<Item = T>,
    over: impl Iterator<Item = T>,
    key: fn(&T) -> u32,
) -> impl Iterator<Item = T> {
    let mut under = under.peekable();
    let mut over = over.peekable();
    iter::from_fn(move || {
        let Some(limit) = over.peek().map(key) else { return under.next() };
        under.next_if(|item| key(item) == limit);
        under.next_if(|item| key(item) < limit).or_else(|| over.next())
    })
}
