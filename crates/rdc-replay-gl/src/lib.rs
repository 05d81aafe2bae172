//! The OpenGL and OpenGL ES back end.
//!
//! One context replays every context of the capture. Beside each of the driver's objects we keep a record of our own,
//! which calls are checked against, and which says what to undo before the next run. Each module replays the calls of
//! one subject; [`coverage`] lists them.

#![allow(unsafe_code)]

mod buffers;
mod checks;
mod clears;
mod contents;
mod counters;
mod coverage;
mod device;
mod draws;
mod earlier_pixels;
mod entry_points;
mod feedback;
mod formats;
mod framebuffers;
mod images;
mod multi_draws;
mod painter;
mod parameters;
mod plan;
mod platform;
mod programs;
mod queries;
mod readback;
mod restore;
mod shaders;
mod snapshot;
mod state;
mod store;
mod textures;
mod transfers;
mod uniforms;
mod vertex_arrays;
mod windows;

mod prelude {
    pub(super) use std::{
        collections::{BTreeMap, HashMap, hash_map::Entry},
        rc::Rc,
    };

    pub(super) use anyhow::{Context, Error, Result, anyhow, bail, ensure};
    pub(super) use glow::{self as gl, HasContext};
    pub(super) use rdc_core::{
        Blob, ResourceId,
        api::gl::{self as api, Call, GLenum, Layout},
    };
    pub(super) use rdc_protocol::NoteKind;

    pub(super) use super::{Player, checks::*, device::Gl, plan::calls, store::Store};
}

use std::{ops::ControlFlow, panic, thread};

use rdc_core::{
    Capture,
    container::Driver,
    frame::{Eid, Frame},
};
use rdc_protocol::{Device, Subresource, Targets, Texels, counters::Counter};

use self::{plan::Pace, platform::Flavour, prelude::*};
use rdc_replay::{CounterGroup, Edge, Journal, Reading, Replay, Run, Setup};

fn list_devices() -> Result<Vec<Device>> {
    // Listing opens contexts, and on this thread they would take the place of a replay's.
    thread::spawn(Gl::devices).join().unwrap_or_else(|panic| panic::resume_unwind(panic))
}

fn open_device(Setup { capture, frame, device, journal }: Setup) -> Result<Box<dyn Replay>> {
    let is_es_capture = capture.container().header.driver == Driver::OPENGL_ES;
    let gl = Gl::choose(device.as_deref(), if is_es_capture { Flavour::Embedded } else { Flavour::Desktop })?;
    if gl.is_es != is_es_capture {
        let (name, api) = (&gl.about.name, &gl.about.api_version);
        ensure!(is_es_capture, "{name} offers only {api}, and a desktop OpenGL capture needs OpenGL 4.3");
        journal.note(NoteKind::Pixels, None, format!("{name} lacks OpenGL ES 3.1, so {api} stands in for it"));
    }
    let mut player = Player {
        gl: Rc::new(gl),
        queries: queries::Queries::new(&capture),
        capture,
        frame,
        journal,
        is_es_capture,
        at: 0,
        reached: 0,
        pace: Pace::Careful,
        current: Default::default(),
        plan: Default::default(),
        start: Default::default(),
        saved: Default::default(),
        buffers: Default::default(),
        textures: Default::default(),
        samplers: Default::default(),
        framebuffers: Default::default(),
        windows: Default::default(),
        vertex_arrays: Default::default(),
        feedback: Default::default(),
        shaders: Default::default(),
        programs: Default::default(),
        unpack: Default::default(),
        painter: Default::default(),
        counters: Default::default(),
    };
    player.set_up()?;
    Ok(Box::new(player))
}

struct Player {
    gl: Rc<Gl>,
    capture: Rc<Capture>,
    frame: Rc<Frame>,
    journal: Rc<Journal>,
    is_es_capture: bool,

    /// The last event that has run.
    at: Eid,
    /// The furthest that any run has come.
    reached: Eid,
    pace: Pace,
    current: plan::Current,
    plan: plan::Plan,
    start: api::GLRenderState,
    saved: restore::Saved,

    buffers: buffers::Buffers,
    textures: textures::Textures,
    samplers: parameters::Samplers,
    framebuffers: framebuffers::Framebuffers,
    windows: windows::Windows,
    vertex_arrays: vertex_arrays::VertexArrays,
    feedback: feedback::Feedback,
    shaders: shaders::Shaders,
    programs: programs::Programs,
    queries: queries::Queries,
    unpack: transfers::Unpack,

    painter: painter::Painter,
    counters: counters::Counters,
}

impl Player {
    fn device(&self) -> Device {
        self.gl.about.clone()
    }

    fn renumber(&mut self, frame: Rc<Frame>) -> Result<()> {
        (self.frame, self.reached) = (frame, 0);
        self.rewind()
    }

    fn run_to(&mut self, eid: Eid) -> Result<()> {
        let last = self.frame.last_eid();
        ensure!(eid <= last, "there is no event {eid}: the frame ends at {last}");
        self.guess_earlier_pixels()?;
        if eid < self.at {
            self.rewind()?;
        }
        self.advance(eid, Pace::Careful)
    }

    fn targets(&mut self) -> Result<Targets> {
        Ok(self.current_targets())
    }

    fn read_texture(&mut self, of: Subresource) -> Result<(Texels, Vec<u8>)> {
        self.read_image(of)
    }

    fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>> {
        let buffer = self.buffers.objects.get(buffer)?;
        buffer.read(&self.gl, offset, size.min(buffer.size.saturating_sub(offset)))
    }

    fn counters(&mut self) -> Vec<Counter> {
        self.counters.list(&self.gl)
    }

    fn group(&mut self, keys: &[String]) -> Result<Vec<CounterGroup>> {
        Ok(self.counters.group(&self.gl, keys))
    }

    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        self.measure_spans(run, at_edge)
    }

    fn run_live(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        self.measure_frames(each_frame)
    }
}

fn fault_of(error: anyhow::Error) -> rdc_replay::Fault {
    error.downcast().unwrap_or_else(|error| rdc_replay::fault!(Invalid, "{error:#}"))
}

impl Replay for Player {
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

impl rdc_replay::Measure for Player {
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
