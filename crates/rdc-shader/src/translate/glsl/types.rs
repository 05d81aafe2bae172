//! GLSL's types, and the values of its expressions.

use std::{fmt, rc::Rc};

use super::within;
use crate::{
    Matrix, Numeric, Scalar,
    glsl::{
        qualifiers::Qualifiers,
        scope::{Base, Field, Length, Struct},
    },
    ir::{Result, Value, library::Number},
    limits, names,
};

pub const INT: Scalar = Scalar::Int(4);
pub const UINT: Scalar = Scalar::Uint(4);
pub const FLOAT: Scalar = Scalar::Float(4);
/// What an opaque value is held as: the constant index of its resource, then its element or its offset.
pub const HANDLE: Scalar = Scalar::Address;

#[derive(Clone, PartialEq)]
pub enum Type {
    Void,
    Numeric(Numeric),
    /// The length is missing where a buffer, a primitive or an initialiser gives it.
    Array(Rc<Self>, Option<u32>),
    Struct(Rc<Structure>),
    /// A sampler, an image, an atomic counter or a subroutine, by its type's name.
    Opaque(Rc<str>),
}

/// A structure, or the members of a block.
pub struct Structure {
    pub members: Vec<Member>,
    /// As the inspector lays it out.
    pub declared: Rc<Struct>,
    words: u32,
    depth: usize,
    has_opaque: bool,
}

pub struct Member {
    pub name: String,
    pub of: Type,
    pub qualifiers: Qualifiers,
}

/// A scalar, vector, matrix or opaque part of a variable.
pub struct Leaf {
    /// As GL lists it.
    pub name: String,
    pub of: Type,
    /// Those of the arrays that it is in, outermost first.
    pub lengths: Vec<u32>,
}

/// Each of a stage's sources defines a structure that they share.
impl PartialEq for Structure {
    fn eq(&self, other: &Self) -> bool {
        self.declared.name == other.declared.name && self.words == other.words
    }
}

impl Type {
    pub fn vector(scalar: Scalar, components: usize) -> Self {
        Self::Numeric(Numeric::vector(scalar, components as u8))
    }

    pub fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Self {
        Self::Numeric(Numeric { scalar, rows, columns, matrix: Some(Matrix::default()) })
    }

    pub fn array(self, length: Option<u32>) -> Result<Self> {
        within(self.depth() + 1, limits::DEPTH, "levels in a type")?;
        Ok(Self::Array(self.into(), length))
    }

    pub fn structure(name: &str, members: Vec<Member>) -> Result<Self> {
        let types = || members.iter().map(|member| &member.of);
        let depth = types().map(Self::depth).max().unwrap_or(0) + 1;
        within(depth, limits::DEPTH, "levels in a type")?;
        let words = types().map(Self::words).fold(0, u32::saturating_add);
        let has_opaque = types().any(Self::has_opaque);
        let declared = Struct::new(name, members.iter().map(Member::field).collect()).into();
        Ok(Self::Struct(Structure { members, declared, words, depth, has_opaque }.into()))
    }

    pub fn numeric(&self) -> Option<Numeric> {
        if let Self::Numeric(numeric) = self { Some(*numeric) } else { None }
    }

    pub fn members(&self) -> &[Member] {
        if let Self::Struct(structure) = self { &structure.members } else { &[] }
    }

    /// What an index selects: an element, a column or a component.
    pub fn element(&self) -> Option<Self> {
        match self {
            Self::Array(element, _) => Some(Self::clone(element)),
            Self::Numeric(numeric) => Some(Self::vector(numeric.scalar, numeric.rows.into())),
            _ => None,
        }
    }

    /// How many of [`element`](Self::element) it has.
    pub fn length(&self) -> Option<u32> {
        match self {
            Self::Array(_, length) => *length,
            Self::Numeric(numeric) => Some(numeric.columns.into()),
            _ => None,
        }
    }

