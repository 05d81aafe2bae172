//! A hold on the GPU's counters, and the runs that are sampled during it.
//!
//! # Safety
//!
//! Each image is passed with its own size, and was made by the library for this configuration.

use std::{
    cell::RefMut,
    thread,
    time::{Duration, Instant},
};

use rdc_replay::{
    Result,
    counters::sampled::{Samples, Sampling},
    fault,
};

use super::{
    Nvidia,
    chip::Metric,
    functions::*,
    library::{Image, Library},
    passes::{Config, find_all},
    samples::Decoded,
};

/// Why decoding stops when nothing is wrong: all bytes are read, or there are no more records.
const SOUND_STOPS: [u32; 2] = [2, 4];
/// For the first sample and the last, which are not whole, and for the difference between two clocks.
const SPARE_SAMPLES: usize = 16;

/// What makes the GPU take a sample. The values are the library's.
#[derive(Clone, Copy)]
pub enum Trigger {
    /// Chips before Ampere have no other.
    SystemCycles = 2,
    Nanoseconds = 3,
}

impl Trigger {
    pub fn choose(library: &Library, device: usize) -> Result<Self> {
        let mut offered = [0; 8];
        unsafe { library.call(SamplerTriggers { device, triggers: offered.as_mut_ptr(), count: offered.len() }) }?;
        let found = [Self::Nanoseconds, Self::SystemCycles].into_iter().find(|&it| offered.contains(&(it as u32)));
        found.ok_or_else(|| fault!(Unsupported, "this GPU cannot take samples at intervals"))
    }

    /// Samples have their own times, so a guess of 2 GHz does no harm.
    fn interval(self, interval: Duration) -> u64 {
        let nanoseconds = interval.as_nanos() as u64;
        match self {
            Self::SystemCycles => (2 * nanoseconds).next_power_of_two(),
            Self::Nanoseconds => nanoseconds,
        }
    }
}

/// What a session is set up for.
#[derive(PartialEq)]
pub struct Setup {
    pub keys: Vec<String>,
    pub interval: Duration,
    pub room: usize,
}

/// The kernel is slow to make and to free its buffers, and the GPU idles meanwhile. So one session serves many runs.
pub struct Session {
    library: &'static Library,
    device: usize,
    setup: Setup,
    pub prefix: Image,
    /// The library keeps its address, and reads it again to decode.
    config: Image,
    /// The samples of the latest run.
    pub image: Image,
    /// When the run began whose records the hardware's buffer still holds.
    undrained: Option<Instant>,
}

/// What a run left in a session's image.
pub struct Taken {
    pub count: usize,
    pub is_overrun: bool,
}

impl Session {
    /// `None` for metrics that no pass holds.
    fn begin(nvidia: &Nvidia, metrics: &[&Metric], setup: Setup) -> Result<Option<Self>> {
        let &Nvidia { ref chip, device, trigger, .. } = nvidia;
        let library = chip.library;
        let Some(packed) = Config::of(chip, metrics)? else { return Ok(None) };
        let (config, prefix) = (packed.image()?, packed.prefix()?);
        let asked = SamplerBufferSize {
            device,
            config: config.as_ptr(),
            config_size: config.size,
            most_samples: setup.room,
            size: 0,
        };
        let asked = SamplerBeginSession {
            device,
            most_ranges: 1,
            triggers: &(trigger as u32),
            trigger_count: 1,
            interval: trigger.interval(setup.interval),
            buffer_size: unsafe { library.call(asked) }?.size,
            append_mode: 0,
        };
        unsafe { library.call(asked) }?;
        let session = Self { library, device, setup, prefix, config, image: Image::default(), undrained: None };
        let (config, config_size) = (session.config.as_ptr(), session.config.size);
        unsafe { library.call(SamplerSetConfig { device, config, config_size, pass: 0 }) }?;
        Ok(Some(session))
    }

    fn start(&mut self) -> Result<()> {
        self.undrained = Some(Instant::now());
        unsafe { self.library.call(SamplerStart { device: self.device }) }.map(drop)
    }

    fn stop(&mut self) -> Result<Taken> {
        let (library, device) = (self.library, self.device);
        // The sample that holds the work's end must end too.
        thread::sleep(4 * self.setup.interval);
        unsafe { library.call(SamplerStop { device }) }?;
        // The library writes all of an image, so that has room for no more samples than there was time for.
        let elapsed = self.undrained.map_or(Duration::MAX, |began| began.elapsed());
        let room =
            self.setup.room.min((elapsed.div_duration_f64(self.setup.interval) as usize).saturating_add(SPARE_SAMPLES));
        self.clear_image(room)?;
        let (image, image_size) = (self.image.as_mut_ptr(), self.image.size);
        unsafe {
            let unread = library.call(SamplerBufferStatus { device, asks_unread: 1, ..Default::default() })?.unread;
            let decoded = library.call(SamplerDecode {
                device,
                image,
                image_size,
                bytes_to_read: unread,
                ..Default::default()
            })?;
            library.call(SamplerAcknowledge { device, bytes: decoded.bytes_read })?;
            let count = library.call(ImageInfo { image, image_size, ..Default::default() })?.completed;
            let (is_full, is_sound) = (count >= room, SOUND_STOPS.contains(&decoded.stop_reason));
            self.undrained.take_if(|_| is_sound && !is_full && decoded.bytes_read == unread);
            Ok(Taken { count, is_overrun: decoded.merged_samples > 0 || !is_full && !is_sound })
        }
    }

    fn clear_image(&mut self, room: usize) -> Result<()> {
        let (library, device) = (self.library, self.device);
        let options = &ImageOptions {
            size: size_of::<ImageOptions>(),
            prefix: self.prefix.as_ptr(),
            prefix_size: self.prefix.size,
            most_samples: room as u32,
            append_mode: 0,
        };
        let image_size = unsafe { library.call(SamplerImageSize { device, options, size: 0 }) }?.size;
        self.image.reset(image_size);
        let image = self.image.as_mut_ptr();
        unsafe { library.call(SamplerImageInitialize { device, options, image, image_size }) }.map(drop)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // If it fails, the next session says that the counters are held.
        _ = unsafe { self.library.call(SamplerEndSession { device: self.device }) };
    }
}

/// One stretch of sampling, in the GPU's session.
pub struct Run<'a> {
    nvidia: &'a Nvidia,
    metrics: Vec<&'a Metric>,
    session: RefMut<'a, Option<Session>>,
}

impl<'a> Run<'a> {
    /// `None` for metrics that no pass holds.
    pub(super) fn start(nvidia: &'a Nvidia, setup: Setup) -> Result<Option<Self>> {
        let metrics = find_all(&nvidia.chip, &setup.keys)?;
        let mut session = nvidia.session.borrow_mut();
        // A GPU has one session at a time.
        session.take_if(|session| session.setup != setup);
        if session.is_none() {
            *session = Session::begin(nvidia, &metrics, setup)?;
        }
        let mut run = Self { nvidia, metrics, session };
        let started = run.session.as_mut().map(Session::start).transpose()?;
        Ok(started.map(|()| run))
    }
}

impl Sampling for Run<'_> {
    fn finish(&mut self) -> Result<Box<dyn Samples + '_>> {
        let session = self.session.as_mut().ok_or_else(|| fault!(Driver, "sampling has ended"))?;
        let taken = session.stop()?;
        Ok(Box::new(Decoded::new(&self.nvidia.chip, &self.metrics, session, taken)?))
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.session.take_if(|session| session.undrained.is_some());
    }
}
