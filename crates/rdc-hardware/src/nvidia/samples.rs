//! The samples of one run, and the metrics' values over any stretch of them.
//!
//! # Safety
//!
//! A combiner keeps the address of its image, which stays where it is until the combiner has been destroyed.

use std::{ops::Range, ptr};

use rdc_replay::{
    Result,
    counters::sampled::{Sample, SampleClock, Samples},
};

use super::{
    chip::{Chip, Metric},
    functions::*,
    library::{Image, Library},
    session::{Session, Taken},
};

pub struct Decoded<'a> {
    chip: &'a Chip,
    metrics: &'a [&'a Metric],
    image: &'a Image,
    /// Those of the image's samples after its first.
    periods: Vec<[u64; 2]>,
    is_overrun: bool,
    combiner: Combiner<'a>,
}

impl<'a> Decoded<'a> {
    pub fn new(chip: &'a Chip, metrics: &'a [&'a Metric], session: &'a Session, taken: Taken) -> Result<Self> {
        let Session { prefix, image, .. } = session;
        let period = |range| {
            let time = unsafe { chip.library.call(SampleTime { image: image.as_ptr(), range, ..Default::default() }) }?;
            Ok([time.start, time.end])
        };
        // The first holds all since the hardware was set up or last sampled, and has no true start.
        let periods = (1..taken.count).map(period).collect::<Result<_>>()?;
        chip.learn_device(image)?;
        let combiner = Combiner::new(chip.library, prefix, image)?;
        Ok(Self { chip, metrics, image, periods, is_overrun: taken.is_overrun, combiner })
    }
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
        self.chip.evaluate(self.metrics, self.combiner.sum(self.image, samples.start + 1..end + 1)?)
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
