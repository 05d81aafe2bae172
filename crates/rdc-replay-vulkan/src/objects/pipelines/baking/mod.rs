//! Pipelines that this device cannot take as they were captured: they leave state to commands that it lacks, name
//! vertex formats that it lacks, or are for dynamic rendering. Such a *template* is never compiled. Each draw gets a
//! pipeline with what is missing *baked* in.
//!
//! Soundness: a baked pipeline is converted from the capture anew, so no other shares its recipe.

mod lacking;
mod recipe;
mod states;
mod vertex_input;

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use ash::vk::{self, DynamicState as State, GraphicsPipelineLibraryFlagsEXT as Part};
use rdc_core::ResourceId;
use rdc_protocol::NoteKind;
use rdc_replay::Result;

pub use self::{
    lacking::LackingStates,
    vertex_input::{Attribute, VertexBinding, VertexInput},
};
use super::{Pipeline, Recipe, fixed_state::dynamic_states};
use crate::{
    driver::formats,
    objects::store::{Object, Objects},
    plan::part_with,
};

/// The arguments of the commands that set each state, as words. Those of a row, or of both faces, are end to end.
pub type StateValues = BTreeMap<State, Vec<u32>>;

/// All that a draw adds to a template.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Baked {
    /// A state that the program never set is not here, and stays as the template has it.
    pub values: StateValues,
    pub vertex_input: Option<VertexInput>,
    /// How many colour attachments the subpass has, with any unused ones.
    pub colour_count: u32,
    pub pass: Option<PassForRendering>,
}

/// The render pass object that stands in for dynamic rendering.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PassForRendering {
    pub handle: vk::RenderPass,
    /// Dynamic rendering can attach one aspect of an image alone, which a render pass object cannot.
    pub has_depth: bool,
    pub has_stencil: bool,
}

impl Baked {
    /// What concerns a library of these parts, so that draws which differ only in the rest share it.
    fn for_parts(&self, parts: Part) -> Self {
        let mut baked = self.clone();
        baked.values.retain(|&state, _| parts.contains(part_with(state)));
        baked.vertex_input.take_if(|_| !parts.contains(Part::VERTEX_INPUT_INTERFACE));
        if !parts.contains(Part::FRAGMENT_OUTPUT_INTERFACE) {
            baked.colour_count = 0;
        }
        baked
    }
}

/// Every baked pipeline, so that draws with the same state share one.
#[derive(Default)]
pub struct BakedPipelines(HashMap<(ResourceId, Baked), Rc<Pipeline>>);

impl BakedPipelines {
    /// It is compiled with the capture's own pipelines.
    pub fn get(&mut self, objects: &mut Objects, template: &Rc<Pipeline>, baked: Baked) -> Result<Rc<Pipeline>> {
        if !template.is_template {
            return Ok(template.clone());
        }
        let key = (template.id, baked);
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        let mut libraries = Vec::new();
        for library in &template.libraries {
            libraries.push(self.get(objects, library, key.1.for_parts(library.parts()))?);
        }
        template.note_baked_states(objects);
        let pipeline = Rc::new(Pipeline { libraries, ..Pipeline::bake(objects, template.id, Some(key.1.clone()))? });
        pipeline.mask_writes();
        objects.keep(pipeline.clone());
        self.0.insert(key, pipeline.clone());
        Ok(pipeline)
    }
}

impl Pipeline {
    /// Converts a pipeline from the capture anew, with `baked` in it. [`Self::mask_writes`] completes it.
    pub(super) fn bake(objects: &mut Objects, id: ResourceId, baked: Option<Baked>) -> Result<Self> {
        let mut pipeline = Self::create(objects, id)?;
        let parts = pipeline.own_parts();
        if let (Recipe::Graphics(info), Some(baked)) = (&mut pipeline.recipe, &baked) {
            unsafe { recipe::bake(objects, info, &baked.for_parts(parts), parts) }?;
        }
        Ok(Self { is_template: false, baked, ..pipeline })
    }

    /// Turns off the writes and tests that the draw's commands and attachments rule out. No edit can turn them on.
    pub(super) fn mask_writes(&self) {
        if let (Recipe::Graphics(info), Some(baked)) = (&self.recipe, &self.baked) {
            unsafe { recipe::mask_writes(info, baked) };
        }
    }

    pub(super) fn needs_baking(&self, objects: &Objects) -> bool {
        let Recipe::Graphics(info) = &self.recipe else { return false };
        let is_for_rendering = info.render_pass == vk::RenderPass::null();
        let attributes = unsafe { VertexInput::of_recipe(info) }.unwrap_or_default().attributes;
        (is_for_rendering && objects.gpu.features.lacks_wanted("dynamicRendering"))
            || dynamic_states(info).iter().any(|&state| objects.lacking_states.contains(state))
            || attributes.iter().any(|attribute| !formats::is_vertex_format(&objects.gpu, attribute.format))
            || self.libraries.iter().any(|library| library.is_template)
    }

    /// The vertex input that it or one of its libraries was created with.
    pub fn vertex_input(&self) -> Option<VertexInput> {
        match &self.recipe {
            Recipe::Graphics(info) if self.own_parts().contains(Part::VERTEX_INPUT_INTERFACE) => unsafe {
                VertexInput::of_recipe(info)
            },
            _ => self.libraries.iter().find_map(|library| library.vertex_input()),
        }
    }

    fn parts(&self) -> Part {
        self.libraries.iter().fold(self.own_parts(), |parts, library| parts | library.parts())
    }

    fn note_baked_states(&self, objects: &Objects) {
        let Recipe::Graphics(info) = &self.recipe else { return };
        let mut states = dynamic_states(info).to_vec();
        states.retain(|&state| objects.lacking_states.contains(state));
        states.sort_unstable();
        if !states.is_empty() {
            let names: Vec<_> = states.iter().map(|state| format!("{state:?}")).collect();
            let text = format!("on this device, dynamic state is baked into pipelines: {}", names.join(", "));
            objects.cursor.note(NoteKind::Timing, text);
        }
    }
}
