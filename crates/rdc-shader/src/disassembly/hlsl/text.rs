//! The text of an expression, and what must be known of it to put it in another.

use crate::Scalar;

/// What a word is taken as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Float,
    Int,
    Uint,
    Bool,
    /// Bits that serve as whatever they are used for.
    Any,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Bool => "bool",
            Self::Any => "auto",
        }
    }

    /// Bits of no one kind are most often floats.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Float | Self::Any => Scalar::Float(4),
            Self::Int => Scalar::Int(4),
            Self::Uint => Scalar::Uint(4),
            Self::Bool => Scalar::Bool,
        }
    }

    /// A constant is taken for a float if it would be one of an ordinary size.
    pub fn of_constant(bits: u32) -> Self {
        let magnitude = f32::from_bits(bits).abs();
        if (1e-20..1e20).contains(&magnitude) || magnitude.is_infinite() { Self::Float } else { Self::Int }
    }
}

/// How tightly an operator binds, as in C.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    LogicalOr,
    LogicalAnd,
    /// Few readers know the order of these, so each is bracketed among others.
    Bitwise,
    Comparison,
    Sum,
    Product,
    Prefix,
    Primary,
}

#[derive(Clone)]
pub struct Text {
    pub text: String,
    pub precedence: Precedence,
    /// The condition that holds when this one does not, where that needs no `!`.
    pub opposite: Option<Box<Self>>,
    /// The two sides, if it is a product of components or a sum of such products.
    factors: Option<Box<[Swizzle; 2]>>,
}

#[derive(Clone)]
struct Swizzle {
    vector: String,
    letters: String,
}

impl Text {
    fn new(text: String, precedence: Precedence) -> Self {
        Self { text, precedence, opposite: None, factors: None }
    }

    pub fn primary(text: impl Into<String>) -> Self {
        Self::new(text.into(), Precedence::Primary)
    }

    pub fn call(function: &str, arguments: &[Self]) -> Self {
        let arguments: Vec<&str> = arguments.iter().map(|argument| argument.text.as_str()).collect();
        Self::primary(format!("{function}({})", arguments.join(", ")))
    }

    pub fn prefix(operator: &str, operand: &Self) -> Self {
        Self::new(format!("{operator}{}", operand.inside(Precedence::Primary)), Precedence::Prefix)
    }

    pub fn opposite(condition: &Self) -> Self {
        let opposite = condition.opposite.as_deref().cloned().unwrap_or_else(|| Self::prefix("!", condition));
        Self { opposite: Some(Box::new(Self::new(condition.text.clone(), condition.precedence))), ..opposite }
    }

    /// No order holds of NaN, so for floats only `==` and `!=` are each other's opposites.
    pub fn comparison(left: &Self, operator: &str, right: &Self, kind: Kind) -> Self {
        let opposite = match operator {
            "==" => Some("!="),
            "!=" => Some("=="),
            _ if kind == Kind::Float => None,
            "<" => Some(">="),
            "<=" => Some(">"),
            ">" => Some("<="),
            _ => Some("<"),
        };
        let spell = |operator| Self::infix(left, operator, Precedence::Comparison, right);
        Self { opposite: opposite.map(spell).map(Box::new), ..spell(operator) }
    }

    pub fn infix(left: &Self, operator: &str, precedence: Precedence, right: &Self) -> Self {
        let least = if precedence == Precedence::Bitwise { Precedence::Prefix } else { precedence };
        let right =
            if right.precedence == precedence { right.inside(Precedence::Primary) } else { right.inside(least) };
        Self::new(format!("{} {operator} {right}", left.inside(least)), precedence)
    }

    /// A product of floats, which a sum can make part of a [`dot`](Self::dot).
    pub fn product(left: &Self, right: &Self) -> Self {
        let swizzle = |(vector, letter): (&str, &str)| Swizzle { vector: vector.into(), letters: letter.into() };
        let factors = left.component().zip(right.component()).map(|(left, right)| Box::new([left, right].map(swizzle)));
        Self { factors, ..Self::infix(left, "*", Precedence::Product, right) }
    }

