//! How many locations an input or an output takes.

use crate::{
    Numeric, Shape, Stage, Type,
    limits::{self, Budget},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    Out,
}

impl Direction {
    /// Whether the variables of `stage` are arrays with an element for each vertex, unless they belong to the patch.
    pub fn is_per_vertex(self, stage: Option<Stage>) -> bool {
        match self {
            Self::In => matches!(stage, Some(Stage::TessControl | Stage::TessEvaluation | Stage::Geometry)),
            Self::Out => matches!(stage, Some(Stage::TessControl | Stage::Mesh)),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct LocationRules {
    /// The outermost array has an element for each vertex, and all are at the same locations.
    pub is_per_vertex: bool,
    /// A `dvec3` or `dvec4` takes one location and not two, as in GLSL's vertex inputs.
    pub has_wide_locations: bool,
    /// Each row of a matrix takes a location, and not each column, as in HLSL.
    pub is_by_row: bool,
}

impl LocationRules {
    /// The locations that a variable takes after its first.
    pub fn further_locations(self, of: &Type) -> u32 {
        let of = match &of.shape {
            Shape::Array { element, .. } if self.is_per_vertex => element,
            _ => of,
        };
        self.count(of, &mut Budget::new(limits::LOCATIONS)).saturating_sub(1)
    }

    fn count(self, of: &Type, budget: &mut Budget) -> u32 {
        match &of.shape {
            Shape::Numeric(numeric) => self.count_numeric(*numeric),
            Shape::Array { element, length, .. } => self.count(element, budget).saturating_mul(length.unwrap_or(1)),
            Shape::Struct(members) if budget.try_spend(members.len()) => {
                members.iter().map(|member| self.count(&member.of, budget)).fold(0, u32::saturating_add)
            }
            Shape::Struct(_) | Shape::Opaque => 1,
        }
    }

    fn count_numeric(self, numeric: Numeric) -> u32 {
        let is_by_row = self.is_by_row || numeric.matrix.is_none();
        let vectors = if is_by_row { numeric.rows } else { numeric.columns };
        let components = if is_by_row { numeric.columns } else { numeric.rows };
        let takes_two = numeric.scalar.size() == 8 && components > 2 && !self.has_wide_locations;
        u32::from(vectors) * if takes_two { 2 } else { 1 }
    }
}
