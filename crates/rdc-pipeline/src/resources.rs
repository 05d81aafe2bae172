//! What a shader's resources stand for in one draw or dispatch.
//!
//! What is only read is shared, so that any number of threads and later draws can hold it. What can be written is lent
//! as a [`Storage`], and work that has any runs on one thread, in order.

use std::sync::Arc;

use rdc_core::{format::Format, state::Sampling};

use crate::texture::{Minification, Texture, TextureView};

/// The buffers and textures that a draw or dispatch can write.
#[derive(Default)]
pub struct Storage {
    pub buffers: Vec<Vec<u8>>,
    pub textures: Vec<Texture>,
}

/// Where a buffer's bytes, or a texture's images, are.
#[derive(Debug)]
pub enum Backing<T> {
    Shared(Arc<T>),
    /// An index into the [`Storage`]. Every view of something that can be written has this, even one that only reads.
    Stored(usize),
}

impl<T> Clone for Backing<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Shared(shared) => Self::Shared(shared.clone()),
            Self::Stored(index) => Self::Stored(*index),
        }
    }
}

impl<T> Backing<T> {
    #[inline]
    pub fn get<'a>(&'a self, stored: &'a [T]) -> Option<&'a T> {
        match self {
            Self::Shared(shared) => Some(shared),
            Self::Stored(index) => stored.get(*index),
        }
    }
}

/// A range of a buffer.
#[derive(Clone, Debug)]
pub struct BufferView {
    pub backing: Backing<Vec<u8>>,
    pub offset: usize,
    pub size: usize,
}

impl BufferView {
    pub fn of(bytes: Vec<u8>) -> Self {
        Self { offset: 0, size: bytes.len(), backing: Backing::Shared(Arc::new(bytes)) }
    }

    /// Empty unless the whole range is there.
    #[inline]
    pub fn bytes<'a>(&'a self, storage: &'a Storage) -> &'a [u8] {
        let whole = self.backing.get(&storage.buffers);
        whole.and_then(|whole| whole.get(self.offset..)?.get(..self.size)).unwrap_or_default()
    }

    /// Empty also where the buffer is not in `storage`.
    #[inline]
    pub fn bytes_mut<'a>(&self, storage: &'a mut Storage) -> &'a mut [u8] {
        let Backing::Stored(index) = self.backing else { return &mut [] };
        let whole = storage.buffers.get_mut(index);
        whole.and_then(|whole| whole.get_mut(self.offset..)?.get_mut(..self.size)).unwrap_or_default()
    }
}

/// One element of a resource. A part that it lacks reads as zeros.
#[derive(Clone, Debug, Default)]
pub struct Descriptor {
    pub buffer: Option<BufferView>,
    /// That of `buffer`, if it holds texels.
    pub format: Option<Format>,
    pub counter: Option<BufferView>,
    pub texture: Option<TextureView>,
    pub sampling: Option<Sampling>,
    /// With no texture, alpha reads as 1, as on GL.
    pub is_opaque_when_empty: bool,
    /// Where its lookups are counted, if anyone asks.
    pub minification: Option<Arc<Minification>>,
}

/// The elements of one resource that hold something, in the order of their indices.
#[derive(Clone, Debug, Default)]
pub struct Table(pub Vec<(u32, Descriptor)>);

impl Table {
    #[inline]
    pub fn get(&self, element: u32) -> Option<&Descriptor> {
        let place = self.0.binary_search_by_key(&element, |&(index, _)| index).ok()?;
        Some(&self.0[place].1)
    }
}

/// All that one stage can reach.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// By the shader's resources. Those that its program does not use are empty.
    pub tables: Vec<Arc<Table>>,
    /// The buffers that have device addresses, in the order of those.
    pub addressed: Vec<(u64, BufferView)>,
}
