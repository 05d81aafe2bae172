//! An assembler for the text that the disassembly and `spirv-dis` write. The grammar is rspirv's.

mod enumerants;
mod tokens;

use std::{collections::HashMap, iter::Peekable, vec};

use rdc_shader::ir;
use rspirv::{
    grammar::{self, LogicalOperand, OperandKind as Kind, OperandQuantifier as Quantifier},
    spirv::{MAGIC_NUMBER, Op},
};

use self::tokens::Token;
use crate::{Error, Result, bytes_of, invalid, string_words};

/// `version` is the header's word. A comment such as `; Version: 1.3` takes its place.
pub fn assemble(text: &str, version: u32) -> Result<Vec<u8>> {
    let stated = text.lines().take(4).find_map(|line| line.strip_prefix("; Version: 1.")?.trim().parse::<u8>().ok());
    let version = stated.map_or(version, |minor| 0x1_0000 | u32::from(minor) << 8);
    let opcodes = grammar::INSTRUCTION_TABLE.iter().map(|instruction| (instruction.opname, instruction)).collect();
    let mut assembler = Assembler { opcodes, ..Assembler::default() };
    for statement in tokens::statements(text)? {
        assembler.line = statement.line;
        assembler.statement(statement.tokens).map_err(|fault| Error { line: Some(statement.line), fault })?;
    }
    let undefined = assembler.names.iter().filter(|(_, name)| !name.is_defined);
    if let Some((text, name)) = undefined.min_by_key(|(_, name)| name.id) {
        let fault = ir::Error::Invalid(format!("nothing defines %{text}"));
        return Err(Error { line: Some(name.first_line), fault });
    }
    let header = [MAGIC_NUMBER, version, 0, assembler.names.len() as u32 + 1, 0];
    Ok(bytes_of(&[&header, &assembler.words[..]].concat()))
}

struct Name {
    id: u32,
    first_line: u32,
    is_defined: bool,
}

#[derive(Clone, Copy)]
struct NumberType {
    is_float: bool,
    bits: u32,
}

#[derive(Default)]
struct Assembler {
    opcodes: HashMap<&'static str, &'static grammar::Instruction<'static>>,
    names: HashMap<String, Name>,
    /// For each type of number, and each value of one.
    numbers: HashMap<u32, NumberType>,
    /// The name of each imported set of instructions.
    imports: HashMap<u32, String>,
    words: Vec<u32>,
    /// Where the current instruction's operands begin in `words`.
    start: usize,
    line: u32,
}

type Tokens = Peekable<vec::IntoIter<Token>>;

impl Assembler {
    fn statement(&mut self, mut tokens: Vec<Token>) -> ir::Result<()> {
        let result = match &tokens[..] {
            [Token::Id(name), Token::Word(equals), ..] if equals == "=" => Some(self.define(name)?),
            _ => None,
        };
        let mut tokens = tokens.split_off(if result.is_some() { 2 } else { 0 }).into_iter().peekable();
        let name = word(&mut tokens, "an opcode")?;
        let instruction = self.instruction_named(name.strip_prefix("Op").unwrap_or_default(), &name)?;
        if result.is_some() != instruction.operands.iter().any(|operand| operand.kind == Kind::IdResult) {
            return invalid(format!("{name} {} a result", if result.is_some() { "has no use for" } else { "needs" }));
        }
        self.words.push(0);
        self.start = self.words.len();
        let imported = if let Some(Token::Text(set)) = tokens.peek() { set.clone() } else { String::new() };
        self.operands(instruction.operands, result, &mut tokens)?;
        if tokens.peek().is_some() {
            return invalid(format!("{name} has too many operands"));
        }
        let Ok(length) = u16::try_from(self.words.len() - self.start + 1) else {
            return Err(ir::Error::TooLarge { what: "words in an instruction", limit: u16::MAX.into() });
        };
        self.words[self.start - 1] = u32::from(length) << 16 | instruction.opcode as u32;
        match (instruction.opcode, result, &self.words[self.start..]) {
            (Op::ExtInstImport, Some(id), _) => _ = self.imports.insert(id, imported),
            (op @ (Op::TypeInt | Op::TypeFloat), Some(id), &[_, bits, ..]) => {
                self.numbers.insert(id, NumberType { is_float: op == Op::TypeFloat, bits });
            }
            (_, Some(id), [of, own, ..]) if *own == id => self.numbers.extend(self.numbers.get(of).map(|&it| (id, it))),
            _ => {}
        }
        Ok(())
    }

    fn instruction_named(&self, name: &str, written: &str) -> ir::Result<&'static grammar::Instruction<'static>> {
        self.opcodes.get(name).copied().map_or_else(|| invalid(format!("`{written}` is no opcode")), Ok)
    }

    fn name(&mut self, text: &str) -> &mut Name {
        let name = Name { id: self.names.len() as u32 + 1, first_line: self.line, is_defined: false };
        self.names.entry(text.into()).or_insert(name)
    }

