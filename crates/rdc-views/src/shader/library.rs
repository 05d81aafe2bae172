//! A capture's shaders with their reflection, each worked out once.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use rdc_core::{Capture, ResourceId, state};
use rdc_shader::glsl;

use super::{
    Entry, Language, Reflection, Shader, Shaders, Stage,
    decoded::DecodedBlocks,
    rebinding::{self, Move},
    reflect,
};

type Reflect = fn(Language, &[u8], &Entry) -> Reflection;

pub struct Library {
    pub shaders: Shaders,
    /// The shaders whose code an edit has replaced.
    edited: BTreeMap<(ResourceId, Stage), Shader>,
    reflections: RefCell<BTreeMap<Subject, Rc<Reflection>>>,
    pub(super) decoded: DecodedBlocks,
}

/// All that a reflection depends on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    resource: ResourceId,
    code_chunk: u32,
    entry: Entry,
    /// The chunk of a GL program's link, where that makes a difference.
    link: Option<u32>,
    moves: Vec<Move>,
}

impl Library {
    pub fn new(capture: &Capture) -> Self {
        Self {
            shaders: Shaders::list(capture),
            edited: BTreeMap::new(),
            reflections: RefCell::default(),
            decoded: DecodedBlocks::default(),
        }
    }

    /// Gives a stage other code from now on, or with `None` the capture's again.
    pub fn replace_code(&mut self, resource: ResourceId, stage: Stage, code: Option<(Language, &[u8])>) {
        self.edited.remove(&(resource, stage));
        if let Some((language, bytes)) = code {
            let chunk = self.shaders.find(resource, stage).map_or(0, |captured| captured.chunk);
            let (size, edited) = (bytes.len() as u64, Some(bytes.into()));
            let shader = Shader { resource, stage: Some(stage), language, chunk, size, blob: None, edited };
            self.edited.insert((resource, stage), shader);
        }
        // A GL shader's reflection can depend on the others in its program.
        self.reflections.get_mut().retain(|subject, _| subject.resource != resource && subject.link.is_none());
    }

    /// The code that a stage runs. A GL shader object may have been given other code since. `None` if the capture does
    /// not hold it.
    pub fn code_of(&self, bound: &state::Shader) -> Option<&Shader> {
        if let Some(edited) = self.edited.get(&(bound.resource, bound.stage)) {
            return Some(edited);
        }
        match bound.code_chunk {
            Some(chunk) => self.shaders.version(bound.resource, chunk),
            None => self.shaders.find(bound.resource, bound.stage),
        }
    }

    /// What the shader declares, with the bindings that a GL program has moved. `None` if the capture does not hold its
    /// code.
    pub fn reflection(&self, capture: &Capture, bound: &state::Shader) -> Option<Rc<Reflection>> {
        self.reflection_by(reflect, capture, bound)
    }

    /// The list of events names GL's uniforms. Through this, the page's first wasm does that without D3D's readers.
    pub(super) fn gl_reflection(&self, capture: &Capture, bound: &state::Shader) -> Option<Rc<Reflection>> {
        self.reflection_by(rdc_shader::reflect_for_gl, capture, bound)
    }

    fn reflection_by(&self, reflect: Reflect, capture: &Capture, bound: &state::Shader) -> Option<Rc<Reflection>> {
        let code = self.code_of(bound)?;
        let mut subject = Subject::of(code, bound);
        let mut reflection = self.unlinked(reflect, capture, bound)?;
        let Some(link) = bound.link.as_deref() else { return Some(reflection) };

        let shares_stage =
            link.shaders.iter().any(|other| other.stage == bound.stage && other.resource != bound.resource);
        if code.language == Language::Glsl && (shares_stage || reflection.depends_on_extensions) {
            subject.link = Some(link.chunk);
            reflection = self.cached(&subject, || self.reflect_linked(capture, code, bound, link));
        }

        let whole_program =
            || link.shaders.iter().filter_map(|shader| self.unlinked(reflect, capture, shader)).collect();
        subject.moves = rebinding::moves(&reflection, &bound.rebindings, whole_program);
        if !subject.moves.is_empty() {
            reflection = self.cached(&subject, || Ok(rebinding::apply(&reflection, &subject.moves)));
        }
        Some(reflection)
    }

    /// What the code says by itself.
    fn unlinked(&self, reflect: Reflect, capture: &Capture, bound: &state::Shader) -> Option<Rc<Reflection>> {
        let code = self.code_of(bound)?;
        let subject = Subject::of(code, bound);
        Some(self.cached(&subject, || Ok(reflect(code.language, &code.code(capture)?, &subject.entry))))
    }

    fn reflect_linked(
        &self,
        capture: &Capture,
        code: &Shader,
        bound: &state::Shader,
        link: &state::Link,
    ) -> rdc_core::Result<Reflection> {
        let text = |code: &Shader| code.code(capture).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let mut program = glsl::Link { active_names: link.active_names.clone(), ..glsl::Link::default() };
        for other in link.shaders.iter().filter(|other| other.resource != bound.resource) {
            let sources = if other.stage == bound.stage { &mut program.same_stage } else { &mut program.other_stages };
            sources.extend(self.code_of(other).map(text).transpose()?);
        }
        Ok(glsl::reflect_linked(&text(code)?, bound.stage, &program))
    }

    fn cached(&self, subject: &Subject, reflect: impl FnOnce() -> rdc_core::Result<Reflection>) -> Rc<Reflection> {
        if let Some(known) = self.reflections.borrow().get(subject) {
            return known.clone();
        }
        let unreadable = |error| Reflection::unreadable(&format!("The code cannot be read: {error}."));
        let reflection = Rc::new(reflect().unwrap_or_else(unreadable));
        self.reflections.borrow_mut().insert(subject.clone(), reflection.clone());
        reflection
    }
}

impl Subject {
    fn of(code: &Shader, bound: &state::Shader) -> Self {
        let entry = Entry {
            stage: Some(bound.stage),
            name: bound.entry_point.as_deref().map(String::from),
            specialisation: (*bound.specialisation).clone(),
        };
        Self { resource: code.resource, code_chunk: code.chunk, entry, link: None, moves: Vec::new() }
    }
}
