//! The functions that only work out numbers.

use super::Arguments;
use crate::{
    Scalar,
    ir::{
        Result,
        library::{Function, Packed, VectorFunction},
    },
    translate::glsl::{
        compiler::Compiler,
        conversions::numeric_of,
        operators::Domain,
        types::{Datum, FLOAT, INT, Type, UINT},
    },
};

const DOUBLE: Scalar = Scalar::Float(8);

/// How a function of the language is done by the library.
#[derive(Clone, Copy)]
enum Form {
    /// For each component, with all operands of one type.
    Each(Function, Domain),
    /// For each component. The operands after so many are counts, and keep their types.
    Counted(Function, usize),
    Whole(VectorFunction, Domain),
    /// The bits of one type, as another.
    Bits {
        from: Scalar,
        to: Scalar,
    },
}

fn form(name: &str) -> Option<Form> {
    let real = |function| Form::Each(function, Domain::Real);
    let any = |function| Form::Each(function, Domain::Any);
    let geometric = |function| Form::Whole(function, Domain::Real);
    let unpack = |packed| Form::Whole(VectorFunction::Unpack(packed), Domain::Any);
    let bits = |from, to| Form::Bits { from, to };
    Some(match name {
        "radians" => real(Function::Radians),
        "degrees" => real(Function::Degrees),
        "sin" => real(Function::Sin),
        "cos" => real(Function::Cos),
        "tan" => real(Function::Tan),
        "asin" => real(Function::Asin),
        "acos" => real(Function::Acos),
        "atan" => real(Function::Atan),
        "sinh" => real(Function::Sinh),
        "cosh" => real(Function::Cosh),
        "tanh" => real(Function::Tanh),
        "asinh" => real(Function::Asinh),
        "acosh" => real(Function::Acosh),
        "atanh" => real(Function::Atanh),
        "pow" => real(Function::Pow),
        "exp" => real(Function::Exp),
        "log" => real(Function::Log),
        "exp2" => real(Function::Exp2),
        "log2" => real(Function::Log2),
        "sqrt" => real(Function::Sqrt),
        "inversesqrt" => real(Function::InverseSqrt),
        "floor" => real(Function::Floor),
        "ceil" => real(Function::Ceil),
        "trunc" | "truncate" => real(Function::Truncate),
        "round" | "roundEven" => real(Function::RoundEven),
        "fract" => real(Function::Fract),
        "mod" => real(Function::Modulo),
        "mix" => real(Function::Mix),
        "step" => real(Function::Step),
        "smoothstep" => real(Function::SmoothStep),
        "isnan" => real(Function::IsNan),
        "isinf" => real(Function::IsInfinite),
        "fma" => real(Function::MultiplyAdd),
        "matrixCompMult" => real(Function::Multiply),
        "abs" => any(Function::Abs),
        "sign" => any(Function::Sign),
        "min" => any(Function::Min),
        "max" => any(Function::Max),
        "clamp" => any(Function::Clamp),
        "lessThan" => any(Function::Less),
        "lessThanEqual" => any(Function::LessOrEqual),
        "greaterThan" => any(Function::Greater),
        "greaterThanEqual" => any(Function::GreaterOrEqual),
        "equal" => any(Function::Equal),
        "notEqual" => any(Function::NotEqual),
        "not" => any(Function::Not),
        "bitCount" => any(Function::BitCount),
        "findLSB" => any(Function::LowestBit),
        "findMSB" => any(Function::HighestBit),
        "bitfieldReverse" => any(Function::BitReverse),
        "ldexp" => Form::Counted(Function::Ldexp, 1),
        "bitfieldExtract" => Form::Counted(Function::ExtractBits, 1),
        "bitfieldInsert" => Form::Counted(Function::InsertBits, 2),
        "length" => geometric(VectorFunction::Length),
        "distance" => geometric(VectorFunction::Distance),
        "dot" => geometric(VectorFunction::Dot),
        "cross" => geometric(VectorFunction::Cross),
        "normalize" => geometric(VectorFunction::Normalise),
        "faceforward" => geometric(VectorFunction::FaceForward),
        "reflect" => geometric(VectorFunction::Reflect),
        "refract" => geometric(VectorFunction::Refract),
        "determinant" => geometric(VectorFunction::Determinant),
        "inverse" => geometric(VectorFunction::Inverse),
        "any" => Form::Whole(VectorFunction::Any, Domain::Any),
        "all" => Form::Whole(VectorFunction::All, Domain::Any),
        "packUnorm4x8" => geometric(VectorFunction::Pack(Packed::Unorm4x8)),
        "packSnorm4x8" => geometric(VectorFunction::Pack(Packed::Snorm4x8)),
        "packUnorm2x16" => geometric(VectorFunction::Pack(Packed::Unorm2x16)),
        "packSnorm2x16" => geometric(VectorFunction::Pack(Packed::Snorm2x16)),
        "packHalf2x16" => geometric(VectorFunction::Pack(Packed::Half2x16)),
        "unpackUnorm4x8" => unpack(Packed::Unorm4x8),
        "unpackSnorm4x8" => unpack(Packed::Snorm4x8),
        "unpackUnorm2x16" => unpack(Packed::Unorm2x16),
        "unpackSnorm2x16" => unpack(Packed::Snorm2x16),
        "unpackHalf2x16" => unpack(Packed::Half2x16),
        "floatBitsToInt" => bits(FLOAT, INT),
        "floatBitsToUint" => bits(FLOAT, UINT),
        "intBitsToFloat" => bits(INT, FLOAT),
        "uintBitsToFloat" => bits(UINT, FLOAT),
        "doubleBitsToInt64" => bits(DOUBLE, Scalar::Int(8)),
        "doubleBitsToUint64" => bits(DOUBLE, Scalar::Uint(8)),
        "int64BitsToDouble" => bits(Scalar::Int(8), DOUBLE),
        "uint64BitsToDouble" => bits(Scalar::Uint(8), DOUBLE),
        "packDouble2x32" => bits(UINT, DOUBLE),
        "unpackDouble2x32" => bits(DOUBLE, UINT),
        "packInt2x32" => bits(INT, Scalar::Int(8)),
        "unpackInt2x32" => bits(Scalar::Int(8), INT),
        "packUint2x32" => bits(UINT, Scalar::Uint(8)),
        "unpackUint2x32" => bits(Scalar::Uint(8), UINT),
        "packFloat2x16" => bits(Scalar::Float(2), UINT),
        "unpackFloat2x16" => bits(UINT, Scalar::Float(2)),
        _ => return None,
    })
}

