//! Every object that the capture creates, with its name. The schema's `new` attribute says which fields those are.

use alloc::{borrow::Cow, collections::BTreeMap, format, string::String, vec::Vec};
use core::ops::Range;

use crate::{
    Api, Capture, Chunk, ResourceId,
    api::{d3d11, d3d12, gl, vulkan},
    fields::{Field, Value, Visitor},
};

/// An object that the capture creates, of any type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// As the calls name it.
    pub id: ResourceId,
    /// In the API's own terms: `Buffer`, `Image View`, `Pixel Shader`.
    pub kind: &'static str,
    /// The index of the chunk that creates it.
    pub chunk: u32,
}

/// Every object's type and name.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// Sorted by ID.
    all: Vec<Resource>,
    labels: BTreeMap<ResourceId, String>,
}

impl Resources {
    /// Reads only the chunks that create or name something.
    pub fn scan(capture: &Capture) -> Self {
        let (api, mut resources) = (capture.api(), Self::default());
        let creates = |id| api.schema().layout(id).is_some_and(|layout| layout.creates);
        for chunk in capture.chunks_where(creates) {
            // A handle that was read before a fault still counts.
            _ = chunk.walk(&mut Creations { chunk: chunk.index, found: &mut resources.all });
        }
        resources.all.sort_by_key(|resource| resource.id);
        resources.all.dedup_by_key(|resource| resource.id);

        for chunk in capture.chunks_where(|id| label_reader(api, id).is_some()) {
            if let Some((id, label)) = label_reader(api, chunk.id).and_then(|read| read(&chunk)) {
                resources.rename(id, label);
            }
        }
        resources
    }

    /// In the order of their IDs.
    pub fn iter(&self) -> core::slice::Iter<'_, Resource> {
        self.all.iter()
    }

    /// `None` for an object that the capture never creates.
    pub fn get(&self, id: ResourceId) -> Option<&Resource> {
        self.all.binary_search_by_key(&id, |resource| resource.id).ok().map(|at| &self.all[at])
    }

    /// The last name that the program gave it.
    pub fn label(&self, id: ResourceId) -> Option<&str> {
        self.labels.get(&id).map(String::as_str)
    }

    /// Its label, or else its kind and ID: `Buffer 12`.
    pub fn name(&self, id: ResourceId) -> Cow<'_, str> {
        match self.label(id) {
            _ if id.is_null() => "none".into(),
            Some(label) => label.into(),
            None => format!("{} {id}", self.get(id).map_or("Resource", |resource| resource.kind)).into(),
        }
    }

    /// An empty name takes its label away.
    pub fn rename(&mut self, id: ResourceId, name: String) {
        if name.is_empty() {
            self.labels.remove(&id)
        } else {
            self.labels.insert(id, name)
        };
    }
}

struct Creations<'a> {
    chunk: u32,
    found: &'a mut Vec<Resource>,
}

impl Visitor for Creations<'_> {
    fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
        if let (Some(kind), Value::Resource(id)) = (field.creates, value) {
            self.found.extend(id.non_null().map(|id| Resource { id, kind, chunk: self.chunk }));
        }
    }
}

type LabelReader = fn(&Chunk) -> Option<(ResourceId, String)>;

fn label_reader(api: Api, id: u16) -> Option<LabelReader> {
    macro_rules! reader {
        ($api:ident :: $layout:ident, $object:ident, $name:ident) => {
            ($api::Layout::of(id) == Some($api::Layout::$layout)).then_some::<LabelReader>(|chunk| {
                chunk.read().ok().map(|call: $api::$layout| (call.$object, call.$name))
            })
        };
    }
    match api {
        Api::Vulkan => reader!(vulkan::VkSetDebugUtilsObjectNameEXT, object, object_name).or(reader!(
            vulkan::VkDebugMarkerSetObjectNameEXT,
            object,
            object_name
        )),
        Api::Gl => reader!(gl::GlObjectLabel, resource, label),
        Api::D3d11 => reader!(d3d11::SetResourceName, p_resource, name),
        Api::D3d12 => reader!(d3d12::SetName, p_resource, name),
        Api::Metal | Api::Other => None,
    }
}
