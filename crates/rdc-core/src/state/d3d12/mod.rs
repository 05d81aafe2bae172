//! D3D12's state: that of the command list that is running, and of the descriptor heaps. Bundles are not followed.

mod descriptors;
mod pipelines;
mod root;
mod uses;

use alloc::{boxed::Box, collections::BTreeMap, rc::Rc, vec::Vec};

use self::{
    descriptors::{Descriptor, Heap},
    pipelines::Pipeline,
    root::{Parameter, Register, Signature},
};
use super::{
    Attachment, Attribute, Binding, IndexBuffer, LISTED_DESCRIPTORS, Objects, Origin, Sampler,
    Setting::{BlendConstant, DepthBias, DepthBounds, DepthRange, StencilReference, Viewport},
    Settings, Shader, Stage, State, Target, Topology, Tracker, Value, VertexBuffer, View, bind, d3d, slots,
};
use crate::{
    Capture, ResourceId,
    api::d3d12::{Call, D3D12_CPU_DESCRIPTOR_HANDLE, D3D12Descriptor, Layout},
    frame::Part,
    limits,
};

/// A root signature holds this many 32-bit values at most.
const ROOT_WORDS: usize = 64;

#[derive(Default)]
struct Fixed {
    pipelines: BTreeMap<ResourceId, Pipeline>,
    signatures: BTreeMap<ResourceId, Signature>,
}

#[derive(Clone)]
enum Argument {
    /// A heap, and an index in it.
    Table(ResourceId, u32),
    Constants(Vec<u32>),
    Buffer(View),
}

#[derive(Clone, Default)]
struct Root {
    signature: ResourceId,
    arguments: BTreeMap<u32, (Argument, Origin)>,
}

#[derive(Clone, Default)]
struct List {
    pipeline: Option<(ResourceId, Origin)>,
    /// Graphics, then compute.
    roots: [Root; 2],
    topology: Option<(Topology, Origin)>,
    index_buffer: Option<IndexBuffer>,
    vertex_buffers: BTreeMap<u32, VertexBuffer>,
    stream_outputs: BTreeMap<u32, (View, Origin)>,
    targets: Vec<Target>,
    settings: Settings,
    /// Overrides the pipeline's.
    cut_value: Option<u32>,
}

#[derive(Clone)]
pub struct D3d12 {
    fixed: Rc<Fixed>,
    heaps: Objects<Heap>,
    list: List,
}

impl Root {
    fn apply(&mut self, call: &Call, origin: Origin) {
        let (index, argument) = match call {
            Call::SetRootSignature(c) if c.p_root_signature != self.signature => {
                return *self = Self { signature: c.p_root_signature, ..Self::default() };
            }
            Call::SetRootDescriptorTable(c) => {
                (c.root_parameter_index, Argument::Table(c.base_descriptor.heap, c.base_descriptor.index))
            }
            Call::SetRootView(c) => (
                c.root_parameter_index,
                Argument::Buffer(View::range(c.buffer_location.buffer, c.buffer_location.offset, 0)),
            ),
            Call::SetRoot32BitConstant(c) => {
                self.constants(c.root_parameter_index, c.dest_offset_in32_bit_values, &[c.src_data])
            }
            Call::SetRoot32BitConstants(c) => {
                self.constants(c.root_parameter_index, c.dest_offset_in32_bit_values, &c.p_src_data)
            }
            _ => return,
        };
        self.arguments.insert(index.min(slots(0).end), (argument, origin));
    }

    fn constants(&self, index: u32, first: u32, new: &[u32]) -> (u32, Argument) {
        let mut words = if let Some((Argument::Constants(words), _)) = self.arguments.get(&index) {
            words.clone()
        } else {
            Vec::new()
        };
        for (at, &word) in (first as usize..ROOT_WORDS).zip(new) {
            words.resize(words.len().max(at + 1), 0);
            words[at] = word;
        }
        (index, Argument::Constants(words))
    }
}

impl D3d12 {
    pub fn new(capture: &Capture, _contents: Rc<crate::contents::Contents>, _faults: &mut super::Faults) -> Self {
        let mut fixed = Fixed::default();
        let made = (0..capture.frame_chunks().start).map(|chunk| capture.chunk(chunk));
        for chunk in made.filter(|chunk| Layout::of(chunk.id) != Some(Layout::InitialContents)) {
            let Ok(call) = Call::read(&chunk) else { continue };
            fixed.pipelines.extend(pipelines::create(&call, capture.version()));
            if let Call::CreateRootSignature(c) = call
                && c.p_blob_with_root_signature.size <= limits::SECTION_BYTES
                && let Ok(bytes) = capture.bytes(c.p_blob_with_root_signature)
            {
                let signature = Signature::parse(&bytes, Origin { eid: 0, chunk: chunk.index });
                fixed.signatures.extend(signature.map(|signature| (c.p_root_signature, signature)));
            }
        }
        Self { fixed: Rc::new(fixed), heaps: Objects::default(), list: List::default() }
    }

