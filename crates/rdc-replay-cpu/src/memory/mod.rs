//! The contents of buffers and textures, each as some event left it.
//!
//! Resources do not move through the frame together: each has one working version, which steps change in place, and
//! any number of snapshots. Nothing is read from the capture until a step or a user looks at it.

mod content;
mod initial;
mod keys;
mod snapshots;

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    rc::Rc,
    sync::Arc,
};

use rdc_core::{Capture, ResourceId, contents::Contents, frame::Eid};
use rdc_pipeline::texture::Texture;
use rdc_replay::{Fault, Result, fault};

use self::snapshots::Snapshots;
pub use self::{
    content::{Content, Data, Gap, Gaps},
    initial::{blank_texture, full_mips},
    keys::{Key, Span, Stores},
};

/// A key's contents just after an event that writes it. Event 0 is the frame's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub key: Key,
    pub eid: Eid,
}

#[derive(Default)]
struct Working {
    eid: Eid,
    content: Content,
}

pub struct Memory {
    capture: Rc<Capture>,
    pub contents: Rc<Contents>,
    pub stores: Rc<Stores>,
    working: BTreeMap<Key, Working>,
    snapshots: Snapshots,
    /// The keys that steps have written since the last snapshot.
    changed: BTreeSet<Key>,
    /// What windows start as, where that is not blank.
    guesses: BTreeMap<ResourceId, Arc<Texture>>,
}

impl Memory {
    pub fn new(capture: Rc<Capture>, contents: Rc<Contents>) -> Self {
        let stores = Rc::new(Stores::new(&contents));
        Self {
            capture,
            contents,
            stores,
            working: BTreeMap::new(),
            snapshots: Snapshots::default(),
            changed: BTreeSet::new(),
            guesses: BTreeMap::new(),
        }
    }

    pub fn key_of(&self, resource: ResourceId) -> Option<Key> {
        self.stores.key_of(&self.contents, resource)
    }

    pub fn is_working(&self, version: Version) -> bool {
        self.working.get(&version.key).map_or(0, |working| working.eid) == version.eid
    }

    /// Whether a version can be had without running any event.
    pub fn holds(&self, version: Version) -> bool {
        version.eid == 0 || self.is_working(version) || self.snapshots.contains(version)
    }

    /// Keeps these versions until others are pinned.
    pub fn pin(&mut self, versions: BTreeSet<Version>) {
        self.snapshots.pinned = versions;
    }

    /// Makes a version that it [`holds`](Self::holds) the working one.
    pub fn select(&mut self, version: Version) {
        if !self.is_working(version) {
            let lost = || Data::Unreadable(fault!(Unsupported, "it reads memory that its state does not list"));
            let unkept =
                || Content { data: if version.eid == 0 { Data::Initial } else { lost() }, ..Content::default() };
            let content = self.snapshots.get(version).unwrap_or_else(unkept);
            self.displace(version, content);
        }
    }

    /// Starts a texture afresh, for a step that sets every texel.
    pub fn select_blank(&mut self, version: Version, id: ResourceId) {
        let declared = self.contents.texture(id).ok_or_else(|| Fault::absent("texture", id));
        let blank = declared.and_then(|declared| initial::blank_texture(self.capture.api(), declared));
        let data = blank.map_or_else(Data::Unreadable, |texture| Data::Texture(Arc::new(texture)));
        self.displace(version, Content { data, gaps: Gaps::default() });
    }

    /// Takes a version that another device has made.
    pub fn adopt(&mut self, version: Version, data: Data) {
        self.displace(version, Content { data, gaps: Gaps::default() });
    }

    fn displace(&mut self, Version { key, eid }: Version, content: Content) {
        let earlier = self.working.insert(key, Working { eid, content }).unwrap_or_default();
        if earlier.eid != 0 {
            self.snapshots.insert(Version { key, eid: earlier.eid }, &earlier.content);
        }
    }

