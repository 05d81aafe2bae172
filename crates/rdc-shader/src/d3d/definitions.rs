//! DXBC's RDEF part: the names of resources, and the members of constant and structured buffers.

use std::collections::BTreeMap;

use super::{
    bytes::Bytes,
    registers::{ROW_BYTES, ResourceType},
};
use crate::{
    Kind, Matrix, Member, Numeric, Reflection, Resource, Scalar, Type,
    limits::{self, Budget},
};

/// Values of `D3D_SHADER_INPUT_TYPE`.
mod input_type {
    pub const CBUFFER: u32 = 0;
    pub const TBUFFER: u32 = 1;
    pub const TEXTURE: u32 = 2;
    pub const SAMPLER: u32 = 3;
    pub const UAV_TYPED: u32 = 4;
    pub const STRUCTURED: u32 = 5;
    pub const BYTE_ADDRESS: u32 = 7;
    pub const UAV_BYTE_ADDRESS: u32 = 8;
}

/// Values of `D3D_SHADER_VARIABLE_CLASS`.
mod class {
    pub const SCALAR: u32 = 0;
    pub const VECTOR: u32 = 1;
    pub const MATRIX_ROWS: u32 = 2;
    pub const MATRIX_COLUMNS: u32 = 3;
    pub const STRUCT: u32 = 5;
}

/// The `D3D_CBUFFER_TYPE` of a record that describes the element of a structured buffer.
const RESOURCE_BIND_INFO: u32 = 3;

/// The `D3D_SHADER_INPUT_FLAGS` bit of a resource that the compiler kept although nothing uses it.
const UNUSED: u32 = 0x10;

const MODEL_5_0: u32 = 0x500;
const MODEL_5_1: u32 = 0x501;

const BUFFER_RECORD_BYTES: u32 = 24;
const MEMBER_RECORD_BYTES: u32 = 12;

/// Replaces the resources of `reflection`, which have only registers, with ones that have names and types.
pub fn read(part: Bytes, reflection: &mut Reflection) {
    let [buffer_count, buffers_offset, binding_count, bindings_offset, target, _flags, creator_offset] = part.words();
    reflection.add_fact("Compiler", part.name_at(creator_offset));

    let buffers = part.skip(buffers_offset).records(buffer_count, BUFFER_RECORD_BYTES);
    let mut reader = Reader {
        part,
        model: target & 0xffff,
        buffers: buffers.map(|buffer| (part.name_at(buffer.word(0)), buffer)).collect(),
        budget: Budget::new(limits::DECLARATIONS),
    };
    let binding_bytes = if reader.model >= MODEL_5_1 { 40 } else { 32 };
    let bindings = part.skip(bindings_offset).records(binding_count, binding_bytes);
    reflection.resources = bindings.map(|binding| reader.resource(binding)).collect();
    if reader.budget.is_spent() {
        reflection.note(limits::TOO_MANY_DECLARATIONS);
    }
}

struct Reader<'a> {
    part: Bytes<'a>,
    /// The shader model, which decides the size of some records.
    model: u32,
    /// The record of each buffer, by its name.
    buffers: BTreeMap<String, Bytes<'a>>,
    /// The members that may still be read.
    budget: Budget,
}

/// A variable of a buffer, or a member of a structure.
struct MemberRecord {
    name_offset: u32,
    type_offset: u32,
    offset: u32,
}

impl MemberRecord {
    fn of_variable(record: Bytes) -> Self {
        let [name_offset, offset, _size, _flags, type_offset] = record.words();
        Self { name_offset, type_offset, offset }
    }

    fn of_member(record: Bytes) -> Self {
        let [name_offset, type_offset, offset] = record.words();
        Self { name_offset, type_offset, offset }
    }
}

struct TypeRecord {
    class: u32,
    base_type: u32,
    rows: u32,
    columns: u32,
    /// 0 unless the type is an array.
    elements: u32,
    member_count: u32,
    members_offset: u32,
    /// From shader model 5 on.
    name_offset: u32,
}

impl TypeRecord {
    fn read(record: Bytes) -> Self {
        let [kind, size, counts, members_offset, _, _, _, _, name_offset] = record.words();
        Self {
            class: kind & 0xffff,
            base_type: kind >> 16,
            rows: size & 0xffff,
            columns: size >> 16,
            elements: counts & 0xffff,
            member_count: counts >> 16,
            members_offset,
            name_offset,
        }
    }

    /// The type of a scalar, vector or matrix.
    fn numeric(&self, alignment: u32) -> Option<Type> {
        if self.rows > 4 || self.columns > 4 {
            return None;
        }
        let scalar = scalar(self.base_type)?;
        let stride = |components: u32| (scalar.size() * components).next_multiple_of(alignment);
        let matrix = match self.class {
            class::SCALAR | class::VECTOR => None,
            class::MATRIX_ROWS => Some(Matrix { stride: stride(self.columns), is_row_major: true }),
            class::MATRIX_COLUMNS => Some(Matrix { stride: stride(self.rows), is_row_major: false }),
            _ => return None,
        };
        let numeric = Numeric { scalar, rows: self.rows as u8, columns: self.columns as u8, matrix };
        Some(Type::numeric(&numeric.hlsl_name(), numeric))
    }
}

