//! What the live part of a shader reads, writes and needs.

use rdc_shader::{
    Stage,
    ir::{BuiltIn, Expression, Level, Memory, Shader},
};

use super::graph::{Graph, Node, Origin};
use crate::machine::{Access, trace::Note};

#[derive(Default)]
pub struct Usage {
    pub inputs: Vec<bool>,
    pub outputs: Vec<bool>,
    pub resources: Vec<Access>,
    /// The resources that the prologue reads.
    pub in_prologue: Vec<usize>,
    pub addresses: Access,
    pub can_discard: bool,
    pub needs_quads: bool,
    pub uses_subgroups: bool,
    pub uses_shared_memory: bool,
    pub has_barriers: bool,
}

impl Usage {
    pub(super) fn of(graph: &Graph, shader: &Shader) -> Self {
        let mut usage = Self {
            inputs: vec![false; shader.inputs.len()],
            outputs: vec![false; shader.outputs.len()],
            resources: vec![Access::None; shader.resources.len()],
            ..Self::default()
        };
        for facts in graph.values.iter().filter(|facts| facts.is_live) {
            if let Origin::Input { slot } = facts.origin {
                usage.inputs[slot as usize] = true;
                usage.uses_subgroups |= shader.inputs[slot as usize].built_in == Some(BuiltIn::SubgroupInvocation);
            }
        }
        graph.prologue.iter().for_each(|node| usage.add_node(node, shader.stage));
        usage.in_prologue =
            (0..shader.resources.len()).filter(|&index| usage.resources[index] != Access::None).collect();
        graph.body.iter().for_each(|step| usage.add_node(&step.node, shader.stage));
        usage
    }

    fn add_node(&mut self, node: &Node, stage: Stage) {
        match node {
            Node::Let { expression, .. } => self.add(expression, stage),
            &Node::Load { memory, base, bytes, .. } => {
                self.add(&Expression::Load { memory, offset: base, bytes }, stage)
            }
            Node::Note(note) => {
                if let Note::Access { expression, .. } = &**note {
                    self.add(expression, stage);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, expression: &Expression, stage: Stage) {
        use Expression::*;
        let writes = matches!(expression, Store { .. } | Atomic { .. } | StoreTexel(..) | TexelAtomic(..));
        let access = if writes { Access::Writes } else { Access::Reads };
        for resource in resources_of(expression) {
            self.resources[resource] = self.resources[resource].max(access);
        }
        match expression {
            Input { slot, .. } | Interpolate { slot, .. } => self.inputs[*slot as usize] = true,
            Output { slot, .. } => self.outputs[*slot as usize] = true,
            Load { memory, .. } | Store { memory, .. } | Atomic { memory, .. } => match memory {
                Memory::Address(_) => self.addresses = self.addresses.max(access),
                Memory::Shared => self.uses_shared_memory = true,
                Memory::Buffer(_) | Memory::Counter(_) => {}
            },
            Sample(sample) => self.needs_quads |= matches!(sample.level, Level::Implicit | Level::Bias(_)),
            LevelOfDetail(_) | Derivative { .. } => self.needs_quads = true,
            Ballot(_) | Shuffle { .. } => {
                self.uses_subgroups = true;
                // Operations on quads are shuffles.
                self.needs_quads |= stage == Stage::Fragment;
            }
            Discard => self.can_discard = true,
            Barrier => self.has_barriers = true,
            _ => {}
        }
    }
}

pub(super) fn resources_of(expression: &Expression) -> impl Iterator<Item = usize> {
    use Expression::*;
    let handles = match expression {
        Load { memory, .. } | Store { memory, .. } | Atomic { memory, .. } => match memory {
            Memory::Buffer(handle) | Memory::Counter(handle) => [Some(handle), None],
            Memory::Shared | Memory::Address(_) => [None; 2],
        },
        BufferSize(handle) | TextureSize { texture: handle, .. } => [Some(handle), None],
        Sample(sample) | LevelOfDetail(sample) => [Some(&sample.texture), Some(&sample.sampler)],
        Fetch(texel) | StoreTexel(texel, _) | TexelAtomic(texel, _) => [Some(&texel.texture), None],
        _ => [None; 2],
    };
    handles.into_iter().flatten().map(|handle| handle.resource as usize)
}
