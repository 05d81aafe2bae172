//! A shader's types, with their places in memory.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Scalar {
    /// Four bytes, as in every API's buffers.
    Bool,
    /// These three hold their width in bytes: 1, 2, 4 or 8.
    Int(u8),
    Uint(u8),
    Float(u8),
    /// A 64-bit pointer into the GPU's memory.
    Address,
}

impl Scalar {
    pub fn size(self) -> u32 {
        match self {
            Self::Bool => 4,
            Self::Int(bytes) | Self::Uint(bytes) | Self::Float(bytes) => bytes.into(),
            Self::Address => 8,
        }
    }

    /// GLSL's and HLSL's name for it, and the start of GLSL's name for a vector of it.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "b"),
            Self::Int(1) => ("int8_t", "i8"),
            Self::Int(2) => ("int16_t", "i16"),
            Self::Int(8) => ("int64_t", "i64"),
            Self::Int(_) => ("int", "i"),
            Self::Uint(1) => ("uint8_t", "u8"),
            Self::Uint(2) => ("uint16_t", "u16"),
            Self::Uint(8) => ("uint64_t", "u64"),
            Self::Uint(_) => ("uint", "u"),
            Self::Float(2) => ("float16_t", "f16"),
            Self::Float(8) => ("double", "d"),
            Self::Float(_) => ("float", ""),
            Self::Address => ("pointer", "pointer"),
        }
    }
}

/// A scalar, a vector or a matrix. A vector is one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeric {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
    pub matrix: Option<Matrix>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matrix {
    /// From one column to the next, or if it is row-major, from one row to the next.
    pub stride: u32,
    pub is_row_major: bool,
}

impl Numeric {
    pub fn vector(scalar: Scalar, components: u8) -> Self {
        Self { scalar, rows: 1, columns: components, matrix: None }
    }

    /// Where each number is, row by row.
    pub fn offsets(self) -> impl Iterator<Item = u64> {
        let size = self.scalar.size();
        let (down, across) = match self.matrix {
            Some(Matrix { stride, is_row_major: false }) => (size, stride),
            matrix => (matrix.unwrap_or_default().stride, size),
        };
        let place = move |row, column| u64::from(row) * u64::from(down) + u64::from(column) * u64::from(across);
        (0..self.rows).flat_map(move |row| (0..self.columns).map(move |column| place(row, column)))
    }

    pub(super) fn glsl_name(self) -> String {
        let (scalar, prefix) = self.scalar.names();
        match (self.rows, self.columns) {
            (1, 1) => scalar.into(),
            (1, columns) => format!("{prefix}vec{columns}"),
            (rows, columns) if rows == columns => format!("{prefix}mat{columns}"),
            (rows, columns) => format!("{prefix}mat{columns}x{rows}"),
        }
    }

    pub(crate) fn hlsl_name(self) -> String {
        let (scalar, _) = self.scalar.names();
        match (self.matrix, self.columns) {
            (None, 1) => scalar.into(),
            (None, columns) => format!("{scalar}{columns}"),
            (Some(_), columns) => format!("{scalar}{}x{columns}", self.rows),
        }
    }

    /// The type that GLSL or HLSL calls `name`, with a matrix's stride still to be set.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let widths = [1, 2, 4, 8].into_iter().flat_map(|bytes| [Scalar::Int(bytes), Scalar::Uint(bytes)]);
        widths.chain([Scalar::Float(2), Scalar::Float(4), Scalar::Float(8), Scalar::Bool]).find_map(|scalar| {
            let (own, prefix) = scalar.names();
            let matrix = |rows, columns| Self { scalar, rows, columns, matrix: Some(Matrix::default()) };
            if let Some(size) = name.strip_prefix(own) {
                return match *size.as_bytes() {
                    [] => Some(Self::vector(scalar, 1)),
                    [n @ b'1'..=b'4'] => Some(Self::vector(scalar, n - b'0')),
                    [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => Some(matrix(rows - b'0', columns - b'0')),
                    _ => None,
                };
            }
            match *name.strip_prefix(prefix)?.as_bytes() {
                [b'v', b'e', b'c', n @ b'2'..=b'4'] => Some(Self::vector(scalar, n - b'0')),
                [b'm', b'a', b't', n @ b'2'..=b'4'] => Some(matrix(n - b'0', n - b'0')),
                [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                    Some(matrix(rows - b'0', columns - b'0'))
                }
                _ => None,
            }
        })
    }
}

