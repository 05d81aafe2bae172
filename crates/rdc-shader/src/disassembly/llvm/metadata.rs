//! Metadata, numbered in the order of the bitcode.

use super::{Error, Printer, values};
use crate::d3d::bitcode::{Metadata, Module};

const FIRST_DEBUG_CODE: u64 = 13;
const LOCATION_CODE: u64 = 7;
const LOCATION: &str = "DILocation line column !!scope !inlinedAt";
const DISTINCT_TUPLE_CODE: u64 = 5;

/// Each record of debug information, by its code: its name, and those of its fields after the first. A `!` marks one
/// that names metadata, and `!!` one that cannot be empty.
const DEBUG_RECORDS: [&str; 19] = [
    "DISubrange count lowerBound",
    "DIEnumerator value !name",
    "DIBasicType tag !name size align encoding",
    "DIFile !filename !directory",
    "DIDerivedType tag !name !file line !scope !baseType size align offset flags !extraData",
    "DICompositeType tag !name !file line !scope !baseType size align offset flags !elements runtimeLang \
     !vtableHolder !templateParams !identifier",
    "DISubroutineType flags !types",
    "DICompileUnit language !file !producer isOptimized !flags runtimeVersion !splitDebugFilename emissionKind !enums \
     !retainedTypes !subprograms !globals !imports dwoId",
    "DISubprogram !scope !name !linkageName !file line !type isLocal isDefinition scopeLine !containingType \
     virtuality virtualIndex flags isOptimized !function !templateParams !declaration !variables",
    "DILexicalBlock !scope !file line column",
    "DILexicalBlockFile !scope !file discriminator",
    "DINamespace !scope !file !name line",
    "DITemplateTypeParameter !name !type",
    "DITemplateValueParameter tag !name !type !value",
    "DIGlobalVariable !scope !name !linkageName !file line !type isLocal isDefinition !variable !declaration",
    "DILocalVariable tag !scope !name !file line !type arg flags",
    "DIExpression",
    "DIObjCProperty",
    "DIImportedEntity tag !scope !entity line !name",
];

pub fn number(module: &Module) -> Vec<usize> {
    let mut count = 0;
    let next = |metadata: &Metadata| {
        let number = count;
        count += usize::from(matches!(metadata, Metadata::Record { .. }));
        number
    };
    module.globals.metadata.iter().map(next).collect()
}

impl Printer<'_> {
    pub fn metadata(&mut self) -> Result<(), Error> {
        for (name, list) in &self.module.named_metadata {
            self.put(&format!("!{} = !{{", values::identifier(name)))?;
            self.list(list.len(), &|it, place| it.node(Some(list[place])))?;
            self.line("}")?;
        }
        self.end_paragraph()?;
        for (id, metadata) in self.module.globals.metadata.iter().enumerate() {
            let &Metadata::Record { code, ref fields } = metadata else { continue };
            self.put(&format!("!{} = ", self.node_numbers[id]))?;
            let described = code.checked_sub(FIRST_DEBUG_CODE).and_then(|place| DEBUG_RECORDS.get(place as usize));
            match if code == LOCATION_CODE { Some(&LOCATION) } else { described } {
                Some(description) => self.debug_record(description, fields)?,
                None => {
                    self.put(if code == DISTINCT_TUPLE_CODE { "distinct !{" } else { "!{" })?;
                    self.list(fields.len(), &|it, place| it.node(reference(fields[place])))?;
                    self.line("}")?;
                }
            }
        }
        Ok(())
    }

    /// Named fields that are 0 are left out.
    fn debug_record(&mut self, description: &str, fields: &[u64]) -> Result<(), Error> {
        let mut names = description.split(' ');
        let distinct = if fields.first() == Some(&1) { "distinct " } else { "" };
        self.put(&format!("{distinct}!{}(", names.next().unwrap_or_default()))?;
        let named = fields.iter().skip(1).map(|&field| (names.next(), field));
        let is_shown = |&(name, field): &(Option<&str>, u64)| field != 0 || name.is_none_or(|it| it.starts_with("!!"));
        let shown: Vec<_> = named.filter(is_shown).collect();
        self.list(shown.len(), &|it, place| {
            let (name, field) = shown[place];
            it.put(&name.map(|name| format!("{}: ", name.trim_start_matches('!'))).unwrap_or_default())?;
            match name {
                Some(name) if name.starts_with("!!") => it.node(Some(field as usize)),
                Some(name) if name.starts_with('!') => it.node(reference(field)),
                _ => it.put(&field.to_string()),
            }
        })?;
        self.line(")")
    }

    pub fn node(&mut self, id: Option<usize>) -> Result<(), Error> {
        match (self.scope.node(id).metadata, id.and_then(|id| self.node_numbers.get(id))) {
            (Some(Metadata::String(bytes)), _) => self.put(&format!("!{}", values::quoted(bytes))),
            (Some(&Metadata::Value(value)), _) => self.typed_value(value),
            (_, Some(number)) => self.put(&format!("!{number}")),
            _ => self.put("null"),
        }
    }
}

fn reference(field: u64) -> Option<usize> {
    (field as usize).checked_sub(1)
}
