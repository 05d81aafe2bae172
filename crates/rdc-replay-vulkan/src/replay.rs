//! Opens a capture on a device, and answers for it as a [`Replay`] and a [`Measure`].

use std::{cell::OnceCell, ops::ControlFlow, panic, rc::Rc, thread};

use rdc_core::{
    ResourceId,
    frame::{Eid, Frame},
};
use rdc_hardware::amd_gpa::GpuPerfApi;
use rdc_protocol::{Device, NoteKind, Subresource, Targets, counters::Counter, machine_code::MachineCode};
use rdc_replay::{
    CounterGroup, Edge, Image, Journal, Measure, Reading, Replay, Result, Run, Setup, Span,
    counters::builtin::Builtin,
    counters::sampled::{Sampler, Stamps},
    edits::{Patches, Refusal},
    require,
};

use crate::{
    commands::{
        Player,
        translate::{self, Translation},
    },
    contents::{InitialContents, SampleAccess, readback},
    driver::{Gpu, Instance},
    measure::{amd_gpa, builtin, hardware::HardwareCounters, live, machine_code, stamps},
    objects::{self, converted_vertices, pipelines},
    plan::{
        Definitions,
        needs::{self, Needs},
    },
};

pub struct VulkanReplay {
    /// They are loaded on first need, and dropped before the device.
    samplers: OnceCell<Vec<Rc<dyn Sampler>>>,
    /// It too is dropped before the device.
    pub(crate) gpa: OnceCell<GpuPerfApi>,
    player: Player,
    samples: SampleAccess,
    hardware: HardwareCounters,
    /// The current event. The GPU goes there only when something that the frame writes is read.
    eid: Eid,
}

impl VulkanReplay {
    pub fn open(loader: ash::Entry, setup: Setup) -> Result<Self> {
        let Setup { capture, frame, device, journal } = setup;
        // Loading the drivers takes about as long as reading the definitions does.
        let version = Definitions::api_version(&capture);
        let loading = thread::spawn(move || Instance::new(loader, version));
        let definitions = Definitions::read(&capture, &journal);
        let needs = needs::find(&capture, &frame, &definitions, &journal);
        let instance = loading.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;

        let wanted: Vec<_> = needs.keys().copied().collect();
        let gpu = Gpu::open(instance, device.as_deref(), definitions.requested(), &wanted)?;
        note_changed_features(&gpu, &needs, &journal);
        let mut objects = objects::create(gpu.clone(), capture, journal, definitions);
        let Translation { script, lacking } = translate::frame(&mut objects, &frame)?;
        let lacking: Vec<_> = lacking.iter().map(|(need, eid)| format!("{need} (event {eid})")).collect();
        refuse_if_lacking(&gpu, &lacking)?;

        let samples = SampleAccess::new(&gpu)?;
        let compilation = pipelines::compile_all(&objects, || InitialContents::load(&objects, &samples))?;
        refuse_if_lacking(&gpu, &compilation.failed)?;
        let initial = compilation.meanwhile?;
        converted_vertices::convert_constant(&objects)?;
        let player = Player::new(objects, script, initial);
        Ok(Self {
            samplers: OnceCell::new(),
            gpa: OnceCell::new(),
            player,
            samples,
            hardware: HardwareCounters::new(&gpu),
            eid: 0,
        })
    }

    fn gpa(&self) -> &GpuPerfApi {
        // SAFETY: this replay drops it first.
        self.gpa.get_or_init(|| unsafe { amd_gpa::open(self.player.gpu()) })
    }

    fn run_to_current_event(&mut self) -> Result<()> {
        self.player.run_to(self.player.script.timeline.stop_after(self.eid))
    }
}

fn note_changed_features(gpu: &Gpu, needs: &Needs, journal: &Journal) {
    for feature in ["robustBufferAccess", "robustBufferAccess2", "nullDescriptor"] {
        if gpu.features.lacks_requested(feature) {
            let text =
                format!("the program had {feature}, and replay cannot on this device, so stray reads are undefined");
            journal.note(NoteKind::Pixels, None, text);
        }
    }
    for (&need, &eid) in needs {
        if let Some(added) = gpu.features.added_for(need) {
            journal.note(
                NoteKind::Pixels,
                eid,
                format!("the program uses {added} without enabling it, so replay enables it"),
            );
        }
    }
}

