//! Every live object, by its captured ID. An object stays as long as the replay does.

use std::{
    any::{Any, TypeId},
    collections::{BTreeMap, HashMap},
    mem,
    rc::Rc,
};

use ash::vk;
use rdc_core::{Capture, ResourceId};
use rdc_replay::{Fault, FaultKind, Journal, Result, fault};

use super::{
    addresses::Addresses, allocation::Allocation, buffer::Buffer, cursor::Cursor, image::Image, layouts::SetPools,
    pipelines::LackingStates,
};
use crate::{
    driver::{Arena, Gpu},
    plan::Definitions,
};

/// A kind of object that is made when it is first asked for.
pub trait Object: Any + Sized {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self>;
}

/// What tells an object from the others of its kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Id(ResourceId),
    /// The object has no ID, and is known by where the stream has its data.
    StreamOffset(u64),
    /// A mirror of a buffer, from its byte `shift` on.
    Shifted {
        buffer: ResourceId,
        shift: u64,
    },
    /// A vertex attribute, from its first byte in a buffer on.
    Attribute {
        buffer: ResourceId,
        first_byte: u64,
        stride: u32,
        format: vk::Format,
    },
    /// Replay's own default.
    Default,
}

type Create<'a> = &'a dyn Fn(&mut Objects) -> Result<Rc<dyn Any>>;

pub struct Objects {
    pub gpu: Rc<Gpu>,
    pub capture: Rc<Capture>,
    pub definitions: Definitions,
    pub cursor: Cursor,
    pub lacking_states: LackingStates,
    /// It holds whatever converted structures point to.
    pub arena: Arena,
    pub allocations: BTreeMap<ResourceId, Allocation>,
    pub images: BTreeMap<ResourceId, Result<Rc<Image>>>,
    pub(super) buffers: HashMap<ResourceId, Result<Rc<Buffer>>>,
    pub(super) addresses: Addresses,
    pub(super) set_pools: SetPools,
    /// With `VK_AMD_negative_viewport_height`, a flipped viewport's `y` is still its top.
    pub(super) flips_viewports_in_place: bool,
    made: HashMap<(TypeId, Key), Result<Rc<dyn Any>>>,
    /// The objects of `made`, in the order in which they were finished.
    order: Vec<Rc<dyn Any>>,
}

impl Objects {
    pub(super) fn new(gpu: Rc<Gpu>, capture: Rc<Capture>, journal: Rc<Journal>, definitions: Definitions) -> Self {
        let extensions = &definitions.device.create_info.pp_enabled_extension_names;
        let flips_viewports_in_place = extensions.iter().any(|name| name == "VK_AMD_negative_viewport_height")
            && extensions.iter().all(|name| name != "VK_KHR_maintenance1")
            && definitions.instance.api_version < vk::API_VERSION_1_1;
        Self {
            lacking_states: LackingStates::find(&gpu, &capture, &definitions),
            gpu,
            capture,
            definitions,
            cursor: Cursor { journal, step: 0, eid: None },
            arena: Arena::default(),
            allocations: BTreeMap::new(),
            images: BTreeMap::new(),
            buffers: HashMap::new(),
            addresses: Addresses::default(),
            set_pools: SetPools::default(),
            flips_viewports_in_place,
            made: HashMap::new(),
            order: Vec::new(),
        }
    }

    pub fn journal(&self) -> &Journal {
        &self.cursor.journal
    }

    pub fn buffer(&self, id: ResourceId) -> Result<Rc<Buffer>> {
        self.buffers.get(&id).cloned().unwrap_or_else(|| Err(Fault::absent("buffer", id)))
    }

    pub fn image(&self, id: ResourceId) -> Result<Rc<Image>> {
        self.images.get(&id).cloned().unwrap_or_else(|| Err(Fault::absent("image", id)))
    }

    pub fn get<T: Object>(&mut self, id: ResourceId) -> Result<Rc<T>> {
        self.get_or(Key::Id(id), &|objects| T::create(objects, id))
    }

    /// Calls `create` the first time. Its outcome is kept, even if that is a fault.
    pub fn get_or<T: Any>(&mut self, key: Key, create: &dyn Fn(&mut Self) -> Result<T>) -> Result<Rc<T>> {
        let made = self.get_any(TypeId::of::<T>(), key, &|objects| Ok(Rc::new(create(objects)?)))?;
        Ok(made.downcast().expect("an object is kept under its type"))
    }

    fn get_any(&mut self, kind: TypeId, key: Key, create: Create) -> Result<Rc<dyn Any>> {
        if let Some(made) = self.made.get(&(kind, key)) {
            return made.clone();
        }
        // Only through its ID can an object name itself.
        if let Key::Id(id) = key {
            self.made.insert((kind, key), Err(fault!(Invalid, "object {id} is made from itself")));
        }
        let made = create(self);
        self.made.insert((kind, key), made.clone());
        self.order.extend(made.as_ref().ok().cloned());
        made
    }

    /// Adds an object that is never looked up, and is only among [`Self::all`].
    pub(super) fn keep(&mut self, object: Rc<dyn Any>) {
        self.order.push(object);
    }

    /// Converts into an arena that the caller can drop. `convert` must ask only for objects that have been made.
    pub(super) fn with_own_arena<T>(&mut self, convert: impl FnOnce(&mut Self) -> T) -> (T, Arena) {
        let lasting = mem::take(&mut self.arena);
        let converted = convert(self);
        (converted, mem::replace(&mut self.arena, lasting))
    }

    /// The objects of one kind that have been made so far, each after those that it was made from.
    pub fn all<T: Any>(&self) -> impl Iterator<Item = Rc<T>> {
        self.order.iter().filter_map(|object| object.clone().downcast().ok())
    }
}

/// Gives `None` for an object that the capture never creates. Descriptors and barriers often name such objects.
pub fn if_present<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(fault) if fault.kind() == FaultKind::Absent => Ok(None),
        found => found.map(Some),
    }
}
