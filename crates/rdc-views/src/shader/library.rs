//! A capture's shaders with their reflection, each worked out once.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use rdc_core::{Capture, ResourceId, state};

use super::{Entry, Reflection, Resource, Shaders, reflect};

pub struct Library {
    pub shaders: Shaders,
    reflections: RefCell<BTreeMap<(ResourceId, Entry), Rc<Reflection>>>,
}

impl Library {
    pub fn new(capture: &Capture) -> Self {
        Self { shaders: Shaders::list(capture), reflections: RefCell::default() }
    }

    /// `None` if the capture does not hold the shader's code.
    pub fn reflection(&self, capture: &Capture, bound: &state::Shader) -> Option<Rc<Reflection>> {
        let shader = self.shaders.find(bound.resource, bound.stage)?;
        let entry = Entry {
            stage: Some(bound.stage),
            name: bound.entry_point.as_deref().map(String::from),
            specialisation: (*bound.specialisation).clone(),
        };
        let mut reflections = self.reflections.borrow_mut();
        let reflection = reflections.entry((bound.resource, entry)).or_insert_with_key(|(_, entry)| {
            Rc::new(match shader.code(capture) {
                Ok(code) => reflect(shader.language, &code, entry),
                Err(error) => {
                    Reflection { notes: vec![format!("The code cannot be read: {error}.")], ..Reflection::default() }
                }
            })
        });
        Some(reflection.clone())
    }

    /// Each stage that declares `binding`, with its declaration and the element of it that the binding is.
    pub fn readers(
        &self,
        capture: &Capture,
        shaders: &[state::Shader],
        binding: &state::Binding,
    ) -> Vec<(state::Stage, Resource, u32)> {
        let reader = |shader: &state::Shader| {
            let reflection = self.reflection(capture, shader)?;
            let element = |resource: &Resource| resource.element(capture.api(), shader.stage, binding);
            let declared = reflection.resources.iter().filter_map(|resource| Some((resource, element(resource)?)));
            let (resource, element) = declared.min_by_key(|(resource, _)| !resource.is_used)?;
            Some((shader.stage, resource.clone(), element))
        };
        shaders.iter().filter_map(reader).collect()
    }
}
