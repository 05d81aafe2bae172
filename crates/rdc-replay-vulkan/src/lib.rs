//! The Vulkan back end.
//!
//! ```text
//! objects::Definitions -> device -> objects -> plan -> restore -> record -> readback | counters | performance
//! ```
//!
//! Before the driver sees a call, [`plan`] has resolved its objects and checked its sizes, offsets and indices against
//! them and against the device's limits. What a shader does with them is left to robust buffer access.

#![allow(unsafe_code)]

mod addresses;
mod barriers;
mod bindings;
mod buffers;
mod counters;
mod coverage;
mod descriptors;
mod device;
mod draws;
mod fault;
mod features;
mod formats;
mod images;
mod lower;
mod memory;
mod multisample;
mod objects;
mod passes;
mod performance;
mod pipelines;
mod plan;
mod pointers;
mod queries;
mod queues;
mod readback;
mod record;
mod render_pass;
mod restore;
mod set_layouts;
mod sets;
mod shaders;
mod spirv;
mod state;
#[cfg(test)]
mod tests;
mod transfers;

use std::{ops::ControlFlow, panic, rc::Rc, thread};

use anyhow::{Context, Result, bail, ensure};
use ash::vk;
use rdc_core::{
    ResourceId,
    frame::{Eid, Frame},
};
use rdc_protocol::{Device, Subresource, Targets, Texels, counters::Counter};

use self::{
    counters::{Meter, Queries},
    device::{Gpu, Instance, Recorded},
    memory::HostBuffer,
    multisample::Samples,
    objects::{Definitions, Objects},
    performance::Hardware,
    plan::Plan,
    record::{Bookmark, Probe, Recorder, Stop},
    restore::Pristine,
};
use rdc_replay::counters::builtin::Builtin;
use rdc_replay::{CounterGroup, Edge, Reading, Replay, Run, Setup, Span};

/// The frames that live replay keeps in flight.
const RING: usize = 3;

fn list_devices() -> Result<Vec<Device>> {
    Ok(Instance::new(device::loader()?, vk::API_VERSION_1_3)?.devices()?.1)
}

fn open_device(setup: Setup) -> Result<Box<dyn Replay>> {
    open_on(device::loader()?, setup)
}

fn open_on(loader: ash::Entry, Setup { capture, frame, device, journal }: Setup) -> Result<Box<dyn Replay>> {
    // Loading the drivers takes about as long as reading the objects does.
    let version = Definitions::version(&capture);
    let loading = thread::spawn(move || Instance::new(loader, version));
    let defined = Definitions::read(&capture, &journal);
    let instance = loading.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;

    let gpu = Gpu::open(instance, device.as_deref(), &defined)?;
    let mut objects = Objects::new(gpu.clone(), capture, journal, defined);
    let (plan, lacking) = Plan::new(&mut objects, &frame)?;
    refuse(&gpu, lacking.iter().map(|(what, eid)| format!("{what} (event {eid})")).collect())?;
    let samples = Samples::new(&gpu)?;
    let (pristine, failed) = objects.compile(|| Pristine::load(&objects, &samples));
    refuse(&gpu, failed.iter().map(ToString::to_string).collect())?;
    let (pristine, hardware, position) = (pristine?, Hardware::new(&gpu), Position::default());
    Ok(Box::new(Vulkan { plan, pristine, samples, hardware, objects, gpu, eid: 0, position, has_run_whole: false }))
}

fn refuse(gpu: &Gpu, lacking: Vec<String>) -> Result<()> {
    ensure!(
        lacking.is_empty(),
        "this frame cannot be replayed on {}. It needs: {}",
        gpu.description.name,
        lacking.join("; ")
    );
    Ok(())
}

/// What the resources hold now.
#[derive(Default)]
struct Position {
    stop: Stop,
    /// They are fit to be looked at. A run that measures discards what the program discarded.
    is_kept: bool,
    /// Without one, the next run starts from the beginning.
    bookmark: Option<Bookmark>,
}

struct Vulkan {
    plan: Plan,
    pristine: Pristine,
    samples: Samples,
    hardware: Hardware,
    objects: Objects,
    gpu: Rc<Gpu>,
    /// The event that was asked for. The GPU goes there only when something is read.
    eid: Eid,
    position: Position,
    /// The results of the program's queries have been saved.
    has_run_whole: bool,
}

/// The whole frame with its queries, and what undoes it. Each can run any number of times, in turn.
struct Cycle {
    restore: Recorded,
    frame: Recorded,
    _scratch: Vec<HostBuffer>,
}

