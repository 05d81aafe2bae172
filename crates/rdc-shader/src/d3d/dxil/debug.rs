//! Debug information: the source files, the lines of instructions, and the names of variables.

use crate::{
    Scalar, SourceFile, SourceLine,
    d3d::{
        bitcode::{Location, Module, Node, metadata_code as code},
        numbering::Numbering,
    },
    limits::{self, Budget},
    names,
};

/// The places of fields in the records that describe types, variables and scopes.
mod field {
    pub const TAG: usize = 1;
    pub const NAME: usize = 2;
    pub const ENCODING: usize = 5;
    pub const BASE_TYPE: usize = 6;
    pub const BITS: usize = 7;
    pub const OFFSET: usize = 9;
    pub const ELEMENTS: usize = 11;
    pub const COUNT: usize = 1;
    pub const VARIABLE_NAME: usize = 3;
    pub const VARIABLE_TYPE: usize = 6;
    pub const FUNCTION_FILE: usize = 4;
    pub const BLOCK_FILE: usize = 2;
    pub const FILE_NAME: usize = 1;
}

/// DWARF's numbers.
const ARRAY_TAG: u64 = 0x01;
const SIGNED_ENCODING: u64 = 0x05;
const BIT_PIECE: u64 = 0x9d;

/// Each file's name and text. Many can share one text, so together they are held to the limit on code.
fn files(module: &Module) -> impl Iterator<Item = [Node<'_>; 2]> {
    let mut budget = Budget::new(limits::CODE_BYTES as usize);
    let listed = module.named("dx.source.contents").chain(module.named("llvm.dbg.contents")).map(Node::first);
    listed.take(limits::DECLARATIONS).take_while(move |[_, text]| budget.try_spend(text.bytes().len()))
}

pub fn sources(module: &Module) -> Vec<SourceFile> {
    files(module).map(|[name, text]| SourceFile::new(name.name(), text.bytes())).collect()
}

/// Finds locations among a module's [`sources`].
pub struct Lines<'a> {
    module: &'a Module,
    numbering: Numbering,
}

impl<'a> Lines<'a> {
    pub fn of(module: &'a Module) -> Self {
        Self { module, numbering: Numbering::of(&sources(module)) }
    }

    pub fn find(&self, location: Location) -> Option<SourceLine> {
        let scope = self.module.scope().node(location.scope);
        let file = scope.at(if scope.code() == code::SUBPROGRAM { field::FUNCTION_FILE } else { field::BLOCK_FILE });
        self.numbering.find(&file.at(field::FILE_NAME).name(), location.line)
    }
}

/// A number in a variable of the source.
pub struct Piece {
    /// Such as `input.uv.x`.
    pub name: String,
    is_signed: bool,
}

impl Piece {
    /// The part of a local variable that a `DIExpression` selects.
    pub fn of(variable: Node, expression: Node, budget: &mut Budget) -> Self {
        let mut offset = if let [_, BIT_PIECE, offset, _] = *expression.fields() { offset } else { 0 };
        let mut name = variable.at(field::VARIABLE_NAME).name();
        let mut of = variable.at(field::VARIABLE_TYPE);
        for _ in 0..limits::DEPTH {
            budget.spend(1);
            match of.code() {
                code::DERIVED_TYPE => of = of.at(field::BASE_TYPE),
                code::COMPOSITE_TYPE if of.field(field::TAG) == ARRAY_TAG => {
                    let mut stride = of.field(field::BITS);
                    for dimension in of.at(field::ELEMENTS).members().take(limits::DIMENSIONS) {
                        stride = (stride / dimension.field(field::COUNT).max(1)).max(1);
                        name += &format!("[{}]", offset / stride);
                        offset %= stride;
                    }
                    of = of.at(field::BASE_TYPE);
                }
                code::COMPOSITE_TYPE => {
                    let holds = |member: &Node| {
                        let inside = offset.checked_sub(member.field(field::OFFSET));
                        member.code() == code::DERIVED_TYPE && inside.is_some_and(|it| it < member.field(field::BITS))
                    };
                    let Some(member) = of.at(field::ELEMENTS).members().take_while(|_| budget.try_spend(1)).find(holds)
                    else {
                        break;
                    };
                    name += &format!(".{}", member.at(field::NAME).name());
                    offset -= member.field(field::OFFSET);
                    of = member;
                }
                _ => break,
            }
        }
        let is_signed = of.code() == code::BASIC_TYPE && of.field(field::ENCODING) == SIGNED_ENCODING;
        Self { name: names::truncated(&name).into(), is_signed }
    }

    /// LLVM's integers have no sign of their own.
    pub fn scalar(&self, held_as: Scalar) -> Scalar {
        match held_as {
            Scalar::Uint(bytes) if self.is_signed => Scalar::Int(bytes),
            _ => held_as,
        }
    }
}