impl Reader<'_> {
    fn resource(&mut self, binding: Bytes) -> Resource {
        // Before shader model 5.1 the record ends before its space, which then reads as 0.
        let [name_offset, input_type, return_type, dimension, _samples, register, count, flags, space] =
            binding.words();
        let name = self.part.name_at(name_offset);
        let resource_type = resource_type(input_type, texture(dimension).returning(return_type));
        let has_contents = matches!(resource_type.kind, Kind::Constants | Kind::Buffer);
        let is_bounded = count != 0 && count != u32::MAX;
        Resource {
            set: space,
            binding: Some(register),
            is_used: flags & UNUSED == 0,
            count: is_bounded.then_some(count),
            contents: if has_contents { self.contents(&name) } else { None },
            ..resource_type.named(name)
        }
    }

    /// The layout of the buffer called `name`. That of an array of buffers is under the name of its first element.
    fn contents(&mut self, name: &str) -> Option<Type> {
        let buffer = self.buffers.get(name).or_else(|| self.buffers.get(&format!("{name}[0]")))?;
        let [_name_offset, variable_count, variables_offset, size, _flags, buffer_type] = buffer.words();
        let is_structured = buffer_type == RESOURCE_BIND_INFO;
        // A constant buffer pads its arrays and matrices to whole rows. A structured buffer has no padding.
        let alignment = if is_structured { 1 } else { ROW_BYTES };

        let variable_bytes = if self.model >= MODEL_5_0 { 40 } else { 24 };
        let variables = self.part.skip(variables_offset).records(variable_count, variable_bytes);
        let mut members = self.members(variables.map(MemberRecord::of_variable), alignment, 0);
        if is_structured && let Some(element) = members.pop() {
            let elements = Type::array(element.of, None, size.into());
            members = vec![Member { name: name.into(), offset: 0, of: elements }];
        }
        Some(Type::structure(name, members))
    }

    fn members(&mut self, records: impl Iterator<Item = MemberRecord>, alignment: u32, depth: usize) -> Vec<Member> {
        let mut members: Vec<Member> = Vec::new();
        for record in records {
            if !self.budget.try_spend(1) {
                break;
            }
            // fxc gives an empty structure a negative offset, which would stretch its parent over all that follows.
            let after_previous = || members.last().map_or(0, |last| last.offset.saturating_add(last.of.size));
            let offset = if record.offset.cast_signed() < 0 { after_previous() } else { record.offset.into() };
            members.push(Member {
                name: self.part.name_at(record.name_offset),
                offset,
                of: self.resolve(record.type_offset, alignment, depth),
            });
        }
        members
    }

    fn resolve(&mut self, type_offset: u32, alignment: u32, depth: usize) -> Type {
        let record = TypeRecord::read(self.part.skip(type_offset));
        let element = if record.class == class::STRUCT && depth < limits::DEPTH {
            self.structure(&record, alignment, depth)
        } else {
            record.numeric(alignment).unwrap_or_else(|| Type::opaque("object"))
        };
        if record.elements == 0 {
            return element;
        }
        let stride = element.size.checked_next_multiple_of(alignment.into()).unwrap_or(0);
        Type::array(element, Some(record.elements), stride)
    }

    fn structure(&mut self, record: &TypeRecord, alignment: u32, depth: usize) -> Type {
        let name = if self.model >= MODEL_5_0 { self.part.name_at(record.name_offset) } else { "struct".into() };
        let records = self.part.skip(record.members_offset).records(record.member_count, MEMBER_RECORD_BYTES);
        let members = self.members(records.map(MemberRecord::of_member), alignment, depth + 1);
        Type::structure(&name, members)
    }
}

/// `texture` is the type that it has if it is a texture or a typed buffer.
fn resource_type(input: u32, texture: ResourceType) -> ResourceType {
    match input {
        input_type::CBUFFER => ResourceType::CONSTANT_BUFFER,
        input_type::TBUFFER => ResourceType::TEXTURE_BUFFER,
        input_type::SAMPLER => ResourceType::SAMPLER,
        input_type::TEXTURE => texture,
        input_type::BYTE_ADDRESS => ResourceType::RAW_BUFFER,
        input_type::STRUCTURED => ResourceType::STRUCTURED_BUFFER,
        input_type::UAV_TYPED => texture.uav(),
        input_type::UAV_BYTE_ADDRESS => ResourceType::RAW_BUFFER.uav(),
        // The rest are structured UAVs: plain, append, consume, or with a counter.
        _ => ResourceType::STRUCTURED_BUFFER.uav(),
    }
}

/// The type of a `D3D_SRV_DIMENSION`.
fn texture(dimension: u32) -> ResourceType {
    match dimension {
        2 => ResourceType::TEXTURE_1D,
        3 => ResourceType::TEXTURE_1D_ARRAY,
        4 => ResourceType::TEXTURE_2D,
        5 => ResourceType::TEXTURE_2D_ARRAY,
        6 => ResourceType::TEXTURE_2D_MS,
        7 => ResourceType::TEXTURE_2D_MS_ARRAY,
        8 => ResourceType::TEXTURE_3D,
        9 => ResourceType::TEXTURE_CUBE,
        10 => ResourceType::TEXTURE_CUBE_ARRAY,
        _ => ResourceType::TYPED_BUFFER,
    }
}

/// The scalar of a `D3D_SHADER_VARIABLE_TYPE`. Those from 52 on have minimum precision, and take 32 bits in memory.
fn scalar(base_type: u32) -> Option<Scalar> {
    Some(match base_type {
        1 => Scalar::Bool,
        2 | 55 | 56 => Scalar::Int(4),
        3 | 52..=54 => Scalar::Float(4),
        19 | 57 => Scalar::Uint(4),
        39 => Scalar::Float(8),
        _ => return None,
    })
}
