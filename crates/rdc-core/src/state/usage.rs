//! Which events read and write each resource.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Attachment, Binding, Class, Setting, State, States, Value};
use crate::{
    Api, Capture, ResourceId,
    api::{d3d11, d3d12, gl, vulkan},
    contents::Contents,
    fields::{self, Field, Shape, Visitor},
    frame::{Eid, Frame, Kind, Part, Work},
};

/// The uses that one frame's list may hold.
const USES: usize = 16_000_000;

/// How an event uses a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A pipeline, program or shader that the event runs.
    Runs,
    /// An index buffer.
    Indices,
    /// A vertex buffer.
    Vertices,
    /// The arguments or count of an indirect call.
    Arguments,
    /// A uniform or constant buffer.
    Constants,
    /// Bound so that a shader can only read it.
    ShaderRead,
    /// A sampler object.
    Sampler,
    /// A depth or stencil target that is tested and not written.
    DepthTest,
    /// Of blits and resolves too.
    CopySource,
    /// The image that is shown.
    Present,
    /// Bound so that a shader can write it. Only the GPU knows whether one did.
    ShaderWrite,
    /// Transform feedback, or stream output.
    StreamOutput,
    /// Drawn to.
    ColourTarget,
    /// A depth or stencil target that is written.
    DepthTarget,
    /// Filled with one value.
    Clear,
    /// Blits, resolves and the making of mips too.
    CopyDestination,
    /// From the CPU.
    Upload,
}

impl Role {
    /// Whether it may change the contents.
    pub fn is_write(self) -> bool {
        self >= Self::ShaderWrite
    }

    /// As people write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Runs => "runs",
            Self::Indices => "indices",
            Self::Vertices => "vertices",
            Self::Arguments => "indirect arguments",
            Self::Constants => "constants",
            Self::ShaderRead => "shader read",
            Self::Sampler => "sampler",
            Self::DepthTest => "depth test",
            Self::CopySource => "copy source",
            Self::Present => "present",
            Self::ShaderWrite => "shader read or write",
            Self::StreamOutput => "stream output",
            Self::ColourTarget => "colour target",
            Self::DepthTarget => "depth target",
            Self::Clear => "clear",
            Self::CopyDestination => "copy destination",
            Self::Upload => "upload",
        }
    }
}

/// One event's use of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Use {
    /// The event.
    pub eid: Eid,
    /// What it does with the resource.
    pub role: Role,
}

/// One API's knowledge of what its calls read and write.
pub(super) trait Touches {
    /// The resources that the last event touches and does not simply name. `None` leaves it to the call's fields.
    fn touched(&self, capture: &Capture, chunk: u32) -> Option<Vec<(ResourceId, Role)>>;
}

/// Says whether the shaders of a state use one of its bindings. That takes reflection, which this crate does not have.
pub type IsUsed<'a> = &'a mut dyn FnMut(&State, &Binding) -> bool;

/// Every use of every resource. Views are listed under their buffers and textures.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    uses: BTreeMap<ResourceId, Vec<Use>>,
    cut_after: Option<Eid>,
}

impl Usage {
    /// Takes a pass over the whole frame.
    pub fn of(capture: &Capture, frame: &Frame, is_used: IsUsed) -> Self {
        let (mut usage, mut states, mut total) = (Self::default(), States::new(capture), 0);
        for eid in 1..=frame.last_eid() {
            for (resource, role) in states.uses(capture, frame, eid, is_used) {
                usage.uses.entry(resource).or_default().push(Use { eid, role });
                total += 1;
            }
            if total > USES {
                usage.cut_after = Some(eid);
                break;
            }
        }
        usage
    }

    /// In the order of events.
    pub fn uses(&self, resource: ResourceId) -> &[Use] {
        self.uses.get(&resource).map_or(&[], Vec::as_slice)
    }

    /// Every event that writes a resource, or can.
    pub fn writes(&self) -> impl Iterator<Item = (ResourceId, Use)> {
        let all = self.uses.iter().flat_map(|(&resource, uses)| uses.iter().map(move |&it| (resource, it)));
        all.filter(|(_, it)| it.role.is_write())
    }

