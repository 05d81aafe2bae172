//! The signature parts, which list a stage's inputs and outputs.

use super::{bytes::Bytes, container::Container};
use crate::{Numeric, Parameter, Scalar, locations::Direction};

/// One of the three forms that a signature can have.
struct Form {
    input_part: &'static [u8; 4],
    output_part: &'static [u8; 4],
    patch_part: &'static [u8; 4],
    element_bytes: u32,
    /// Whether each element begins with the index of a geometry shader's stream.
    has_stream: bool,
}

/// The newest form comes first.
const FORMS: [Form; 3] = [
    Form { input_part: b"ISG1", output_part: b"OSG1", patch_part: b"PSG1", element_bytes: 32, has_stream: true },
    Form { input_part: b"ISG5", output_part: b"OSG5", patch_part: b"PSG5", element_bytes: 28, has_stream: true },
    Form { input_part: b"ISGN", output_part: b"OSGN", patch_part: b"PCSG", element_bytes: 24, has_stream: false },
];

const NO_REGISTER: u32 = u32::MAX;

/// A parameter, with the part of its register that it takes.
pub struct Element {
    pub parameter: Parameter,
    /// A bit for each component.
    pub mask: u8,
    pub semantic: String,
    pub semantic_index: u32,
    pub scalar: Scalar,
    pub stream: u32,
}

pub fn parameters(container: Container, direction: Direction) -> Vec<Parameter> {
    elements(container, direction).into_iter().map(|element| element.parameter).collect()
}

pub fn elements(container: Container, direction: Direction) -> Vec<Element> {
    read(container, direction, |form| if direction == Direction::In { form.input_part } else { form.output_part })
}

/// What a hull shader gives to a domain shader once for each patch.
pub fn patch_elements(container: Container, direction: Direction) -> Vec<Element> {
    read(container, direction, |form| form.patch_part)
}

fn read(container: Container, direction: Direction, part_name: impl Fn(&Form) -> &[u8; 4]) -> Vec<Element> {
    let of_form = |form: &Form| {
        let part = container.part(part_name(form))?;
        let [count, offset] = part.words();
        let records = part.skip(offset).records(count, form.element_bytes);
        Some(records.map(|record| element(part, record, form, direction)).collect())
    };
    FORMS.iter().find_map(of_form).unwrap_or_default()
}

fn element(part: Bytes, record: Bytes, form: &Form, direction: Direction) -> Element {
    let stream = if form.has_stream { record.word(0) } else { 0 };
    let [semantic_offset, semantic_index, system_value, component_type, register, masks] =
        record.skip_words(form.has_stream.into()).words();
    let scalar = scalar(component_type);
    let semantic = part.name_at(semantic_offset);
    let mask = (masks & 0b1111) as u8;
    // DXBC gives a pixel shader's outputs no system value. A vertex shader's `SV_Position` input has none either, and
    // is an attribute like any other.
    let is_system_output = direction == Direction::Out && semantic.to_ascii_uppercase().starts_with("SV_");
    let parameter = Parameter {
        name: if semantic_index == 0 { semantic.clone() } else { format!("{semantic}{semantic_index}") },
        type_name: Numeric::vector(scalar, mask.count_ones() as u8).hlsl_name(),
        location: (register != NO_REGISTER).then_some(register),
        is_built_in: system_value != 0 || is_system_output,
        // Each row of a matrix and each element of an array is listed by itself.
        further_locations: 0,
    };
    Element { parameter, mask, semantic, semantic_index, scalar, stream }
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
