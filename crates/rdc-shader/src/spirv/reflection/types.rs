//! SPIR-V's type declarations as [`Type`]s.

use std::collections::BTreeMap;

use ::spirv::{Decoration, Dim, Op};
use rdc_core::contents::Dimension;

use super::declarations::{Declarations, Target};
use crate::{
    Matrix, Member, Numeric, Scalar, TextureType, Type, limits,
    spirv::binary::{Id, Instruction},
};

pub struct Resolver<'a> {
    declarations: &'a Declarations<'a>,
    /// Each structure is resolved once, and then shared.
    structures: BTreeMap<Id, Type>,
    members_read: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(declarations: &'a Declarations<'a>) -> Self {
        Self { declarations, structures: BTreeMap::new(), members_read: 0 }
    }

    pub fn resolve(&mut self, id: Id) -> Type {
        self.resolve_within(id, Matrix::default(), 0)
    }

    pub fn is_over_limit(&self) -> bool {
        self.members_read.max(self.declarations.variables.len()) >= limits::DECLARATIONS
    }

    /// `layout` is that of any matrix in the type. SPIR-V states it on the member that holds the matrix.
    fn resolve_within(&mut self, id: Id, layout: Matrix, depth: usize) -> Type {
        let declaration = self.declarations.type_declaration(id).filter(|_| depth <= limits::DEPTH);
        let Some(declaration) = declaration else { return Type::opaque("unknown") };
        match declaration.op() {
            Some(Op::TypeArray | Op::TypeRuntimeArray) => self.array(declaration, layout, depth),
            Some(Op::TypeStruct) => self.structure(declaration, depth),
            Some(Op::TypeImage) => self.image(Image::read(declaration), false),
            Some(Op::TypeSampledImage) => {
                let image = self.declarations.type_declaration(declaration.operand(1)).unwrap_or(declaration);
                self.image(Image::read(image), true)
            }
            Some(Op::TypeSampler) => Type::opaque("sampler"),
            Some(Op::TypeAccelerationStructureKHR) => Type::opaque("accelerationStructureEXT"),
            _ => match self.numeric(declaration, layout) {
                Some(numeric) => self.as_in_source(numeric),
                None => Type::opaque("unknown"),
            },
        }
    }

    fn array(&mut self, declaration: Instruction, layout: Matrix, depth: usize) -> Type {
        let [id, element, length] = declaration.operands();
        let element = self.resolve_within(element, layout, depth + 1);
        let stride = self.declarations.decoration(Target::whole(id), Decoration::ArrayStride);
        let stride = stride.map_or(element.size, u64::from);
        let length = self.declarations.constant(length).map(|length| length as u32);
        if declaration.is(Op::TypeArray) && length.is_none() {
            return Type::array_of_unknown_length(&element);
        }
        Type::array(element, length, stride)
    }

    fn structure(&mut self, declaration: Instruction, depth: usize) -> Type {
        let id = declaration.operand(0);
        if let Some(known) = self.structures.get(&id) {
            return known.clone();
        }
        // Only a member that leads back to this structure can find the placeholder.
        self.structures.insert(id, Type::opaque("contains itself"));
        let mut members = Vec::new();
        for (index, member_type) in (0..).zip(declaration.operands_from(1)) {
            self.members_read += 1;
            if self.is_over_limit() {
                break;
            }
            members.push(self.member(Target::member(id, index), member_type, depth));
        }
        let structure = Type::structure(&self.declarations.name_or_number(Target::whole(id)), members);
        self.structures.insert(id, structure.clone());
        structure
    }

    fn member(&mut self, target: Target, member_type: Id, depth: usize) -> Member {
        let declarations = self.declarations;
        let layout = declarations.matrix_layout(target);
        Member {
            name: declarations.name_or_number(target),
            offset: declarations.decoration(target, Decoration::Offset).unwrap_or(0).into(),
            of: self.resolve_within(member_type, layout, depth + 1),
        }
    }

    fn numeric(&self, declaration: Instruction, layout: Matrix) -> Option<Numeric> {
        let [id, component] = declaration.operands();
        Some(match declaration.op()? {
            Op::TypeVector => Numeric::vector(self.declarations.scalar(component)?, component_count(declaration)?),
            Op::TypeMatrix => {
                let column = self.declarations.type_declaration(component)?;
                Numeric {
                    scalar: self.declarations.scalar(column.operand(1))?,
                    rows: component_count(column)?,
                    columns: component_count(declaration)?,
                    matrix: Some(layout),
                }
            }
            _ => Numeric::vector(self.declarations.scalar(id)?, 1),
        })
    }

    /// Compilers give the rows of an HLSL matrix to SPIR-V as its columns, so those are turned back.
    fn as_in_source(&self, mut numeric: Numeric) -> Type {
        if !self.declarations.is_from_hlsl {
            return Type::numeric(&numeric.glsl_name(), numeric);
        }
        if let Some(matrix) = &mut numeric.matrix {
            matrix.is_row_major = !matrix.is_row_major;
            std::mem::swap(&mut numeric.rows, &mut numeric.columns);
        }
        Type::numeric(&numeric.hlsl_name(), numeric)
    }

    /// The type under its name in GLSL.
    fn image(&self, image: Image, has_sampler: bool) -> Type {
        let prefix = match self.declarations.scalar(image.sampled_type) {
            Some(Scalar::Int(_)) => "i",
            Some(Scalar::Uint(_)) => "u",
            _ => "",
        };
        let kind = match (has_sampler, image.is_storage) {
            (true, _) => "sampler",
            (false, true) => "image",
            (false, false) => "texture",
        };
        let multisampled = if image.is_multisampled { "MS" } else { "" };
        let array = if image.is_array { "Array" } else { "" };
        let shadow = if image.is_depth { "Shadow" } else { "" };
        let dimensions = match image.dimensions {
            Some(Dim::Dim1D) => "1D",
            Some(Dim::Dim2D) => "2D",
            Some(Dim::Dim3D) => "3D",
            Some(Dim::DimCube) => "Cube",
            Some(Dim::DimRect) => "2DRect",
            Some(Dim::DimBuffer) => "Buffer",
            _ => return Type::opaque(&format!("{prefix}subpassInput{multisampled}")),
        };
        Type::opaque(&format!("{prefix}{kind}{dimensions}{multisampled}{array}{shadow}"))
    }
}

