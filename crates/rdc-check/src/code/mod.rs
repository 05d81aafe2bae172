//! What a shader's code says without being run: where each thing that it reads ends up.

mod constants;
mod graph;
mod layout;
mod walk;

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use rdc_core::{
    Api,
    frame::Eid,
    state::{Attribute, Binding, Shader, Stage, State},
};
use rdc_shader::{
    Kind,
    ir::{self, BuiltIn, Slot},
};

pub use self::{constants::Block, graph::Reach, layout::Field, walk::UnwrittenRead};
use self::{
    graph::{Graph, Making},
    layout::Layout,
    walk::Walk,
};
use crate::{Code, Work, context::Context};

/// The location of an input that GL's driver has found no use for.
const INACTIVE: u32 = u32::MAX;

/// One shader's flow of data.
pub struct Survey {
    code: Code,
    graph: Graph,
    /// By input slot.
    pub inputs: Vec<Reach>,
    /// By resource.
    pub resources: Vec<Reach>,
    /// By output slot: whether any statement writes it.
    pub is_written: Vec<bool>,
    /// It writes a buffer or an image.
    pub stores: bool,
    pub unwritten_reads: Vec<(UnwrittenRead, Reach)>,
    /// By resource, for the blocks of constants that have been asked about.
    layouts: RefCell<HashMap<usize, Rc<Layout>>>,
    /// By resource: the answers of [`Survey::depends_on`].
    dependences: RefCell<HashMap<usize, bool>>,
}

impl Survey {
    fn of(code: Code) -> Self {
        let Walk { mut graph, inputs, resources, is_written, stores, unwritten_reads, .. } = Walk::of((*code).as_ref());
        graph.spread();
        let reaches = |nodes: Vec<_>| nodes.into_iter().map(|node| graph.reach(node)).collect();
        let reads = unwritten_reads.into_iter().map(|read| (read, graph.reach(read.node)));
        Self {
            inputs: reaches(inputs),
            resources: reaches(resources),
            unwritten_reads: reads.filter(|(read, reach)| read.is_certain && reach.is_used()).collect(),
            is_written,
            stores,
            graph,
            code,
            layouts: RefCell::default(),
            dependences: RefCell::default(),
        }
    }

    pub fn ir(&self) -> &ir::Shader {
        (*self.code).as_ref()
    }

    /// Tells it from every other survey of the check.
    pub fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// Whether zeros from a resource put every vertex in one place, or for a texture make every fragment black.
    ///
    /// One that is only added or mixed in can be optional, and left empty on purpose.
    pub fn depends_on(&self, index: usize) -> bool {
        let is_its = |making| matches!(making, Making::Load { resource, .. } | Making::Texel { resource } if resource as usize == index);
        let reach = self.resources[index];
        let is_texture = self.ir().resources[index].kind == Kind::Texture;
        (reach.surely_moves_position() || is_texture && reach.is_surely_used())
            && *self.dependences.borrow_mut().entry(index).or_insert_with(|| self.graph.collapses(is_its))
    }

    pub fn reach_of(&self, built_in: BuiltIn) -> Reach {
        let inputs = self.ir().inputs.iter().zip(&self.inputs);
        inputs.filter(|(slot, _)| slot.built_in == Some(built_in)).map(|(_, &reach)| reach).collect()
    }
}

/// A shader as a draw or a dispatch binds it.
pub struct Surveyed {
    pub shader: Shader,
    pub survey: Rc<Survey>,
}

impl Surveyed {
    /// The resources that make a difference, each with its index.
    pub fn used_resources(&self) -> impl Iterator<Item = (usize, &rdc_shader::Resource, Reach)> {
        let all = self.survey.ir().resources.iter().zip(&self.survey.resources).enumerate();
        all.filter(|(_, (_, reach))| reach.is_used()).map(|(index, (resource, &reach))| (index, resource, reach))
    }

