//! HLSL's kinds of resource, and the registers that they are bound to. Three parts number them, each in its own way.

use rdc_core::contents::Dimension;

use crate::{Kind, Member, Numeric, Packing, Resource, Scalar, TextureType, Type};

/// A constant buffer is made of rows of four 32-bit numbers.
pub const ROW_BYTES: u32 = 16;
const MAX_ROWS: u32 = 4096;

/// A resource's type in HLSL.
#[derive(Clone, Copy)]
pub struct ResourceType {
    pub kind: Kind,
    /// The name, without the `RW` of a UAV.
    name: &'static str,
    is_uav: bool,
    pub dimension: Option<Dimension>,
    pub is_multisampled: bool,
    /// The type of a texture's channels, where the shader states it.
    scalar: Option<Scalar>,
}

impl ResourceType {
    pub const CONSTANT_BUFFER: Self = Self::new(Kind::Constants, "cbuffer");
    pub const TEXTURE_BUFFER: Self = Self::new(Kind::Buffer, "tbuffer");
    pub const RAW_BUFFER: Self = Self::new(Kind::Buffer, "ByteAddressBuffer");
    pub const STRUCTURED_BUFFER: Self = Self::new(Kind::Buffer, "StructuredBuffer");
    pub const SAMPLER: Self = Self::new(Kind::Sampler, "SamplerState");
    pub const ACCELERATION_STRUCTURE: Self = Self::new(Kind::AccelerationStructure, "RaytracingAccelerationStructure");

    pub const TYPED_BUFFER: Self = Self::new(Kind::Texture, "Buffer");
    /// A texture of a dimension that we do not know.
    pub const TEXTURE: Self = Self::new(Kind::Texture, "Texture");
    pub const TEXTURE_1D: Self = Self::texture("Texture1D", Dimension::D1);
    pub const TEXTURE_1D_ARRAY: Self = Self::texture("Texture1DArray", Dimension::D1Array);
    pub const TEXTURE_2D: Self = Self::texture("Texture2D", Dimension::D2);
    pub const TEXTURE_2D_ARRAY: Self = Self::texture("Texture2DArray", Dimension::D2Array);
    pub const TEXTURE_2D_MS: Self = Self::texture("Texture2DMS", Dimension::D2).multisampled();
    pub const TEXTURE_2D_MS_ARRAY: Self = Self::texture("Texture2DMSArray", Dimension::D2Array).multisampled();
    pub const TEXTURE_3D: Self = Self::texture("Texture3D", Dimension::D3);
    pub const TEXTURE_CUBE: Self = Self::texture("TextureCube", Dimension::Cube);
    pub const TEXTURE_CUBE_ARRAY: Self = Self::texture("TextureCubeArray", Dimension::CubeArray);

    const fn new(kind: Kind, name: &'static str) -> Self {
        Self { kind, name, is_uav: false, dimension: None, is_multisampled: false, scalar: None }
    }

    const fn texture(name: &'static str, dimension: Dimension) -> Self {
        Self { dimension: Some(dimension), ..Self::new(Kind::Texture, name) }
    }

    const fn multisampled(self) -> Self {
        Self { is_multisampled: true, ..self }
    }

    /// Takes a `D3D_RESOURCE_RETURN_TYPE`.
    pub fn returning(self, return_type: u32) -> Self {
        let scalar = match return_type {
            1 | 2 | 5 => Some(Scalar::Float(4)),
            3 => Some(Scalar::Int(4)),
            4 => Some(Scalar::Uint(4)),
            _ => None,
        };
        self.of_scalar(scalar)
    }

    pub fn of_scalar(self, scalar: Option<Scalar>) -> Self {
        Self { scalar, ..self }
    }

    pub fn uav(self) -> Self {
        Self { is_uav: true, ..self }
    }

    pub fn named(self, name: String) -> Resource {
        let prefix = if self.is_uav { "RW" } else { "" };
        let Self { dimension, is_multisampled, .. } = self;
        Resource {
            is_storage: self.is_uav,
            is_read_only: !self.is_uav,
            texture: self.scalar.map(|scalar| TextureType { dimension, is_multisampled, scalar }),
            ..Resource::new(name, self.kind, &format!("{prefix}{}", self.name))
        }
    }

    /// A resource of a shader that names nothing, under the name of its first register. `rows` is the size of a
    /// constant buffer, if the shader states it.
    pub fn unnamed(self, registers: Registers, rows: Option<u32>) -> Resource {
        let mut resource = self.named(String::new());
        resource.name = format!("{}{}", resource.register_class(), registers.first);
        resource.set = registers.space;
        resource.binding = Some(registers.first);
        resource.count = registers.count();
        if self.kind == Kind::Constants {
            resource.contents = Some(rows_of_floats(&resource.name, rows));
            resource.packing = Packing::Unknown;
        }
        resource
    }
}

#[derive(Clone, Copy)]
pub struct Registers {
    pub space: u32,
    pub first: u32,
    /// `u32::MAX` for an array with no bound.
    pub last: u32,
}

impl Registers {
    fn count(self) -> Option<u32> {
        let end = self.last.checked_add(1)?;
        Some(end.saturating_sub(self.first))
    }
}

fn rows_of_floats(name: &str, rows: Option<u32>) -> Type {
    let row = Type::numeric("float4", Numeric::vector(Scalar::Float(4), 4));
    let length = rows.map(|rows| rows.min(MAX_ROWS));
    let array = Type::array(row, length, ROW_BYTES.into());
    Type::structure("", vec![Member { name: name.into(), offset: 0, of: array }])
}