    /// The type without its array dimensions.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(element, _) = self { element.innermost() } else { self }
    }

    /// The same array dimensions, round another type.
    pub fn with_innermost(&self, innermost: &Self) -> Self {
        let Self::Array(element, length) = self else { return innermost.clone() };
        Self::Array(element.with_innermost(innermost).into(), *length)
    }

    /// The length of each of its array dimensions, outermost first. One that is open counts as 1.
    pub fn lengths(&self) -> Vec<u32> {
        let Self::Array(element, length) = self else { return Vec::new() };
        [vec![length.unwrap_or(1)], element.lengths()].concat()
    }

    /// Its size when tightly packed. An array with no length counts one element.
    pub fn words(&self) -> u32 {
        match self {
            Self::Void => 0,
            Self::Numeric(numeric) => components(*numeric) as u32 * words_of(numeric.scalar),
            Self::Array(element, length) => element.words().saturating_mul(length.unwrap_or(1)),
            Self::Struct(structure) => structure.words,
            Self::Opaque(_) => words_of(HANDLE),
        }
    }

    pub fn has_opaque(&self) -> bool {
        match self.innermost() {
            Self::Struct(structure) => structure.has_opaque,
            other => matches!(other, Self::Opaque(_)),
        }
    }

    /// Whether it is `other`, but for lengths that it leaves open.
    pub fn accepts(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(own, length), Self::Array(element, given)) => {
                (length.is_none() || length == given) && own.accepts(element)
            }
            _ => self == other,
        }
    }

    /// Appends the leaves of a variable, in the order of its words.
    pub fn collect_leaves(&self, name: &str, lengths: &[u32], leaves: &mut Vec<Leaf>) {
        let name = names::truncated(name);
        match self {
            Self::Array(element, length) => {
                let length = length.unwrap_or(1);
                let lengths = [lengths, &[length]].concat();
                (0..length).for_each(|index| element.collect_leaves(&format!("{name}[{index}]"), &lengths, leaves));
            }
            Self::Struct(structure) => {
                for member in &structure.members {
                    member.of.collect_leaves(&format!("{name}.{}", member.name), lengths, leaves);
                }
            }
            _ => leaves.push(Leaf { name: name.into(), of: self.clone(), lengths: lengths.to_vec() }),
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::Array(element, _) => element.depth() + 1,
            Self::Struct(structure) => structure.depth,
            _ => 0,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => out.write_str("void"),
            Self::Numeric(numeric) => out.write_str(&numeric.glsl_name()),
            Self::Array(element, length) => {
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                out.write_str(&names::array(&element.to_string(), &length))
            }
            Self::Struct(structure) => out.write_str(&structure.declared.name),
            Self::Opaque(name) => out.write_str(name),
        }
    }
}

impl Member {
    fn field(&self) -> Field {
        let mut lengths = Vec::new();
        let mut of = &self.of;
        while let Type::Array(element, length) = of {
            lengths.push(length.map_or(Length::Open, Length::Fixed));
            of = element;
        }
        let base = match of {
            Type::Numeric(numeric) => Base::Numeric(*numeric),
            Type::Struct(structure) => Base::Struct(structure.declared.clone()),
            other => Base::Opaque(other.to_string().into()),
        };
        Field::new(&self.name, base, lengths, &self.qualifiers)
    }
}

pub fn components(numeric: Numeric) -> usize {
    usize::from(numeric.rows) * usize::from(numeric.columns)
}

pub fn words_of(scalar: Scalar) -> u32 {
    scalar.size().div_ceil(4)
}

/// The value of an expression.
#[derive(Clone)]
pub struct Datum {
    pub of: Type,
    /// Every scalar in it, in order. A matrix has its columns one after another.
    pub numbers: Vec<Number>,
}

impl Datum {
    pub const VOID: Self = Self { of: Type::Void, numbers: Vec::new() };

    /// A scalar or a vector, from one to four numbers of one type.
    pub fn vector(numbers: Vec<Number>) -> Self {
        let of = numbers.first().map_or(Type::Void, |first| Type::vector(first.scalar, numbers.len()));
        Self { of, numbers }
    }

    /// A scalar or a vector whose components are a word each.
    pub fn of_words(scalar: Scalar, words: &[Value]) -> Self {
        Self::vector(words.iter().map(|&word| Number::new(scalar, word)).collect())
    }

    pub fn words(&self) -> impl Iterator<Item = Value> {
        self.numbers.iter().flat_map(Number::used_words).copied()
    }
}
