//! The constant expressions of preprocessor conditions, initialisers, array lengths and layout qualifiers.

use super::{
    cursor::{Cursor, split_commas},
    lexer::{Token, is_name},
    literal::Literal,
    operations,
    scope::{Base, Scope},
    value::{Primitive, Value, Vector},
};
use crate::{Numeric, limits};

pub fn evaluate(tokens: &[Token], scope: &Scope) -> Value {
    let mut parser = Parser { cursor: Cursor::new(tokens), scope };
    let value = parser.conditional(0);
    value.filter(|_| parser.cursor.is_empty()).unwrap_or_default()
}

/// The value that an initialiser gives a variable of `base`, with so many array `dimensions`.
pub fn initialise(tokens: &[Token], base: &Base, dimensions: usize, scope: &Scope) -> Value {
    let mut cursor = Cursor::new(tokens);
    if !cursor.eat("{") {
        return convert(evaluate(tokens, scope), base);
    }
    // The list may end in a comma.
    let items = split_commas(cursor.take_until("}")).into_iter().filter(|item| !item.is_empty());
    match base {
        _ if dimensions > 0 => {
            Value::aggregate(None, items.map(|item| initialise(item, base, dimensions - 1, scope)).collect())
        }
        Base::Struct(structure) => {
            let fields = items.zip(&structure.fields);
            let parts = fields.map(|(item, field)| initialise(item, &field.base, field.lengths.len(), scope));
            Value::aggregate(Some(structure.clone()), parts.collect())
        }
        _ => construct(base, items.map(|item| evaluate(item, scope)).collect()),
    }
}

/// GLSL's implicit conversion, as of the `2` in `const float x = 2`.
fn convert(value: Value, base: &Base) -> Value {
    match (&value, base) {
        (Value::Vector(vector), Base::Numeric(numeric)) => {
            Primitive::of(numeric.scalar).and_then(|primitive| vector.to(primitive)).into()
        }
        _ => value,
    }
}

fn construct(base: &Base, arguments: Vec<Value>) -> Value {
    match base {
        Base::Numeric(numeric) if numeric.matrix.is_some() => Value::of_length(numeric.columns.into()),
        Base::Numeric(numeric) => construct_vector(*numeric, &arguments).into(),
        Base::Struct(structure) => {
            let parts = arguments.into_iter().zip(&structure.fields).map(|(value, field)| convert(value, &field.base));
            Value::aggregate(Some(structure.clone()), parts.collect())
        }
        Base::Opaque(_) => Value::Unknown,
    }
}

/// A lone scalar fills every component. Otherwise the arguments' components are taken in order.
fn construct_vector(numeric: Numeric, arguments: &[Value]) -> Option<Vector> {
    let arguments: Vec<_> = arguments.iter().map(Value::vector).collect::<Option<_>>()?;
    let given: Vec<_> = arguments.iter().flat_map(|argument| &argument.components).copied().collect();
    let length = usize::from(numeric.columns);
    let components = if let [only] = given[..] { vec![only; length] } else { given.get(..length)?.to_vec() };
    Vector::new(Primitive::of(numeric.scalar)?, components)
}

/// Each method gives `None` if the tokens are no expression.
struct Parser<'t, 'a> {
    cursor: Cursor<'t, 'a>,
    scope: &'t Scope,
}

impl Parser<'_, '_> {
    fn conditional(&mut self, depth: usize) -> Option<Value> {
        let condition = self.binary(0, depth)?;
        if !self.cursor.eat("?") {
            return Some(condition);
        }
        let if_true = self.ended_by(":", depth)?;
        let if_false = self.conditional(depth + 1)?;
        let (chosen, other) = match condition.truth() {
            Some(true) => (if_true, if_false),
            Some(false) => (if_false, if_true),
            None => return Some(Value::Unknown),
        };
        Some(match chosen.vector().zip(other.vector()) {
            Some((chosen, other)) => chosen.to(chosen.primitive.max(other.primitive)).into(),
            None => chosen,
        })
    }

    /// Reads a nested expression, and the token that must follow it.
    fn ended_by(&mut self, end: &str, depth: usize) -> Option<Value> {
        let value = self.conditional(depth + 1)?;
        self.cursor.eat(end).then_some(value)
    }

    /// Takes only the operators whose precedence is above `floor`.
    fn binary(&mut self, floor: u8, depth: usize) -> Option<Value> {
        let mut left = self.unary(depth)?;
        while let Some(precedence) = operations::precedence(self.cursor.peek())
            && precedence > floor
        {
            let operator = self.cursor.take();
            let right = self.binary(precedence, depth + 1)?;
            left = operations::binary(operator, &left, &right).into();
        }
        Some(left)
    }

    fn unary(&mut self, depth: usize) -> Option<Value> {
        if depth >= limits::DEPTH {
            return None;
        }
        let operand = match self.cursor.take() {
            operator @ ("+" | "-" | "~" | "!") => {
                return Some(operations::unary(operator, &self.unary(depth + 1)?).into());
            }
            "(" => self.ended_by(")", depth)?,
            "true" => Value::scalar(Primitive::Bool, 1.0),
            "false" => Value::scalar(Primitive::Bool, 0.0),
            name if is_name(name) => self.named(name, depth)?,
            literal => parse_number(literal)?,
        };
        self.selections(operand, depth)
    }

    /// Takes each `[index]`, `.field` and `.length()` after an operand.
    fn selections(&mut self, mut value: Value, depth: usize) -> Option<Value> {
        loop {
            let selected = if self.cursor.eat("[") {
                value.element(&self.ended_by("]", depth)?)
            } else if !self.cursor.eat(".") {
                return Some(value);
            } else if self.cursor.peek_second() == "(" {
                let is_length = self.cursor.take() == "length" && self.arguments(depth)?.is_empty();
                value.length().filter(|_| is_length).map(|length| Value::scalar(Primitive::Int, length.into()))
            } else {
                value.select(self.cursor.take())
            };
            value = selected.unwrap_or_default();
        }
    }

    /// Reads what begins with a name: a variable, a constructor or a call.
    fn named(&mut self, name: &str, depth: usize) -> Option<Value> {
        if let Some(variable) = self.scope.variable(name) {
            return Some(variable.clone());
        }
        let Some(base) = self.scope.named_type(name) else {
            let is_call = self.cursor.peek() == "(";
            return Some(if is_call { operations::call(name, &self.arguments(depth)?).into() } else { Value::Unknown });
        };
        let is_array = self.cursor.peek() == "[";
        while self.cursor.eat("[") {
            self.cursor.take_until("]");
        }
        let arguments = self.arguments(depth)?;
        if is_array {
            return Some(Value::aggregate(None, arguments.into_iter().map(|value| convert(value, &base)).collect()));
        }
        Some(construct(&base, arguments))
    }

    fn arguments(&mut self, depth: usize) -> Option<Vec<Value>> {
        let mut arguments = Vec::new();
        if !self.cursor.eat("(") {
            return None;
        }
        while !self.cursor.eat(")") {
            arguments.push(self.conditional(depth + 1)?);
            self.cursor.eat(",");
        }
        Some(arguments)
    }
}

fn parse_number(token: &str) -> Option<Value> {
    Some(match Literal::parse(token)? {
        Literal::Integer { scalar, bits } => Value::scalar(Primitive::of(scalar)?, bits as f64),
        Literal::Real { scalar, value } => Value::scalar(Primitive::of(scalar)?, value),
    })
}
