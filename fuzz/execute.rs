//! What the fuzz targets do with the shader front ends and the `cpu` device.

use std::rc::Rc;

use rdc_core::{Capture, frame::Frame};
use rdc_pipeline::{
    Resources, Storage, first_lanes,
    machine::{Active, Batch, Program},
};
use rdc_protocol::Command;
use rdc_replay::{Journal, Service};
use rdc_shader::{
    Entry, Language, Stage,
    translate::{Source, translate},
};

/// A shader's first byte is an index of these.
pub const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry, Stage::Fragment, Stage::Compute];

/// A stage, then code in any language: the front ends, the optimiser and the machine. Gives whether it ran.
pub fn shader(bytes: &[u8]) -> bool {
    let [stage, code @ ..] = bytes else { return false };
    let language = Some(rdc_shader::language(code)).filter(|&it| it != Language::Unknown).unwrap_or(Language::Glsl);
    let entry = Entry { stage: Some(STAGES[usize::from(*stage) % STAGES.len()]), ..Entry::default() };
    let Ok(shader) = translate(Source::new(language, &[code.to_vec()], &entry)) else { return false };
    let Ok(program) = Program::compile(&shader, &|_| true) else { return false };
    let resources = Resources::default();
    let bound = program.bind(&resources);
    let mut batch = Batch::default();
    batch.load(&bound);
    batch.run(&bound, Active { live: first_lanes(5), helpers: 0 }, &mut Storage::default(), &mut ()).is_ok()
}

/// A whole file: every event runs. Gives whether the last one has a picture.
pub fn frame(file: Vec<u8>) -> bool {
    let Ok(capture) = Capture::open(file) else { return false };
    let eid = Frame::build(&capture).last_eid();
    let journal = Rc::new(Journal::new(drop, || false));
    let Ok(mut service) = Service::open(Rc::new(capture), None, journal, rdc_replay_cpu::open) else { return false };
    _ = service.answer(Command::LeftOut, &mut drop);
    service.answer(Command::Texture { eid, of: None }, &mut drop).is_ok()
}
