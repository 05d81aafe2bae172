//! Scalars, vectors and matrices, and their names in GLSL and HLSL.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Scalar {
    /// Four bytes, as in every API's buffers.
    Bool,
    /// A signed integer of 1, 2, 4 or 8 bytes.
    Int(u8),
    /// An unsigned integer of 1, 2, 4 or 8 bytes.
    Uint(u8),
    /// A float of 2, 4 or 8 bytes.
    Float(u8),
    /// A 64-bit pointer into the GPU's memory.
    Address,
}

/// The scalars that source code can name.
const NAMED_SCALARS: [Scalar; 12] = [
    Scalar::Int(1),
    Scalar::Uint(1),
    Scalar::Int(2),
    Scalar::Uint(2),
    Scalar::Int(4),
    Scalar::Uint(4),
    Scalar::Int(8),
    Scalar::Uint(8),
    Scalar::Float(2),
    Scalar::Float(4),
    Scalar::Float(8),
    Scalar::Bool,
];

struct ScalarNames {
    /// The scalar's name in both GLSL and HLSL.
    name: &'static str,
    /// What GLSL puts before `vec` and `mat`.
    prefix: &'static str,
}

/// The names with a size that extensions give to the ordinary scalars.
const SIZED_NAMES: [(Scalar, ScalarNames); 4] = [
    (Scalar::Int(4), ScalarNames { name: "int32_t", prefix: "i32" }),
    (Scalar::Uint(4), ScalarNames { name: "uint32_t", prefix: "u32" }),
    (Scalar::Float(4), ScalarNames { name: "float32_t", prefix: "f32" }),
    (Scalar::Float(8), ScalarNames { name: "float64_t", prefix: "f64" }),
];

impl Scalar {
    /// The size in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Bool => 4,
            Self::Int(bytes) | Self::Uint(bytes) | Self::Float(bytes) => bytes.into(),
            Self::Address => 8,
        }
    }

    fn names(self) -> ScalarNames {
        match self {
            Self::Bool => ScalarNames { name: "bool", prefix: "b" },
            Self::Int(1) => ScalarNames { name: "int8_t", prefix: "i8" },
            Self::Int(2) => ScalarNames { name: "int16_t", prefix: "i16" },
            Self::Int(8) => ScalarNames { name: "int64_t", prefix: "i64" },
            Self::Int(_) => ScalarNames { name: "int", prefix: "i" },
            Self::Uint(1) => ScalarNames { name: "uint8_t", prefix: "u8" },
            Self::Uint(2) => ScalarNames { name: "uint16_t", prefix: "u16" },
            Self::Uint(8) => ScalarNames { name: "uint64_t", prefix: "u64" },
            Self::Uint(_) => ScalarNames { name: "uint", prefix: "u" },
            Self::Float(2) => ScalarNames { name: "float16_t", prefix: "f16" },
            Self::Float(8) => ScalarNames { name: "double", prefix: "d" },
            Self::Float(_) => ScalarNames { name: "float", prefix: "" },
            Self::Address => ScalarNames { name: "pointer", prefix: "pointer" },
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

/// How a matrix lies in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matrix {
    /// The bytes from one column to the next, or if the matrix is row-major, from one row to the next.
    pub stride: u32,
    pub is_row_major: bool,
}

impl Numeric {
    pub fn vector(scalar: Scalar, components: u8) -> Self {
        Self { scalar, rows: 1, columns: components, matrix: None }
    }

    /// The offset of each number, row by row.
    pub fn offsets(self) -> impl Iterator<Item = u64> {
        (0..self.rows).flat_map(move |row| (0..self.columns).map(move |column| self.offset(row.into(), column.into())))
    }

    fn offset(self, row: u64, column: u64) -> u64 {
        let size = u64::from(self.scalar.size());
        match self.matrix {
            None => column * size,
            Some(matrix) if matrix.is_row_major => row * u64::from(matrix.stride) + column * size,
            Some(matrix) => column * u64::from(matrix.stride) + row * size,
        }
    }

    /// Such as `ivec2` or `mat4x3`, which has four columns.
    pub fn glsl_name(self) -> String {
        let ScalarNames { name, prefix } = self.scalar.names();
        match (self.rows, self.columns) {
            (1, 1) => name.into(),
            (1, columns) => format!("{prefix}vec{columns}"),
            (rows, columns) if rows == columns => format!("{prefix}mat{columns}"),
            (rows, columns) => format!("{prefix}mat{columns}x{rows}"),
        }
    }

    /// Such as `int2` or `float3x4`, which has four columns.
    pub fn hlsl_name(self) -> String {
        let name = self.scalar.names().name;
        match (self.matrix, self.columns) {
            (None, 1) => name.into(),
            (None, columns) => format!("{name}{columns}"),
            (Some(_), columns) => format!("{name}{}x{columns}", self.rows),
        }
    }

    /// The type that GLSL or HLSL calls `name`. A matrix's layout is left to be set.
    pub fn named(name: &str) -> Option<Self> {
        let usual = NAMED_SCALARS.into_iter().map(|scalar| (scalar, scalar.names()));
        usual.chain(SIZED_NAMES).find_map(|(scalar, names)| match name.strip_prefix(names.name) {
            Some(suffix) => Self::from_hlsl_suffix(scalar, suffix),
            None => Self::from_glsl_suffix(scalar, name.strip_prefix(names.prefix)?),
        })
    }

    fn from_hlsl_suffix(scalar: Scalar, suffix: &str) -> Option<Self> {
        match *suffix.as_bytes() {
            [] => Some(Self::vector(scalar, 1)),
            [size @ b'1'..=b'4'] => Some(Self::vector(scalar, size - b'0')),
            [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                Some(Self::unplaced_matrix(scalar, rows - b'0', columns - b'0'))
            }
            _ => None,
        }
    }

    fn from_glsl_suffix(scalar: Scalar, suffix: &str) -> Option<Self> {
        match *suffix.as_bytes() {
            [b'v', b'e', b'c', size @ b'2'..=b'4'] => Some(Self::vector(scalar, size - b'0')),
            [b'm', b'a', b't', size @ b'2'..=b'4'] => Some(Self::unplaced_matrix(scalar, size - b'0', size - b'0')),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                Some(Self::unplaced_matrix(scalar, rows - b'0', columns - b'0'))
            }
            _ => None,
        }
    }

    fn unplaced_matrix(scalar: Scalar, rows: u8, columns: u8) -> Self {
        Self { scalar, rows, columns, matrix: Some(Matrix::default()) }
    }
}
