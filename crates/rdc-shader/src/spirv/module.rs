//! A module that is whole, and what it asks of the device that runs it.

use ::spirv::{BuiltIn, Capability, Decoration, Op};

use super::binary::{Error, Header, Instructions};
use super::entry_points;
use crate::Entry;

/// SPIR-V with a header, whose instructions all have sound lengths. Their operands have not been validated.
#[derive(Clone, Copy)]
pub struct Module<'a> {
    pub(super) header: Header,
    pub(super) code: &'a [u8],
}

impl<'a> Module<'a> {
    /// Bytes after the last whole word are ignored.
    pub fn parse(code: &'a [u8]) -> Result<Self, Error> {
        let header = Header::read(code)?;
        Instructions::of(code).finish()?;
        Ok(Self { header, code })
    }

    /// The module unchanged, in the form that a driver takes.
    pub fn to_words(self) -> Vec<u32> {
        let (words, _) = self.code.as_chunks();
        words.iter().copied().map(u32::from_le_bytes).collect()
    }

    /// The capabilities that the module declares, except any that are newer than [`Capability`].
    pub fn capabilities(self) -> impl Iterator<Item = Capability> + 'a {
        let declarations = self.instructions().filter(|instruction| instruction.is(Op::Capability));
        declarations.filter_map(|declaration| Capability::from_u32(declaration.operand(0)))
    }

    /// The extensions that the module declares, such as `SPV_KHR_ray_query`.
    pub fn extensions(self) -> impl Iterator<Item = String> + 'a {
        let declarations = self.instructions().filter(|instruction| instruction.is(Op::Extension));
        declarations.map(|declaration| String::from_utf8_lossy(declaration.string(0)).into_owned())
    }

    /// The name of the first entry point that suits `entry`.
    pub fn entry_point_name(self, entry: &Entry) -> Option<String> {
        let found = entry_points(self.code).find(|point| point.matches(entry))?;
        Some(String::from_utf8_lossy(found.name()).into_owned())
    }

    /// Whether a variable, or a member of a structure, is decorated as `built_in`.
    pub fn declares_built_in(self, built_in: BuiltIn) -> bool {
        let wanted = [Decoration::BuiltIn as u32, built_in as u32];
        self.instructions().any(|instruction| match instruction.op() {
            Some(Op::Decorate) => instruction.operands_from(1).eq(wanted),
            Some(Op::MemberDecorate) => instruction.operands_from(2).eq(wanted),
            _ => false,
        })
    }

    pub(super) fn instructions(self) -> Instructions<'a> {
        Instructions::of(self.code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::testing::{Assembler, UNKNOWN_ENUMERANT, string};

    #[test]
    fn requirements_are_read_past_what_is_unknown() {
        let code = Assembler::new(9)
            .op(Op::Capability, &[UNKNOWN_ENUMERANT])
            .unknown_op(&[1, 2])
            .op(Op::Capability, &[Capability::Int64 as u32])
            .op(Op::Extension, &string("SPV_KHR_ray_query"))
            .op(Op::MemberDecorate, &[1, 0, Decoration::BuiltIn as u32, BuiltIn::DrawIndex as u32])
            .op(Op::Decorate, &[2, Decoration::BuiltIn as u32, BuiltIn::Position as u32])
            .bytes();
        let module = Module::parse(&code).unwrap();
        assert_eq!(module.capabilities().collect::<Vec<_>>(), [Capability::Int64]);
        assert_eq!(module.extensions().collect::<Vec<_>>(), ["SPV_KHR_ray_query"]);
        assert!(module.declares_built_in(BuiltIn::DrawIndex));
        assert!(module.declares_built_in(BuiltIn::Position));
        assert!(!module.declares_built_in(BuiltIn::BaseVertex));
        assert_eq!(module.to_words().len() * 4, code.len());
    }

    #[test]
    fn damage_is_told_with_its_offset() {
        let code = Assembler::new(9).op(Op::TypeBool, &[1]).op(Op::TypeInt, &[2, 32, 0]).bytes();
        let error = |code: &[u8]| Module::parse(code).err();
        assert_eq!(error(&code), None);
        assert_eq!(error(&code[..16]), Some(Error::NotSpirv));
        assert_eq!(error(&code[4..]), Some(Error::NotSpirv));
        assert_eq!(error(&code[..36]), Some(Error::WrongLength { offset: 28 }));
        assert_eq!(error(&[&code[..], &[0; 4]].concat()), Some(Error::WrongLength { offset: 44 }));
    }
}
