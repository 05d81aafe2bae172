//! The values of GL's uniforms outside any block.

use std::collections::{BTreeMap, BTreeSet};

use rdc_core::state::{self, Program, Uniform, UniformScalar};
use rdc_shader::{
    Language, Matrix, Numeric, Reflection, Scalar, Shape, Type, limits,
    values::{self, Constant, Content, Number, Variable},
};

use super::history;

/// The default block of one stage. Each of its shaders may declare a uniform, which is listed once.
pub struct Uniforms<'a> {
    program: &'a Program,
    by_name: BTreeMap<&'a str, &'a Uniform>,
    constants: Vec<Constant>,
    listed_names: BTreeSet<String>,
    /// The locations that a declaration accounts for.
    declared_locations: BTreeSet<u32>,
}

impl<'a> Uniforms<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            by_name: program.uniforms.values().map(|uniform| (&*uniform.name, uniform)).collect(),
            constants: Vec::new(),
            listed_names: BTreeSet::new(),
            declared_locations: BTreeSet::new(),
        }
    }

    /// Adds the members of `block`, which is the default block of `reflection`.
    pub fn add(&mut self, block: &Type, reflection: &Reflection, language: Language) {
        // SPIR-V need not name anything.
        let is_named = self.program.is_described && language == Language::Glsl;
        let locations = values::uniform_locations(block, &reflection.uniform_locations);
        let at_location = |path: &str| self.program.uniforms.get(&locations.get(path)?.cast_signed());
        let find = |path: &str| if is_named { self.named(path) } else { at_location(path) };
        let mut constants = values::decode(block, &|Variable { path, numeric, .. }| {
            let missing = if self.program.is_described { "not active" } else { NOT_CAPTURED };
            by_row(find(path).ok_or(missing)?, numeric)
        });
        history::trace(&mut constants, "", &|path, _| Some(find(path)?.origin.eid));
        self.declared_locations.extend(locations.into_values());
        for (mut constant, member) in constants.into_iter().zip(block.members()) {
            let is_unsized = matches!(member.of.shape, Shape::Array { length: None, .. });
            if is_named && (is_unsized || !member.of.is_certain()) {
                constant = self.as_the_driver_lists(constant);
            }
            if self.listed_names.insert(constant.name.clone()) {
                self.constants.push(constant);
            }
        }
    }

    /// Those that nothing names are listed last, by location.
    pub fn finish(mut self) -> Vec<Constant> {
        let is_declared = |location: &i32| self.declared_locations.contains(&location.cast_unsigned());
        let unnamed =
            self.program.uniforms.iter().filter(|(location, it)| it.name.is_empty() && !is_declared(location));
        for (location, uniform) in unnamed.take(limits::CONSTANTS) {
            let numbers: Vec<_> =
                uniform.values.iter().map(|&value| Number::from_value(Scalar::Float(8), value)).collect();
            let mut constant = Constant::new(&format!("location {location}"), "", u8::MAX, &numbers);
            constant.set_at = Some(uniform.origin.eid);
            self.constants.push(constant);
        }
        self.constants
    }

    /// GL gives each value under its whole name, such as `lights[2].colour`. An array's first can go by the array's.
    fn named(&self, path: &str) -> Option<&'a Uniform> {
        self.by_name.get(path).or_else(|| self.by_name.get(path.strip_suffix("[0]")?)).copied()
    }

    /// Where the source does not settle a uniform's type, the driver's description has its active parts.
    fn as_the_driver_lists(&self, mut declared: Constant) -> Constant {
        if let Some(whole) = self.by_name.get(&*declared.name) {
            return described(&declared.name, whole);
        }
        let starting_with = |prefix: String| {
            let from = self.by_name.range::<str, _>((std::ops::Bound::Included(&*prefix), std::ops::Bound::Unbounded));
            from.take_while(|(name, _)| name.starts_with(&prefix)).map(|(_, &uniform)| uniform).collect::<Vec<_>>()
        };
        let mut parts = ["[", "."].map(|separator| starting_with(format!("{}{separator}", declared.name))).concat();
        // A shorter index is a lesser one.
        parts.sort_by_key(|uniform| uniform.name.find(']'));
        let part = |uniform: &&Uniform| described(uniform.name[declared.name.len()..].trim_start_matches('.'), uniform);
        declared.members = parts.iter().take(limits::CONSTANTS).map(part).collect();
        declared.set_at = parts.iter().map(|uniform| uniform.origin.eid).max();
        declared.text = if parts.is_empty() { "not active" } else { "" }.into();
        declared.content = if parts.is_empty() { Content::Absent } else { Content::Value };
        declared
    }
}

const NOT_CAPTURED: &str = "not in the capture";

/// A uniform under the type that the driver gives it.
fn described(name: &str, uniform: &Uniform) -> Constant {
    let state::UniformShape { scalar, columns, rows } = uniform.shape();
    let scalar = match scalar {
        UniformScalar::Float => Scalar::Float(4),
        UniformScalar::Double => Scalar::Float(8),
        UniformScalar::Uint => Scalar::Uint(4),
        UniformScalar::Bool => Scalar::Bool,
        _ => Scalar::Int(4),
    };
    let numeric = match columns {
        1 => Numeric::vector(scalar, rows),
        _ => Numeric { scalar, rows, columns, matrix: Some(Matrix::default()) },
    };
    let numbers = by_row(uniform, numeric);
    let mut constant = Constant::new(name, &numeric.glsl_name(), numeric.columns, numbers.as_deref().unwrap_or(&[]));
    constant.numeric = Some(numeric);
    constant.set_at = Some(uniform.origin.eid);
    if let Err(reason) = numbers {
        constant.text = reason.into();
        constant.content = Content::Absent;
    }
    constant
}

/// GL gives a matrix column by column.
fn by_row(uniform: &Uniform, numeric: Numeric) -> Result<Vec<Number>, &'static str> {
    let mut numbers = Vec::new();
    for row in 0..usize::from(numeric.rows) {
        for column in 0..usize::from(numeric.columns) {
            let value = uniform.values.get(column * usize::from(numeric.rows) + row).ok_or(NOT_CAPTURED)?;
            numbers.push(Number::from_value(numeric.scalar, *value));
        }
    }
    Ok(numbers)
}
