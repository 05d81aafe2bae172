//! One scalar, vector or matrix of a record.

use rdc_core::format::Format;

use crate::{
    mesh::values::{self, AXES},
    shader::{Number, Numeric, spell},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Field {
    /// Its whole path, such as `lights[2].colour`.
    pub name: String,
    pub offset: u64,
    pub of: FieldType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FieldType {
    Numeric(Numeric),
    /// A vertex or texel format, which can be normalised or packed.
    Format(Format),
}

impl Field {
    /// The offset after its last byte.
    pub fn end(&self) -> u64 {
        self.offset.saturating_add(match self.of {
            FieldType::Numeric(numeric) => numeric.offsets().max().unwrap_or(0) + u64::from(numeric.scalar.size()),
            FieldType::Format(format) => format.block_bytes().into(),
        })
    }
}

impl FieldType {
    pub fn name(self) -> String {
        match self {
            Self::Numeric(numeric) => numeric.hlsl_name(),
            Self::Format(format) => format.to_string(),
        }
    }

    /// How many numbers it has.
    pub fn count(self) -> usize {
        match self {
            Self::Numeric(numeric) => usize::from(numeric.rows * numeric.columns),
            Self::Format(format) => values::components(format),
        }
    }

    /// What follows a field's name in that of its `index`th number: `.y`, or `._m12` as in HLSL.
    pub fn suffix(self, index: usize) -> String {
        match self {
            _ if self.count() == 1 => String::new(),
            Self::Numeric(Numeric { matrix: Some(_), columns, .. }) => {
                format!("._m{}{}", index / usize::from(columns), index % usize::from(columns))
            }
            _ => format!(".{}", AXES[index]),
        }
    }

    /// The value that `bytes` begin with, for a table's cell. It is empty if they are too few.
    pub fn spell(self, bytes: &[u8]) -> String {
        match self {
            Self::Numeric(numeric) => spell(&Number::read(numeric, bytes, 0).unwrap_or_default(), numeric.columns),
            Self::Format(format) => values::decode(format, bytes).as_ref().map(values::spell).unwrap_or_default(),
        }
    }

    /// The exact text of each of its numbers, row by row. Each is empty if `bytes` are too few.
    pub fn numbers(self, bytes: &[u8]) -> Vec<String> {
        let mut texts: Vec<_> = match self {
            Self::Numeric(numeric) => Number::read(numeric, bytes, 0).into_iter().flatten().map(|it| it.text).collect(),
            Self::Format(format) => values::decode(format, bytes).into_iter().flatten().map(values::exact).collect(),
        };
        texts.resize(self.count(), String::new());
        texts
    }
}
