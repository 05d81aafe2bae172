//! Descriptors: sets, push constants, textures apart from their samplers, and subpass inputs.

use super::Descriptor;
use crate::{
    Kind, Packing, Resource, TextureType,
    glsl::{
        opaque,
        qualifiers::{Qualifiers, Storage},
    },
    ir::{Binary, Builder, Result, library::Number},
    translate::glsl::{
        compiler::Compiler,
        invalid,
        places::{Home, Place},
        types::{Datum, HANDLE, Type},
        unsupported,
    },
};

/// As [`opaque::texture_type`], with Vulkan's keywords too. A subpass input counts as a 2D texture.
pub fn texture_type(keyword: &str) -> Option<TextureType> {
    opaque::texture_type(&keyword.replace("texture", "sampler").replace("subpassInput", "sampler2D"))
}

pub fn is_opaque(keyword: &str) -> bool {
    is_sampler(keyword) || texture_type(keyword).is_some()
}

fn is_sampler(keyword: &str) -> bool {
    matches!(keyword, "sampler" | "samplerShadow")
}

impl Compiler<'_> {
    /// A uniform outside any block.
    pub fn descriptor(&mut self, name: &str, of: Type, qualifiers: &Qualifiers) -> Result<Place> {
        let keyword = match of.innermost() {
            Type::Opaque(keyword) if is_opaque(keyword) => keyword,
            _ => return invalid(format!("on Vulkan, the uniform `{name}` must be in a block")),
        };
        let is_storage = keyword.contains("image");
        let resource = self.add_resource(Resource {
            is_storage,
            is_read_only: !is_storage || qualifiers.is_read_only,
            texture: texture_type(keyword),
            ..Resource::new(name.into(), if is_sampler(keyword) { Kind::Sampler } else { Kind::Texture }, keyword)
        });
        self.bind_descriptor(resource, &of, qualifiers)?;
        let instance_dimensions = of.lengths().len();
        Ok(Place { instance_dimensions, ..Place::new(of, Home::Descriptors { resource }) })
    }

    /// Gives a resource of the type `of` its set, its binding and its count. On GL it does nothing.
    pub fn bind_descriptor(&mut self, index: u32, of: &Type, qualifiers: &Qualifiers) -> Result<()> {
        let Some(vulkan) = &mut self.vulkan else { return Ok(()) };
        let resource = &mut self.builder.shader.resources[index as usize];
        let is_unbounded = matches!(of, Type::Array(_, None));
        resource.set = qualifiers.value("set").unwrap_or(0);
        resource.binding = qualifiers.binding;
        resource.count = (!is_unbounded).then(|| of.lengths().into_iter().fold(1, u32::saturating_mul));
        if qualifiers.others.contains_key("push_constant") {
            resource.kind = Kind::PushConstants;
        } else if resource.binding.is_none() {
            return invalid(format!("`{}` needs a `layout(binding = …)`", resource.name));
        }
        let layout = qualifiers.others.keys().cloned().collect();
        let input_attachment = qualifiers.value("input_attachment_index");
        vulkan.descriptors.insert(index, Descriptor { layout, input_attachment });
        Ok(())
    }

    /// The packing of a block that states none.
    pub fn default_packing(&self, qualifiers: &Qualifiers) -> Option<Packing> {
        let is_std430 = qualifiers.storage == Storage::Buffer || qualifiers.others.contains_key("push_constant");
        match self.vulkan {
            None => self.driver_packing,
            Some(_) => Some(if is_std430 { Packing::Std430 } else { Packing::Std140 }),
        }
    }

    /// The one descriptor that a place is.
    pub fn read_descriptor(&mut self, place: &Place, resource: u32) -> Datum {
        let words = [self.builder.constant(resource), place.instance.unwrap_or(Builder::ZERO)];
        Datum { of: place.of.clone(), numbers: vec![Number { scalar: HANDLE, words }] }
    }

    /// `nonuniformEXT(datum)`. It is a copy, as the same value can index another array uniformly.
    pub fn nonuniform(&mut self, mut datum: Datum) -> Datum {
        let Some(vulkan) = &mut self.vulkan else { return datum };
        for number in &mut datum.numbers {
            let word = &mut number.words[usize::from(number.scalar == HANDLE)];
            *word = self.builder.binary_with(Binary::Or, *word, 0);
            vulkan.nonuniform.extend(self.builder.known(*word).is_none().then_some(*word));
        }
        datum
    }

    /// `sampler2D(texture, sampler)`, which has both handles.
    pub fn combine(&self, of: &Type, parts: &[Datum]) -> Result<Datum> {
        match parts {
            _ if self.vulkan.is_none() => unsupported("bindless textures"),
            [Datum { of: Type::Opaque(texture), .. }, Datum { of: Type::Opaque(sampler), .. }]
                if texture.replace("texture", "sampler") == of.to_string().trim_end_matches("Shadow")
                    && texture.contains("texture")
                    && is_sampler(sampler) =>
            {
                Ok(Datum { of: of.clone(), numbers: parts.iter().flat_map(|part| part.numbers.clone()).collect() })
            }
            _ => invalid(format!("a `{of}` is made of a texture of its kind, and a sampler")),
        }
    }
}
