//! The values of GLSL's constant expressions.

use std::rc::Rc;

use super::scope::Struct;
use crate::{Scalar, limits};

/// In the order of GLSL's implicit conversions: of two operands, the lesser takes the type of the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Primitive {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

impl Primitive {
    /// `None` for the scalars that extensions add.
    pub fn of(scalar: Scalar) -> Option<Self> {
        Some(match scalar {
            Scalar::Bool => Self::Bool,
            Scalar::Int(4) => Self::Int,
            Scalar::Uint(4) => Self::Uint,
            Scalar::Float(4) => Self::Float,
            Scalar::Float(8) => Self::Double,
            _ => return None,
        })
    }

    pub fn is_whole(self) -> bool {
        self < Self::Float
    }

    /// `value` as this type holds it. An `f64` holds every one of them exactly.
    fn hold(self, value: f64) -> f64 {
        match self {
            Self::Bool => f64::from(value != 0.0),
            Self::Int => f64::from(value as i64 as i32),
            Self::Uint => f64::from(value as i64 as u32),
            Self::Float => f64::from(value as f32),
            Self::Double => value,
        }
    }
}

/// A scalar or a vector.
#[derive(Clone)]
pub struct Vector {
    pub primitive: Primitive,
    pub components: Vec<f64>,
}

impl Vector {
    /// `None` if a component is infinite or not a number, which is how a result that GLSL leaves undefined is given.
    pub fn new(primitive: Primitive, components: impl IntoIterator<Item = f64>) -> Option<Self> {
        let components = components.into_iter().map(|value| value.is_finite().then(|| primitive.hold(value)));
        Some(Self { primitive, components: components.collect::<Option<_>>()? })
    }

    pub fn to(&self, primitive: Primitive) -> Option<Self> {
        Self::new(primitive, self.components.iter().copied())
    }

    pub fn scalar(&self) -> Option<f64> {
        if let [only] = self.components[..] { Some(only) } else { None }
    }

    /// Applies `function` to each component of `operands`, in their common type. A scalar stands for every component.
    /// The result has that type too, unless `result` names another.
    pub fn combine<const N: usize>(
        operands: [&Self; N],
        result: Option<Primitive>,
        function: impl Fn([f64; N]) -> f64,
    ) -> Option<Self> {
        let common = operands.iter().map(|operand| operand.primitive).max()?.max(Primitive::Int);
        let length = operands.iter().map(|operand| operand.components.len()).max()?;
        if operands.iter().any(|operand| ![1, length].contains(&operand.components.len())) {
            return None;
        }
        let at = |index: usize| operands.map(|it| common.hold(it.components[index % it.components.len()]));
        Self::new(result.unwrap_or(common), (0..length).map(at).map(function))
    }

    /// Takes the `zyx` of `v.zyx`.
    fn swizzle(&self, letters: &str) -> Option<Self> {
        let component = |letter| {
            let index = ["xyzw", "rgba", "stpq"].iter().find_map(|set| set.find::<char>(letter))?;
            self.components.get(index).copied()
        };
        let components: Vec<_> = letters.chars().map(component).collect::<Option<_>>()?;
        (1..=4).contains(&components.len()).then_some(Self { primitive: self.primitive, components })
    }
}

#[derive(Clone, Default)]
pub enum Value {
    /// It is the driver's to choose, or is not constant, or is of a kind that we do not work out.
    #[default]
    Unknown,
    Vector(Vector),
    Aggregate(Rc<Aggregate>),
}

/// An array or a structure.
pub struct Aggregate {
    /// `None` for an array.
    structure: Option<Rc<Struct>>,
    length: u32,
    /// It is empty if only the length is known.
    parts: Vec<Value>,
    depth: usize,
}

impl From<Option<Vector>> for Value {
    fn from(vector: Option<Vector>) -> Self {
        vector.map_or(Self::Unknown, Self::Vector)
    }
}

impl Value {
    pub fn scalar(primitive: Primitive, value: f64) -> Self {
        Vector::new(primitive, [value]).into()
    }

    pub fn aggregate(structure: Option<Rc<Struct>>, parts: Vec<Self>) -> Self {
        let depth_of = |part: &Self| if let Self::Aggregate(inner) = part { inner.depth } else { 0 };
        let depth = parts.iter().map(depth_of).max().unwrap_or(0) + 1;
        if depth > limits::DEPTH {
            return Self::Unknown;
        }
        Self::Aggregate(Rc::new(Aggregate { structure, length: parts.len() as u32, parts, depth }))
    }

    /// An array, vector or matrix of which only `length()` is known.
    pub fn of_length(length: u32) -> Self {
        Self::Aggregate(Rc::new(Aggregate { structure: None, length, parts: Vec::new(), depth: 1 }))
    }

    pub fn vector(&self) -> Option<&Vector> {
        if let Self::Vector(vector) = self { Some(vector) } else { None }
    }

    /// `None` unless it is an integer that is not negative.
    pub fn unsigned(&self) -> Option<u32> {
        let value = self.vector().filter(|vector| vector.primitive.is_whole())?.scalar()?;
        (value >= 0.0).then_some(value as u32)
    }

    pub fn truth(&self) -> Option<bool> {
        Some(self.vector()?.scalar()? != 0.0)
    }

    pub fn length(&self) -> Option<u32> {
        match self {
            Self::Unknown => None,
            Self::Vector(vector) => Some(vector.components.len() as u32),
            Self::Aggregate(aggregate) => Some(aggregate.length),
        }
    }

    pub fn element(&self, index: &Self) -> Option<Self> {
        let index = index.unsigned()? as usize;
        match self {
            Self::Unknown => None,
            Self::Vector(vector) => Some(Self::scalar(vector.primitive, *vector.components.get(index)?)),
            Self::Aggregate(aggregate) => aggregate.parts.get(index).cloned(),
        }
    }

    /// A structure's field, or a vector's components.
    pub fn select(&self, name: &str) -> Option<Self> {
        match self {
            Self::Unknown => None,
            Self::Vector(vector) => vector.swizzle(name).map(Self::Vector),
            Self::Aggregate(aggregate) => {
                let mut fields = aggregate.structure.as_ref()?.fields.iter().take(limits::CONSTANT_FIELDS);
                aggregate.parts.get(fields.position(|field| field.name == name)?).cloned()
            }
        }
    }
}
