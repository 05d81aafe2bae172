//! Random programs, with nested control flow, variables, arrays and loads.

use fastrand::Rng;
use rdc_shader::{
    Stage,
    ir::{Array, ArrayDeclaration, Binary, Binary::*, Label, Shader, Unary, Variable},
};

use super::*;

const INTEGER_OPERATIONS: [Binary; 20] = [
    Add,
    Add,
    Add,
    Subtract,
    Multiply,
    UnsignedDivide,
    SignedRemainder,
    UnsignedRemainder,
    SignedMin,
    UnsignedMax,
    And,
    Or,
    Xor,
    ShiftLeft,
    SignedShiftRight,
    Equal,
    NotEqual,
    UnsignedLess,
    SignedLessOrEqual,
    SignedMultiplyHigh,
];
const FLOAT_OPERATIONS: [Binary; 7] =
    [FloatAdd, FloatAdd, FloatAdd, FloatSubtract, FloatMultiply, FloatMultiply, FloatMax];

struct Writer {
    random: Rng,
    builder: Builder,
    /// Those that can be used.
    values: Vec<Value>,
    variables: Vec<Variable>,
    arrays: Vec<Array>,
    labels: Vec<Label>,
    memory: Memory,
}

fn shader(seed: u64) -> Shader {
    let mut builder = Builder::new(Stage::Vertex);
    let memory = buffer(&mut builder, Kind::Constants, Builder::ZERO);
    let values = vec![input(&mut builder), input(&mut builder)];
    let variables = (0..4).map(|_| builder.variable("")).collect();
    let arrays = [None, None, Some(vec![3, 1, 4, 1, 5])];
    let arrays =
        arrays.map(|constant| builder.array(ArrayDeclaration { name: String::new(), words: 5, constant })).into();
    output(&mut builder, Builder::ZERO);
    let mut writer =
        Writer { random: Rng::with_seed(seed), builder, values, variables, arrays, labels: Vec::new(), memory };
    (0..4).for_each(|_| writer.statements(4));
    for variable in writer.variables.clone() {
        let value = writer.builder.get(variable);
        output(&mut writer.builder, value);
    }
    writer.builder.finish().unwrap()
}

