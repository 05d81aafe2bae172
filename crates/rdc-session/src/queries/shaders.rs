//! The capture's shaders: their code, and what they declare.

use std::{ops::Range, rc::Rc};

use rdc_core::{
    Api, ResourceId,
    frame::Eid,
    state::{self, State},
};
use rdc_views::{
    buffer::declaration,
    shader::{self, Entry, EntryPoint, Kind, Language, Parameter, Reflection, Resource, Shader, SourceFile, Stage},
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Named;
use crate::{Error, Query, Result, Session};

/// Of an array of descriptors, only so many are listed.
const MOST_BOUND: usize = 16;

/// One shader of the capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Key {
    pub resource: ResourceId,
    /// `None` for a module that can hold several stages.
    pub stage: Option<Stage>,
    /// The chunk with the code of a GL shader object, which can be given code many times.
    #[serde(default)]
    pub chunk: Option<u32>,
}

impl Key {
    fn of(bound: &state::Shader) -> Self {
        Self { resource: bound.resource, stage: Some(bound.stage), chunk: bound.code_chunk }
    }

    /// Whether it names `bound`, as a module of several stages does each of them.
    pub fn covers(self, bound: Self) -> bool {
        self == bound || self == Self { stage: None, ..bound }
    }

    fn find(self, session: &Session) -> Result<Shader> {
        let library = session.library();
        let found = match (self.chunk, self.stage) {
            (Some(chunk), _) => library.shaders.version(self.resource, chunk),
            (None, Some(stage)) => library.shaders.find(self.resource, stage),
            (None, None) => library.shaders.of(self.resource).first(),
        };
        found.cloned().ok_or(Error::NoShaderCode)
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct List;

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Listed {
    pub key: Key,
    /// The shader's name, with its stage or language, and its version if it has several.
    pub title: String,
}

impl Query for List {
    const NAME: &str = "shaders.list";
    type Answer = Vec<Listed>;

    fn answer(self, session: &Session) -> Result<Vec<Listed>> {
        let resources = session.resources();
        let api = session.capture().api();
        let mut listed = Vec::new();
        for siblings in session.library().shaders.all().chunk_by(|first, second| first.resource == second.resource) {
            for (number, &Shader { resource, stage, language, chunk, .. }) in (1..).zip(siblings) {
                let mut kind = stage.map_or(language.name(), |stage| stage.name_in(api)).to_owned();
                if api == Api::Gl && siblings.len() > 1 {
                    kind += &format!(", version {number} of {}", siblings.len());
                }
                let key = Key { resource, stage, chunk: (api == Api::Gl).then_some(chunk) };
                listed.push(Listed { key, title: format!("{} ({kind})", resources.name(resource)) });
            }
        }
        Ok(listed)
    }
}

/// The shaders that are bound at an event.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListBound {
    pub eid: Eid,
}

impl Query for ListBound {
    const NAME: &str = "shaders.bound";
    type Answer = Vec<Key>;

    fn answer(self, session: &Session) -> Result<Vec<Key>> {
        let state = session.state(self.eid).unwrap_or_default();
        Ok(state.shaders.iter().map(Key::of).collect())
    }
}

/// The name of the entry point that an event runs, if the shader is bound there and its API names one.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RunningEntry {
    pub key: Key,
    pub eid: Eid,
}

impl Query for RunningEntry {
    const NAME: &str = "shaders.entry";
    type Answer = Option<String>;

