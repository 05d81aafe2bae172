//! A capture's shaders with their reflection, each worked out once.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use rdc_core::{Capture, ResourceId, state};

use super::{Entry, Reflection, Shaders, reflect};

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
                Err(error) => Reflection::unreadable(&format!("The code cannot be read: {error}.")),
            })
        });
        Some(reflection.clone())
    }
}
