//! Turns a shader's global declarations into its reflection.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    cursor::Cursor,
    layout::{Layouts, Rules},
    opaque,
    qualifiers::{BlockLayout, Qualifiers, Storage},
    scope::{Base, Field, Length, Scope, Struct},
    statements::Statements,
};
use crate::{
    Kind, Member, Packing, Parameter, Reflection, Resource, Shape, Stage, Type, limits,
    locations::{Direction, LocationRules},
};

pub struct Reflector<'t> {
    reflection: Reflection,
    stage: Option<Stage>,
    /// The names that `main` can reach.
    used_names: BTreeSet<&'t str>,
    scope: Scope,
    layouts: Layouts,
    /// What statements such as `layout(std140) uniform;` have set for the blocks after them.
    default_layouts: BTreeMap<Storage, BlockLayout>,
    /// The uniforms outside any block.
    default_block: Vec<Member>,
}

impl<'t> Reflector<'t> {
    /// Adds to `reflection`, which has what the preprocessor found.
    pub fn run(statements: Statements<'t, '_>, stage: Option<Stage>, reflection: Reflection) -> Reflection {
        let mut reflector = Self {
            reflection,
            stage,
            used_names: statements.used_names,
            scope: Scope::default(),
            layouts: Layouts::new(),
            default_layouts: BTreeMap::new(),
            default_block: Vec::new(),
        };
        for declaration in statements.declarations.into_iter().take(limits::DECLARATIONS) {
            reflector.declaration(&mut Cursor::new(declaration));
        }
        reflector.finish()
    }

    fn finish(mut self) -> Reflection {
        if self.layouts.is_over_limit() || self.scope.is_over_limit() {
            self.reflection.note(limits::TOO_MANY_DECLARATIONS);
        }
        if self.reflection.has_includes {
            let caveat = "The source includes text that was not read, and that may change the layout.";
            self.reflection.resources.iter_mut().for_each(|resource| resource.add_caveat(caveat));
        }
        if let Some(block) = Resource::default_block(self.default_block) {
            self.reflection.resources.insert(0, block);
        }
        self.reflection
    }

    fn declaration(&mut self, cursor: &mut Cursor) {
        let mut qualifiers = self.scope.qualifiers(cursor);
        if let Some(&default) = self.default_layouts.get(&qualifiers.storage) {
            qualifiers.layout = qualifiers.layout.or(default);
        }
        if cursor.is_empty() {
            self.set_defaults(&qualifiers);
        } else if cursor.peek_second() == "{" && cursor.peek() != "struct" {
            self.block(cursor, &qualifiers);
        } else {
            for field in self.scope.globals(cursor, &qualifiers) {
                match qualifiers.storage {
                    Storage::Uniform => self.uniform(&field, &qualifiers),
                    _ => self.parameter(&field, &qualifiers),
                }
            }
        }
    }

    /// Reads a statement that has only qualifiers.
    fn set_defaults(&mut self, qualifiers: &Qualifiers) {
        self.default_layouts.insert(qualifiers.storage, qualifiers.layout);
        if qualifiers.local_size.iter().any(Option::is_some) {
            self.reflection.add_group_size(qualifiers.local_size.map(|length| length.unwrap_or(1)));
        }
    }

    /// Adds a variable to the inputs or the outputs, if its storage makes it one.
    fn parameter(&mut self, field: &Field, qualifiers: &Qualifiers) {
        let is_vertex_stage = self.stage == Some(Stage::Vertex);
        let direction = match qualifiers.storage {
            Storage::Out | Storage::InOut => Direction::Out,
            Storage::Varying if is_vertex_stage => Direction::Out,
            Storage::In | Storage::Attribute | Storage::Varying => Direction::In,
            _ => return,
        };
        let rules = LocationRules {
            is_per_vertex: direction.is_per_vertex(self.stage) && !qualifiers.is_patch,
            has_wide_locations: is_vertex_stage && direction == Direction::In,
            is_by_row: false,
        };
        let of = self.layouts.variable(field);
        let parameter = Parameter {
            name: field.name.clone(),
            type_name: of.name.to_string(),
            location: qualifiers.location,
            is_built_in: field.is_built_in(),
            further_locations: if field.is_built_in() { 0 } else { rules.further_locations(&of) },
        };
        match direction {
            Direction::In => self.reflection.inputs.push(parameter),
            Direction::Out => self.reflection.outputs.push(parameter),
        }
    }