impl Writer {
    fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
        items[random.usize(..items.len())]
    }

    fn operand(&mut self) -> Value {
        match self.random.u8(..8) {
            0 | 1 => self.builder.constant(Self::pick(&mut self.random, &[0, 1, 2, 3, 4, 7, u32::MAX])),
            2..5 => self.builder.get(Self::pick(&mut self.random, &self.variables)),
            5 => self.values[self.values.len() - 1],
            _ => Self::pick(&mut self.random, &self.values),
        }
    }

    fn small(&mut self, bits: u32) -> Value {
        let operand = self.operand();
        self.builder.binary_with(And, operand, bits)
    }

    fn condition(&mut self) -> Value {
        let (left, right) = (self.small(3), self.small(3));
        self.builder.binary(Self::pick(&mut self.random, &[Equal, NotEqual, UnsignedLess]), left, right)
    }

    /// It is never NaN, whose bits are not defined.
    fn float(&mut self, depth: u32) -> Value {
        if depth == 0 || self.random.u8(..6) == 0 {
            let integer = self.small(63);
            let float = self.builder.unary(Unary::SignedToFloat, integer);
            return self.builder.binary_with(
                FloatDivide,
                float,
                Self::pick(&mut self.random, &[-1_f32, 4.0, 7.0]).to_bits(),
            );
        }
        let (left, right) = (self.float(depth - 1), self.float(depth.min(2) - 1));
        self.builder.binary(Self::pick(&mut self.random, &FLOAT_OPERATIONS), left, right)
    }

    fn expression(&mut self) -> Value {
        let (left, right) = (self.operand(), self.operand());
        match self.random.u8(..12) {
            0 => self.float(5),
            1 => {
                let condition = if self.random.bool() { self.condition() } else { self.operand() };
                self.builder.select(condition, left, right)
            }
            2 => self
                .builder
                .unary(Self::pick(&mut self.random, &[Unary::Not, Unary::BitCount, Unary::HighestBit]), left),
            3 | 4 => {
                let (array, index) = (Self::pick(&mut self.random, &self.arrays), self.small(7));
                self.builder.value(Expression::Element { array, index })
            }
            5 | 6 => {
                let (base, bytes) = (self.small(31), Self::pick(&mut self.random, &[1, 2, 4, 4]));
                let [first, second] = [0, 4].map(|displacement| {
                    let offset = self.builder.binary_with(Add, base, displacement);
                    self.builder.value(Expression::Load { memory: self.memory, offset, bytes })
                });
                self.builder.binary(Subtract, first, second)
            }
            _ => self.builder.binary(Self::pick(&mut self.random, &INTEGER_OPERATIONS), left, right),
        }
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.u8(..5) {
            self.statement(depth);
        }
    }

    fn scoped(&mut self, depth: u32) {
        let outer = self.values.len();
        self.statements(depth);
        self.values.truncate(outer);
    }

    fn statement(&mut self, depth: u32) {
        let value = self.expression();
        self.values.push(value);
        match self.random.u8(..if depth == 0 { 8 } else { 14 }) {
            0..4 => self.builder.set(Self::pick(&mut self.random, &self.variables), value),
            4 => {
                let (array, index) = (Self::pick(&mut self.random, &self.arrays[..2]), self.small(7));
                self.builder.effect(Expression::SetElement { array, index, value });
            }
            5 => self.builder.effect(Expression::Output { slot: 0, vertex: None, value }),
            6 => self.builder.name("", Scalar::Uint(4), vec![value]),
            7 => self.swap(),
            8..11 => self.branches(depth - 1),
            11 => {
                let label = self.builder.begin_function("");
                self.body(label, depth - 1);
                self.builder.end();
            }
            _ => self.repeat(depth - 1),
        }
    }

    fn swap(&mut self) {
        let [first, second] = [0; 2].map(|_| Self::pick(&mut self.random, &self.variables));
        let values = [self.builder.get(first), self.builder.get(second)];
        self.builder.set(first, values[1]);
        self.builder.set(second, values[0]);
    }

    fn branches(&mut self, depth: u32) {
        let condition = self.condition();
        self.builder.begin_if(condition);
        for _ in 0..self.random.u8(1..3) {
            self.scoped(depth);
            if !self.labels.is_empty() && self.random.u8(..3) == 0 {
                self.builder.break_to(Self::pick(&mut self.random, &self.labels));
            }
            self.builder.begin_else();
        }
        self.builder.end();
    }

    /// Its first value outlives it.
    fn body(&mut self, label: Label, depth: u32) {
        let value = self.expression();
        self.values.push(value);
        self.labels.push(label);
        self.scoped(depth);
        self.labels.pop();
    }

    fn repeat(&mut self, depth: u32) {
        let (counter, turns) = (self.builder.variable(""), self.small(3));
        self.builder.set(counter, Builder::ZERO);
        let label = self.builder.begin_loop();
        let turn = self.builder.get(counter);
        self.values.push(turn);
        self.body(label, depth);
        let is_done = self.builder.binary(UnsignedLessOrEqual, turns, turn);
        self.builder.break_if(is_done, label);
        self.labels.push(label);
        self.scoped(depth / 2);
        self.labels.pop();
        let next = self.builder.binary_with(Add, turn, 1);
        self.builder.set(counter, next);
        self.builder.end();
    }
}

#[test]
fn random_programs_do_what_each_invocation_would_alone() {
    let mut batch = Batch::default();
    for seed in 0..std::env::var("PROGRAMS").map_or(1500, |count| count.parse().unwrap()) {
        let (shader, mut random) = (shader(seed), Rng::with_seed(seed));
        let bytes = bytes_of((0..8).map(|_| random.u32(..)));
        let inputs = [0; 2].map(|_| Lanes::from_fn(|_| random.u32(..)));
        let (watched, live) = (random.usize(..LANES), random.u64(..) >> random.u32(..64));
        let active = Active { live: live | 1 << watched, helpers: 0 };
        let resources = resources([BufferView::of(bytes.clone())]);

        let is_traced = seed % 4 == 0;
        let program =
            if is_traced { Program::compile_for_tracing(&shader) } else { Program::compile(&shader, &|_| true) };
        let program = program.unwrap();
        let bound = program.bind(&resources);
        batch = loaded(&bound, &inputs, batch);
        let (mut named, mut depth) = (Vec::new(), 0);
        let observer = &mut |event: Event| match event {
            Event::Name { words, .. } => named.push(words[0]),
            Event::Call { .. } => depth += 1,
            Event::Return => depth -= 1,
            _ => {}
        };
        batch
            .trace(&bound, active, &mut Storage::default(), &mut (), Some(&mut Watch { lane: watched, observer }))
            .unwrap();
        assert_eq!(depth, 0, "seed {seed}");

        for lane in crate::lanes_of(active.live) {
            let expected = reference::run(&shader, inputs.iter().map(|input| input[lane]).collect(), &bytes);
            let outputs: Vec<_> = (0..shader.outputs.len()).map(|slot| batch.output(&bound, slot)[lane]).collect();
            assert_eq!(outputs, expected.outputs, "seed {seed}, lane {lane}");
            assert!(!is_traced || lane != watched || named == expected.named, "seed {seed}");
        }
    }
}
