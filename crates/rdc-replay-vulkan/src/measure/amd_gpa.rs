//! AMD's derived counters, through GPUPerfAPI.

use ash::vk::Handle;
use rdc_hardware::{
    Api, Vendor,
    amd_gpa::{GpuPerfApi, Pass},
};
use rdc_replay::{Edge, Reading, Result, Run};

use super::stamps::handles;
use crate::{
    commands::{Place, Player, Probe},
    driver::{CommandBuffer, Gpu},
};

/// # Safety
/// It must be dropped before the device.
pub unsafe fn open(gpu: &Gpu) -> GpuPerfApi {
    let vendor = Vendor::of_pci_id(gpu.properties.vendor_id);
    unsafe { GpuPerfApi::open(vendor, &gpu.description.driver, Api::Vulkan(handles(gpu))) }
}

/// The frame is recorded for each pass, as the library puts other commands in each.
pub fn measure(
    gpa: &GpuPerfApi,
    player: &mut Player,
    run: &Run,
    at_edge: &mut dyn FnMut(usize, Edge),
) -> Result<Vec<Reading>> {
    player.save_query_results()?;
    gpa.measure(&run.group.keys, &mut |pass| {
        player.objects.journal().check_cancelled()?;
        player.rewind()?;
        player.record_measured(&mut Meter { pass, at_edge }, run.spans)?.commands.run()
    })
}

struct Meter<'a> {
    pass: &'a mut Pass,
    at_edge: &'a mut dyn FnMut(usize, Edge),
}

impl Probe for Meter<'_> {
    fn begin_frame(&mut self, commands: &CommandBuffer) -> Result<()> {
        // SAFETY: it is a primary command buffer, and `end_frame` comes before it ends.
        unsafe { self.pass.begin(commands.handle().as_raw() as _) }
    }

    fn edge(&mut self, _place: Place, span: usize, edge: Edge) -> Result<()> {
        (self.at_edge)(span, edge);
        self.pass.edge(span, edge)
    }

    fn end_frame(&mut self) -> Result<()> {
        self.pass.end()
    }

    fn is_exclusive(&self) -> bool {
        true
    }
}
