//! Implicit conversions, constructors and initialisers.

use std::iter;

use super::{
    compiler::Compiler,
    invalid,
    syntax::Expression,
    types::{Datum, INT, Type, components},
};
use crate::{
    Numeric, Scalar,
    ir::{Result, Value, library::Number},
};

/// The cost of a conversion that GLSL forbids and NVIDIA's compiler only warns of. Any lawful call costs less.
const LENIENCY: u32 = 1000;

/// Of two operands, the one of lower rank takes the other's type.
pub fn rank(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool | Scalar::Address => 0,
        Scalar::Int(bytes) => 2 * u32::from(bytes),
        Scalar::Uint(bytes) => 2 * u32::from(bytes) + 1,
        Scalar::Float(bytes) => 20 + u32::from(bytes),
    }
}

/// How poor a match one type is for another, from 0. `None` if it cannot be converted.
pub fn conversion_cost(from: &Type, to: &Type) -> Option<u32> {
    let Some((from, to)) = from.numeric().zip(to.numeric()) else { return to.accepts(from).then_some(0) };
    let is_lawful = from.scalar == to.scalar || (from.scalar != Scalar::Bool && rank(from.scalar) < rank(to.scalar));
    let scalar_cost = if is_lawful { rank(to.scalar) - rank(from.scalar) } else { LENIENCY };
    if from.rows == to.rows && from.columns == to.columns {
        return Some(scalar_cost);
    }
    // A scalar fills a vector, and a vector loses its last components.
    let can_reshape = from.rows == 1 && to.rows == 1 && (from.columns == 1 || from.columns > to.columns);
    can_reshape.then_some(scalar_cost + 2 * LENIENCY)
}

impl<'a> Compiler<'a> {
    /// Converts a value as an assignment does. An array keeps a length that `to` leaves open.
    pub fn coerce(&mut self, datum: Datum, to: &Type) -> Result<Datum> {
        match to {
            _ if to.accepts(&datum.of) => Ok(datum),
            Type::Numeric(numeric) if conversion_cost(&datum.of, to).is_some() => {
                self.construct_numeric(*numeric, &[datum])
            }
            _ => invalid(format!("`{}` cannot be converted to `{to}`", datum.of)),
        }
    }

    /// The same shape with another type of component.
    pub fn cast(&mut self, datum: &Datum, scalar: Scalar) -> Result<Datum> {
        let numeric = numeric_of(datum)?;
        let numbers = datum.numbers.iter().map(|&number| self.builder.convert(number, scalar)).collect();
        Ok(Datum { of: Type::Numeric(Numeric { scalar, ..numeric }), numbers })
    }

    /// The word that a scalar is, as a type of one word.
    pub fn word(&mut self, datum: &Datum, scalar: Scalar) -> Result<Value> {
        match datum.numbers[..] {
            [number] if datum.of.numeric().is_some() => Ok(self.builder.convert(number, scalar).word()),
            _ => invalid(format!("`{}` stands where a scalar should", datum.of)),
        }
    }

    /// The value of a constant expression that counts something.
    pub fn count(&mut self, expression: &Expression<'a>) -> Result<u32> {
        let datum = self.evaluate(expression)?;
        let word = self.word(&datum, INT)?;
        self.builder.known(word).map_or_else(|| invalid("an expression that must be constant is not"), Ok)
    }

    /// The value that an initialiser gives a variable, which can be a list in braces.
    pub fn initial_value(&mut self, initialiser: &Expression<'a>, of: &Type) -> Result<Datum> {
        let Expression::List(items) = initialiser else {
            let datum = self.evaluate(initialiser)?;
            return self.coerce(datum, of);
        };
        let mut parts = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let part = of.element().or_else(|| Some(of.members().get(index)?.of.clone()));
            let Some(part) = part else { return invalid(format!("`{of}` is given too many values")) };
            parts.push(self.nested(|compiler| compiler.initial_value(item, &part))?);
        }
        self.construct(of, parts)
    }

    pub fn construct(&mut self, of: &Type, arguments: Vec<Datum>) -> Result<Datum> {
        let count = arguments.len();
        let (of, parts) = match (of, arguments.first()) {
            (Type::Numeric(numeric), _) => return self.construct_numeric(*numeric, &arguments),
            (Type::Opaque(_), _) => return self.combine(of, &arguments),
            (Type::Struct(structure), _) if structure.members.len() == count => {
                (of.clone(), structure.members.iter().map(|member| member.of.clone()).collect())
            }
            (Type::Array(element, length), Some(first)) if length.is_none_or(|length| length as usize == count) => {
                let element = if element.accepts(&first.of) { &first.of } else { element };
                (element.clone().array(Some(count as u32))?, vec![element.clone(); count])
            }
            _ => return invalid(format!("`{of}` cannot be made of {count} values")),
        };
        let mut numbers = Vec::with_capacity(self.afford(&of)? as usize);
        for (argument, part) in arguments.into_iter().zip(parts) {
            numbers.extend(self.coerce(argument, &part)?.numbers);
        }
        Ok(Datum { of, numbers })
    }

    fn construct_numeric(&mut self, numeric: Numeric, arguments: &[Datum]) -> Result<Datum> {
        let of = Type::Numeric(numeric);
        let wanted = components(numeric);
        let mut numbers = Vec::with_capacity(wanted);
        for argument in arguments {
            numeric_of(argument)?;
            numbers.extend(&argument.numbers);
        }
        let lone = if let [only] = arguments { only.of.numeric() } else { None };
        match lone {
            Some(given) if numeric.matrix.is_some() && (given.matrix.is_some() || given.columns == 1) => {
                numbers = self.resize_matrix(&numbers, given, numeric);
            }
            Some(given) if given.columns == 1 => {
                numbers = iter::repeat_n(self.builder.convert(numbers[0], numeric.scalar), wanted).collect();
            }
            _ if numbers.len() < wanted => return invalid(format!("`{of}` is given too few components")),
            _ => numbers.truncate(wanted),
        }
        numbers.iter_mut().for_each(|number| *number = self.builder.convert(*number, numeric.scalar));
        Ok(Datum { of, numbers })
    }

    /// A scalar goes along the diagonal. A matrix goes in the corner, with the identity round it.
    fn resize_matrix(&mut self, given: &[Number], from: Numeric, to: Numeric) -> Vec<Number> {
        let zero = self.builder.number(to.scalar, 0.0);
        let diagonal = if from.matrix.is_some() { self.builder.number(to.scalar, 1.0) } else { given[0] };
        let at = |column: u8, row: u8| {
            if column < from.columns && row < from.rows {
                return given[usize::from(column * from.rows + row)];
            }
            if column == row { diagonal } else { zero }
        };
        (0..to.columns).flat_map(|column| (0..to.rows).map(move |row| at(column, row))).collect()
    }
}

pub fn numeric_of(datum: &Datum) -> Result<Numeric> {
    datum.of.numeric().map_or_else(|| invalid(format!("`{}` stands where numbers should", datum.of)), Ok)
}