/// The components of a vector or the columns of a matrix, if there are from one to four.
fn component_count(declaration: Instruction) -> Option<u8> {
    let count = declaration.operand(2);
    (1..=4).contains(&count).then_some(count as u8)
}

/// An `OpTypeImage`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Image {
    sampled_type: Id,
    pub dimensions: Option<Dim>,
    is_depth: bool,
    pub is_array: bool,
    is_multisampled: bool,
    is_storage: bool,
}

impl Image {
    pub fn read(declaration: Instruction) -> Self {
        /// The value of the `Sampled` operand for an image that is used without a sampler.
        const WITHOUT_SAMPLER: u32 = 2;
        let [_result, sampled_type, dimensions, depth, arrayed, multisampled, sampled] = declaration.operands();
        let dimensions = Dim::from_u32(dimensions);
        Self {
            sampled_type,
            dimensions,
            is_depth: depth == 1,
            is_array: arrayed == 1,
            is_multisampled: multisampled == 1,
            is_storage: sampled == WITHOUT_SAMPLER && dimensions != Some(Dim::DimSubpassData),
        }
    }

    /// `None` for a texel buffer, and for an input attachment.
    pub fn dimension(self) -> Option<Dimension> {
        match (self.dimensions?, self.is_array) {
            (Dim::Dim1D, false) => Some(Dimension::D1),
            (Dim::Dim1D, true) => Some(Dimension::D1Array),
            (Dim::Dim2D, false) => Some(Dimension::D2),
            (Dim::Dim2D, true) => Some(Dimension::D2Array),
            (Dim::Dim3D, _) => Some(Dimension::D3),
            (Dim::DimCube, false) => Some(Dimension::Cube),
            (Dim::DimCube, true) => Some(Dimension::CubeArray),
            (Dim::DimRect, _) => Some(Dimension::Rectangle),
            _ => None,
        }
    }
}

pub fn is_storage_image(declaration: Instruction) -> bool {
    declaration.is(Op::TypeImage) && Image::read(declaration).is_storage
}

/// `None` unless `declaration` is of an image, with or without its sampler.
pub fn texture_type(declarations: &Declarations, declaration: Instruction) -> Option<TextureType> {
    let has_sampler = declaration.is(Op::TypeSampledImage);
    let image = declarations.type_declaration(declaration.operand(has_sampler.into()))?;
    let image = image.is(Op::TypeImage).then(|| Image::read(image)).filter(|image| image.dimensions.is_some())?;
    let scalar = declarations.scalar(image.sampled_type)?;
    Some(TextureType { dimension: image.dimension(), is_multisampled: image.is_multisampled, scalar })
}
