//! One attribute of a file's vertices, and what other tools can take it for.

use rdc_core::format::Value;

use crate::mesh::values::{self, Values};

/// A normal of 8 bits a component is this near to unit length. What is further is encoded in some other way.
const NORMAL_TOLERANCE: f32 = 0.05;

pub struct Stream {
    pub name: String,
    /// How the draw stores it.
    pub type_name: String,
    pub components: usize,
    /// `components` for each vertex. All are finite.
    pub numbers: Vec<f32>,
    /// Some values were out of range, NaN or infinite, and are 0.
    pub has_gaps: bool,
    /// Some integers or doubles have no equal among 32-bit floats.
    pub is_rounded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Normal,
    TextureCoordinate,
    Colour,
}

impl Stream {
    pub fn new(name: String, type_name: String, components: usize) -> Self {
        Self { name, type_name, components, numbers: Vec::new(), has_gaps: false, is_rounded: false }
    }

    /// `None` is a vertex that lies past the end of the buffer.
    pub fn push(&mut self, vertex: Option<Values>) {
        self.has_gaps |= vertex.is_none();
        for &value in &vertex.unwrap_or_default()[..self.components] {
            let number = values::to_f32(value);
            let is_changed =
                value.is_some_and(|it| !matches!(it, Value::Normalised { .. }) && it.as_f64() != f64::from(number));
            self.has_gaps |= !number.is_finite();
            self.is_rounded |= number.is_finite() && is_changed;
            self.numbers.push(if number.is_finite() { number } else { 0.0 });
        }
    }

    pub fn vertices(&self) -> impl Iterator<Item = &[f32]> {
        self.numbers.chunks(self.components)
    }

    /// What its name suggests, if its values bear that out.
    pub fn meaning(&self) -> Option<Meaning> {
        let name = self.name.to_ascii_lowercase();
        let is_called = |words: &[&str]| words.iter().any(|word| name.contains(word));
        match self.components {
            2 if is_called(&["uv", "tex"]) => Some(Meaning::TextureCoordinate),
            3 | 4 if is_called(&["norm", "nrm"]) && self.has_unit_length(NORMAL_TOLERANCE) => Some(Meaning::Normal),
            3 | 4 if is_called(&["col", "tint"]) && self.numbers.iter().all(|it| (0.0..=1.0).contains(it)) => {
                Some(Meaning::Colour)
            }
            _ => None,
        }
    }

    /// Whether each vertex's x, y and z are within `tolerance` of a unit vector.
    pub fn has_unit_length(&self, tolerance: f32) -> bool {
        self.vertices().all(|vertex| (length(vertex) - 1.0).abs() <= tolerance)
    }

    /// Each vertex's x, y and z, scaled to unit length.
    pub fn normalised(&self) -> Vec<f32> {
        self.vertices().flat_map(|vertex| [0, 1, 2].map(|axis| vertex[axis] / length(vertex))).collect()
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let name = &self.name;
        let gaps = self.has_gaps.then(|| format!("Where {name} is out of range, NaN or infinite, the file has 0."));
        let rounded = self.is_rounded.then(|| format!("{name} is rounded to 32-bit floats. CSV has it exactly."));
        gaps.into_iter().chain(rounded)
    }
}

fn length(vertex: &[f32]) -> f32 {
    vertex.iter().take(3).map(|value| value * value).sum::<f32>().sqrt()
}
