//! Types, constants, and the names of values.

use super::{Error, Printer, unreadable};
use crate::{
    d3d::bitcode::{Definition, Type, TypeId, ValueId},
    limits,
};

impl Printer<'_> {
    pub fn type_name(&mut self, id: TypeId) -> Result<(), Error> {
        match self.module.types[id] {
            Type::Void => self.put("void"),
            Type::Label => self.put("label"),
            Type::Metadata => self.put("metadata"),
            Type::Integer { bits } => self.put(&format!("i{bits}")),
            Type::Float { bits: 16 } => self.put("half"),
            Type::Float { bits: 32 } => self.put("float"),
            Type::Float { .. } => self.put("double"),
            Type::Pointer { to, space } => {
                self.type_name(to)?;
                self.address_space(space)?;
                self.put("*")
            }
            Type::Array { element, length } | Type::Vector { element, length } => {
                let [opening, closing] = self.brackets(id);
                self.put(&format!("{opening}{length} x "))?;
                self.type_name(element)?;
                self.put(closing)
            }
            Type::Struct { name: Some(ref name), .. } => self.put(&format!("%{}", identifier(name))),
            Type::Struct { ref members, .. } => self.members(members),
            Type::Function { result, ref parameters } => {
                self.type_name(result)?;
                self.put(" (")?;
                self.list(parameters.len(), &|it, place| it.type_name(parameters[place]))?;
                self.put(")")
            }
        }
    }

    pub fn members(&mut self, members: &[TypeId]) -> Result<(), Error> {
        if members.is_empty() {
            return self.put("{}");
        }
        self.put("{ ")?;
        self.list(members.len(), &|it, place| it.type_name(members[place]))?;
        self.put(" }")
    }

    fn brackets(&self, aggregate: TypeId) -> [&'static str; 2] {
        match self.module.types[aggregate] {
            Type::Array { .. } => ["[", "]"],
            Type::Vector { .. } => ["<", ">"],
            _ => ["{ ", " }"],
        }
    }

    pub fn address_space(&mut self, space: u32) -> Result<(), Error> {
        if space == 0 { Ok(()) } else { self.put(&format!(" addrspace({space})")) }
    }

    pub fn alignment(&mut self, bytes: u32) -> Result<(), Error> {
        if bytes == 0 { Ok(()) } else { self.put(&format!(", align {bytes}")) }
    }

    pub fn type_of(&self, id: ValueId) -> Result<TypeId, Error> {
        Ok(self.scope.value(id).map_err(unreadable)?.of)
    }

    pub fn typed_value(&mut self, id: ValueId) -> Result<(), Error> {
        self.type_name(self.type_of(id)?)?;
        self.put(" ")?;
        self.value(id)
    }

    pub fn typed_values(&mut self, ids: &[ValueId]) -> Result<(), Error> {
        self.list(ids.len(), &|it, place| it.typed_value(ids[place]))
    }

    pub fn value(&mut self, id: ValueId) -> Result<(), Error> {
        let value = self.scope.value(id).map_err(unreadable)?;
        let name = || match self.numbers.get(&id).filter(|_| value.name.is_empty()) {
            Some(number) => number.to_string(),
            None => identifier(&value.name),
        };
        match &value.definition {
            Definition::Variable(_) | Definition::Function(_) => self.put(&format!("@{}", name())),
            Definition::Parameter | Definition::Result => self.put(&format!("%{}", name())),
            constant => {
                self.depth += 1;
                if self.depth > limits::DEPTH {
                    return Err(unreadable("its constants are nested too deeply"));
                }
                self.constant(constant, value.of)?;
                self.depth -= 1;
                Ok(())
            }
        }
    }

    fn constant(&mut self, constant: &Definition, of: TypeId) -> Result<(), Error> {
        let types = &self.module.types;
        let [opening, closing] = self.brackets(of);
        match (constant, &types[of]) {
            (&Definition::Number(bits), scalar) => self.put(&number(scalar, bits)),
            (Definition::Zero, scalar @ (Type::Integer { .. } | Type::Float { .. })) => self.put(&number(scalar, 0)),
            (Definition::Zero, Type::Pointer { .. }) => self.put("null"),
            (Definition::Zero, _) => self.put("zeroinitializer"),
            (Definition::Numbers(numbers), _) => {
                let element = types.innermost(of);
                self.put(opening)?;
                self.list(numbers.len(), &|it, place| {
                    it.type_name(element)?;
                    it.put(&format!(" {}", number(&types[element], numbers[place])))
                })?;
                self.put(closing)
            }
            (Definition::Aggregate(parts), _) => {
                self.put(opening)?;
                self.typed_values(parts)?;
                self.put(closing)
            }
            (Definition::Expression(instruction), _) => {
                self.put(&format!("{} (", super::instructions::mnemonic(&instruction.operation)))?;
                self.operands(instruction, Some(of))?;
                self.put(")")
            }
            _ => self.put("undef"),
        }
    }
}

fn number(of: &Type, bits: u64) -> String {
    match *of {
        Type::Integer { bits: 1 } => (bits != 0).to_string(),
        Type::Integer { bits: width } => (bits.cast_signed() << (64 - width) >> (64 - width)).to_string(),
        Type::Float { bits: 16 } => format!("0xH{:04X}", bits as u16),
        Type::Float { bits: 32 } => float(f32::from_bits(bits as u32).into()),
        _ => float(f64::from_bits(bits)),
    }
}

/// LLVM writes seven digits if those are exact, and otherwise the bits of a double.
fn float(number: f64) -> String {
    let short = format!("{number:.6e}");
    let exact = short.split_once('e').filter(|_| short.parse() == Ok(number));
    match exact.and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => format!("0x{:X}", number.to_bits()),
    }
}

pub fn identifier(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    if is_plain && starts_well { name.into() } else { quoted(name.as_bytes()) }
}

pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => text.push(byte.into()),
            _ => text.push_str(&format!("\\{byte:02X}")),
        }
    }
    text + "\""
}
