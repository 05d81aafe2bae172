//! `KHR_shader_subgroup`, and the ballots and votes that came before it.

use super::Arguments;
use crate::{
    Scalar,
    ir::{
        Binary, Builder, BuiltIn, Expression, Result, SUBGROUP_SIZE, Unary, Value,
        library::{Among, Function},
    },
    translate::glsl::{
        compiler::Compiler,
        conversions::numeric_of,
        types::{Datum, UINT},
    },
};

/// A ballot as the `uvec4` that KHR's functions use, or else as ARB's `uint64_t`.
fn ballot(bits: Value, is_vector: bool) -> Datum {
    let zero = Builder::ZERO;
    if is_vector { Datum::of_words(UINT, &[bits, zero, zero, zero]) } else { Datum::of_words(Scalar::Uint(8), &[bits]) }
}

impl Compiler<'_> {
    /// `name` is without its `gl_`. KHR's begin with `Subgroup`, and ARB's with `SubGroup`.
    pub(super) fn subgroup_variable(&mut self, name: &str) -> Option<Datum> {
        let word = match name {
            "SubgroupSize" | "SubGroupSize" => self.builder.constant(SUBGROUP_SIZE),
            "SubgroupInvocationID" | "SubGroupInvocation" => self.own_invocation(),
            "NumSubgroups" => {
                let invocations = self.builder.shader.modes.group_size.into_iter().fold(1, u32::saturating_mul);
                self.builder.constant(invocations.div_ceil(SUBGROUP_SIZE))
            }
            "SubgroupID" => {
                let index = self.builder.built_in(BuiltIn::LocalIndex, 0);
                self.builder.binary_with(Binary::UnsignedDivide, index, SUBGROUP_SIZE)
            }
            _ => {
                let relation = name.strip_prefix("Subgroup").or(name.strip_prefix("SubGroup"))?.strip_suffix("Mask")?;
                return Some(ballot(self.mask(relation)?, name.starts_with("Subgroup")));
            }
        };
        Some(Datum::of_words(UINT, &[word]))
    }

    pub(super) fn call_subgroup(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let operation = match name {
            "anyInvocation" => "Any",
            "allInvocations" => "All",
            "allInvocationsEqual" => "AllEqual",
            "readInvocation" => "Broadcast",
            "readFirstInvocation" => "BroadcastFirst",
            "ballot" => "Ballot",
            _ => name.strip_prefix("subgroup").unwrap_or_default(),
        };
        let truth = match operation {
            "Barrier" => return Ok(Some(Datum::VOID)),
            _ if operation.starts_with("MemoryBarrier") => return Ok(Some(Datum::VOID)),
            "Ballot" => {
                let truth = self.take_word(arguments, Scalar::Bool)?;
                return Ok(Some(ballot(self.builder.value(Expression::Ballot(truth)), name != "ballot")));
            }
            "Elect" => {
                let [own, first] = [self.own_invocation(), self.builder.first_invocation()];
                self.builder.binary(Binary::Equal, own, first)
            }
            "Any" => self.take_word(arguments, Scalar::Bool).map(|truth| self.holds_in_any(truth))?,
            "All" => self.take_word(arguments, Scalar::Bool).map(|truth| self.holds_in_all(truth))?,
            "AllEqual" => {
                let own = arguments.datum()?;
                let first = self.builder.first_invocation();
                let first = self.shuffled(own.clone(), first)?;
                self.are_equal(own, first).map(|is_equal| self.holds_in_all(is_equal))?
            }
            "InverseBallot" | "BallotBitExtract" => {
                let bits = self.take_words(arguments, UINT, 4)?[0];
                let place =
                    if operation == "InverseBallot" { self.own_invocation() } else { self.take_word(arguments, UINT)? };
                let shifted = self.builder.binary(Binary::UnsignedShiftRight, bits, place);
                let bit = self.builder.binary_with(Binary::And, shifted, 1);
                self.builder.binary_with(Binary::NotEqual, bit, 0)
            }
            _ if operation.starts_with("Ballot") => return self.count_ballot(operation, arguments),
            _ if ["Broadcast", "Shuffle", "Quad"].iter().any(|kind| operation.starts_with(kind)) => {
                return self.exchange(operation, arguments);
            }
            _ => return self.fold(operation, arguments),
        };
        Ok(Some(Datum::of_words(Scalar::Bool, &[truth])))
    }

    fn own_invocation(&mut self) -> Value {
        self.builder.built_in(BuiltIn::SubgroupInvocation, 0)
    }

    /// A bit for each invocation that stands in a relation, such as `Lt`, to this one.
    fn mask(&mut self, relation: &str) -> Option<Value> {
        let (shifted, is_inverted) = match relation {
            "Eq" => (1, false),
            "Ge" | "Lt" => (u32::MAX, relation == "Lt"),
            "Gt" | "Le" => (u32::MAX << 1, relation == "Le"),
            _ => return None,
        };
        let [shifted, own] = [self.builder.constant(shifted), self.own_invocation()];
        let mask = self.builder.binary(Binary::ShiftLeft, shifted, own);
        Some(if is_inverted { self.builder.unary(Unary::Not, mask) } else { mask })
    }

    fn holds_in_any(&mut self, truth: Value) -> Value {
        let bits = self.builder.value(Expression::Ballot(truth));
        self.builder.binary_with(Binary::NotEqual, bits, 0)
    }

    fn holds_in_all(&mut self, truth: Value) -> Value {
        let fails = self.builder.unary(Unary::Not, truth);
        let any_fails = self.holds_in_any(fails);
        self.builder.unary(Unary::Not, any_fails)
    }

    fn count_ballot(&mut self, operation: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let (count, mask) = match operation {
            "BallotBitCount" => (Unary::BitCount, None),
            "BallotInclusiveBitCount" => (Unary::BitCount, self.mask("Le")),
            "BallotExclusiveBitCount" => (Unary::BitCount, self.mask("Lt")),
            "BallotFindLSB" => (Unary::LowestBit, None),
            "BallotFindMSB" => (Unary::HighestBit, None),
            _ => return Ok(None),
        };
        let bits = self.take_words(arguments, UINT, 4)?[0];
        let bits = mask.map_or(bits, |mask| self.builder.binary(Binary::And, bits, mask));
        Ok(Some(Datum::of_words(UINT, &[self.builder.unary(count, bits)])))
    }

    /// The operations that give another invocation's value.
    fn exchange(&mut self, operation: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let datum = arguments.datum()?;
        let given = if arguments.rest.is_empty() { Builder::ZERO } else { self.take_word(arguments, UINT)? };
        let own = self.own_invocation();
        let builder = &mut self.builder;
        let invocation = match operation {
            "BroadcastFirst" => builder.first_invocation(),
            "Broadcast" | "Shuffle" => given,
            "ShuffleXor" => builder.binary(Binary::Xor, own, given),
            "ShuffleUp" => builder.binary(Binary::Subtract, own, given),
            "ShuffleDown" => builder.binary(Binary::Add, own, given),
            "QuadSwapHorizontal" => builder.binary_with(Binary::Xor, own, 1),
            "QuadSwapVertical" => builder.binary_with(Binary::Xor, own, 2),
            "QuadSwapDiagonal" => builder.binary_with(Binary::Xor, own, 3),
            "QuadBroadcast" => {
                let quad = builder.binary_with(Binary::And, own, !3);
                builder.binary(Binary::Add, quad, given)
            }
            _ => return Ok(None),
        };
        self.shuffled(datum, invocation).map(Some)
    }

    fn shuffled(&mut self, mut datum: Datum, invocation: Value) -> Result<Datum> {
        numeric_of(&datum)?;
        datum.numbers.iter_mut().for_each(|number| *number = self.builder.shuffle(*number, invocation));
        Ok(datum)
    }

    /// The operations that combine a value over the subgroup, such as `ExclusiveAdd`.
    fn fold(&mut self, operation: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let scope = ["Inclusive", "Exclusive", "Clustered"].into_iter().find(|scope| operation.starts_with(scope));
        let function = match &operation[scope.map_or(0, str::len)..] {
            "Add" => Function::Add,
            "Mul" => Function::Multiply,
            "Min" => Function::Min,
            "Max" => Function::Max,
            "And" => Function::And,
            "Or" => Function::Or,
            "Xor" => Function::Xor,
            _ => return Ok(None),
        };
        let mut datum = arguments.datum()?;
        numeric_of(&datum)?;
        let among = match scope {
            None => Among::All,
            Some("Inclusive") => Among::Inclusive,
            Some("Exclusive") => Among::Exclusive,
            Some(_) => Among::Cluster(self.take_constant(arguments)?),
        };
        for number in &mut datum.numbers {
            *number = self.builder.fold_subgroup(function, among, *number)?;
        }
        Ok(Some(datum))
    }
}
