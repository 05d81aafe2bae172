//! Functions of whole vectors and matrices.

use std::collections::HashMap;

use super::{Function, Number, VectorFunction};
use crate::ir::{Builder, Error, Result};

impl Builder {
    pub fn apply_to_vectors(&mut self, function: VectorFunction, operands: &[&[Number]]) -> Result<Vec<Number>> {
        use VectorFunction as Of;
        let unsuited = || {
            let sizes: Vec<usize> = operands.iter().map(|operand| operand.len()).collect();
            Error::Invalid(format!("it applies {function:?} to vectors of {sizes:?}"))
        };
        let size = operands.first().map_or(0, |first| first.len());
        let are_alike = |vectors: &[&[Number]]| vectors.iter().all(|vector| vector.len() == size);
        match (function, operands) {
            _ if size == 0 => Err(unsuited()),
            (Of::Refract, &[incident, normal, &[ratio]]) if normal.len() == size => {
                refract(self, incident, normal, ratio)
            }
            _ if !are_alike(operands) => Err(unsuited()),
            (Of::Dot, [x, y]) => Ok(vec![dot(self, x, y)?]),
            (Of::Length, [x]) => Ok(vec![length(self, x)?]),
            (Of::Distance, [x, y]) => {
                let difference = pairwise(self, Function::Subtract, x, y)?;
                Ok(vec![length(self, &difference)?])
            }
            (Of::Normalise, [x]) => {
                let square = dot(self, x, x)?;
                let factor = self.apply(Function::InverseSqrt, &[square])?;
                scale(self, x, factor)
            }
            (Of::Cross, [x, y]) if size == 3 => cross(self, x, y),
            (Of::Reflect, [incident, normal]) => {
                let cosine = dot(self, normal, incident)?;
                let twice = self.apply(Function::Add, &[cosine, cosine])?;
                let turn = scale(self, normal, twice)?;
                pairwise(self, Function::Subtract, incident, &turn)
            }
            (Of::FaceForward, [normal, incident, reference]) => face_forward(self, normal, incident, reference),
            (Of::Determinant, [matrix]) => {
                let mut minors = Minors::new(matrix).ok_or_else(unsuited)?;
                Ok(vec![minors.determinant(self, minors.whole())?])
            }
            (Of::Inverse, [matrix]) => Minors::new(matrix).ok_or_else(unsuited)?.inverse(self),
            (Of::Any, [x]) => Ok(vec![reduce(self, Function::Or, x)?]),
            (Of::All, [x]) => Ok(vec![reduce(self, Function::And, x)?]),
            (Of::Pack(packed), [x]) => packed.pack(self, x),
            (Of::Unpack(packed), &[&[word]]) => packed.unpack(self, word),
            _ => Err(unsuited()),
        }
    }

    /// The product of two matrices by columns, where `left` has `inner` columns and `right` has as many rows.
    pub fn multiply_matrices(&mut self, left: &[Number], right: &[Number], inner: usize) -> Result<Vec<Number>> {
        if [left, right].iter().any(|matrix| matrix.is_empty() || !matrix.len().is_multiple_of(inner)) {
            return Err(Error::Invalid("it multiplies matrices whose sizes do not match".into()));
        }
        let rows = left.len() / inner;
        let mut product = Vec::new();
        for column in right.chunks(inner) {
            for row in 0..rows {
                let row: Vec<Number> = left[row..].iter().step_by(rows).copied().collect();
                product.push(dot(self, &row, column)?);
            }
        }
        Ok(product)
    }
}

fn pairwise(builder: &mut Builder, function: Function, x: &[Number], y: &[Number]) -> Result<Vec<Number>> {
    x.iter().zip(y).map(|(&x, &y)| builder.apply(function, &[x, y])).collect()
}

fn scale(builder: &mut Builder, x: &[Number], factor: Number) -> Result<Vec<Number>> {
    x.iter().map(|&x| builder.apply(Function::Multiply, &[x, factor])).collect()
}

/// `x` is not empty.
fn reduce(builder: &mut Builder, function: Function, x: &[Number]) -> Result<Number> {
    x[1..].iter().try_fold(x[0], |total, &next| builder.apply(function, &[total, next]))
}

fn dot(builder: &mut Builder, x: &[Number], y: &[Number]) -> Result<Number> {
    let first = builder.apply(Function::Multiply, &[x[0], y[0]])?;
    x.iter().zip(y).skip(1).try_fold(first, |sum, (&x, &y)| {
        let product = builder.apply(Function::Multiply, &[x, y])?;
        builder.apply(Function::Add, &[sum, product])
    })
}

fn length(builder: &mut Builder, x: &[Number]) -> Result<Number> {
    if x.len() == 1 {
        return builder.apply(Function::Abs, x);
    }
    let square = dot(builder, x, x)?;
    builder.apply(Function::Sqrt, &[square])
}

