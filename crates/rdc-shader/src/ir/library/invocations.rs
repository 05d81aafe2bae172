//! What an invocation knows of its place: built-ins, its subgroup, and the samples of its pixel.

use super::{Among, Function, Number};
use crate::{
    Scalar,
    ir::{
        Array, ArrayDeclaration, Binary, Builder, BuiltIn, Error, Expression, Interpolation, Result, SUBGROUP_SIZE,
        Slot, Unary, Value,
    },
};

/// The standard patterns of 1, 2, 4, 8 and 16 samples, in sixteenths of a pixel. Each starts at its count.
#[rustfmt::skip]
pub const SAMPLE_POSITIONS: [[u8; 2]; 32] = [
    [8, 8],
    [8, 8],
    [12, 12], [4, 4],
    [6, 2], [14, 6], [2, 10], [10, 14],
    [9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1],
    [9, 9], [7, 5], [5, 10], [12, 7], [3, 6], [10, 13], [13, 11], [11, 3],
    [6, 14], [8, 1], [4, 2], [2, 12], [0, 8], [15, 4], [14, 15], [1, 0],
];

impl Builder {
    /// An input that is a built-in, which is declared at its first use.
    pub fn built_in(&mut self, built_in: BuiltIn, component: u32) -> Value {
        let inputs = &mut self.shader.inputs;
        let declared = inputs.iter().position(|slot| slot.built_in == Some(built_in) && slot.component == component);
        let slot = declared.unwrap_or_else(|| {
            inputs.push(built_in_slot(built_in, component));
            inputs.len() - 1
        });
        self.value(Expression::Input { slot: slot as u32, vertex: None })
    }

    /// Combines a number over a subgroup, by `Add`, `Multiply`, `Min`, `Max`, `And`, `Or` or `Xor`.
    pub fn fold_subgroup(&mut self, function: Function, among: Among, number: Number) -> Result<Number> {
        let identity = identity(self, function, number.scalar)?;
        let size = match among {
            Among::Cluster(size) if size.is_power_of_two() => size.min(SUBGROUP_SIZE),
            Among::Cluster(size) => return Err(Error::Invalid(format!("it has clusters of {size} invocations"))),
            _ => SUBGROUP_SIZE,
        };
        let own = self.built_in(BuiltIn::SubgroupInvocation, 0);
        let mut members = active_in_cluster(self, own, size);
        if let Among::ExclusiveIn(mask) = among {
            members = self.binary(Binary::And, members, mask);
        }
        let ones = self.constant(u32::MAX);
        let from_own = self.binary(Binary::ShiftLeft, ones, own);
        let before_own = self.unary(Unary::Not, from_own);
        let earlier = self.binary(Binary::And, members, before_own);
        let previous = self.unary(Unary::HighestBit, earlier);

        // Inactive invocations compute nothing, so each links to an active one, and every step doubles the links' reach.
        let mut total = number;
        let mut link = previous;
        for _ in 0..size.ilog2() {
            let is_first = self.binary_with(Binary::SignedLess, link, 0);
            let before = self.shuffle(total, link);
            let combined = self.apply(function, &[before, total])?;
            total = self.choose(is_first, total, combined);
            let further = self.value(Expression::Shuffle { value: link, invocation: link });
            link = self.select(is_first, link, further);
        }
        Ok(match among {
            Among::Inclusive => total,
            Among::Exclusive | Among::ExclusiveIn(_) => {
                let is_first = self.binary_with(Binary::SignedLess, previous, 0);
                let before = self.shuffle(total, previous);
                self.choose(is_first, identity, before)
            }
            Among::All | Among::Cluster(_) => {
                let last = self.unary(Unary::HighestBit, members);
                self.shuffle(total, last)
            }
        })
    }

    /// A number as another invocation of the subgroup has it.
    pub fn shuffle(&mut self, number: Number, invocation: Value) -> Number {
        let words = number.words.map(|value| match self.known(value) {
            Some(_) => value,
            None => self.value(Expression::Shuffle { value, invocation }),
        });
        Number { words, ..number }
    }

    /// The lowest active invocation of the subgroup.
    pub fn first_invocation(&mut self) -> Value {
        let active = active(self);
        self.unary(Unary::LowestBit, active)
    }

    /// The standard place of a sample, from the corner of a pixel with so many, as floats. One that the pixel lacks is
    /// at its centre.
    pub fn sample_position(&mut self, samples: Value, sample: Value) -> [Value; 2] {
        let array = sample_table(self);
        let is_present = self.binary(Binary::UnsignedLess, sample, samples);
        let place = self.binary(Binary::Add, samples, sample);
        let entry = self.binary(Binary::And, is_present, place);
        let first = self.binary_with(Binary::Multiply, entry, 2);
        [0, 1].map(|axis| {
            let index = self.binary_with(Binary::Add, first, axis);
            self.value(Expression::Element { array, index })
        })
    }
}

fn built_in_slot(built_in: BuiltIn, component: u32) -> Slot {
    use BuiltIn::*;
    let scalar = match built_in {
        IsIndexed | IsFrontFacing => Scalar::Bool,
        Position | PointSize | ClipDistance | CullDistance | OuterLevels | InnerLevels | TessCoordinate
        | FragmentCoordinate | PointCoordinate | SamplePosition | Barycentrics | LastColour | DepthRange => {
            Scalar::Float(4)
        }
        _ => Scalar::Uint(4),
    };
    Slot {
        built_in: Some(built_in),
        interpolation: if scalar == Scalar::Float(4) { Interpolation::Perspective } else { Interpolation::Flat },
        is_patch: matches!(built_in, OuterLevels | InnerLevels),
        ..Slot::new(format!("{built_in:?}"), scalar, component)
    }
}

/// What leaves any number as it is.
fn identity(builder: &mut Builder, function: Function, scalar: Scalar) -> Result<Number> {
    Ok(match function {
        Function::Add | Function::Or | Function::Xor => builder.number(scalar, 0.0),
        Function::Multiply => builder.number(scalar, 1.0),
        Function::Min => builder.number(scalar, f64::INFINITY),
        Function::Max => builder.number(scalar, f64::NEG_INFINITY),
        Function::And => builder.literal(scalar, u64::MAX),
        _ => return Err(Error::Invalid(format!("it combines a subgroup by {function:?}"))),
    })
}

fn active(builder: &mut Builder) -> Value {
    let always = builder.constant(u32::MAX);
    builder.value(Expression::Ballot(always))
}

/// A bit for each active invocation in the same run of `size` as `own`.
fn active_in_cluster(builder: &mut Builder, own: Value, size: u32) -> Value {
    let active = active(builder);
    if size == SUBGROUP_SIZE {
        return active;
    }
    let start = builder.binary_with(Binary::And, own, !(size - 1));
    let first_cluster = builder.constant((1 << size) - 1);
    let cluster = builder.binary(Binary::ShiftLeft, first_cluster, start);
    builder.binary(Binary::And, active, cluster)
}

/// [`SAMPLE_POSITIONS`] as floats, declared at its first use.
fn sample_table(builder: &mut Builder) -> Array {
    let sixteenths = SAMPLE_POSITIONS.as_flattened();
    let table = ArrayDeclaration {
        name: "sample_positions".into(),
        words: sixteenths.len() as u32,
        constant: Some(sixteenths.iter().map(|&count| (f32::from(count) / 16.0).to_bits()).collect()),
    };
    let declared = builder.shader.arrays.iter().position(|array| *array == table);
    declared.map_or_else(|| builder.array(table), |index| Array(index as u32))
}
