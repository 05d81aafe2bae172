//! A shader that follows captured device addresses, run on buffers that have other ones.

use std::io::Cursor;

use ash::vk::{self, BufferUsageFlags as Usage, ShaderStageFlags as Stages};

use super::driver::Fake;
use crate::{
    barriers::Scope,
    device::{Gpu, Instance},
    memory::Tenant,
    objects::Definitions,
    pointers,
};

#[test]
fn a_list_is_followed_through_the_table() -> anyhow::Result<()> {
    let (loader, _verdict) = Fake { enables_addresses: true, ..Fake::default() }.install();
    let gpu = Gpu::open(Instance::new(loader, vk::API_VERSION_1_2)?, None, &Definitions::default())?;
    let buffer = gpu.transfer_buffer(64, Usage::SHADER_DEVICE_ADDRESS)?;
    let needs = unsafe { gpu.get_buffer_memory_requirements(*buffer) };
    let (memory, offset) = gpu.place(needs, Default::default(), Tenant::AddressedBuffer)?;
    unsafe { gpu.bind_buffer_memory(*buffer, memory, offset) }?;

    // Three captured buffers, of which the last holds its node 16 bytes in, past another buffer that overlaps it.
    let ([a, b, c], live) = ([0xe0_0002_0000, 0xe0_0000_0000, 0xe0_0001_0000_u64], gpu.address_of(*buffer));
    let rows = vec![[a, 16, live], [b, 16, live + 16], [c, 32, live + 32], [c + 8, 8, live + 40]];
    let (table, _owner) = gpu.address_table(rows)?;
    let nodes = [b, 1, c + 16, 20, 0, 0, a + 16, 300];

    let words = ash::util::read_spv(&mut Cursor::new(include_bytes!("list.spv")))?;
    assert!(pointers::writes(&words)?);
    let words = pointers::translate(&words, table)?;
    let bytes = unsafe {
        let module = gpu.own(gpu.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None))?;
        let constants = [vk::PushConstantRange::default().stage_flags(Stages::COMPUTE).size(8)];
        let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants);
        let layout = gpu.own(gpu.create_pipeline_layout(&layout, None))?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(Stages::COMPUTE).module(*module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
        let pipeline =
            gpu.own(Ok(gpu.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0]))?;
        gpu.fetch(64, |commands, host| {
            gpu.cmd_update_buffer(commands, *buffer, 0, nodes.map(u64::to_le_bytes).as_flattened());
            gpu.barrier(commands, Scope::EVERYTHING);
            gpu.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, *pipeline);
            gpu.cmd_push_constants(commands, *layout, Stages::COMPUTE, 0, &a.to_le_bytes());
            gpu.cmd_dispatch(commands, 1, 1, 1);
            gpu.barrier(commands, Scope::EVERYTHING);
            gpu.copy(commands, (*buffer, 0), (host, 0), 64);
        })?
    };
    assert_eq!(bytes, [b, 1, c + 16, 21, 0, 0, a + 16, 321].map(u64::to_le_bytes).as_flattened());
    Ok(())
}