    /// Adds a uniform that is outside any block.
    fn uniform(&mut self, field: &Field, qualifiers: &Qualifiers) {
        let of = self.layouts.variable(field);
        let is_used = self.used_names.contains(&*field.name);
        if let Some(location) = qualifiers.location {
            self.reflection.uniform_locations.insert(field.name.clone(), location);
        }
        self.opaque_uniforms(&field.name, &of, qualifiers, is_used);
        if !matches!(field.base, Base::Opaque(_)) {
            self.default_block.push(Member { name: field.name.clone(), offset: 0, of });
        }
    }

    /// Adds the samplers, images and atomic counters in a uniform, under the names that GL gives them.
    fn opaque_uniforms(&mut self, name: &str, of: &Type, qualifiers: &Qualifiers, is_used: bool) {
        if name.len() > limits::NAME_BYTES || !self.layouts.budget.try_spend(1) {
            return;
        }
        let element = of.innermost();
        if !element.is_opaque() {
            let index = if matches!(of.shape, Shape::Array { .. }) { "[0]" } else { "" };
            for member in element.members() {
                self.opaque_uniforms(
                    &format!("{name}{index}.{}", member.name),
                    &member.of,
                    &Qualifiers::default(),
                    is_used,
                );
            }
        } else if let Some(resource) = opaque::resource(name, &element.name, qualifiers.is_read_only) {
            let binding = qualifiers.binding;
            self.reflection.resources.push(Resource { binding, count: of.element_count(), is_used, ..resource });
        }
    }

    fn block(&mut self, cursor: &mut Cursor, qualifiers: &Qualifiers) {
        let name = cursor.take();
        let body = self.scope.structure(name, cursor, 0);
        let instance_name = (!cursor.is_empty()).then(|| cursor.take());
        let block = Block { body, instance_name, lengths: self.scope.lengths(cursor) };
        match qualifiers.storage {
            Storage::Uniform => self.buffer_block(&block, Kind::Constants, qualifiers),
            Storage::Buffer => self.buffer_block(&block, Kind::Buffer, qualifiers),
            storage => self.parameter_block(block, storage),
        }
    }

    /// GL puts the block's name, not its instance's, before each member of an input or output block.
    fn parameter_block(&mut self, block: Block, storage: Storage) {
        // The block's instance has the element for each vertex, and its members have none.
        let qualifiers = Qualifiers { storage, is_patch: true, ..Qualifiers::default() };
        for mut field in block.body.fields {
            if block.instance_name.is_some() && !field.is_built_in() {
                field.name = format!("{}.{}", block.body.name, field.name);
            }
            self.parameter(&field, &qualifiers);
        }
    }

    fn buffer_block(&mut self, block: &Block, kind: Kind, qualifiers: &Qualifiers) {
        let packing = qualifiers.layout.packing.unwrap_or(Packing::Assumed);
        let rules = Rules::of_block(qualifiers);
        let is_used = match block.instance_name {
            Some(instance_name) => self.used_names.contains(instance_name),
            None => block.body.fields.iter().any(|field| self.used_names.contains(&*field.name)),
        };
        let is_declared_read_only = qualifiers.is_read_only || block.body.fields.iter().all(|field| field.is_read_only);
        self.reflection.resources.push(Resource {
            binding: qualifiers.binding,
            count: block.count(),
            is_storage: kind == Kind::Buffer,
            is_read_only: kind != Kind::Buffer || is_declared_read_only,
            is_used,
            contents: Some(self.layouts.block(&block.body, rules)),
            packing,
            contents_if_std430: (packing == Packing::Assumed)
                .then(|| self.layouts.block(&block.body, Rules { is_std430: true, ..rules })),
            ..Resource::new(block.body.name.clone(), kind, &block.body.name)
        });
    }
}

/// An interface block, such as `uniform Lights { ... } lights[2];`.
struct Block<'t> {
    body: Struct,
    instance_name: Option<&'t str>,
    lengths: Vec<Length>,
}

impl Block<'_> {
    /// The number of instances, if every length is known.
    fn count(&self) -> Option<u32> {
        self.lengths.iter().try_fold(1_u32, |count, length| match length {
            Length::Fixed(length) => count.checked_mul(*length),
            Length::Open | Length::Unknown => None,
        })
    }
}
