//! What a command buffer has bound and set by some step of the script, with any replaced textures in it.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use ash::vk;

use crate::{
    commands::{
        bindings::{Call, IndexedSet},
        dynamic_state::DynamicState,
        state_key::StateKey,
    },
    objects::{
        descriptors::Write,
        pipelines::{Pipeline, ShaderKey},
    },
};

pub const WORD_BYTES: u32 = 4;

#[derive(Default)]
pub struct Bound {
    pub graphics: Point,
    pub compute: Point,
    /// The last call that set each state, after its step.
    states: HashMap<StateKey, (usize, DynamicState)>,
}

/// What is bound at one bind point.
#[derive(Default)]
pub struct Point {
    /// As it was captured. There is none with shader objects.
    pub pipeline: Option<Rc<Pipeline>>,
    pub shaders: Vec<ShaderKey>,
    pub sets: BTreeMap<u32, BoundSet>,
    /// The push constants, by the offset of each word.
    pub words: BTreeMap<u32, PushedWord>,
}

pub struct BoundSet {
    pub layout: vk::PipelineLayout,
    pub contents: Contents,
}

pub enum Contents {
    Allocated(IndexedSet),
    /// Where two writes overlap, the later one counts.
    Pushed {
        function: vk::PFN_vkCmdPushDescriptorSetKHR,
        writes: Vec<Write>,
    },
}

#[derive(Clone, Copy)]
pub struct PushedWord {
    pub layout: vk::PipelineLayout,
    pub stages: vk::ShaderStageFlags,
    pub bytes: [u8; WORD_BYTES as usize],
}

impl Bound {
    pub fn at(&mut self, point: vk::PipelineBindPoint) -> &mut Point {
        if point == vk::PipelineBindPoint::COMPUTE { &mut self.compute } else { &mut self.graphics }
    }

    pub fn set_state(&mut self, step: usize, state: DynamicState) {
        self.states.extend(state.key.map(|key| (key, (step, state))));
    }

    /// The calls of a function that are still in effect, in their order.
    pub fn calls_of(&self, name: &str) -> Vec<DynamicState> {
        let mut calls: Vec<_> = self.states.values().filter(|(_, state)| state.name == name).collect();
        calls.sort_unstable_by_key(|(step, _)| step);
        calls.into_iter().map(|&(_, state)| state).collect()
    }

    /// Follows a call that binds descriptors or constants.
    pub fn bind(&mut self, call: &Call) {
        match *call {
            Call::Sets { points, layout, ref sets } => {
                for point in points.iter() {
                    let bound = |set: &IndexedSet| BoundSet { layout, contents: Contents::Allocated(set.clone()) };
                    self.at(point).sets.extend(sets.iter().map(|set| (set.index, bound(set))));
                }
            }
            Call::PushedSet { function, points, layout, index, writes: ref new } => {
                for point in points.iter() {
                    let sets = &mut self.at(point).sets;
                    let mut writes = match sets.remove(&index) {
                        Some(BoundSet { contents: Contents::Pushed { writes, .. }, .. }) => writes,
                        _ => Vec::new(),
                    };
                    let place = |write: &Write| [write.dst_binding, write.dst_array_element, write.descriptor_count];
                    writes.retain(|old| new.iter().all(|new| place(new) != place(old)));
                    writes.extend(new);
                    sets.insert(index, BoundSet { layout, contents: Contents::Pushed { function, writes } });
                }
            }
            Call::Constants { layout, stages, offset, ref bytes } => {
                let words = bytes.as_chunks().0.iter().map(|&bytes| PushedWord { layout, stages, bytes });
                let words = (offset..).step_by(WORD_BYTES as usize).zip(words);
                if stages.contains(vk::ShaderStageFlags::COMPUTE) {
                    self.compute.words.extend(words.clone());
                }
                if stages != vk::ShaderStageFlags::COMPUTE {
                    self.graphics.words.extend(words);
                }
            }
            _ => {}
        }
    }
}
