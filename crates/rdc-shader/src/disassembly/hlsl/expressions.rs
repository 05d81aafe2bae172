//! The text of each expression that is about no resource.

use super::{
    declarations::{array_name, slot_name, variable_name},
    facts::{self, scalar_kind},
    flow::Writer,
    pending::Place,
    spelling::{Spelling, binary, unary},
    text::{Kind, LETTERS, Precedence, Text},
};
use crate::{
    disassembly::decompile::statement::Mark,
    ir::{Array, Axis, Binary, Builder, BuiltIn, Expression, Named, SamplePlace, Unary, Value},
};

const IDS: [BuiltIn; 2] = [BuiltIn::VertexIndex, BuiltIn::InstanceIndex];
const BASES: [BuiltIn; 2] = [BuiltIn::BaseVertex, BuiltIn::BaseInstance];

impl Writer<'_> {
    /// Takes an expression that has no effect.
    pub fn evaluate(&mut self, first: Value, expression: &Expression) {
        if let Some(name) = self.name(expression) {
            return self.define(first, name, true);
        }
        let text = self.computation(first, expression);
        // What other invocations take part in stays where it is.
        let is_shared_work =
            matches!(expression, Expression::Ballot(_) | Expression::Shuffle { .. } | Expression::IsHelper);
        if expression.results() > 1 || is_shared_work {
            self.declare_results(first, expression, &text);
        } else {
            self.define(first, text, false);
        }
    }

    pub fn declare_results(&mut self, first: Value, expression: &Expression, text: &Text) {
        self.reads.clear();
        let (type_name, parts): (String, &[&str]) = match expression {
            Expression::Sample(sample) if sample.reference.is_some() && sample.gather.is_none() => {
                ("float".into(), &[])
            }
            Expression::Sample(_) | Expression::Fetch(_) => (format!("{}4", self.facts.kind(first).name()), &LETTERS),
            Expression::LevelOfDetail(_) => ("auto".into(), &["clamped", "unclamped"]),
            Expression::TextureSize { .. } => {
                ("auto".into(), &["width", "height", "depth", "layers", "mips", "samples"])
            }
            Expression::Wide(..) => ("uint2".into(), &LETTERS),
            Expression::Atomic { atomic, .. } | Expression::TexelAtomic(_, atomic) if atomic.is_wide => {
                ("uint2".into(), &LETTERS)
            }
            _ => (self.facts.kind(first).name().into(), &[]),
        };
        let name = self.temporary(first, &type_name, text);
        let count = parts.len().clamp(1, expression.results() as usize);
        let scalar = if type_name == "uint2" { Kind::Uint.scalar() } else { self.facts.scalar(first) };
        let words = facts::results(first, expression).take(count).collect();
        self.named.push((Mark::Value(first), Named { name: name.clone(), scalar, words }));
        for (place, value) in facts::results(first, expression).enumerate() {
            self.names.insert(value, parts.get(place).map_or(name.clone(), |part| format!("{name}.{part}")));
        }
    }

    /// The text of what is only named, and takes no work.
    fn name(&mut self, expression: &Expression) -> Option<Text> {
        let is_constant = |value: Option<Value>| value.is_none_or(|it| self.facts.constant(it).is_some());
        match *expression {
            Expression::Get(variable) => {
                self.reads.push(Place::Variable(variable));
                Some(Text::primary(variable_name(self.facts, variable)))
            }
            Expression::Input { slot, vertex } if is_constant(vertex) => Some(self.slot("in", slot, vertex)),
            // The IR works out D3D's system values from Vulkan's, and these are shown as the source has them.
            Expression::Binary(Binary::Subtract, id, base)
                if self.is_input(base, &BASES) && self.is_input(id, &IDS) =>
            {
                Some(self.take(id, Kind::Any))
            }
            Expression::Binary(Binary::FloatDivide, _, w) if self.is_reciprocal_w(w) => Some(self.take(w, Kind::Any)),
            Expression::Load { .. } if self.facts.operands(expression).into_iter().all(|it| is_constant(Some(it))) => {
                self.resource_text(expression)
            }
            _ => None,
        }
    }

    fn is_input(&self, value: Value, among: &[BuiltIn]) -> bool {
        let Some(&Expression::Input { slot, .. }) = self.facts.definition(value) else { return false };
        self.facts.shader.inputs[slot as usize].built_in.is_some_and(|built_in| among.contains(&built_in))
    }

    fn is_reciprocal_w(&self, value: Value) -> bool {
        let Some(&Expression::Input { slot, .. }) = self.facts.definition(value) else { return false };
        self.is_input(value, &[BuiltIn::FragmentCoordinate]) && self.facts.shader.inputs[slot as usize].component == 3
    }

    fn slot(&mut self, side: &str, slot: u32, vertex: Option<Value>) -> Text {
        let slots = if side == "in" { &self.facts.shader.inputs } else { &self.facts.shader.outputs };
        let subscript = vertex.map(|vertex| format!("[{}]", self.take(vertex, Kind::Any).text)).unwrap_or_default();
        self.budget.spend(slots.len());
        Text::primary(format!("{side}{subscript}.{}", slot_name(slots, slot as usize)))
    }

    fn element(&mut self, array: Array, index: Value) -> Text {
        Text::primary(format!("{}[{}]", array_name(self.facts, array), self.take(index, Kind::Any).text))
    }

    fn computation(&mut self, first: Value, expression: &Expression) -> Text {
        if let Some(condition) = self.facts.retested(expression) {
            return self.take(condition, Kind::Bool);
        }
        let kind = self.facts.kind(first);
        match *expression {
            Expression::Unary(Unary::Not, x) if kind == Kind::Bool => Text::opposite(&self.take(x, Kind::Bool)),
            Expression::Unary(operation, x) => {
                let Spelling { symbol, precedence, operand, .. } = unary(operation);
                let x = self.take(x, operand);
                if precedence.is_some() { Text::prefix(symbol, &x) } else { Text::call(symbol, &[x]) }
            }
            Expression::Binary(operation, x, y) => {
                self.logic(operation, x, y, kind).unwrap_or_else(|| self.arithmetic(operation, x, y))
            }
            Expression::Select { condition, then, otherwise } => Text::conditional(
                &self.take(condition, Kind::Bool),
                &self.take(then, kind),
                &self.take(otherwise, kind),
            ),
            Expression::Wide(operation, x, y) => {
                let operands = [x, y].map(|words| Text::vector(Kind::Uint, &self.take_all(&words, Kind::Uint)));
                Text::call(&format!("{operation:?}64"), &operands)
            }
            Expression::Element { array, index } => {
                let is_table = self.facts.shader.arrays[array.0 as usize].constant.is_some();
                self.reads.extend((!is_table).then_some(Place::Memory));
                self.element(array, index)
            }
            Expression::Input { slot, vertex } => self.slot("in", slot, vertex),
            Expression::ReadOutput { slot, vertex } => {
                self.reads.push(Place::Memory);
                self.slot("out", slot, vertex)
            }
            Expression::Interpolate { slot, at } => self.interpolation(slot, at),
            Expression::Derivative { axis, is_fine, value } => {
                let function = if axis == Axis::X { "ddx" } else { "ddy" };
                Text::call(&format!("{function}{}", if is_fine { "_fine" } else { "" }), &[self.take(value, kind)])
            }
            Expression::Ballot(value) => Text::call("WaveActiveBallot", &[self.take(value, Kind::Bool)]),
            Expression::Shuffle { value, invocation } => {
                Text::call("WaveReadLaneAt", &self.take_all(&[value, invocation], Kind::Any))
            }
            _ => self.resource_text(expression).unwrap_or_else(|| Text::call("IsHelperLane", &[])),
        }
    }

    /// D3D's code works on bools as words of all ones.
    fn logic(&mut self, operation: Binary, x: Value, y: Value, kind: Kind) -> Option<Text> {
        let is_bool = |value| self.facts.kind(value) == Kind::Bool;
        let (symbol, precedence) = match (operation, self.facts.constant(y)) {
            (Binary::NotEqual, Some(0)) if is_bool(x) => return Some(self.take(x, Kind::Bool)),
            (Binary::Equal, Some(0)) | (Binary::Xor, Some(u32::MAX)) if is_bool(x) => {
                return Some(Text::opposite(&self.take(x, Kind::Bool)));
            }
            (Binary::And, _) if kind == Kind::Bool => ("&&", Precedence::LogicalAnd),
            (Binary::Or, _) if kind == Kind::Bool => ("||", Precedence::LogicalOr),
            (Binary::Xor, _) if kind == Kind::Bool => ("^", Precedence::Bitwise),
            (Binary::And, _) if is_bool(x) || is_bool(y) => {
                let [condition, then] = if is_bool(x) { [x, y] } else { [y, x] };
                let otherwise = self.take(Builder::ZERO, kind);
                return Some(Text::conditional(&self.take(condition, Kind::Bool), &self.take(then, kind), &otherwise));
            }
            _ => return None,
        };
        Some(Text::infix(&self.take(x, Kind::Bool), symbol, precedence, &self.take(y, Kind::Bool)))
    }

    fn arithmetic(&mut self, operation: Binary, x: Value, y: Value) -> Text {
        let Spelling { symbol, precedence, operand, .. } = binary(operation);
        let kind = if operand == Kind::Any { self.facts.integer_kind(x, y) } else { operand };
        let [left, right] = [x, y].map(|value| self.take(value, kind));
        if operation == Binary::FloatMultiply {
            return Text::product(&left, &right);
        }
        if let Some(dot) = Text::dot(&left, &right).filter(|_| operation == Binary::FloatAdd) {
            return dot;
        }
        let subtracted =
            right.text.strip_prefix('-').filter(|_| symbol == "+" && right.precedence == Precedence::Prefix);
        match (precedence, subtracted) {
            (_, Some(subtracted)) => Text::infix(&left, "-", Precedence::Sum, &Text::primary(subtracted)),
            // A constant reads best on the right.
            (Some(Precedence::Comparison), _) if self.facts.constant(x).is_some() => {
                Text::comparison(&right, &symbol.replace('<', ">"), &left, kind)
            }
            (Some(Precedence::Comparison), _) => Text::comparison(&left, symbol, &right, kind),
            (Some(precedence), _) => Text::infix(&left, symbol, precedence, &right),
            (None, _) => Text::call(symbol, &[left, right]),
        }
    }

    fn interpolation(&mut self, slot: u32, at: SamplePlace) -> Text {
        let input = self.slot("in", slot, None);
        match at {
            SamplePlace::Centroid => Text::call("EvaluateAttributeCentroid", &[input]),
            SamplePlace::Sample(sample) => {
                Text::call("EvaluateAttributeAtSample", &[input, self.take(sample, Kind::Any)])
            }
            SamplePlace::Offset(offset) => {
                let offset = Text::vector(Kind::Float, &self.take_all(&offset, Kind::Float));
                Text::call("EvaluateAttributeAtOffset", &[input, offset])
            }
        }
    }

    pub fn effect_text(&mut self, expression: &Expression) -> Text {
        let assignment = |target: Text, value: Text| Text::primary(format!("{} = {}", target.text, value.text));
        match *expression {
            Expression::Set(variable, value) => {
                let value = self.take(value, self.facts.variable_kind(variable));
                assignment(Text::primary(variable_name(self.facts, variable)), value)
            }
            Expression::SetElement { array, index, value } => {
                assignment(self.element(array, index), self.take(value, Kind::Any))
            }
            Expression::Output { slot, vertex, value } => {
                let kind = scalar_kind(self.facts.shader.outputs[slot as usize].scalar);
                assignment(self.slot("out", slot, vertex), self.take(value, kind))
            }
            Expression::Barrier => Text::call("AllMemoryBarrierWithGroupSync", &[]),
            Expression::EmitVertex { stream } => Text::call(&format!("stream{stream}.Append"), &[Text::primary("out")]),
            Expression::EndPrimitive { stream } => Text::call(&format!("stream{stream}.RestartStrip"), &[]),
            _ => self.resource_text(expression).unwrap_or_else(|| Text::primary("discard")),
        }
    }
}
