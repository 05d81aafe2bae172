//! One stretch of sampling on a GPU, and its samples.
//!
//! # Safety
//!
//! Each image is passed with its own size, and was made by the library for this configuration. A combiner keeps the
//! address of its image, which stays where it is until the combiner has been destroyed.

use std::{ops::Range, ptr, thread, time::Duration};

use rdc_replay::{
    Result,
    counters::sampled::{Sample, SampleClock, Samples, Sampling},
    fault,
};

use super::{
    Nvidia,
    chip::{Chip, Metric},
    functions::*,
    library::{Image, Library},
    passes::{Config, find_all},
};

/// Why decoding stops when nothing is wrong: all bytes are read, or there are no more records.
const SOUND_STOPS: [u32; 2] = [2, 4];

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

pub struct Session<'a> {
    nvidia: &'a Nvidia,
    metrics: Vec<&'a Metric>,
    prefix: Image,
    /// The library keeps its address, and reads it again to decode.
    _config: Image,
    interval: Duration,
    room: usize,
}

impl<'a> Session<'a> {
    /// `None` for metrics that no pass holds.
    pub(super) fn start(nvidia: &'a Nvidia, keys: &[String], interval: Duration, room: usize) -> Result<Option<Self>> {
        let Nvidia { chip, device, trigger } = nvidia;
        let (library, device) = (chip.library, *device);
        let metrics = find_all(chip, keys)?;
        let Some(config) = Config::of(chip, &metrics)? else { return Ok(None) };
        let (image, prefix) = (config.image()?, config.prefix()?);
        let (config, config_size) = (image.as_ptr(), image.size);
        unsafe {
            let buffer_size =
                library.call(SamplerBufferSize { device, config, config_size, most_samples: room, size: 0 })?.size;
            library.call(SamplerBeginSession {
                device,
                most_ranges: 1,
                triggers: &(*trigger as u32),
                trigger_count: 1,
                interval: trigger.interval(interval),
                buffer_size,
                append_mode: 0,
            })?;
            let session = Self { nvidia, metrics, prefix, _config: image, interval, room };
            library.call(SamplerSetConfig { device, config, config_size, pass: 0 })?;
            library.call(SamplerStart { device })?;
            Ok(Some(session))
        }
    }

    fn empty_image(&self) -> Result<Image> {
        let (library, device) = (self.nvidia.chip.library, self.nvidia.device);
        let options = &ImageOptions {
            size: size_of::<ImageOptions>(),
            prefix: self.prefix.as_ptr(),
            prefix_size: self.prefix.size,
            most_samples: self.room as u32,
            append_mode: 0,
        };
        let mut image = Image::new(unsafe { library.call(SamplerImageSize { device, options, size: 0 }) }?.size);
        unsafe {
            library.call(SamplerImageInitialize { device, options, image: image.as_mut_ptr(), image_size: image.size })
        }?;
        Ok(image)
    }
}

impl Sampling for Session<'_> {
    fn finish(&mut self) -> Result<Box<dyn Samples + '_>> {
        let Nvidia { chip, device, .. } = self.nvidia;
        let (library, device) = (chip.library, *device);
        // The sample that holds the work's end must end too.
        thread::sleep(4 * self.interval);
        unsafe { library.call(SamplerStop { device }) }?;
        let mut image = self.empty_image()?;
        let (bytes, image_size) = (image.as_mut_ptr(), image.size);
        unsafe {
            let unread = library.call(SamplerBufferStatus { device, asks_unread: 1, ..Default::default() })?.unread;
            let decoded = library.call(SamplerDecode {
                device,
                image: bytes,
                image_size,
                bytes_to_read: unread,
                ..Default::default()
            })?;
            let count = library.call(ImageInfo { image: bytes, image_size, ..Default::default() })?.completed;
            let period = |range| {
                library.call(SampleTime { image: bytes, range, ..Default::default() }).map(|it| [it.start, it.end])
            };
            // The first holds all since the hardware was set up, and has no true start.
            let periods: Vec<_> = (1..count).map(period).collect::<Result<_>>()?;
            let is_full = count >= self.room;
            let is_overrun = decoded.merged_samples > 0 || !is_full && !SOUND_STOPS.contains(&decoded.stop_reason);
            chip.learn_device(&image)?;
            let combiner = Combiner::new(library, &self.prefix, &image)?;
            Ok(Box::new(Decoded { chip, metrics: &self.metrics, image, periods, is_overrun, combiner }))
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // If it fails, the next session says that the counters are held.
        _ = unsafe { self.nvidia.chip.library.call(SamplerEndSession { device: self.nvidia.device }) };
    }
}

struct Decoded<'a> {
    chip: &'a Chip,
    metrics: &'a [&'a Metric],
    image: Image,
    /// Those of the image's samples after its first.
    periods: Vec<[u64; 2]>,
    is_overrun: bool,
    combiner: Combiner<'a>,
}

impl Samples for Decoded<'_> {
    fn clock(&self) -> SampleClock {
        SampleClock::Timestamps
    }

    fn periods(&self) -> &[[u64; 2]] {
        &self.periods
    }

    fn is_overrun(&self) -> bool {
        self.is_overrun
    }

    fn values(&mut self, samples: Range<usize>) -> Result<Vec<Sample>> {
        let end = samples.end.min(self.periods.len());
        self.chip.evaluate(self.metrics, self.combiner.sum(&self.image, samples.start + 1..end + 1)?)
    }
}

/// Adds up raw counters, so that a ratio over several samples is exact.
struct Combiner<'a> {
    library: &'a Library,
    handle: Handle,
    /// It has one range.
    sum: Image,
    zeros: Image,
}

impl<'a> Combiner<'a> {
    fn new(library: &'a Library, prefix: &Image, samples: &Image) -> Result<Self> {
        let (prefix_size, prefix, source) = (prefix.size, prefix.as_ptr(), samples.as_ptr());
        unsafe {
            let size =
                library.call(CopySize { prefix, prefix_size, most_ranges: 1, source, ..Default::default() })?.size;
            let mut sum = Image::new(size);
            let copy = sum.as_mut_ptr();
            library.call(CopyInitialize { prefix, prefix_size, most_ranges: 1, source, copy, ..Default::default() })?;
            let handle = library.call(CombinerCreate { image: copy, combiner: ptr::null_mut() })?.combiner;
            let mut combiner = Self { library, handle, sum, zeros: Image::default() };
            library.call(CombinerCreateRange { combiner: handle, ..Default::default() })?;
            combiner.zeros = combiner.sum.clone();
            Ok(combiner)
        }
    }

    fn sum(&mut self, image: &Image, samples: Range<usize>) -> Result<&Image> {
        self.sum.overwrite(&self.zeros);
        for sample in samples {
            unsafe {
                self.library.call(CombinerSum { combiner: self.handle, range: 0, source: image.as_ptr(), sample })
            }?;
        }
        Ok(&self.sum)
    }
}

impl Drop for Combiner<'_> {
    fn drop(&mut self) {
        // It fails only for a handle that is not a combiner.
        _ = unsafe { self.library.call(CombinerDestroy { combiner: self.handle }) };
    }
}