    /// The sum of two texts, if both multiply components of the same two vectors.
    pub fn dot(left: &Self, right: &Self) -> Option<Self> {
        let mut factors = left.factors.clone()?;
        let mut added = right.factors.clone()?;
        if factors[0].vector != added[0].vector {
            added.reverse();
        }
        for (own, added) in factors.iter_mut().zip(*added) {
            if own.vector != added.vector || own.letters.len() + added.letters.len() > LETTERS.len() {
                return None;
            }
            own.letters += &added.letters;
        }
        // Compilers add each product on either side.
        let mut pairs: Vec<_> = factors[0].letters.chars().zip(factors[1].letters.chars()).collect();
        pairs.sort_by_key(|&(letter, _)| "xyzw".find(letter));
        (factors[0].letters, factors[1].letters) = pairs.into_iter().unzip();
        let arguments = factors.each_ref().map(|it| Self::primary(format!("{}.{}", it.vector, it.letters)));
        Some(Self { factors: Some(factors), ..Self::call("dot", &arguments) })
    }

    pub fn conditional(condition: &Self, then: &Self, otherwise: &Self) -> Self {
        let [condition, then] = [condition, then].map(|operand| operand.inside(Precedence::LogicalOr));
        Self::new(format!("{condition} ? {then} : {}", otherwise.text), Precedence::Conditional)
    }

    /// A vector of components, as a swizzle if they are all of one variable.
    pub fn vector(kind: Kind, components: &[Self]) -> Self {
        let swizzles: Option<Vec<_>> = components.iter().map(Self::component).collect();
        match (components, swizzles.as_deref()) {
            ([only], _) => only.clone(),
            (_, Some(all @ [(base, _), ..])) if all.iter().all(|(other, _)| other == base) => {
                Self::primary(format!("{base}.{}", all.iter().map(|&(_, letter)| letter).collect::<String>()))
            }
            _ => Self::call(&format!("{}{}", kind.name(), components.len()), components),
        }
    }

    fn component(&self) -> Option<(&str, &str)> {
        let parts = self.text.rsplit_once('.').filter(|_| self.precedence == Precedence::Primary);
        parts.filter(|(_, letter)| LETTERS.contains(letter))
    }

    pub fn constant(bits: u32, kind: Kind) -> Self {
        let float = f32::from_bits(bits);
        let text = match kind {
            Kind::Any => return Self::constant(bits, Kind::of_constant(bits)),
            Kind::Bool => (bits != 0).to_string(),
            Kind::Float if float.is_nan() => format!("asfloat({bits:#x})"),
            Kind::Float => format!("{float:?}"),
            Kind::Int if bits.cast_signed().unsigned_abs() < 1 << 16 => bits.cast_signed().to_string(),
            _ if bits < u16::MAX.into() => bits.to_string(),
            _ => format!("{bits:#x}"),
        };
        let precedence = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Primary };
        Self::new(text, precedence)
    }

    /// The same bits, taken as another kind.
    pub fn cast(self, from: Kind, to: Kind) -> Self {
        match (from, to) {
            _ if from == to => self,
            (Kind::Any, _) | (_, Kind::Any | Kind::Bool) => self,
            (Kind::Bool, _) => Self::conditional(&self, &Self::constant(u32::MAX, to), &Self::constant(0, to)),
            (Kind::Float, _) | (_, Kind::Float) => Self::call(&format!("as{}", to.name()), &[self]),
            _ => Self::call(to.name(), &[self]),
        }
    }

    /// With brackets, if it binds less tightly than `least`.
    pub fn inside(&self, least: Precedence) -> String {
        if self.precedence < least { format!("({})", self.text) } else { self.text.clone() }
    }
}

pub const LETTERS: [&str; 4] = ["x", "y", "z", "w"];
