//! What several queries need to know of the capture. Each index is built on first use, and again after settling.

use std::{any::Any, cell::RefCell, ops::ControlFlow, rc::Rc};

use rdc_core::{
    Chunk, Progress,
    contents::Contents,
    frame::{Eid, Frame},
    resources::Resources,
    state::{State, States, Usage},
};
use rdc_views::{
    diff::{self, Comparison},
    events, extras,
    outline::{self, Pass},
    overview::Inside,
    pipeline::{self, Sources},
    shader::{self, Library, UniformNames},
    text,
};

use crate::{Result, Session};

/// One value of each type. Unlike a field for each index, it links only the indexes that a client uses, which keeps
/// the page's first download small.
#[derive(Default)]
pub(crate) struct Cache(RefCell<Vec<Rc<dyn Any>>>);

impl Cache {
    /// The value of type `T`, which `build` makes on first use.
    pub fn get<T: 'static>(&self, build: impl FnOnce() -> T) -> Rc<T> {
        let found = self.0.borrow().iter().find_map(|value| value.clone().downcast().ok());
        found.unwrap_or_else(|| {
            let value = Rc::new(build());
            self.0.borrow_mut().push(value.clone());
            value
        })
    }
}

/// The value for the most recent key.
struct Latest<K, V>(RefCell<Option<(K, Rc<V>)>>);

struct InitialContents(Rc<Contents>);

impl Session {
    /// Every resource, under the [user's own name](Self::name_resources) for it, or else the capture's.
    pub fn resources(&self) -> Rc<Resources> {
        if self.names.is_empty() {
            return self.captured_resources();
        }
        self.cached(|| {
            let mut resources = Resources::clone(&self.captured_resources());
            self.names.iter().for_each(|(id, name)| resources.rename(*id, name.clone()));
            resources
        })
    }

    /// Every resource, under the name that it was given in RenderDoc, or else the program's.
    pub fn captured_resources(&self) -> Rc<Resources> {
        self.lasting.get(|| extras::named_resources(self.capture()))
    }

    /// The textures and buffers, and the frame's writes to them.
    pub fn contents(&self) -> Rc<Contents> {
        self.lasting.get(|| Contents::build(self.capture(), self.frame()))
    }

    /// The textures and buffers at the frame's start. It is quicker than [`contents`](Self::contents).
    pub fn initial_contents(&self) -> Rc<Contents> {
        let initial = self.lasting.get(|| InitialContents(Contents::build(self.capture(), &Frame::default()).into()));
        initial.0.clone()
    }

    /// The shaders, with their reflection.
    pub fn library(&self) -> Rc<Library> {
        self.lasting.get(|| Library::new(self.capture()))
    }

    /// Every use of every resource. Building it takes a pass over the whole frame.
    pub fn usage(&self) -> Rc<Usage> {
        self.lasting.get(|| pipeline::usage(self.capture(), self.frame(), &self.library()))
    }

    /// What made the frame, and its counts.
    pub fn inside(&self) -> Rc<Inside> {
        self.lasting.get(|| Inside::of(self.capture(), self.frame(), &self.captured_resources()))
    }

    /// What differs in `other`. `report` can cancel the comparison.
    pub fn compare(&self, other: &Self, report: &mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<Comparison> {
        let comparison =
            self.with_captured_sources(|a| other.with_captured_sources(|b| diff::compare_sources([a, b], report)));
        self.check_source().and(other.check_source())?;
        Ok(comparison?)
    }

    pub(crate) fn with_sources<T>(&self, read: impl FnOnce(Sources) -> T) -> T {
        read(Sources {
            capture: self.capture(),
            frame: self.frame(),
            resources: &self.resources(),
            contents: &self.contents(),
            library: &self.library(),
        })
    }

    /// A name that the user gave in one capture is no difference between two.
    fn with_captured_sources<T>(&self, read: impl FnOnce(Sources) -> T) -> T {
        let resources = self.captured_resources();
        self.with_sources(|sources| read(Sources { resources: &resources, ..sources }))
    }

    pub(crate) fn states(&self) -> Rc<RefCell<States>> {
        self.lasting.get(|| RefCell::new(States::new(self.capture())))
    }

    /// The model of the pipeline after an event. `None` if the frame has no such event, or its API is not decoded.
    pub fn state(&self, eid: Eid) -> Option<State> {
        self.states().borrow_mut().at(self.capture(), self.frame(), eid)
    }

    /// The render passes that stand in for markers in a frame that has none.
    pub(crate) fn passes(&self) -> Rc<Vec<Pass>> {
        self.cached(|| outline::passes(self.capture(), self.frame(), &self.resources()))
    }

    /// The one of [`passes`](Self::passes) that holds an event.
    pub(crate) fn pass_at(&self, eid: Eid) -> Option<Pass> {
        let passes = self.passes();
        let next = passes.get(passes.partition_point(|pass| *pass.events.end() < eid))?;
        next.events.contains(&eid).then(|| next.clone())
    }

    /// The name of the uniform that a call of `glUniform*` or `glProgramUniform*` sets.
    pub(crate) fn uniform_name(&self, chunk: &Chunk) -> Option<Rc<str>> {
        if !shader::sets_uniform(self.capture().api(), chunk.id) {
            return None;
        }
        self.lasting.get(|| UniformNames::new(self.capture())).set_by(chunk, &self.library())
    }

    /// A marker's text, or the API's name for the call. It is empty if the frame has no such event.
    pub(crate) fn event_name(&self, eid: Eid) -> String {
        events::name(self.capture(), self.frame(), eid).unwrap_or_default().into_owned()
    }

    /// An event's name in a list: a D3D call goes without its interface, which would fill the column.
    pub(crate) fn short_name(&self, eid: Eid) -> String {
        let name = self.event_name(eid);
        let is_call = self.frame().action(eid).is_none_or(|action| action.label.is_none());
        let short = match name.split_once("::") {
            Some((interface, method)) if is_call && interface.starts_with("ID") => method,
            _ => &name,
        };
        text::printable(short).to_string()
    }

    /// The text of an event's bookmark, if it has one. `overview.extras` reports a damaged section of bookmarks.
    pub(crate) fn bookmark(&self, eid: Eid) -> Option<String> {
        let bookmarks = self.cached(|| extras::bookmarks(self.capture().container()).unwrap_or_default());
        bookmarks.iter().find(|bookmark| bookmark.eid == eid).map(|bookmark| bookmark.text.clone())
    }

    /// The session's one value of type `T`, which `build` makes on first use, and again once resources have new names.
    pub(crate) fn cached<T: 'static>(&self, build: impl FnOnce() -> T) -> Rc<T> {
        self.cache.get(build)
    }

    /// The value for `key`, which is kept until another key of its type is asked for.
    pub(crate) fn cached_for<K, V>(&self, key: &K, build: impl FnOnce() -> V) -> Rc<V>
    where
        K: Clone + PartialEq + 'static,
        V: 'static,
    {
        let latest = self.cached(|| Latest::<K, V>(RefCell::new(None)));
        let mut kept = latest.0.borrow_mut();
        kept.take_if(|(kept_key, _)| kept_key != key);
        let (_, value) = kept.get_or_insert_with(|| (key.clone(), Rc::new(build())));
        value.clone()
    }
}