    fn answer(self, session: &Session) -> Result<Option<String>> {
        let state = session.state(self.eid).unwrap_or_default();
        let running = state.shaders.iter().find(|shader| Key::of(shader) == self.key);
        Ok(running.and_then(|shader| shader.entry_point.as_deref()).map(String::from))
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadCode {
    pub key: Key,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Code {
    pub language: Language,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub bytes: ByteBuf,
    /// The name of the shader's resource.
    pub name: String,
    pub entry_points: Vec<EntryPoint>,
    pub sources: Vec<SourceFile>,
    /// The lines that the preprocessor leaves out.
    pub skipped_lines: Vec<Range<u32>>,
}

impl Query for ReadCode {
    const NAME: &str = "shaders.code";
    type Answer = Code;

    fn answer(self, session: &Session) -> Result<Code> {
        let shader = self.key.find(session)?;
        let bytes = shader.code(session.capture())?;
        let sources = shader::sources(shader.language, &bytes);
        let skipped_lines = shader::reflect(shader.language, &bytes, &Entry::default()).skipped_lines;
        Ok(Code {
            language: shader.language,
            name: session.resources().name(shader.resource).into_owned(),
            entry_points: shader::entry_points(shader.language, &bytes, &sources, &skipped_lines),
            sources,
            skipped_lines,
            bytes: bytes.into(),
        })
    }
}

/// What a shader declares, with what is bound to each declaration if the shader runs at the event.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reflect {
    pub key: Key,
    pub eid: Eid,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Declared {
    pub name: String,
    pub facts: Vec<Fact>,
    pub notes: Vec<String>,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub resources: Vec<Declaration>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fact {
    pub title: String,
    pub value: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Declaration {
    pub name: String,
    pub type_name: String,
    pub slot: String,
    pub is_used: bool,
    pub bound: Vec<Bound>,
    pub members: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Member {
    pub name: String,
    pub type_name: String,
    /// Where its numbers lie in the block. GL's plain uniforms have no place.
    pub place: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bound {
    pub resource: Named,
    /// It is there if the resource is a buffer.
    pub records: Option<RecordLayout>,
}

/// How [`Records`](super::buffers::Records) shows a buffer as the shader sees it.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RecordLayout {
    pub layout: String,
    pub offset: u64,
}

impl Query for Reflect {
    const NAME: &str = "shaders.reflect";
    type Answer = Declared;

    fn answer(self, session: &Session) -> Result<Declared> {
        let state = session.state(self.eid).unwrap_or_default();
        let running = state.shaders.iter().find(|shader| Key::of(shader) == self.key);
        let reflection = self.reflection(session, running)?;
        let facts = reflection.facts.iter();
        let resources = reflection.resources.iter();
        Ok(Declared {
            name: session.resources().name(self.key.resource).into_owned(),
            facts: facts.map(|(title, value)| Fact { title: title.to_string(), value: value.clone() }).collect(),
            notes: notes(&reflection),
            inputs: reflection.inputs.clone(),
            outputs: reflection.outputs.clone(),
            resources: resources.map(|declared| Declaration::of(session, declared, &state, running)).collect(),
        })
    }
}

/// The reflection's own notes, and then the caveats on each of its resources.
fn notes(reflection: &Reflection) -> Vec<String> {
    let caveats = reflection.resources.iter().flat_map(|resource| {
        let own = resource.caveats.iter().filter(|caveat| !reflection.notes.contains(caveat));
        own.map(|caveat| format!("{}: {caveat}", resource.label()))
    });
    reflection.notes.iter().cloned().chain(caveats).collect()
}

impl Reflect {
    /// A running shader is reflected with its entry point and specialisation.
    fn reflection(&self, session: &Session, running: Option<&state::Shader>) -> Result<Rc<Reflection>> {
        if let Some(reflection) = running.and_then(|shader| session.library().reflection(session.capture(), shader)) {
            return Ok(reflection);
        }
        let shader = self.key.find(session)?;
        let entry = Entry { stage: self.key.stage, ..Entry::default() };
        Ok(shader::reflect(shader.language, &shader.code(session.capture())?, &entry).into())
    }
}

impl Declaration {
    fn of(session: &Session, declared: &Resource, state: &State, running: Option<&state::Shader>) -> Self {
        let api = session.capture().api();
        let is_bound_here = |binding: &&state::Binding| {
            declared.kind != Kind::Sampler
                && running.is_some_and(|shader| declared.element(api, shader.stage, binding).is_some())
        };
        let bindings = state.bindings.iter().filter(is_bound_here);
        let member = |member: &shader::Member| Member {
            name: member.name.clone(),
            type_name: member.of.name.to_string(),
            place: if declared.kind == Kind::Uniforms { String::new() } else { member.place() },
        };
        Self {
            name: match declared.count {
                Some(1) => declared.name.clone(),
                Some(count) => format!("{}[{count}]", declared.name),
                None => format!("{}[]", declared.name),
            },
            type_name: declared.description(),
            slot: declared.slot(api),
            is_used: declared.is_used,
            bound: bindings.filter_map(|binding| Bound::of(session, declared, binding)).take(MOST_BOUND).collect(),
            members: declared.contents.iter().flat_map(|contents| contents.members()).map(member).collect(),
        }
    }
}

impl Bound {
    fn of(session: &Session, declared: &Resource, binding: &state::Binding) -> Option<Self> {
        let id = binding.view.resource.non_null()?;
        let records = session.contents().buffer(id).map(|_| {
            let layout = declared.contents.as_ref().map(declaration).unwrap_or_default();
            RecordLayout { layout, offset: binding.view.offset }
        });
        Some(Self { resource: Named::of(session, id), records })
    }
}
