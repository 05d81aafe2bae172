//! Which of a state's bindings its shaders declare and read.

use std::rc::Rc;

use rdc_core::{
    Capture,
    state::{self, Binding, Stage, State},
};

use crate::shader::{Library, Parameter, Reflection, Resource};

/// The reflection of a state's shaders. It is kept while they stay the same.
pub struct Readers<'a> {
    capture: &'a Capture,
    library: &'a Library,
    shaders: Vec<state::Shader>,
    /// `None` where the code does not say what it reads.
    reflections: Vec<(Stage, Option<Rc<Reflection>>)>,
}

impl<'a> Readers<'a> {
    pub fn new(capture: &'a Capture, library: &'a Library) -> Self {
        Self { capture, library, shaders: Vec::new(), reflections: Vec::new() }
    }

    fn follow(&mut self, state: &State) {
        if self.shaders != state.shaders {
            self.shaders.clone_from(&state.shaders);
            let reflect = |shader: &state::Shader| {
                let reflection = self.library.reflection(self.capture, shader);
                (shader.stage, reflection.filter(|it| it.notes.is_empty() || !it.resources.is_empty()))
            };
            self.reflections = state.shaders.iter().map(reflect).collect();
        }
    }

    /// Each declaration of `binding`, with the element of it that the binding is.
    fn declarations<'b>(&'b self, binding: &'b Binding) -> impl Iterator<Item = (&'b Resource, u32)> {
        let known = self.reflections.iter().filter_map(|(stage, reflection)| Some((*stage, reflection.as_ref()?)));
        let all = known.flat_map(|(stage, reflection)| reflection.resources.iter().map(move |it| (stage, it)));
        all.filter_map(|(stage, it)| Some((it, it.element(self.capture.api(), stage, binding)?)))
    }

    pub fn is_used(&mut self, state: &State, binding: &Binding) -> bool {
        // GL's driver has named what it reads, and ray tracing lists no shaders.
        if binding.name.is_some() || state.shaders.is_empty() && state.pipeline.is_some() {
            return true;
        }
        self.follow(state);
        self.reflections.iter().any(|(stage, reflection)| reflection.is_none() && binding.stages.contains(*stage))
            || self.declarations(binding).any(|(resource, _)| resource.is_used)
    }

    /// What the shaders call a binding.
    pub fn name(&mut self, state: &State, binding: &Binding) -> Option<String> {
        self.follow(state);
        let declared = || {
            let (resource, element) = self.declarations(binding).min_by_key(|(resource, _)| !resource.is_used)?;
            let name = if resource.name.is_empty() { &resource.type_name } else { &resource.name };
            Some(if resource.count == Some(1) { name.clone() } else { format!("{name}[{element}]") })
        };
        binding.name.as_deref().map(String::from).or_else(declared)
    }

    /// Whether an attribute with no name is one that the vertex shader lacks. A matrix names only its first location.
    pub(super) fn knows_inputs(&self) -> bool {
        let reflection = self.reflections.first().and_then(|(_, reflection)| reflection.as_ref());
        let is_wide = |input: &Parameter| ["mat", "[", "dvec"].iter().any(|part| input.type_name.contains(part));
        reflection.is_some_and(|it| !it.inputs.iter().any(is_wide))
    }

    /// What the first stage calls a vertex attribute.
    pub(super) fn input(&mut self, state: &State, location: u32) -> Option<String> {
        self.follow(state);
        let inputs = &self.reflections.first()?.1.as_ref()?.inputs;
        inputs.iter().find(|input| input.location == Some(location)).map(|input| input.name.clone())
    }
}
