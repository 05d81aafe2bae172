//! Operations across a wave or a quad. A ballot has four words, and a wave's lanes all fit in the first.

use super::{Call, Translator, boolean, signed, unsigned};
use crate::ir::{
    Binary, Builder, BuiltIn, Expression, Result, SUBGROUP_SIZE, Unary, Value,
    library::{Among, Function, Number},
};

impl Translator<'_> {
    pub(super) fn wave_operation(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        let builder = &mut self.builder;
        Ok(match call.name {
            "WaveGetLaneCount" => unsigned(&[builder.constant(SUBGROUP_SIZE)]),
            "WaveIsFirstLane" => {
                let [own, first] = [own_lane(builder), builder.first_invocation()];
                boolean(builder.binary(Binary::Equal, own, first))
            }
            "WaveActiveBallot" => unsigned(&[builder.value(Expression::Ballot(call.word()?))]),
            "WaveAnyTrue" => boolean(any(builder, call.word()?)),
            "WaveAllTrue" => boolean(all(builder, call.word()?)),
            "WaveActiveAllEqual" => {
                let own = call.number()?;
                let first = read_first(builder, own);
                let is_equal = builder.apply(Function::Equal, &[own, first])?;
                boolean(all(builder, is_equal.word()))
            }
            "WaveReadLaneFirst" => vec![read_first(builder, call.number()?)],
            "WaveReadLaneAt" => vec![builder.shuffle(call.number()?, call.word()?)],
            "WaveMatch" => unsigned(&[matching_lanes(builder, call.number()?)]),
            "WaveAllBitCount" | "WavePrefixBitCount" | "WaveMultiPrefixBitCount" => count_lanes(builder, call)?,
            "WaveActiveOp" | "WavePrefixOp" | "WaveActiveBit" | "WaveMultiPrefixOp" => vec![fold(builder, call)?],
            "QuadReadLaneAt" => {
                let number = call.number()?;
                let own = own_lane(builder);
                let first = builder.binary_with(Binary::And, own, !3);
                let lane = builder.binary(Binary::Add, first, call.word()?);
                vec![builder.shuffle(number, lane)]
            }
            "QuadOp" => vec![read_across(builder, call.number()?, call.choice(&[1, 2, 3])?)],
            "QuadVote" => {
                let mut vote = call.number()?;
                let function = call.choice(&[Function::Or, Function::And])?;
                for flipped in [1, 2] {
                    let other = read_across(builder, vote, flipped);
                    vote = builder.apply(function, &[vote, other])?;
                }
                vec![vote]
            }
            _ => return Err(call.refusal()),
        })
    }
}

fn own_lane(builder: &mut Builder) -> Value {
    builder.built_in(BuiltIn::SubgroupInvocation, 0)
}

fn any(builder: &mut Builder, condition: Value) -> Value {
    let lanes = builder.value(Expression::Ballot(condition));
    builder.binary_with(Binary::NotEqual, lanes, 0)
}

fn all(builder: &mut Builder, condition: Value) -> Value {
    let fails = builder.unary(Unary::Not, condition);
    let lanes = builder.value(Expression::Ballot(fails));
    builder.binary_with(Binary::Equal, lanes, 0)
}

fn read_first(builder: &mut Builder, number: Number) -> Number {
    let first = builder.first_invocation();
    builder.shuffle(number, first)
}

/// Reads from the lane whose index has these bits flipped.
fn read_across(builder: &mut Builder, number: Number, flipped: u32) -> Number {
    let own = own_lane(builder);
    let lane = builder.binary_with(Binary::Xor, own, flipped);
    builder.shuffle(number, lane)
}

/// The active lanes whose number has the same bits as this one's.
fn matching_lanes(builder: &mut Builder, number: Number) -> Value {
    let always = builder.constant(u32::MAX);
    let mut lanes = builder.value(Expression::Ballot(always));
    for lane in 0..SUBGROUP_SIZE {
        let invocation = builder.constant(lane);
        for &value in number.used_words() {
            let theirs = builder.value(Expression::Shuffle { value, invocation });
            let is_same = builder.binary(Binary::Equal, value, theirs);
            let kept = builder.binary_with(Binary::Or, is_same, !(1 << lane));
            lanes = builder.binary(Binary::And, lanes, kept);
        }
    }
    lanes
}

fn count_lanes(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let mut lanes = builder.value(Expression::Ballot(call.word()?));
    if call.name == "WaveMultiPrefixBitCount" {
        lanes = builder.binary(Binary::And, lanes, call.word()?);
    }
    if call.name != "WaveAllBitCount" {
        let [one, own] = [builder.constant(1), own_lane(builder)];
        let own_bit = builder.binary(Binary::ShiftLeft, one, own);
        let earlier = builder.binary(Binary::Subtract, own_bit, one);
        lanes = builder.binary(Binary::And, lanes, earlier);
    }
    Ok(unsigned(&[builder.unary(Unary::BitCount, lanes)]))
}

fn fold(builder: &mut Builder, call: &mut Call) -> Result<Number> {
    use Function::{Add, And, Max, Min, Multiply, Or, Xor};
    let mut number = call.number()?;
    let among = match call.name {
        "WavePrefixOp" => Among::Exclusive,
        "WaveMultiPrefixOp" => Among::ExclusiveIn(call.words::<4>()?[0]),
        _ => Among::All,
    };
    let function = call.choice(match call.name {
        "WaveActiveBit" => &[And, Or, Xor],
        "WaveMultiPrefixOp" => &[Add, And, Or, Xor, Multiply],
        _ => &[Add, Multiply, Min, Max],
    })?;
    if matches!(function, Min | Max) && call.choice(&[true, false])? {
        number = signed(builder, number);
    }
    builder.fold_subgroup(function, among, number)
}
