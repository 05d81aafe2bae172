//! DXIL as LLVM's assembly, in the manner of `dxc -dumpbin`.

mod instructions;
mod metadata;
mod values;

use std::collections::HashMap;

use super::{Error, Listing, hlsl, unreadable};
use crate::{
    d3d::{
        self,
        bitcode::{Definition, Function, Module, Scope, Type, ValueId},
        container::Container,
        dxil::{self, entry::EntryPoint},
    },
    limits,
};

/// The attributes that DXIL's functions have, by their codes.
const ATTRIBUTES: [(u64, &str); 8] = [
    (2, "alwaysinline"),
    (12, "noduplicate"),
    (14, "noinline"),
    (17, "noreturn"),
    (18, "nounwind"),
    (20, "readnone"),
    (21, "readonly"),
    (45, "argmemonly"),
];
/// The place of an attribute group that is about the function itself, and not a parameter.
const WHOLE_FUNCTION: u64 = u32::MAX as u64;

struct Printer<'a> {
    module: &'a Module,
    scope: Scope<'a>,
    text: String,
    /// Values with no name are numbered, the globals apart from each function's.
    numbers: HashMap<ValueId, usize>,
    /// By the blocks of the function.
    labels: Vec<String>,
    /// By metadata. Only its records have one.
    node_numbers: Vec<usize>,
    /// The constants that the one being printed is inside.
    depth: usize,
}

pub fn list(code: &[u8], container: Container) -> Result<Listing, Error> {
    let module = &dxil::program(container).map_err(unreadable)?;
    let unnamed = module.globals.values.iter().enumerate().filter(|(_, value)| value.name.is_empty());
    let mut printer = Printer {
        module,
        scope: module.scope(),
        text: String::new(),
        numbers: unnamed.map(|(id, _)| id).zip(0..).collect(),
        labels: Vec::new(),
        node_numbers: metadata::number(module),
        depth: 0,
    };
    let profile = container.profile().map(|profile| profile.name()).unwrap_or_default();
    for line in [profile.as_str(), ""].into_iter().chain(hlsl::declarations(&d3d::reflect(code)).lines()) {
        printer.line(format!("; {line}").trim_end())?;
    }
    printer.line(&format!("target datalayout = \"{}\"", module.data_layout.escape_debug()))?;
    printer.line(&format!("target triple = \"{}\"\n", module.triple.escape_debug()))?;
    printer.structures()?;
    printer.variables()?;

    let entry = EntryPoint::of(module).and_then(|entry| entry.function);
    let mut entry_line = None;
    for function in &module.functions {
        if entry == Some(function.value) {
            entry_line = Some(printer.text.lines().count() as u32);
        }
        printer.function(function)?;
    }
    printer.scope = module.scope();
    printer.attributes()?;
    printer.metadata()?;
    Ok(Listing { text: printer.text, entry_line })
}

impl<'a> Printer<'a> {
    /// Types and constants share their parts, so a small module can stand for any amount of text.
    fn put(&mut self, text: &str) -> Result<(), Error> {
        if self.text.len() > limits::LISTING_BYTES {
            return Err(unreadable("its text would be longer than 64 MiB"));
        }
        self.text.push_str(text);
        Ok(())
    }

    fn line(&mut self, text: &str) -> Result<(), Error> {
        self.put(text)?;
        self.put("\n")
    }

    /// Prints `count` items with commas between them.
    fn list(&mut self, count: usize, item: &dyn Fn(&mut Self, usize) -> Result<(), Error>) -> Result<(), Error> {
        for place in 0..count {
            self.put(if place == 0 { "" } else { ", " })?;
            item(self, place)?;
        }
        Ok(())
    }

    fn end_paragraph(&mut self) -> Result<(), Error> {
        self.put(if self.text.ends_with("\n\n") { "" } else { "\n" })
    }

    fn structures(&mut self) -> Result<(), Error> {
        for (id, declared) in self.module.types.all().iter().enumerate() {
            if let Type::Struct { name: Some(_), members } = declared {
                self.type_name(id)?;
                self.put(" = type ")?;
                self.members(members)?;
                self.line("")?;
            }
        }
        self.end_paragraph()
    }

