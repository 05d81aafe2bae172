//! What is known of each value: its definition, its kind, and for an offset, the index that it comes from.

use std::collections::{BTreeMap, HashMap};

use super::{spelling, text::Kind};
use crate::{
    Scalar,
    ir::{Binary, Builder, Expression, Handle, Shader, Statement, Unary, Value, Variable},
};

/// The steps of arithmetic that are looked through to find an index.
const ADDRESS_STEPS: usize = 8;
/// An index that is capped at more than this is only being kept from wrapping.
const LEAST_GUARD: u32 = 1 << 20;

pub struct Facts<'a> {
    pub shader: &'a Shader,
    /// By the first value of each.
    definitions: HashMap<Value, Expression>,
    kinds: HashMap<Value, Kind>,
    /// Each variable that is set, and its kind unless only zeros and ones are stored in it.
    pub variables: BTreeMap<Variable, Option<Kind>>,
}

/// `index * stride + constant`, in bytes.
#[derive(Clone, Copy)]
pub struct Address {
    pub index: Option<Value>,
    pub stride: u32,
    pub constant: u32,
}

/// Visits every expression, with its first value.
pub fn walk(body: &[Statement], visit: &mut dyn FnMut(Value, &Expression)) {
    for statement in body {
        match statement {
            Statement::Let { first, expression } => visit(*first, expression),
            Statement::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|side| walk(side, visit)),
            Statement::Block { body, .. } | Statement::Loop { body, .. } => walk(body, visit),
            Statement::Break(_) | Statement::Line(_) | Statement::Name(_) => {}
        }
    }
}

pub fn results(first: Value, expression: &Expression) -> impl Iterator<Item = Value> + use<> {
    (first.0..first.0 + expression.results()).map(Value)
}

impl<'a> Facts<'a> {
    pub fn of(shader: &'a Shader, body: &[Statement]) -> Self {
        let mut definitions = HashMap::new();
        walk(body, &mut |first, expression| {
            if expression.results() > 0 {
                definitions.insert(first, expression.clone());
            }
        });
        Self { shader, definitions, kinds: HashMap::new(), variables: BTreeMap::new() }
    }

    pub fn constant(&self, value: Value) -> Option<u32> {
        *self.shader.constants.get(value.0 as usize)?
    }

    pub fn definition(&self, value: Value) -> Option<&Expression> {
        self.definitions.get(&value)
    }

    pub fn kind(&self, value: Value) -> Kind {
        self.kinds.get(&value).copied().unwrap_or(Kind::Any)
    }

    /// What a debugger shows a value as.
    pub fn scalar(&self, value: Value) -> Scalar {
        self.constant(value).map_or(self.kind(value), Kind::of_constant).scalar()
    }

    pub fn variable_kind(&self, variable: Variable) -> Kind {
        self.variables.get(&variable).copied().flatten().unwrap_or(Kind::Any)
    }

    /// The values that are printed for an expression: an offset stands for its index.
    pub fn operands(&self, expression: &Expression) -> Vec<Value> {
        if let Some(condition) = self.retested(expression) {
            return vec![condition];
        }
        let mut expression = expression.clone();
        if let Expression::Load { offset, .. } | Expression::Store { offset, .. } | Expression::Atomic { offset, .. } =
            &mut expression
        {
            *offset = self.address(*offset).index.unwrap_or(Builder::ZERO);
        }
        let mut operands = Vec::new();
        expression.visit_operands(&mut |value| operands.push(*value));
        operands
    }

    /// The condition in `(condition ? 1 : 0) != 0`, which is how DXIL keeps a bool in an integer.
    pub fn retested(&self, expression: &Expression) -> Option<Value> {
        let Expression::Binary(Binary::NotEqual, integer, Builder::ZERO) = *expression else { return None };
        let Expression::Select { condition, then, otherwise: Builder::ZERO } = *self.definition(integer)? else {
            return None;
        };
        self.constant(then).map(|_| condition)
    }

