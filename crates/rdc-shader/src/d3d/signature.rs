//! The signature parts, which list a stage's inputs and outputs.

use super::{bytes::Bytes, container::Container};
use crate::{Numeric, Parameter, Scalar, locations::Direction};

/// One of the three forms that a signature can have.
struct Form {
    input_part: &'static [u8; 4],
    output_part: &'static [u8; 4],
    element_bytes: u32,
    /// Whether each element begins with the index of a geometry shader's stream.
    has_stream: bool,
}

/// The newest form comes first.
const FORMS: [Form; 3] = [
    Form { input_part: b"ISG1", output_part: b"OSG1", element_bytes: 32, has_stream: true },
    Form { input_part: b"ISG5", output_part: b"OSG5", element_bytes: 28, has_stream: true },
    Form { input_part: b"ISGN", output_part: b"OSGN", element_bytes: 24, has_stream: false },
];

const NO_REGISTER: u32 = u32::MAX;

pub fn inputs(container: Container) -> Vec<Parameter> {
    FORMS.iter().find_map(|form| Some(read(container.part(form.input_part)?, form, Direction::In))).unwrap_or_default()
}

pub fn outputs(container: Container) -> Vec<Parameter> {
    FORMS
        .iter()
        .find_map(|form| Some(read(container.part(form.output_part)?, form, Direction::Out)))
        .unwrap_or_default()
}

fn read(part: Bytes, form: &Form, direction: Direction) -> Vec<Parameter> {
    let [count, offset] = part.words();
    let elements = part.skip(offset).records(count, form.element_bytes);
    elements.map(|element| parameter(part, element.skip_words(form.has_stream.into()), direction)).collect()
}

fn parameter(part: Bytes, element: Bytes, direction: Direction) -> Parameter {
    let [semantic_offset, semantic_index, system_value, component_type, register, masks] = element.words();
    let semantic = part.name_at(semantic_offset);
    let components = (masks & 0b1111).count_ones() as u8;
    // DXBC gives a pixel shader's outputs no system value. A vertex shader's `SV_Position` input has none either, and
    // is an attribute like any other.
    let is_system_output = direction == Direction::Out && semantic.to_ascii_uppercase().starts_with("SV_");
    Parameter {
        name: if semantic_index == 0 { semantic } else { format!("{semantic}{semantic_index}") },
        type_name: Numeric::vector(scalar(component_type), components).hlsl_name(),
        location: (register != NO_REGISTER).then_some(register),
        is_built_in: system_value != 0 || is_system_output,
        // Each row of a matrix and each element of an array is listed by itself.
        further_locations: 0,
    }
}

/// The scalar of a `D3D_REGISTER_COMPONENT_TYPE`.
fn scalar(component_type: u32) -> Scalar {
    match component_type {
        1 => Scalar::Uint(4),
        2 => Scalar::Int(4),
        4 => Scalar::Uint(2),
        5 => Scalar::Int(2),
        6 => Scalar::Float(2),
        7 => Scalar::Uint(8),
        8 => Scalar::Int(8),
        9 => Scalar::Float(8),
        _ => Scalar::Float(4),
    }
}
