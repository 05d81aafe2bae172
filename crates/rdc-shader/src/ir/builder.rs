//! Writes a shader, statement by statement.
//!
//! After a limit is passed, a builder writes no more and [`Builder::check`] fails. So front ends check only where they
//! repeat work: at each call, and in each loop whose count the shader chooses.

use std::{array, collections::HashMap, mem};

use super::{
    Array, ArrayDeclaration, Binary, Error, Expression, Label, Modes, Named, Result, Shader, Statement, Unary, Value,
    Variable, Wide,
};
use crate::{Scalar, SourceLine, Stage, limits};

pub struct Builder {
    /// Front ends fill in its declarations. Its `body` is that of the innermost open statement.
    pub shader: Shader,
    /// The shader is for a debugger, so work that only serves a name is worth doing.
    pub(crate) is_listed: bool,
    open: Vec<Open>,
    constants: HashMap<u32, Value>,
    statements: usize,
    array_words: usize,
    error: Option<Error>,
}

/// A statement that has been begun, and the statements before it.
struct Open {
    head: Head,
    before: Vec<Statement>,
}

enum Head {
    Then(Value),
    Otherwise { condition: Value, then: Vec<Statement> },
    Block { label: Label, function: Option<Box<str>> },
    Loop(Label),
}

impl Builder {
    /// The constant 0, in every shader.
    pub const ZERO: Value = Value(0);

