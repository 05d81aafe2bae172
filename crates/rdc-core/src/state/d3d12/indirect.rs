//! The bindings that the commands of `ExecuteIndirect` change.

use alloc::{collections::BTreeMap, rc::Rc, sync::Arc, vec::Vec};

use super::{D3d12, list::List, root::Value, signatures::ROOT_WORDS};
use crate::{
    ResourceId,
    api::d3d12::{
        Call, D3D12_COMMAND_SIGNATURE_DESC, D3D12_INDIRECT_ARGUMENT_DESC, D3D12_INDIRECT_ARGUMENT_TYPE as Type,
        DXGI_FORMAT,
    },
    frame,
    state::{Origin, View, d3d::container::words},
};

pub struct CommandSignature {
    stride: u32,
    /// The root arguments that it changes are those for compute.
    is_compute: bool,
    /// Those that set state.
    arguments: Vec<Argument>,
}

struct Argument {
    /// In a command, in bytes.
    offset: u64,
    description: D3D12_INDIRECT_ARGUMENT_DESC,
}

impl CommandSignature {
    pub fn new(it: &D3D12_COMMAND_SIGNATURE_DESC) -> Self {
        let layout = frame::d3d12::signature(it);
        let setters = layout.iter().zip(&it.p_argument_descs).filter(|((_, command), _)| command.is_none());
        let arguments = setters.map(|(&(offset, _), it)| Argument { offset, description: it.clone() }).collect();
        let is_compute = matches!(
            it.p_argument_descs.last().map(|it| it.type_),
            Some(Type::D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH | Type::D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_RAYS)
        );
        Self { stride: it.byte_stride, is_compute, arguments }
    }

    /// Sets what `argument` describes from its `bytes`. `None` if they do not tell.
    fn set(
        &self,
        argument: &D3D12_INDIRECT_ARGUMENT_DESC,
        bytes: &[u8],
        addresses: &Addresses,
        list: &mut List,
        origin: Origin,
    ) -> Option<()> {
        let buffer = || Some(addresses.locate(u64::from_le_bytes(*bytes.first_chunk()?)));
        match argument.type_ {
            Type::D3D12_INDIRECT_ARGUMENT_TYPE_VERTEX_BUFFER_VIEW => {
                let [size, stride] = words(bytes, 8)?;
                list.set_vertices(argument.slot, View { size: Some(size.into()), ..buffer()? }, stride, origin);
            }
            Type::D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW => {
                let [size, format] = words(bytes, 8)?;
                list.set_indices(View { size: Some(size.into()), ..buffer()? }, DXGI_FORMAT(format), origin);
            }
            Type::D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT => {
                let constants = bytes.as_chunks().0.get(..argument.constants.min(ROOT_WORDS) as usize)?;
                let constants: Vec<_> = constants.iter().copied().map(u32::from_le_bytes).collect();
                list.root(self.is_compute).set_constants(
                    argument.parameter,
                    argument.first_constant,
                    &constants,
                    origin,
                );
            }
            Type::D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT_BUFFER_VIEW
            | Type::D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW
            | Type::D3D12_INDIRECT_ARGUMENT_TYPE_UNORDERED_ACCESS_VIEW => {
                list.root(self.is_compute).set(argument.parameter, Value::Buffer(buffer()?), origin);
            }
            // RenderDoc does not store which constant an incrementing argument sets.
            _ => return None,
        }
        Some(())
    }
}

/// An `ExecuteIndirect` that is under way.
#[derive(Clone)]
pub struct Execution {
    signature: Rc<CommandSignature>,
    /// Empty where only the GPU knows them.
    pub commands: Arc<[u8]>,
    /// Each argument that sets state is an event. So many have passed.
    passed: usize,
    pub has_unknown_arguments: bool,
}

impl Execution {
    pub fn new(signature: &Rc<CommandSignature>) -> Self {
        Self { signature: signature.clone(), commands: Arc::default(), passed: 0, has_unknown_arguments: false }
    }

    pub fn is_compute(&self) -> bool {
        self.signature.is_compute
    }

    pub fn apply_next(&mut self, command: u32, addresses: &Addresses, list: &mut List, origin: Origin) {
        let signature = &self.signature;
        let Some(next) = self.passed.checked_rem(signature.arguments.len()) else { return };
        let Argument { offset, description } = &signature.arguments[next];
        let start = usize::try_from(u64::from(command) * u64::from(signature.stride) + offset);
        let bytes = start.ok().and_then(|start| self.commands.get(start..));
        let applied = bytes.and_then(|bytes| signature.set(description, bytes, addresses, list, origin));
        self.has_unknown_arguments |= applied.is_none();
        self.passed += 1;
    }
}

impl D3d12 {
    /// The runtime leaves null buffers and zero constants wherever the commands could have set something.
    pub(super) fn end_execution(&mut self, origin: Origin) {
        const ZEROS: [u8; 4 * ROOT_WORDS as usize] = [0; _];
        let Some(Execution { signature, .. }) = self.execution.take() else { return };
        for argument in &signature.arguments {
            signature.set(&argument.description, &ZEROS, &self.fixed.addresses, &mut self.list, origin);
        }
    }
}

/// Where the buffers were on the capturing GPU, by their first address. One that lies inside another is left out.
#[derive(Default)]
pub struct Addresses(BTreeMap<u64, Extent>);

#[derive(Clone, Copy)]
struct Extent {
    buffer: ResourceId,
    end: u64,
}

impl Addresses {
    pub fn add(&mut self, call: &Call) {
        macro_rules! creations {
            ($($layout:ident)*) => {
                match call {
                    $(Call::$layout(c) => self.insert(c.p_resource, c.gpu_address, c.p_desc.width),)*
                    _ => {}
                }
            };
        }
        creations! {
            CreateCommittedResource CreateCommittedResource1 CreateCommittedResource2 CreateCommittedResource3
            CreatePlacedResource CreatePlacedResource1 CreatePlacedResource2
            CreateReservedResource CreateReservedResource1 CreateReservedResource2
        }
    }

    fn insert(&mut self, buffer: ResourceId, start: u64, size: u64) {
        let end = start.saturating_add(size);
        // A texture has no address.
        if start == 0 || self.0.range(..=start).next_back().is_some_and(|(_, earlier)| earlier.end >= end) {
            return;
        }
        while let Some((&inner, _)) = self.0.range(start..).next().filter(|(_, later)| later.end <= end) {
            self.0.remove(&inner);
        }
        self.0.insert(start, Extent { buffer, end });
    }

    /// The rest of the buffer from `address`, or a null view if no buffer is there.
    fn locate(&self, address: u64) -> View {
        let around = self.0.range(..=address).next_back().filter(|(_, extent)| address < extent.end);
        around.map_or_else(View::default, |(start, extent)| View::range(extent.buffer, address - start, 0))
    }
}
