//! The resources that a module declares.

use super::{scalar, widened};
use crate::{
    Resource,
    d3d::{
        bitcode::{Module, Node, TypeId},
        registers::{ROW_BYTES, Registers, ResourceType},
        validation,
    },
    limits,
};

/// Values of `DXIL::ResourceKind`. Those before them are textures.
pub mod kind {
    pub const TYPED_BUFFER: u32 = 10;
    pub const RAW_BUFFER: u32 = 11;
    pub const STRUCTURED_BUFFER: u32 = 12;
    pub const CONSTANT_BUFFER: u32 = 13;
    pub const SAMPLER: u32 = 14;
    pub const TEXTURE_BUFFER: u32 = 15;
    pub const ACCELERATION_STRUCTURE: u32 = 16;
}

/// Values of `DXIL::ResourceClass`, after that of shader resource views.
const UAV: u32 = 1;
const CBV: u32 = 2;
const SAMPLER: u32 = 3;

const COMPONENT_TYPE_TAG: u32 = 0;
const STRIDE_TAG: u32 = 1;
const UAV_FLAG: u32 = 1 << 12;

/// How a shader sees a resource.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Properties {
    pub kind: u32,
    pub is_uav: bool,
    /// A texture's `DXIL::ComponentType`.
    component_type: u32,
    /// The size of a structured buffer's element, or that of a constant buffer.
    pub bytes: u32,
}

pub struct Declaration {
    /// It is empty if the module was stripped.
    pub name: String,
    pub class: u32,
    /// It tells the resource from others of its class.
    pub id: u32,
    pub registers: Registers,
    pub properties: Properties,
    /// The type of its variable.
    pub pointer: Option<TypeId>,
}

pub fn declared(module: &Module) -> Vec<Declaration> {
    let classes = module.named("dx.resources").take(1).flat_map(Node::first::<4>);
    let all = classes.zip(0..).flat_map(|(list, class)| list.members().map(move |node| declaration(node, class)));
    all.take(limits::DECLARATIONS).collect()
}

fn declaration(node: Node, class: u32) -> Declaration {
    let [id, variable, name, space, first, count, detail, _, read_extras, _, write_extras] = node.first();
    let extras = if class == UAV { write_extras } else { read_extras };
    let properties = match class {
        CBV => Properties { kind: kind::CONSTANT_BUFFER, bytes: detail.number(), ..Properties::default() },
        SAMPLER => Properties { kind: kind::SAMPLER, ..Properties::default() },
        _ => Properties {
            kind: detail.number(),
            is_uav: class == UAV,
            component_type: extras.tagged(COMPONENT_TYPE_TAG).number(),
            bytes: extras.tagged(STRIDE_TAG).number(),
        },
    };
    let last = match count.number() {
        u32::MAX => u32::MAX,
        count => first.number().saturating_add(count.wrapping_sub(1)),
    };
    Declaration {
        name: name.name(),
        class,
        id: id.number(),
        registers: Registers { space: space.number(), first: first.number(), last },
        properties,
        pointer: variable.value().map(|value| value.of),
    }
}

impl Properties {
    /// From the two words that annotate a handle.
    pub fn unpack([basic, detail]: [u32; 2]) -> Self {
        let kind = basic & 0xff;
        let is_typed = kind <= kind::TYPED_BUFFER;
        Self {
            kind,
            is_uav: basic & UAV_FLAG != 0,
            component_type: if is_typed { detail & 0xff } else { 0 },
            bytes: if is_typed { 0 } else { detail },
        }
    }

    pub fn resource_type(self) -> ResourceType {
        let readable = match self.kind {
            kind::RAW_BUFFER => ResourceType::RAW_BUFFER,
            kind::STRUCTURED_BUFFER => ResourceType::STRUCTURED_BUFFER,
            kind::CONSTANT_BUFFER => ResourceType::CONSTANT_BUFFER,
            kind::SAMPLER => ResourceType::SAMPLER,
            kind::TEXTURE_BUFFER => ResourceType::TEXTURE_BUFFER,
            kind::ACCELERATION_STRUCTURE => ResourceType::ACCELERATION_STRUCTURE,
            _ => validation::texture(self.kind).of_scalar(scalar(self.component_type).map(widened)),
        };
        if self.is_uav { readable.uav() } else { readable }
    }
}

impl Declaration {
    /// A constant buffer's contents are rows of floats.
    pub fn resource(&self) -> Resource {
        let rows = Some(self.properties.bytes.div_ceil(ROW_BYTES)).filter(|&rows| rows > 0);
        let unnamed = self.properties.resource_type().unnamed(self.registers, rows);
        if self.name.is_empty() { unnamed } else { Resource { name: self.name.clone(), ..unnamed } }
    }
}
