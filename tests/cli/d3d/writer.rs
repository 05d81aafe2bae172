//! Writes a capture from JSON, by the schema. A field that is left out is zero, null or empty.

use std::collections::BTreeSet;

use rdc_core::{
    Api,
    container::Driver,
    schema::{Number, Record, Schema, Step, Type, Variable},
};
use serde_json::Value;

const ALIGNMENT: usize = 64;

pub struct Writer {
    driver: Driver,
    stream: Vec<u8>,
}

/// What has been written of one structure.
struct Scope<'a> {
    given: &'a Value,
    slots: Vec<i64>,
    written: BTreeSet<&'static str>,
}

impl Writer {
    pub fn new(driver: Driver) -> Self {
        Self { driver, stream: Vec::new() }
    }

    fn api(&self) -> Api {
        self.driver.api()
    }

    fn schema(&self) -> &'static Schema {
        self.api().schema()
    }

    /// Adds the first chunk whose name ends in `::name`.
    #[track_caller]
    pub fn call(&mut self, name: &str, fields: Value) -> &mut Self {
        let suffix = format!("::{name}");
        self.chunk(self.schema().chunks.iter().find(|chunk| chunk.name.ends_with(&suffix)).expect(name).id, fields)
    }

    pub fn chunk(&mut self, id: u16, fields: Value) -> &mut Self {
        self.stream.extend([id.into(), 0].map(u32::to_le_bytes).concat());
        let start = self.stream.len();
        self.record(self.schema().layout(id).unwrap(), &fields);
        let length = (self.stream.len() - start) as u32;
        self.stream[start - 4..start].copy_from_slice(&length.to_le_bytes());
        self.align();
        self
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.call("End of Capture", Value::Null);
        let mut file = b"RDOC\0\0\0\0".to_vec();
        file.extend([0x100, 54].map(u32::to_le_bytes).concat());
        file.extend(b"v1.45");
        file.resize(48, 0);
        file.extend(self.driver.0.to_le_bytes());
        file.extend([1, 0]);

        let name = b"renderdoc/internal/framecapture\0";
        let size = self.stream.len() as u64;
        file.extend([0, 1].map(u32::to_le_bytes).concat());
        file.extend([size, size, self.api().newest_version().unwrap()].map(u64::to_le_bytes).concat());
        file.extend([0, name.len() as u32].map(u32::to_le_bytes).concat());
        file.extend(name);
        file.extend(self.stream);
        file
    }

    fn align(&mut self) {
        self.stream.resize(self.stream.len().next_multiple_of(ALIGNMENT), 0);
    }

    /// Gives the values that the structure's expressions use.
    fn record(&mut self, record: &'static Record, given: &Value) -> Vec<i64> {
        let mut scope = Scope { given, slots: vec![0; record.slots], written: BTreeSet::new() };
        self.steps(&record.body, &mut scope);
        for name in given.as_object().into_iter().flat_map(|fields| fields.keys()) {
            assert!(scope.written.contains(name.as_str()), "{} has no field {name}", record.name);
        }
        scope.slots
    }

    fn steps(&mut self, steps: &'static [Step], scope: &mut Scope) {
        let version = self.api().newest_version().unwrap().cast_signed();
        let variable = |variable| if variable == Variable::Version { version } else { i64::MAX };
        for step in steps {
            match step {
                Step::Field(field) => {
                    scope.written.insert(&field.name);
                    let given = &scope.given[&field.name];
                    if let Type::Record(index) = field.ty {
                        let inner = self.record(&self.schema().records[index], given);
                        field.lifts.iter().for_each(|&(from, to)| scope.slots[to] = inner[from]);
                    } else {
                        let operand = self.value(&field.ty, given);
                        field.slot.iter().for_each(|&slot| scope.slots[slot] = operand);
                    }
                }
                Step::If { condition, then, otherwise } => {
                    self.steps(if condition.evaluate(&scope.slots, &variable) == 0 { otherwise } else { then }, scope);
                }
                Step::Repeat { count, body } => {
                    (0..count.evaluate(&scope.slots, &variable)).for_each(|_| self.steps(body, scope));
                }
                Step::Group { body, .. } => self.steps(body, scope),
                Step::Unknown(_) => {}
            }
        }
    }

    /// Gives the value as expressions see it. An enum's constant is named by its last words, and bytes are given as words.
    fn value(&mut self, ty: &'static Type, given: &Value) -> i64 {
        let items = given.as_array().map_or(&[][..], Vec::as_slice);
        let integer = given.as_i64().or(given.as_bool().map(i64::from)).unwrap_or(0);
        match ty {
            Type::Number(Number::Float(_)) => self.put((given.as_f64().unwrap_or(0.0) as f32).to_bits().into(), 4),
            Type::Number(number) => self.put(integer, number.width()),
            Type::Bool | Type::Char => self.put(integer, 1),
            Type::Address | Type::Handle(_) => self.put(integer, 8),
            Type::Enum(index) => {
                let definition = &self.schema().enums[*index];
                let named = given.as_str().map(|words| {
                    let matches = definition.constants.iter().filter(|(_, name)| name.ends_with(words));
                    matches.min_by_key(|(_, name)| name.len()).expect(words).0.cast_signed()
                });
                self.put(named.unwrap_or(integer), definition.number.width())
            }
            Type::String => {
                let text = given.as_str().unwrap_or_default();
                let length = self.put(text.len() as i64, 4);
                self.stream.extend(text.bytes());
                length
            }
            Type::Bytes => {
                let size = self.put(4 * items.len() as i64, 8);
                self.align();
                items.iter().for_each(|word| _ = self.put(word.as_i64().unwrap(), 4));
                size
            }
            Type::Nullable(inner) => {
                let is_present = self.put((!given.is_null()).into(), 1);
                if is_present == 1 { self.value(inner, given) } else { 0 }
            }
            Type::Array { element, fixed } => self.array(element, items, fixed.unwrap_or(0) as usize),
            Type::Record(index) => {
                self.record(&self.schema().records[*index], given);
                1
            }
            Type::Raw(_) | Type::Computed(..) => unreachable!("no D3D layout has one"),
        }
    }

    /// An item `{"repeat": N, "item": ITEM}` stands for so many of that item.
    fn array(&mut self, element: &'static Type, items: &[Value], least: usize) -> i64 {
        let times = |item: &Value| item["repeat"].as_i64().unwrap_or(1);
        let padding = vec![Value::Null; least.saturating_sub(items.len())];
        let count = self.put(items.iter().chain(&padding).map(times).sum(), 8);
        for item in items.iter().chain(&padding) {
            let start = self.stream.len();
            self.value(element, item.get("item").unwrap_or(item));
            let repeated = self.stream.split_off(start).repeat(times(item) as usize);
            self.stream.extend(repeated);
        }
        count
    }

    fn put(&mut self, value: i64, width: u8) -> i64 {
        self.stream.extend(&value.to_le_bytes()[..width.into()]);
        value
    }
}
