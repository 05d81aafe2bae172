//! Transform feedback objects.
//!
//! # Safety
//!
//! The calls here pass names and enums alone.

use std::{
    collections::{HashMap, hash_map::Entry},
    mem,
};

use glow::{self as gl, HasContext};
use rdc_core::{ResourceId, meaning::gl::BufferRange};
use rdc_replay::{Result, fault};

use super::{
    buffers::{Buffers, IndexedBinding},
    store::Store,
};
use crate::driver::{Gl, refused};

/// The binding points of one object.
const FEEDBACK_BINDINGS: usize = 4;

#[derive(Clone, Default)]
pub struct FeedbackObject {
    pub ranges: [BufferRange; FEEDBACK_BINDINGS],
    /// It has ended in this run, so the driver knows how many vertices it holds.
    has_ended: bool,
}

struct DriverFeedback {
    name: gl::TransformFeedback,
    applied: [BufferRange; FEEDBACK_BINDINGS],
}

pub struct Feedback {
    /// The null ID is the default object.
    pub records: Store<FeedbackObject>,
    bound: ResourceId,
    on_driver: HashMap<ResourceId, DriverFeedback>,
    /// The objects that have begun, and are perhaps paused.
    active: Vec<ResourceId>,
}

impl Feedback {
    pub(super) fn new() -> Self {
        let mut records = Store::new("transform feedback");
        records.create_default(ResourceId::NULL);
        Self { records, bound: ResourceId::NULL, on_driver: HashMap::new(), active: Vec::new() }
    }

    pub fn bound(&self) -> ResourceId {
        self.bound
    }

    pub fn bind(&mut self, gl: &Gl, id: ResourceId) -> Result<()> {
        self.records.create_default(id);
        self.bound = id;
        let object = match self.on_driver.entry(id) {
            Entry::Occupied(object) => object.into_mut(),
            Entry::Vacant(place) => {
                let name = unsafe { gl.create_transform_feedback() }.map_err(refused)?;
                place.insert(DriverFeedback { name, applied: Default::default() })
            }
        };
        unsafe { gl.bind_transform_feedback(gl::TRANSFORM_FEEDBACK, Some(object.name)) };
        Ok(())
    }

    pub fn set_range(&mut self, id: ResourceId, index: u32, range: BufferRange) -> Result<()> {
        let place = self.records.edit(id)?.ranges.get_mut(index as usize);
        *place.ok_or_else(|| fault!(Invalid, "there is no transform feedback binding {index}"))? = range;
        Ok(())
    }

    pub fn bound_ranges(&self) -> Result<[BufferRange; FEEDBACK_BINDINGS]> {
        Ok(self.records.get(self.bound)?.ranges)
    }

    /// Bindings cannot change while feedback is active, so the driver gets them here.
    pub fn begin(&mut self, gl: &Gl, buffers: &Buffers, mode: u32) -> Result<()> {
        let ranges = self.bound_ranges()?;
        let object = self.on_driver.get_mut(&self.bound);
        let object = object.ok_or_else(|| fault!(Invalid, "no transform feedback object is bound"))?;
        for (index, range) in (0..).zip(ranges) {
            let applied = mem::replace(&mut object.applied[index as usize], range);
            if applied != range {
                buffers.apply_range(gl, IndexedBinding { target: gl::TRANSFORM_FEEDBACK_BUFFER, index }, range)?;
            }
        }
        unsafe { gl.begin_transform_feedback(mode) };
        self.active.push(self.bound);
        Ok(())
    }

    pub fn end(&mut self, gl: &Gl) -> Result<()> {
        unsafe { gl.end_transform_feedback() };
        self.active.retain(|&active| active != self.bound);
        self.records.edit(self.bound)?.has_ended = true;
        Ok(())
    }

    /// The driver's object, if it knows how many vertices it holds.
    pub fn to_draw(&self, id: ResourceId) -> Result<gl::TransformFeedback> {
        let has_ended = self.records.get(id)?.has_ended;
        match self.on_driver.get(&id) {
            Some(object) if has_ended => Ok(object.name),
            _ => {
                Err(fault!(Unsupported, "its vertices were counted before the frame, and the capture lacks the count"))
            }
        }
    }

    pub(super) fn roll_back(&mut self, gl: &Gl) -> Result<()> {
        // The bound object ends first: it may be running, and then no other can be bound.
        let first = self.bound;
        let mut active = mem::take(&mut self.active);
        active.sort_by_key(|&id| id != first);
        for id in active {
            if id != first {
                self.bind(gl, id)?;
            }
            unsafe { gl.end_transform_feedback() };
        }
        self.records.roll_back();
        Ok(())
    }
}
