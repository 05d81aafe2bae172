//! What a call is checked against: the objects, and the state that the calls before it left.

use std::{collections::HashMap, rc::Rc};

use ash::vk;
use rdc_protocol::Targets;
use rdc_replay::{Fault, Result, fault, require};

use super::{baking::Unbaked, mirroring::BoundMirrors, pass_instance::OpenPass, rendering_as_pass::CompatiblePasses};
use crate::{
    driver::{Location, Staging},
    objects::{Objects, PushedSet, Sets, pipelines::BakedPipelines},
};

pub struct Context<'a> {
    pub objects: &'a mut Objects,
    /// It holds the bytes that the CPU wrote during the frame, and any others that operations need.
    pub staging: Staging,
    pub sets: Sets,
    pub baked_pipelines: BakedPipelines,
    pub compatible_passes: CompatiblePasses,
    /// The render targets of the current event.
    pub targets: Rc<Targets>,
    pub pass: PassState,
    pub bound: Bound,
    /// A draw count that limits nothing, once the driver needs one.
    pub endless_count: Option<Location>,
}

pub enum PassState {
    Outside,
    Inside(OpenPass),
    /// The pass could not begin, so all that is in it is left out.
    Lost,
}

/// What the current command buffer has bound.
#[derive(Default)]
pub struct Bound {
    pub graphics: Option<Shaders>,
    pub compute: Option<Shaders>,
    /// How many indices the index buffer holds.
    pub index_count: Option<u64>,
    pub mirrors: BoundMirrors,
    pub unbaked: Unbaked,
    /// By bind point and set, on a device that lacks push descriptors.
    pub pushed: HashMap<(vk::PipelineBindPoint, u32), PushedSet>,
    /// Some state could not be set, so no later draw or dispatch is safe.
    pub is_spoiled: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Shaders {
    pub read_draw_index: bool,
}

impl<'a> Context<'a> {
    pub fn new(objects: &'a mut Objects) -> Self {
        Self {
            staging: Staging::new(&objects.gpu),
            objects,
            sets: Sets::default(),
            baked_pipelines: BakedPipelines::default(),
            compatible_passes: CompatiblePasses::default(),
            targets: Rc::default(),
            pass: PassState::Outside,
            bound: Bound::default(),
            endless_count: None,
        }
    }

    pub fn step(&self) -> usize {
        self.objects.cursor.step
    }

    pub fn open_pass(&self) -> Option<&OpenPass> {
        match &self.pass {
            PassState::Inside(open) => Some(open),
            PassState::Outside | PassState::Lost => None,
        }
    }

    pub fn require_pass(&self) -> Result<&OpenPass> {
        match &self.pass {
            PassState::Inside(open) => Ok(open),
            PassState::Outside => Err(fault!(Invalid, "it is outside any pass")),
            PassState::Lost => Err(Fault::consequence()),
        }
    }

    pub fn require_no_pass(&self) -> Result<()> {
        require!(self.open_pass().is_none(), Invalid, "it is inside a pass");
        Ok(())
    }

    /// How many slots a query takes here.
    pub fn views(&self) -> u32 {
        self.open_pass().map_or(1, |open| open.current().views)
    }
}