    pub fn new(stage: Stage) -> Self {
        let shader = Shader {
            stage,
            modes: Modes::default(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            resources: Vec::new(),
            uniforms: Vec::new(),
            shared_bytes: 0,
            constants: vec![Some(0)],
            variables: Vec::new(),
            arrays: Vec::new(),
            labels: 0,
            body: Vec::new(),
            assumptions: Vec::new(),
        };
        let constants = HashMap::from([(0, Self::ZERO)]);
        Self { shader, is_listed: false, open: Vec::new(), constants, statements: 0, array_words: 0, error: None }
    }

    pub fn constant(&mut self, bits: u32) -> Value {
        *self.constants.entry(bits).or_insert_with(|| {
            self.shader.constants.push(Some(bits));
            Value(self.shader.constants.len() as u32 - 1)
        })
    }

    pub fn float(&mut self, number: f32) -> Value {
        self.constant(number.to_bits())
    }

    /// The bits of a value that is a constant.
    pub fn known(&self, value: Value) -> Option<u32> {
        *self.shader.constants.get(value.0 as usize)?
    }

    pub fn unary(&mut self, operation: Unary, operand: Value) -> Value {
        match self.known(operand) {
            Some(word) => self.constant(operation.evaluate(word)),
            None => self.value(Expression::Unary(operation, operand)),
        }
    }

    pub fn binary(&mut self, operation: Binary, left: Value, right: Value) -> Value {
        match (operation, self.known(left), self.known(right)) {
            (_, Some(left), Some(right)) => self.constant(operation.evaluate(left, right)),
            (Binary::Add, Some(0), _) | (Binary::Multiply, Some(1), _) => right,
            (Binary::Add, _, Some(0)) | (Binary::Multiply, _, Some(1)) => left,
            _ => self.value(Expression::Binary(operation, left, right)),
        }
    }

    /// As [`binary`](Self::binary), with a constant on the right.
    pub fn binary_with(&mut self, operation: Binary, left: Value, right: u32) -> Value {
        let right = self.constant(right);
        self.binary(operation, left, right)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        match self.known(condition) {
            Some(0) => otherwise,
            Some(u32::MAX) => then,
            _ if then == otherwise => then,
            _ => self.value(Expression::Select { condition, then, otherwise }),
        }
    }

    pub fn wide(&mut self, operation: Wide, left: [Value; 2], right: [Value; 2]) -> [Value; 2] {
        let known = |[low, high]: [Value; 2]| Some(u64::from(self.known(high)?) << 32 | u64::from(self.known(low)?));
        let Some((left, right)) = known(left).zip(known(right)) else {
            return self.values(Expression::Wide(operation, left, right));
        };
        let bits = operation.evaluate(left, right);
        [self.constant(bits as u32), self.constant((bits >> 32) as u32)]
    }

    /// Adds an expression, and gives its first result.
    pub fn value(&mut self, expression: Expression) -> Value {
        let [first] = self.values(expression);
        first
    }

    /// Adds an expression, and gives its first `N` results. Any that it lacks are zero.
    pub fn values<const N: usize>(&mut self, expression: Expression) -> [Value; N] {
        let first = self.shader.constants.len() as u32;
        let results = expression.results();
        if !self.push(Statement::Let { first: Value(first), expression }) {
            return [Self::ZERO; N];
        }
        self.shader.constants.extend((0..results).map(|_| None));
        array::from_fn(|index| if (index as u32) < results { Value(first + index as u32) } else { Self::ZERO })
    }

    /// Adds an expression for what it does.
    pub fn effect(&mut self, expression: Expression) {
        self.values::<0>(expression);
    }

    pub fn variable(&mut self, name: impl Into<String>) -> Variable {
        if self.spend() {
            self.shader.variables.push(name.into());
        }
        Variable(self.shader.variables.len().saturating_sub(1) as u32)
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        self.value(Expression::Get(variable))
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        self.effect(Expression::Set(variable, value));
    }

    pub fn array(&mut self, declaration: ArrayDeclaration) -> Array {
        if declaration.constant.is_none() {
            self.array_words = self.array_words.saturating_add(declaration.words as usize);
        }
        if self.array_words > limits::PRIVATE_WORDS {
            self.fail("words in its local arrays", limits::PRIVATE_WORDS);
        }
        self.shader.arrays.push(declaration);
        Array(self.shader.arrays.len() as u32 - 1)
    }

    pub fn begin_if(&mut self, condition: Value) {
        self.begin(Head::Then(condition));
    }

    /// Does nothing unless the innermost open statement is the first half of an `if`.
    pub fn begin_else(&mut self) {
        if let Some(Open { head, .. }) = self.open.last_mut()
            && let Head::Then(condition) = *head
        {
            *head = Head::Otherwise { condition, then: mem::take(&mut self.shader.body) };
        }
    }

    pub fn begin_block(&mut self) -> Label {
        let label = self.label();
        self.begin(Head::Block { label, function: None });
        label
    }

    /// Begins the block of an inlined call.
    pub fn begin_function(&mut self, name: &str) -> Label {
        let label = self.label();
        self.begin(Head::Block { label, function: Some(name.into()) });
        label
    }

    pub fn begin_loop(&mut self) -> Label {
        let label = self.label();
        self.begin(Head::Loop(label));
        label
    }

    /// Ends the innermost open statement.
    pub fn end(&mut self) {
        let Some(Open { head, before }) = self.open.pop() else { return };
        let body = mem::replace(&mut self.shader.body, before);
        self.push(match head {
            Head::Then(condition) => Statement::If { condition, then: body, otherwise: Vec::new() },
            Head::Otherwise { condition, then } => Statement::If { condition, then, otherwise: body },
            Head::Block { label, function } => Statement::Block { label, function, body },
            Head::Loop(label) => Statement::Loop { label, body },
        });
    }

    pub fn break_to(&mut self, label: Label) {
        self.push(Statement::Break(label));
    }

    pub fn break_if(&mut self, condition: Value, label: Label) {
        self.begin_if(condition);
        self.break_to(label);
        self.end();
    }

    pub fn line(&mut self, line: SourceLine) {
        self.push(Statement::Line(line));
    }

    pub fn name(&mut self, name: impl Into<String>, scalar: Scalar, words: Vec<Value>) {
        self.push(Statement::Name(Box::new(Named { name: name.into(), scalar, words })));
    }

    /// Shows a debugger what a keyword such as `if` went by.
    pub(crate) fn name_outcome(&mut self, keyword: &str, scalar: Scalar, word: Value) {
        if self.is_listed {
            self.name(keyword, scalar, vec![word]);
        }
    }

    /// Fails once a limit has been passed.
    pub fn check(&self) -> Result<()> {
        self.error.clone().map_or(Ok(()), Err)
    }

    pub fn finish(self) -> Result<Shader> {
        self.check()?;
        if !self.open.is_empty() {
            return Err(Error::Invalid("it ends inside a block".into()));
        }
        Ok(self.shader)
    }

    fn label(&mut self) -> Label {
        self.shader.labels += 1;
        Label(self.shader.labels - 1)
    }

    fn begin(&mut self, head: Head) {
        if self.open.len() >= limits::NESTING {
            self.fail("levels of nested blocks", limits::NESTING);
        }
        self.open.push(Open { head, before: mem::take(&mut self.shader.body) });
    }

    /// Gives false if the statement was dropped, as all are after an error.
    fn push(&mut self, statement: Statement) -> bool {
        let has_room = self.spend();
        if has_room {
            self.shader.body.push(statement);
        }
        has_room
    }

    fn spend(&mut self) -> bool {
        self.statements += 1;
        if self.statements > limits::STATEMENTS {
            self.fail("statements once its calls are inlined", limits::STATEMENTS);
        }
        self.error.is_none()
    }

    fn fail(&mut self, what: &'static str, limit: usize) {
        self.error.get_or_insert(Error::TooLarge { what, limit });
    }
}
