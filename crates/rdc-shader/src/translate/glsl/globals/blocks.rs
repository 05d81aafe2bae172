//! Interface blocks, and the layout of those in buffers.

use crate::{
    Kind, Packing, Resource,
    glsl::{
        layout::Rules,
        qualifiers::{Qualifiers, Storage},
    },
    ir::{Error, Result},
    limits,
    locations::Direction,
    translate::glsl::{
        compiler::Compiler,
        invalid,
        places::{Home, Layout, Place},
        scopes::Symbol,
        syntax::Declaration,
        types::Type,
        unsupported,
    },
};

impl<'a> Compiler<'a> {
    pub(super) fn declare_block(&mut self, declaration: &Declaration<'a>) -> Result<()> {
        let qualifiers = self.qualifiers(declaration.qualifiers)?;
        let name = declaration.of.name;
        let members = declaration.of.members.as_deref().unwrap_or_default();
        let instance = declaration.declarators.first();
        let mut of = self.structure(name, members)?;
        if let Some(instance) = instance {
            of = self.declared_type(&of, instance)?;
        }
        let key = (qualifiers.storage, name);
        let place = match (self.globals.blocks.get(&key), self.direction(qualifiers.storage)) {
            (Some(earlier), _) => earlier.clone(),
            // The built-in inputs are the same however they are redeclared.
            (None, Some(Direction::In)) if name.starts_with("gl_") => return Ok(()),
            (None, Some(direction)) => self.varying_block(direction, name, of, &qualifiers)?,
            (None, None) if self.vulkan.is_some() => self.buffer_block(name, of, qualifiers)?,
            (None, None) => {
                let of = self.with_implied_length(instance.map_or("", |instance| instance.name), of)?;
                self.buffer_block(name, of, qualifiers)?
            }
        };
        self.globals.blocks.insert(key, place.clone());
        if let Some(instance) = instance {
            self.scopes.declare(instance.name, Symbol::Variable(place));
            return Ok(());
        }
        for declarator in members.iter().flat_map(|member| &member.declarators) {
            let member = self.field(place.clone(), declarator.name)?;
            self.scopes.declare(declarator.name, Symbol::Variable(member));
        }
        Ok(())
    }

    fn buffer_block(&mut self, name: &str, of: Type, mut qualifiers: Qualifiers) -> Result<Place> {
        let (Storage::Uniform | Storage::Buffer, Type::Struct(block)) = (qualifiers.storage, of.innermost()) else {
            return invalid(format!("the block `{name}` is no uniform, buffer, input or output"));
        };
        if of.has_opaque() {
            return unsupported("bindless textures");
        }
        let default = self.globals.default_layouts.get(&qualifiers.storage).copied().unwrap_or_default();
        qualifiers.layout = qualifiers.layout.or(default);
        let stated = qualifiers.layout.packing.filter(|&packing| packing != Packing::Assumed);
        qualifiers.layout.packing = stated.or(self.default_packing(&qualifiers));
        let is_scalar = self.vulkan.is_some() && qualifiers.layout.is_scalar && stated.is_none();
        let rules = Rules { is_scalar, ..Rules::of_block(&qualifiers) };
        let placed = self.globals.layouts.block(&block.declared, rules);
        if qualifiers.layout.packing.is_none()
            && placed != self.globals.layouts.block(&block.declared, Rules { is_std430: true, ..rules })
        {
            let assumption = format!("the driver chose the layout of the block `{name}`, which is taken to be std140");
            self.builder.shader.assumptions.push(assumption);
        }
        if self.globals.layouts.is_over_limit() {
            return Err(Error::TooLarge { what: "members in its blocks", limit: limits::DECLARATIONS });
        }
        if !placed.is_certain() {
            return invalid(format!("an array with no length is not last in the block `{name}`"));
        }
        let lengths = of.lengths();
        let is_storage = qualifiers.storage == Storage::Buffer;
        let instance_dimensions = lengths.len();
        let resource = self.add_resource(Resource {
            binding: qualifiers.binding,
            count: Some(lengths.iter().copied().fold(1, u32::saturating_mul)),
            lengths,
            contents: (self.builder.is_listed || self.vulkan.is_some()).then(|| placed.clone()),
            is_storage,
            is_read_only: !is_storage || qualifiers.is_read_only,
            ..Resource::new(name.into(), if is_storage { Kind::Buffer } else { Kind::Constants }, name)
        });
        self.bind_descriptor(resource, &of, &qualifiers)?;
        Ok(Place { layout: Layout::Placed(placed), instance_dimensions, ..Place::new(of, Home::Buffer { resource }) })
    }
}