fn cross(builder: &mut Builder, x: &[Number], y: &[Number]) -> Result<Vec<Number>> {
    let forwards = pairwise(builder, Function::Multiply, &[x[1], x[2], x[0]], &[y[2], y[0], y[1]])?;
    let backwards = pairwise(builder, Function::Multiply, &[x[2], x[0], x[1]], &[y[1], y[2], y[0]])?;
    pairwise(builder, Function::Subtract, &forwards, &backwards)
}

fn face_forward(
    builder: &mut Builder,
    normal: &[Number],
    incident: &[Number],
    reference: &[Number],
) -> Result<Vec<Number>> {
    let cosine = dot(builder, reference, incident)?;
    let is_facing = builder.apply(Function::Less, &[cosine, Number::new(cosine.scalar, Builder::ZERO)])?;
    let turn = |&component: &Number| {
        let negated = builder.apply(Function::Negate, &[component])?;
        Ok(builder.choose(is_facing.word(), component, negated))
    };
    normal.iter().map(turn).collect()
}

fn refract(builder: &mut Builder, incident: &[Number], normal: &[Number], ratio: Number) -> Result<Vec<Number>> {
    let cosine = dot(builder, normal, incident)?;
    let ratio = builder.convert(ratio, cosine.scalar);
    let [zero, one] = [0.0, 1.0].map(|number| builder.number(cosine.scalar, number));

    // Snell's law gives the squares of the sine and the cosine of the angle that leaves.
    let cosine_squared = builder.apply(Function::Multiply, &[cosine, cosine])?;
    let sine_squared = builder.apply(Function::Subtract, &[one, cosine_squared])?;
    let ratio_squared = builder.apply(Function::Multiply, &[ratio, ratio])?;
    let leaving_sine_squared = builder.apply(Function::Multiply, &[ratio_squared, sine_squared])?;
    let leaving_cosine_squared = builder.apply(Function::Subtract, &[one, leaving_sine_squared])?;
    let is_reflected = builder.apply(Function::Less, &[leaving_cosine_squared, zero])?;

    let leaving_cosine = builder.apply(Function::Sqrt, &[leaving_cosine_squared])?;
    let bend = builder.apply(Function::MultiplyAdd, &[ratio, cosine, leaving_cosine])?;
    let onwards = scale(builder, incident, ratio)?;
    let inwards = scale(builder, normal, bend)?;
    let refracted = pairwise(builder, Function::Subtract, &onwards, &inwards)?;
    Ok(refracted.into_iter().map(|component| builder.choose(is_reflected.word(), zero, component)).collect())
}

/// Some columns and as many rows of a matrix, a bit for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Minor {
    columns: u8,
    rows: u8,
}

impl Minor {
    fn without(self, column: usize, row: usize) -> Self {
        Self { columns: self.columns & !(1 << column), rows: self.rows & !(1 << row) }
    }
}

/// The determinants of a square matrix's minors, each worked out once.
struct Minors<'a> {
    matrix: &'a [Number],
    size: usize,
    known: HashMap<Minor, Number>,
}

impl<'a> Minors<'a> {
    fn new(matrix: &'a [Number]) -> Option<Self> {
        let size = (2..=4).find(|size| size * size == matrix.len())?;
        Some(Self { matrix, size, known: HashMap::new() })
    }

    fn whole(&self) -> Minor {
        let all = (1 << self.size) - 1;
        Minor { columns: all, rows: all }
    }

    /// Expands along the minor's first column.
    fn determinant(&mut self, builder: &mut Builder, minor: Minor) -> Result<Number> {
        if let Some(&known) = self.known.get(&minor) {
            return Ok(known);
        }
        let column = minor.columns.trailing_zeros() as usize;
        let rows: Vec<usize> = (0..self.size).filter(|row| minor.rows & (1 << row) != 0).collect();
        let mut total = self.matrix[column * self.size + rows[0]];
        if rows.len() == 1 {
            return Ok(total);
        }
        for (index, &row) in rows.iter().enumerate() {
            let rest = self.determinant(builder, minor.without(column, row))?;
            let term = builder.apply(Function::Multiply, &[self.matrix[column * self.size + row], rest])?;
            total = match index {
                0 => term,
                2 => builder.apply(Function::Add, &[total, term])?,
                _ => builder.apply(Function::Subtract, &[total, term])?,
            };
        }
        self.known.insert(minor, total);
        Ok(total)
    }

    fn inverse(&mut self, builder: &mut Builder) -> Result<Vec<Number>> {
        let determinant = self.determinant(builder, self.whole())?;
        let one = builder.number(determinant.scalar, 1.0);
        let reciprocal = builder.apply(Function::Divide, &[one, determinant])?;
        let factors = [reciprocal, builder.apply(Function::Negate, &[reciprocal])?];
        let mut inverse = Vec::new();
        for column in 0..self.size {
            for row in 0..self.size {
                let transposed = self.determinant(builder, self.whole().without(row, column))?;
                inverse.push(builder.apply(Function::Multiply, &[transposed, factors[(column + row) % 2]])?);
            }
        }
        Ok(inverse)
    }
}