fn refuse_if_lacking(gpu: &Gpu, lacking: &[String]) -> Result<()> {
    let name = &gpu.description.name;
    require!(
        lacking.is_empty(),
        Unsupported,
        "this frame cannot be replayed on {name}. It needs: {}",
        lacking.join("; ")
    );
    Ok(())
}

impl Replay for VulkanReplay {
    fn device(&self) -> Device {
        self.player.gpu().description.clone()
    }

    fn renumber(&mut self, frame: Rc<Frame>) -> Result<()> {
        self.eid = self.player.script.timeline.renumber(&frame, self.eid)?;
        Ok(())
    }

    fn run_to(&mut self, eid: Eid) -> Result<()> {
        self.player.objects.journal().check_cancelled()?;
        self.eid = eid;
        Ok(())
    }

    fn targets(&mut self) -> Result<Targets> {
        Ok(self.player.script.targets(self.eid))
    }

    fn read_texture(&mut self, of: Subresource) -> Result<Image> {
        let image = self.player.objects.image(of.resource)?;
        if image.first_write.get().is_some() {
            self.run_to_current_event()?;
        }
        readback::read_image(&self.samples, &image, of)
    }

    fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>> {
        let buffer = self.player.objects.buffer(buffer)?;
        if buffer.is_written(offset, size) {
            self.run_to_current_event()?;
        }
        readback::read_buffer(&buffer, offset, size)
    }

    fn set_patches(&mut self, patches: Rc<Patches>) -> Result<(), Refusal> {
        self.player.set_patches(patches)
    }

    fn as_measure(&mut self) -> Option<&mut dyn Measure> {
        Some(self)
    }
}

impl Measure for VulkanReplay {
    fn counters(&mut self) -> Vec<Counter> {
        let gpu = self.player.gpu();
        let builtin = Builtin::all().map(|counter| counter.describe(builtin::unavailable(gpu, counter)));
        builtin.chain(self.hardware.counters()).chain(self.gpa().counters()).collect()
    }

    fn group(&mut self, keys: &[String]) -> Result<Vec<CounterGroup>> {
        let (builtin_keys, hardware_keys): (Vec<_>, Vec<_>) = keys.iter().cloned().partition(|key| is_builtin(key));
        let mut groups = Vec::new();
        if !builtin_keys.is_empty() {
            groups.push(CounterGroup { keys: builtin_keys, passes: 1 });
        }
        groups.extend(self.hardware.groups(&hardware_keys));
        groups.extend(self.gpa().group(&hardware_keys)?);
        Ok(groups)
    }

    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        self.player.objects.journal().check_cancelled()?;
        if run.group.keys.iter().all(|key| is_builtin(key)) {
            builtin::measure(&mut self.player, run, at_edge)
        } else if let Some(gpa) = self.gpa.get().filter(|_| run.group.keys.iter().all(|key| GpuPerfApi::owns(key))) {
            amd_gpa::measure(gpa, &mut self.player, run, at_edge)
        } else {
            self.hardware.measure(&mut self.player, run, at_edge)
        }
    }

    fn machine_code(&mut self, eid: Eid) -> Result<MachineCode> {
        machine_code::read(&mut self.player, eid)
    }

    fn samplers(&mut self) -> Vec<Rc<dyn Sampler>> {
        // SAFETY: callers keep them only for one request, and this replay drops them first.
        self.samplers.get_or_init(|| unsafe { stamps::samplers(self.player.gpu()) }).clone()
    }

    fn stamp(&mut self, spans: &[Span], ready: &mut dyn FnMut() -> Result<()>) -> Result<Stamps> {
        stamps::stamp(&mut self.player, spans, ready)
    }

    fn run_live(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        live::run(&mut self.player, each_frame)
    }
}

fn is_builtin(key: &str) -> bool {
    Builtin::from_key(key).is_some()
}