    /// The last event before `eid` that writes the resource, or can.
    pub fn previous_write(&self, resource: ResourceId, eid: Eid) -> Option<Use> {
        let uses = self.uses(resource);
        uses[..uses.partition_point(|it| it.eid < eid)].iter().rfind(|it| it.role.is_write()).copied()
    }

    /// Where the list stops, in a frame with more than 16 million uses.
    pub fn cut_after(&self) -> Option<Eid> {
        self.cut_after
    }
}

impl States {
    /// What one event reads and writes, each pair once.
    pub fn uses(&mut self, capture: &Capture, frame: &Frame, eid: Eid, is_used: IsUsed) -> Vec<(ResourceId, Role)> {
        let contents = self.contents.clone();
        let (Some(event), Some(tracker)) = (frame.event(eid), self.seek(capture, frame, eid)) else {
            return Vec::new();
        };
        let action = frame.action(eid);
        let named = |role| {
            tracker.touched(capture, event.chunk).unwrap_or_else(|| named(&contents, capture, event.chunk, role))
        };
        let mut uses = match action.map(|action| (action.kind, action.work)) {
            Some((kind @ (Kind::Draw | Kind::Dispatch), work)) => {
                let is_indexed = !matches!(work, Work::Draw(draw) if !draw.is_indexed);
                let mut uses = bound(&tracker.state(capture, kind == Kind::Dispatch), is_indexed, is_used);
                if capture.api().chunk_name(capture.chunk_ids()[event.chunk as usize]).contains("Indirect") {
                    uses.extend(named(Role::Arguments));
                }
                uses
            }
            Some((Kind::Clear, _)) => named(Role::Clear),
            Some((Kind::Copy | Kind::Other, _)) => named(Role::CopyDestination),
            Some((Kind::Present, _)) => named(Role::Present),
            _ if event.part != Part::Call => Vec::new(),
            _ if is_upload(capture, event.chunk) => named(Role::Upload),
            _ => tracker.touched(capture, event.chunk).unwrap_or_default(),
        };
        uses.retain(|(resource, _)| !resource.is_null());
        uses.sort_unstable();
        uses.dedup();
        uses
    }
}

fn bound(state: &State, is_indexed: bool, is_used: IsUsed) -> Vec<(ResourceId, Role)> {
    let shaders = state.shaders.iter().flat_map(|shader| [shader.resource, shader.program]);
    let mut uses: Vec<_> = shaders.chain(state.pipeline.map(|(id, _)| id)).map(|id| (id, Role::Runs)).collect();
    uses.extend(state.index_buffer.filter(|_| is_indexed).map(|indices| (indices.buffer, Role::Indices)));
    uses.extend(state.vertex_buffers.iter().map(|vertices| (vertices.buffer, Role::Vertices)));
    uses.extend(state.stream_outputs.iter().map(|(view, _)| (view.resource, Role::StreamOutput)));
    for binding in state.bindings.iter().filter(|binding| is_used(state, binding)) {
        let role = match binding.class {
            Class::PushConstants | Class::Constants => Role::Constants,
            Class::Resource | Class::Sampler => Role::ShaderRead,
            Class::Storage | Class::Image | Class::Counter => Role::ShaderWrite,
        };
        uses.push((binding.view.resource, role));
        uses.extend(binding.sampler.as_ref().map(|sampler| (sampler.id, Role::Sampler)));
    }
    let is_on = |setting| state.settings.is_on(setting, 0);
    let is_masked = |index: u32| state.settings.get(Setting::WriteMask, index as u8) == Some(Value::Channels(0));
    let writes_depth = is_on(Setting::DepthTest) && is_on(Setting::DepthWrite) || is_on(Setting::StencilTest);
    for target in state.targets.iter().filter(|_| !is_on(Setting::Discard)) {
        let role = match target.attachment {
            Attachment::Colour(index) if !is_masked(index) => Role::ColourTarget,
            Attachment::Depth | Attachment::Stencil if writes_depth => Role::DepthTarget,
            Attachment::Depth if is_on(Setting::DepthTest) => Role::DepthTest,
            _ => continue,
        };
        uses.push((target.view.resource, role));
    }
    uses
}