/// Whether a built-in function does nothing but give a result that follows from its arguments.
pub fn is_arithmetic(name: &str) -> bool {
    form(name).is_some()
}

/// Whether a built-in function writes one of its arguments, which can be a local.
pub fn is_output(name: &str, parameter: usize) -> bool {
    match name {
        "modf" | "frexp" => parameter == 1,
        "uaddCarry" | "usubBorrow" | "umulExtended" | "imulExtended" => parameter >= 2,
        _ => false,
    }
}

impl Compiler<'_> {
    pub(super) fn call_arithmetic(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let last = arguments.rest.last().and_then(|argument| argument.datum.of.numeric());
        Ok(Some(match name {
            "atan" if arguments.rest.len() == 2 => self.apply(Form::Each(Function::Atan2, Domain::Real), arguments)?,
            "mix" if last.is_some_and(|last| last.scalar == Scalar::Bool) => {
                let [otherwise, then] = [arguments.datum()?, arguments.datum()?];
                self.choose(&arguments.next()?.datum, then, otherwise)?
            }
            "transpose" => transpose(arguments)?,
            "outerProduct" => self.outer_product(arguments)?,
            "modf" | "frexp" => self.split_real(name, arguments)?,
            "uaddCarry" | "usubBorrow" => self.with_carry(name == "uaddCarry", arguments)?,
            "umulExtended" => self.multiply_extended(UINT, arguments)?,
            "imulExtended" => self.multiply_extended(INT, arguments)?,
            // The specification lets noise be zero.
            "noise1" | "noise2" | "noise3" | "noise4" => {
                arguments.next()?;
                let components = name.bytes().last().map_or(1, |digit| digit - b'0');
                Datum::vector(vec![self.builder.number(FLOAT, 0.0); components.into()])
            }
            _ => return form(name).map(|form| self.apply(form, arguments)).transpose(),
        }))
    }

    fn apply(&mut self, form: Form, arguments: &mut Arguments) -> Result<Datum> {
        let mut operands = arguments.all();
        let result = match (form, &mut operands[..]) {
            (Form::Each(function, domain), operands) => {
                self.unify(operands, domain)?;
                return self.componentwise(function, operands);
            }
            (Form::Counted(function, values), operands) if operands.len() > values => {
                self.unify(&mut operands[..values], Domain::Any)?;
                return self.componentwise(function, operands);
            }
            (Form::Whole(function, domain), operands) => {
                self.unify(operands, domain)?;
                operands.iter().try_for_each(|operand| numeric_of(operand).map(drop))?;
                let vectors: Vec<_> = operands.iter().map(|operand| &operand.numbers[..]).collect();
                let numbers = self.builder.apply_to_vectors(function, &vectors)?;
                if let (VectorFunction::Inverse, [matrix]) = (function, operands) {
                    return Ok(Datum { of: matrix.of.clone(), numbers });
                }
                numbers
            }
            (Form::Bits { from, to }, [operand]) => {
                let operand = self.cast(operand, from)?;
                self.builder.reinterpret(&operand.numbers, to)?
            }
            _ => return arguments.mismatch(),
        };
        if (1..=4).contains(&result.len()) { Ok(Datum::vector(result)) } else { arguments.mismatch() }
    }

    fn outer_product(&mut self, arguments: &mut Arguments) -> Result<Datum> {
        let mut operands = [arguments.datum()?, arguments.datum()?];
        self.unify(&mut operands, Domain::Real)?;
        let [column, row] = [numeric_of(&operands[0])?, numeric_of(&operands[1])?];
        if [column, row].iter().any(|vector| vector.rows > 1 || vector.columns == 1) {
            return arguments.mismatch();
        }
        let numbers = self.builder.multiply_matrices(&operands[0].numbers, &operands[1].numbers, 1)?;
        Ok(Datum { of: Type::matrix(column.scalar, row.columns, column.columns), numbers })
    }

    /// `modf` or `frexp`.
    fn split_real(&mut self, name: &str, arguments: &mut Arguments) -> Result<Datum> {
        let mut operand = [arguments.datum()?];
        self.unify(&mut operand, Domain::Real)?;
        let output =
            self.componentwise(if name == "modf" { Function::Truncate } else { Function::Exponent }, &operand)?;
        self.write_back(arguments.next()?, output.clone())?;
        if name == "frexp" {
            return self.componentwise(Function::Significand, &operand);
        }
        let [whole] = operand;
        self.binary("-", whole, output)
    }

    /// `uaddCarry` or `usubBorrow`.
    fn with_carry(&mut self, is_sum: bool, arguments: &mut Arguments) -> Result<Datum> {
        let left = self.cast(&arguments.next()?.datum, UINT)?;
        let right = self.cast(&arguments.next()?.datum, UINT)?;
        let result = self.binary(if is_sum { "+" } else { "-" }, left.clone(), right.clone())?;
        let has_wrapped = self.binary("<", if is_sum { result.clone() } else { left }, right)?;
        let carry = self.cast(&has_wrapped, UINT)?;
        self.write_back(arguments.next()?, carry)?;
        Ok(result)
    }

    fn multiply_extended(&mut self, scalar: Scalar, arguments: &mut Arguments) -> Result<Datum> {
        let operands = [self.cast(&arguments.next()?.datum, scalar)?, self.cast(&arguments.next()?.datum, scalar)?];
        for function in [Function::MultiplyHigh, Function::Multiply] {
            let half = self.componentwise(function, &operands)?;
            self.write_back(arguments.next()?, half)?;
        }
        Ok(Datum::VOID)
    }
}

fn transpose(arguments: &mut Arguments) -> Result<Datum> {
    let matrix = &arguments.next()?.datum;
    let Some(of) = matrix.of.numeric().filter(|of| of.matrix.is_some()) else { return arguments.mismatch() };
    let rows = usize::from(of.rows);
    let numbers = (0..rows).flat_map(|row| matrix.numbers.iter().skip(row).step_by(rows)).copied().collect();
    Ok(Datum { of: Type::matrix(of.scalar, of.rows, of.columns), numbers })
}
