//! The back end as [`rdc_replay`] sees it.

use std::{ops::ControlFlow, rc::Rc};

use rdc_core::{
    ResourceId,
    about::About,
    frame::{Eid, Frame},
    meaning::gl::is_es,
};
use rdc_protocol::{
    Device, NoteKind, Subresource, Targets,
    counters::{Counter, GPU_DURATION},
};
use rdc_replay::{
    CounterGroup, Edge, Image, Measure, Reading, Replay, Result, Run, Setup, Span,
    counters::sampled::{Sampler, Stamps},
    edits::{Patches, Refusal},
    require,
};

use crate::{
    commands::Player,
    driver::{self, Flavour, Gl},
    measure::{self, Counters},
    objects::Env,
};

pub struct GlReplay {
    /// They are dropped before the context.
    counters: Counters,
    gl: Rc<Gl>,
    player: Player,
}

impl GlReplay {
    pub fn open(Setup { capture, frame, device, journal }: Setup) -> Result<Self> {
        let is_es_capture = is_es(&capture);
        let flavour = if is_es_capture { Flavour::Embedded } else { Flavour::Desktop };
        let gl = Rc::new(driver::open_device(device.as_deref(), About::of(&capture).gpu.as_deref(), flavour)?);
        if gl.is_es != is_es_capture {
            let Device { name, api_version: api, .. } = &gl.device;
            require!(
                is_es_capture,
                Unsupported,
                "{name} offers only {api}, and a desktop OpenGL capture needs OpenGL 4.3"
            );
            journal.note(NoteKind::Pixels, None, format!("{api} stands in for OpenGL ES on {name}"));
        }
        let env = Env { gl: gl.clone(), capture, frame, journal, is_es_capture, chunk: 0, eid: None };
        Ok(Self { gl, player: Player::new(env)?, counters: Counters::default() })
    }

    /// The player, with its context current: another replay on this thread may have taken its place.
    fn player(&mut self) -> Result<&mut Player> {
        self.gl.make_current()?;
        Ok(&mut self.player)
    }

    /// Says what replay adds to times.
    fn note_overheads(&self) {
        if self.gl.is_robust {
            let text = "replay uses a robust context, whose checks can slow shaders";
            self.player.env().journal.note(NoteKind::Timing, None, text);
        }
    }

    /// The player, with all that leads to the current event run.
    fn player_to_read(&mut self) -> Result<&mut Player> {
        self.player()?.catch_up()?;
        Ok(&mut self.player)
    }
}

impl Replay for GlReplay {
    fn device(&self) -> Device {
        self.gl.device.clone()
    }

    fn renumber(&mut self, frame: Rc<Frame>) -> Result<()> {
        self.player()?.renumber(frame)
    }

    fn run_to(&mut self, eid: Eid) -> Result<()> {
        self.player()?.run_to(eid)
    }

    fn targets(&mut self) -> Result<Targets> {
        Ok(self.player_to_read()?.targets())
    }

    fn read_texture(&mut self, of: Subresource) -> Result<Image> {
        self.player_to_read()?.read_texture(of)
    }

    fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>> {
        self.player_to_read()?.read_buffer(buffer, offset, size)
    }

    fn set_window_guess(&mut self, is_enabled: bool) -> Result<()> {
        self.player.set_window_guess(is_enabled)
    }

    fn set_patches(&mut self, patches: Rc<Patches>) -> Result<(), Refusal> {
        self.player()?.set_patches(patches)
    }

    fn as_measure(&mut self) -> Option<&mut dyn Measure> {
        Some(self)
    }
}

impl Measure for GlReplay {
    fn counters(&mut self) -> Vec<Counter> {
        match self.gl.make_current() {
            Ok(()) => self.counters.list(&self.gl),
            Err(fault) => measure::all_unavailable(&fault),
        }
    }

