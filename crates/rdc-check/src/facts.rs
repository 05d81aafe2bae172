//! What the rules share, each worked out once for a check, and the words in which they name things.

use std::{
    borrow::Cow,
    cell::{OnceCell, RefCell},
    collections::BTreeSet,
    rc::Rc,
};

use rdc_core::{
    Api, Capture, ResourceId,
    contents::{Contents, TextureKind},
    frame::{Eid, Frame},
    resources::Resources,
    state::{Origin, Shader},
};
use rdc_views::extras::named_resources;

use crate::{Model, code::Surveys, features::Features, traffic::Traffic, uses::Unlisted};

pub struct Facts {
    pub api: Api,
    pub capture: Rc<Capture>,
    pub frame: Rc<Frame>,
    /// The shapes of resources, and what they hold at the frame's start.
    pub contents: Rc<Contents>,
    pub resources: Resources,
    /// As far as the reading phase has come.
    pub unlisted: RefCell<Unlisted>,
    /// Likewise.
    pub traffic: RefCell<Traffic>,
    pub(crate) surveys: RefCell<Surveys>,
    features: Option<Features>,
    writes: OnceCell<Contents>,
    call_names: OnceCell<Vec<Cow<'static, str>>>,
}

impl Facts {
    pub fn new(model: &dyn Model) -> Self {
        let capture = model.capture().clone();
        Self {
            api: capture.api(),
            frame: model.frame().clone(),
            contents: model.contents().clone(),
            resources: named_resources(&capture),
            unlisted: RefCell::new(Unlisted::new(model.contents())),
            traffic: RefCell::default(),
            surveys: RefCell::default(),
            features: Features::of(&capture),
            writes: OnceCell::new(),
            call_names: OnceCell::new(),
            capture,
        }
    }

    /// `None` but for Vulkan.
    pub fn features(&self) -> Option<&Features> {
        self.features.as_ref()
    }

    /// At the event that the reading phase has come to.
    pub fn buffer_size(&self, buffer: ResourceId) -> Option<u64> {
        let largest = self.contents.buffer(buffer)?.size;
        Some(self.traffic.borrow().buffer_sizes.get(&buffer).copied().unwrap_or(largest))
    }

    /// As `contents`, with the frame's writes to buffers.
    pub fn writes(&self) -> &Contents {
        self.writes.get_or_init(|| Contents::build(&self.capture, &self.frame))
    }

    /// Those of all the capture's calls, each once.
    pub fn call_names(&self) -> impl Iterator<Item = &str> {
        let names = self.call_names.get_or_init(|| {
            let mut ids = BTreeSet::new();
            let firsts = self.capture.chunk_ids().iter().filter(|&&id| ids.insert(id));
            firsts.map(|&id| self.api.chunk_name(id)).collect()
        });
        names.iter().map(|name| &**name)
    }

    /// Its label in quotes, or else its kind and ID: `Buffer 12`.
    pub fn name(&self, resource: ResourceId) -> String {
        match self.resources.label(resource) {
            Some(label) => format!("\"{label}\""),
            None => self.resources.name(resource).into(),
        }
    }

    /// Its name and its type: `Texture 51 (a 2D array of GL_RGBA8)`.
    pub fn texture(&self, id: ResourceId) -> String {
        let Some(texture) = self.contents.texture(id) else { return self.name(id) };
        let (kind, is_array) = match texture.kind {
            TextureKind::D1 => ("1D", texture.layers > 1),
            TextureKind::D3 => ("3D", false),
            TextureKind::Cube => ("cube", texture.layers > 6),
            _ => ("2D", texture.layers > 1),
        };
        let samples = if texture.samples > 1 { "multisampled " } else { "" };
        let noun = if is_array { "array" } else { "texture" };
        format!("{} (a {samples}{kind} {noun} of {})", self.name(id), texture.format_name)
    }

    /// Such as "pixel shader".
    pub fn stage(&self, shader: &Shader) -> String {
        format!("{} shader", shader.stage.name_in(self.api).to_lowercase())
    }

    /// Such as "glBindTexture at event 12".
    pub fn call(&self, Origin { eid, chunk }: Origin) -> String {
        let name = self.chunk_name(chunk);
        if eid == 0 { format!("{name} before the frame") } else { format!("{name} at event {eid}") }
    }

    /// With no interface before it.
    pub fn call_name(&self, eid: Eid) -> String {
        self.chunk_name(self.origin(eid).chunk)
    }

    /// The call of an event.
    pub fn origin(&self, eid: Eid) -> Origin {
        Origin { eid, chunk: self.frame.event(eid).map_or(0, |event| event.chunk) }
    }

    fn chunk_name(&self, chunk: u32) -> String {
        let Some(&id) = self.capture.chunk_ids().get(chunk as usize) else { return "a call".into() };
        self.api.chunk_name(id).rsplit("::").next().unwrap_or_default().into()
    }
}