    fn variables(&mut self) -> Result<(), Error> {
        for (id, value) in self.module.globals.values.iter().enumerate() {
            let (Definition::Variable(variable), &Type::Pointer { to, space }) =
                (&value.definition, &self.module.types[value.of])
            else {
                continue;
            };
            self.value(id)?;
            self.put(match variable.initialiser {
                _ if variable.is_internal => " = internal",
                None => " = external",
                Some(_) => " =",
            })?;
            self.address_space(space)?;
            self.put(if variable.is_constant { " constant " } else { " global " })?;
            match variable.initialiser {
                Some(contents) => self.typed_value(contents)?,
                None => self.type_name(to)?,
            }
            self.alignment(variable.alignment)?;
            self.line("")?;
        }
        self.end_paragraph()
    }

    fn function(&mut self, function: &'a Function) -> Result<(), Error> {
        let Type::Function { result, parameters } = &self.module.types[function.signature] else {
            return Err(unreadable("a function has another type"));
        };
        self.enter(function, parameters.len());
        let is_defined = !function.blocks.is_empty();
        self.put(if is_defined { "define " } else { "declare " })?;
        self.type_name(*result)?;
        self.put(" ")?;
        self.value(function.value)?;
        self.put("(")?;
        let first_local = self.module.globals.values.len();
        self.list(parameters.len(), &|it, place| match is_defined {
            true => it.typed_value(first_local + place),
            false => it.type_name(parameters[place]),
        })?;
        self.put(&function.attributes.map_or(")".into(), |list| format!(") #{list}")))?;
        if is_defined {
            self.line(" {")?;
            self.blocks(function)?;
            self.put("}")?;
        }
        self.line("\n")
    }

    /// Numbers the parameters, blocks and results that have no name, in the order that they are printed in.
    fn enter(&mut self, function: &'a Function, parameters: usize) {
        self.scope = self.module.scope_of(function);
        let scope = self.scope;
        let is_unnamed = |&id: &ValueId| scope.value(id).is_ok_and(|value| value.name.is_empty());
        let mut numbers = 0..;
        let first_local = self.module.globals.values.len();
        let parameters = first_local..first_local + parameters.min(function.locals.values.len());
        self.numbers.extend(parameters.filter(is_unnamed).zip(&mut numbers));
        self.labels.clear();
        for block in &function.blocks {
            let number = block.name.is_empty().then(|| numbers.next()).flatten();
            self.labels.push(number.map_or_else(|| values::identifier(&block.name), |number| number.to_string()));
            let results = block.instructions.iter().filter_map(|instruction| instruction.result);
            self.numbers.extend(results.filter(is_unnamed).zip(&mut numbers));
        }
    }

    fn blocks(&mut self, function: &Function) -> Result<(), Error> {
        for (index, block) in function.blocks.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            match block.name.is_empty() {
                true if index == 0 => {}
                true => self.line(&format!("{gap}; <label>:{}", self.labels[index]))?,
                false => self.line(&format!("{gap}{}:", self.labels[index]))?,
            }
            block.instructions.iter().try_for_each(|instruction| self.instruction(instruction))?;
        }
        Ok(())
    }

    fn attributes(&mut self) -> Result<(), Error> {
        let module = self.module;
        for (number, groups) in module.attribute_lists.iter().enumerate() {
            self.put(&format!("attributes #{number} = {{ "))?;
            let mut groups =
                groups.iter().filter_map(|id| module.attribute_groups.get(id)?.strip_prefix(&[WHOLE_FUNCTION]));
            // Those with no value come first, each as a 0 and its code.
            let plain = groups.next().unwrap_or_default().as_chunks().0.iter().take_while(|&&[kind, _]| kind == 0);
            for &[_, code] in plain {
                let name = ATTRIBUTES.iter().find(|&&(known, _)| known == code);
                self.put(&name.map_or_else(|| format!("attribute{code} "), |(_, name)| format!("{name} ")))?;
            }
            self.line("}")?;
        }
        self.end_paragraph()
    }
}
