//! What the worker answers about shaders.

use std::ops::Range;

use rdc_core::state;
use rdc_views::{
    mesh::Layout,
    shader::{self, Block, Entry, Kind, Language, Parameter, Reflection, Resource, SourceFile, Stage},
};

use super::super::mesh::buffers::At;
use crate::prelude::*;

/// Of an array of descriptors, only so many are linked.
const LINKS: usize = 16;

pub fn register(registry: &mut Registry) {
    registry.query::<ListShaders>().query::<ListBound>().query::<GetCode>().query::<Reflect>().query::<GetConstants>();
}

/// One shader of the capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    pub resource: ResourceId,
    pub stage: Option<Stage>,
}

impl Key {
    fn find(self, open: &Open) -> Result<shader::Shader> {
        let library = open.library();
        let found = match self.stage {
            Some(stage) => library.shaders.find(self.resource, stage),
            None => library.shaders.of(self.resource).first(),
        };
        Ok(found.cloned().ok_or("the capture does not hold this shader's code")?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListShaders;

impl Query for ListShaders {
    type Answer = Vec<(Key, String)>;

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        let item = |&shader::Shader { resource, stage, language, .. }: &shader::Shader| {
            let kind = stage.map_or(language.name(), |stage| stage.name_in(open.capture.api()));
            (Key { resource, stage }, format!("{} ({kind})", open.resources().name(resource)))
        };
        Ok(open.library().shaders.all().iter().map(item).collect())
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListBound(pub Eid);

impl Query for ListBound {
    type Answer = Vec<Key>;

    fn answer(self, open: &Open) -> Result<Vec<Key>> {
        let shaders = open.state(self.0).unwrap_or_default().shaders;
        Ok(shaders.iter().map(|shader| Key { resource: shader.resource, stage: Some(shader.stage) }).collect())
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetCode(pub Key);

#[derive(Serialize, Deserialize)]
pub struct Code {
    pub language: Language,
    pub bytes: ByteBuf,
    pub file_name: String,
    pub sources: Vec<SourceFile>,
    pub skipped_lines: Vec<Range<u32>>,
}

impl Query for GetCode {
    type Answer = Code;

    fn answer(self, open: &Open) -> Result<Code> {
        let shader = self.0.find(open)?;
        let bytes = shader.code(open.capture)?;
        Ok(Code {
            language: shader.language,
            file_name: format!("{}.{}", open.resources().name(shader.resource), shader.extension()),
            sources: shader::sources(shader.language, &bytes),
            skipped_lines: shader::reflect(shader.language, &bytes, &Entry::default()).skipped_lines,
            bytes: bytes.into(),
        })
    }
}

/// With what is bound to the shader at the event, if it runs there.
#[derive(Serialize, Deserialize)]
pub struct Reflect(pub Key, pub Eid);

#[derive(Serialize, Deserialize)]
pub struct Declared {
    pub name: String,
    pub facts: Vec<(String, String)>,
    pub notes: Vec<String>,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub resources: Vec<Declaration>,
}

#[derive(Serialize, Deserialize)]
pub struct Declaration {
    pub name: String,
    pub type_name: String,
    pub slot: String,
    pub is_used: bool,
    pub bound: Vec<Bound>,
    /// Each with its type, and where its numbers lie.
    pub members: Vec<(String, String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Bound {
    pub resource: ResourceId,
    pub name: String,
    /// Of a buffer: the layout of its table, and where that begins.
    pub table: Option<(String, u64)>,
}

impl Query for Reflect {
    type Answer = Declared;

    fn answer(self, open: &Open) -> Result<Declared> {
        let (Self(key, eid), api) = (self, open.capture.api());
        let state = open.state(eid).unwrap_or_default();
        let running = state.shaders.iter().find(|it| (it.resource, Some(it.stage)) == (key.resource, key.stage));
        let reflection: Rc<Reflection> = match running.and_then(|it| open.library().reflection(open.capture, it)) {
            Some(reflection) => reflection,
            None => {
                let (shader, entry) = (key.find(open)?, Entry { stage: key.stage, ..Entry::default() });
                shader::reflect(shader.language, &shader.code(open.capture)?, &entry).into()
            }
        };
        let declaration = |it: &Resource| {
            let reads =
                |binding: &&state::Binding| running.is_some_and(|by| it.element(api, by.stage, binding).is_some());
            let bindings = state.bindings.iter().filter(reads).filter(|_| it.kind != Kind::Sampler);
            let members = it.contents.iter().flat_map(|contents| contents.members());
            let place =
                |member: &shader::Member| if it.kind == Kind::Uniforms { String::new() } else { member.place() };
            Declaration {
                name: match it.count {
                    Some(1) => it.name.clone(),
                    count => format!("{}[{}]", it.name, count.map(|count| count.to_string()).unwrap_or_default()),
                },
                type_name: it.description(),
                slot: it.slot(api),
                is_used: it.is_used,
                bound: bindings.filter_map(|binding| bound(open, it, binding)).take(LINKS).collect(),
                members: members
                    .map(|member| (member.name.clone(), member.of.name.to_string(), place(member)))
                    .collect(),
            }
        };
        Ok(Declared {
            name: open.resources().name(key.resource).into_owned(),
            facts: reflection.facts.iter().map(|(title, fact)| (title.to_string(), fact.clone())).collect(),
            notes: reflection.notes.clone(),
            inputs: reflection.inputs.clone(),
            outputs: reflection.outputs.clone(),
            resources: reflection.resources.iter().map(declaration).collect(),
        })
    }
}

fn bound(open: &Open, declared: &Resource, binding: &state::Binding) -> Option<Bound> {
    let resource = binding.view.resource.non_null()?;
    let (layout, skipped) = declared.contents.as_ref().map(Layout::text_for).unwrap_or_default();
    let table = open.contents().buffer(resource).map(|_| (layout, binding.view.offset.saturating_add(skipped)));
    Some(Bound { resource, name: open.resources().name(resource).into_owned(), table })
}

#[derive(Serialize, Deserialize)]
pub struct GetConstants(pub Stage, pub At);

impl Query for GetConstants {
    /// Each with the name of its buffer.
    type Answer = Vec<(Block, String)>;

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        let state = open.state(self.1.eid).unwrap_or_default();
        let Some(shader) = state.shaders.iter().find(|shader| shader.stage == self.0) else { return Ok(Vec::new()) };
        let blocks = self.1.read(open, |buffers| open.library().constants(buffers, &state, shader));
        let buffer_name =
            |block: &Block| block.buffer.map(|(id, _)| open.resources().name(id).into_owned()).unwrap_or_default();
        Ok(blocks.into_iter().map(|block| (buffer_name(&block), block)).map(|(name, block)| (block, name)).collect())
    }
}
