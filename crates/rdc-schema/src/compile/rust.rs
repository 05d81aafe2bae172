//! Writes a schema's typed readers. The text is included in `rdc_calls::api`, whose prelude it leans on.

use std::collections::{BTreeMap, HashSet};

use super::members::{Member, constant_ident, member_ident, members, type_ident};
use crate::{Enum, Expr, Number, Payload, Record, RecordKind, Schema, Step, Type};

/// Up to this length, Rust's arrays have `Default`.
const LONGEST_INLINE_ARRAY: u32 = 32;

/// Rust source for every type of `schema` that `shared` does not already have.
pub fn typed_readers(schema: &Schema, shared: &Schema) -> String {
    let mut out = String::new();
    for (index, definition) in schema.enums.iter().enumerate() {
        if shared.enums.iter().all(|other| other.ident != definition.ident) {
            out += &enumeration(index, definition);
        }
    }
    for record in &schema.records {
        if shared.records.iter().all(|other| other.ident != record.ident) {
            out += &Struct { schema, record, members: members(record) }.source();
        }
    }
    out + &chain(schema) + &layouts(schema)
}

fn number(number: Number) -> String {
    let letter = match number {
        Number::Unsigned(_) => 'u',
        Number::Signed(_) => 'i',
        Number::Float(_) => 'f',
    };
    format!("{letter}{}", number.width() * 8)
}

fn enumeration(index: usize, definition: &Enum) -> String {
    let (ident, inner) = (type_ident(&definition.ident), number(definition.number));
    let form = if definition.is_flags { "flag_set" } else { "open_enum" };
    let mut out = format!("{form}!({ident}, {inner}, {index});\nimpl {ident} {{\n");
    let mut seen = HashSet::new();
    for (value, name) in &definition.constants {
        let name = constant_ident(name);
        let value: i128 = if inner.starts_with('i') { value.cast_signed().into() } else { (*value).into() };
        if seen.insert(name.clone()) {
            out += &format!("    pub const {name}: Self = Self({value});\n");
        }
    }
    out + "}\n"
}

fn chain(schema: &Schema) -> String {
    if schema.chain.is_empty() {
        return String::new();
    }
    let mut out = String::from("fn link_reader(s_type: u32) -> Option<LinkReader> {\n    Some(match s_type {\n");
    for (s_type, record) in &schema.chain {
        out += &format!("        {s_type} => link::<{}>,\n", type_ident(&schema.records[*record].ident));
    }
    out + "        _ => return None,\n    })\n}\n"
}

/// The Rust types of the layouts that the chunks of `schema` have, in the order of its `Layout` enum.
pub fn layout_types(schema: &Schema) -> Vec<String> {
    chunk_ids_by_layout(schema).into_keys().map(|record| type_ident(&schema.records[record].ident)).collect()
}

fn chunk_ids_by_layout(schema: &Schema) -> BTreeMap<usize, Vec<String>> {
    let mut ids: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for chunk in &schema.chunks {
        if let Payload::Layout(record) = chunk.payload {
            ids.entry(record).or_default().push(chunk.id.to_string());
        }
    }
    ids
}

fn layouts(schema: &Schema) -> String {
    let mut arms = String::new();
    for (record, ids) in chunk_ids_by_layout(schema) {
        arms += &format!("    {} = {},\n", type_ident(&schema.records[record].ident), ids.join(" | "));
    }
    if arms.is_empty() { arms } else { format!("layouts! {{\n{arms}}}\n") }
}

struct Struct<'a> {
    schema: &'a Schema,
    record: &'a Record,
    members: Vec<Member<'a>>,
}