    fn group(&mut self, keys: &[String]) -> Result<Vec<CounterGroup>> {
        self.gl.make_current()?;
        self.counters.group(&self.gl, keys)
    }

    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        self.gl.make_current()?;
        if run.group.keys.iter().any(|key| key == GPU_DURATION) {
            self.note_overheads();
        }
        measure::spans(&mut self.player, &self.counters, run, at_edge)
    }

    /// A context that cannot be made current has said so for each built-in counter.
    fn samplers(&mut self) -> Vec<Rc<dyn Sampler>> {
        self.gl.make_current().map(|()| self.counters.samplers(&self.gl)).unwrap_or_default()
    }

    fn stamp(&mut self, spans: &[Span], ready: &mut dyn FnMut() -> Result<()>) -> Result<Stamps> {
        measure::stamp(self.player()?, spans, ready)
    }

    fn run_live(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        self.note_overheads();
        measure::frames(self.player()?, each_frame)
    }
}

#[cfg(test)]
mod tests {
    use std::{
        cell::{Cell, RefCell},
        fs,
        path::Path,
        time::Instant,
    };

    use glow::HasContext;
    use rdc_core::Capture;
    use rdc_hardware::{Api, amd_gpa::fake::Fake};
    use rdc_replay::Journal;

    use super::*;

    fn open(fixture: &str) -> GlReplay {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(fixture);
        let capture = Rc::new(Capture::open(fs::read(path).unwrap()).unwrap());
        let frame = Rc::new(Frame::build(&capture));
        let journal = Rc::new(Journal::new(|_| (), || false));
        GlReplay::open(Setup { capture, frame, device: None, journal }).unwrap()
    }

    /// Runs the frame from its start.
    fn last_picture(replay: &mut GlReplay) -> Image {
        replay.run_to(0).unwrap();
        replay.run_to(replay.player.last_eid()).unwrap();
        let target = replay.targets().unwrap().colour[0];
        replay.read_texture(target).unwrap()
    }

    #[test]
    fn gpu_perf_api_samples_each_span_in_each_of_its_passes() {
        thread_local!(static EDGES: Cell<u32> = const { Cell::new(0) });
        let mut replay = open("gl-quads.rdc");
        replay.counters.gpa = Fake::counting(|| EDGES.get()).open(Api::Gl).into();
        let groups = replay.group(&["amd_gpa.waves", "amd_gpa.fetchsize"].map(String::from)).unwrap();
        let spans = [13, 21].map(|eid| Span { first: eid, last: eid });
        let run = Run { group: &groups[0], spans: &spans, epoch: Instant::now() };
        let readings = replay.measure(&run, &mut |span, _| EDGES.set(EDGES.get() + span as u32 + 1)).unwrap();
        let values: Vec<_> = readings.iter().map(|reading| reading.value.unwrap().as_f64()).collect();
        assert_eq!((groups[0].passes, values), (2, vec![2.0, 4096.0, 4.0, 8192.0]));
    }

    #[test]
    fn gpu_perf_api_does_not_meet_the_errors_of_the_frames_calls() {
        thread_local!(static CONTEXT: RefCell<Option<Rc<Gl>>> = const { RefCell::new(None) });
        thread_local!(static MET: Cell<u32> = const { Cell::new(0) });
        let mut replay = open("gl-quads.rdc");
        let gl = replay.gl.clone();
        CONTEXT.set(Some(gl.clone()));
        let at_each_edge = || {
            let error = CONTEXT.with_borrow(|gl| gl.as_ref()?.ext.take_error());
            MET.set(MET.get() + u32::from(error.is_some()));
            0
        };
        replay.counters.gpa = Fake::counting(at_each_edge).open(Api::Gl).into();
        let groups = replay.group(&["amd_gpa.waves".into()]).unwrap();
        let run = Run { group: &groups[0], spans: &[Span { first: 13, last: 13 }], epoch: Instant::now() };
        let readings = replay.measure(&run, &mut |_, _| unsafe { gl.enable(0) }).unwrap();
        CONTEXT.take();
        assert_eq!((readings.len(), MET.get()), (1, 0));
    }

    #[test]
    fn two_replays_on_one_thread_keep_to_their_own_contexts() {
        let mut desktop = open("gl-shapes.rdc");
        let desktop_picture = last_picture(&mut desktop);
        let mut embedded = open("gles-quads.rdc");
        let embedded_picture = last_picture(&mut embedded);

        assert!(desktop_picture != embedded_picture);
        assert!(last_picture(&mut desktop) == desktop_picture);
        assert!(last_picture(&mut embedded) == embedded_picture);
    }
}
