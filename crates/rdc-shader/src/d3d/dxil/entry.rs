//! The entry point: its function, its signatures and its properties.

use super::{scalar, widened};
use crate::{
    Scalar,
    d3d::bitcode::{Module, Node, ValueId},
    limits,
};

/// The tags of an entry point's properties.
pub mod property {
    pub const FLAGS: u32 = 0;
    pub const GEOMETRY: u32 = 1;
    pub const DOMAIN: u32 = 2;
    pub const HULL: u32 = 3;
    pub const GROUP_SIZE: u32 = 4;
    pub const WAVE_SIZE: u32 = 11;
    pub const WAVE_SIZES: u32 = 23;
}

const NATIVE_16_BITS_FLAG: u32 = 1 << 23;
const EARLY_TESTS_FLAG: u32 = 1 << 3;
const STREAM_TAG: u32 = 0;
/// The registers of a signature, and the components of each.
const MOST_ROWS: usize = 32;
const MOST_COLUMNS: u32 = 4;

pub struct EntryPoint<'a> {
    /// A hull shader that passes its control points through can have none.
    pub function: Option<ValueId>,
    pub name: String,
    pub inputs: Vec<Element>,
    pub outputs: Vec<Element>,
    pub patch_constants: Vec<Element>,
    /// Tagged by [`property`].
    pub properties: Node<'a>,
}

/// A scalar, a vector or an array of them in a signature. Instructions name it by its place there.
pub struct Element {
    pub semantic: String,
    /// The semantic's index in each row.
    pub indices: Vec<u32>,
    pub scalar: Scalar,
    /// A `D3D_INTERPOLATION_MODE`.
    pub interpolation_mode: u32,
    pub first_register: u32,
    pub first_column: u32,
    pub columns: u32,
    pub stream: u32,
}

impl<'a> EntryPoint<'a> {
    pub fn of(module: &'a Module) -> Option<Self> {
        let [function, name, signatures, _resources, properties] = module.named("dx.entryPoints").next()?.first();
        let elements = |signature: Node| signature.members().take(limits::SIGNATURE_ELEMENTS).map(element).collect();
        let [inputs, outputs, patch_constants] = signatures.first().map(elements);
        Some(Self { function: function.value_id(), name: name.name(), inputs, outputs, patch_constants, properties })
    }

    /// Otherwise `half` and `i16` are minimum precisions, and take 32 bits in buffers.
    pub fn has_native_16_bits(&self) -> bool {
        self.properties.tagged(property::FLAGS).number() & NATIVE_16_BITS_FLAG != 0
    }

    pub fn has_early_tests(&self) -> bool {
        self.properties.tagged(property::FLAGS).number() & EARLY_TESTS_FLAG != 0
    }
}

fn element(node: Node) -> Element {
    let [_id, semantic, component_type, _kind, indices, mode, _rows, columns, first_row, first_column, extras] =
        node.first();
    // A system value that is in no register is at -1.
    let place = |node: Node| node.number().cast_signed().max(0).cast_unsigned();
    Element {
        semantic: semantic.name(),
        indices: indices.members().take(MOST_ROWS).map(Node::number).collect(),
        scalar: scalar(component_type.number()).map_or(Scalar::Uint(4), widened),
        interpolation_mode: mode.number(),
        first_register: place(first_row),
        first_column: place(first_column),
        columns: columns.number().min(MOST_COLUMNS),
        stream: extras.tagged(STREAM_TAG).number(),
    }
}