/// Types share their parts, so one can stand for more values than memory holds. Walk it with a budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// In the shader's own language, such as `mat4x3` or `float3x4[2]`.
    pub name: Rc<str>,
    pub shape: Shape,
    /// To the end of its last number.
    pub size: u64,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    Numeric(Numeric),
    /// With no length, it runs to the end of its buffer.
    Array {
        element: Rc<Type>,
        length: Option<u32>,
        stride: u64,
    },
    Struct(Rc<[Member]>),
    /// A texture or the like, or a type that could not be read.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub offset: u64,
    pub of: Type,
}

impl Member {
    /// Its offset, with its strides and its majorness.
    pub fn place(&self) -> String {
        let mut place = format!("at {}", self.offset);
        if let Shape::Array { stride, .. } = self.of.shape {
            place += &format!(", stride {stride}");
        }
        if let Shape::Numeric(Numeric { matrix: Some(matrix), .. }) = self.of.innermost().0.shape {
            place += &format!(", {} {} apart", if matrix.is_row_major { "rows" } else { "columns" }, matrix.stride);
        }
        place
    }
}

impl Type {
    pub(crate) fn numeric(name: &str, numeric: Numeric) -> Self {
        let size = numeric.offsets().max().map_or(0, |last| last + u64::from(numeric.scalar.size()));
        Self::new(name, Shape::Numeric(numeric), size, 0)
    }

    pub(super) fn opaque(name: &str) -> Self {
        Self::new(name, Shape::Opaque, 0, 0)
    }

    pub(crate) fn array(element: Self, length: Option<u32>, stride: u64) -> Self {
        let (base, inner) = element.name.split_at(element.name.find('[').unwrap_or(element.name.len()));
        let name = format!("{base}[{}]{inner}", length.map(|length| length.to_string()).unwrap_or_default());
        let last = length.and_then(|length| length.checked_sub(1));
        let size = last.map_or(0, |last| stride.saturating_mul(last.into()).saturating_add(element.size));
        let depth = element.depth + 1;
        Self::new(&name, Shape::Array { element: Rc::new(element), length, stride }, size, depth)
    }

    pub(crate) fn structure(name: &str, members: Vec<Member>) -> Self {
        let size = members.iter().map(|member| member.offset.saturating_add(member.of.size)).max().unwrap_or(0);
        let depth = members.iter().map(|member| member.of.depth).max().unwrap_or(0) + 1;
        Self::new(name, Shape::Struct(members.into()), size, depth)
    }

    fn new(name: &str, shape: Shape, size: u64, depth: usize) -> Self {
        if depth > limits::DEPTH {
            return Self::opaque("nested too deeply");
        }
        Self { name: short(name).into(), shape, size, depth }
    }

    /// What is left of it without its arrays, and how many of that it holds, if that is stated.
    pub(super) fn innermost(&self) -> (&Self, Option<u32>) {
        let Shape::Array { element, length, .. } = &self.shape else { return (self, Some(1)) };
        let (innermost, count) = element.innermost();
        (innermost, count.zip(*length).map(|(count, length)| count.saturating_mul(length)))
    }

    pub fn members(&self) -> &[Member] {
        if let Shape::Struct(members) = &self.shape { members } else { &[] }
    }
}

/// `name`, cut to the limit.
pub(super) fn short(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::NAME_BYTES)]
}

/// The name that begins `bytes` and ends in a NUL.
pub(super) fn terminated(bytes: &[u8]) -> String {
    let name = bytes[..bytes.len().min(limits::NAME_BYTES)].split(|&byte| byte == 0).next();
    String::from_utf8_lossy(name.unwrap_or_default()).into_owned()
}
