//! Arrays of descriptors that are too long to list, and are read as they are needed.

use alloc::{boxed::Box, rc::Rc};
use core::{
    fmt,
    ops::Range,
    panic::{RefUnwindSafe, UnwindSafe},
};

use serde::Serialize;

use super::{Binding, Class, Stages, State};
use crate::{Capture, Finding, ResourceId};

/// A [`State`] lists so many of an array's descriptors that hold something. The rest are a [`DescriptorArray`].
pub const LISTED_DESCRIPTORS: usize = 256;

/// The elements of an array that hold something, in order.
pub type Elements<'a> = Box<dyn Iterator<Item = Result<Binding, Finding>> + 'a>;

/// One API's way to read an array. It keeps the descriptors as they were at the state's event.
pub(crate) trait Descriptors {
    fn elements<'a>(&'a self, capture: &'a Capture, range: Range<u32>) -> Elements<'a>;
}

/// Elements of a Vulkan binding, of a range in a D3D12 table, or of a whole D3D12 heap.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DescriptorArray {
    /// `None` where each descriptor says its own: in a heap that shaders index directly, or a mutable binding.
    pub class: Option<Class>,
    /// The stages that can see it.
    pub stages: Stages,
    /// The descriptor set or register space. A heap that shaders index directly has [`Self::HEAP`].
    pub space: u32,
    /// The binding. On D3D12, the register of element 0: each element has the next.
    pub slot: u32,
    /// Those that [`State::bindings`] does not list.
    pub elements: Range<u32>,
    /// Two arrays with the same version and `elements` hold the same descriptors.
    pub version: ArrayVersion,
    #[serde(skip)]
    pub(crate) descriptors: Rc<dyn Descriptors>,
}

/// Identifies the contents of a [`DescriptorArray`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ArrayVersion {
    /// The descriptor set or heap.
    pub owner: ResourceId,
    /// The binding in the set, or the place of element 0 in the heap.
    pub start: u32,
    /// The chunk that last changed those descriptors.
    pub written_by: u32,
}

impl DescriptorArray {
    /// The `space` of a heap that shaders index directly. D3D12 reserves it, so no shader declares it.
    pub const HEAP: u32 = u32::MAX;

    /// The elements in `range` that hold something.
    pub fn read<'a>(&'a self, capture: &'a Capture, range: Range<u32>) -> Elements<'a> {
        let end = range.end.min(self.elements.end);
        let start = range.start.max(self.elements.start).min(end);
        self.descriptors.elements(capture, start..end)
    }

    /// The index of one of its elements. Vulkan counts them in `element`, and D3D12 in `slot`.
    pub fn index_of(&self, binding: &Binding) -> u32 {
        binding.slot.saturating_sub(self.slot).saturating_add(binding.element)
    }
}

// Reading changes only a cache of whole descriptors, so a panic leaves nothing half done.
impl UnwindSafe for DescriptorArray {}
impl RefUnwindSafe for DescriptorArray {}

impl fmt::Debug for DescriptorArray {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "elements {:?} of {:?}", self.elements, self.version)
    }
}

impl State {
    /// Every binding: those that are listed, and then the elements of the arrays.
    pub fn all_bindings<'a>(&'a self, capture: &'a Capture) -> impl Iterator<Item = Result<Binding, Finding>> {
        let unlisted = self.arrays.iter().flat_map(|array| array.read(capture, array.elements.clone()));
        self.bindings.iter().cloned().map(Ok).chain(unlisted)
    }
}
