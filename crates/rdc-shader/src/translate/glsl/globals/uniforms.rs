//! The uniforms outside any block: numbers, samplers, images and atomic counters.

use crate::{
    Kind, Resource, Scalar,
    glsl::{opaque, qualifiers::Qualifiers},
    ir::{Result, Uniform, Value},
    limits,
    translate::glsl::{
        compiler::Compiler,
        invalid,
        places::{Home, Place, WORD_BYTES},
        types::{Datum, Leaf, Type, components},
        within,
    },
};

/// The buffer that the numbers lie in.
#[derive(Default)]
pub struct Uniforms {
    resource: Option<u32>,
    bytes: u32,
}

impl Compiler<'_> {
    pub(super) fn uniform(
        &mut self,
        name: &str,
        of: Type,
        qualifiers: &Qualifiers,
        initial: Option<&Datum>,
    ) -> Result<Place> {
        let first_resource = self.builder.shader.resources.len();
        let offset = self.globals.uniforms.bytes;
        let mut initial = self.initial_words(initial)?.into_iter();
        // A value with handles in it cannot lie in a buffer, so it is put together here.
        let mut words = Vec::new();
        for (leaf, index) in self.leaves(name, &of)?.into_iter().zip(0..) {
            if let Type::Opaque(keyword) = &leaf.of {
                words.extend(self.handle(&leaf, keyword, qualifiers, first_resource)?);
                continue;
            }
            let location = qualifiers.location.map(|first| first.saturating_add(index));
            let initial = initial.by_ref().take(leaf.of.words() as usize).collect();
            let place = self.numeric_uniform(leaf, location, initial)?;
            if of.has_opaque() {
                words.extend(self.read(&place)?.words());
            }
        }
        if of.has_opaque() {
            return Ok(Place::new(of, Home::Words(words.into())));
        }
        Ok(Place { offset, ..Place::new(of, self.default_block()) })
    }

    pub fn add_resource(&mut self, resource: Resource) -> u32 {
        self.builder.shader.resources.push(resource);
        self.builder.shader.resources.len() as u32 - 1
    }

    /// Takes the `offset` of a declaration of atomic counters, which can name none.
    pub(super) fn move_counter_offset(&mut self, of: &Type, qualifiers: &Qualifiers) {
        if let Some(offset) = qualifiers.offset.filter(|_| of.has_opaque()) {
            self.globals.counter_offsets.insert(qualifiers.binding.unwrap_or(0), offset);
        }
    }

    fn default_block(&mut self) -> Home {
        let known = self.globals.uniforms.resource;
        let resource = known.unwrap_or_else(|| self.add_resource(Resource::new("Uniforms".into(), Kind::Uniforms, "")));
        self.globals.uniforms.resource = Some(resource);
        Home::Buffer { resource }
    }

    fn initial_words(&self, initial: Option<&Datum>) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        for number in initial.iter().flat_map(|initial| &initial.numbers) {
            for &word in number.used_words() {
                let Some(bits) = self.builder.known(word) else {
                    return invalid("a uniform's initialiser is not constant");
                };
                words.push(if number.scalar == Scalar::Bool { bits & 1 } else { bits });
            }
        }
        Ok(words)
    }

    fn numeric_uniform(&mut self, leaf: Leaf, location: Option<u32>, initial: Vec<u32>) -> Result<Place> {
        let offset = self.globals.uniforms.bytes;
        self.globals.uniforms.bytes += leaf.of.words() * WORD_BYTES;
        within((self.globals.uniforms.bytes / WORD_BYTES) as usize, limits::DECLARATIONS, "words of uniforms")?;
        if let Some(numeric) = leaf.of.numeric() {
            let components = components(numeric) as u32;
            let uniform = Uniform { name: leaf.name, location, scalar: numeric.scalar, components, offset, initial };
            self.builder.shader.uniforms.push(uniform);
        }
        Ok(Place { offset, ..Place::new(leaf.of, self.default_block()) })
    }

    /// The words of a sampler, an image or a counter. Those that differ only in their indices are one resource, which
    /// is among those from `first_resource` on.
    fn handle(
        &mut self,
        leaf: &Leaf,
        keyword: &str,
        qualifiers: &Qualifiers,
        first_resource: usize,
    ) -> Result<[Value; 2]> {
        self.spend(self.builder.shader.resources.len() - first_resource)?;
        let mut declared = self.builder.shader.resources.iter().zip(0..).skip(first_resource);
        let found = declared.find_map(|(resource, index)| Some([index, resource.element_named(&leaf.name)?]));
        let [resource, mut element] = match found {
            Some(found) => found,
            None => [self.opaque_resource(leaf, keyword, qualifiers)?, 0],
        };
        if keyword == "atomic_uint" {
            let next = self.globals.counter_offsets.entry(qualifiers.binding.unwrap_or(0)).or_default();
            element = *next;
            *next = next.saturating_add(WORD_BYTES);
        }
        Ok([resource, element].map(|word| self.builder.constant(word)))
    }

    fn opaque_resource(&mut self, first: &Leaf, keyword: &str, qualifiers: &Qualifiers) -> Result<u32> {
        within(self.builder.shader.resources.len(), limits::DECLARATIONS, "resources")?;
        let Some(resource) = opaque::resource(first.name.trim_end_matches("[0]"), keyword, qualifiers.is_read_only)
        else {
            return invalid(format!("a uniform cannot be a `{keyword}`"));
        };
        let count = Some(first.lengths.iter().product());
        Ok(self.add_resource(Resource {
            binding: qualifiers.binding,
            count,
            lengths: first.lengths.clone(),
            ..resource
        }))
    }
}
