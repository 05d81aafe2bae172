//! GLSL's own functions, variables and constants.
//!
//! Each family of functions gives `None` for a name that is not one of its own.

mod arithmetic;
mod constants;
mod inputs;
mod memory;
mod sampling;
mod stages;
mod subgroups;
mod textures;
mod varyings;

use std::mem;

pub use self::{
    arithmetic::{is_arithmetic, is_output},
    constants::MAX_PATCH_VERTICES,
    varyings::varying,
};
use super::{
    calls::Argument,
    compiler::Compiler,
    invalid,
    places::Place,
    types::{Datum, INT},
    unsupported,
};
use crate::{
    Scalar,
    ir::{Result, Value},
};

/// The suffixes of the extensions whose names mean what the plain ones do.
const VENDORS: [&str; 5] = ["ARB", "EXT", "OES", "NV", "OVR"];

fn without_vendor(name: &str) -> &str {
    VENDORS.iter().find_map(|vendor| name.strip_suffix(vendor)).unwrap_or(name)
}

/// The arguments of a call that have not been taken yet.
struct Arguments<'r, 'e> {
    function: &'r str,
    rest: &'r [Argument<'e>],
}

impl<'r, 'e> Arguments<'r, 'e> {
    fn optional(&mut self) -> Option<&'r Argument<'e>> {
        self.rest.split_off_first()
    }

    fn next(&mut self) -> Result<&'r Argument<'e>> {
        self.optional().map_or_else(|| self.mismatch(), Ok)
    }

    fn datum(&mut self) -> Result<Datum> {
        Ok(self.next()?.datum.clone())
    }

    fn all(&mut self) -> Vec<Datum> {
        mem::take(&mut self.rest).iter().map(|argument| argument.datum.clone()).collect()
    }

    fn mismatch<T>(&self) -> Result<T> {
        invalid(format!("`{}` is given the wrong arguments", self.function))
    }
}

impl<'a> Compiler<'a> {
    /// `None` if no built-in function has the name.
    pub fn call_built_in(&mut self, function: &str, arguments: &[Argument]) -> Result<Option<Datum>> {
        let families = [
            Self::call_arithmetic,
            Self::call_texture_query,
            Self::call_sampling,
            Self::call_memory,
            Self::call_stage,
            Self::call_subgroup,
        ];
        self.check_portable(function)?;
        if let ("nonuniformEXT", [argument]) = (function, arguments) {
            return Ok(Some(self.nonuniform(argument.datum.clone())));
        }
        let name = without_vendor(function);
        let mut arguments = Arguments { function, rest: arguments };
        for family in families {
            if let Some(result) = family(self, name, &mut arguments)? {
                return if arguments.rest.is_empty() { Ok(Some(result)) } else { arguments.mismatch() };
            }
        }
        let is_from_extension = name != function || function.ends_with("AMD") || function == "ftransform";
        if is_from_extension { unsupported(format!("`{function}`")) } else { Ok(None) }
    }

    /// The meaning of a name that the shader has not declared.
    pub fn built_in_variable(&mut self, name: &'a str) -> Result<Place> {
        if name.starts_with("gl_")
            && let Some(datum) = self.vulkan_input(name)?
        {
            return Ok(Place::holding(datum));
        }
        let datum = match name {
            "true" | "false" => Some(Datum::vector(vec![self.builder.literal(Scalar::Bool, (name == "true").into())])),
            _ if !name.starts_with("gl_") => return invalid(format!("`{name}` is not declared")),
            _ => match self.built_in_varying(name)? {
                Some(place) => return Ok(place),
                None => self.built_in_input(name)?.or_else(|| self.built_in_constant(without_vendor(name))),
            },
        };
        datum.map_or_else(|| unsupported(format!("`{name}`")), |datum| Ok(Place::holding(datum)))
    }

    /// Takes a scalar argument, as a type of one word.
    fn take_word(&mut self, arguments: &mut Arguments, scalar: Scalar) -> Result<Value> {
        self.word(&arguments.next()?.datum, scalar)
    }

    /// Takes a vector argument that has at least `least` components, as a type of one word.
    fn take_words(&mut self, arguments: &mut Arguments, scalar: Scalar, least: usize) -> Result<Vec<Value>> {
        let words: Vec<_> = self.cast(&arguments.next()?.datum, scalar)?.words().collect();
        if words.len() < least { arguments.mismatch() } else { Ok(words) }
    }

    /// Takes an argument that must be a constant.
    fn take_constant(&mut self, arguments: &mut Arguments) -> Result<u32> {
        let word = self.take_word(arguments, INT)?;
        self.builder.known(word).map_or_else(|| arguments.mismatch(), Ok)
    }
}