/// The resources that a call's fields name. Every API names those that a copy reads alike, and the rest get `role`.
fn named(contents: &Contents, capture: &Capture, chunk: u32, role: Role) -> Vec<(ResourceId, Role)> {
    let mut fields = Operands::default();
    // What was read before a fault still counts.
    let _ = capture.chunk(chunk).walk(&mut fields);
    let role = |is_source| if is_source { Role::CopySource } else { role };
    fields.resources.into_iter().map(|(id, is_source)| (contents.resolve(id), role(is_source))).collect()
}

#[derive(Default)]
struct Operands {
    /// How many of the open structures are a source.
    in_source: usize,
    resources: Vec<(ResourceId, bool)>,
    bytes: u64,
}

fn is_source(field: &Field) -> bool {
    ["src", "pSrc", "read"].iter().any(|prefix| field.name.starts_with(prefix))
}

impl Visitor for Operands {
    fn value(&mut self, field: &Field, value: fields::Value, _: Range<u64>) {
        const BYSTANDERS: [&str; 10] = [
            "device",
            "queue",
            "commandBuffer",
            "Context",
            "pCommandList",
            "pCommandSignature",
            "heap",
            "queryPool",
            "pQueryHeap",
            "",
        ];
        match value {
            fields::Value::Resource(id) if !BYSTANDERS.contains(&field.name) => {
                self.resources.push((id, self.in_source > 0 || is_source(field)));
            }
            fields::Value::Bytes(blob) => self.bytes += blob.size,
            _ => {}
        }
    }

    fn enter(&mut self, field: &Field, _: Shape) -> bool {
        self.in_source += usize::from(is_source(field));
        true
    }

    fn leave(&mut self, field: &Field, _: Shape, _: Range<u64>) {
        self.in_source -= usize::from(is_source(field));
    }
}

/// How many bytes the CPU writes to a buffer or texture in this chunk, if it is such a call.
pub fn upload_size(capture: &Capture, chunk: u32) -> Option<u64> {
    let mut fields = Operands::default();
    is_upload(capture, chunk).then(|| capture.chunk(chunk).walk(&mut fields))?.ok()?;
    Some(fields.bytes)
}

fn is_upload(capture: &Capture, chunk: u32) -> bool {
    let id = capture.chunk_ids()[chunk as usize];
    match capture.api() {
        Api::Gl => {
            use gl::Layout::*;
            gl::Layout::of(id).is_some_and(|layout| {
                matches!(
                    layout,
                    GlNamedBufferDataEXT
                        | GlNamedBufferStorageEXT
                        | GlNamedBufferSubDataEXT
                        | GlUnmapNamedBufferEXT
                        | GlFlushMappedNamedBufferRangeEXT
                        | GlTextureImage1DEXT
                        | GlTextureImage2DEXT
                        | GlTextureImage3DEXT
                        | GlTextureSubImage1DEXT
                        | GlTextureSubImage2DEXT
                        | GlTextureSubImage3DEXT
                        | GlCompressedTextureImage1DEXT
                        | GlCompressedTextureImage2DEXT
                        | GlCompressedTextureImage3DEXT
                        | GlCompressedTextureSubImage1DEXT
                        | GlCompressedTextureSubImage2DEXT
                        | GlCompressedTextureSubImage3DEXT
                        | WglDXLockObjectsNV
                )
            })
        }
        Api::Vulkan => {
            use vulkan::Layout::*;
            matches!(
                vulkan::Layout::of(id),
                Some(
                    VkUnmapMemory
                        | VkUnmapMemory2
                        | VkFlushMappedMemoryRanges
                        | VkCmdUpdateBuffer
                        | VkCopyMemoryToImage
                )
            )
        }
        Api::D3d11 => matches!(d3d11::Layout::of(id), Some(d3d11::Layout::UpdateSubresource | d3d11::Layout::Unmap)),
        Api::D3d12 => {
            matches!(d3d12::Layout::of(id), Some(d3d12::Layout::MapDataWrite | d3d12::Layout::WriteToSubresource))
        }
        Api::Metal | Api::Other => false,
    }
}
