//! How each type of field is read, and how the schema's expressions see it.
//!
//! Thousands of generated fields call the readers here, which are kept out of line so that each field costs one call
//! to compile.

use alloc::{boxed::Box, string::String, vec::Vec};

use crate::{Blob, Reader, ResourceId};

/// A type that `Chunk::read` can give.
pub trait Read: Default {
    #[doc(hidden)]
    fn read(reader: &mut Reader) -> Self;
}

/// A layout, as an API's `Call` holds it. No implementation is generic, so all are compiled with this crate.
pub trait ReadBoxed {
    /// Reads a whole payload.
    fn read_boxed(reader: &mut Reader) -> Box<Self>;
}

/// A value as the schema's expressions see it.
pub trait Operand {
    /// A number's value, or the length of anything else.
    fn operand(&self) -> i64;
}

/// A value that an expression gives.
pub trait Computed {
    /// `value`, cut to this type.
    fn computed(value: i64) -> Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Read for $number {
            #[inline(never)]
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
    #[inline(never)]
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
    #[inline(never)]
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
    #[inline(never)]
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
    #[inline(never)]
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
        if reader.flag() { Some(T::read(reader)) } else { None }
    }
}

impl<T: Read> Read for Vec<T> {
    #[inline(never)]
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
    #[inline(never)]
    fn read(reader: &mut Reader) -> Self {
        let mut items = Self::default();
        let mut slots = items.iter_mut();
        reader.elements(size_of::<T>(), &mut |reader| *slots.next().unwrap_or(&mut T::default()) = T::read(reader));
        items
    }
}
