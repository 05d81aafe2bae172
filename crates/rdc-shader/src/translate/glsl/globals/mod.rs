//! The declarations outside all functions.

mod blocks;
mod feedback;
mod interface;
mod modes;
mod subroutines;
mod uniforms;

use std::collections::{BTreeMap, HashMap};

use self::{feedback::Feedback, uniforms::Uniforms};
use super::{
    compiler::Compiler,
    places::{Home, Place, WORD_BYTES},
    scopes::Symbol,
    syntax::{Declaration, Declarator, Global},
    types::Type,
    within,
};
use crate::{
    Stage,
    glsl::{
        layout::Layouts,
        qualifiers::{BlockLayout, Qualifiers, Storage},
    },
    ir::Result,
    limits,
    locations::Direction,
};

pub struct Globals<'a> {
    /// What statements such as `layout(std140) uniform;` have set for the blocks after them.
    default_layouts: BTreeMap<Storage, BlockLayout>,
    layouts: Layouts,
    /// By storage and name. Each of a stage's sources can declare the same one.
    blocks: BTreeMap<(Storage, &'a str), Place>,
    uniforms: Uniforms,
    pub feedback: Feedback,
    /// The stream of the outputs that state none.
    stream: u32,
    /// The vertices in a geometry shader's input.
    primitive_vertices: Option<u32>,
    /// The index that the program has chosen at each subroutine uniform's location.
    chosen_subroutines: &'a [u32],
    next_subroutine_location: u32,
    /// The offset of the next atomic counter in each binding.
    counter_offsets: HashMap<u32, u32>,
    /// These two are what a redeclaration of `gl_FragCoord` asks.
    pub has_upper_origin: bool,
    pub has_integer_centres: bool,
}

impl<'a> Globals<'a> {
    pub fn new(chosen_subroutines: &'a [u32]) -> Self {
        Self {
            default_layouts: BTreeMap::new(),
            layouts: Layouts::new(),
            blocks: BTreeMap::new(),
            uniforms: Uniforms::default(),
            feedback: Feedback::default(),
            stream: 0,
            primitive_vertices: None,
            chosen_subroutines,
            next_subroutine_location: 0,
            counter_offsets: HashMap::new(),
            has_upper_origin: false,
            has_integer_centres: false,
        }
    }
}

impl<'a> Compiler<'a> {
    pub fn declare_global(&mut self, global: &Global<'a>) -> Result<()> {
        match global {
            Global::Defaults(tokens) => self.qualifiers(tokens).and_then(|qualifiers| self.set_defaults(&qualifiers)),
            Global::Variables(declaration) => self.declare_variables(declaration),
            Global::Block(declaration) => self.declare_block(declaration),
            Global::SubroutineType(name) => {
                self.scopes.declare(name, Symbol::Type(Type::Opaque((*name).into())));
                Ok(())
            }
            Global::Function(_) => Ok(()),
        }
    }

    fn declare_variables(&mut self, declaration: &Declaration<'a>) -> Result<()> {
        let mut qualifiers = self.qualifiers(declaration.qualifiers)?;
        let base = self.resolve(&declaration.of)?;
        self.move_counter_offset(&base, &qualifiers);
        for declarator in &declaration.declarators {
            let of = self.declared_type(&base, declarator)?;
            if let Some(place) = self.global_variable(declarator, of, &qualifiers)? {
                self.scopes.declare(declarator.name, Symbol::Variable(place));
            }
            qualifiers.location = None;
        }
        Ok(())
    }

    /// `None` if the name keeps the meaning that it has.
    fn global_variable(
        &mut self,
        declarator: &Declarator<'a>,
        of: Type,
        qualifiers: &Qualifiers,
    ) -> Result<Option<Place>> {
        let name = declarator.name;
        if declarator.initialiser.is_some() && qualifiers.storage != Storage::Uniform {
            self.builder.line(self.line);
        }
        let initial = declarator.initialiser.as_ref().map(|it| self.initial_value(it, &of)).transpose()?;
        if let Some(Symbol::Variable(earlier)) = self.scopes.find(name).cloned()
            && qualifiers.storage != Storage::Const
        {
            // Any of the sources that share a variable can be the one to initialise it.
            if let Some(initial) = initial.filter(|_| qualifiers.storage == Storage::Unqualified) {
                self.assign(name, &earlier, initial)?;
            }
            return Ok(None);
        }
        if let Some(direction) = self.direction(qualifiers.storage) {
            return self.declare_varying(direction, name, of, qualifiers);
        }
        if self.vulkan.is_some() && qualifiers.storage == Storage::Uniform {
            return self.descriptor(name, of, qualifiers).map(Some);
        }
        if let Some((id, initial)) = qualifiers.value("constant_id").zip(initial.clone())
            && self.vulkan.is_some()
        {
            return self.specialisation_constant(name, id, initial).map(Some);
        }
        let of = match &initial {
            Some(initial) => initial.of.clone(),
            None => self.with_implied_length(name, of)?,
        };
        Ok(Some(match (qualifiers.storage, initial) {
            (Storage::Uniform, _) if qualifiers.subroutine_types.is_some() => {
                self.subroutine_uniform(of, qualifiers)?
            }
            (Storage::Uniform, initial) => self.uniform(name, of, qualifiers, initial.as_ref())?,
            (Storage::Shared, _) => self.shared(of)?,
            (storage, Some(initial)) => self.initialised(name, initial, storage != Storage::Const)?,
            (_, None) => self.local(name, of)?,
        }))
    }

    /// `None` for what is no input or output.
    fn direction(&self, storage: Storage) -> Option<Direction> {
        match storage {
            Storage::Out | Storage::InOut => Some(Direction::Out),
            Storage::Varying if self.stage != Stage::Fragment => Some(Direction::Out),
            Storage::In | Storage::Attribute | Storage::Varying => Some(Direction::In),
            _ => None,
        }
    }

    fn shared(&mut self, of: Type) -> Result<Place> {
        let offset = self.builder.shader.shared_bytes;
        let words = (offset / WORD_BYTES).saturating_add(of.words());
        within(words as usize, limits::PRIVATE_WORDS, "words of shared memory")?;
        self.builder.shader.shared_bytes = words * WORD_BYTES;
        Ok(Place { offset, ..Place::new(of, Home::Shared) })
    }
}
