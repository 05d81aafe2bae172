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
    members: HashMap<(Word, Word), String>,
    variable_types: HashMap<Word, Word>,
}

impl Names {
    pub fn of(module: &Module) -> Self {
        let (mut names, mut taken) = (Self::default(), HashSet::new());
        for it in &module.debug_names {
            match &it.operands[..] {
                [.., Operand::LiteralString(name)] if identifier(name).is_empty() => {}
                [Operand::IdRef(id), Operand::LiteralString(name)] => {
                    let name = identifier(name);
                    names.ids.insert(*id, if taken.insert(name.clone()) { name } else { format!("{name}_{id}") });
                }
                [Operand::IdRef(id), Operand::LiteralBit32(index), Operand::LiteralString(name)] => {
                    names.members.insert((*id, *index), identifier(name));
                }
                _ => {}
            }
        }
        // A GLSL block with no instance name goes by its type's.
        let globals: HashMap<_, _> = module.types_global_values.iter().map(|it| (it.result_id, it)).collect();
        for variable in module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable) {
            let pointee = globals.get(&variable.result_type).and_then(|pointer| pointer.operands.get(1)?.id_ref_any());
            names.variable_types.extend(variable.result_id.zip(pointee));
        }
        names
    }

    pub fn own(&self, id: Word) -> Option<&str> {
        self.ids.get(&id).map(String::as_str)
    }

    pub fn get(&self, id: Word) -> String {
        self.own(id)
            .or_else(|| self.own(*self.variable_types.get(&id)?))
            .map_or_else(|| format!("_{id}"), str::to_owned)
    }

    pub fn member(&self, id: Word, index: Word) -> String {
        self.members.get(&(id, index)).cloned().unwrap_or_else(|| format!("_{index}"))
    }

    /// `disassembly` with `%name` for each `%12` that has one, outside its strings.
    pub fn put_into(&self, disassembly: &str) -> String {
        let mut out = String::with_capacity(disassembly.len());
        let mut is_in_string = false;
        for word in disassembly.split_inclusive([' ', '\n']) {
            let (token, space) = word.split_at(word.trim_end().len());
            let name = token.strip_prefix('%').filter(|_| !is_in_string).and_then(|id| self.own(id.parse().ok()?));
            out.extend(name.map_or([word, "", ""], |name| ["%", name, space]));
            is_in_string ^= word.replace(r"\\", "").replace(r#"\""#, "").matches('"').count() % 2 == 1;
        }
        out
    }
}

/// glslang puts a function's signature after its name.
fn identifier(name: &str) -> String {
    let plain = name.chars().take_while(|&c| c != '(').take(NAME_CHARACTERS);
    plain.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}
