//! The shapes of generated enums, flags and layouts.

use core::fmt;

use rdc_schema::Schema;

/// A newtype that keeps values with no name. It prints as the schema spells it.
macro_rules! open_enum {
    ($name:ident, $inner:ty, $index:literal) => {
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $inner);

        impl Read for $name {
            #[inline]
            fn read(reader: &mut Reader) -> Self {
                Self(Read::read(reader))
            }
        }

        impl Operand for $name {
            #[inline]
            fn operand(&self) -> i64 {
                self.0 as i64
            }
        }

        impl Computed for $name {
            #[inline]
            fn computed(value: i64) -> Self {
                Self(value as $inner)
            }
        }

        impl core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
                core::fmt::Display::fmt(self, out)
            }
        }

        impl core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
                spell(schema, $index, self.0 as u64, out)
            }
        }
    };
}

macro_rules! flag_set {
    ($name:ident, $inner:ty, $index:literal) => {
        open_enum!($name, $inner, $index);

        impl $name {
            #[inline]
            pub fn contains(self, all: Self) -> bool {
                self.0 & all.0 == all.0
            }

            #[inline]
            pub fn intersects(self, any: Self) -> bool {
                self.0 & any.0 != 0
            }
        }

        impl core::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

macro_rules! layouts {
    ($($layout:ident = $($id:literal)|+,)*) => {
        /// The layout of a chunk. Several chunk IDs can share one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Layout {
            $($layout,)*
        }

        impl Layout {
            pub const ALL: &[Self] = &[$(Self::$layout,)*];

            pub fn of(chunk_id: u16) -> Option<Self> {
                match chunk_id {
                    $($($id)|+ => Some(Self::$layout),)*
                    _ => None,
                }
            }
        }
    };
}

/// Writes `value` by its name in the enum at `index` of a table.
pub(crate) fn spell(table: fn() -> &'static Schema, index: usize, value: u64, out: &mut fmt::Formatter) -> fmt::Result {
    fmt::Display::fmt(&table().enums[index].spell(value), out)
}

pub(crate) use {flag_set, layouts, open_enum};
