//! The names that a SPIR-V module gives its IDs, made unique and safe to show.

use std::collections::{HashMap, HashSet};

use rspirv::{
    dr::{Module, Operand},
    spirv::{Op, Word},
};

const NAME_CHARACTERS: usize = 64;

#[derive(Default)]
pub struct Names {
    ids: HashMap<Word, String>,
    /// The names of members, by their structure and their index.
    members: HashMap<(Word, u32), String>,
    /// The type that each global variable points to.
    variable_types: HashMap<Word, Word>,
}

impl Names {
    pub fn of(module: &Module) -> Self {
        let mut names = Self { variable_types: variable_types(module), ..Self::default() };
        let mut taken = HashSet::new();
        for instruction in &module.debug_names {
            let [target @ .., Operand::LiteralString(name)] = &instruction.operands[..] else { continue };
            let name = identifier(name);
            if name.is_empty() {
                continue;
            }
            match *target {
                [Operand::IdRef(id)] => {
                    let is_first = taken.insert(name.clone());
                    names.ids.insert(id, if is_first { name } else { format!("{name}_{id}") });
                }
                [Operand::IdRef(structure), Operand::LiteralBit32(index)] => {
                    names.members.insert((structure, index), name);
                }
                _ => {}
            }
        }
        names
    }

    /// The ID's name, or else its number. A GLSL block with no instance name goes by the name of its type.
    pub fn get(&self, id: Word) -> String {
        let name = self.ids.get(&id).or_else(|| self.ids.get(self.variable_types.get(&id)?));
        name.cloned().unwrap_or_else(|| format!("_{id}"))
    }

    pub fn member(&self, structure: Word, index: u32) -> String {
        self.members.get(&(structure, index)).cloned().unwrap_or_else(|| format!("_{index}"))
    }

    /// `disassembly` with `%name` for each `%12` that has a name, outside its strings.
    pub fn substitute(&self, disassembly: &str) -> String {
        let mut text = String::with_capacity(disassembly.len());
        let mut is_in_string = false;
        for piece in disassembly.split_inclusive([' ', '\n']) {
            let (token, space) = piece.split_at(piece.trim_end().len());
            match self.name_of_token(token) {
                Some(name) if !is_in_string => text.extend(["%", name, space]),
                _ => text.push_str(piece),
            }
            is_in_string ^= unescaped_quotes(token) % 2 == 1;
        }
        text
    }

    fn name_of_token(&self, token: &str) -> Option<&str> {
        let id = token.strip_prefix('%')?.parse().ok()?;
        self.ids.get(&id).map(String::as_str)
    }
}

fn variable_types(module: &Module) -> HashMap<Word, Word> {
    let mut pointees = HashMap::new();
    let mut variable_types = HashMap::new();
    for instruction in &module.types_global_values {
        let Some(id) = instruction.result_id else { continue };
        match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::TypePointer, &[_, Operand::IdRef(pointee)]) => {
                pointees.insert(id, pointee);
            }
            (Op::Variable, _) => {
                if let Some(&pointee) = instruction.result_type.and_then(|pointer| pointees.get(&pointer)) {
                    variable_types.insert(id, pointee);
                }
            }
            _ => {}
        }
    }
    variable_types
}

fn unescaped_quotes(text: &str) -> usize {
    let mut quotes = 0;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => quotes += 1,
            _ => {}
        }
    }
    quotes
}

/// `name` in letters, digits and underscores, without the signature that glslang puts after a function's name.
fn identifier(name: &str) -> String {
    let characters = name.chars().take_while(|&character| character != '(').take(NAME_CHARACTERS);
    characters.map(|character| if character.is_ascii_alphanumeric() { character } else { '_' }).collect()
}
