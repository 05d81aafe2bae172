//! A shader that follows captured device addresses, run on buffers that have other ones.
//!
//! Soundness: every object is made here with constant sizes, and is kept until its one submission has run.

use std::rc::Rc;

use ash::vk::{self, BufferUsageFlags as Usage, ShaderStageFlags as Stages};
use rdc_replay::Result;
use rdc_shader::spirv::{Module, addresses};

use super::{driver::Fake, open_bare_device};
use crate::{
    contents::copies::fetch,
    driver::{Gpu, Location, Need, OrFault, Owned, ResourceClass, memory},
    objects::addresses::{AddressTable, Row, address_of},
};

const LIST_BYTES: u64 = 64;

#[test]
fn a_list_is_followed_through_the_table() -> Result<()> {
    let (loader, _verdict) = Fake::default().install();
    let gpu = open_bare_device(loader, &[Need::Feature("bufferDeviceAddress")])?;
    let buffer = memory::transfer_buffer(&gpu, LIST_BYTES, Usage::SHADER_DEVICE_ADDRESS)?;
    let needs = unsafe { gpu.get_buffer_memory_requirements(*buffer) };
    let place = gpu.place(needs, vk::MemoryPropertyFlags::empty(), ResourceClass::AddressedBuffer)?;
    unsafe { gpu.bind_buffer_memory(*buffer, place.memory, place.offset) }.or_fault()?;

    // Three captured buffers, of which the last holds its node 16 bytes in, past another buffer that overlaps it.
    let [a, b, c] = [0xe0_0002_0000, 0xe0_0000_0000, 0xe0_0001_0000_u64];
    let live = unsafe { address_of(&gpu, *buffer) };
    let rows = vec![
        Row { captured: a, size: 16, live },
        Row { captured: b, size: 16, live: live + 16 },
        Row { captured: c, size: 32, live: live + 32 },
        Row { captured: c + 8, size: 8, live: live + 40 },
    ];
    let uploaded = AddressTable::upload(&gpu, rows)?;
    let nodes = [b, 1, c + 16, 20, 0, 0, a + 16, 300];

    let module = Module::parse(include_bytes!("list.spv")).unwrap();
    assert!(addresses::writes(module));
    let shader = Shader::new(&gpu, &addresses::translate(module, uploaded.table).unwrap())?;
    let bytes = fetch(&gpu, LIST_BYTES, &|commands, host| unsafe {
        let handle = commands.handle();
        gpu.cmd_update_buffer(handle, *buffer, 0, nodes.map(u64::to_le_bytes).as_flattened());
        commands.full_barrier();
        gpu.cmd_bind_pipeline(handle, vk::PipelineBindPoint::COMPUTE, *shader.pipeline);
        gpu.cmd_push_constants(handle, *shader.layout, Stages::COMPUTE, 0, &a.to_le_bytes());
        gpu.cmd_dispatch(handle, 1, 1, 1);
        commands.full_barrier();
        commands.copy(Location::start_of(*buffer), host, LIST_BYTES);
    })?;
    assert_eq!(bytes, [b, 1, c + 16, 21, 0, 0, a + 16, 321].map(u64::to_le_bytes).as_flattened());
    Ok(())
}

/// A compute shader that is given one address.
struct Shader {
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
}

impl Shader {
    fn new(gpu: &Rc<Gpu>, words: &[u32]) -> Result<Self> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        let module = unsafe { Owned::new(gpu, gpu.create_shader_module(&info, None)) }?;
        let constants = [vk::PushConstantRange::default().stage_flags(Stages::COMPUTE).size(8)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants);
        let layout = unsafe { Owned::new(gpu, gpu.create_pipeline_layout(&info, None)) }?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(Stages::COMPUTE).module(*module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
        let made = unsafe { gpu.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }.unwrap();
        let pipeline = unsafe { Owned::new(gpu, Ok(made[0])) }?;
        Ok(Self { pipeline, layout })
    }
}
