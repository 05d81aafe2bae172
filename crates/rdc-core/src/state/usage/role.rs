//! The ways in which an event can use a resource.

use serde::{Deserialize, Serialize};

/// How an event uses a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    /// A barrier or a transition names it.
    Barrier,
    /// Its contents become undefined.
    Discard,
    /// The buffer or query that decides whether work runs.
    Condition,
    /// The count from which transform feedback resumes.
    CounterRead,
    /// The count of transform feedback, of stream output, or of an unordered access view.
    CounterWrite,
    /// GL's pixel pack buffer. A capture records the binding, and none of the reads of pixels that fill it.
    PixelPack,
    /// A shading rate image, or a fragment density map.
    ShadingRate,
}

impl Role {
    /// Whether it may change the contents.
    pub fn is_write(self) -> bool {
        match self {
            Self::ShaderWrite
            | Self::StreamOutput
            | Self::ColourTarget
            | Self::DepthTarget
            | Self::Clear
            | Self::CopyDestination
            | Self::Upload
            | Self::Discard
            | Self::CounterWrite
            | Self::PixelPack => true,
            Self::Runs
            | Self::Indices
            | Self::Vertices
            | Self::Arguments
            | Self::Constants
            | Self::ShaderRead
            | Self::Sampler
            | Self::DepthTest
            | Self::CopySource
            | Self::Present
            | Self::Barrier
            | Self::Condition
            | Self::CounterRead
            | Self::ShadingRate => false,
        }
    }

    /// "read" or "write". A barrier is neither, and has no name.
    pub fn access_name(self) -> &'static str {
        match self {
            Self::Barrier => "",
            _ if self.is_write() => "write",
            _ => "read",
        }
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
            Self::Barrier => "barrier",
            Self::Discard => "discard",
            Self::Condition => "condition",
            Self::CounterRead => "counter read",
            Self::CounterWrite => "counter write",
            Self::PixelPack => "pixel pack buffer",
            Self::ShadingRate => "shading rate",
        }
    }
}