    fn descriptor(&self, heap: ResourceId, index: u32) -> Option<&Descriptor> {
        self.heaps.get(heap)?.get(&index)
    }

    fn reset(&mut self, pipeline: ResourceId, origin: Origin) {
        self.list = List { pipeline: pipeline.non_null().map(|id| (id, origin)), ..List::default() };
    }

    fn set_targets(&mut self, colours: impl Iterator<Item = Option<View>>, depth: Option<View>, origin: Origin) {
        let all = (0..8).map(Attachment::Colour).zip(colours).chain([(Attachment::Depth, depth)]);
        self.list.targets = all.filter_map(|(attachment, view)| Some(Target::new(attachment, view?, origin))).collect();
    }

    fn apply_to_list(&mut self, call: &Call, origin: Origin) {
        let view = |it: &D3D12Descriptor| Some(descriptors::describe(it, origin)?.view);
        let list = &mut self.list;
        let mut set = list.settings.by(origin);
        match call {
            Call::ClearState(c) => self.reset(c.p_pipeline_state, origin),
            Call::SetPipelineState(c) => {
                set.clear(&[DepthBias]);
                (list.pipeline, list.cut_value) = (Some((c.p_pipeline_state, origin)), None);
            }
            Call::SetPipelineState1(c) => list.pipeline = Some((c.p_state_object, origin)),
            Call::IASetPrimitiveTopology(c) => list.topology = d3d::topology(c.primitive_topology, origin),
            Call::IASetIndexBufferStripCutValue(c) => list.cut_value = Some(c.ib_strip_cut_value.0),
            Call::IASetIndexBuffer(c) => {
                let it = c.p_view.clone().unwrap_or_default();
                list.index_buffer =
                    d3d::index_buffer(it.buffer_location.buffer, it.buffer_location.offset, it.format, origin);
            }
            Call::IASetVertexBuffers(c) => {
                for (at, slot) in slots(c.start_slot).enumerate().take(c.num_views as usize) {
                    let it = c.p_views.get(at).cloned().unwrap_or_default();
                    let (buffer, offset) = (it.buffer_location.buffer, it.buffer_location.offset);
                    bind(
                        &mut list.vertex_buffers,
                        slot,
                        buffer,
                        VertexBuffer { slot, buffer, offset, size: None, stride: it.stride_in_bytes, origin },
                    );
                }
            }
            Call::SOSetTargets(c) => {
                for (at, slot) in slots(c.start_slot).enumerate().take(c.num_views as usize) {
                    let it = c.p_views.get(at).cloned().unwrap_or_default();
                    let view = View::range(it.buffer_location.buffer, it.buffer_location.offset, it.size_in_bytes);
                    bind(&mut list.stream_outputs, slot, view.resource, (view, origin));
                }
            }
            Call::RSSetViewports(c) => d3d::viewports!(set, c.p_viewports.iter()),
            Call::RSSetScissorRects(c) => d3d::scissors(&mut set, c.p_rects.iter()),
            Call::RSSetDepthBias(c) => {
                set.one(DepthBias, Value::numbers(&[c.depth_bias, c.slope_scaled_depth_bias, c.depth_bias_clamp]))
            }
            Call::OMSetBlendFactor(c) => set.one(BlendConstant, Value::numbers(&c.blend_factor)),
            Call::OMSetDepthBounds(c) => set.one(DepthBounds, Value::numbers(&[c.min, c.max])),
            Call::OMSetStencilRef(c) => set.each(StencilReference, 0, [Value::Integer(c.stencil_ref.into()); 2]),
            Call::OMSetFrontAndBackStencilRef(c) => {
                set.each(
                    StencilReference,
                    0,
                    [c.front_stencil_ref, c.back_stencil_ref].map(|it| Value::Integer(it.into())),
                );
            }
            Call::OMSetRenderTargets(c) => {
                // Old captures name places in heaps.
                let held = |it: &D3D12_CPU_DESCRIPTOR_HANDLE, step: u32| {
                    Some(self.descriptor(it.heap, it.index.checked_add(step)?)?.view)
                };
                let old = |index: u32| match c.r_ts_single_handle_to_descriptor_range {
                    true => held(c.render_target_handles.first()?, index),
                    false => held(c.render_target_handles.get(index as usize)?, 0),
                };
                let colour =
                    |index: u32| c.p_render_target_descriptors.get(index as usize).map_or_else(|| old(index), view);
                let colours: Vec<_> = (0..c.num_render_target_descriptors.min(8)).map(colour).collect();
                let depth = c
                    .p_depth_stencil_descriptor
                    .as_ref()
                    .and_then(view)
                    .or_else(|| held(c.depth_stencil_handle.as_ref()?, 0));
                self.set_targets(colours.into_iter(), depth, origin);
            }
            Call::BeginRenderPass(c) => {
                self.set_targets(
                    c.render_target_descriptors.iter().map(view),
                    c.depth_stencil_descriptor.as_ref().and_then(view),
                    origin,
                );
            }
            Call::EndRenderPass(_) => list.targets.clear(),
            _ => {}
        }
    }

