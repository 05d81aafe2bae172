//! The scalars, vectors and matrices that single words are parts of, and the numbers in those words.

use std::collections::BTreeMap;

use rdc_protocol::explain::Number;
use rdc_shader::{
    Kind, Resource, Scalar,
    ir::{BuiltIn, Slot, Unary},
    translate::Listed,
};

/// The words in a register, or in a row of constants.
const ROW: u32 = 4;

#[derive(Clone, PartialEq)]
pub struct Member {
    pub name: String,
    /// `None` where the shader does not say.
    pub scalar: Option<Scalar>,
    pub words: u32,
}

/// One word of a member.
#[derive(Clone)]
pub struct Part {
    pub member: Member,
    pub index: u32,
}

/// By slot.
pub fn parts_of(slots: &[Slot]) -> Vec<Part> {
    let name = |slot: &Slot| match (slot.built_in, slot.location) {
        _ if !slot.name.is_empty() => slot.name.clone(),
        (Some(built_in), _) => format!("{built_in:?}"),
        (None, location) => format!("location {}", location.unwrap_or(0)),
    };
    let mut spans = BTreeMap::new();
    for slot in slots {
        // A front end can leave out the words that a shader does not use.
        let span = match slot.built_in {
            Some(BuiltIn::Position | BuiltIn::FragmentCoordinate) => (0, 3),
            Some(BuiltIn::GlobalId | BuiltIn::LocalId | BuiltIn::GroupId | BuiltIn::GroupCount) => (0, 2),
            _ => (slot.component, slot.component),
        };
        let (first, last) = spans.entry((name(slot), slot.location)).or_insert(span);
        *first = slot.component.min(*first);
        *last = slot.component.max(*last);
    }
    let part = |slot: &Slot| {
        let (first, last) = spans[&(name(slot), slot.location)];
        let member = Member { name: name(slot), scalar: Some(slot.scalar), words: (last - first).saturating_add(1) };
        Part { member, index: slot.component - first }
    };
    slots.iter().map(part).collect()
}

/// A resource's name, with the element if it is an array.
pub fn label(resource: &Resource, element: u32) -> String {
    let name = Some(resource.label()).filter(|name| !name.is_empty()).unwrap_or("resource");
    if is_array(resource) { format!("{name}[{element}]") } else { name.into() }
}

pub fn is_array(resource: &Resource) -> bool {
    resource.count != Some(1) && resource.kind != Kind::AtomicCounter
}

pub fn holds_constants(resource: &Resource) -> bool {
    matches!(resource.kind, Kind::Constants | Kind::PushConstants | Kind::Uniforms)
}

impl Part {
    /// What an access of so many `bytes` reaches in a buffer.
    pub fn in_buffer(listed: &Listed, resource: u32, element: u32, offset: u32, bytes: u8) -> Self {
        let declared = &listed.shader.resources[resource as usize];
        let label = label(declared, element);
        let unit = u32::from(bytes).max(1);
        match listed.name_of_bytes(resource, offset) {
            Some((name, scalar, range)) => {
                let name = match name {
                    _ if name.is_empty() || name.starts_with('[') => label + &name,
                    _ if is_array(declared) => format!("{label}.{name}"),
                    _ => name,
                };
                let scalar = Some(scalar).filter(|scalar| scalar.size().min(4) == unit);
                let member = Member { name, scalar, words: range.len() as u32 / unit };
                Self { member, index: offset.saturating_sub(range.start) / unit }
            }
            None if holds_constants(declared) && bytes == 4 => {
                let name = format!("{label}[{}]", offset / (4 * ROW));
                Self { member: Member { name, scalar: None, words: ROW }, index: offset / 4 % ROW }
            }
            None => Self::alone(format!("{label} at byte {offset}")),
        }
    }

    pub fn alone(name: String) -> Self {
        Self { member: Member { name, scalar: None, words: 1 }, index: 0 }
    }
}

impl Member {
    /// The name of some of its words, which are in order.
    pub fn name_of(&self, indices: &[u32]) -> String {
        let width = if self.scalar.is_some_and(|scalar| scalar.size() == 8) { 2 } else { 1 };
        let mut components: Vec<_> = indices.iter().map(|index| index / width).collect();
        components.dedup();
        let row = components.first().map_or(0, |first| first / ROW);
        if indices.len() as u32 >= self.words || components.iter().any(|component| component / ROW != row) {
            return self.name.clone();
        }
        let letters: String =
            components.iter().map(|component| ['x', 'y', 'z', 'w'][(component % ROW) as usize]).collect();
        match (self.words / width > ROW, letters.len() as u32) {
            (false, _) => format!("{}.{letters}", self.name),
            (true, ROW) => format!("{}[{row}]", self.name),
            (true, _) => format!("{}[{row}].{letters}", self.name),
        }
    }

    /// Turns a word as memory holds it into one as a shader does.
    pub fn widened(&self, bits: u32) -> u32 {
        match self.scalar {
            Some(Scalar::Float(2)) => Unary::HalfToFloat.evaluate(bits),
            Some(Scalar::Int(1)) => i32::from(bits as i8).cast_unsigned(),
            Some(Scalar::Int(2)) => i32::from(bits as i16).cast_unsigned(),
            _ => bits,
        }
    }
}

pub fn numbers(scalar: Option<Scalar>, words: &[u32]) -> Vec<Number> {
    let Some(scalar) = scalar else { return guess(words) };
    let number = |words: &[u32]| {
        let wide = words.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word));
        match scalar {
            Scalar::Bool => Number::Bool(wide != 0),
            Scalar::Float(8) => Number::Float(f64::from_bits(wide)),
            Scalar::Float(_) => f32::from_bits(words[0]).into(),
            Scalar::Int(8) => Number::Int(wide.cast_signed()),
            Scalar::Int(_) => Number::Int(words[0].cast_signed().into()),
            _ => Number::Uint(wide),
        }
    };
    words.chunks(if scalar.size() == 8 { 2 } else { 1 }).map(number).collect()
}

/// Small integers are denormals or NaNs as floats, and common floats are huge as integers. Zeros go with the rest.
fn guess(words: &[u32]) -> Vec<Number> {
    // The NaN that x86 makes is -2²².
    let is_integer = |&word: &u32| word != 0 && (-(1 << 21)..1 << 23).contains(&word.cast_signed());
    let has_integers = words.iter().any(is_integer);
    let number = |word: &u32| match is_integer(word) || *word == 0 && has_integers {
        true => Number::Int(word.cast_signed().into()),
        false => f32::from_bits(*word).into(),
    };
    words.iter().map(number).collect()
}
