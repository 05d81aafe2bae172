//! What the generated readers in [`api`](crate::api) are made of.

mod chain;
mod macros;

use alloc::{string::String, vec::Vec};
use core::fmt;

pub use chain::Chain;
use serde::{Deserialize, Serialize};

use crate::reader::Reader;

pub(crate) mod prelude {
    pub(crate) use alloc::{string::String, vec::Vec};

    pub(crate) use rdc_schema::{Operator, Variable};

    pub(crate) use super::{
        Blob, Chain, Computed, Operand, Read, ResourceId,
        chain::{LinkReader, Members, link},
        macros::{calls, flag_set, open_enum},
    };
    pub(crate) use crate::{Chunk, Finding, reader::Reader};
}

/// RenderDoc's name for an API object. It can name one that the file never creates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ResourceId(pub u64);

impl ResourceId {
    /// No object.
    pub const NULL: Self = Self(0);

    /// Whether it names no object.
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// `None` in place of [`NULL`](Self::NULL).
    pub fn non_null(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A range of the stream. [`Capture::bytes`](crate::Capture::bytes) reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    /// In the decompressed frame.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
}

impl Blob {
    /// Whether it has no bytes.
    pub fn is_empty(self) -> bool {
        self.size == 0
    }

    /// `None` unless all `size` bytes at `offset` are inside it.
    pub fn slice(self, offset: u64, size: u64) -> Option<Self> {
        (offset.checked_add(size)? <= self.size).then(|| Self { offset: self.offset + offset, size })
    }
}

/// A type that [`Chunk::read`](crate::Chunk::read) can give.
pub trait Read: Default {
    #[doc(hidden)]
    fn read(reader: &mut Reader) -> Self;
}

/// A value as the schema's expressions see it.
pub(crate) trait Operand {
    fn operand(&self) -> i64;
}

/// A value that an expression gives.
pub(crate) trait Computed {
    fn computed(value: i64) -> Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Read for $number {
            fn read(reader: &mut Reader) -> Self {
                Self::from_le_bytes(reader.bytes())
            }
        }

        impl Operand for $number {
            fn operand(&self) -> i64 {
                *self as i64
            }
        }

        impl Computed for $number {
            fn computed(value: i64) -> Self {
                value as Self
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

impl Read for bool {
    fn read(reader: &mut Reader) -> Self {
        reader.flag()
    }
}

impl Operand for bool {
    fn operand(&self) -> i64 {
        (*self).into()
    }
}

impl Computed for bool {
    fn computed(value: i64) -> Self {
        value != 0
    }
}

impl Read for ResourceId {
    fn read(reader: &mut Reader) -> Self {
        Self(reader.u64())
    }
}

impl Operand for ResourceId {
    fn operand(&self) -> i64 {
        self.0.cast_signed()
    }
}

impl Computed for ResourceId {
    fn computed(value: i64) -> Self {
        Self(value.cast_unsigned())
    }
}

impl Read for String {
    fn read(reader: &mut Reader) -> Self {
        reader.string().unwrap_or_default()
    }
}

impl Operand for String {
    fn operand(&self) -> i64 {
        self.len() as i64
    }
}

impl Read for Blob {
    fn read(reader: &mut Reader) -> Self {
        reader.blob()
    }
}

impl Operand for Blob {
    fn operand(&self) -> i64 {
        self.size.cast_signed()
    }
}

impl<T: Read> Read for Option<T> {
    fn read(reader: &mut Reader) -> Self {
        reader.flag().then(|| T::read(reader))
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(reader: &mut Reader) -> Self {
        let mut items = Self::new();
        reader.elements(size_of::<T>(), &mut |reader| items.push(T::read(reader)));
        items
    }
}

impl<T> Operand for [T] {
    fn operand(&self) -> i64 {
        self.len() as i64
    }
}

/// Its count is on the wire, and can differ from `N` between releases.
impl<T: Read, const N: usize> Read for [T; N]
where
    Self: Default,
{
    fn read(reader: &mut Reader) -> Self {
        let mut items = Self::default();
        let mut slots = items.iter_mut();
        reader.elements(size_of::<T>(), &mut |reader| *slots.next().unwrap_or(&mut T::default()) = T::read(reader));
        items
    }
}

impl Reader<'_> {
    /// Not generic, because hundreds of element types share it.
    fn elements(&mut self, size_in_memory: usize, read: &mut dyn FnMut(&mut Self)) {
        let count = self.count();
        if self.spend(count.saturating_mul(size_in_memory as u64)) && self.descend() {
            for _ in 0..count {
                read(self);
                if !self.is_sound() {
                    break;
                }
            }
            self.ascend();
        }
    }
}