    /// Says that the working contents are now those after an event.
    pub fn advance(&mut self, Version { key, eid }: Version) {
        self.working.entry(key).or_default().eid = eid;
        self.changed.insert(key);
    }

    pub fn gaps(&mut self, key: Key) -> &mut Gaps {
        &mut self.working.entry(key).or_default().content.gaps
    }

    /// What a snapshot would weigh.
    pub fn changed_bytes(&self) -> usize {
        self.changed.iter().filter_map(|key| self.working.get(key)).map(|working| working.content.data.weight()).sum()
    }

    /// Keeps all that has changed, so that replay can go on from here later.
    pub fn take_snapshot(&mut self) {
        for key in mem::take(&mut self.changed) {
            if let Some(Working { eid, content }) = self.working.get(&key) {
                self.snapshots.insert(Version { key, eid: *eid }, content);
            }
        }
    }

    /// Drops what any event has written, as the events have been numbered again.
    pub fn forget_events(&mut self) {
        self.working.retain(|_, working| working.eid == 0);
        self.snapshots = Snapshots::default();
        self.changed.clear();
    }

    /// Drops the versions that some events wrote.
    pub fn forget(&mut self, events: &BTreeSet<Eid>) {
        self.working.retain(|_, working| !events.contains(&working.eid));
        self.snapshots.remove(|version| events.contains(&version.eid));
    }

    /// Gives some windows other initial contents, and drops every version of the keys that this makes `stale`.
    pub fn start_from(&mut self, guesses: Vec<(ResourceId, Arc<Texture>)>, stale: &BTreeSet<Key>) {
        self.guesses.extend(guesses);
        self.working.retain(|key, _| !stale.contains(key));
        self.snapshots.remove(|version| stale.contains(&version.key));
    }

    /// The working bytes. A query or count that the frame has not set has none.
    pub fn bytes(&mut self, key: Key) -> Result<&mut Arc<Vec<u8>>> {
        match self.load(key) {
            Data::Bytes(bytes) => Ok(bytes),
            Data::Unreadable(fault) => Err(fault.clone()),
            _ => Err(fault!(Invalid, "a texture is used as a buffer")),
        }
    }

    pub fn texture(&mut self, id: ResourceId) -> Result<&mut Arc<Texture>> {
        match self.load(Key::Texture(id)) {
            Data::Texture(texture) => Ok(texture),
            Data::Unreadable(fault) => Err(fault.clone()),
            _ => Err(Fault::absent("texture", id)),
        }
    }

    /// Moves the working data out, so that a sole owner can write it. [`put`](Self::put) must follow.
    pub fn take(&mut self, key: Key) -> Data {
        mem::take(self.load(key))
    }

    /// The working data, which stays as it is for whoever holds it.
    pub fn share(&mut self, key: Key) -> Data {
        self.load(key).clone()
    }

    pub fn put(&mut self, key: Key, data: Data) {
        self.working.entry(key).or_default().content.data = data;
    }

    fn load(&mut self, key: Key) -> &mut Data {
        let data = &mut self.working.entry(key).or_default().content.data;
        if matches!(data, Data::Initial) {
            let loaded = match key {
                Key::Texture(id) if self.guesses.contains_key(&id) => Ok(Data::Texture(self.guesses[&id].clone())),
                Key::Texture(id) => (self.contents.texture(id).ok_or_else(|| Fault::absent("texture", id)))
                    .and_then(|declared| initial::texture(&self.capture, &self.contents, declared))
                    .map(|texture| Data::Texture(Arc::new(texture))),
                Key::Store(index) => initial::bytes(&self.capture, &self.contents, self.stores.get(index))
                    .map(|bytes| Data::Bytes(Arc::new(bytes))),
                Key::Hidden(_) => Ok(Data::Bytes(Arc::default())),
            };
            *data = loaded.unwrap_or_else(Data::Unreadable);
        }
        data
    }
}
