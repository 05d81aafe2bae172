//! Chooses the interval of a run's samples, and how many to make room for.

use std::time::Duration;

use super::align::LEAST_SAMPLES;

/// Reading a large GPU's samples takes about 0.2 ms and 90 KB for each.
const MOST_SAMPLES: u32 = 8192;
/// A run may take this many times as long as the last did. One that needs the most samples gets less, for their sake.
const HEADROOM: f64 = 2.0;
const TIGHT_HEADROOM: f64 = 1.5;
/// A change sets the hardware up anew, so a room is kept while it has this much headroom, and is at most this much too coarse.
const TOLERANCE: f64 = 1.2;
/// Samples are taken while the sampler starts and stops too.
const START_AND_STOP: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room {
    pub interval: Duration,
    pub samples: usize,
}

impl Room {
    /// For a frame that the CPU waits so long for.
    pub fn new(frame: Duration, shortest_interval: Duration) -> Self {
        let interval = shortest_interval.max((frame + START_AND_STOP).mul_f64(TIGHT_HEADROOM) / MOST_SAMPLES);
        let fullest = Self { interval, samples: MOST_SAMPLES as usize };
        Self { interval, samples: fullest.samples.min((HEADROOM * fullest.needed_for(frame)) as usize) }
    }

    pub fn suits(self, frame: Duration, shortest_interval: Duration) -> bool {
        let coarsest = Self::new(frame, shortest_interval).interval.mul_f64(TOLERANCE);
        self.samples as f64 >= TOLERANCE * self.needed_for(frame)
            && (shortest_interval..=coarsest).contains(&self.interval)
    }

    /// How long the GPU is sampled before the frame, and again after it.
    pub fn margin(self) -> Duration {
        (self.interval * 4 * LEAST_SAMPLES as u32).max(Duration::from_micros(500))
    }

    fn needed_for(self, frame: Duration) -> f64 {
        (frame + 2 * self.margin() + START_AND_STOP).div_duration_f64(self.interval)
    }
}