impl Vulkan {
    fn recorder(&self, commands: vk::CommandBuffer) -> Recorder<'_> {
        Recorder::new(&self.gpu, &self.plan, &self.objects.journal, commands)
    }

    fn restore(&self, commands: vk::CommandBuffer, stop: Stop) {
        let touched = if stop == Stop::default() { 0 } else { stop.steps + 1 };
        self.pristine.restore(&self.gpu, &self.plan, commands, touched);
    }

    fn reach(&mut self, stop: Stop) -> fault::Result<()> {
        let now = self.position.stop;
        if stop == now && self.position.is_kept {
            return Ok(());
        }
        let commands = self.gpu.commands()?;
        let from = self.position.bookmark.take().filter(|_| stop > now).unwrap_or_else(|| {
            self.restore(commands.handle, now);
            Bookmark::default()
        });
        let bookmark = self.recorder(commands.handle).record(from, stop)?;
        self.position = Position { stop, is_kept: true, bookmark };
        self.has_run_whole |= stop == self.plan.end();
        commands.run()
    }

    /// Leaves the resources at the start of the frame, for runs that measure.
    fn rewind(&mut self, needs_results: bool) -> Result<()> {
        if needs_results && !self.has_run_whole && !self.plan.consumed_pools.is_empty() {
            self.reach(self.plan.end())?;
        }
        let commands = self.gpu.commands()?;
        self.restore(commands.handle, self.position.stop);
        self.position = Position::default();
        Ok(commands.run()?)
    }

    /// Records a cycle from the start of the frame. Once its frame has run, its restore must run before anything else.
    fn cycle<P: Probe>(&self, probe: &mut P, spans: &[Span]) -> fault::Result<Cycle> {
        let (frame, restore) = (self.gpu.commands()?, self.gpu.commands()?);
        let scratch = self.recorder(frame.handle).measure(probe, spans);
        self.restore(restore.handle, self.plan.end());
        Ok(Cycle { restore: restore.finish()?, frame: frame.finish()?, _scratch: scratch? })
    }

    fn measure_builtin(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        let mut meter = Meter::new(&self.gpu, &run.group.keys, at_edge);
        self.rewind(meter.is_exclusive())?;
        let (reset, frame) = (self.gpu.commands()?, self.gpu.commands()?);
        let _scratch = self.recorder(frame.handle).measure(&mut meter, run.spans)?;
        self.position.stop = self.plan.end();
        meter.reset(reset.handle);
        reset.run()?;
        let clock = if meter.needs_clock() { self.gpu.now()? } else { None };
        frame.run()?;
        Ok(meter.readings(&self.gpu, clock.map(|(ticks, moment)| (ticks, (moment - run.epoch).as_secs_f64())))?)
    }

    fn measure_hardware(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        self.rewind(true)?;
        let reaches: Vec<_> = performance::reaches(&self.plan, run.spans);
        let mut session = self.hardware.begin(&run.group.keys, &reaches, at_edge)?;
        let (reset, cycle) = (self.gpu.commands()?, self.cycle(&mut session, run.spans)?);
        session.reset(reset.handle);
        reset.run()?;
        for pass in 0..session.passes {
            self.objects.journal.progress(pass.into(), session.passes.into());
            cycle.frame.submit(Some(pass))?;
            cycle.restore.run()?;
        }
        drop(cycle);
        Ok(session.readings()?)
    }
}

impl Vulkan {
    fn device(&self) -> Device {
        self.gpu.description.clone()
    }

    fn renumber(&mut self, frame: Rc<Frame>) -> Result<()> {
        let eids = plan::step_eids(&frame);
        ensure!(eids.len() == self.plan.eids.len(), "the frame has more events than can be replayed");
        self.eid = self.plan.step_of(self.eid).map_or(0, |step| eids[step]);
        self.plan.eids = eids;
        Ok(())
    }

    fn run_to(&mut self, eid: Eid) -> Result<()> {
        self.objects.journal.check_cancelled()?;
        self.eid = eid;
        Ok(())
    }

    fn targets(&mut self) -> Result<Targets> {
        let step = self.plan.step_of(self.eid).and_then(|step| self.plan.steps.get(step).or(self.plan.steps.last()));
        Ok(step.map(|step| Targets::clone(&step.targets)).unwrap_or_default())
    }

    fn read_texture(&mut self, of: Subresource) -> Result<(Texels, Vec<u8>)> {
        let image = self.objects.image(of.resource)?;
        if image.first_write.get().is_some() {
            self.reach(self.plan.stop_after(self.eid))?;
        }
        Ok(self.gpu.read_image(&self.samples, &image, of)?)
    }

    fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>> {
        let buffer = self.objects.buffer(buffer)?;
        if buffer.is_written(offset, size) {
            self.reach(self.plan.stop_after(self.eid))?;
        }
        Ok(self.gpu.read_buffer(&buffer, offset, size)?)
    }

    fn counters(&mut self) -> Vec<Counter> {
        let builtin = Builtin::all().map(|counter| counter.describe(counters::unavailable(&self.gpu, counter)));
        builtin.chain(self.hardware.counters()).collect()
    }

    fn group(&mut self, keys: &[String]) -> Result<Vec<CounterGroup>> {
        let (builtin, hardware): (Vec<_>, Vec<_>) =
            keys.iter().cloned().partition(|key| Builtin::from_key(key).is_some());
        let builtin = (!builtin.is_empty()).then_some(CounterGroup { keys: builtin, passes: 1 });
        Ok(builtin.into_iter().chain(self.hardware.groups(&hardware)).collect())
    }

    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        self.objects.journal.check_cancelled()?;
        if run.group.keys.iter().all(|key| Builtin::from_key(key).is_some()) {
            self.measure_builtin(run, at_edge)
        } else {
            self.measure_hardware(run, at_edge)
        }
    }

    fn run_live(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        if let Some(reason) = counters::unavailable(&self.gpu, Builtin::Duration) {
            bail!("the frame cannot be timed: {reason}");
        }
        let whole = [self.plan.submitted().context("the frame has no command buffers to time")?];
        self.rewind(false)?;
        let mut ring = Vec::new();
        for _ in 0..RING {
            let mut times = Queries::new(&self.gpu, vk::QueryType::TIMESTAMP, Default::default());
            let (reset, cycle) = (self.gpu.commands()?, self.cycle(&mut times, &whole)?);
            times.reset(reset.handle);
            ring.push((reset.finish()?, cycle, times));
        }
        for (turn, (reset, cycle, times)) in ring.iter().cycle().enumerate() {
            // The other frames of the ring keep the GPU busy meanwhile.
            cycle.frame.wait()?;
            if turn >= RING {
                let [Some(start), Some(end)] = times.results()?[..] else {
                    bail!("the driver gave no time for a frame")
                };
                if each_frame(self.gpu.seconds_between(start, end)).is_break() {
                    break;
                }
            }
            [reset, &cycle.frame, &cycle.restore].into_iter().try_for_each(|recorded| recorded.submit(None))?;
        }
        Ok(())
    }
}

fn fault_of(error: anyhow::Error) -> rdc_replay::Fault {
    error.downcast().unwrap_or_else(|error| rdc_replay::fault!(Invalid, "{error:#}"))
}

impl Replay for Vulkan {
    fn device(&self) -> Device {
        self.device()
    }

    fn renumber(&mut self, frame: Rc<Frame>) -> rdc_replay::Result<()> {
        self.renumber(frame).map_err(fault_of)
    }

    fn run_to(&mut self, eid: Eid) -> rdc_replay::Result<()> {
        self.run_to(eid).map_err(fault_of)
    }

    fn targets(&mut self) -> rdc_replay::Result<Targets> {
        self.targets().map_err(fault_of)
    }

    fn read_texture(&mut self, of: Subresource) -> rdc_replay::Result<rdc_replay::Image> {
        let (texels, bytes) = self.read_texture(of).map_err(fault_of)?;
        Ok(rdc_replay::Image { texels, bytes })
    }

    fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64) -> rdc_replay::Result<Vec<u8>> {
        self.read_buffer(buffer, offset, size).map_err(fault_of)
    }

    fn as_measure(&mut self) -> Option<&mut dyn rdc_replay::Measure> {
        Some(self)
    }
}

impl rdc_replay::Measure for Vulkan {
    fn counters(&mut self) -> Vec<Counter> {
        self.counters()
    }

    fn group(&mut self, keys: &[String]) -> rdc_replay::Result<Vec<CounterGroup>> {
        self.group(keys).map_err(fault_of)
    }

    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> rdc_replay::Result<Vec<Reading>> {
        self.measure(run, at_edge).map_err(fault_of)
    }

    fn run_live(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> rdc_replay::Result<()> {
        self.run_live(each_frame).map_err(fault_of)
    }
}

pub fn devices() -> rdc_replay::Result<Vec<Device>> {
    list_devices().map_err(fault_of)
}

pub fn open(setup: Setup) -> rdc_replay::Result<Box<dyn Replay>> {
    open_device(setup).map_err(fault_of)
}