impl Struct<'_> {
    fn source(&self) -> String {
        let ident = type_ident(&self.record.ident);
        let chained = self.record.kind == RecordKind::Chained;
        let mut out = format!("#[derive(Clone, Default)]\n#[non_exhaustive]\npub struct {ident} {{\n");
        if chained {
            out += "    pub next: Chain,\n";
        }
        for member in &self.members {
            let ty = self.ty(&member.field.ty);
            let ty = if member.repeated { format!("Vec<{ty}>") } else { ty };
            out += &format!("    pub {}: {ty},\n", member.ident);
        }
        out += "}\n";

        if self.record.kind == RecordKind::Layout {
            out += &format!(
                "impl ReadBoxed for {ident} {{ fn read_boxed(r: &mut Reader) -> Box<Self> {{ Box::new(Read::read(r)) }} }}\n"
            );
        }
        let body = self.reader_body();
        if !chained {
            return out + &format!("impl Read for {ident} {{ fn read(r: &mut Reader) -> Self {{\n{body}\n}} }}\n");
        }
        // Most chained structures are only ever links. `#[inline]` leaves their `read` uncompiled until it is used.
        out + &format!(
            "impl Members for {ident} {{ fn members(r: &mut Reader) -> Self {{\n{body}\n}} }}\n\
             impl Read for {ident} {{ #[inline] fn read(r: &mut Reader) -> Self {{\n\
             Self {{ next: Chain::read(r, link_reader), ..Self::members(r) }}\n}} }}\n"
        )
    }

    /// A plain run of fields becomes a struct literal, which needs no defaults and so is far less code.
    fn reader_body(&self) -> String {
        let steps = &self.record.body;
        let is_plain = |step: &Step| match step {
            Step::Field(field) => !matches!(field.ty, Type::Raw(_) | Type::Computed(..)),
            _ => false,
        };
        if !steps.iter().all(is_plain) || steps.len() != self.members.len() {
            return format!("let mut v = Self::default();\n{}v", self.steps(steps));
        }
        let mut literal = String::from("Self {\n");
        if self.record.kind == RecordKind::Chained {
            literal += "next: Chain::default(),\n";
        }
        for member in &self.members {
            literal += &format!("{}: Read::read(r),\n", member.ident);
        }
        literal + "}"
    }

    fn ty(&self, ty: &Type) -> String {
        match ty {
            Type::Number(inner) => number(*inner),
            Type::Bool => "bool".into(),
            Type::Char => "u8".into(),
            Type::Address => "u64".into(),
            Type::Handle(_) => "ResourceId".into(),
            Type::Enum(index) => type_ident(&self.schema.enums[*index].ident),
            Type::String => "String".into(),
            Type::Bytes | Type::Raw(_) => "Blob".into(),
            Type::Record(index) => type_ident(&self.schema.records[*index].ident),
            Type::Array { element, fixed: Some(length @ ..=LONGEST_INLINE_ARRAY) } if is_scalar(element) => {
                format!("[{}; {length}]", self.ty(element))
            }
            Type::Array { element, .. } => format!("Vec<{}>", self.ty(element)),
            Type::Nullable(inner) => format!("Option<{}>", self.ty(inner)),
            Type::Computed(inner, _) => self.ty(inner),
        }
    }

    fn steps(&self, steps: &[Step]) -> String {
        steps.iter().map(|step| self.step(step) + "\n").collect()
    }

    fn step(&self, step: &Step) -> String {
        match step {
            Step::Field(field) => {
                let ident = member_ident(&field.member);
                let value = match &field.ty {
                    Type::Raw(size) => format!("{{ let size = {}; r.raw(size) }}", self.expr(size)),
                    Type::Computed(_, value) => format!("Computed::computed({})", self.expr(value)),
                    _ => "Read::read(r)".into(),
                };
                if self.members.iter().any(|member| member.ident == ident && member.repeated) {
                    format!("let item = {value}; v.{ident}.push(item);")
                } else {
                    format!("v.{ident} = {value};")
                }
            }
            Step::If { condition, then, otherwise } => {
                format!(
                    "if {} != 0 {{\n{}}} else {{\n{}}}",
                    self.expr(condition),
                    self.steps(then),
                    self.steps(otherwise)
                )
            }
            Step::Repeat { count, body } => {
                format!("let count = {}; r.repeat(count, &mut |r| {{\n{}}});", self.expr(count), self.steps(body))
            }
            Step::Group { body, .. } => self.steps(body),
            Step::Unknown(what) => format!("r.unknown({what:?});"),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Constant(value) => format!("({value}_i64)"),
            Expr::Variable(variable) => format!("r.variable(Variable::{variable:?})"),
            Expr::Field { path, .. } => self.operand("v", self.record, path),
            Expr::Binary(operator, operands) => {
                format!("Operator::{operator:?}.apply({}, {})", self.expr(&operands[0]), self.expr(&operands[1]))
            }
            Expr::Choose(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                format!("(if {condition} != 0 {{ {then} }} else {{ {otherwise} }})")
            }
            Expr::In(subject, values) => format!("i64::from({values:?}.contains(&{}))", self.expr(subject)),
            Expr::MipCount(size) => format!("rdc_schema::mip_count({})", self.expr(size)),
        }
    }

    /// The value at `path` in `base`, a Rust expression of the type of `record`.
    fn operand(&self, base: &str, record: &Record, path: &[String]) -> String {
        let ident = member_ident(&path[0]);
        let member = members(record).into_iter().find(|member| member.ident == ident);
        let member = member.expect("paths were checked when they were lowered");
        let place = format!("{base}.{ident}");
        if member.repeated {
            format!("{place}.last().map_or(0, |x| {})", self.within("x", &member.field.ty, &path[1..]))
        } else {
            self.within(&place, &member.field.ty, &path[1..])
        }
    }

    fn within(&self, place: &str, ty: &Type, path: &[String]) -> String {
        match ty {
            Type::Nullable(inner) => format!("{place}.as_ref().map_or(0, |x| {})", self.within("x", inner, path)),
            Type::Record(_) if path.is_empty() => "1_i64".into(),
            Type::Record(index) => self.operand(place, &self.schema.records[*index], path),
            _ => format!("{place}.operand()"),
        }
    }
}

fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Number(_) | Type::Bool | Type::Char | Type::Address | Type::Handle(_) | Type::Enum(_))
}