    fn define(&mut self, text: &str) -> ir::Result<u32> {
        let name = self.name(text);
        if std::mem::replace(&mut name.is_defined, true) {
            return invalid(format!("%{text} is defined twice"));
        }
        Ok(name.id)
    }

    fn operands(&mut self, operands: &[LogicalOperand], result: Option<u32>, tokens: &mut Tokens) -> ir::Result<()> {
        for operand in operands {
            match operand.quantifier {
                _ if operand.kind == Kind::IdResult => self.words.extend(result),
                Quantifier::One => self.operand(operand.kind, tokens)?,
                Quantifier::ZeroOrOne if tokens.peek().is_some() => self.operand(operand.kind, tokens)?,
                Quantifier::ZeroOrOne => {}
                Quantifier::ZeroOrMore => {
                    while tokens.peek().is_some() {
                        self.operand(operand.kind, tokens)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: Kind, tokens: &mut Tokens) -> ir::Result<()> {
        let pair = match kind {
            // A switch's cases have the type of its selector.
            Kind::PairLiteralIntegerIdRef => [Kind::LiteralContextDependentNumber, Kind::IdRef],
            Kind::PairIdRefLiteralInteger => [Kind::IdRef, Kind::LiteralInteger],
            Kind::PairIdRefIdRef => [Kind::IdRef; 2],
            _ => return self.single(kind, tokens),
        };
        pair.into_iter().try_for_each(|kind| self.single(kind, tokens))
    }

    fn single(&mut self, kind: Kind, tokens: &mut Tokens) -> ir::Result<()> {
        let is_id = matches!(kind, Kind::IdRef | Kind::IdResultType | Kind::IdScope | Kind::IdMemorySemantics);
        let words = match tokens.next() {
            Some(Token::Id(name)) if is_id => vec![self.name(&name).id],
            Some(Token::Text(text)) if kind == Kind::LiteralString => string_words(&text),
            Some(Token::Word(text)) if !is_id && kind != Kind::LiteralString => return self.spelt(kind, &text, tokens),
            None => return invalid(format!("an operand is missing: {kind:?}")),
            Some(_) => return invalid(format!("an operand is not what it should be: {kind:?}")),
        };
        self.words.extend(words);
        Ok(())
    }

    /// A number, an opcode or an enumerant, with any operands that it brings.
    fn spelt(&mut self, kind: Kind, text: &str, tokens: &mut Tokens) -> ir::Result<()> {
        let word = NumberType { is_float: false, bits: 32 };
        let mut parameters = Vec::new();
        let words = match kind {
            Kind::LiteralInteger => number(text, word),
            Kind::LiteralFloat => number(text, NumberType { is_float: true, ..word }),
            Kind::LiteralContextDependentNumber => {
                number(text, self.numbers.get(&self.words[self.start]).copied().unwrap_or(word))
            }
            Kind::LiteralExtInstInteger => number(text, word).or_else(|| Some(vec![self.extended_opcode(text)?])),
            Kind::LiteralSpecConstantOpInteger => {
                let inner = self.instruction_named(text, text)?;
                parameters.extend(inner.operands.iter().skip(2).cloned());
                Some(vec![inner.opcode as u32])
            }
            _ => enumerants::parse(kind, text).map(|enumerant| {
                parameters = enumerant.parameters;
                vec![enumerant.word]
            }),
        };
        self.words.extend(words.map_or_else(|| invalid(format!("`{text}` is no {kind:?}")), Ok)?);
        self.operands(&parameters, None, tokens)
    }

    /// The operand before it names its set.
    fn extended_opcode(&self, name: &str) -> Option<u32> {
        let table = grammar::ext_inst_table(self.imports.get(self.words.last()?)?)?;
        table.iter().find(|instruction| instruction.opname == name).map(|instruction| instruction.opcode.into())
    }
}

fn word(tokens: &mut Tokens, what: &str) -> ir::Result<String> {
    if let Some(Token::Word(text)) = tokens.next() { Ok(text) } else { invalid(format!("{what} is missing")) }
}

/// Hexadecimal floats are left to `spirv-as`.
fn number(text: &str, of: NumberType) -> Option<Vec<u32>> {
    let bits = match (of.is_float, of.bits) {
        (true, 32) => text.parse::<f32>().ok()?.to_bits().into(),
        // The disassembly shows a half as the float that has its bits.
        (true, 16) => u16::try_from(text.parse::<f32>().ok()?.to_bits()).ok()?.into(),
        (true, 64) => text.parse::<f64>().ok()?.to_bits(),
        (false, bits @ 1..=64) => {
            let number =
                text.strip_prefix("0x").map_or_else(|| text.parse(), |it| i128::from_str_radix(it, 16)).ok()?;
            (-(1 << (bits - 1))..1 << bits).contains(&number).then_some(number as u64)?
        }
        _ => return None,
    };
    Some([bits as u32, (bits >> 32) as u32][..of.bits.div_ceil(32) as usize].to_vec())
}
