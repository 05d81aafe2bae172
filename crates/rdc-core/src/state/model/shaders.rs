//! The programmable stages, and the code that each runs.

use alloc::{collections::BTreeMap, rc::Rc};

use serde::{Deserialize, Serialize, Serializer};

use super::{Link, Origin, Rebindings};
use crate::{Api, ResourceId};

/// A programmable stage of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
}

impl Stage {
    /// In an API's own terms.
    pub fn name_in(self, api: Api) -> &'static str {
        match (api, self) {
            (Api::D3d11 | Api::D3d12, Self::TessControl) => "Hull",
            (Api::D3d11 | Api::D3d12, Self::TessEvaluation) => "Domain",
            (Api::D3d11 | Api::D3d12, Self::Task) => "Amplification",
            (Api::D3d11 | Api::D3d12, Self::Fragment) => "Pixel",
            _ => self.name(),
        }
    }

    /// As people write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "Vertex",
            Self::TessControl => "Tessellation control",
            Self::TessEvaluation => "Tessellation evaluation",
            Self::Geometry => "Geometry",
            Self::Task => "Task",
            Self::Mesh => "Mesh",
            Self::Fragment => "Fragment",
            Self::Compute => "Compute",
        }
    }
}

/// A set of stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "alloc::vec::Vec<Stage>"))]
pub struct Stages(u8);

impl Stages {
    /// Every stage.
    pub const ALL: Self = Self(u8::MAX);

    /// Whether a stage is among them.
    pub fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u8 != 0
    }
}

impl Serialize for Stages {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use Stage::*;
        let all = [Vertex, TessControl, TessEvaluation, Geometry, Task, Mesh, Fragment, Compute];
        serializer.collect_seq(all.into_iter().filter(|&stage| self.contains(stage)))
    }
}

impl FromIterator<Stage> for Stages {
    fn from_iter<I: IntoIterator<Item = Stage>>(stages: I) -> Self {
        Self(stages.into_iter().fold(0, |bits, stage| bits | 1 << stage as u8))
    }
}

/// The code that a stage runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Shader {
    /// The one that runs it.
    pub stage: Stage,
    /// The shader or module. For code that is part of a pipeline or of a separable program, that object.
    pub resource: ResourceId,
    /// On GL, the program that it is linked into.
    pub program: ResourceId,
    /// On GL, the chunk with the code that the shader had when that program was linked.
    pub code_chunk: Option<u32>,
    /// On GL, the link of `program` that made it.
    #[serde(skip)]
    pub link: Option<Rc<Link>>,
    /// On GL, what calls have moved from the units and bindings that the code states.
    pub rebindings: Rc<Rebindings>,
    /// Where the API names one.
    pub entry_point: Option<Rc<str>>,
    /// The bits of each specialisation constant that is set, by ID.
    pub specialisation: Rc<BTreeMap<u32, u64>>,
    /// On GL, the subroutine index at each subroutine uniform's location. Empty where the driver has chosen, or
    /// the capture does not say.
    pub subroutines: Rc<[u32]>,
    /// On D3D11, the class instances that fill the shader's interfaces.
    pub class_instances: Rc<[ResourceId]>,
    /// A D3D11 geometry shader that was made from an earlier stage's code, to record what that gives. It does not run.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub only_records: bool,
    /// The call that bound it.
    pub origin: Origin,
}

impl Shader {
    pub(crate) fn new(stage: Stage, resource: ResourceId, origin: Origin) -> Self {
        Self {
            stage,
            resource,
            program: ResourceId::NULL,
            code_chunk: None,
            link: None,
            rebindings: Rc::default(),
            entry_point: None,
            specialisation: Rc::default(),
            subroutines: Rc::default(),
            class_instances: Rc::default(),
            only_records: false,
            origin,
        }
    }
}