    pub fn address(&self, offset: Value) -> Address {
        if let Some(constant) = self.constant(offset) {
            return Address { index: None, stride: 0, constant };
        }
        let (mut index, mut stride, mut constant) = (offset, 1_u32, 0_u32);
        for _ in 0..ADDRESS_STEPS {
            let Some(&Expression::Binary(operation, left, right)) = self.definition(index) else { break };
            match (operation, self.constant(right)) {
                (Binary::Add, Some(added)) => constant = constant.wrapping_add(added.wrapping_mul(stride)),
                (Binary::Multiply, Some(factor)) => stride = stride.wrapping_mul(factor),
                (Binary::ShiftLeft, Some(count)) => stride = stride.wrapping_shl(count),
                (Binary::UnsignedMin, Some(LEAST_GUARD..)) => {}
                _ => break,
            }
            index = left;
        }
        Address { index: Some(index), stride, constant }
    }

    /// A second pass gives each read of a variable the kind of all that is stored in it.
    pub fn infer_kinds(&mut self, body: &[Statement]) {
        for _ in 0..2 {
            walk(body, &mut |first, expression| {
                if let Expression::Set(variable, value) = *expression {
                    let stored = self.stated_kind(value);
                    let known = self.variables.entry(variable).or_default();
                    *known = common(*known, stored);
                }
                let kind = self.result_kind(expression);
                self.kinds.extend(results(first, expression).map(|value| (value, kind)));
            });
        }
    }

    /// All zeros and all ones suit any kind.
    fn stated_kind(&self, value: Value) -> Option<Kind> {
        match self.constant(value) {
            Some(0 | u32::MAX) => None,
            Some(bits) => Some(Kind::of_constant(bits)),
            None => Some(self.kind(value)),
        }
    }

    pub fn is_bool(&self, value: Value) -> bool {
        self.stated_kind(value).is_none_or(|kind| kind == Kind::Bool)
    }

    pub fn texel_kind(&self, texture: Handle) -> Kind {
        self.shader.resources[texture.resource as usize].texture.map_or(Kind::Any, |it| scalar_kind(it.scalar))
    }

    fn result_kind(&self, expression: &Expression) -> Kind {
        match *expression {
            Expression::Unary(Unary::Not, x) if self.is_bool(x) => Kind::Bool,
            Expression::Unary(operation, _) => spelling::unary(operation).result,
            Expression::Binary(Binary::And | Binary::Or | Binary::Xor, x, y) if self.is_bool(x) && self.is_bool(y) => {
                Kind::Bool
            }
            Expression::Binary(Binary::And, x, y) if self.is_bool(x) || self.is_bool(y) => {
                self.stated_kind(if self.is_bool(x) { y } else { x }).unwrap_or(Kind::Any)
            }
            Expression::Binary(operation, x, y) => match spelling::binary(operation).result {
                Kind::Any => self.integer_kind(x, y),
                kind => kind,
            },
            Expression::Select { then, otherwise, .. } => {
                common(self.stated_kind(then), self.stated_kind(otherwise)).unwrap_or(Kind::Any)
            }
            Expression::Get(variable) => self.variable_kind(variable),
            Expression::Input { slot, .. } => scalar_kind(self.shader.inputs[slot as usize].scalar),
            Expression::Sample(ref sample) if sample.reference.is_none() => self.texel_kind(sample.texture),
            Expression::Fetch(ref texel) => self.texel_kind(texel.texture),
            Expression::Sample(_) | Expression::LevelOfDetail(_) => Kind::Float,
            Expression::Interpolate { .. } | Expression::Derivative { .. } => Kind::Float,
            Expression::BufferSize(_) | Expression::TextureSize { .. } | Expression::Ballot(_) => Kind::Uint,
            Expression::Shuffle { value, .. } => self.kind(value),
            Expression::IsHelper => Kind::Bool,
            _ => Kind::Any,
        }
    }

    /// The kind that an operation works in, if it is the same with a sign and without.
    pub fn integer_kind(&self, x: Value, y: Value) -> Kind {
        if [x, y].iter().any(|&operand| self.kind(operand) == Kind::Uint) { Kind::Uint } else { Kind::Int }
    }
}

fn common(first: Option<Kind>, second: Option<Kind>) -> Option<Kind> {
    match first.zip(second) {
        None => first.or(second),
        Some((first, second)) if first == second => Some(first),
        Some((Kind::Int | Kind::Uint, Kind::Int | Kind::Uint)) => first,
        Some(_) => Some(Kind::Any),
    }
}

pub fn scalar_kind(scalar: Scalar) -> Kind {
    match scalar {
        Scalar::Bool => Kind::Bool,
        Scalar::Float(_) => Kind::Float,
        Scalar::Int(_) => Kind::Int,
        _ => Kind::Uint,
    }
}