    fn describe_root(&self, root: &Root, state: &mut State) {
        let Some(signature) = self.fixed.signatures.get(&root.signature) else { return };
        state.has_unlisted_bindings = signature.is_bindless;
        for (&index, (argument, origin)) in &root.arguments {
            let Some((parameter, stages)) = signature.parameters.get(index as usize) else { continue };
            let new = |at: Register, view| Binding {
                space: at.space,
                ..Binding::new(at.class, *stages, at.slot, view, *origin)
            };
            match (parameter, argument) {
                (Parameter::Direct(at), Argument::Buffer(view)) if !view.resource.is_null() => {
                    state.bindings.push(new(*at, *view))
                }
                (Parameter::Direct(at), Argument::Constants(words)) => {
                    let bytes = Some(words.iter().flat_map(|word| word.to_le_bytes()).collect());
                    state.bindings.push(Binding { bytes, ..new(*at, View::default()) });
                }
                (Parameter::Table(ranges), Argument::Table(heap, base)) => {
                    for (range, heap) in ranges.iter().filter_map(|range| Some((range, self.heaps.get(*heap)?))) {
                        let first = base.saturating_add(range.offset);
                        let mut held = heap.range(first..first.saturating_add(range.count));
                        for (index, it) in held.by_ref().take(LISTED_DESCRIPTORS) {
                            let at = Register { slot: range.first.slot.saturating_add(index - first), ..range.first };
                            let sampler = it.sampler.clone().map(|settings| Sampler { settings, ..Sampler::default() });
                            let origin = if it.origin.eid > 0 { it.origin } else { *origin };
                            state.bindings.push(Binding { sampler, origin, ..new(at, it.view) });
                        }
                        state.has_unlisted_bindings |= held.next().is_some();
                    }
                }
                _ => {}
            }
        }
        state.bindings.extend_from_slice(&signature.samplers);
    }
}

impl Tracker for D3d12 {
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) -> Result<(), crate::Finding> {
        if !matches!(part, Part::Call | Part::Begin) {
            return Ok(());
        }
        let chunk = capture.chunk(origin.chunk);
        match Call::read(&chunk) {
            Ok(Call::Reset(c)) => self.reset(c.p_initial_state, origin),
            Ok(Call::InitialContents(c)) if !c.descriptors.is_empty() => {
                let held = (0..)
                    .zip(&c.descriptors)
                    .filter_map(|(index, it)| Some((index, descriptors::describe(it, origin)?)));
                *self.heaps.edit(c.id) = held.collect();
            }
            Ok(Call::DescriptorWrite(c)) => {
                descriptors::put(self.heaps.edit(c.dst.heap), c.dst.index, descriptors::describe(&c.desc, origin));
            }
            Ok(Call::DescriptorCopies(c)) => {
                for it in &c.descriptor_copies {
                    let copied =
                        self.descriptor(it.src.heap, it.src.index).map(|held| Descriptor { origin, ..held.clone() });
                    descriptors::put(self.heaps.edit(it.dst.heap), it.dst.index, copied);
                }
            }
            Ok(call) => {
                self.list.roots[usize::from(chunk.name().contains("Compute"))].apply(&call, origin);
                self.apply_to_list(&call, origin);
            }
            Err(finding) => return Err(finding),
        }
        Ok(())
    }

    fn state(&self, _capture: &Capture, is_compute: bool) -> State {
        let list = &self.list;
        let mut state = State { is_compute, pipeline: list.pipeline, ..State::default() };
        self.describe_root(&list.roots[usize::from(is_compute)], &mut state);
        let (id, origin) = list.pipeline.unwrap_or_default();
        let unknown = Pipeline::default();
        let pipeline = self.fixed.pipelines.get(&id).unwrap_or(&unknown);
        let stages = pipeline.stages.iter().filter(|&&stage| is_compute == (stage == Stage::Compute));
        state.shaders = stages.map(|&stage| Shader::new(stage, id, origin)).collect();
        if is_compute {
            return state;
        }
        state.attributes = pipeline.attributes.iter().map(|it| Attribute { origin, ..it.clone() }).collect();
        let is_read = |it: &VertexBuffer| state.attributes.iter().any(|attribute| attribute.slot == it.slot);
        state.vertex_buffers = list.vertex_buffers.values().copied().filter(is_read).collect();
        state.topology = list.topology;
        state.index_buffer = list.index_buffer;
        state.restart_index = list.cut_value.map_or(pipeline.restart_index, pipelines::restart_index);
        state.settings.by(origin).copy(&pipeline.settings);
        list.settings.entries().iter().for_each(|entry| state.settings.insert(*entry));
        state.stream_outputs = list.stream_outputs.values().copied().collect();
        state.targets = self.targets();
        state
    }

    fn targets(&self) -> Vec<Target> {
        self.list.targets.clone()
    }

    fn snapshot(&self) -> Box<dyn Tracker> {
        Box::new(self.clone())
    }

    fn weight(&self) -> usize {
        8192 + self.heaps.weight(|heap| 192 * heap.len())
    }
}
