//! When the spans of a run were on the GPU, for counters that are sampled over time.

use std::{
    ffi::c_void,
    rc::Rc,
    time::{Duration, Instant},
};

use ash::vk::Handle;
use rdc_hardware::{Adapter, Api, Vendor, VulkanHandles};
use rdc_replay::{
    Edge, Result, Span,
    counters::sampled::{Sampler, Stamps},
    fault,
};

use super::{clock::Moment, queries::Queries};
use crate::{
    commands::{Place, Player, Probe},
    driver::{CommandBuffer, Gpu},
};

/// # Safety
/// They must be dropped before the device.
pub unsafe fn samplers(gpu: &Gpu) -> Vec<Rc<dyn Sampler>> {
    let adapter = Adapter {
        name: gpu.description.name.clone(),
        vendor: Vendor::of_pci_id(gpu.properties.vendor_id),
        device_id: Some(gpu.properties.device_id),
        api: Api::Vulkan(handles(gpu)),
    };
    unsafe { rdc_hardware::samplers(&adapter) }
}

pub fn handles(gpu: &Gpu) -> VulkanHandles {
    VulkanHandles {
        instance: gpu.instance.handle().as_raw() as *mut c_void,
        physical_device: gpu.physical.as_raw() as *mut c_void,
        device: gpu.handle().as_raw() as *mut c_void,
        get_instance_proc_addr: gpu.instance.entry.static_fn().get_instance_proc_addr as *mut c_void,
        get_device_proc_addr: gpu.instance.fp_v1_0().get_device_proc_addr as *mut c_void,
    }
}

pub fn stamp(player: &mut Player, spans: &[Span], ready: &mut dyn FnMut() -> Result<()>) -> Result<Stamps> {
    let gpu = player.gpu().clone();
    let mut stamper = Stamper { queries: Queries::timestamps(&gpu), places: vec![[None; 2]; spans.len()] };
    player.rewind()?;
    let frame = player.record_measured(&mut stamper, spans)?;
    let reset = CommandBuffer::begin(&gpu)?;
    stamper.queries.record_reset(&reset);
    reset.run()?;
    let epoch = Instant::now();
    let origin = Moment::now(&gpu, epoch)?.ok_or_else(|| fault!(Driver, "the driver gave no timestamp"))?;
    ready()?;
    frame.commands.run()?;

    let times = stamper.queries.results()?;
    let seconds =
        |place: Option<usize>| Some(origin.at(&gpu, times[place?]?).seconds_after_epoch - origin.seconds_after_epoch);
    Ok(Stamps {
        spans: stamper.places.iter().map(|&[start, end]| Some([seconds(start)?, seconds(end)?])).collect(),
        origin_timestamp: origin.nanoseconds(&gpu),
        origin: epoch + Duration::from_secs_f64(origin.seconds_after_epoch),
        uncertainty: origin.uncertainty,
    })
}

struct Stamper {
    queries: Queries,
    /// By span: the places of its two timestamps among the results.
    places: Vec<[Option<usize>; 2]>,
}

impl Probe for Stamper {
    /// A start at the top of the pipe would take in the end of the work before it, and its counts.
    fn edge(&mut self, place: Place, span: usize, edge: Edge) -> Result<()> {
        self.places[span][usize::from(edge == Edge::End)] = Some(self.queries.write_timestamp(place, Edge::End)?);
        Ok(())
    }
}
