//! The objects that commands name. They never change once they are created.

use alloc::{collections::BTreeMap, rc::Rc};

use super::{
    bundles::Bundles,
    descriptors::DescriptorCache,
    heaps::Heap,
    indirect::{Addresses, CommandSignature},
    pipelines::Pipeline,
    saved,
    signatures::Signature,
};
use crate::{
    Capture, Chunk, Finding, ResourceId,
    api::d3d12::{Call, D3D12_DESCRIPTOR_HEAP_TYPE},
    contents::{Contents, saves_descriptors},
    state::{Faults, Objects, Origin},
};

pub struct Fixed {
    pub contents: Rc<Contents>,
    pub pipelines: BTreeMap<ResourceId, Pipeline>,
    pub root_signatures: BTreeMap<ResourceId, Signature>,
    pub command_signatures: BTreeMap<ResourceId, Rc<CommandSignature>>,
    pub addresses: Addresses,
    pub bundles: Bundles,
    pub descriptors: Rc<DescriptorCache>,
}

impl Fixed {
    /// Reads the calls before the frame, and leaves `heaps` as they are when it begins.
    pub fn new(capture: &Capture, contents: Rc<Contents>, heaps: &mut Objects<Heap>, faults: &mut Faults) -> Self {
        let mut fixed = Self {
            descriptors: Rc::new(DescriptorCache::new(contents.clone())),
            contents,
            pipelines: BTreeMap::new(),
            root_signatures: BTreeMap::new(),
            command_signatures: BTreeMap::new(),
            addresses: Addresses::default(),
            bundles: Bundles::scan(capture, faults),
        };
        for index in 0..capture.frame_chunks().start {
            let chunk = capture.chunk(index);
            let outcome =
                if saves_descriptors(&chunk) { saved::restore(&chunk, heaps) } else { fixed.create(&chunk, heaps) };
            faults.note(Origin { eid: 0, chunk: index }, outcome);
        }
        fixed
    }

    fn create(&mut self, chunk: &Chunk, heaps: &mut Objects<Heap>) -> Result<(), Finding> {
        match Call::read(chunk)? {
            Call::CreateDescriptorHeap(c) => {
                let description = &c.p_descriptor_heap_desc;
                let heap = heaps.edit(c.p_heap);
                heap.size = Some(description.num_descriptors);
                heap.holds_samplers =
                    description.type_ == D3D12_DESCRIPTOR_HEAP_TYPE::D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER;
            }
            Call::CreateRootSignature(c) => {
                let signature = Signature::read(chunk, c.p_blob_with_root_signature)?;
                self.root_signatures.insert(c.p_root_signature, signature);
            }
            Call::CreateRootSignatureFromSubobjectInLibrary(c) => {
                let signature = Signature::in_library(chunk, c.p_library_blob, &c.subobject_name)?;
                self.root_signatures.insert(c.p_root_signature, signature);
            }
            Call::CreateCommandSignature(c) => {
                self.command_signatures.insert(c.p_command_signature, Rc::new(CommandSignature::new(&c.p_desc)));
            }
            Call::CreateComputePipelineState(c) => {
                self.pipelines.insert(c.p_pipeline_state, Pipeline::compute(&c.p_desc, chunk));
            }
            Call::CreateGraphicsPipelineState(c) => {
                self.pipelines.insert(c.p_pipeline_state, Pipeline::graphics(&c.p_desc, chunk));
            }
            Call::CreatePipelineState(c) => {
                self.pipelines.insert(c.p_pipeline_state, Pipeline::stream(&c.p_desc, chunk));
            }
            call => self.addresses.add(&call),
        }
        Ok(())
    }
}
