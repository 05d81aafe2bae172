//! Replay on devices that we do not have. [`driver`] makes the real driver look like them, and reports broken rules.

mod addresses;
mod bare_devices;
mod compiler;
mod counter_unit;
mod devices;
mod driver;
mod hardware;
mod machine_code;
mod offsets;
mod portability;

use std::{cell::RefCell, fs, rc::Rc, time::Instant};

use rdc_core::{
    Capture,
    frame::{Eid, Frame},
    resources::Resources,
};
use rdc_protocol::{Reply, Subresource, counters::Value};
use rdc_replay::{CounterGroup, Image, Journal, Measure, Replay, Result, Run, Setup, Span};

use self::driver::Fake;
use crate::{
    driver::{Gpu, Instance, Need},
    plan::Definitions,
    replay::VulkanReplay,
};

/// A fixture, open on a fake device.
struct Scene {
    replay: VulkanReplay,
    capture: Rc<Capture>,
    notes: Rc<RefCell<Vec<String>>>,
    _verdict: driver::Verdict,
}

type Values = Vec<Result<Value, &'static str>>;

/// A device with only replay's own features, and `needs`.
fn open_bare_device(loader: ash::Entry, needs: &[Need]) -> Result<Rc<Gpu>> {
    Gpu::open(Instance::new(loader, ash::vk::API_VERSION_1_2)?, None, Definitions::default().requested(), needs)
}

/// The span of one event.
const fn event(eid: Eid) -> Span {
    Span { first: eid, last: eid }
}

impl Scene {
    fn open(name: &str, fake: Fake) -> Result<Self> {
        let path = format!("{}/../../tests/fixtures/{name}.rdc", env!("CARGO_MANIFEST_DIR"));
        let capture = Rc::new(Capture::open(fs::read(path).unwrap())?);
        let notes = Rc::new(RefCell::new(Vec::new()));
        let noted = notes.clone();
        let send = move |reply| {
            if let Reply::Notes(notes) = reply {
                noted.borrow_mut().extend(notes.into_iter().map(|note| note.text));
            }
        };
        let frame = Rc::new(Frame::build(&capture));
        let journal = Rc::new(Journal::new(send, || false));
        let (loader, _verdict) = fake.install();
        let replay = VulkanReplay::open(loader, Setup { capture: capture.clone(), frame, device: None, journal })?;
        Ok(Self { replay, capture, notes, _verdict })
    }

    fn has_note(&self, words: &str) -> bool {
        self.notes.borrow().iter().any(|note| note.contains(words))
    }

    /// The bytes of one texel of a named image, after an event.
    fn texel(&mut self, eid: Eid, name: &str, of: Subresource, [x, y]: [usize; 2]) -> Vec<u8> {
        let resources = Resources::scan(&self.capture);
        let resource = resources.iter().find(|one| resources.name(one.id) == name).unwrap().id;
        self.replay.run_to(eid).unwrap();
        let Image { texels, bytes } = self.replay.read_texture(Subresource { resource, ..of }).unwrap();
        let size = bytes.len() / (texels.width * texels.height) as usize;
        bytes[size * (y * texels.width as usize + x)..][..size].to_vec()
    }

    /// Gives each key's values, in the order of the spans.
    fn measure(&mut self, keys: &[&str], spans: &[Span]) -> Result<Vec<Values>> {
        let group = CounterGroup { keys: keys.iter().map(|&key| key.into()).collect(), passes: 1 };
        let run = Run { group: &group, spans, epoch: Instant::now() };
        let mut values = vec![vec![Err("no reading"); spans.len()]; keys.len()];
        for reading in self.replay.measure(&run, &mut |_, _| {})? {
            values[reading.key][reading.span] = reading.value;
        }
        Ok(values)
    }
}
