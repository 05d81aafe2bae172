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

    pub(super) fn api(&self) -> rdc_core::Api {
        self.capture.api()
    }

    pub(super) fn follow(&mut self, state: &State) {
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
    pub(super) fn declarations<'b>(&'b self, binding: &'b Binding) -> impl Iterator<Item = (&'b Resource, u32)> {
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
        self.names(state, binding).into_iter().next()
    }

    /// Every name under which they declare it, with those that are used first.
    pub(super) fn names(&mut self, state: &State, binding: &Binding) -> Vec<String> {
        if let Some(name) = &binding.name {
            return vec![(**name).into()];
        }
        self.follow(state);
        let mut declarations: Vec<_> = self.declarations(binding).collect();
        declarations.sort_by_key(|(resource, _)| !resource.is_used);
        let mut names = Vec::new();
        for (resource, element) in declarations {
            let label = resource.label();
            let name = if resource.count == Some(1) { label.into() } else { format!("{label}[{element}]") };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// For each shader of the state that was last followed.
    pub(super) fn reflections(&self) -> impl Iterator<Item = Option<&Reflection>> {
        self.reflections.iter().map(|(_, reflection)| reflection.as_deref())
    }

    /// `None` without a vertex shader, or where its code does not say.
    pub(super) fn vertex_inputs(&self) -> Option<&[Parameter]> {
        let (_, reflection) = self.reflections.iter().find(|(stage, _)| *stage == Stage::Vertex)?;
        Some(&reflection.as_ref()?.inputs)
    }
}
