//! GLSL for Vulkan, as `GL_KHR_vulkan_glsl` has it. It comes from a user, and is written as SPIR-V.

mod descriptors;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use self::descriptors::{is_opaque, texture_type};
use super::{
    compiler::Compiler,
    invalid,
    places::{Home, Place},
    types::{Datum, INT, Type},
    unsupported,
};
use crate::{
    Entry, Language, Scalar,
    glsl::{extensions::Extensions, lexer, preprocessor::Preprocessed, qualifiers::Qualifiers, readings},
    ir::{BuiltIn, Result, Shader, Slot, Value},
    translate::Source,
};

/// What SPIR-V must state of a shader, and the IR does not hold because the `cpu` device has no use for it.
///
/// Beside these, a memory barrier is an empty block whose function is the built-in one's name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Declarations {
    /// By resource.
    pub descriptors: BTreeMap<u32, Descriptor>,
    /// By the input slot that stands for each.
    pub constants: BTreeMap<u32, SpecialisationConstant>,
    /// The values that the specialisation constants were fixed at. `None` if a pipeline can still set them.
    pub fixed_constants: Option<BTreeMap<u32, u64>>,
    /// The length of the inputs that have an element for each vertex.
    pub input_vertices: u32,
    /// The results of `nonuniformEXT(…)`.
    pub nonuniform: BTreeSet<Value>,
    /// Each of these says that the source has the word somewhere, and then holds for the whole shader.
    pub has_nonuniform_qualifier: bool,
    pub has_invariant: bool,
    pub has_precise: bool,
    pub has_coherent: bool,
    pub has_fine_derivatives: bool,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Descriptor {
    /// The names among its layout qualifiers, such as `rgba8`.
    pub layout: Vec<String>,
    pub input_attachment: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SpecialisationConstant {
    pub id: u32,
    /// True is all ones.
    pub default: u32,
}

/// The entry point is `main`. Specialisation constants take the values of `entry` only if one is needed as the shader is
/// compiled, as the length of an array is.
pub fn vulkan_glsl(text: &str, entry: &Entry) -> Result<(Shader, Declarations)> {
    let stage = super::stage_of(entry)?;
    let texts = [lexer::join_continued_lines(text)];
    let mut extensions = Extensions::of_vulkan();
    let sources = readings::preprocess_whole(&texts, &mut extensions)?;
    if extensions.is_impossible {
        return invalid("it reaches an `#error`");
    }
    check_words(&sources[0])?;
    let attempt = |fixed_constants| {
        let mut compiler = Compiler::new(&sources, stage, &Source::new(Language::Glsl, &[], entry), false);
        compiler.vulkan = Some(Declarations { fixed_constants, ..Declarations::of_words(&sources[0]) });
        compiler.translate()?;
        let input_vertices = compiler.input_vertices();
        let declarations = Declarations { input_vertices, ..compiler.vulkan.unwrap_or_default() };
        Ok((compiler.builder.finish()?, declarations))
    };
    attempt(None).or_else(|_: crate::ir::Error| attempt(Some(entry.specialisation.clone())))
}

/// Names a feature that would otherwise be met as a fault of syntax.
fn check_words(source: &Preprocessed) -> Result<()> {
    for (index, token) in source.tokens.iter().enumerate() {
        let feature = match &**token {
            "buffer_reference" => "buffer references",
            "accelerationStructureEXT" | "rayQueryEXT" => "ray queries",
            "debugPrintfEXT" => "`debugPrintfEXT`",
            "pervertexEXT" => "`pervertexEXT`",
            "demote" => "`demote`",
            _ => continue,
        };
        return unsupported(format!("{feature} (line {})", source.line_of(index) + 1));
    }
    Ok(())
}

impl Declarations {
    fn of_words(source: &Preprocessed) -> Self {
        let has = |words: &[&str]| source.tokens.iter().any(|token| words.contains(&&**token));
        Self {
            has_nonuniform_qualifier: source.tokens.windows(2).any(|pair| pair[0] == "nonuniformEXT" && pair[1] != "("),
            has_invariant: has(&["invariant"]),
            has_precise: has(&["precise"]),
            has_coherent: has(&["coherent", "volatile"]),
            has_fine_derivatives: has(&["dFdxFine", "dFdyFine", "fwidthFine"]),
            ..Self::default()
        }
    }
}

impl Compiler<'_> {
    /// The IR's subgroups have one size, and a GPU's may have another.
    pub fn check_portable(&self, name: &str) -> Result<()> {
        const PARTS: [&str; 7] =
            ["ubgroup", "SubGroup", "Interlock", "ballotARB", "anyInvocation", "allInvocations", "InvocationARB"];
        let is_refused = self.vulkan.is_some() && PARTS.iter().any(|part| name.contains(part));
        if is_refused { unsupported(format!("`{name}`")) } else { Ok(()) }
    }

    /// The built-in inputs that differ from GL's.
    pub fn vulkan_input(&mut self, name: &str) -> Result<Option<Datum>> {
        self.check_portable(name)?;
        let built_in = match name {
            _ if self.vulkan.is_none() => return Ok(None),
            "gl_VertexIndex" => BuiltIn::VertexIndex,
            "gl_InstanceIndex" => BuiltIn::InstanceIndex,
            "gl_BaseVertex" | "gl_BaseVertexARB" => BuiltIn::BaseVertex,
            "gl_ViewIndex" => BuiltIn::ViewIndex,
            "gl_VertexID" | "gl_InstanceID" => {
                return invalid(format!("Vulkan has `{}` in place of `{name}`", name.replace("ID", "Index")));
            }
            "gl_FragColor" | "gl_FragData" => return invalid(format!("Vulkan has no `{name}`: declare an `out`")),
            _ => return Ok(None),
        };
        Ok(Some(Datum::of_words(INT, &[self.builder.built_in(built_in, 0)])))
    }

    /// A constant with a `constant_id`, whose default is `initial`.
    pub fn specialisation_constant(&mut self, name: &str, id: u32, mut initial: Datum) -> Result<Place> {
        let (Some(vulkan), [number]) = (&mut self.vulkan, &mut initial.numbers[..]) else {
            return invalid(format!("`{name}` cannot have a `constant_id`"));
        };
        let default = self.builder.known(number.word());
        let Some(default) = default.filter(|_| number.scalar.size() == 4) else {
            return unsupported(format!("the specialisation constant `{name}`, which is no 32-bit literal"));
        };
        if let Some(fixed) = &vulkan.fixed_constants {
            let bits = fixed.get(&id).map_or(default, |&bits| bits as u32);
            let is_true = number.scalar == Scalar::Bool && bits != 0;
            number.words[0] = self.builder.constant(if is_true { u32::MAX } else { bits });
            return Ok(Place::holding(initial));
        }
        let first_slot = self.builder.shader.inputs.len() as u32;
        self.builder.shader.inputs.push(Slot::new(name, number.scalar, 0));
        vulkan.constants.insert(first_slot, SpecialisationConstant { id, default });
        Ok(Place::new(initial.of, Home::Input { first_slot, at: None }))
    }

    /// Takes `local_size_x_id` and its like.
    pub fn specialise_group_size(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        let Some(vulkan) = &self.vulkan else { return Ok(()) };
        for (length, axis) in self.builder.shader.modes.group_size.iter_mut().zip(["x", "y", "z"]) {
            *length = 1.max(*length);
            let Some(id) = qualifiers.value(&format!("local_size_{axis}_id")) else { continue };
            let Some(fixed) = &vulkan.fixed_constants else { return invalid("the group's size is not yet known") };
            *length = fixed.get(&id).map_or(*length, |&bits| bits as u32);
        }
        Ok(())
    }

    /// Vulkan links stages by location alone.
    pub fn check_locations(&self, slots: &[Slot], of: &Type) -> Result<()> {
        let is_lost = |slot: &&Slot| slot.location.is_none() && slot.built_in.is_none();
        match slots.iter().find(is_lost).filter(|_| self.vulkan.is_some()) {
            Some(slot) => invalid(format!("the `{of}` `{}` needs a `layout(location = …)`", slot.name)),
            None => Ok(()),
        }
    }
}