    /// What the state lists for a resource's elements.
    pub fn bindings<'a>(
        &self,
        api: Api,
        state: &'a State,
        resource: &'a rdc_shader::Resource,
    ) -> impl Iterator<Item = &'a Binding> + use<'a> {
        let stage = self.shader.stage;
        state.bindings.iter().filter(move |binding| resource.element(api, stage, binding).is_some())
    }
}

/// An input of a vertex shader that makes a difference.
pub struct VertexInput<'a> {
    /// Its first word.
    pub slot: &'a Slot,
    pub reach: Reach,
    /// How many of its words it takes to hold all that are surely used.
    pub sure_words: u32,
    pub attribute: Option<&'a Attribute>,
}

impl VertexInput<'_> {
    /// Such as "`normal` (location 1)".
    pub fn name(&self, api: Api) -> String {
        match (&*self.slot.name, self.slot.location.unwrap_or_default()) {
            ("", location) => format!("location {location}"),
            (name, _) if matches!(api, Api::D3d11 | Api::D3d12) => format!("`{name}`"),
            (name, location) => format!("`{name}` (location {location})"),
        }
    }
}

/// The shaders of one draw or dispatch, but for those that cannot be translated.
pub struct Stages(Vec<Surveyed>);

impl Stages {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Surveyed> {
        self.0.iter()
    }

    pub fn get(&self, stage: Stage) -> Option<&Surveyed> {
        self.iter().find(|it| it.shader.stage == stage)
    }

    /// The stage whose vertices are rasterised.
    pub fn last_before_fragments(&self, work: Work) -> Option<&Surveyed> {
        let stages = work.shaders().map(|shader| shader.stage);
        self.get(stages.filter(|stage| !matches!(stage, Stage::Fragment | Stage::Compute)).last()?)
    }

    pub fn vertex_inputs<'a>(&'a self, api: Api, state: &'a State) -> Vec<VertexInput<'a>> {
        let Some(Surveyed { survey, .. }) = self.get(Stage::Vertex) else { return Vec::new() };
        let mut inputs: Vec<VertexInput> = Vec::new();
        for (slot, &reach) in survey.ir().inputs.iter().zip(&survey.inputs) {
            let feeds = |attribute: &&Attribute| match api {
                Api::D3d11 | Api::D3d12 => {
                    attribute.name.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(&slot.name))
                }
                _ => slot.location == Some(attribute.location),
            };
            let sure_words = if reach.is_surely_used() { slot.component + 1 } else { 0 };
            match inputs.last_mut() {
                _ if slot.built_in.is_some() || slot.location.is_none_or(|location| location == INACTIVE) => {}
                Some(last) if (last.slot.location, &last.slot.name) == (slot.location, &slot.name) => {
                    last.reach |= reach;
                    last.sure_words = last.sure_words.max(sure_words);
                }
                _ => {
                    inputs.push(VertexInput { slot, reach, sure_words, attribute: state.attributes.iter().find(feeds) })
                }
            }
        }
        inputs.retain(|input| input.reach.is_used());
        inputs
    }
}

/// Each shader is surveyed once, and each draw's are found once for all the rules.
#[derive(Default)]
pub struct Surveys {
    /// By the address of the code, which each keeps alive.
    known: HashMap<usize, Rc<Survey>>,
    last: Option<((Eid, usize), Rc<Stages>)>,
}

impl Context<'_> {
    pub fn stages(&mut self, work: Work) -> Rc<Stages> {
        let mut surveys = self.facts.surveys.borrow_mut();
        if let Some((_, stages)) = surveys.last.as_ref().filter(|(place, _)| *place == (work.eid, work.index)) {
            return stages.clone();
        }
        let mut stages = Vec::new();
        for shader in work.shaders() {
            match self.model.code(work.state, shader) {
                Ok(code) => {
                    let known = surveys.known.entry(Rc::as_ptr(&code).addr());
                    let survey = known.or_insert_with(|| Rc::new(Survey::of(code))).clone();
                    stages.push(Surveyed { shader: shader.clone(), survey });
                }
                Err(fault) => self.note(fault.to_string()),
            }
        }
        surveys.last.insert(((work.eid, work.index), Rc::new(Stages(stages)))).1.clone()
    }
}
